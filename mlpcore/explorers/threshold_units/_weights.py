"""One threshold unit whose weights the user sets."""

from itertools import combinations

import numpy as np

from ..._validation import Array
from ...exercises.threshold_units import compute_exact_outputs
from ...live import Choice, Explorer, Slider, State, button
from ...plots import Panel, crisp, plane, readouts, style
from ...plots.style import BLUE, CHOSEN, GREEN, GREY, INK, LARGE, ORANGE, RULE, WHITE, number
from ...thresholds import corners, extend
from ._drawing import ACTIVATION_CAPTION, draw_half_planes

GATES = {"AND": (0, 0, 0, 1), "OR": (0, 1, 1, 1), "NOT x₁": (1, 1, 0, 0), "x₁ but not x₂": (0, 0, 1, 0)}
INPUT_NAMES = ("x₁", "x₂", "x₃")
CUBE_EDGES = np.array([(a, b) for a, b in combinations(corners(3), 2) if np.abs(a - b).sum() == 1])


def _draw_truth_table(panel: Panel, w: Array, t: Array, row_height: int) -> None:
    """Tabulate the weighted sum, output and target for each binary input."""
    input_count = len(w) - 1
    X = corners(input_count)
    z = extend(X) @ w
    y = compute_exact_outputs(w, X)
    panel.text((0, 12), "z = " + readouts.weighted_sum(w, INPUT_NAMES, ".1f"), size=LARGE, bold=True)
    header = [*INPUT_NAMES[:input_count], "z", "y", "t"]
    rows = [[*map(str, x), number(z[n], 1), str(y[n]), str(t[n])] for n, x in enumerate(X)]
    below = readouts.marked_table(panel.inset(top=30), [header, *rows], y != t, row_height)
    below.paragraph(f"{np.sum(y == t)} of {len(X)} right", size=LARGE, bold=True)


class _TwoInputUnit(Explorer):
    """A unit with two inputs, whose boundary and weight vector can be dragged."""

    w0: Slider
    w1: Slider
    w2: Slider

    @property
    def w(self) -> Array:
        """The weights (w₀, w₁, w₂)."""
        return np.array([self.w0, self.w1, self.w2])

    def _draw_handles(self, axes: Panel) -> None:
        normal = self.w[1:]

        # The figure prints one decimal place, so the weights in use must have no more.
        def move_boundary(position: Array) -> None:
            self.set(w0=round(-normal @ position, 1))

        def move_normal(position: Array) -> None:
            w1, w2 = position.round(1)
            self.set(w1=w1, w2=w2)

        for endpoints in plane.compute_line_endpoints(axes, self.w):
            origin_projection = -self.w0 * normal / (normal @ normal)
            axes.handle(origin_projection, move=move_boundary, along=endpoints, ring=None)
        axes.handle(normal, move=move_normal, ring=GREY)
        axes.arrow((0, 0), normal, INK, 3.5)


