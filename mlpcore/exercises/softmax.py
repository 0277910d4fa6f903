"""Lesson 6: a softmax that cannot overflow, its Jacobian, and the gradient of the cross-entropy."""

from collections.abc import Iterator

import numpy as np

from .._validation import Array
from ..activations import sigmoid, softmax
from . import Exercises

check = Exercises()


def _generate_logit_cases(rng: np.random.Generator) -> Iterator[tuple[Array]]:
    yield (np.array([[1.0, 0.5, -1.0], [0.0, 0.0, 2.0]]),)
    yield (rng.normal(0, 2, (4, 4)),)
    yield (np.array([[1000.0, 1001.0, 999.0]]),)
    yield (np.array([[1000.0, 1001.0], [0.0, 1.0], [-1000.0, -1002.0]]),)
    yield (np.array([[-1000.0, 1000.0, -1000.0]]),)


@check.exercise(
    _generate_logit_cases,
    "Subtract each row's largest logit, take np.exp, and divide by each row's sum. "
    "With axis=1, keepdims=True, both max and sum give a column.",
)
def stable_softmax(Z: Array) -> Array:
    exponentials = np.exp(Z - Z.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def _normalise(exponentials: Array, axis: int | None = 1) -> Array:
    return exponentials / exponentials.sum(axis=axis, keepdims=True)


@stable_softmax.mistake(
    "The formula is right, but exp(1000) overflows to infinity, and ∞/∞ is NaN. "
    "Subtract each row's largest logit first: the shift cancels."
)
def _(Z: Array) -> Array:
    return _normalise(np.exp(Z))


@stable_softmax.mistake(
    "It subtracts the largest logit of the whole array. A row far below that one becomes all zeros, "
    "and 0/0 is NaN. Each row needs its own maximum: axis=1, keepdims=True."
)
def _(Z: Array) -> Array:
    return _normalise(np.exp(Z - Z.max()))


@stable_softmax.mistake(
    "It overflows when the logits of one row are far apart. Subtract the row's maximum, not its mean, "
    "minimum or first entry, so that no exponent is above 0."
)
def _(Z: Array) -> Array:
    return _normalise(np.exp(Z - Z.mean(axis=1, keepdims=True)))


stable_softmax.add_mistakes(
    "It divides by the sum of the whole array. Each row is one example, and must sum to 1 by itself.",
    lambda Z: _normalise(np.exp(Z - Z.max()), None),
    lambda Z: _normalise(np.exp(Z), None),
)


@stable_softmax.mistake(
    "Each row is shifted properly, but the sum is over the whole array. It needs axis=1 too."
)
def _(Z: Array) -> Array:
    return _normalise(np.exp(Z - Z.max(axis=1, keepdims=True)), None)


stable_softmax.add_mistakes(
    "It divides by the sum of each column, which normalises across examples. Classes lie along axis=1.",
    lambda Z: softmax(Z.T).T,
    lambda Z: _normalise(np.exp(Z), 0),
    lambda Z: _normalise(np.exp(Z - Z.max(axis=1, keepdims=True)), 0),
)


stable_softmax.add_mistakes(
    "Those are the exponentials. Divide each row by its sum to make them probabilities.",
    lambda Z: np.exp(Z - Z.max(axis=1, keepdims=True)),
    lambda Z: np.exp(Z),
)


@stable_softmax.mistake(
    "It subtracts each column's maximum, which changes the outputs. A shift cancels only if it is the same "
    "for a whole row: use axis=1, keepdims=True."
)
def _(Z: Array) -> Array:
    return softmax(Z - Z.max(axis=0))


@stable_softmax.mistake(
    "Only the numerator is shifted. The shift cancels only if the denominator has it too."
)
def _(Z: Array) -> Array:
    return np.exp(Z - Z.max(axis=1, keepdims=True)) / np.exp(Z).sum(axis=1, keepdims=True)


@stable_softmax.mistake(
    "Large logits all get the same output, as happens when they are clipped. Subtract each row's maximum, "
    "which preserves their differences."
)
def _(Z: Array) -> Array:
    return softmax(np.clip(Z, -500, 500))


@stable_softmax.mistake(
    "It divides the logits by their maximum, which changes the outputs. Subtract the maximum."
)
def _(Z: Array) -> Array:
    return _normalise(np.exp(Z / Z.max(axis=1, keepdims=True)))


def _generate_output_cases(rng: np.random.Generator) -> Iterator[tuple[Array]]:
    yield (np.array([0.5, 0.3, 0.2]),)
    for K in (2, 5):
        yield (rng.dirichlet(np.ones(K)),)


@check.exercise(
    _generate_output_cases,
    "Multiply out: y_c [c = k] − y_c y_k. np.diag makes the first part, np.outer the second.",
)
def jacobian(y: Array) -> Array:
    return np.diag(y) - np.outer(y, y)


@jacobian.mistake(
    "That is only the case c = k. A logit is in every denominator, so the other derivatives are −y_c y_k."
)
def _(y: Array) -> Array:
    return np.diag(y * (1 - y))


@jacobian.mistake(
    "Those are K derivatives, as for separate sigmoids. Every output depends on every logit: K × K."
)
def _(y: Array) -> Array:
    return y * (1 - y)


@jacobian.mistake(
    "That is only the case c ≠ k. On the diagonal the numerator depends on z_k too, which adds y_k."
)
def _(y: Array) -> Array:
    return -np.outer(y, y)


@jacobian.mistake("Off the diagonal the sign is wrong: raising one logit lowers the other outputs.")
def _(y: Array) -> Array:
    return np.abs(jacobian.solution(y))


@jacobian.mistake(
    "Both factors have the same subscript. For a flat y, .T does nothing: use y[:, None] for y_c, or np.outer."
)
def _(y: Array) -> Array:
    return np.diag(y) - y * y


@jacobian.mistake("For a flat y, y @ y.T is a single number. np.outer(y, y) is the matrix of every y_c y_k.")
def _(y: Array) -> Array:
    return np.diag(y) - y @ y


@jacobian.mistake("The argument is already the outputs y, not the logits. Do not apply softmax again.")
def _(y: Array) -> Array:
    return jacobian.solution(softmax(y))


@jacobian.mistake("Every entry of row c subtracts y_c². It should subtract y_c y_k: use np.outer(y, y).")
def _(y: Array) -> Array:
    return np.diag(y) - y[:, None] ** 2


@jacobian.mistake(
    "The diagonal is 1 − y_k², and should be y_k − y_k². Use np.diag(y), not the identity matrix."
)
def _(y: Array) -> Array:
    return np.eye(len(y)) - np.outer(y, y)


@jacobian.mistake(
    "The diagonal subtracts y_k² twice. np.outer(y, y) already includes it, so start from np.diag(y)."
)
def _(y: Array) -> Array:
    return np.diag(y * (1 - y)) - np.outer(y, y)


@jacobian.mistake("The products y_c y_k are added. Subtract them.")
def _(y: Array) -> Array:
    return np.diag(y) + np.outer(y, y)


@jacobian.mistake("That is y_c(1 − y_k) in every entry. The 1 belongs only on the diagonal, where c = k.")
def _(y: Array) -> Array:
    return np.outer(y, 1 - y)


def _generate_batch_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([[0.0, 1.0], [0.5, 0.0], [0.0, -1.0]]), np.array([[1.0, 2.0]]), np.array([[0.0, 1.0, 0.0]])
    for n, d, K in ((5, 2, 4), (6, 3, 2)):
        X = np.insert(rng.normal(size=(n, d)), 0, 1, axis=1)
        yield rng.normal(size=(K, 1 + d)), X, np.eye(K)[rng.integers(K, size=n)]


@check.exercise(
    _generate_batch_cases,
    "Y = softmax(X @ W.T), and Y − T holds every δ. Pair its column k with column i of X.",
)
def gradient(W: Array, X: Array, T: Array) -> Array:
    return (softmax(X @ W.T) - T).T @ X


@gradient.mistake("The sign is flipped: that uses t − y. The gradient uses y − t, and descent subtracts it.")
def _(W: Array, X: Array, T: Array) -> Array:
    return -gradient.solution(W, X, T)


@gradient.mistake("That is (z − t)x, for linear outputs. Pass the logits through softmax.")
def _(W: Array, X: Array, T: Array) -> Array:
    return (X @ W.T - T).T @ X


@gradient.mistake("Those outputs are separate sigmoids. The rule looks the same, but y must be the softmax.")
def _(W: Array, X: Array, T: Array) -> Array:
    return (sigmoid(X @ W.T) - T).T @ X


@gradient.mistake("It has an extra factor y(1 − y). δ = y − t already includes the Jacobian.")
def _(W: Array, X: Array, T: Array) -> Array:
    Y = softmax(X @ W.T)
    return ((Y - T) * Y * (1 - Y)).T @ X


@gradient.mistake(
    "That keeps only the term c = k of the sum. A wrong class's logit matters too, "
    "since it takes probability from the true class: its δ is y_k − 0."
)
def _(W: Array, X: Array, T: Array) -> Array:
    return (T * (softmax(X @ W.T) - 1)).T @ X


@gradient.mistake(
    "The softmax runs across the examples. It works along rows, so give it X @ W.T, which is N × K."
)
def _(W: Array, X: Array, T: Array) -> Array:
    return (softmax(W @ X.T) - T.T) @ X


@gradient.mistake("That is δ = Y − T. Multiply it by the inputs and sum over the examples.")
def _(W: Array, X: Array, T: Array) -> Array:
    return softmax(X @ W.T) - T


@gradient.mistake("The targets are left out: δ is y − t, not y.")
def _(W: Array, X: Array, T: Array) -> Array:
    return softmax(X @ W.T).T @ X


@gradient.mistake("The softmax is normalised over the whole array. Each row must sum to 1 by itself.")
def _(W: Array, X: Array, T: Array) -> Array:
    return (_normalise(np.exp(X @ W.T), None) - T).T @ X


@gradient.mistake("The column for the bias is missing. Its input is column 0 of X.")
def _(W: Array, X: Array, T: Array) -> Array:
    return gradient.solution(W, X, T)[:, 1:]
