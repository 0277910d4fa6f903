"""Draw on the input plane: examples, decision regions, scalar fields and the lines of units."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike

from .._arrangement import VIEWPORT_RADIUS, parametrise_lines, transform_to_viewport
from .._network import Network
from .._validation import Array
from ..activations import ACTIVATIONS
from ..data import Data
from . import style
from ._colours import Colour, pack_colours
from ._panel import Limits, Panel
from ._sampling import create_grid_points

Field = Callable[[Array], Array]  # maps points (point_count, 2) to one value, or one row, for each point

SHADE = 0.28  # the tint strength of a region where its class has probability 1
TARGET_KEY = [("t = 0", style.BLUE, "o"), ("t = 1", style.ORANGE, "^"), ("wrong", style.RED, "○")]
MAX_POINT_COUNT = 2000  # More markers would only overlap.
SHADE_LEVEL_COUNT = 64
BLOCK_SIZE = 2048  # points evaluated at once


def compute_limits(X: Array, margin: float = 0.06) -> tuple[Limits, Limits]:
    """Compute axis limits that contain every point.

    Parameters
    ----------
    X : ndarray of shape (point_count, 2)
        The points.
    margin : float
        The padding on each side, as a fraction of the range.

    Returns
    -------
    xlim, ylim : (float, float)
    """
    low, high = X.min(axis=0), X.max(axis=0)
    padding = np.where(high > low, margin * (high - low), 1)
    xlim, ylim = np.column_stack([low - padding, high + padding]).tolist()
    return tuple(xlim), tuple(ylim)


def axes(panel: Panel, data: Data, title: str = "") -> Panel:
    """Draw axes that contain the data, with equal scales if the inputs' ranges are within a factor of 2.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    data : Data
        A data set with two inputs, whose names label the axes.
    title : str
        The title.

    Returns
    -------
    Panel
        The axes.
    """
    xlim, ylim = compute_limits(data.X)
    use_equal_scales = bool(0.5 < np.ptp(xlim) / np.ptp(ylim) < 2)
    if use_equal_scales:
        # Extend the limits to fill the plot area that the margins of Panel.axes leave.
        aspect_ratio = (panel.width - 72) / (panel.height - (66 if title else 49))
        half_height = max(np.ptp(xlim) / aspect_ratio, np.ptp(ylim)) / 2
        half_width = half_height * aspect_ratio
        x, y = sum(xlim) / 2, sum(ylim) / 2
        xlim, ylim = (x - half_width, x + half_width), (y - half_height, y + half_height)
    return panel.axes(xlim, ylim, data.features[0], data.features[1], title, equal=use_equal_scales)


def examples(plane: Panel, data: Data, size: float | None = None) -> None:
    """Draw each example with the colour and marker of its class.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    data : Data
        The examples. More than 2,000 are subsampled at a regular stride.
    size : float, optional
        The marker size. The default decreases with the number of examples.
    """
    stride = math.ceil(len(data) / MAX_POINT_COUNT)
    X, codes = data.X[::stride], data.codes[::stride]
    size = size or float(np.clip(24 * len(X) ** -0.2, 5, 12))
    for k, colour_index in enumerate(data.colour_indices):
        plane.points(X[codes == k], style.colour(colour_index), size, style.marker(colour_index), width=0.5)


def targets(plane: Panel, X: Array, t: ArrayLike, wrong: Array | None = None, size: float = 15) -> None:
    """Draw a few examples with binary targets, and circle the misclassified ones.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    X : ndarray of shape (example_count, 2)
        The inputs.
    t : array-like of shape (example_count,)
        The targets, 0 or 1.
    wrong : ndarray of shape (example_count,), optional
        True for each misclassified example.
    size : float
        The marker size.
    """
    for k in (0, 1):
        plane.points(X[np.asarray(t) == k], style.colour(k), size, style.marker(k))
    if wrong is not None:
        plane.points(X[wrong], None, 1.75 * size, edge=style.RED, width=2.2)


def class_key(data: Data) -> list[tuple[str, Colour, str]]:
    """Create a legend entry for each class.

    Parameters
    ----------
    data : Data

    Returns
    -------
    list of (label, colour, marker)
        Entries for `Panel.key`.
    """
    prefix = "class " if data.classes.dtype.kind in "iu" and len(data.classes) <= 10 else ""
    return [
        (f"{prefix}{name}", style.colour(colour_index), style.marker(colour_index))
        for name, colour_index in zip(data.classes, data.colour_indices)
    ]


def regions(
    plane: Panel,
    outputs: Network | Field,
    slots: Sequence[int] = (0, 1),
    shade: bool = True,
    dashed: bool = False,
    squash: str = "linear",
    spacing: float = 2,
    flat: bool = False,
) -> None:
    """Colour each point by the class with the largest output, and draw the decision boundaries.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    outputs : Network or callable
        Maps points of shape (point_count, 2) to a column for each class, or to the one column P(class 1).
    slots : sequence of int
        The palette index of each class.
    shade : bool
        Fill the regions. Otherwise draw only the boundaries.
    dashed : bool
        Draw dashed boundaries.
    squash : str
        The activation to apply, if `outputs` returns logits.
    spacing : float
        The grid spacing in pixels.
    flat : bool
        Use a uniform colour. Otherwise it is paler where the two largest outputs are closer.
    """
    xs, ys, points = plane.grid(spacing)
    # Outputs saturate at 0 and 1, which makes their contours jagged. The contours of the logits are smooth.
    if isinstance(outputs, Network) and outputs.output in ("sigmoid", "softmax"):
        squash = outputs.output
        outputs = create_logit_function(outputs)
    Z = _evaluate_in_blocks(outputs, points)
    Y = ACTIVATIONS[squash].function(Z)
    Z = Z.T.reshape(-1, len(ys), len(xs))
    Y = Y.T.reshape(-1, len(ys), len(xs))
    if len(Y) == 1:
        Z = np.concatenate([1 - Z if squash == "linear" else -Z, Z])
        Y = np.concatenate([1 - Y, Y])
    predicted, largest, second_largest = _find_top_two(Z)
    if shade:
        plane.image(_compute_region_colours(Y, predicted, slots, flat), smooth=True)
    # Every boundary of the last class is also a boundary of another class.
    classes = np.flatnonzero(np.bincount(predicted.ravel()))[:-1, None, None]
    is_class = predicted == classes
    margins = Z[classes.ravel()] - np.where(is_class, second_largest, largest)
    boundaries = _trace_zero_levels(xs, ys, margins)
    plane.lines(boundaries, style.INK, 2.2 if len(Y) == 2 and not dashed else 1.5, dashed)


def create_logit_function(net: Network) -> Field:
    """Create the function from points to a network's logits.

    Parameters
    ----------
    net : Network

    Returns
    -------
    callable
        Maps shape (point_count, input_count) to (point_count, output_count).
    """
    return lambda X: net.forward(X).logits


def field(plane: Panel, values: Field, strength: float = 0.6, spacing: float = 2) -> None:
    """Colour the plane by a scalar field, from blue at −1 to orange at +1.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    values : callable
        Maps points of shape (point_count, 2) to one value for each.
    strength : float
        The tint strength at ±1, from 0 to 1.
    spacing : float
        The grid spacing in pixels.
    """
    xs, ys, points = plane.grid(spacing)
    Z = _evaluate_in_blocks(values, points).reshape(len(ys), len(xs))
    plane.image(style._pack_signed(Z, strength), smooth=True)


def contours(
    plane: Panel,
    values: Field,
    levels: ArrayLike,
    colour: Colour = style.INK,
    width: float = 1.5,
    dashed: bool = False,
) -> None:
    """Draw contours of a scalar field.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    values : callable
        Maps points of shape (point_count, 2) to one value for each.
    levels : float or array-like of shape (level_count,)
        The values at which to draw contours.
    colour, width, dashed
        The stroke style.
    """
    xs, ys, points = plane.grid()
    Z = _evaluate_in_blocks(values, points).reshape(len(ys), len(xs))
    lines = [line for level in np.ravel(levels) for line in _trace_level(xs, ys, Z, level)]
    plane.lines(lines, colour, width, dashed)


def trace_contour(values: Field, level: float, xlim: Limits, ylim: Limits, samples: int = 70) -> list[Array]:
    """Compute one contour without drawing it, so that it can be cached.

    Parameters
    ----------
    values : callable
        Maps points of shape (point_count, 2) to one value for each.
    level : float
        The value on the contour.
    xlim, ylim : (float, float)
        The limits of the grid.
    samples : int
        The number of grid points along each axis.

    Returns
    -------
    list of ndarray of shape (point_count, 2)
        Polylines for `Panel.lines`.
    """
    xs, ys = np.linspace(*xlim, samples), np.linspace(*ylim, samples)
    Z = _evaluate_in_blocks(values, create_grid_points(xs, ys)).reshape(samples, samples)
    return _trace_level(xs, ys, Z, level)


def unit_lines(
    plane: Panel, W: ArrayLike, colour: Colour = style.GREY, width: float = 1, dashed: bool = False
) -> None:
    """Draw the line w₀ + w₁x₁ + w₂x₂ = 0 of each unit.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    W : array-like of shape (unit_count, 3) or (3,)
        The weights (w₀, w₁, w₂).
    colour, width, dashed
        The stroke style.
    """
    plane.lines(compute_line_endpoints(plane, W), colour, width, dashed)


def compute_line_endpoints(plane: Panel, W: ArrayLike) -> Array:
    """Compute two points on each unit's line, beyond the edges of the panel.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    W : array-like of shape (unit_count, 3) or (3,)
        The weights. Rows with w₁ = w₂ = 0, and lines far from the panel, are omitted.

    Returns
    -------
    ndarray of shape (line_count, 2, 2)
    """
    U, centre, scale = transform_to_viewport(np.reshape(W, (-1, 3)), np.array([plane.xlim, plane.ylim]))
    origins, directions = parametrise_lines(U)
    offsets = VIEWPORT_RADIUS * directions
    return centre + scale * np.stack([origins - offsets, origins + offsets], axis=1)


def _compute_region_colours(Y: Array, predicted: Array, colour_indices: Sequence[int], flat: bool) -> Array:
    """Look up each point's colour by its predicted class and the difference of its two largest outputs."""
    levels: Array | int = SHADE_LEVEL_COUNT - 1
    if not flat:
        _, largest, second_largest = _find_top_two(Y)
        levels = (np.fmin(largest - second_largest, 1) * (SHADE_LEVEL_COUNT - 1)).astype(np.intp)
    return _pack_region_colours(tuple(colour_indices)).take(SHADE_LEVEL_COUNT * predicted + levels)


