import numpy as np
import pytest
from scipy.spatial import cKDTree

from mlpcore.plots import Page, Panel, plane, style


def create_axes():
    return Panel(Page(300, 300)).scaled((0, 1), (0, 1))


@pytest.mark.parametrize("class_count", [2, 3, 12])
@pytest.mark.parametrize("seed", range(3))
def test_regions_trace_voronoi_edges(class_count, seed):
    centres = np.random.default_rng(seed).uniform(0.1, 0.9, (class_count, 2))
    axes = create_axes()
    plane.regions(axes, lambda X: -((X[:, None] - centres) ** 2).sum(axis=2), range(class_count), shade=False)
    boundary = axes.to_data(axes.page.get_points())
    boundary = boundary[~np.isnan(boundary[:, 0])]

    def measure_gaps(points):
        """Return the difference of the distances from each point to its two nearest centres."""
        return np.diff(cKDTree(centres).query(points, 2)[0])[:, 0]

    assert measure_gaps(boundary).max() < 0.01
    # Conversely, every point of an edge is near the traced boundary.
    samples = np.random.default_rng(0).random((40_000, 2))
    assert cKDTree(boundary).query(samples[measure_gaps(samples) < 2e-4])[0].max() < 0.02


def test_regions_with_one_predicted_class_trace_nothing():
    axes = create_axes()
    plane.regions(axes, lambda X: np.tile([0.2, 0.7, 0.1], (len(X), 1)), range(3))
    assert np.isnan(axes.page.get_points()).all()


def test_field_has_colours_of_signed():
    values = [np.nan, -np.inf, -0.3, 0, 0.8, 5]
    for value in values:
        axes, expected = create_axes(), create_axes()
        plane.field(axes, lambda X, value=value: np.full(len(X), value), 0.6, spacing=1000)
        expected.image(style.signed(np.full((2, 2), value), 0.6))
        assert axes.page.get_pixels() == expected.page.get_pixels()


def test_axes_drawn_again_are_independent_of_earlier_page():
    pages = [Page(300, 200), Page(300, 200)]
    Panel(pages[1]).line([(0, 0), (5, 5)])
    for page in pages:
        Panel(page).axes((0, 1), (0, 1), "x", "y", "Title").line([(0, 0), (1, 1)])
    assert len(pages[1].records) == len(pages[0].records) + 1
    assert pages[0].readable_texts == pages[1].readable_texts == ["x", "y", "Title"]
    first, second = (np.asarray(page.rasterise())[10:, 10:] for page in pages)
    assert np.array_equal(first, second)
