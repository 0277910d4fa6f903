"""Exercises of lesson 14: the stages of one program. No stage calls another, so each is checked alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._validation import Array
from ..activations import relu, softmax
from ..thresholds import extend
from ._checker import Case, Exercises, Function, Wrong
from ._stages import Stages

check = Exercises()

LAYER_SIZES = ((2, 3, 2), (3, 2), (3, 5, 4, 2))


def select_stages(namespace: Mapping[str, Any]) -> Stages:
    """Select the student's version of each stage if it is right, and otherwise the course's.

    Parameters
    ----------
    namespace : mapping
        The notebook's `globals()`.

    Returns
    -------
    Stages
        An object with each function as an attribute.
    """
    return Stages(check, namespace)


def _generate_weights(rng: np.random.Generator, sizes: Sequence[int]) -> list[Array]:
    return [rng.normal(size=(units, 1 + inputs)).round(2) for inputs, units in zip(sizes, sizes[1:])]


# Stage 1: scaling


def _generate_scaling_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield (np.array([[0.0, 10, 200], [0, 30, 100]]),)
    yield (rng.uniform(0, 255, (6, 4)).round() * [1, 1, 0, 1],)


@check.exercise(
    _generate_scaling_cases,
    "With axis=0, a reduction gives one value for each column. With no axis, it gives one for the whole array.",
)
def compute_scaling(X: Array) -> tuple[Array, float]:
    mean = X.mean(axis=0)
    return mean, (X - mean).std()


compute_scaling.add_mistakes(
    "It returns a standard deviation for each pixel. That of a constant pixel is 0, and a rarely inked pixel "
    "would be magnified. Return one number for the whole centred array.",
    lambda X: (X.mean(axis=0), X.std(axis=0)),
)
compute_scaling.add_mistakes(
    "The standard deviation is that of X before centring. Subtract the means first.",
    lambda X: (X.mean(axis=0), X.std()),
)
compute_scaling.add_mistakes(
    "The mean is one number for the whole array. Each pixel needs its own: pass axis=0.",
    lambda X: (X.mean(), X.std()),
    lambda X: (X.mean(), (X - X.mean(axis=0)).std()),
)
compute_scaling.add_mistakes(
    "The second value is the variance. Take its square root.",
    lambda X: (X.mean(axis=0), (X - X.mean(axis=0)).var()),
)
compute_scaling.add_mistakes(
    "It returns the scaled inputs. Return the mean and the standard deviation, so that other sets can use them.",
    lambda X: (X - X.mean(axis=0)) / (X - X.mean(axis=0)).std(),
)


# Stage 2: initialisation


def _observe_initial_weights(weights: Any, sizes: Sequence[int], rng: np.random.Generator) -> bool:
    """Accept any sample with He's mean and variance. The tolerances are over 5 standard errors."""
    expected_shapes = [(units, 1 + inputs) for inputs, units in zip(sizes, sizes[1:])]
    shapes = [np.shape(W) for W in weights]
    if shapes != expected_shapes:
        raise Wrong(
            f"For sizes {sizes}, the shapes must be {expected_shapes}, not {shapes[:4]}: a list of matrices, each "
            "with a row for each unit, and a column for the bias and for each input."
        )
    for W, input_count in zip(map(np.asarray, weights), sizes):
        actual, expected = W[:, 1:].std(), np.sqrt(2 / input_count)
        if (W[0] == W[1]).all():
            raise Wrong("The units of a layer start with equal weights. Draw every weight at random.")
        if abs(W[:, 1:].mean()) > 0.1 * actual:
            raise Wrong("The weights must have mean 0. rng.normal does, but rng.random is always positive.")
        if not abs(actual / expected - 1) < 0.06:
            raise Wrong(
                f"With {input_count} inputs, the weights' standard deviation must be √(2/{input_count}) = "
                f"{expected:.2g}, not {actual:.1g}."
            )
    if any(np.asarray(W)[:, 0].any() for W in weights):
        raise Wrong("The biases, in column 0, must start at 0.")
    return True


