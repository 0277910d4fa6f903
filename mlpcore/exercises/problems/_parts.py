"""One step of a problem, and the rule that computes its answer from the earlier steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..._validation import Array
from ._tex import DECIMAL_PLACES, join_paragraphs

Values = Mapping[str, Array]  # the answers to earlier parts, by name
Rule = Callable[[Values], ArrayLike]

LAST_DIGIT = 10.0**-DECIMAL_PLACES


@dataclass(frozen=True, eq=False, repr=False)
class Part:
    """One step of a problem. Its texts are paragraphs of plain prose, with TeX between dollar signs.

    Attributes
    ----------
    name : str
        The key under which later rules find this part's answer.
    task : str
        What the student must find.
    marks : int
        What the part is worth.
    answer : ndarray
        The unrounded answer.
    working : str
        The worked solution.
    tolerance : ndarray
        The accepted error in each entry of the answer.
    rule : callable
        `rule(values)` computes the answer from a mapping of earlier parts' names to their answers.
    mistakes : mapping of str to callable
        The diagnosis of each common mistake, and the rule that makes it.
    diagnose : callable, optional
        For a part with many right answers: `diagnose(answer)` returns "" or says what is wrong.
    """

    name: str
    task: str
    marks: int
    answer: Array
    working: str
    tolerance: Array
    rule: Rule
    mistakes: Mapping[str, Rule] = field(default_factory=dict)
    diagnose: Callable[[Array], str] | None = None


@np.errstate(all="ignore")  # A student's wrong value can be outside the domain of a later rule.
def apply_rule(rule: Rule, values: Values) -> Array:
    """Return the result of `rule` as an array with at least one dimension."""
    return np.atleast_1d(np.asarray(rule(values), float))


def are_within(first: Array, second: Array, tolerance: Array) -> bool:
    """Test whether two answers have the same shape and differ by at most `tolerance` in every entry."""
    return first.shape == second.shape and bool((np.abs(first - second) <= tolerance).all())


def _compute_tolerance(rule: Rule, values: Values) -> Array:
    """Return one unit in the last digit, plus a first-order bound on the effect of rounding `values`."""
    answer = apply_rule(rule, values)
    tolerance = np.full(answer.shape, LAST_DIGIT)
    for name, value in values.items():
        # An exact 0, such as an inactive ReLU's output, has no rounding error.
        for perturbation in 0.5 * LAST_DIGIT * np.diag(value.ravel() != 0):
            perturbed = {**values, name: value + perturbation.reshape(value.shape)}
            tolerance += np.abs(apply_rule(rule, perturbed) - answer)
    return tolerance


class PartBuilder:
    """Collects a problem's parts in order, with the unrounded answer to each in `values`."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.values: dict[str, Array] = {}

    def add_part(
        self,
        name: str,
        task: str,
        marks: int,
        rule: Rule,
        explain: Callable[[Array], Sequence[str]],
        mistakes: Mapping[str, Rule] | None = None,
        diagnose: Callable[[Array], str] | None = None,
    ) -> Array:
        """Append a part and return its answer. `explain(answer)` returns the paragraphs of the working."""
        answer = apply_rule(rule, self.values)
        working = join_paragraphs(*explain(answer))
        tolerance = _compute_tolerance(rule, self.values)
        self.parts.append(Part(name, task, marks, answer, working, tolerance, rule, mistakes or {}, diagnose))
        self.values[name] = answer
        return answer
