"""Verdicts on likely student answers, written independently of the registered mistakes."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.preprocessing import normalize

from mlpcore.exercises.changing_priors import check


def compute_class_error_rates(answers, labels):
    return np.bincount(labels, answers != labels) / np.bincount(labels)


def add_at(W, index, change):
    W[index] += change
    return W


def assign_at(W, index, values):
    W[index] = values
    return W


@pytest.mark.parametrize(
    "answer",
    [
        lambda Y, old, new: normalize(Y * (new / old), "l1"),
        lambda Y, old, new: [y * new / old / (y @ (new / old)) for y in Y],
    ],
)
def test_new_posteriors_accepts_right_answer(answer):
    report = check["new_posteriors"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda Y, old, new: Y * new / old, "do not sum to one"),
        (lambda Y, old, new: Y * new, "only multiplies"),
        (lambda Y, old, new: normalize(Y * new, "l1"), "only multiplies"),
        (lambda Y, old, new: Y * old / new / (Y * old / new).sum(1)[:, None], "swapped"),
        (lambda Y, old, new: Y * new / old / (Y * new / old).sum(), "whole array"),
        (lambda Y, old, new: Y * new / old / (Y * new / old).sum(axis=1), "keepdims"),
        (lambda Y, old, new: softmax(Y * new / old, axis=1), "softmax"),
    ],
)
def test_new_posteriors_diagnoses_wrong_answer(answer, keywords):
    report = check["new_posteriors"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda answers, labels, priors: compute_class_error_rates(answers, labels) @ priors,
        lambda answers, labels, priors: np.average(
            answers != labels, weights=(priors / np.bincount(labels))[labels]
        ),
    ],
)
def test_error_under_accepts_right_answer(answer):
    report = check["error_under"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda answers, labels, priors: (answers != labels).mean(), "test set's own priors"),
        (
            lambda answers, labels, priors: (1 - compute_class_error_rates(answers, labels)) @ priors,
            "accuracy",
        ),
        (
            lambda answers, labels, priors: np.mean(compute_class_error_rates(answers, labels) * priors),
            "take the sum",
        ),
        (lambda answers, labels, priors: compute_class_error_rates(answers, labels).mean(), "same weight"),
        (lambda answers, labels, priors: np.bincount(labels, answers != labels) @ priors, "error count"),
        (
            lambda answers, labels, priors: compute_class_error_rates(labels, answers) @ priors,
            "group by labels",
        ),
        (
            lambda answers, labels, priors: sum(
                (compute_class_error_rates(answers, labels) * priors)[list(set(answers))]
            ),
            "never answered",
        ),
    ],
)
def test_error_under_diagnoses_wrong_answer(answer, keywords):
    report = check["error_under"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda W, old, new: add_at(W.copy(), np.s_[:, 0], np.log(new) - np.log(old)),
        lambda W, old, new: np.c_[W[:, 0] + np.log(new / old / np.sum(new / old)), W[:, 1:]],
    ],
)
def test_corrected_layer_accepts_right_answer(answer):
    report = check["corrected_layer"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda W, old, new: add_at(W.copy(), 0, np.log(new / old)), "W[:, 0], not W[0]"),
        (lambda W, old, new: assign_at(W.copy(), 0, W[0] + np.log(new) - np.log(old)), "W[:, 0], not W[0]"),
        (lambda W, old, new: add_at(W, np.s_[:, 0], np.log(new / old)), "modifies its argument W"),
        (lambda W, old, new: add_at(W.copy(), np.s_[:, -1], np.log(new / old)), "last column"),
        (lambda W, old, new: add_at(W.copy(), np.s_[:, 0], new / old), "ratio itself"),
        (lambda W, old, new: add_at(W.copy(), np.s_[:, 0], np.log(old / new)), "inverted"),
        (lambda W, old, new: assign_at(W.copy(), np.s_[:, 0], np.log(new / old)), "overwrites"),
        (lambda W, old, new: W + np.log(new) - np.log(old), "along every row"),
    ],
)
def test_corrected_layer_diagnoses_wrong_answer(answer, keywords):
    report = check["corrected_layer"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message
