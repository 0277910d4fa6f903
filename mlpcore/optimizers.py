"""Update rules (optimizers) for `train`. Each `step` maps the vector w of all the weights to the next w.

`objective(w)` returns the error and its gradient. A rule keeps state between steps, so create one for each run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ._validation import Array, check_fraction, check_non_negative

Objective = Callable[[Array], tuple[float, Array]]


class Optimizer(Protocol):
    """The interface that `train` requires of its `rule`."""

    def step(self, w: Array, objective: Objective) -> Array:
        """Compute one update.

        Parameters
        ----------
        w : ndarray of shape (weight_count,)
            The current weights.
        objective : callable
            `objective(w)` returns the error E and its gradient ∇E, of shape (weight_count,).

        Returns
        -------
        ndarray of shape (weight_count,)
            The new weights.
        """
        ...


@dataclass
class Descent:
    """Gradient descent: w ← w − η ∇E.

    Parameters
    ----------
    rate : float
        The learning rate η. It may be changed between steps.
    """

    rate: float = 0.1

    def __post_init__(self) -> None:
        check_non_negative(self.rate, "The learning rate")

    def step(self, w: Array, objective: Objective) -> Array:
        """Return the weights after one update. See `Optimizer.step`."""
        _, gradient = objective(w)
        return w - self.rate * gradient


@dataclass
class Decaying(Descent):
    """Gradient descent with a decaying learning rate: w ← w − η / (1 + k/τ) ∇E at step k = 0, 1, ...

    Parameters
    ----------
    rate : float
        The initial learning rate η.
    halving : float
        The number of steps τ after which the rate is η/2.
    """

    halving: float = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        if check_non_negative(self.halving, "halving") == 0:
            raise ValueError(f"halving must be a number of steps above 0, not {self.halving!r}.")
        self._step_count = 0

    def step(self, w: Array, objective: Objective) -> Array:
        """Return the weights after one update. See `Optimizer.step`."""
        _, gradient = objective(w)
        rate = self.rate / (1 + self._step_count / self.halving)
        self._step_count += 1
        return w - rate * gradient


@dataclass
class Momentum(Descent):
    """Gradient descent with momentum: Δw ← μ Δw − η ∇E, then w ← w + Δw.

    Parameters
    ----------
    rate : float
        The learning rate η.
    momentum : float
        The fraction μ of the previous update that is kept, with 0 ≤ μ < 1.
    """

    momentum: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        check_fraction(self.momentum, "momentum")
        self._velocity: Array | float = 0.0

    def step(self, w: Array, objective: Objective) -> Array:
        """Return the weights after one update. See `Optimizer.step`."""
        _, gradient = objective(w)
        self._velocity = self.momentum * self._velocity - self.rate * gradient
        return w + self._velocity


@dataclass
class Adam(Descent):
    """Adam (Kingma and Ba, 2015): w ← w − η m / √v, where m and v are moving averages of ∇E and (∇E)².

    Parameters
    ----------
    rate : float
        The learning rate η.
    beta1, beta2 : float
        The decay rates of m and of v, each with 0 ≤ β < 1.
    """

    rate: float = 0.01
    beta1: float = 0.9
    beta2: float = 0.999

    def __post_init__(self) -> None:
        super().__post_init__()
        check_fraction(self.beta1, "beta1")
        check_fraction(self.beta2, "beta2")
        self.m: Array | float = 0.0
        self.v: Array | float = 0.0
        self._step_count = 0

    def step(self, w: Array, objective: Objective) -> Array:
        """Return the weights after one update. See `Optimizer.step`."""
        _, gradient = objective(w)
        self._step_count += 1
        self.m = self.beta1 * self.m + (1 - self.beta1) * gradient
        self.v = self.beta2 * self.v + (1 - self.beta2) * gradient**2
        # Bias correction: both averages start at 0, so their early values are too small.
        m = self.m / (1 - self.beta1**self._step_count)
        v = self.v / (1 - self.beta2**self._step_count)
        return w - self.rate * m / (np.sqrt(v) + 1e-8)


class LBFGS:
    """Limited-memory BFGS: w ← w − α H ∇E, where H estimates the inverse Hessian from recent steps.

    A line search chooses α, so there is no learning rate, but each step needs the whole training set.
    The two-loop recursion (Nocedal, 1980) is written as products with R⁻¹ (Byrd, Nocedal and Schnabel, 1994).

    Parameters
    ----------
    memory : int
        The number of recent steps from which H is estimated.
    """

    _MAX_LINE_SEARCH_STEPS = 20
    _BACKTRACKING_FACTOR = 0.3
    _SUFFICIENT_DECREASE = 1e-4  # the constant of the Armijo condition

    def __init__(self, memory: int = 20) -> None:
        self.memory = memory
        self._pair_count = 0

    def step(self, w: Array, objective: Objective) -> Array:
        """Return the weights after one update. See `Optimizer.step`."""
        error, gradient = objective(w)
        update = -self._apply_inverse_hessian(gradient)
        directional_derivative = float(gradient.dot(update))
        # Backtracking line search: shorten the update until the error decreases sufficiently.
        for _ in range(self._MAX_LINE_SEARCH_STEPS):
            new_w = w + update
            new_error, new_gradient = objective(new_w)
            if new_error <= error + self._SUFFICIENT_DECREASE * min(directional_derivative, 0):
                self._store_pair(update, new_gradient - gradient)
                return new_w
            update = self._BACKTRACKING_FACTOR * update
            directional_derivative *= self._BACKTRACKING_FACTOR
        self._pair_count = 0  # the line search failed, so discard H and restart from steepest descent
        return w

    def _apply_inverse_hessian(self, g: Array) -> Array:
        """Return H g or, while no pair is stored, g scaled to length 1."""
        if self._pair_count == 0:
            return g / max(float(np.linalg.norm(g)), 1e-12)
        alpha = self._R_inverse.dot(self._S.dot(g))
        r = self._scale * (g - alpha.dot(self._Y))
        return r + (self._curvatures * alpha - self._Y.dot(r)).dot(self._R_inverse).dot(self._S)

    def _store_pair(self, s: Array, y: Array) -> None:
        """Store an update s and the resulting gradient change y, replacing the oldest pair."""
        curvature = float(s.dot(y))
        y_norm_squared = float(y.dot(y))
        if curvature <= 1e-10 * y_norm_squared or y_norm_squared == 0:
            # The curvature along s is not positive, so skip the pair and lengthen the next update.
            if self._pair_count > 0:
                self._scale *= 2
            return
        if self._pair_count == 0:
            self._S, self._Y = np.zeros((2, self.memory, len(s)), s.dtype)
            # R_ij = s_i·y_j if pair i is no newer than pair j, and 0 otherwise.
            self._R_inverse = np.zeros((self.memory, self.memory), s.dtype)
            self._curvatures = np.zeros(self.memory, s.dtype)
        i = self._pair_count % self.memory
        self._S[i] = s
        self._Y[i] = y
        self._curvatures[i] = curvature
        self._R_inverse[i] = 0
        self._R_inverse[:, i] = self._R_inverse.dot(self._S.dot(y)) / -curvature
        self._R_inverse[i, i] = 1 / curvature
        self._scale: float = curvature / y_norm_squared
        self._pair_count += 1
