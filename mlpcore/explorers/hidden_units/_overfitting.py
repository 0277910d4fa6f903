"""Overfitting on the islands distribution, as a function of network width and of training time."""

from collections.abc import Iterator

import numpy as np

from ..._classifier import Classifier
from ..._network import Network
from ..._validation import Array
from ...live import Explorer, Player, Seed, Steps, Toggle
from ...plots import Panel, plane, readouts, style
from ...plots.style import GREY, INDIGO, INK, TEST, TRAINING
from .._fast_logits import compute_error_rate, create_fast_logit_function
from ._problems import (
    DECAYS,
    EPOCH_COUNT,
    ISLANDS,
    ISLANDS_LIMITS,
    compute_bayes_error,
    create_model_logit_function,
    describe_training,
    load_problem,
    trace_bayes_boundary,
)


def compute_test_error(net: Network) -> float:
    """Return the error rate on the islands' test set."""
    _, test = load_problem("islands")
    return compute_error_rate(create_fast_logit_function(net)(test.X), test.codes)


class WidthAndError(Explorer):
    """Training and test error rates against the number of hidden units, for many training sets, with the Bayes error.

    Beside it are the decision boundaries of all the networks of one width.

    Parameters
    ----------
    examples : int
        Size of each training set.
    decay : float
        Weight decay coefficient.
    units : int
        Width of the networks whose boundaries are shown.
    seed : int
        Seed of the training sets and the initial weights.
    """

    WIDTHS = (0, 1, 2, 3, 4, 8, 16, 32, 64)
    RUN_COUNT = 10
    narrow_height = 700

    examples = Steps("Examples", (50, 100, 200, 400, 800), 200)
    decay = Steps("Weight decay", DECAYS, 0)
    units = Steps("Boundaries for", WIDTHS, 64, restart=False)
    seed = Seed()

    def compute(self) -> Iterator[float]:
        # Axis 0 is (training, test). An entry is NaN until its network has been trained.
        self.error_percentages = np.full((2, len(self.WIDTHS), self.RUN_COUNT), np.nan)
        self.boundaries: dict[int, list[Array]] = {width: [] for width in self.WIDTHS}
        yield 0.0
        _, test = load_problem("islands")
        for run_index in range(self.RUN_COUNT):
            seed = self.RUN_COUNT * self.seed + run_index + 2000
            training = ISLANDS.sample(self.examples, seed)
            for width_index, width in enumerate(self.WIDTHS):
                progress = (run_index + width_index / len(self.WIDTHS)) / self.RUN_COUNT
                model = Classifier(training.X, training.labels, width, seed)
                for _ in model.steps(self.decay, EPOCH_COUNT):
                    yield progress
                compute_logits = create_model_logit_function(model)
                self.error_percentages[:, width_index, run_index] = [
                    100 * compute_error_rate(compute_logits(data.X), data.codes) for data in (training, test)
                ]
                yield progress
                self.boundaries[width] += plane.trace_contour(compute_logits, 0, *ISLANDS_LIMITS)

    def draw(self, page: Panel) -> None:
        data_label = f"{self.RUN_COUNT} training sets of {self.examples} examples"
        page = readouts.footer(page, data_label, "tanh, sigmoid", *describe_training(self.decay))
        left, right = page.columns(4, 3, narrow=(1, 1))
        self._draw_error_rates(left)
        right = right.key([(f"each network of {self.units} units", TEST, "-"), ("Bayes boundary", INK, "--")])
        axes = right.axes(*ISLANDS_LIMITS, "x₁", "x₂", equal=True)
        axes.lines(self.boundaries[self.units], (TEST, 0.6), 1.2)
        axes.lines(trace_bayes_boundary(), INK, 2.5, dashed=True)

    def _draw_error_rates(self, panel: Panel) -> None:
        bayes_label = f"Bayes error, {compute_bayes_error():.1%}"
        panel = panel.key(
            [("training", TRAINING, "o"), ("test", TEST, "s"), ("means", GREY, "-"), (bayes_label, INK, "--")]
        )
        indices = np.arange(len(self.WIDTHS))
        ticks = dict(enumerate(map(str, self.WIDTHS)))
        chart = panel.axes(
            (-0.5, indices[-1] + 0.5), (-1.5, 50), "hidden units", "error rate (%)", xticks=ticks
        )
        selected_index = self.WIDTHS.index(self.units)
        chart.rectangle((selected_index - 0.4, -2), (selected_index + 0.4, 50), (style.SKY, 0.18))
        chart.curve(chart.xlim, 100 * compute_bayes_error(), INK, 1.5, dashed=True)
        series_styles = (TRAINING, "o", -0.1), (TEST, "s", 0.1)
        for percentages, (colour, marker, x_offset) in zip(self.error_percentages, series_styles):
            x = indices + x_offset
            points = np.column_stack([x.repeat(self.RUN_COUNT), percentages.ravel()])
            chart.points(points, (colour, 0.5), 7, marker)
            has_result = np.isfinite(percentages[:, 0])
            chart.curve(x[has_result], np.nanmean(percentages[has_result], axis=1), colour, 2.5)
        chart.area(move=lambda position: self.set(units=self.WIDTHS[int(position[0] + 0.5)]))


