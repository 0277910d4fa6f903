"""Error (loss) functions. Each returns E, summed over the examples, and its gradient δ = ∂E/∂z at the outputs.

They take the logits z as well as the outputs y = φ(z), because log y is inaccurate when y rounds to 0 or 1.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ._validation import Array, get_by_name
from .activations import ACTIVATIONS

Loss = Callable[[Array, Array, Array], tuple[float, Array]]


def squared_error(z: Array, y: Array, t: Array, output: str = "linear") -> tuple[float, Array]:
    """Compute E = ½ Σ (y − t)², and δ = (y − t) φ′(z)."""
    residual = y - t
    return 0.5 * float((residual * residual).sum()), ACTIVATIONS[output].chain(y, residual)


def sigmoid_cross_entropy(z: Array, y: Array, t: Array) -> tuple[float, Array]:
    """Compute E = −Σ [t log y + (1 − t) log(1 − y)] = Σ [log(1 + exp z) − tz], and δ = y − t."""
    terms = np.maximum(z, 0) - t * z + np.log1p(np.exp(-np.abs(z)))  # exp(−|z|) cannot overflow
    return float(terms.sum()), y - t


def softmax_cross_entropy(z: Array, y: Array, t: Array) -> tuple[float, Array]:
    """Compute E = −Σ t log y, and δ = y Σ_c t_c − t, which is y − t when the targets sum to one."""
    # log y_k − log y_max = z_k − z_max, and y_max is at least 1/K, so its logarithm is finite.
    negative_log_y = z.max(axis=1, keepdims=True) - z - np.log(y.max(axis=1, keepdims=True))
    return float((t * negative_log_y).sum()), y * t.sum(axis=1, keepdims=True) - t


LOSSES: dict[str, dict[str, Loss]] = {
    "squared": {output: partial(squared_error, output=output) for output in ACTIVATIONS},
    "cross_entropy": {"sigmoid": sigmoid_cross_entropy, "softmax": softmax_cross_entropy},
}


def select_loss(name: str, output: str, T: Array) -> Loss:
    """Return the error function `name`, after checking it against the `output` activation and the targets T."""
    losses_by_output = get_by_name(LOSSES, name, "error function")
    if output not in losses_by_output:
        raise ValueError(f"Cross-entropy needs 'sigmoid' or 'softmax' outputs, not {output!r}.")
    if name == "cross_entropy" and T.size and not 0 <= T.min() <= T.max() <= 1:
        raise ValueError(f"Cross-entropy needs targets from 0 to 1, not from {T.min():g} to {T.max():g}.")
    return losses_by_output[output]
