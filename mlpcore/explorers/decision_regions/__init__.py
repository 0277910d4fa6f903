"""Lesson 3: the decision regions of layers of threshold units."""

from ._builder import RegionBuilder
from ._layers import Disc, ThreeDepths, TwoLayers, Votes

__all__ = ["Disc", "RegionBuilder", "ThreeDepths", "TwoLayers", "Votes"]
