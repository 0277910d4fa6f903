"""Lesson 2: its claims against linear programming and enumeration, and the interactions that its text describes."""

from itertools import islice, product

import numpy as np
import pytest
from scipy.optimize import linprog

from mlpcore import Network
from mlpcore.exercises.xor import check
from mlpcore.explorers.xor import HiddenSpace, OneLine, SixteenFunctions, YourXnor
from mlpcore.explorers.xor._square import (
    ARROW_LENGTH,
    AXIS_LIMITS,
    FUNCTION_NAMES,
    TRUTH_TABLES,
    find_separating_unit,
)
from mlpcore.thresholds import corners, extend, perceptron, separate

from ..support.explorer_driver import ExplorerDriver

X = corners(2)
XOR = [0, 1, 1, 0]


def is_separable(points, targets):
    signed_inputs = extend(points) * (2 * np.array(targets)[:, None] - 1)
    return linprog(
        np.zeros(signed_inputs.shape[1]),
        -signed_inputs,
        -np.ones(len(signed_inputs)),
        bounds=(None, None),
    ).success


def render_text(explorer):
    return " ".join(text for text, _ in explorer.render_page().texts)


def compute_layer_outputs(explorer):
    _, h, y = Network([explorer.hidden, explorer.output], "step", "step").layers(X)
    return h.tolist(), y.ravel().tolist()


def to_pixels(target, point):
    """Convert `point` from the data coordinates of `target` to page pixels."""
    left, top, right, bottom = target.box
    x_fraction, y_fraction = (np.array(point) - AXIS_LIMITS[0]) / np.ptp(AXIS_LIMITS)
    return left + x_fraction * (right - left), bottom - y_fraction * (bottom - top)


def drag_boundary(driver, j, point, direction):
    """Translate boundary `j` so that it contains `point`, then rotate its normal to `direction`."""
    line = [target for target in driver.page.targets if target.move][2 * j]
    driver.drag(line.at, to_pixels(line, point))
    driver.settle()
    tip = [target for target in driver.page.targets if target.move][2 * j + 1]
    driver.drag(tip.at, to_pixels(tip, np.add(point, 0.25 * np.array(direction))))
    driver.settle()


@pytest.mark.parametrize(("d", "count"), [(1, 4), (2, 14), (3, 104)])
def test_separate_counts_separable_boolean_functions(d, count):
    separable = [separate(corners(d), t) is not None for t in corners(2**d)]
    assert sum(separable) == count
    assert separable == [is_separable(corners(d), t) for t in corners(2**d)]


def test_four_inputs_have_1882_separable_functions():
    def count_functions(max_weight):
        sums = np.array(list(product(range(-max_weight, max_weight + 1), repeat=4))) @ corners(4).T
        codes = [
            (sums >= threshold) @ 2 ** np.arange(16)
            for threshold in range(-4 * max_weight, 4 * max_weight + 2)
        ]
        return len(np.unique(codes))

    assert count_functions(3) == count_functions(6) == 1882


def test_perceptron_on_xor_cycles():
    states = [(n, *w) for n, w in islice(perceptron(X, XOR), 50)]
    assert len(set(states)) < len(states) == 50


def test_find_separating_unit_computes_every_separable_function():
    for name, targets in zip(FUNCTION_NAMES, TRUTH_TABLES, strict=True):
        unit = find_separating_unit(targets)
        assert (unit is None) == (name in ("XOR", "XNOR")) == (not is_separable(X, targets))
        assert unit is None or tuple(unit(X).ravel()) == targets
    assert "14 of the 16" in render_text(SixteenFunctions(answers=True))


def test_sixteen_functions_corner_click_turns_or_into_xor():
    with ExplorerDriver(SixteenFunctions()) as driver:
        driver.click(to_pixels(driver.page.targets[0], (1, 1)))
        assert list(driver.explorer.targets) == XOR
        assert "no line" in render_text(driver.explorer)


def test_one_line_drag_never_solves_xor():
    rng = np.random.default_rng(0)
    with ExplorerDriver(OneLine()) as driver:
        assert "3 of 4" in render_text(driver.explorer)
        for _ in range(5):
            point, direction = rng.uniform(0, 1, 2), rng.uniform(-1, 1, 2)
            drag_boundary(driver, 0, point, direction)
            w = np.array(driver.explorer.weights)
            assert w[0] + w[1:] @ point == pytest.approx(0, abs=0.03)
            assert w[1:] / 2**0.5 == pytest.approx(direction / np.hypot(*direction), abs=0.05)
            assert "4 of 4" not in render_text(driver.explorer)


@pytest.mark.slow
def test_hidden_space_drags_match_lesson_text():
    with ExplorerDriver(HiddenSpace()) as driver:
        explorer = driver.explorer
        initial_outputs = ([[0, 1], [1, 1], [1, 1], [1, 0]], XOR)
        assert compute_layer_outputs(explorer) == initial_outputs
        drag_boundary(driver, 0, (0.35, 0.35), (1, 1))
        assert compute_layer_outputs(explorer) == initial_outputs
        drag_boundary(driver, 0, (0.6, 0.6), (1, 1))
        assert compute_layer_outputs(explorer)[0][:3] == [[0, 1]] * 3
        assert "merged" in render_text(explorer)
        drag_boundary(driver, 0, (0.25, 0.25), (-1, -1))
        assert compute_layer_outputs(explorer)[0] == [
            [1, 1],
            [0, 1],
            [0, 1],
            [0, 0],
        ]
        assert "is enough" in render_text(explorer)
        drag_boundary(driver, 2, (0.25, 0.75), (-1, 1))
        assert compute_layer_outputs(explorer)[1] == XOR


