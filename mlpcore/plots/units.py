"""Draw a thumbnail of each hidden unit's output over the input plane."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .._validation import Array
from . import style
from ._page import Box, Page
from ._panel import Panel
from ._sampling import create_grid_points
from .plane import Field

MAX_RESOLUTION = 48  # samples along each side of a tile
DRAFT_RESOLUTION_RANGE = (6, 14)
UNIT_SQUARE = np.array([(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)])


def gallery(
    panel: Panel,
    plane: Panel,
    outputs: Field,
    count: int,
    chosen: int | None = None,
    choose: Callable[[int], object] | None = None,
    largest: int = 84,
) -> None:
    """Draw a grid of tiles, one for each unit, from blue at −1 to orange at +1.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    plane : Panel
        Axes whose limits every tile uses.
    outputs : callable
        Maps points of shape (point_count, 2) to outputs of shape (point_count, count).
    count : int
        The number of units.
    chosen : int, optional
        The index of a tile to outline.
    choose : callable, optional
        Called as `choose(j)` when the pointer is over tile j.
    largest : int
        The maximum tile size in pixels.
    """

    def compute_tile_size(column_count: int) -> float:
        return min(panel.width / column_count, panel.height / math.ceil(count / column_count), largest)

    column_count = max(range(count, 0, -1), key=compute_tile_size)
    row_count = math.ceil(count / column_count)
    tile_size = int(compute_tile_size(column_count))
    grid = panel.inset(
        right=panel.width - column_count * tile_size, bottom=panel.height - row_count * tile_size
    )
    draw_tiles(grid, outputs(create_sample_grid(plane, tile_size)), column_count, chosen)

    def find_tile_index(point: Array) -> int:
        column, row = int(point[0] // tile_size), int(point[1] // tile_size)
        return min(row * column_count + column, count - 1)

    if choose:
        grid.area(hover=lambda point: choose(find_tile_index(point)))


def create_sample_grid(plane: Panel, tile_size: int) -> Array:
    """Create the square grid of points at which a tile is sampled.

    Parameters
    ----------
    plane : Panel
        Axes whose limits the grid spans.
    tile_size : int
        The tile size in pixels, which limits the resolution.

    Returns
    -------
    ndarray of shape (point_count, 2)
    """
    low, high = DRAFT_RESOLUTION_RANGE
    resolution = min(
        tile_size, min(max(tile_size // 2, low), high) if plane.page.is_draft else MAX_RESOLUTION
    )
    return create_grid_points(np.linspace(*plane.xlim, resolution), np.linspace(*plane.ylim, resolution))


def draw_tiles(
    panel: Panel, values: Array, column_count: int, chosen: int | None = None, gap: int = 4
) -> None:
    """Cover a panel with square tiles.

    Parameters
    ----------
    panel : Panel
        A pixel panel with the aspect ratio of the grid of tiles.
    values : ndarray of shape (point_count, tile_count)
        The outputs at the points from `create_sample_grid`.
    column_count : int
        The number of tiles in a row.
    chosen : int, optional
        The index of a tile to outline.
    gap : int
        Sets the spacing: tiles are 1.5 * gap pixels apart.
    """
    resolution = math.isqrt(len(values))
    tile_count = values.shape[1]
    row_count = math.ceil(tile_count / column_count)
    tile_size = panel.width / column_count

    # One image for all the tiles is faster than one for each.
    tiles = np.zeros((row_count * column_count, resolution, resolution), np.float32)
    tiles[:tile_count] = values.T.clip(-1, 1).reshape(tile_count, resolution, resolution)
    tiles = tiles.reshape(row_count, column_count, resolution, resolution)[::-1]
    mosaic = tiles.swapaxes(1, 2).reshape(row_count * resolution, column_count * resolution)
    panel.image(style._pack_signed(mosaic, 0.85), smooth=True)
    panel.page.add_page(_draw_tile_borders(panel.box, tile_count, column_count, gap))
    if chosen is not None:
        row, column = divmod(chosen, column_count)
        corner = tile_size * np.array([column, row])
        panel.rectangle(corner + gap / 2, corner + tile_size - gap / 2, edge=style.CHOSEN, width=3.5)


@lru_cache(maxsize=32)
def _draw_tile_borders(box: Box, tile_count: int, column_count: int, gap: int) -> Page:
    """Draw the gaps and outlines of the tiles in `box` on a page of their own, which later frames reuse."""
    panel = Panel(Page(), box)
    row_count, tile_size = math.ceil(tile_count / column_count), panel.width / column_count
    separators = [[(i * tile_size, -2), (i * tile_size, panel.height + 2)] for i in range(column_count + 1)]
    separators += [[(-2, i * tile_size), (panel.width + 2, i * tile_size)] for i in range(row_count + 1)]
    panel.lines(separators, style.WHITE, 1.5 * gap)
    if tile_size > 20:  # A border keeps a tile of zeros visible.
        rows, columns = np.divmod(np.arange(tile_count), column_count)
        corners = tile_size * np.column_stack([columns, rows])
        margin = round(0.75 * gap) + 0.5
        panel.lines(corners[:, None] + margin + (tile_size - 2 * margin) * UNIT_SQUARE, style.RULE, 1)
    return panel.page
