"""Verdicts on likely student answers to the exercises of lesson 2."""

import numpy as np
import pytest

from mlpcore.exercises.xor import check

AND_NOR = [[-2, 1, 1], [0, -1, -1]]
COUNTERS = [[-1, 1, 1, 1], [-2, 1, 1, 1], [-3, 1, 1, 1]]


def build_detectors(X, t, margin=0, zero_weight=-1, output_bias=-1):
    W1 = [[margin - sum(x), *np.where(x, 1, zero_weight)] for x in X[t == 1]]
    return W1, [[output_bias] + [1] * len(W1)]


@pytest.mark.parametrize(
    "answer",
    [
        lambda: (AND_NOR, [[-1, 1, 1]]),
        lambda: [np.array(AND_NOR), np.array([[-0.5, 1, 1]])],
        lambda: ([[-1, 1, -1], [-1, -1, 1]], [[0, -1, -1]]),
        lambda: ([[-0.8, 0.1, 0.7], [0.5, -1, -1]], [[-0.5, 1, 1]]),  # z = 0 at 11, up to rounding
    ],
)
def test_xnor_accepts_right_answer(answer):
    report = check["xnor"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda: (AND_NOR, [[-2, 1, 1]]), "0 at every corner"),
        (lambda: (AND_NOR, [[0, 1, 1]]), "1 at every corner"),
        (lambda: (AND_NOR, [[0.5, -1, -1]]), "That is XOR"),
        (lambda: (AND_NOR, [[-1, 1, -1]]), "which is AND"),
        (lambda: (AND_NOR, [-1, 1, 1]), "one row"),
        (lambda: ([[1, 1], [-1, -1]], [[-1, 1, 1]]), "the bias"),
    ],
)
def test_xnor_diagnoses_wrong_answer(answer, expected):
    report = check["xnor"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda: (COUNTERS, [[-1, 1, -1, 1]]),
        lambda: (COUNTERS, [[-0.5, 1, -2, 4]]),
        lambda: (np.array(COUNTERS) * 0.7, [[-0.1, 0.1, -0.1, 0.1]]),
    ],
)
def test_parity_accepts_right_answer(answer):
    report = check["parity"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda: (COUNTERS, [[-1, 1, -2, 1]]), "0 for 111"),
        (lambda: (COUNTERS, [[-1, 1, 1, 1]]), "which is OR"),
        (lambda: (COUNTERS, [[0, -1, 1, -1]]), "even number"),
        (lambda: (COUNTERS, [[-1.5, 1, -1, 1]]), "0 at every corner"),
        (lambda: (COUNTERS, [[-3, 1, 1, 1]]), "which is AND"),
        (lambda: (COUNTERS, [[1, -1, 1]]), "(1, 4)"),
    ],
)
def test_parity_diagnoses_wrong_answer(answer, expected):
    report = check["parity"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        build_detectors,
        lambda X, t: build_detectors(X, t, margin=0.5, zero_weight=-9),
        lambda X, t: (0.1 * np.array(build_detectors(X, t)[0]), [[-1] + [1] * t.sum()]),
    ],
)
def test_any_function_accepts_right_answer(answer):
    report = check["any_function"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda X, t: build_detectors(X, t, zero_weight=0), "extra ones"),
        (lambda X, t: build_detectors(X, t, margin=1), "differ in one input"),
        (lambda X, t: build_detectors(X, t, margin=-0.5), "0 at every corner"),
        (lambda X, t: build_detectors(X, t, output_bias=-t.sum()), "not an AND"),
        (lambda X, t: build_detectors(X, np.ones_like(t)), "1 at every corner"),
        (lambda X, t: ([[-0.5, 1, 1], [1.5, -1, -1]], [[-1.5, 1, 1]]), "d = 1"),
    ],
)
def test_any_function_diagnoses_wrong_answer(answer, expected):
    report = check["any_function"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message
