"""Lesson 7: its mathematics, explorers, exercises and stated results."""

from itertools import permutations, product

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.optimize import linprog
from scipy.special import expit, softmax

from mlpcore import Network, regions, train
from mlpcore._training import flatten_weights
from mlpcore.exercises.multilayer_networks import check
from mlpcore.explorers.decision_regions._builder import SHAPES
from mlpcore.explorers.multilayer_networks import (
    Activations,
    BentPlane,
    Bumps,
    ForwardPass,
    Quadrants,
    Ridges,
    Steepness,
    Swap,
)
from mlpcore.explorers.multilayer_networks._activations import evaluate_activation
from mlpcore.explorers.multilayer_networks._bumps import X_GRID, create_bins
from mlpcore.explorers.multilayer_networks._forward import WEIGHTS
from mlpcore.explorers.multilayer_networks._hidden_space import INITIAL_UNITS, generate_arcs
from mlpcore.explorers.multilayer_networks._ridges import build_ridge_network
from mlpcore.explorers.multilayer_networks._steepness import convert_to_sigmoids
from mlpcore.explorers.multilayer_networks._swap import interpolate_networks, swap_hidden_units
from mlpcore.optimizers import Descent

from ..support.explorer_driver import ExplorerDriver, assert_page_legible

bump_network = check["bump_network"].solution


def render_joined_text(explorer):
    return " | ".join(text for text, _ in explorer.render_page().texts)


def create_grid(limit, resolution):
    return np.array(list(product(np.linspace(-limit, limit, resolution), repeat=2)))


def is_linearly_separable(X, t):
    A = np.insert(X, 0, 1, axis=1) * (2 * t[:, None] - 1)
    return linprog(np.zeros(A.shape[1]), -A, -np.ones(len(A)), bounds=(None, None)).success


@pytest.mark.parametrize(
    ("name", "function", "max_derivative"),
    [
        ("step", lambda z: 1.0 * (z >= 0), 0),
        ("sigmoid", expit, 0.25),
        ("tanh", lambda z: 2 * expit(2 * z) - 1, 1),
        ("relu", lambda z: (z + abs(z)) / 2, 1),
        ("softmax", lambda z: np.exp(z) / (np.exp(z) + 1 + np.e), 0.25),
    ],
)
def test_activation_matches_closed_form_and_finite_differences(name, function, max_derivative):
    z = np.linspace(-4, 4, 400)
    y, derivative = evaluate_activation(name, z)
    assert y == pytest.approx(function(z))
    assert derivative == pytest.approx((function(z + 1e-6) - function(z - 1e-6)) / 2e-6, abs=1e-6)
    assert derivative.max() == pytest.approx(max_derivative, abs=1e-3)
    assert derivative[0] < 0.02 and (derivative[-1] > 0.1) == (name == "relu")


def test_activations_reports_undefined_derivative_at_zero():
    assert render_joined_text(Activations(z=0)).count("no slope at 0") == 2


def test_tanh_layer_equals_rescaled_sigmoid_layer():
    net = Network.random((2, 5, 3), "tanh", "linear", 1)
    X = create_grid(2, 5)
    W1, W2 = net.weights
    W2_rescaled = np.column_stack([W2[:, 0] - W2[:, 1:].sum(axis=1), 2 * W2[:, 1:]])
    assert Network([2 * W1, W2_rescaled], "sigmoid", "linear")(X) == pytest.approx(net(X))


def test_forward_pass_displays_every_sum_and_output():
    W1, W2 = map(np.array, WEIGHTS)
    for x in np.random.default_rng(0).uniform(-2.8, 2.8, (5, 2)).round(1):
        hidden = np.tanh(W1 @ [1, *x])
        labels = render_joined_text(ForwardPass(x=x)).replace("−", "-").split(" | ")
        for value in (*W1 @ [1, *x], *hidden, *W2 @ [1, *hidden], *softmax(W2 @ [1, *hidden])):
            assert f"{value:z.2f}" in labels
    assert W1[2, 1] == 0 and W1.size + W2.size == 27


def test_forward_pass_is_legible_at_extreme_inputs():
    for hidden, x in product(("relu", "linear"), product((-2.8, 2.8), repeat=2)):
        assert_page_legible(ForwardPass(hidden=hidden, x=x, unit=(2, 1)).render_page(), (hidden, x))


