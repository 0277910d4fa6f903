"""An editable shape, and the three-layer threshold network whose decision region it is."""

from functools import partial
from typing import Any

import numpy as np

from ... import regions
from ..._arrangement import compute_region_boundary
from ..._network import Network
from ..._validation import Array
from ...live import Choice, Explorer, State, button
from ...plots import Panel, crisp, diagram, plane, readouts
from ...plots.style import CHOSEN, GREY, INK, NORMAL, RULE, SMALL, WHITE
from ._equations import format_equation, list_unit_names

MAX_VERTEX_COUNT = 24  # The network diagram is illegible with more first-layer units.
MAX_COORDINATE = 4.8  # of a dragged vertex
MIN_SPLITTABLE_EDGE_LENGTH = 1.2
VIEW = (-5, 5)
SHAPES: dict[str, list[list[tuple[float, float]]]] = {
    "house and kite": [
        [(-3.5, -4), (1.5, -4), (1.5, 0), (2.5, 0), (-1, 3.5), (-4.5, 0), (-3.5, 0)],
        [(-2, -2.5), (0, -2.5), (0, 0), (-2, 0)],
        [(2, 3.5), (4, 1.5), (4, 4.5)],
    ],
    "hexagon": [[(4, 0), (2, 3.5), (-2, 3.5), (-4, 0), (-2, -3.5), (2, -3.5)]],
    "letter L": [[(-3, -4), (3, -4), (3, -2), (-1, -2), (-1, 4), (-3, 4)]],
    "two islands": [[(-4, -4), (0, -3), (-3, 1)], [(1, 0), (4, 1), (3, 4), (0, 3)]],
    "ring": [[(-4, -4), (4, -4), (4, 4), (-4, 4)], [(-2, -2), (2, -2), (2, 2), (-2, 2)]],
    "star": [
        [(0, 4), (-1, 1), (-4, 1), (-1.6, -0.8), (-8 / 3, -4), (0, -2)]
        + [(8 / 3, -4), (1.6, -0.8), (4, 1), (1, 1)]
    ],
    "bow tie": [[(-4, -3), (4, 3), (4, -3), (-4, 3)]],
}


def extract_subnetwork(net: Network, layer: int, j: int) -> Network:
    """Extract the part of a threshold network that computes one unit.

    Parameters
    ----------
    net : Network
        A network of step units.
    layer, j : int
        Layer of the unit, where the first hidden layer is 1, and its index in that layer.

    Returns
    -------
    Network
        A network whose only output is that unit.
    """
    return Network([*net.weights[: layer - 1], net.weights[layer - 1][[j]]], "step", "step")


