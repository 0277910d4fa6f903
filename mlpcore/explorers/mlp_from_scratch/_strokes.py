"""Convert pointer strokes to an image that is scaled and centred as MNIST's are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..._validation import Array
from ._program import IMAGE_SIZE, MAX_INTENSITY

DIGIT_SIZE_PX = 20  # MNIST fits each digit into a square of this side, and keeps its aspect ratio.
CENTRE_INDEX = 14  # MNIST moves the centre of mass to this row and column.
PEN_RADIUS_PX = 1.25
SAMPLE_SPACING_PX = 0.5
CATMULL_ROM_BASIS = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
SEGMENT_COEFFICIENTS = np.vander(np.arange(4) / 4, 4, increasing=True) @ CATMULL_ROM_BASIS


def smooth_stroke(stroke: ArrayLike) -> Array:
    """Interpolate a Catmull-Rom spline through the points, since a fast pointer reports few of them."""
    points = np.asarray(stroke, float)
    indices = np.clip(np.arange(len(points) - 1)[:, None] + np.arange(-1, 3), 0, len(points) - 1)
    return np.vstack([(SEGMENT_COEFFICIENTS @ points[indices]).reshape(-1, 2), points[-1:]])


def _resample_stroke(points: Array) -> Array:
    distances = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    samples = np.linspace(0, distances[-1], int(distances[-1] / SAMPLE_SPACING_PX) + 2)
    return np.column_stack([np.interp(samples, distances, coordinates) for coordinates in points.T])


def _paint_points(points: Array) -> Array:
    """Return the ink, from 0 to 1, that a round pen with an antialiased edge leaves at `points`."""
    dx, dy = (points.T[:, :, None] - np.arange(IMAGE_SIZE)).astype("f4")
    distances = np.sqrt((dy[:, :, None] ** 2 + dx[:, None, :] ** 2).min(axis=0))
    return np.clip(PEN_RADIUS_PX + 0.5 - distances, 0, 1)


def rasterise_strokes(strokes: Sequence[ArrayLike]) -> Array:
    """Return intensities of shape (28, 28) for one or more strokes of (x, y) points, with y downwards."""
    curves = [smooth_stroke(stroke) for stroke in strokes]
    low, high = np.vstack(curves).min(axis=0), np.vstack(curves).max(axis=0)
    scale = (DIGIT_SIZE_PX - 2 * PEN_RADIUS_PX) / max((high - low).max(), 1e-9)
    points = np.vstack(
        [_resample_stroke((curve - (low + high) / 2) * scale + CENTRE_INDEX) for curve in curves]
    )
    ink = _paint_points(points)
    centre_of_mass = np.array([ink.sum(axis=0), ink.sum(axis=1)]) @ np.arange(IMAGE_SIZE) / ink.sum()
    return MAX_INTENSITY * _paint_points(points + CENTRE_INDEX - centre_of_mass)
