"""Verdicts on likely student answers to the exercises of lesson 1."""

from itertools import product

import numpy as np
import pytest

from mlpcore.exercises.threshold_units import check
from mlpcore.thresholds import extend


def update_in_place(w, x, t):
    w += (t - (w @ x >= 0)) * x
    return w


@pytest.mark.parametrize(
    "answer",
    [
        lambda w, X: extend(X) @ w >= 0,
        lambda w, X: np.heaviside(X.dot(w[1:]) + w[0], 1),
        lambda w, X: np.where((X * w[1:]).sum(axis=1) < -w[0], 0, 1),
        lambda w, X: [1 if w[0] + sum(w[1:] * x) >= 0 else 0 for x in X],
    ],
)
def test_unit_output_accepts_right_answer(answer):
    report = check["unit_output"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda w, X: np.heaviside(extend(X) @ w, 0), "exactly 0"),
        (lambda w, X: np.sign(extend(X) @ w), "0 or 1"),
        (lambda w, X: X.dot(w) >= 0, "w[1:]"),
        (lambda w, X: int(extend(X) @ w >= 0), "astype"),
        (lambda w, X: 1 if extend(X) @ w > 0 else 0, "one condition"),
        (lambda w, X: extend(X) @ w, "weighted sum"),
        (lambda w, X: X.dot(w[1:]) - w[0] >= 0, "minus the threshold"),
        (lambda w, X: extend(X) @ w > 0.5, "0.5"),
    ],
)
def test_unit_output_diagnoses_wrong_answer(answer, expected):
    report = check["unit_output"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda: [1, -1, -1],
        lambda: np.array([0.7, -0.4, -0.4]),
        lambda: (0.3, -0.3, -0.1),
        lambda: [3, -2, -2],
    ],
)
def test_nand_weights_accepts_right_answer(answer):
    report = check["nand_weights"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda: [0.7, -0.3, -0.4], "exactly 0"),
        (lambda: [0.3, -0.1, -0.2], "exactly 0"),
        (lambda: [-2, 1, 1], "That is AND"),
        (lambda: [0, -1, -1], "larger bias"),
        (lambda: [-1, 1, 1], "That is OR"),
        (lambda: [1, -2, -1], "only one input"),
        (lambda: [-1, -1, 1.5], "y = 0 for input 00"),
        (lambda: [-1, -1], "3 numbers"),
    ],
)
def test_nand_weights_diagnoses_wrong_answer(answer, expected):
    report = check["nand_weights"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda d: [-d // 2] + [1] * d,
        lambda d: [-0.5] + [1 / d] * d,
        lambda d: np.r_[-(d + 1) / 2, np.ones(d)],
        lambda d: [-0.1 * (d + 1) / 2] + [0.1] * d,
        lambda d: [-(d + 1) / (2 * d)] + [1 / d] * d,
    ],
)
def test_majority_weights_accepts_right_answer(answer):
    report = check["majority_weights"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda d: [-1.5, 1, 1, 1], "right for d = 3"),
        (lambda d: [-2, 1, 1, 1], "d = 1"),
        (lambda d: [-(d // 2)] + [1] * d, "one short"),
        (lambda d: [-2] + [1] * d, "depend on d"),
        (lambda d: [d // 2 + 1] + [1] * d, "must be negative"),
        (lambda d: [0.5 - d] + [1] * d, "AND"),
        (lambda d: [-(d // 2) - 1.5] + [1] * d, "Raise the bias"),
        (lambda d: np.ones(d), "For d = 3"),
        (lambda d: [-0.6 * d] + [1] * d, "y = 0 for input 0001111"),
    ],
)
def test_majority_weights_diagnoses_wrong_answer(answer, expected):
    report = check["majority_weights"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda w, x, t: w + (t - np.heaviside(w @ x, 1)) * x,
        lambda w, x, t: w - ((np.dot(x, w) >= 0) - t) * x,
        lambda w, x, t: [a + (t - (sum(w * x) >= 0)) * b for a, b in zip(w, x)],
    ],
)
def test_perceptron_update_accepts_right_answer(answer):
    report = check["perceptron_update"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (update_in_place, "in place"),
        (lambda w, x, t: w + (t - np.heaviside(w @ x, 0)) * x, "exactly 0"),
        (lambda w, x, t: w if (1 if t else -1) * (w @ x) > 0 else w + (x if t else -x), "exactly 0"),
        (lambda w, x, t: w if (w @ x >= 0) == t else w + t * x, "never updates when t = 0"),
        (lambda w, x, t: w if (w @ x >= 0) == t else w + x, "both kinds"),
        (lambda w, x, t: w + x if t else w - x, "already right"),
        (lambda w, x, t: w + (t - (w @ x >= 0)) * x / 10, "learning rate"),
        (lambda w, x, t: w + (t - (w[0] + x @ w[1:] >= 0)) * x, "already starts"),
    ],
)
def test_perceptron_update_diagnoses_wrong_answer(answer, expected):
    report = check["perceptron_update"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


def test_nand_weights_verdict_matches_integer_arithmetic_for_slider_values():
    for w1, w2, offset in product(range(-9, 0, 2), range(-8, 0, 2), (-1, 0)):
        tenths = np.array([offset - w1 - w2, w1, w2])
        expected = tenths[0] + min(w1, w2) >= 0 > tenths.sum()
        assert bool(check["nand_weights"].check(lambda w=tenths / 10: w)) == expected
