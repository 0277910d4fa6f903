"""Lesson 5: the sigmoid's derivative, a numerically stable cross-entropy, and its gradient."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from .._validation import Array
from ..activations import sigmoid
from . import Exercises

check = Exercises()


def _generate_slope_cases(rng: np.random.Generator) -> Iterator[tuple[Array]]:
    yield (np.array([0.0, 2.0]),)
    yield (rng.normal(0, 3, 7),)


@check.exercise(
    _generate_slope_cases, "Find y = sigmoid(z) first. The slope is a product of two factors made from y."
)
def slope(z: Array) -> Array:
    y = sigmoid(z)
    return y * (1 - y)


@slope.mistake("That is z(1 − z). The formula is in terms of the output y = sigmoid(z).")
def _(z: Array) -> Array:
    return z * (1 - z)


@slope.mistake("That is the sigmoid itself. Multiply it by 1 − y.")
def _(z: Array) -> Array:
    return sigmoid(z)


@slope.mistake("That is 1 − y, the second factor alone. Multiply it by y.")
def _(z: Array) -> Array:
    return 1 - sigmoid(z)


slope.add_mistakes(
    "One factor uses z in place of y. Both factors of y(1 − y) use y = sigmoid(z).",
    lambda z: sigmoid(z) * (1 - z),
    lambda z: z * (1 - sigmoid(z)),
)


@slope.mistake("The second factor is sigmoid(1 − z). It should be 1 − sigmoid(z).")
def _(z: Array) -> Any:
    return sigmoid(z) * sigmoid(1 - z)


slope.add_mistakes(
    "That is 1 − y², the formula for tanh. The sigmoid's derivative is y(1 − y).",
    lambda z: 1 - sigmoid(z) ** 2,
    lambda z: 1 - np.tanh(z) ** 2,
)


@slope.mistake("That is y². The chain rule also gives a factor exp(−z), which makes it y(1 − y).")
def _(z: Array) -> Any:
    return sigmoid(z) ** 2


@slope.mistake("That is y(1 + y). The second factor is 1 − y.")
def _(z: Array) -> Any:
    return sigmoid(z) * (1 + sigmoid(z))


@slope.mistake(
    "It converts an array to one number, as math.exp does. Use np.exp or sigmoid, which accept arrays."
)
def _(z: Array) -> Any:
    return math.exp(-z)


def _generate_loss_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    yield np.array([0.0, 2.0]), np.array([1.0, 0.0])
    yield rng.normal(0, 2, 6), rng.uniform(size=6)
    yield np.array([40.0]), np.array([0.0])
    yield np.array([1000.0, -1000.0, 1000.0, -1000.0]), np.array([0.0, 1.0, 1.0, 0.0])


@check.exercise(
    _generate_loss_cases, "Each term is log(1 + exp z) − tz, and np.logaddexp(a, b) is log(exp a + exp b)."
)
def cross_entropy(z: Array, t: Array) -> float:
    return np.sum(np.logaddexp(0, z) - t * z)


def _compute_naive_losses(y: Array, t: Array, epsilon: float = 0) -> Array:
    """Return each example's cross-entropy from its output `y`, with `epsilon` added inside the logarithms."""
    return -t * np.log(y + epsilon) - (1 - t) * np.log(1 - y + epsilon)


cross_entropy.add_mistakes(
    "That is −t log y alone. Examples of class 0 contribute −(1 − t) log(1 − y).",
    lambda z, t: np.sum(t * np.logaddexp(0, -z)),
    lambda z, t: -np.sum(t * np.log(sigmoid(z))),
)


@cross_entropy.mistake("The classes are swapped: y is the probability of t = 1.")
def _(z: Array, t: Array) -> float:
    return cross_entropy.solution(z, 1 - t)


cross_entropy.add_mistakes(
    "It is right for small z, but y rounds to exactly 0 or 1 when |z| is large, and log 0 is infinite. Work "
    "from z, as in exercise 2.",
    lambda z, t: _compute_naive_losses(sigmoid(z), t).sum(),
    lambda z, t: -np.log(sigmoid(z) ** t * (1 - sigmoid(z)) ** (1 - t)).sum(),
)


cross_entropy.add_mistakes(
    "The formula is right, but exp(1000) overflows. np.logaddexp(0, z) computes log(1 + exp z) without "
    "overflow.",
    lambda z, t: np.sum(np.log(1 + np.exp(z)) - t * z),
    lambda z, t: np.sum(np.log(1 + np.exp(-z)) + (1 - t) * z),
)


@cross_entropy.mistake(
    "The sign is flipped, and the result is not finite for large |z|. E is minus the log-likelihood. Work "
    "from z, as in exercise 2."
)
def _(z: Array, t: Array) -> Any:
    return -_compute_naive_losses(sigmoid(z), t).sum()


