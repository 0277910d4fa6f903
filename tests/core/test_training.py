"""The training loop and the regularised objective."""

import math

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from mlpcore import Network, train
from mlpcore._training import BLOCK_SIZE, RegularisedObjective, flatten_weights
from mlpcore.optimizers import LBFGS, Descent


def create_regression_problem(example_count=30, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(example_count, 2))
    return Network.random((2, 1), output="linear"), X, 1 + X @ [2, -1] + rng.normal(0, 0.1, example_count)


@pytest.mark.parametrize("batch_size", [None, 1, 7])
@pytest.mark.parametrize("mean", [False, True])
def test_train_with_descent_matches_explicit_delta_rule(batch_size, mean):
    net, X, t = create_regression_problem()
    w = net.weights[0][0].copy()
    rng = np.random.default_rng(5)
    extended = np.insert(X, 0, 1, axis=1)
    for _ in range(3):
        order = rng.permutation(30)
        for start in range(0, 30, batch_size or 30):
            batch = order[start : start + (batch_size or 30)]
            w -= 0.01 * (extended[batch] @ w - t[batch]) @ extended[batch] / (len(batch) if mean else 1)
    steps = list(train(net, X, t, rule=Descent(0.01), batch_size=batch_size, epochs=3, seed=5, mean=mean))
    np.testing.assert_allclose(net.weights[0][0], w)
    assert len(steps) == steps[-1].updates == 3 * math.ceil(30 / (batch_size or 30))
    assert [step.stopped for step in steps] == [""] * (len(steps) - 1) + ["epochs"]
    assert steps[-1].error == pytest.approx(net.error(X, t) / (30 if mean else 1))


def test_train_stops_when_decrease_is_below_tolerance():
    net, X, t = create_regression_problem()
    steps = list(train(net, X, t, rule=Descent(0.01), epochs=None, tolerance=1e-3))
    decreases = -np.diff([step.error for step in steps])
    assert steps[-1].stopped == "converged"
    assert decreases[-1] < 1e-3 <= decreases[:-1].min()


@pytest.mark.parametrize("rate", [1, 1e6, 1e308])
@pytest.mark.parametrize("batch_size", [None, 1, 8])
def test_train_on_divergence_keeps_finite_weights(rate, batch_size):
    net, X, t = create_regression_problem()
    *_, last_step = train(net, 3 * X, t, rule=Descent(rate), batch_size=batch_size, epochs=None)
    assert last_step.stopped == "diverged"
    assert np.isfinite(last_step.error)
    assert np.isfinite(net.error(X, t))


@pytest.mark.parametrize("example_count", [30, 2 * BLOCK_SIZE + 5])
def test_train_with_decay_matches_ridge_regression(example_count):
    net, X, t = create_regression_problem(example_count)
    list(train(net, X, t, rule=LBFGS(), decay=4))
    ridge = Ridge(alpha=4).fit(X, t)
    np.testing.assert_allclose(net.weights[0][0], [ridge.intercept_, *ridge.coef_], atol=1e-6)


def test_train_with_lbfgs_matches_logistic_regression():
    _, X, t = create_regression_problem(200)
    net = Network.random((2, 1), output="sigmoid")
    list(train(net, X, t > 1, "cross_entropy", LBFGS(), decay=1))
    reference = LogisticRegression(tol=1e-10).fit(X, t > 1)
    np.testing.assert_allclose(net.weights[0][0], [*reference.intercept_, *reference.coef_[0]], atol=1e-4)


def test_train_uses_custom_gradient_and_changes_between_steps():
    net, X, t = create_regression_problem()
    rule = Descent(0.01)
    steps = train(net, X, t, rule=rule, gradient=lambda net, X, T: [np.ones((1, 3))])
    next(steps)
    net.weights[0][:] = 7
    rule.rate = 0.5
    next(steps)
    assert flatten_weights(net.weights).tolist() == [6.5] * 3


@pytest.mark.parametrize(
    "options", [{"batch_size": 0}, {"epochs": -1}, {"epochs": 2.5}, {"decay": -1}, {"rule": 0.1}]
)
def test_train_rejects_invalid_options_before_iteration(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        train(*create_regression_problem(), **options)


def create_objective(net, X, t):
    return RegularisedObjective(
        net, *net.check_task(X, t, "squared"), decay=0.7, l1=0.3, mean=False, gradient=None
    )


def test_objective_matches_definition_and_finite_differences():
    net, X, t = create_regression_problem()
    objective = create_objective(net, X, t)
    w = flatten_weights(net.weights)
    error, gradient = objective(w)
    assert error == pytest.approx(net.error(X, t) + 0.35 * w[1:] @ w[1:] + 0.3 * np.abs(w[1:]).sum())
    numerical = [(objective(w + h)[0] - objective(w - h)[0]) / 2e-6 for h in 1e-6 * np.eye(3)]
    np.testing.assert_allclose(gradient, numerical, rtol=1e-6)


@pytest.mark.parametrize("batch_size", [1, 7, 30])
def test_objective_batches_sum_to_full_objective(batch_size):
    objective = create_objective(*create_regression_problem())
    w = np.array([0.5, -1.0, 2.0])
    batches = objective.iterate_batches(batch_size, np.random.default_rng(0))
    errors, gradients = zip(*(batch_objective(w) for batch_objective in batches))
    expected_error, expected_gradient = objective(w)
    assert sum(errors) == pytest.approx(expected_error)
    np.testing.assert_allclose(sum(gradients), expected_gradient)
