"""The decision regions of threshold networks with one, two and three layers."""

from functools import cache, partial

import numpy as np

from ... import regions
from ..._arrangement import compute_region_boundary
from ..._network import Network
from ..._validation import Array
from ...exercises.decision_regions import check
from ...live import Explorer, Given, Slider, State, button
from ...plots import Panel, crisp, diagram, plane, readouts, style
from ...plots.style import CHOSEN, GREY, INK, SMALL
from ._equations import format_equation, list_unit_names

BOUNDARY_KEY = [("a first-layer unit's z = 0", style.RULE, "-")]
ACTIVATION_CAPTION = "every activation is the Heaviside step H"
WEIGHTS_CAPTION = "weights set by hand"

NETWORKS_BY_TITLE = {
    "One layer: a half-plane": Network([[regions.left_of((3, -2), (0, 3))]], "step", "step"),
    "Two layers: AND": regions.convex([(-3, -2), (3, -2), (0, 3)]),
    "Three layers: OR of ANDs": regions.from_polygons(
        [[(-3, -2), (3, -2), (0, 3)], [(-1.2, -1), (1.2, -1), (0, 1)]]
    ),
}


@cache
def _compute_fixed_boundary(title: str, xlim: tuple[float, float], ylim: tuple[float, float]) -> Array:
    """Return the edges of the decision region of `NETWORKS_BY_TITLE[title]`."""
    return compute_region_boundary(NETWORKS_BY_TITLE[title], np.array([xlim, ylim]))


def _draw_region(axes: Panel, net: Network, line_opacity: float = 0.4, edges: Array | None = None) -> None:
    """Shade the decision region of `net`, whose `edges` may be given, and draw its first-layer boundaries."""
    crisp.draw_boundary(axes, crisp.compute_boundary(axes, net) if edges is None else edges)
    plane.unit_lines(axes, net.weights[0], (GREY, line_opacity))


def _compute_directions(count: int, phase: float = 0) -> Array:
    """Return `count` evenly spaced unit vectors, anticlockwise from `phase` spacings past (0, −1)."""
    angles = 2 * np.pi * (np.arange(count) + phase) / count
    return np.column_stack([np.sin(angles), -np.cos(angles)])


class ThreeDepths(Explorer):
    """Threshold networks of one, two and three layers, above their regions: a half-plane, a triangle and a ring.

    Parameters
    ----------
    probe : array-like of shape (2,)
        Input at which the networks are evaluated.
    chosen : tuple of (int, (int, int))
        Index of a network, and the layer and index of the unit whose equation is displayed.
    """

    height = 470
    narrow_height = 790

    probe = State((0.0, -0.3))
    chosen = State((2, (3, 0)))

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, ACTIVATION_CAPTION, WEIGHTS_CAPTION, "point at a unit to read its weights"
        )
        output_key = [("output 0", crisp.OFF, "■"), ("output 1", crisp.ON, "■")]
        columns = page.key([*output_key, *diagram.KEY, *BOUNDARY_KEY]).columns(1, 1, 1, narrow=(1, 1, 1))
        for index, title in enumerate(NETWORKS_BY_TITLE):
            self._draw_column(columns[index].heading(title), index, title)

    def _draw_column(self, panel: Panel, network_index: int, title: str) -> None:
        net = NETWORKS_BY_TITLE[title]
        if panel.is_narrow:
            network_panel, plane_panel = panel.inset(bottom=20).columns(2, 3, gap=0)
            caption = panel.inset(top=panel.height - 20)
        else:
            network_panel, caption, plane_panel = panel.rows(156, 20, 220, gap=2)
            network_panel = network_panel.inset(left=24, right=10)
        selected_index, selected_unit = self.chosen
        is_selected = selected_index == network_index

        graph = diagram.Diagram(network_panel, net, biases=False, radius=13)
        graph.wires(full=1, zeros=False)
        shades = [np.where(y, 0.65, -0.25) for y in net.layers([self.probe])[1:]]
        graph.units(list_unit_names(net), [None, *shades], [selected_unit] if is_selected else [], SMALL)
        graph.on_units(lambda unit: self.set(chosen=(network_index, unit)))

        layer, j = selected_unit if is_selected else (len(net.weights), 0)
        colour = CHOSEN if is_selected else INK
        caption.text(
            (caption.width / 2, 10), format_equation(net, layer, j), colour, SMALL, "centre", bold=True
        )

        axes = plane_panel.axes((-4.2, 4.2), (-3, 4), "x₁", "x₂", equal=True)
        _draw_region(axes, net, edges=_compute_fixed_boundary(title, axes.xlim, axes.ylim))
        axes.handle(self.probe, move=lambda position: self.set(probe=position))


