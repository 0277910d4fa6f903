"""Synthetic data sets with two features. A classification set has balanced classes 0, 1, ... in random order."""

from collections.abc import Callable

import numpy as np

from .._validation import Array, check_integer, check_non_negative
from ._dataset import Data


def _generate_classification(
    compute_position: Callable[[Array, Array], Array], n: int, noise: float, seed: int, class_count: int = 2
) -> Data:
    """Sample n points x₁ + ix₂ = `compute_position(k, u)` plus noise, for class k and u uniform in [0, 1)."""
    example_count = check_integer(n, "n", 1)
    class_count = check_integer(class_count, "classes", 2)
    noise = check_non_negative(noise, "noise")
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(example_count) % class_count)
    points = compute_position(labels, rng.random(example_count))
    X = np.column_stack([points.real, points.imag])
    return Data(X + noise * rng.standard_normal(X.shape), labels)


def _generate_regression(
    compute_target: Callable[[Array, Array], Array], n: int, noise: float, seed: int
) -> Data:
    """Sample n points uniformly in [−2, 2]², with the targets `compute_target(x₁, x₂)` plus noise."""
    example_count = check_integer(n, "n", 1)
    noise = check_non_negative(noise, "noise")
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (example_count, 2))
    targets = compute_target(X[:, 0], X[:, 1]) + noise * rng.standard_normal(example_count)
    return Data(X, targets, label="t")


def _map_to_circle(revolutions: Array) -> Array:
    """Return the complex points on the unit circle at the angles 2π·`revolutions`."""
    return np.exp(2j * np.pi * revolutions)


def blobs(n: int = 200, noise: float = 0.4, seed: int = 0, classes: int = 2) -> Data:
    """Generate one Gaussian cluster for each class, with the centres evenly spaced on the unit circle.

    Parameters
    ----------
    n : int
        The number of examples.
    noise : float
        The standard deviation of the Gaussian noise added to each coordinate.
    seed : int
        The random seed.
    classes : int
        The number of classes.

    Returns
    -------
    Data
        `X` of shape (n, 2), with the balanced classes 0, 1, ... in `labels`.
    """
    return _generate_classification(lambda k, u: _map_to_circle(k / classes + 5 / 8), n, noise, seed, classes)


def xor(n: int = 200, noise: float = 0.35, seed: int = 0) -> Data:
    """Generate four Gaussian clusters at (±1, ±1). Class 1 has the two centres whose signs differ.

    Parameters
    ----------
    n : int
        The number of examples.
    noise : float
        The standard deviation of the Gaussian noise added to each coordinate.
    seed : int
        The random seed.

    Returns
    -------
    Data
        `X` of shape (n, 2), with the balanced classes 0 and 1 in `labels`.
    """
    return _generate_classification(
        lambda k, u: np.sqrt(2) * _map_to_circle(1 / 8 + k / 4 + np.where(u < 0.5, 0.5, 0)), n, noise, seed
    )


def circles(n: int = 200, noise: float = 0.15, seed: int = 0) -> Data:
    """Generate two concentric circles, with class 1 inside class 0.

    Parameters
    ----------
    n : int
        The number of examples.
    noise : float
        The standard deviation of the Gaussian noise added to each coordinate.
    seed : int
        The random seed.

    Returns
    -------
    Data
        `X` of shape (n, 2), with the balanced classes 0 and 1 in `labels`.
    """
    return _generate_classification(lambda k, u: (1.5 - k) * _map_to_circle(u), n, noise, seed)


def moons(n: int = 200, noise: float = 0.15, seed: int = 0) -> Data:
    """Generate two interleaved half circles, one for each class.

    Parameters
    ----------
    n : int
        The number of examples.
    noise : float
        The standard deviation of the Gaussian noise added to each coordinate.
    seed : int
        The random seed.

    Returns
    -------
    Data
        `X` of shape (n, 2), with the balanced classes 0 and 1 in `labels`.
    """
    return _generate_classification(
        lambda k, u: (1 - 2 * k) * (_map_to_circle(u / 2) - 0.5 - 0.25j), n, noise, seed
    )


def spirals(n: int = 400, noise: float = 0.06, seed: int = 0, classes: int = 2) -> Data:
    """Generate one spiral arm for each class, with 1.5 revolutions about the origin.

    Parameters
    ----------
    n : int
        The number of examples.
    noise : float
        The standard deviation of the Gaussian noise added to each coordinate.
    seed : int
        The random seed.
    classes : int
        The number of classes.

    Returns
    -------
    Data
        `X` of shape (n, 2), with the balanced classes 0, 1, ... in `labels`.
    """
    return _generate_classification(
        lambda k, u: (0.2 + 1.8 * u) * _map_to_circle(1.5 * u + k / classes), n, noise, seed, classes
    )


def slope(n: int = 200, noise: float = 0.15, seed: int = 0) -> Data:
    """Generate a regression set on the plane t = (x₁ + x₂) / 4.

    Parameters
    ----------
    n : int
        The number of examples.
    noise : float
        The standard deviation of the Gaussian noise added to each target.
    seed : int
        The random seed.

    Returns
    -------
    Data
        `X` of shape (n, 2), with the targets t in `labels`.
    """
    return _generate_regression(lambda x1, x2: (x1 + x2) / 4, n, noise, seed)


def hills(n: int = 200, noise: float = 0.15, seed: int = 0) -> Data:
    """Generate a regression set on t = cos(3πx₁/4) sin(πx₂/2), which has three maxima and three minima.

    Parameters
    ----------
    n : int
        The number of examples.
    noise : float
        The standard deviation of the Gaussian noise added to each target.
    seed : int
        The random seed.

    Returns
    -------
    Data
        `X` of shape (n, 2), with the targets t in `labels`.
    """
    return _generate_regression(
        lambda x1, x2: np.cos(0.75 * np.pi * x1) * np.sin(0.5 * np.pi * x2), n, noise, seed
    )
