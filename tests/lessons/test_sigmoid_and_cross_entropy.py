"""Lesson 5: the claims in its text."""

import numpy as np
import pytest
from scipy.special import expit, log_expit, logit
from scipy.stats import bernoulli, norm
from sklearn.linear_model import LogisticRegression

from mlpcore.exercises.sigmoid_and_cross_entropy import check
from mlpcore.explorers.sigmoid_and_cross_entropy import RACE_DATA, Outlier, Posterior, Race, _build_unit


def test_gradient_of_saturated_wrong_unit_matches_lesson_text():
    net = _build_unit((-10, 0))
    assert net.gradient([0], [1], "squared")[0][0, 0] == pytest.approx(-4.5e-5, abs=5e-7)
    assert net.gradient([0], [1], "cross_entropy")[0][0, 0] == pytest.approx(-0.99995, abs=5e-6)


def test_cross_entropy_minimum_equals_target_entropy():
    minimum_loss = min(_build_unit((z, 0)).error([0], [0.7], "cross_entropy") for z in np.linspace(0, 2, 201))
    assert round(minimum_loss, 4) == round(float(bernoulli(0.7).entropy()), 4) == 0.6109


def test_outlier_moves_only_linear_boundary():
    near, far = Outlier(far=3.0), Outlier()
    error_counts = [
        [((net(explorer.x)[:, 0] >= 0.5) != explorer.t).sum() for net in explorer.nets]
        for explorer in (near, far)
    ]
    assert error_counts == [[0, 0], [3, 0]]
    assert far.nets[1].weights[0] == pytest.approx(near.nets[1].weights[0], abs=1e-3)


def test_race_cross_entropy_converges_before_squared_error():
    race = Race(steps=1500)
    squared_counts, cross_entropy_counts = (np.array(counts) for counts in race.error_counts)
    assert squared_counts[60] > 50
    assert max(cross_entropy_counts[60], squared_counts[-1]) < 6
    oracle = LogisticRegression(alpha=1e-9, tol=1e-9).fit(RACE_DATA.X, RACE_DATA.codes)
    assert race.runs[1].path[-1] == pytest.approx([*oracle.intercept_, *oracle.coef_[0]], abs=0.1)
    assert all(counts[-1] < 8 for counts in Race(start=(0, 0), steps=2).error_counts)


def test_race_large_rate_overshoots_without_diverging():
    run = Race(rate=100, steps=300).runs[1]
    assert not run.stopped
    assert run.path[1][1] > 5 * run.path[-1][1] > 0


def test_race_uses_student_gradient():
    reference_gradient = check["gradient"].solution
    assert Race(gradient=reference_gradient).runs[1].path[-1] == pytest.approx(Race().runs[1].path[-1])
    losses = Race(gradient=lambda w, X, t: -reference_gradient(w, X, t)).runs[1].errors
    assert losses[-1] > losses[0]


def test_posterior_equal_variances_give_sigmoid():
    equal, unequal = Posterior(mean=2.0, prior=0.2), Posterior(spread=2.0)
    assert equal.net(equal.x_grid)[:, 0] == pytest.approx(equal.true_posterior)
    assert np.abs(unequal.net(unequal.x_grid)[:, 0] - unequal.true_posterior).max() > 0.3
    assert Posterior().bayes_error == pytest.approx(norm.cdf(-1), abs=1e-5)


def test_check_accepts_alternative_cross_entropy():
    def cross_entropy(z, t):
        return -(t * log_expit(z) + (1 - t) * log_expit(-z)).sum()

    assert check(cross_entropy)


def test_worked_examples_match_lesson_text():
    assert expit([-2, 2, np.log(3)]).round(2).tolist() == [0.12, 0.88, 0.75]
    assert _build_unit((0, 0)).gradient([2], [1], "squared")[0][0, 1] == -0.25
    losses = -bernoulli.logpmf([1, 0, 1], [0.9, 0.2, 0.001])
    assert losses.round(2).tolist() == [0.11, 0.22, 6.91]
    deltas = [_build_unit((logit(y), 0)).gradient([0], [1], "squared")[0][0, 0] for y in (0.001, 0.3, 0.9)]
    assert deltas == pytest.approx([-0.001, -0.147, -0.009], abs=1e-5)
