"""Synthetic data, public data, mixtures and splits."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.datasets import load_digits

from mlpcore import data


@pytest.mark.parametrize("generate_data", [data.blobs, data.xor, data.circles, data.moons, data.spirals])
def test_generated_data_is_balanced_and_seeded(generate_data):
    dataset = generate_data(101)
    assert dataset.X.shape == (101, 2)
    assert np.bincount(dataset.labels).tolist() == [51, 50]
    assert np.array_equal(dataset.X, generate_data(101).X)
    assert not np.array_equal(dataset.X, generate_data(101, seed=1).X)


def test_xor_without_noise_labels_differing_signs_as_one():
    noiseless = data.xor(noise=0)
    assert np.array_equal(noiseless.labels, noiseless.X.prod(axis=1) < 0)
    assert len(np.unique(noiseless.X.round(), axis=0)) == 4


def test_vowels_match_published_means():
    """Peterson and Barney's table II gives men's heed as 270 and 2290 Hz, and hod as 730 and 1090."""
    vowels = data.vowels()
    assert len(vowels) == 1520
    assert set(np.bincount(vowels.groups)[1:]) == {20}
    for word, means in {"heed": (270, 2290), "hod": (730, 1090)}.items():
        assert vowels.X[(vowels.groups <= 33) & (vowels.labels == word)].mean(axis=0) == pytest.approx(
            means, rel=0.02
        )


def test_split_keeps_groups_disjoint():
    for training, test in (data.vowels().split(0.3), data.vowels().odd_and_even()):
        assert len(training) + len(test) == 1520
        assert not set(training.groups) & set(test.groups)


def test_mixture_posterior_and_samples_match_scipy():
    means, covariances = [[0, 0], [2, 1], [-1, 2]], [[[1, 0.6], [0.6, 1]], [[2, 0], [0, 0.3]], np.eye(2)]
    mixture = data.Mixture(means, covariances, classes=[0, 1, 1], priors=[0.2, 0.8])
    sample = mixture.sample(50_000)
    p0, p1, p2 = (multivariate_normal(*component).pdf(sample.X) for component in zip(means, covariances))
    P = mixture.posterior(sample.X)
    np.testing.assert_allclose(P[:, 0], 0.2 * p0 / (0.2 * p0 + 0.4 * p1 + 0.4 * p2), atol=1e-12)
    np.testing.assert_allclose(np.cov(sample.X[sample.labels == 0].T), covariances[0], atol=0.05)
    assert mixture.bayes_error() == pytest.approx(np.mean(P.argmax(axis=1) != sample.labels), abs=0.005)


def test_mixture_matches_closed_form_error_and_distant_posterior():
    assert data.Mixture([-1, 1]).bayes_error() == pytest.approx(norm.cdf(-1), abs=1e-6)
    assert data.Mixture([-1, 1]).posterior([1e4]).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda: data.Mixture([-1, 1], priors=[0.5, 0.6]), "sum to one"),
        (lambda: data.Mixture([-1, 1], 0), "positive"),
        (lambda: data.vowels(["F4"]), "'F0', 'F1'"),
        (lambda: data.vowels().against_rest("hut"), "'hud'"),
        (lambda: data.moons().split(1), "between 0 and 1"),
        (lambda: data.moons(0), "1 or more"),
    ],
)
def test_data_functions_reject_invalid_arguments(invalid_call, message):
    with pytest.raises(ValueError, match=message):
        invalid_call()


def test_digits_match_scikit_learn():
    X, labels = load_digits(return_X_y=True)
    assert np.array_equal(data.digits().X, X)
    assert np.array_equal(data.digits().labels, labels)
