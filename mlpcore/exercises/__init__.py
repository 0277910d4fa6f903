"""Exercises, in one module for each lesson. Each module has a `check` to call on your function."""

from ._checker import Exercise, Exercises, Wrong
from ._questions import Question, ask

__all__ = ["Exercise", "Exercises", "Question", "Wrong", "ask"]
