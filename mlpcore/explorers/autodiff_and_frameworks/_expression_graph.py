"""Reverse-mode automatic differentiation of a scalar expression, one step at a time."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...exercises._graph import Node
from ...live import Choice, Explorer, Slider, State, Toggle, button
from ...plots import Panel, style
from ._diagram import GRADIENT_COLOUR, Edge, arrange_layers, draw_graph, list_subgraph
from ._expressions import build_graph

EXAMPLES = (
    "(w*x + b) * x",
    "(sigmoid(w*x + b) - 1)**2",
    "x * x",
    "relu(w*x + b) + x",
    "log(exp(w) + exp(b)) - w",
)
VARIABLE_NAMES = ("w", "x", "b")
PERTURBATION = 1e-6


class Step(NamedTuple):
    """The state after one step: the nodes with known values, and the gradients accumulated so far."""

    title: str
    explanation: str
    evaluated_nodes: list[Node]
    gradients: dict[Node, float]
    node: Node | None = None
    edge: Edge | None = None


def _format_number(value: float) -> str:
    return f"{value:z.4g}".replace("-", "−")


def _format_factor(value: float) -> str:
    return f"({_format_number(value)})" if value < 0 else _format_number(value)


def trace_steps(nodes: list[Node], overwrite: bool) -> list[Step]:
    """List one forward step for each operation, and one backward step for each edge."""
    known = [node for node in nodes if not node.parents]
    steps = [Step("the inputs", "Only the inputs have values so far.", known, {})]
    for node in nodes:
        if node.parents:
            known = [*known, node]
            steps.append(Step("forward", f"{node!r} = {_format_number(node.value)}", known, {}, node))
    gradients = {nodes[-1]: 1.0}
    steps.append(Step("backward", "The backward pass starts from ∂E/∂E = 1.", known, gradients, nodes[-1]))
    for node in reversed(nodes):
        for index, (parent, derivative) in enumerate(zip(node.parents, node.backward(1.0))):
            total = gradients[node] * derivative
            symbols = f"∂E/∂{node.name} × ∂{node.name}/∂{parent.name}"
            numbers = f"{_format_factor(gradients[node])} × {_format_factor(derivative)}"
            if parent in gradients and not overwrite:
                total += gradients[parent]
                symbols = f"earlier total + {symbols}"
                numbers = f"{_format_number(gradients[parent])} + {numbers}"
            gradients = gradients | {parent: total}
            explanation = (
                f"The gradient of {parent.name} becomes {symbols} = {numbers} = {_format_number(total)}"
            )
            steps.append(Step("backward", explanation, known, gradients, parent, (node, index)))
    return steps


class ExpressionGraph(Explorer):
    """The computation graph of an expression. Each node shows its value, computed from the inputs to the output, and
    its gradient, computed from the output back to the inputs. The current step is written out in numbers.

    Parameters
    ----------
    example : str
        One of the expressions in the menu.
    expression : str, optional
        An expression in w, x and b, which replaces the menu. It may use numbers, + - * / **, exp, log, relu,
        sigmoid and tanh.
    w, x, b : float
        The values of the inputs, from −3 to 3.
    overwrite : bool
        Whether each contribution replaces a node's gradient instead of adding to it, which is a mistake.
    position : int
        The number of steps taken.
    """

    height = 380
    narrow_height = 620

    example = Choice("E =", EXAMPLES)
    expression = State("")
    w = Slider("w", -3.0, 3.0, 1.5, 0.1)
    x = Slider("x", -3.0, 3.0, 2.0, 0.1)
    b = Slider("b", -3.0, 3.0, -0.5, 0.1)
    overwrite = Toggle("Overwrite gradients", False)
    position = State(6, restart=False)

    @button("Start")
    def go_to_start(self) -> None:
        """Return to the first step."""
        self.position = 0

    @button("Back")
    def step_back(self) -> None:
        """Go back one step."""
        self.position = max(self._get_step_index() - 1, 0)

    @button("Next")
    def step_forward(self) -> None:
        """Go forward one step."""
        self.position = min(self._get_step_index() + 1, len(self.trace) - 1)

    def idle(self) -> Collection[str]:
        unused_names = set(VARIABLE_NAMES) - {node.name for node in self.nodes}
        return unused_names | ({"example"} if self.expression else set())

    def compute(self) -> None:
        text = self.expression or self.example
        values = {name: getattr(self, name) for name in VARIABLE_NAMES}
        with np.errstate(all="ignore"):
            nodes = list_subgraph(build_graph(text, values))
            layers, trace = arrange_layers(nodes), trace_steps(nodes, self.overwrite)
            for node in nodes:
                if not np.isfinite([node.value, trace[-1].gradients[node]]).all():
                    raise ValueError(
                        f"The value or gradient of {node!r} is not finite for the inputs {values}."
                    )
            self.finite_differences = {
                node.name: (
                    build_graph(text, values | {node.name: node.value + PERTURBATION}).value
                    - build_graph(text, values | {node.name: node.value - PERTURBATION}).value
                )
                / (2 * PERTURBATION)
                for node in nodes
                if not node.parents
            }
        self.nodes, self.layers, self.trace = nodes, layers, trace

    def _get_step_index(self) -> int:
        return min(max(self.position, 0), len(self.trace) - 1)

    def _select_node(self, node: Node) -> None:
        """Go to the step that completes the gradient of `node`."""
        self.position = max(index for index, step in enumerate(self.trace) if step.node is node)

    def draw(self, page: Panel) -> None:
        index = self._get_step_index()
        step = self.trace[index]
        page = page.heading(f"E = {self.expression or self.example}")
        gradient_label = "gradient, overwritten (wrong)" if self.overwrite else "gradient of E, so far"
        page = page.key([("value", style.BLUE, "■"), (gradient_label, GRADIENT_COLOUR, "■")])
        caption_height = 106 if page.is_narrow else 72
        labels = {
            node: (
                _format_number(node.value) if node in step.evaluated_nodes else "",
                _format_number(step.gradients[node]) if node in step.gradients else "",
            )
            for node in self.nodes
        }
        draw_graph(
            page.inset(bottom=caption_height + 6),
            self.layers,
            labels,
            step.node,
            step.edge,
            self._select_node,
        )
        caption = page.inset(top=page.height - caption_height)
        caption = caption.heading(f"Step {index} of {len(self.trace) - 1}: {step.title}")
        caption = caption.paragraph(step.explanation, size=style.SMALL if page.is_narrow else style.NORMAL)
        if index == len(self.trace) - 1:
            results = [
                f"∂E/∂{name}={_format_number(round(value, 7))}"
                for name, value in self.finite_differences.items()
            ]
            caption.paragraph(f"Finite differences give {', '.join(results)}.", style.GREY, style.SMALL)
