"""Lesson 5: a sigmoid output, the cross-entropy loss, and the output as a posterior probability."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from .._losses import select_loss
from .._network import Network
from .._validation import Array
from ..activations import sigmoid
from ..data import Mixture
from ..exercises.sigmoid_and_cross_entropy import check
from ..live import Explorer, Given, Player, Slider, State, Steps
from ..optimizers import Descent
from ..plots import Panel, curves, plane, readouts, surface
from ..plots.style import BLUE, GREEN, GREY, INK, ORANGE, RED, RULE, SMALL, WHITE, WINE, number
from ..thresholds import extend
from .delta_rule import OneWeight
from .runs import Run

LOSS_STYLES = {"squared": ("Squared error", WINE), "cross_entropy": ("Cross-entropy", GREEN)}
OUTPUT_TICKS = {0: "0", 0.5: "0.5", 1: "1"}

RACE_DATA = Mixture([-1, 1], 0.6).sample(60, seed=0)
RACE_EPOCH_COUNT = 3000
WEIGHT_LIMITS = (-10, 10)


def _build_unit(w: Array | tuple[float, float], output: str = "sigmoid") -> Network:
    """Build one unit with one input from `w` = (bias, weight)."""
    return Network([np.reshape(w, (1, 2))], output=output)


def _format_weighted_sum(net: Network) -> str:
    return "z = " + readouts.weighted_sum(net.weights[0][0], ["x"])


def _find_misclassified(net: Network, X: Array, t: Array) -> Array:
    """Return a Boolean mask of the examples for which the prediction y ≥ 0.5 differs from `t`."""
    return (net(X)[:, 0] >= 0.5) != t


class Outlier(Explorer):
    """A linear unit and a sigmoid unit fitted to the same two classes. One distant, correct example has
    dragged the linear unit's boundary into the orange class, and has left the sigmoid's alone.

    Parameters
    ----------
    far : float
        Input of the outlier, whose target is 1.
    """

    narrow_height = 460

    far = Slider("Outlier's x", 3.0, 24.0, 22.0, 0.1)

    def compute(self) -> Iterator[None]:
        positive_inputs = np.array([0.3, 0.6, 0.9, 1.4, 1.9, 2.4, 3.0])
        self.x = np.array([*-positive_inputs, -3, *positive_inputs, self.far])
        self.t = np.repeat([0.0, 1.0], 8)
        slope, intercept = np.polyfit(self.x, self.t, 1)
        run = Run(_build_unit((0, 2)), self.x, self.t, "squared", Descent(3))
        self.nets = [_build_unit((intercept, slope), "linear"), run.net]
        for _ in range(4):
            run.advance(20)
            yield

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "both minimise squared error", "the answer is class 1 where y ≥ 0.5")
        page = page.key([*plane.TARGET_KEY, ("output y", GREEN, "-"), ("boundary", INK, "--")])
        x_grid = np.linspace(-4, 25, 300)
        for panel, net, name in zip(page.rows(1, 1), self.nets, ("Linear, y = z", "Sigmoid, y = σ(z)")):
            misclassified = _find_misclassified(net, self.x, self.t)
            title = f"{name}: {misclassified.sum()} of {len(self.t)} wrong"
            axes = panel.axes((-4, 25), (-0.25, 1.75), "input x", "y", title, yticks=OUTPUT_TICKS)
            axes.text((24.5, 0), _format_weighted_sum(net), GREEN, align="right")
            w0, w1 = net.weights[0][0]
            boundary_z = 0.5 if net.output == "linear" else 0.0  # the z at which y = 0.5
            axes.curve((boundary_z - w0) / w1, axes.ylim, INK, 1.5, dashed=True)
            axes.curve(x_grid, net(x_grid)[:, 0], GREEN, 3)
            axes.line([(self.far, 1), (self.far, net([self.far]).item())], GREY, 1.5)
            plane.targets(axes, np.column_stack([self.x, self.t]), self.t, misclassified, 10)
            axes.handle((self.far, 1), move=lambda position: self.set(far=position[0]))


class OneSigmoidWeight(OneWeight):
    """Sigmoid units under squared error. A weight's gradient has three factors, the second now y(1 − y).

    Parameters
    ----------
    x1, x2, t1, t2, weight
        As for `OneWeight`.
    """

    output = "sigmoid"


class TwoErrors(Explorer):
    """Squared error and cross-entropy against z, for one example. Where the unit is confidently wrong,
    squared error is flat and cross-entropy is steepest.

    Parameters
    ----------
    z : float
        Weighted sum at which the tangents are drawn.
    t : float
        Target, from 0 to 1.
    """

    height = 360
    narrow_height = 480

    z = Slider("Weighted sum z", -10.0, 10.0, -6.0, 0.1)
    t = Slider("Target t", 0.0, 1.0, 1.0, 0.05)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, f"sigmoid output y = {sigmoid(np.array(self.z)):.5f}", f"t = {self.t:g}")
        left, right = page.columns(1, 1, narrow=(1, 1))
        self._draw_loss(left, "squared", y_max=0.55)
        self._draw_loss(right, "cross_entropy", y_max=11)

    def _draw_loss(self, panel: Panel, loss: str, y_max: float) -> None:
        name, colour = LOSS_STYLES[loss]
        t = np.array(self.t)
        loss_function = select_loss(loss, "sigmoid", t)
        z_grid = np.linspace(-10, 10, 81)
        z_values = np.append(z_grid, self.z)
        losses, deltas = np.array([loss_function(z, y, t) for z, y in zip(z_values, sigmoid(z_values))]).T
        E, delta = losses[-1], deltas[-1]

        title = f"{name}: E = {number(E, 3)}, δ = {number(delta, 5)}"
        axes = panel.heading(title).axes((-10.5, 10.5), (-0.05 * y_max, y_max), "weighted sum z", "loss E")
        axes.curve(z_grid, losses[:-1], colour, 3)
        tangent_offsets = np.array([-3, 3])
        axes.curve(self.z + tangent_offsets, E + delta * tangent_offsets, INK, 1.5, dashed=True)
        axes.handle((self.z, E), move=lambda position: self.set(z=position[0]))


@cache
def _compute_loss_surface(loss: str) -> surface.Surface:
    """Evaluate `loss` on `RACE_DATA` over a grid of biases and weights."""
    x, t = RACE_DATA.X[:, 0], RACE_DATA.codes
    loss_function = select_loss(loss, "sigmoid", t)
    return surface.Surface(
        lambda W: [loss_function(z, sigmoid(z), t)[0] for z in W[:, :1] + W[:, 1:] * x],
        WEIGHT_LIMITS,
        WEIGHT_LIMITS,
        1,
        50,
    )


def _compute_library_gradient(w: Array, extended_inputs: Array, t: Array) -> Array:
    return Network([[w]], output="sigmoid").gradient(extended_inputs[:, 1:], t[:, None], "cross_entropy")[0][
        0
    ]


class Race(Player):
    """Two sigmoid units train from the same confidently wrong weights. The one that descends cross-entropy
    has reached the valley, while the one that descends squared error is still on a plateau.

    Parameters
    ----------
    rate : {0.1, 0.3, 1, 3, 10, 30, 100}
        Learning rate of both runs.
    start : array-like of shape (2,)
        Initial weights (w₀, w₁).
    gradient : callable, optional
        A solution to the exercise `gradient(w, X, t)`, used for the cross-entropy run.
    """

    height = 450
    narrow_height = 640
    speed = 60
    steps = 60

    rate = Steps("Learning rate η", (0.1, 0.3, 1, 3, 10, 30, 100), 1, restart=False)
    start = State((0.0, -6.0))
    gradient = Given()

    def compute(self) -> Iterator[None]:
        gradient_function, self.gradient_description = check["gradient"].stand_in(
            self.gradient, _compute_library_gradient
        )

        def compute_student_gradient(net: Network, X: Array, T: Array) -> list[Array]:
            return [np.asarray(gradient_function(net.weights[0][0], extend(X), T[:, 0]), float)]

        net = _build_unit(self.start)
        X, t = RACE_DATA.X, RACE_DATA.codes
        student_gradient = None if self.gradient is None else compute_student_gradient
        self.runs = [
            Run(net, X, t, "squared", mean=True),
            Run(net, X, t, "cross_entropy", mean=True, gradient=student_gradient),
        ]
        self.error_counts: list[list[int]] = [[], []]
        for _ in range(RACE_EPOCH_COUNT + 1):
            for run, error_counts in zip(self.runs, self.error_counts):
                error_counts.append(int(_find_misclassified(run.net, X, t).sum()))
            yield
            for run in self.runs:
                run.rule.rate = self.rate
                run.advance()

    def draw(self, page: Panel) -> None:
        method = f"batch descent on the mean loss, η = {self.rate:g}"
        page = readouts.footer(page, "sigmoid output", method, f"green follows {self.gradient_description}")
        loss_key = [(name, colour, "-") for name, colour in LOSS_STYLES.values()]
        surface_key = [("start", INK, "○"), ("high loss", RULE, "■")]
        page = page.key([*loss_key, *surface_key, *plane.TARGET_KEY[:2]])
        left, right = page.columns(2, 1.05, gap=6, narrow=(8, 5))
        surface_panels = left.columns(1, 1, gap=6)
        for panel, loss, run in zip(surface_panels, LOSS_STYLES, self.runs):
            self._draw_weight_space(panel, loss, run)

        top, bottom = right.columns(1, 1, gap=6) if page.is_narrow else right.rows(1, 1)
        axes = top.axes((-3, 3), (-0.12, 1.12), "input x", "output y", "Input space", yticks=OUTPUT_TICKS)
        plane.targets(axes, np.column_stack([RACE_DATA.X, RACE_DATA.codes]), RACE_DATA.codes, size=8)
        x_grid = np.linspace(-3, 3, 120)
        series = []
        for run, error_counts, (_, colour) in zip(self.runs, self.error_counts, LOSS_STYLES.values()):
            axes.curve(x_grid, run.net(x_grid)[:, 0], colour, 3)
            series.append((np.arange(len(error_counts)), error_counts, colour))
        title = f"Epoch {len(self.error_counts[0]) - 1}"
        curves.learning(bottom, series, (0, 63), ylabel=f"wrong, of {len(RACE_DATA)}", title=title, span=100)

    def _draw_weight_space(self, panel: Panel, loss: str, run: Run) -> None:
        name, colour = LOSS_STYLES[loss]
        caption_height = 80 if panel.is_narrow else 62
        axes = _compute_loss_surface(loss).draw(
            panel.inset(bottom=caption_height), "bias w₀", "weight w₁", name, equal=False
        )
        path = np.array(run.path)
        axes.line(path, colour, 3)
        axes.handle(self.start, move=self._move_start)
        axes.area(move=self._move_start)
        axes.points(path[-1].clip(-9.7, 9.7), colour, 12, edge=WHITE)

        caption = panel.inset(left=16 if panel.is_narrow else 40, top=panel.height - caption_height + 2)
        caption.text((0, 10), _format_weighted_sum(run.net), colour)
        caption.text((0, 30), f"mean loss {number(run.errors[-1], 3)}", colour)
        warning_panel = caption.inset(top=41)
        if run.stopped:
            warning_panel.paragraph("Diverged: weights out of range.", RED, SMALL)
        elif len(path) > 1 and max(np.diff(run.errors[-4:])) > 1e-6:
            warning_panel.paragraph("Uphill: η too big, or wrong gradient.", RED, SMALL)
        elif np.abs(path[-1]).max() > WEIGHT_LIMITS[1]:
            warning_panel.paragraph("The weights are outside the plot.", RED, SMALL)

    def _move_start(self, position: Array) -> None:
        self.set(start=np.clip(position, -9.5, 9.5).round(1))


class Posterior(Explorer):
    """Two Gaussian classes with their overlap shaded, and below them the probability of class 1 given x.
    With equal variances that probability is exactly a sigmoid.

    Parameters
    ----------
    mean : float
        Mean of class 1. Class 0 has mean −1.
    spread : float
        Standard deviation of class 1. Class 0 has standard deviation 1.
    prior : float
        Prior probability of class 1.
    """

    narrow_height = 480

    mean = Slider("Class 1: mean", 0.0, 3.0, 1.0, 0.1)
    spread = Slider("Class 1: standard deviation", 0.4, 2.5, 1.0, 0.1)
    prior = Slider("Class 1: prior", 0.05, 0.95, 0.5, 0.05)

    def compute(self) -> None:
        mixture = Mixture([-1, self.mean], [1, self.spread], priors=[1 - self.prior, self.prior])
        self.x_grid = np.linspace(-6, 6, 241)
        self.joint_densities = np.exp(mixture.log_likelihoods(self.x_grid)) * mixture.priors
        self.true_posterior = mixture.posterior(self.x_grid)[:, 1]
        self.bayes_error = mixture.bayes_error()
        # If both standard deviations are 1, the log odds of class 1 are bias + weight · x.
        bias = np.log(self.prior / (1 - self.prior)) + (1 - self.mean**2) / 2
        weight = self.mean + 1
        self.net = _build_unit((bias, weight))

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, "class 0 has mean −1 and standard deviation 1", "nothing is trained here"
        )
        key = [
            ("class 0", BLUE, "-"),
            ("class 1", ORANGE, "-"),
            ("Bayes error", (RED, 0.35), "■"),
            ("true posterior", INK, "--"),
            ("σ(z), for equal variances", GREEN, "-"),
        ]
        top, bottom = page.key(key).rows(1, 1)

        densities = self.joint_densities
        title = f"Bayes error {self.bayes_error:.1%}"
        axes = top.axes((-6, 6), (0, 1.15 * densities.max()), "", "p(x | k) P(k)", title)
        axes.polygon([(-6, 0), *zip(self.x_grid, densities.min(axis=1)), (6, 0)], (RED, 0.35))
        for density, colour in zip(densities.T, (BLUE, ORANGE)):
            axes.curve(self.x_grid, density, colour, 3)
        peak = (self.mean, densities[:, 1].max())
        axes.handle(peak, move=lambda position: self.set(mean=position[0]))

        title = _format_weighted_sum(self.net)
        axes = bottom.axes((-6, 6), (-0.05, 1.05), "input x", "P(1 | x)", title, yticks=OUTPUT_TICKS)
        axes.curve(self.x_grid, self.net(self.x_grid)[:, 0], GREEN, 4)
        axes.curve(self.x_grid, self.true_posterior, INK, 2, dashed=True)
