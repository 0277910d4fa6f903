"""The matplotlib back end, for stored and saved figures. One page pixel is one point of the figure."""

from functools import cache
from typing import IO, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, get_font_names
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from .._validation import Array

ARTIST_SCALE = 2  # pixels of the image that `Panel.add` makes, for each page pixel
EDITABLE_TEXT_SETTINGS: Any = {"svg.fonttype": "none", "pdf.fonttype": 42}  # text elements, and TrueType
# For scripts that DejaVu Sans lacks: common fonts of Linux, macOS and Windows.
FALLBACK_FONTS = (
    "Noto Sans CJK JP", "Noto Sans Devanagari", "WenQuanYi Zen Hei", "Lohit Devanagari",
    "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI",
)  # fmt: skip


class PageArtist(Artist):
    """Passes the records of a `Page` directly to a renderer, since Axes and Text are slow to lay out."""

    def __init__(self, page: Any) -> None:
        super().__init__()
        self._page = page
        self._points = page.get_points().astype(float)
        self._pixels = np.frombuffer(page.get_pixels(), np.uint8)

    def draw(self, renderer: Any) -> None:
        self._scale = scale = renderer.points_to_pixels(1.0)
        self._to_screen = Affine2D.from_values(scale, 0, 0, -scale, 0, scale * self._page.height)
        with rc_context({"text.hinting": "no_hinting"}):  # Hinting would change the measured widths.
            for record in self._page.records:
                context = renderer.new_gc()
                context.set_snap(False)
                if record.clip:
                    context.set_clip_rectangle(self._convert_box(record.clip))
                getattr(self, f"_draw_{record.kind}")(renderer, context, record)
                context.restore()

    def _draw_path(self, renderer: Any, context: Any, record: Any) -> None:
        if record.dashes:
            context.set_dashes(0, record.dashes)
        path = self._create_path(record.start, record.point_count, record.is_closed)
        renderer.draw_path(context, path, self._to_screen, _apply_style(context, record))

    def _draw_markers(self, renderer: Any, context: Any, record: Any) -> None:
        start, count = self._page.outlines[record.marker]
        outline = self._create_path(start, count, True) if count else Path.circle(radius=0.5)
        transform = Affine2D().scale(record.size * self._scale, -record.size * self._scale)
        centres = self._create_path(record.start, record.point_count, False)
        renderer.draw_markers(
            context, outline, transform, centres, self._to_screen, _apply_style(context, record)
        )

    def _draw_text(self, renderer: Any, context: Any, record: Any) -> None:
        context.set_foreground(record.fill)
        y = record.y if renderer.flipy() else self._page.height - record.y
        font = _get_font(record.size, record.is_bold)
        angle = 90 if record.is_vertical else 0
        renderer.draw_text(context, record.x * self._scale, y * self._scale, record.text, font, angle)

    def _draw_image(self, renderer: Any, context: Any, record: Any) -> None:
        zoom = renderer.get_image_magnification()
        left, bottom, right, top = (self._convert_box(record.box).extents * zoom).round().astype(int)
        size = record.column_count, record.row_count
        source = Image.frombytes(
            "RGBA", size, self._pixels[record.start : record.start + 4 * size[0] * size[1]].data
        )
        method = Image.Resampling.BILINEAR if record.is_smooth else Image.Resampling.NEAREST
        image = source.resize((max(right - left, 1), max(top - bottom, 1)), method)
        renderer.draw_image(context, left / zoom, bottom / zoom, np.asarray(image)[::-1].copy())

    def _create_path(self, start: int, count: int, is_closed: bool) -> Path:
        vertices = self._points[start : start + count]
        if is_closed and count and not np.isnan(vertices).any():
            return Path(np.concatenate([vertices, vertices[:1]]), closed=True)
        return Path(vertices)

    def _convert_box(self, box: tuple[float, ...]) -> Bbox:
        left, top, right, bottom = box
        return Bbox(self._to_screen.transform([(left, bottom), (right, top)]))


def _apply_style(context: Any, record: Any) -> Any:
    """Set the stroke of `context` from `record`, and return its fill colour."""
    context.set_linewidth(record.width if record.stroke else 0)
    if record.stroke:
        context.set_foreground(record.stroke)
    return to_rgba(record.fill) if record.fill else None


@cache
def _get_font(size: float, is_bold: bool) -> FontProperties:
    installed = get_font_names()
    families = ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed), "sans-serif"]
    return FontProperties(family=families, weight="bold" if is_bold else "normal", size=size)


def rasterise_page(page: Any, scale: float) -> Image.Image:
    """Return `page` as an RGB image, `scale` times its nominal size."""
    renderer = RendererAgg(round(page.width * scale), round(page.height * scale), 72 * scale)
    pixels = np.asarray(renderer.buffer_rgba())
    pixels.fill(255)
    PageArtist(page).draw(renderer)
    return Image.fromarray(pixels).convert("RGB")


def save_page(page: Any, file: str | IO[bytes], file_format: str | None, scale: float) -> None:
    """Write `page` as a PNG, SVG or PDF."""
    figure = Figure((page.width / 72, page.height / 72))
    FigureCanvasAgg(figure)
    figure.artists.append(PageArtist(page))
    with rc_context(EDITABLE_TEXT_SETTINGS):
        figure.savefig(
            file, format=file_format, dpi=72 * scale, facecolor="white", bbox_inches=figure.bbox_inches
        )


def rasterise_artist(artist: Artist, scale: Array, origin: Array, box: tuple[float, ...]) -> Array:
    """Return the part of `artist` in `box` as RGBA values, bottom row first. A point is at origin + scale * point."""
    left, top, right, bottom = box
    size = max(round(ARTIST_SCALE * (right - left)), 1), max(round(ARTIST_SCALE * (bottom - top)), 1)
    to_page = Affine2D().scale(*scale).translate(*origin)
    artist.set_figure(_get_shared_figure())
    artist.set_transform(to_page.translate(-left, -bottom).scale(ARTIST_SCALE, -ARTIST_SCALE))
    renderer = RendererAgg(*size, 72 * ARTIST_SCALE)
    artist.draw(renderer)
    return np.asarray(renderer.buffer_rgba())[::-1] / np.float32(255)


@cache
def _get_shared_figure() -> Figure:
    return Figure(dpi=72 * ARTIST_SCALE)


def trace_marker(marker: str) -> Array:
    """Return the outline of a matplotlib marker, as `get_marker_outline` does."""
    style = MarkerStyle(marker)
    magnification = 100  # Curves are flattened to about a unit.
    transform = style.get_transform() + Affine2D().scale(magnification, -magnification)
    strokes = style.get_path().to_polygons(transform, closed_only=False)
    return np.concatenate([np.vstack([stroke, (np.nan, np.nan)]) for stroke in strokes]) / magnification
