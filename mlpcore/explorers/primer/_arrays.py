"""Matrix products and broadcasting, drawn as grids of numbers."""

import numpy as np

from ..._validation import Array
from ...live import Choice, Explorer, State
from ...plots import Panel, readouts, style
from ...plots.style import BLUE, CHOSEN, GREY, INK, LARGE, ORANGE, RED, RULE, WHITE, number

X = np.array([[1, 2, 0], [3, -1, 2], [0, 1, 1], [2, 0, -2]])  # 4 examples, 3 inputs
W = np.array([[2, 1, -1], [0, 3, 1]])  # 2 units, 3 inputs
D = np.array([[1, 0], [-1, 2], [2, 1], [0, -1]])  # 4 examples, 2 units
# For each product: its two named operands, and what its sum runs over.
PRODUCTS = {
    "W @ x": (("W", W), ("x", X[:1].T), "the inputs of one example"),
    "X @ W.T": (("X", X), ("W.T", W.T), "the inputs, for every example and unit"),
    "D.T @ X": (("D.T", D.T), ("X", X), "the examples, for every unit and input"),
}
SHAPES = {str(shape): shape for shape in [(3, 4), (3, 1), (1, 4), (4,), (3,), ()]}
CELL_HEIGHT_PX = 32
MAX_CELL_WIDTH_PX = 56
OPERATOR_WIDTH_PX = 34
HEADING_HEIGHT_PX = 48


def _draw_equation(
    page: Panel, operator: str, operands: list[tuple[str, str, Array, Array, str]], column_counts: list[int]
) -> list[Panel]:
    """Draw A, `operator`, B, "=" and the result, and return a panel in (column, row) coordinates for each.

    An operand is its name, its shape, its values, a mask of the entries to highlight, and their colour.
    """
    cell_width = min(MAX_CELL_WIDTH_PX, (page.width - 2 * OPERATOR_WIDTH_PX - 8) / sum(column_counts))
    left = (page.width - cell_width * sum(column_counts) - 2 * OPERATOR_WIDTH_PX) / 2
    grids = []
    for (name, shape, values, mask, colour), column_count, symbol in zip(
        operands, column_counts, (operator, "=", "")
    ):
        centre = left + cell_width * column_count / 2
        page.text((centre, 12), name, colour, align="centre", bold=True)
        page.text((centre, 33), shape, GREY, align="centre")
        half_width, height = cell_width * values.shape[1] / 2, CELL_HEIGHT_PX * len(values)
        frame = page.inset(
            centre - half_width,
            HEADING_HEIGHT_PX,
            page.width - centre - half_width,
            page.height - HEADING_HEIGHT_PX - height,
        )
        for (row, column), value in np.ndenumerate(values):
            x, y, is_highlighted = column * cell_width, row * CELL_HEIGHT_PX, mask[row, column]
            fill = style.tint(colour, 0.28) if is_highlighted else WHITE
            frame.rectangle((x, y), (x + cell_width, y + CELL_HEIGHT_PX), fill, RULE)
            at = x + cell_width / 2, y + CELL_HEIGHT_PX / 2
            frame.text(at, number(value, 0), INK if is_highlighted else GREY, align="centre")
        grids.append(frame.scaled((0, values.shape[1]), (len(values), 0)) if values.size else frame)
        left += cell_width * column_count + OPERATOR_WIDTH_PX
        page.text((left - OPERATOR_WIDTH_PX / 2, HEADING_HEIGHT_PX + 32), symbol, size=LARGE, align="centre")
    return grids


class MatrixProduct(Explorer):
    """Two matrices and their product. One entry of the product is written out as the sum over a row of the first
    matrix and a column of the second.

    Parameters
    ----------
    product : {"W @ x", "X @ W.T", "D.T @ X"}
        The product to show.
    entry : (int, int)
        The row and column of the chosen entry, counted from 0. They are clipped to the product's shape.
    """

    height = 270
    narrow_height = 290
    product = Choice("Product", PRODUCTS, "X @ W.T")
    entry = State((1, 0))

    def draw(self, page: Panel) -> None:
        (first_name, A), (second_name, B), summed = PRODUCTS[self.product]
        C = A @ B
        row, column = np.clip(self.entry, 0, np.subtract(C.shape, 1))
        masks = [np.zeros(matrix.shape, bool) for matrix in (A, B, C)]
        masks[0][row] = masks[1][:, column] = masks[2][row, column] = True
        names, colours = (first_name, second_name, "result"), (BLUE, ORANGE, CHOSEN)
        operands = [
            (name, str(matrix.shape), matrix, mask, colour)
            for name, matrix, mask, colour in zip(names, (A, B, C), masks, colours)
        ]
        page = readouts.footer(page, f"the sum runs over {summed}", "click an entry of the result")
        *_, grid = _draw_equation(page, "@", operands, [matrix.shape[1] for matrix in (A, B, C)])
        grid.area(
            move=lambda position: self.set(
                entry=np.clip(position[::-1], 0, np.subtract(C.shape, 1)).astype(int)
            )
        )
        terms = " + ".join(f"{_format_factor(a)}×{_format_factor(b)}" for a, b in zip(A[row], B[:, column]))
        centre = page.width / 2
        page.text((centre, 200), f"result[{row}, {column}] = row {row} × column {column}", align="centre")
        page.text(
            (centre, 224), f"= {terms} = {number(C[row, column], 0)}", CHOSEN, align="centre", bold=True
        )


def _format_factor(value: int) -> str:
    return f"({number(value, 0)})" if value < 0 else str(value)


class Broadcasting(Explorer):
    """Two arrays of different shapes being added. Each is repeated along its axes of length 1 until the shapes
    agree. If they cannot agree, numpy raises an error.

    Parameters
    ----------
    first, second : str
        The shapes of A and B, such as "(3, 1)".
    """

    height = 230
    narrow_height = 250
    first = Choice("Shape of A", SHAPES, "(3, 4)")
    second = Choice("Shape of B", SHAPES, "(4,)")

    def draw(self, page: Panel) -> None:
        A, B = (
            np.atleast_2d(scale * np.arange(1, 1 + np.prod(shape, dtype=int)).reshape(shape) % modulus)
            for shape, scale, modulus in ((SHAPES[self.first], 1, 100), (SHAPES[self.second], 10, 80))
        )
        try:
            shape = np.broadcast_shapes(SHAPES[self.first], SHAPES[self.second])
        except ValueError:
            displayed, total, shape_text = [A, B], np.zeros((0, 0)), "ValueError"
            message = f"✗ The last axes have lengths {A.shape[1]} and {B.shape[1]}, and neither is 1."
        else:
            displayed, total, shape_text = list(np.broadcast_arrays(A, B)), A + B, str(shape)
            message = "✓ Aligned from the right, the lengths are equal, or one is 1 or missing."
        operands = []
        for name, text, stored, values, colour in zip(
            "AB", (self.first, self.second), (A, B), displayed, (BLUE, ORANGE)
        ):
            is_stored = np.zeros(values.shape, bool)
            is_stored[: len(stored), : stored.shape[1]] = True
            operands.append((name, text, values, is_stored, colour))
        operands.append(
            ("A + B", shape_text, total, np.ones(total.shape, bool), CHOSEN if total.size else RED)
        )
        page = readouts.footer(page, "coloured: the array's own entries", "plain: repeats, by broadcasting")
        _draw_equation(page, "+", operands, [4, 4, 4])
        margin = max(0, (page.width - 740) / 2)
        page.inset(left=margin, top=164).paragraph(message, INK if total.size else RED)