@check.exercise(
    lambda rng: [((50, 400), rng), ((200, 100, 50), rng)],
    "zip(sizes, sizes[1:]) gives each layer's input count and unit count. "
    "rng.normal(0, deviation, shape) takes a standard deviation.",
    _observe_initial_weights,
)
def initialise_weights(sizes: Sequence[int], rng: np.random.Generator) -> list[Array]:
    weights = []
    for input_count, unit_count in zip(sizes, sizes[1:]):
        W = rng.normal(0, np.sqrt(2 / input_count), (unit_count, 1 + input_count))
        W[:, 0] = 0
        weights.append(W)
    return weights


@initialise_weights.mistake(
    "The standard deviation is 2/d, but that is the variance. rng.normal takes its square root."
)
def _(sizes: Sequence[int], rng: np.random.Generator) -> list[Array]:
    return [rng.normal(0, 2 / inputs, (units, 1 + inputs)) for inputs, units in zip(sizes, sizes[1:])]


# Stage 3: the forward pass


def _generate_forward_cases(rng: np.random.Generator) -> Iterator[Case]:
    for example_count, sizes in zip((4, 5, 6), LAYER_SIZES):
        yield _generate_weights(rng, sizes), rng.normal(size=(example_count, sizes[0])).round(1)


@check.exercise(
    _generate_forward_cases,
    "Start with Y = [X]. For each W, the weighted sums are extend(Y[-1]) @ W.T, and np.maximum(Z, 0) is the ReLU.",
)
def forward(weights: list[Array], X: Array) -> list[Array]:
    Y = [X]
    for W in weights[:-1]:
        Y.append(np.maximum(extend(Y[-1]) @ W.T, 0))
    Y.append(extend(Y[-1]) @ weights[-1].T)
    return Y


def _run_forward_variant(
    weights: list[Array], X: Array, hidden: Function = relu, output: Function = np.asarray
) -> list[Array]:
    Y = [X]
    for l, W in enumerate(weights, start=1):
        Y.append((output if l == len(weights) else hidden)(extend(Y[-1]) @ W.T))
    return Y


forward.add_mistakes(
    "The ReLU is applied to the last layer too. The logits must be free to be negative.",
    partial(_run_forward_variant, output=relu),
)
forward.add_mistakes(
    "The last array holds softmax outputs. Return the logits: the loss applies softmax.",
    partial(_run_forward_variant, output=softmax),
)
forward.add_mistakes(
    "The hidden layers have no activation function. Apply np.maximum(Z, 0).",
    partial(_run_forward_variant, hidden=np.asarray),
)
forward.add_mistakes(
    "The hidden units are tanh. This network uses the ReLU.", partial(_run_forward_variant, hidden=np.tanh)
)
forward.add_mistakes(
    "The biases are left out.",
    lambda weights, X: forward.solution([W * (np.arange(W.shape[1]) > 0) for W in weights], X),
)
forward.add_mistakes(
    "The list must start with X, which the first layer's gradient needs.",
    lambda weights, X: forward.solution(weights, X)[1:],
)
forward.add_mistakes(
    "It returns only the logits. The backward pass needs the list of every layer's outputs.",
    lambda weights, X: forward.solution(weights, X)[-1],
)


# Stage 4: the loss


def _generate_loss_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([[0.0, 0, 0], [2, 1, 0]]), np.eye(3)[[0, 1]]
    yield rng.normal(size=(5, 4)).round(1), np.eye(4)[[0, 3, 1, 1, 2]]
    yield np.array([[1000.0, 999, 0], [-1000, -1001, -1003]]), np.eye(3)[[2, 0]]


@check.exercise(
    _generate_loss_cases,
    "Subtract each row's maximum, with axis=1 and keepdims=True. Find log_Y by (14.2), and Y as np.exp(log_Y).",
)
def compute_loss(Z: Array, T: Array) -> tuple[float, Array]:
    shifted = Z - Z.max(axis=1, keepdims=True)
    log_Y = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return -(T * log_Y).sum() / len(Z), (np.exp(log_Y) - T) / len(Z)


def _rescale_loss(Z: Array, T: Array, loss_factor: float, delta_factor: float) -> tuple[float, Array]:
    loss, D = compute_loss.solution(Z, T)
    return loss_factor * loss, delta_factor * D