class EarlyStopping(Player):
    """A wide network being trained, beside its training and validation losses, with the best epoch marked.

    Parameters
    ----------
    decay : float
        Weight decay coefficient.
    rewind : bool
        Whether to show the network with the lowest validation loss instead of the current one.
    seed : int
        Seed of the data and the initial weights.
    """

    speed = 60
    narrow_height = 700

    decay = Steps("Weight decay", DECAYS, 0)
    rewind = Toggle("Show the best epoch", False, restart=False)
    seed = Seed()

    def compute(self) -> Iterator[None]:
        self.training, self.validation = ISLANDS.sample(400, self.seed + 3000).split()
        self.model = Classifier(self.training.X, self.training.labels, 64, self.seed)
        self.training_losses: list[float] = []
        self.validation_losses: list[float] = []
        self.best_epoch = 0
        self._record_epoch()
        yield
        for _ in self.model.steps(self.decay, EPOCH_COUNT):
            self._record_epoch()
            yield

    def _record_epoch(self) -> None:
        """Append the mean losses, and keep the network if its validation loss is the lowest so far."""
        self.current_net = self.model.unscaled()
        for data, losses in (
            (self.training, self.training_losses),
            (self.validation, self.validation_losses),
        ):
            losses.append(self.current_net.error(data.X, data.labels, "cross_entropy") / len(data))
        epoch = len(self.validation_losses) - 1
        if epoch == 0 or self.validation_losses[epoch] < self.validation_losses[self.best_epoch]:
            self.best_net = self.current_net
            self.best_epoch = epoch

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, readouts.describe_network(self.current_net), *describe_training(self.decay)
        )
        left, right = page.columns(1, 1, narrow=(1, 1))
        left = left.heading(f"Best epoch: {self.best_epoch}" if self.rewind else f"Epoch {self.steps}")
        left = left.key([*plane.class_key(self.training), ("Bayes boundary", INK, "--")])
        axes = plane.axes(left, self.training)
        compute_logits = create_fast_logit_function(self.best_net if self.rewind else self.current_net)
        plane.regions(axes, compute_logits, squash="sigmoid", spacing=3.5 if page.page.is_draft else 2)
        plane.examples(axes, self.training)
        axes.lines(trace_bayes_boundary(), INK, 1.5, dashed=True)

        rows = [
            ("now", compute_test_error(self.current_net), TEST),
            (f"at epoch {self.best_epoch}", compute_test_error(self.best_net), TEST),
            ("Bayes error", compute_bayes_error(), INK),
        ]
        below = readouts.bars(right.heading("Test error rate"), rows, 0.6)
        legend = [("training", TRAINING, "-"), ("validation", INDIGO, "-"), ("lowest so far", INDIGO, "D")]
        chart = below.key(legend).axes((0, EPOCH_COUNT), (0, 1.5), "epoch", "mean loss")
        for losses, colour in ((self.training_losses, TRAINING), (self.validation_losses, INDIGO)):
            chart.curve(np.arange(len(losses)), losses, colour, 2.5)
        chart.points((self.best_epoch, self.validation_losses[self.best_epoch]), INDIGO, 13, "D")
