"""Lesson 3: built networks against matplotlib's point-in-polygon test, and the claims in its text."""

import json
from itertools import product

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

from mlpcore import Network, regions
from mlpcore.exercises.decision_regions import check
from mlpcore.explorers.decision_regions import Disc, RegionBuilder, Votes
from mlpcore.explorers.decision_regions._builder import MAX_VERTEX_COUNT, SHAPES, extract_subnetwork
from mlpcore.explorers.decision_regions._equations import format_equation
from mlpcore.explorers.decision_regions._layers import build_grid_network

from ..support.explorer_driver import ExplorerDriver, assert_page_legible

X = np.random.default_rng(0).uniform(-5, 5, (4000, 2))


def apply_even_odd_rule(polygons, points):
    return np.logical_xor.reduce([Path(polygon).contains_points(points) for polygon in polygons])


def predict_mask(net, points=X):
    return net(points)[:, 0] == 1


def render_text(explorer):
    return " ".join(text for text, _ in explorer.render_page().texts)


def generate_random_shapes(count, integer_vertices):
    """Yield mostly self-intersecting shapes. Integer vertices give shared lines, duplicates and concurrent lines."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        shape = [rng.uniform(-4, 4, (rng.integers(4, 8), 2)) for _ in range(rng.integers(1, 4))]
        yield [polygon.round() for polygon in shape] if integer_vertices else shape


@pytest.mark.parametrize("integer_vertices", [False, True])
def test_from_polygons_agrees_with_point_in_polygon(integer_vertices):
    for shape in [*SHAPES.values(), *generate_random_shapes(100, integer_vertices)]:
        assert np.array_equal(predict_mask(regions.from_polygons(shape)), apply_even_odd_rule(shape, X))


def test_from_polygons_is_correct_on_interior_unit_boundaries():
    """Many grid points lie exactly on a unit's boundary. Exclude only those on a polygon edge."""
    grid = np.mgrid[-5:5.1:0.25, -5:5.1:0.25].reshape(2, -1).T
    for shape in [*SHAPES.values(), *generate_random_shapes(40, integer_vertices=True)]:
        starts = np.vstack(shape)
        ends = np.vstack([np.roll(polygon, 1, axis=0) for polygon in shape])
        distance_sums = sum(np.linalg.norm(grid[:, None] - vertices, axis=2) for vertices in (starts, ends))
        excess_length = distance_sums - np.hypot(*(ends - starts).T)
        points = grid[excess_length.min(axis=1) > 1e-9]
        assert np.array_equal(
            predict_mask(regions.from_polygons(shape), points), apply_even_odd_rule(shape, points)
        )


def test_from_polygons_convex_polygon_needs_one_and_unit():
    for seed, orientation in product(range(10), (1, -1)):
        points = np.random.default_rng(seed).normal(size=(20, 2))
        corners = points[ConvexHull(points).vertices]
        m = len(corners)
        net = regions.from_polygons([corners[::orientation]])
        assert net.weights[1].tolist() == [[0.5 - m] + [1] * m]
        assert np.array_equal(predict_mask(net), predict_mask(regions.convex(corners)))


def test_from_polygons_layer_sizes_match_lesson_text():
    sizes = {name: regions.from_polygons(shape).sizes[1:3] for name, shape in SHAPES.items()}
    assert [sizes[name] for name in ("hexagon", "ring", "star")] == [(6, 1), (8, 4), (5, 3)]
    assert regions.from_polygons([[(1, 0), *SHAPES["hexagon"][0][1:]]]).sizes[2] == 2


@pytest.mark.parametrize(
    "polygons", [[], [[(1, 1)]], [[(0, 0), (1, 1), (3, 3)]], [[(0, 0), (1, 0), (0, 1)]] * 2], ids=str
)
def test_from_polygons_rejects_zero_area(polygons):
    with pytest.raises(ValueError, match="no area"):
        regions.from_polygons(polygons)
    assert "enclose no area" in render_text(RegionBuilder(outlines=polygons))


