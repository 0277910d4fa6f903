"""Activation functions y = φ(z), each beside its derivative φ′(z), which is computed from y."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ._validation import Array


def step(z: Array) -> Array:
    """Compute y = 1 where z ≥ 0, and 0 elsewhere.

    Parameters
    ----------
    z : ndarray
        Weighted sums.

    Returns
    -------
    ndarray
        Activations, with the shape of z.
    """
    return np.heaviside(z, 1)


def step_derivative(y: Array) -> Array:
    """Compute φ′(z) = 0 for the step function, ignoring its discontinuity at z = 0.

    Parameters
    ----------
    y : ndarray
        Activations y = φ(z).

    Returns
    -------
    ndarray
        Derivatives, with the shape of y.
    """
    return np.zeros_like(y)


def linear(z: Array) -> Array:
    """Compute the identity y = z.

    Parameters
    ----------
    z : ndarray
        Weighted sums.

    Returns
    -------
    ndarray
        Activations, with the shape of z.
    """
    return z


def linear_derivative(y: Array) -> Array:
    """Compute φ′(z) = 1 for the identity.

    Parameters
    ----------
    y : ndarray
        Activations y = φ(z).

    Returns
    -------
    ndarray
        Derivatives, with the shape of y.
    """
    return np.ones_like(y)


@np.errstate(over="ignore")  # for very negative z, exp overflows to ∞, and 1/∞ = 0 is correct
def sigmoid(z: Array) -> Array:
    """Compute the logistic sigmoid y = 1 / (1 + exp(−z)).

    Parameters
    ----------
    z : ndarray
        Weighted sums.

    Returns
    -------
    ndarray
        Activations, with the shape of z.
    """
    return 1 / (1 + np.exp(np.negative(z)))


def sigmoid_derivative(y: Array) -> Array:
    """Compute φ′(z) = y(1 − y) for the sigmoid.

    Parameters
    ----------
    y : ndarray
        Activations y = φ(z).

    Returns
    -------
    ndarray
        Derivatives, with the shape of y.
    """
    return y * (1 - y)


def tanh(z: Array) -> Array:
    """Compute y = tanh(z), which is a sigmoid rescaled to the range −1 to 1.

    Parameters
    ----------
    z : ndarray
        Weighted sums.

    Returns
    -------
    ndarray
        Activations, with the shape of z.
    """
    return np.tanh(z)


def tanh_derivative(y: Array) -> Array:
    """Compute φ′(z) = 1 − y² for tanh.

    Parameters
    ----------
    y : ndarray
        Activations y = φ(z).

    Returns
    -------
    ndarray
        Derivatives, with the shape of y.
    """
    return 1 - y * y


def relu(z: Array) -> Array:
    """Compute the rectified linear function y = max(z, 0).

    Parameters
    ----------
    z : ndarray
        Weighted sums.

    Returns
    -------
    ndarray
        Activations, with the shape of z.
    """
    return np.maximum(z, 0)


def relu_derivative(y: Array) -> Array:
    """Compute φ′(z) = 1 where y > 0, and 0 elsewhere, for relu.

    Parameters
    ----------
    y : ndarray
        Activations y = φ(z).

    Returns
    -------
    ndarray
        Derivatives, with the shape of y.
    """
    return np.sign(y)


def softmax(z: Array) -> Array:
    """Compute y_k = exp(z_k) / Σ_j exp(z_j) along the last axis.

    Parameters
    ----------
    z : ndarray of shape (..., class_count)
        Logits.

    Returns
    -------
    ndarray of shape (..., class_count)
        Probabilities that sum to 1.
    """
    z = np.asarray(z)
    # Subtracting the maximum logit leaves the result unchanged and prevents overflow.
    exponentials = np.exp(z - z.max(axis=-1, keepdims=True))
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def backpropagate_softmax(y: Array, dE_dy: Array) -> Array:
    """Compute ∂E/∂z_k = Σ_c ∂E/∂y_c · y_c([c = k] − y_k), since every output depends on every logit.

    Parameters
    ----------
    y, dE_dy : ndarray of shape (..., class_count)
        The softmax outputs and ∂E/∂y.

    Returns
    -------
    ndarray of shape (..., class_count)
        ∂E/∂z.
    """
    return y * (dE_dy - (dE_dy * y).sum(axis=-1, keepdims=True))


class Activation(NamedTuple):
    """An activation function with its backward pass.

    Attributes
    ----------
    function : callable
        `function(z)` returns y.
    chain : callable
        `chain(y, dE_dy)` applies the chain rule and returns ∂E/∂z.
    """

    function: Callable[[Array], Array]
    chain: Callable[[Array, Array], Array]


def _create_elementwise_activation(
    function: Callable[[Array], Array], derivative: Callable[[Array], Array]
) -> Activation:
    """Pair `function` with ∂E/∂z = φ′(z) ∂E/∂y, which holds when each y depends on its own z alone."""
    return Activation(function, lambda y, dE_dy: derivative(y) * dE_dy)


ACTIVATIONS = {
    "step": _create_elementwise_activation(step, step_derivative),
    "linear": Activation(linear, lambda y, dE_dy: dE_dy),
    "sigmoid": _create_elementwise_activation(sigmoid, sigmoid_derivative),
    "tanh": _create_elementwise_activation(tanh, tanh_derivative),
    "relu": _create_elementwise_activation(relu, relu_derivative),
    "softmax": Activation(softmax, backpropagate_softmax),
}
