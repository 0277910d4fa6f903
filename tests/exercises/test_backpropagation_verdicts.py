"""Verdicts on likely student answers, written independently of the registered mistakes."""

import numpy as np
import pytest
from scipy.special import expit

from mlpcore.exercises.backpropagation import check


def perturb_in_place(error, W, h, offsets=(1, -2, 1), divisor=2):
    G = np.zeros_like(W)
    for i in np.ndindex(W.shape):
        W[i] += offsets[0] * h
        upper = error(W)
        W[i] += offsets[1] * h
        G[i] = (upper - error(W)) / (divisor * h)
        W[i] += offsets[2] * h
    return G


def perturb_copies(error, W, h, copy=np.copy):
    G = np.zeros_like(W)
    for i in np.ndindex(W.shape):
        upper, lower = copy(W), copy(W)
        upper[i] += h
        lower[i] -= h
        G[i] = (error(upper) - error(lower)) / 2 / h
    return G


def propagate(weights, Y, delta, derivative=lambda y: 1 - y * y, columns=slice(1, None)):
    gradients = [None] * len(weights)
    for l in reversed(range(len(weights))):
        gradients[l] = np.c_[delta.sum(axis=0), delta.T @ Y[l]]
        if l:
            delta = derivative(Y[l]) * (delta @ weights[l][:, columns])
    return gradients


@pytest.mark.parametrize(
    "answer",
    [
        lambda W, delta, y: (delta @ W)[1:] * (y - y**2),
        lambda W, delta, y: (W[:, 1:] * delta[:, None]).sum(axis=0) * y * (1 - y),
    ],
)
def test_hidden_delta_accepts_right_answer(answer):
    report = check["hidden_delta"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda W, delta, y: (delta @ W) * y * (1 - y), "extra entry, for the bias"),
        (lambda W, delta, y: y * (1 - y) * np.dot(W.T, delta), "extra entry, for the bias"),
        (lambda W, delta, y: (delta @ W[:, 1:]) * (1 - y * y), "derivative of tanh"),
        (lambda W, delta, y: delta @ W[:, 1:], "∂E/∂y"),
        (lambda W, delta, y: (delta @ W[:, 1:]) * expit(y) * (1 - expit(y)), "second sigmoid"),
        (lambda W, delta, y: (W[:, 1:] @ delta) * y * (1 - y), "transpose is missing"),
        (lambda W, delta, y: y * (1 - y) * (W[1:].T @ delta), "column 0"),
        (lambda W, delta, y: (delta @ W)[:-1] * y * (1 - y), "last column"),
    ],
)
def test_hidden_delta_diagnoses_wrong_answer(answer, keywords):
    report = check["hidden_delta"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        perturb_in_place,
        perturb_copies,
    ],
)
def test_measured_gradient_accepts_right_answer(answer):
    report = check["measured_gradient"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda error, W, h: perturb_in_place(error, W, h, (1, -1, 0), 1), "one-sided"),
        (lambda error, W, h: perturb_in_place(error, W, h, (1, -1, 0)), "one-sided"),
        (lambda error, W, h: perturb_in_place(error, W, h, (0, -1, 1), 1), "one-sided"),
        (lambda error, W, h: perturb_in_place(error, W, h, divisor=1), "Divide by 2h"),
        (lambda error, W, h: perturb_in_place(error, W, h, (1, -2, 0)), "modifies its argument W"),
        (lambda error, W, h: perturb_in_place(error, W.copy(), h, (1, -2, 0)), "Restore each weight"),
        (lambda error, W, h: perturb_copies(error, W, h, copy=lambda W: W), "makes no copy"),
        (lambda error, W, h: perturb_copies(error, W, 1e-6), "given h"),
        (lambda error, W, h: (error(W + h) - error(W - h)) / 2 / h, "every weight at once"),
    ],
)
def test_measured_gradient_diagnoses_wrong_answer(answer, keywords):
    report = check["measured_gradient"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda weights, Y, T: propagate(weights, Y, Y[-1] - T),
        lambda weights, Y, T: tuple(G.tolist() for G in propagate(weights, Y, Y[-1] - T)),
    ],
)
def test_backward_accepts_right_answer(answer):
    report = check["backward"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda weights, Y, T: propagate(weights, Y, T - Y[-1]), "sign is flipped"),
        (lambda weights, Y, T: propagate(weights, Y, (Y[-1] - T) / len(T)), "mean"),
        (
            lambda weights, Y, T: propagate(weights, Y, (Y[-1] - T) * Y[-1] * (1 - Y[-1])),
            "cross-entropy cancels",
        ),
        (lambda weights, Y, T: propagate(weights, Y, Y[-1] - T, lambda y: y - y * y), "sigmoid's derivative"),
        (lambda weights, Y, T: propagate(weights, Y, Y[-1] - T, lambda y: np.cosh(y) ** -2), "tanh twice"),
        (lambda weights, Y, T: propagate(weights, Y, Y[-1] - T, np.ones_like), "lacks a factor"),
        (
            lambda weights, Y, T: propagate(weights, Y, Y[-1] - T, columns=slice(None)),
            "extra column, for the bias",
        ),
        (lambda weights, Y, T: propagate(weights, Y, Y[-1] - T)[::-1], "reverse order"),
    ],
)
def test_backward_diagnoses_wrong_answer(answer, keywords):
    report = check["backward"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message
