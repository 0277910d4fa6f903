"""The first figure of the course."""

from collections.abc import Iterator

import numpy as np

from .._classifier import initialise_network
from ..data import circles, moons, spirals
from ..live import Choice, Player, Seed, Slider
from ..optimizers import Adam
from ..plots import Panel, plane, readouts, style, units
from .runs import Run

DATA_GENERATORS = {"circles": circles, "moons": moons, "spirals": spirals}
EXAMPLE_COUNT = 200


class FirstNetwork(Player):
    """A small network learning to tell blue points from orange ones, beside a picture of each hidden unit.

    Parameters
    ----------
    units : int
        Number of hidden units.
    data : {"circles", "moons", "spirals"}
        Training set.
    seed : int
        Seed of the initial weights.
    """

    height = 400
    narrow_height = 600
    steps = 150

    units = Slider("Hidden units", 1, 24, 6)
    data = Choice("Data", DATA_GENERATORS)
    seed = Seed()

    def compute(self) -> Iterator[None]:
        self.examples = DATA_GENERATORS[self.data](EXAMPLE_COUNT)
        net = initialise_network(2, [self.units], 2, seed=self.seed)
        self.run = Run(net, self.examples.X, self.examples.labels, "cross_entropy", Adam(0.04), epochs=3000)
        yield
        while self.run.advance():
            yield

    def draw(self, page: Panel) -> None:
        net = self.run.net
        examples = self.examples
        page = readouts.footer(page, readouts.describe_network(net), "cross-entropy", "Adam")
        left, right = page.columns(5, 4, narrow=(2, 1))

        error_count = np.sum((net(examples.X)[:, 0] > 0.5) != examples.labels)
        left = left.heading(f"Epoch {self.steps}: {error_count} of {len(examples)} misclassified")
        axes = plane.axes(left.key(plane.class_key(examples)), examples)
        plane.regions(axes, net, spacing=3)
        plane.examples(axes, examples)

        right = right.heading("The output of each hidden unit")
        right = right.key([("−1", style.BLUE, "■"), ("+1", style.ORANGE, "■")])
        units.gallery(right, axes, lambda X: net.forward(X).y[1], self.units, largest=150)
