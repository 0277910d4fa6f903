"""The conditional mean of a continuous target, and a network fitted to it."""

from collections.abc import Iterator

import numpy as np

from ..._network import Network
from ..._training import train
from ..._validation import Array
from ...data import Mixture
from ...live import Explorer, Seed, Slider, State, Toggle
from ...optimizers import LBFGS
from ...plots import Panel, readouts
from ...plots.style import CHOSEN, GREY, INK, SKY, number
from ._common import OUTPUT_COLOUR

EXAMPLE_COUNT = 4000
PLOTTED_POINT_COUNT = 800
NOISE_STANDARD_DEVIATION = 0.2
STRIP_HALF_WIDTH = 0.15
INPUT_LIMITS = (-2, 2)
TARGET_LIMITS = (-2.8, 2.8)


class ConditionalMean(Explorer):
    """Noisy targets against their input, with the curve of their conditional mean. Beside it is the distribution
    of the target at one input. The targets can fork into two branches, and a network can be fitted to them.

    Parameters
    ----------
    fork : float
        Half the largest distance between the two branches.
    share : float
        The probability of the upper branch.
    network : bool
        Whether to fit a network.
    seed : int
    probe : float
        The input x at which the distribution of the target is plotted.
    """

    height = 400
    narrow_height = 640

    fork = Slider("Fork", 0.0, 1.5, 1.2, 0.1)
    share = Slider("Upper branch's share", 0.1, 0.9, 0.5, 0.1)
    network = Toggle("Fit a network", True)
    seed = Seed()
    probe = State(1.2, restart=False)

    def _compute_branch_means(self, x: Array) -> Array:
        """Return the means of the lower and the upper branch, of shape (len(x), 2)."""
        return 0.7 * np.sin(2 * x)[:, None] + np.outer(self.fork * (1 + np.tanh(2 * x)) / 2, (-1, 1))

    def _compute_conditional_mean(self, x: Array) -> Array:
        return self._compute_branch_means(x) @ (1 - self.share, self.share)

    def compute(self) -> Iterator[object]:
        rng = np.random.default_rng(self.seed)
        self.x = rng.uniform(*INPUT_LIMITS, EXAMPLE_COUNT)
        is_upper = rng.random(EXAMPLE_COUNT) < self.share
        lower, upper = self._compute_branch_means(self.x).T
        self.t = np.where(is_upper, upper, lower) + rng.normal(0, NOISE_STANDARD_DEVIATION, EXAMPLE_COUNT)
        self.regressor = Network.random((1, 6, 1), "tanh", "linear", (1.2, 0.2), self.seed)
        if self.network:
            yield from train(self.regressor, self.x, self.t, "squared", LBFGS(), epochs=150, dtype=np.float32)

    def draw(self, page: Panel) -> None:
        details = [f"{EXAMPLE_COUNT:,} examples, {PLOTTED_POINT_COUNT} of them drawn"]
        legend = [("examples", SKY, "o"), ("conditional mean m(x)", INK, "--")]
        if self.network:
            details += [readouts.describe_network(self.regressor), "squared error", "L-BFGS"]
            legend.append(("output y(x)", OUTPUT_COLOUR, "-"))
        else:
            details.append("no network")
        page = readouts.footer(page, *details)
        page = page.key([*legend, ("targets in the strip", (CHOSEN, 0.3), "■"), ("p(t | x)", CHOSEN, "-")])
        left, right = page.columns(5, 3, narrow=(1, 1))
        probe = float(np.clip(self.probe, *INPUT_LIMITS))
        self._draw_examples(left, probe)
        self._draw_target_distribution(right, probe)

    def _draw_examples(self, panel: Panel, probe: float) -> None:
        chart = panel.axes(INPUT_LIMITS, TARGET_LIMITS, "input x", "target t", "Drag the strip")
        chart.rectangle((probe - STRIP_HALF_WIDTH, -3), (probe + STRIP_HALF_WIDTH, 3), (CHOSEN, 0.14))
        chart.points(np.column_stack([self.x, self.t])[:PLOTTED_POINT_COUNT], SKY, 5, edge=None)
        x = np.linspace(*INPUT_LIMITS, 80)
        if self.network:
            chart.curve(x, self.regressor(x)[:, 0], OUTPUT_COLOUR, 5)
        chart.curve(x, self._compute_conditional_mean(x), INK, 2, dashed=True)
        chart.area(move=self._drag_probe)

    def _draw_target_distribution(self, panel: Panel, probe: float) -> None:
        x = np.array([probe])
        strip_targets = self.t[np.abs(self.x - probe) < STRIP_HALF_WIDTH]
        chart = panel.axes(
            (0, 3.6), TARGET_LIMITS, "density", "", f"At x = {number(probe)}", xticks={0: "0", 1: "1", 2: "2"}
        )
        densities, edges = np.histogram(strip_targets, 35, TARGET_LIMITS, density=True)
        chart.polygon(np.column_stack([np.pad(densities.repeat(2), 1), edges.repeat(2)]), (CHOSEN, 0.3))
        t = np.linspace(*TARGET_LIMITS, 140)
        branches = Mixture(self._compute_branch_means(x)[0], NOISE_STANDARD_DEVIATION)
        chart.curve(np.exp(branches.log_likelihoods(t)) @ (1 - self.share, self.share), t, CHOSEN, 2)

        m = self._compute_conditional_mean(x)[0]
        statistics = [("m", m, INK), ("strip's mean", strip_targets.mean(), GREY)]
        if self.network:
            y = self.regressor(x)[0, 0]
            statistics.append(("y", y, OUTPUT_COLOUR))
            chart.curve(chart.xlim, y, OUTPUT_COLOUR, 5)
        chart.curve(chart.xlim, m, INK, 2, dashed=True)
        for index, (name, value, colour) in enumerate(statistics):
            chart.inset().text(
                (chart.width - 6, 14 + 20 * index), f"{name} = {number(value)}", colour, align="right"
            )

    def _drag_probe(self, position: Array) -> None:
        self.probe = round(float(np.clip(position[0], -1.85, 1.85)), 2)
