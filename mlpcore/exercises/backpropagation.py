"""Lesson 8: one step of the recursion, a finite-difference gradient, and the whole backward pass."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._network import Network
from .._validation import Array
from . import Exercises, Wrong

check = Exercises()


def _generate_delta_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([[5.0, 1, 2], [6, 3, 4]]), np.array([1.0, -2]), np.array([0.5, 0.2])
    for next_size, size in ((3, 3), (2, 4), (1, 3)):
        yield rng.normal(size=(next_size, 1 + size)), rng.normal(size=next_size), rng.uniform(size=size)


@check.exercise(
    _generate_delta_cases, "W[:, 1:] has no biases. Its column j holds the weights that leave unit j."
)
def hidden_delta(W: Array, delta: Array, y: Array) -> Array:
    return y * (1 - y) * (W[:, 1:].T @ delta)


@hidden_delta.mistake("That is ∂E/∂y, one factor of the chain rule. Multiply it by the derivative y(1 − y).")
def _(W: Array, delta: Array, y: Array) -> Array:
    return W[:, 1:].T @ delta


@hidden_delta.mistake("It drops the last column of W. The biases are in column 0.")
def _(W: Array, delta: Array, y: Array) -> Array:
    return y * (1 - y) * (W[:, :-1].T @ delta)


@hidden_delta.mistake(
    "y has been through the sigmoid already. The derivative is y(1 − y), with no second sigmoid."
)
def _(W: Array, delta: Array, y: Array) -> Array:
    return (W[:, 1:].T @ delta) / (2 + 2 * np.cosh(y))


@hidden_delta.mistake(
    "The δs are added without their weights. Multiply each by the weight from this unit to that one."
)
def _(W: Array, delta: Array, y: Array) -> Array:
    return y * (1 - y) * delta.sum()


BIAS_COLUMN_INCLUDED = (
    "One factor has an extra entry, for the bias. The constant 1 is not a unit and has no δ: "
    "use W[:, 1:], and y as it is given."
)


@hidden_delta.mistake(BIAS_COLUMN_INCLUDED)
def _(W: Array, delta: Array, y: Array) -> Array:
    return y * (1 - y) * (W.T @ delta)


@hidden_delta.mistake(
    "It uses the derivative of tanh, 1 − y². These units are sigmoids, with derivative y(1 − y)."
)
def _(W: Array, delta: Array, y: Array) -> Array:
    return (1 - y**2) * (W[:, 1:].T @ delta)


@hidden_delta.mistake("It multiplies by y. The sigmoid's derivative is y(1 − y).")
def _(W: Array, delta: Array, y: Array) -> Array:
    return y * (W[:, 1:].T @ delta)


@hidden_delta.mistake("It multiplies by 1 − y. The sigmoid's derivative is y(1 − y).")
def _(W: Array, delta: Array, y: Array) -> Array:
    return (1 - y) * (W[:, 1:].T @ delta)


@hidden_delta.mistake(
    "The transpose is missing. The weights that leave unit j are a column of W: use W[:, 1:].T @ delta."
)
def _(W: Array, delta: Array, y: Array) -> Array:
    return y * (1 - y) * (W[:, 1:] @ delta)


@hidden_delta.mistake(
    "The matrix product has one row of W too few, or one δ too few. The biases are column 0, so use W[:, "
    "1:] and all of delta."
)
def _(W: Array, delta: Array, y: Array) -> Array:
    return y * (1 - y) * (W[1:].T @ delta)


LossFunction = Callable[[Array], float]


def _generate_loss_cases(rng: np.random.Generator) -> Iterator[tuple[LossFunction, Array, float]]:
    def sum_of_cubes(W: Array) -> float:
        return float(np.sum(W**3))

    def sine_of_signed_squares(W: Array) -> float:
        return float(np.sin(np.sum(W * np.abs(W))))

    yield sum_of_cubes, np.array([[1.0, 2.0]]), 0.1
    for shape, h in (((2, 3), 0.01), ((3, 2), 1e-4)):
        yield sine_of_signed_squares, rng.normal(size=shape), h


@check.exercise(
    _generate_loss_cases, "np.ndindex(W.shape) gives each index. Make a matrix of zeros with h at that index."
)
def measured_gradient(error: LossFunction, W: Array, h: float) -> Array:
    G = np.zeros(W.shape)
    for index in np.ndindex(W.shape):
        perturbation = np.zeros(W.shape)
        perturbation[index] = h
        G[index] = (error(W + perturbation) - error(W - perturbation)) / (2 * h)
    return G


def _build_perturbations(W: Array, h: float) -> Array:
    return h * np.eye(W.size).reshape(-1, *W.shape)


def _compute_differences(error: LossFunction, W: Array, h: float, upper: int, lower: int) -> Array:
    """Return E(w + upper × h) − E(w + lower × h) for each weight w."""
    differences = [error(W + upper * dW) - error(W + lower * dW) for dW in _build_perturbations(W, h)]
    return np.reshape(differences, W.shape)


ONE_SIDED = (
    "It takes a one-sided difference, with E(w) at one end. Use the central difference, "
    "(E(w + h) − E(w − h)) / 2h. After adding h to a weight, subtract 2h to reach w − h."
)
NOT_RESTORED = "Earlier perturbations are still applied. Restore each weight before you perturb the next."
ALL_AT_ONCE = "It perturbs every weight at once, which adds up their derivatives. Perturb one at a time."


@measured_gradient.mistake(ONE_SIDED)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return _compute_differences(error, W, h, 1, 0) / h


@measured_gradient.mistake(ONE_SIDED)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return _compute_differences(error, W, h, 1, 0) / (2 * h)


@measured_gradient.mistake(ONE_SIDED)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return _compute_differences(error, W, h, 0, -1) / h


@measured_gradient.mistake(ONE_SIDED)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return _compute_differences(error, W, h, 0, -1) / (2 * h)


@measured_gradient.mistake(
    "The result is twice what it should be. Divide by 2h, the distance from w − h to w + h."
)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return 2 * measured_gradient.solution(error, W, h)


@measured_gradient.mistake("It multiplies by h: / 2 * h needs brackets, as / (2 * h).")
def _(error: LossFunction, W: Array, h: float) -> Any:
    return h * h * measured_gradient.solution(error, W, h)


@measured_gradient.mistake("That is the difference in E. Divide it by 2h.")
def _(error: LossFunction, W: Array, h: float) -> Any:
    return _compute_differences(error, W, h, 1, -1)


@measured_gradient.mistake(
    "It does not use the given h. Perturb each weight by h, not by a constant of your own."
)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return measured_gradient.solution(error, W, 1e-5)


@measured_gradient.mistake(
    "Every entry is 0. Do both calls of error get the same array? V = W makes no copy, but V = W.copy() does."
)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return np.zeros(W.shape)


@measured_gradient.mistake(NOT_RESTORED)
def _(error: LossFunction, W: Array, h: float) -> Any:
    accumulated = _build_perturbations(W, h).cumsum(axis=0)
    return np.reshape([error(W + dW) - error(W - dW) for dW in accumulated], W.shape) / (2 * h)


@measured_gradient.mistake(NOT_RESTORED)
def _(error: LossFunction, W: Array, h: float) -> Any:
    perturbations = _build_perturbations(W, h)
    pairs = zip(W - perturbations.cumsum(axis=0), perturbations)
    return np.reshape([error(V + 2 * dW) - error(V) for V, dW in pairs], W.shape) / (2 * h)


@measured_gradient.mistake(ALL_AT_ONCE)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return (error(W + h) - error(W - h)) / (2 * h)


@measured_gradient.mistake(ALL_AT_ONCE)
def _(error: LossFunction, W: Array, h: float) -> Any:
    return np.full(W.shape, (error(W + h) - error(W - h)) / (2 * h))


def _generate_backward_cases(rng: np.random.Generator) -> Iterator[tuple[list[Array], list[Array], Array]]:
    """The first case has square layers, so a missing transpose gives wrong values, not an exception."""
    for sizes, n in (((2, 2, 2, 2), 3), ((3, 2), 4), ((2, 3, 1), 1), ((3, 5, 2, 4, 3), 6)):
        net = Network.random(sizes, "tanh", "sigmoid", seed=int(rng.integers(1000)))
        X, T = rng.normal(size=(n, sizes[0])), rng.integers(0, 2, (n, sizes[-1])).astype(float)
        yield net.weights, net.layers(X), T


@dataclass
class _BackwardPass:
    """A backward pass in four steps, each of which can be replaced by a wrong version."""

    compute_output_delta: Callable[..., Array] = lambda y, t: y - t
    propagate_delta: Callable[..., Array] = lambda delta, W: delta @ W[:, 1:]
    compute_derivative: Callable[..., Any] = lambda y: 1 - y**2
    compute_gradient: Callable[..., Array] = lambda delta, y: delta.T @ np.insert(y, 0, 1, axis=1)

    def __call__(self, weights: list[Array], Y: list[Array], T: Array) -> list[Array]:
        deltas = [self.compute_output_delta(Y[-1], T)]
        for W, y in zip(weights[:0:-1], Y[-2::-1]):
            deltas.insert(0, self.propagate_delta(deltas[0], W) * self.compute_derivative(y))
        return [self.compute_gradient(delta, y) for delta, y in zip(deltas, Y)]


_OUTPUT_LAYER_MISTAKES = {
    "Its sign is flipped: δ is y − t, not t − y.": _BackwardPass(compute_output_delta=lambda y, t: t - y),
    "Its δ has the factor y(1 − y), which cross-entropy cancels. δ is just y − t.": _BackwardPass(
        compute_output_delta=lambda y, t: (y - t) * y * (1 - y)
    ),
    "Its δ has the derivative of tanh, but the outputs are sigmoids under cross-entropy: δ is y − t.": _BackwardPass(
        compute_output_delta=lambda y, t: (y - t) * (1 - y**2)
    ),
    "It takes the mean over the examples, but E is their sum.": _BackwardPass(
        compute_output_delta=lambda y, t: (y - t) / len(y)
    ),
    "The biases' gradient is in the last column. It belongs in column 0.": _BackwardPass(
        compute_gradient=lambda delta, y: delta.T @ np.column_stack([y, np.ones(len(y))])
    ),
    "The biases get no gradient. A bias's input is 1, so its gradient is the sum of its unit's δs.": _BackwardPass(
        compute_gradient=lambda delta, y: delta.T @ np.insert(y, 0, 0, axis=1)
    ),
    "The biases get the mean of their δs over the examples. They need the sum.": _BackwardPass(
        compute_gradient=lambda delta, y: delta.T @ np.insert(y, 0, 1 / len(y), axis=1)
    ),
}
_HIDDEN_LAYER_MISTAKES = {
    "Its δ lacks a factor of the chain rule: multiply by the derivative of tanh, 1 − y².": _BackwardPass(
        compute_derivative=lambda y: 1
    ),
    "It uses the sigmoid's derivative, y(1 − y). These hidden units are tanh: use 1 − y².": _BackwardPass(
        compute_derivative=lambda y: y * (1 - y)
    ),
    "The derivative of tanh is 1 − y², not 1 − y.": _BackwardPass(compute_derivative=lambda y: 1 - y),
    "The derivative of tanh is 1 − y², not (1 − y)².": _BackwardPass(
        compute_derivative=lambda y: (1 - y) ** 2
    ),
    "It takes tanh twice. Y holds outputs, not sums, so the derivative is 1 − y².": _BackwardPass(
        compute_derivative=lambda y: 1 - np.tanh(y) ** 2
    ),
    "The weights are transposed. With examples in rows, δ propagates as delta @ W[:, 1:].": _BackwardPass(
        propagate_delta=lambda delta, W: delta @ W[:, 1:].T
    ),
    "δ is propagated without the last column of W. The column to drop is 0, the biases.": _BackwardPass(
        propagate_delta=lambda delta, W: delta @ W[:, :-1]
    ),
}


def _is_close(a: Any, b: Array) -> bool:
    return np.shape(a) == b.shape and np.allclose(a, b, 1e-6, 1e-8)


def _describe_wrong_layer(layer: int, layer_count: int, diagnosis: str) -> str:
    if layer == layer_count:
        return f"Layer {layer}, the output layer, is wrong. {diagnosis}"
    later = (
        f"Layer {layer_count} is" if layer + 1 == layer_count else f"Layers {layer + 1} to {layer_count} are"
    )
    return f"{later} right, but layer {layer} is wrong. {diagnosis}"


def _check_gradient_shapes(answer: Any, weights: list[Array], *_: Any) -> Any:
    """Return `answer` if it has one matrix per layer, shaped like the weights. Otherwise raise `Wrong`."""
    if not isinstance(answer, list | tuple) or len(answer) != len(weights):
        description = f"{len(answer)}" if isinstance(answer, list | tuple) else "no list"
        raise Wrong(
            f"It should return a list with a matrix for each layer: here {len(weights)}, but it gives {description}."
        )
    shapes, expected_shapes = [np.asarray(G, float).shape for G in answer], [W.shape for W in weights]
    if shapes != expected_shapes and shapes[::-1] == expected_shapes:
        raise Wrong(_REVERSED_ORDER)
    for l in reversed(range(len(weights))):
        if shapes[l] != (shape := expected_shapes[l]):
            diagnosis = {
                shape[::-1]: "It is transposed: it needs a row for each unit.",
                (
                    shape[0],
                    shape[1] - 1,
                ): "The biases' column is missing: put a column of ones before the inputs.",
            }.get(shapes[l], "It needs a row for each unit, and a column for the bias and for each input.")
            raise Wrong(
                f"Layer {l + 1}'s gradient has shape {shapes[l]}, but its weights have {shape}. {diagnosis}"
            )
    return answer


_REVERSED_ORDER = (
    "The layers are in reverse order. They are found last first, so put each at the front of the list."
)


def _check_gradients(answer: Any, weights: list[Array], Y: list[Array], T: Array) -> Any:
    """Raise `Wrong` for the last layer with a wrong gradient, since its error propagates to earlier ones."""
    _check_gradient_shapes(answer, weights)
    net = Network(weights, "tanh", "sigmoid")
    expected, layer_count = net.gradient(Y[0], T, "cross_entropy"), len(weights)
    if not (wrong_layers := [l for l in range(layer_count) if not _is_close(answer[l], expected[l])]):
        return answer
    if all(map(_is_close, answer[::-1], expected)):
        raise Wrong(_REVERSED_ORDER)
    l = wrong_layers[-1]
    for diagnosis, mistaken in (_OUTPUT_LAYER_MISTAKES | _HIDDEN_LAYER_MISTAKES).items():
        try:
            if _is_close(answer[l], mistaken(weights, Y, T)[l]):
                raise Wrong(_describe_wrong_layer(l + 1, layer_count, diagnosis))
        except Wrong:
            raise
        except ValueError:  # that mistake cannot be made with these shapes
            continue
    actual = np.asarray(answer[l], float)
    if _is_close(actual[:, 0], expected[l][:, 0]):  # the biases' gradient is the sum of the δs
        diagnosis = f"Its δ seems right, as column 0 is. Multiply δ by this layer's inputs, Y[{l}]."
    elif _is_close(actual[:, 1:], expected[l][:, 1:]):
        diagnosis = "Only column 0 is wrong. A bias's gradient is its unit's δ, summed over the examples."
    elif l + 1 == layer_count:
        diagnosis = "Look at its δ, which should be Y[-1] - T."
    else:
        diagnosis = f"Look at its δ. It uses weights[{l + 1}] and 1 - Y[{l + 1}] ** 2."
    listing = "\n".join(f"{name} =\n{G.round(4)}" for name, G in (("expected", expected[l]), ("got", actual)))
    sizes = "-".join(map(str, net.sizes))
    raise Wrong(f"{_describe_wrong_layer(l + 1, layer_count, diagnosis)}\nIn a {sizes} network,\n{listing}")


@check.exercise(
    _generate_backward_cases,
    "Start with delta = Y[-1] - T, and count l down to 0. weights[l] has the inputs Y[l]: use them for its "
    "gradient, then propagate delta through weights[l][:, 1:] and multiply by 1 - Y[l] ** 2.",
    _check_gradients,
)
def backward(weights: list[Array], Y: list[Array], T: Array) -> list[Array]:
    delta = Y[-1] - T
    gradients = []
    for W, inputs in zip(weights[::-1], Y[-2::-1]):
        gradients.append(delta.T @ np.insert(inputs, 0, 1, axis=1))
        delta = (delta @ W[:, 1:]) * (1 - inputs**2)  # the last of these, at the inputs, is not used
    return gradients[::-1]


for _layer, _mistakes in (
    (3, _OUTPUT_LAYER_MISTAKES),
    (2, _HIDDEN_LAYER_MISTAKES),
):  # of the first network's three
    for _diagnosis, _mistaken in _mistakes.items():
        backward.mistake(_describe_wrong_layer(_layer, 3, _diagnosis))(_mistaken)


@backward.mistake(
    "In propagating δ, one factor has an extra column, for the bias. The constant 1 has no δ: "
    "use delta @ W[:, 1:], and Y[l] with no column of ones."
)
def _(weights: list[Array], Y: list[Array], T: Array) -> list[Array]:
    return _BackwardPass(propagate_delta=lambda delta, W: delta @ W)(weights, Y, T)


def select_backward_function(
    function: Any, fallback: Callable[..., Any], net: Network, X: Array, T: Array
) -> tuple[Callable[..., Any], str]:
    """Like `backward.stand_in`, but accept any gradients that have the shapes of `net.weights`."""
    lenient = replace(
        backward, cases=lambda _: [(net.weights, net.layers(X), T)], observe=_check_gradient_shapes
    )
    return lenient.stand_in(function, fallback)
