"""The claims and explorers of lesson 15. tests/frameworks executes its listings."""

import numpy as np
import pytest
from scipy.special import expit

from mlpcore.exercises.autodiff_and_frameworks import check
from mlpcore.explorers.autodiff_and_frameworks import ExpressionGraph, NetworkGraph
from mlpcore.explorers.autodiff_and_frameworks._accumulation import run_descent
from mlpcore.explorers.autodiff_and_frameworks._expression_graph import EXAMPLES

from ..support.explorer_driver import assert_page_legible
from ..support.lesson_code import execute_lesson, list_solutions

FUNCTIONS = {"exp": np.exp, "log": np.log, "tanh": np.tanh, "sigmoid": expit, "relu": lambda z: max(z, 0)}


def get_gradients(explorer):
    return {node.name: gradient for node, gradient in explorer.trace[-1].gradients.items()}


@pytest.mark.parametrize("expression", [*EXAMPLES, "w**x / b", "2 / x - tanh(-w)", "2**w * x**-1.5", "1 - b"])
def test_expression_gradients_match_finite_differences(expression):
    for values in np.random.default_rng(0).uniform(0.2, 2, (5, 3)).round(3):
        inputs = dict(zip("wxb", values))
        gradients = get_gradients(ExpressionGraph(expression=expression, **inputs))
        for name, value in inputs.items():
            raised, lowered = (
                eval(expression, FUNCTIONS | inputs | {name: value + h}) for h in (1e-6, -1e-6)
            )
            assert gradients.get(name, 0) == pytest.approx((raised - lowered) / 2e-6, abs=1e-6, rel=1e-6)


def test_worked_examples_match_explorer():
    assert get_gradients(ExpressionGraph()) == {"E": 1, "v₂": 2, "v₁": 2, "w": 4, "x": 5.5, "b": 2}
    assert get_gradients(ExpressionGraph(overwrite=True))["x"] == 3
    explorer = ExpressionGraph(expression="w*x * (w*x + b)", w=-1, x=2, b=3)
    assert get_gradients(explorer) == {"E": 1, "v₂": -2, "v₁": -1, "w": -2, "x": 1, "b": -2}


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES)
def test_expression_graph_is_legible_at_every_step(example):
    explorer = ExpressionGraph(example=example)
    for position in range(len(explorer.trace)):
        explorer.position = position
        for width in (900, 400):
            page = explorer.render_page(available_width=width)
            assert_page_legible(page, f"step {position}")
            assert not any(text.endswith("…") for text in page.readable_texts)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("w +", "not valid Python"),
        ("w * y", "cannot use 'y'"),
        ("print(w)", "cannot use 'print"),
        ("w", "at least one operation"),
        ("log(b)", "not finite"),
        ("w + 1 + 1 + 1 + 1 + 1 + 1 + 1", "shorter expression"),
    ],
)
def test_expression_graph_rejects_invalid_expression(expression, expected):
    with pytest.raises(ValueError, match=expected):
        ExpressionGraph(expression=expression)


def test_network_graph_has_eleven_nodes_with_matching_shapes():
    shapes = {node.name: np.shape(node.value) for node in NetworkGraph().nodes}
    assert len(shapes) == 11
    expected_shapes = [(64, 196), (32, 64), (10, 64), (10,), (32, 10), ()]
    assert [shapes[name] for name in ("W₁", "Y₁", "W₂", "b₂", "Z₂", "E")] == expected_shapes


@pytest.mark.parametrize("learning_rate", [0.05, 0.1, 0.2, 0.5])
def test_descent_without_zero_grad_keeps_amplitude(learning_rate):
    assert np.abs(run_descent(learning_rate, False)[-20:, 0]).max() == pytest.approx(1, abs=0.08)
    assert abs(run_descent(learning_rate, True)[-1, 0]) < 0.05


@pytest.mark.slow
def test_lesson_gradients_match_library_with_student_functions():
    namespace = execute_lesson("15_autodiff_and_frameworks", list_solutions(check))
    assert namespace["autodiff"].course_names == []
    for actual, expected in zip(namespace["gradients"], namespace["library_gradients"], strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-12)
    estimate = (namespace["raised"] - namespace["lowered"]) / 2e-5
    assert namespace["gradients"][0][3, 104] == pytest.approx(estimate, rel=1e-6)