def test_forward_pass_regions_are_bounded_with_tanh_and_convex_with_linear_units():
    X = create_grid(3, 41)
    predictions = ForwardPass().net(X).argmax(axis=1)
    assert (predictions == 1).any() and np.abs(X[predictions == 1]).max() < 2
    net = ForwardPass(hidden="linear").net
    predictions = net(X).argmax(axis=1)
    partner_indices = np.random.default_rng(0).permutation(len(X))
    is_same_class = predictions == predictions[partner_indices]
    Y_midpoint = net((X + X[partner_indices]) / 2)
    margins = Y_midpoint.max(axis=1) - Y_midpoint[range(len(X)), predictions]
    assert margins[is_same_class].max() < 1e-9


def test_collapse_preserves_network_function():
    rng = np.random.default_rng(0)
    for seed in range(20):
        net = Network.random(rng.integers(1, 6, rng.integers(2, 7)), "linear", "linear", seed=seed)
        X = rng.normal(size=(7, net.sizes[0]))
        assert Network([check["collapse"].solution(net.weights)], output="linear")(X) == pytest.approx(net(X))


@pytest.mark.parametrize("hidden", ["tanh", "relu", "linear"])
def test_bent_plane_is_separable_only_after_nonlinear_activation(hidden):
    data = generate_arcs()
    stages = [BentPlane(hidden=hidden, stage=stage)._transform_points(data.X) for stage in (0, 1, 2)]
    assert [is_linearly_separable(X, data.labels) for X in stages] == [False, False, hidden != "linear"]
    assert ("| 0 of 100" in render_joined_text(BentPlane(hidden=hidden))) == (hidden != "linear")


def test_bent_plane_handles_parallel_and_zero_weights():
    data = generate_arcs()
    (first_point, w), (second_point, _) = INITIAL_UNITS
    assert not is_linearly_separable(
        BentPlane(units=[(first_point, w), (second_point, w)])._transform_points(data.X), data.labels
    )
    for hidden in ("tanh", "relu"):
        explorer = BentPlane(units=[((0, 0), (0, 0))] * 2, hidden=hidden)
        assert_page_legible(explorer.render_page(), hidden)
        assert "50 of 100" in render_joined_text(explorer)


@pytest.mark.parametrize("shape", SHAPES)
def test_sigmoid_network_converges_to_polygons_with_steepness(shape):
    X = np.random.default_rng(0).uniform(-5, 5, (4000, 2))
    inside = sum(Path(vertices).contains_points(X) for vertices in SHAPES[shape]) % 2
    threshold_net = regions.from_polygons(SHAPES[shape])
    error_rates = [
        np.mean((convert_to_sigmoids(threshold_net, s)(X)[:, 0] > 0.5) != inside) for s in (2, 6, 100)
    ]
    assert error_rates[0] > error_rates[1] > error_rates[2] and error_rates[2] < 0.002


def test_the_house_is_lost_to_leaks_and_its_vertices_come_last():
    threshold_net = Steepness().threshold_net
    X = np.random.default_rng(0).uniform(-5, 5, (50_000, 2))
    assert np.mean(convert_to_sigmoids(threshold_net, 2)(X) > 0.5) > 0.99
    misclassified = X[(convert_to_sigmoids(threshold_net, 20)(X)[:, 0] > 0.5) != threshold_net(X)[:, 0]]
    vertices = np.vstack(SHAPES["house and kite"])

    def compute_fraction_near_vertex(points):
        distances = np.linalg.norm(points[:, None] - vertices, axis=2).min(axis=1)
        return np.mean(distances < 0.4)

    assert compute_fraction_near_vertex(misclassified) > 5 * compute_fraction_near_vertex(X)


def test_bumps_output_matches_closed_form():
    explorer = Bumps()
    centres, edges = create_bins(12)
    sigmoids = expit(100 * (X_GRID[:, None] - edges))
    assert explorer.net.sizes == (1, 24, 1) and explorer.net.hidden == "sigmoid"
    assert explorer.output == pytest.approx(-np.diff(sigmoids) @ np.interp(centres, X_GRID, explorer.target))


def test_bumps_small_error_requires_many_bumps_and_steep_sigmoids():
    max_errors = [
        Bumps(bumps=bump_count, steepness=s).absolute_errors.max()
        for bump_count, s in ((5, 300), (5, 1000), (40, 10), (40, 300))
    ]
    assert min(max_errors[:3]) > 0.5 and round(max_errors[3], 2) == 0.03


