"""Lesson 8: its mathematics, its figures, and the claims in its prose."""

import re
from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

from mlpcore import Network, train
from mlpcore._training import flatten_weights, unflatten_weights
from mlpcore.activations import sigmoid_derivative
from mlpcore.exercises.backpropagation import check
from mlpcore.explorers.backpropagation import (
    Depth,
    HundredSeeds,
    LearningXor,
    Nudge,
    Spirals,
    Stepper,
    _spirals,
    _worked_example,
    _xor,
    depth,
)
from mlpcore.explorers.backpropagation._worked_example import create_network, format_value
from mlpcore.optimizers import Adam, Descent

from ..support.explorer_driver import ExplorerDriver, assert_page_legible

EQUATIONS = Stepper()._equations
STEP_BY_QUANTITY = Stepper()._step_by_quantity
LAST_STEP = len(EQUATIONS)


def get_page_text(explorer):
    return " | ".join(text for text, _ in explorer.render_page().texts)


# The worked example and the stepper


def test_worked_example_losses_match_lesson():
    values = Stepper().values
    assert (values["E",], values["new E",]) == pytest.approx((0.298371109, 0.280471447), abs=5e-10)


def test_worked_example_with_frozen_biases_matches_published_loss():
    net = create_network()
    X, T = _worked_example.X, _worked_example.T
    net.weights = [W - 0.5 * G * [0, 1, 1] for W, G in zip(net.weights, net.gradient(X, T))]
    assert net.error(X, T) == pytest.approx(0.291027774, abs=5e-10)


def test_stepper_values_match_mazur_published_values():
    values = Stepper().values
    expected = [
        0.149780716,
        0.19956143,
        0.24975114,
        0.29950229,
        0.35891648,
        0.408666186,
        0.511301270,
        0.561370121,
    ]
    actual = [values["new w", *index] for index in product((1, 2), repeat=3)]
    assert actual == pytest.approx(expected, abs=1e-8)
    assert (values["dy", 1, 1], values["dw", 2, 1, 1]) == pytest.approx((0.036350306, 0.082167041), abs=1e-8)


def evaluate_expression(text):
    """Evaluate a displayed expression in decimal arithmetic, and round it to six decimal places."""
    source = text.translate(str.maketrans({"−": "-", "×": "*", "½": "0.5", "²": "**2"}))
    assert re.fullmatch(r"([-+*/(). 0-9]|exp)+", source)
    source = re.sub(r"[0-9.]+", r"Decimal('\g<0>')", source)
    return round(eval(source, {"Decimal": Decimal, "exp": Decimal.exp}), 6)


@pytest.mark.slow
def test_stepper_at_every_step_displays_reproducible_result_legibly():
    stepper = Stepper()
    for position in range(1, LAST_STEP + 1):
        stepper.position = position
        page = stepper.render_page()
        texts = [text for text, _ in page.texts]
        _, expression, result = (text.removeprefix("= ") for text in texts if text.startswith("= "))
        assert evaluate_expression(expression) == evaluate_expression(result)
        assert any(text.endswith(result) and not text.startswith("=") for text in texts)
        assert_page_legible(page, position)


def test_equations_at_every_setting_reproduce_printed_results():
    for rate, earlier in product(Stepper.rate.options, Stepper.earlier.options):
        values = Stepper(rate=rate, earlier=earlier).values
        assert values["new E",] < values["E",]
        for equation in EQUATIONS:
            expected = evaluate_expression(format_value(values[equation.result]))
            assert evaluate_expression(equation.format_with_values(values)) == expected


def test_equations_use_only_earlier_results():
    for step, equation in enumerate(EQUATIONS, start=1):
        assert all(STEP_BY_QUANTITY.get(operand, 0) < step for operand in equation.operands)


def test_stepper_updated_loss_equals_initial_loss_of_next_update():
    assert Stepper(earlier=2).values["new E",] == pytest.approx(Stepper(earlier=3).values["E",], rel=1e-12)


