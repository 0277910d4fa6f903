"""The forward pass, the losses and back-propagation."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from mlpcore import Network
from mlpcore.activations import ACTIVATIONS

OUTPUT_LOSS_PAIRS = [(output, "squared") for output in ACTIVATIONS] + [
    ("sigmoid", "cross_entropy"),
    ("softmax", "cross_entropy"),
]


def compute_numerical_gradient(net, X, T, loss, h=1e-6):
    gradient = [np.zeros_like(W) for W in net.weights]
    for l, G in enumerate(gradient):
        for index, sign in product(np.ndindex(G.shape), (1, -1)):
            perturbed = net.copy()
            perturbed.weights[l][index] += sign * h
            G[index] += sign * perturbed.error(X, T, loss) / (2 * h)
    return gradient


@pytest.mark.parametrize("hidden", ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), OUTPUT_LOSS_PAIRS)
def test_gradient_matches_finite_differences(hidden, output, loss):
    for depth in range(4):
        rng = np.random.default_rng(depth)
        sizes = rng.integers(2, 5, depth + 2)
        net = Network.random(sizes, hidden, output, seed=depth)
        X, T = rng.normal(size=(6, sizes[0])), rng.random((6, sizes[-1]))  # targets need not sum to one
        original_weights = [W.copy() for W in net.weights]
        for analytic, numerical in zip(
            net.gradient(X, T, loss), compute_numerical_gradient(net, X, T, loss), strict=True
        ):
            np.testing.assert_allclose(analytic, numerical, atol=1e-6)
        assert all(map(np.array_equal, original_weights, net.weights))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("hidden", "sklearn_activation"),
    [("linear", "identity"), ("sigmoid", "logistic"), ("tanh", "tanh"), ("relu", "relu")],
)
@pytest.mark.parametrize(("output", "class_count"), [("linear", 3), ("sigmoid", 2), ("softmax", 4)])
def test_outputs_match_scikit_learn(hidden, sklearn_activation, output, class_count):
    X, labels = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % class_count
    estimator_class = MLPRegressor if output == "linear" else MLPClassifier
    mlp = estimator_class(
        hidden_layer_sizes=(5, 4), activation=sklearn_activation, max_iter=5, random_state=0
    ).fit(X, labels)
    net = Network([np.column_stack([b, W.T]) for W, b in zip(mlp.coefs_, mlp.intercepts_)], hidden, output)
    if output == "linear":
        expected = mlp.predict(X)[:, None]
    elif output == "sigmoid":
        expected = mlp.predict_proba(X)[:, 1:]
    else:
        expected = mlp.predict_proba(X)
    np.testing.assert_allclose(net(X), expected, atol=1e-12)


def test_error_matches_loss_definitions():
    rng = np.random.default_rng(1)
    X, T = rng.normal(size=(9, 2)), rng.dirichlet(np.ones(3), 9)
    softmax_net, sigmoid_net = (Network.random((2, 4, 3), output=output) for output in ("softmax", "sigmoid"))
    assert softmax_net.error(X, T, "squared") == pytest.approx(0.5 * np.sum((softmax_net(X) - T) ** 2))
    assert softmax_net.error(X, T, "cross_entropy") == pytest.approx(-np.sum(T * np.log(softmax_net(X))))
    Y = sigmoid_net(X)
    assert sigmoid_net.error(X, T, "cross_entropy") == pytest.approx(
        -np.sum(T * np.log(Y) + (1 - T) * np.log(1 - Y))
    )


def test_cross_entropy_with_large_logits_does_not_overflow():
    sigmoid_net, softmax_net = Network([[[0, 1]]], output="sigmoid"), Network([[[0, 1], [0, -1]]])
    assert sigmoid_net([1000, -1000]).tolist() == [[1], [0]]
    assert sigmoid_net.error([1000, -1000, 1000], [0, 1, 1], "cross_entropy") == 2000
    assert sigmoid_net.gradient([-1000], [1], "cross_entropy")[0].tolist() == [[-1, 1000]]
    assert softmax_net.error([1000], [[0, 1]], "cross_entropy") == 2000


def test_step_network_accepts_flat_integer_targets_and_outputs_one_at_zero():
    net, X = Network([[[-1, 1, 1]]], output="step"), np.array([[0, 0], [0, 1], [1, 1]])
    assert net(X).ravel().tolist() == [0, 1, 1]
    assert net.error(X, [0, 0, 1]) == net.error(X, [[0], [0], [1]]) == 0.5


NET = Network.random((2, 3, 2))


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda: NET(np.ones((4, 3))), r"shape \(n, 2\).*\(4, 3\)"),
        (lambda: NET([1, 2]), r"write \[x\]"),
        (lambda: NET([[1, 2], [3, np.nan]]), r"X\[1, 1\] is NaN"),
        (lambda: NET([["a", "b"]]), "real numbers"),
        (lambda: NET.error([[1, 2]], [[1, 0], [0, 1]]), "each of the 1 rows"),
        (lambda: NET.error([[1, 2]] * 3, [0, 1, 1]), r"T must have shape \(n, 2\)"),
        (lambda: NET.error([[1, 2]], [[1, 0]], "mse"), "'squared', 'cross_entropy'"),
        (lambda: NET.error([[1, 2]], [[1, -1]], "cross_entropy"), "from 0 to 1"),
        (
            lambda: Network([[[0, 1]]], output="tanh").error([1], [1], "cross_entropy"),
            "'sigmoid' or 'softmax'",
        ),
        (lambda: Network(NET.weights, hidden="Tanh"), "Unknown activation 'Tanh'.*'tanh'"),
        (lambda: Network([np.ones((3, 3)), np.ones((2, 3))]), "4 columns"),
        (lambda: Network(np.ones((3, 3))), "list of matrices"),
        (lambda: Network([]), "empty"),
        (lambda: Network([[[0, 1]]]), "always 1"),
    ],
)
def test_network_rejects_invalid_arguments(invalid_call, message):
    with pytest.raises(ValueError, match=message):
        invalid_call()


@pytest.mark.slow
def test_import_loads_no_dependency_except_numpy():
    code = (
        "import sys, numpy; before = set(sys.modules); import mlpcore, mlpcore.data;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - {'numpy'})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["mlpcore"]


def test_step_unit_resolves_ties_as_sum_plus_bias():
    for a, b in product(range(-10, 11), repeat=2):
        w0, w1, w2 = -(a + b) / 10, a / 10, b / 10
        assert Network([[[w0, w1, w2]]], output="step")([[1, 1]])[0, 0] == (w1 + w2 + w0 >= 0)
