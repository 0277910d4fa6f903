"""Appendix A: the chain rule, a matrix product, broadcasting and a variance."""

from collections.abc import Iterator

import numpy as np

from .._validation import Array
from . import Exercises

check = Exercises()


def _generate_derivative_cases(rng: np.random.Generator) -> Iterator[tuple[float, ...]]:
    yield 0.5, 2.0, 1.0
    for _ in range(3):
        yield tuple(rng.normal(size=3).round(2).tolist())


@check.exercise(
    _generate_derivative_cases,
    "Name the steps: z = w * x, y = exp(z), E = (y − t)². Multiply dE/dy by dy/dz and by dz/dw.",
)
def compute_derivative(w: float, x: float, t: float) -> float:
    y = np.exp(w * x)
    return 2 * (y - t) * y * x


compute_derivative.add_mistakes(
    "The innermost factor is missing: z = wx, so dz/dw = x.",
    lambda w, x, t: 2 * (np.exp(w * x) - t) * np.exp(w * x),
)
compute_derivative.add_mistakes(
    "That is the derivative with respect to x. Here x is a constant, so dz/dw = x.",
    lambda w, x, t: 2 * (np.exp(w * x) - t) * np.exp(w * x) * w,
)
compute_derivative.add_mistakes(
    "The middle factor is missing: y = exp(z), so dy/dz = exp(z).",
    lambda w, x, t: 2 * (np.exp(w * x) - t) * x,
)
compute_derivative.add_mistakes(
    "That is dE/dy, the first factor. Multiply it by dy/dz and dz/dw.",
    lambda w, x, t: 2 * (np.exp(w * x) - t),
)
compute_derivative.add_mistakes(
    "It adds the three factors. Along one path they multiply.",
    lambda w, x, t: 2 * (np.exp(w * x) - t) + np.exp(w * x) + x,
)


def _generate_layer_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([[1.0, 2.0], [3.0, -1.0]]), np.array([[2.0, 1.0], [0.0, 3.0]]), np.array([10.0, 20.0])
    for example_count, input_count, unit_count in ((4, 3, 2), (1, 2, 5)):
        X = rng.normal(size=(example_count, input_count))
        yield X, rng.normal(size=(unit_count, input_count)), rng.normal(size=unit_count)


@check.exercise(
    _generate_layer_cases,
    "The sum runs over the inputs, so they must be the columns of the left operand and the rows of the right "
    "one. Then b, of shape (K,), is broadcast down the rows.",
)
def compute_weighted_sums(X: Array, W: Array, b: Array) -> Array:
    return X @ W.T + b


compute_weighted_sums.add_mistakes("The biases b are left out.", lambda X, W, b: X @ W.T)
compute_weighted_sums.add_mistakes(
    "W has a row for each unit, so it must be transposed: (N, d) @ (d, K) gives (N, K).",
    lambda X, W, b: X @ W + b,
)
compute_weighted_sums.add_mistakes(
    "The operator * multiplies element by element, and sums nothing. The matrix product is @.",
    lambda X, W, b: X * W + b,
    lambda X, W, b: X * W.T + b,
)


def _generate_matrix_cases(rng: np.random.Generator) -> Iterator[tuple[Array]]:
    yield (np.array([[1.0, 3.0], [4.0, 6.0]]),)
    yield (rng.uniform(0.5, 3, (3, 4)),)


@check.exercise(
    _generate_matrix_cases,
    "A.sum(axis=1, keepdims=True) has shape (N, 1), which is broadcast across the columns.",
)
def normalise_rows(A: Array) -> Array:
    return A / A.sum(axis=1, keepdims=True)


normalise_rows.add_mistakes(
    "The row sums have shape (N,), which lines up with the columns. Keep them as a column, with keepdims=True.",
    lambda A: A / A.sum(axis=1),
)
normalise_rows.add_mistakes(
    "It makes each column sum to 1. To sum along a row, remove the column axis: axis=1.",
    lambda A: A / A.sum(axis=0),
)
normalise_rows.add_mistakes(
    "It divides by the sum of the whole array. Each row needs its own sum: axis=1.", lambda A: A / A.sum()
)


def _generate_distribution_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    yield np.array([0.0, 1.0]), np.array([0.2, 0.8])
    for count in (3, 6):
        yield rng.normal(1, 2, count), rng.dirichlet(np.ones(count))


@check.exercise(
    _generate_distribution_cases,
    "The expectation of any array g of values is probabilities @ g. Use that twice: for the mean, and then for "
    "the squared deviations from it.",
)
def compute_variance(values: Array, probabilities: Array) -> float:
    mean = probabilities @ values
    return probabilities @ (values - mean) ** 2


compute_variance.add_mistakes(
    "It treats the values as equally likely, in one of the two means or in both. Weight them by the probabilities.",
    lambda values, probabilities: values.var(),
    lambda values, probabilities: probabilities @ (values - values.mean()) ** 2,
    lambda values, probabilities: np.mean((values - probabilities @ values) ** 2),
)
compute_variance.add_mistakes(
    "That is the expectation of t². Subtract the square of the mean.",
    lambda values, probabilities: probabilities @ values**2,
)
compute_variance.add_mistakes(
    "That is the standard deviation. The variance is its square.",
    lambda values, probabilities: np.sqrt(probabilities @ (values - probabilities @ values) ** 2),
)
