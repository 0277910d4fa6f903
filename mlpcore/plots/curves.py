"""Draw learning curves."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._colours import Colour
from ._panel import Limits, Panel
from ._sampling import downsample_polyline

MAX_POINT_COUNT = 400  # A longer curve is downsampled.


def learning(
    panel: Panel,
    series: Sequence[tuple[ArrayLike, ArrayLike, Colour]],
    ylim: Limits,
    xlabel: str = "epoch",
    ylabel: str = "loss E",
    title: str = "",
    log: bool = False,
    span: float = 20,
) -> Panel:
    """Plot errors against time. Each curve ends in a dot, or in a triangle if it ends above `ylim`.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    series : sequence of (times, errors, colour)
        One curve for each entry. `times` and `errors` have shape (point_count,).
    ylim : (float, float)
        The limits of the y axis.
    xlabel, ylabel, title : str
        The axis labels and the title.
    log : bool
        Use a logarithmic y axis.
    span : float
        The upper limit of the x axis, which is doubled until every curve fits.

    Returns
    -------
    Panel
        The axes.
    """
    end_time = max(np.asarray(times)[-1] for times, _, _ in series)
    while span < end_time:
        span *= 2
    axes = panel.axes((0, span), ylim, xlabel, ylabel, title, ylog=log)
    for times, errors, colour in series:
        points = np.column_stack([times, errors])
        axes.line(downsample_polyline(points, MAX_POINT_COUNT), colour, 2.5)
        x, y = axes.to_page(points[-1]) - axes.box[:2]
        if y < 0:
            axes.inset().points((x, 0), colour, 13, "^")
        else:
            axes.inset().points((x, min(y, axes.height)), colour, 9)
    return axes
