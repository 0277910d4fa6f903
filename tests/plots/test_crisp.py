import numpy as np
import pytest

from mlpcore import Network
from mlpcore.plots import Page, Panel, crisp


@pytest.mark.parametrize("seed", range(20))
def test_region_matches_network_output_away_from_boundary(seed):
    rng = np.random.default_rng(seed)
    net = Network.random((2, rng.integers(1, 14), 5, 1), "step", "step", spread=1, seed=seed)
    if seed % 2:  # Integer weights give coincident, parallel and concurrent lines, and units with no line.
        net.weights[0] = net.weights[0].round()
    page = Page(200, 200)
    plane = Panel(page).scaled((-2, 3), (-1, 2))
    crisp.region(plane, net, fill="black", edge=None, ground=None)
    brightness = np.asarray(page.rasterise())[..., 0].ravel()

    pixel_centres = np.indices((200, 200))[::-1].reshape(2, -1).T + 0.5
    offsets = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    neighbour_outputs = np.array([net(plane.to_data(pixel_centres + offset))[:, 0] for offset in offsets])
    is_interior = np.ptp(neighbour_outputs, axis=0) == 0
    expected = 255 * (1 - neighbour_outputs[0, is_interior])
    assert is_interior.mean() > 0.7
    assert np.mean(np.abs(brightness[is_interior] - expected) > 8) < 0.002


def test_compute_boundary_merges_collinear_segments():
    lines = [[1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 2]]
    square = Network([lines, [[-4, 1, 1, 1, 1, 0]]], "step", "step")
    edges = crisp.compute_boundary(Panel(Page()).scaled((-2, 2), (-2, 2)), square)
    assert edges.shape == (4, 2, 2)
    assert np.allclose(np.abs(edges), 1)
