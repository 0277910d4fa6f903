"""The vowel training set, and how a network's results on it are measured and drawn."""

from functools import cache

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...data import Data, vowels
from ...live import Explorer, State
from ...plots import Panel, plane
from ...plots.style import INK, SMALL, WHITE
from .._vowel_sound import SAMPLE_RATE, synthesise_vowel

PROBE_HINT = "click a plane to hear that vowel"


@cache
def load_raw_vowels() -> Data:
    """Load the odd-numbered speakers' vowels, with the formants in hertz."""
    return vowels().odd_and_even()[0]


@cache
def load_standardised_vowels(*positive_classes: str) -> Data:
    """Load the odd-numbered speakers' vowels, standardised: `positive_classes` against the rest, or all ten."""
    all_speakers = vowels().against_rest(*positive_classes) if positive_classes else vowels()
    data = all_speakers.odd_and_even()[0]
    X = (data.X - data.X.mean(axis=0)) / data.X.std(axis=0)
    return Data(X, data.labels, ("F1", "F2"), palette=data.palette)


def compute_error_rate(net: Network, data: Data) -> float:
    """Compute the fraction of the examples in `data` that `net` misclassifies."""
    Z = net.forward(data.X).logits
    predictions = Z[:, 0] > 0 if Z.shape[1] == 1 else Z.argmax(axis=1)
    return float(np.mean(predictions != data.codes))


class _VowelExplorer(Explorer):
    """Base class for explorers of formant planes. A click plays the vowel and shows its posteriors."""

    probe = State(None, restart=False)

    def _draw_thumbnail(self, panel: Panel, net: Network, data: Data, stride: int = 4) -> None:
        """Fill `panel` with the decision regions of `net`, without axes."""
        self._draw_plane(panel.scaled(*plane.compute_limits(data.X)), net, data, stride, marker_size=5)

    def _draw_plane(self, axes: Panel, net: Network, data: Data, stride: int, marker_size: float) -> None:
        """Draw the decision regions of `net`, every `stride`-th example of each class, and the probe."""
        plane.regions(axes, net, data.colour_indices, spacing=4.5 if axes.page.is_draft else 2)
        for k, (_, colour, marker) in enumerate(plane.class_key(data)):
            axes.points(data.X[data.codes == k][::stride], colour, marker_size, marker, edge=None)
        # `data` has the same examples as the raw vowels, so two of them determine the conversion to hertz.
        raw_X = load_raw_vowels().X
        scale = (raw_X[-1] - raw_X[0]) / (data.X[-1] - data.X[0])
        offset = raw_X[0] - scale * data.X[0]
        axes.area(click=lambda point: self._play_vowel(offset + scale * point))
        if self.probe is not None:
            point = (self.probe - offset) / scale
            label = _format_posteriors(net([point])[0], data)
            axes.inset().text((axes.width - 4, 10), label, INK, SMALL, "right", background=(WHITE, 0.85))
            axes.points(point, None, 15, edge=WHITE, width=5)
            axes.points(point, None, 15, edge=INK, width=2.2)

    def _play_vowel(self, formants: Array) -> None:
        self.probe = formants.round()
        self._play_sound(synthesise_vowel(*self.probe), SAMPLE_RATE)


def _format_posteriors(y: Array, data: Data) -> str:
    """Format the posterior of class 1 for a single output `y`, or else the two largest posteriors."""
    if len(y) == 1:
        return f"P({data.classes[1]}) = {y[0]:.2f}"
    return ", ".join(f"{data.classes[k]} {y[k]:.2f}" for k in np.argsort(-y)[:2])
