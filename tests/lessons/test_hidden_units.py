"""Lesson 10: the results that it states."""

import numpy as np
import pytest

from mlpcore import fit
from mlpcore.data import Data, vowels
from mlpcore.explorers.hidden_units import DeepOrWide, EarlyStopping, HiddenUnits, WidthAndError
from mlpcore.explorers.hidden_units._problems import compute_bayes_error, load_problem

pytestmark = pytest.mark.slow  # every test trains tens of networks


def compute_error_rate(model, data):
    return model.error_rate(data.X, data.labels)


@pytest.mark.parametrize(
    ("name", "linear_error", "eight_unit_error"),
    [("hud against the rest", 0.11, 0.04), ("heed or hod", 0.20, 0.07), ("all ten vowels", 0.23, 0.23)],
)
def test_vowel_error_rates_match_stated_values(name, linear_error, eight_unit_error):
    training, test = load_problem(name)
    for units, expected in ((0, linear_error), (8, eight_unit_error)):
        models = [fit(training.X, training.labels, units, seed) for seed in range(10)]
        error_rates = [compute_error_rate(model, test) for model in models]
        assert np.median(error_rates) == pytest.approx(expected, abs=0.01)
        explorer = HiddenUnits(data=name, units=units)
        assert compute_error_rate(explorer.model, test) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("name", ["hud against the rest", "all ten vowels", "islands"])
def test_displayed_error_rates_match_double_precision(name):
    explorer = HiddenUnits(data=name, units=32)
    texts = [text for text, _ in explorer.render_page().texts]
    for label, data in (("training set", explorer.training), ("test set", explorer.test)):
        assert texts[texts.index(label) + 1] == f"{compute_error_rate(explorer.model, data):.1%}"


def test_displayed_error_rate_with_large_offset_and_missing_test_class_is_exact():
    rng = np.random.default_rng(0)
    codes = np.concatenate([[0], rng.integers(1, 3, 199)])  # class 0 can only be in the training set
    explorer = HiddenUnits(data=(1e9 + codes[:, None] + rng.normal(0, 0.4, (200, 2)), codes))
    texts = [text for text, _ in explorer.render_page().texts]
    assert texts[texts.index("test set") + 1] == f"{compute_error_rate(explorer.model, explorer.test):.1%}"


def test_hidden_units_with_default_seed_needs_four_units():
    def compute_test_error(units, seed=0):
        explorer = HiddenUnits(units=units, seed=seed)
        return compute_error_rate(explorer.model, explorer.test)

    assert min(compute_test_error(units) for units in (1, 2, 3)) > 0.09
    assert compute_test_error(4) < 0.05
    assert sum(compute_test_error(3, seed) < 0.065 for seed in range(10)) > 5
    assert [compute_test_error(8, seed) for seed in range(10)] == pytest.approx([0.04] * 10, abs=0.01)


def test_wide_network_on_islands_fits_training_set_and_raises_test_error():
    narrow, wide = (HiddenUnits(data="islands", units=units, decay=0) for units in (4, 64))
    assert compute_error_rate(wide.model, wide.training) == 0
    assert compute_error_rate(wide.model, wide.test) > compute_error_rate(narrow.model, narrow.test) + 0.03


def test_wide_network_overfits_less_with_decay_or_more_examples():
    # Each array holds the mean error percentage for each width, in increasing order of width.
    training, test = WidthAndError().error_percentages.mean(axis=2)
    _, decay_test = WidthAndError(decay=0.3).error_percentages.mean(axis=2)
    large_training, large_test = WidthAndError(examples=800).error_percentages.mean(axis=2)
    assert training[-1] < 1
    assert test[0] > test[-1] > test.min() + 3
    assert decay_test[-1] < test.min()
    assert training[-1] < large_training[-1] < 100 * compute_bayes_error() < large_test[-1] < test[-1]


def test_early_stopping_lowers_test_error():
    _, test = load_problem("islands")
    for seed in range(10):
        explorer = EarlyStopping(seed=seed, steps=200)
        final_error, best_error = (
            np.mean((net(test.X)[:, 0] > 0.5) != test.labels)
            for net in (explorer.current_net, explorer.best_net)
        )
        assert best_error < final_error


def test_deep_or_wide_with_few_weights_favours_one_layer_on_spirals():
    def compute_mean_errors(units):
        explorers = [DeepOrWide(units=units, seed=seed) for seed in range(20)]
        error_rates = [
            [compute_error_rate(model, explorer.test) for model in explorer.models] for explorer in explorers
        ]
        return np.mean(error_rates, axis=0)

    wide_error, deep_error = compute_mean_errors(4)
    assert wide_error < deep_error
    assert compute_mean_errors(8).max() < 0.02


def test_split_ignoring_speakers_underestimates_test_error():
    def compute_mean_error(data):
        error_rates = []
        for seed in range(20):
            training, test = data.split(seed=seed)
            error_rates.append(compute_error_rate(fit(training.X, training.labels, 64, epochs=100), test))
        return np.mean(error_rates)

    grouped = vowels(["F0", "F1", "F2", "F3"])
    ungrouped = Data(grouped.X, grouped.labels)
    assert compute_mean_error(ungrouped) < compute_mean_error(grouped) - 0.005
