"""A softmax layer trained to classify ten vowels from their first two formants."""

from collections.abc import Iterator
from copy import copy
from functools import cache

import numpy as np

from ..._classifier import Classifier, one_hot
from ..._network import Network
from ..._validation import Array
from ...data import Data, vowels
from ...exercises.softmax import check
from ...live import Given, Player, State, Steps, Toggle
from ...plots import Panel, curves, plane, readouts, style
from ...plots.style import CHOSEN, GREY, RED, SMALL, TEST, TRAINING, number
from ...thresholds import extend
from .._vowel_sound import SAMPLE_RATE, synthesise_vowel
from ..runs import DIVERGENCE_MESSAGE, Run

FORMANT_LIMITS_HZ = (150, 1350), (400, 3750)
MAX_EPOCH_COUNT = 2000


@cache
def _load_task() -> tuple[Data, Data, Classifier]:
    """Return the training set, the test set, and an untrained model that holds the input scaling."""
    training, test = vowels().odd_and_even()
    return training, test, Classifier(training.X, training.labels, hidden=())


def _compute_library_gradient(W: Array, extended_inputs: Array, T: Array) -> Array:
    return Network([W]).gradient(extended_inputs[:, 1:], T, "cross_entropy")[0]


class TenVowels(Player):
    """One softmax layer learns ten vowels from two formants. Each vowel has a region with straight edges.
    Beside them are the ten probabilities at one point, and the loss at each epoch.

    A click on the plane moves the probe there and plays the vowel that has those formants.

    Parameters
    ----------
    rate : float
        Learning rate.
    unseen : bool
        Whether to plot the test set instead of the training set.
    probe : array_like of shape (2,)
        Formants, in hertz, at which the outputs are shown.
    vowel : int
        Index of the class whose logit formula is shown.
    gradient : callable, optional
        `gradient(W, X, T)` returns ∂E/∂W, and replaces the course's implementation.
    """

    height = 440
    narrow_height = 740
    speed = 60
    steps = 300
    rate = Steps("Learning rate η", (0.1, 0.3, 1, 3, 10, 30, 100), 3, restart=False)
    unseen = Toggle("Show the test speakers", False, restart=False)
    probe = State((640.0, 1650.0), restart=False)
    vowel = State(0, restart=False)
    gradient = Given()

    def compute(self) -> Iterator[None]:
        self.gradient_function, self.whose = check["gradient"].stand_in(
            self.gradient, _compute_library_gradient
        )
        self.gradient_warning = ""
        self.training, self.test, model = _load_task()
        self.model = copy(model)
        X, T = self.model.standardise(self.training.X), one_hot(self.training.codes)
        X_test, T_test = self.model.standardise(self.test.X), one_hot(self.test.codes)
        uses_library = self.gradient_function is _compute_library_gradient
        gradient = None if uses_library else self._evaluate_student_gradient
        self.run = Run(Network([np.zeros((10, 3))]), X, T, "cross_entropy", mean=True, gradient=gradient)
        self.model.network = self.run.net
        self.test_losses: list[float] = []
        while True:
            self.test_losses.append(self.run.net.error(X_test, T_test, "cross_entropy") / len(X_test))
            yield
            self.run.rule.rate = self.rate
            if self.run.updates >= MAX_EPOCH_COUNT or not self.run.advance():
                return

    def _evaluate_student_gradient(self, net: Network, X: Array, T: Array) -> list[Array]:
        """Call the student's function, and set `gradient_warning` if it differs from the true gradient."""
        actual = np.asarray(self.gradient_function(net.weights[0], extend(X), T), float)
        (expected,) = net.gradient(X, T, "cross_entropy")
        if actual.shape != expected.shape:
            raise ValueError(
                f"Your gradient must be shaped like W, {expected.shape}, but it is {actual.shape}."
            )
        if not np.isfinite(actual).all():
            warning = "Your gradient gave NaN or infinity, so training has stopped. Does exp overflow?"
        elif np.vdot(actual, expected) < 0:
            warning = "Your gradient leads uphill, so no rate is small enough. Check its sign."
        elif not np.allclose(actual, expected, atol=1e-3):
            warning = "Your gradient is not the gradient of this loss."
        else:
            warning = ""
        self.gradient_warning = warning
        return [actual]

    def _diagnose_training(self) -> str:
        """Return a warning about an incorrect gradient, divergence or oscillation, or "" if there is none."""
        if self.gradient_warning:
            return self.gradient_warning
        if self.run.stopped:
            return DIVERGENCE_MESSAGE
        if (np.diff(self.run.errors[-7:]) > 1e-9).any():
            return "Steps are overshooting the minimum, so the loss oscillates. Lower η."
        return ""

    def draw(self, page: Panel) -> None:
        method = f"batch descent on the mean loss, η = {self.rate:g}"
        page = readouts.footer(page, "softmax outputs", "cross-entropy", method, self.whose)
        left, right = page.columns(420, 454, gap=10, narrow=(33, 34))
        data = self.test if self.unseen else self.training
        net = self.model.unscaled()
        title = f"{'Test' if self.unseen else 'Training'} speakers: click to hear"
        axes = left.axes(*FORMANT_LIMITS_HZ, "first formant F1 (Hz)", "second formant F2 (Hz)", title)
        plane.regions(axes, net, data.colour_indices, spacing=4 if page.page.is_draft else 2)
        plane.examples(axes, data, 6)
        axes.area(move=self._move_probe, click=self._play_vowel)
        axes.handle(self.probe, move=self._move_probe, click=self._play_vowel)
        warning = self._diagnose_training()
        if warning:
            banner = axes.inset(4, 4, 4, axes.height - (71 if page.is_narrow else 52))
            banner.rectangle((0, 0), (banner.width, banner.height), (style.WHITE, 0.92), RED, 1.5)
            banner.inset(8, 4, 4).paragraph(warning, RED, 14)
        upper, lower = right.rows(*((1, 1) if page.is_narrow else (248, 156)), gap=4)
        self._draw_outputs(upper, net([self.probe])[0])
        self._draw_learning_curves(lower, net)

    def _move_probe(self, position: Array) -> None:
        self.set(probe=position.round())

    def _play_vowel(self, position: Array) -> None:
        self._move_probe(position)
        self._play_sound(synthesise_vowel(*self.probe), SAMPLE_RATE)

    def _draw_outputs(self, panel: Panel, y: Array) -> None:
        """Draw one bar per class, which also serves as the legend, and the selected class's logit formula."""
        panel = panel.heading("Posteriors at the probe, ({:.0f}, {:.0f}) Hz".format(*self.probe))
        bar_panel = panel.inset(bottom=42)
        column_count = 2 if panel.is_narrow else 1
        for column, indices in zip(
            bar_panel.columns(*[1] * column_count), np.split(np.arange(10), column_count)
        ):
            self._draw_bars(column, indices.tolist(), y)
        formula = readouts.weighted_sum(self.run.net.weights[0][self.vowel], ["x₁", "x₂"], ".3g")
        name = self.training.classes[self.vowel]
        panel.text((0, bar_panel.height + 12), f"{name}: z = {formula}", CHOSEN, SMALL)
        standardisations = (
            f"x{style.subscript(i)} = (F{i} − {mean:.0f}) / {scale:.0f}"
            for i, mean, scale in zip((1, 2), self.model.mean, self.model.scale)
        )
        panel.text((0, bar_panel.height + 29), ",  ".join(standardisations), GREY, SMALL)

    def _draw_bars(self, panel: Panel, indices: list[int], y: Array) -> None:
        """Draw the outputs of the consecutive classes `indices`. Hovering over one selects it."""
        legend = plane.class_key(self.training)
        first, last = indices[0], indices[-1]
        rows = panel.scaled((0, panel.width), (last + 0.5, first - 0.5))
        if self.vowel in indices:
            rows.rectangle((0, self.vowel - 0.5), (panel.width, self.vowel + 0.5), style.tint(CHOSEN, 0.1))
        for k in indices:
            name, colour, marker = legend[k]
            bar_end = 84 + (panel.width - 126) * y[k]
            rows.points((9, k), colour, 11, marker)
            rows.text((21, k), name)
            rows.rectangle((83, k - 0.35), (bar_end, k + 0.35), colour)
            rows.text((bar_end + 5, k), f"{y[k]:.2f}")
        rows.area(hover=lambda position: self.set(vowel=int(np.clip(position[1] + 0.5, first, last))))

    def _draw_learning_curves(self, panel: Panel, net: Network) -> None:
        legend, series = [], []
        for name, data, losses, colour in (
            ("training", self.training, self.run.errors, TRAINING),
            ("test", self.test, self.test_losses, TEST),
        ):
            error_rate = np.mean(net.forward(data.X).z[0].argmax(axis=1) != data.codes)
            loss_text = number(losses[-1], 2 if losses[-1] < 100 else 0)
            legend.append((f"{name}: {loss_text}, {error_rate:.0%} wrong", colour, "-"))
            series.append((np.arange(len(losses)), losses, colour))
        max_recent_loss = max(self.run.errors[-100:])
        y_max = next((limit for limit in (2.5, 6) if max_recent_loss < limit), 30)
        xlabel = f"epoch (now {self.run.updates})"
        curves.learning(panel.key(legend).inset(right=8), series, (0, y_max), xlabel, "mean loss", span=125)
