"""Vanishing and exploding gradients: the gradient in each layer of a deep network, and its effect on training."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...data import moons
from ...live import Explorer, Seed, Slider, Steps
from ...optimizers import Descent
from ...plots import Panel, curves, readouts
from ...plots.style import GREEN, INDIGO, RED, SMALL, WHITE, WINE, superscript
from ..runs import Run

__all__ = ["Depth", "deep", "gradient_sizes"]


class _SeriesStyle(NamedTuple):
    label: str
    colour: str
    marker: str


DATA = moons(60)
LAYER_WIDTH = 8
LEARNING_RATE = 0.1
EPOCH_COUNT = 200
EPOCHS_PER_FRAME = 4
ACTIVATION_STYLES = {
    "sigmoid": _SeriesStyle("sigmoid", WINE, "o"),
    "tanh": _SeriesStyle("tanh", GREEN, "s"),
    "relu": _SeriesStyle("ReLU", INDIGO, "D"),
}


def deep(depth: int, hidden: str, seed: int, scale: float = 1) -> Network:
    """Create a random network with two inputs, `depth` hidden layers of eight units and a sigmoid output.

    Parameters
    ----------
    depth : int
        The number of hidden layers.
    hidden : str
        The activation function of the hidden units, such as "sigmoid", "tanh" or "relu".
    seed : int
        The seed of the weights.
    scale : float, default 1
        The weights of a unit with d inputs have standard deviation `scale` / √d.

    Returns
    -------
    Network
        The untrained network.
    """
    net = Network.random((2, *[LAYER_WIDTH] * depth, 1), hidden, "sigmoid", seed=seed)
    net.weights = [scale * W for W in net.weights]
    return net


def gradient_sizes(net: Network) -> Array:
    """Compute the root mean square of each layer's gradient of the mean cross-entropy on the two moons.

    Parameters
    ----------
    net : Network
        A network with two inputs and one sigmoid output.

    Returns
    -------
    ndarray of shape (layer_count,)
        One value for each weight matrix, from the first hidden layer to the output layer.
    """
    gradients = net.gradient(DATA.X, DATA.codes, "cross_entropy")
    return np.array([np.sqrt(np.mean(G**2)) for G in gradients]) / len(DATA)


def _format_magnitude(value: float) -> str:
    """Format `value` to two significant figures, in scientific notation if it is outside [0.01, 10)."""
    if value == 0 or 0.01 <= value < 10:
        return f"{value:.2g}"
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}×10{superscript(int(exponent))}"


class Depth(Explorer):
    """Three deep networks with the same starting weights and different hidden units. With sigmoids the
    gradient shrinks at every layer on its way back, and the loss never falls. With tanh or ReLU it does.

    Parameters
    ----------
    depth : int
        The number of hidden layers, from 1 to 12.
    scale : float
        The initial weights of a unit with d inputs have standard deviation `scale` / √d.
    seed : int
        The seed of the initial weights.
    """

    height = 440
    narrow_height = 680
    depth = Slider("Hidden layers", 1, 12, 6)
    scale = Steps("Weight scale", (0.25, 0.5, 1, 2, 4, 8), 1)
    seed = Seed()

    def compute(self) -> Iterator[float]:
        weights = deep(self.depth, "sigmoid", self.seed, self.scale).weights
        nets = [Network(weights, activation, "sigmoid") for activation in ACTIVATION_STYLES]
        self.gradient_magnitudes = [gradient_sizes(net) for net in nets]
        self.runs: list[Run] = []
        yield 0.0
        self.runs = [
            Run(net, DATA.X, DATA.codes, "cross_entropy", Descent(LEARNING_RATE), mean=True) for net in nets
        ]
        for epoch in range(0, EPOCH_COUNT, EPOCHS_PER_FRAME):
            yield epoch / EPOCH_COUNT
            for run in self.runs:
                run.advance(EPOCHS_PER_FRAME)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page,
            f"{LAYER_WIDTH} units a layer, sigmoid output",
            "two moons",
            "cross-entropy",
            f"batch descent on the mean loss, η = {LEARNING_RATE}",
            f"seed {self.seed}",
        )
        left, right = page.key(ACTIVATION_STYLES.values()).columns(1.15, 1, narrow=(1, 1.2))
        top, bottom = right.rows(1.7 if page.is_narrow else 2.3, 1)
        self._draw_gradient_magnitudes(left)
        self._draw_learning_curves(top)
        self._draw_table(bottom)

    def _draw_gradient_magnitudes(self, panel: Panel) -> None:
        layers = np.arange(1, self.depth + 2)
        # The y axis always includes the range from 1e-6 to 0.3.
        y_values = np.concatenate([[1e-6, 0.3], *self.gradient_magnitudes])
        axes = panel.axes(
            (0.5, self.depth + 1.5),
            (y_values[y_values > 0].min() / 3, y_values.max() * 3),
            "layer (the last is the output)",
            "RMS of ∂E/∂w",
            "The gradient at the start",
            ylog=True,
            xticks={l: str(l) for l in layers},
        )
        for magnitudes, style in zip(self.gradient_magnitudes, ACTIVATION_STYLES.values()):
            axes.curve(layers, magnitudes, style.colour, 2.5)
            axes.points(np.column_stack([layers, magnitudes]), style.colour, 10, style.marker)

    def _draw_learning_curves(self, panel: Panel) -> None:
        if not self.runs:
            panel.axes((0, EPOCH_COUNT), (0, 1), "epoch", "mean loss", "Training")
            return
        styles = ACTIVATION_STYLES.values()
        series = [(run.epochs, run.errors, style.colour) for run, style in zip(self.runs, styles)]
        axes = curves.learning(panel, series, (0, 1), ylabel="mean loss", title="Training", span=EPOCH_COUNT)
        diverged_labels = [style.label for run, style in zip(self.runs, styles) if run.stopped]
        if diverged_labels:
            message = f"{', '.join(diverged_labels)} diverged: the weights grew without limit."
            axes.text((4, 0.07), message, RED, SMALL, background=WHITE)

    def _draw_table(self, panel: Panel) -> None:
        styles = ACTIVATION_STYLES.values()
        rows = [("", "first layer", "last layer", "first ÷ last")]
        for magnitudes, style in zip(self.gradient_magnitudes, styles):
            first, last = magnitudes[0], magnitudes[-1]
            ratio = _format_magnitude(first / last) if last else "none"
            rows.append((style.label, _format_magnitude(first), _format_magnitude(last), ratio))
        readouts.table(panel, rows, [style.colour for style in styles], 27, (70, 175, 278, 382))
