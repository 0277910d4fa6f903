"""A page: the display list of one figure, and its pointer targets.

Two back ends replay the list and decide nothing: live/static/paint.js on a canvas, and _matplotlib.py. A record
is JSON data. Its `start` and `count` select points of one float32 buffer, in pixels from the top left corner,
in which a NaN separates strokes. Colours are "#rrggbbaa" for a white background.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np

from .._optional import require_matplotlib
from .._validation import Array
from ._colours import Colour, convert_to_hex, pack_colours
from ._markers import get_marker_outline

Box = tuple[float, float, float, float]  # left, top, right, bottom
PointerCallback = Callable[[Array], object]

MAX_COORDINATE_PX = 1e6


def clamp_coordinates(pixels: Array) -> Array:
    """Limit `pixels` to a range that both back ends can draw."""
    return np.minimum(np.maximum(pixels, -MAX_COORDINATE_PX), MAX_COORDINATE_PX)


class PathRecord(NamedTuple):
    kind: str
    clip: Box | None
    start: int
    point_count: int
    stroke: str | None
    width: float
    fill: str | None
    dashes: tuple[float, ...]
    is_closed: bool


class MarkerRecord(NamedTuple):
    kind: str
    clip: Box | None
    start: int
    point_count: int
    stroke: str | None
    width: float
    fill: str | None
    marker: str  # a key of `Page.outlines`
    size: float


class TextRecord(NamedTuple):
    kind: str
    clip: None
    text: str
    x: float  # of the start of the baseline
    y: float
    width: float
    size: float
    fill: str | None
    is_bold: bool
    is_vertical: bool


class ImageRecord(NamedTuple):
    kind: str
    clip: Box | None
    start: int  # in the buffer of RGBA bytes, top row first
    column_count: int
    row_count: int
    box: Box
    is_smooth: bool


Record = PathRecord | MarkerRecord | TextRecord | ImageRecord


@dataclass
class PointerTarget:
    """A hit region: the points within `radius` of the segment `ends`, or all of `box` if `ends` is None."""

    box: Box
    to_data: Callable[[Array], Array]
    move: PointerCallback | None
    click: PointerCallback | None
    hover: PointerCallback | None
    at: Array | None = None
    ends: Array | None = None
    radius: float = 0.0
    name: str = ""  # announced when the keyboard selects the target


class Page:
    """The contents of one figure.

    If `is_draft` is true, fields may be sampled on a coarser grid. If `is_narrow` is true, the figure is laid out
    for a small window.
    """

    def __init__(
        self, width: int = 900, height: int = 420, is_draft: bool = False, is_narrow: bool = False
    ) -> None:
        self.width = width
        self.height = height
        self.is_draft = is_draft
        self.is_narrow = is_narrow
        self.records: list[Record] = []
        self.outlines: dict[str, tuple[int, int]] = {}  # maps a marker to the start and count of its vertices
        self.targets: list[PointerTarget] = []
        self.texts: list[tuple[str, Box]] = []
        self.readable_texts: list[str] = []  # for a screen reader: all but the tick labels
        self._point_arrays: list[Array] = [np.empty((0, 2))]
        self._point_count = 0
        self._pixels = bytearray()

    def add_path(
        self,
        points: Array,
        clip: Box | None,
        colour: Colour,
        width: float = 1,
        fill: Colour = None,
        dashed: bool = False,
        closed: bool = False,
    ) -> None:
        """Fill the polyline `points` by the non-zero winding rule, and stroke it in `colour`."""
        dashes = (2.2 * width + 2, 1.4 * width + 2) if dashed else ()
        style = convert_to_hex(colour), width, convert_to_hex(fill)
        start, count = self._store_points(points)
        self.records.append(PathRecord("path", clip, start, count, *style, dashes, closed))

    def add_markers(
        self,
        points: Array,
        clip: Box | None,
        marker: str,
        size: float,
        fill: Colour,
        edge: Colour,
        width: float,
    ) -> None:
        """Draw a marker of diameter `size` at each of `points`."""
        if marker not in self.outlines:
            self.outlines[marker] = self._store_points(get_marker_outline(marker))
        style = convert_to_hex(edge), width, convert_to_hex(fill)
        start, count = self._store_points(points)
        self.records.append(MarkerRecord("markers", clip, start, count, *style, marker, size))

    def add_text(
        self,
        text: str,
        x: float,
        y: float,
        width: float,
        size: float,
        colour: Colour,
        bold: bool,
        vertical: bool,
    ) -> None:
        """Draw one line of text, at most `width` long, with its baseline starting at (x, y)."""
        fill = convert_to_hex(colour)
        self.records.append(TextRecord("text", None, text, x, y, width, size, fill, bold, vertical))

    def add_image(self, colours: Array, box: Box, clip: Box | None, smooth: bool) -> None:
        """Scale `colours`, bottom row first, to cover `box`. They are RGB, RGBA or from `pack_colours`."""
        pixels = colours if colours.ndim == 2 and colours.dtype == np.uint32 else pack_colours(colours)
        row_count, column_count = pixels.shape
        self.records.append(
            ImageRecord("image", clip, len(self._pixels), column_count, row_count, box, smooth)
        )
        self._pixels += pixels[::-1].tobytes()

    def add_page(self, other: Page) -> None:
        """Draw the paths and texts of `other`, which must have no other records."""
        start, _ = self._store_points(np.concatenate(other._point_arrays))
        self.records += [
            r._replace(start=start + r.start) if isinstance(r, PathRecord) else r for r in other.records
        ]
        self.texts += other.texts
        self.readable_texts += other.readable_texts

    # Panel reports its layout through these three methods, which _extraction.py overrides.

    def arrange_parts(self, boxes: list[Box]) -> list[Box]:
        """Return the boxes to use for the columns or rows `boxes`."""
        return boxes

    def arrange_plot(self, box: Box, title: str) -> Box:
        """Return the box to use for the axes or heading in `box`."""
        return box

    def note_legend(self, box: Box, entries: list[Any]) -> None:
        """Note that a legend is drawn at the top of `box`."""

    def get_points(self) -> Array:
        """Return the points of all records, of shape (point_count, 2)."""
        return clamp_coordinates(np.concatenate(self._point_arrays)).astype("<f4")

    def get_pixels(self) -> bytes:
        """Return the RGBA bytes of all images."""
        return bytes(self._pixels)

    def rasterise(self, scale: float = 1.0) -> Any:
        """Return a Pillow image of the page at `scale` times its nominal size."""
        require_matplotlib("Making an image outside the browser")
        from ._matplotlib import rasterise_page

        return rasterise_page(self, scale)

    def save(self, file: str | IO[bytes], format: str | None = None, scale: float = 2.0) -> None:
        """Write a PNG, SVG or PDF."""
        require_matplotlib("Saving a figure as a file")
        from ._matplotlib import save_page

        save_page(self, file, format, scale)

    def _store_points(self, points: Array) -> tuple[int, int]:
        start = self._point_count
        self._point_arrays.append(points)
        self._point_count += len(points)
        return start, len(points)
