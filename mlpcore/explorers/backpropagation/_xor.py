"""XOR learnt by back-propagation: one training run in detail, and the results for a hundred seeds."""

from collections.abc import Iterator

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...live import Choice, Explorer, Player, Slider, State
from ...optimizers import Descent
from ...plots import Panel, curves, plane, readouts, units
from ...plots.style import (
    BLUE,
    CHOSEN,
    GREEN,
    GREY,
    INDIGO,
    INK,
    NORMAL,
    ORANGE,
    PINK,
    RED,
    RULE,
    SKY,
    SMALL,
    number,
    subscript,
    tint,
)
from ...thresholds import corners
from ..runs import Run

X = corners(2)
T = np.array([[0.0], [1.0], [1.0], [0.0]])
LEARNING_RATE = 1
INITIAL_WEIGHT_STD = 0.5
INITIALISATIONS = ("random", "equal", "zero")
EPOCH_COUNT = 1000
EPOCHS_PER_STEP = 5
EPOCHS_PER_ENSEMBLE_FRAME = 10
RESIDUAL_TOLERANCE = 0.1
GRID_SIZE = 10
SEED_COUNT = GRID_SIZE**2

INPUT_LIMITS = (-0.5, 1.5)
INPUT_TICKS = {0: "0", 1: "1"}
LOSS_LIMITS = (0, 3.6)
UNIT_COLOURS = (GREEN, INDIGO, PINK, SKY)
FOOTER_ITEMS = ("cross-entropy", f"batch descent, η = {LEARNING_RATE}")
LEGEND = [
    *plane.TARGET_KEY[:2],
    (f"|y − t| ≥ {RESIDUAL_TOLERANCE}", RED, "○"),
    ("y near 0", tint(BLUE, 0.4), "■"),
    ("y near 1", tint(ORANGE, 0.4), "■"),
]


def _initialise_network(hidden_count: int, initialisation: str, seed: int) -> Network:
    """Create a network whose weights are random, all equal to the first random weight, or all zero."""
    net = Network.random((2, hidden_count, 1), "sigmoid", "sigmoid", INITIAL_WEIGHT_STD, seed)
    if initialisation != "random":
        value = net.weights[0][0, 0] if initialisation == "equal" else 0
        net.weights = [np.full_like(W, value) for W in net.weights]
    return net


def _find_large_residuals(net: Network) -> Array:
    """Return a mask of shape (4, output_count) that is true where |y − t| ≥ RESIDUAL_TOLERANCE."""
    return np.abs(net(X) - T) >= RESIDUAL_TOLERANCE


def has_learnt_xor(net: Network) -> Array:
    """Return, for each output unit, whether all four residuals are below RESIDUAL_TOLERANCE."""
    return ~_find_large_residuals(net).any(axis=0)


def _draw_input_plane(panel: Panel, net: Network, title: str) -> Panel:
    """Draw the network's output, each hidden unit's line z = 0 and the targets. Return the axes."""
    axes = panel.axes(
        INPUT_LIMITS, INPUT_LIMITS, "x₁", "x₂", title, equal=True, xticks=INPUT_TICKS, yticks=INPUT_TICKS
    )
    plane.field(axes, lambda points: 2 * net(points) - 1, 0.4)
    axes.inset().rectangle((0, 0), (axes.width, axes.height), edge=RULE)
    for j, w in enumerate(net.weights[0]):
        # The line width decreases with j, so that coincident lines all stay visible.
        plane.unit_lines(axes, w, UNIT_COLOURS[j], 5 - 1.1 * j, dashed=j == 1)
    plane.targets(axes, X, T[:, 0], _find_large_residuals(net)[:, 0])
    return axes


def _draw_weighted_sums(panel: Panel, net: Network, line_height: int = 23) -> None:
    """Draw the formula of each unit's z, with a sample of each hidden unit's line colour."""
    size = SMALL if panel.is_narrow else NORMAL
    for j, w in enumerate(net.weights[0]):
        y = (j + 0.55) * line_height
        panel.line([(4, y), (22, y)], UNIT_COLOURS[j], 4)
        panel.text((28, y), f"z{subscript(j + 1)} = {readouts.weighted_sum(w, ['x₁', 'x₂'])}", size=size)
    hidden_symbols = [f"y{subscript(j + 1)}" for j in range(net.sizes[1])]
    output_formula = f"output z = {readouts.weighted_sum(net.weights[1][0], hidden_symbols)}"
    panel.inset(4, 3 + line_height * len(hidden_symbols)).paragraph(output_formula, size=size)


