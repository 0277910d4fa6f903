"""Lesson 1: a unit's output, weights for two gates, and the perceptron update."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._validation import Array
from ..thresholds import corners, extend
from . import Exercises, Wrong

check = Exercises()


def _generate_unit_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    yield np.array([-2.0, 1.0, 2.0]), np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0]])
    for n, d in ((12, 1), (20, 2), (30, 5)):
        yield rng.normal(size=1 + d), rng.normal(size=(n, d))


@check.exercise(
    _generate_unit_cases,
    "w[0] is the bias, and X @ w[1:] is the rest of the sum for every row. A comparison gives True or False.",
    observe=lambda y, w, X: np.asarray(y, float),
)
def unit_output(w: Array, X: Array) -> Array:
    z = w[0] + X @ w[1:]
    return (z >= 0).astype(int)


@unit_output.mistake("It gives 0 when z is exactly 0. The step function gives 1 there: use >= and not >.")
def _(w: Array, X: Array) -> Array:
    return w[0] + X @ w[1:] > 0


@unit_output.mistake("The bias w[0] is left out.")
def _(w: Array, X: Array) -> Array:
    return X @ w[1:] >= 0


@unit_output.mistake("It treats w[0] as a threshold to reach. The bias is added: it is minus the threshold.")
def _(w: Array, X: Array) -> Array:
    return X @ w[1:] >= w[0]


@unit_output.mistake("It takes the last weight as the bias. The bias comes first.")
def _(w: Array, X: Array) -> Array:
    return w[-1] + X @ w[:-1] >= 0


@unit_output.mistake("That is the weighted sum z. The output is the step function of z.")
def _(w: Array, X: Array) -> Array:
    return w[0] + X @ w[1:]


unit_output.add_mistakes(
    "It gives −1 for a negative z. The outputs must be 0 or 1.",
    lambda w, X: np.sign(w[0] + X @ w[1:]),
    lambda w, X: np.where(w[0] + X @ w[1:] >= 0, 1, -1),
)


unit_output.add_mistakes(
    "The outputs are inverted. The unit gives 1 where z ≥ 0.",
    lambda w, X: w[0] + X @ w[1:] < 0,
    lambda w, X: w[0] + X @ w[1:] <= 0,
)


@unit_output.mistake("It compares z with 0.5. The step function's threshold is 0.")
def _(w: Array, X: Array) -> Any:
    return w[0] + X @ w[1:] >= 0.5


unit_output.add_mistakes(
    "w has one more entry than X has columns, because w[0] is the bias. Multiply X by w[1:].",
    lambda w, X: X @ w,
    lambda w, X: np.dot(X, w),
    lambda w, X: X * w,
)


@unit_output.mistake(
    "It uses an array as one condition, but z has an entry for each row of X. z >= 0 compares them all."
)
def _(w: Array, X: Array) -> Any:
    return 1 if w[0] + X @ w[1:] >= 0 else 0


@unit_output.mistake(
    "It converts an array to one number, but z has an entry for each row of X. Use .astype(int)."
)
def _(w: Array, X: Array) -> Any:
    return int(w[0] + X @ w[1:] >= 0)


def compute_exact_outputs(W: Array, X: Array) -> Array:
    """Return threshold units' outputs, with z rounded as in the figures so that 0.7 − 0.3 − 0.4 is 0."""
    return ((extend(X) @ W.T).round(9) >= 0).astype(int)


def _describe_errors(w: Array, targets: Array, d: int) -> str:
    """List the binary inputs of length `d` for which the output of weights `w` differs from `targets`."""
    if np.shape(w) != (1 + d,):
        raise Wrong(
            f"For d = {d}, expected a flat list of {1 + d} numbers (the bias, then a weight for each input), "
            f"but got shape {np.shape(w)}."
        )
    X = corners(d)
    y = compute_exact_outputs(np.asarray(w, float), X)
    errors = [f"y = {y[n]} for input {''.join(map(str, X[n]))}" for n in np.flatnonzero(y != targets)]
    return "wrong outputs: " + (", ".join(errors) or "none")