class Unit(_TwoInputUnit):
    """A threshold unit's line and weight vector in the input plane, with its sum for one point written out.

    Parameters
    ----------
    w0 : float
        Bias.
    w1, w2 : float
        Input weights.
    point : array-like of shape (2,)
        Input at which the unit is evaluated.
    """

    narrow_height = 740

    w0 = Slider("Bias w₀", -10, 10, -3.0, 0.1)
    w1 = Slider("w₁", -4, 4, 2.0, 0.1)
    w2 = Slider("w₂", -4, 4, 1.5, 0.1)
    point = State((4.0, -1.0))

    @button("Change every sign")
    def negate(self) -> None:
        """Negate the bias and both weights."""
        self.set(w0=-self.w0, w1=-self.w1, w2=-self.w2)

    def draw(self, page: Panel) -> None:
        hint = "drag the line, w or x"
        page = readouts.footer(page, "one threshold unit", ACTIVATION_CAPTION, hint)
        left, right = page.columns(1, 1, narrow=(1, 1))
        X = np.array([self.point])
        (z,) = extend(X) @ self.w
        (y,) = compute_exact_outputs(self.w, X)
        self._draw_input_plane(left, z)
        self._draw_diagram(right, z, y)
        self._draw_calculation(right.inset(top=180 if page.is_narrow else 205), z, y)

    def _draw_input_plane(self, panel: Panel, z: float) -> None:
        panel = panel.key([*crisp.KEY, ("z = 0", INK, "-"), ("distance from the origin", GREEN, "-")])
        axes = panel.axes((-5, 5), (-4.3, 4.3), "x₁", "x₂", equal=True)
        draw_half_planes(axes, self.w)
        normal = self.w[1:]
        norm = np.linalg.norm(normal)
        if norm:
            axes.line([(0, 0), -self.w0 * normal / norm**2], (GREEN, 0.7), 9)
            axes.line([self.point, self.point - z * normal / norm**2], CHOSEN, 2, dashed=True)
        self._draw_handles(axes)
        axes.text(normal, "w", size=LARGE, offset=(13, -6), bold=True)
        axes.points(self.point, CHOSEN, 9)
        axes.handle(self.point, move=lambda position: self.set(point=position.round(1)), ring=CHOSEN)
        axes.text(self.point, "x", CHOSEN, LARGE, offset=(11, 13), bold=True)

    def _draw_diagram(self, panel: Panel, z: float, y: int) -> None:
        sum_x = min(245, panel.width - 186)
        sum_node = np.array([sum_x, 95])
        input_labels = ["1", *(f"{name} = {number(x, 1)}" for name, x in zip(INPUT_NAMES, self.point))]
        for i, (input_label, w) in enumerate(zip(input_labels, self.w)):
            input_node = np.array([92, 25 + 70 * i])
            colour = ORANGE if w > 0 else BLUE if w < 0 else RULE
            panel.line([input_node, sum_node], colour, 1.5 + min(abs(w), 5))
            panel.points(input_node, WHITE, 16, edge=GREY, width=2)
            panel.text(input_node, input_label, CHOSEN if i else INK, align="right", offset=(-14, 0))
            weight_label = number(w, 1) if panel.is_narrow else f"w{style.subscript(i)} = {number(w, 1)}"
            label_position = input_node + 0.42 * (sum_node - input_node)
            panel.text(label_position, weight_label, align="centre", background=WHITE)

        panel.arrow(sum_node, (sum_x + 55, 95))
        panel.points(sum_node, WHITE, 48, edge=INK, width=2)
        panel.text(sum_node, "Σ", size=22, align="centre")
        panel.text(sum_node, f"z = {number(z)}", CHOSEN, align="centre", offset=(6, 46))

        # The activation: a box that contains the graph of the step function.
        panel = panel.inset(left=sum_x + 55)
        panel.rectangle((0, 71), (48, 119), WHITE, INK, 2)
        panel.line([(7, 108), (24, 108), (24, 82), (41, 82)], INK, 2.5)
        panel.text((24, 56), "H(z)", GREY, align="centre")
        panel.arrow((48, 95), (76, 95))
        panel.text((81, 95), f"y = {y}", style.colour(y), LARGE, bold=True)

    def _draw_calculation(self, panel: Panel, z: float, y: int) -> None:
        factors = [f"× ({number(x, 1)})" if x < 0 else f"× {number(x, 1)}" for x in self.point]
        panel = panel.paragraph("z = w₀ + w₁x₁ + w₂x₂", size=LARGE)
        panel = panel.paragraph(f"z = {readouts.weighted_sum(self.w, factors, '.1f')}", size=LARGE)
        panel = panel.paragraph(f"z = {number(z)}, so y = {y}", CHOSEN, LARGE, bold=True)
        panel = panel.inset(top=0 if panel.is_narrow else 12)
        norm = float(np.linalg.norm(self.w[1:]))
        if not norm:
            panel.paragraph("With w₁ = w₂ = 0 there is no line: every point gets the same output.")
            return
        panel = panel.paragraph(f"Length of w: ‖w‖ = {norm:.2f}")
        panel = panel.paragraph(f"Origin to line: |w₀| / ‖w‖ = {abs(self.w0) / norm:.2f}", GREEN, bold=True)
        panel.paragraph(f"Line to point: z / ‖w‖ = {number(z / norm)}", CHOSEN, bold=True)


