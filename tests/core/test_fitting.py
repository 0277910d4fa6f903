"""`fit`: input scaling, regression, the choice of decay, progress and interrupts."""

import subprocess
import sys
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from mlpcore import Classifier, _adaptive_decay, _fitting, data, fit, one_hot
from mlpcore._adaptive_decay import AdaptiveDecayRun
from mlpcore._collinearity import compute_stretch
from mlpcore._warm_start import needs_warm_start, run_warm_start
from mlpcore.optimizers import Adam

MOONS = data.moons(200)
SIZES = np.linspace(20, 100, 48)


@pytest.mark.parametrize("hidden", [8, (8, 4)])
@pytest.mark.parametrize("outlier", [9999, -9999, 1e12])
def test_fit_with_one_outlier_keeps_low_error(outlier, hidden):
    training, test = data.moons(500), data.moons(1000, seed=1)
    training.X[7, 0] = outlier
    model = fit(training, hidden=hidden)
    assert model.error_rate(test) < 0.03
    np.testing.assert_allclose(model.unscaled()(test.X)[:, 0], model.predict_proba(test)[:, 1], atol=1e-9)


def test_fit_with_outlier_in_binary_column_keeps_low_error():
    X = np.random.default_rng(0).random((200, 2)) < [0.2, 0.5]
    labels = X[:, 0] ^ X[:, 1]
    corrupted = X.astype(float)
    corrupted[0, 0] = 9999
    assert fit(corrupted, labels).error_rate(X, labels) == 0


def test_fit_with_lognormal_features_keeps_low_error():
    circles = data.circles(1500)
    training, test = data.Data(np.exp(3 * circles.X / circles.X.std()), circles.labels).split()
    assert fit(training).error_rate(test) < 0.03


@pytest.mark.parametrize("dataset", [MOONS, data.vowels(), data.digits()], ids=["moons", "vowels", "digits"])
def test_classifier_standardises_ordinary_columns_like_scikit_learn(dataset):
    expected = StandardScaler().fit_transform(dataset.X)
    np.testing.assert_allclose(Classifier(dataset).standardise(dataset), expected, atol=1e-9)


def test_fit_ignores_column_that_varies_only_by_rounding():
    share = np.resize([0.3, 0.1 + 0.2], len(MOONS))
    model = fit(np.c_[MOONS.X, share], MOONS.labels)
    assert np.array_equal(*(model.predict_proba(np.c_[MOONS.X, share + shift]) for shift in (0, 1e-4)))


@pytest.mark.slow
def test_fit_on_mnist_reaches_low_error():
    images = data.mnist()
    assert images.X.shape == (5000, 784)
    assert (images.X.min(), images.X.max()) == (0, 255)
    assert np.bincount(images.labels).tolist() == [500] * 10
    training, test = images.split(0.2)
    assert fit(training, hidden=64).error_rate(test) < 0.08


def test_fit_on_noisy_labels_approaches_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 8))
    training, test = data.Data(X, X.sum(axis=1) + 2 * rng.normal(size=len(X)) > 0).split(0.8)
    expected = 1 - LogisticRegression().fit(training.X, training.labels).score(test.X, test.labels)
    assert fit(training, hidden=16).error_rate(test) < expected + 0.02
    assert fit(training, hidden=16, decay=0.1).error_rate(test) > expected + 0.04


@pytest.mark.parametrize("seed", range(3))
def test_fit_on_spirals_with_irrelevant_features_finds_boundary(seed):
    spirals = data.spirals(2000, seed=seed)
    X = np.c_[spirals.X, np.random.default_rng(seed).normal(size=(2000, 3))]
    training, test = data.Data(X, spirals.labels).split()
    assert fit(training, hidden=32, seed=seed).error_rate(test) < 0.05


def test_fit_on_imbalanced_classes_detects_rare_class():
    X = np.random.default_rng(0).normal(size=(20_000, 5))
    training, test = data.Data(X, X[:, 0] > 2.8).split()
    assert fit(training).predict(test)[test.labels].mean() > 0.7


@pytest.mark.parametrize(
    "common_count", range(200, 205)
)  # one count puts the rare example in the validation set
def test_fit_with_single_example_of_class_predicts_it(common_count):
    labels = np.r_[np.arange(common_count) % 2, 2]
    X = np.random.default_rng(0).normal(size=(len(labels), 6)) + 8 * np.eye(6)[labels]
    assert fit(X, labels).error_rate(X, labels) == 0


