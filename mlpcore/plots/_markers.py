"""The outlines of markers, in a square of side 1 about the origin, with y increasing downwards."""

from functools import cache

import numpy as np

from .._optional import require_matplotlib
from .._validation import Array


def _repeat_around_origin(vertices: list[complex], count: int) -> Array:
    return np.outer(np.exp(2j * np.pi * np.arange(count) / count), vertices).ravel()


TRIANGLE = np.array([-1j, -1 + 1j, 1 + 1j]) / 2
# Squares, diamonds and stars are scaled to look as heavy as a circle.
POLYGONS = {
    "^": TRIANGLE,
    "v": -TRIANGLE,
    "<": -1j * TRIANGLE,
    ">": 1j * TRIANGLE,
    "s": 0.87 * _repeat_around_origin([0.5 + 0.5j], 4),
    "D": 0.8 * _repeat_around_origin([0.5**0.5], 4),
    "P": _repeat_around_origin([3 - 1j, 3 + 1j, 1 + 1j], 4) / 6,
    "X": _repeat_around_origin([1, 2 + 1j, 1 + 2j], 4) / 4,
    "*": -0.675j * _repeat_around_origin([1, 0.381966 * np.exp(0.2j * np.pi)], 5),
}


@cache
def get_marker_outline(marker: str) -> Array:
    """Return vertices of shape (vertex_count, 2), with NaN between strokes. A circle has none."""
    if marker == "o":
        return np.empty((0, 2))
    if marker in POLYGONS:
        return np.column_stack([POLYGONS[marker].real, POLYGONS[marker].imag])
    require_matplotlib(f"The marker {marker!r}")
    from ._matplotlib import trace_marker

    return trace_marker(marker)
