"""Galleries of digits: a sample of the training set, and a network's mistakes on the test set."""

from collections.abc import Iterator

import numpy as np

from ...activations import softmax
from ...live import Explorer, Seed, State, button
from ...plots import Panel, confusion, readouts
from ...plots.style import GREY, SMALL
from ._images import convert_ink_to_rgb, draw_images, outline_cell
from ._program import CLASS_COUNT, INPUT_SIZE, _TrainedNetworkExplorer, load_subsets

SAMPLE_ROW_COUNT = 6
MAX_MISTAKE_COUNT = 12


class Digits(Explorer):
    """Sixty handwritten digits from MNIST, six of each class. One is enlarged, at its original 28×28 pixels and at
    the 14×14 that the network receives.

    Parameters
    ----------
    seed : int
        The seed that selects the digits.
    selected : int
        The index of the enlarged digit, counted row by row from 0.
    """

    height = 380
    narrow_height = 470

    seed = Seed(label="Other digits")
    selected = State(23, restart=False)

    def compute(self) -> None:
        self.training_set = load_subsets()[0]
        rng = np.random.default_rng(self.seed)
        columns = [np.flatnonzero(self.training_set.labels == k) for k in range(CLASS_COUNT)]
        self.rows = np.column_stack(
            [rng.choice(rows, SAMPLE_ROW_COUNT, replace=False) for rows in columns]
        ).ravel()

    def draw(self, page: Panel) -> None:
        gallery, detail = page.columns(7, 3, gap=8, narrow=(4, 3))
        images = convert_ink_to_rgb(self.training_set.images[self.rows])
        grid = draw_images(gallery.heading("Training examples: point at one"), images, CLASS_COUNT)
        outline_cell(grid, self.selected)
        grid.area(hover=lambda point: self.set(selected=int(point[1]) * CLASS_COUNT + int(point[0])))
        original, reduced = detail.columns(1, 1) if page.is_narrow else detail.rows(1, 1)
        draw_images(original.heading("28×28 pixels"), images[[self.selected]])
        inputs = self.training_set.X[self.rows[self.selected]].reshape(1, INPUT_SIZE, INPUT_SIZE)
        draw_images(reduced.heading("14×14 = 196 inputs"), convert_ink_to_rgb(inputs))


class WorstMistakes(_TrainedNetworkExplorer):
    """The confusion matrix of the digit network on the test set, with nearly every count on the diagonal. Beside it
    are the misclassified digits with the highest loss.

    Parameters
    ----------
    weights : list of ndarray, optional
        A trained network with 196 inputs and 10 outputs. By default the explorer trains one.
    stages : Stages
        The functions to run, from `select_stages`.
    cell : tuple of two ints, optional
        The cell whose digits are shown, as (true class, predicted class). By default, all mistakes are ranked.
    """

    narrow_height = 680

    cell = State(None, restart=False)

    @button("All mistakes")
    def clear_selection(self) -> None:
        """Show the mistakes of every class."""
        self.cell = None

    def compute(self) -> Iterator[float | None]:
        for step, progress in enumerate(super().compute()):
            if step == 0:
                self._classify_test_set()
            yield progress
        self._classify_test_set()

    def _classify_test_set(self) -> None:
        self.posteriors = softmax(np.asarray(self.stages.forward(self.network, self.inputs[2])[-1]))

    def draw(self, page: Panel) -> None:
        left, right = readouts.footer(page, *self._describe_network()).columns(1, 1, narrow=(8, 5))
        test_set = load_subsets()[2]
        labels, predictions = test_set.labels, self.posteriors.argmax(axis=1)
        is_shown = labels != predictions
        confusion.matrix(
            left.heading(f"Test set: {is_shown.sum()} of {len(labels):,} misclassified").key(confusion.KEY),
            confusion.count_confusions(labels, predictions, CLASS_COUNT),
            [str(k) for k in range(CLASS_COUNT)],
            self.cell,
            lambda row, column: self.set(cell=(row, column)),
        )
        title = "The mistakes with the highest loss"
        if self.cell:
            is_shown = (labels == self.cell[0]) & (predictions == self.cell[1])
            title = f"True {self.cell[0]}, predicted {self.cell[1]}: {is_shown.sum()} in all"
        right = right.heading(title).paragraph(
            "True → predicted, and the prediction's posterior", GREY, SMALL
        )
        rows = np.flatnonzero(is_shown)
        rows = rows[self.posteriors[rows, labels[rows]].argsort(kind="stable")][:MAX_MISTAKE_COUNT]
        column_count = 6 if page.is_narrow else 4
        bands = right.rows(*[1] * (MAX_MISTAKE_COUNT // column_count), gap=4)
        slots = [slot for band in bands for slot in band.columns(*[1] * column_count, gap=6)]
        for row, slot in zip(rows, slots):
            image = draw_images(slot.inset(bottom=34), convert_ink_to_rgb(test_set.images[[row]]))
            x, y = image.width / 2, image.height
            slot.text(
                (x, y + 10), f"{labels[row]} → {predictions[row]}", size=SMALL, align="centre", bold=True
            )
            slot.text((x, y + 26), f"{self.posteriors[row].max():.2f}", GREY, SMALL, "centre")
