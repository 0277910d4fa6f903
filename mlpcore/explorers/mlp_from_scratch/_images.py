"""Draw digits and weights as square images."""

import math

import numpy as np

from ..._validation import Array
from ...plots import Panel, style
from ._program import INPUT_SIZE, MAX_INTENSITY

WEIGHT_COLOUR_LIMIT = 0.3


def list_weight_key(limit: float = WEIGHT_COLOUR_LIMIT) -> list[tuple[str, str, str]]:
    return [(f"≤ −{limit}", style.BLUE, "■"), ("0", style.WHITE, "■"), (f"≥ {limit}", style.ORANGE, "■")]


def convert_ink_to_rgb(intensities: Array) -> Array:
    return np.repeat((1 - intensities.astype("f4") / MAX_INTENSITY)[..., None], 3, axis=-1)


def convert_weights_to_rgb(W: Array, limit: float = WEIGHT_COLOUR_LIMIT) -> Array:
    """Convert each row of W, without its bias, to colours of shape (14, 14, 3)."""
    return style.signed(W[:, 1:].reshape(-1, INPUT_SIZE, INPUT_SIZE) / limit)


def crop_to_grid(panel: Panel, column_count: int = 1, row_count: int = 1) -> Panel:
    """Return the largest top left part of `panel` that holds a grid of square cells."""
    cell_size = int(min(panel.width / column_count, panel.height / row_count))
    return panel.inset(
        right=panel.width - column_count * cell_size, bottom=panel.height - row_count * cell_size
    )


def draw_images(panel: Panel, images: Array, column_count: int = 1) -> Panel:
    """Draw `images` of shape (n, size, size, 3) row by row. Return a panel with coordinates (column, row)."""
    row_count, size = math.ceil(len(images) / column_count), images.shape[1]
    cells = np.ones((row_count * column_count, size, size, 3), "f4")
    cells[: len(images)] = images
    mosaic = cells.reshape(row_count, column_count, size, size, 3).swapaxes(1, 2)
    frame = crop_to_grid(panel, column_count, row_count)
    frame.image(mosaic.reshape(row_count * size, column_count * size, 3)[::-1])
    rows, columns = np.divmod(np.arange(len(images)), column_count)
    outlines = np.column_stack([columns, rows])[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    frame.lines(outlines * frame.width / column_count, style.RULE, 1)
    return frame.scaled((0, column_count), (row_count, 0))


def outline_cell(grid: Panel, index: int) -> None:
    """Outline one cell of a panel that `draw_images` returned."""
    column_count = round(grid.xlim[1])
    corner, cell_size = np.array(divmod(index, column_count))[::-1], grid.width / column_count
    grid.inset().rectangle(corner * cell_size, (corner + 1) * cell_size, edge=style.CHOSEN, width=3)
