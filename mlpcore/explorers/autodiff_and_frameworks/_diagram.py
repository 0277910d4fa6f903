"""Lay out and draw a computation graph: from left to right, or from top to bottom in a narrow figure."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._validation import Array
from ...exercises._graph import Node
from ...plots import Panel, style
from ...plots._text_layout import truncate_text
from ...plots.style import CHOSEN, INK, RULE, SMALL, WHITE

Edge = tuple[Node, int]  # a node, and the index of one of its parents

MAX_LAYER_COUNT = 7
MAX_LAYER_SIZE = 4
GRADIENT_COLOUR = style.RED


def list_subgraph(node: Node) -> list[Node]:
    """List `node` and its ancestors, each after its parents."""
    ancestors = [ancestor for parent in node.parents for ancestor in list_subgraph(parent)]
    return [*dict.fromkeys(ancestors), node]


def arrange_layers(nodes: Sequence[Node]) -> list[list[Node | Edge]]:
    """Group topologically sorted `nodes` into layers. An edge gets a slot in each layer that it crosses."""
    depths = dict.fromkeys(nodes, 0)
    for node in reversed(nodes):
        for parent in node.parents:
            depths[parent] = max(depths[parent], depths[node] + 1)
    layers: list[list[Node | Edge]] = [[nodes[-1]]]
    for depth in range(1, max(depths.values()) + 1):
        edges = []
        for slot in layers[0]:
            edges += (
                [(slot, index) for index in range(len(slot.parents))] if isinstance(slot, Node) else [slot]
            )
        slots = [node.parents[i] if depths[node.parents[i]] == depth else (node, i) for node, i in edges]
        layers.insert(0, list(dict.fromkeys(slots)))
    layer_size = max(map(len, layers))
    if len(layers) > MAX_LAYER_COUNT or layer_size > MAX_LAYER_SIZE:
        raise ValueError(
            f"The graph is {len(layers)} nodes long and {layer_size} wide, but the figure has room for "
            f"{MAX_LAYER_COUNT} by {MAX_LAYER_SIZE}. Use a shorter expression."
        )
    return layers


def draw_graph(
    panel: Panel,
    layers: list[list[Node | Edge]],
    labels: Mapping[Node, tuple[str, str]],
    active_node: Node | None = None,
    active_edge: Edge | None = None,
    click: Callable[[Node], object] | None = None,
) -> None:
    """Draw each node with its (value, gradient) label. The arrow of `active_edge` points backwards."""
    axis = int(panel.is_narrow)
    extent = np.array([panel.width, panel.height])
    layer_size = max(map(len, layers))
    spacing = min(extent[1 - axis] / layer_size, 150 if axis else 100)
    length = 52 if axis else min(120, panel.width / len(layers) - 26)
    half_size = np.array([min(120, spacing - 4), length] if axis else [length, 56]) / 2
    offset = half_size * np.eye(2)[axis]
    centres: dict[Any, Array] = {}
    for along, layer in zip(np.linspace(length / 2 + 2, extent[axis] - length / 2 - 2, len(layers)), layers):
        for index, slot in enumerate(layer):
            across = extent[1 - axis] / 2 + (index - (len(layer) - 1) / 2) * spacing
            centres[slot, along] = np.array([across, along] if axis else [along, across])
    positions = {slot: centre for (slot, _), centre in centres.items() if isinstance(slot, Node)}

    for node, centre in positions.items():
        for index, parent in enumerate(node.parents):
            waypoints = [
                c + sign * offset
                for (slot, _), c in centres.items()
                if slot == (node, index)
                for sign in (-1, 1)
            ]
            port = (index - (len(node.parents) - 1) / 2) * 22 * np.eye(2)[1 - axis]
            path = [positions[parent] + offset, *waypoints, centre - offset + port]
            colour, width = style.GREY, 1.3
            if (node, index) == active_edge:
                path, colour, width = path[::-1], GRADIENT_COLOUR, 3
            panel.line(path[:-1], colour, width)
            panel.arrow(path[-2], path[-1], colour, width)

    for node, centre in positions.items():
        is_active = node is active_node
        fill = style.tint(style.SKY, 0.15) if not node.parents else WHITE
        panel.rectangle(
            centre - half_size,
            centre + half_size,
            fill,
            CHOSEN if is_active else RULE,
            3 if is_active else 1.3,
        )
        title = f"{node.name} = {node.formula}" if node.parents else node.name
        lines = zip((title, *labels[node]), (INK, style.BLUE, GRADIENT_COLOUR), (-16, 0, 16))
        for text, colour, dy in lines:
            panel.text(
                centre + (0, dy), truncate_text(text, SMALL, 2 * half_size[0]), colour, SMALL, "centre"
            )
        if click:
            panel.handle(centre, click=partial(_call_with_node, click, node), radius=30, ring=None)


def _call_with_node(callback: Callable[[Node], object], node: Node, _: Array) -> None:
    callback(node)
