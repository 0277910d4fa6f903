"""A 2-2-1 threshold network, and the coordinates that its hidden units compute."""

from itertools import combinations
from typing import Any

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...exercises.threshold_units import compute_exact_outputs
from ...exercises.xor import check
from ...live import Explorer, Given, button
from ...plots import Panel, diagram, readouts, style
from ...plots.style import GREEN, GREY, INDIGO, INK, NORMAL, RED, SMALL
from ...thresholds import separate
from ._square import (
    ACTIVATION_CAPTION,
    CORNER_LABELS,
    KEY,
    XOR,
    FixedShapeState,
    TruthTableState,
    X,
    add_target_toggles,
    build_threshold_network,
    draw_draggable_boundary,
    draw_examples,
    draw_unit_square,
    find_separating_unit,
    format_unit,
)

UNIT_COLOURS = (GREEN, INDIGO, INK)  # h₁, h₂, y


class HiddenSpace(Explorer):
    """Four examples in the input plane, with two hidden units' lines, and in hidden space, with the output's line.

    All three lines can be dragged, and a click on a corner of the input plane changes its target.

    Parameters
    ----------
    hidden : array-like of shape (2, 3)
        Bias and input weights of each hidden unit.
    output : array-like of shape (1, 3)
        Bias and weights of the output unit.
    targets : array-like of shape (4,)
        Target, 0 or 1, for the inputs 00, 01, 10 and 11.
    pivots : array-like of shape (3, 2)
        Points about which the lines of h₁, h₂ and y rotate.
    """

    height = 450
    narrow_height = 910
    _weights_caption = "weights set by hand"

    hidden = FixedShapeState(((-0.5, 1, 1), (1.5, -1, -1)))
    output = FixedShapeState(((-1.5, 1, 1),))
    targets = TruthTableState(XOR)
    pivots = FixedShapeState(((0.1, 0.4), (0.9, 0.6), (1.05, 0.45)))

    def __init__(self, **presets: Any) -> None:
        super().__init__(**presets)
        self._initial_settings = {name: getattr(self, name) for name in self.controls}

    @button("Start again")
    def again(self) -> None:
        """Restore the values with which the explorer was created."""
        self.set(**self._initial_settings)

    def draw(self, page: Panel) -> None:
        net = build_threshold_network(self.hidden, self.output)
        # Round the sums as the exercise checks do, so that z = 0.7 − 0.3 − 0.4 gives 1 in both.
        h = compute_exact_outputs(net.weights[0], X)
        y = compute_exact_outputs(net.weights[1], h)[:, 0]
        misclassified = y != self.targets

        page = readouts.footer(
            page, readouts.describe_network(net), ACTIVATION_CAPTION, self._weights_caption
        )
        if page.is_narrow:
            left, left_caption, middle, middle_caption, bottom = page.key(KEY).rows(
                250, 46, 250, 64, 170, gap=4
            )
            network_panel, table_panel = bottom.columns(1, 1)
        else:
            planes, right = page.columns(20, 8, gap=8)
            planes = planes.key(KEY)
            left, middle = planes.inset(bottom=66).columns(1, 1, gap=0)
            left_caption, middle_caption = planes.inset(left=46, top=planes.height - 70).columns(1, 1, gap=46)
            network_panel, table_panel = right.inset(bottom=160), right.inset(left=8, top=right.height - 155)

        input_axes = draw_unit_square(left, "x", self._build_shading_network(), "Input plane")
        for j in (0, 1):
            self._draw_boundary(input_axes, j)
            equation = format_unit(f"h{style.subscript(j + 1)}", self.hidden[j], "x")
            left_caption = left_caption.paragraph(equation, UNIT_COLOURS[j])
        draw_examples(input_axes, X, self.targets, misclassified)
        add_target_toggles(input_axes, self, self.targets, radius=14)

        hidden_axes = draw_unit_square(middle, "h", build_threshold_network(self.output), "Hidden space")
        self._draw_boundary(hidden_axes, 2)
        draw_examples(hidden_axes, h, self.targets, misclassified)
        message, colour = self._diagnose_errors(h, misclassified)
        middle_caption = middle_caption.paragraph(format_unit("y", self.output, "h"))
        middle_caption.paragraph(message, colour, NORMAL, bold=True)

        self._draw_network(network_panel, net)
        header = ("x₁x₂", "h₁h₂", "y", "t")
        rows = [
            (label, f"{h[n, 0]} {h[n, 1]}", str(y[n]), str(self.targets[n]))
            for n, label in enumerate(CORNER_LABELS)
        ]
        column_positions = [table_panel.width * fraction for fraction in (0.19, 0.46, 0.63, 0.8, 0.96)]
        readouts.marked_table(table_panel, [header, *rows], misclassified, 28, column_positions)

    def _build_shading_network(self) -> Network:
        """Build an equivalent network whose output z is never near 0, so no region depends on rounding error."""
        truth_table = compute_exact_outputs(np.ravel(self.output), X)
        output_unit = find_separating_unit(tuple(truth_table.tolist()))
        assert output_unit is not None  # The truth table of a threshold unit is separable.
        return build_threshold_network(self.hidden, output_unit.weights[0])

    def _draw_boundary(self, axes: Panel, j: int) -> None:
        """Draw the boundary of unit `j`, where 0 and 1 are the hidden units and 2 is the output."""
        W = np.array([*self.hidden, *self.output])
        pivots = np.array(self.pivots)

        def set_boundary(w: Array, pivot: Array) -> None:
            W[j] = w
            pivots[j] = pivot
            self.set(hidden=W[:2], output=W[2:], pivots=pivots)

        draw_draggable_boundary(axes, W[j].copy(), pivots[j].copy(), UNIT_COLOURS[j], set_boundary)

    def _diagnose_errors(self, h: Array, misclassified: Array) -> tuple[str, str]:
        """Return a message that gives the cause of any misclassification, and its colour."""
        if not misclassified.any():
            return "All four are right.", INK
        for i, j in combinations(range(4), 2):
            if (h[i] == h[j]).all() and self.targets[i] != self.targets[j]:
                return f"{CORNER_LABELS[i]} and {CORNER_LABELS[j]} have merged: no output line can work.", RED
        if separate(h, np.array(self.targets)) is None:
            return "The diagonals still cross: no output line can work.", RED
        return "One line is enough here: move the output's.", INK

    def _draw_network(self, panel: Panel, net: Network) -> None:
        panel = panel.key(
            [
                ("positive", *diagram.KEY[0][1:]),
                ("negative" if panel.is_narrow else "negative weight", *diagram.KEY[1][1:]),
            ]
        )
        graph = diagram.Diagram(panel.inset(left=6, bottom=18 if panel.is_narrow else 0), net, radius=17)
        graph.wires()
        graph.units([("x₁", "x₂"), ("h₁", "h₂"), ("y",)])
        for centre, colour in zip(np.vstack(graph.centres[1:]), UNIT_COLOURS):
            graph.panel.points(centre, None, 34, edge=colour, width=3)
        for centres, layer_name in zip(graph.centres, ("input", "hidden", "output")):
            x = min(centres[0, 0], graph.panel.width - 23)
            graph.panel.text((x, panel.height - 12), layer_name, GREY, SMALL, "centre")


class YourXnor(HiddenSpace):
    """The network from the XNOR exercise, in the input plane and in hidden space, with misclassified examples circled.

    Parameters
    ----------
    given : callable, optional
        A solution to the exercise `xnor()`, whose result sets `hidden` and `output`.
    hidden, output, targets, pivots : array-like
        As for `HiddenSpace`. The default targets are those of XNOR.
    """

    _weights_caption = "XOR's weights, until yours run"

    targets = TruthTableState((1, 0, 0, 1))
    given = Given()

    def set(self, **values: Any) -> None:
        """Set controls by keyword. Setting `given` also sets `hidden` and `output`, unless they are passed."""
        if "given" in values:
            function, _ = check["xnor"].stand_in(values["given"])
            self._weights_caption = YourXnor._weights_caption
            if function is not check["xnor"].solution:  # Never display the reference solution.
                self._weights_caption = "starts from your weights"
                hidden, output = function()
                values = {"hidden": hidden, "output": output} | values
        super().set(**values)
