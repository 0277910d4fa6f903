"""Verdicts on likely student answers to the exercises of lesson 14."""

from functools import partial
from itertools import batched, pairwise

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp, softmax

from mlpcore.exercises.mlp_from_scratch import check


def initialise(sizes, rng, draw=lambda rng, d, shape: rng.standard_normal(shape) * (2 / d) ** 0.5, bias=0):
    return [np.c_[np.full(n, bias), draw(rng, d, (n, d))] for d, n in pairwise(sizes)]


def forward(weights, X, rectify_last=False):
    Y = [X]
    for W in weights:
        Z = Y[-1] @ W[:, 1:].T + W[:, 0]
        Y.append(Z if W is weights[-1] and not rectify_last else Z * (Z > 0))
    return Y


def backward(weights, Y, D, slope=np.sign):
    gradients = [None] * len(weights)
    for l in range(len(weights) - 1, -1, -1):
        gradients[l] = np.c_[D.sum(axis=0), D.T @ Y[l]]
        D = (D @ weights[l])[:, 1:] * slope(Y[l])
    return gradients


def train_epoch(weights, X, T, order, compute_gradients, learning_rate, batch_size, copy=True, shuffle=True):
    weights = [W.copy() for W in weights] if copy else weights
    for rows in map(list, batched(order if shuffle else range(len(X)), batch_size, strict=False)):
        for W, G in zip(weights, compute_gradients(weights, X[rows], T[rows])):
            W -= learning_rate * G
    return weights


def train_network(weights, run_epoch, measure, patience, max_epochs, excess=0, last=False, reset=True):
    best, best_loss, stale_count = weights, measure(weights), 0
    for _ in range(max_epochs):
        weights = run_epoch(weights)
        if measure(weights) < best_loss:
            best, best_loss, stale_count = weights, measure(weights), 0 if reset else stale_count
        else:
            stale_count += 1
        if stale_count == patience + excess:
            break
    return weights if last else best


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("compute_scaling", lambda X: [np.mean(X, 0), np.sqrt(X.var(axis=0).mean())]),
        ("initialise_weights", initialise),
        (
            "initialise_weights",
            partial(initialise, draw=lambda r, d, s: r.uniform(-1, 1, s) * (6 / d) ** 0.5),
        ),
        ("forward", forward),
        ("compute_loss", lambda Z, T: (np.mean(logsumexp(Z, 1) - Z[T == 1]), (softmax(Z, 1) - T) / len(T))),
        ("backward", backward),
        ("train_epoch", train_epoch),
        ("train_network", train_network),
    ],
)
def test_check_accepts_right_answer(name, answer):
    report = check[name].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("compute_scaling", lambda X: (X.mean(0), np.std(X)), "before centring"),
        ("compute_scaling", lambda X: (X.mean(0), np.std(X - X.mean(0), axis=0)), "for each pixel"),
        ("initialise_weights", partial(initialise, draw=lambda r, d, s: r.normal(0, 2 / d, s)), "variance"),
        ("initialise_weights", partial(initialise, draw=lambda r, d, s: r.normal(0, d**-0.5, s)), "√(2/50)"),
        ("initialise_weights", partial(initialise, draw=lambda r, d, s: r.random(s)), "mean 0"),
        ("initialise_weights", partial(initialise, draw=lambda r, d, s: np.zeros(s)), "equal weights"),
        ("initialise_weights", partial(initialise, bias=1), "biases"),
        ("initialise_weights", lambda *case: [W.T for W in initialise(*case)], "shapes must be"),
        ("forward", partial(forward, rectify_last=True), "last layer"),
        ("forward", lambda *case: forward(*case)[1:], "start with X"),
        ("compute_loss", lambda Z, T: (-np.mean(log_softmax(Z, 1)[T == 1]), softmax(Z, 1) - T), "Divide it"),
        (
            "compute_loss",
            lambda Z, T: (-np.mean(T * log_softmax(Z, 1)), (softmax(Z, 1) - T) / len(Z)),
            "classes",
        ),
        (
            "compute_loss",
            lambda Z, T: (-np.sum(T * np.log(softmax(Z, 1))) / len(Z), (softmax(Z, 1) - T) / len(Z)),
            "round to 0",
        ),
        (
            "compute_loss",
            lambda Z, T: (-np.sum(T * np.log(softmax(Z, 1) + 1e-12)) / len(Z), (softmax(Z, 1) - T) / len(Z)),
            "small constant",
        ),
        ("backward", partial(backward, slope=lambda y: y >= 0), "always true"),
        ("backward", partial(backward, slope=lambda y: y), "ReLU's output"),
        ("backward", lambda weights, Y, D: [G / len(D) for G in backward(weights, Y, D)], "already includes"),
        ("train_epoch", partial(train_epoch, copy=False), "in place"),
        ("train_epoch", partial(train_epoch, shuffle=False), "stored order"),
        ("train_network", partial(train_network, excess=1), "too late"),
        ("train_network", partial(train_network, last=True), "last weights"),
        ("train_network", partial(train_network, reset=False), "return to 0"),
    ],
)
def test_check_diagnoses_wrong_answer(name, answer, expected):
    report = check[name].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


def test_initialise_weights_accepts_any_seed():
    for seed in range(30):
        assert check["initialise_weights"].check(
            lambda sizes, _, s=seed: initialise(sizes, np.random.default_rng(s))
        )
