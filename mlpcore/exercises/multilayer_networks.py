"""Lesson 7: count the weights, the forward pass, collapse a linear network, and a network of bumps."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from .._network import Network
from .._validation import Array
from ..activations import softmax
from . import Exercises, Wrong

check = Exercises()


@check.exercise(
    lambda rng: [((2, 4, 3),), ((5, 1),), ((2, 8, 8, 10),), ((64, 30, 20, 7, 10),)],
    "Pair each layer with the previous one. Each unit has one weight for each of its inputs, and a bias.",
)
def count_weights(sizes: Sequence[int]) -> int:
    return sum(units * (1 + inputs) for inputs, units in zip(sizes, sizes[1:]))


@count_weights.mistake("The biases are left out. Every unit has one, as well as a weight for each input.")
def _(sizes: Sequence[int]) -> int:
    return sum(units * inputs for inputs, units in zip(sizes, sizes[1:]))


@count_weights.mistake(
    "The biases are counted in the wrong layers. The inputs have none, and the outputs do."
)
def _(sizes: Sequence[int]) -> int:
    return sum((1 + units) * inputs for inputs, units in zip(sizes, sizes[1:]))


@count_weights.mistake("It counts one bias for each layer. Each unit has its own.")
def _(sizes: Sequence[int]) -> int:
    return sum(units * inputs + 1 for inputs, units in zip(sizes, sizes[1:]))


@count_weights.mistake("It counts weights into the constant 1. That is not a unit, so it has no inputs.")
def _(sizes: Sequence[int]) -> int:
    return sum((1 + units) * (1 + inputs) for inputs, units in zip(sizes, sizes[1:]))


@count_weights.mistake("That counts the paths from an input to an output. Add the layers' weight counts.")
def _(sizes: Sequence[int]) -> int:
    return int(np.prod(sizes))


FIXED_DEPTH = "It assumes exactly one hidden layer. Loop over the layers, so that any number of them works."


@count_weights.mistake(
    "That counts the inputs and the units. A unit has one weight for each of its inputs, and a bias."
)
def _(sizes: Sequence[int]) -> int:
    return sum(sizes)


@count_weights.mistake(
    "It counts a bias for each input too. Only the hidden units and the outputs have biases."
)
def _(sizes: Sequence[int]) -> int:
    return count_weights.solution(sizes) + sizes[0]


@count_weights.mistake("The output units' biases are left out. They have one each, like the hidden units.")
def _(sizes: Sequence[int]) -> int:
    return count_weights.solution(sizes) - sizes[-1]


@count_weights.mistake("The last layer is left out. There are len(sizes) - 1 layers of weights.")
def _(sizes: Sequence[int]) -> int:
    return count_weights.solution(sizes[:-1])


@count_weights.mistake("It counts only the first layer. Add up every layer, and return after the loop.")
def _(sizes: Sequence[int]) -> int:
    return count_weights.solution(sizes[:2])


@count_weights.mistake("It counts only the last layer. Add each layer's count to the total, with +=.")
def _(sizes: Sequence[int]) -> int:
    return count_weights.solution(sizes[-2:])


@count_weights.mistake(
    "It counts an extra layer from the outputs to the inputs. At i = 0, sizes[i - 1] is the last size."
)
def _(sizes: Sequence[int]) -> int:
    return count_weights.solution([sizes[-1], *sizes])


@count_weights.mistake(FIXED_DEPTH)
def _(sizes: Sequence[int]) -> int:
    d, H, K = sizes
    return count_weights.solution((d, H, K))


@count_weights.mistake(FIXED_DEPTH)
def _(sizes: Sequence[int]) -> int:
    return count_weights.solution((sizes[0], sizes[1], sizes[2]))


def _generate_weights(rng: np.random.Generator) -> Iterator[list[Array]]:
    yield [np.array([[1.0, 2.0], [0.5, -1.0]]), np.array([[3.0, 1.0, -2.0]])]
    for sizes in ((2, 4, 3), (3, 2), (4, 5, 3, 2), (2, 2, 2, 2, 2)):
        yield Network.random(sizes, output="linear", spread=1, seed=int(rng.integers(1000))).weights


def _generate_forward_cases(rng: np.random.Generator) -> Iterator[tuple[list[Array], Array]]:
    for n, weights in enumerate(_generate_weights(rng), start=2):
        yield weights, rng.normal(size=(n, weights[0].shape[1] - 1)).round(1)


@check.exercise(
    _generate_forward_cases,
    "Start with Y = X. For each W, the sums are W[:, 0] + Y @ W[:, 1:].T. Treat the last W on its own.",
)
def forward(weights: list[Array], X: Array) -> Array:
    Y = X
    for W in weights[:-1]:
        Y = np.tanh(W[:, 0] + Y @ W[:, 1:].T)
    W = weights[-1]
    return W[:, 0] + Y @ W[:, 1:].T


def _apply_layer(Y: Array, W: Array) -> Array:
    return W[:, 0] + Y @ W[:, 1:].T


@forward.mistake("The outputs go through tanh too. Only the hidden layers should: these outputs are linear.")
def _(weights: list[Array], X: Array) -> Array:
    return Network(weights, "tanh", "tanh")(X)


@forward.mistake("The hidden layers have no activation function. Each must pass on y = tanh(z), not z.")
def _(weights: list[Array], X: Array) -> Array:
    return Network(weights, "linear", "linear")(X)


@forward.mistake("The biases, in column 0 of each W, are left out.")
def _(weights: list[Array], X: Array) -> Array:
    return forward.solution([W * (np.arange(W.shape[1]) > 0) for W in weights], X)


@forward.mistake("It takes the last column of W as the biases. They are column 0, so the 1 goes first.")
def _(weights: list[Array], X: Array) -> Array:
    return forward.solution([np.roll(W, 1, axis=1) for W in weights], X)


@forward.mistake("The bias is added after tanh. It is part of the sum z, so it goes inside.")
def _(weights: list[Array], X: Array) -> Array:
    return _apply_layer(reduce(lambda Y, W: W[:, 0] + np.tanh(Y @ W[:, 1:].T), weights[:-1], X), weights[-1])


BIAS_COLUMN_MISMATCH = (
    "In a matrix product, one operand includes the bias and the other does not. In every layer, either insert "
    "a column of ones before the inputs and use all of W, or use W[:, 1:] and add W[:, 0]."
)


@forward.mistake("The hidden units are sigmoids. This exercise's are tanh: use np.tanh.")
def _(weights: list[Array], X: Array) -> Array:
    return Network(weights, "sigmoid", "linear")(X)


@forward.mistake("Every layer uses the sigmoid. The hidden units are tanh, and the outputs are linear.")
def _(weights: list[Array], X: Array) -> Array:
    return Network(weights, "sigmoid", "sigmoid")(X)


@forward.mistake("The outputs go through a sigmoid. These outputs are linear: return the last layer's z.")
def _(weights: list[Array], X: Array) -> Array:
    return Network(weights, "tanh", "sigmoid")(X)


@forward.mistake("The outputs go through softmax. These outputs are linear: return the last layer's z.")
def _(weights: list[Array], X: Array) -> Array:
    return softmax(forward.solution(weights, X))


@forward.mistake(BIAS_COLUMN_MISMATCH)
def _(weights: list[Array], X: Array) -> Array:
    return X @ weights[0].T


@forward.mistake(BIAS_COLUMN_MISMATCH)
def _(weights: list[Array], X: Array) -> Array:
    return reduce(lambda Y, W: np.tanh(Y) @ W.T, weights[1:], _apply_layer(X, weights[0]))


@forward.mistake(FIXED_DEPTH)
def _(weights: list[Array], X: Array) -> Array:
    W1, W2 = weights
    return forward.solution([W1, W2], X)


@forward.mistake(FIXED_DEPTH)
def _(weights: list[Array], X: Array) -> Array:
    return _apply_layer(np.tanh(_apply_layer(X, weights[0])), weights[1])


@check.exercise(
    lambda rng: [(weights,) for weights in _generate_weights(rng)],
    "Keep a running product, and add one layer at a time. W[:, 1:] multiplies all of it, biases included.",
)
def collapse(weights: list[Array]) -> Array:
    total = weights[0]
    for W in weights[1:]:
        total = W[:, 1:] @ total  # the weights and the biases so far both pass through this layer
        total[:, 0] += W[:, 0]
    return total


@collapse.mistake("Only the first layer's biases are included. Each later layer adds its own to column 0.")
def _(weights: list[Array]) -> Array:
    return reduce(lambda total, W: W[:, 1:] @ total, weights)


@collapse.mistake(
    "Only the last layer's biases are kept. Earlier ones count too, times the later layers' weights."
)
def _(weights: list[Array]) -> Array:
    return reduce(lambda total, W: np.column_stack([W[:, 0], W[:, 1:] @ total[:, 1:]]), weights)


@collapse.mistake("A layer's biases are added to every column. They belong in column 0 alone.")
def _(weights: list[Array]) -> Array:
    return reduce(lambda total, W: W[:, :1] + W[:, 1:] @ total, weights)


@collapse.mistake("The biases are in the last column. They belong in column 0.")
def _(weights: list[Array]) -> Array:
    return np.roll(collapse.solution(weights), -1, axis=1)


@collapse.mistake("The biases are left out. The result needs them in column 0.")
def _(weights: list[Array]) -> Any:
    return collapse.solution(weights)[:, 1:]


@collapse.mistake("Column 0 is all zeros. It must hold the combined biases, b⁽²⁾ + W⁽²⁾b⁽¹⁾ for two layers.")
def _(weights: list[Array]) -> Any:
    return np.insert(collapse.solution(weights)[:, 1:], 0, 0, axis=1)


@collapse.mistake(
    "It multiplies by the whole of a later matrix, which has one column too many. Multiply by W[:, 1:], "
    "then add W[:, 0] to column 0."
)
def _(weights: list[Array]) -> Any:
    return reduce(lambda total, W: W @ total, weights)


@collapse.mistake("It returns a list that holds the matrix. Return the matrix itself.")
def _(weights: list[Array]) -> Any:
    return [collapse.solution(weights)]


@collapse.mistake(FIXED_DEPTH)
def _(weights: list[Array]) -> Any:
    W1, W2 = weights
    return collapse.solution([W1, W2])


@collapse.mistake(FIXED_DEPTH)
def _(weights: list[Array]) -> Any:
    return collapse.solution([weights[0], weights[1]])


def _generate_bump_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, float]]:
    yield np.array([0.25, 0.75]), np.array([2.0]), 20.0
    for m, s in ((3, 10.0), (8, 100.0)):
        yield np.sort(rng.random(m + 1)), rng.normal(size=m), s


def _evaluate_network(net: Network, *_: object) -> Array:
    if not isinstance(net, Network):
        raise Wrong('Return a Network: Network([W1, W2], hidden="sigmoid", output="linear").')
    if len(net.sizes) != 3 or net.sizes[::2] != (1, 1):
        raise Wrong(
            f"It should have one input, one hidden layer and one output, but its sizes are {net.sizes}."
        )
    return net(np.linspace(0, 1, 9))[:, 0]


@check.exercise(
    _generate_bump_cases,
    "σ(s(x − a)) has the bias −sa and the weight s. Each bump adds two rows to W1, and two entries to W2's "
    "one row. The check lists y at x = 0, 1/8, ..., 1.",
    observe=_evaluate_network,
)
def bump_network(edges: Array, heights: Array, s: float) -> Network:
    W1, W2 = [], [0.0]
    for a, b, c in zip(edges, edges[1:], heights):
        W1 += [[-s * a, s], [-s * b, s]]  # one unit rises at each edge
        W2 += [c, -c]
    return Network([W1, [W2]], hidden="sigmoid", output="linear")


@bump_network.mistake("The biases have the wrong sign. To rise at x = a, a unit needs z = 0 there: w₀ = −sa.")
def _(edges: Array, heights: Array, s: float) -> Network:
    return bump_network.solution(-edges, heights, s)


@bump_network.mistake("The bias is −a, so the unit rises at a/s. Multiply out s(x − a): the bias is −sa.")
def _(edges: Array, heights: Array, s: float) -> Network:
    return bump_network.solution(edges / s, heights, s)


@bump_network.mistake("Each pair of sigmoids is added, so the output rises twice. Subtract the second.")
def _(edges: Array, heights: Array, s: float) -> Network:
    W1 = bump_network.solution(edges, heights, s).weights[0]
    return Network([W1, [[0, *np.repeat(heights, 2)]]], "sigmoid", "linear")


@bump_network.mistake('The hidden units are tanh, which is Network\'s default. Pass hidden="sigmoid".')
def _(edges: Array, heights: Array, s: float) -> Network:
    return Network(bump_network.solution(edges, heights, s).weights, "tanh", "linear")


@bump_network.mistake('A sigmoid output is limited to the range 0 to 1. Pass output="linear".')
def _(edges: Array, heights: Array, s: float) -> Network:
    return Network(bump_network.solution(edges, heights, s).weights, "sigmoid", "sigmoid")


@bump_network.mistake("It builds only the first bump. Add a pair of hidden units for every entry of heights.")
def _(edges: Array, heights: Array, s: float) -> Network:
    return bump_network.solution(edges[:2], heights[:1], s)


@bump_network.mistake(
    "It builds only the last bump. Append each pair of hidden units to those that you have."
)
def _(edges: Array, heights: Array, s: float) -> Network:
    return bump_network.solution(edges[-2:], heights[-1:], s)


@bump_network.mistake("Every bump has height 1. The output weights of bump k are heights[k] and -heights[k].")
def _(edges: Array, heights: Array, s: float) -> Network:
    return bump_network.solution(edges, np.ones(len(heights)), s)


@bump_network.mistake("The steepness s is not used. The unit σ(s(x − a)) has the weight s and the bias −sa.")
def _(edges: Array, heights: Array, s: float) -> Network:
    return bump_network.solution(edges, heights, 1)


@bump_network.mistake(
    "The bumps are upside down. Add the sigmoid at the left edge, and subtract the one at the right edge."
)
def _(edges: Array, heights: Array, s: float) -> Network:
    return bump_network.solution(edges, -heights, s)


@bump_network.mistake("The hidden units' weights and biases are swapped. Each row of W1 is [bias, weight].")
def _(edges: Array, heights: Array, s: float) -> Network:
    W1, W2 = bump_network.solution(edges, heights, s).weights
    return Network([W1[:, ::-1], W2], "sigmoid", "linear")


@bump_network.mistake("Each bump rises but never falls. Subtract a second sigmoid at its right edge.")
def _(edges: Array, heights: Array, s: float) -> Network:
    W1 = bump_network.solution(edges, heights, s).weights[0]
    return Network([W1[::2], [[0, *heights]]], "sigmoid", "linear")
