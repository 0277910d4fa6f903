"""Draw a confusion matrix: how often each true class was predicted as each class."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from .._validation import Array
from . import style
from ._panel import Panel
from ._text_layout import measure_text

CORRECT_COLOUR = style.tint(style.GREEN, 0.5)
ERROR_COLOUR = style.tint(style.RED, 0.8)
KEY = [("right", CORRECT_COLOUR, "■"), ("wrong (stronger for more of the row)", ERROR_COLOUR, "■")]
MAX_CELL_SIZE_PX = 110


def count_confusions(true_classes: Array, predicted_classes: Array, class_count: int) -> Array:
    """Count each pair of true and predicted class.

    Parameters
    ----------
    true_classes, predicted_classes : ndarray of shape (example_count,)
        Class indices.
    class_count : int
        The number of classes.

    Returns
    -------
    ndarray of shape (class_count, class_count)
        A row for each true class and a column for each predicted class.
    """
    cell_indices = true_classes * class_count + predicted_classes
    return np.bincount(cell_indices, minlength=class_count**2).reshape(class_count, class_count)


def matrix(
    panel: Panel,
    table: Array,
    names: Sequence[str],
    chosen: tuple[int, int] | None = None,
    choose: Callable[[int, int], object] | None = None,
) -> Panel:
    """Draw correct predictions in green and errors in red, stronger for a larger fraction of their row.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    table : ndarray of shape (class_count, class_count)
        Counts, with a row for each true class. They are printed if all of them fit.
    names : sequence of str
        The class names.
    chosen : (row, column), optional
        A cell to outline.
    choose : callable, optional
        Called as `choose(row, column)` when the pointer is over a cell.

    Returns
    -------
    Panel
        The grid, in which cell (i, j) extends from (j, i) to (j + 1, i + 1).
    """
    K = len(table)
    panel_size = min(panel.width, panel.height)
    label_size = style.SMALL
    labels = [_truncate_middle(name, label_size, 0.24 * panel_size) for name in names]
    max_label_width = max(measure_text(label, label_size) for label in labels)
    left_margin = 26 + max_label_width
    bottom_margin = 42.0
    cell_size = min((panel.width - left_margin - 1) / K, (panel.height - bottom_margin) / K, MAX_CELL_SIZE_PX)
    rotate_labels = max_label_width > cell_size - 2
    if rotate_labels:
        bottom_margin = left_margin
        cell_size = min(cell_size, (panel.height - bottom_margin) / K)
    grid_size = K * cell_size
    frame = panel.inset(left_margin, 0, panel.width - left_margin - grid_size, panel.height - grid_size)
    grid = frame.scaled((0, K), (K, 0))

    grid.image(_compute_cell_colours(table)[::-1])
    horizontal_lines = [[(0, k), (K, k)] for k in range(1, K)]
    vertical_lines = [[(k, 0), (k, K)] for k in range(1, K)]
    grid.lines(horizontal_lines + vertical_lines, style.FAINT, 1)
    frame.rectangle((0, 0), (frame.width, frame.height), edge=style.RULE)

    fitting_size = (cell_size - 2) / measure_text(str(table.max()), 1)
    count_size = min(style.LARGE, max(0.45 * cell_size, style.SMALL), fitting_size)
    if min(count_size, cell_size - 2) >= style.SMALL:
        for i, j in zip(*np.nonzero(table)):
            grid.text((j + 0.5, i + 0.5), str(table[i, j]), size=count_size, align="centre")

    label_stride = math.ceil(0.8 * label_size / cell_size)  # Skip labels that would overlap.
    align = "right" if rotate_labels else "centre"
    offset = (0, 4) if rotate_labels else (0, 11)
    for k in range(0, K, label_stride):
        grid.text((0, k + 0.5), labels[k], style.GREY, label_size, "right", offset=(-4, 0))
        grid.text(
            (k + 0.5, K), labels[k], style.GREY, label_size, align, offset=offset, vertical=rotate_labels
        )
    frame.text((8 - left_margin, frame.height / 2), "true class", align="centre", vertical=True)
    frame.text((frame.width / 2, frame.height + bottom_margin - 10), "answer", align="centre")

    if chosen is not None:
        corner = np.flip(chosen)
        frame.rectangle(cell_size * corner, cell_size * (corner + 1), edge=style.CHOSEN, width=3)
    if choose:
        grid.area(hover=lambda point: choose(min(int(point[1]), K - 1), min(int(point[0]), K - 1)))
    return grid


def _compute_cell_colours(table: Array) -> Array:
    row_fractions = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    strength = np.where(table > 0, 0.15 + 0.85 * np.sqrt(row_fractions), 0)  # A count of 1 stays visible.
    is_diagonal = np.eye(len(table), dtype=bool)
    base_colours = np.where(is_diagonal[..., None], CORRECT_COLOUR, ERROR_COLOUR)
    return 1 - strength[..., None] * (1 - base_colours)


def _truncate_middle(name: str, size: float, max_width: float) -> str:
    """Replace the middle of `name` by an ellipsis, since long names often share a prefix."""
    name = truncated = name.replace("\n", " ")
    suffix_length = min(len(name) // 2, int(max_width / size) + 1)
    while suffix_length and measure_text(truncated, size) > max_width:
        suffix_length -= 1
        prefix = name[: suffix_length + 1].rstrip()
        suffix = name[len(name) - suffix_length :].lstrip()
        truncated = f"{prefix}…{suffix}"
    return truncated
