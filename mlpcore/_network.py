"""A multi-layer perceptron: the forward pass and back-propagation. Examples are in rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._losses import Loss, select_loss
from ._validation import Array, check_array, check_integer, check_matrix, get_by_name
from .activations import ACTIVATIONS


class ForwardResult(NamedTuple):
    """The values of one forward pass.

    Attributes
    ----------
    z : list of ndarray of shape (example_count, unit_count)
        The weighted sums of each layer.
    y : list of ndarray of shape (example_count, unit_count)
        The activations: `y[0]` is X, and `y[l + 1]` is φ(`z[l]`).
    """

    z: list[Array]
    y: list[Array]

    @property
    def logits(self) -> Array:
        """The weighted sums of the output layer, of shape (example_count, output_count)."""
        return self.z[-1]

    @property
    def outputs(self) -> Array:
        """The activations of the output layer, of shape (example_count, output_count)."""
        return self.y[-1]


class Trace(NamedTuple):
    """The values of one forward and one backward pass.

    Attributes
    ----------
    z, y : list of ndarray of shape (example_count, unit_count)
        The weighted sums and the activations: `y[0]` is X, and `y[l + 1]` is φ(`z[l]`).
    error : float
        E, summed over the examples.
    delta : list of ndarray of shape (example_count, unit_count)
        The error signals δ = ∂E/∂z of each layer.
    gradient : list of ndarray
        ∂E/∂W for each layer, shaped like the weights.
    """

    z: list[Array]
    y: list[Array]
    error: float
    delta: list[Array]
    gradient: list[Array]


def prepend_ones(X: Array) -> Array:
    """Return X̃, which is X with a leading column of ones, so that W̃x̃ includes the bias."""
    return np.concatenate((np.ones((len(X), 1), X.dtype), X), axis=1)


def _remove_ones(X: Array, y: list[Array]) -> list[Array]:
    return [X, *(y_tilde[:, 1:] for y_tilde in y[1:-1]), y[-1]]


def _check_weights(weights: Sequence[ArrayLike]) -> list[Array]:
    """Return float copies of the weight matrices, after checking that consecutive shapes agree."""
    matrices = [check_array(W, f"weights[{l}]").copy() for l, W in enumerate(weights)]
    if not matrices:
        raise ValueError("weights must be a list of matrices, one for each layer, but it is empty.")
    for l, W in enumerate(matrices):
        if W.ndim != 2 or W.shape[0] < 1 or W.shape[1] < 2:
            raise ValueError(
                f"weights is a list of matrices, so weights[{l}] must have shape (units, 1 + inputs), "
                f"not {W.shape}."
            )
    for l in range(1, len(matrices)):
        input_count = len(matrices[l - 1])
        if matrices[l].shape[1] != 1 + input_count:
            raise ValueError(
                f"weights[{l}] must have {1 + input_count} columns, a bias and one for each of the "
                f"{input_count} units in the previous layer, not {matrices[l].shape[1]}."
            )
    return matrices


class Network:
    """A multi-layer perceptron. Call it with inputs X to compute its outputs.

    Parameters
    ----------
    weights : sequence of array-like of shape (unit_count, 1 + input_count)
        One matrix for each layer, with a row for each unit and the bias in column 0. They are copied.
    hidden, output : {"step", "linear", "sigmoid", "tanh", "relu", "softmax"}
        The activation functions of the hidden layers and of the output layer.

    Examples
    --------
    >>> and_gate = Network([[[-1.5, 1, 1]]], output="step")
    >>> and_gate([[0, 1], [1, 1]]).tolist()
    [[0.0], [1.0]]
    """

    def __init__(self, weights: Sequence[ArrayLike], hidden: str = "tanh", output: str = "softmax") -> None:
        for name in (hidden, output):
            get_by_name(ACTIVATIONS, name, "activation")
        self.hidden = hidden
        self.output = output
        self.weights = _check_weights(weights)
        if output == "softmax" and len(self.weights[-1]) == 1:
            raise ValueError(
                "A single softmax output is always 1. Use output='sigmoid', or two output units."
            )

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        hidden: str = "tanh",
        output: str = "softmax",
        spread: float | Sequence[float] | None = None,
        seed: int | None = 0,
    ) -> Network:
        """Create a network with zero-mean Gaussian weights.

        Parameters
        ----------
        sizes : sequence of int
            The number of inputs, then the number of units in each layer, such as (2, 8, 1).
        hidden, output : str
            The activation functions, as in `Network`.
        spread : float or sequence of float, optional
            The standard deviation of the weights, or one for each layer. The default is 1/√input_count,
            where input_count is the number of inputs to the layer.
        seed : int or None
            The seed for the weights.

        Returns
        -------
        Network
            The new network.
        """
        layer_sizes = [check_integer(size, "A layer's size", 1) for size in sizes]
        if len(layer_sizes) < 2:
            raise ValueError(f"sizes must give at least the input count and the output count, not {sizes!r}.")
        input_counts, unit_counts = layer_sizes[:-1], layer_sizes[1:]
        deviations = np.broadcast_to(
            np.power(input_counts, -0.5) if spread is None else spread, len(unit_counts)
        )
        rng = np.random.default_rng(seed)
        weights = [
            rng.normal(0, deviation, (unit_count, 1 + input_count))
            for deviation, input_count, unit_count in zip(deviations, input_counts, unit_counts)
        ]
        return cls(weights, hidden, output)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then the number of units in each layer."""
        return (self.weights[0].shape[1] - 1, *map(len, self.weights))

    @property
    def _weight_count(self) -> int:
        return sum(W.size for W in self.weights)

    def __repr__(self) -> str:
        return f"<Network {'-'.join(map(str, self.sizes))}, hidden={self.hidden!r}, output={self.output!r}>"

    def copy(self) -> Network:
        """Copy the network.

        Returns
        -------
        Network
            A network with equal weights, which can be trained without changing this one.
        """
        return Network(self.weights, self.hidden, self.output)

    def __call__(self, X: ArrayLike) -> Array:
        """Compute the outputs.

        Parameters
        ----------
        X : array-like of shape (example_count, input_count)
            Inputs.

        Returns
        -------
        ndarray of shape (example_count, output_count)
            The activations of the output layer.
        """
        return self.layers(X)[-1]

    def layers(self, X: ArrayLike) -> list[Array]:
        """Compute the activations of every layer.

        Parameters
        ----------
        X : array-like of shape (example_count, input_count)
            Inputs.

        Returns
        -------
        list of ndarray of shape (example_count, unit_count)
            X, then the activations of each layer in order.
        """
        return self.forward(check_matrix(X, "X", self.sizes[0])).y

    def error(self, X: ArrayLike, T: ArrayLike, loss: str = "squared") -> float:
        """Compute the error (loss) E.

        Parameters
        ----------
        X : array-like of shape (example_count, input_count)
            Inputs.
        T : array-like of shape (example_count, output_count)
            Targets.
        loss : {"squared", "cross_entropy"}
            The error function.

        Returns
        -------
        float
            E, summed over the examples.
        """
        inputs, targets, loss_function = self.check_task(X, T, loss)
        result = self.forward(inputs)
        error, _ = loss_function(result.logits, result.outputs, targets)
        return error

    def gradient(self, X: ArrayLike, T: ArrayLike, loss: str = "squared") -> list[Array]:
        """Compute ∂E/∂W by back-propagation, without changing the weights.

        Parameters
        ----------
        X : array-like of shape (example_count, input_count)
            Inputs.
        T : array-like of shape (example_count, output_count)
            Targets.
        loss : {"squared", "cross_entropy"}
            The error function.

        Returns
        -------
        list of ndarray
            ∂E/∂W for each layer, shaped like `weights`.
        """
        return self.trace(X, T, loss).gradient

    def trace(self, X: ArrayLike, T: ArrayLike, loss: str = "squared") -> Trace:
        """Run back-propagation and keep every intermediate value.

        Parameters
        ----------
        X : array-like of shape (example_count, input_count)
            Inputs.
        T : array-like of shape (example_count, output_count)
            Targets.
        loss : {"squared", "cross_entropy"}
            The error function.

        Returns
        -------
        Trace
            The `error` E, and the `z`, `y`, `delta` and `gradient` of every layer.
        """
        return self.backpropagate(*self.check_task(X, T, loss))

    def check_task(self, X: ArrayLike, T: ArrayLike, loss: str) -> tuple[Array, Array, Loss]:
        """Validate the arguments for `forward` and `backpropagate`, which do no validation.

        Parameters
        ----------
        X : array-like of shape (example_count, input_count)
            Inputs.
        T : array-like of shape (example_count, output_count)
            Targets.
        loss : {"squared", "cross_entropy"}
            The error function.

        Returns
        -------
        inputs, targets : ndarray
            X and T as matrices of floats.
        loss_function : callable
            The function that `loss` names, for this network's output activation.
        """
        inputs = check_matrix(X, "X", self.sizes[0])
        targets = check_matrix(T, "T", self.sizes[-1])
        if len(inputs) != len(targets):
            raise ValueError(
                f"Expected a target for each of the {len(inputs)} rows of X, not {len(targets)}."
            )
        return inputs, targets, select_loss(loss, self.output, targets)

    def forward(self, X: Array) -> ForwardResult:
        """Compute z = W̃ỹ and y = φ(z) for each layer, from the inputs to the outputs.

        Parameters
        ----------
        X : ndarray of shape (example_count, input_count)
            Validated inputs.

        Returns
        -------
        ForwardResult
            The `z` and `y` of every layer.
        """
        z, y = self._propagate_forward(prepend_ones(X))
        return ForwardResult(z, _remove_ones(X, y))

    def backpropagate(self, X: Array, T: Array, loss: Loss) -> Trace:
        """Compute δ = φ′(z) · (Wᵀδ of the next layer) from the outputs backwards, then ∂E/∂W̃ = δỹᵀ.

        Parameters
        ----------
        X : ndarray of shape (example_count, input_count)
            Validated inputs.
        T : ndarray of shape (example_count, output_count)
            Validated targets.
        loss : callable
            The error function, as returned by `check_task`.

        Returns
        -------
        Trace
            The `error` E, and the `z`, `y`, `delta` and `gradient` of every layer.
        """
        z, y, error, delta, gradient = self._propagate_backward(prepend_ones(X), T, loss)
        return Trace(z, _remove_ones(X, y), error, delta, gradient)

    # In the two methods below, each y but the output is ỹ: it has a leading column of ones, for the biases.
    # The products are written (W Yᵀ)ᵀ instead of Y Wᵀ. The values are equal, but the result is column-major:
    # each unit's values are contiguous in memory, which makes numpy several times faster.

    def _propagate_forward(self, X_tilde: Array) -> tuple[list[Array], list[Array]]:
        """Return the z and the y of every layer."""
        z, y = [], [X_tilde]
        ones = X_tilde[:, :1]
        for l, W in enumerate(self.weights, start=1):
            is_output = l == len(self.weights)
            name = self.output if is_output else self.hidden
            if name == "step":  # Rounding decides a tie at z = 0, so add in the order of w·x + w₀.
                z.append(W[:, 1:].dot(y[-1][:, 1:].T).T + W[:, 0])
            else:
                z.append(W.dot(y[-1].T).T)
            activations = ACTIVATIONS[name].function(z[-1])
            y.append(activations if is_output else np.concatenate((ones, activations), axis=1))
        return z, y

    def _propagate_backward(self, X_tilde: Array, T: Array, loss: Loss) -> Trace:
        """Run the forward pass, and then return it with the error, each δ and the gradient."""
        z, y = self._propagate_forward(X_tilde)
        error, output_delta = loss(z[-1], y[-1], T)
        delta = [output_delta]
        for l in range(len(self.weights) - 1, 0, -1):
            dE_dy = self.weights[l][:, 1:].T.dot(delta[0].T).T
            delta.insert(0, ACTIVATIONS[self.hidden].chain(y[l][:, 1:], dE_dy))
        gradient = [layer_delta.T.dot(layer_inputs) for layer_delta, layer_inputs in zip(delta, y)]
        return Trace(z, y, error, delta, gradient)
