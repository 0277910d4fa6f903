"""What the optimizer comparisons share: the optimizers, the learning rate grid, the score and the timeline."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._validation import Array
from ...optimizers import LBFGS, Adam, Decaying, Descent, Momentum
from ...plots import Colour, Limits, Panel, Ticks
from ...plots.style import GREEN, INDIGO, INK, PINK, RED, SMALL

MIN_ONE_LINE_HEADING_WIDTH_PX = 205

# Each factory takes a learning rate, which L-BFGS ignores.
OPTIMIZER_FACTORIES: dict[str, Callable[[float], Any]] = {
    "Descent": Descent,
    "Momentum": Momentum,
    "Adam": Adam,
    "Decaying": Decaying,
    "L-BFGS": lambda _: LBFGS(),
}
OPTIMIZER_COLOURS = {"Descent": INDIGO, "Momentum": GREEN, "Adam": RED, "Decaying": PINK, "L-BFGS": PINK}


def create_log_grid(minimum: float, maximum: float) -> list[float]:
    """List the values of the sequence ..., 0.1, 0.2, 0.5, 1, 2, 5, ... from `minimum` to `maximum`."""
    values = (float(f"{mantissa}e{exponent}") for exponent in range(-9, 4) for mantissa in (1, 2, 5))
    return [value for value in values if minimum <= value <= maximum]


def create_log_ticks(minimum: float, maximum: float) -> dict[float, str]:
    """Label the values of `create_log_grid`, for use as axis ticks."""
    return {value: f"{value:g}" for value in create_log_grid(minimum, maximum)}


def compute_mean_log_loss(losses: Array) -> Array:
    """Score learning curves by the mean of log(loss) over the first axis. NaN counts as a huge loss."""
    return np.log(np.nan_to_num(losses, nan=1e300).clip(1e-30, 1e300)).mean(axis=0)


def draw_coloured_heading(panel: Panel, title: str, colour: Colour) -> Panel:
    """Draw `title` in `colour`, and return the panel below it. A small panel breaks it at the first comma."""
    if panel.width < MIN_ONE_LINE_HEADING_WIDTH_PX:
        name, _, details = title.partition(", ")
        panel.text((0, 9), name, colour, bold=True)
        panel.text((0, 27), details, colour, SMALL)
        return panel.inset(top=38)
    panel.text((0, 9), title, colour, bold=True)
    return panel.inset(top=20)


def draw_timeline(
    panel: Panel,
    series: Sequence[tuple[ArrayLike, ArrayLike, Colour]],
    *,
    current_time: int,
    end_time: int,
    on_seek: Callable[[float], object],
    ylim: Limits,
    xlabel: str,
    ylabel: str,
    yticks: Ticks = None,
) -> None:
    """Plot each (times, losses, colour), faded after `current_time`. Dragging calls `on_seek(time)`."""
    y_min, y_max = ylim
    axes = panel.axes((0, end_time), ylim, xlabel, ylabel, ylog=True, yticks=yticks)
    axes.curve(current_time, ylim, INK, 1.5)
    for times, losses, colour in series:
        points = np.column_stack([times, np.clip(losses, y_min, 10 * y_max)])
        elapsed_count = int(np.searchsorted(points[:, 0], current_time, "right"))
        axes.line(points[elapsed_count - 1 :], (colour, 0.45), 1.3)
        axes.line(points[:elapsed_count], colour, 2.2)
        # The marker is drawn in pixel coordinates, so that it is not clipped at the edge of the axes.
        time, loss = points[elapsed_count - 1]
        marker_position = axes.to_page((time, min(loss, y_max))) - axes.box[:2]
        size, marker = (13, "^") if loss > y_max else (10, "o")
        axes.inset().points(marker_position, colour, size, marker)
    axes.inset().points((axes.width * current_time / end_time, -2), INK, 13, "v")
    axes.area(move=lambda point: on_seek(point[0]))
