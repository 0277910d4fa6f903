"""The computation graph of an MLP, in which each node holds an array."""

import numpy as np
from numpy.typing import ArrayLike

from ...exercises._graph import Node
from ...live import Explorer, Slider
from ...plots import Panel, style
from ._diagram import GRADIENT_COLOUR, arrange_layers, draw_graph, list_subgraph

INPUT_COUNT = 196
CLASS_COUNT = 10


def _format_shape(value: ArrayLike) -> str:
    return " × ".join(map(str, np.shape(value))) or "scalar"


class NetworkGraph(Explorer):
    """The computation graph of a network with one hidden layer: two matrix products, two additions of biases, a ReLU
    and the loss. Every node's gradient has the same shape as its value.

    Parameters
    ----------
    batch_size : int
        The number of examples, from 1 to 50.
    units : int
        The number of hidden units, from 1 to 100.
    """

    height = 230
    narrow_height = 540

    batch_size = Slider("Examples", 1, 50, 32)
    units = Slider("Hidden units", 1, 100, 64)

    def compute(self) -> None:
        node = Node("X", np.zeros((self.batch_size, INPUT_COUNT)))
        for l, unit_count in (("₁", self.units), ("₂", CLASS_COUNT)):
            W = Node(f"W{l}", np.zeros((unit_count, node.value.shape[1])))
            b = Node(f"b{l}", np.zeros(unit_count))
            value = np.zeros((self.batch_size, unit_count))  # Only its shape is drawn.
            node = Node(f"A{l}", value, (node, W), formula=f"{node.name} {W.name}ᵀ")
            node = Node(f"Z{l}", value, (node, b), formula=f"{node.name} + {b.name}")
            if l == "₁":
                node = Node("Y₁", value, (node,), formula=f"relu {node.name}")
        self.nodes = list_subgraph(Node("E", 0.0, (node,), formula=f"loss {node.name}"))
        self.layers = arrange_layers(self.nodes)

    def draw(self, page: Panel) -> None:
        page = page.key(
            [("shape of the value", style.BLUE, "■"), ("shape of the gradient", GRADIENT_COLOUR, "■")]
        )
        labels = {node: (_format_shape(node.value), _format_shape(node.value)) for node in self.nodes}
        draw_graph(page.inset(top=4), self.layers, labels)