class Disc(Explorer):
    """The AND of lines that touch a disc, beside a chart of how its excess area falls as lines are added.

    Parameters
    ----------
    sides : int
        Number of sides of the polygon, which is the number of hidden units.
    build : callable, optional
        A solution to the exercise `polygon(corners)`, used to build the network.
    """

    narrow_height = 620

    sides = Slider("Hidden units", 3, 32, 6)
    build = Given()

    def compute(self) -> None:
        build_network, self.builder_description = check["polygon"].stand_in(self.build, regions.convex)
        vertices = _compute_directions(self.sides, phase=-0.5) / np.cos(np.pi / self.sides)
        self.net = build_network(vertices)

    def draw(self, page: Panel) -> None:
        weights_caption = WEIGHTS_CAPTION if self.build is None else f"built by {self.builder_description}"
        left, right = readouts.footer(page, ACTIVATION_CAPTION, weights_caption).columns(1, 1, narrow=(6, 5))
        left = left.key([*crisp.KEY, ("the disc", INK, "--"), *BOUNDARY_KEY])
        axes = left.axes((-2, 2), (-1.5, 2.1), "x₁", "x₂", equal=True)
        edges = crisp.compute_boundary(axes, self.net)
        _draw_region(axes, self.net, line_opacity=0.25, edges=edges)
        circle = _compute_directions(90)
        axes.line(np.vstack([circle, circle[0]]), INK, 1.5, dashed=True)

        (x, y), (next_x, next_y) = edges.transpose(1, 2, 0)
        area = np.sum(x * next_y - next_x * y) / 2  # the shoelace formula
        relative_excess = area / np.pi - 1
        if np.any((np.abs(x) > 2) | (y < -1.5) | (y > 2.1)):
            right = right.heading("The region runs off the picture")
        else:
            comparison = "larger" if relative_excess > 0 else "smaller"
            right = right.heading(f"The region is {abs(relative_excess):.2%} {comparison} than the disc")
        bias = style.number(self.net.weights[-1][0, 0], 1)
        right = right.paragraph(f"{self.net.sizes[1]} hidden units. The output's bias is {bias}.")
        self._draw_excess_chart(right, relative_excess)

    def _draw_excess_chart(self, panel: Panel, relative_excess: float) -> None:
        ticks = {0.3: "0.3", 1: "1", 3: "3", 10: "10", 30: "30", 100: "100"}
        chart = panel.axes((2, 33), (0.2, 100), "hidden units", "excess area (%)", ylog=True, yticks=ticks)
        chart.curve(chart.xlim, 1, GREY, 1)
        side_counts = np.arange(3, 33)
        areas = side_counts * np.tan(np.pi / side_counts)
        chart.points(np.column_stack([side_counts, 100 * (areas / np.pi - 1)]), GREY, 7)
        chart.points((self.sides, 100 * relative_excess), CHOSEN, 14)
        chart.area(move=lambda position: self.set(sides=position[0]))


class Votes(Explorer):
    """Lines that can be dragged, with the number of units that fire in each cell, shaded where there are enough.

    Parameters
    ----------
    needed : int
        Minimum number of active hidden units for an output of 1.
    lines : int
        Number of hidden units.
    shifts : array-like of shape (6, 2)
        Displacement of each line's handle from its default position.
    """

    height = 440
    narrow_height = 770

    needed = Slider("Units needed, k", 1, 6, 5)
    lines = Slider("Lines", 1, 6, 5)
    shifts = State(((0.0, 0.0),) * 6)

    @button("Put the lines back")
    def put_back(self) -> None:
        """Reset `shifts` to zero."""
        self.set(shifts=Votes.controls["shifts"].default)

    def compute(self) -> None:
        # Two evenly spaced directions would give parallel lines, so use two perpendicular ones.
        direction_count = 4 if self.lines == 2 else self.lines
        self.default_positions = _compute_directions(direction_count)[: self.lines]
        # A handle is its line's nearest point to the origin, and each unit outputs 1 on the origin's side.
        self.handle_positions = self.default_positions + self.shifts[: self.lines]
        distances = np.hypot(*self.handle_positions.T)[:, None]
        normals = np.where(distances > 0, -self.handle_positions / np.maximum(distances, 1e-12), (0, 1))
        self.net = regions.at_least(self.needed, np.hstack([distances, normals]))
        self.cell_count = len(regions.cells(self.net.weights[0]))

    def _move_line(self, j: int, position: Array) -> None:
        shifts = list(self.shifts)
        shifts[j] = position - self.default_positions[j]
        self.set(shifts=shifts)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, ACTIVATION_CAPTION, WEIGHTS_CAPTION, "drag a handle to move its line")
        left, right = page.columns(1, 1, narrow=(9, 8))
        left = left.key([*crisp.KEY, ("numbers: units that fire", style.WHITE, "o")])
        axes = left.axes((-4.4, 4.4), (-4, 4), "x₁", "x₂", equal=True)
        _draw_region(axes, self.net)
        for position in self._find_label_positions(axes):
            active_count = self.net.layers([position])[1].sum()
            axes.text(position, f"{active_count:.0f}", align="centre", bold=True)
        for j, position in enumerate(self.handle_positions):
            axes.handle(position, move=partial(self._move_line, j), ring=style.colour(2 + j))

        right = right.heading(self._describe_gate())
        right.paragraph(format_equation(self.net, 2, 0), size=style.NORMAL)
        right = right.inset(top=40).heading("The hidden units")
        for j, w in enumerate(self.net.weights[0]):
            row_y = 12 + 27 * j
            right.points((8, row_y), None, 13, edge=style.colour(2 + j), width=2.2)
            weighted_sum = readouts.weighted_sum(w.round(2), ["x₁", "x₂"])
            right.text((24, row_y), f"h{style.subscript(j + 1)} = H({weighted_sum})")

        right = right.inset(top=182).heading("Cells, counting any beyond the picture")
        max_cell_count = 1 + self.lines * (self.lines + 1) // 2
        bars = [("these lines", self.cell_count, CHOSEN), ("most possible", max_cell_count, style.RULE)]
        readouts.bars(right, bars, 22, "{}")

    def _describe_gate(self) -> str:
        description = f"At least {self.needed} of {self.lines}"
        if self.needed > self.lines:
            return f"{description}: never"
        if self.lines > 1 and self.needed == self.lines:
            return f"{description}: AND"
        if self.lines > 1 and self.needed == 1:
            return f"{description}: OR"
        return description

    def _find_label_positions(self, axes: Panel) -> Array:
        """Return, for each cell that fits a label, the grid point furthest from lines, handles and borders."""
        handle_radius = label_radius = 0.2
        grid = np.mgrid[-4.2:4.2:43j, -3.8:3.8:39j].reshape(2, -1).T
        z = self.net.forward(grid).z[0]  # signed distances to the lines, whose normals have unit length
        border_distances = np.subtract((axes.xlim[1], axes.ylim[1]), np.abs(grid))
        handle_distances = np.linalg.norm(grid[:, None] - self.handle_positions, axis=2) - handle_radius
        clearances = np.hstack([np.abs(z), border_distances, handle_distances]).min(axis=1)

        # In order of decreasing clearance, keep the first grid point of each cell.
        cell_ids = (z >= 0) @ 2 ** np.arange(self.lines)
        order = np.argsort(-clearances.round(6), kind="stable")
        _, first_occurrences = np.unique(cell_ids[order], return_index=True)
        best_indices = order[first_occurrences]
        return grid[best_indices[clearances[best_indices] > label_radius]]


