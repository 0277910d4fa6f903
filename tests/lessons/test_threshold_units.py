"""Lesson 1: its mathematics, its explorers, and the claims in its text."""

from itertools import islice

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.spatial import Delaunay

from mlpcore import Network
from mlpcore.exercises.threshold_units import check
from mlpcore.explorers.threshold_units import Cube, Gates, Perceptron, Unit
from mlpcore.explorers.threshold_units._weights import GATES
from mlpcore.thresholds import corners, extend, output, perceptron, radius_and_margin, separate, update

from ..support.explorer_driver import ExplorerDriver


def sign_examples(X, t):
    return extend(X) * (2 * np.array(t)[:, None] - 1)


def render_text(explorer):
    return " | ".join(text for text, _ in explorer.render_page().texts)


def generate_separable_sets(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        d = rng.integers(1, 5)
        X, w = rng.normal(size=(20, d)), rng.normal(size=1 + d)
        X = X[np.abs(extend(X) @ w) > 0.1]
        yield X, output(w, X)


def test_corners_are_in_binary_counting_order():
    assert (corners(4) @ [8, 4, 2, 1]).tolist() == list(range(16))


@pytest.mark.slow
def test_separate_agrees_with_linear_programming():
    rng = np.random.default_rng(0)
    problems = [(corners(d), t) for d in (1, 2, 3) for t in corners(2**d)]
    for n, d in rng.integers(1, (14, 5), (150, 2)):  # Integer grids give many duplicate or collinear points.
        problems.append((rng.integers(-2, 3, (n, d)) * rng.choice([0.1, 1000]), rng.integers(0, 2, n)))
    for X, t in problems:
        A, w = sign_examples(X, t), separate(X, t)
        solution = linprog(np.zeros(A.shape[1]), -A, -np.ones(len(A)), bounds=(None, None))
        assert (w is not None) == solution.success
        assert w is None or (A @ w).min() > 0.99


def test_separate_tiny_margin_finds_boundary():
    X, t = [0, 1, 1 + 1e-8, 2], [0, 0, 1, 1]
    assert output(separate(X, t), X).tolist() == t


def test_separate_rejects_non_binary_targets():
    with pytest.raises(ValueError, match="0 or 1"):
        separate([0, 1, 2, 3], [-1, -1, 1, 1])


def test_radius_and_margin_agrees_with_quadratic_programming():
    for X, t in generate_separable_sets(15):
        A = sign_examples(X, t)
        constraint = {"type": "ineq", "fun": lambda w, A: A @ w - 1, "args": (A,)}
        minimum_norm = minimize(lambda w: w @ w, separate(X, t), method="SLSQP", constraints=constraint)
        expected = np.sqrt(1 + (X**2).sum(axis=1).max()), minimum_norm.fun**-0.5
        assert radius_and_margin(X, t) == pytest.approx(expected, rel=1e-3)


def test_perceptron_separable_data_halts_within_bound():
    for X, t in generate_separable_sets(60):
        R, gamma = radius_and_margin(X, t)
        w = np.zeros(1 + X.shape[1])
        for k, (_, w) in enumerate(perceptron(X, t), start=1):
            assert k * gamma - 1e-9 <= np.linalg.norm(w) <= np.sqrt(k) * R + 1e-9
            assert k <= (R / gamma) ** 2 + 1e-9
        assert (Network([[w]], output="step")(X)[:, 0] == t).all()


def test_output_is_invariant_to_positive_weight_scaling():
    for X, t in generate_separable_sets(10):
        w = separate(X, t)
        assert all((output(scale * w, X) == t).all() for scale in (1e-3, 2, 1e3))
        assert (output(-w, X) != t).all()


def test_perceptron_update_order_is_invariant_to_learning_rate():
    def update_with_small_rate(w, x, t):
        return w + (update(w, x, t) - w) / 8

    for X, t in generate_separable_sets(10):
        assert [n for n, _ in perceptron(X, t, update_with_small_rate)] == [n for n, _ in perceptron(X, t)]


def test_written_exercise_answers_match_computation():
    boundary_constraint = {"type": "eq", "fun": lambda x: -10 + x @ (3, 4)}
    assert minimize(lambda x: x @ x, (0, 0), constraints=boundary_constraint).x == pytest.approx(
        (1.2, 1.6), abs=1e-4
    )
    assert minimize(
        lambda x: (x - 1) @ (x - 1), (0, 0), constraints=boundary_constraint
    ).fun == pytest.approx(0.6**2)
    text = render_text(Unit(w0=-5, w1=1.5, w2=2, point=(1, 1)))
    assert "|w₀| / ‖w‖ = 2.00" in text
    assert "z / ‖w‖ = −0.60" in text
    assert "so y = 0" in text
    assert [(n, w.tolist()) for n, w in perceptron([1, -1], [1, 0])] == [(1, [-1, 1])]
    assert radius_and_margin([1, -1], [1, 0]) == pytest.approx((2**0.5, 1))


def test_worked_examples_on_and_match_computation():
    X, t = corners(2), [0, 0, 0, 1]
    updates = [(n, w.tolist()) for n, w in perceptron(X, t)]
    assert updates[:2] == [(0, [-1, 0, 0]), (3, [0, 1, 1])]
    assert (sign_examples(X, t) @ [-3, 2, 2]).tolist() == [3, 1, 1, 1]
    assert radius_and_margin(X, t) == pytest.approx((3**0.5, 17**-0.5))


def test_unit_doubled_weights_halve_distance_unless_bias_doubles():
    for w0, w1, w2, distance in ((-2, 1.2, 1.6, 1), (-2, 2.4, 3.2, 0.5), (-4, 2.4, 3.2, 1)):
        assert f"|w₀| / ‖w‖ = {distance:.2f}" in render_text(Unit(w0=w0, w1=w1, w2=w2))


def test_unit_drag_sets_bias_from_line_and_weights_from_arrow():
    with ExplorerDriver(Unit()) as driver:
        line, tip, _ = driver.page.targets
        driver.drag(line.at, line.at + (40, -30))
        assert driver.explorer.w0 < -3
        assert driver.explorer.w[1:].tolist() == [2, 1.5]
        bias = driver.explorer.w0
        driver.drag(tip.at, tip.at + (-60, 90))
        assert driver.explorer.w == pytest.approx([bias, *tip.to_data(tip.at + (-60, 90))], abs=0.051)


def test_gates_and_cube_slider_values_solve_every_target():
    assert "2 of 4 right" in render_text(Gates())
    assert "4 of 4 right" in render_text(Gates(w0=-0.9))
    for gate, w in zip(GATES, [(-0.8, 0.1, 0.7), (-0.5, 1, 1), (0.5, -1, 0), (-0.5, 1, -1)], strict=True):
        assert "4 of 4 right" in render_text(Gates(gate=gate, w0=w[0], w1=w[1], w2=w[2]))
    assert "8 of 8 right" in render_text(Cube(w0=-2.5))


def test_cube_sum_rounding_to_zero_outputs_one():
    assert "8 of 8 right" in render_text(Cube(w0=-0.9, w1=0.3, w2=0.3, w3=0.3))


def test_perceptron_explorer_runs_match_lesson_text():
    wide, narrow, overlapping = (Perceptron(data=name, steps=1000) for name in Perceptron.data.options)
    assert wide.steps == 6
    assert wide.error_counts[-1] == 0
    # The count rises only after the opening step, so the opening figure does not answer the question.
    changes = np.diff(wide.error_counts)
    assert changes[: Perceptron.steps].max() <= 0 < changes[Perceptron.steps :].max()
    assert 6 < narrow.steps < 100
    assert narrow.error_counts[-1] == 0
    assert overlapping.steps == 1000
    assert min(overlapping.error_counts) == 1
    assert max(overlapping.error_counts[500:]) > 3
    assert Delaunay(overlapping.X[overlapping.t == 1]).find_simplex(overlapping.X[-1]) >= 0
    assert len(list(islice(perceptron(corners(2), [0, 1, 1, 0]), 500))) == 500


def test_perceptron_explorer_adds_moves_and_removes_points():
    explorer = Perceptron()
    explorer._add_point(np.array([-0.5, 0.0]))
    assert len(explorer.X) == 13
    assert "never stop" in render_text(explorer)
    explorer._move_point(12, np.array([3.0, 2.5]))
    assert "Separable" in render_text(explorer)
    for _ in range(20):
        explorer._remove_point(0, np.zeros(2))
    assert explorer.points == ((3.0, 2.5, 1),)


def test_perceptron_explorer_data_change_keeps_each_edit():
    explorer = Perceptron()
    edits = {}
    for index, name in enumerate(Perceptron.data.options):
        explorer.data = name
        explorer._move_point(index, np.array([3.0, 2.5]))
        edits[name] = explorer.points
    explorer.data = "wide gap"
    assert explorer.points == edits.pop("wide gap")
    explorer.restore()
    assert explorer.points == Perceptron().points
    for name, points in edits.items():
        explorer.data = name
        assert explorer.points == points != Perceptron(data=name).points


def test_perceptron_explorer_uses_student_update():
    negated = Perceptron(update=lambda w, x, t: 2 * w - update(w, x, t), steps=50)
    assert negated.steps == 50
    assert negated.error_counts[-1] > 5
    assert "your perceptron_update" in render_text(negated)
    assert "until you write yours" in render_text(Perceptron(update=lambda w, x, t: ...))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("unit_output", lambda w, X: [np.dot(w, [1, *x]) >= 0 for x in X]),
        ("nand_weights", lambda: (3, -2, -3)),
        ("majority_weights", lambda d: np.append(-d - 1, np.full(d, 2))),
        ("perceptron_update", lambda w, x, t: w if (w @ x >= 0) == t else w + x if t else w - x),
    ],
)
def test_check_accepts_alternative_solutions(name, answer):
    assert check[name].check(answer).verdict == "right"
