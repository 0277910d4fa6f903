"""The canvas back end against the matplotlib back end, on every explorer."""

import base64

import numpy as np
import pytest
from matplotlib.patches import Ellipse
from scipy.ndimage import gaussian_filter

from mlpcore.live._frames import encode_frame
from mlpcore.live._view import FigureWidget
from mlpcore.plots import Page, Panel, style

from ..support.explorer_driver import decode_pixels, find_explorer_classes

PAINT = """async ([data, isDark]) => {
  await loadFonts();
  const frame = decodeFrame(Uint8Array.from(atob(data), (character) => character.charCodeAt(0)));
  const canvas = document.createElement("canvas");
  paintFrame(canvas, frame, 1, isDark);
  return canvas.toDataURL().split(",")[1];
}"""


@pytest.fixture(scope="module")
def browser_page(lab):
    browser_page = lab.browser.new_page()
    browser_page.add_style_tag(content=FigureWidget._css)
    browser_page.add_script_tag(content=FigureWidget._esm.replace("export default", "const widget ="))
    yield browser_page
    browser_page.context.close()


@pytest.fixture(scope="module")
def paint_page(browser_page):
    def paint_page(page, is_dark=False):
        data = base64.b64encode(encode_frame(page, {})).decode()
        return decode_pixels(base64.b64decode(browser_page.evaluate(PAINT, [data, is_dark])))

    return paint_page


def measure_difference(pixels, page):
    """Return the largest local difference, after a blur that removes anti-aliasing and sub-pixel offsets."""
    return np.abs(gaussian_filter(pixels - np.asarray(page.rasterise(), float), (4, 4, 0))).max()


@pytest.mark.parametrize("explorer_class", list(find_explorer_classes()), ids=lambda cls: cls.__name__)
def test_back_ends_draw_same_figure(paint_page, explorer_class):
    page = explorer_class().render_page()
    assert measure_difference(paint_page(page), page) < 35


def test_back_end_comparison_detects_missing_marker(paint_page):
    page = Page(100, 100)
    Panel(page).add(Ellipse((30, 70), 40, 20, angle=30, color=style.GREEN))
    Panel(page).points([(70, 70), (80, 80)], style.RED, 9, "x", style.RED, 2)
    pixels = paint_page(page)
    assert measure_difference(pixels, page) < 35
    Panel(page).points((50, 20), style.BLUE, 8)
    assert measure_difference(pixels, page) > 35


def test_dark_theme_inverts_background_and_keeps_hues(paint_page):
    page = Page(100, 20)
    for x, colour in ((10, style.INK), (30, style.BLUE), (50, style.ORANGE)):
        Panel(page).points((x, 10), colour, 12)
    ink, blue, orange, background = paint_page(page, is_dark=True)[10, [10, 30, 50, 90]]
    assert background.max() < 30 and ink.min() > 190 and blue.argmax() == 2 and orange.argmax() == 0


def test_dark_theme_keeps_every_class_colour_visible(paint_page):
    page = Page(20 * len(style.COLOURS), 20)
    for index, colour in enumerate(style.COLOURS):
        Panel(page).points((20 * index + 10, 10), colour, 12)
    luminances = paint_page(page, is_dark=True)[10, 10::20] @ (0.3, 0.6, 0.1)
    assert luminances.min() > 90


def test_arabic_text_starts_at_right(paint_page):
    def paint_text(text):
        page = Page(120, 40)
        Panel(page).text((5, 20), text, size=20)
        return paint_page(page)[:, :22]

    # The last characters of right-to-left text are its leftmost.
    assert np.array_equal(paint_text("وزن 77"), paint_text("77"))


REPAINT = """([frames, scale, isDark]) => {
  const canvas = document.createElement("canvas");
  for (const data of frames) paintFrame(canvas, decodeFrame(Uint8Array.fromBase64(data)), scale, isDark);
  return [canvas.toDataURL().split(",")[1], markerLayers.get(canvas).filter(({ layer }) => layer).length];
}"""


def encode_scatter_plot(offset=0, colour=style.BLUE):
    points = np.random.default_rng(0).uniform(-0.2, 1.2, (200, 2))  # Some are outside the axes.
    points[0] = 0.5 + offset
    points[1] = np.nan
    page = Page(300, 200)
    axes = Panel(page).axes((0, 1), (0, 1))
    axes.points(points, colour, 9, "^")
    axes.points((0.3, 0.3), None, 17, edge=style.RED, width=3)
    axes.line([(0, 0), (1, 1)])
    return base64.b64encode(encode_frame(page, {"is_draft": True})).decode()


@pytest.mark.parametrize(("scale", "is_dark"), [(1, False), (1.37, True)])
@pytest.mark.parametrize("change", [{}, {"offset": 0.1}, {"colour": style.GREEN}], ids=str)
def test_repainted_markers_equal_first_painting(browser_page, change, scale, is_dark):
    def paint_frames(*frames):
        image, layer_count = browser_page.evaluate(REPAINT, [frames, scale, is_dark])
        return decode_pixels(base64.b64decode(image)), layer_count

    expected, _ = paint_frames(encode_scatter_plot(**change))
    actual, layer_count = paint_frames(*[encode_scatter_plot()] * 2, encode_scatter_plot(**change))
    assert layer_count == (0 if change else 1)
    assert np.abs(actual - expected).max() <= 8
