"""Two choices made before training: the scale of the inputs, and the scale of the initial weights."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._classifier import one_hot
from ..._network import Network
from ..._validation import Array
from ...data import Data
from ...live import Seed, Slider, Steps
from ...optimizers import Descent
from ...plots import Panel, plane, readouts
from ...plots.style import GREEN, GREY, INDIGO, RED, SMALL, number
from ..runs import Run
from ._comparison import create_log_grid, create_log_ticks, draw_coloured_heading, draw_timeline
from ._vowels import (
    PROBE_HINT,
    _VowelExplorer,
    compute_error_rate,
    load_raw_vowels,
    load_standardised_vowels,
)

EPOCH_COUNT = 200

# The settings of StartingWeights.
LAYER_SIZES = (2, 12, 12, 12, 12, 1)
LEARNING_RATE = 0.2
BIN_COUNT = 15
COLUMN_WIDTHS = (110, 460, 290)


class Hertz(_VowelExplorer):
    """One softmax layer learns ten vowels twice, each time at its best rate. Given hertz, its regions are wedges
    that miss most of the vowels. Given standardised inputs, it finds them.

    Parameters
    ----------
    time : int
        The epoch at which the networks are displayed, from 0 to 200.
    raw : float
        The learning rate for inputs in hertz.
    scaled : float
        The learning rate for standardised inputs.
    probe : tuple of two floats, optional
        The formants F1 and F2, in hertz, at which the posteriors are shown.
    """

    height = 440
    narrow_height = 760

    time = Slider("Epochs", 0, EPOCH_COUNT, EPOCH_COUNT, step=2, restart=False)
    raw = Steps("η for hertz", create_log_grid(1e-7, 1e-3), 5e-6)
    scaled = Steps("η for standardised", create_log_grid(0.01, 100), 10)

    def compute(self) -> Iterator[None]:
        self.datasets = (load_raw_vowels(), load_standardised_vowels())
        initial_net = Network([np.zeros((10, 3))])
        self.runs = [
            Run(initial_net, data.X, one_hot(data.codes), "cross_entropy", Descent(rate), mean=True)
            for data, rate in zip(self.datasets, (self.raw, self.scaled))
        ]
        for _ in range(EPOCH_COUNT):
            yield
            for run in self.runs:
                run.advance()

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page,
            readouts.describe_network(self.runs[0].net),
            "mean cross-entropy",
            "batch descent from zero weights",
            PROBE_HINT,
        )
        page = page.key(plane.class_key(load_standardised_vowels()))
        *panels, right = page.inset(top=4).columns(9, 9, 7, gap=6, narrow=(5, 5, 3))
        styles = (("Hertz", INDIGO), ("Standardised", GREEN))
        series = []
        for panel, run, data, (label, colour) in zip(panels, self.runs, self.datasets, styles):
            self._draw_run(panel, run, data, label, colour)
            series.append((run.epochs, run.errors, colour))
        draw_timeline(
            right,
            series,
            current_time=self.time,
            end_time=EPOCH_COUNT,
            on_seek=lambda time: self.set(time=time),
            ylim=(0.5, 10),
            xlabel="epochs",
            ylabel="loss E/N",
            yticks=create_log_ticks(0.5, 10),
        )

    def _draw_run(self, panel: Panel, run: Run, data: Data, label: str, colour: str) -> None:
        epoch = min(self.time, len(run.path) - 1)
        net = run.at(epoch)
        loss = run.errors[epoch]
        panel = draw_coloured_heading(panel, f"{label}: {compute_error_rate(net, data):.0%} wrong", colour)
        if loss > 1.1 * min(run.errors[: epoch + 1]):
            panel.text((0, 8), f"E/N = {number(loss)}: the steps overshoot", RED, SMALL)
        else:
            panel.text((0, 8), f"E/N = {number(loss)}", GREY, SMALL)
        axes = panel.inset(top=14).axes(*plane.compute_limits(data.X), *data.features)
        self._draw_plane(axes, net, data, stride=3, marker_size=6)


class ActivationSummary(NamedTuple):
    """The histogram of a tanh layer's outputs from −1 to 1, and the mean of the derivative 1 − y²."""

    bin_counts: Array
    mean_derivative: float


def _summarise_activations(Y: Array) -> ActivationSummary:
    y = Y.ravel()
    bin_indices = np.minimum((y + 1) * (BIN_COUNT / 2), BIN_COUNT - 1).astype(int)
    return ActivationSummary(np.bincount(bin_indices, minlength=BIN_COUNT), 1 - float(y @ y) / len(y))


