"""Assemble a program from the student's correct functions, and the solutions of the remaining exercises."""

from collections.abc import Mapping
from typing import Any

from IPython.core.getipython import get_ipython

from ._checker import Exercises, Function
from ._unchecked import install_exception_handler, wrap_unchecked_function


class Stages:
    """One function for each exercise, as an attribute: the student's if it is right, and otherwise the solution.

    If the solutions are withheld, it is always the student's, and raises UnwrittenFunctionError if that is a stub.

    Parameters
    ----------
    check : Exercises
        The lesson's exercises.
    namespace : mapping
        The student's definitions, by name. A notebook passes `globals()`.
    fallbacks : mapping of str to callable, optional
        Functions to use instead of the solutions, by name.
    """

    def __init__(
        self, check: Exercises, namespace: Mapping[str, Any], fallbacks: Mapping[str, Function] | None = None
    ) -> None:
        self.is_unchecked = fallbacks is None and any(exercise.is_withheld for exercise in check.values())
        self.student_names = [
            name for name in check if callable(namespace.get(name)) and check[name].check(namespace[name])
        ]
        self.course_names = [name for name in check if name not in self.student_names]
        for name, exercise in check.items():
            if self.is_unchecked:
                function = wrap_unchecked_function(name, namespace.get(name))
            elif name in self.student_names:
                function = namespace[name]
            else:
                function = (fallbacks or {}).get(name, exercise.solution)
            setattr(self, name, function)
        if self.is_unchecked and (shell := get_ipython()):
            install_exception_handler(shell)

    def __getattr__(self, name: str) -> Function:
        raise AttributeError(f"This lesson has no exercise called {name!r}.")

    def describe_authors(self) -> str:
        """Say how many of the functions are the student's."""
        if self.is_unchecked:
            return "your functions, unchecked"
        count = len(self.student_names)
        return f"{count} of the {count + len(self.course_names)} functions are yours"

    def __repr__(self) -> str:
        if self.is_unchecked:
            return "This edition has no solutions, so your functions are used unchecked."
        groups = {"Yours": self.student_names, "The course's, until yours are right": self.course_names}
        return "\n".join(f"{label}: {', '.join(names)}" for label, names in groups.items() if names)
