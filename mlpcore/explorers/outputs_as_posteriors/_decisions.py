"""Calibration, misclassification costs and rejection, on the vowels of unseen speakers."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..._classifier import DEFAULT_DECAY, Classifier, one_hot
from ..._fitting import fit
from ..._model import Model
from ..._validation import Array
from ...data import Data, vowels
from ...exercises.outputs_as_posteriors import check
from ...live import Explorer, Given, Seed, Slider, State, Steps
from ...plots import Panel, plane, readouts, style
from ...plots.style import BLUE, CHOSEN, GREY, INK, ORANGE, RED, RULE, SMALL, TEST, TRAINING
from .._posterior_probe import CAPTION_HEIGHT, add_probe, draw_posteriors
from ._common import UNIT_TICKS

BIN_EDGES = np.array([0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1])
MAX_EPOCH_COUNT = 300
REJECTION_THRESHOLDS = np.linspace(0, 0.95, 39)


def _draw_footer(page: Panel, model: Model, decay: float, *details: str) -> Panel:
    architecture = readouts.describe_network(model.network)
    return readouts.footer(page, architecture, f"cross-entropy, decay {decay:g}", "L-BFGS", *details)


def _assign_bins(y: Array) -> Array:
    return BIN_EDGES[1:-1].searchsorted(y, "right")


def _compute_bin_means(outputs: Array, targets: Array, bins: Array) -> tuple[Array, Array]:
    _, indices, counts = np.unique(bins, return_inverse=True, return_counts=True)
    return np.bincount(indices, outputs) / counts, np.bincount(indices, targets) / counts


class Reliability(Explorer):
    """A reliability diagram for ten vowels: outputs of about the same size are grouped, and each group's mean
    output is plotted against how often that vowel was the one spoken. Calibrated outputs lie on the diagonal.

    Parameters
    ----------
    units : int
        The number of hidden units.
    decay : float
        The weight decay coefficient.
    seed : int
    reliability : callable, optional
        Your solution to the exercise `reliability`.
    """

    narrow_height = 660

    units = Steps("Hidden units", (0, 2, 4, 8, 16, 32), 8)
    decay = Steps("Weight decay", (0, 0.01, 0.1, 1, 10, 30), DEFAULT_DECAY)
    seed = Seed()
    reliability = Given()

    @cached_property
    def _split(self) -> tuple[Data, Data]:
        return vowels().odd_and_even()

    def compute(self) -> Iterator[object]:
        self._compute_reliability, self.function_description = check["reliability"].stand_in(
            self.reliability, _compute_bin_means
        )
        self.training, self.test = self._split
        self.model = Classifier(self.training.X, self.training.codes, self.units, self.seed)
        self.training_curve: Array | None = None
        self._evaluate_test_set()
        yield None
        for step in self.model.steps(self.decay, MAX_EPOCH_COUNT):
            if step.stopped or step.epochs % 10 == 1:
                self._evaluate_test_set()
                self.training_curve = self._compute_curve(
                    self.model.predict_proba(self.training.X), self.training
                )
            yield step.epochs / MAX_EPOCH_COUNT

    def _compute_curve(self, Y: Array, data: Data) -> Array:
        """Return a row of (mean output, observed frequency) for each non-empty bin."""
        y, t = Y.ravel(), one_hot(data.labels).ravel()
        return np.column_stack([*self._compute_reliability(y, t, _assign_bins(y))])

    def _evaluate_test_set(self) -> None:
        Y = self.model.predict_proba(self.test.X)
        self.test_curve = self._compute_curve(Y, self.test)
        self.bin_counts = np.bincount(_assign_bins(Y.ravel()), minlength=len(BIN_EDGES) - 1)
        self.error_rate = np.mean(Y.argmax(axis=1) != self.test.codes)

    def draw(self, page: Panel) -> None:
        left, right = _draw_footer(page, self.model, self.decay).columns(1, 1, narrow=(7, 5.6))
        left = left.key(
            [("unseen speakers", TEST, "s"), ("training speakers", TRAINING, "o"), ("calibrated", INK, "--")]
        )
        limits = (-0.03, 1.03)
        chart = left.axes(
            limits,
            limits,
            "mean output",
            "observed frequency",
            equal=True,
            xticks=UNIT_TICKS,
            yticks=UNIT_TICKS,
        )
        chart.curve((0, 1), (0, 1), INK, 1.5, dashed=True)
        if self.training_curve is not None:
            chart.line(self.training_curve, TRAINING, 1.5)
            chart.points(self.training_curve, TRAINING, 9, "o")
        chart.line(self.test_curve, TEST, 3)
        chart.points(self.test_curve, TEST, 11, "s")

        rows = [["outputs from", "count", "mean", "frequency"]]
        curve_points = iter(self.test_curve)
        for (low, high), count in zip(pairwise(BIN_EDGES), self.bin_counts):
            point = next(curve_points, ()) if count else ()
            cells = [style.number(value) for value in point] or ["–", "–"]
            rows.append([f"{low:.2f} to {high:.2f}", f"{count:,}", *cells])
        right = right.heading(f"Unseen speakers: {len(self.test)} vowels × 10 outputs")
        column_edges = [fraction * right.width for fraction in (0.28, 0.5, 0.69, 0.96)]
        below = readouts.table(right, rows, pitch=22 if page.is_narrow else 34, places=column_edges)
        below = below.inset(top=10).paragraph(f"Error rate of the largest output: {self.error_rate:.0%}")
        if self.reliability:
            below.paragraph(f"Drawn by {self.function_description}.", GREY, SMALL)


class Costs(Explorer):
    """The expected costs of answering "hud" and "not hud" cross at a threshold that falls as a miss gets dearer.
    The region in which the same network answers "hud" grows to match.

    Parameters
    ----------
    miss : float
        The cost of a false negative. A false positive costs 1.
    probe : (F1, F2)
        The input, in hertz, whose posteriors are shown.
    """

    narrow_height = 740

    miss = Steps("Cost of missing a hud", (0.1, 0.2, 0.5, 1, 2, 4, 9, 19, 49), 9, restart=False)
    probe = State((620.0, 1500.0), restart=False)

    def compute(self) -> None:
        training, self.test = vowels().against_rest("hud").odd_and_even()
        self.model = fit(training, progress=False)
        self.network = self.model.unscaled()
        self.y = self.network(self.test.X)[:, 0]
        self.equal_cost_boundary = plane.trace_contour(
            plane.create_logit_function(self.network), 0, *plane.compute_limits(self.test.X)
        )

    def _evaluate_threshold(self, threshold: float) -> tuple[int, int, float]:
        """Return the numbers of false negatives and false positives on the test set, and their total cost."""
        is_predicted = self.y > threshold
        is_positive = self.test.codes == 1
        false_negative_count = int((is_positive & ~is_predicted).sum())
        false_positive_count = int((is_predicted & ~is_positive).sum())
        return (
            false_negative_count,
            false_positive_count,
            self.miss * false_negative_count + false_positive_count,
        )

    def draw(self, page: Panel) -> None:
        left, right = _draw_footer(page, self.model, DEFAULT_DECAY, "trained once").columns(
            1, 1, narrow=(1, 1)
        )
        threshold = 1 / (1 + self.miss)
        legend = [(f"y = {threshold:.2f}", CHOSEN, "-"), ("y = 0.50", INK, "--")]
        left = left.heading("Unseen speakers").key(plane.class_key(self.test) + legend)
        draw_posteriors(left, self.test, self.model.predict_proba([self.probe])[0])
        axes = plane.axes(left.inset(top=CAPTION_HEIGHT), self.test)
        plane.examples(axes, self.test, 6)
        plane.contours(axes, plane.create_logit_function(self.network), -np.log(self.miss), CHOSEN, 3)
        axes.lines(self.equal_cost_boundary, INK, 1.5, dashed=True)
        add_probe(axes, self.test, self.probe, lambda point: self.set(probe=point.round()), self._play_sound)

        top, bottom = right.rows(3, 1)
        top = top.key(
            [(f'say "not hud": {self.miss:g} × y', BLUE, "-"), ('say "hud": 1 × (1 − y)', ORANGE, "-")]
        )
        chart = top.axes(
            (0, 1), (0, 1.5), "output y = P(hud | x)", "expected cost", 'Say "hud" in the shaded part'
        )
        chart.rectangle((threshold, 0), (1, 2), (ORANGE, 0.15))
        chart.curve((0, 1), (0, self.miss), BLUE, 3)
        chart.curve((0, 1), (1, 0), ORANGE, 3)
        chart.curve(threshold, chart.ylim, CHOSEN, 3)
        rows = [["threshold", "misses", "false alarms", "total cost"]]
        for row_threshold in (0.5, threshold):
            cells = [f"{value:,g}" for value in self._evaluate_threshold(row_threshold)]
            rows.append([f"{row_threshold:.2f}", *cells])
        readouts.table(
            bottom,
            rows,
            [INK, CHOSEN],
            places=[fraction * bottom.width for fraction in (0.22, 0.43, 0.73, 0.98)],
        )


class Rejection(Explorer):
    """Ten vowels, with the doubtful borders between their regions left blank. As more vowels are rejected the
    error rate on the rest falls, much as the network's own outputs forecast.

    Parameters
    ----------
    least : float
        The rejection threshold. An example is rejected if its largest output is below this.
    probe : (F1, F2)
        The input, in hertz, whose posteriors are shown.
    """

    narrow_height = 750

    least = Slider("Rejection threshold", 0.3, 0.95, 0.7, 0.05, restart=False)
    probe = State((1150.0, 3200.0), restart=False)

    def compute(self) -> None:
        training, self.test = vowels().odd_and_even()
        self.model = fit(training, progress=False)
        Y = self.model.predict_proba(self.test.X)
        self.confidences = Y.max(axis=1)
        self.is_misclassified = Y.argmax(axis=1) != self.test.codes
        self.tradeoff_percentages = 100 * np.array(
            [self._evaluate_threshold(threshold) for threshold in REJECTION_THRESHOLDS]
        )
        self.class_medians = [np.median(training.X[training.codes == k], axis=0) for k in range(Y.shape[1])]
        self.draft_map = self._compute_confidence_map(70)
        self.fine_map = self._compute_confidence_map(260)

    def _compute_confidence_map(self, resolution: int) -> tuple[Array, Array]:
        """Return the largest output at each grid point, and the colour of its class."""
        x1, x2 = np.meshgrid(
            *(np.linspace(*limits, resolution) for limits in plane.compute_limits(self.test.X))
        )
        Y = self.model.predict_proba(np.column_stack([x1.ravel(), x2.ravel()])).reshape(
            resolution, resolution, -1
        )
        class_colours = np.array(
            [style.tint(style.colour(index), plane.SHADE) for index in self.test.colour_indices], np.float32
        )
        return Y.max(axis=2, keepdims=True), class_colours[Y.argmax(axis=2)]

    def _evaluate_threshold(self, threshold: float) -> tuple[float, float, float]:
        """Return the rejection rate, and the actual and the predicted error rate of the accepted examples."""
        is_accepted = self.confidences >= threshold
        return (
            1 - is_accepted.mean(),
            self.is_misclassified[is_accepted].mean(),
            1 - self.confidences[is_accepted].mean(),
        )

    def draw(self, page: Panel) -> None:
        left, right = _draw_footer(page, self.model, DEFAULT_DECAY, "trained once").columns(
            1, 1, narrow=(8, 5)
        )
        left = left.key(
            [("right", INK, "o"), ("wrong", RED, "X"), ("rejected, in the blank gaps", RULE, "o")]
        )
        draw_posteriors(left, self.test, self.model.predict_proba([self.probe])[0])
        axes = left.inset(top=CAPTION_HEIGHT).axes(*plane.compute_limits(self.test.X), *self.test.features)
        confidences, colours = self.draft_map if page.page.is_draft else self.fine_map
        axes.image(np.where(confidences >= self.least, colours, np.float32(1)), smooth=True)
        is_accepted = self.confidences >= self.least
        axes.points(self.test.X[~is_accepted], RULE, 5, edge=None)
        axes.points(self.test.X[is_accepted & ~self.is_misclassified], INK, 3.5, edge=None)
        axes.points(self.test.X[is_accepted & self.is_misclassified], RED, 9, "X")
        for median, name in zip(self.class_medians, self.test.classes):
            axes.text(median, name, size=SMALL, align="centre", background=(style.WHITE, 0.7))
        add_probe(axes, self.test, self.probe, lambda point: self.set(probe=point.round()), self._play_sound)

        rejection_rate, error_rate, predicted_error_rate = self._evaluate_threshold(self.least)
        right = right.key(
            [
                ("unseen speakers", TEST, "-"),
                (f"forecast by the outputs: {predicted_error_rate:.0%}", GREY, "--"),
            ]
        )
        title = f"{rejection_rate:.0%} rejected; error rate {error_rate:.0%}"
        chart = right.axes((-2, 85), (0, 25), "rejected (%)", "error rate on the rest (%)", title)
        rejected, actual, predicted = self.tradeoff_percentages.T
        chart.line(np.column_stack([rejected, predicted]), GREY, 2, dashed=True)
        chart.line(np.column_stack([rejected, actual]), TEST, 3)
        chart.points((100 * rejection_rate, 100 * error_rate), TEST, 14)
