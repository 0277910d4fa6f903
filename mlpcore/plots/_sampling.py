"""Choose the points at which to evaluate or draw something."""

import numpy as np

from .._validation import Array


def create_grid_points(xs: Array, ys: Array) -> Array:
    """Return every (x, y), row by row, with shape (len(ys) * len(xs), 2)."""
    return np.array([np.tile(xs, len(ys)), np.repeat(ys, len(xs))]).T


def downsample_polyline(points: Array, max_count: int) -> Array:
    """Return at most `max_count` evenly spaced rows of `points`, followed by the last row."""
    stride = 1 + len(points) // max_count
    return np.vstack([points[::stride], points[-1]])
