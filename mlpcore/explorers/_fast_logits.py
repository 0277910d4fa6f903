"""Single-precision evaluation of a network for drawing. numpy's float32 tanh is several times faster."""

import numpy as np

from .._network import Network
from .._validation import Array
from ..plots.plane import Field


def create_fast_logit_function(net: Network, mean: Array | float = 0.0, scale: Array | float = 1.0) -> Field:
    """Return the function from X to the float32 logits of `net` at (X − mean) / scale."""
    net = net.copy()
    net.weights = [W.astype(np.float32) for W in net.weights]
    # Standardise in float64, because float32 cannot resolve inputs whose mean is far above their scale.
    return lambda X: net.forward(((X - mean) / scale).astype(np.float32)).logits


def compute_error_rate(logits: Array, codes: Array) -> float:
    """Return the fraction of rows whose predicted class differs from `codes`. One column means a sigmoid."""
    predictions = logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(axis=1)
    return float(np.count_nonzero(predictions != codes) / len(codes))
