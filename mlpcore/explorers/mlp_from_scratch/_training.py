"""The digit network as it trains: its learning curves and its first layer's weights."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..._validation import Array
from ...live import Given, Player, Seed, Steps, Toggle
from ...plots import Panel, curves, readouts, style
from ._images import WEIGHT_COLOUR_LIMIT, convert_weights_to_rgb, draw_images, list_weight_key
from ._program import (
    BATCH_SIZE,
    COURSE_STAGES,
    EXAMPLES_PER_STEP,
    HIDDEN_UNIT_COUNT,
    LEARNING_RATE,
    compute_scaled_inputs,
    load_subsets,
    train_in_steps,
)

CHANGE_COLOUR_LIMIT = 0.15
MAX_EPOCH_COUNT = 20
STEPS_PER_EPOCH = 25
MEASURED_EXAMPLE_COUNT = 800  # of each subset
MEASURED_STEPS = (
    3,
    6,
    12,
)  # The loss falls fastest at first, so these are measured as well as each epoch's last.


class Training(Player):
    """The digit network trains by minibatch SGD. Its training loss falls towards 0, while its validation loss levels
    off. Beside the curves, the weights of each unit in the first layer are drawn as a 14×14 image.

    Parameters
    ----------
    stages : Stages
        The functions to run, from `select_stages`.
    units : {0, 16, 36, 64}
        The number of hidden units. With 0 the network is logistic regression.
    learning_rate : float
        The learning rate, for the mean loss of a minibatch.
    shuffle : bool
        Whether each epoch has a new random order. Otherwise the examples are sorted by class.
    seed : int
        The seed of the initial weights and of the orders.
    show_change : bool
        Whether the images show the change in the weights since initialisation.
    """

    height = 410
    narrow_height = 600
    steps = 2 * STEPS_PER_EPOCH

    stages = Given(COURSE_STAGES)
    units = Steps("Hidden units", (0, 16, 36, 64), HIDDEN_UNIT_COUNT)
    learning_rate = Steps("Learning rate η", (0.01, 0.05, 0.2, 0.5, 1), LEARNING_RATE)
    shuffle = Toggle("Shuffle", True)
    seed = Seed()
    show_change = Toggle("Subtract the initial weights", True, restart=False)

    def compute(self) -> Iterator[None]:
        self.history: list[tuple[float, ...]] = []
        if self.stages.is_unchecked:  # Raise UnwrittenFunctionError in the constructor, before any display.
            _initial, _updated = islice(train_in_steps(self.stages, 0, LEARNING_RATE, 0, 1), 2)
        run = train_in_steps(
            self.stages, self.units, self.learning_rate, self.seed, MAX_EPOCH_COUNT, self.shuffle
        )
        for step, weights in enumerate(run):
            self.network = weights
            if step == 0:
                self.initial_network = weights
            if step % STEPS_PER_EPOCH == 0 or step in MEASURED_STEPS:
                measurements = (*self._measure_subset(weights, 0), *self._measure_subset(weights, 1))
                self.history.append((step / STEPS_PER_EPOCH, *measurements))
            yield

    def _measure_subset(self, weights: list[Array], index: int) -> tuple[float, float]:
        """Return the mean loss and the error rate."""
        rows = slice(MEASURED_EXAMPLE_COUNT)
        subset, X = load_subsets()[index], compute_scaled_inputs(self.stages)[2][index]
        Z = np.asarray(self.stages.forward(weights, X[rows])[-1])
        return self.stages.compute_loss(Z, subset.T[rows])[0], np.mean(
            Z.argmax(axis=1) != subset.labels[rows]
        )

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page,
            f"SGD, minibatches of {BATCH_SIZE}",
            f"curves from {MEASURED_EXAMPLE_COUNT} examples of each set",
            self.stages.describe_authors(),
        )
        left, right = page.columns(3, 2, narrow=(1, 1))
        epochs, training_losses, training_rates, validation_losses, validation_rates = np.transpose(
            self.history
        )
        best_index = validation_losses.argmin()
        left = left.heading(f"{self.steps * EXAMPLES_PER_STEP // BATCH_SIZE:,} updates").key(
            [
                (f"training: error rate {training_rates[-1]:.1%}", style.TRAINING, "-"),
                (f"validation: error rate {validation_rates[-1]:.1%}", style.TEST, "-"),
            ]
        )
        left = left.key(
            [(f"lowest validation loss: {style.number(validation_losses[best_index], 3)}", style.CHOSEN, "○")]
        )
        series = [(epochs, training_losses, style.TRAINING), (epochs, validation_losses, style.TEST)]
        axes = curves.learning(left, series, (0, 0.8), ylabel="mean loss", span=MAX_EPOCH_COUNT)
        axes.points((epochs[best_index], validation_losses[best_index]), None, 15, edge=style.CHOSEN, width=2)

        right = right.heading(
            ("Weight changes" if self.show_change else "Weights")
            + (" of each hidden unit" if self.units else " of outputs 0 to 9")
        )
        W = self.network[0] - self.initial_network[0] if self.show_change else self.network[0]
        limit = CHANGE_COLOUR_LIMIT if self.show_change and self.units else WEIGHT_COLOUR_LIMIT
        column_count = int(np.sqrt(self.units)) or 4
        if page.is_narrow:
            column_count = {0: 5, 16: 6, 36: 9, 64: 11}[self.units]
        draw_images(right.key(list_weight_key(limit)), convert_weights_to_rgb(W, limit), column_count)
