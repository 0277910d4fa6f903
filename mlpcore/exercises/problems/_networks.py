"""Problems on a small network with one example: the forward pass, the delta rule and back-propagation."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..._network import Network
from ..._validation import Array
from ._layers import NetworkPartBuilder
from ._problem import Problem
from ._tex import format_array, format_display, join_paragraphs

WEIGHT_VALUES = np.array([*range(-9, 0), *range(1, 10)]) / 10
INPUT_VALUES = (-2, -1, -0.5, 0.5, 1.5, 2)
LEARNING_RATES = (0.1, 0.2, 0.5)
ACTIVATION_NAMES = {
    "linear": "linear",
    "sigmoid": "sigmoid",
    "tanh": "tanh",
    "relu": "ReLU",
    "softmax": "softmax",
}
HIDDEN_ACTIVATIONS = ("sigmoid", "tanh", "relu")
# Each output activation and loss, with the loss in words.
TASKS = (
    ("linear", "squared", r"squared error, $E = \frac{1}{2} \sum_k (y_k - t_k)^2$"),
    ("sigmoid", "squared", r"squared error, $E = \frac{1}{2} \sum_k (y_k - t_k)^2$"),
    ("sigmoid", "cross_entropy", r"cross-entropy, $E = -t \ln y - (1 - t) \ln (1 - y)$"),
    ("softmax", "cross_entropy", r"cross-entropy, $E = -\sum_k t_k \ln y_k$"),
)


def _sample_targets(rng: np.random.Generator, output: str) -> Array:
    if output == "softmax":
        return rng.permutation([1.0, 0.0])
    if output == "sigmoid":
        return rng.choice([0.0, 1.0], 1)
    return rng.choice([-1.0, 0.5, 1.0, 2.0], rng.integers(1, 3))


def _start_problem(rng: np.random.Generator, hidden_sizes: Sequence[int]) -> tuple[NetworkPartBuilder, str]:
    """Sample a network, an example and a loss. Return the parts of the forward pass, and the statement."""
    output, loss, loss_description = TASKS[rng.integers(len(TASKS))]
    hidden = HIDDEN_ACTIVATIONS[rng.integers(len(HIDDEN_ACTIVATIONS))]
    x, t = rng.choice(INPUT_VALUES, 2, replace=False), _sample_targets(rng, output)
    sizes = [len(x), *hidden_sizes, len(t)]
    weights = [rng.choice(WEIGHT_VALUES, (units, 1 + inputs)) for inputs, units in pairwise(sizes)]
    builder = NetworkPartBuilder(Network(weights, hidden, output), x, t, loss)
    builder.add_forward_pass()
    hidden_text = "".join(f", {size} {ACTIVATION_NAMES[hidden]} hidden units" for size in hidden_sizes)
    matrices = [
        f"{builder.format_symbol(r'\tilde W', l)} = {format_array(W)}" for l, W in enumerate(weights, 1)
    ]
    statement = join_paragraphs(
        f"A network has {len(x)} inputs{hidden_text} and {len(t)} {ACTIVATION_NAMES[output]} "
        f"output{'s' if len(t) > 1 else ''}. Its weights have a row for each unit, with the bias first:",
        format_display(r", \qquad ".join(matrices)),
        rf"The input is $\mathbf x = {format_array(x)}$ and the target is "
        rf"${r'\mathbf t' if len(t) > 1 else 't'} = {format_array(t)}$. The loss is {loss_description}.",
    )
    return builder, statement


def _finish_problem(title: str, statement: str, builder: NetworkPartBuilder) -> Problem | None:
    """Return the problem, or None if a hidden unit is at z = 0, where ReLU has no derivative."""
    if np.abs(builder.values["z1"]).min() < 0.04:
        return None
    given = {"network": builder.network, "x": builder.x, "t": builder.t, "loss": builder.loss}
    return Problem(title, statement, builder.parts, given)


def sample_forward_pass(rng: np.random.Generator) -> Problem | None:
    """Sample a forward pass through one hidden layer, ending with the loss."""
    builder, statement = _start_problem(rng, [int(rng.integers(2, 4))])
    builder.add_loss()
    return _finish_problem("The forward pass", statement, builder)


def sample_delta_rule(rng: np.random.Generator) -> Problem | None:
    """Sample one update of a single-layer network."""
    builder, statement = _start_problem(rng, [])
    builder.add_output_delta()
    builder.add_gradient(1)
    builder.add_update(1, rng.choice(LEARNING_RATES))
    return _finish_problem("The delta rule", statement, builder)


def sample_backpropagation(rng: np.random.Generator) -> Problem | None:
    """Sample the gradient of a network with two hidden units."""
    builder, statement = _start_problem(rng, [2])
    builder.add_output_delta()
    builder.add_hidden_delta(1)
    builder.add_gradient(2)
    builder.add_gradient(1)
    return _finish_problem("Back-propagation", statement, builder)
