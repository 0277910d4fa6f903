"""Lesson 6: softmax."""

from ._logits import Jacobian, Shares
from ._ten_vowels import TenVowels
from ._three_classes import Masking, SumOfOutputs

__all__ = ["Jacobian", "Masking", "Shares", "SumOfOutputs", "TenVowels"]
