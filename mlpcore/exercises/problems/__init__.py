"""Seeded, calculator-sized problems, with step-by-step checking, worked solutions and question papers."""

from ._generator import TOPICS, generate_problem
from ._marking import Feedback, PartResult
from ._paper import write_paper
from ._parts import Part
from ._problem import Problem

__all__ = ["TOPICS", "Feedback", "Part", "PartResult", "Problem", "generate_problem", "write_paper"]
