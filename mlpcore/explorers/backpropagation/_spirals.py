"""Training on the spirals data set with the student's backward pass."""

from collections.abc import Iterator

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...data import spirals
from ...exercises.backpropagation import select_backward_function
from ...live import Given, Player, Seed, Slider
from ...optimizers import Adam
from ...plots import Panel, curves, plane, readouts
from ...plots.style import GREEN, INK, RED, number
from ..runs import Run

DATA = spirals(300)
LAYER_WIDTH = 16
LEARNING_RATE = 0.02
EPOCH_COUNT = 600
EPOCHS_PER_STEP = 2


def _compute_library_gradients(weights: list[Array], Y: list[Array], T: Array) -> list[Array]:
    return Network(weights, "tanh", "sigmoid").gradient(Y[0], T, "cross_entropy")


class Spirals(Player):
    """A network of tanh units learns two interlocking spirals. Beside it are the falling loss, and a table
    that holds each layer's gradient against the library's.

    Parameters
    ----------
    depth : int
        The number of hidden layers, from 1 to 3.
    seed : int
        The seed of the initial weights.
    backward : callable, optional
        A function `backward(weights, Y, T)` that returns one gradient for each weight matrix.
        By default, the exercise's solution is used.
    steps : int
        The number of steps already taken. A step is two epochs.
    """

    height = 440
    narrow_height = 740
    speed = 60
    steps = 75
    depth = Slider("Hidden layers", 1, 3, 2)
    seed = Seed()
    backward = Given()

    def compute(self) -> Iterator[None]:
        layer_sizes = (2, *[LAYER_WIDTH] * self.depth, 1)
        initial_net = Network.random(layer_sizes, "tanh", "sigmoid", seed=self.seed)
        X, T, _ = initial_net.check_task(DATA.X, DATA.codes, "cross_entropy")
        backward, self.function_description = select_backward_function(
            self.backward, _compute_library_gradients, initial_net, X, T
        )

        def compute_gradient(net: Network, X: Array, T: Array) -> list[Array]:
            if backward is _compute_library_gradients:  # Avoids a second forward pass.
                return net.gradient(X, T, "cross_entropy")
            return [np.asarray(G, float) for G in backward(net.weights, net.forward(X).y, T)]

        trace = initial_net.trace(X, T, "cross_entropy")
        actual, expected = backward(initial_net.weights, trace.y, T), trace.gradient
        self.gradient_matches = [np.allclose(G, expected_G) for G, expected_G in zip(actual, expected)]
        self.run = Run(
            initial_net,
            X,
            T,
            "cross_entropy",
            Adam(LEARNING_RATE),
            mean=True,
            gradient=compute_gradient,
            epochs=EPOCH_COUNT,
        )
        yield
        while self.run.advance(EPOCHS_PER_STEP):
            yield

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page,
            readouts.describe_network(self.run.net),
            "cross-entropy",
            f"Adam, η = {LEARNING_RATE}",
            f"seed {self.seed}",
        )
        left, right = page.columns(1, 1.05, narrow=(1, 1.25))
        axes = plane.axes(left.key([*plane.class_key(DATA), ("boundary", INK, "-")]), DATA)
        plane.regions(axes, self.run.net, spacing=4 if page.page.is_draft else 2)
        plane.examples(axes, DATA)
        top, bottom = right.rows(1.1 if page.is_narrow else 1.6, 1)
        self._draw_learning_curve(top)
        self._draw_gradient_table(bottom.inset(left=10))

    def _draw_learning_curve(self, panel: Panel) -> None:
        run = self.run
        predictions = run.net(DATA.X)[:, 0] >= 0.5
        error_count = np.count_nonzero(predictions != DATA.codes)
        title = f"Epoch {run.updates}: loss {number(run.errors[-1], 3)}, {error_count} wrong"
        series = [(run.epochs, run.errors, GREEN)]
        axes = curves.learning(panel, series, (0, 0.9), ylabel="mean loss", title=title, span=EPOCH_COUNT / 4)
        if run.stopped == "diverged":
            axes.inset(8, 6).paragraph("Stopped: the gradient is huge, or not a number.", RED)

    def _draw_gradient_table(self, panel: Panel) -> None:
        panel = panel.paragraph(f"Using {self.function_description}")
        rows = [("layer", "weights", "first gradient")]
        for l, (W, is_match) in enumerate(zip(self.run.net.weights, self.gradient_matches), start=1):
            verdict = "as the library's" if is_match else "not the library's"
            rows.append((str(l), f"{W.shape[0]} × {W.shape[1]}", verdict))
        readouts.marked_table(panel, rows, np.logical_not(self.gradient_matches), 24, (50, 160, 330, 365))
