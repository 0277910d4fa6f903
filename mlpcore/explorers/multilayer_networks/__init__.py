"""Lesson 7: the functions that layers of differentiable units compute and can approximate."""

from ._activations import Activations
from ._bumps import Bumps
from ._forward import ForwardPass
from ._hidden_space import BentPlane
from ._ridges import Quadrants, Ridges
from ._steepness import Steepness
from ._swap import Swap

__all__ = ["Activations", "BentPlane", "Bumps", "ForwardPass", "Quadrants", "Ridges", "Steepness", "Swap"]
