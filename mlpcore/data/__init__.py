"""Data sets: synthetic data, the public data that ships with the course, and tables from files."""

from ._dataset import Data
from ._generated import blobs, circles, hills, moons, slope, spirals, xor
from ._loading import load_table
from ._mixtures import Mixture, islands
from ._mnist import mnist
from ._public import PENGUINS, VOWELS, digits, vowels

__all__ = [
    "PENGUINS",
    "VOWELS",
    "Data",
    "Mixture",
    "blobs",
    "circles",
    "digits",
    "hills",
    "islands",
    "load_table",
    "mnist",
    "moons",
    "slope",
    "spirals",
    "vowels",
    "xor",
]
