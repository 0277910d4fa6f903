"""Approximation of a user-drawn curve by one hidden layer of sigmoids."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._network import Network
from ..._validation import Array, check_array
from ...exercises.multilayer_networks import check
from ...live import Choice, Explorer, Given, Slider, State, Steps, button
from ...plots import Panel, diagram, readouts
from ...plots.style import CHOSEN, GREY, INDIGO, INK, RED, RULE, SKY, SMALL, number, subscript

X_GRID = np.linspace(0, 1, 401)  # a curve is stored as its values at these points
Y_LIMITS = -1.15, 1.15
BLEND_WIDTH = 0.04  # distance beyond each end of a stroke over which it blends into the original curve
CURVES: dict[str, Callable[[Array], Array]] = {
    "hills": lambda x: 0.1 + 0.65 * np.sin(8 * x + 0.2) - 0.3 * np.sin(3.5 * x + 2) * np.cos(13 * x),
    "zigzag": lambda x: np.interp(x, (0, 0.2, 0.45, 0.6, 1), (-0.5, 0.9, -0.8, 0.5, -0.2)),
    "cliff": lambda x: np.where(x < 0.4, 0.3 + x, x - 0.9),
    "flat": lambda x: np.full_like(x, 0.5),
}


def create_bins(bin_count: int) -> tuple[Array, Array]:
    """Return `bin_count` evenly spaced centres from 0 to 1, and their `bin_count + 1` edges."""
    centres = np.linspace(0, 1, bin_count)
    edges = (np.arange(bin_count + 1) - 0.5) / (bin_count - 1)
    return centres, edges


def downsample_curve(y: Array, mask: Array) -> Array:
    """Return at most 33 points (x, y) from where `mask` is true, including the first and the last."""
    indices = np.flatnonzero(mask)
    stride = 1 + len(indices) // 32
    indices = np.append(indices[::stride], indices[-1:])
    return np.array([X_GRID[indices], y[indices]]).T


class Stroke:
    """One pointer drag that overwrites part of a curve."""

    def __init__(self, curve: Array) -> None:
        self.original = curve
        self.drawn = np.full(len(X_GRID), np.nan)
        self.previous_point: tuple[int, float] | None = None

    def extend_to(self, position: Array) -> Array:
        """Extend the stroke to `position`, and return the modified curve."""
        index = round(position[0] * (len(X_GRID) - 1))
        y = float(np.clip(position[1], -1, 1))
        point = index, y
        # Consecutive pointer events can be many indices apart, so interpolate between them.
        (start, start_y), (end, end_y) = sorted([self.previous_point or point, point])
        self.drawn[start : end + 1] = np.linspace(start_y, end_y, end + 1 - start)
        self.drawn[index] = y
        self.previous_point = point

        drawn_indices = np.flatnonzero(np.isfinite(self.drawn))
        nearest_indices = np.arange(len(X_GRID)).clip(drawn_indices[0], drawn_indices[-1])
        distance = np.abs(X_GRID - X_GRID[nearest_indices])
        blend_weight = (1 + np.cos(np.pi * np.minimum(distance / BLEND_WIDTH, 1))) / 2
        return self.original + blend_weight * (self.drawn[nearest_indices] - self.original)


def _build_sigmoid_pairs(edges: Array, heights: Array, steepness: float) -> Network:
    positions = np.repeat(edges, 2)[1:-1]
    hidden_weights = steepness * np.column_stack([-positions, np.ones(len(positions))])
    return Network([hidden_weights, [np.append(0, np.kron(heights, (1, -1)))]], "sigmoid", "linear")


class Bumps(Explorer):
    """A curve that you can draw, and a network with one hidden layer that follows it by adding up bumps.

    Parameters
    ----------
    bumps : int
        Number of bumps, each made by two hidden units.
    steepness : int
        Input weight of each sigmoid.
    curve : {"hills", "zigzag", "cliff", "flat"}
        Built-in target curve. Each keeps its own drawing.
    drawn : array_like of shape (point_count,), optional
        Target values at evenly spaced x from 0 to 1, which override `curve`.
    other_drawings : sequence of (curve, drawn)
        The drawings made over the curves that are not selected.
    place : float
        Value of x that selects the bump whose weights are shown.
    build : callable, optional
        `build(edges, heights, s)` returns the network, and replaces the course's `bump_network`.
    """

    height = 450
    narrow_height = 640

    bumps = Slider("Bumps", 2, 40, 12)
    steepness = Steps("Steepness s", (10, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000), 100)
    curve = Choice("Curve", CURVES)
    drawn = State(None)
    other_drawings = State((), restart=False)
    place = State(0.27, restart=False)
    build = Given()

    def set(self, **values: Any) -> None:
        """Set controls by name. A new `curve` stores `drawn`, and restores its own drawing."""
        if values.get("curve", self.curve) != self.curve:
            drawings = dict(self.other_drawings)
            if self.drawn is not None:
                drawings[self.curve] = self.drawn
            drawn = drawings.pop(self.controls["curve"].validate(values["curve"]), None)
            values = {"drawn": drawn, "other_drawings": sorted(drawings.items())} | values
        super().set(**values)

    @button("Undo my drawing")
    def undo(self) -> None:
        """Restore the built-in target curve."""
        self.set(drawn=None)

    def compute(self) -> None:
        curve = CURVES[self.curve]
        heights = curve(X_GRID) if self.drawn is None else check_array(self.drawn, "drawn").ravel()
        self.target = np.interp(X_GRID, np.linspace(0, 1, len(heights)), heights)
        centres, edges = create_bins(self.bumps)
        build_network, self.whose = check["bump_network"].stand_in(self.build, _build_sigmoid_pairs)
        self.net = build_network(edges, np.interp(centres, X_GRID, self.target), self.steepness)
        _, self.hidden_outputs, output = self.net.layers(X_GRID)
        self.output = output[:, 0]
        self.absolute_errors = np.abs(self.output - self.target)

    def draw(self, page: Panel) -> None:
        source = "no training" if self.build is None else self.whose
        page = readouts.footer(page, readouts.describe_network(self.net), source)
        left, right = page.columns(630, 238, narrow=(5, 3))
        unit_count = self.net.sizes[1]
        bump_index = round(self.place * ((unit_count - 1) // 2))
        # A student's network can have an odd unit_count, so the last bump may have one unit.
        selected_units = list(range(2 * bump_index, min(2 * bump_index + 2, unit_count)))
        legend = [
            ("your curve", INK, "--"),
            ("the network's output", INDIGO, "-"),
            ("one bump", (SKY, 0.4), "■"),
            (f"largest residual: {number(self.absolute_errors.max())}", RED, "-"),
        ]
        above, below = left.key(legend).rows(5, 2, gap=0)
        self._draw_approximation(above, bump_index)
        self._draw_hidden_outputs(below, selected_units)
        self._draw_network(right, selected_units)

    def _draw_approximation(self, panel: Panel, bump_index: int) -> None:
        title = "Drag to draw your own curve"
        chart = panel.axes((0, 1), Y_LIMITS, "", "y", title, xticks={}, yticks={-1: "−1", 0: "0", 1: "1"})
        self._draw_bumps(chart, bump_index)
        chart.curve(X_GRID, self.output, INDIGO, 3)
        chart.curve(X_GRID, self.target, INK, 2, dashed=True)
        worst_index = self.absolute_errors.argmax()
        chart.curve(X_GRID[worst_index], (self.target[worst_index], self.output[worst_index]), RED, 4)
        # A drag keeps the callback of the frame in which it began, so it uses one Stroke throughout.
        stroke = Stroke(self.target)
        chart.area(move=lambda position: self.set(drawn=stroke.extend_to(position)), hover=self._select_bump)

    def _draw_bumps(self, chart: Panel, bump_index: int) -> None:
        """Draw each pair of units' contribution to the output, if all pairs have opposite output weights."""
        w = self.net.weights[1][0, 1:]
        if len(w) % 2 == 1 or not np.allclose(w[::2], -w[1::2]):
            return
        terms = self.hidden_outputs * w
        polygons = []
        for bump in (terms[:, ::2] + terms[:, 1::2]).T:
            is_visible = np.abs(bump) >= min(0.004, np.abs(bump).max())
            outline = downsample_curve(bump, is_visible)
            polygons.append(np.vstack([(outline[0, 0], 0), outline, (outline[-1, 0], 0)]))
        chart.polygon(np.vstack(polygons), (SKY, 0.25), SKY)
        chart.polygon(polygons[bump_index], (CHOSEN, 0.3), CHOSEN, 2)

    def _draw_hidden_outputs(self, panel: Panel, selected_units: list[int]) -> None:
        chart = panel.axes((0, 1), (-0.1, 1.1), "x", "hidden", yticks={0: "0", 1: "1"})
        H = self.hidden_outputs
        # Omit what would be overdrawn: saturated segments, and the duplicate unit at each shared edge.
        is_unsaturated = np.abs(np.gradient(H, axis=0)) > 1e-3
        _, distinct_units = np.unique(self.net.weights[0], axis=0, return_index=True)
        chart.lines([downsample_curve(H[:, j], is_unsaturated[:, j]) for j in distinct_units], RULE, 1.5)
        chart.lines([np.column_stack([X_GRID, H[:, j]]) for j in selected_units], CHOSEN, 2.5)
        chart.area(hover=self._select_bump)

    def _draw_network(self, panel: Panel, selected_units: list[int]) -> None:
        panel = panel.heading(f"{self.net.sizes[1]} hidden units").inset(top=-4)
        panel = panel.key([(label.split()[0], colour, marker) for label, colour, marker in diagram.KEY])
        if panel.is_narrow:
            graph_panel, formula_panel = panel.inset(right=215), panel.inset(panel.width - 200, 30)
        else:
            graph_panel, formula_panel = panel.inset(bottom=108), panel.inset(top=panel.height - 102)
        graph = diagram.Diagram(graph_panel, self.net, biases=False, radius=15)
        graph.wires()
        connections = []
        for j in selected_units:
            connections += [graph.ends(0, j, 1), graph.ends(1, 0, j + 1)]
        graph.panel.lines(connections, CHOSEN, 2)
        graph.units([["x"], [], ["y"]], chosen=[(1, j) for j in selected_units])

        W1, (w,) = self.net.weights
        names = [f"h{subscript(j + 1)}" for j in selected_units]
        formulas = [
            f"{name} = σ({readouts.weighted_sum(W1[j], 'x', '.1f')})"
            for name, j in zip(names, selected_units)
        ]
        output_weights = [w[j + 1] for j in selected_units]
        # Format with a zero bias, then remove the bias term.
        _, _, contribution = readouts.weighted_sum([0, *output_weights], names).partition(" ")
        below = formula_panel.paragraph("\n".join(formulas), CHOSEN)
        below.paragraph("These add to the output", GREY, SMALL).paragraph(contribution, CHOSEN)

    def _select_bump(self, position: Array) -> None:
        self.set(place=round(position[0] * (self.bumps - 1)) / (self.bumps - 1))
