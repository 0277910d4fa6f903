"""One L-BFGS run that adapts the weight decay to the loss on a validation set. `fit` uses it by default."""

from collections.abc import Generator, Iterator

import numpy as np

from ._classifier import DEFAULT_DECAY, DEFAULT_MAX_EPOCHS, TrainableModel
from ._scaling import MAX_NARROW_FEATURE_COUNT
from ._training import RegularisedObjective, TrainingStep, flatten_weights, unflatten_weights
from ._warm_start import needs_warm_start, run_warm_start
from .optimizers import LBFGS

EPOCHS_PER_ROUND = 6
EPOCHS_PER_FINAL_ROUND = 3
VALIDATION_STRIDE = 5  # every fifth example is held out
MIN_REGRESSION_DECAY = 0.02
MAX_DECAY = 10.0
OVERFITTING_RATIO = 1.3  # of the validation loss to the training loss
FITTED_LOSS = 0.6  # the relative training loss below which a classifier's decay may rise
NEARLY_SEPARATED_LOSS = 0.2  # the relative loss after the first round below which validation is skipped
SEPARATED_LOSS = 0.02  # the relative training loss below which training ends
VALIDATION_TOLERANCE = 0.01  # the relative decrease of the objective in one round that ends each phase
FINAL_TOLERANCE = 0.015
NEARLY_SEPARATED_TOLERANCE = 0.2


def compute_baseline_loss(model: TrainableModel) -> float:
    """Return the loss per example of the best constant prediction: the entropy of the classes, or ½ · variance."""
    if not len(model.classes_):
        return 0.5  # the targets are standardised
    priors = model._T.sum(axis=0, dtype=float) / len(model._T)
    if len(priors) == 1:
        priors = np.append(priors, 1 - priors)
    return float(-priors.dot(np.log(priors)))


class AdaptiveDecayRun:
    """Trains `model` in place, in rounds of a few epochs, and sets `model.decay`.

    A relative loss is the loss per example divided by that of the best constant prediction.
    """

    def __init__(self, model: TrainableModel) -> None:
        self._model = model
        self._is_regression = not len(model.classes_)
        self._baseline_loss = compute_baseline_loss(model)
        self._w = flatten_weights(model.network.weights, np.float32)
        self._optimizer = LBFGS()  # shared by all rounds, so that each one keeps the curvature estimate
        self._epoch = 0
        self._feature_count: float = model.network.sizes[0]
        if self._feature_count > MAX_NARROW_FEATURE_COUNT:
            # Sparse columns are scaled down, so each counts as its variance, estimated from about 500 rows.
            sample = model._X[:: 1 + len(model._X) // 500]
            self._feature_count = float(np.minimum(np.square(sample).mean(axis=0), 1).sum())
        # With decay ∝ feature_count, the prior variance of a unit's weighted sum is the same for any width.
        initial_decay = min(MAX_DECAY, max(DEFAULT_DECAY, 0.015 * self._feature_count))
        model.decay = MIN_REGRESSION_DECAY if self._is_regression else initial_decay

    def steps(self) -> Iterator[TrainingStep]:
        """Train briefly, adapt the decay unless that nearly separates the classes, and train to convergence."""
        network = self._model.network
        objective = self._model._create_objective()
        if needs_warm_start(network, objective.example_count):
            run_warm_start(network, objective)
            self._w = flatten_weights(network.weights, np.float32)
        elif not self._is_regression:
            yield from self._run_round(objective, EPOCHS_PER_ROUND)

        tolerance = NEARLY_SEPARATED_TOLERANCE
        if not self._is_separated(objective, NEARLY_SEPARATED_LOSS):
            yield from self._adapt_decay()
            objective.set_decay(self._model.decay)
            tolerance = FINAL_TOLERANCE

        for _ in range(DEFAULT_MAX_EPOCHS // EPOCHS_PER_FINAL_ROUND):
            decrease = yield from self._run_round(objective, EPOCHS_PER_FINAL_ROUND)
            if decrease <= tolerance:
                break

    def _adapt_decay(self) -> Iterator[TrainingStep]:
        """Train with a validation set held out, and set the decay after each round."""
        # Sorting by class or target value stratifies the split.
        T = self._model._T
        order = np.argsort(T.dot(np.arange(1, T.shape[1] + 1)), kind="stable")
        is_held_out = np.zeros(len(order), bool)
        is_held_out[order[VALIDATION_STRIDE // 2 :: VALIDATION_STRIDE]] = True
        training, validation = map(self._model._create_objective, (~is_held_out, is_held_out))

        validation_loss = np.inf
        while self._epoch < DEFAULT_MAX_EPOCHS:
            decrease = yield from self._run_round(training, EPOCHS_PER_ROUND)
            if self._is_separated(training, SEPARATED_LOSS):
                break
            previous_loss, validation_loss = validation_loss, self._compute_relative_loss(validation)
            decay = self._compute_decay(self._compute_relative_loss(training), validation_loss, previous_loss)
            if decrease <= VALIDATION_TOLERANCE and decay < 1.3 * self._model.decay:
                break
            if decay != self._model.decay:
                self._model.decay = decay
                training.set_decay(decay)

    def _compute_decay(self, training_loss: float, validation_loss: float, previous_loss: float) -> float:
        """Return the next round's decay, from relative losses. `previous_loss` is the last `validation_loss`."""
        # The Bayesian decay is the noise variance over the weights' prior variance. The validation loss
        # estimates the first, and the second is about 1 / feature_count.
        estimate = self._feature_count * validation_loss
        if self._is_regression:
            # The exponent and the divisor are empirical.
            return min(MAX_DECAY, max(MIN_REGRESSION_DECAY, estimate**1.5 / 2))
        # A classifier's loss is also high before it finds the boundary, which a large decay would prevent.
        # So its decay rises towards the estimate only while it overfits, and not before it has fitted anything.
        decay = self._model.decay
        is_overfitting = validation_loss > max(previous_loss, OVERFITTING_RATIO * training_loss)
        if is_overfitting and training_loss < FITTED_LOSS:
            return max(decay, min(3 * decay, estimate, MAX_DECAY))
        return decay

    def _run_round(
        self, objective: RegularisedObjective, epoch_count: int
    ) -> Generator[TrainingStep, None, float]:
        """Yield the state after each epoch, and return the relative decrease of `objective`, or 0 if separated."""
        network = self._model.network
        initial_error, _ = objective(self._w)
        for _ in range(epoch_count):
            if self._is_separated(objective, SEPARATED_LOSS):  # More training would mainly widen the margins.
                return 0
            with np.errstate(over="ignore", invalid="ignore"):  # the line search rejects an overflow
                self._w = self._optimizer.step(self._w, objective)
            network.weights = unflatten_weights(self._w.astype(float), network.weights)
            self._epoch += 1
            error, _ = objective(self._w)
            yield TrainingStep(self._epoch, self._epoch, error)
        # The divisor is bounded by the weight count, so that more data gives a closer fit.
        return (initial_error - error) / min(error + 1e-6, 2 * len(self._w))

    def _is_separated(self, objective: RegularisedObjective, relative_loss: float) -> bool:
        """Return whether a classifier's loss is below `relative_loss`, or lower if there are many examples."""
        limit = relative_loss * min(self._baseline_loss * objective.example_count, 4 * len(self._w))
        return not self._is_regression and objective.compute_loss(self._w) < limit

    def _compute_relative_loss(self, objective: RegularisedObjective) -> float:
        return max(0, objective.compute_loss(self._w)) / (self._baseline_loss * objective.example_count)
