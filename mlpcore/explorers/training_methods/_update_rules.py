"""Two update rules in detail: momentum on an ill-conditioned loss, and learning rate decay with noisy gradients."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...exercises.training_methods import check
from ...live import Explorer, Given, Seed, Slider, State, Steps
from ...optimizers import Decaying, Descent
from ...plots import Panel, readouts, surface
from ...plots.style import GREEN, INDIGO, INK, ORANGE, PINK, RED, SKY, SMALL, number, tint
from ..runs import Run
from ._comparison import draw_coloured_heading, draw_timeline
from ._quadratic import EXCESS_LOSS_LABEL, FOOTER_ITEMS, INPUT_STATISTICS, QuadraticLoss

MOMENTUM_STEP_COUNT = 60
MAX_SQUARED_WEIGHT_NORM = 1e12
DECAY_EPOCH_COUNT = 20


def _apply_heavy_ball(
    w: Array, velocity: Array, gradient: Array, rate: float, mu: float
) -> tuple[Array, Array]:
    new_w = Descent(rate).step(w, lambda _: (0.0, gradient)) + mu * velocity
    return new_w, new_w - w


class HeavyBall(Explorer):
    """Momentum in the ravine, beside plain descent at the same rate. Two arrows show the parts of the next
    step: what is kept of the last, and the new gradient term.

    Parameters
    ----------
    momentum : float
        The momentum coefficient μ.
    rate : float
        The learning rate η.
    time : int
        The number of steps displayed, from 0 to 60.
    start : tuple of two floats
        The initial weights, as an offset from the optimal weights.
    rule : callable, optional
        A function `momentum_step(w, move, gradient, rate, mu)` that returns the new weights and the new move.
        By default, the exercise's solution is used.
    """

    height = 400
    narrow_height = 640

    momentum = Steps("Momentum μ", (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99), 0.7)
    rate = Steps("Learning rate η", (0.002, 0.005, 0.01, 0.02, 0.024, 0.03, 0.04, 0.05), 0.02)
    time = Slider("Steps", 0, MOMENTUM_STEP_COUNT, 3, restart=False)
    start = State((-2.1, 1.0))
    rule = Given()

    @cached_property
    def loss(self) -> QuadraticLoss:
        """The loss surface, whose condition number is 81."""
        return QuadraticLoss(*INPUT_STATISTICS["ravine along an axis"], half_extent=(2.4, 1.4))

    def compute(self) -> None:
        momentum_step, self.function_description = check["momentum_step"].stand_in(
            self.rule, _apply_heavy_ball
        )
        self.momentum_path = self._compute_path(momentum_step, self.momentum)
        self.descent_path = self._compute_path(_apply_heavy_ball, 0)

    def _compute_path(self, momentum_step: Callable[..., Any], mu: float) -> Array:
        """Apply `momentum_step` MOMENTUM_STEP_COUNT times, or until the weights diverge."""
        optimum = self.loss.optimum
        path = [np.array(self.start)]
        velocity = np.zeros(2)
        for _ in range(MOMENTUM_STEP_COUNT):
            gradient = self.loss.hessian.dot(path[-1])
            w, velocity = np.asarray(
                momentum_step(optimum + path[-1], velocity, gradient, self.rate, mu), float
            )
            if not w.dot(w) < MAX_SQUARED_WEIGHT_NORM:  # The negated comparison is also true for NaN.
                break
            path.append(w - optimum)
        return np.array(path)

    def _is_diverging(self, path: Array) -> bool:
        if len(path) <= MOMENTUM_STEP_COUNT:
            return True
        return bool(self.loss.compute_excess(path[-1]) > 100 * self.loss.compute_excess(path[0]))

    def draw(self, page: Panel) -> None:
        loss = self.loss
        footer_items = [*FOOTER_ITEMS, "Δw ← μΔw − η∇E"]
        if self.rule is not None:
            footer_items.append(self.function_description)
        left, right = readouts.footer(page, *footer_items).columns(5, 3, narrow=(1, 1))
        elapsed_path = self.momentum_path[: self.time + 1]
        axes = loss.surface.draw(left.heading("Drag the start").key(loss.get_legend()))
        axes.line(loss.optimum + self.descent_path, (INDIGO, 0.6), 1.2)
        axes.points(loss.optimum + self.descent_path[: self.time + 1][-1], INDIGO, 9)
        axes.line(loss.optimum + self.momentum_path, (GREEN, 0.6), 1.3)
        loss.draw_path(axes, elapsed_path, GREEN, lambda offset: self.set(start=offset))

        offset = elapsed_path[-1]
        previous_offset = elapsed_path[-2] if len(elapsed_path) > 1 else offset
        momentum_term = self.momentum * (offset - previous_offset)
        gradient_term = -self.rate * loss.hessian @ offset
        w = loss.optimum + offset
        axes.arrow(w, w + momentum_term, ORANGE, 3)
        axes.arrow(w + momentum_term, w + momentum_term + gradient_term, SKY, 3)
        right = right.heading("The next step has two parts")
        for label, term, colour in (("kept, μΔw", momentum_term, ORANGE), ("new, −η∇E", gradient_term, SKY)):
            right = right.key([(f"{label} = ({number(term[0], 3)}, {number(term[1], 3)})", colour, "-")])
        self._draw_learning_curves(right)

    def _draw_learning_curves(self, panel: Panel) -> None:
        panel = panel.key([("momentum", GREEN, "-"), ("plain descent", INDIGO, "-")])
        paths = {"momentum": self.momentum_path, "plain descent": self.descent_path}
        diverging_labels = [label for label, path in paths.items() if self._is_diverging(path)]
        if diverging_labels:
            panel.paragraph(f"Diverging: {' and '.join(diverging_labels)}.", RED, SMALL)
        series = [
            (np.arange(len(path)), self.loss.compute_excess(path), colour)
            for path, colour in ((self.descent_path, INDIGO), (self.momentum_path, GREEN))
        ]
        draw_timeline(
            panel.inset(top=26),
            series,
            current_time=self.time,
            end_time=MOMENTUM_STEP_COUNT,
            on_seek=lambda time: self.set(time=time),
            ylim=(1e-8, 100),
            xlabel="steps",
            ylabel=EXCESS_LOSS_LABEL,
        )


class Settling(Explorer):
    """Stochastic gradient descent in a round bowl. A large rate arrives at once and never settles, a small one is slow
    to arrive, and a decaying rate does both.

    Parameters
    ----------
    time : int
        The number of epochs displayed, from 0 to 20.
    rate : float
        The large learning rate, which is also the initial value of the decaying rate.
    halving : int
        The number of updates τ after which the decaying rate has halved.
    seed : int
        The seed of the order of the examples.
    """

    height = 440
    narrow_height = 460

    time = Slider("Epochs", 0, DECAY_EPOCH_COUNT, DECAY_EPOCH_COUNT, restart=False)
    rate = Steps("Large η", (0.05, 0.1, 0.2, 0.3, 0.5), 0.2)
    halving = Steps("Halving time τ", (1, 2, 5, 10, 20, 50, 200), 10)
    seed = Seed()

    @cached_property
    def loss(self) -> QuadraticLoss:
        """The loss surface, whose condition number is 1."""
        return QuadraticLoss(*INPUT_STATISTICS["round"], half_extent=(0.9, 0.6))

    def compute(self) -> Iterator[None]:
        update_count = len(self.loss.x) * DECAY_EPOCH_COUNT
        final_rate = self.rate / (1 + update_count / self.halving)
        optimizers = {
            f"Large, η = {self.rate:g}": Descent(self.rate),
            f"Small, η = {final_rate:.2g}": Descent(final_rate),
            f"Decaying, {self.rate:g} to {final_rate:.2g}": Decaying(self.rate, self.halving),
        }
        initial_net = Network([[self.loss.optimum + (-0.8, 0.45)]], output="linear")
        self.runs = {
            title: Run(initial_net, self.loss.x, self.loss.T, rule=optimizer, batch_size=1, seed=self.seed)
            for title, optimizer in optimizers.items()
        }
        for _ in range(update_count):
            yield
            for run in self.runs.values():
                run.advance()

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, "y = w₀ + w₁x", "squared error", "w₀ across, w₁ up", "one example a step"
        )
        path_legend = [("start", INK, "○"), ("latest epoch", INK, "-"), ("earlier", (INK, 0.25), "-")]
        top, bottom = page.key([*self.loss.get_legend(), *path_legend]).rows(page.width / 4.2, 165, gap=4)
        panels = top.columns(1, 1, 1, gap=12)
        series = []
        for panel, (title, run), colour in zip(panels, self.runs.items(), (INDIGO, GREEN, PINK)):
            weights = np.array(run.path)
            self._draw_path(draw_coloured_heading(panel, title, colour), weights, colour)
            epoch_losses = self._compute_epoch_losses(weights)
            series.append((np.arange(len(epoch_losses)), epoch_losses, colour))
        draw_timeline(
            bottom,
            series,
            current_time=self.time,
            end_time=DECAY_EPOCH_COUNT,
            on_seek=lambda time: self.set(time=time),
            ylim=(1e-6, 1),
            xlabel="epochs (mean over 20 steps)",
            ylabel=EXCESS_LOSS_LABEL,
        )

    def _draw_path(self, panel: Panel, weights: Array, colour: str) -> None:
        updates_per_epoch = len(self.loss.x)
        elapsed_path = weights[: updates_per_epoch * self.time + 1]
        axes = self.loss.draw_thumbnail(panel)
        axes.line(elapsed_path, tint(colour, 0.55), 1)
        surface.path(axes, elapsed_path[-updates_per_epoch - 1 :], colour, 2, dots=False)
        axes.points(self.loss.optimum, INK, 9, "*")
        axes.points(elapsed_path[0], None, 15, edge=INK, width=2)

    def _compute_epoch_losses(self, weights: Array) -> list[float]:
        """Compute the initial excess loss, followed by its mean over each completed epoch."""
        updates_per_epoch = len(self.loss.x)
        excess = self.loss.compute_excess(weights - self.loss.optimum)
        epoch_count = (len(weights) - 1) // updates_per_epoch
        excess_by_epoch = excess[1 : 1 + epoch_count * updates_per_epoch].reshape(-1, updates_per_epoch)
        return [excess[0], *excess_by_epoch.mean(axis=1)]