def _draw_output_table(panel: Panel, net: Network) -> None:
    rows = [("x", "t", "output")]
    for (x1, x2), t, y in zip(X, T[:, 0], net(X)[:, 0]):
        rows.append((f"{x1:.0f}, {x2:.0f}", f"{t:.0f}", number(y, 3)))
    colours = [RED if is_large else INK for is_large in _find_large_residuals(net)[:, 0]]
    readouts.table(panel, rows, colours, 26, (40, 62, 122) if panel.is_narrow else (55, 88, 150))


class LearningXor(Player):
    """A small network trains on XOR. Its hidden units' lines are drawn over its output, beside the curve of
    its loss, its four outputs and its weights.

    Parameters
    ----------
    hidden : int
        The number of hidden units, from 2 to 4.
    start : {"random", "equal", "zero"}
        How the weights are initialised.
    seed : int
        The seed of the initial weights, from 0 to 99.
    steps : int
        The number of steps already taken. A step is five epochs.
    """

    height = 440
    narrow_height = 740
    speed = 60
    steps = 60
    hidden = Slider("Hidden units", 2, 4, 2)
    start = Choice("Initial weights", INITIALISATIONS)
    seed = Slider("Seed", 0, SEED_COUNT - 1, 0)

    def compute(self) -> Iterator[None]:
        initial_net = _initialise_network(self.hidden, self.start, self.seed)
        self.run = Run(initial_net, X, T, "cross_entropy", Descent(LEARNING_RATE))
        yield
        while self.run.updates < EPOCH_COUNT:
            self.run.advance(EPOCHS_PER_STEP)
            yield

    def draw(self, page: Panel) -> None:
        run = self.run
        page = readouts.footer(
            page, readouts.describe_network(run.net), *FOOTER_ITEMS, f"{self.start} start, seed {self.seed}"
        )
        unit_legend = [(f"z{subscript(j + 1)} = 0", UNIT_COLOURS[j], "-") for j in range(self.hidden)]
        left, right = page.key([*LEGEND, *unit_legend]).columns(1, 1.25, narrow=(1, 1.15))
        _draw_input_plane(left, run.net, "Hidden lines and output")
        top, bottom = right.rows(1.1 if page.is_narrow else 1.4, 1)
        title = f"Epoch {run.updates}: E = {number(run.errors[-1], 3)}"
        curves.learning(
            top, [(run.epochs, run.errors, INK)], LOSS_LIMITS, ylabel="loss E", title=title, span=EPOCH_COUNT
        )
        output_panel, weight_panel = bottom.columns(1, 1.9)
        _draw_output_table(output_panel, run.net)
        _draw_weighted_sums(weight_panel, run.net)


class Ensemble:
    """Networks of equal shape, stored as one wide network so that a single pass trains them all.

    The output weights are block diagonal and the loss is a sum over the outputs, so each member gets
    the gradient that it would get alone. `ensemble[index]` reads or writes one member.
    """

    def __init__(self, member_count: int, hidden_count: int) -> None:
        self.hidden_count = hidden_count
        block_diagonal = np.repeat(np.eye(member_count), hidden_count, axis=1)
        self.trainable_indices = np.insert(block_diagonal, 0, 1, axis=1).nonzero()  # Column 0 is the bias.
        total_hidden_count = member_count * hidden_count
        weights = [np.zeros((total_hidden_count, 3)), np.zeros((member_count, 1 + total_hidden_count))]
        self.net = Network(weights, "sigmoid", "sigmoid")
        self.task = self.net.check_task(X, np.tile(T, member_count), "cross_entropy")

    def _get_member_indices(self, index: int) -> tuple[slice, list[int]]:
        """Return a member's rows in the hidden weights and its columns in the output weights."""
        start = index * self.hidden_count
        stop = start + self.hidden_count
        return slice(start, stop), [0, *range(1 + start, 1 + stop)]

    def __setitem__(self, index: int, member: Network) -> None:
        rows, columns = self._get_member_indices(index)
        self.net.weights[0][rows] = member.weights[0]
        self.net.weights[1][index, columns] = member.weights[1][0]

    def __getitem__(self, index: int) -> Network:
        rows, columns = self._get_member_indices(index)
        weights = [self.net.weights[0][rows], self.net.weights[1][index, columns][None]]
        return Network(weights, "sigmoid", "sigmoid")

    def train_epochs(self, epoch_count: int) -> None:
        """Train every member by batch gradient descent for `epoch_count` epochs."""
        trainable = self.trainable_indices
        for _ in range(epoch_count):
            hidden_gradient, output_gradient = self.net.backpropagate(*self.task).gradient
            self.net.weights[0] -= LEARNING_RATE * hidden_gradient
            self.net.weights[1][trainable] -= LEARNING_RATE * output_gradient[trainable]


