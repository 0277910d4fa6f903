"""Lesson 11: its mathematics, its explorers, and the claims in its prose."""

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix

from mlpcore.activations import sigmoid
from mlpcore.bayes import decompose
from mlpcore.data import islands
from mlpcore.exercises.outputs_as_posteriors import check
from mlpcore.explorers.outputs_as_posteriors import (
    ConditionalMean,
    Costs,
    InThePlane,
    Limit,
    OnALine,
    Rejection,
    Reliability,
    Strips,
)
from mlpcore.explorers.outputs_as_posteriors._common import (
    PosteriorGrid,
    create_line_mixture,
    find_out_of_range_segments,
)
from mlpcore.explorers.outputs_as_posteriors._proof import STRIP_EDGES, compute_expected_losses

SOFTMAX = "softmax, cross-entropy"


def compute_joint_densities(x):
    """Return p(x, t) of the line mixture for t = 0 and 1, computed independently with scipy."""
    pdf = stats.norm.pdf
    return (pdf(x, -1.8, 0.4) + pdf(x, 0.6, 0.45)) / 4, (pdf(x, -0.6, 0.6) + pdf(x, 1.8, 0.55)) / 4


def compute_grid_output(explorer):
    return explorer._compute_output(explorer._grid.X)


def compute_deviations(explorer):
    return explorer._grid.compute_mean_deviations(compute_grid_output(explorer))


def decompose_error(explorer):
    return explorer._grid.decompose_expected_error(compute_grid_output(explorer))


def test_grid_posterior_matches_bayes_rule():
    grid = PosteriorGrid(create_line_mixture(), 5.5, 221)
    p0, p1 = compute_joint_densities(grid.ticks)
    assert grid.posterior == pytest.approx(p1 / (p0 + p1))
    assert grid.density == pytest.approx(p0 + p1)
    assert grid.posterior[0] > 0.99 and grid.mass[grid.is_low_density].sum() < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_expected_decomposition_sums_to_integrated_error(seed):
    offset, amplitude, slope = np.random.default_rng(seed).normal(size=3)
    x = np.linspace(-8, 8, 4001)
    y = offset + amplitude * np.tanh(slope * x)
    p0, p1 = compute_joint_densities(x)
    expected = integrate.simpson((p0 * y**2 + p1 * (y - 1) ** 2) / 2, x=x)
    grid = PosteriorGrid(create_line_mixture(), 5.5, 221)
    actual = grid.decompose_expected_error(offset + amplitude * np.tanh(slope * grid.ticks))
    assert actual.removable + actual.irreducible == pytest.approx(expected, rel=1e-6)
    assert actual.total == pytest.approx(expected, rel=1e-6) and abs(actual.cross) < 1e-12
    assert actual.irreducible == pytest.approx(0.0624, abs=5e-5)


def test_out_of_range_segments_reach_exact_crossings():
    segments = find_out_of_range_segments(np.arange(4.0), np.array([0.5, -0.5, 0.5, 1.5]))
    expected = [[(0.5, 0), (1, -0.5)], [(1, -0.5), (1.5, 0)], [(2.5, 1), (3, 1.5)]]
    assert segments == pytest.approx(np.array(expected))


def test_coarse_plane_grid_matches_fine_quadrature():
    explorer = InThePlane(examples=1000)
    X, mass = islands().create_quadrature_grid()
    y = explorer._compute_output(X)
    expected = (mass[:, 0] @ y**2 + mass[:, 1] @ (y - 1) ** 2) / 2
    assert decompose_error(explorer).total == pytest.approx(expected, abs=1e-4)


def test_sample_cross_term_scales_as_inverse_square_root_of_n():
    mixture = create_line_mixture()

    def compute_rms_cross_term(example_count):
        samples = [mixture.sample(example_count, seed) for seed in range(60)]
        terms = [
            decompose(sigmoid(data.X), data.labels, mixture.posterior(data.X)[:, 1]).cross for data in samples
        ]
        return np.sqrt(np.mean(np.square(terms)))

    assert 7 < compute_rms_cross_term(50) / compute_rms_cross_term(5000) < 14


