"""Lesson 2: XOR, and why layers are needed."""

from ._hidden_space import HiddenSpace, YourXnor
from ._one_unit import OneLine, SixteenFunctions

__all__ = ["HiddenSpace", "OneLine", "SixteenFunctions", "YourXnor"]
