"""The chart on which the labs plot a student's measurements."""

from itertools import cycle

import numpy as np

from ..live import Explorer, State
from ..plots import Panel, style

MAX_MARKED_POINT_COUNT = 12


class Curves(Explorer):
    """A line chart of the measurements in this cell, with one curve for each entry of its legend.

    Parameters
    ----------
    curves : list of (label, x, y)
        A label and two sequences of finite numbers, of equal length, for each curve.
    xlabel, ylabel : str
        The axis labels.
    xlog : bool
        Use a logarithmic x axis.
    ymax : float, optional
        The top of the y axis, which starts at 0. By default every point is shown.
    """

    height = 340
    narrow_height = 360

    curves = State((("example", (1, 2, 3), (4, 2, 1)),))
    xlabel = State("x")
    ylabel = State("y")
    xlog = State(False)
    ymax = State(None)

    def compute(self) -> None:
        for label, x, y in self.curves:
            if len(x) != len(y) or not x:
                raise ValueError(f"Curve {label!r} has {len(x)} x values and {len(y)} y values.")
            if self.xlog and min(x) <= 0:
                raise ValueError(f"With xlog=True, x must be positive, but curve {label!r} has {min(x)}.")
        x_values = [value for _, x, _ in self.curves for value in x] or [1]
        y_values = [value for _, _, y in self.curves for value in y] or [1]
        low, high = min(x_values), max(x_values)
        margin = 0.02 * (high - low) or 1
        self.xlim = (low / 1.2, high * 1.2) if self.xlog else (low - margin, high + margin)
        self.ylim = (min(0, *y_values), self.ymax or 1.08 * max(0, *y_values) or 1)

    def draw(self, page: Panel) -> None:
        series = list(zip(self.curves, cycle(style.COLOURS), cycle(style.MARKERS)))
        panel = page.key([(str(label), colour, marker) for (label, _, _), colour, marker in series])
        x_values = {value for _, x, _ in self.curves for value in x}
        xticks = {x: f"{x:g}" for x in x_values} if 0 < len(x_values) <= 7 else None
        axes = panel.axes(self.xlim, self.ylim, self.xlabel, self.ylabel, xlog=self.xlog, xticks=xticks)
        for (_, x, y), colour, marker in series:
            points = np.column_stack([x, y])
            axes.line(points, colour, 2.5)
            axes.points(points[:: 1 + len(points) // MAX_MARKED_POINT_COUNT], colour, 10, marker)
