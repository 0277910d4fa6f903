"""Buttons that are drawn on the figure."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..._validation import Array
from ...plots import Colour, Panel, measure_text, style
from ...plots._page import Box, PointerCallback
from ...plots.style import BLUE, INK, RULE, SMALL, WHITE

SURFACE = "#f1f4f7"
BUTTON_GAP = 5


def get_button_height(panel: Panel) -> int:
    """A narrow layout is used with a finger, so its buttons are larger."""
    return 30 if panel.is_narrow else 22


@lru_cache(maxsize=512)
def compute_rounded_outline(box: Box, radius: float) -> Array:
    left, top, right, bottom = box
    corners = np.repeat([right + 1j * bottom, left + 1j * bottom, left + 1j * top, right + 1j * top], 4)
    quadrants = np.repeat(1j ** np.arange(4), 4)
    points = corners + radius * quadrants * (np.tile(np.exp(0.5j * np.pi * np.arange(4) / 3), 4) - 1 - 1j)
    return np.column_stack([points.real, points.imag])


def draw_rounded_box(
    panel: Panel, fill: Colour, edge: Colour = None, width: float = 1, radius: float = 6
) -> None:
    panel.page.add_path(compute_rounded_outline(panel.box, radius), None, edge, width, fill, closed=True)


def crop(panel: Panel, x: float, y: float, width: float, height: float) -> Panel:
    """Return the rectangle of a pixel panel whose top left corner is (x, y)."""
    left, top = round(panel.box[0] + x), round(panel.box[1] + y)
    return Panel(panel.page, (left, top, left + round(width), top + round(height)))


def measure_button(text: str, has_marker: bool = False) -> float:
    return round(measure_text(text, SMALL)) + (28 if has_marker else 16)


def draw_button(
    panel: Panel,
    x: float,
    y: float,
    text: str,
    click: PointerCallback | None,
    *,
    name: str = "",
    is_selected: bool = False,
    marker: tuple[Any, str] | None = None,
    width: float | None = None,
) -> float:
    """Draw a button at (x, y), and return the x of the next. Without `click` or `is_selected` it is disabled."""
    width = width or measure_button(text, marker is not None)
    box = crop(panel, x, y, width, get_button_height(panel))
    if is_selected:
        draw_rounded_box(box, style.tint(BLUE, 0.16), BLUE, 1.4)
    elif click:
        draw_rounded_box(box, style.tint(INK, 0.08))
    if marker:
        box.points((12, box.height / 2), marker[0], 11, marker[1], WHITE)
    colour = INK if click or is_selected or marker else RULE
    box.text((width / 2 + (7 if marker else 0), box.height / 2), text, colour, SMALL, "centre")
    if click and not is_selected:
        box.area(click=click, name=name or text)
    return x + width + BUTTON_GAP
