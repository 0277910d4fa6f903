"""The training loop. It yields after each update, so that a caller can draw, pause or stop."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._losses import Loss
from ._network import Network, prepend_ones
from ._validation import Array, check_integer, check_non_negative
from .optimizers import Descent, Objective, Optimizer

Gradient = Callable[[Network, Array, Array], Sequence[Array]]

DIVERGENCE_THRESHOLD = 1e12  # the limit on each |w|, and on the factor by which the error may grow
BLOCK_SIZE = 2048  # examples per forward pass, so that their activations fit in the processor's cache


class TrainingStep(NamedTuple):
    """The state of training after one update.

    Attributes
    ----------
    updates, epochs : int
        The number of updates and of epochs completed.
    error : float
        The objective, penalties included, on the whole training set at the end of the latest epoch.
    stopped : str
        "" until the last step, then "epochs", "converged" or "diverged".
    """

    updates: int
    epochs: int
    error: float
    stopped: str = ""


def flatten_weights(weights: Sequence[Array], dtype: DTypeLike | None = None) -> Array:
    """Concatenate the weight matrices into one vector w."""
    return np.concatenate(weights, axis=None, dtype=dtype)


def unflatten_weights(w: Array, template: Sequence[Array]) -> list[Array]:
    """Split the vector w into views with the shapes of the matrices in `template`."""
    matrices = []
    start = 0
    for W in template:
        end = start + W.size
        matrices.append(w[start:end].reshape(W.shape))
        start = end
    return matrices


def _split_into_blocks(X: Array, T: Array) -> list[tuple[Array, Array]]:
    """Split X and T into pairs of at most BLOCK_SIZE rows."""
    if len(X) <= BLOCK_SIZE:
        return [(X, T)]
    starts = range(0, len(X), BLOCK_SIZE)
    return [(X[start : start + BLOCK_SIZE], T[start : start + BLOCK_SIZE].copy("F")) for start in starts]


class RegularisedObjective:
    """E(w) + ½·decay·‖w‖² + l1·Σ|w| on a training set, with the biases left out of both penalties.

    Calling it with a weight vector w returns the value and its gradient, and does not modify `net`.
    The parameters are those of `train`, already validated. It computes in the dtype of X.
    """

    def __init__(
        self,
        net: Network,
        X: Array,
        T: Array,
        loss: Loss,
        *,
        decay: float,
        l1: float = 0.0,
        mean: bool = False,
        gradient: Gradient | None = None,
    ) -> None:
        self.example_count = len(X)
        self.dtype = X.dtype
        # Rows are contiguous in X̃, for selecting examples, and columns in T, as in the outputs.
        self._X_tilde, self._T = np.ascontiguousarray(prepend_ones(X)), np.asfortranarray(T)
        self._blocks = _split_into_blocks(self._X_tilde, self._T)
        self._loss = loss
        self._use_mean = mean
        self._custom_gradient = gradient

        self._is_penalised = flatten_weights([np.arange(W.size) % W.shape[1] > 0 for W in net.weights])
        self._l1_coefficients = (l1 * self._is_penalised).astype(self.dtype) if l1 else None
        self.set_decay(decay)

        # The copy's matrices are views of one buffer, so a single assignment sets all its weights.
        self._weight_buffer = flatten_weights(net.weights, self.dtype)
        self._network = copy(net)
        self._network.weights = unflatten_weights(self._weight_buffer, net.weights)

    def set_decay(self, decay: float) -> None:
        """Set the coefficient of the L2 penalty, and clear the cached result."""
        self._l2_coefficients = (decay * self._is_penalised).astype(self.dtype)
        self._cache_key = b""

    def compute_loss(self, w: Array) -> float:
        """Return the value at w without the L2 penalty. It requires `mean=False`."""
        return self(w)[0] - 0.5 * float((self._l2_coefficients * w).dot(w))

    def __call__(self, w: Array) -> tuple[float, Array]:
        # Cache the latest result, because each update starts at the w where the previous one ended.
        key = w.tobytes()
        if key != self._cache_key:
            self._cached_result = self._evaluate(self._blocks, self.example_count, w)
            self._cache_key = key
        return self._cached_result

    def iterate_batches(self, batch_size: int, rng: np.random.Generator) -> Iterator[Objective]:
        """Shuffle the examples, and yield the objective restricted to each batch of one epoch."""
        if batch_size >= self.example_count:
            yield self
            return
        order = rng.permutation(self.example_count)
        for start in range(0, self.example_count, batch_size):
            rows = order[start : start + batch_size]
            blocks = _split_into_blocks(self._X_tilde.take(rows, axis=0), np.asfortranarray(self._T[rows]))
            yield partial(self._evaluate, blocks, len(rows))

    def _evaluate(self, blocks: list[tuple[Array, Array]], batch_size: int, w: Array) -> tuple[float, Array]:
        """Return the value and the gradient at w for the `batch_size` examples in `blocks`."""
        # Scale the penalties by batch_size / example_count, so that one epoch applies them once.
        batch_fraction = batch_size / self.example_count
        l2_coefficients = self._l2_coefficients
        if batch_fraction < 1:
            l2_coefficients = l2_coefficients * batch_fraction
        gradient = l2_coefficients * w
        error = 0.5 * float(gradient.dot(w))
        if self._l1_coefficients is not None:
            l1_gradient = self._l1_coefficients * batch_fraction * np.sign(w)
            error += float(l1_gradient.dot(w))
            gradient += l1_gradient

        self._weight_buffer[:] = w
        for X_tilde, T in blocks:
            trace = self._network._propagate_backward(X_tilde, T, self._loss)
            error += trace.error
            if self._custom_gradient is None:
                gradient += flatten_weights(trace.gradient)
            else:
                gradient += flatten_weights(self._custom_gradient(self._network, X_tilde[:, 1:], T))

        if self._use_mean:
            return error / batch_size, gradient / batch_size
        return error, gradient


class StoppingCriteria:
    """The tests that end training: divergence, convergence and the epoch limit."""

    def __init__(self, initial_error: float, max_epochs: int | None, tolerance: float, patience: int) -> None:
        self.initial_error = initial_error
        self.max_epochs = max_epochs
        self._tolerance = tolerance
        self._patience = patience
        self._max_error = DIVERGENCE_THRESHOLD * (1 + initial_error)
        self._recent_errors = deque([initial_error], maxlen=patience + 1)

    def has_diverged(self, w: Array, error: float) -> bool:
        """Return whether a weight or the error is too large or NaN."""
        return not (np.abs(w).max() < DIVERGENCE_THRESHOLD and error < self._max_error)

    def record_epoch(self, epoch: int, error: float) -> str:
        """Record the error after `epoch`, and return the reason to stop, or "" to continue."""
        self._recent_errors.append(error)
        error_range = max(self._recent_errors) - min(self._recent_errors)
        if epoch >= self._patience and error_range < self._tolerance:
            return "converged"
        return "epochs" if epoch == self.max_epochs else ""


def _run_epochs(
    net: Network,
    objective: RegularisedObjective,
    optimizer: Optimizer,
    criteria: StoppingCriteria,
    batch_size: int,
    rng: np.random.Generator,
) -> Iterator[TrainingStep]:
    """For each epoch, shuffle the examples, update w once per batch, then test whether to stop."""
    error = criteria.initial_error
    if criteria.max_epochs == 0:
        yield TrainingStep(0, 0, error, "epochs")
        return

    batch_count = math.ceil(objective.example_count / batch_size)
    update_count = 0
    for epoch in count(1):
        for batch_number, batch_objective in enumerate(objective.iterate_batches(batch_size, rng), start=1):
            is_last_batch = batch_number == batch_count
            # Read w from `net` each time, because the caller may change the weights between steps.
            w = flatten_weights(net.weights, objective.dtype)
            with np.errstate(over="ignore", invalid="ignore"):  # overflow is reported as "diverged"
                w = optimizer.step(w, batch_objective)
                new_error = objective(w)[0] if is_last_batch else error
            if criteria.has_diverged(w, new_error):
                yield TrainingStep(update_count, epoch - 1, error, "diverged")
                return

            net.weights = unflatten_weights(w.astype(float), net.weights)
            error = new_error
            update_count += 1
            if not is_last_batch:
                yield TrainingStep(update_count, epoch - 1, error)

        stop_reason = criteria.record_epoch(epoch, error)
        yield TrainingStep(update_count, epoch, error, stop_reason)
        if stop_reason:
            return


def train(
    net: Network,
    X: ArrayLike,
    T: ArrayLike,
    loss: str = "squared",
    rule: Optimizer | None = None,
    *,
    batch_size: int | None = None,
    epochs: int | None = 100,
    tolerance: float = 0.0,
    patience: int = 1,
    mean: bool = False,
    decay: float = 0.0,
    l1: float = 0.0,
    gradient: Gradient | None = None,
    seed: int | None = 0,
    dtype: DTypeLike = float,
) -> Iterator[TrainingStep]:
    """Return an iterator that trains `net` in place, one update per iteration.

    Write `for step in train(...)` to follow the run, or `*_, last = train(...)` to run it to the end.
    A run that diverges stops, and `net` keeps the weights from before the update that diverged.

    Parameters
    ----------
    net : Network
        The network to train.
    X : array-like of shape (example_count, input_count)
        Inputs.
    T : array-like of shape (example_count, output_count)
        Targets.
    loss : {"squared", "cross_entropy"}
        The error function E.
    rule : Optimizer, optional
        The update rule, from `mlpcore.optimizers`. The default is `Descent(0.1)`.
    batch_size : int, optional
        Examples per update, reshuffled every epoch. None is batch descent, and 1 is stochastic descent.
    epochs : int or None
        The maximum number of epochs. None sets no limit.
    tolerance : float
        Stop when the error has varied by less than this over the last `patience` epochs.
    patience : int
        The number of epochs over which `tolerance` is measured.
    mean : bool
        Whether to minimise the mean error of each batch instead of the sum.
    decay : float
        The coefficient λ of the L2 penalty ½λ‖w‖². Biases are not penalised.
    l1 : float
        The coefficient λ of the L1 penalty λ Σ|w|. Biases are not penalised.
    gradient : callable, optional
        A replacement for back-propagation: `gradient(net, X, T)` returns a list shaped like `net.weights`.
    seed : int or None
        The seed for shuffling.
    dtype : dtype
        The floating-point type of the computation. `net.weights` stays float64.

    Returns
    -------
    iterator of TrainingStep
        The state after each update, with the fields `updates`, `epochs`, `error` and `stopped`.
    """
    inputs, targets, loss_function = net.check_task(X, T, loss)
    example_count = check_integer(len(inputs), "The number of examples", 1)
    batch_size = example_count if batch_size is None else check_integer(batch_size, "batch_size", 1)
    max_epochs = None if epochs is None else check_integer(epochs, "epochs")
    patience = check_integer(patience, "patience", 1)
    tolerance = check_non_negative(tolerance, "tolerance")
    optimizer = Descent() if rule is None else rule
    if not hasattr(optimizer, "step"):
        raise ValueError(f"rule must be an update rule, such as Descent(0.1), not {rule!r}.")

    objective = RegularisedObjective(
        net,
        inputs.astype(dtype, copy=False),
        targets.astype(dtype, copy=False),
        loss_function,
        decay=check_non_negative(decay, "decay"),
        l1=check_non_negative(l1, "l1"),
        mean=mean,
        gradient=gradient,
    )
    initial_error, _ = objective(flatten_weights(net.weights, dtype))
    criteria = StoppingCriteria(initial_error, max_epochs, tolerance, patience)
    return _run_epochs(net, objective, optimizer, criteria, batch_size, np.random.default_rng(seed))
