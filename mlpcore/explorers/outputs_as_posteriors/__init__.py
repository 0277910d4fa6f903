"""Lesson 11: outputs as posterior probabilities."""

from ._conditions import InThePlane, OnALine
from ._decisions import Costs, Rejection, Reliability
from ._proof import CrossTerm, Limit, LowestPoint, Strips
from ._regression import ConditionalMean

__all__ = [
    "ConditionalMean",
    "Costs",
    "CrossTerm",
    "InThePlane",
    "Limit",
    "LowestPoint",
    "OnALine",
    "Rejection",
    "Reliability",
    "Strips",
]