def test_cells_agrees_with_linear_programming():
    W = np.random.default_rng(3).normal(size=(6, 3))
    assert [len(regions.cells(W[:m])) for m in range(1, 7)] == [2, 4, 7, 11, 16, 22]
    feasible_signs = set()
    for signs in product((1, -1), repeat=6):
        A = W * np.array(signs)[:, None]
        if linprog([0, 0], -A[:, 1:], A[:, 0] - 1e-6, bounds=(None, None)).success:
            feasible_signs.add(signs)
    assert {tuple(np.sign(W[:, 0] + W[:, 1:] @ x)) for x in regions.cells(W)} == feasible_signs


def test_cells_degenerate_lines_give_fewer_cells():
    grid_lines = [[-offset, *w] for offset in range(9) for w in ((1, 0), (0, 1))]
    assert len(regions.cells(grid_lines)) == 100
    assert len(regions.cells([[0, 1, 0], [0, 0, 1], [0, 1, 1]])) == 6
    assert len(regions.cells([[1, 1, 0], [-2, -2, 0], [1, 0, 0]])) == 2


def test_disc_needs_nineteen_units_for_one_percent_excess():
    for m in (3, 18, 19):
        excess = m * np.tan(np.pi / m) / np.pi - 1
        assert f"{excess:.2%} larger" in render_text(Disc(sides=m))
        assert (excess < 0.01) == (m == 19)


def test_votes_lower_threshold_gives_star_then_whole_plane():
    angles = np.pi / 2 + np.arange(10) * np.pi / 5
    radii = np.tile([1 / np.cos(np.pi / 5), 1 / np.cos(2 * np.pi / 5)], 5)
    star = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    assert np.array_equal(predict_mask(Votes(needed=4).net), apply_even_odd_rule([star], X))
    assert predict_mask(Votes(needed=1).net, 100 * X).all()
    assert not predict_mask(Votes(needed=1, lines=2).net).all()
    assert Votes(lines=6, shifts=np.random.default_rng(0).normal(0, 0.2, (6, 2))).cell_count == 22


def test_grid_network_computes_two_squares_and_ring():
    def build_square(u, v, side):
        return [(u, v), (u + side, v), (u + side, v + side), (u, v + side)]

    squares = build_grid_network([1, -1, 1, -1], [1, -1], 2)
    ring = build_grid_network([2, -1, 1, -2], [2, -1, 1, -2], 3)
    assert (squares.sizes, ring.sizes) == ((2, 6, 1), (2, 8, 1))
    assert np.array_equal(
        predict_mask(squares), apply_even_odd_rule([build_square(0, 0, 1), build_square(2, 0, 1)], X)
    )
    assert np.array_equal(
        predict_mask(ring), apply_even_odd_rule([build_square(0, 0, 3), build_square(1, 1, 1)], X)
    )


def test_two_layer_network_cannot_compute_opposite_quadrants():
    rng = np.random.default_rng(0)
    through_origin = np.column_stack([np.zeros(6), rng.normal(size=(6, 2))])
    W = np.vstack([[0, 1, 0], [0, 0, 1], through_origin, rng.normal(size=(12, 3))])
    points = regions.cells(W)
    H = np.column_stack([np.ones(len(points)), regions.at_least(1, W).layers(points)[1]])

    def is_separable(targets):
        A = -H * np.where(targets, 1, -1)[:, None]
        return linprog(np.zeros(H.shape[1]), A, -np.ones(len(A)), bounds=(None, None)).success

    assert is_separable((points > 0).all(axis=1))
    assert not is_separable(points.prod(axis=1) > 0)


def test_extract_subnetwork_computes_selected_unit():
    net = regions.from_polygons(SHAPES["house and kite"])
    for layer in (1, 2, 3):
        for j in range(net.sizes[layer]):
            assert np.array_equal(extract_subnetwork(net, layer, j)(X)[:, 0], net.layers(X)[layer][:, j])


def test_format_equation_omits_coefficients_of_one():
    unit = Network([[[0.5, -1, 2.5]]], output="step")
    assert format_equation(unit, 1, 0).split() == ["y", "=", "H(0.5", "−", "x₁", "+", "2.5", "x₂)"]


