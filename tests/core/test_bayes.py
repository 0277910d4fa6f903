"""The error decomposition and the correction for priors."""

import numpy as np
import pytest
from scipy.stats import norm

from mlpcore.bayes import correct_priors, decompose


@pytest.mark.parametrize("seed", range(5))
def test_decompose_with_gaussian_noise_matches_closed_form(seed):
    rng = np.random.default_rng(seed)
    mean = rng.normal(size=(20_000, 2))
    terms = decompose(mean + 0.3, mean + rng.normal(0, 0.5, mean.shape), mean)
    assert terms.total == pytest.approx(sum(terms[1:]))
    assert terms[1:] == pytest.approx((0.3**2, 0.5**2, 0), abs=0.006)


@pytest.mark.parametrize("seed", range(5))
def test_correct_priors_matches_bayes_rule_under_new_priors(seed):
    rng = np.random.default_rng(seed)
    density = norm.pdf(rng.normal(size=(30, 1)), rng.normal(size=4))
    old, new = rng.dirichlet(np.ones(4)), np.append(rng.dirichlet(np.ones(3)), 0)
    old_posteriors, expected = (density * priors / (density @ priors)[:, None] for priors in (old, new))
    assert correct_priors(old_posteriors, old, new) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("outputs", "old", "new", "message"),
    [
        ([[0.4, 0.6]], [0, 1], [0.5, 0.5], "never seen"),
        ([[0.4, 0.6]], [0.5, 0.5], [0.5, 0.6], "new priors that sum to one"),
        ([[0.4, 0.6]], [0.2, 0.3, 0.5], [0.5, 0.5], "2 old priors"),
        ([[-0.1, 1.1]], [0.5, 0.5], [0.5, 0.5], "negative"),
        ([[1, 0]], [0.5, 0.5], [0, 1], "Row 0"),
        ([0.4, 0.6], [0.5, 0.5], [0.5, 0.5], "column for each class"),
    ],
)
def test_correct_priors_rejects_invalid_arguments(outputs, old, new, message):
    with pytest.raises(ValueError, match=message):
        correct_priors(outputs, old, new)
