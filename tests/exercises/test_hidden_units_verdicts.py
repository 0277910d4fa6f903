"""Verdicts on likely student answers, written independently of the registered mistakes."""

from collections import Counter

import numpy as np
import pytest

from mlpcore import fit
from mlpcore.exercises.hidden_units import check


def decay_weights(W, G, rate, factor):
    result = W - rate * G
    result[:, 1:] -= factor * W[:, 1:]
    return result


ERROR_RATE_CACHE = {}


def measure_error_rate(training, evaluation, width):
    key = training.X.tobytes(), evaluation.X.tobytes(), width
    if key not in ERROR_RATE_CACHE:
        model = fit(training.X, training.labels, hidden=width)
        ERROR_RATE_CACHE[key] = np.mean(model.predict(evaluation.X) != evaluation.labels)
    return ERROR_RATE_CACHE[key]


@pytest.mark.parametrize(
    "answer",
    [
        lambda training, test: 1 - np.mean(test == Counter(training).most_common(1)[0][0]),
        lambda training, test: sum(test != max(set(training), key=list(training).count)) / len(test),
    ],
)
def test_baseline_error_accepts_right_answer(answer):
    report = check["baseline_error"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda training, test: 1 - np.bincount(test).max() / len(test), "class of the test set"),
        (lambda training, test: 1 - np.bincount(training).max() / len(training), "on the training set"),
        (lambda training, test: np.mean(test == np.bincount(training).argmax()), "accuracy"),
        (lambda training, test: np.sum(test != np.bincount(training).argmax()), "number of errors"),
        (lambda training, test: np.mean(test != np.bincount(training).max()), "argmax"),
        (lambda training, test: np.mean(test != max(training)), "highest class number"),
        (
            lambda training, test: np.mean(test != np.argmax(np.unique_counts(np.sort(training)).counts)),
            "index",
        ),
        (lambda training, test: 100 * np.mean(test != np.bincount(training).argmax()), "100 times"),
    ],
)
def test_baseline_error_diagnoses_wrong_answer(answer, keywords):
    report = check["baseline_error"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda W, G, rate, decay: decay_weights(W, G, rate, rate * decay),
        lambda W, G, rate, decay: np.c_[W[:, 0], (1 - rate * decay) * W[:, 1:]] - rate * G,
    ],
)
def test_decay_step_accepts_right_answer(answer):
    report = check["decay_step"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda W, G, rate, decay: decay_weights(W, G, rate, rate * decay / 2), "half"),
        (lambda W, G, rate, decay: decay_weights(W, G, rate, 2 * rate * decay), "twice"),
        (lambda W, G, rate, decay: decay_weights(W, G, rate, decay), "learning rate"),
        (lambda W, G, rate, decay: decay_weights(W, G, rate, -rate * decay), "sign"),
        (lambda W, G, rate, decay: (1 - rate * decay) * W - rate * G, "biases decay too"),
        (
            lambda W, G, rate, decay: np.c_[W[:, 0], ((1 - rate * decay) * W - rate * G)[:, 1:]],
            "biases do not change",
        ),
        (
            lambda W, G, rate, decay: (W - rate * G) * np.r_[1, [1 - rate * decay] * (W.shape[1] - 1)],
            "after the gradient step",
        ),
    ],
)
def test_decay_step_diagnoses_wrong_answer(answer, keywords):
    report = check["decay_step"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda A, B, widths: min(sorted(widths), key=lambda h: measure_error_rate(A, B, h)),
        lambda A, B, widths: max(widths, key=lambda h: (1 - measure_error_rate(A, B, h), -h)),
    ],
)
def test_choose_width_accepts_right_answer(answer):
    report = check["choose_width"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda A, B, widths: min(widths, key=lambda h: measure_error_rate(A, B, h)), "first in the list"),
        (
            lambda A, B, widths: min(widths[::-1], key=lambda h: measure_error_rate(A, B, h)),
            "last in the list",
        ),
        (lambda A, B, widths: max((1 - measure_error_rate(A, B, h), h) for h in widths)[1], "widest"),
        (lambda A, B, widths: max(widths, key=lambda h: measure_error_rate(A, B, h)), "min, not max"),
        (lambda A, B, widths: max((measure_error_rate(A, B, h), h) for h in widths)[1], "min, not max"),
        (lambda A, B, widths: min(widths, key=lambda h: measure_error_rate(A, A, h)), "training error rate"),
        (lambda A, B, widths: min(sorted(widths), key=lambda h: measure_error_rate(A, B, 8)), "hidden=width"),
        (lambda A, B, widths: sorted(widths)[-1], "widest in every case"),
        (lambda A, B, widths: np.argmin([measure_error_rate(A, B, h) for h in widths]), "index"),
    ],
)
def test_choose_width_diagnoses_wrong_answer(answer, keywords):
    report = check["choose_width"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message
