"""Lesson 3's threshold networks, with each step function replaced by a sigmoid."""

import numpy as np

from ... import regions
from ..._network import Network
from ..._validation import Array
from ...activations import sigmoid, step
from ...live import Choice, Explorer, State, Steps
from ...plots import Panel, plane, readouts, style
from ...plots.style import CHOSEN, GREY, INDIGO, INK
from ..decision_regions._builder import SHAPES, VIEW


def convert_to_sigmoids(net: Network, steepness: float) -> Network:
    """Replace a threshold network's steps with sigmoids, and multiply every weight by `steepness`."""
    W1, *later_weights = net.weights
    W1 = W1 / np.hypot(W1[:, 1], W1[:, 2])[:, None]  # normalised so that z is the distance from the line
    return Network([steepness * W for W in (W1, *later_weights)], "sigmoid", "sigmoid")


class Steepness(Explorer):
    """One of lesson 3's threshold networks with sigmoids for steps. The steeper they are, the sharper its region.

    Parameters
    ----------
    steepness : int
        Factor that multiplies every weight.
    shape : str
        Name of the polygonal region.
    level : float
        Value of x₂ at which the cross-section is taken.
    """

    height = 440
    narrow_height = 680

    steepness = Steps("Steepness s", (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 30, 50, 100), 6, restart=False)
    shape = Choice("Shape", SHAPES)
    level = State(-1.2, restart=False)

    def compute(self) -> None:
        self.threshold_net = regions.from_polygons(SHAPES[self.shape])

    def draw(self, page: Panel) -> None:
        s = self.steepness
        sigmoid_net = convert_to_sigmoids(self.threshold_net, s)
        page = readouts.footer(
            page, readouts.describe_network(sigmoid_net), f"lesson 3's weights × {s}", "no training"
        )
        legend = [
            *[(f"y = {k}", style.tint(style.colour(k), plane.SHADE), "■") for k in (0, 1)],
            ("y = ½", INK, "-"),
            ("with steps", GREY, "--"),
            ("with sigmoids", INDIGO, "-"),
            ("the slice: drag it", CHOSEN, "-"),
        ]
        left, right = page.key(legend).columns(1, 1, narrow=(1, 1.05))
        axes = left.axes(VIEW, VIEW, "x₁", "x₂", equal=True)
        plane.regions(axes, sigmoid_net)
        axes.lines([[*vertices, vertices[0]] for vertices in SHAPES[self.shape]], GREY, 1.5, dashed=True)
        axes.curve(VIEW, self.level, CHOSEN, 2)
        axes.handle((4.5, self.level), ring=CHOSEN, move=self._move_slice)
        axes.handle((0, self.level), self._move_slice, along=[(x, self.level) for x in VIEW], ring=None)

        above, below = right.rows(1, 1)
        ticks = {0: "0", 0.5: "½", 1: "1"}
        z = np.linspace(-1, 1, 201)
        chart = above.axes((-1, 1), (-0.08, 1.08), "z", "output", f"Each unit: σ({s}z)", yticks=ticks)
        chart.curve(z, step(z), GREY, 1.5, dashed=True)
        chart.curve(z, sigmoid(s * z), INDIGO, 3)

        title = f"The network, along x₂ = {style.number(self.level, 1)}"
        chart = below.axes(VIEW, (-0.08, 1.08), "x₁", "y", title, yticks=ticks)
        x1 = np.linspace(*VIEW, 300)
        X = np.column_stack([x1, np.full_like(x1, self.level)])
        chart.curve(x1, self.threshold_net(X)[:, 0], GREY, 1.5, dashed=True)
        chart.curve(x1, sigmoid_net(X)[:, 0], INDIGO, 3)

    def _move_slice(self, position: Array) -> None:
        self.set(level=position[1].round(1).clip(-4.8, 4.8))