def test_stepper_before_step_or_covered_hides_result():
    assert "0.036350" in get_page_text(Stepper(position=20))
    for stepper in (Stepper(position=19), Stepper(position=20, covered=True)):
        assert "0.03635" not in get_page_text(stepper)
    assert "0.280471" not in get_page_text(Stepper(position=LAST_STEP, covered=True))


def test_stepper_click_on_label_selects_its_step():
    with ExplorerDriver(Stepper()) as driver:

        def click_label(label):
            box = next(box for text, box in driver.explorer.render_page().texts if text == label)
            driver.click(np.reshape(box, (2, 2)).mean(axis=0))
            driver.settle()
            return EQUATIONS[driver.explorer.position - 1].result

        assert click_label("δ₂⁽¹⁾") == ("δ", 1, 2)
        assert click_label("z₁⁽²⁾") == ("z", 2, 1)
        assert click_label("loss E") == ("E",)
        assert click_label("0.45") == ("dw", 2, 1, 2)
        assert click_label("0.45") == ("new w", 2, 1, 2)


def test_stepper_buttons_at_first_and_last_step_keep_position():
    stepper = Stepper(position=0)
    stepper.previous()
    assert stepper.position == 0
    stepper.position = LAST_STEP
    stepper.next()
    assert stepper.position == LAST_STEP


def test_stepper_step_numbers_match_lesson():
    expected = {
        ("E",): 9,
        ("dy", 1, 1): 20,
        ("δ", 1, 1): 21,
        ("dy", 1, 2): 22,
        ("δ", 1, 2): 23,
        ("dw", 1, 2, 1): 28,
        ("new w", 1, 1, 0): 30,
    }
    assert {quantity: STEP_BY_QUANTITY[quantity] for quantity in expected} == expected


def test_stepper_values_match_lesson():
    values = Stepper().values
    expected = {
        ("δ", 2, 1): 0.138499,
        ("δ", 2, 2): -0.038098,
        ("y", 1, 2): 0.596884,
        ("dy", 1, 2): 0.04137,
        ("δ", 1, 2): 0.009954,
        ("dw", 1, 2, 1): 0.000498,
    }
    assert {quantity: round(values[quantity], 6) for quantity in expected} == expected
    assert round(sigmoid_derivative(values["y", 1, 2]), 5) == 0.24061
    assert values["new y", 1, 1] < values["y", 1, 1]


def test_single_unit_chain_matches_lesson_table():
    net = Network([[[-1, 0.5]], [[1, 3]]], "sigmoid", "linear")
    stepper = Stepper(network=net, x=[2], t=[1.7])
    quantities = [("E",), ("δ", 2, 1), ("dy", 1, 1), ("δ", 1, 1), ("dw", 1, 1, 1), ("dw", 2, 1, 1)]
    assert [stepper.values[quantity] for quantity in quantities] == pytest.approx(
        [0.32, 0.8, 2.4, 0.6, 1.2, 0.4]
    )
    assert stepper._step_by_quantity["dw", 2, 1, 1] == 9


def test_softmax_squared_error_delta_matches_lesson_formula():
    t = np.array([0, 1, 0])
    trace = Network.random((2, 3)).trace([[0.5, -1]], [t])
    y = trace.y[-1][0]
    assert trace.delta[0][0] == pytest.approx(y * (y - t - y @ (y - t)))


def test_sigmoid_gradient_ratio_matches_question():
    shallow, deep = (depth.gradient_sizes(depth.deep(layer_count, "sigmoid", 0)) for layer_count in (6, 12))
    assert round(np.log10(shallow[0] / shallow[-1])) == -4
    assert deep[0] / deep[-1] < 1e-7


# Gradient checks and their cost


def test_finite_difference_error_falls_as_h_squared_until_rounding_dominates():
    explorer = Nudge()
    estimates = explorer.finite_differences.values()
    errors = {power: abs(estimate - explorer.derivative) for power, estimate in zip(range(-13, 1), estimates)}
    assert [errors[power] / errors[power - 1] for power in (-1, -2, -3)] == pytest.approx([100] * 3, rel=0.05)
    assert min(errors, key=errors.get) in (-6, -5)
    assert errors[-5] < 1e-9
    assert errors[-13] > 1e-6


