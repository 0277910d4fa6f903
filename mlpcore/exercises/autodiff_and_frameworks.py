"""Exercises of lesson 15: the operations and the engine of reverse-mode automatic differentiation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._validation import Array
from ._checker import Case, CrashError, Exercises, Wrong
from ._graph import Node, Result, add, apply_operation
from ._reports import describe_crash
from ._stages import Stages

check = Exercises()


def select_stages(namespace: Mapping[str, Any]) -> Stages:
    """Select the student's version of each function if it is right, and otherwise the course's.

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


def _observe_operation(result: Any, *arguments: Any) -> list[Any]:
    """Return the value and each argument's gradient, for an incoming gradient of 2, 3, 4, …"""
    if not (isinstance(result, tuple | list) and len(result) == 2 and callable(result[1])):
        raise Wrong("Return two things: the value, and the function backward itself, without calling it.")
    value, backward = result
    try:
        gradients = backward(2.0 + np.arange(np.size(value)).reshape(np.shape(value)))
    except Exception as error:
        raise CrashError(describe_crash(error, ["gradient"], ()), error) from None
    if not isinstance(gradients, tuple | list) or len(gradients) != len(arguments):
        raise Wrong("backward must return a tuple of two gradients, one for each argument.")
    shapes, expected_shapes = list(map(np.shape, gradients)), list(map(np.shape, arguments))
    if shapes != expected_shapes:
        raise Wrong(
            f"Each gradient must have its argument's shape: expected {expected_shapes}, got {shapes}."
        )
    return [value, *gradients]


OPERATION_HINT = " A failing case lists the value and both gradients, for an incoming gradient of 2, 3, 4, …"


@check.exercise(
    lambda rng: [(3.0, 5.0), (-1.5, 0.0), (rng.normal(size=4).round(1), rng.normal(size=4).round(1))],
    "The derivative of ab with respect to a is b. Multiply it by the incoming gradient." + OPERATION_HINT,
    _observe_operation,
)
def multiply(a: Any, b: Any) -> Result:
    return a * b, lambda gradient: (gradient * b, gradient * a)


multiply.add_mistakes(
    "The gradients are swapped. The derivative of ab with respect to a is b.",
    lambda a, b: (a * b, lambda gradient: (gradient * a, gradient * b)),
)
multiply.add_mistakes(
    "backward returns the local derivatives alone. The chain rule multiplies each by the incoming gradient.",
    lambda a, b: (a * b, lambda gradient: (b, a)),
)
multiply.add_mistakes(
    "That is the backward function of a sum. A product's local derivatives are b and a.",
    lambda a, b: (a * b, lambda gradient: (gradient, gradient)),
)


def _create_test_graphs() -> Iterator[list[Node]]:
    """Yield the nodes of each graph in a topological order."""

    def create_sum(name: str, a: Node, b: Node) -> Node:
        return apply_operation(name, "{} + {}", add, a, b)

    def create_product(name: str, a: Node, b: Node) -> Node:
        return apply_operation(name, "{} * {}", multiply.solution, a, b)

    x, w = Node("x", 2.0), Node("w", 3.0)
    u = create_product("u", w, x)
    yield [x, w, u]
    yield [x, w, u, create_sum("E", u, x)]
    yield [x, create_product("E", x, x)]
    v = create_product("v", u, w)
    yield [x, w, u, v, create_sum("E", u, v)]
    yield [x, w, u, v, create_product("E", v, u)]
    # `add` returns one array twice, so accumulating in place corrupts the other parent's gradient.
    a, b = Node("a", np.array([1.0, 2.0])), Node("b", np.array([3.0, 5.0]))
    c = create_sum("c", a, b)
    d = create_sum("d", c, a)
    yield [a, b, c, d, apply_operation("E", "sum({})", lambda v: (v.sum(), lambda g: (g * np.ones(2),)), d)]


def _observe_order(nodes: Any, output: Node) -> bool:
    names = [node.name for node in nodes]
    expected_nodes = sort_nodes.solution(output)
    context = f"\nFor the graph {expected_nodes}, it returns [{', '.join(names)}]."
    for node in expected_nodes:
        if names.count(node.name) != 1:
            count = names.count(node.name)
            raise Wrong(f"Each node must be listed once, but {node.name} is listed {count} times.{context}")
    if len(names) != len(expected_nodes):
        raise Wrong(f"It lists nodes of another graph. Does a list survive from an earlier call?{context}")
    for node in expected_nodes:
        for parent in node.parents:
            if names.index(parent.name) > names.index(node.name):
                raise Wrong(f"{node.name} must come after its parent {parent.name}.{context}")
    return True


@check.exercise(
    lambda rng: [(nodes[-1],) for nodes in _create_test_graphs()],
    "Write an inner function visit(node). Unless the node has been seen, it visits each parent, and only then "
    "appends the node to the list.",
    _observe_order,
)
def sort_nodes(output: Node) -> list[Node]:
    nodes, seen = [], set()

    def visit(node: Node) -> None:
        if node not in seen:
            seen.add(node)
            for parent in node.parents:
                visit(parent)
            nodes.append(node)

    visit(output)
    return nodes


def _list_with_repeats(output: Node) -> list[Node]:
    return [node for parent in output.parents for node in _list_with_repeats(parent)] + [output]