def test_mean_error_on_large_sample_approaches_expectation():
    explorer = Limit(examples=10_000)
    mean_errors = np.array(explorer.cumulative_errors)[:, -1] / 10_000
    assert mean_errors == pytest.approx(explorer.expected_error, abs=0.004)


@pytest.mark.parametrize("m", [0.05, 0.3, 0.62, 0.9])
def test_expected_losses_are_minimal_at_mean_or_median(m):
    y = np.linspace(0.01, 0.99, 99)
    squared, cross_entropy, absolute = compute_expected_losses(y, m).values()
    assert y[[squared.argmin(), cross_entropy.argmin()]] == pytest.approx(m)
    assert squared.min() == pytest.approx(stats.bernoulli(m).var() / 2)
    assert cross_entropy.min() == pytest.approx(stats.bernoulli(m).entropy())
    assert y[absolute.argmin()] == pytest.approx(stats.bernoulli(m).median(), abs=0.011)


def test_strip_means_match_binned_statistic_and_posterior():
    explorer = Strips(examples=10_000)
    means = stats.binned_statistic(explorer.data.X[:, 0], explorer.data.labels, bins=STRIP_EDGES).statistic
    assert explorer.positive_counts / explorer.example_counts == pytest.approx(means)
    p0, p1 = compute_joint_densities(STRIP_EDGES[1:] - 0.125)
    assert np.abs(means - p1 / (p0 + p1)).mean() < 0.02


@pytest.mark.slow
def test_deviation_falls_with_sample_size_except_at_low_density():
    (small, _), (medium, _), (large, low_density) = (
        np.mean([compute_deviations(OnALine(examples=count, seed=seed)) for seed in range(4)], axis=0)
        for count in (100, 1000, 10_000)
    )
    assert 2 < small / medium < 5 and 2 < medium / large < 5
    assert large == pytest.approx(0.01, abs=0.003) and low_density > 0.15


@pytest.mark.parametrize("explorer_class", [OnALine, InThePlane])
@pytest.mark.slow
def test_deviation_grows_when_any_condition_is_violated(explorer_class):
    baseline = explorer_class()
    irreducible = decompose_error(baseline).irreducible
    overfitted = explorer_class(examples=100)
    for explorer in (overfitted, explorer_class(units=1), explorer_class(epochs=3)):
        assert compute_deviations(explorer)[0] > 5 * compute_deviations(baseline)[0]
        assert decompose_error(explorer).irreducible == irreducible
    training = overfitted.training_decomposition
    assert training.cross < 0 and training.total < min(training.irreducible, irreducible)


@pytest.mark.slow
def test_deviation_with_two_units_depends_on_seed():
    deviations = [compute_deviations(OnALine(units=2, seed=seed))[0] for seed in range(4)]
    assert max(deviations) / min(deviations) == pytest.approx(3, abs=0.5)


@pytest.mark.slow
def test_outputs_leave_unit_interval_only_when_linear():
    linear = InThePlane()
    y = compute_grid_output(linear)
    linear_deviation, low_density_deviation = compute_deviations(linear)
    assert y.min() < 0 and y.max() > 1
    assert linear._grid.mass @ ((y < 0) | (y > 1)) == pytest.approx(1 / 7, abs=0.04)
    assert low_density_deviation > 4 * linear_deviation

    softmax = InThePlane(outputs=SOFTMAX)
    y = compute_grid_output(softmax)
    assert 0 <= y.min() <= y.max() <= 1 and compute_deviations(softmax)[0] < linear_deviation
    assert compute_deviations(InThePlane(outputs=SOFTMAX, examples=100))[0] > 0.15


