"""A classifier of 8×8 handwritten digits: its confusion matrix and its weights."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..._classifier import DEFAULT_DECAY, Classifier
from ..._network import Network
from ..._validation import Array
from ...data import Data, digits
from ...live import Explorer, Seed, Slider, State, Toggle
from ...plots import Panel, confusion, readouts, style
from ...plots.style import BLUE, CHOSEN, GREY, INK, ORANGE, RULE, SMALL, WHITE, number

CLASS_COUNT = 10
MAX_INTENSITY = 16
IMAGE_SIZE = 8
PADDED_IMAGE_SIZE = IMAGE_SIZE + 1  # One white pixel separates adjacent images.
EXTREME_EXAMPLE_COUNT = 7


@cache
def load_digit_split() -> tuple[Data, Data]:
    """Load the digits as a training set and a test set."""
    return digits().odd_and_even()


def _convert_to_rgb(X: Array) -> Array:
    """Convert intensities of shape (n, 64) to colours of shape (n, 64, 3): 0 is white, MAX_INTENSITY black."""
    return np.repeat(1 - X[..., None] / MAX_INTENSITY, 3, axis=-1)


def _draw_image_grid(panel: Panel, images: Array, column_count: int, cell_size: int) -> Panel:
    """Draw `images` of shape (n, 64, 3) in row-major order. Return axes whose coordinates are (column, row)."""
    row_count = math.ceil(len(images) / column_count)
    size = PADDED_IMAGE_SIZE
    cells = np.ones((row_count * column_count, size, size, 3), np.float32)
    cells[: len(images), :IMAGE_SIZE, :IMAGE_SIZE] = images.reshape(-1, IMAGE_SIZE, IMAGE_SIZE, 3)
    mosaic = cells.reshape(row_count, column_count, size, size, 3).swapaxes(1, 2)
    mosaic = mosaic.reshape(row_count * size, column_count * size, 3)
    grid = panel.inset(
        right=panel.width - column_count * cell_size, bottom=panel.height - row_count * cell_size
    )
    grid.image(mosaic[::-1])  # Panel.image draws row 0 at the bottom.

    rows, columns = np.divmod(np.arange(len(images)), column_count)
    corners = np.column_stack([columns, rows])
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * IMAGE_SIZE / PADDED_IMAGE_SIZE
    grid.lines(cell_size * (corners[:, None] + square), RULE, 1)
    return grid.scaled((0, column_count), (row_count, 0))


class _DigitExplorer(Explorer):
    """The controls and the classifier that the digit explorers share."""

    height = 440
    narrow_height = 680

    units = Slider("Hidden units", 1, 40, 24)
    seed = Seed()

    def compute(self) -> Iterator[object]:
        training_set, self.test_set = load_digit_split()
        self.model = Classifier(training_set.X, training_set.labels, self.units, self.seed)
        self.initial_net = self.model.network.copy()
        self.test_inputs = self.model.standardise(self.test_set.X)
        yield None
        yield from self.model.steps()

    def _draw_footer(self, page: Panel) -> Panel:
        return readouts.footer(
            page,
            readouts.describe_network(self.model.network),
            f"cross-entropy + weight decay {DEFAULT_DECAY:g}",
            "L-BFGS",
        )


class Mistakes(_DigitExplorer):
    """The confusion matrix of a network that reads handwritten digits, on a test set. Nearly every count is on
    the diagonal. Beside it are the digits in one square.

    Parameters
    ----------
    units : int
        The number of hidden units, from 1 to 40.
    seed : int
        The seed of the initial weights.
    square : tuple of two ints, optional
        The selected cell, as (true class, predicted class). By default, the most frequent misclassification.
    """

    square = State(None, restart=False)

    def draw(self, page: Panel) -> None:
        left, right = self._draw_footer(page).columns(9, 10, narrow=(8, 5))
        labels = self.test_set.codes
        predictions = self.model.network.forward(self.test_inputs).logits.argmax(axis=1)
        counts = confusion.count_confusions(labels, predictions, CLASS_COUNT)
        correct_count = int(np.sum(labels == predictions))
        accuracy = correct_count / len(labels)
        left = left.heading(f"Test set: {correct_count} of {len(labels)} right, {accuracy:.1%}")
        error_counts = counts * (1 - np.eye(CLASS_COUNT))
        true_class, predicted_class = self.square or divmod(int(error_counts.argmax()), CLASS_COUNT)
        confusion.matrix(
            left.key(confusion.KEY),
            counts,
            [str(k) for k in range(CLASS_COUNT)],
            (true_class, predicted_class),
            lambda row, column: self.set(square=(row, column)),
        )

        examples = self.test_set.X[(labels == true_class) & (predictions == predicted_class)]
        noun = "digit" if len(examples) == 1 else "digits"
        right = right.heading(f"True {true_class}, answer {predicted_class}: {len(examples)} {noun}")
        right = right.paragraph("Point at a square to see its digits.", GREY, SMALL)
        if len(examples) > 0:
            # Use the fewest columns, and so the largest cells, with which all the examples fit.
            for column_count in (3, 4, 5, 7, 10, 12, 16):
                cell_size = int(right.width) // column_count
                if column_count * (right.height // cell_size) >= len(examples):
                    break
            _draw_image_grid(right, _convert_to_rgb(examples), column_count, cell_size)


class DigitWeights(_DigitExplorer):
    """The 64 weights into each hidden unit, drawn as an 8×8 picture. For one unit: its weights into the ten
    outputs, and the test digits that turn it furthest on and off.

    Parameters
    ----------
    units : int
        The number of hidden units, from 1 to 40.
    seed : int
        The seed of the initial weights.
    before : bool
        Whether to display the initial weights instead of the trained weights.
    unit : int
        The index of the selected hidden unit, counted from 0.
    """

    before = Toggle("Before training", False, restart=False)
    unit = State(0, restart=False)

    def draw(self, page: Panel) -> None:
        left, right = self._draw_footer(page).columns(5, 4, gap=24, narrow=(1, 1.1))
        net = self.initial_net if self.before else self.model.network
        j = min(self.unit, self.units - 1)
        self._draw_hidden_weights(left, net.weights[0][:, 1:], j)
        self._draw_unit_details(right, net, j)

    def _draw_hidden_weights(self, panel: Panel, W: Array, selected_index: int) -> None:
        colour_limit = float(np.quantile(np.abs(W), 0.98))
        legend = [
            (f"{number(-colour_limit)} or less", BLUE, "■"),
            ("0", WHITE, "■"),
            (f"{number(colour_limit)} or more", ORANGE, "■"),
        ]
        panel = panel.heading("Hidden units' weights: point at one").key(legend)

        def compute_cell_size(column_count: int) -> int:
            row_count = math.ceil(self.units / column_count)
            return int(min(panel.width / column_count, panel.height / row_count))

        column_count = max(range(1, 9), key=compute_cell_size)
        cell_size = compute_cell_size(column_count)
        grid = _draw_image_grid(panel, style.signed(W / colour_limit), column_count, cell_size)
        row, column = divmod(selected_index, column_count)
        corner = np.array([column, row]) * cell_size + 1
        image_size_px = cell_size * IMAGE_SIZE / PADDED_IMAGE_SIZE
        grid.inset().rectangle(corner, corner + image_size_px - 2, edge=CHOSEN, width=3.5)

        def select_unit(point: Array) -> None:
            self.unit = min(int(point[1]) * column_count + int(point[0]), self.units - 1)

        grid.area(hover=select_unit)

    def _draw_unit_details(self, panel: Panel, net: Network, j: int) -> None:
        hidden_weights, output_weights = net.weights
        panel.text((0, 9), f"Unit {j + 1}, with bias {number(hidden_weights[j, 0])}", CHOSEN, bold=True)
        panel = panel.inset(top=24)
        ascending_indices = (self.test_inputs @ hidden_weights[j, 1:]).argsort()
        for label, indices in (("highest", ascending_indices[::-1]), ("lowest", ascending_indices)):
            panel = panel.paragraph(f"The test digits that give its {label} outputs", size=SMALL)
            images = _convert_to_rgb(self.test_set.X[indices[:EXTREME_EXAMPLE_COUNT]])
            _draw_image_grid(panel, images, EXTREME_EXAMPLE_COUNT, cell_size=54)
            panel = panel.inset(top=58)

        panel = panel.paragraph("Its weights into the outputs", size=SMALL)
        y_max = max(1.0, float(np.ceil(np.abs(output_weights[:, 1:]).max())))
        ticks = {k: str(k) for k in range(CLASS_COUNT)}
        axes = panel.axes((-0.6, 9.6), (-y_max, y_max), "digit", xticks=ticks)
        for k, w in enumerate(output_weights[:, j + 1]):
            axes.rectangle((k - 0.35, 0), (k + 0.35, w), ORANGE if w > 0 else BLUE)
        axes.curve(axes.xlim, 0, INK, 1)
