import numpy as np
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from mlpcore.plots import Page, Panel


def render_artist(artist, scale=1):
    """Return the bounds (left, top, right, bottom) of the dark pixels, in page coordinates."""
    page = Page(300, 200)
    # Data (x, y) is page pixel (40 + 20 (x + 2), 180 − 40 (y − 1)).
    Panel(page).inset(40, 20, 60, 20).scaled((-2, 8), (1, 5)).add(artist)
    rows, columns = np.nonzero(np.asarray(page.rasterise(scale))[..., 0] < 128)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / scale


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize(
    "create_artist",
    [
        lambda: Rectangle((0, 2), 3, 2, color="black", linewidth=0),
        lambda: Line2D([0, 3, 3], [2, 2, 4], color="black", linewidth=2),
        lambda: LineCollection([[(0, 2), (1, 2)], [(3, 3), (3, 4)]], color="black", linewidth=2),
        lambda: PolyCollection([[(0, 2), (3, 2), (3, 4), (0, 4)]], color="black", linewidth=0),
    ],
    ids=["patch", "line", "line_collection", "polygon_collection"],
)
def test_add_draws_artist_at_data_coordinates(create_artist, scale):
    assert render_artist(create_artist(), scale) == pytest.approx([80, 60, 140, 140], abs=1.5)


def test_add_clips_artist_to_panel():
    rectangle = Rectangle((-50, -50), 100, 100, color="black")
    assert render_artist(rectangle) == pytest.approx([40, 20, 240, 180], abs=1)
