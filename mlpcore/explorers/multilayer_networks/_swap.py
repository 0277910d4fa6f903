"""The loss along the line in weight space between two networks that differ by a permutation of units."""

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...live import Explorer, Slider
from ...plots import Panel, readouts
from ...plots.style import CHOSEN, GREEN, GREY, INDIGO, INK, WINE, number

SOLUTION = Network([[[4, 4], [-4, 4]], [[0, 1, -1]]], "sigmoid", "linear")  # a bump from −1 to 1
X = np.linspace(-3, 3, 25)
ALPHA_STEP_COUNT = 50


def swap_hidden_units(net: Network) -> Network:
    """Return an equivalent network with the two hidden units and their output weights exchanged."""
    W1, W2 = net.weights
    return Network([W1[[1, 0]], W2[:, [0, 2, 1]]], net.hidden, net.output)


def interpolate_networks(start: Network, end: Network, alpha: float) -> Network:
    """Return the network with weights (1 − alpha) × start + alpha × end."""
    weights = [(1 - alpha) * A + alpha * B for A, B in zip(start.weights, end.weights)]
    return Network(weights, start.hidden, start.output)


class Swap(Explorer):
    """The loss on the straight line from a perfect network to its copy with two units swapped. It has a hill.

    Parameters
    ----------
    alpha : float
        Interpolation coefficient, from 0 for network A to 1 for network B.
    """

    height = 450
    narrow_height = 680

    alpha = Slider("Fraction α of the way from A to B", 0.0, 1.0, 0.2, 1 / ALPHA_STEP_COUNT, restart=False)

    def compute(self) -> None:
        self.T = SOLUTION(X)
        self.endpoints = SOLUTION, swap_hidden_units(SOLUTION)
        self.alphas = np.linspace(0, 1, ALPHA_STEP_COUNT + 1)
        self.losses = [interpolate_networks(*self.endpoints, alpha).error(X, self.T) for alpha in self.alphas]

    def draw(self, page: Panel) -> None:
        net = interpolate_networks(*self.endpoints, self.alpha)
        page = readouts.footer(
            page, readouts.describe_network(net), f"squared error on {len(X)} examples", "no training"
        )
        above, below = page.rows(*((450, 176) if page.is_narrow else (310, 104)), gap=4)
        left, right = above.columns(1, 1, narrow=(1, 1))
        self._draw_loss_curve(left, net.error(X, self.T))
        self._draw_outputs(right, net)
        self._draw_weight_table(below, net)

    def _draw_loss_curve(self, panel: Panel, loss: float) -> None:
        panel = panel.key([("E", CHOSEN, "-"), ("the most that a convex E could be", INK, "--")])
        ticks = {0: "A", 0.25: "¼", 0.5: "½", 0.75: "¾", 1: "B"}
        title = f"In weight space: E = {number(loss)}"
        chart = panel.axes(
            (-0.03, 1.03), (-0.25, 1.15 * max(self.losses)), "α", "loss E", title, xticks=ticks
        )
        chart.curve((0, 1), (self.losses[0], self.losses[-1]), INK, 2, dashed=True)
        chart.curve(self.alphas, self.losses, CHOSEN, 3)
        chart.handle((self.alpha, loss), ring=CHOSEN, move=self._move_alpha)
        chart.area(move=self._move_alpha)

    def _draw_outputs(self, panel: Panel, net: Network) -> None:
        panel = panel.key(
            [("targets", INK, "o"), ("output", INDIGO, "-"), ("unit 1", GREEN, "-"), ("unit 2", WINE, "--")]
        )
        chart = panel.axes((-3.1, 3.1), (-0.08, 1.12), "x", "y", "What that network computes")
        x = np.linspace(*chart.xlim, 120)
        _, hidden, output = net.layers(x)
        chart.curve(x, hidden[:, 0], GREEN, 3)
        chart.curve(x, hidden[:, 1], WINE, 2.5, dashed=True)
        chart.curve(x, output[:, 0], INDIGO, 3.5)
        chart.points(np.column_stack([X, self.T]), INK, 8)

    def _draw_weight_table(self, panel: Panel, net: Network) -> None:
        unit_headers = ["weight", "to output"]
        rows = [["", "unit 1: bias", *unit_headers, "unit 2: bias", *unit_headers, "output's bias"]]
        start, end = self.endpoints
        for label, row_net in (("A", start), (f"α = {self.alpha:.2f}", net), ("B", end)):
            W1, (w,) = row_net.weights
            rows.append([label, *map(number, (*W1[0], w[1], *W1[1], w[2], w[0]))])
        if panel.is_narrow:
            readouts.table(panel, list(zip(*rows)), pitch=21, places=(110, 190, 290, 370))
        else:
            readouts.table(panel, rows, (GREY, CHOSEN, GREY), places=(90, 220, 300, 390, 540, 620, 710, 860))

    def _move_alpha(self, position: Array) -> None:
        self.set(alpha=position[0])
