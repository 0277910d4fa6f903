"""Lesson 2: weights for XNOR, for parity, and for any Boolean function."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._validation import Array
from ..thresholds import corners
from . import Exercises, Wrong
from .threshold_units import compute_exact_outputs

check = Exercises()


def _compute_truth_table(answer: Any, d: int, unit_count: int | None = None) -> Array:
    """Return the output of the weights `answer` = (W1, W2) for each row of corners(d)."""
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise Wrong("Return two matrices, W1 for the hidden layer and W2 for the output.")
    W1, W2 = (np.array(W, float) for W in answer)
    if W1.ndim != 2 or W1.shape[1] != 1 + d:
        raise Wrong(
            f"W1 has shape {W1.shape}. For d = {d}, it needs a row for each hidden unit, "
            f"and {1 + d} columns: the bias, then a weight for each input."
        )
    if unit_count and len(W1) != unit_count:
        raise Wrong(f"Use {unit_count} hidden units, not {len(W1)}.")
    if W2.shape != (1, 1 + len(W1)):
        raise Wrong(
            f"W2 has shape {W2.shape}, and needs {(1, 1 + len(W1))}: "
            "one row, [[bias, then a weight for each hidden unit]]."
        )
    return compute_exact_outputs(W2[0], compute_exact_outputs(W1, corners(d)))


@check.exercise(
    lambda rng: [()],
    "XNOR is 1 where XOR is 0. Which one unit of the XOR network could you negate?",
    observe=lambda answer: _compute_truth_table(answer, 2, unit_count=2),
)
def xnor() -> Any:
    W1 = [[-0.5, 1, 1], [1.5, -1, -1]]  # OR and NAND, as for XOR
    W2 = [[1.5, -1, -1]]  # NAND in place of AND
    return W1, W2


@xnor.mistake(
    "That is XOR: every output is the opposite of its target. Negate the output unit's weights and bias, "
    "and make sure that its z is never exactly 0."
)
def _() -> Any:
    return xnor.solution()[0], [[-1.5, 1, 1]]


@xnor.mistake("It gives 0 at every corner. If you negated the output's weights, negate its bias too.")
def _() -> Any:
    return xnor.solution()[0], [[-1.5, -1, -1]]


@xnor.mistake("It gives 1 at every corner, so the output's z is never negative. Remember that z = 0 gives 1.")
def _() -> Any:
    return xnor.solution()[0], [[2, -1, -1]]


@xnor.mistake("It gives 1 only at 11, which is AND. XNOR is 1 at 00 too.")
def _() -> Any:
    return [[-1.5, 1, 1], [-1.5, 1, 1]], [[-0.5, 1, 1]]


@xnor.mistake("It gives 1 only at 00, which is NOR. XNOR is 1 at 11 too.")
def _() -> Any:
    return [[0.5, -1, -1], [0.5, -1, -1]], [[-0.5, 1, 1]]


@check.exercise(
    lambda rng: [()],
    "Only the number of ones matters. Use hidden units for at least one, at least two and all three, "
    "with output weights of alternating sign.",
    observe=lambda answer: _compute_truth_table(answer, 3),
)
def parity() -> Any:
    W1 = [[-0.5, 1, 1, 1], [-1.5, 1, 1, 1], [-2.5, 1, 1, 1]]  # at least one, two, three
    W2 = [[-0.5, 1, -1, 1]]  # h₁ − h₂ + h₃ is 0, 1, 0, 1 for none, one, two, three
    return W1, W2


@parity.mistake("It gives 1 for exactly one 1, but 0 for 111. Three is odd too.")
def _() -> Any:
    return parity.solution()[0][:2], [[-0.5, 1, -1]]


@parity.mistake(
    "It gives 1 for an even number of ones. Negate the output unit's weights and bias, and make sure that "
    "its z is never exactly 0."
)
def _() -> Any:
    return parity.solution()[0], [[0.5, -1, 1, -1]]


@parity.mistake("It gives 1 everywhere but 000, which is OR. Two ones must give 0.")
def _() -> Any:
    return parity.solution()[0], [[-0.5, 1, 1, 1]]


@parity.mistake(
    "It gives 1 at every corner, so the output's z is never negative. Check its bias: z = 0 gives 1."
)
def _() -> Any:
    return parity.solution()[0], [[0, 1, -1, 1]]


@parity.mistake(
    "It gives 0 at every corner, so the output's z is always negative. For an input with a single 1, find "
    "which hidden units fire, and compare their weights with the output's bias."
)
def _() -> Any:
    return parity.solution()[0], [[-2.5, 1, -1, 1]]


@parity.mistake("It gives 1 only at 111, which is AND. A single 1 is an odd number too.")
def _() -> Any:
    return parity.solution()[0], [[-2.5, 1, 1, 1]]


def _generate_function_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    yield corners(2), np.array([0, 1, 1, 0])
    yield corners(1), np.array([1, 0])
    yield corners(2), np.array([0, 0, 0, 1])
    yield corners(2), np.array([1, 1, 1, 1])
    for d in (2, 3, 3, 4, 5):
        yield corners(d), rng.permutation(np.arange(2**d) <= rng.integers(2**d - 1)).astype(int)


@check.exercise(
    _generate_function_cases,
    "For a corner c, give weight +1 to the inputs where c is 1 and −1 to the others. "
    "What is that sum at c, and what is the most it can be anywhere else?",
    observe=lambda answer, X, t: _compute_truth_table(answer, X.shape[1]),
)
def any_function(X: Array, t: Array) -> Any:
    # The sum (2c − 1)·x is c.sum() at x = c, and each input that differs takes 1 from it.
    W1 = [[0.5 - c.sum(), *(2 * c - 1)] for c in X]
    W2 = [[-0.5, *t]]  # the OR of the corners whose target is 1
    return W1, W2


@any_function.mistake(
    "It also gives 1 at corners that have extra ones. Each hidden unit needs weight −1, not 0, where its "
    "corner has a 0."
)
def _(X: Array, t: Array) -> Any:
    return [[0.5 - c.sum(), *c] for c in X], [[-0.5, *t]]


@any_function.mistake(
    "It gives 1 at every corner. The output should be an OR of only those corners whose target is 1, "
    "with a negative bias, since z = 0 gives 1."
)
def _(X: Array, t: Array) -> Any:
    return any_function.solution(X, t)[0], [[0, *t]]


@any_function.mistake(
    "It gives 0 at every corner that contains a 0. A hidden unit's bias must depend on how many ones its "
    "corner has."
)
def _(X: Array, t: Array) -> Any:
    return [[0.5 - len(c), *(2 * c - 1)] for c in X], [[-0.5, *t]]


@any_function.mistake(
    "It gives 0 at every corner. Each hidden unit needs z ≥ 0 at its own corner, and one active hidden unit "
    "must be enough to fire the output."
)
def _(X: Array, t: Array) -> Any:
    return any_function.solution(X, t)[0], [[-1.5, *t]]


@any_function.mistake(
    "It is right only when a single target is 1. One hidden unit fires at a time, so the output must be an "
    "OR, not an AND."
)
def _(X: Array, t: Array) -> Any:
    return any_function.solution(X, t)[0], [[0.5 - t.sum(), *t]]


@any_function.mistake(
    "It also gives 1 at corners that differ in one input from a corner whose target is 1. z = 0 gives 1, so "
    "lower the hidden units' biases."
)
def _(X: Array, t: Array) -> Any:
    return [[1 - c.sum(), *(2 * c - 1)] for c in X], [[-0.5, *t]]


@any_function.mistake(
    "Every output is the opposite of its target. Take the OR of the corners whose target is 1."
)
def _(X: Array, t: Array) -> Any:
    return any_function.solution(X, 1 - t)
