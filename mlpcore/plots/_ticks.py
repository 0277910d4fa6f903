"""Compute the positions and labels of an axis's ticks."""

import math
from functools import lru_cache

import numpy as np

from .style import superscript


@lru_cache(maxsize=256)
def compute_ticks(low: float, high: float, count: int, log: bool) -> dict[float, str]:
    """Return {value: label} for up to about `count` round values from `low` to `high`."""
    low, high = sorted((low, high))
    if log:
        exponents = range(math.ceil(np.log10(low) - 1e-9), math.floor(np.log10(high) + 1e-9) + 1)
        use_decimal = low >= 1e-3 and high <= 1e4
        stride = max(1, math.ceil(len(exponents) / (count + 1)))
        return {
            10.0**exponent: f"{10.0**exponent:g}" if use_decimal else f"10{superscript(exponent)}"
            for exponent in exponents
            if exponent % stride == 0
        }
    if not 0 < high - low < math.inf:
        return {}
    magnitude = 10.0 ** math.floor(math.log10((high - low) / count))
    steps = [magnitude * factor for factor in (0.2, 0.5, 1, 2, 5, 10)]
    # Take the smallest step that gives at most `count` intervals, then reduce it until two ticks are in range.
    index = next(i for i, step in enumerate(steps) if step * count >= (high - low) * (1 - 1e-9))
    for step in reversed(steps[: index + 1]):
        multiples = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
        if len(multiples) >= 2:
            break
    precision = max(6, int(math.log10(max(abs(low), abs(high)) / step)) + 2)
    return {k * step: f"{k * step:z.{precision}g}".replace("-", "−") for k in multiples}