def test_region_builder_pointer_edits_shape():
    with ExplorerDriver(RegionBuilder(shape="hexagon")) as driver:
        builder = driver.explorer

        def find_handle(point):
            driver.settle()
            targets = [target for target in driver.page.targets if target.move]
            return next(target.at for target in targets if np.allclose(target.to_data(target.at), point))

        driver.click(find_handle((0, 3.5)))
        assert len(builder.polygons[0]) == 7
        assert builder.net.sizes == (2, 6, 1, 1)
        driver.drag(find_handle((0, 3.5)), find_handle((0, 3.5)) + np.array([0, 70]))
        assert builder.net.sizes == (2, 7, 2, 1)
        driver.click(find_handle(builder.polygons[0][2]))
        assert builder.polygons == SHAPES["hexagon"]
        for _ in range(9):
            driver.widgets["add_triangle"].click()
        assert_page_legible(builder.render_page(), "the maximum vertex count")
        assert sum(map(len, builder.polygons)) == MAX_VERTEX_COUNT
        driver.widgets["shape"].value = "ring"
        assert builder.polygons == SHAPES["ring"]


def test_region_builder_shape_change_keeps_each_drawing():
    with ExplorerDriver(RegionBuilder(outlines=[[(0, 0), (3, 0), (0, 3)]])) as driver:
        builder, menu = driver.explorer, driver.widgets["shape"]
        drawings = {builder.shape: builder.polygons}
        menu.value = "hexagon"
        driver.widgets["add_triangle"].click()
        drawings["hexagon"] = builder.polygons
        assert len(builder.polygons) == 2
        menu.value = "ring"
        saved_state = json.loads(json.dumps(driver.view.state_keeper.serialise()))
    with ExplorerDriver(RegionBuilder(outlines=[[(0, 0), (3, 0), (0, 3)]])) as driver:
        builder, menu = driver.explorer, driver.widgets["shape"]
        driver.view.state_keeper.restore(saved_state)
        assert builder.polygons == SHAPES["ring"]
        for shape, polygons in drawings.items():
            builder.shape = shape
            assert builder.polygons == polygons
        driver.widgets["start_again"].click()
        assert builder.polygons == SHAPES["hexagon"]
        menu.value = "house and kite"
        assert builder.polygons == drawings["house and kite"]


def test_disc_chart_drag_rounds_and_clamps_sides():
    with ExplorerDriver(Disc()) as driver:
        (chart,) = driver.page.targets
        left, top, right, _ = chart.box
        for x, expected in ((10.4, 10), (10.6, 11), (2.1, 3), (32.9, 32)):
            driver.click((left + (right - left) * (x - 2) / 31, top + 20))
            assert driver.explorer.sides == expected


def test_region_builder_max_vertex_count_stays_legible():
    angles = np.arange(MAX_VERTEX_COUNT) * 2 * np.pi / MAX_VERTEX_COUNT
    for corners in (0.9 * X[:MAX_VERTEX_COUNT], 4 * np.column_stack([np.cos(angles), np.sin(angles)])):
        for unit in ((1, 0), (2, 0), (3, 0)):
            builder = RegionBuilder(outlines=[corners], unit=unit)
            for width in (400, 900):
                assert_page_legible(builder.render_page(available_width=width), (unit, width))


def test_check_accepts_alternative_solutions():
    def triangle(width, height):
        return regions.from_polygons([[(0, 0), (0, height), (width, 0)]])

    def ring(inner, outer):  # in two layers
        lines = [[-offset, *w] for w in ((1, 0), (0, 1)) for offset in (-outer, -inner, inner, outer)]
        return Network([lines, [[-3] + [2, -1, 1, -2] * 2]], "step", "step")

    def polygon(corners):
        return regions.at_least(len(corners), -np.roll(ConvexHull(corners).equations, 1, axis=1))

    assert check(triangle)
    assert check(ring)
    assert check(polygon)


def test_disc_uses_incorrect_student_polygon():
    mistakes = dict(check["polygon"].mistakes).values()
    texts = [render_text(Disc(build=mistake, sides=4)) for mistake in mistakes]
    assert all("your polygon" in text for text in texts)
    assert any("runs off" in text for text in texts)
    assert any("100.00% smaller" in text for text in texts)