@lru_cache(maxsize=16)
def _pack_region_colours(colour_indices: tuple[int, ...]) -> Array:
    """Return a table of packed pixels, with a row for each class and a column for each shade level."""
    offsets_from_white = np.array([style.tint(style.colour(index), 1) for index in colour_indices], "f4") - 1
    strengths = np.linspace(0, SHADE, SHADE_LEVEL_COUNT, dtype="f4")
    return pack_colours(1 + offsets_from_white[:, None] * strengths[:, None])


def _evaluate_in_blocks(function: Field, points: Array) -> Array:
    """Evaluate `function` in blocks, so that a wide network's activations stay in the CPU cache."""
    starts = range(0, len(points), BLOCK_SIZE)
    blocks = [np.asarray(function(points[start : start + BLOCK_SIZE])).T for start in starts]
    return np.concatenate(blocks, axis=-1, dtype=float).T


def _trace_level(xs: Array, ys: Array, Z: Array, level: float) -> list[Array]:
    (points,) = contour_generator(xs, ys, Z, line_type="ChunkCombinedNan").lines(level)[0]
    return [] if points is None else [np.asarray(points)]


def _trace_zero_levels(xs: Array, ys: Array, fields: Array) -> list[Array]:
    """Trace the level 0 of all `fields` in one call, which costs more than the tracing itself."""
    # Stack the rows near each field's positive values. A row of NaN separates one field from the next.
    is_kept = (fields >= 0).any(axis=2)
    is_kept[:, 1:] |= is_kept[:, :-1].copy()
    is_kept[:, :-1] |= is_kept[:, 1:].copy()
    indices, rows = np.nonzero(is_kept)
    if len(rows) < 2:
        return []
    stack = fields[indices, rows]
    starts = np.flatnonzero(np.diff(indices)) + 1
    return _trace_level(xs, np.insert(ys[rows], starts, 0), np.insert(stack, starts, np.nan, axis=0), 0)


def _find_top_two(Y: Array) -> tuple[Array, Array, Array]:
    """Return the argmax, the maximum and the second largest value along the first axis."""
    argmax = np.zeros(Y[0].shape, np.intp)
    largest = Y[0]
    second_largest = np.full_like(Y[0], -np.inf)
    for k in range(1, len(Y)):
        np.putmask(argmax, Y[k] > largest, k)
        second_largest = np.maximum(second_largest, np.minimum(largest, Y[k]))
        largest = np.maximum(largest, Y[k])
    return argmax, largest, second_largest