def build_grid_network(u_weights: list[int], v_weights: list[int], threshold: float) -> Network:
    """Build a network with hidden units H(u), H(u − 1), ... and H(v), H(v − 1), ... and these output weights."""
    u_units = [[-offset, 1, 0] for offset in range(len(u_weights))]
    v_units = [[-offset, 0, 1] for offset in range(len(v_weights))]
    return Network([u_units + v_units, [[-threshold, *u_weights, *v_weights]]], "step", "step")


def _draw_grid_network(panel: Panel, u_weights: list[int], v_weights: list[int], threshold: int) -> None:
    """Draw the decision region, the output's total input in each cell, and the weight of each line."""
    net = build_grid_network(u_weights, v_weights, threshold)
    ticks = {value: str(value) for value in range(4)}
    panel = panel.inset(top=16, right=24)
    axes = panel.axes((-1, 4), (-1, 4), "u", "v", equal=True, xticks=ticks, yticks=ticks)
    _draw_region(axes, net)
    cell_centres = [(u, v) for u in np.arange(-0.5, len(u_weights)) for v in np.arange(-0.5, len(v_weights))]
    for centre, z in zip(cell_centres, net.forward(np.array(cell_centres)).logits[:, 0]):
        axes.text(centre, f"{z + threshold:.0f}", align="centre", bold=True)
    for u, weight in enumerate(u_weights):
        axes.text((u, 4), style.number(weight, 0, sign=True), GREY, align="centre", offset=(0, -11))
    for v, weight in enumerate(v_weights):
        axes.text((4, v), style.number(weight, 0, sign=True), GREY, offset=(5, 0))


class TwoLayers(Explorer):
    """Two-layer threshold networks that make two separate squares and a ring, with the total in every cell.

    Parameters
    ----------
    squares : int
        Output threshold of the network with six hidden units.
    ring : int
        Output threshold of the network with eight hidden units.
    """

    narrow_height = 720

    squares = Slider("Six-unit threshold", 0, 3, 2)
    ring = Slider("Eight-unit threshold", 1, 4, 3)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, ACTIVATION_CAPTION, WEIGHTS_CAPTION, "y = H(total − threshold)")
        page = page.key([*crisp.KEY, ("a hidden unit's line, and its output weight", GREY, "-")])
        left, right = page.columns(1, 1, narrow=(1, 1))
        left = left.heading(f"Six hidden units: total ≥ {self.squares}")
        _draw_grid_network(left, [1, -1, 1, -1], [1, -1], self.squares)
        right = right.heading(f"Eight hidden units: total ≥ {self.ring}")
        _draw_grid_network(right, [2, -1, 1, -2], [2, -1, 1, -2], self.ring)
