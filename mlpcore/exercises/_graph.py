"""The nodes of a computation graph, and the operations that lesson 15 supplies.

An operation returns its value and a function `backward(gradient)`, which maps the gradient of that value to a tuple
with the gradient of each argument.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Backward = Callable[[Any], tuple[Any, ...]]
Result = tuple[Any, Backward]


@dataclass(eq=False, repr=False)
class Node:
    """A value, the nodes that it was computed from, and the function that sends a gradient back to them."""

    name: str
    value: Any
    parents: tuple[Node, ...] = ()
    backward: Backward = lambda gradient: ()
    formula: str = ""

    def __repr__(self) -> str:
        return f"{self.name} = {self.formula or self.value}"


def apply_operation(name: str, template: str, operation: Callable[..., Result], *parents: Node) -> Node:
    """Create the node for `operation`. Its formula is `template`, formatted with the names of `parents`."""
    value, backward = operation(*(parent.value for parent in parents))
    return Node(name, value, parents, backward, template.format(*(parent.name for parent in parents)))


def add(a: Any, b: Any) -> Result:
    return a + b, lambda gradient: (gradient, gradient)


def relu(Z: Any) -> Result:
    return Z * (Z > 0), lambda G: (G * (Z > 0),)
