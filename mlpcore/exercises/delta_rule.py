"""Lesson 4: the gradient, the largest stable rate, and a stochastic epoch. X has a leading column of ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._validation import Array
from . import Exercises

check = Exercises()


def _generate_layer_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([[0.0, 1.0]]), np.array([[1.0, 2.0], [1.0, -1.0]]), np.array([[1.0], [1.0]])
    for n, d, K in ((5, 3, 2), (7, 2, 4)):
        yield (
            rng.normal(size=(K, 1 + d)),
            np.insert(rng.normal(size=(n, d)), 0, 1, axis=1),
            rng.normal(size=(n, K)),
        )


@check.exercise(
    _generate_layer_cases, "The outputs are X @ W.T. Then pair each column of Y - T with each column of X."
)
def gradient(W: Array, X: Array, T: Array) -> Array:
    return (X @ W.T - T).T @ X


@gradient.mistake("The targets are left out: δ is y − t, not y.")
def _(W: Array, X: Array, T: Array) -> Array:
    return W @ X.T @ X


@gradient.mistake("The bias is left out of the outputs. Column 0 of X holds the ones that it multiplies.")
def _(W: Array, X: Array, T: Array) -> Array:
    return (X[:, 1:] @ W[:, 1:].T - T).T @ X


gradient.add_mistakes(
    "That is the gradient for one example only. Sum over all the rows of X.",
    lambda W, X, T: np.outer(W @ X[0] - T[0], X[0]),
    lambda W, X, T: np.outer(W @ X[-1] - T[-1], X[-1]),
)


@gradient.mistake("That is the residual Y − T. Multiply it by the inputs and sum over the examples.")
def _(W: Array, X: Array, T: Array) -> Array:
    return X @ W.T - T


@gradient.mistake(
    "The residuals and the inputs are summed separately. Multiply each example's δ by its own x, then sum."
)
def _(W: Array, X: Array, T: Array) -> Array:
    return np.outer((X @ W.T - T).sum(axis=0), X.sum(axis=0))


@gradient.mistake("The column for the bias is missing. Its input is column 0 of X.")
def _(W: Array, X: Array, T: Array) -> Array:
    return gradient.solution(W, X, T)[:, 1:]


@gradient.mistake("That is W after a step. Return the gradient alone.")
def _(W: Array, X: Array, T: Array) -> Array:
    return W - gradient.solution(W, X, T)


@check.exercise(
    lambda rng: [(X,) for _, X, _ in _generate_layer_cases(rng)],
    "np.linalg.eigvalsh gives the eigenvalues of X.T @ X.",
)
def largest_rate(X: Array) -> float:
    return 2 / np.linalg.eigvalsh(X.T @ X).max()


@largest_rate.mistake(
    "That uses the smallest eigenvalue. The direction of greatest curvature diverges first."
)
def _(X: Array) -> float:
    return 2 / np.linalg.eigvalsh(X.T @ X).min()


@largest_rate.mistake("That is the limit for the mean loss. Here E is a sum, so do not divide by N.")
def _(X: Array) -> float:
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X)).max()


@largest_rate.mistake(
    "That is 1/λ, half the limit. Each step multiplies the distance from the minimum by 1 − rate × λ, which "
    "reaches −1 at 2/λ."
)
def _(X: Array) -> Any:
    return 1 / np.linalg.eigvalsh(X.T @ X).max()


largest_rate.add_mistakes(
    "That grows with the largest eigenvalue λ, but greater curvature needs a smaller rate. The limit is 2/λ.",
    lambda X: np.linalg.eigvalsh(X.T @ X).max(),
    lambda X: np.linalg.eigvalsh(X.T @ X).max() / 2,
    lambda X: 2 * np.linalg.eigvalsh(X.T @ X).max(),
)


@largest_rate.mistake("That is a limit for each eigenvalue. Return the smallest of these limits.")
def _(X: Array) -> Any:
    return 2 / np.linalg.eigvalsh(X.T @ X)


largest_rate.add_mistakes(
    "np.linalg.eig and eigvals do not sort the eigenvalues. Take their maximum.",
    lambda X: 2 / np.linalg.eigvals(X.T @ X)[0],
    lambda X: 2 / np.linalg.eigvals(X.T @ X)[-1],
)


@largest_rate.mistake("That uses the sum of the eigenvalues, the trace. Only the largest sets the limit.")
def _(X: Array) -> Any:
    return 2 / np.trace(X.T @ X)


@largest_rate.mistake("That uses the largest entry of X.T @ X, not its largest eigenvalue.")
def _(X: Array) -> Any:
    return 2 / (X.T @ X).max()


@largest_rate.mistake("That uses the largest singular value of X. The eigenvalue of X.T @ X is its square.")
def _(X: Array) -> Any:
    return 2 / np.linalg.norm(X, 2)


@largest_rate.mistake("The column of ones is left out. The bias is trained too, so use all of X.")
def _(X: Array) -> Any:
    return largest_rate.solution(X[:, 1:])


def _generate_epoch_cases(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for W, X, T in _generate_layer_cases(rng):
        yield W, X, T, 0.1, np.roll(np.arange(len(X)), 1)


@check.exercise(
    _generate_epoch_cases,
    "For each n in order, find δ with the newest W. np.outer(δ, X[n]) is shaped like W.",
)
def stochastic_epoch(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    for n in order:
        W = W - rate * np.outer(W @ X[n] - T[n], X[n])
    return W


@stochastic_epoch.mistake(
    "Every δ comes from the starting weights, which is batch descent. Update after each example."
)
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    return W - rate * (X @ W.T - T).T @ X


@stochastic_epoch.mistake("The examples are taken as they are stored, not in the given order.")
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    for x, t in zip(X, T):
        W = W - rate * np.outer(W @ x - t, x)
    return W


@stochastic_epoch.mistake(
    "Each update has the wrong sign, so it ascends the gradient. Subtract the gradient."
)
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    return stochastic_epoch.solution(W, X, T, -rate, order)


@stochastic_epoch.mistake(
    "Only the first example's update is applied. Is the return statement inside the loop?"
)
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    return stochastic_epoch.solution(W, X, T, rate, order[:1])


@stochastic_epoch.mistake(
    "Only the last example's update is applied. Each update must start from the previous one's result."
)
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    return stochastic_epoch.solution(W, X, T, rate, order[-1:])


@stochastic_epoch.mistake("The updates are not multiplied by rate.")
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    return stochastic_epoch.solution(W, X, T, 1, order)


@stochastic_epoch.mistake(
    "Each update is divided by N. A stochastic update uses one example's gradient, times rate."
)
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    return stochastic_epoch.solution(W, X, T, rate / len(X), order)


@stochastic_epoch.mistake(
    "The weights are returned unchanged. Assign each update to the array that you return."
)
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    return W


@stochastic_epoch.mistake("Each update uses the gradient of all the examples. Use only X[n] and T[n].")
def _(W: Array, X: Array, T: Array, rate: float, order: Array) -> Array:
    for _n in order:
        W = W - rate * gradient.solution(W, X, T)
    return W
