"""Verdicts on likely student answers, written independently of the registered mistakes."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler, scale

from mlpcore import fit
from mlpcore.data import digits
from mlpcore.exercises.training_methods import check
from mlpcore.optimizers import Adam, Descent, Momentum


def run_adam(gradients, rate, epsilon=1e-8, start=1, corrected="mv", power=0.5):
    m = v = 0
    for k, g in enumerate(gradients, start):
        m += (g - m) * 0.1
        v += (g * g - v) * 0.001
        m_hat = m / (1 - 0.9**k) if "m" in corrected else m
        v_hat = v / (1 - 0.999**k) if "v" in corrected else v
    return -rate * m_hat / (v_hat**power + epsilon)


@pytest.mark.parametrize(
    "answer",
    [
        lambda X, R: StandardScaler().fit(R).transform(X),
        lambda X, R: (X - R.mean(0)) / [s or 1 for s in R.std(0)],
        lambda X, R: np.where(R.std(0) > 0, (X - R.mean(0)) / R.std(0), 0),
    ],
)
def test_standardise_accepts_right_answer(answer):
    report = check["standardise"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda X, R: (X - R.mean(0)) / R.std(0), "constant in training"),
        (lambda X, R: (X - R.mean(0)) / (R.std(0) + 1e-8), "constant in training"),
        (lambda X, R: np.nan_to_num((X - R.mean(0)) / R.std(0)), "constant in training"),
        (lambda X, R: (X - R.mean(0)) / R.std(0, ddof=1), "ddof=1"),
        (lambda X, R: (X - R.mean(0)) / [s or 1 for s in R.std(0, ddof=1)], "ddof=1"),
        (lambda X, R: (X - R.mean(0)) / R.var(0), "variance"),
        (lambda X, R: (X - X.mean(0)) / X.std(0), "X itself"),
        (lambda X, R: scale(X), "X itself"),
        (lambda X, R: (X - R.mean()) / R.std(), "axis=0"),
        (lambda X, R: X - R.mean(0), "does not scale"),
        (lambda X, R: (X - R.min(0)) / (R.max(0) - R.min(0)), "min-max"),
    ],
)
def test_standardise_diagnoses_wrong_answer(answer, keywords):
    report = check["standardise"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda w, v, g, rate, mu: [w - rate * g + v * mu, v * mu - g * rate],
        lambda w, v, g, rate, mu: (w + (new := mu * v - rate * g), new),
    ],
)
def test_momentum_step_accepts_right_answer(answer):
    report = check["momentum_step"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda w, v, g, rate, mu: w - rate * g + mu * v, "only the weights"),
        (lambda w, v, g, rate, mu: (w - rate * g + mu * v, v), "returns the old move"),
        (lambda w, v, g, rate, mu: (w + v, mu * v - rate * g), "a step late"),
        (lambda w, v, g, rate, mu: (w - (new := mu * v + rate * g), new), "sign convention"),
        (lambda w, v, g, rate, mu: (w - rate * (new := mu * v + g), new), "PyTorch"),
        (lambda w, v, g, rate, mu: (w + (new := mu * v - (1 - mu) * rate * g), new), "1 − mu"),
        (lambda w, v, g, rate, mu: (w + (new := mu * (v - rate * g)), new), "gradient too"),
        (lambda w, v, g, rate, mu: (w + (new := mu * v + rate * g), new), "Subtract it"),
    ],
)
def test_momentum_step_diagnoses_wrong_answer(answer, keywords):
    report = check["momentum_step"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        run_adam,
        lambda G, rate: [run_adam(column, rate) for column in G.T],
    ],
)
def test_adam_move_accepts_right_answer(answer):
    report = check["adam_move"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda G, rate: run_adam(G, rate, epsilon=0), "Add 1e-8"),
        (lambda G, rate: run_adam(G, rate, corrected=""), "correction is missing"),
        (lambda G, rate: run_adam(G, rate, corrected="", epsilon=0), "correction is missing"),
        (lambda G, rate: run_adam(G, rate, corrected="m"), "Only m"),
        (lambda G, rate: run_adam(G, rate, start=0), "one too small"),
        (lambda G, rate: run_adam(G, rate, power=1), "square root"),
        (lambda G, rate: -run_adam(G, rate), "sign is flipped"),
        (lambda G, rate: run_adam(G[-1:], rate), "only the last gradient"),
    ],
)
def test_adam_move_diagnoses_wrong_answer(answer, keywords):
    report = check["adam_move"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda X: (scale(X), 2**-0.5, Adam(0.1)),
        lambda X: [scale(X), 1, Momentum(0.5)],
    ],
)
def test_rescue_accepts_right_answer(answer):
    report = check["rescue"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "keywords"),
    [
        (lambda X: (X, 30, Descent(0.001)), "inputs are far"),
        (lambda X: (X / 1000, 0.5, Descent(0.1)), "inputs are far"),
        (lambda X: (scale(X), 30, Adam(0.01)), "saturated"),
        (lambda X: (scale(X), 0, Adam(0.1)), "weights of 0"),
        (lambda X: (scale(X), 0.7, Adam(0.001)), "too slowly"),
        (lambda X: (scale(X), 0.7, Descent(100)), "lower the learning rate"),
        (lambda X: (scale(X), 0.7, Adam), "instance"),
        (lambda X: (scale(X), Adam(0.1)), "three values"),
    ],
)
def test_rescue_diagnoses_wrong_answer(answer, keywords):
    report = check["rescue"].check(answer)
    assert report.verdict == "not right yet"
    assert keywords in report.message


def test_standardise_solution_matches_scikit_learn_on_digits():
    training, test = digits().odd_and_even()
    standardise = check["standardise"].solution
    assert (training.X.std(axis=0) == 0).any()
    result = standardise(test.X, training.X)
    assert result == pytest.approx(StandardScaler().fit(training.X).transform(test.X))
    model = fit(standardise(training.X, training.X), training.labels, hidden=0, epochs=20)
    assert model.error_rate(result, test.labels) < 0.1


def test_standardise_solution_handles_constant_with_rounded_mean():
    training = np.full((3, 1), 0.1)
    assert training.std() > 0
    assert check["standardise"].solution(np.array([[0.6]]), training) == pytest.approx(0.5)
