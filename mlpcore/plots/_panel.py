"""A panel: a rectangle of the page with its own coordinate system and drawing methods."""

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._validation import Array
from ._colours import Colour
from ._page import Box, Page, PointerCallback, PointerTarget, clamp_coordinates
from ._sampling import create_grid_points
from ._text_layout import CAP_HEIGHT, measure_text, truncate_text, wrap_text
from ._ticks import compute_ticks
from .style import FAINT, GREY, INK, NORMAL, RULE, SMALL, WHITE

Limits = tuple[float, float]
Ticks = Mapping[Any, str] | None

ALIGNMENT_FRACTIONS = {"left": 0.0, "top": 0.0, "centre": 0.5, "right": 1.0, "bottom": 1.0}
DRAFT_SPACING_FACTOR = 2.5
TITLE_HEIGHT_PX = 24
AXIS_LABEL_SIZE_PX = 20
X_TICK_SPACING_PX = 60
Y_TICK_SPACING_PX = 42


class Panel:
    """A rectangle of a page, on which an explorer draws.

    A *pixel panel* has coordinates in pixels from its top left corner. `axes` and `scaled` return panels in
    data coordinates. Sizes, widths and offsets are always in pixels. Later drawing covers earlier drawing.
    A colour is any matplotlib colour; `(BLUE, 0.3)` is blue with an opacity of 0.3.

    Parameters
    ----------
    page : Page
        The page to draw on.
    box : (left, top, right, bottom), optional
        The rectangle in page pixels. The default is the whole page.
    limits : (xlim, ylim), optional
        The data limits. The default gives a pixel panel.
    log : (bool, bool)
        Whether the x and y scales are logarithmic.
    """

    xlim: Limits
    ylim: Limits
    _scale: Any  # pixels = _origin + _scale · coordinates, for x and for y
    _origin: Any

    def __init__(
        self,
        page: Page,
        box: Box | None = None,
        limits: tuple[Limits, Limits] | None = None,
        log: tuple[bool, bool] = (False, False),
    ) -> None:
        self.page = page
        self.box = box or (0, 0, page.width, page.height)
        left, top, right, bottom = self.box
        self.width, self.height = right - left, bottom - top
        self.xlim, self.ylim = limits or ((0, self.width), (self.height, 0))
        self._clip = self.box if limits else None
        self._is_log = log
        if limits is None:
            self._scale, self._origin = (1, 1), (left, top)
        else:
            low, high = self._apply_log_scale(np.array([self.xlim, self.ylim], float).T)
            self._scale = (self.width, -self.height) / (high - low)
            self._origin = (left, bottom) - low * self._scale

    # Coordinates

    def _apply_log_scale(self, points: Array) -> Array:
        if not any(self._is_log):
            return points
        return np.where(self._is_log, np.log10(np.maximum(points, 1e-300)), points)

    def to_page(self, points: ArrayLike) -> Array:
        """Convert panel coordinates to page pixels.

        Parameters
        ----------
        points : array-like of shape (..., 2)

        Returns
        -------
        ndarray of shape (..., 2)
        """
        points = np.asarray(points, float)
        pixels = clamp_coordinates(self._project(points))
        return pixels.reshape(points.shape) if points.shape[-1:] == (2,) else pixels

    def _project(self, points: ArrayLike) -> Array:
        """Return `points` in pixels, with shape (point_count, 2). The page clamps all its points at once."""
        points = np.asarray(points, float).reshape(-1, 2)
        return (points if self._clip is None else self._apply_log_scale(points) * self._scale) + self._origin

    def to_data(self, pixels: ArrayLike) -> Array:
        """Convert page pixels to panel coordinates.

        Parameters
        ----------
        pixels : array-like of shape (..., 2)

        Returns
        -------
        ndarray of shape (..., 2)
        """
        points = (np.asarray(pixels, float) - self._origin) / self._scale
        return np.power(10, points, out=points, where=self._is_log)

    def grid(self, spacing: float = 2) -> tuple[Array, Array, Array]:
        """Create a regular grid that spans the panel.

        Parameters
        ----------
        spacing : float
            The approximate distance between points, in pixels. A draft uses a larger one.

        Returns
        -------
        xs : ndarray of shape (column_count,)
        ys : ndarray of shape (row_count,)
        points : ndarray of shape (row_count * column_count, 2)
            Every (x, y), row by row.
        """
        if self.page.is_draft:
            spacing *= DRAFT_SPACING_FACTOR
        xs = np.linspace(*self.xlim, int(self.width / spacing) + 2)
        ys = np.linspace(*self.ylim, int(self.height / spacing) + 2)
        return xs, ys, create_grid_points(xs, ys)

    # Layout

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> Panel:
        """Remove margins from the panel.

        Parameters
        ----------
        left, top, right, bottom : float
            The margins in pixels.

        Returns
        -------
        Panel
            A pixel panel. With no margins, it covers the same rectangle.
        """
        x0, y0, x1, y1 = self.box
        return Panel(self.page, (x0 + left, y0 + top, x1 - right, y1 - bottom))

    @property
    def is_narrow(self) -> bool:
        """Whether the figure is being laid out for a small window, with the explorer's `narrow_height`."""
        return self.page.is_narrow

    def columns(self, *shares: float, gap: float = 16, narrow: Sequence[float] = ()) -> list[Panel]:
        """Split the panel into columns.

        Parameters
        ----------
        *shares : float
            The relative widths.
        gap : float
            The distance between columns, in pixels.
        narrow : sequence of float, optional
            Relative heights. If they are given, a narrow layout has rows in place of the columns.

        Returns
        -------
        list of Panel
            Pixel panels, from left to right.
        """
        if narrow and self.is_narrow:
            return self.rows(*narrow, gap=12)
        margins = _compute_margins(self.width, shares, gap)
        boxes = [self.inset(left=left, right=right).box for left, right in margins]
        return [Panel(self.page, box) for box in self.page.arrange_parts(boxes)]

    def rows(self, *shares: float, gap: float = 8) -> list[Panel]:
        """Split the panel into rows.

        Parameters
        ----------
        *shares : float
            The relative heights.
        gap : float
            The distance between rows, in pixels.

        Returns
        -------
        list of Panel
            Pixel panels, from top to bottom.
        """
        margins = _compute_margins(self.height, shares, gap)
        boxes = [self.inset(top=top, bottom=bottom).box for top, bottom in margins]
        return [Panel(self.page, box) for box in self.page.arrange_parts(boxes)]

    def scaled(self, xlim: Limits, ylim: Limits) -> Panel:
        """Give the panel data coordinates, with no ticks, frame or margins.

        Parameters
        ----------
        xlim, ylim : (float, float)
            The values at the left and right edges, and at the bottom and top edges.

        Returns
        -------
        Panel
            The same rectangle in data coordinates.
        """
        return Panel(self.page, self.box, (xlim, ylim))

    def heading(self, text: str) -> Panel:
        """Draw a heading at the top left.

        Parameters
        ----------
        text : str
            It is truncated to the panel's width. A narrow layout gives it up to two lines.

        Returns
        -------
        Panel
            The pixel panel below the heading.
        """
        panel = Panel(self.page, self.page.arrange_plot(self.box, text))
        lines = wrap_text(text, NORMAL, panel.width, bold=True) if self.is_narrow else (text,)
        if len(lines) > 2:
            lines = (lines[0], " ".join(lines[1:]))
        for index, line in enumerate(lines):
            panel.text((0, 9 + 19 * index), truncate_text(line, NORMAL, panel.width, bold=True), bold=True)
        return panel.inset(top=TITLE_HEIGHT_PX + 19 * (len(lines) - 1))

    def axes(
        self,
        xlim: Limits,
        ylim: Limits,
        xlabel: str = "",
        ylabel: str = "",
        title: str = "",
        *,
        equal: bool = False,
        xlog: bool = False,
        ylog: bool = False,
        xticks: Ticks = None,
        yticks: Ticks = None,
    ) -> Panel:
        """Draw labelled axes.

        Parameters
        ----------
        xlim, ylim : (float, float)
            The values at the left and right edges, and at the bottom and top edges.
        xlabel, ylabel, title : str
            The axis labels and the title.
        equal : bool
            Shrink the plot area until x and y have the same scale.
        xlog, ylog : bool
            Use a logarithmic scale.
        xticks, yticks : dict of {value: label}, optional
            The default is automatic ticks, and {} gives none.

        Returns
        -------
        Panel
            The plot area, in data coordinates.
        """
        name = title or " against ".join(filter(None, (ylabel, xlabel)))
        limits = (float(xlim[0]), float(xlim[1])), (float(ylim[0]), float(ylim[1]))
        x_items, y_items = (None if ticks is None else tuple(ticks.items()) for ticks in (xticks, yticks))
        box = self.page.arrange_plot(self.box, name)
        drawn = _draw_axes(box, *limits, xlabel, ylabel, title, bool(equal), xlog, ylog, x_items, y_items)
        self.page.add_page(drawn.page)
        plot_area = copy(drawn)
        plot_area.page = self.page
        return plot_area

    # Drawing

    def line(self, points: ArrayLike, colour: Colour = INK, width: float = 2, dashed: bool = False) -> None:
        """Draw a polyline.

        Parameters
        ----------
        points : array-like of shape (point_count, 2)
            The vertices. A NaN leaves a gap.
        colour, width, dashed
            The stroke style.
        """
        self.page.add_path(self._project(points), self._clip, colour, width, dashed=dashed)

    def curve(
        self, x: ArrayLike, y: ArrayLike, colour: Colour = INK, width: float = 2, dashed: bool = False
    ) -> None:
        """Plot y against x.

        Parameters
        ----------
        x, y : array-like of shape (point_count,)
            Either may be a scalar.
        colour, width, dashed
            The stroke style.
        """
        points = np.empty((np.broadcast(x, y).size, 2))
        points[:, 0], points[:, 1] = np.ravel(x), np.ravel(y)
        self.line(points, colour, width, dashed)

    def lines(
        self, lines: Iterable[Any], colour: Colour = INK, width: float = 2, dashed: bool = False
    ) -> None:
        """Draw many polylines in one style, which is much faster than calling `line` for each.

        Parameters
        ----------
        lines : iterable of array-like of shape (point_count, 2)
            The vertices of each polyline.
        colour, width, dashed
            The stroke style.
        """
        if isinstance(lines, np.ndarray) and lines.ndim == 3:
            separators = np.full((len(lines), 1, 2), np.nan)
            self.line(np.concatenate([lines, separators], axis=1), colour, width, dashed)
            return
        separator = np.full((1, 2), np.nan)
        parts = [separator]
        for line in lines:
            parts += [line, separator]
        self.line(np.concatenate(parts), colour, width, dashed)

    def polygon(self, points: ArrayLike, fill: Colour = None, edge: Colour = None, width: float = 1) -> None:
        """Draw a closed polygon.

        Parameters
        ----------
        points : array-like of shape (point_count, 2)
            The vertices.
        fill, edge : colour or None
            The colours of the interior and the outline.
        width : float
            The width of the outline.
        """
        self.page.add_path(self._project(points), self._clip, edge, width, fill, closed=True)

    def rectangle(self, a: Any, b: Any, fill: Colour = None, edge: Colour = None, width: float = 1) -> None:
        """Draw a rectangle.

        Parameters
        ----------
        a, b : (x, y)
            Opposite corners.
        fill, edge, width
            As for `polygon`.
        """
        self.polygon([a, (b[0], a[1]), b, (a[0], b[1])], fill, edge, width)

    def fill(self, colour: Colour) -> None:
        """Fill the whole panel.

        Parameters
        ----------
        colour : colour
        """
        self.inset().rectangle((0, 0), (self.width, self.height), colour)

    def points(
        self,
        points: ArrayLike,
        fill: Colour = INK,
        size: float = 8,
        marker: str = "o",
        edge: Colour = WHITE,
        width: float = 0.7,
    ) -> None:
        """Draw a marker at each point.

        Parameters
        ----------
        points : array-like of shape (point_count, 2) or (2,)
            The centres.
        fill : colour or None
            None gives hollow markers.
        size : float
            The diameter in pixels.
        marker : str
            A matplotlib marker, such as "o", "^" or "s".
        edge, width
            The colour and width of the outline.
        """
        self.page.add_markers(self._project(points), self._clip, marker, size, fill, edge, width)

    def arrow(self, tail: ArrayLike, tip: ArrayLike, colour: Colour = INK, width: float = 2) -> None:
        """Draw an arrow, unless its length is 0.

        Parameters
        ----------
        tail, tip : (x, y)
            The endpoints.
        colour, width
            The stroke style. The head grows with `width`.
        """
        start, end = self.to_page(tail), self.to_page(tip)
        length = float(np.hypot(*(end - start)))
        if length == 0:
            return
        head_vector = (start - end) * min(1, (6 + 2.5 * width) / length)
        head_base = end + head_vector
        half_base = 0.42 * head_vector[::-1] * (1, -1)
        head = np.array([end, head_base + half_base, head_base - half_base])
        self.page.add_path(np.array([start, head_base]), self._clip, colour, width)
        self.page.add_path(head, self._clip, None, fill=colour, closed=True)

    def image(self, colours: Array, smooth: bool = False) -> None:
        """Cover the panel with an image.

        Parameters
        ----------
        colours : ndarray of shape (row_count, column_count, 3)
            RGB values from 0 to 1, bottom row first.
        smooth : bool
            Interpolate bilinearly. The outer samples then lie on the panel's edges, as those of `grid` do.
        """
        box = self.box
        if smooth:
            row_count, column_count = colours.shape[:2]
            half_cell_width = 0.5 * self.width / max(column_count - 1, 1)
            half_cell_height = 0.5 * self.height / max(row_count - 1, 1)
            box = self.inset(-half_cell_width, -half_cell_height, -half_cell_width, -half_cell_height).box
        self.page.add_image(colours, box, self.box, smooth)

    def add(self, artist: Any) -> None:
        """Draw a matplotlib artist in this panel's coordinates. Logarithmic axes are not supported.

        Parameters
        ----------
        artist : matplotlib.artist.Artist
            A patch, line or collection. It becomes an image, which is slower than the other methods.
        """
        from ._matplotlib import rasterise_artist

        box = self._clip or (0, 0, self.page.width, self.page.height)
        self.page.add_image(rasterise_artist(artist, self._scale, self._origin, box), box, box, smooth=True)

    def text(
        self,
        at: Any,
        text: str,
        colour: Colour = INK,
        size: float = NORMAL,
        align: str = "left",
        *,
        offset: tuple[float, float] = (0, 0),
        bold: bool = False,
        background: Colour = None,
        vertical: bool = False,
    ) -> float:
        """Draw one line of text.

        Parameters
        ----------
        at : (x, y)
            The anchor, on which the text is centred vertically.
        text : str
            Plain text; TeX is not parsed.
        colour, size, bold
            The font style.
        align : {"left", "centre", "right"}
            The part of the text that is at the anchor.
        offset : (float, float)
            A displacement to the right and down, in pixels.
        background : colour, optional
            The colour of a rectangle behind the text.
        vertical : bool
            Rotate the text by 90° anticlockwise.

        Returns
        -------
        float
            The width of the text in pixels.
        """
        if not text.strip():
            return 0
        width = measure_text(text, size, bold)
        half_height = 0.5 * size * CAP_HEIGHT
        # A pixel panel needs only a translation, which is faster without numpy.
        x, y = self.to_page(at).tolist() if self._clip else (self.box[0] + at[0], self.box[1] + at[1])
        x, y = x + offset[0], y + offset[1]
        if not math.isfinite(x + y):
            return width
        if vertical:
            y += ALIGNMENT_FRACTIONS[align] * width
            baseline_start = (x + half_height, y)
            box = (x - half_height, y - width, x + half_height, y)
        else:
            x -= ALIGNMENT_FRACTIONS[align] * width
            baseline_start = (round(x), round(y + half_height))
            box = (x, y - half_height, x + width, y + half_height)
        if background is not None:
            Panel(self.page).rectangle((box[0] - 3, box[1] - 3), (box[2] + 3, box[3] + 4), background)
        self.page.add_text(text, *baseline_start, round(width, 1), size, colour, bold, vertical)
        self.page.readable_texts.append(text)
        self.page.texts.append((text, box))
        return width

    def paragraph(self, text: str, colour: Colour = INK, size: float = NORMAL, bold: bool = False) -> Panel:
        """Draw text from the top of the panel, wrapped to its width.

        Parameters
        ----------
        text : str
            Plain text, which may contain newlines.
        colour, size, bold
            The font style.

        Returns
        -------
        Panel
            The pixel panel below the text.
        """
        pixel_panel = self.inset()
        lines = wrap_text(text, size, self.width, bold)
        line_height = round(1.36 * size)
        for index, line in enumerate(lines):
            pixel_panel.text((0, (index + 0.5) * line_height), line, colour, size, bold=bold)
        return self.inset(top=min(len(lines) * line_height + 4, self.height - 1))

    def key(self, entries: Iterable[tuple[str, Colour, str]], size: float = SMALL) -> Panel:
        """Draw a legend from the top left, wrapped to the panel's width.

        Parameters
        ----------
        entries : iterable of (label, colour, symbol)
            A symbol is a marker, "-" or "--" for a line, "○" for a hollow circle, or "■" for a filled patch.
        size : float
            The font size.

        Returns
        -------
        Panel
            The pixel panel below the legend.
        """
        pixel_panel = self.inset()
        entries = list(entries)
        self.page.note_legend(self.box, entries)
        x, y = 0.0, 9.0
        for label, colour, symbol in entries:
            is_line = symbol in ("-", "--")
            symbol_width = 27 if is_line else 16
            label = truncate_text(label, size, self.width - symbol_width)
            if x > 0 and x + symbol_width + measure_text(label, size) > self.width:
                x, y = 0, y + size + 5
            if is_line:
                pixel_panel.line([(x, y), (x + 22, y)], colour, 2, dashed=symbol == "--")
            elif symbol == "○":
                pixel_panel.points((x + 6, y), None, 10, edge=colour, width=1.8)
            elif symbol == "■":
                pixel_panel.points((x + 6, y), colour, 14, "s", edge=RULE)
            else:
                pixel_panel.points((x + 6, y), colour, 10, symbol)
            label_width = pixel_panel.text((x + symbol_width, y), label, size=size)
            x += symbol_width + label_width + 14
        return self.inset(top=min(y + 12, self.height - 1))

    # Pointer input

    def handle(
        self,
        at: ArrayLike,
        move: PointerCallback | None = None,
        click: PointerCallback | None = None,
        hover: PointerCallback | None = None,
        *,
        along: ArrayLike | None = None,
        radius: float = 14,
        ring: Colour = INK,
        name: str = "",
    ) -> None:
        """Add a point that responds to the pointer.

        Parameters
        ----------
        at : (x, y)
            The position of the handle.
        move, click, hover : callable, optional
            Called on a drag, click or hover, with a point (x, y) in this panel's coordinates.
        along : array-like of shape (2, 2), optional
            A segment to use for hit testing instead of `at`.
        radius : float
            The hit radius in pixels.
        ring : colour or None
            The colour of the circle that marks the handle. None draws nothing.
        name : str
            Shown and announced when the keyboard selects the handle.
        """
        endpoints = self.to_page(np.array([at, at]) if along is None else along)
        self.page.targets.append(
            PointerTarget(
                self.box, self.to_data, move, click, hover, self.to_page(at), endpoints, radius, name
            )
        )
        if ring is not None:
            self.points(at, None, 17, edge=WHITE, width=5)
            self.points(at, None, 17, edge=ring, width=2.2)

    def area(
        self,
        move: PointerCallback | None = None,
        click: PointerCallback | None = None,
        hover: PointerCallback | None = None,
        *,
        name: str = "",
    ) -> None:
        """Respond to the pointer anywhere in the panel. Handles take precedence.

        Parameters
        ----------
        move, click, hover : callable, optional
            As for `handle`. If there is no `click`, `move` is also called when the button is pressed.
        name : str
            As for `handle`.
        """
        self.page.targets.append(PointerTarget(self.box, self.to_data, move, click, hover, name=name))


