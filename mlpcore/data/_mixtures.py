"""Gaussian mixtures, for which the true posterior and the Bayes error are known."""

import numpy as np
from numpy.typing import ArrayLike

from .._validation import Array, check_array, check_distribution, check_integer, check_matrix
from ..bayes import compute_gaussian_log_density, posterior
from ._dataset import Data

GRID_SIZE_1D = 20001
GRID_SIZE_2D = 301


def _convert_to_covariances(spread: ArrayLike, component_count: int, d: int) -> Array:
    """Return `spread` as symmetric positive-definite matrices of shape (component_count, d, d)."""
    covariances = check_array(spread, "spread")
    if covariances.shape in ((), (component_count,)) and (covariances > 0).all():
        deviations = np.broadcast_to(covariances, component_count)
        covariances = deviations[:, None, None] ** 2 * np.eye(d)
    if (
        covariances.shape != (component_count, d, d)
        or not np.allclose(covariances, covariances.mT)
        or np.linalg.eigvalsh(covariances).min() <= 0
    ):
        raise ValueError(
            f"spread must be 1 or {component_count} positive numbers, "
            f"or {component_count} covariance matrices of shape ({d}, {d})."
        )
    return covariances


def _compute_log_mean_exp(log_values: Array) -> Array:
    """Compute log(mean(exp(log_values))) along axis 0 without underflow."""
    maximum = log_values.max(axis=0)
    return maximum + np.log(np.exp(log_values - maximum).mean(axis=0))


class Mixture:
    """A distribution in which each class is an equally weighted mixture of Gaussian components.

    Parameters
    ----------
    means : array-like of shape (component_count, d)
        The mean of each component.
    spread : float or array-like of shape (component_count,) or (component_count, d, d)
        One standard deviation, a standard deviation for each component, or a covariance matrix for each.
    classes : array-like of shape (component_count,), optional
        The class 0, 1, ... of each component. By default, component i is class i.
    priors : array-like of shape (class_count,), optional
        The prior probability of each class. By default they are equal.

    Examples
    --------
    >>> round(Mixture([-1, 1]).bayes_error(), 4)
    0.1587
    """

    def __init__(
        self,
        means: ArrayLike,
        spread: ArrayLike = 1.0,
        classes: ArrayLike | None = None,
        priors: ArrayLike | None = None,
    ) -> None:
        self.means = check_matrix(means, "means")
        component_count, d = self.means.shape
        self.covariances = _convert_to_covariances(spread, component_count, d)
        self.classes = np.arange(component_count) if classes is None else np.asarray(classes)
        class_count = len(np.unique(self.classes))
        if (
            self.classes.shape != (component_count,)
            or class_count < 2
            or set(self.classes.tolist()) != set(range(class_count))
        ):
            raise ValueError(
                f"classes must give a class 0, 1, ... for each of the {component_count} components, "
                f"with at least two classes, not {self.classes.tolist()}."
            )
        if priors is None:
            self.priors = np.full(class_count, 1 / class_count)
        else:
            self.priors = check_distribution(priors, "priors", class_count)

    def sample(self, n: int = 200, seed: int | None = 0) -> Data:
        """Draw independent examples.

        Parameters
        ----------
        n : int
            The number of examples.
        seed : int or None
            The random seed.

        Returns
        -------
        Data
            `X` of shape (n, d), with the class of each example in `labels`.
        """
        example_count = check_integer(n, "n", 1)
        component_count, d = self.means.shape
        rng = np.random.default_rng(seed)
        mixing_weights = (self.priors / np.bincount(self.classes))[self.classes]
        components = rng.choice(component_count, example_count, p=mixing_weights / mixing_weights.sum())
        noise = rng.standard_normal((example_count, d, 1))
        offsets = np.linalg.cholesky(self.covariances)[components] @ noise
        X = self.means[components] + offsets[..., 0]
        return Data(X, self.classes[components], palette={k: k for k in range(len(self.priors))})

    def log_likelihoods(self, X: ArrayLike) -> Array:
        """Compute the class-conditional log densities.

        Parameters
        ----------
        X : array-like of shape (example_count, d)
            Points.

        Returns
        -------
        ndarray of shape (example_count, class_count)
            log p(x | class).
        """
        inputs = np.asfortranarray(check_matrix(X, "X", self.means.shape[1]))
        log_densities = np.array(
            [
                compute_gaussian_log_density(inputs, mean, covariance)
                for mean, covariance in zip(self.means, self.covariances)
            ]
        )
        class_count = len(self.priors)
        return np.array(
            [_compute_log_mean_exp(log_densities[self.classes == k]) for k in range(class_count)]
        ).T

    def posterior(self, X: ArrayLike) -> Array:
        """Compute the exact posterior probabilities.

        Parameters
        ----------
        X : array-like of shape (example_count, d)
            Points.

        Returns
        -------
        ndarray of shape (example_count, class_count)
            P(class | x).
        """
        return posterior(self.log_likelihoods(X), self.priors)

    def create_quadrature_grid(self, grid_size: int = GRID_SIZE_2D) -> tuple[Array, Array]:
        """Create a grid for numerical integration that covers six standard deviations about each mean.

        Parameters
        ----------
        grid_size : int
            The number of points along each axis when d = 2. When d = 1, the grid has 20,001 points.

        Returns
        -------
        X : ndarray of shape (point_count, d)
            The grid points.
        joint : ndarray of shape (point_count, class_count)
            The joint probability of each point's cell and each class.
        """
        d = self.means.shape[1]
        if d > 2:
            raise ValueError(f"Integration on a grid needs one or two inputs, not {d}.")
        half_widths = 6 * np.sqrt(np.diagonal(self.covariances, axis1=1, axis2=2))
        lower = (self.means - half_widths).min(axis=0)
        upper = (self.means + half_widths).max(axis=0)
        coordinates = np.linspace(lower, upper, GRID_SIZE_1D if d == 1 else grid_size)
        cell_volume = np.prod(coordinates[1] - coordinates[0])
        X = np.stack(np.meshgrid(*coordinates.T), axis=-1).reshape(-1, d)
        return X, np.exp(self.log_likelihoods(X)) * self.priors * cell_volume

    def bayes_error(self, grid_size: int = GRID_SIZE_2D) -> float:
        """Compute the Bayes error by numerical integration, for d = 1 or 2.

        Parameters
        ----------
        grid_size : int
            The number of grid points along each axis when d = 2.

        Returns
        -------
        float
            The expected error rate of choosing the most probable class, which no classifier can improve on.
        """
        _, joint = self.create_quadrature_grid(grid_size)
        return float((joint.sum(axis=1) - joint.max(axis=1)).sum())


def islands() -> Mixture:
    """Create a mixture in the plane whose optimal decision boundary is strongly curved.

    Returns
    -------
    Mixture
        Two overlapping classes with three components each.
    """
    means = [[-1.5, 0.9], [0.1, -0.1], [1.6, 1.0], [-1.4, -0.9], [0.0, 1.5], [1.4, -0.8]]
    return Mixture(means, 0.55, classes=[0, 0, 0, 1, 1, 1])
