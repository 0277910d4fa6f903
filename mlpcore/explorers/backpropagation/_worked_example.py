"""Lesson 8's worked example, and the named quantities of one forward and backward pass."""

from typing import Any

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...plots.style import number, subscript, superscript

INITIAL_WEIGHTS = ([[0.35, 0.15, 0.2], [0.35, 0.25, 0.3]], [[0.6, 0.4, 0.45], [0.6, 0.5, 0.55]])
X = np.array([[0.05, 0.1]])
T = np.array([[0.01, 0.99]])
RESULT_DECIMALS = 6

# A weight is identified by (layer, unit, column). Layers and units count from 1; column 0 is the bias.
WeightIndex = tuple[int, int, int]

# A quantity is identified by its kind and its indices, such as ("E",), ("z", 1, 2) or ("dw", 2, 1, 0).
# The kinds "dy" and "dw" are ∂E/∂y and ∂E/∂w, and the prefix "new " marks a value after the update.
Quantity = tuple[Any, ...]


def create_network() -> Network:
    """Create the 2-2-2 sigmoid network with INITIAL_WEIGHTS."""
    return Network(INITIAL_WEIGHTS, "sigmoid", "sigmoid")


def format_symbol(quantity: Quantity) -> str:
    """Format a quantity as a symbol: ("dw", 2, 1, 2) gives ∂E/∂w₁₂⁽²⁾."""
    if len(quantity) == 1:
        return str(quantity[0])
    kind, layer, *indices = quantity
    subscripts = "".join(map(subscript, indices))
    if kind == "t":
        return f"t{subscripts}"
    if layer == 0:
        return f"x{subscripts}"
    base = f"∂E/∂{kind[1]}" if kind in ("dy", "dw") else kind
    return base + subscripts + superscript(f"({layer})")


def format_value(value: float, decimals: int = RESULT_DECIMALS) -> str:
    """Format `value` to `decimals` decimal places, without trailing zeros if the result is exact."""
    text = number(value, decimals)
    is_exact = abs(round(value, decimals) - value) < 1e-15
    return text.rstrip("0").rstrip(".") if is_exact else text


def list_weight_indices(net: Network) -> list[WeightIndex]:
    """List the index of every weight, layer by layer and row by row."""
    return [(l, j + 1, i) for l, W in enumerate(net.weights, start=1) for j, i in np.ndindex(W.shape)]


def collect_values(net: Network, X: Array, T: Array, loss: str) -> dict[Quantity, float]:
    """Map every quantity of one forward and backward pass, for the one example in X and T, to its value."""
    trace = net.trace(X, T, loss)
    output_layer = len(net.weights)
    vectors = {("y", 0): X[0], ("t", output_layer): T[0]}
    for l in range(1, output_layer + 1):
        vectors |= {("z", l): trace.z[l - 1][0], ("y", l): trace.y[l][0], ("δ", l): trace.delta[l - 1][0]}
        if l < output_layer:
            vectors["dy", l] = trace.delta[l][0] @ net.weights[l][:, 1:]
        elif loss == "squared":
            vectors["dy", l] = trace.y[l][0] - T[0]
    values: dict[Quantity, float] = {("E",): trace.error}
    for (kind, l), vector in vectors.items():
        values |= {(kind, l, j): value for j, value in enumerate(vector.tolist(), start=1)}
    for l, j, i in list_weight_indices(net):
        values["w", l, j, i] = float(net.weights[l - 1][j - 1, i])
        values["dw", l, j, i] = float(trace.gradient[l - 1][j - 1, i])
    return values
