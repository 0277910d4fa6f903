"""Real vowels under synthetic priors.

The rare words and the contexts were fixed before any network was trained on them. Do not tune them.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..._classifier import DEFAULT_DECAY, Classifier
from ..._validation import Array, get_by_name
from ...activations import softmax
from ...data import Data, vowels
from ...live import Choice, Explorer, Seed, State, Steps
from ...plots import Panel, plane, readouts, style
from ...plots.style import GREY, INK, SMALL
from .._fast_logits import create_fast_logit_function
from .._posterior_probe import add_probe
from ._common import CORRECTED_COLOUR, RAW_COLOUR

RARE_WORDS = ("hid", "had", "hawed", "who'd", "heard")  # every second word of Peterson and Barney's list
CONTEXTS: dict[str, dict[str, int]] = {  # the relative frequency of each word; an unlisted word has 1
    "She ___ it": {"had": 18, "heard": 15, "hid": 10},
    "Cover your ___": {"head": 30, "hood": 8, "hod": 5},
    "We must ___": {"heed": 25, "head": 17},
    "The man ___": {"who'd": 15, "had": 12, "heard": 8, "hid": 6, "hawed": 4},
    "no context": {},
}
METHOD_COLOURS = {"raw": RAW_COLOUR, "only multiplied": style.INDIGO, "divided, multiplied": CORRECTED_COLOUR}
AXIS_LIMITS_HZ = (150, 1350), (400, 3750)
SAMPLE_SIZE = 5000
PLOTTED_POINT_COUNT = 250


def unbalanced(data: Data, kept: int = 8, seed: int = 0) -> Data:
    """Subsample the five rare words.

    Parameters
    ----------
    data : Data
        Vowels, labelled by word.
    kept : int
        The number of randomly chosen examples to keep of each rare word.
    seed : int

    Returns
    -------
    Data
    """
    rng = np.random.default_rng(seed)
    dropped_indices = [rng.permutation(np.flatnonzero(data.labels == word))[kept:] for word in RARE_WORDS]
    return data[np.delete(np.arange(len(data)), np.concatenate(dropped_indices))]


def context_prior(context: str, words: Array) -> Array:
    """Compute P′(word | context).

    Parameters
    ----------
    context : str
        A key of `CONTEXTS`.
    words : ndarray of shape (class_count,)

    Returns
    -------
    ndarray of shape (class_count,)
        Probabilities that sum to 1.
    """
    frequencies = get_by_name(CONTEXTS, context, "context")
    weights = np.array([frequencies.get(word, 1) for word in words])
    return weights / weights.sum()


def spoken(data: Data, prior: Array, n: int = SAMPLE_SIZE, seed: int = 0) -> Array:
    """Sample rows with replacement: a word from `prior`, and then one of its recordings uniformly.

    Parameters
    ----------
    data : Data
    prior : ndarray of shape (class_count,)
    n : int
        The sample size.
    seed : int

    Returns
    -------
    ndarray of shape (n,)
        Row indices of `data`, in increasing order.
    """
    row_probabilities = (prior / np.bincount(data.codes))[data.codes]
    row_counts = np.random.default_rng(seed).multinomial(n, row_probabilities)
    return np.repeat(np.arange(len(data)), row_counts)


class Speech(Explorer):
    """The regions of ten vowels under a context's prior, with the error rate of the raw outputs, of the outputs
    only multiplied by that prior, and of the outputs divided by the training prior and then multiplied.

    Parameters
    ----------
    context : str
        A key of `CONTEXTS`.
    method : {"raw", "only multiplied", "divided, multiplied"}
        The correction whose decision regions are drawn.
    kept : int
        The number of training examples of each rare word.
    seed : int
    probe : (F1, F2)
        The input, in hertz, whose outputs are tabulated.
    """

    height = 440
    narrow_height = 740
    context = Choice("Context", CONTEXTS, restart=False)
    method = Choice("Regions", METHOD_COLOURS, "divided, multiplied", restart=False)
    kept = Steps("Examples of each rare word", (2, 4, 8, 19, 38, 76), 8)
    seed = Seed()
    probe = State((660.0, 1900.0), restart=False)

    @cached_property
    def _split(self) -> tuple[Data, Data]:
        return vowels().odd_and_even()

    def compute(self) -> Iterator[object]:
        balanced, self.test = self._split
        training = unbalanced(balanced, self.kept, self.seed)
        self.training_priors = np.bincount(training.codes) / len(training)
        self.model = Classifier(training.X, training.labels, 8, self.seed)
        yield None
        yield from self.model.steps()

    def _compute_bias_shifts(self, new_priors: Array) -> dict[str, Array]:
        """Return what each method adds to the logits: 0, log P′(k), and log P′(k) − log P(k)."""
        factors = np.ones_like(new_priors), new_priors, new_priors / self.training_priors
        return dict(zip(METHOD_COLOURS, np.log(factors)))

    def draw(self, page: Panel) -> None:
        objective = f"cross-entropy + weight decay {DEFAULT_DECAY:g}"
        page = readouts.footer(
            page, "2-8-10, tanh, softmax", objective, "L-BFGS", "real vowels, synthetic priors"
        )
        left, right = page.columns(420, 448, narrow=(33, 35))
        new_priors = context_prior(self.context, self.test.classes)
        shifts = self._compute_bias_shifts(new_priors)
        compute_logits = create_fast_logit_function(self.model.network, self.model.mean, self.model.scale)
        sample_indices = spoken(self.test, new_priors, seed=self.seed)

        left = left.heading(f"Unseen speakers: {self.context}").paragraph(
            "Click to hear a vowel.", size=SMALL
        )
        axes = left.axes(*AXIS_LIMITS_HZ, "F1 (Hz)", "F2 (Hz)")
        shift = shifts[self.method]
        spacing = 4 if page.page.is_draft else 2
        plane.regions(
            axes,
            lambda X: compute_logits(X) + shift,
            self.test.colour_indices,
            squash="softmax",
            spacing=spacing,
        )
        plotted_indices = sample_indices[:: SAMPLE_SIZE // PLOTTED_POINT_COUNT]
        for k, colour_index in enumerate(self.test.colour_indices):
            X = self.test.X[plotted_indices[self.test.codes[plotted_indices] == k]]
            axes.points(X, style.colour(colour_index), 7, style.marker(colour_index), width=0.5)
        add_probe(axes, self.test, self.probe, lambda point: self.set(probe=point.round()), self._play_sound)

        logits = compute_logits(self.test.X)
        error_rates = [
            float(((logits + shifts[name]).argmax(axis=1) != self.test.codes)[sample_indices].mean())
            for name in shifts
        ]
        right = right.heading(f"Error rate on {SAMPLE_SIZE:,} words in this context")
        bars = list(zip(METHOD_COLOURS, error_rates, METHOD_COLOURS.values()))
        below = readouts.bars(right, bars, max(0.7, *error_rates))
        (probe_logits,) = compute_logits(np.array([self.probe]))
        probe_outputs = softmax(probe_logits), softmax(probe_logits + shift)
        self._draw_table(below.inset(top=4), [self.training_priors, new_priors, *probe_outputs])

    def _draw_table(self, panel: Panel, columns: list[Array]) -> None:
        """Tabulate the training priors, the context's priors, and the raw and corrected outputs."""
        column_edges = [fraction * panel.width for fraction in (0.33, 0.49, 0.63, 0.99)]
        row_height = 20 if panel.is_narrow else 25
        maxima = [column.max() for column in columns]
        panel.text((0.34 * panel.width, 8), "prior in", GREY, SMALL, "centre")
        panel.text((0.77 * panel.width, 8), "output at the probe", GREY, SMALL, "centre")
        for x, name in zip(column_edges, ("training", "context", "raw", self.method)):
            panel.text((x, 26), name, GREY, SMALL, "right")
        panel.line([(0, 37), (panel.width, 37)], style.RULE, 1)
        for k, (word, colour_index) in enumerate(zip(self.test.classes.tolist(), self.test.colour_indices)):
            y = 52 + row_height * k
            panel.points((6, y), style.colour(colour_index), 11, style.marker(colour_index))
            panel.text((18, y), word)
            for x, column, maximum in zip(column_edges, columns, maxima):
                if column[k] >= 0.005:
                    is_large = bool(column[k] > 0.5 * maximum)
                    panel.text(
                        (x, y), f"{column[k]:.2f}", INK if is_large else GREY, align="right", bold=is_large
                    )
