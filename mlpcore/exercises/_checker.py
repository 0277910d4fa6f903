"""Run a student's function on hidden test cases, and diagnose its failures."""

import inspect
import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._comparison import are_close, diagnose_mismatch, discard_zero_imaginary_part, get_shape, was_modified
from ._reports import Report, describe_case, describe_crash, format_solution_source

Function = Callable[..., Any]
Case = tuple[Any, ...]
CaseGenerator = Callable[[np.random.Generator], Iterable[Case]]


class Wrong(ValueError):
    """An answer is incorrect. Raise it in an exercise's `observe`, with the message for the student."""


class NotAttemptedError(Wrong):
    """The student's function is still a stub."""


class SolutionWithheldError(Exception):
    """The solution was removed from this copy of mlpcore, by `mlpcore export --no-answers`."""


class CrashError(Wrong):
    """The student's function raised an exception.

    `signature` holds the exception's type and the shapes and numbers in its message. Two functions that
    make the same mistake have equal signatures, whatever the order of their operands.
    """

    def __init__(self, description: str, error: Exception) -> None:
        super().__init__(description)
        self.signature = type(error), sorted(re.findall(r"\([\d, ]*\)|\d+", str(error)))


def is_stub_result(result: Any) -> bool:
    """Return whether `result` is `...`, or a tuple or list that contains it."""
    return any(element is ... for element in (result if isinstance(result, tuple | list) else [result]))


