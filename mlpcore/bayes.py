"""Bayes' rule, the decomposition of the squared error, and the correction of posteriors for new priors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._validation import Array, check_distribution, check_matrix
from .activations import softmax


def compute_gaussian_log_density(X: Array, mean: Array, covariance: Array) -> Array:
    """Compute log N(x; mean, covariance) for each row x of X.

    Parameters
    ----------
    X : ndarray of shape (example_count, d)
        Points.
    mean : ndarray of shape (d,)
        The mean of the Gaussian.
    covariance : ndarray of shape (d, d)
        Its covariance matrix.

    Returns
    -------
    ndarray of shape (example_count,)
        Log densities.
    """
    cholesky_factor = np.linalg.cholesky(covariance)
    whitened = np.linalg.inv(cholesky_factor) @ (X - mean).T
    squared_distances = (whitened**2).sum(axis=0)
    half_log_determinant = np.log(np.diag(cholesky_factor)).sum()
    return -0.5 * (squared_distances + len(mean) * np.log(2 * np.pi)) - half_log_determinant


@np.errstate(divide="ignore")  # a prior of 0 has logarithm −∞, which gives a posterior of 0
def posterior(log_likelihoods: Array, priors: Array) -> Array:
    """Apply Bayes' rule: P(k | x) = p(x | k) P(k) / Σ_j p(x | j) P(j).

    Parameters
    ----------
    log_likelihoods : ndarray of shape (example_count, class_count)
        log p(x | k).
    priors : ndarray of shape (class_count,)
        P(k).

    Returns
    -------
    ndarray of shape (example_count, class_count)
        P(k | x).
    """
    return softmax(log_likelihoods + np.log(priors))


class ErrorDecomposition(NamedTuple):
    """The terms of the mean squared error: `total` = `removable` + `irreducible` + `cross`.

    Attributes
    ----------
    total : float
        The mean of ½‖y − t‖².
    removable : float
        The mean of ½‖y − E[t|x]‖², which better weights can reduce.
    irreducible : float
        The mean of ½‖E[t|x] − t‖², which does not depend on the weights.
    cross : float
        The mean of (y − E[t|x])·(E[t|x] − t), which tends to 0 on held-out examples.
    """

    total: float
    removable: float
    irreducible: float
    cross: float


def decompose(
    Y: ArrayLike, T: ArrayLike, conditional_mean: ArrayLike, sample_weight: Array | None = None
) -> ErrorDecomposition:
    """Split the mean squared error into removable, irreducible and cross terms.

    Parameters
    ----------
    Y, T, conditional_mean : array-like of shape (example_count, output_count)
        The outputs, the targets and E[t|x].
    sample_weight : ndarray of shape (example_count,), optional
        The weight of each example in the means. Probabilities on a grid turn the means into expectations.

    Returns
    -------
    ErrorDecomposition
        The fields `total`, `removable`, `irreducible` and `cross`.
    """
    y = check_matrix(Y, "Y")
    t = check_matrix(T, "T")
    m = check_matrix(conditional_mean, "conditional_mean")
    if not y.shape == t.shape == m.shape or not len(y):
        raise ValueError(
            "Y, T and conditional_mean must have the same shape and at least one row, "
            f"not {y.shape}, {t.shape} and {m.shape}."
        )

    def compute_mean(term: Array) -> float:
        return float(np.average(term.sum(axis=1), weights=sample_weight))

    return ErrorDecomposition(
        total=compute_mean((y - t) ** 2 / 2),
        removable=compute_mean((y - m) ** 2 / 2),
        irreducible=compute_mean((m - t) ** 2 / 2),
        cross=compute_mean((y - m) * (m - t)),
    )


def correct_priors(outputs: ArrayLike, old: ArrayLike, new: ArrayLike) -> Array:
    """Divide posteriors by the `old` priors, multiply them by the `new` priors, and renormalise.

    The correction is valid only if the class-conditional densities p(x | k) are unchanged.

    Parameters
    ----------
    outputs : array-like of shape (example_count, class_count)
        Posteriors learnt under the priors `old`.
    old : array-like of shape (class_count,)
        The priors of the training set. All must be positive.
    new : array-like of shape (class_count,)
        The priors to correct to. Some may be 0.

    Returns
    -------
    ndarray of shape (example_count, class_count)
        The posteriors under the priors `new`.

    Examples
    --------
    >>> correct_priors([[0.5, 0.5]], old=[0.5, 0.5], new=[0.9, 0.1]).tolist()
    [[0.9, 0.1]]
    """
    Y = check_matrix(outputs, "outputs")
    class_count = Y.shape[1]
    if class_count == 1:
        raise ValueError("outputs needs a column for each class. For one sigmoid output y, give 1 − y and y.")
    old_priors = check_distribution(old, "old priors", class_count)
    new_priors = check_distribution(new, "new priors", class_count)
    if not old_priors.all():
        raise ValueError(
            "An old prior is 0: a class that was never seen in training cannot be corrected for."
        )
    if (Y < 0).any():
        raise ValueError(f"outputs must not be negative, but one is {Y.min():.3g}. Clip linear outputs at 0.")
    unnormalised = Y / old_priors * new_priors
    row_sums = unnormalised.sum(axis=1, keepdims=True)
    if not row_sums.all():
        raise ValueError(
            f"Row {row_sums.argmin()} of outputs is 0 for every class that the new priors allow."
        )
    return unnormalised / row_sums
