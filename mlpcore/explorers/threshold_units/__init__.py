"""Lesson 1: threshold units."""

from ._perceptron import Perceptron
from ._weights import Cube, Gates, Unit

__all__ = ["Cube", "Gates", "Perceptron", "Unit"]
