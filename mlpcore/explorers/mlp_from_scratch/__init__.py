"""Lesson 14: an MLP from scratch."""

from ._drawing import DrawDigit
from ._gallery import Digits, WorstMistakes
from ._training import Training

__all__ = ["Digits", "DrawDigit", "Training", "WorstMistakes"]
