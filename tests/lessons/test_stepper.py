"""Stepper with a given network, example and loss, against finite differences and its own printed arithmetic."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit, softmax

from mlpcore import Network
from mlpcore.explorers.backpropagation import Stepper
from mlpcore.explorers.backpropagation._worked_example import format_value

from ..support.explorer_driver import ExplorerDriver, assert_page_legible

FUNCTIONS = {
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "linear": lambda z: z,
    "step": lambda z: np.heaviside(z, 1),
    "softmax": softmax,
}
OUTPUTS_AND_LOSSES = [*product(FUNCTIONS, ["squared"]), *product(["sigmoid", "softmax"], ["cross_entropy"])]


def create_stepper(sizes, hidden, output, loss, **presets):
    rng = np.random.default_rng(sum(sizes))
    net = Network.random(sizes, hidden, output, 1, seed=sum(sizes))
    x, t = rng.normal(size=sizes[0]).round(2), np.eye(sizes[-1])[-1]
    return Stepper(network=net, x=x, t=t, loss=loss, **presets)


def run_forward_pass(stepper, weights, perturbed=("", 0, 0), h=0):
    """Return every z, y and E, with h added to the quantity `perturbed`. This does not use the library."""
    kind, layer, j, *column = perturbed
    values = {}
    y, t = np.array(stepper.x), np.array(stepper.t)
    for l, W in enumerate(weights, start=1):
        offset = h * (l == layer) * (np.arange(len(W)) == j - 1)
        if kind == "w" and l == layer:
            W = W + np.outer(offset, np.eye(W.shape[1])[column[0]])
        z = W @ [1, *y] + offset * (kind == "z")
        y = FUNCTIONS[stepper.net.output if l == len(weights) else stepper.net.hidden](z) + offset * (
            kind == "y"
        )
        for k in range(len(W)):
            values |= {("z", l, k + 1): z[k], ("y", l, k + 1): y[k]}
    if stepper.loss == "squared":
        return values | {("E",): np.sum((y - t) ** 2) / 2}
    complement = (1 - t) @ np.log(1 - y) if stepper.net.output == "sigmoid" else 0
    return values | {("E",): -t @ np.log(y) - complement}


def evaluate_expression(text):
    source = text.translate(str.maketrans({"−": "-", "×": "*", "½": "0.5", "²": "**2"}))
    names = {"exp": np.exp, "ln": np.log, "sign": np.sign, "tanh": np.tanh, "H": FUNCTIONS["step"]}
    return eval(source, names)


@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
@pytest.mark.parametrize("hidden", FUNCTIONS)
def test_stepper_values_match_finite_differences_and_printed_arithmetic(hidden, output, loss):
    for sizes in ((1, 2), (2, 2, 2), (3, 4, 2, 3)):
        stepper = create_stepper(sizes, hidden, output, loss, rate=0.1)
        values, weights = stepper.values, stepper.network.weights
        expected = run_forward_pass(stepper, weights)
        new_weights = [W.copy() for W in weights]
        for kind, *index in values:
            if variable := {"dw": "w", "dy": "y", "δ": "z"}.get(kind):
                upper, lower = (
                    run_forward_pass(stepper, weights, (variable, *index), h) for h in (1e-6, -1e-6)
                )
                expected[kind, *index] = (upper["E",] - lower["E",]) / 2e-6
            if kind == "dw":
                l, j, i = index
                new_weights[l - 1][j - 1, i] -= 0.1 * expected[kind, *index]
                expected["new w", *index] = new_weights[l - 1][j - 1, i]
        for (kind, *index), value in run_forward_pass(stepper, new_weights).items():
            expected[f"new {kind}", *index] = value
        assert {quantity: values[quantity] for quantity in expected} == pytest.approx(
            expected, rel=1e-5, abs=1e-6
        )
        for step, equation in enumerate(stepper._equations, start=1):
            assert equation.result in expected
            assert all(stepper._step_by_quantity.get(operand, 0) < step for operand in equation.operands)
            printed_result = evaluate_expression(format_value(values[equation.result]))
            assert evaluate_expression(equation.format_with_values(values)) == pytest.approx(
                printed_result, abs=6e-7
            )


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        ((1, 1, 1), "relu", "linear", "squared"),
        ((2, 2, 1), "tanh", "sigmoid", "cross_entropy"),
        ((1, 2, 2), "tanh", "softmax", "cross_entropy"),
        ((4, 4, 4), "tanh", "softmax", "squared"),
        ((4, 4, 1, 4), "sigmoid", "sigmoid", "cross_entropy"),
        ((3, 3, 3, 3), "relu", "softmax", "cross_entropy"),
    ],
)
def test_stepper_with_given_network_is_legible_at_each_kind_of_step(arguments):
    stepper = create_stepper(*arguments)
    last_step_by_kind = {quantity[:2]: step for quantity, step in stepper._step_by_quantity.items()}
    for position, width in product([0, *last_step_by_kind.values()], (400, 900)):
        stepper.position = position
        assert_page_legible(stepper.render_page(available_width=width), (position, width))


def test_stepper_slider_ends_at_last_step_of_given_network():
    with ExplorerDriver(create_stepper((1, 1, 1), "relu", "linear", "squared")) as driver:
        assert driver.widgets["position"].max == 18
        driver.explorer.set(network=None, x=(0.05, 0.1), t=(0.01, 0.99), position=42)
        assert (driver.widgets["position"].max, driver.widgets["position"].value) == (42, 42)


def test_stepper_with_earlier_updates_does_not_modify_network():
    net = Network([[[0, 1]]], output="linear")
    Stepper(network=net, x=1, t=3, earlier=3)
    assert net.weights[0].tolist() == [[0, 1]]


def test_stepper_with_diverging_updates_reports_divergence():
    page = create_stepper(
        (2, 2, 1), "linear", "linear", "squared", rate=10, earlier=100, position=99
    ).render_page()
    assert any("diverges" in text for text, _ in page.texts)


@pytest.mark.parametrize(
    ("presets", "message"),
    [
        ({"network": Network.random((2, 5, 2))}, r"sizes \(2, 5, 2\).*4 units in a layer"),
        ({"network": Network.random((2, 2, 2, 2, 2))}, "3 layers"),
        ({"network": Network.random((2, 4, 4, 2))}, "9 units in all"),
        ({"network": [[0, 1]]}, "must be a Network"),
        ({"x": (1, 2, 3)}, "x must have one value for each input"),
        ({"t": 1}, "t must have one value for each output"),
        ({"loss": "hinge"}, "hinge"),
        ({"network": Network.random((2, 2)), "t": (1, 1), "loss": "cross_entropy"}, "must sum to 1"),
        (
            {"network": Network.random((2, 2), output="linear"), "loss": "cross_entropy"},
            "Cross-entropy needs",
        ),
    ],
)
def test_stepper_rejects_invalid_arguments(presets, message):
    with pytest.raises(ValueError, match=message):
        Stepper(**presets)