@pytest.mark.parametrize("share", [0.3, 0.5, 0.8])
def test_regression_on_bimodal_target_fits_conditional_mean(share):
    explorer = ConditionalMean(share=share)
    x = np.linspace(0.8, 1.8, 20)
    y = explorer.regressor(x)[:, 0]
    assert np.abs(y - explorer._compute_conditional_mean(x)).mean() < 0.1
    assert np.abs(y[:, None] - explorer._compute_branch_means(x)).min() > 0.3


def test_reliability_with_default_decay_is_calibrated():
    explorer = Reliability()
    assert not set(explorer.test.groups) & set(explorer.training.groups)
    assert np.abs(np.diff(explorer.test_curve)).max() < 0.08 and 0.21 < explorer.error_rate < 0.26
    y = explorer.model.predict_proba(explorer.test.X).ravel()
    t = np.eye(10)[explorer.test.codes].ravel()
    frequencies, mean_outputs = calibration_curve(t, y, n_bins=5, strategy="uniform")
    assert np.allclose(check["reliability"].solution(y, t, (5 * y).astype(int)), [mean_outputs, frequencies])


def test_reliability_without_decay_is_overconfident():
    explorer = Reliability(units=32, decay=0)
    assert explorer.test_curve[-2] == pytest.approx([0.9, 0.7], abs=0.07)
    assert explorer.training_curve[-2, 1] > 0.82


def test_reliability_with_strong_decay_is_underconfident():
    mean_output, frequency = Reliability(decay=10).test_curve[4]
    assert frequency > mean_output + 0.1


def test_reliability_with_incorrect_function_plots_its_result():
    expected = Reliability(units=0).test_curve[:, ::-1]
    explorer = Reliability(
        units=0, reliability=lambda y, t, group: check["reliability"].solution(t, y, group)
    )
    assert explorer.test_curve == pytest.approx(expected)


def test_cost_sensitive_threshold_raises_error_count_and_lowers_cost():
    explorer = Costs()
    *default_counts, default_cost = explorer._evaluate_threshold(0.5)
    *optimal_counts, optimal_cost = explorer._evaluate_threshold(0.1)
    (_, false_positives), (false_negatives, _) = confusion_matrix(
        explorer.test.labels == "hud", explorer.y > 0.1
    )
    assert optimal_counts == [false_negatives, false_positives]
    assert optimal_cost == 9 * false_negatives + false_positives
    assert sum(optimal_counts) / sum(default_counts) == pytest.approx(2, abs=0.3)
    assert optimal_cost / default_cost == pytest.approx(2 / 3, abs=0.08)


def test_rejection_lowers_error_rate_as_outputs_predict():
    explorer = Rejection()
    assert explorer._evaluate_threshold(0)[:2] == pytest.approx((0, 0.23), abs=0.01)
    assert explorer._evaluate_threshold(0.7)[:2] == pytest.approx((1 / 3, 0.14), abs=0.015)
    _, actual, predicted = explorer.tradeoff_percentages.T
    assert np.mean(actual - predicted) > 0 and np.abs(actual - predicted).max() < 5
    confidences, _ = explorer.draft_map
    assert confidences[-1, -1] > 0.95


def test_check_accepts_alternative_solutions():
    def posterior(x, means, spreads, prior):
        log_p0, log_p1 = (stats.norm.logpdf(x, *parameters) for parameters in zip(means, spreads))
        return sigmoid(log_p1 - log_p0 + np.log(prior / (1 - prior)))

    def split_error(y, t, m):
        return list(decompose(y, t, m)[1:])

    def reliability(y, t, group):
        counts = np.bincount(group)
        return [np.bincount(group, values)[counts > 0] / counts[counts > 0] for values in (y, t)]

    def decide(P, cost, reject):
        choices = np.column_stack([P @ cost, np.full(len(P), reject)]).argmin(axis=1)
        return np.where(choices == len(cost), -1, choices)

    for solution in (posterior, split_error, reliability, decide):
        assert check(solution).verdict == "right"
