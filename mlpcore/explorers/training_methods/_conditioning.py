"""How the condition number of a quadratic loss affects gradient descent, momentum and Adam."""

from collections.abc import Iterator

import numpy as np

from ...live import Choice, Explorer, Slider, State, Steps
from ...optimizers import Descent
from ...plots import Panel, readouts
from ...plots.style import GREY, INDIGO, INK, SMALL, number
from ._comparison import OPTIMIZER_COLOURS, OPTIMIZER_FACTORIES, draw_coloured_heading, draw_timeline
from ._quadratic import EXCESS_LOSS_LABEL, FOOTER_ITEMS, INPUT_STATISTICS, QuadraticLoss

RAVINE_STEP_COUNT = 100
STRETCH_STEP_COUNT = 30


class Ravine(Explorer):
    """Plain descent, momentum and Adam set out from one point on a loss surface, each at its best rate.
    In a ravine, descent creeps along the floor while the other two reach the bottom. In a round bowl it wins.

    Parameters
    ----------
    time : int
        The number of steps displayed, from 0 to 100.
    shape : {"ravine along an axis", "slanting ravine", "round"}
        The shape of the loss surface.
    start : tuple of two floats
        The initial weights, as an offset from the optimal weights.
    """

    height = 440
    narrow_height = 450

    time = Slider("Steps", 0, RAVINE_STEP_COUNT, 60, restart=False)
    shape = Choice("Surface", INPUT_STATISTICS)
    start = State((-2.1, 0.7))
    _tuned_shape = ""  # The shape that `rates` is complete for. Changing `start` does not repeat the search.

    def compute(self) -> Iterator[None]:
        self.paths = {method: np.array([self.start]) for method in ("Descent", "Momentum", "Adam")}
        if self._tuned_shape != self.shape:
            self._tuned_shape = ""
            self.loss = QuadraticLoss(*INPUT_STATISTICS[self.shape])
            self.rates: dict[str, float] = {}
            for method in self.paths:
                yield
                self.rates[method] = self.loss.find_best_rate(method, RAVINE_STEP_COUNT)
            self._tuned_shape = self.shape
        for method, rate in self.rates.items():
            optimizer = OPTIMIZER_FACTORIES[method](rate)
            self.paths[method] = self.loss.compute_path(optimizer, self.start, RAVINE_STEP_COUNT)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, *FOOTER_ITEMS, "w₀ across, w₁ up", "one gradient a step", "μ = β₁ = 0.9")
        legend = [*self.loss.get_legend(), ("start: drag it", INK, "○")]
        top, bottom = page.key(legend).rows(page.width / 4.2, 165, gap=4)
        series = []
        for panel, (method, path) in zip(top.columns(1, 1, 1, gap=12), self.paths.items()):
            title = f"{method}, η = {self.rates[method]:g}" if method in self.rates else method
            colour = OPTIMIZER_COLOURS[method]
            elapsed_path = path[: self.time + 1]
            axes = self.loss.draw_thumbnail(draw_coloured_heading(panel, title, colour))
            self.loss.draw_path(axes, elapsed_path, colour, lambda offset: self.set(start=offset))
            if not page.is_narrow:
                w0, w1 = self.loss.optimum + elapsed_path[-1]
                panel.text((panel.width, 9), f"({number(w0)}, {number(w1)})", GREY, SMALL, "right")
            series.append((np.arange(len(path)), self.loss.compute_excess(path), colour))
        draw_timeline(
            bottom,
            series,
            current_time=self.time,
            end_time=RAVINE_STEP_COUNT,
            on_seek=lambda time: self.set(time=time),
            ylim=(1e-5, 100),
            xlabel="steps (drag along the chart)",
            ylabel=EXCESS_LOSS_LABEL,
        )


class Stretch(Explorer):
    """The same twenty examples with x shifted and stretched, and the loss surface that results, with the path
    of plain descent at its best rate.

    Parameters
    ----------
    mean : float
        The mean of x, from −3 to 3.
    spread : float
        The standard deviation of x.
    start : tuple of two floats
        The initial weights, as an offset from the optimal weights.
    """

    height = 400
    narrow_height = 640

    mean = Slider("Mean of x", -3.0, 3.0, 2.0, 0.1)
    spread = Steps("Standard deviation of x", (0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4), 1)
    start = State((-2.0, 1.4))

    def compute(self) -> None:
        self.loss = QuadraticLoss(self.mean, self.spread, half_extent=(2.4, 1.8))
        self.rate = 2 / (self.loss.max_eigenvalue + self.loss.min_eigenvalue)
        self.path = self.loss.compute_path(Descent(self.rate), self.start, STRETCH_STEP_COUNT)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, *FOOTER_ITEMS, f"batch descent at its best rate, η = {self.rate:.3g}")
        left, right = page.columns(4, 3, narrow=(5, 4))
        left = left.heading("Thirty steps: drag the start").key(self.loss.get_legend())
        axes = self.loss.surface.draw(left)
        self.loss.draw_path(axes, self.path, INDIGO, lambda offset: self.set(start=offset))
        self._draw_fitted_lines(self._draw_convergence_summary(right))

    def _draw_convergence_summary(self, panel: Panel) -> Panel:
        """Draw the condition number κ and the convergence rate, and return the panel below them."""
        loss = self.loss
        kappa = loss.max_eigenvalue / loss.min_eigenvalue
        contraction = (kappa - 1) / (kappa + 1)
        step_count = int(np.ceil(np.log(0.01) / np.log(max(contraction, 1e-9))))
        noun = "steps" if step_count > 1 else "step"
        panel = panel.heading(f"κ = {loss.max_eigenvalue:.3g} / {loss.min_eigenvalue:.3g} = {kappa:,.1f}")
        panel.paragraph(
            f"Each step multiplies the distance left by {contraction:.3f}. "
            f"To cut it to 1% takes {step_count:,} {noun}."
        )
        return panel.inset(top=50)

    def _draw_fitted_lines(self, panel: Panel) -> None:
        loss = self.loss
        legend = [
            ("example", INK, "o"),
            ("best line", INK, "--"),
            (f"step {STRETCH_STEP_COUNT}", INDIGO, "-"),
        ]
        xlim = (-10, 10)
        axes = panel.key(legend).axes(xlim, (-1.5, 4.5), "x", "y and t")
        X = np.column_stack([(1, 1), xlim])
        axes.curve(xlim, X @ (loss.optimum + self.path[-1]), INDIGO, 3)
        axes.curve(xlim, X @ loss.optimum, INK, 1.2, dashed=True)
        axes.points(np.column_stack([loss.x, loss.T]), INK, 7)
