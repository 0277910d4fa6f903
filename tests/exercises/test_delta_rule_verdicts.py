"""Verdicts on likely student answers to the exercises of lesson 4."""

import numpy as np
import pytest

from mlpcore.exercises.delta_rule import check
from mlpcore.explorers.delta_rule.descent import line_data


def run_epoch(W, X, T, rate, order):
    weights = W.copy()
    for x, t in zip(X[order], T[order]):
        weights += rate * (t - weights @ x)[:, None] * x
    return weights


def run_epoch_in_place(W, X, T, rate, order):
    W[:] = run_epoch(W, X, T, rate, order)
    return W


@pytest.mark.parametrize(
    "answer",
    [
        lambda W, X, T: sum(np.outer(W @ x - t, x) for x, t in zip(X, T)),
        lambda W, X, T: W @ X.T @ X - T.T @ X,
        lambda W, X, T: np.einsum("nk,ni->ki", X @ W.T - T, X),
    ],
)
def test_gradient_accepts_right_answer(answer):
    report = check["gradient"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda W, X, T: (T.T - W @ X.T) @ X, "sign"),
        (lambda W, X, T: X.T @ (X @ W.T - T), "transposed"),
        (lambda W, X, T: (W @ X.T - T.T) @ X / len(X), "mean"),
        (lambda W, X, T: 2 * (W @ X.T - T.T) @ X, "2 times"),
        (lambda W, X, T: (X[-1:] @ W.T - T[-1:]).T @ X[-1:], "one example"),
        (lambda W, X, T: X.dot(W.T) - T, "residual"),
        (lambda W, X, T: (X @ W - T).T @ X, "matrix product"),
    ],
)
def test_gradient_diagnoses_wrong_answer(answer, expected):
    report = check["gradient"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda X: 2 / max(np.linalg.eigvals(X.T @ X)),
        lambda X: 2 / np.linalg.eigh(X @ X.T)[0][-1],
        lambda X: 2 / np.linalg.svd(X)[1][0] ** 2,
        lambda X: min(2 / np.linalg.eigvalsh(X.T @ X)),
    ],
)
def test_largest_rate_accepts_right_answer(answer):
    report = check["largest_rate"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda X: 1 / np.linalg.norm(X, 2) ** 2, "half the limit"),
        (lambda X: 2 / np.linalg.eigvalsh(X.T @ X)[0], "smallest eigenvalue"),
        (lambda X: 2 / np.linalg.eig(X.T @ X)[0][0], "do not sort"),
        (lambda X: 2 / np.linalg.eig(X.T @ X)[0][-1], "do not sort"),
        (lambda X: max(np.linalg.eigvals(X.T @ X)), "2/λ"),
        (lambda X: 2 / np.sum(X**2), "trace"),
        (lambda X: 2 / np.linalg.svd(X)[1][0], "singular value"),
        (lambda X: 2 * len(X) / np.linalg.norm(X, 2) ** 2, "mean loss"),
    ],
)
def test_largest_rate_diagnoses_wrong_answer(answer, expected):
    report = check["largest_rate"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        run_epoch,
        lambda W, X, T, rate, order: run_epoch(W, X, T, rate, list(order)).tolist(),
    ],
)
def test_stochastic_epoch_accepts_right_answer(answer):
    report = check["stochastic_epoch"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (run_epoch_in_place, "in place"),
        (lambda W, X, T, rate, order: run_epoch(W, X, T, rate, sorted(order)), "given order"),
        (lambda W, X, T, rate, order: run_epoch(W, X, T, -rate, order), "wrong sign"),
        (lambda W, X, T, rate, order: run_epoch(W, X, T, rate, [order[0]]), "inside the loop"),
        (lambda W, X, T, rate, order: run_epoch(W, X, T, rate / len(order), order), "divided by N"),
        (
            lambda W, X, T, rate, order: W - rate * sum(np.outer(W @ X[n] - T[n], X[n]) for n in order),
            "batch descent",
        ),
    ],
)
def test_stochastic_epoch_diagnoses_wrong_answer(answer, expected):
    report = check["stochastic_epoch"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(("factor", "converges"), [(0.99, True), (1.01, False)])
def test_largest_rate_solution_is_divergence_threshold_on_lesson_data(factor, converges):
    X, T = line_data()
    W, rate = np.zeros((1, 2)), factor * check["largest_rate"].solution(X)
    for _ in range(1000):
        W = W - rate * check["gradient"].solution(W, X, T)
    assert np.allclose(W, np.linalg.lstsq(X, T)[0].T) == converges