class RegionBuilder(Explorer):
    """A shape with corners that can be dragged, beside the three-layer threshold network whose output it is.

    To start from your own shape, give lists of corners between −5 and 5: `RegionBuilder(outlines=[[...], [...]])`.

    Parameters
    ----------
    shape : str
        Name of a predefined shape, such as "hexagon", "ring" or "star".
    outlines : list of array-like of shape (vertex_count, 2), optional
        Polygons that replace `shape`. A point is in the region if it is inside an odd number of them.
    unit : tuple of (int, int)
        Layer (from 1) and index (from 0) of the highlighted unit.
    other_outlines : tuple of (str, outlines)
        The edited outlines of the shapes that are not selected.
    """

    height = 470
    narrow_height = 830

    shape = Choice("Shape", SHAPES)
    outlines = State(None)
    unit = State((2, 0), restart=False)
    other_outlines = State((), restart=False)

    def set(self, **values: Any) -> None:
        """Set controls by keyword. Changing `shape` stores `outlines`, and restores those of the new shape."""
        shape = RegionBuilder.shape.validate(values.get("shape", self.shape))
        if shape != self.shape:
            outlines_by_shape = dict(self.other_outlines)
            if self.outlines is not None:
                outlines_by_shape[self.shape] = self.outlines
            outlines = outlines_by_shape.pop(shape, None)
            values = {"outlines": outlines, "other_outlines": sorted(outlines_by_shape.items())} | values
        super().set(**values)

    @property
    def polygons(self) -> list[list[Any]]:
        """The current polygons, each as a new list of vertices."""
        polygons = SHAPES[self.shape] if self.outlines is None else self.outlines
        return [list(vertices) for vertices in polygons]

    @property
    def _remaining_vertex_count(self) -> int:
        return MAX_VERTEX_COUNT - sum(map(len, self.polygons))

    @button("Add a triangle")
    def add_triangle(self) -> None:
        """Add a triangle at the grid point that is furthest from every edge."""
        if self._remaining_vertex_count < 3:
            return
        candidates = np.mgrid[-3.5:4:0.5, -3.5:4:0.5].reshape(2, -1).T
        edge_samples = [
            np.linspace(vertices, np.roll(vertices, 1, axis=0), 12).reshape(-1, 2)
            for vertices in self.polygons
        ]
        obstacles = np.vstack([(9, 9), *edge_samples])  # (9, 9) keeps this non-empty with no polygons.
        clearances = np.linalg.norm(candidates[:, None] - obstacles, axis=2).min(axis=1)
        triangle = candidates[clearances.argmax()] + [(-1, -0.8), (1, -0.8), (0, 1)]
        self.set(outlines=[*self.polygons, triangle])

    @button("Undo my changes")
    def start_again(self) -> None:
        """Discard the edits to the selected shape."""
        self.set(outlines=None)

    def compute(self) -> None:
        self.net: Network | None
        try:
            self.net = regions.from_polygons(self.polygons)
            self._edges = compute_region_boundary(self.net, np.array([VIEW, VIEW]))
        except regions.DegeneratePolygonError:
            self.net = None

    def draw(self, page: Panel) -> None:
        hints = ["Drag a corner or an edge", "click a corner to remove it"]
        if self._remaining_vertex_count > 0:
            hints.append("click + to add one")
        else:
            hints.append(f"{MAX_VERTEX_COUNT} corners is the limit")
        page = readouts.footer(page, *hints, "H is the Heaviside step")
        left, right = page.columns(1, 1, narrow=(1, 1))
        left = left.key([*crisp.KEY, ("chosen unit fires", (CHOSEN, 0.4), "■"), ("lines", RULE, "-")])
        axes = left.axes(VIEW, VIEW, "x₁", "x₂", equal=True)
        if self.net is None:
            right = right.heading("No region, so no network")
            right.paragraph("These corners enclose no area. Drag one out of line, or add a triangle.")
            axes.rectangle((-5, -5), (5, 5), crisp.OFF)
            for vertices in self.polygons:
                axes.polygon(vertices, edge=GREY)
        else:
            layer, j = self.unit
            j = min(j, self.net.sizes[layer] - 1)  # An edit may have removed the selected unit.
            crisp.draw_boundary(axes, self._edges)
            plane.unit_lines(axes, self.net.weights[0], (GREY, 0.3))
            subnetwork = extract_subnetwork(self.net, layer, j)
            crisp.region(axes, subnetwork, (CHOSEN, 0.25), CHOSEN, 2.5, ground=None)
            self._draw_network(right, self.net, layer, j)
        self._draw_handles(axes)

    def _draw_network(self, panel: Panel, net: Network, layer: int, j: int) -> None:
        """Draw the diagram of `net`, with unit `j` of `layer` highlighted and its equation below."""
        _, line_count, and_count, _ = net.sizes
        and_label = "ANDs" if and_count > 1 else "AND"
        panel = panel.heading(f"{line_count} lines, {and_count} {and_label}, one OR: point at a unit")
        panel = panel.inset(top=-4).key(diagram.KEY)
        caption_height = 60 if panel.is_narrow else 42
        graph = diagram.Diagram(panel.inset(bottom=caption_height + 4), net, biases=False, radius=16)
        input_indices = np.flatnonzero(net.weights[layer - 1][j, 1:]).tolist()
        graph.panel.lines([graph.ends(layer - 1, j, i + 1) for i in input_indices], (CHOSEN, 0.35), 10)
        graph.wires(full=1, zeros=False)
        graph.units(list_unit_names(net), chosen=[(layer, j)], size=SMALL)
        graph.on_units(lambda unit: self.set(unit=unit))

        equation = format_equation(net, layer, j)
        is_short = len(equation) < 80
        caption = panel.inset(top=panel.height - caption_height)
        caption.paragraph(equation, CHOSEN, NORMAL if is_short else SMALL, bold=is_short)

    def _draw_handles(self, axes: Panel) -> None:
        # The callbacks edit this snapshot, so each event of a drag is relative to the start of the drag.
        polygons = self.polygons

        def replace_polygon(index: int, vertices: Any) -> None:
            replacement = [vertices] if len(vertices) >= 3 else []
            self.set(outlines=[*polygons[:index], *replacement, *polygons[index + 1 :]])

        def splice_vertices(
            index: int, start: int, stop: int, vertices: list[Array], _position: Array
        ) -> None:
            replace_polygon(index, [*polygons[index][:start], *vertices, *polygons[index][stop:]])

        def drag_vertex(index: int, start: int, stop: int, position: Array) -> None:
            vertex = position.round(1).clip(-MAX_COORDINATE, MAX_COORDINATE)
            splice_vertices(index, start, stop, [vertex], position)

        def drag_polygon(index: int, anchor: Array, position: Array) -> None:
            vertices = np.array(polygons[index])
            min_shift = -MAX_COORDINATE - vertices.min(axis=0)
            max_shift = MAX_COORDINATE - vertices.max(axis=0)
            shift = (position - anchor).round(1).clip(min_shift, max_shift)
            replace_polygon(index, (vertices + shift).round(10))

        vertex_markers = []
        midpoint_markers = []
        for index, polygon in enumerate(polygons):
            edges = np.array([polygon, polygon[1:] + polygon[:1]]).swapaxes(0, 1)
            for n, edge in enumerate(edges):
                vertex, next_vertex = edge
                midpoint = (vertex + next_vertex) / 2
                translate = partial(drag_polygon, index, midpoint)
                axes.handle(midpoint, translate, along=edge, radius=8, ring=None)

                move = partial(drag_vertex, index, n, n + 1)
                remove = partial(splice_vertices, index, n, n + 1, [])
                axes.handle(vertex, move, remove, radius=12, ring=None)
                vertex_markers.append(vertex)

                edge_length = np.hypot(*(next_vertex - vertex))
                if self._remaining_vertex_count > 0 and edge_length > MIN_SPLITTABLE_EDGE_LENGTH:
                    insert_and_move = partial(drag_vertex, index, n + 1, n + 1)
                    insert = partial(splice_vertices, index, n + 1, n + 1, [midpoint])
                    axes.handle(midpoint, insert_and_move, insert, radius=8, ring=None)
                    midpoint_markers.append(midpoint)
        axes.points(midpoint_markers, WHITE, 12, edge=None)
        axes.points(midpoint_markers, GREY, 9, "P", edge=None)
        axes.points(vertex_markers, WHITE, 12, edge=INK, width=2.2)
