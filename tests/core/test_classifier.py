"""`fit`, `Classifier` and `one_hot`."""

import numpy as np
import pytest

from mlpcore import data, fit, one_hot

MOONS = data.moons(200)


@pytest.mark.parametrize(
    ("generate_data", "hidden"),
    [(data.blobs, ()), (data.xor, 8), (data.circles, 8), (data.moons, (8, 4)), (data.spirals, 32)],
)
def test_fit_with_defaults_reaches_low_test_error(generate_data, hidden):
    training, test = generate_data(400), generate_data(1000, seed=1)
    for seed in range(10):
        assert fit(training.X, training.labels, hidden, seed).error_rate(test.X, test.labels) < 0.04


@pytest.mark.parametrize("classes", [("a", "b"), (False, True), (-1, 1), (1, 2), (0.5, 1.5)])
def test_predict_returns_original_labels(classes):
    labels = [classes[k] for k in MOONS.labels]
    model = fit(MOONS.X, labels)
    assert model.classes_.tolist() == list(classes)
    assert model.predict(MOONS.X).tolist() == [
        classes[k] for k in fit(MOONS.X, MOONS.labels).predict(MOONS.X)
    ]


def test_fit_with_rescaled_features_gives_same_probabilities():
    rescaled_X = MOONS.X * [3000, 1e-6] + [1e6, 5]
    model, rescaled_model = fit(MOONS.X, MOONS.labels), fit(rescaled_X, MOONS.labels[:, None])
    np.testing.assert_allclose(
        rescaled_model.predict_proba(rescaled_X), model.predict_proba(MOONS.X), atol=0.02
    )
    np.testing.assert_allclose(
        rescaled_model.unscaled()(rescaled_X)[:, 0], rescaled_model.predict_proba(rescaled_X)[:, 1], atol=1e-6
    )


def test_fit_ignores_constant_column():
    model = fit(np.insert(MOONS.X, 0, 0.1, axis=1), MOONS.labels)
    assert model.error_rate(np.insert(MOONS.X, 0, 99, axis=1), MOONS.labels) < 0.03


@pytest.mark.slow
def test_predict_proba_with_more_data_approaches_true_posterior():
    mixture = data.islands()
    X, mean_differences = mixture.sample(2000, seed=9).X, []
    for example_count in (200, 2000, 20_000):
        sample = mixture.sample(example_count)
        P = fit(sample.X, sample.labels, 16).predict_proba(X)
        np.testing.assert_allclose(P.sum(axis=1), 1)
        mean_differences.append(np.abs(P - mixture.posterior(X)).mean())
    assert mean_differences[0] > mean_differences[1] > mean_differences[2]
    assert mean_differences[2] < 0.02


def test_fit_depends_deterministically_on_seed():
    first, same_seed, other_seed = (
        fit(MOONS.X, MOONS.labels, seed=seed).predict_proba(MOONS.X) for seed in (3, 3, 4)
    )
    assert np.array_equal(first, same_seed)
    assert not np.array_equal(first, other_seed)


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda: fit([[0], [1]], ["a", "a"]), "at least two classes"),
        (lambda: fit([[0], [1]], [0, 1, 1]), "one label for each of the 2 rows"),
        (lambda: fit([[0], [np.inf]], [0, 1]), "finite"),
        (lambda: fit([0, 1, 2], [0, 1, np.nan]), r"labels\[2\] is NaN"),
        (lambda: fit([0, 1, 2], ["a", "b", np.nan]), "none missing"),
        (lambda: fit([0, 1, 2], ["a", "b", None]), "none missing"),
        (lambda: fit(MOONS.X, MOONS.X[:, 0]), "a few classes"),
        (lambda: fit([0, 1], [0, 1], hidden=-1), "hidden must be an integer"),
        (lambda: fit([0, 1], [0, 1], hidden=2.5), "hidden must be an integer"),
        (lambda: fit(MOONS.X, MOONS.labels).predict([[1, 2, 3]]), r"\(n, 2\)"),
        (lambda: one_hot(["a", "c"], ["a", "b"]), "'c' is not one"),
    ],
)
def test_classifier_rejects_invalid_arguments(invalid_call, message):
    with pytest.raises(ValueError, match=message):
        invalid_call()
