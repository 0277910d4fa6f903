"""Verdicts on likely student answers, written independently of the registered mistakes."""

import numpy as np
import pytest
from scipy.stats import norm

from mlpcore.exercises.outputs_as_posteriors import check


def apply_bayes(x, means, spreads, prior, pdf=norm.pdf):
    joint = [pdf(x, means[k], spreads[k]) * (1 - prior, prior)[k] for k in (0, 1)]
    return joint[1] / sum(joint)


def average_groups(y, t, group, numbers):
    return [[values[group == g].sum() / (group == g).sum() for g in numbers] for values in (y, t)]


def reject_rows(answers, mask):
    answers[mask] = -1
    return answers


@pytest.mark.parametrize(
    "answer",
    [
        apply_bayes,
        lambda x, means, spreads, prior: [apply_bayes(value, means, spreads, prior) for value in x],
    ],
)
def test_posterior_accepts_right_answer(answer):
    report = check["posterior"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda x, means, spreads, prior: apply_bayes(x, means, np.sqrt(spreads), prior), "as variances"),
        (
            lambda x, means, spreads, prior: apply_bayes(x, means, np.square(spreads), prior),
            "s² as the standard deviation",
        ),
        (
            lambda x, means, spreads, prior: apply_bayes(
                x, means, spreads, prior, lambda x, m, s: np.exp(-((x - m) ** 2) / (2 * s)) / s
            ),
            "needs the variance",
        ),
        (
            lambda x, means, spreads, prior: apply_bayes(
                x, means, spreads, prior, lambda x, m, s: norm.pdf((x - m) / s)
            ),
            "1/s is missing",
        ),
        (
            lambda x, means, spreads, prior: apply_bayes(
                x, means, spreads, prior, lambda x, m, s: np.exp(-(((x - m) / s) ** 2)) / s
            ),
            "½",
        ),
        (lambda x, means, spreads, prior: apply_bayes(x, means, spreads, 0.5), "priors are left out"),
        (lambda x, means, spreads, prior: apply_bayes(x, means, spreads, 1 - prior), "swapped"),
        (lambda x, means, spreads, prior: prior * norm.pdf(x, means[1], spreads[1]), "joint density"),
    ],
)
def test_posterior_diagnoses_wrong_answer(answer, keywords):
    report = check["posterior"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda y, t, m: np.mean([0.5 * (y - m) ** 2, 0.5 * (t - m) ** 2, (m - y) * (t - m)], axis=1),
        lambda y, t, m: [
            v @ w / len(y) for v, w in ((y - m, (y - m) / 2), (m - t, (m - t) / 2), (y - m, m - t))
        ],
    ],
)
def test_split_error_accepts_right_answer(answer):
    report = check["split_error"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda y, t, m: np.mean([(y - m) ** 2, (m - t) ** 2, (y - m) * (m - t)], axis=1), "lack their ½"),
        (lambda y, t, m: np.mean([(y - m) ** 2, (m - t) ** 2, (y - m) * (m - t)], axis=1) / 2, "no ½"),
        (lambda y, t, m: np.mean([(y - m) ** 2, (m - t) ** 2, 2 * (y - m) * (t - m)], axis=1) / 2, "sign"),
        (lambda y, t, m: np.sum([(y - m) ** 2, (m - t) ** 2, 2 * (y - m) * (m - t)], axis=1) / 2, "sums"),
        (
            lambda y, t, m: np.mean([(y - m) ** 2, 2 * (y - m) * (m - t), (m - t) ** 2], axis=1) / 2,
            "cross term is second",
        ),
        (
            lambda y, t, m: np.mean([(y - m) ** 2, m - m * m, 2 * (y - m) * (m - t)], axis=1) / 2,
            "expectation",
        ),
        (lambda y, t, m: [0.5 * (y - m) ** 2, 0.5 * (m - t) ** 2, (y - m) * (m - t)], "each example"),
    ],
)
def test_split_error_diagnoses_wrong_answer(answer, keywords):
    report = check["split_error"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda y, t, group: average_groups(y, t, group, sorted(set(group))),
        lambda y, t, group: average_groups(y, t == 1, group, np.flatnonzero(np.bincount(group))),
    ],
)
def test_reliability_accepts_right_answer(answer):
    report = check["reliability"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda y, t, group: [np.bincount(group, v) / np.bincount(group) for v in (y, t)], "does not occur"),
        (lambda y, t, group: average_groups(y, t, group, range(len(set(group)))), "none missing"),
        (lambda y, t, group: average_groups(y, t, group, set(group)), "rising order"),
        (lambda y, t, group: average_groups(t, y, group, np.unique(group)), "swapped"),
        (lambda y, t, group: average_groups(y, y >= 0.5, group, np.unique(group)), "outputs above 0.5"),
        (
            lambda y, t, group: [(y[group == g].mean(), t[group == g].mean()) for g in np.unique(group)],
            "pair for each group",
        ),
    ],
)
def test_reliability_diagnoses_wrong_answer(answer, keywords):
    report = check["reliability"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda P, cost, r: reject_rows((P @ cost).argmin(1), (P @ cost).min(1) > r),
        lambda P, cost, r: [-1 if r < min(cost.T @ p) else np.argmin(cost.T @ p) for p in P],
    ],
)
def test_decide_accepts_right_answer(answer):
    report = check["decide"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda P, cost, r: np.where((P @ cost).min(1) < r, (P @ cost).argmin(1), -1), "strictly cheaper"),
        (
            lambda P, cost, r: reject_rows((P @ cost).argmin(1), P.max(axis=1) < 1 - r),
            "largest posterior is below 1 − reject",
        ),
        (
            lambda P, cost, r: reject_rows((P @ cost).argmin(1), P.max(axis=1) <= 1 - r),
            "largest posterior is below 1 − reject",
        ),
        (lambda P, cost, r: reject_rows(P.argmax(1), P.max(1) < 1 - r), "ignores cost"),
        (lambda P, cost, r: (P @ cost).argmin(1), "rejects no row"),
        (lambda P, cost, r: reject_rows((P @ cost).argmin(1), (P @ cost).max(1) > r), "min, not max"),
        (lambda P, cost, r: reject_rows((P @ cost).argmax(1), (P @ cost).min(1) > r), "argmin, not argmax"),
        (lambda P, cost, r: reject_rows((cost @ P.T).argmin(0), (cost @ P.T).min(0) >= r), "transposed"),
        (lambda P, cost, r: np.c_[P @ cost, np.full(len(P), r)].argmin(1), "should get −1"),
    ],
)
def test_decide_diagnoses_wrong_answer(answer, keywords):
    report = check["decide"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message
