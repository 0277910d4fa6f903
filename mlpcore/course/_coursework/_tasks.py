"""The description of an assignment's tasks, and the computation of their stored cases."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from .marking.selfcheck import decode_argument, is_close

DEFAULT_TOLERANCE = 1e-8
# Tight enough to reject central differences, whose relative error is about 1e-10 at best.
DERIVATIVE_TOLERANCE = 1e-12
MAX_ATTEMPT_COUNT = 50


class Group(NamedTuple):
    """Cases that one test cell marks together. Only `checked_outputs` are compared; by default, all."""

    sample_arguments: Callable[[Generator, int], list[Any]]  # Takes the case's index in the group.
    checked_outputs: Sequence[str] = ()
    tolerance: float = DEFAULT_TOLERANCE


class Mistake(NamedTuple):
    """The model answer with `old` replaced by `new`, and the diagnosis of an answer that matches it."""

    old: str
    new: str
    message: str

    def apply(self, source: str) -> str:
        """Return `source` with the mistake in it."""
        if self.old not in source:
            raise ValueError(f"The model answer does not contain {self.old!r}:\n{source}")
        return source.replace(self.old, self.new)


class Task(NamedTuple):
    """One function to write. Its model answer is the template's cell whose grade_id is the task's name."""

    output_names: Sequence[str]
    groups: dict[str, Group]
    mistakes: Sequence[Mistake]


class Variant(NamedTuple):
    """What a seed decides about an assignment."""

    cell_tags: set[str]  # The template's "variant:NAME" cells to keep.
    values: dict[str, Any]  # Replacements for the template's <<NAME>> placeholders.
    files: dict[str, bytes]  # Data files, by name.


def sample_constant(rng: Generator, low: float, high: float) -> float:
    """Return a uniform random number with three decimal places."""
    return round(float(rng.uniform(low, high)), 3)


def sample_matrix(rng: Generator, row_count: int, column_count: int, scale: float = 1) -> np.ndarray:
    """Return Gaussian random numbers with three decimal places."""
    return rng.normal(0, scale, (row_count, column_count)).round(3)


def sample_logits(rng: Generator, index: int) -> list[Any]:
    """Return moderate logits and integer labels."""
    class_count = 3 + index
    return [sample_matrix(rng, 7, class_count, 1.5), rng.integers(class_count, size=7)]


def sample_large_logits(rng: Generator, index: int) -> list[Any]:
    """Return logits that overflow exp, with one example whose correct class has an output that underflows."""
    Z, labels = sample_logits(rng, index)
    Z += 3000 * np.resize([1, -1, 0], (len(Z), 1))
    Z[0, labels[0]] -= 3000
    return [Z, labels]


def compile_answer(name: str, source: str) -> Callable[..., Any]:
    """Return the function `name` that the cell `source` defines, given the names of the setup cell."""
    namespace: dict[str, Any] = {"np": np}
    exec(f"def add_ones(X): return np.insert(X, 0, 1.0, axis=1)\n{source}", namespace)
    return namespace[name]


def _encode_argument(value: Any) -> Any:
    if callable(value):
        return value.__name__
    return {"arrays": [item.tolist() for item in value]} if isinstance(value, list) else value.tolist()


def _compute_outputs(function: Callable[..., Any], arguments: list[Any], task: Task, group: Group) -> dict:
    with np.errstate(all="ignore"):
        result = function(*map(decode_argument, arguments))
    outputs = dict(zip(task.output_names, result if len(task.output_names) > 1 else [result], strict=True))
    return {name: np.asarray(outputs[name]).tolist() for name in group.checked_outputs or task.output_names}


def create_cases(name: str, task: Task, source: str, case_count: int, rng: Generator) -> dict[str, Any]:
    """Return the groups of `task` in selfcheck's format, sampled until they detect each of its mistakes."""
    model_answer = compile_answer(name, source)
    mistaken_answers = {
        mistake.message: compile_answer(name, mistake.apply(source)) for mistake in task.mistakes
    }

    def create_case(group: Group, index: int) -> dict[str, Any]:
        arguments = [_encode_argument(value) for value in group.sample_arguments(rng, index)]
        expected = _compute_outputs(model_answer, arguments, task, group)
        mistakes = {}
        for message, function in mistaken_answers.items():
            wrong_outputs = {
                key: value
                for key, value in _compute_outputs(function, arguments, task, group).items()
                if np.isfinite(value).all() and not is_close(value, expected[key], 1e-3)
            }
            if wrong_outputs:
                mistakes[message] = wrong_outputs
        return {"arguments": arguments, "expected": expected, "mistakes": mistakes}

    for _ in range(MAX_ATTEMPT_COUNT):
        groups: dict[str, Any] = {
            group_name: {
                "output_names": task.output_names,
                "tolerance": group.tolerance,
                "cases": [create_case(group, index) for index in range(case_count)],
            }
            for group_name, group in task.groups.items()
        }
        detected = {
            message for group in groups.values() for case in group["cases"] for message in case["mistakes"]
        }
        if detected == set(mistaken_answers):
            return groups
    raise RuntimeError(f"No case of {name} detects these mistakes: {set(mistaken_answers) - detected}")
