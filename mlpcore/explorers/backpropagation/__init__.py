"""Lesson 8: back-propagation."""

from ._gradient_check import Nudge
from ._spirals import Spirals
from ._stepper import Stepper
from ._xor import HundredSeeds, LearningXor
from .depth import Depth

__all__ = ["Depth", "HundredSeeds", "LearningXor", "Nudge", "Spirals", "Stepper"]
