"""A training run that advances on request and records its weights and losses."""

import math
from typing import Any

from numpy.typing import ArrayLike

from .._network import Network
from .._training import flatten_weights, train, unflatten_weights
from ..optimizers import Descent

DIVERGENCE_MESSAGE = "Diverged: the weights grew without limit."


class Run:
    """Train a copy of a network incrementally, recording its state at the start and after each `advance`.

    Parameters
    ----------
    start : Network
        Initial network, which is not modified.
    X : array_like of shape (example_count, input_count)
        Inputs.
    T : array_like of shape (example_count, output_count)
        Targets.
    loss : {"squared", "cross_entropy"}
        Loss to minimise.
    rule : optimizer, optional
        Update rule, `Descent()` by default. `rule.rate` may be changed between calls to `advance`.
    **options
        Passed to `train`. The number of epochs is unlimited by default.

    Attributes
    ----------
    net : Network
        The network being trained.
    updates : int
        Number of weight updates so far.
    stopped : str
        Why training stopped, or "" if it can continue.
    path : list of ndarray of shape (weight_count,)
        Flattened weights at each record.
    errors : list of float
        Loss on the whole training set at each record.
    epochs : list of float
        Number of epochs, possibly fractional, at each record.
    """

    def __init__(
        self,
        start: Network,
        X: ArrayLike,
        T: ArrayLike,
        loss: str = "squared",
        rule: Any = None,
        **options: Any,
    ) -> None:
        self.net = start.copy()
        self.rule = rule or Descent()
        options.setdefault("epochs", None)
        self._steps = train(self.net, X, T, loss, self.rule, **options)
        self._X, self._T, self._loss_function = self.net.check_task(X, T, loss)
        example_count = len(self._X)
        batch_size = options.get("batch_size") or example_count
        self._updates_per_epoch = math.ceil(example_count / batch_size)
        self._loss_divisor = example_count if options.get("mean") else 1
        self.updates = 0
        self.stopped = ""
        self.path = [flatten_weights(self.net.weights)]
        self.errors = [self._compute_loss()]
        self.epochs = [0.0]

    def advance(self, updates: int = 1) -> bool:
        """Update the weights, then append one record.

        Parameters
        ----------
        updates : int
            Maximum number of weight updates.

        Returns
        -------
        bool
            False if the run had already stopped, in which case nothing is recorded.
        """
        if self.stopped:
            return False
        for _, step in zip(range(updates), self._steps):
            self.updates = step.updates
            self.stopped = step.stopped
        self.path.append(flatten_weights(self.net.weights))
        self.errors.append(self._compute_loss())
        self.epochs.append(self.updates / self._updates_per_epoch)
        return True

    def at(self, i: int) -> Network:
        """Reconstruct the network from a record.

        Parameters
        ----------
        i : int
            Index into `path`.

        Returns
        -------
        Network
            A network with the recorded weights.
        """
        return Network(unflatten_weights(self.path[i], self.net.weights), self.net.hidden, self.net.output)

    def _compute_loss(self) -> float:
        z, y = self.net.forward(self._X)
        loss, _ = self._loss_function(z[-1], y[-1], self._T)
        return loss / self._loss_divisor
