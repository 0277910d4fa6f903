"""`Explorer.save` with a panel, a physical size and a font size."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from mlpcore.explorers.softmax import Shares
from mlpcore.live import Explorer
from mlpcore.plots.style import BLUE, ORANGE


class TwoPlots(Explorer):
    """Two plots under one legend."""

    def draw(self, page):
        left, right = page.key([("rising & <b>", BLUE, "-")]).columns(1, 1)
        left.axes((0, 1), (0, 1), "input", "output", "First plot").line([(0, 0), (1, 1)], BLUE)
        right.axes((0, 1), (0, 1), "epoch", "loss", "Second plot").points((0.5, 0.5), ORANGE, 30, "s")


def read_svg(path):
    """Return the width and height in points, and the font size of each text."""
    root = ElementTree.parse(path).getroot()
    sizes = {
        element.text: float(re.search(r"([\d.]+)px", element.get("style"))[1])
        for element in root.findall(".//{*}text")
    }
    return *(float(root.get(name).removesuffix("pt")) for name in ("width", "height")), sizes


@pytest.mark.parametrize("panel", [2, "second", "Second plot"])
def test_save_panel_has_requested_size_and_only_its_text(tmp_path, panel):
    TwoPlots().save(tmp_path / "a.svg", panel=panel, width_cm=7.62, height_cm=5.08, font_size=9)
    width, height, sizes = read_svg(tmp_path / "a.svg")
    assert (width, height) == pytest.approx((216, 144))
    assert sizes["Second plot"] == sizes["epoch"] == 9
    assert not {"First plot", "input", "rising & <b>"} & sizes.keys()


def test_save_panel_keeps_shared_legend_that_it_uses(tmp_path):
    TwoPlots().save(tmp_path / "a.svg", panel=1, width_cm=8, font_size=10)
    _, height, sizes = read_svg(tmp_path / "a.svg")
    assert "rising & <b>" in sizes and height == pytest.approx(7 / 2.54 * 72)


def test_save_panel_scales_markers_with_text(tmp_path):
    TwoPlots().save(tmp_path / "a.png", panel=2, width_cm=8, font_size=9)
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"))
    TwoPlots().save(tmp_path / "b.png")
    whole_pixels = np.asarray(Image.open(tmp_path / "b.png").convert("RGB"))
    areas = [np.all(image == (0xE0, 0x87, 0), axis=-1).sum() for image in (pixels, whole_pixels)]
    assert areas[0] == pytest.approx(areas[1], rel=0.1) and areas[0] > 1000


def test_save_pdf_embeds_truetype_text(tmp_path):
    Shares().save(tmp_path / "a.pdf", panel="outputs", width_cm=6, font_size=9)
    content = (tmp_path / "a.pdf").read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content


def test_save_without_font_size_scales_whole_figure(tmp_path):
    TwoPlots().save(tmp_path / "a.svg", width_cm=2.54 * 450 / 72)
    width, height, sizes = read_svg(tmp_path / "a.svg")
    assert (width, height, sizes["First plot"], sizes["Second plot"]) == pytest.approx((450, 210, 7.5, 7.5))


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"panel": 0}, "1: First plot\n  2: Second plot"),
        ({"panel": "plot"}, "matches 2 panels"),
        ({"panel": 1, "width_cm": 3.2, "font_size": 10}, "does not fit 3.2 by .* is cut off"),
        ({"width_cm": 1, "font_size": 30}, "out of proportion"),
        ({"width_cm": "8cm"}, "width_cm must be a positive number"),
        ({"font_size": 0}, "font_size must be a positive number"),
    ],
)
def test_save_rejects_bad_panel_or_size_and_writes_nothing(tmp_path, options, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        TwoPlots().save(tmp_path / "a.pdf", **options)
    assert list(tmp_path.iterdir()) == []