def test_bump_network_converges_inside_interval_and_is_zero_outside():
    rng = np.random.default_rng(0)
    for _ in range(10):
        knots = rng.uniform(-1, 1, 8)
        max_errors = []
        for bump_count in (10, 100, 1000):
            centres, edges = create_bins(bump_count)
            net = bump_network(edges, np.interp(7 * centres, range(8), knots), 20 * bump_count)
            max_errors.append(np.abs(net(X_GRID)[:, 0] - np.interp(7 * X_GRID, range(8), knots)).max())
        assert max_errors[0] > max_errors[1] > max_errors[2] and max_errors[2] < 0.01
        assert net([-0.5, 1.5]) == pytest.approx(0, abs=1e-9)


def test_bumps_error_at_discontinuity_exceeds_half_the_jump():
    for bump_count, s in product(range(2, 41), (10, 100, 1000)):
        explorer = Bumps(curve="cliff", bumps=bump_count, steepness=s)
        assert explorer.absolute_errors.max() > np.abs(np.diff(explorer.target)).max() / 2


def test_bumps_interpolates_within_stroke_but_not_between_strokes():
    with ExplorerDriver(Bumps(curve="flat", bumps=40, steepness=300)) as driver:
        left, top, right, bottom = next(
            target.box for target in driver.explorer.render_page().targets if target.move
        )

        def convert_to_pixels(x, y):
            return left + x * (right - left), (top + bottom) / 2 - y / 2.3 * (bottom - top)

        driver.drag(convert_to_pixels(0.4, -0.2), convert_to_pixels(0.1, -0.8))
        driver.drag(convert_to_pixels(0.7, 0.9), convert_to_pixels(0.9, 0.9))
        x = [0.02, 0.15, 0.25, 0.35, 0.55, 0.8]
        expected = [0.5, -0.7, -0.5, -0.3, 0.5, 0.9]
        assert np.interp(x, X_GRID, driver.explorer.target) == pytest.approx(expected, abs=0.01)
        assert driver.explorer.net(x)[:, 0] == pytest.approx(expected, abs=0.05)
        assert np.abs(np.diff(driver.explorer.target)).max() < 0.15


def test_bumps_after_switching_curve_and_back_restores_each_drawing():
    with ExplorerDriver(Bumps(drawn=(0, 1))) as driver:
        explorer, menu = driver.explorer, driver.widgets["curve"]
        menu.value = "zigzag"
        assert explorer.drawn is None
        explorer.drawn = (1, 0)
        menu.value = "hills"
        assert explorer.drawn == (0, 1)
        reopened = eval(explorer.python().split("; ")[1])
        reopened.curve = "zigzag"
        assert reopened.drawn == (1, 0)


def build_with_shared_edges(edges, heights, s):
    W1 = np.column_stack([-s * edges, np.full(len(edges), s)])
    return Network([W1, [[0, *np.diff(heights, prepend=0, append=0)]]], "sigmoid", "linear")


def test_bumps_draws_correct_and_incorrect_student_networks():
    explorer = Bumps(build=build_with_shared_edges)
    assert explorer.net.sizes == (1, 13, 1) and explorer.output == pytest.approx(Bumps().output)

    def build_one_unit(*_):
        return Network([[[0, 0]], [[0, 0]]], "relu", "linear")

    for build in (build_with_shared_edges, build_one_unit, *dict(check["bump_network"].mistakes).values()):
        explorer = Bumps(build=build, place=1.0)
        assert_page_legible(explorer.render_page(), build)
        assert "your bump_network" in render_joined_text(explorer)
    assert "does not work yet" in render_joined_text(
        Bumps(build=lambda *_: Network([[[0, 1]]], output="linear"))
    )


def test_network_of_three_relus_equals_triangular_function():
    x = np.linspace(-3, 5, 33)
    net = Network([[[0, 1], [-1, 1], [-2, 1]], [[0, 1, -2, 1]]], "relu", "linear")
    assert net(x)[:, 0] == pytest.approx(np.interp(x, (0, 1, 2), (0, 1, 0)))


def test_ridges_single_is_unbounded_and_twelve_are_radially_symmetric():
    assert Ridges(ridges=1).net([[0, 0], [0, 1000], [2, 0]])[:, 0] == pytest.approx([1, 1, 0], abs=0.02)
    angles = np.linspace(0, 2 * np.pi, 50)
    # The expected output is the fraction of directions whose ridge of width 1 contains the point.
    for radius in (1, 2):
        y = Ridges(ridges=12).net(radius * np.column_stack([np.cos(angles), np.sin(angles)]))
        assert y == pytest.approx(2 / np.pi * np.arcsin(0.5 / radius), abs=0.02)