cross_entropy.add_mistakes(
    "It takes the mean where E is a sum, and the result is not finite for large |z|. Work from z, as in "
    "exercise 2.",
    lambda z, t: _compute_naive_losses(sigmoid(z), t).mean(),
    lambda z, t: np.mean(np.log(1 + np.exp(z)) - t * z),
)


@cross_entropy.mistake(
    "It gives NaN even for small z. If it takes log z, note that z is the weighted sum, not the output y."
)
def _(z: Array, t: Array) -> Any:
    return _compute_naive_losses(z, t).sum()


@cross_entropy.mistake("The term tz has the wrong sign. Each example contributes log(1 + exp z) − tz.")
def _(z: Array, t: Array) -> Any:
    return np.sum(np.logaddexp(0, z) + t * z)


@cross_entropy.mistake("It uses log(1 + exp(−z)) where the formula has log(1 + exp z).")
def _(z: Array, t: Array) -> Any:
    return np.sum(np.logaddexp(0, -z) - t * z)


@cross_entropy.mistake("np.logaddexp(1, z) is log(e + exp z). Since 1 = exp 0, use np.logaddexp(0, z).")
def _(z: Array, t: Array) -> Any:
    return np.sum(np.logaddexp(1, z) - t * z)


cross_entropy.add_mistakes(
    "It is right for targets of 0 and 1, but a target may lie between them, such as 0.7. "
    "The formula in exercise 2 holds for any t.",
    lambda z, t: np.logaddexp(0, np.where(t == 1, -z, z)).sum(),
    lambda z, t: np.logaddexp(0, np.where(t == 0, z, -z)).sum(),
    lambda z, t: np.logaddexp(0, (1 - 2 * t) * z).sum(),
)


def _compute_clipped_loss(z: Array, t: Array, epsilon: float) -> float:
    return _compute_naive_losses(np.clip(sigmoid(z), epsilon, 1 - epsilon), t).sum()


def _compute_offset_loss(z: Array, t: Array, epsilon: float) -> float:
    return _compute_naive_losses(sigmoid(z), t, epsilon).sum()


cross_entropy.add_mistakes(
    "Clipping y, or adding a small constant to it, avoids log 0 but caps the loss: z = 1000 with t = 0 "
    "must give 1000. Work from z, as in exercise 2.",
    *(
        partial(compute_loss, epsilon=10.0**-exponent)
        for compute_loss in (_compute_clipped_loss, _compute_offset_loss)
        for exponent in range(6, 17)
    ),
)


def _generate_gradient_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([0.0, 1.0]), np.array([[1.0, 2.0], [1.0, -1.0], [1.0, 0.0]]), np.array([1.0, 1.0, 0.0])
    for n, d in ((5, 1), (6, 3)):
        X = np.insert(rng.normal(size=(n, d)), 0, 1, axis=1)
        yield rng.normal(size=1 + d), X, rng.integers(0, 2, n).astype(float)


@check.exercise(
    _generate_gradient_cases, "The outputs are sigmoid(X @ w). Each example adds (y − t) times its row of X."
)
def gradient(w: Array, X: Array, t: Array) -> Array:
    return (sigmoid(X @ w) - t) @ X


@gradient.mistake("That is the gradient of squared error. Under cross-entropy the factor y(1 − y) cancels.")
def _(w: Array, X: Array, t: Array) -> Array:
    return ((sigmoid(X @ w) - t) * slope.solution(X @ w)) @ X


@gradient.mistake("That is (z − t)x, for a linear output. Pass z through the sigmoid.")
def _(w: Array, X: Array, t: Array) -> Array:
    return (X @ w - t) @ X


@gradient.mistake("The bias is missing. It is trained too, and its input is column 0 of X.")
def _(w: Array, X: Array, t: Array) -> Array:
    return gradient.solution(w, X, t)[1:]


@gradient.mistake("That is δ = y − t for each example. Multiply each δ by its row of X, and sum.")
def _(w: Array, X: Array, t: Array) -> Array:
    return sigmoid(X @ w) - t


@gradient.mistake("Those are the gradients of the separate examples. Sum them over axis 0.")
def _(w: Array, X: Array, t: Array) -> Array:
    return (sigmoid(X @ w) - t)[:, None] * X


gradient.add_mistakes(
    "The outputs are thresholded to 0 or 1. The gradient uses the probability y = sigmoid(z).",
    lambda w, X, t: ((X @ w >= 0) - t) @ X,
    lambda w, X, t: ((X @ w > 0) - t) @ X,
)


@gradient.mistake("The targets are left out: δ is y − t, not y.")
def _(w: Array, X: Array, t: Array) -> Array:
    return sigmoid(X @ w) @ X


@gradient.mistake(
    "A flat array with one entry for each example does not broadcast along the rows of X. Use delta @ X, or "
    "delta[:, None] * X."
)
def _(w: Array, X: Array, t: Array) -> Array:
    return (sigmoid(X @ w) - t) * X