@lru_cache(maxsize=64)
def _draw_axes(
    box: Box,
    xlim: Limits,
    ylim: Limits,
    xlabel: str,
    ylabel: str,
    title: str,
    equal: bool,
    xlog: bool,
    ylog: bool,
    x_items: tuple[tuple[float, str], ...] | None,
    y_items: tuple[tuple[float, str], ...] | None,
) -> Panel:
    """Draw `Panel.axes` on a page of their own, which later frames reuse, and return the plot area."""
    page = Page()
    panel = Panel(page, box)
    xticks, yticks = (None if items is None else dict(items) for items in (x_items, y_items))
    left_margin = (4 if yticks == {} else 42) + (AXIS_LABEL_SIZE_PX if ylabel else 0)
    bottom_margin = (4 if xticks == {} else 22) + (AXIS_LABEL_SIZE_PX if xlabel else 0)
    frame = panel.inset(left_margin, TITLE_HEIGHT_PX if title else 7, 10, bottom_margin)
    if equal:
        aspect_ratio = abs((xlim[1] - xlim[0]) / (ylim[1] - ylim[0]))
        padding = max(0, frame.width - frame.height * aspect_ratio) / 2
        frame = frame.inset(padding, 0, padding, max(0, frame.height - frame.width / aspect_ratio))
    # Whole pixels stop an image from covering the frame.
    left, top, right, bottom = map(round, frame.box)
    frame = Panel(page, (left, top, right, bottom))
    plot_area = Panel(page, frame.box, (xlim, ylim), (xlog, ylog))
    width, height = frame.width, frame.height

    if xticks is None:
        xticks = compute_ticks(*xlim, max(2, int(width / X_TICK_SPACING_PX)), xlog)
    if yticks is None:
        yticks = compute_ticks(*ylim, max(2, int(height / Y_TICK_SPACING_PX)), ylog)
    tick_points = [(x, ylim[0]) for x in xticks] + [(xlim[0], y) for y in yticks]
    tick_pixels = (plot_area.to_page(tick_points) - (left, top)).tolist()
    tick_xs = [x for x, _ in tick_pixels[: len(xticks)]]
    tick_ys = [y for _, y in tick_pixels[len(xticks) :]]
    grid_lines = [[(x, 0), (x, height + 4)] for x in tick_xs] + [[(-4, y), (width, y)] for y in tick_ys]
    frame.lines(np.reshape(grid_lines, (-1, 2, 2)), FAINT, 1)
    frame.rectangle((-0.5, -0.5), (width + 0.5, height + 0.5), edge=RULE)
    for x, label in zip(tick_xs, xticks.values()):
        frame.text((x, height + 13), label, GREY, SMALL, "centre")
    max_label_width = 0.0
    for y, label in zip(tick_ys, yticks.values()):
        max_label_width = max(max_label_width, frame.text((-6, y), label, GREY, SMALL, "right"))
    page.readable_texts.clear()

    ylabel_offset = min(left_margin - 9, 22 + max_label_width)
    xlabel = truncate_text(xlabel, NORMAL, width)
    ylabel = truncate_text(ylabel, NORMAL, height + 20)
    title = truncate_text(title, NORMAL, panel.box[2] - left, bold=True)
    frame.text((width / 2, height + bottom_margin - 10), xlabel, align="centre")
    frame.text((-ylabel_offset, height / 2), ylabel, align="centre", vertical=True)
    frame.text((0, -15), title, bold=True)
    return plot_area


def _compute_margins(length: float, shares: Sequence[float], gap: float) -> list[tuple[int, int]]:
    """Divide `length` in the ratio of `shares`, and return the margins before and after each part."""
    length_per_share = (length - gap * (len(shares) - 1)) / sum(shares)
    margins = []
    start = 0.0
    for share in shares:
        margins.append((round(start), round(length - start - share * length_per_share)))
        start += share * length_per_share + gap
    return margins
