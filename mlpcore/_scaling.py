"""Input scaling. It is always affine, (X − mean) / scale, so that `Model.unscaled` is exact."""

import numpy as np

from ._validation import Array

ROUNDING_TOLERANCE = 1e-13  # a column whose range is below this fraction of its mean is constant
QUANTILE_SAMPLE_SIZE = 1000
MAX_NARROW_FEATURE_COUNT = 100
MIN_ROW_MAJOR_FEATURE_COUNT = 32  # numpy reduces the columns of shorter rows slowly


def _describe_columns(X: Array) -> tuple[Array, Array, Array]:
    """Return the mean, the standard deviation (∞ for a constant column) and the range of each column."""
    if X.shape[1] < MIN_ROW_MAJOR_FEATURE_COUNT:
        X = np.asfortranarray(X)
    mean = X.sum(axis=0) / len(X)
    deviations = X - mean
    std = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / len(X))
    value_range = X.max(axis=0) - X.min(axis=0)
    return mean, np.where(value_range <= ROUNDING_TOLERANCE * np.abs(mean), np.inf, std), value_range


def compute_standardisation(X: Array) -> tuple[Array, Array]:
    """Return the mean and scale of each column. A constant column gets the scale ∞, which maps it to 0."""
    return _describe_columns(X)[:2]


def compute_robust_scaling(X: Array) -> tuple[Array, Array]:
    """Return the standardisation of X, corrected for columns with heavy tails and for wide, sparse inputs."""
    mean, scale, value_range = _describe_columns(X)
    example_count, feature_count = X.shape
    is_varying = np.isfinite(scale)
    sample = X[:: max(1, example_count // QUANTILE_SAMPLE_SIZE)].T.copy()
    sample.sort()
    indices = [sample.shape[1] * percent // 100 for percent in (0, 2, 10, 25, 50, 75, 98)]
    minimum, low, decile, lower_quartile, median, upper_quartile, high = sample.T[indices]

    # Standardising hundreds of sparse columns, such as pixels, magnifies the rarest ones, and the network
    # overfits them. Dividing by range · √feature_count bounds their total contribution to each z.
    if feature_count > MAX_NARROW_FEATURE_COUNT:
        is_sparse = is_varying & (decile == minimum)
        scale = np.where(is_sparse, value_range * np.sqrt(feature_count) / 8, scale)
        is_varying &= ~is_sparse

    # Outliers inflate the standard deviation and compress all other values, which then need larger weights
    # than the decay allows. The median and the interquartile range do not depend on the outliers.
    # Tied values shrink the interquartile range, so those columns use the range of the central 96%.
    has_ties = (lower_quartile == median) | (median == upper_quartile)
    width = np.where(has_ties, high - low, upper_quartile - lower_quartile)
    is_heavy_tailed = is_varying & (scale > 1.5 * width) & (width > ROUNDING_TOLERANCE * np.abs(median))
    return np.where(is_heavy_tailed, median, mean), np.where(is_heavy_tailed, width / 2, scale)
