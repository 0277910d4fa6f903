"""A gradient check: the central finite difference for one weight, compared with back-propagation."""

import numpy as np

from ..._validation import Array
from ...live import Explorer, Steps
from ...plots import Panel, readouts
from ...plots.style import CHOSEN, GREEN, GREY, INK, SMALL, WINE, number, superscript
from ._worked_example import T, X, create_network, format_symbol

LAYER, UNIT, COLUMN = 2, 1, 0  # The checked weight is the bias of the first output unit.
STEP_SIZES = {f"10{superscript(power)}" if power else "1": 10.0**power for power in range(-13, 1)}
PERTURBATION_RANGE = np.array([-2.5, 2.5])
MIN_PLOTTED_DISCREPANCY = 1e-14
LEGEND = [("loss", INK, "-"), ("tangent", WINE, "--"), ("chord from w − h to w + h", GREEN, "-")]


def _compute_perturbed_loss(perturbation: float) -> float:
    net = create_network()
    net.weights[LAYER - 1][UNIT - 1, COLUMN] += perturbation
    return net.error(X, T)


class Nudge(Explorer):
    """The loss against one weight, with the tangent from back-propagation and the chord from a finite
    difference. Beside it, the discrepancy between their slopes, which is least for a step of about 0.00001.

    Parameters
    ----------
    nudge : str
        The step size h of the finite difference: "1", or a power of ten from "10⁻¹" to "10⁻¹³".
    """

    height = 390
    narrow_height = 600
    nudge = Steps("Step size h", STEP_SIZES, "1", restart=False)

    def compute(self) -> None:
        self.net = create_network()
        trace = self.net.trace(X, T)
        self.w = self.net.weights[LAYER - 1][UNIT - 1, COLUMN]
        self.loss = trace.error
        self.derivative = trace.gradient[LAYER - 1][UNIT - 1, COLUMN]
        perturbations = np.linspace(PERTURBATION_RANGE[0], PERTURBATION_RANGE[1], 41)
        self.loss_curve = np.array([(self.w + h, _compute_perturbed_loss(h)) for h in perturbations])
        self.finite_differences = {
            label: (_compute_perturbed_loss(h) - _compute_perturbed_loss(-h)) / (2 * h)
            for label, h in STEP_SIZES.items()
        }

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, readouts.describe_network(self.net), "squared error", "nothing is trained here"
        )
        left, right = page.key(LEGEND).columns(1, 1, narrow=(1.1, 1))
        self._draw_loss_curve(left)
        self._draw_discrepancies(right)

    def _draw_loss_curve(self, panel: Panel) -> None:
        h = STEP_SIZES[self.nudge]
        finite_difference = self.finite_differences[self.nudge]
        w_range = self.w + PERTURBATION_RANGE
        symbol = format_symbol(("w", LAYER, UNIT, COLUMN))
        axes = panel.inset(bottom=48).axes(tuple(w_range), (0, 0.56), f"the bias {symbol}", "loss E")
        chord = np.array([(self.w + offset, _compute_perturbed_loss(offset)) for offset in (-h, h)])
        axes.line(self.loss_curve, INK, 3)
        axes.curve(w_range, chord[:, 1].mean() + finite_difference * PERTURBATION_RANGE, GREEN, 2)
        axes.curve(w_range, self.loss + self.derivative * PERTURBATION_RANGE, WINE, 2, dashed=True)
        axes.points(chord, GREEN, 11)
        rows = [("back-propagation", self.derivative, WINE), ("finite difference", finite_difference, GREEN)]
        for row_index, (method, slope, colour) in enumerate(rows):
            y = panel.height - 34 + 22 * row_index
            panel.text((panel.width - 164, y), f"slope by {method}", colour, align="right")
            panel.text((panel.width - 152, y), number(slope, 12), colour, bold=True)

    def _draw_discrepancies(self, panel: Panel) -> None:
        points = np.array(
            [
                (STEP_SIZES[label], max(abs(finite_difference - self.derivative), MIN_PLOTTED_DISCREPANCY))
                for label, finite_difference in self.finite_differences.items()
            ]
        )
        ylim = (MIN_PLOTTED_DISCREPANCY, 1)
        axes = panel.axes((3e-14, 3), ylim, "step size h", "discrepancy", xlog=True, ylog=True)
        axes.line(points, GREEN, 2.5)
        axes.points(points, GREEN, 8)
        axes.text((1e-13, 1e-13), "rounding error", GREY, SMALL)
        axes.text((1, 1e-13), "truncation error", GREY, SMALL, "right")
        selected_index = list(STEP_SIZES).index(self.nudge)
        axes.handle(points[selected_index], move=self._select_nearest_step_size, ring=CHOSEN)

    def _select_nearest_step_size(self, point: Array) -> None:
        self.nudge = min(STEP_SIZES, key=lambda label: abs(np.log(STEP_SIZES[label] / point[0])))
