"""Lesson 9: standardising, a step with momentum, a step of Adam, and a run to rescue."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from .._network import Network
from .._training import train
from .._validation import Array
from ..data import vowels
from ..optimizers import Adam, Descent
from . import Exercises, Wrong

check = Exercises()


def _generate_standardise_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    yield np.array([[700.0, 1000.0]]), np.array([[300.0, 1000.0], [500.0, 2000.0]])
    for n, d in ((5, 1), (8, 3)):
        yield rng.normal(3, 2, (4, d)), rng.normal(5, 3, (n, d))
    # Features 0 and 2 are constant in the training set, and feature 0 varies in X, as in the digits.
    yield np.array([[0.0, 4, 5], [3, 9, 5]]), np.array([[0.0, 1, 5], [0, 2, 5], [0, 6, 5], [0, 7, 5]])


CONSTANT_FEATURE = (
    "It gives NaN, infinity or a huge value for a feature that is constant in training. That feature's "
    "standard deviation is 0: divide it by 1, not by 0 or by a tiny number."
)


def _check_constant_features(answer: Any, X: Array, training: Array) -> Any:
    """Accept a constant feature that is centred or set to 0, and raise `Wrong` if it is unbounded."""
    result, is_constant = np.array(answer, float), np.ptp(training, axis=0) == 0
    if result.shape != X.shape:
        return result
    if not (np.abs(result[:, is_constant]) < 50).all():
        raise Wrong(CONSTANT_FEATURE)
    return result if result[:, is_constant].any() else np.where(is_constant, X - training[0], result)


@check.exercise(
    _generate_standardise_cases,
    "training.mean(axis=0) has one number for each column, and so has training.std(axis=0). "
    "Replace a standard deviation of 0 by 1.",
    observe=_check_constant_features,
)
def standardise(X: Array, training: Array) -> Array:
    std = training.std(axis=0)
    is_constant = np.ptp(training, axis=0) == 0  # max − min is exact, whereas std can round to 1e-17
    return (X - training.mean(axis=0)) / np.where(is_constant, 1, std)


# Each function takes X and the training set R, and returns the offset and the scale that the mistake uses.
_STATISTICS_MISTAKES: dict[str, Callable[[Array, Array], tuple[Any, Any]]] = {
    "It uses the mean and standard deviation of X itself. The weights were learnt in the training set's "
    "units, so use the statistics of training.": lambda X, R: (X.mean(axis=0), X.std(axis=0)),
    "It subtracts the mean of X. Use the mean of training.": lambda X, R: (X.mean(axis=0), R.std(axis=0)),
    "It divides by the standard deviation of X. Use that of training.": lambda X, R: (
        R.mean(axis=0),
        X.std(axis=0),
    ),
    "It uses one mean and one standard deviation for the whole array. Each column needs its own: "
    "axis=0.": lambda X, R: (R.mean(), R.std()),
    "It divides by the variance. Divide by its square root, the standard deviation.": lambda X, R: (
        R.mean(axis=0),
        R.var(axis=0),
    ),
    "Its standard deviation divides by N − 1 (ddof=1, the default in pandas). Use numpy's default, "
    "which divides by N.": lambda X, R: (R.mean(axis=0), R.std(axis=0, ddof=1)),
    "The mean is not subtracted. Subtract the mean of training before dividing.": lambda X, R: (
        0,
        R.std(axis=0),
    ),
    "It centres the features but does not scale them. Divide by the standard deviation.": lambda X, R: (
        R.mean(axis=0),
        1,
    ),
    "That is min-max scaling. Subtract the mean, and divide by the standard deviation.": lambda X, R: (
        R.min(axis=0),
        np.ptp(R, axis=0),
    ),
}


def _scale_features(
    get_statistics: Callable[..., tuple[Any, Any]], zero_replacement: float, X: Array, training: Array
) -> Array:
    offset, scale = get_statistics(X, training)
    return (X - offset) / np.where(scale == 0, zero_replacement, scale)


for _message, _get_statistics in _STATISTICS_MISTAKES.items():
    for _replacement in (0, 1, 1e-12, np.inf):  # each mistake, however it treats a scale of 0
        standardise.mistake(_message)(partial(_scale_features, _get_statistics, _replacement))


def _generate_momentum_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array, float, float]]:
    yield np.array([1.0, 2.0]), np.array([0.4, -0.2]), np.array([-1.0, 3.0]), 0.1, 0.5
    for d, rate, mu in ((1, 0.3, 0.9), (3, 0.02, 0.0), (5, 0.5, 0.7)):
        w, move, gradient = rng.normal(size=(3, d))
        yield w, move, gradient, rate, mu


@check.exercise(
    _generate_momentum_cases, "Find the new move first, then add it to w. End with: return w + move, move"
)
def momentum_step(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> tuple[Array, Array]:
    move = mu * move - rate * gradient
    return w + move, move


@momentum_step.mistake(
    "The weights take the old move, so each gradient acts a step late. Update the move first."
)
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> tuple[Array, Array]:
    return w + move, mu * move - rate * gradient


@momentum_step.mistake("It adds rate * gradient, which increases the loss. Subtract it.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> tuple[Array, Array]:
    return w + mu * move + rate * gradient, mu * move + rate * gradient


@momentum_step.mistake("The returned move lacks mu * move, so momentum cannot accumulate. Return all of it.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> tuple[Array, Array]:
    return w + mu * move - rate * gradient, -rate * gradient


@momentum_step.mistake("All of the old move is kept, so it never decays. Multiply it by mu.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> tuple[Array, Array]:
    return w + move - rate * gradient, move - rate * gradient


@momentum_step.mistake("The two results are swapped. Return the weights first, then the move.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> tuple[Array, Array]:
    return mu * move - rate * gradient, w + mu * move - rate * gradient


@momentum_step.mistake("It returns only the weights. Return the new move too: return w + move, move")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return w + mu * move - rate * gradient


@momentum_step.mistake("It returns the old move. Return the new one, which the next step needs.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return w + mu * move - rate * gradient, move


@momentum_step.mistake("The old move is not used, so this is plain gradient descent. Add mu * move.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return w - rate * gradient, -rate * gradient


@momentum_step.mistake("The new move is subtracted from w. It already includes the minus sign, so add it.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return w - mu * move + rate * gradient, mu * move - rate * gradient


@momentum_step.mistake(
    "Its move has the opposite sign convention. Here the move is the change in w: mu * move - rate * "
    "gradient, added to w."
)
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return w - mu * move - rate * gradient, mu * move + rate * gradient


@momentum_step.mistake(
    "That is PyTorch's convention, which accumulates gradients. Here the move is the change in w: mu * move"
    " - rate * gradient, added to w."
)
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return w - rate * (mu * move + gradient), mu * move + gradient


@momentum_step.mistake(
    "The gradient is multiplied by 1 − mu, as in Adam's running mean. Momentum has no such factor."
)
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return momentum_step.solution(w, move, gradient, (1 - mu) * rate, mu)


@momentum_step.mistake("mu multiplies the gradient too. It should multiply only the old move.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return momentum_step.solution(w, move, gradient, mu * rate, mu)


@momentum_step.mistake("The learning rate is not used. Multiply the gradient by rate.")
def _(w: Array, move: Array, gradient: Array, rate: float, mu: float) -> Any:
    return momentum_step.solution(w, move, gradient, 1, mu)


def _generate_adam_cases(rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    yield np.array([[2.0, -300.0]]), 0.1
    for step_count, d in ((2, 1), (5, 3), (40, 2)):
        yield rng.normal(1, 2, (step_count, d)), 0.5
    yield np.array([[0.0, 1.0], [0.0, -3.0]]), 0.1  # a weight from a pixel that is always 0


@check.exercise(
    _generate_adam_cases,
    "Start m and v at 0, and update both for each row. Correct them once, at the end, with k = len(gradients).",
    tolerance=1e-5,
)
def adam_move(gradients: Array, rate: float) -> Array:
    m = v = np.zeros(gradients.shape[1])
    for g in gradients:
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
    k = len(gradients)
    return -rate * (m / (1 - 0.9**k)) / (np.sqrt(v / (1 - 0.999**k)) + 1e-8)


def _compute_running_mean(values: Array, beta: float, k: float) -> Array:
    """Return the exponential moving average of `values`, divided by 1 − beta**k. k = inf omits that."""
    coefficients = (1 - beta) * beta ** np.arange(len(values))[::-1]
    return coefficients @ values / (1 - beta**k)


def _compute_moments(gradients: Array, m_exponent: float, v_exponent: float) -> tuple[Array, Array]:
    return _compute_running_mean(gradients, 0.9, m_exponent), _compute_running_mean(
        gradients**2, 0.999, v_exponent
    )


def _compute_recorrected_moments(gradients: Array, _: int) -> tuple[Array, Array]:
    m = v = np.zeros(gradients.shape[1])
    for k, g in enumerate(gradients, start=1):
        m, v = (0.9 * m + 0.1 * g) / (1 - 0.9**k), (0.999 * v + 0.001 * g**2) / (1 - 0.999**k)
    return m, v


# Each function takes the gradients G and their count k, and returns the m̂ and v̂ that the mistake uses.
_MOMENT_MISTAKES: dict[str, Callable[[Array, int], tuple[Array, Array]]] = {
    "The bias correction is missing. m and v start at 0, so divide each by its own 1 - beta**k.": lambda G, k: (
        _compute_moments(G, np.inf, np.inf)
    ),
    "Only m has its bias correction. Divide v by 1 - 0.999**k too.": lambda G, k: _compute_moments(
        G, k, np.inf
    ),
    "Only v has its bias correction. Divide m by 1 - 0.9**k too.": lambda G, k: _compute_moments(
        G, np.inf, k
    ),
    "The bias correction divides by 1 - beta, which is right only at step 1. Use 1 - beta**k.": lambda G, k: (
        _compute_moments(G, 1, 1)
    ),
    "k is one too small. Count the steps from 1, so that k = len(gradients).": lambda G, k: _compute_moments(
        G, k - 1, k - 1
    ),
    "k is one too large. At the last step, k = len(gradients).": lambda G, k: _compute_moments(
        G, k + 1, k + 1
    ),
    "The corrected m and v are carried into the next step. Keep the running means uncorrected, "
    "and correct copies of them.": _compute_recorrected_moments,
    "It uses only the last gradient. Update m and v once for each row of gradients.": lambda G, k: (
        G[-1],
        G[-1] ** 2,
    ),
    "It uses only the first gradient. Return after the loop over the rows of gradients.": lambda G, k: (
        G[0],
        G[0] ** 2,
    ),
    "It divides by v. Divide by its square root, which has the units of the gradient.": lambda G, k: (
        _compute_running_mean(G, 0.9, k),
        _compute_running_mean(G**2, 0.999, k) ** 2,
    ),
    "The betas are swapped: 0.9 is for the gradient, and 0.999 for its square.": lambda G, k: (
        _compute_running_mean(G, 0.999, k),
        _compute_running_mean(G**2, 0.9, k),
    ),
    "The numerator is the last gradient. It should be the running mean m.": lambda G, k: (
        G[-1],
        _compute_running_mean(G**2, 0.999, k),
    ),
}


def _compute_adam_move(
    get_moments: Callable[..., tuple[Array, Array]], epsilon: float, gradients: Array, rate: float
) -> Array:
    m, v = get_moments(gradients, len(gradients))
    return -rate * m / (np.sqrt(v) + epsilon)


for _message, _get_moments in _MOMENT_MISTAKES.items():
    for _epsilon in (1e-8, 0):
        adam_move.mistake(_message)(partial(_compute_adam_move, _get_moments, _epsilon))


@adam_move.mistake("It gives NaN for a weight whose gradients are all 0. Add 1e-8 to the square root of v.")
def _(gradients: Array, rate: float) -> Array:
    return _compute_adam_move(lambda G, k: _compute_moments(G, k, k), 0, gradients, rate)


@adam_move.mistake("That is the sum of all the moves. Return only the last one.")
def _(gradients: Array, rate: float) -> Array:
    return np.sum([adam_move.solution(gradients[: k + 1], rate) for k in range(len(gradients))], axis=0)


UNSCALED = "The inputs are far from mean 0 and standard deviation 1. Standardise each column first."
SATURATED = "The inputs are well scaled, but most hidden outputs start saturated. What else makes z large?"
NEAR_ZERO_WEIGHTS = (
    "With initial weights of 0, or nearly, the hidden units start alike and their gradients vanish."
)
STEPS_TOO_LARGE = (
    "The loss rises in some epochs and ends above 0.16. The steps overshoot: lower the learning rate."
)
STEPS_TOO_SMALL = (
    "The loss falls too slowly, if at all, to reach 0.16 in 100 epochs. Raise the learning rate, "
    "or use another rule."
)


def _check_training_run(answer: Any, X: Array) -> bool:
    """Train as the lesson's `attempt` does. If the final loss is too high, raise `Wrong` for the first cause."""
    if not (isinstance(answer, tuple | list) and len(answer) == 3 and hasattr(answer[2], "step")):
        raise Wrong(
            "Return three values: the inputs, the standard deviation of the initial weights, "
            "and a rule such as Descent(1)."
        )
    inputs, weight_std, rule = np.asarray(answer[0], float), answer[1], deepcopy(answer[2])
    if isinstance(rule, type):
        raise Wrong(f"The rule is the class {rule.__name__}. Call it to make an instance, as in Descent(1).")
    if inputs.shape != X.shape:
        raise Wrong(f"The inputs must keep the shape of X, {X.shape}, not {inputs.shape}.")
    t = vowels().against_rest("heed", "hod").codes
    net = Network.random((2, 8, 1), "tanh", "sigmoid", weight_std, seed=0)
    saturated_fraction = np.mean(np.abs(net.layers(inputs)[1]) > 0.99)
    losses = [net.error(inputs, t, "cross_entropy") / len(t)]
    losses += [step.error for step in train(net, inputs, t, "cross_entropy", rule, epochs=100, mean=True)]
    if losses[-1] < 0.16:
        return True
    if np.abs(inputs.mean(axis=0)).max() > 0.7 or np.abs(np.log(inputs.std(axis=0) + 1e-12)).max() > 1:
        raise Wrong(UNSCALED)
    if saturated_fraction > 0.5:
        raise Wrong(SATURATED)
    if np.max(weight_std) < 0.01:
        raise Wrong(NEAR_ZERO_WEIGHTS)
    raise Wrong(STEPS_TOO_SMALL if np.diff(losses).max() <= 0.05 else STEPS_TOO_LARGE)


@check.exercise(
    lambda rng: [(vowels().X,)],
    "Three things are wrong. Fix them in this lesson's order: the inputs, the initial weights, the rate.",
    observe=_check_training_run,
)
def rescue(X: Array) -> tuple[Array, float, Descent]:
    return (X - X.mean(axis=0)) / X.std(axis=0), 0.5, Adam(0.1)


@rescue.mistake(UNSCALED)
def _(X: Array) -> tuple[Array, float, Descent]:
    return X, 0.5, Adam(0.1)


@rescue.mistake(SATURATED)
def _(X: Array) -> tuple[Array, float, Descent]:
    return standardise.solution(X, X), 30, Descent(1)


@rescue.mistake(NEAR_ZERO_WEIGHTS)
def _(X: Array) -> tuple[Array, float, Descent]:
    return standardise.solution(X, X), 0, Descent(1)


@rescue.mistake(STEPS_TOO_LARGE)
def _(X: Array) -> tuple[Array, float, Descent]:
    return standardise.solution(X, X), 0.5, Descent(50)


@rescue.mistake(STEPS_TOO_SMALL)
def _(X: Array) -> tuple[Array, float, Descent]:
    return standardise.solution(X, X), 0.5, Descent(0.01)