@check.exercise(
    lambda rng: [()],
    "NAND is 1 exactly where AND is 0. What swaps the sides of a line?",
    observe=lambda w: _describe_errors(w, np.array([1, 1, 1, 0]), 2),
)
def nand_weights() -> list[float]:
    return [1.5, -1, -1]  # AND, with every sign changed


@nand_weights.mistake("That is AND. NAND has the same line, with its sides swapped.")
def _() -> list[float]:
    return [-1.5, 1, 1]


@nand_weights.mistake("That is 1 only at (0, 0). NAND is 1 at (0, 1) and (1, 0) too: try a larger bias.")
def _() -> list[float]:
    return [0.5, -1, -1]


@nand_weights.mistake("It gives 1 everywhere. At (1, 1) z must be below 0: exactly 0 still gives 1.")
def _() -> list[float]:
    return [2, -1, -1]


@nand_weights.mistake("It gives 0 everywhere. At (0, 0) z is the bias alone, so that cannot be negative.")
def _() -> list[float]:
    return [-1.5, -1, -1]


@nand_weights.mistake(
    "That is OR. NAND is 1 at (0, 0) and 0 at (1, 1), so both input weights must be negative."
)
def _() -> list[float]:
    return [-0.5, 1, 1]


nand_weights.add_mistakes(
    "The output depends on only one input. Each input alone must leave z ≥ 0, and both together must make z "
    "negative.",
    lambda: [0.5, -1, 0],
    lambda: [0.5, 0, -1],
)


@check.exercise(
    lambda rng: [(3,), (1,), (5,), (7,)],
    "With every weight 1, the sum counts the ones. Choose the bias so that z ≥ 0 for a majority.",
    observe=lambda w, d: _describe_errors(w, corners(d).sum(axis=1) > d / 2, d),
)
def majority_weights(d: int) -> list[float]:
    return [-d / 2] + [1] * d  # z = the number of ones, less half of d


@majority_weights.mistake("It gives 1 everywhere. The bias is minus the threshold, so it must be negative.")
def _(d: int) -> list[float]:
    return [d / 2] + [1] * d


@majority_weights.mistake(
    "It gives 1 when (d − 1)/2 inputs are 1, one short of a majority. z = 0 gives 1, so lower the bias."
)
def _(d: int) -> list[float]:
    return [(1 - d) / 2] + [1] * d


@majority_weights.mistake(
    "It gives 1 whenever at least two inputs are 1, which is right only for d = 3. The threshold must "
    "depend on d."
)
def _(d: int) -> list[float]:
    return [-1.5] + [1] * d


@majority_weights.mistake(
    "It is right for d = 3, but returns 4 numbers for d = 1, 5 and 7 too. Return 1 + d numbers: the bias, "
    "then a weight for each input."
)
def _(d: int) -> list[float]:
    return [-1.5, 1, 1, 1]


@majority_weights.mistake("It gives 0 for the smallest majority, (d + 1)/2 ones. Raise the bias.")
def _(d: int) -> list[float]:
    return [-d / 2 - 1] + [1] * d


@majority_weights.mistake(
    "It gives 1 only when all d inputs are 1, which is AND. More than half must be enough."
)
def _(d: int) -> list[float]:
    return [0.5 - d] + [1] * d


@majority_weights.mistake("The outputs are inverted: it gives 1 when a majority of the inputs are 0.")
def _(d: int) -> list[float]:
    return [d / 2] + [-1] * d


majority_weights.add_mistakes(
    "The bias is last in the list. It must come first.",
    lambda d: [1] * d + [-d / 2],
    lambda d: [1] * d + [-(d + 1) / 2],
)


