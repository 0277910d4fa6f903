"""The transformation of the input plane by two hidden units."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..._classifier import Classifier
from ..._network import Network
from ..._validation import Array
from ...data import Data
from ...live import Choice, Explorer, Slider, State, button
from ...plots import Panel, plane, readouts
from ...plots.style import GREEN, GREY, INK, WINE, subscript

AXIS_LIMIT = 2.0
LIMITS = -AXIS_LIMIT, AXIS_LIMIT
ARROW_SCALE = 0.2  # arrow length of a weight vector of norm 1
UNIT_COLOURS = GREEN, WINE
INITIAL_UNITS = ((-0.4, -1.6), (2.0, -0.8)), ((-1.6, -0.4), (-0.8, 2.0))
STAGE_LABELS = {  # title, x label, y label
    0: ("Stage 0: the inputs", "x₁", "x₂"),
    1: ("Stage 1: the sums", "z₁⁽¹⁾", "z₂⁽¹⁾"),
    2: ("Stage 2: hidden space", "y₁⁽¹⁾", "y₂⁽¹⁾"),
}


def generate_arcs(class_size: int = 50) -> Data:
    """Generate two classes on nested parabolic arcs, which are not linearly separable."""
    t = np.linspace(-1, 1, class_size)
    axial = np.append(-0.1 - 1.3 * t**2, 1.1 - 1.8 * t**2)
    lateral = np.append(0.6 * t, 1.55 * t)
    X = np.column_stack([axial + lateral, axial - lateral]) / np.sqrt(2)
    return Data(X + np.random.default_rng(0).normal(0, 0.06, X.shape), np.repeat([1, 0], class_size))


def create_grid_lines() -> Array:
    """Return the vertices of 17 horizontal and 17 vertical lines, separated by NaN."""
    x1 = np.append(np.linspace(*LIMITS, 33), np.nan)
    x2 = np.linspace(*LIMITS, 17)
    horizontal = np.stack(np.meshgrid(x1, x2), axis=-1).reshape(-1, 2)
    return np.vstack([horizontal, horizontal[:, ::-1]])


def sample_unit_line(point: tuple[float, float], w: tuple[float, float]) -> Array:
    """Return points within LIMITS on the line through `point` that is perpendicular to w."""
    norm = np.hypot(*w) or 1
    line = point + np.linspace(-6, 6, 241)[:, None] * (-w[1], w[0]) / norm
    return line[np.abs(line).max(axis=1) <= AXIS_LIMIT]


class BentPlane(Explorer):
    """Two arcs that no line separates, and the same plane bent by two hidden units, where one line does.

    Parameters
    ----------
    stage : float
        Coordinates of the right panel: inputs at 0, weighted sums at 1 and hidden outputs at 2.
    hidden : {"tanh", "relu", "linear"}
        Activation function of the hidden units.
    units : array_like of shape (2, 2, 2)
        For each hidden unit, a point on its line z = 0 and its weight vector.
    """

    height = 470
    narrow_height = 800

    stage = Slider("Stage", 0.0, 2.0, 2.0, 0.05, restart=False)
    hidden = Choice("Hidden units", ("tanh", "relu", "linear"))
    units = State(INITIAL_UNITS)

    @button("Put the lines back")
    def put_back(self) -> None:
        """Restore the initial hidden units."""
        self.set(units=INITIAL_UNITS)

    def compute(self) -> Iterator[None]:
        self.data = generate_arcs()
        W = [[-np.dot(point, w), *w] for point, w in self.units]
        self.hidden_layer = Network([W], output=self.hidden)
        self.model = Classifier(self.hidden_layer(self.data.X), self.data.labels, hidden=0)
        for _ in self.model.steps():
            yield

    def _transform_points(self, X: Array) -> Array:
        """Interpolate linearly between X at stage 0, z at stage 1 and y at stage 2."""
        (z,), (_, y) = self.hidden_layer.forward(X)
        return X + min(self.stage, 1) * (z - X) + max(self.stage - 1, 0) * (y - z)

    def draw(self, page: Panel) -> None:
        net = Network(self.hidden_layer.weights + self.model.unscaled().weights, self.hidden, "sigmoid")
        page = readouts.footer(
            page,
            readouts.describe_network(net),
            "only the output is trained: cross-entropy + decay, L-BFGS (lesson 9)",
        )
        error_count = np.sum((net(self.data.X)[:, 0] >= 0.5) != self.data.labels)
        summary = f"{error_count} of {len(self.data)} examples wrong"
        if page.is_narrow:
            page = page.heading(summary)
        else:
            page.text((page.width, 9), summary, align="right", bold=True)
        unit_legend = [(f"z{subscript(j + 1)}⁽¹⁾ = 0", colour, "-") for j, colour in enumerate(UNIT_COLOURS)]
        page = page.key([*plane.class_key(self.data), ("the output's boundary", INK, "-"), *unit_legend])
        formula_height = 60 if page.is_narrow else 20
        left, right = page.inset(bottom=formula_height + 2).columns(1, 1, narrow=(1, 1))
        input_axes = left.axes(LIMITS, LIMITS, "x₁", "x₂", "Inputs: drag the handles", equal=True)
        grid = create_grid_lines()
        contours = plane.trace_contour(plane.create_logit_function(net), 0, LIMITS, LIMITS, 50)
        boundary = np.vstack([(np.nan, np.nan), *contours])  # the NaN row allows `contours` to be empty
        stage_axes = self._create_stage_axes(right, self._transform_points(grid))
        for axes, transform in ((input_axes, np.asarray), (stage_axes, self._transform_points)):
            axes.line(transform(grid), (GREY, 0.3), 1)
            for (point, w), colour in zip(self.units, UNIT_COLOURS):
                axes.line(transform(sample_unit_line(point, w)), colour, 2)
            axes.line(transform(boundary), INK, 2.8)
            plane.examples(axes, Data(transform(self.data.X), self.data.labels), 8)
        for j, ((point, w), colour) in enumerate(zip(self.units, UNIT_COLOURS)):
            tip = np.add(point, ARROW_SCALE * np.array(w))
            input_axes.handle(point, partial(self._move_line, j), ring=colour)
            input_axes.handle(tip, partial(self._move_arrow_tip, j), ring=colour)
            input_axes.arrow(point, tip, colour, 2.5)
        self._draw_formulas(page.inset(top=page.height - formula_height), net)

    def _create_stage_axes(self, panel: Panel, grid: Array) -> Panel:
        """Create square axes that contain the transformed `grid`, labelled for the current stage."""
        low, high = np.nanmin(grid, axis=0), np.nanmax(grid, axis=0)
        half_width = max(0.54 * (high - low).max(), 0.5)
        xlim, ylim = ((centre - half_width, centre + half_width) for centre in (low + high) / 2)
        transition_title = "Weighting and adding…" if self.stage < 1 else f"Applying {self.hidden}…"
        title, xlabel, ylabel = STAGE_LABELS.get(self.stage, (transition_title, " ", " "))
        return panel.axes(xlim, ylim, xlabel, ylabel, title, equal=True)

    def _draw_formulas(self, panel: Panel, net: Network) -> None:
        positions = [(0, 10 + 20 * j) if panel.is_narrow else (280 * j, 10) for j in range(3)]
        for j, (w, colour) in enumerate(zip(net.weights[0], UNIT_COLOURS)):
            formula = readouts.weighted_sum(w, ("x₁", "x₂"), ".2f")
            panel.text(positions[j], f"z{subscript(j + 1)}⁽¹⁾ = {formula}", colour, 14)
        formula = readouts.weighted_sum(net.weights[1][0], ("y₁⁽¹⁾", "y₂⁽¹⁾"))
        panel.text(positions[2], f"z⁽²⁾ = {formula}", size=14)

    def _move_line(self, j: int, position: Array) -> None:
        _, w = self.units[j]
        self._set_unit(j, position.round(1), w)

    def _move_arrow_tip(self, j: int, position: Array) -> None:
        point, _ = self.units[j]
        self._set_unit(j, point, ((position - point) / ARROW_SCALE).round(1))

    def _set_unit(self, j: int, point: ArrayLike, w: ArrayLike) -> None:
        units = list(self.units)
        units[j] = point, w
        self.set(units=units)
