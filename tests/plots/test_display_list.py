"""What replaces matplotlib in building a display list, tested against matplotlib."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from mlpcore.plots import Page, Panel, measure_text
from mlpcore.plots._colours import convert_to_hex
from mlpcore.plots._markers import POLYGONS, get_marker_outline
from mlpcore.plots._matplotlib import trace_marker
from mlpcore.plots._ticks import compute_ticks


def test_compute_ticks_matches_matplotlib():
    rng = np.random.default_rng(0)
    for _ in range(300):
        low, span = rng.normal(size=2) * 10.0 ** rng.integers(-4, 5)
        high, count = low + abs(span), int(rng.integers(2, 12))
        expected = MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high)
        expected = expected[(expected >= low) & (expected <= high)]
        assert list(compute_ticks(low, high, count, False)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "colour", ["#0072b2", "red", "C1", (0.2, 0.4, 1), [0.2, 0.4, 1, 0.6], ("#e08700", 0.2), np.ones(3)]
)
def test_convert_to_hex_matches_matplotlib(colour):
    assert convert_to_hex(colour) == to_hex(colour, keep_alpha=True)


@pytest.mark.parametrize("marker", POLYGONS)
def test_marker_outline_matches_matplotlib(marker):
    points = np.random.default_rng(0).uniform(-0.8, 0.8, (2000, 2))
    expected = trace_marker(marker)[:-1] * {"s": 0.87, "D": 0.8, "*": 1.35}.get(marker, 1)
    is_inside = Path(get_marker_outline(marker)).contains_points(points)
    assert np.mean(is_inside != Path(expected).contains_points(points)) < 0.002 < is_inside.mean()


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("text", ["hidden units", "∂E/∂z⁽²⁾ = −0.125 x₁", "масса"])
def test_measure_text_matches_font(text, bold):
    font = FontProperties(family=["DejaVu Sans"], weight="bold" if bold else "normal", size=100)
    expected = text_to_path.get_text_width_height_descent(text, font, False)[0]
    assert measure_text(text, 100, bold) == pytest.approx(expected, rel=0.04)


def test_columns_stack_only_in_narrow_layout():
    wide, narrow = (
        Panel(Page(400, 412, is_narrow=flag)).columns(1, 1, gap=0, narrow=(3, 1)) for flag in (False, True)
    )
    assert [panel.box for panel in wide] == [(0, 0, 200, 412), (200, 0, 400, 412)]
    assert [panel.box for panel in narrow] == [(0, 0, 400, 300), (0, 312, 400, 412)]
