"""The thumbnails by which a data set is chosen."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..._validation import Array
from ...plots import Panel, style
from ...plots._page import Box
from ...plots.style import BLUE, GREY, INK, LARGE, RULE, SMALL
from ._buttons import SURFACE, compute_rounded_outline, crop, draw_rounded_box
from ._problem import DATASET_NAMES, load_dataset
from ._scene import TABLE_PANEL, Scene

LABEL_HEIGHT = 20
POINT_COUNTS = {"spirals": 70, "blobs": 24, "hills (regression)": 70}
DEFAULT_POINT_COUNT = 40
MAX_CLASS_COUNT = 4


def draw_gallery(panel: Panel, scene: Scene, column_count: int) -> None:
    """Draw a tile for each built-in data set, and one for the user's own."""
    row_count = -(-(len(DATASET_NAMES) + 1) // column_count)
    width, height = panel.width / column_count, panel.height / row_count
    cells = [
        crop(panel, width * (index % column_count), height * (index // column_count), width, height)
        for index in range(len(DATASET_NAMES) + 1)
    ]
    margin = max(3, (width - 1.25 * (height - LABEL_HEIGHT)) // 2)
    tiles = [cell.inset(margin, 0, margin, LABEL_HEIGHT) for cell in cells]
    backgrounds, points_by_colour = _compute_thumbnails(tuple(tile.box for tile in tiles[:-1]))
    panel.page.add_path(backgrounds, None, None, fill=SURFACE)
    for colour_index, points in points_by_colour.items():
        panel.page.add_markers(points, None, "o", 3.6, style.colour(colour_index), None, 0)

    def draw_label(cell: Panel, tile: Panel, text: str, is_selected: bool) -> None:
        if is_selected:
            draw_rounded_box(tile, None, BLUE, 2.2)
        cell.text((width / 2, tile.height + 9), text, BLUE if is_selected else GREY, SMALL, "centre")

    for name, cell, tile in zip(DATASET_NAMES, cells, tiles):
        is_selected = scene.values.data == name
        draw_label(cell, tile, name.split()[0], is_selected)
        if name == "digits":
            tile.text((tile.width / 2, tile.height / 2), "0–9", INK, LARGE, "centre")
        if not is_selected:
            cell.area(click=scene.bind(data=name), name=f"Data set: {name}")

    cell, tile = cells[-1], tiles[-1]
    is_own = not isinstance(scene.values.data, str)
    action: Any = None
    if scene.own_data is not None:
        text = "yours"
        action = scene.bind(panel=TABLE_PANEL) if is_own else scene.bind(data=scene.own_data)
        draw_rounded_box(tile, SURFACE)
        grid = [[(0.2, y), (0.8, y)] for y in (0.25, 0.42, 0.58, 0.75)]
        grid += [[(x, 0.25), (x, 0.75)] for x in (0.2, 0.4, 0.6, 0.8)]
        tile.lines(np.array(grid) * (tile.width, tile.height), GREY, 1.2)
    elif "upload" in scene.visible_names:
        text, action = "your file", lambda _: scene.request_table()
        panel.page.add_path(compute_rounded_outline(tile.box, 6), None, RULE, 1.4, dashed=True, closed=True)
        tile.text((tile.width / 2, tile.height / 2), "+", BLUE, 24, "centre")
    if action:
        draw_label(cell, tile, text, is_own)
        cell.area(click=action, name=f"Data set: {text}")


@cache
def _sample_points(name: str) -> tuple[Array, Array]:
    """Return a few points of a data set in the unit square, and the colour index of each."""
    data, _ = load_dataset(name, 600, 0.5, 0)
    colours = (
        (data.labels > 0).astype(int) if data.is_regression else np.array(data.colour_indices)[data.codes]
    )
    is_kept = np.isin(colours, np.unique(colours)[:MAX_CLASS_COUNT])
    X, colours = data.X[is_kept, :2], colours[is_kept]
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    # Farthest-point sampling shows the shape with few markers.
    indices, distances = [0], np.full(len(X), np.inf)
    for _ in range(POINT_COUNTS.get(name, DEFAULT_POINT_COUNT) - 1):
        distances = np.minimum(distances, np.hypot(*(X - X[indices[-1]]).T))
        indices.append(int(distances.argmax()))
    return X[indices], colours[indices]


@lru_cache(maxsize=8)
def _compute_thumbnails(boxes: tuple[Box, ...]) -> tuple[Array, dict[int, Array]]:
    """Return one path for all the tiles' backgrounds, and the page positions of the points of each colour."""
    separator = np.full((1, 2), np.nan)
    backgrounds = np.vstack([part for box in boxes for part in (compute_rounded_outline(box, 6), separator)])
    positions, colours = [], []
    for name, (left, top, right, bottom) in zip(DATASET_NAMES, boxes):
        if name != "digits":
            X, colour_indices = _sample_points(name)
            size = min(right - left, bottom - top) - 10
            positions.append(((left + right) / 2, (top + bottom) / 2) + (X - 0.5) * (size, -size))
            colours.append(colour_indices)
    points, indices = np.vstack(positions), np.concatenate(colours)
    return backgrounds, {int(index): points[indices == index] for index in np.unique(indices)}