def sample_collinear(feature_count, is_regression):
    """The target depends on the small difference between the first two features."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, feature_count))
    targets = X[:, 1] + X[:, -1] + 0.1 * rng.normal(size=len(X))
    X[:, 1] = X[:, 0] + 0.001 * X[:, 1]
    return data.Data(X, targets if is_regression else targets > 0).split(0.7)


@pytest.mark.parametrize("hidden", [(), 8])
@pytest.mark.parametrize("feature_count", [3, 10])
def test_fit_uses_difference_of_collinear_features(feature_count, hidden):
    training, test = sample_collinear(feature_count, is_regression=False)
    expected = 1 - LogisticRegression(alpha=1e-9, tol=1e-9).fit(training.X, training.labels).score(
        test.X, test.labels
    )
    assert fit(training, hidden=hidden).error_rate(test) < expected + 0.015
    training, test = sample_collinear(feature_count, is_regression=True)
    assert np.mean((fit(training, hidden=hidden).predict(test) - test.labels) ** 2) < 2 * 0.1**2


def test_stretch_ignores_collinear_features_whose_difference_is_noise():
    training, _ = sample_collinear(10, is_regression=False)
    X = np.c_[training.X, training.X[:, 2]]  # The last column is an exact copy.
    assert compute_stretch(X, X[:, [0, 2]] > 0) is None


def test_fit_with_four_features_equals_classifier_steps():
    X = np.c_[MOONS.X, np.random.default_rng(0).normal(size=(len(MOONS), 2))]
    expected = Classifier(X, MOONS.labels)
    list(expected.steps())
    assert np.array_equal(fit(X, MOONS.labels).predict_proba(X), expected.predict_proba(X))


@pytest.mark.parametrize("noise", [0, 0.3, 2])
def test_regression_error_approaches_noise_variance(noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2400, 6))
    training, test = data.Data(X, X[:, 0] * X[:, 1] + noise * rng.normal(size=len(X))).split(0.75)
    assert np.mean((fit(training).predict(test) - test.labels) ** 2) < 1.25 * noise**2 + 0.03


def test_regression_without_hidden_layer_matches_ridge():
    X, y = load_diabetes(return_X_y=True)
    standardised = StandardScaler().fit_transform(X)
    model = fit(X, y, hidden=(), decay=10, epochs=200, task="regression")
    np.testing.assert_allclose(
        model.predict(X), Ridge(10).fit(standardised, y).predict(standardised), atol=0.5
    )


def test_regression_on_noisy_targets_approaches_linear_regression():
    training, test = data.Data(*load_diabetes(return_X_y=True)).split()
    models = fit(training), LinearRegression().fit(training.X, training.labels)
    actual, expected = (np.mean((model.predict(test.X) - test.labels) ** 2) for model in models)
    assert actual < 1.1 * expected


def test_regression_predicts_in_target_units():
    targets = 1e6 + 1e4 * np.sin(SIZES / 15)
    model = fit(SIZES, targets, task="regression")
    np.testing.assert_allclose(model.predict(SIZES), targets, atol=1500)
    np.testing.assert_allclose(model.unscaled()(SIZES)[:, 0], model.predict(SIZES))


def test_regression_with_constant_target_predicts_it():
    assert fit(SIZES, np.full(48, 7), task="regression").predict([1, 500]).tolist() == [7, 7]


@pytest.mark.parametrize("labels", [100_000 + 3217 * np.arange(48), 5 + 0.3 * (np.arange(48) // 2)])
def test_fit_with_continuous_labels_needs_task(labels):
    with pytest.raises(ValueError, match='task="regression"'):
        fit(SIZES, labels)
    assert len(fit(data.Data(SIZES, labels)).classes_) == 0
    assert fit(SIZES, labels, task="classification", epochs=1).classes_.tolist() == sorted(set(labels))


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda: fit(MOONS.X), "labels is missing"),
        (lambda: fit(MOONS, 8), "holds its labels"),
        (lambda: fit(MOONS, task="ranking"), "task must be"),
        (lambda: fit([0, 1], ["a", "b"], task="regression"), "numeric labels"),
        (lambda: fit([0, 1, 2], pd.Series(["a", None, "b"])), r"missing, first at indices \[1\]"),
        (lambda: fit([0, 1, 2], pd.Series(["a", None, "b"], dtype="string")), r"indices \[1\]"),
        (lambda: fit([0, 1, 2], pd.Series([True, None, False], dtype="boolean")), r"indices \[1\]"),
        (lambda: fit([0, 1], np.array(["2020-01-01", "NaT"], "datetime64[D]")), r"labels\[1\] is NaT"),
        (lambda: fit(np.ma.masked_equal([0, 9, 2], 9), [0, 1, 1]), r"X\[1\] is masked"),
        (lambda: fit([0, 1, 2], np.ma.masked_equal([0, 9, 1], 9)), r"labels\[1\] is masked"),
        (lambda: fit(MOONS).error_rate(MOONS.X, MOONS.labels.astype(str)), r"classes are numbers: \[0, 1\]"),
        (lambda: one_hot(one_hot([0, 1, 2])), r"shape \(3, 3\)"),
    ],
)
def test_fit_rejects_invalid_arguments(invalid_call, message):
    with pytest.raises(ValueError, match=message):
        invalid_call()


@pytest.mark.parametrize(
    ("delay", "progress", "is_shown"), [(0, True, True), (0, False, False), (1e9, True, False)]
)
def test_fit_prints_progress_only_after_delay(delay, progress, is_shown, monkeypatch, capsys):
    monkeypatch.setattr(_fitting, "PROGRESS_DELAY_SECONDS", delay)
    fit(MOONS, epochs=5, progress=progress)
    output = capsys.readouterr()
    assert output.out == ""
    assert "epoch 1, loss" in output.err and "5 epochs in" in output.err if is_shown else output.err == ""


def test_fit_interrupted_returns_model_so_far(monkeypatch):
    expected = fit(MOONS, epochs=5).predict_proba(MOONS)
    original_steps = Classifier.steps

    def interrupt_steps(model, *arguments):
        for step in original_steps(model, *arguments):
            yield step
            if step.epochs == 5:
                raise KeyboardInterrupt

    monkeypatch.setattr(Classifier, "steps", interrupt_steps)
    with pytest.warns(UserWarning, match="interrupted after 5 epochs"):
        assert np.array_equal(fit(MOONS).predict_proba(MOONS), expected)
    with pytest.raises(KeyboardInterrupt):
        fit(MOONS, progress=False)


def test_fit_interrupted_during_validation_keeps_trained_weights(monkeypatch):
    training, test = data.digits().split()
    original_steps = AdaptiveDecayRun._adapt_decay

    def interrupt_steps(run):
        yield from islice(original_steps(run), 2)
        raise KeyboardInterrupt

    monkeypatch.setattr(_adaptive_decay, "NEARLY_SEPARATED_LOSS", 0)  # The digits would skip validation.
    monkeypatch.setattr(AdaptiveDecayRun, "_adapt_decay", interrupt_steps)
    with pytest.warns(UserWarning, match="interrupted after 8 epochs"):
        assert fit(training, hidden=24).error_rate(test) < 0.1


def sample_large_problem():
    X = np.random.default_rng(0).normal(size=(12_000, 4))
    return data.Data(X, X[:, 0] * X[:, 1] > 0).split()


@pytest.mark.parametrize("hidden", [128, (256, 16)])
def test_warm_start_alone_learns_large_problem(hidden):
    training, test = sample_large_problem()
    model = Classifier(training, hidden=hidden)
    assert needs_warm_start(model.network, len(training))
    run_warm_start(model.network, model._create_objective())
    assert model.error_rate(test) < 0.05


def test_fit_interrupted_during_warm_start_keeps_trained_weights(monkeypatch):
    training, test = sample_large_problem()
    original_step = Adam.step

    def interrupt_step(optimizer, *arguments):
        if optimizer._step_count == 100:
            raise KeyboardInterrupt
        return original_step(optimizer, *arguments)

    monkeypatch.setattr(Adam, "step", interrupt_step)
    with pytest.warns(UserWarning, match="interrupted"):
        assert fit(training, hidden=128).error_rate(test) < 0.1


def test_fit_on_wide_noisy_features_raises_decay_and_lowers_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 150))
    training, test = data.Data(X, X[:, :5].sum(axis=1) + rng.normal(size=len(X)) > 0).split(0.8)
    assert fit(training).error_rate(test) < fit(training, decay=0.1).error_rate(test) - 0.01


def test_fit_on_arrays_imports_only_numpy():
    source = (
        "import sys; before = set(sys.modules); import mlpcore; mlpcore.fit([0, 1], [0, 1]).predict([0]);"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    packages = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert {name for name in packages if "cython" not in name and name[0] != "_"} == {"mlpcore", "numpy"}