@pytest.mark.parametrize("width", [400, 900])
def test_hidden_space_handle_on_corner_drags_without_toggling_target(width):
    # The normal of h₁ starts at (1 − ARROW_LENGTH, 1), so its handle lies exactly on the corner 11.
    offset = 1 - ARROW_LENGTH
    explorer = HiddenSpace(
        hidden=[[-offset, 1, 0], [1.5, -1, -1]], pivots=[[offset, 1], [0.9, 0.6], [1, 0.5]]
    )
    with ExplorerDriver(explorer, width=width) as driver:
        handle = [target for target in driver.page.targets if target.move][1]
        assert handle.at == pytest.approx(to_pixels(handle, (1, 1)))
        driver.click(handle.at)
        assert explorer.targets == (0, 1, 1, 1)
        assert explorer.hidden[0][1:] == (1, 0)
        driver.drag(handle.at, to_pixels(handle, (offset, 0.5)))
        assert explorer.targets == (0, 1, 1, 1)
        assert explorer.hidden[0][1:] == pytest.approx((0, -(2**0.5)), abs=0.01)


def test_hidden_space_start_again_restores_presets():
    with ExplorerDriver(HiddenSpace(hidden=[[-0.5, 1, -1], [-0.5, 0, 1]])) as driver:
        before = compute_layer_outputs(driver.explorer)
        drag_boundary(driver, 1, (0.25, 0.75), (-1, 1))
        drag_boundary(driver, 2, (0.25, 0.25), (1, 1))
        assert compute_layer_outputs(driver.explorer) == ([[0, 0], [0, 1], [1, 0], [0, 0]], XOR)
        driver.widgets["again"].click()
        assert compute_layer_outputs(driver.explorer) == before


def test_hidden_space_identity_layer_reports_crossing_diagonals():
    assert "still cross" in render_text(HiddenSpace(hidden=[[-0.5, 1, 0], [-0.5, 0, 1]]))


@pytest.mark.parametrize("preset", [{"hidden": [[1, 1, 1]]}, {"output": [1, 1]}, {"targets": [0, 1, 2, 0]}])
def test_hidden_space_rejects_invalid_presets(preset):
    with pytest.raises(ValueError, match=f"{next(iter(preset))} must"):
        HiddenSpace(**preset)


def test_written_exercise_answers_match_computation():
    and_output = (X.sum(axis=1) >= 1.5).astype(int)
    z = -0.5 + X.sum(axis=1) - 2 * and_output
    assert z.tolist() == [-0.5, 0.5, 0.5, -0.5]
    assert not any(is_separable(corners(d), corners(d).sum(axis=1) % 2) for d in (2, 3, 4))


def build_parity_weights():
    return build_lookup_weights(corners(3), corners(3).sum(axis=1) % 2)


def build_lookup_weights(X, t):
    signs = 2 * X[t == 1] - 1
    return np.column_stack([-X[t == 1].sum(axis=1), signs]), [[-1] + [1] * len(signs)]


def build_xnor_weights():
    return [[-2, 1, 1], [0, -1, -1]], [[-1, 1, 1]]


@pytest.mark.parametrize(
    ("name", "answer"),
    [("xnor", build_xnor_weights), ("parity", build_parity_weights), ("any_function", build_lookup_weights)],
)
def test_check_accepts_alternative_solutions(name, answer):
    assert check[name].check(answer).verdict == "right"


def test_reference_solutions_compute_target_functions():
    for name, targets in (("xnor", [1, 0, 0, 1]), ("parity", [0, 1, 1, 0, 1, 0, 0, 1])):
        net = Network(check[name].solution(), "step", "step")
        assert net(corners(net.sizes[0])).ravel().tolist() == targets
    for t in corners(8):
        net = Network(check["any_function"].solution(corners(3), t), "step", "step")
        assert (net(corners(3)).ravel() == t).all()


def test_counting_units_compute_parity_of_twenty_inputs():
    k = np.arange(20)
    net = Network([np.column_stack([-0.5 - k, np.ones((20, 20))]), [[-0.5, *(-1) ** k]]], "step", "step")
    assert net(np.tri(21, 20, -1)).ravel().tolist() == [one_count % 2 for one_count in range(21)]


def test_your_xnor_uses_student_weights_and_hides_solution():
    assert compute_layer_outputs(YourXnor(given=build_xnor_weights)) == (
        [[0, 1], [0, 0], [0, 0], [1, 0]],
        [1, 0, 0, 1],
    )
    for invalid_answer in (lambda: (..., ...), lambda: ([[1, 1]], [[1, 1]])):
        assert compute_layer_outputs(YourXnor(given=invalid_answer))[1] == XOR


@pytest.mark.parametrize(
    "weights",
    [
        ([[-0.8, 0.1, 0.7], [0.5, -1, -1]], [[-0.5, 1, 1]]),  # h₁ has z = −0.8 + 0.1 + 0.7 at input 11.
        (
            [[-1.5, 1, 1], [0.5, -1, -1]],
            [[-(0.1 + 0.2), 0.3, 0.3]],
        ),  # y has z = −5.6e-17 at inputs 00 and 11.
    ],
)
def test_your_xnor_sum_rounding_to_zero_outputs_one(weights):
    assert "All four are right." in render_text(YourXnor(given=lambda: weights))


def test_your_xnor_sum_rounding_to_zero_shades_region_as_one():
    hidden = [[-1.5, 1, 1], [0.5, -1, -1]]
    explorer = YourXnor(given=lambda: (hidden, [[-(0.1 + 0.2), 0.3, 0.3]]))
    assert explorer._build_shading_network()(X).ravel().tolist() == [1, 0, 0, 1]
