"""Lesson 12: changing priors."""

from ._one_input import ChangedClasses, OneInput
from ._speech import CONTEXTS, Speech, context_prior, spoken, unbalanced
from ._three_steps import ThreeSteps
from ._two_priors import TwoPriors, examples, world

__all__ = [
    "CONTEXTS",
    "ChangedClasses",
    "OneInput",
    "Speech",
    "ThreeSteps",
    "TwoPriors",
    "context_prior",
    "examples",
    "spoken",
    "unbalanced",
    "world",
]
