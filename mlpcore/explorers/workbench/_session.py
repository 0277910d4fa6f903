"""A training run that advances in steps of bounded cost, records checkpoints, and can resume from one."""

from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._model import Model
from ..._network import Network
from ..._training import train
from ..._validation import Array
from ...data import Data
from ...optimizers import LBFGS
from ._problem import MAX_SAMPLE_SIZE, Problem

MAX_UPDATES_PER_STEP = 25
MAX_EXAMPLES_PER_STEP = 500  # unless a single batch is larger
MAX_SINGLE_PRECISION_WEIGHT = 100
MAX_DOUBLE_PRECISION_WEIGHT_COUNT = 2000  # a larger network trains in float32, which is twice as fast
MAX_CHECKPOINT_COUNT = 200  # past this, every second checkpoint is discarded


class Hyperparameters(NamedTuple):
    """The settings that can change during a run. `l1` and `l2` are relative to the mean loss."""

    rate: float
    batch_size: int | None
    l1: float
    l2: float


class Checkpoint(NamedTuple):
    """The state of the run after `epochs` epochs, with the mean loss on each set."""

    epochs: float
    network: Network
    losses: dict[str, float]
    hyperparameters: Hyperparameters | None  # of the step that led here
    optimizer: Any
    shuffle_state: Any  # of the generator, before it shuffled the current epoch
    used_row_count: int  # in the current epoch


class Evaluation(NamedTuple):
    """The mean loss on a sample, with its outputs and targets, each of shape (example_count, output_count)."""

    loss: float
    Y: Array
    T: Array


def convert_to_single_precision(network: Network) -> Network:
    """Return a float32 copy for display, whose forward pass is several times faster, unless it could overflow."""
    if max(np.abs(W).max() for W in network.weights) > MAX_SINGLE_PRECISION_WEIGHT:
        return network
    converted = copy(network)
    converted.weights = [W.astype(np.float32) for W in network.weights]
    return converted