def test_finite_difference_across_relu_kink_gives_half_the_gradient():
    def create_relu_network(W):
        return Network([W, [[0, 1]]], "relu", "linear")

    W = np.array([[1e-7, 0]])
    estimate = check["measured_gradient"].solution(lambda W: create_relu_network(W).error([1], [1]), W, 1e-5)
    gradient = create_relu_network(W).gradient([1], [1])[0]
    assert estimate[0, 0] == pytest.approx(gradient[0, 0] / 2, rel=0.02)


def test_finite_differences_need_two_passes_per_weight_and_backpropagation_one(monkeypatch):
    calls = []
    original_forward = Network._propagate_forward

    def record_forward(*arguments):
        calls.append(arguments)
        return original_forward(*arguments)

    monkeypatch.setattr(Network, "_propagate_forward", record_forward)
    net = create_network()
    X, T = _worked_example.X, _worked_example.T
    gradient = flatten_weights(net.gradient(X, T))
    assert len(calls) == 1
    estimate = check["measured_gradient"].solution(
        lambda w: Network(unflatten_weights(w, net.weights), "sigmoid", "sigmoid").error(X, T),
        flatten_weights(net.weights),
        1e-5,
    )
    assert len(calls) == 1 + 24
    assert estimate == pytest.approx(gradient, abs=1e-9)


# XOR


def test_learning_xor_on_plateau_grows_weights_then_converges():
    run = LearningXor(steps=200).run
    assert run.errors[4:38] == pytest.approx([4 * np.log(2)] * 34, abs=0.04)
    assert np.abs(run.at(36)(_xor.X) - 0.5).max() < 0.05
    assert np.linalg.norm(run.path[40]) > 1.5 * np.linalg.norm(run.path[10])
    assert np.abs(run.net(_xor.X) - _xor.T).max() < 0.1


@pytest.mark.parametrize(("hidden_count", "expected_count"), [(2, 91), (3, 99), (4, 100)])
def test_hundred_seeds_with_random_weights_matches_lesson_count(hidden_count, expected_count):
    assert f"{expected_count} of 100 have learnt" in get_page_text(HundredSeeds(hidden=hidden_count))


@pytest.mark.parametrize("hidden_count", [2, 3, 4])
@pytest.mark.parametrize("initialisation", ["equal", "zero"])
def test_hundred_seeds_with_symmetric_weights_keeps_units_identical(hidden_count, initialisation):
    explorer = HundredSeeds(hidden=hidden_count, start=initialisation)
    assert ": 0 of 100 have learnt" in get_page_text(explorer)
    assert max(np.ptp(explorer.ensemble[seed].weights[0], axis=0).max() for seed in range(100)) < 1e-9


def test_ensemble_member_matches_network_trained_alone():
    ensemble = HundredSeeds().ensemble
    for seed in (0, 8, 99):
        expected = flatten_weights(LearningXor(seed=seed, steps=200).run.net.weights)
        assert flatten_weights(ensemble[seed].weights) == pytest.approx(expected, abs=1e-6)


def test_hundred_seeds_failures_include_eight_with_saturated_units():
    ensemble = HundredSeeds().ensemble
    saturated_seeds = []
    for seed in np.flatnonzero(~_xor.has_learnt_xor(ensemble.net)):
        trace = ensemble[seed].trace(_xor.X, _xor.T, "cross_entropy")
        if abs(trace.error - 2 * np.log(2)) < 0.03:
            saturated_seeds.append(seed)
            is_undecided = np.abs(trace.y[2][:, 0] - 0.5) < 0.05
            hidden_outputs = trace.y[1][is_undecided]
            assert len(hidden_outputs) == 2
            assert np.ptp(hidden_outputs, axis=0).max() < 0.01
            assert (hidden_outputs * (1 - hidden_outputs)).max() < 0.01
    assert len(saturated_seeds) == 8
    assert 8 in saturated_seeds


def test_learning_xor_from_zero_weights_keeps_weights_zero():
    assert not np.any(LearningXor(start="zero", steps=200).run.path)