@dataclass
class Exercise:
    """A solution with its test cases, hint and known mistakes. `Exercises.exercise` creates one.

    Parameters
    ----------
    solution : callable
        The reference implementation.
    cases, hint, observe, tolerance
        As for `Exercises.exercise`.
    mistakes : list of (message, function)
        The incorrect implementations registered so far.
    """

    solution: Function
    cases: CaseGenerator
    hint: str
    observe: Function | None = None
    tolerance: float = 1e-6
    mistakes: list[tuple[str, Function]] = field(default_factory=list)

    @property
    def is_withheld(self) -> bool:
        """Whether `mlpcore export --no-answers` has removed the solution from this copy of mlpcore."""
        return SolutionWithheldError.__name__ in self.solution.__code__.co_names

    def mistake(self, message: str) -> Callable[[Function], Function]:
        """Register the decorated function as an incorrect implementation. It may raise an exception.

        Parameters
        ----------
        message : str
            The feedback for an answer that behaves like the function on every case.

        Returns
        -------
        callable
            A decorator that returns the function unchanged.
        """

        def register_function(function: Function) -> Function:
            self.add_mistakes(message, function)
            return function

        return register_function

    def add_mistakes(self, message: str, *functions: Function) -> None:
        """Register incorrect implementations that share one message.

        Parameters
        ----------
        message : str
            The feedback for an answer that behaves like one of `functions` on every case.
        *functions : callable
            The incorrect implementations.
        """
        self.mistakes.extend((message, function) for function in functions)

    def check(self, function: Function) -> Report:
        """Check an answer, whatever its name.

        Parameters
        ----------
        function : callable
            The student's function.

        Returns
        -------
        Report
            The verdict and feedback. It is true if the answer is correct.
        """
        try:
            cases = self._generate_cases()
            self._verify_answer(function, cases)
        except NotAttemptedError as error:
            verdict, message = "not attempted yet", str(error)
        except SolutionWithheldError:
            verdict, message = "not checked", "This edition has no solution to compare your answer with."
        except Wrong as error:
            verdict, message = "not right yet", str(error)
        else:
            verdict = "right"
            message = f"It passes all {len(cases)} cases." if len(cases) > 1 else "It passes all the checks."
        source = "" if self.is_withheld else format_solution_source(self.solution)
        return Report(self.solution.__name__, verdict, message, self.hint, source)

    def stand_in(self, function: Function | None, fallback: Function | None = None) -> tuple[Function, str]:
        """Select the implementation that an explorer should run.

        Parameters
        ----------
        function : callable or None
            The student's function.
        fallback : callable, optional
            The course's implementation, by default the solution. An explorer that must work on a site built with
            `--no-answers` passes its own.

        Returns
        -------
        implementation : callable
            The student's function if it is usable, even if its values are wrong, and otherwise `fallback`.
        label : str
            Says which was selected, such as "your gradient" or "the course's gradient".
        """
        name, fallback = self.solution.__name__, fallback or self.solution
        if function is None:
            return fallback, f"the course's {name}"
        try:
            self._verify_usable(function, fallback)
        except NotAttemptedError:
            return fallback, f"the course's {name}, until you write yours"
        except Wrong:
            return fallback, f"the course's {name}: yours does not work yet"
        return lambda *arguments: self._call_function(function, arguments, is_test=False), f"your {name}"

    def _generate_cases(self) -> list[Case]:
        return list(self.cases(np.random.default_rng(0)))

    def _get_parameter_names(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def _call_function(self, function: Function, case: Case, is_test: bool = True) -> Any:
        """Call `function` on a copy of `case`. A test also rejects modified arguments, and lists them in errors."""
        arguments = deepcopy(case)
        try:
            with np.errstate(all="ignore"):
                result = function(*arguments)
        except NotImplementedError:
            result = ...
        except SolutionWithheldError:
            raise
        except Exception as error:
            description = describe_crash(error, self._get_parameter_names(), case if is_test else ())
            raise CrashError(description, error) from None
        if is_stub_result(result):
            raise NotAttemptedError("Put your answer in place of the three dots.")
        if is_test:
            for name, before, after in zip(self._get_parameter_names(), case, arguments):
                if was_modified(before, after):
                    raise Wrong(
                        f"It modifies its argument {name} in place, which changes the caller's array. "
                        "Create a new array: a = a + b does, but a += b and a[i] = b do not."
                    )
        if result is None:
            raise Wrong("It returns None. Is the return statement missing?")
        return discard_zero_imaginary_part(result)

    def _observe_result(self, function: Function, case: Case) -> Any:
        """Call `function`, and pass its result through `observe` if the exercise has one."""
        result = self._call_function(function, case)
        if self.observe is None:
            return result
        try:
            return self.observe(result, *deepcopy(case))
        except Wrong:
            raise
        except (ValueError, TypeError, IndexError, AttributeError) as error:
            raise Wrong(f"The return value is not of the kind or shape expected: {error}") from None

    def _collect_outcomes(self, function: Function, cases: list[Case]) -> list[Any]:
        """Return, for each case, the observed result or the `Wrong` exception that it caused."""
        outcomes = []
        for case in cases:
            try:
                outcomes.append(self._observe_result(function, case))
            except NotAttemptedError:
                raise
            except Wrong as error:
                outcomes.append(error)
        return outcomes

    def _are_outcomes_equal(self, actual: Any, expected: Any) -> bool:
        if isinstance(actual, CrashError) and isinstance(expected, CrashError):
            return actual.signature == expected.signature
        if isinstance(actual, Wrong) or isinstance(expected, Wrong):
            return type(actual) is type(expected) and str(actual) == str(expected)
        return are_close(actual, expected, self.tolerance)

    def _verify_usable(self, function: Function, fallback: Function) -> None:
        """Raise `Wrong` unless `function` runs on every case and returns results of a usable shape."""
        cases = self._generate_cases()
        for case in cases:
            result = self._call_function(function, case)
            if self.observe is None and not (self.is_withheld and fallback is self.solution):
                expected_shape = get_shape(self._call_function(fallback, case))
                if get_shape(result) != expected_shape:
                    raise Wrong(f"The result must have shape {expected_shape}.")
        self._observe_result(function, cases[0])

    def _verify_answer(self, function: Function, cases: list[Case]) -> None:
        """Raise `Wrong` with the most specific diagnosis, unless `function` matches the solution."""
        actual = self._collect_outcomes(function, cases)
        expected = self._collect_outcomes(self.solution, cases)
        passed = list(map(self._are_outcomes_equal, actual, expected))
        if all(passed):
            return
        first_error = next((outcome for outcome in actual if isinstance(outcome, Wrong)), None)
        for message, incorrect_function in self.mistakes:
            if all(map(self._are_outcomes_equal, actual, self._collect_outcomes(incorrect_function, cases))):
                raise Wrong(f"{message}\n{first_error}" if isinstance(first_error, CrashError) else message)
        if first_error is not None:
            raise first_error
        index = passed.index(False)
        diagnosis = diagnose_mismatch(actual, expected, cases, index, self.tolerance)
        details = describe_case(self._get_parameter_names(), cases[index], expected[index], actual[index])
        raise Wrong(f"{diagnosis}\n{details}".strip())


class Exercises(dict[str, Exercise]):
    """One lesson's exercises, by name. Call it to check an answer: `check(my_function)`."""

    def exercise(
        self, cases: CaseGenerator, hint: str, observe: Function | None = None, tolerance: float = 1e-6
    ) -> Callable[[Function], Exercise]:
        """Register the decorated function as the solution of an exercise with the same name.

        Parameters
        ----------
        cases : callable
            `cases(rng)` returns or yields tuples of arguments, the smallest first.
        hint : str
            Shown, collapsed, until the answer is correct.
        observe : callable, optional
            If many answers are correct, `observe(answer, *arguments)` returns the value to compare.
        tolerance : float
            The relative tolerance. The absolute tolerance is a hundredth of it.

        Returns
        -------
        callable
            A decorator that returns the `Exercise`.
        """

        def register_solution(solution: Function) -> Exercise:
            self[solution.__name__] = Exercise(solution, cases, hint, observe, tolerance)
            return self[solution.__name__]

        return register_solution

    def __call__(self, function: Function) -> Report:
        """Check an answer.

        Parameters
        ----------
        function : callable
            The student's function, which must have the name of an exercise.

        Returns
        -------
        Report
            The verdict and feedback. It is true if the answer is correct.
        """
        if not callable(function):
            raise ValueError(
                f"check expects a function, got {type(function).__name__}. "
                "Pass the function itself, with no brackets after its name."
            )
        name = getattr(function, "__name__", "")
        if name not in self:
            raise ValueError(f"This lesson has no exercise called {name!r}. It has {', '.join(self)}.")
        return self[name].check(function)
