"""Verdicts on likely student answers to the exercises of lesson 6."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

from mlpcore.exercises.softmax import check


def compute_naive_softmax(Z):
    return np.exp(Z) / np.exp(Z).sum(axis=1)[:, None]


@pytest.mark.parametrize(
    "answer",
    [
        lambda Z: np.exp(log_softmax(Z, axis=1)),
        lambda Z: compute_naive_softmax(Z - Z.max(axis=1)[:, None]),
        lambda Z: np.apply_along_axis(softmax, 1, Z),
    ],
)
def test_stable_softmax_accepts_right_answer(answer):
    report = check["stable_softmax"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (compute_naive_softmax, "overflows"),
        (lambda Z: compute_naive_softmax(Z - np.max(Z)), "its own maximum"),
        (lambda Z: compute_naive_softmax(Z - Z[:, :1]), "far apart"),
        (lambda Z: compute_naive_softmax(Z - Z.min(axis=1)[:, None]), "far apart"),
        (lambda Z: compute_naive_softmax(Z - Z.max(axis=1)), "keepdims"),
        (lambda Z: compute_naive_softmax(Z.clip(-700, 700)), "clipped"),
        (lambda Z: softmax(Z), "whole array"),
        (lambda Z: softmax(Z, axis=0), "each column"),
    ],
)
def test_stable_softmax_diagnoses_wrong_answer(answer, expected):
    report = check["stable_softmax"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda y: y[:, None] * (np.eye(len(y)) - y),
        lambda y: [[a * ((c == k) - b) for k, b in enumerate(y)] for c, a in enumerate(y)],
    ],
)
def test_jacobian_accepts_right_answer(answer):
    report = check["jacobian"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda y: y * (np.eye(len(y)) - y), "same subscript"),
        (lambda y: np.diag(y) - y @ y.T, "single number"),
        (lambda y: np.diag(y - y**2), "only the case c = k"),
        (lambda y: np.identity(len(y)) - y[:, None] * y, "identity"),
        (lambda y: np.diag(y - y**2) - y[:, None] * y, "twice"),
        (lambda y: y[:, None] * (1 - y), "only on the diagonal"),
        (lambda y: np.outer(y, y) - np.diag(y), "sign"),
    ],
)
def test_jacobian_diagnoses_wrong_answer(answer, expected):
    report = check["jacobian"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda W, X, T: sum(np.outer(softmax(W @ x) - t, x) for x, t in zip(X, T)),
        lambda W, X, T: (softmax(W @ X.T, axis=0) - T.T) @ X,
    ],
)
def test_gradient_accepts_right_answer(answer):
    report = check["gradient"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda W, X, T: (T - softmax(X @ W.T, axis=1)).T @ X, "sign"),
        (lambda W, X, T: X.T @ (softmax(X @ W.T, axis=1) - T), "transposed"),
        (lambda W, X, T: (softmax(X @ W.T, axis=1) - T).T @ X / len(X), "mean"),
        (lambda W, X, T: (softmax(X @ W.T) - T).T @ X, "whole array"),
        (lambda W, X, T: (softmax(X @ W.T, axis=0) - T).T @ X, "across the examples"),
        (lambda W, X, T: (expit(X @ W.T) - T).T @ X, "separate sigmoids"),
    ],
)
def test_gradient_diagnoses_wrong_answer(answer, expected):
    report = check["gradient"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message
