"""Lesson 9: training methods."""

from ._conditioning import Ravine, Stretch
from ._digits import DigitWeights, Mistakes
from ._initialisation import Hertz, StartingWeights
from ._race import Race
from ._update_rules import HeavyBall, Settling

__all__ = [
    "DigitWeights",
    "HeavyBall",
    "Hertz",
    "Mistakes",
    "Race",
    "Ravine",
    "Settling",
    "StartingWeights",
    "Stretch",
]
