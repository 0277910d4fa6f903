"""Gradient descent on the two weights of a linear unit, in weight space and in input space."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...exercises.delta_rule import check
from ...live import Given, Player, Seed, State, Steps
from ...optimizers import Descent
from ...plots import Panel, curves, readouts, surface
from ...plots.style import CHOSEN, GREEN, GREY, INDIGO, INK, PINK, RED, SMALL, number
from ..runs import DIVERGENCE_MESSAGE, Run


def line_data(n: int = 20) -> tuple[Array, Array]:
    """Generate examples of t = 1 + 0.8x, with seeded Gaussian noise of standard deviation 0.5.

    Parameters
    ----------
    n : int
        Number of examples, evenly spaced from x = −1 to x = 2.

    Returns
    -------
    X : ndarray of shape (n, 2)
        Extended inputs (1, x).
    T : ndarray of shape (n, 1)
        Targets.
    """
    x = np.linspace(-1, 2, n)[:, None]
    noise = np.random.default_rng(1).normal(0, 0.5, x.shape)
    return np.hstack([np.ones_like(x), x]), 1 + 0.8 * x + noise


X, T = line_data()
OPTIMAL_WEIGHTS = np.linalg.lstsq(X, T)[0].ravel()
LOSS_LIMITS = (0.5, 1000)


@cache
def _compute_loss_surface() -> surface.Surface:
    return surface.Surface(lambda W: 0.5 * ((X @ W.T - T) ** 2).sum(axis=0), (-2, 4), (-2.2, 3.8))


class _LinearDescent(Player):
    """Training runs of a linear unit that share their initial weights."""

    speed = 60
    narrow_height = 640

    start = State((1.5, -1.9))
    runs: list[Run]

    def _build_initial_network(self) -> Network:
        return Network([[self.start]], output="linear")

    def _split_page(self, page: Panel, shares: tuple[int, int, int], status_height: int) -> list[Panel]:
        """Return the panels for weight space, input space, the status text and the learning curve."""
        if page.is_narrow:
            upper, lower = page.inset(bottom=status_height).rows(3, 2)
            input_panel, curve_panel = lower.columns(1, 1, gap=4)
            status_panel = page.inset(top=page.height - status_height + 4)
            return [upper, input_panel, status_panel, curve_panel.heading("Learning curve").inset(top=21)]
        left, middle, right = page.columns(*shares, gap=8)
        return [left, middle, right, right.inset(top=status_height)]

    def _draw_weight_space(self, panel: Panel, colours: list[str]) -> None:
        """Draw the trajectory of each run on the loss surface."""
        loss_surface = _compute_loss_surface()
        panel = panel.heading("Weight space: click a start").key([*loss_surface.key(), ("minimum", INK, "*")])
        axes = loss_surface.draw(panel)
        for run, colour in zip(self.runs, colours):
            surface.path(axes, run.path, colour, dots=len(colours) == 1)
        axes.points(OPTIMAL_WEIGHTS, INK, 12, "*")
        axes.points(self.start, None, 15, edge=INK, width=2)
        axes.area(move=self._move_start)

    def _draw_input_space(self, panel: Panel, colours: list[str]) -> Panel:
        """Draw the examples and the current line of each run, and return the axes."""
        panel = panel.heading("Input space").key([("example", INK, "o"), ("best line", INK, "--")])
        x_min, x_max = -1.2, 2.2
        axes = panel.axes((x_min, x_max), (-2.5, 4.5), "x", "y and t")
        extended_inputs = np.linspace((1, x_min), (1, x_max), 100)
        x = extended_inputs[:, 1]
        for run, colour in zip(self.runs, colours):
            axes.curve(x, extended_inputs @ run.path[-1], colour, 3)
        axes.curve(x, extended_inputs @ OPTIMAL_WEIGHTS, INK, 1.2, dashed=True)
        axes.points(np.column_stack([X[:, 1], T]), INK, 7)
        return axes

    def _move_start(self, position: Array) -> None:
        """Restart from `position`. If paused, replay the first steps so that the trajectory follows a drag."""
        step_count = min(self._scheduler.target_step, type(self).steps)
        was_playing = self.playing
        self.set(start=position)
        if not was_playing:
            self._scheduler.start_replay(step_count, [])


def _compute_library_gradient(W: Array, extended_inputs: Array, targets: Array) -> Array:
    return Network([W], output="linear").gradient(extended_inputs[:, 1:], targets)[0]


class Downhill(_LinearDescent):
    """Batch descent: a path on the loss surface, the line that its end stands for, and the loss at each epoch.

    Parameters
    ----------
    start : array-like of shape (2,)
        Initial weights (w₀, w₁).
    rate : float
        Learning rate, one of the slider's values from 0.001 to 0.1.
    gradient : callable, optional
        A solution to the exercise `gradient(W, X, T)`, used for the updates.
    """

    steps = 6

    rate = Steps(
        "Learning rate η", (0.001, 0.003, 0.01, 0.02, 0.04, 0.06, 0.064, 0.066, 0.1), 0.01, restart=False
    )
    gradient = Given()

    def compute(self) -> Iterator[None]:
        gradient_function, self.gradient_description = check["gradient"].stand_in(
            self.gradient, _compute_library_gradient
        )

        def compute_gradient(net: Network, inputs: Array, targets: Array) -> list[Array]:
            extended_inputs = np.insert(inputs, 0, 1, axis=1)
            G = np.asarray(gradient_function(net.weights[0].copy(), extended_inputs, targets.copy()), float)
            if G.size != 2:
                raise ValueError(f"The gradient must have the shape of W, (1, 2), not {G.shape}.")
            return [G]

        net = self._build_initial_network()
        run = Run(net, X[:, 1:], T, rule=Descent(self.rate), epochs=500, gradient=compute_gradient)
        self.runs = [run]
        yield
        while not run.stopped:
            run.rule.rate = self.rate
            run.advance()
            yield

    def draw(self, page: Panel) -> None:
        (run,) = self.runs
        w = run.path[-1]
        captions = ["linear output", "summed squared error", f"batch descent, η = {self.rate:g}"]
        if self.gradient is not None:
            captions.append(self.gradient_description)
        left, middle, right, curve_panel = self._split_page(readouts.footer(page, *captions), (9, 7, 6), 88)
        self._draw_weight_space(left, [CHOSEN])
        axes = self._draw_input_space(middle, [CHOSEN])
        residual_segments = [[(x, t), (x, y)] for x, t, y in zip(X[:, 1], T[:, 0], X @ w)]
        axes.lines(residual_segments, (CHOSEN, 0.45), 1.2)

        right = right.heading(f"Epoch {run.updates}: E = {number(run.errors[-1])}")
        right.paragraph(f"y = {readouts.weighted_sum(w, ['x'], '.3g')}", CHOSEN)
        status = right.inset(top=24)
        if run.stopped == "diverged":
            status.paragraph(DIVERGENCE_MESSAGE, RED)
        elif run.errors[-1] > 1.0001 * min(run.errors):
            status.paragraph("E is rising: the steps overshoot or point uphill.", RED)
        else:
            status.paragraph("The thin lines are the residuals y − t.", GREY)
        series = [(run.epochs, run.errors, CHOSEN)]
        curves.learning(curve_panel, series, LOSS_LIMITS, ylabel="loss E", log=True, span=10)


class BatchSizes(_LinearDescent):
    """Stochastic, minibatch and batch descent from one start: their paths, their lines and their losses.

    Parameters
    ----------
    start : array-like of shape (2,)
        Initial weights (w₀, w₁).
    rate : {0.01, 0.03, 0.1, 0.3, 0.6, 1.5}
        Learning rate, applied to the mean gradient of each batch.
    size : {2, 4, 5, 10}
        Batch size of the minibatch run.
    seed : int
        Seed for shuffling the examples.
    """

    steps = 60
    narrow_height = 690

    rate = Steps("Learning rate η", (0.01, 0.03, 0.1, 0.3, 0.6, 1.5), 0.3, restart=False)
    size = Steps("Minibatch size M", (2, 4, 5, 10), 5)
    seed = Seed()

    def compute(self) -> Iterator[None]:
        epoch_count = 30
        net = self._build_initial_network()
        self.batch_sizes = (1, self.size, len(X))
        self.runs = [
            Run(net, X[:, 1:], T, rule=Descent(self.rate), batch_size=batch_size, mean=True, seed=self.seed)
            for batch_size in self.batch_sizes
        ]
        yield
        # One step is one example, so the three runs always have processed equally many examples.
        for example_count in range(1, epoch_count * len(X) + 1):
            for run, batch_size in zip(self.runs, self.batch_sizes):
                run.rule.rate = self.rate
                if example_count % batch_size == 0:
                    run.advance()
            yield

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "linear output", f"η = {self.rate:g} on each batch's mean squared error")
        left, middle, right, curve_panel = self._split_page(page, (9, 6, 7), 140)
        colours = [PINK, GREEN, INDIGO]
        self._draw_weight_space(left, colours)
        self._draw_input_space(middle, colours)

        rows = [("M", "updates", "w₀", "w₁")]
        for batch_size, run in zip(self.batch_sizes, self.runs):
            w0, w1 = (number(w) if abs(w) < 100 else "huge" for w in run.path[-1])
            rows.append((str(batch_size), "diverged" if run.stopped else str(run.updates), w0, w1))
        column_positions = (48, 135, 200, 265)
        right = right.heading(f"{self.steps} examples seen")
        right = readouts.table(right, rows, colours, 21, column_positions)
        if any(run.stopped or run.errors[-1] > 10 * run.errors[0] for run in self.runs):
            right.paragraph("η is too large: the steps overshoot.", RED, SMALL)
        # The runs record the mean loss. Plot the sum, as the loss surface does.
        series = [
            (run.epochs, len(X) * np.array(run.errors), colour) for run, colour in zip(self.runs, colours)
        ]
        curves.learning(curve_panel, series, LOSS_LIMITS, ylabel="loss E", log=True, span=4)