sort_nodes.add_mistakes(
    "A node that is used twice is listed twice, so its gradient would be sent back twice. Skip nodes already seen.",
    _list_with_repeats,
)
sort_nodes.add_mistakes(
    "The order is reversed. The inputs come first, and the output last.",
    lambda output: sort_nodes.solution(output)[::-1],
)


def _observe_gradients(gradients: Any, nodes: list[Node]) -> list[Any]:
    if not isinstance(gradients, Mapping):
        raise Wrong(
            f"Return a dictionary that maps each node to its gradient, not a {type(gradients).__name__}."
        )
    gradients_by_name = {node.name: gradient for node, gradient in gradients.items()}
    if missing_names := [node.name for node in nodes if node.name not in gradients_by_name]:
        raise Wrong(f"The dictionary has no gradient for {', '.join(missing_names)}, in the graph {nodes}.")
    return [gradients_by_name[node.name] for node in nodes]


@check.exercise(
    lambda rng: [(nodes,) for nodes in _create_test_graphs()],
    "Start every gradient at 0, and the last node's at 1. For each node in reversed(nodes), "
    "zip(node.parents, node.backward(gradients[node])) pairs each parent with its contribution.",
    _observe_gradients,
)
def backpropagate(nodes: list[Node]) -> dict[Node, Any]:
    gradients = dict.fromkeys(nodes, 0.0)
    gradients[nodes[-1]] = 1.0
    for node in reversed(nodes):
        for parent, contribution in zip(node.parents, node.backward(gradients[node])):
            gradients[parent] = gradients[parent] + contribution
    return gradients


@backpropagate.mistake("A node that is used twice keeps only its last contribution. Add the contributions.")
def _(nodes: list[Node]) -> dict[Node, Any]:
    gradients = {nodes[-1]: 1.0}
    for node in reversed(nodes):
        gradients.update(zip(node.parents, node.backward(gradients[node])))
    return gradients


@backpropagate.mistake(
    "The nodes are visited from the inputs to the output, before their gradients are known. Use reversed(nodes)."
)
def _(nodes: list[Node]) -> dict[Node, Any]:
    gradients = dict.fromkeys(nodes, 0.0) | {nodes[-1]: 1.0}
    for node in nodes:
        for parent, contribution in zip(node.parents, node.backward(gradients[node])):
            gradients[parent] = gradients[parent] + contribution
    return gradients


@backpropagate.mistake(
    "Two nodes share one gradient array, because add returns the same array twice, and += then changes both. "
    "Write gradients[parent] = gradients[parent] + contribution."
)
def _(nodes: list[Node]) -> dict[Node, Any]:
    gradients = {nodes[-1]: 1.0}
    for node in reversed(nodes):
        for parent, contribution in zip(node.parents, node.backward(gradients[node])):
            if parent in gradients:
                gradients[parent] += contribution
            else:
                gradients[parent] = contribution
    return gradients


backpropagate.add_mistakes(
    "Every gradient is 0. Start the output's gradient, ∂E/∂E, at 1.",
    lambda nodes: {node: 0 * gradient for node, gradient in backpropagate.solution(nodes).items()},
)


def _generate_weight_cases(rng: np.random.Generator) -> Iterator[Case]:
    for example_count, input_count, unit_count in ((2, 3, 4), (3, 3, 3), (5, 2, 1)):
        yield (
            rng.integers(-3, 4, (example_count, input_count)) / 2,
            rng.integers(-3, 4, (unit_count, input_count)) / 2,
        )


@check.exercise(
    _generate_weight_cases,
    "G has a row for each example and a column for each unit. Only one product of G and W has the shape of Y, "
    "and only one of G and Y has the shape of W." + OPERATION_HINT,
    _observe_operation,
)
def apply_weights(Y: Array, W: Array) -> Result:
    return Y @ W.T, lambda G: (G @ W, G.T @ Y)


apply_weights.add_mistakes(
    "The gradient of W is transposed. Like W, it needs a row for each unit.",
    lambda Y, W: (Y @ W.T, lambda G: (G @ W, Y.T @ G)),
)
apply_weights.add_mistakes(
    "The gradients are swapped. Return that of Y first, in the order of the arguments.",
    lambda Y, W: (Y @ W.T, lambda G: (G.T @ Y, G @ W)),
)
apply_weights.add_mistakes(
    "The gradient of W is a mean over the examples. It must be their sum: any mean belongs to the loss.",
    lambda Y, W: (Y @ W.T, lambda G: (G @ W, G.T @ Y / len(Y))),
)


@check.exercise(
    lambda rng: [
        (rng.normal(size=shape).round(1), rng.normal(size=shape[1]).round(1)) for shape in ((2, 3), (4, 4))
    ],
    "Each bias is used once for each example, that is, in every row." + OPERATION_HINT,
    _observe_operation,
)
def add_bias(Z: Array, b: Array) -> Result:
    return Z + b, lambda G: (G, G.sum(axis=0))


add_bias.add_mistakes(
    "The gradient of b has a row for each example. Broadcasting used b in every row, so add the rows together.",
    add,
)
add_bias.add_mistakes(
    "The gradient of b is a mean over the examples. Contributions add: any mean belongs to the loss.",
    lambda Z, b: (Z + b, lambda G: (G, G.mean(axis=0))),
)
add_bias.add_mistakes(
    "The gradient of b is summed over the units. Sum over the examples, with axis=0.",
    lambda Z, b: (Z + b, lambda G: (G, G.sum(axis=1))),
)