# Depth


def test_sigmoid_gradient_shrinks_four_to_fivefold_per_layer():
    magnitudes = np.array([depth.gradient_sizes(depth.deep(12, "sigmoid", seed)) for seed in range(100)])
    assert 4 < np.median((magnitudes[:, -1] / magnitudes[:, 0]) ** (1 / 12)) < 5


@pytest.mark.slow
def test_six_sigmoid_layers_for_every_seed_stay_at_chance_loss():
    X, T = depth.DATA.X, depth.DATA.codes
    for seed in range(100):
        net = depth.deep(6, "sigmoid", seed)
        assert np.ptp(net.layers(X)[-2], axis=0).max() < 0.01
        optimizer = Descent(depth.LEARNING_RATE)
        *_, last_step = train(net, X, T, "cross_entropy", optimizer, epochs=depth.EPOCH_COUNT, mean=True)
        assert round(last_step.error, 2) == 0.69


def test_depth_sigmoid_network_learns_only_when_shallow():
    assert [run.errors[-1] < 0.4 for run in Depth().runs] == [False, True, True]
    assert Depth(depth=1).runs[0].errors[-1] < 0.55


def test_depth_weight_scale_makes_gradients_vanish_or_explode():
    default_sigmoid, _, _ = Depth(scale=1).gradient_magnitudes
    large_sigmoid, _, large_relu = Depth(scale=8).gradient_magnitudes
    assert default_sigmoid[0] < large_sigmoid[0] < large_sigmoid[-1]
    assert large_relu.min() > 100
    assert all(magnitudes[0] < magnitudes[-1] / 100 for magnitudes in Depth(scale=0.25).gradient_magnitudes)
    assert "ReLU diverged" in get_page_text(Depth(depth=12, scale=8))


def test_sigmoid_chain_shrinks_delta_as_lesson_derives():
    deltas = Network([[[0, 1]]] * 11, "sigmoid", "sigmoid").trace([0.5], [1]).delta
    assert 0 < deltas[0].item() / deltas[-1].item() < 4.0**-10
    derivative = sigmoid_derivative(expit(2))
    assert (round(derivative, 3), round(4 * derivative, 2)) == (0.105, 0.42)


# The exercises


def backpropagate_per_example(weights, Y, T):
    gradients = [np.zeros_like(W) for W in weights]
    for n in range(len(T)):
        delta = Y[-1][n] - T[n]
        for l in reversed(range(len(weights))):
            gradients[l] += np.outer(delta, [1, *Y[l][n]])
            delta = (weights[l].T @ delta)[1:] * (1 + Y[l][n]) * (1 - Y[l][n])
    return tuple(gradients)


def estimate_gradient_in_place(error, W, h):
    perturbed = W.copy()
    derivatives = []
    for index in range(perturbed.size):
        perturbed.flat[index] += h
        upper_loss = error(perturbed)
        perturbed.flat[index] -= 2 * h
        derivatives.append((upper_loss - error(perturbed)) / 2 / h)
        perturbed.flat[index] += h
    return np.reshape(derivatives, W.shape)


def test_check_accepts_alternative_solutions():
    assert check["backward"].check(backpropagate_per_example)
    assert check["measured_gradient"].check(estimate_gradient_in_place)
    assert check["hidden_delta"].check(
        lambda W, delta, y: [(y_j - y_j * y_j) * (delta @ W[:, j + 1]) for j, y_j in enumerate(y)]
    )


def test_backward_solution_at_any_depth_matches_finite_differences():
    rng = np.random.default_rng(0)
    for seed in range(20):
        net = Network.random(rng.integers(1, 5, rng.integers(2, 7)), "tanh", "sigmoid", seed=seed)
        X = rng.normal(size=(4, net.sizes[0]))
        T = rng.random((4, net.sizes[-1]))

        def compute_loss(w, net=net, X=X, T=T):
            return Network(unflatten_weights(w, net.weights), "tanh", "sigmoid").error(X, T, "cross_entropy")

        actual = flatten_weights(check["backward"].solution(net.weights, net.layers(X), T))
        expected = approx_fprime(flatten_weights(net.weights), compute_loss)
        assert actual == pytest.approx(expected, abs=1e-5)