def _generate_update_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, int]]:
    for w, x in (([-1.0, 1, 0], [1.0, 2, 3]), ([-1.0, 1, 0], [1.0, -2, 3]), ([0.0, 0, 0], [1.0, 2, 3])):
        for t in (0, 1):
            yield np.array(w), np.array(x), t
    for t in (0, 1):  # z = 0 with non-zero weights
        yield np.array([-2.0, 1, 0]), np.array([1.0, 2, 3]), t
    for d in (1, 3, 5):
        for t in (0, 1):
            yield rng.normal(size=1 + d), np.append(1, rng.normal(size=d)), t


@check.exercise(
    _generate_update_cases, "Find y first. Then t - y is +1, -1 or 0, which covers all three cases at once."
)
def perceptron_update(w: Array, x: Array, t: int) -> Array:
    y = int(w @ x >= 0)
    return w + (t - y) * x


@perceptron_update.mistake(
    "The update has the wrong sign, so it moves z away from the target's side. Use t - y."
)
def _(w: Array, x: Array, t: int) -> Array:
    return w - (t - int(w @ x >= 0)) * x


@perceptron_update.mistake(
    "It takes y to be 0 when z is exactly 0. The step function gives 1 there: use >= and not >."
)
def _(w: Array, x: Array, t: int) -> Array:
    return w + (t - int(w @ x > 0)) * x


@perceptron_update.mistake("The bias never changes. It is a weight like the others, and its input is 1.")
def _(w: Array, x: Array, t: int) -> Array:
    return w + (t - int(w @ x >= 0)) * np.append(0, x[1:])


@perceptron_update.mistake("It changes the weights even when the output is already right.")
def _(w: Array, x: Array, t: int) -> Array:
    return w + (2 * t - 1) * x


@perceptron_update.mistake("It uses the sum z where the rule has the output y, which is 0 or 1.")
def _(w: Array, x: Array, t: int) -> Array:
    return w + (t - w @ x) * x


perceptron_update.add_mistakes(
    "It is wrong only when z is exactly 0. Then y = 1, so update if t = 0, and not if t = 1.",
    lambda w, x, t: w + (2 * t - 1) * x * ((2 * t - 1) * (w @ x) <= 0),
    lambda w, x, t: w + (2 * t - 1) * x * ((2 * t - 1) * (w @ x) < 0),
)


@perceptron_update.mistake("It never updates when t = 0. If y = 1 and t = 0, subtract x.")
def _(w: Array, x: Array, t: int) -> Array:
    return w + t * x * (w @ x < 0)


@perceptron_update.mistake("It adds x for both kinds of error. If y = 1 and t = 0, subtract x.")
def _(w: Array, x: Array, t: int) -> Array:
    return w + x * ((w @ x >= 0) != t)


@perceptron_update.mistake("That is the change in the weights. Add it to w.")
def _(w: Array, x: Array, t: int) -> Array:
    return (t - int(w @ x >= 0)) * x


@perceptron_update.mistake("It adds t − y to every weight. Multiply t − y by the input x.")
def _(w: Array, x: Array, t: int) -> Array:
    return w + (t - int(w @ x >= 0))


perceptron_update.add_mistakes(
    "It scales the update by a learning rate. This lesson's rule adds (t − y)x unscaled.",
    lambda w, x, t: w + 0.5 * (t - int(w @ x >= 0)) * x,
    lambda w, x, t: w + 0.1 * (t - int(w @ x >= 0)) * x,
    lambda w, x, t: w + 0.01 * (t - int(w @ x >= 0)) * x,
)


perceptron_update.add_mistakes(
    "x already starts with the 1 for the bias, so it is as long as w, and z is w @ x.",
    lambda w, x, t: w[1:] @ x,
    lambda w, x, t: np.dot(w[1:], x),
    lambda w, x, t: w @ np.append(1, x),
    lambda w, x, t: np.dot(w, np.append(1, x)),
)
