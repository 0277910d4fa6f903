"""Lesson 4: the delta rule."""

from ._one_weight import OneWeight
from .descent import BatchSizes, Downhill

__all__ = ["BatchSizes", "Downhill", "OneWeight"]
