"""One threshold unit: its output, the perceptron rule, and a test of linear separability.

Weights are extended: w = (w₀, w₁, …, w_d), with the bias first. Targets are 0 or 1.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ._network import prepend_ones
from ._validation import Array, check_examples, check_integer, check_matrix

Update = Callable[[Array, Array, int], Array]  # maps w, x̃ and t to the new w


def corners(d: int) -> Array:
    """List the binary inputs, which are the corners of the unit hypercube.

    Parameters
    ----------
    d : int
        The number of inputs.

    Returns
    -------
    ndarray of shape (2**d, d)
        One binary input in each row, in counting order.
    """
    return np.array(list(product((0, 1), repeat=check_integer(d, "d", 1))))


def extend(X: ArrayLike) -> Array:
    """Prepend a column of ones for the bias.

    Parameters
    ----------
    X : array-like of shape (example_count, d)
        Inputs.

    Returns
    -------
    ndarray of shape (example_count, 1 + d)
        Each row x as x̃ = (1, x).
    """
    return prepend_ones(check_matrix(X, "X"))


def output(w: ArrayLike, X: ArrayLike) -> Array:
    """Compute y = H(w·x̃) for each row x of X.

    Parameters
    ----------
    w : array-like of shape (1 + d,)
        Weights, with the bias first.
    X : array-like of shape (example_count, d)
        Inputs.

    Returns
    -------
    ndarray of shape (example_count,)
        1 where w·x̃ ≥ 0, and 0 elsewhere.
    """
    return (extend(X) @ np.asarray(w) >= 0).astype(int)


def update(w: Array, x: Array, t: int) -> Array:
    """Apply the perceptron rule, w + (t − y)x̃, to one example.

    Parameters
    ----------
    w, x : ndarray of shape (1 + d,)
        The weights and the extended input x̃.
    t : int
        The target, 0 or 1.

    Returns
    -------
    ndarray of shape (1 + d,)
        The new weights.
    """
    y = int(w @ x >= 0)
    return w + (t - y) * x


def perceptron(X: ArrayLike, t: ArrayLike, rule: Update = update) -> Iterator[tuple[int, Array]]:
    """Start from zero weights and cycle through the examples, updating at each misclassification.

    The iterator ends after an epoch with no misclassification, so it is infinite if the examples
    are not linearly separable.

    Parameters
    ----------
    X : array-like of shape (example_count, d)
        Inputs.
    t : array-like of shape (example_count,)
        Targets, 0 or 1.
    rule : callable
        `rule(w, x, t)` returns the new weights, as `update` does.

    Yields
    ------
    index : int
        The row of the misclassified example.
    w : ndarray of shape (1 + d,)
        The weights after the update.
    """
    inputs, targets = _check_and_extend(X, t)
    w = np.zeros(inputs.shape[1])
    has_converged = False
    while not has_converged:
        has_converged = True
        for index, x in enumerate(inputs):
            if (w @ x >= 0) != targets[index]:
                w = rule(w.copy(), x.copy(), int(targets[index]))
                has_converged = False
                yield index, w


def radius_and_margin(X: ArrayLike, t: ArrayLike) -> tuple[float, float]:
    """Compute R and γ of the perceptron convergence bound (R/γ)².

    Parameters
    ----------
    X : array-like of shape (example_count, d)
        Inputs.
    t : array-like of shape (example_count,)
        Targets, 0 or 1.

    Returns
    -------
    radius : float
        R, the largest norm of an extended input x̃.
    margin : float
        γ, the maximum margin on the extended inputs, or 0 if they are not linearly separable.
    """
    inputs, targets = _check_and_extend(X, t)
    radius = float(np.linalg.norm(inputs, axis=1).max())
    w = _find_minimum_norm_weights(inputs, targets)
    margin = 0.0 if w is None else float(1 / np.linalg.norm(w))
    return radius, margin


def separate(X: ArrayLike, t: ArrayLike) -> Array | None:
    """Find the weights of a threshold unit that outputs the targets.

    Classes closer than about 10⁻⁹ of the range of the inputs count as not separable.

    Parameters
    ----------
    X : array-like of shape (example_count, d)
        Inputs.
    t : array-like of shape (example_count,)
        Targets, 0 or 1.

    Returns
    -------
    ndarray of shape (1 + d,) or None
        The weights, or None if the examples are not linearly separable.
    """
    inputs, targets = _check_and_extend(X, t)
    features = inputs[:, 1:]
    centre = features.mean(axis=0)
    scale = np.ptp(features, axis=0)
    scale[scale == 0] = 1
    w = _find_minimum_norm_weights(extend((features - centre) / scale), targets)
    if w is None:
        return None
    # Convert the weights from the normalised features to the original ones.
    bias = w[0] - w[1:] @ (centre / scale)
    return np.append(bias, w[1:] / scale)


def _find_minimum_norm_weights(inputs: Array, targets: Array) -> Array | None:
    """Find the shortest w with a·w ≥ 1 for every a = (2t − 1)x̃, by Wolfe's method (1976).

    The method finds the convex combination of the vectors a that is nearest to the origin. If that is the
    origin, no w makes every a·w positive, and the result is None. Otherwise w is parallel to it.
    """
    A = inputs * (2 * targets[:, None] - 1)
    active_rows = np.array([0])
    coefficients = np.array([1.0])
    while np.linalg.norm(coefficients @ A[active_rows]) > 1e-10:
        w = np.linalg.lstsq(A[active_rows], np.ones(len(active_rows)), rcond=None)[0]
        margins = A @ w
        active_margins = margins[active_rows]
        if margins.min() >= active_margins.min() - 1e-9 * np.abs(active_margins).max():
            return w if margins.min() > 0 else None

        # Add the row with the smallest margin to the active set.
        active_rows = np.append(active_rows, margins.argmin())
        coefficients = np.append(coefficients, 0)
        optimum = _solve_affine_coefficients(A[active_rows])
        while optimum.min() < 0:
            # Coefficients must not be negative: move towards the optimum until one is 0, and remove its row.
            step_limits = np.divide(
                coefficients, coefficients - optimum, out=np.full(len(optimum), np.inf), where=optimum < 0
            )
            blocking_index = step_limits.argmin()
            coefficients = coefficients + step_limits[blocking_index] * (optimum - coefficients)
            coefficients = np.delete(coefficients, blocking_index)
            active_rows = np.delete(active_rows, blocking_index)
            optimum = _solve_affine_coefficients(A[active_rows])
        coefficients = optimum
    return None


def _solve_affine_coefficients(A: Array) -> Array:
    """Find the coefficients c, of any sign but with sum 1, that minimise ‖c @ A‖."""
    other_coefficients = np.linalg.lstsq((A[1:] - A[0]).T, -A[0], rcond=None)[0]
    return np.append(1 - other_coefficients.sum(), other_coefficients)


def _check_and_extend(X: ArrayLike, t: ArrayLike) -> tuple[Array, Array]:
    """Validate the examples, and return the extended inputs and the integer targets."""
    inputs, targets = check_examples(X, t)
    if not len(targets) or not np.isin(targets, (0, 1)).all():
        raise ValueError("t must hold at least one target, and each must be 0 or 1.")
    return extend(inputs), targets.astype(int)
