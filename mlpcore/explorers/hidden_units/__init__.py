"""Lesson 10: how many hidden units?"""

from ._depth import DeepOrWide
from ._one_network import HiddenUnits
from ._overfitting import EarlyStopping, WidthAndError

__all__ = ["DeepOrWide", "EarlyStopping", "HiddenUnits", "WidthAndError"]
