"""Verdicts on likely student answers, written independently of the registered mistakes."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit, softmax

from mlpcore import Network
from mlpcore.exercises.multilayer_networks import check


def count_three_layers(sizes):
    inputs, hidden, outputs = sizes
    return (inputs + 1) * hidden + (hidden + 1) * outputs


def prepend_ones(Y):
    return np.hstack([np.ones((len(Y), 1)), Y])


def run_layers(weights, X, hidden=np.tanh, output=lambda Z: Z, extend=prepend_ones):
    for index, W in enumerate(weights):
        Z = extend(X) @ W.T
        X = hidden(Z) if index < len(weights) - 1 else output(Z)
    return X


def merge_layers(weights, merge_biases=lambda W, b: W[:, 1:] @ b + W[:, 0]):
    b, A = weights[0][:, 0], weights[0][:, 1:]
    for W in weights[1:]:
        b, A = merge_biases(W, b), W[:, 1:] @ A
    return np.c_[b, A]


def multiply_matrices(weights):
    product = weights[0]
    for W in weights[1:]:
        product = W @ product
    return product


def build_bumps(edges, heights, s, make_row=lambda a, s: [-s * a, s], signs=(1, -1), **options):
    W1 = [make_row(edges[k + side], s) for k in range(len(heights)) for side in (0, 1)]
    W2 = [[0, *(sign * height for height in heights for sign in signs)]]
    return Network([W1, W2], **{"hidden": "sigmoid", "output": "linear"} | options)


@pytest.mark.parametrize(
    "answer",
    [
        lambda sizes: sum(a * b + b for a, b in pairwise(sizes)),
        lambda sizes: np.dot(np.add(sizes[:-1], 1), sizes[1:]),
    ],
)
def test_count_weights_accepts_right_answer(answer):
    report = check["count_weights"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda sizes: sum(a * b for a, b in pairwise(sizes)), "biases are left out"),
        (lambda sizes: sum(a * b + a for a, b in pairwise(sizes)), "wrong layers"),
        (lambda sizes: sum(a * b for a, b in pairwise(sizes)) + sum(sizes), "for each input too"),
        (lambda sizes: sum((sizes[i - 1] + 1) * sizes[i] for i in range(len(sizes))), "extra layer"),
        (lambda sizes: (sizes[0] + 1) * sizes[1], "only the first layer"),
        (sum, "inputs and the units"),
        (count_three_layers, "exactly one hidden layer"),
        (lambda sizes: (sizes[0] + 1) * sizes[1] + (sizes[1] + 1) * sizes[2], "exactly one hidden layer"),
    ],
)
def test_count_weights_diagnoses_wrong_answer(answer, keywords):
    report = check["count_weights"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        run_layers,
        lambda weights, X: [run_layers(weights, x[None])[0] for x in X],
    ],
)
def test_forward_accepts_right_answer(answer):
    report = check["forward"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda weights, X: run_layers(weights, X, hidden=expit), "are sigmoids"),
        (lambda weights, X: run_layers(weights, X, output=np.tanh), "tanh too"),
        (lambda weights, X: run_layers(weights, X, output=lambda Z: softmax(Z, axis=1)), "softmax"),
        (lambda weights, X: run_layers(weights, X, hidden=lambda Z: Z), "no activation"),
        (lambda weights, X: run_layers(weights, X, extend=lambda Y: Y), "includes the bias"),
        (lambda weights, X: run_layers(weights, prepend_ones(X), extend=lambda Y: Y), "includes the bias"),
        (
            lambda weights, X: run_layers(weights, X, extend=lambda Y: np.c_[Y, np.ones(len(Y))]),
            "last column",
        ),
        (lambda weights, X: run_layers(weights, X).T, "transposed"),
        (
            lambda weights, X: prepend_ones(np.tanh(prepend_ones(X) @ weights[0].T)) @ weights[1].T,
            "exactly one hidden layer",
        ),
    ],
)
def test_forward_diagnoses_wrong_answer(answer, keywords):
    report = check["forward"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        merge_layers,
        lambda weights: multiply_matrices([np.vstack([np.eye(W.shape[1])[0], W]) for W in weights])[1:],
    ],
)
def test_collapse_accepts_right_answer(answer):
    report = check["collapse"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda weights: merge_layers(weights, lambda W, b: W[:, 0]), "last layer's biases"),
        (lambda weights: merge_layers(weights, lambda W, b: W[:, 1:] @ b), "first layer's biases"),
        (multiply_matrices, "one column too many"),
        (lambda weights: multiply_matrices([W[:, 1:] for W in weights]), "biases are left out"),
        (lambda weights: [merge_layers(weights)], "matrix itself"),
        (lambda weights: merge_layers([weights[0], weights[1]]), "exactly one hidden layer"),
    ],
)
def test_collapse_diagnoses_wrong_answer(answer, keywords):
    report = check["collapse"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        build_bumps,
        lambda edges, heights, s: Network(
            [[[-s * a, s] for a in edges], [[0, *np.diff([0, *heights, 0])]]], "sigmoid", "linear"
        ),
    ],
)
def test_bump_network_accepts_right_answer(answer):
    report = check["bump_network"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda edges, heights, s: build_bumps(edges, [heights[0]], s), "only the first bump"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, lambda a, s: [-a, s]), "The bias is −a"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, lambda a, s: [s * a, s]), "wrong sign"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, lambda a, s: [s, -s * a]), "swapped"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, lambda a, s: [-a, 1]), "s is not used"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, signs=(-1, 1)), "upside down"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, signs=(1, 0)), "never falls"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, hidden="tanh"), "are tanh"),
        (lambda edges, heights, s: build_bumps(edges, heights, s, output="softmax"), "softmax"),
        (lambda edges, heights, s: build_bumps(edges, heights, s).weights, "Return a Network"),
    ],
)
def test_bump_network_diagnoses_wrong_answer(answer, keywords):
    report = check["bump_network"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message