def _compute_unshifted_loss(Z: Array, T: Array) -> tuple[float, Array]:
    Y = np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True)
    return -(T * np.log(Y)).sum() / len(Z), (Y - T) / len(Z)


compute_loss.add_mistakes(
    "The loss is right, but D is the gradient of the summed loss. Divide it by the number of examples too.",
    lambda Z, T: _rescale_loss(Z, T, 1, len(Z)),
)
compute_loss.add_mistakes(
    "The loss is summed over the examples. This lesson uses the mean, for both the loss and D.",
    lambda Z, T: _rescale_loss(Z, T, len(Z), 1),
    lambda Z, T: _rescale_loss(Z, T, len(Z), len(Z)),
)
compute_loss.add_mistakes(
    "The loss is averaged over the classes as well as the examples. Sum over the classes.",
    lambda Z, T: _rescale_loss(Z, T, 1 / Z.shape[1], 1),
)
compute_loss.add_mistakes("The loss lacks its minus sign.", lambda Z, T: _rescale_loss(Z, T, -1, 1))
compute_loss.add_mistakes("D has the wrong sign: it needs Y − T.", lambda Z, T: _rescale_loss(Z, T, 1, -1))
compute_loss.add_mistakes(
    "np.exp overflows for a logit of 1000. Subtract each row's maximum first.", _compute_unshifted_loss
)
compute_loss.add_mistakes(
    "An output can round to 0, and then np.log(Y) is −∞. Find log Y from the logits by (14.2), without forming Y.",
    lambda Z, T: _compute_unshifted_loss(Z - Z.max(axis=1, keepdims=True), T),
    lambda Z, T: (-np.log(softmax(Z)[T == 1]).mean(), (softmax(Z) - T) / len(Z)),
)
compute_loss.add_mistakes(
    "One maximum is subtracted from the whole array, so a row far below it underflows. Use each row's own.",
    lambda Z, T: _compute_unshifted_loss(Z - Z.max(), T),
)


def _compute_floored_loss(Z: Array, T: Array, floor: float) -> tuple[float, Array]:
    return -(T * np.log(np.maximum(softmax(Z), floor))).sum() / len(Z), (softmax(Z) - T) / len(Z)


compute_loss.add_mistakes(
    "A small constant inside the logarithm caps the loss of a confident mistake. Use (14.2), which is exact.",
    *(partial(_compute_floored_loss, floor=10.0**-exponent) for exponent in (7, 8, 9, 10, 12, 15, 16)),
)


# Stage 5: the backward pass


def _generate_backward_cases(rng: np.random.Generator) -> Iterator[Case]:
    for weights, X in _generate_forward_cases(rng):
        Y = forward.solution(weights, X)
        yield weights, Y, rng.normal(size=Y[-1].shape).round(1)


@check.exercise(
    _generate_backward_cases,
    "Loop over l from the last matrix to the first. The inputs of weights[l] are Y[l], so its gradient is "
    "D.T @ extend(Y[l]). Then send D back through weights[l][:, 1:], and keep it where Y[l] > 0.",
)
def backward(weights: list[Array], Y: list[Array], D: Array) -> list[Array]:
    gradients = []
    for l in reversed(range(len(weights))):
        gradients.append(D.T @ extend(Y[l]))
        if l > 0:
            D = (D @ weights[l][:, 1:]) * (Y[l] > 0)
    return gradients[::-1]


def _run_backward_variant(
    weights: list[Array], Y: list[Array], D: Array, slope: Function, columns: slice = slice(1, None)
) -> list[Array]:
    gradients: list[Array] = []
    for W, inputs in zip(weights[::-1], Y[-2::-1]):
        gradients.insert(0, D.T @ extend(inputs))
        D = (D @ W[:, columns]) * slope(inputs)
    return gradients


