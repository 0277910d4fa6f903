"""Gradient descent on one weight, with and without resetting the stored gradient."""

import numpy as np

from ..._validation import Array
from ...live import Explorer, Steps, Toggle
from ...plots import Panel, style
from ._diagram import GRADIENT_COLOUR

UPDATE_COUNT = 60
INITIAL_WEIGHT = 1.0


def run_descent(learning_rate: float, zero_grad: bool) -> Array:
    """Minimise E = w²/2. Return a row for each update, with w before it and the stored gradient that it uses."""
    w, stored_gradient, rows = INITIAL_WEIGHT, 0.0, []
    for _ in range(UPDATE_COUNT + 1):
        stored_gradient = w if zero_grad else stored_gradient + w
        rows.append((w, stored_gradient))
        w -= learning_rate * stored_gradient
    return np.array(rows)


class ZeroGrad(Explorer):
    """One weight, and the gradient stored for it, during 60 updates of gradient descent on a quadratic loss. A
    checkbox decides whether the stored gradient is reset before each backward pass.

    Parameters
    ----------
    zero_grad : bool
        Whether the stored gradient is set to 0 before each backward pass.
    learning_rate : float
        The learning rate.
    """

    height = 300
    narrow_height = 440

    zero_grad = Toggle("Call zero_grad()", True)
    learning_rate = Steps("Learning rate η", (0.05, 0.1, 0.2, 0.5), 0.1)

    def draw(self, page: Panel) -> None:
        weights, stored_gradients = run_descent(self.learning_rate, self.zero_grad).T
        updates = np.arange(len(weights))
        left, right = page.columns(1, 1, narrow=(1, 1))
        left = left.key([("w", style.BLUE, "-"), ("minimum of E = w²/2", style.INK, "--")])
        axes = left.axes((0, UPDATE_COUNT), (-1.3, 1.3), "update", "weight")
        axes.curve(axes.xlim, 0, style.INK, 1.2, dashed=True)
        axes.curve(updates, weights, style.BLUE, 2.5)
        right = right.key([("stored in w.grad", GRADIENT_COLOUR, "-"), ("true dE/dw", style.INK, "--")])
        axes = right.axes((0, UPDATE_COUNT), (-5, 5), "update", "gradient")
        axes.curve(updates, stored_gradients, GRADIENT_COLOUR, 2.5)
        axes.curve(updates, weights, style.INK, 1.2, dashed=True)
