"""Training on nearly collinear features, such as a start time and an end time, whose difference matters.

Standardising each feature leaves that difference tiny. Using it would take large weights, which weight decay forbids.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ._classifier import TrainableModel
from ._scaling import MAX_NARROW_FEATURE_COUNT
from ._validation import Array

MIN_VARIANCE = 1e-10  # of a principal component of the standardised features; any less is rounding error
MAX_VARIANCE = 0.02
MIN_Z_SCORE = 5  # of a component's correlation with a target, which chance very rarely exceeds
SAMPLE_SIZE = 1000


def _has_small_component(covariance: Array) -> bool:
    """Return whether varying features have a component below MAX_VARIANCE. This is far quicker than `eigh`."""
    try:
        np.linalg.cholesky(covariance + np.diag(np.where(covariance.diagonal() > 0, -MAX_VARIANCE, 1)))
    except np.linalg.LinAlgError:  # The matrix is not positive definite.
        return True
    return False


def compute_stretch(X: Array, T: Array) -> Array | None:
    """Return M such that each small principal component that predicts T has variance 1 in X M, if any does."""
    if not 1 < X.shape[1] <= MAX_NARROW_FEATURE_COUNT:
        return None
    stride = 1 + len(X) // SAMPLE_SIZE
    X, T = X[::stride].astype(float), T[::stride]
    X -= X.sum(axis=0) / len(X)
    covariance = X.T.dot(X) / len(X)
    if not _has_small_component(covariance):
        return None
    variances, directions = np.linalg.eigh(covariance)
    is_small = (variances > MIN_VARIANCE) & (variances < MAX_VARIANCE)
    directions, deviations = directions[:, is_small], np.sqrt(variances[is_small])
    # Σ x·t has the standard deviation √N·σ(t) if x is unrelated to t, and has mean 0 and variance 1.
    sums = np.abs(T.T.dot(X).dot(directions / deviations))
    is_predictive = (sums > MIN_Z_SCORE * np.sqrt(len(T)) * T.std(axis=0)[:, None] + 1e-3).any(axis=0)
    if not is_predictive.any():
        return None
    return np.eye(X.shape[1]) + (directions * is_predictive * (1 / deviations - 1)).dot(directions.T)


@contextmanager
def stretch_inputs(model: TrainableModel) -> Iterator[None]:
    """Let the block train `model` on X M, and then fold the matrix M into the weights of the first layer."""
    X, M = model._X, compute_stretch(model._X, model._T)
    if M is None:
        yield
        return
    model._X = X.dot(M).astype(X.dtype)
    try:
        yield
    finally:
        model._X = X
        W = model.network.weights[0]
        W[:, 1:] = W[:, 1:].dot(M.T)
