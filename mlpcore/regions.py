"""Construct threshold networks from half-planes, convex regions and arbitrary polygons.

A line is a row (w₀, w₁, w₂). Its unit fires where w₀ + w₁x₁ + w₂x₂ ≥ 0.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, or_

import numpy as np
from numpy.typing import ArrayLike

from ._arrangement import (
    TOLERANCE,
    evaluate_lines,
    find_vertices,
    normalise_lines,
    remove_duplicate_lines,
    split_lines,
)
from ._network import Network
from ._validation import Array, check_matrix


class DegeneratePolygonError(ValueError):
    """The polygons enclose no area."""


def left_of(a: ArrayLike, b: ArrayLike) -> Array:
    """Compute the unit that fires on the left of the directed line from a to b.

    Parameters
    ----------
    a, b : array-like of shape (..., 2)
        Points on the line.

    Returns
    -------
    ndarray of shape (..., 3)
        The weights (w₀, w₁, w₂).
    """
    normal = (np.asarray(b, float) - np.asarray(a, float))[..., ::-1] * (-1, 1)
    bias = -(normal * np.asarray(a)).sum(axis=-1, keepdims=True)
    return np.concatenate([bias, normal], axis=-1) + 0.0  # Adding 0.0 converts −0.0 to 0.0.


def at_least(k: int, lines: ArrayLike) -> Network:
    """Build a network that fires where at least k of the lines' units fire.

    Parameters
    ----------
    k : int
        The number of units that must fire: 1 gives OR, and line_count gives AND.
    lines : array-like of shape (line_count, 3)
        The weights of the hidden units.

    Returns
    -------
    Network
        Two layers of threshold units.
    """
    W = check_matrix(lines, "lines", 3)
    return Network([W, [[0.5 - k] + [1] * len(W)]], "step", "step")


def convex(corners: ArrayLike) -> Network:
    """Build a network that fires inside a convex polygon, as the AND of its edges' half-planes.

    Parameters
    ----------
    corners : array-like of shape (corner_count, 2)
        The corners, in anticlockwise order.

    Returns
    -------
    Network
        Two layers of threshold units.
    """
    starts = check_matrix(corners, "corners", 2)
    return at_least(len(starts), left_of(starts, np.roll(starts, -1, axis=0)))


def cells(lines: ArrayLike) -> Array:
    """Find one point inside each of the cells into which the lines divide the plane.

    Parameters
    ----------
    lines : array-like of shape (line_count, 3)
        Rows with w₁ = w₂ = 0 are ignored.

    Returns
    -------
    ndarray of shape (cell_count, 2)
        One interior point of each cell.
    """
    W = check_matrix(lines, "lines", 3)
    W = normalise_lines(remove_duplicate_lines(W[W[:, 1:].any(axis=1)]))
    if len(W) == 0:
        return np.zeros((1, 2))
    # Every cell borders a segment. Sample both sides of each, at half the distance to the nearest other line.
    line_indices, _, midpoints = split_lines(W)
    distances = np.abs(evaluate_lines(W, midpoints))
    distances[np.arange(len(midpoints)), line_indices] = 1
    clearances = distances.min(axis=1)
    offsets = W[line_indices, 1:] * clearances[:, None] / 2
    points = np.vstack([midpoints + offsets, midpoints - offsets])
    order = np.argsort(-np.tile(clearances, 2), kind="stable")
    return _select_unique_patterns(W, points[order])


def from_polygons(polygons: Sequence[ArrayLike]) -> Network:
    """Build a network that fires inside the polygons.

    A point is inside if a ray from it crosses an odd number of edges, so a polygon within another is a hole.
    A point exactly on an edge may get either output.

    Parameters
    ----------
    polygons : sequence of array-like of shape (corner_count, 2)
        The corners of each polygon, in order.

    Returns
    -------
    Network
        Three layers of threshold units: lines, ANDs and one OR. It is small, but not always minimal.

    Raises
    ------
    DegeneratePolygonError
        If the polygons enclose no area.
    """
    outlines = [check_matrix(corners, "A polygon", 2) for corners in polygons] or [np.zeros((0, 2))]
    starts = np.vstack(outlines)
    ends = np.vstack([np.roll(corners, -1, axis=0) for corners in outlines])
    has_length = np.hypot(*(ends - starts).T) > TOLERANCE
    starts, ends = starts[has_length], ends[has_length]
    W = left_of(starts, ends)
    faces_inwards = _is_inside(starts, ends, (starts + ends) / 2 + 1e-6 * W[:, 1:])
    W = remove_duplicate_lines(np.where(faces_inwards[:, None], W, 0 - W))  # Unlike -W, 0 - W has no −0.0.

    # No edge passes through a cell, so one point classifies the whole cell. Where three lines meet,
    # the firing pattern may belong to no cell, so the vertices must be classified too.
    points = np.vstack([cells(W), find_vertices(W)])
    points = _select_unique_patterns(W, points[~_is_on_edge(starts, ends, points)])
    is_inside = _is_inside(starts, ends, points)
    if not is_inside.any():
        raise DegeneratePolygonError(
            "The polygons enclose no area: a polygon needs three corners that are not collinear."
        )
    signs = _find_convex_cover(evaluate_lines(W, points) >= 0, is_inside)
    is_used = signs.any(axis=0)
    and_weights = np.column_stack([0.5 - (signs > 0).sum(axis=1), signs[:, is_used]])
    or_weights = [[-0.5] + [1] * len(and_weights)]
    return Network([W[is_used], and_weights, or_weights], "step", "step")


def _find_convex_cover(patterns: Array, is_inside: Array) -> Array:
    """Cover the inside cells, and no others, with convex regions. `patterns` is (cell_count, line_count).

    Each region is a row: +1 for a unit that must fire, −1 for one that must not, and 0 for either.
    """
    inside = _pack_bitset(is_inside)
    outside = _pack_bitset(~is_inside)
    firing_sets = [_pack_bitset(column) for column in patterns.T]
    line_count = len(firing_sets)
    signs_by_region = {}
    for pattern in patterns[is_inside].tolist():
        # A cell is the intersection of one half-plane of every line. Drop each half-plane that is not needed
        # to exclude an outside cell, starting with those that exclude the most inside cells.
        half_planes = [firing if fires else ~firing for firing, fires in zip(firing_sets, pattern)]
        order = sorted(range(line_count), key=lambda j: (half_planes[j] & inside).bit_count())
        # suffix_intersections[n] is the intersection of the last n half-planes in `order`.
        suffix_intersections = list(accumulate((half_planes[j] for j in reversed(order)), and_, initial=-1))
        region = inside | outside
        signs = [0] * line_count
        for j, remaining in zip(order, reversed(suffix_intersections[:-1])):
            if region & remaining & outside:
                region &= half_planes[j]
                signs[j] = 1 if pattern[j] else -1
        signs_by_region[region] = signs

    # Greedy set cover, followed by removal of the regions that later choices made redundant.
    cover: list[int] = []
    uncovered = inside
    while uncovered:
        cover.append(max(signs_by_region, key=lambda region: (region & uncovered).bit_count()))
        uncovered &= ~cover[-1]
    for region in cover.copy():
        covered_by_others = reduce(or_, (other for other in cover if other != region), 0)
        if not region & ~covered_by_others:
            cover.remove(region)
    rows = [signs_by_region[region] for region in cover]
    return np.array(sorted(rows, key=lambda row: np.flatnonzero(row).tolist()))


def _pack_bitset(mask: Array) -> int:
    """Encode a set of cells as the bits of an integer."""
    return int.from_bytes(np.packbits(mask).tobytes())


def _select_unique_patterns(W: Array, points: Array) -> Array:
    """Keep the first point with each firing pattern."""
    first_indices: dict[bytes, int] = {}
    for index, pattern in enumerate(np.packbits(evaluate_lines(W, points) >= 0, axis=1)):
        first_indices.setdefault(pattern.tobytes(), index)
    return points[list(first_indices.values())]


def _is_inside(starts: Array, ends: Array, points: Array) -> Array:
    """Test whether a ray to the right from each point crosses an odd number of edges."""
    spans_point = (starts[:, 1] > points[:, 1:]) != (ends[:, 1] > points[:, 1:])
    is_to_the_right = (evaluate_lines(left_of(starts, ends), points) > 0) == (ends[:, 1] > starts[:, 1])
    return (spans_point & is_to_the_right).sum(axis=1) % 2 == 1


def _is_on_edge(starts: Array, ends: Array, points: Array) -> Array:
    directions = ends - starts
    lengths = np.hypot(*directions.T)
    projections = (points @ directions.T - (starts * directions).sum(axis=1)) / lengths
    distances = np.abs(evaluate_lines(left_of(starts, ends), points)) / lengths
    is_between_endpoints = (projections > -TOLERANCE) & (projections < lengths + TOLERANCE)
    return ((distances < TOLERANCE) & is_between_endpoints).any(axis=1)