class Gates(_TwoInputUnit):
    """The four binary inputs and a threshold unit's line, beside a table of its sums, outputs and targets.

    Parameters
    ----------
    gate : {"AND", "OR", "NOT x₁", "x₁ but not x₂"}
        Boolean function that defines the targets.
    w0 : float
        Bias.
    w1, w2 : float
        Input weights.
    """

    height = 380
    narrow_height = 590

    gate = Choice("Target", GATES)
    w0 = Slider("Bias w₀", -3, 3, -0.3, 0.1)
    w1 = Slider("w₁", -1.2, 1.2, 0.6, 0.1)
    w2 = Slider("w₂", -1.2, 1.2, 0.6, 0.1)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, f"target: {self.gate}", ACTIVATION_CAPTION, "drag the line or the arrow")
        left, right = page.columns(1, 1, narrow=(8, 5))
        ticks = {value: number(value, 0) for value in (-1, 0, 1)}
        left = left.key(crisp.KEY + plane.TARGET_KEY)
        axes = left.axes((-1.7, 1.9), (-1.35, 1.45), "x₁", "x₂", equal=True, xticks=ticks, yticks=ticks)
        X = corners(2)
        t = np.array(GATES[self.gate])
        draw_half_planes(axes, self.w)
        self._draw_handles(axes)
        plane.targets(axes, X, t, compute_exact_outputs(self.w, X) != t, 20)
        if page.is_narrow:
            _draw_truth_table(right, self.w, t, row_height=26)
        else:
            _draw_truth_table(right.inset(top=20), self.w, t, row_height=44)


class Cube(Explorer):
    """The eight inputs of three bits as the corners of a cube, cut by the plane of a threshold unit.

    Parameters
    ----------
    w0 : float
        Bias.
    w1, w2, w3 : float
        Input weights.
    turn : int
        Rotation of the cube about the x₃ axis, in degrees.
    """

    height = 380
    narrow_height = 590

    w0 = Slider("Bias w₀", -4, 4, -0.5, 0.1)
    w1 = Slider("w₁", -2, 2, 1.0, 0.1)
    w2 = Slider("w₂", -2, 2, 1.0, 0.1)
    w3 = Slider("w₃", -2, 2, 1.0, 0.1)
    turn = Slider("Turn", -60, 60, -25, 5)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "target: x₁ AND x₂ AND x₃", ACTIVATION_CAPTION)
        left, right = page.columns(1, 1, narrow=(1, 1))
        left = left.key([*plane.TARGET_KEY, ("the plane z = 0", style.tint(GREEN, 0.35), "■")])
        half_height = 0.84
        half_width = half_height * left.width / left.height
        axes = left.scaled((-half_width, half_width), (-half_height, half_height))
        w = np.array([self.w0, self.w1, self.w2, self.w3])
        X = corners(3)
        t = X.min(axis=1)

        self._draw_cross_section(axes, w)
        axes.lines(self._project_points(CUBE_EDGES), GREY, 1.5)
        positions = self._project_points(X)
        plane.targets(axes, positions, t, compute_exact_outputs(w, X) != t, 18)
        for x, position in zip(X, positions):
            axes.text(position, "".join(map(str, x)), align="right", offset=(-20, 0), background=(WHITE, 0.8))
        _draw_truth_table(right, w, t, row_height=22 if page.is_narrow else 29)

    def _project_points(self, points: Array) -> Array:
        """Project points of shape (..., 3) orthographically, from an elevation of 20 degrees."""
        angle = np.radians(self.turn)
        cos, sin = np.cos(angle), np.sin(angle)
        projection = np.array([[cos, sin, 0], [-0.34 * sin, 0.34 * cos, 0.94]])
        return (points - 0.5) @ projection.T

    def _draw_cross_section(self, axes: Panel, w: Array) -> None:
        """Draw the polygon in which the plane z = 0 intersects the cube."""
        # sign(z) = H(z) − H(−z). The plane intersects each edge whose endpoints differ in sign.
        endpoints = CUBE_EDGES.reshape(-1, 3)
        signs = (compute_exact_outputs(w, endpoints) - compute_exact_outputs(-w, endpoints)).reshape(-1, 2)
        edges = CUBE_EDGES[signs[:, 0] != signs[:, 1]]
        if not len(edges):
            return
        starts, ends = edges[:, 0], edges[:, 1]
        z_start, z_end = extend(starts) @ w, extend(ends) @ w
        fractions = (z_start / (z_start - z_end))[:, None]
        vertices = self._project_points((1 - fractions) * starts + fractions * ends)
        angles = np.arctan2(*(vertices - vertices.mean(axis=0)).T)
        axes.polygon(vertices[angles.argsort()], (GREEN, 0.35), GREEN, 2)
