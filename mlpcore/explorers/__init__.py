"""The course's live pictures, in one module for each lesson, and the playground."""

from .workbench import playground

__all__ = ["playground"]
