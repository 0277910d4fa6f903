"""Verdicts on likely student answers to the exercises of lesson 5."""

import math

import numpy as np
import pytest
from scipy.special import expit, xlogy

from mlpcore.exercises.sigmoid_and_cross_entropy import check


def compute_log_likelihoods(y, t):
    return t * np.log(y) + (1 - t) * np.log(1 - y)


@pytest.mark.parametrize(
    "answer",
    [
        lambda z: np.exp(-z) / (1 + np.exp(-z)) ** 2,
        lambda z: expit(z) * expit(-z),
        lambda z: (expit(z + 1e-5) - expit(z - 1e-5)) / 2e-5,
        lambda z: 0.25 / np.cosh(z / 2) ** 2,
    ],
)
def test_slope_accepts_right_answer(answer):
    report = check["slope"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda z: z - z**2, "z(1 − z)"),
        (lambda z: np.exp(-z) / (1 + np.exp(-z)), "second factor alone"),
        (lambda z: 1 / (1 + np.exp(-z)) ** 2, "y²"),
        (lambda z: expit(z) * (expit(z) - 1), "sign"),
        (lambda z: expit(z) * expit(1 - z), "sigmoid(1 − z)"),
        (lambda z: math.exp(z) / (1 + math.exp(z)) ** 2, "np.exp"),
    ],
)
def test_slope_diagnoses_wrong_answer(answer, expected):
    report = check["slope"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda z, t: sum(np.maximum(z, 0) - t * z + np.log1p(np.exp(-abs(z)))),
        lambda z, t: t @ np.logaddexp(0, -z) + (1 - t) @ np.logaddexp(0, z),
    ],
)
def test_cross_entropy_accepts_right_answer(answer):
    report = check["cross_entropy"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda z, t: -compute_log_likelihoods(expit(z), t).sum(), "log 0"),
        (lambda z, t: -sum(xlogy(t, expit(z)) + xlogy(1 - t, 1 - expit(z))), "log 0"),
        (lambda z, t: compute_log_likelihoods(expit(z), t).sum(), "sign"),
        (lambda z, t: -compute_log_likelihoods(expit(z), t).mean(), "mean"),
        (lambda z, t: -compute_log_likelihoods(expit(z).clip(1e-15, 1 - 1e-15), t).sum(), "caps the loss"),
        (
            lambda z, t: -sum(t * np.log(expit(z) + 1e-12) + (1 - t) * np.log(1 - expit(z) + 1e-12)),
            "caps the loss",
        ),
        (lambda z, t: sum(np.logaddexp(0, -a if b else a) for a, b in zip(z, t)), "between them"),
        (lambda z, t: sum(np.log1p(np.exp(z)) - t * z), "overflows"),
        (lambda z, t: np.mean(np.logaddexp(0, z) - t * z), "mean"),
        (lambda z, t: np.logaddexp(0, z) - t * z, "a single number"),
        (lambda z, t: -compute_log_likelihoods(z, t).sum(), "weighted sum"),
    ],
)
def test_cross_entropy_diagnoses_wrong_answer(answer, expected):
    report = check["cross_entropy"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda w, X, t: X.T @ (expit(X @ w) - t),
        lambda w, X, t: sum((expit(w @ x) - target) * x for x, target in zip(X, t)),
        lambda w, X, t: ((expit(X @ w) - t)[:, None] * X).sum(axis=0),
    ],
)
def test_gradient_accepts_right_answer(answer):
    report = check["gradient"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda w, X, t: X.T @ (t - expit(X @ w)), "sign"),
        (lambda w, X, t: X.T @ (expit(X @ w) - t) / len(t), "mean"),
        (lambda w, X, t: X.T @ (X @ w - t), "linear output"),
        (lambda w, X, t: X.T @ ((expit(X @ w) - t) * expit(X @ w) * expit(-X @ w)), "squared error"),
        (lambda w, X, t: X.T @ (expit(X @ w).round() - t), "thresholded"),
        (lambda w, X, t: np.sum(X * (expit(X @ w) - t), axis=0), "delta[:, None]"),
    ],
)
def test_gradient_diagnoses_wrong_answer(answer, expected):
    report = check["gradient"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message
