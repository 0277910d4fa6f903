"""The loss surface of lesson 4's linear regression: a quadratic whose shape depends on the scale of x."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...plots import Panel, surface
from ...plots.style import GREY, INK
from ..delta_rule.descent import line_data
from ._comparison import OPTIMIZER_FACTORIES, compute_mean_log_loss, create_log_grid

# The mean and standard deviation of x that give each shape of surface.
INPUT_STATISTICS = {"ravine along an axis": (0, 9), "slanting ravine": (1.6, 0.4), "round": (0, 1)}
FOOTER_ITEMS = ("y = w₀ + w₁x", "mean squared error")
EXCESS_LOSS_LABEL = "excess loss"


class QuadraticLoss:
    """The mean squared error of y = w₀ + w₁x, for inputs x with the given `mean` and standard deviation `std`.

    Points and paths are offsets from `optimum`, with shape (..., 2). The plotted region extends
    `half_extent` from `optimum` in each direction.
    """

    def __init__(self, mean: float, std: float, half_extent: tuple[float, float] = (2.4, 1.6)) -> None:
        X, self.T = line_data()
        self.x = mean + std * (X[:, 1] - X[:, 1].mean()) / X[:, 1].std()
        X = np.column_stack([X[:, 0], self.x])
        self.hessian = X.T @ X / len(X)
        self.optimum = np.linalg.lstsq(X, self.T)[0].ravel()
        self.minimum = Network([[self.optimum]], output="linear").error(self.x, self.T) / len(X)
        self.min_eigenvalue, self.max_eigenvalue = np.linalg.eigvalsh(self.hessian)
        self.half_extent = np.array(half_extent)

    def compute_excess(self, offsets: Array) -> Array:
        """Compute the loss minus its minimum, ½ eᵀAe, for each offset e and the Hessian A."""
        return 0.5 * ((offsets @ self.hessian) * offsets) @ (1, 1)

    def compute_path(self, optimizer: Any, start: Any, step_count: int) -> Array:
        """Return `start` and the offset after each step, with shape (step_count + 1, ..., 2)."""
        path = [np.array(start, float)]
        for _ in range(step_count):
            # These optimizers use only the gradient, so 0.0 is a placeholder for the loss.
            path.append(optimizer.step(path[-1], lambda offsets: (0.0, offsets.dot(self.hessian))))
        return np.array(path)

    @np.errstate(over="ignore", invalid="ignore")
    def find_best_rate(self, method: str, step_count: int) -> float:
        """Find the learning rate whose mean log excess loss has the lowest median over 20 random starts."""
        rates = create_log_grid(1e-4, 10)
        starts = np.random.default_rng(0).uniform(-self.half_extent, self.half_extent, (20, 2))
        optimizer = OPTIMIZER_FACTORIES[method](1)
        optimizer.rate = np.reshape(rates, (-1, 1, 1))  # Broadcasting runs every rate in one pass.
        paths = self.compute_path(optimizer, np.tile(starts, (len(rates), 1, 1)), step_count)
        scores = compute_mean_log_loss(self.compute_excess(paths))
        return rates[np.median(scores, axis=1).argmin()]

    @cached_property
    def surface(self) -> surface.Surface:
        """The loss sampled over the plotted region."""
        limits = np.column_stack([self.optimum - self.half_extent, self.optimum + self.half_extent])
        xlim, ylim = limits.tolist()
        return surface.Surface(
            lambda W: self.minimum + self.compute_excess(W - self.optimum), xlim, ylim, samples=61
        )

    def get_legend(self) -> list[tuple[str, Any, str]]:
        """Return the legend entries for the surface and its minimum."""
        return [*self.surface.key("E/N"), ("lowest", INK, "*")]

    def draw_thumbnail(self, panel: Panel) -> Panel:
        """Fill `panel` with the surface, without ticks, and return the axes."""
        axes = panel.inset(-4, -7, -10, -4).axes(
            self.surface.xlim, self.surface.ylim, equal=True, xticks={}, yticks={}
        )
        axes.image(self.surface.colours, smooth=not panel.page.is_draft)
        axes.lines(self.surface.contours, (GREY, 0.5), 1)
        return axes

    def draw_path(self, axes: Panel, path: Array, colour: str, on_drag: Callable[[Array], object]) -> None:
        """Draw `path`, its start and the optimum. Dragging calls `on_drag` with the pointer's offset."""
        surface.path(axes, self.optimum + path, colour, 1.8, dots=axes.width > 300)
        axes.points(self.optimum, INK, 11, "*")
        axes.points(self.optimum + path[0], None, 15, edge=INK, width=2)
        axes.area(move=lambda point: on_drag(point - self.optimum))