backward.add_mistakes(
    "The ReLU's derivative is 1 everywhere here. It must be 0 for an inactive unit: multiply by Y[l] > 0. "
    "(Y[l] >= 0 is always true.)",
    partial(_run_backward_variant, slope=np.ones_like),
)
backward.add_mistakes(
    "D is multiplied by the ReLU's output. Multiply by its derivative, Y[l] > 0.",
    partial(_run_backward_variant, slope=relu),
)
backward.add_mistakes(
    "1 − y² is the derivative of tanh. The ReLU's is 1 where Y[l] > 0, and 0 elsewhere.",
    partial(_run_backward_variant, slope=lambda y: 1 - y**2),
)
backward.add_mistakes(
    "The last column of W is dropped, but the biases are in column 0. Use W[:, 1:].",
    partial(_run_backward_variant, slope=lambda y: y > 0, columns=slice(-1)),
)
backward.add_mistakes(
    "The gradients are in reverse order. The first must belong to weights[0].",
    lambda *case: backward.solution(*case)[::-1],
)
backward.add_mistakes(
    "The gradients are divided by the number of examples, but D already includes that factor.",
    lambda weights, Y, D: backward.solution(weights, Y, D / len(D)),
)
backward.add_mistakes(
    "The biases' gradients are missing. Use extend(Y[l]), whose column of ones is the biases' input.",
    lambda *case: [G[:, 1:] for G in backward.solution(*case)],
)


# Stage 6: one epoch of minibatch SGD


def _generate_epoch_cases(rng: np.random.Generator) -> Iterator[Case]:
    def compute_gradients(weights: list[Array], X: Array, T: Array) -> list[Array]:
        Y = forward.solution(weights, X)
        return backward.solution(weights, Y, compute_loss.solution(Y[-1], T)[1])

    for example_count, batch_size, sizes in zip((4, 7, 8), (2, 3, 3), LAYER_SIZES):
        X, T = rng.normal(size=(example_count, sizes[0])).round(1), np.eye(2)[np.arange(example_count) % 2]
        order = rng.permutation(example_count)
        yield _generate_weights(rng, sizes), X, T, order, compute_gradients, 0.1, batch_size


@check.exercise(
    _generate_epoch_cases,
    "range(0, len(order), batch_size) gives the start of each minibatch. A slice of order selects the same rows "
    "of X and T. Build a new list of weights after each minibatch.",
)
def train_epoch(
    weights: list[Array],
    X: Array,
    T: Array,
    order: Array,
    compute_gradients: Function,
    learning_rate: float,
    batch_size: int,
) -> list[Array]:
    for start in range(0, len(order), batch_size):
        rows = order[start : start + batch_size]
        gradients = compute_gradients(weights, X[rows], T[rows])
        weights = [W - learning_rate * G for W, G in zip(weights, gradients)]
    return weights


def _vary_epoch(change: Callable[..., dict[str, Any]]) -> Function:
    """Return `train_epoch` with the arguments that `change(**arguments)` returns replaced."""
    names = ("weights", "X", "T", "order", "compute_gradients", "learning_rate", "batch_size")

    def run_variant(*case: Any) -> list[Array]:
        arguments = dict(zip(names, case))
        return train_epoch.solution(**arguments | change(**arguments))

    return run_variant


