"""The forward pass of one input through a 2-4-3 network."""

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...live import Choice, Explorer, State
from ...plots import Panel, diagram, plane, readouts, style
from ...plots.style import CHOSEN, GREY, INK, SMALL, number, subscript, superscript

WEIGHTS = (
    [[2, 2, 1], [1, -1, 1], [1, 0, -1], [0, 1, -2]],
    [[1, -1, 1, 0, -1], [-3, 2, 3, 2, 0], [0, 1, -1, 1, 1]],
)
ROW_HEIGHT_PX = 19
MATRIX_CENTRE_Y = 26 + 2.5 * ROW_HEIGHT_PX  # below the label, with space for five rows


def draw_matrix(
    panel: Panel, left: float, label: str, matrix: Array, digits: int, selected_row: int | None
) -> float:
    """Draw a labelled matrix with `selected_row` highlighted, and return the x coordinate of its right edge."""
    row_count, column_count = matrix.shape
    font_size, integer_width, decimal_width = (SMALL, 23, 48) if panel.is_narrow else (14, 28, 57)
    column_width = decimal_width if digits else integer_width
    right = left + column_width * column_count + 6
    top = MATRIX_CENTRE_Y - row_count * ROW_HEIGHT_PX / 2
    bottom = top + row_count * ROW_HEIGHT_PX
    if selected_row is not None:
        row_top = top + selected_row * ROW_HEIGHT_PX
        panel.rectangle((left, row_top), (right, row_top + ROW_HEIGHT_PX), (CHOSEN, 0.17))
    brackets = [
        [(left + 5, top), (left, top), (left, bottom), (left + 5, bottom)],
        [(right - 5, top), (right, top), (right, bottom), (right - 5, bottom)],
    ]
    panel.lines(brackets, INK, 1.2)
    panel.text(((left + right) / 2, 13), label, align="centre", bold=True)
    for (j, i), value in np.ndenumerate(matrix):
        position = left + column_width * (i + 1) - 1, top + (j + 0.5) * ROW_HEIGHT_PX
        panel.text(position, number(value, digits), size=font_size, align="right")
    return right


class ForwardPass(Explorer):
    """An input that can be dragged over a 2-4-3 network's regions, with every number that the network works out.

    Parameters
    ----------
    hidden : {"tanh", "sigmoid", "relu", "step", "linear"}
        Activation function of the hidden units.
    x : array_like of shape (2,)
        Input.
    unit : (int, int)
        Layer (1 or 2) and zero-based index of the unit whose weighted sum is shown.
    """

    height = 470
    narrow_height = 740

    hidden = Choice("Hidden units", ("tanh", "sigmoid", "relu", "step", "linear"))
    x = State((0.5, 0.2))
    unit = State((1, 1))

    def compute(self) -> None:
        self.net = Network(WEIGHTS, self.hidden, "softmax")
        result = self.net.forward(np.array([self.x], float))
        self.z = [Z[0] for Z in result.z]
        self.y = [Y[0] for Y in result.y]

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, readouts.describe_network(self.net), "weights set by hand", "point at a unit"
        )
        legend = [(f"y{subscript(k + 1)} largest", style.tint(style.colour(k), 0.3), "■") for k in range(3)]
        page = page.key([*legend, *diagram.KEY])
        below = page.inset(top=page.height - 127)
        left, right = page.inset(bottom=127).columns(310, 558, narrow=(1, 1.1))
        axes = left.axes((-3, 3), (-3, 3), "x₁", "x₂", equal=True)
        plane.regions(axes, self.net, range(3))
        axes.handle(self.x, move=lambda position: self.set(x=position.round(1).clip(-2.8, 2.8)))
        formula_height = 66 if page.is_narrow else 46
        self._draw_network(right.inset(bottom=formula_height + 4))
        self._draw_unit_formulas(right.inset(top=right.height - formula_height))
        if page.is_narrow:
            self._draw_layer(below, self.unit[0])
        else:
            for l, panel in enumerate(below.columns(410, 458), start=1):
                self._draw_layer(panel, l)

    def _draw_network(self, panel: Panel) -> None:
        graph = diagram.Diagram(panel.inset(left=24, right=80), self.net, biases=False, radius=25)
        l, j = self.unit
        incoming_connections = [graph.ends(l - 1, j, i + 1) for i in range(self.net.sizes[l - 1])]
        graph.panel.lines(incoming_connections, (CHOSEN, 0.3), 11)
        graph.wires(full=3)
        graph.units([[number(value) for value in y] for y in self.y], chosen=[self.unit], size=14)
        graph.on_units(lambda unit: self.set(unit=unit))
        for i, centre in enumerate(graph.centres[0]):
            graph.panel.text(centre, f"x{subscript(i + 1)}", align="right", offset=(-30, 0))
        for k, (centre, y) in enumerate(zip(graph.centres[-1], self.y[-1])):
            graph.panel.text(centre, f"y{subscript(k + 1)}", offset=(31, 0))
            graph.panel.rectangle(centre + (52, -8), centre + (53 + 52 * y, 8), style.colour(k))

    def _draw_unit_formulas(self, panel: Panel) -> None:
        l, j = self.unit
        factors = [f"× {number(value)}" if value >= 0 else f"× ({number(value)})" for value in self.y[l - 1]]
        weighted_sum = readouts.weighted_sum(self.net.weights[l - 1][j], factors, ".0f").replace(" × ", "×")
        indices = subscript(j + 1) + superscript(f"({l})")
        z_text, y_text = number(self.z[l - 1][j]), number(self.y[l][j])
        activation = f"exp({z_text}) / Σ exp(z)" if l == 2 else f"{self.hidden}({z_text})"
        panel.paragraph(
            f"z{indices} = {weighted_sum} = {z_text}\ny{indices} = {activation} = {y_text}", CHOSEN
        )

    def _draw_layer(self, panel: Panel, l: int) -> None:
        """Draw W̃ỹ = z → y for layer l, with the selected unit's row highlighted."""
        selected_layer, j = self.unit
        selected_row = j if selected_layer == l else None
        layer_label = superscript(f"({l})")
        input_label = "ỹ" + superscript(f"({l - 1})")
        activation = self.net.output if l == 2 else self.hidden
        x = draw_matrix(panel, 4, f"W̃{layer_label}", self.net.weights[l - 1], 0, selected_row)
        x = draw_matrix(panel, x + 8, input_label, np.append(1, self.y[l - 1])[:, None], 2, None)
        panel.text((x + 12, MATRIX_CENTRE_Y), "=", align="centre")
        x = draw_matrix(panel, x + 24, f"z{layer_label}", self.z[l - 1][:, None], 2, selected_row)
        panel.arrow((x + 8, MATRIX_CENTRE_Y), (x + 58, MATRIX_CENTRE_Y), GREY, 1.5)
        panel.text((x + 33, MATRIX_CENTRE_Y - 14), activation, GREY, SMALL, "centre")
        draw_matrix(panel, x + 66, f"y{layer_label}", self.y[l][:, None], 2, selected_row)