@pytest.mark.parametrize("s", Quadrants.steepness.options)
def test_quadrants_output_sign_equals_sign_of_input_product(s):
    X = np.random.default_rng(0).uniform(-1.5, 1.5, (5000, 2))
    net = Quadrants(steepness=s).net
    assert net.sizes == (2, 4, 1) and (np.sign(net(X)[:, 0]) == np.sign(X.prod(axis=1))).all()


def test_quadrants_with_step_units_output_zero_near_origin():
    X = np.random.default_rng(0).uniform(-0.7, 0.7, (2000, 2))
    net = Network(build_ridge_network((0.75 * np.pi, 0.25 * np.pi), (1, -1), 1).weights, "step", "linear")
    assert not net(X[np.abs(X).sum(axis=1) < 0.7]).any() and net([[1, 1]]) == 1


def test_swap_loss_matches_closed_form_and_peaks_at_midpoint():
    explorer = Swap()
    x = np.linspace(-3, 3, 25)
    c = 1 - 2 * explorer.alphas[:, None]
    y = c * (expit(4 * x + 4 * c) - expit(4 * x - 4 * c))
    assert explorer.losses == pytest.approx(0.5 * ((y - y[0]) ** 2).sum(axis=1), abs=1e-12)
    assert np.argmax(explorer.losses) == 25 and not interpolate_networks(*explorer.endpoints, 0.5)(x).any()


@pytest.mark.parametrize(
    ("output", "loss"), [("linear", "squared"), ("sigmoid", "cross_entropy"), ("softmax", "cross_entropy")]
)
def test_single_layer_loss_is_convex(output, loss):
    rng = np.random.default_rng(0)
    X, T = rng.normal(size=(20, 2)), np.eye(3)[rng.integers(0, 3, 20)]
    for seed in range(20):
        start, end = (Network.random((2, 3), output=output, spread=3, seed=2 * seed + k) for k in (0, 1))
        losses = [
            interpolate_networks(start, end, alpha).error(X, T, loss) for alpha in np.linspace(0, 1, 11)
        ]
        assert np.diff(losses, 2).min() > -1e-9


def test_tanh_network_is_invariant_to_permutations_and_sign_flips():
    net = Network.random((2, 3, 1), output="linear", spread=1)
    X = create_grid(2, 4)
    weight_vectors = set()
    W1, W2 = net.weights
    for order, signs in product(map(list, permutations(range(3))), product((1, -1), repeat=3)):
        equivalent_net = Network(
            [W1[order] * np.c_[list(signs)], [[W2[0, 0], *W2[0, 1:][order] * signs]]], output="linear"
        )
        assert equivalent_net(X) == pytest.approx(net(X))
        weight_vectors.add(flatten_weights(equivalent_net.weights).tobytes())
    assert len(weight_vectors) == 2**3 * 6


def test_swap_hidden_units_preserves_network_function():
    X = create_grid(2, 4)
    net = Network.random((2, 2, 1), output="linear")
    assert swap_hidden_units(net)(X) == pytest.approx(net(X))


@pytest.mark.parametrize("seed", range(4, 8))
@pytest.mark.slow
def test_training_with_inactive_relu_remains_at_local_minimum(seed):
    x = np.linspace(-2, 2, 21)
    net = Network.random((1, 2, 1), "relu", "linear", seed=seed)
    *_, early_step = train(net, x, abs(x), "squared", Descent(0.005), epochs=2000)
    assert net.layers(x)[1].max(axis=0).min() < 1e-3
    *_, late_step = train(net, x, abs(x), "squared", Descent(0.005), epochs=18_000)
    assert early_step.error > 2 and late_step.error == pytest.approx(early_step.error, abs=0.01)


def test_checker_accepts_alternative_solutions():
    def forward(weights, X):
        outputs = []
        for y in X:
            for W in weights:
                z = W @ np.append(1, y)
                y = np.tanh(z)
            outputs.append(z)
        return outputs

    def collapse(weights):
        total = np.eye(weights[0].shape[1])
        for W in weights:
            total = np.vstack([np.eye(1, W.shape[1]), W]) @ total
        return total[1:]

    def count_weights(sizes):
        return len(flatten_weights(Network.random(sizes, output="linear").weights))

    assert all(map(check, (forward, collapse, count_weights))) and check["bump_network"].check(
        build_with_shared_edges
    )