class TrainingSession:
    """Trains `model` on `problem`. Weight matrices are replaced, never modified, so checkpoints share them."""

    def __init__(
        self, problem: Problem, model: Model, loss: str, optimizer: Any, seed: int, training_data: Data
    ) -> None:
        self.problem = problem
        self.model = model
        self.loss = loss
        self.optimizer = optimizer
        self.training_data = training_data
        self.epochs = 0.0
        self.diverged = False
        self._rng = np.random.default_rng(seed)
        self._shuffle_state = self._rng.bit_generator.state
        self._order: Array | None = None  # of the rows in the current epoch
        self._used_row_count = 0
        self._step_count = 0
        self._checkpoint_interval = 1
        self._samples: dict[str, tuple[Data, Array, Array, Any]] = {}
        self._latest_evaluation: Any = (None, None, {})
        self.checkpoints = [self._create_checkpoint(None)]

    def run_step(self, training_data: Data, hyperparameters: Hyperparameters) -> None:
        """Train on the next rows of the epoch."""
        self.optimizer.rate, batch_size, l1, l2 = hyperparameters
        is_exhausted = self._used_row_count >= len(training_data) or batch_size is None
        if training_data is not self.training_data or is_exhausted:
            self.training_data, self._order, self._used_row_count = training_data, None, 0
        if self._order is None:
            self._shuffle_rows()
        assert self._order is not None
        if batch_size is None:
            row_count = len(training_data)
        else:
            row_count = batch_size * max(1, min(MAX_UPDATES_PER_STEP, MAX_EXAMPLES_PER_STEP // batch_size))
        indices = self._order[self._used_row_count :][:row_count]
        self._used_row_count += len(indices)

        weight_count = self.model.network._weight_count
        *_, last_step = train(
            self.model.network,
            self.model.standardise(training_data.X[indices]),
            self.problem.encode_labels(training_data.labels[indices]),
            self.loss,
            self.optimizer,
            batch_size=batch_size,
            epochs=1,
            mean=True,
            l1=l1 * len(indices),
            decay=l2 * len(indices),
            dtype=np.float32 if weight_count > MAX_DOUBLE_PRECISION_WEIGHT_COUNT else float,
        )
        self.diverged = last_step.stopped == "diverged"
        self.epochs += len(indices) / len(training_data)
        self._step_count += 1

        if self._step_count % self._checkpoint_interval == 0 and not self.diverged:
            self.checkpoints.append(self._create_checkpoint(hyperparameters))
        if len(self.checkpoints) > MAX_CHECKPOINT_COUNT:
            self.checkpoints = self.checkpoints[::2]
            self._checkpoint_interval *= 2

    def resume_from(self, epochs: float) -> None:
        """Return to the checkpoint nearest to `epochs`, and discard the later ones."""
        checkpoint = self.find_checkpoint(epochs)
        self.checkpoints = [entry for entry in self.checkpoints if entry.epochs <= checkpoint.epochs]
        self.epochs, self.diverged = checkpoint.epochs, False
        self.model.network = copy(checkpoint.network)
        self.optimizer = copy(checkpoint.optimizer)
        self._rng.bit_generator.state = checkpoint.shuffle_state
        self._order, self._used_row_count, self._step_count = None, checkpoint.used_row_count, 0
        if self._used_row_count:
            self._shuffle_rows()

    def set_weight(self, l: int, j: int, i: int, value: float) -> None:
        weights = [W.copy() for W in self.model.network.weights]
        weights[l][j, i] = value
        self.model.network.weights = weights

    def evaluate_network(self, network: Network, training_data: Data) -> dict[str, Evaluation]:
        """Evaluate `network` on the last MAX_SAMPLE_SIZE examples of the training, validation and test sets."""
        weights, data, evaluations = self._latest_evaluation
        if weights is not network.weights or data is not training_data:
            sets = {"training": training_data} | self.problem.held_out_sets
            converted = convert_to_single_precision(network)
            evaluations = {name: self._evaluate_sample(converted, name, data) for name, data in sets.items()}
            self._latest_evaluation = (network.weights, training_data, evaluations)
        return evaluations

    @property
    def loss_limit(self) -> float:
        """An upper limit for the losses of a stable run, from those of the initial network."""
        return 1.2 * min(max(*self.checkpoints[0].losses.values(), 0.1), 10)

    def is_unstable(self, training_loss: float) -> bool:
        """Return whether `training_loss` is far above that of an untrained network."""
        return training_loss > 3 * max(self.loss_limit, 0.5 if self.loss == "cross_entropy" else 0)

    def find_checkpoint(self, epochs: float) -> Checkpoint:
        return min(self.checkpoints, key=lambda checkpoint: abs(checkpoint.epochs - epochs))

    def find_best_checkpoint(self) -> Checkpoint:
        """Return the checkpoint with the lowest validation loss."""
        return min(self.checkpoints, key=lambda checkpoint: checkpoint.losses["validation"])

    def get_model_at(self, percentage: float) -> tuple[Checkpoint | None, Model]:
        """Return the checkpoint nearest to `percentage` of the run, or None at 100, and its model."""
        if percentage == 100:
            return None, self.model
        checkpoint = self.find_checkpoint(percentage / 100 * self.epochs)
        return checkpoint, replace(self.model, network=checkpoint.network)

    def _shuffle_rows(self) -> None:
        self._shuffle_state = self._rng.bit_generator.state
        self._order = self._rng.permutation(len(self.training_data))

    def _evaluate_sample(self, network: Network, name: str, data: Data) -> Evaluation:
        if name not in self._samples or self._samples[name][0] is not data:
            X = self.model.standardise(data.X[-MAX_SAMPLE_SIZE:])
            T = self.problem.encode_labels(data.labels[-MAX_SAMPLE_SIZE:])
            self._samples[name] = (data, *network.check_task(X, T, self.loss))
        _, X, T, loss = self._samples[name]
        result = network.forward(X.astype(network.weights[0].dtype))
        return Evaluation(loss(result.logits.astype(float), result.outputs, T)[0] / len(X), result.outputs, T)

    def _create_checkpoint(self, hyperparameters: Hyperparameters | None) -> Checkpoint:
        evaluations = self.evaluate_network(self.model.network, self.training_data)
        # The history of L-BFGS is 40 times the size of the network, so a resumed run rebuilds it.
        optimizer = LBFGS() if isinstance(self.optimizer, LBFGS) else copy(self.optimizer)
        return Checkpoint(
            self.epochs,
            copy(self.model.network),
            {name: evaluation.loss for name, evaluation in evaluations.items()},
            hyperparameters,
            optimizer,
            self._shuffle_state,
            self._used_row_count,
        )