def test_backward_solution_matches_scikit_learn_update():
    X, t = _spirals.DATA.X, _spirals.DATA.codes
    model = MLPClassifier(
        (5, 4), "tanh", solver="sgd", alpha=0, momentum=0, batch_size=len(X), random_state=0
    )

    def fit_one_epoch():
        model.partial_fit(X, t, classes=[0, 1])
        return [np.column_stack([b, W.T]) for b, W in zip(model.intercepts_, model.coefs_)]

    net = Network(fit_one_epoch(), "tanh", "sigmoid")
    updated_weights = fit_one_epoch()
    expected = (flatten_weights(net.weights) - flatten_weights(updated_weights)) / model.learning_rate_init
    actual = flatten_weights(check["backward"].solution(net.weights, net.layers(X), t[:, None])) / len(X)
    assert actual == pytest.approx(expected, abs=1e-9)


def create_faulty_backward(corrupt_gradients):
    return lambda *arguments: corrupt_gradients(backpropagate_per_example(*arguments))


@pytest.mark.parametrize(
    ("corrupt_gradients", "expected_message"),
    [
        (lambda G: [2 * G[0], *G[1:]], "Layers 2 to 3 are right, but layer 1 is wrong. Look at its δ"),
        (lambda G: [*G[:-1], G[-1] * [1, 2, 2]], "Layer 3, the output layer, is wrong. Its δ seems right"),
        (lambda G: [g * [2, 1, 1] for g in G], "Only column 0"),
        (lambda G: [-g for g in G], "sign is flipped"),
        (lambda G: [g * np.nan for g in G], "Layer 3, the output layer, is wrong"),
        (lambda G: G[::-1], "reverse order"),
        (lambda G: G[1:], "here 3, but it gives 2"),
        (lambda G: G[0], "no list"),
        (lambda G: [g.T for g in G], "transposed"),
        (lambda G: [g[:, 1:] for g in G], "biases' column is missing"),
        (lambda G: ["a", "b", "c"], "not of the kind or shape"),
    ],
)
def test_check_with_faulty_backward_reports_layer_and_cause(corrupt_gradients, expected_message):
    assert expected_message in check["backward"].check(create_faulty_backward(corrupt_gradients)).message


def test_spirals_with_correct_backward_matches_default_run():
    explorer = Spirals(backward=backpropagate_per_example, steps=3)
    assert "your backward" in get_page_text(explorer)
    assert explorer.gradient_matches == [True] * 3
    assert explorer.run.errors == pytest.approx(Spirals(steps=3).run.errors)


def test_spirals_with_negated_gradient_increases_loss():
    explorer = Spirals(backward=create_faulty_backward(lambda G: [-g for g in G]), steps=3)
    assert "your backward" in get_page_text(explorer)
    assert explorer.gradient_matches == [False] * 3
    assert explorer.run.errors[-1] > explorer.run.errors[0]


def test_spirals_with_unusable_backward_displays_reason():
    assert "Stopped" in get_page_text(Spirals(backward=lambda weights, Y, T: [W * np.nan for W in weights]))
    assert "until you write yours" in get_page_text(Spirals(backward=lambda weights, Y, T: ..., steps=0))
    assert "does not work yet" in get_page_text(Spirals(backward=lambda weights, Y, T: weights[:2], steps=0))


@pytest.mark.slow
def test_spirals_network_for_every_seed_reaches_99_percent_accuracy():
    X, t = _spirals.DATA.X, _spirals.DATA.codes
    for seed in range(100):
        net = Network.random((2, _spirals.LAYER_WIDTH, _spirals.LAYER_WIDTH, 1), "tanh", "sigmoid", seed=seed)
        steps = train(net, X, t, "cross_entropy", Adam(_spirals.LEARNING_RATE), mean=True, epochs=300)
        assert any(step.epochs % 10 == 0 and np.mean((net(X)[:, 0] > 0.5) == t) >= 0.99 for step in steps)
