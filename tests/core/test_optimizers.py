"""Each update rule against scikit-learn's own, or a closed form."""

import numpy as np
import pytest
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from mlpcore.optimizers import LBFGS, Adam, Decaying, Momentum


def evaluate_rosenbrock(w):
    a, b = w
    return (1 - a) ** 2 + 5 * (b - a * a) ** 2, np.array(
        [2 * (a - 1) - 20 * a * (b - a * a), 10 * (b - a * a)]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("create_optimizer", "create_reference"),
    [
        (lambda: Momentum(0.01, 0.8), lambda w: SGDOptimizer(w, 0.01, momentum=0.8, nesterov=False)),
        (lambda: Adam(0.05, 0.8, 0.99), lambda w: AdamOptimizer(w, 0.05, 0.8, 0.99, epsilon=1e-12)),
    ],
)
def test_optimizer_trajectory_matches_scikit_learn(create_optimizer, create_reference, seed):
    w = np.random.default_rng(seed).uniform(-1, 1, 2)
    optimizer = create_optimizer()
    reference_weights = [w.copy()]
    reference = create_reference(reference_weights)
    for _ in range(60):
        w = optimizer.step(w, evaluate_rosenbrock)
        reference.update_params(reference_weights, [evaluate_rosenbrock(reference_weights[0])[1]])
        assert w == pytest.approx(reference_weights[0], abs=1e-6)


def test_decaying_with_harmonic_rate_computes_running_mean():
    samples = np.random.default_rng(0).normal(size=(50, 3))
    optimizer = Decaying(1, halving=1)
    w = np.ones(3)
    for sample in samples:
        w = optimizer.step(w, lambda w, sample=sample: (0, w - sample))
    assert w == pytest.approx(samples.mean(axis=0))


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda: Momentum(momentum=1), "momentum"),
        (lambda: Adam(beta2=-0.1), "beta2"),
        (lambda: Adam(-1), "learning rate"),
        (lambda: Decaying(halving=0), "halving"),
    ],
)
def test_optimizer_rejects_invalid_parameters(invalid_call, message):
    with pytest.raises(ValueError, match=message):
        invalid_call()


def test_lbfgs_matches_bfgs_recurrence_after_memory_wraps():
    rng = np.random.default_rng(0)
    optimizer = LBFGS(memory=3)
    pairs = []
    for s in rng.normal(size=(8, 6)):
        pairs.append((s, s * rng.uniform(1, 5, 6)))
        optimizer._store_pair(*pairs[-1])
    s, y = pairs[-1]
    H = np.eye(6) * (s @ y) / (y @ y)
    for s, y in pairs[-3:]:
        V = np.eye(6) - np.outer(y, s) / (s @ y)
        H = V.T @ H @ V + np.outer(s, s) / (s @ y)
    g = rng.normal(size=6)
    np.testing.assert_allclose(optimizer._apply_inverse_hessian(g), H @ g)
