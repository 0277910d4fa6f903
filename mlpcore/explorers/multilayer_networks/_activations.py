"""The activation functions and their derivatives."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..._validation import Array
from ...activations import ACTIVATIONS
from ...live import Explorer, Slider
from ...plots import Panel, readouts, style
from ...plots.style import GREEN, GREY, INDIGO, RULE, SMALL, number

TITLES = {"step": "Step", "sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "ReLU", "softmax": "Softmax"}
OTHER_LOGITS = (0.0, 1.0)  # the fixed second and third inputs of the softmax
Z_LIMITS = -4.4, 4.4
OUTPUT_LIMITS = -1.3, 2.6
OUTPUT_TICKS = -1, 0, 1, 2
DERIVATIVE_LIMITS = -0.1, 1.45
DERIVATIVE_TICKS = 0, 0.5, 1
Z_TICKS = {-4: "−4", 0: "0", 4: "4"}


def evaluate_activation(name: str, z: Array) -> tuple[Array, Array]:
    """Return y and ∂y/∂z for the first of three units, with the other two fixed at OTHER_LOGITS."""
    activation = ACTIVATIONS[name]
    Y = activation.function(np.column_stack([z, np.tile(OTHER_LOGITS, (len(z), 1))]))
    return Y[:, 0], activation.chain(Y, np.array([1.0, 0, 0]))[:, 0]


def draw_shared_axis(
    panel: Panel, ylim: tuple[float, float], ticks: Sequence[float], label: str, colour: str
) -> None:
    """Draw one vertical axis for a row of charts."""
    axis = panel.scaled((0, panel.width), ylim)
    axis.text((8, np.mean(ylim)), label, colour, align="centre", vertical=True)
    for tick in ticks:
        axis.text((48, tick), f"{tick:g}".replace("-", "−"), GREY, SMALL, "right")


def create_charts_in_columns(page: Panel) -> Iterator[tuple[Panel, Panel]]:
    """Yield the axes for each activation's output and, below them, the axes for its derivative."""
    above, below = page.rows(5, 4, gap=0)
    draw_shared_axis(above.inset(top=24, bottom=4), OUTPUT_LIMITS, OUTPUT_TICKS, "output y", INDIGO)
    draw_shared_axis(below.inset(top=7, bottom=42), DERIVATIVE_LIMITS, DERIVATIVE_TICKS, "slope ∂y/∂z", GREEN)
    column_widths = [1] * len(TITLES)
    output_panels = above.inset(left=50).columns(*column_widths, gap=0)
    derivative_panels = below.inset(left=50).columns(*column_widths, gap=0)
    for title, upper, lower in zip(TITLES.values(), output_panels, derivative_panels):
        yield (
            upper.axes(Z_LIMITS, OUTPUT_LIMITS, title=title, xticks={}, yticks={}),
            lower.axes(Z_LIMITS, DERIVATIVE_LIMITS, "z", xticks=Z_TICKS, yticks={}),
        )


def create_charts_in_rows(page: Panel) -> Iterator[tuple[Panel, Panel]]:
    """Yield the axes for each activation's output and, beside them, the axes for its derivative."""
    *upper_rows, last_row = page.inset(left=-24, bottom=38).rows(*[1] * len(TITLES), gap=2)
    yticks = {0: "0", 1: "1"}
    for title, row in zip(TITLES.values(), [*upper_rows, last_row.inset(bottom=-38)]):
        xlabel, xticks = ("", {}) if row in upper_rows else ("z", Z_TICKS)
        left, right = row.columns(1, 1, gap=-20)
        yield (
            left.axes(Z_LIMITS, OUTPUT_LIMITS, xlabel, title=title, xticks=xticks, yticks=yticks),
            right.axes(Z_LIMITS, DERIVATIVE_LIMITS, xlabel, title="∂y/∂z", xticks=xticks, yticks=yticks),
        )


class Activations(Explorer):
    """The step, sigmoid, tanh, ReLU and softmax, each above its slope. Only ReLU keeps its slope for large z.

    Parameters
    ----------
    z : float
        Weighted sum at which the outputs and derivatives are shown.
    """

    narrow_height = 640

    z = Slider("Sum z", -4.0, 4.0, 1.0, 0.1)

    def draw(self, page: Panel) -> None:
        other_logits = " and ".join(f"{z:g}" for z in OTHER_LOGITS)
        page = readouts.footer(
            page, "Drag across any chart", f"the softmax's other two logits stay at {other_logits}"
        )
        # The samples on either side of 0 make the discontinuities vertical.
        z_grid = np.sort(np.append(np.linspace(*Z_LIMITS, 60), [-1e-9, 0, 1e-9]))
        z = np.append(z_grid, self.z)
        charts = create_charts_in_rows(page) if page.is_narrow else create_charts_in_columns(page)
        for name, (output_chart, derivative_chart) in zip(TITLES, charts):
            y, derivative = evaluate_activation(name, z)
            self._draw_curve(output_chart, z, y, OUTPUT_TICKS, f"y = {number(y[-1], 3)}", INDIGO)
            is_undefined = self.z == 0 and name in ("step", "relu")
            label = "no slope at 0" if is_undefined else f"slope {number(derivative[-1], 3)}"
            self._draw_curve(derivative_chart, z, derivative, DERIVATIVE_TICKS, label, GREEN)

    def _draw_curve(
        self, chart: Panel, z: Array, values: Array, ticks: Sequence[float], label: str, colour: str
    ) -> None:
        """Draw `values[:-1]` as a curve, and `values[-1]` as a marker at the selected z."""
        grid_lines = [[(-9, tick), (9, tick)] for tick in ticks] + [[(0, -9), (0, 9)]]
        chart.lines(grid_lines, style.FAINT, 1)
        chart.curve(self.z, chart.ylim, RULE, 1.5)
        chart.curve(z[:-1], values[:-1], colour, 3)
        chart.points((self.z, values[-1]), colour, 11)
        chart.inset().text((6, 13), label, colour, bold=True, background=(style.WHITE, 0.85))
        chart.area(move=lambda position: self.set(z=position[0].round(1)))
