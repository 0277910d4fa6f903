"""The data and the training settings of the lesson's program, for explorers that are not given its results."""

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...data import mnist
from ...exercises._stages import Stages
from ...live import Explorer, Given
from ._library_stages import COURSE_STAGES

CLASS_COUNT = 10
IMAGE_SIZE = 28
INPUT_SIZE = 14
INPUT_COUNT = INPUT_SIZE**2
MAX_INTENSITY = 255
HIDDEN_UNIT_COUNT = 64
LEARNING_RATE = 0.2
BATCH_SIZE = 32
DEFAULT_EPOCH_COUNT = 6
EXAMPLES_PER_STEP = 4 * BATCH_SIZE


class Subset(NamedTuple):
    """Images of shape (n, 28, 28), their unscaled inputs of shape (n, 196), labels and one-hot targets."""

    images: Array
    X: Array
    labels: Array
    T: Array


def downsample_images(images: Array) -> Array:
    """Average each 2×2 block of `images`, of shape (n, 28, 28), and return an array of shape (n, 196)."""
    rows = np.add(images[:, ::2], images[:, 1::2], dtype=float)
    return (rows[:, :, ::2] + rows[:, :, 1::2]).reshape(-1, INPUT_COUNT) / 4


@cache
def load_subsets() -> tuple[Subset, ...]:
    """Load the training, validation and test sets, split as in the lesson."""
    data = mnist()
    images = data.X.astype(np.uint8).reshape(-1, IMAGE_SIZE, IMAGE_SIZE)
    order = np.random.default_rng(0).permutation(len(images))
    return tuple(
        Subset(
            images[rows],
            downsample_images(images[rows]),
            data.labels[rows],
            np.eye(CLASS_COUNT)[data.labels[rows]],
        )
        for rows in np.split(order, [3200, 4000])
    )


@lru_cache(maxsize=2)
def compute_scaled_inputs(stages: Stages) -> tuple[Array, float, list[Array]]:
    """Return the training set's mean and standard deviation, and the scaled inputs of the three subsets."""
    mean, deviation = stages.compute_scaling(load_subsets()[0].X)
    return mean, deviation, [(subset.X - mean) / deviation for subset in load_subsets()]


def compute_gradients(stages: Stages, weights: list[Array], X: Array, T: Array) -> list[Array]:
    Y = stages.forward(weights, X)
    return stages.backward(weights, Y, stages.compute_loss(Y[-1], T)[1])


def train_in_steps(
    stages: Stages,
    unit_count: int,
    learning_rate: float,
    seed: int,
    epoch_count: int,
    is_shuffled: bool = True,
) -> Iterator[list[Array]]:
    """Yield the initial weights, and then the weights after every EXAMPLES_PER_STEP examples."""
    training_set, X = load_subsets()[0], compute_scaled_inputs(stages)[2][0]
    rng = np.random.default_rng(seed)
    hidden_sizes = [unit_count] if unit_count else []
    weights = stages.initialise_weights([INPUT_COUNT, *hidden_sizes, CLASS_COUNT], rng)
    yield weights
    for _ in range(epoch_count):
        order = rng.permutation(len(X)) if is_shuffled else training_set.labels.argsort(kind="stable")
        for rows in order.reshape(-1, EXAMPLES_PER_STEP):
            weights = stages.train_epoch(
                weights,
                X[rows],
                training_set.T[rows],
                np.arange(len(rows)),
                partial(compute_gradients, stages),
                learning_rate,
                BATCH_SIZE,
            )
            yield weights


class _TrainedNetworkExplorer(Explorer):
    """Shows the network that it is given. If it is given no weights, it trains some."""

    weights = Given()
    stages = Given(COURSE_STAGES)

    def compute(self) -> Iterator[float | None]:
        self.mean, self.deviation, self.inputs = compute_scaled_inputs(self.stages)
        if self.weights is not None:
            self.network = _check_weights(self.weights)
            return
        step_count = DEFAULT_EPOCH_COUNT * len(self.inputs[0]) // EXAMPLES_PER_STEP
        run = train_in_steps(self.stages, HIDDEN_UNIT_COUNT, LEARNING_RATE, 0, DEFAULT_EPOCH_COUNT)
        for step, weights in enumerate(run):
            self.network = weights
            yield step / step_count

    def _describe_network(self) -> tuple[str, str]:
        sizes = "-".join(map(str, [INPUT_COUNT, *map(len, self.network)]))
        return f"{sizes} network", self.stages.describe_authors()


def _check_weights(weights: list[Array]) -> list[Array]:
    matrices = Network(weights).weights
    sizes = (matrices[0].shape[1] - 1, len(matrices[-1]))
    if sizes != (INPUT_COUNT, CLASS_COUNT):
        raise ValueError(
            f"weights must have {INPUT_COUNT} inputs and {CLASS_COUNT} outputs, not {sizes[0]} and {sizes[1]}."
        )
    return matrices
