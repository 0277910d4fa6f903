"""A pinned run: a summary small enough for saved state and the Python line, which needs no replay."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._validation import Array
from ...plots import Limits, plane
from ...plots._sampling import create_grid_points, downsample_polyline
from ._scene import Scene

MAX_CURVE_POINT_COUNT = 40
MAX_BOUNDARY_POINT_COUNT = 250  # in one polyline
BOUNDARY_RESOLUTION = 56  # samples along each axis
BOUNDARY_MARGIN = 0.3  # beyond the data, as a fraction of its range


class PinnedRun(NamedTuple):
    description: str
    view_key: str  # identifies the data and the plotted features, without which `boundary` means nothing
    test_loss: float
    test_error: float
    history: Any  # rows of the epoch, the training loss and the test loss
    boundary: Any  # polylines, each as x, y, x, y, ...


def check_pinned_run(value: Any) -> Any:
    """Return `value` if it is None or has the form of a PinnedRun, and otherwise raise ValueError or TypeError."""
    if value is None:
        return None
    description, view_key, loss, error, history, boundary = value
    if not len(history):
        raise ValueError("The history of a pinned run must have at least one row.")
    rows = np.array(history, float).reshape(len(history), 3)
    lines = [np.array(line, float).reshape(-1, 2).ravel() for line in boundary]
    return str(description), str(view_key), float(loss), float(error), rows, lines


def get_view_key(scene: Scene) -> str:
    return f"{scene.data_key} {scene.visible_features}"


def trace_boundaries(compute_scores: Callable[[Array], Array], xlim: Limits, ylim: Limits) -> list[Any]:
    """Return the polylines on which the largest score changes, or on which a single score is 0."""
    xs, ys = np.linspace(*xlim, BOUNDARY_RESOLUTION), np.linspace(*ylim, BOUNDARY_RESOLUTION)
    Z = plane._evaluate_in_blocks(compute_scores, create_grid_points(xs, ys)).T.reshape(-1, len(ys), len(xs))
    margins = Z
    if len(Z) > 1:
        # Compare each class with the later ones. Its boundaries with earlier ones are traced with those.
        margins = Z[:-1] - np.maximum.accumulate(Z[::-1])[-2::-1]
        margins[Z.argmax(axis=0) < np.arange(len(margins))[:, None, None]] = np.nan
    return [
        part[~np.isnan(part[:, 0])]
        for points in plane._trace_zero_levels(xs, ys, margins)
        for part in np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
    ]


def summarise_run(scene: Scene) -> PinnedRun:
    """Summarise the run up to the displayed epoch."""
    values, (rate, batch_size, l1, l2) = scene.values, scene.hyperparameters
    parts = ["-".join(map(str, scene.model.network.sizes)) + f" {values.activation}", values.method]
    if values.method != "L-BFGS":
        parts += [f"η {rate:g}", f"batch {batch_size or 'all'}"]
    if scene.session.loss == "squared" and not scene.problem.is_regression:
        parts.append("squared error")
    parts += [f"{name} {coefficient:g}" for name, coefficient in (("L1", l1), ("L2", l2)) if coefficient]
    history = scene.history[scene.history[:, 0] <= scene.epochs][:, [0, 1, -1]]
    loss, error = _round_values(np.array([scene.evaluations["test"].loss, scene.compute_error("test")]), 4)
    return PinnedRun(
        ", ".join(parts),
        get_view_key(scene),
        loss,
        error,
        [_round_values(row, 4) for row in downsample_polyline(history, MAX_CURVE_POINT_COUNT)],
        _trace_model(scene),
    )


def _trace_model(scene: Scene) -> list[list[float]]:
    """Return the decision boundaries or, with one feature, the graph of each output."""
    bounds = scene.problem.bounds[:, scene.visible_features]
    limits = plane.compute_limits(bounds, BOUNDARY_MARGIN) if bounds.shape[1] == 2 else None
    if limits:
        lines = trace_boundaries(lambda points: scene.run_forward_pass(points).logits, *limits)
    else:
        x = np.linspace(bounds[0, 0], bounds[1, 0], BOUNDARY_RESOLUTION)
        Y = scene.model.predict(x)[:, None] if scene.problem.is_regression else scene.model.predict_proba(x)
        lines = [np.column_stack([x, y]) for y in Y.T]
    # A feature that is far from 0 relative to its range, such as a year, needs more digits.
    offset_ratio = np.abs(bounds).max(axis=0) / np.maximum(np.ptp(bounds, axis=0), 1e-12)
    digit_count = 4 + int(np.log10(max(offset_ratio.max(), 1)))
    return [
        _round_values(downsample_polyline(line, MAX_BOUNDARY_POINT_COUNT).ravel(), digit_count)
        for line in lines
    ]


def _round_values(values: Array, digit_count: int) -> list[float]:
    return [float(f"{value:.{digit_count}g}") for value in np.nan_to_num(values, posinf=1e30).tolist()]
