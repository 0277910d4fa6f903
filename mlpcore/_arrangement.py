"""Line arrangements: the vertices, segments and cells into which lines divide the plane.

A line is a row (w₀, w₁, w₂) of W, and holds the points at which z = w₀ + w₁x₁ + w₂x₂ is 0.
"""

import numpy as np

from ._network import Network
from ._validation import Array

TOLERANCE = 1e-9  # points closer than this coincide

# In viewport coordinates, the visible rectangle runs from −1 to 1 on both axes.
VIEWPORT_TOLERANCE = 1e-7
VIEWPORT_RADIUS = 1.5  # of a circle that encloses the clip square
CLIP_LIMIT = 1.05  # boundaries are clipped to a square just outside the viewport
CLIP_LINES = np.array([[CLIP_LIMIT, 1, 0], [CLIP_LIMIT, -1, 0], [CLIP_LIMIT, 0, 1], [CLIP_LIMIT, 0, -1]])


def evaluate_lines(W: Array, points: Array) -> Array:
    """Return z, of shape (point_count, line_count)."""
    return W[:, 0] + points @ W[:, 1:].T


def normalise_lines(W: Array) -> Array:
    """Scale each line so that z is the signed distance from it."""
    return W / np.hypot(W[:, 1], W[:, 2])[:, None]


def remove_duplicate_lines(W: Array, tolerance: float = TOLERANCE) -> Array:
    """Keep the first occurrence of each line, whatever its orientation."""
    U = normalise_lines(W)
    differences = np.minimum(np.abs(U[:, None] - U).max(axis=2), np.abs(U[:, None] + U).max(axis=2))
    is_duplicate = np.tril(differences < tolerance, -1).any(axis=1)
    return W[~is_duplicate]


def parametrise_lines(U: Array) -> tuple[Array, Array]:
    """Write normalised line i as origins[i] + t directions[i], with z > 0 on its left."""
    origins = -U[:, :1] * U[:, 1:]
    directions = np.column_stack([U[:, 2], -U[:, 1]])
    return origins, directions


def _intersect_lines(W: Array) -> tuple[Array, Array, Array]:
    """Return origins, directions and t, where line j crosses line i at t[i, j], or NaN if parallel."""
    U = normalise_lines(W)
    origins, directions = parametrise_lines(U)
    slopes = directions @ U[:, 1:].T
    t = -evaluate_lines(U, origins) / np.where(np.abs(slopes) > TOLERANCE, slopes, np.nan)
    return origins, directions, t


def find_vertices(W: Array) -> Array:
    """Return the intersection of every pair of lines that are not parallel."""
    origins, directions, t = _intersect_lines(W)
    i, j = np.nonzero(np.triu(np.isfinite(t)))
    return np.round(origins[i] + directions[i] * t[i, j, None], 12)


def split_lines(W: Array, tolerance: float = TOLERANCE) -> tuple[Array, Array, Array]:
    """Split each line at its intersections, and return each segment's line index, endpoints and midpoint.

    Segments are in order along each line. The two unbounded ones are truncated beyond the last intersection.
    """
    origins, directions, t = _intersect_lines(W)
    t_limit = 1 + np.abs(np.nan_to_num(t)).max(axis=1, keepdims=True)
    t = np.sort(np.hstack([-t_limit, t, t_limit]))
    i, j = np.nonzero(np.diff(t) > tolerance)
    t_endpoints = np.column_stack([t[i, j], t[i, j + 1]])
    endpoints = origins[i, None] + directions[i, None] * t_endpoints[..., None]
    midpoints = origins[i] + directions[i] * t_endpoints.mean(axis=1, keepdims=True)
    return i, endpoints, midpoints


def transform_to_viewport(W: Array, limits: Array) -> tuple[Array, Array, Array]:
    """Return the normalised lines that pass near the viewport, in its coordinates, and its centre and scale.

    `limits` is [xlim, ylim]. The point u in viewport coordinates is centre + scale * u in the plane.
    """
    centre = limits.mean(axis=1)
    scale = np.ptp(limits, axis=1) / 2
    W = np.column_stack([W[:, 0] + W[:, 1:] @ centre, W[:, 1:] * scale])
    is_near = np.abs(W[:, 0]) < VIEWPORT_RADIUS * np.hypot(W[:, 1], W[:, 2])
    return normalise_lines(W[is_near]), centre, scale


def compute_region_boundary(net: Network, limits: Array) -> Array:
    """Return the edges of the region where a threshold network outputs 1, clipped near [xlim, ylim].

    The result has shape (edge_count, 2, 2), with the region on the left of each edge.
    """
    U, centre, scale = transform_to_viewport(net.weights[0], limits)
    U = remove_duplicate_lines(np.vstack([U, CLIP_LINES]), VIEWPORT_TOLERANCE / 4)
    line_indices, endpoints, midpoints = split_lines(U, VIEWPORT_TOLERANCE)
    is_visible = np.abs(midpoints).max(axis=1) < CLIP_LIMIT + VIEWPORT_TOLERANCE
    line_indices, endpoints, midpoints = (
        line_indices[is_visible],
        endpoints[is_visible],
        midpoints[is_visible],
    )

    # The output is constant in each cell, so a segment is on the boundary if its two sides differ.
    normals = U[line_indices, 1:]
    samples = midpoints + VIEWPORT_TOLERANCE / 2 * np.array([normals, -normals])
    outputs = net.forward((centre + scale * samples).reshape(-1, 2)).outputs[:, 0].reshape(2, -1)
    is_left_inside, is_right_inside = (outputs >= 0.5) & (np.abs(samples).max(axis=2) < CLIP_LIMIT)
    orientations = np.subtract(is_left_inside, is_right_inside, dtype=int)

    # Merge consecutive segments that have the same line and orientation.
    is_first = np.append(True, (np.diff(line_indices) != 0) | (np.diff(orientations) != 0))
    is_last = np.roll(is_first, -1)
    edges = np.stack([endpoints[is_first, 0], endpoints[is_last, 1]], axis=1)
    orientations = orientations[is_first]
    return centre + scale * np.concatenate([edges[orientations > 0], edges[orientations < 0, ::-1]])