def _draw_histogram(panel: Panel, summary: ActivationSummary) -> None:
    counts = summary.bin_counts
    axes = panel.inset(bottom=22).scaled((0, BIN_COUNT), (0, 1.08 * counts.max()))
    outline = np.column_stack([np.arange(BIN_COUNT + 1).repeat(2), [0, *counts.repeat(2), 0]])
    axes.polygon(outline, INDIGO, INDIGO, 1.5)  # The polygon's edge also serves as the x axis.
    caption = f"mean φ′ {summary.mean_derivative:.2f}"
    panel.text((panel.width / 2, panel.height - 12), caption, GREY, SMALL, "centre")


class StartingWeights(_VowelExplorer):
    """A network with four hidden layers, started with weights that are too small, about right and too large.
    Histograms show each layer's outputs fading to 0, staying spread out, and saturating at ±1. Beside them is
    what each network goes on to learn.

    Parameters
    ----------
    factor : float
        The standard deviation 1/√d, for a unit with d inputs, is divided and multiplied by this factor.
    time : int
        The epoch at which the trained networks are displayed, from 0 to 200.
    seed : int
        The seed of the initial weights.
    probe : tuple of two floats, optional
        The formants F1 and F2, in hertz, at which the posteriors are shown.
    """

    height = 440
    narrow_height = 760

    factor = Steps("Smaller and larger by", (1.5, 2, 3, 5, 10, 20, 50), 20)
    time = Slider("Epochs", 0, EPOCH_COUNT, EPOCH_COUNT, step=2, restart=False)
    seed = Seed()

    def compute(self) -> Iterator[None]:
        self.data = load_standardised_vowels("heed", "hod")
        X, T = self.data.X, self.data.codes
        self.runs: list[Run] = []
        self.initial_nets = []
        self.activation_summaries = []
        for gain in (1 / self.factor, 1, self.factor):
            weight_stds = [gain / input_count**0.5 for input_count in LAYER_SIZES[:-1]]
            net = Network.random(LAYER_SIZES, "tanh", "sigmoid", weight_stds, self.seed)
            self.initial_nets.append(net)
            hidden_outputs = net.forward(X[::4]).y[1:-1]
            self.activation_summaries.append([_summarise_activations(Y) for Y in hidden_outputs])
        for net in self.initial_nets:
            yield
            self.runs.append(Run(net, X, T, "cross_entropy", Descent(LEARNING_RATE), mean=True))
        for _ in range(EPOCH_COUNT):
            for run in self.runs:
                yield
                run.advance()

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page,
            readouts.describe_network(self.initial_nets[0]),
            "mean cross-entropy",
            f"batch descent, η = {LEARNING_RATE}",
            PROBE_HINT,
        )
        if page.is_narrow:
            page.heading("Layers 1 to 4 before training, −1 to 1").paragraph(
                f"Below them: the decision regions after {self.time} epochs", size=SMALL
            ).key(plane.class_key(self.data))
        else:
            _, middle, right = page.columns(*COLUMN_WIDTHS, gap=12)
            middle = middle.heading("Hidden outputs before training, from −1 to 1")
            for l, panel in enumerate(middle.columns(1, 1, 1, 1, gap=12), start=1):
                panel.text((panel.width / 2, 9), f"layer {l}", size=SMALL, align="centre")
            right.heading(f"After {self.time} epochs").key(plane.class_key(self.data))

        labels = (("Small", f"÷ {self.factor:g}"), ("Matched", ""), ("Large", f"× {self.factor:g}"))
        rows = page.inset(top=70 if page.is_narrow else 46).rows(1, 1, 1)
        for index, (row, (title, scaling)) in enumerate(zip(rows, labels)):
            if page.is_narrow:
                middle, right = row.heading(f"{title}: s = 1/√d {scaling}").rows(2, 3, gap=0)
            else:
                left, middle, right = row.columns(*COLUMN_WIDTHS, gap=12)
                left.inset(top=28).heading(title).paragraph(f"s = 1/√d {scaling}", size=SMALL)
            for panel, summary in zip(middle.columns(1, 1, 1, 1, gap=12), self.activation_summaries[index]):
                _draw_histogram(panel, summary)
            self._draw_run(right, index)

    def _draw_run(self, panel: Panel, index: int) -> None:
        net = self.initial_nets[index]
        if index < len(self.runs):  # The first frame precedes the creation of the runs.
            run = self.runs[index]
            epoch = min(self.time, len(run.path) - 1)
            net = run.at(epoch)
            caption = f"E/N = {number(run.errors[epoch])}\n{compute_error_rate(net, self.data):.0%} wrong"
            panel.inset(left=panel.width - 98, top=34).paragraph(caption, size=SMALL, bold=True)
        self._draw_thumbnail(panel.inset(right=104), net, self.data, stride=6)