train_epoch.add_mistakes(
    "The examples are taken in their stored order. Select each minibatch's rows with a slice of order.",
    _vary_epoch(lambda order, **_: {"order": np.sort(order)}),
)
train_epoch.add_mistakes(
    "The last, smaller minibatch is left out. A slice may run past the end of order.",
    _vary_epoch(lambda order, batch_size, **_: {"order": order[: len(order) // batch_size * batch_size]}),
)
train_epoch.add_mistakes(
    "Only the first minibatch is used. Is the return statement inside the loop?",
    _vary_epoch(lambda order, batch_size, **_: {"order": order[:batch_size]}),
)
train_epoch.add_mistakes(
    "The update goes uphill. Subtract the gradient.",
    _vary_epoch(lambda learning_rate, **_: {"learning_rate": -learning_rate}),
)
train_epoch.add_mistakes(
    "The update is divided by batch_size, but the gradient is already a mean.",
    _vary_epoch(lambda learning_rate, batch_size, **_: {"learning_rate": learning_rate / batch_size}),
)
train_epoch.add_mistakes(
    "Every gradient is computed at the initial weights. Each minibatch must use the weights that the last one left.",
    _vary_epoch(
        lambda weights, compute_gradients, **_: {
            "compute_gradients": lambda _, X, T: compute_gradients(weights, X, T)
        }
    ),
)
train_epoch.add_mistakes(
    "It makes one update from all the examples. Make one for each minibatch.",
    _vary_epoch(lambda order, **_: {"batch_size": len(order)}),
)


# Stage 7: early stopping


def _create_stopping_case(losses: Sequence[float], patience: int, max_epochs: int) -> Case:
    """The only weight counts the epochs, and `losses[epoch]` is the validation loss after that epoch."""

    def run_epoch(weights: list[Array]) -> list[Array]:
        if weights[0].item() + 1 >= len(losses):
            raise ValueError(f"run_epoch was called more than max_epochs = {max_epochs} times.")
        return [weights[0] + 1]

    def compute_validation_loss(weights: list[Array]) -> float:
        return losses[int(weights[0].item())]

    compute_validation_loss.__name__ += f", which after epochs 1, 2, … gives {list(losses[1:])}"
    return [np.zeros((1, 1))], run_epoch, compute_validation_loss, patience, max_epochs


def _generate_stopping_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield _create_stopping_case([9, 5, 3, 4, 6, 1, 7, 8, 9, 9], 2, 8)
    yield _create_stopping_case([9, 6, 7, 5, 8, 4, 7, 6, 5, 2, 9], 2, 9)
    yield _create_stopping_case([9, 5, 6, 7, 4, 6, 7, 8, 3, 9], 3, 8)
    yield _create_stopping_case([9, 8, 7, 6, 5, 4], 2, 4)


@check.exercise(
    _generate_stopping_cases,
    "Keep best_weights, best_loss and best_epoch, and stop when epoch - best_epoch reaches patience. "
    "In the test cases, the only weight is the number of epochs run.",
)
def train_network(
    weights: list[Array],
    run_epoch: Function,
    compute_validation_loss: Function,
    patience: int,
    max_epochs: int,
) -> list[Array]:
    best_weights, best_loss, best_epoch = weights, np.inf, 0
    for epoch in range(1, max_epochs + 1):
        weights = run_epoch(weights)
        loss = compute_validation_loss(weights)
        if loss < best_loss:
            best_weights, best_loss, best_epoch = weights, loss, epoch
        elif epoch - best_epoch >= patience:
            break
    return best_weights


def _run_stopping_variant(*case: Any, extra_patience: int = 0, extra_epochs: int = 0) -> list[Array]:
    return train_network.solution(*case[:3], max(case[3] + extra_patience, 1), case[4] + extra_epochs)


@train_network.mistake("It returns the last weights. Return those with the lowest validation loss.")
def _(*case: Any) -> list[Array]:
    return [np.minimum(train_network.solution(*case)[0] + case[3], case[4])]


@train_network.mistake("The count of epochs without improvement must return to 0 at each new lowest loss.")
def _(
    weights: Any, run_epoch: Function, compute_validation_loss: Function, patience: int, max_epochs: int
) -> Any:
    best_weights, best_loss = weights, np.inf
    for _ in range(max_epochs):
        weights = run_epoch(weights)
        if compute_validation_loss(weights) < best_loss:
            best_weights, best_loss = weights, compute_validation_loss(weights)
        elif (patience := patience - 1) == 0:
            break
    return best_weights


train_network.add_mistakes(
    "It stops too late, or not at all. Stop as soon as patience epochs in a row have brought no new lowest loss.",
    partial(_run_stopping_variant, extra_patience=1),
    partial(_run_stopping_variant, extra_patience=100),
)
train_network.add_mistakes(
    "It stops too soon. Continue until patience epochs in a row have brought no new lowest loss.",
    partial(_run_stopping_variant, extra_patience=-1),
    partial(_run_stopping_variant, extra_patience=-100),
)
train_network.add_mistakes(
    "While the loss keeps falling, it must run exactly max_epochs epochs. Check the ends of the range.",
    partial(_run_stopping_variant, extra_epochs=-1),
    partial(_run_stopping_variant, extra_epochs=1),
)