class HundredSeeds(Explorer):
    """What a hundred networks make of XOR, each from its own starting weights. Most have learnt it, with a
    band along one diagonal or the other. The few in red frames are stuck, and one of those is enlarged.

    Parameters
    ----------
    hidden : int
        The number of hidden units, from 2 to 4.
    start : {"random", "equal", "zero"}
        How the weights are initialised.
    chosen : int
        The seed of the enlarged network, from 0 to 99.
    """

    height = 450
    narrow_height = 820
    hidden = Slider("Hidden units", 2, 4, 2)
    start = Choice("Initial weights", INITIALISATIONS)
    chosen = State(8, restart=False)

    def compute(self) -> Iterator[float]:
        self.ensemble = Ensemble(SEED_COUNT, self.hidden)
        self.epoch = 0
        for seed in range(SEED_COUNT):
            if seed % 10 == 0:
                yield 0.0
            self.ensemble[seed] = _initialise_network(self.hidden, self.start, seed)
        while self.epoch < EPOCH_COUNT:
            self.ensemble.train_epochs(EPOCHS_PER_ENSEMBLE_FRAME)
            self.epoch += EPOCHS_PER_ENSEMBLE_FRAME
            yield self.epoch / EPOCH_COUNT

    def draw(self, page: Panel) -> None:
        net = self.ensemble[self.chosen]
        page = readouts.footer(page, readouts.describe_network(net), *FOOTER_ITEMS, f"{self.start} start")
        left, right = page.key(LEGEND).columns(1, 1.05, narrow=(1, 1.05))
        title = f"Seed {self.chosen}: E = {number(net.error(X, T, 'cross_entropy'), 3)}"
        line_height = 20
        formula_height = line_height * self.hidden + (46 if page.is_narrow else 26)
        formula_indent = 0 if page.is_narrow else {2: 90, 3: 40, 4: 0}[self.hidden]
        axes = _draw_input_plane(right.inset(right=30, bottom=formula_height), net, title)
        formula_panel = right.inset(left=formula_indent, top=right.height - formula_height)
        _draw_weighted_sums(formula_panel, net, line_height)
        self._draw_thumbnails(left, axes)

    def _draw_thumbnails(self, panel: Panel, input_axes: Panel) -> None:
        has_learnt = has_learnt_xor(self.ensemble.net)
        panel = panel.heading(f"Epoch {self.epoch}: {has_learnt.sum()} of {SEED_COUNT} have learnt XOR")
        cell_size = int(panel.height // GRID_SIZE)
        side = GRID_SIZE * cell_size
        grid = panel.inset(left=30, right=panel.width - 30 - side, bottom=panel.height - side)
        units.gallery(grid, input_axes, lambda points: 2 * self.ensemble.net(points) - 1, SEED_COUNT)

        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (cell_size - 4) + 2
        outlines = [
            square + cell_size * np.array([column, row]) for row, column in np.ndindex(GRID_SIZE, GRID_SIZE)
        ]
        grid.lines([outlines[seed] for seed in np.flatnonzero(~has_learnt)], RED, 2.5)
        outward_offsets = 2.5 * np.sign(square[:4] - cell_size / 2)
        grid.polygon(outlines[self.chosen][:4] + outward_offsets, edge=CHOSEN, width=3)
        for row in range(GRID_SIZE):
            panel.text((24, (row + 0.5) * cell_size), str(GRID_SIZE * row), GREY, SMALL, "right")

        def select_seed(point: Array) -> None:
            column, row = point[0] // cell_size, point[1] // cell_size
            self.chosen = int(row * GRID_SIZE + column)

        grid.area(hover=select_seed)
