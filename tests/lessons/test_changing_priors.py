"""Lesson 12: its mathematics, its explorers, and the claims in its prose."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm
from sklearn.linear_model import LogisticRegression

from mlpcore import Network, fit
from mlpcore.bayes import correct_priors
from mlpcore.data import Mixture, vowels
from mlpcore.exercises.changing_priors import check
from mlpcore.explorers.changing_priors import (
    CONTEXTS,
    ChangedClasses,
    OneInput,
    Speech,
    ThreeSteps,
    TwoPriors,
    _two_priors,
    context_prior,
    examples,
    spoken,
    unbalanced,
    world,
)
from mlpcore.explorers.changing_priors._speech import RARE_WORDS
from mlpcore.explorers.changing_priors._three_steps import replace_probability

from ..support.explorer_driver import assert_page_legible

SPEECH_METHODS = "raw", "only multiplied", "divided, multiplied"


def get_texts(explorer):
    return [text for text, _ in explorer.render_page().texts]


def read_table_row(explorer, name):
    """Return the percentages after `name` in the figure: the error rate, then any per-class rates."""
    texts = get_texts(explorer)
    index = next(i for i, text in enumerate(texts) if text == name and texts[i + 1].endswith("%"))
    return [float(text[:-1]) for text in texts[index + 1 : index + 4] if text.endswith("%")]


def read_error_rates(explorer, names=("raw", "corrected", "retrained", "Bayes' rule")):
    return [read_table_row(explorer, name)[0] for name in names]


def test_correction_of_exact_posteriors_matches_bayes_rule():
    rng = np.random.default_rng(0)
    for class_count in rng.integers(2, 7, 30):
        means = rng.normal(size=(class_count, 2))
        X = rng.normal(size=(9, 2))
        old, new = rng.dirichlet(np.ones(class_count), 2)
        joint = np.array([multivariate_normal(mean).pdf(X) for mean in means]).T * new
        Y = Mixture(means, priors=old).posterior(X)
        assert correct_priors(Y, old, new) == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
        assert correct_priors([old], old, new)[0] == pytest.approx(new)
        assert correct_priors(Y, old, old) == pytest.approx(Y)


def test_correction_of_softmax_outputs_equals_bias_shift():
    rng = np.random.default_rng(1)
    for seed in range(10):
        network = Network.random((2, 5, 4), seed=seed)
        X = rng.normal(size=(6, 2))
        old, new = rng.dirichlet(np.ones(4), 2)
        expected = correct_priors(network(X), old, new)
        network.weights[-1] = check["corrected_layer"].solution(network.weights[-1], old, new)
        assert network(X) == pytest.approx(expected)


def test_logistic_regression_under_new_prior_changes_only_bias():
    samples = (Mixture([-1, 1], priors=[1 - prior, prior]).sample(50_000) for prior in (0.5, 0.1))
    before, after = (LogisticRegression().fit(sample.X, sample.labels) for sample in samples)
    assert after.coef_ == pytest.approx(before.coef_, abs=0.08)
    assert after.intercept_ - before.intercept_ == pytest.approx(-2.20, abs=0.08)
    assert any("Add −2.20" in text for text in get_texts(TwoPriors()))


def test_one_input_default_error_rates_match_quadrature():
    explorer = OneInput()
    assert read_table_row(explorer, "raw") == [15.87, 16, 16]
    assert read_table_row(explorer, "corrected") == read_table_row(explorer, "Bayes' rule") == [7.01, 2, 54]
    assert read_table_row(explorer, "always class 0")[0] == 10
    assert explorer.boundaries["corrected"] == pytest.approx(np.log(9) / 2)

    X, joint = Mixture([-1, 1], priors=[0.9, 0.1]).create_quadrature_grid()
    predictions = correct_priors(Mixture([-1, 1]).posterior(X), [0.5, 0.5], [0.9, 0.1]).argmax(axis=1)
    assert joint[predictions == 1, 0].sum() + joint[predictions == 0, 1].sum() == pytest.approx(
        0.0701, abs=5e-5
    )


@pytest.mark.parametrize(("old", "new"), [(0.01, 0.7), (0.99, 0.02), (0.3, 0), (0.3, 1)])
def test_corrected_boundary_at_extreme_priors_is_optimal(old, new):
    explorer = OneInput(old=old, new=new)
    x = np.linspace(-9, 9, 3601)
    min_error_rate = np.min((1 - new) * norm.sf(x, -1) + new * norm.cdf(x, 1))
    assert read_table_row(explorer, "corrected")[0] == pytest.approx(100 * min_error_rate, abs=0.006)
    assert explorer.boundaries["corrected"] == pytest.approx(explorer.boundaries["Bayes' rule"])


def test_correction_with_shifted_class_increases_error_rate():
    explorer = ChangedClasses()
    expected = [
        100 * (0.9 * norm.sf(boundary, -3) + 0.1 * norm.cdf(boundary, 1)) for boundary in (0, np.log(3))
    ]
    assert read_error_rates(explorer, ("raw", "corrected")) == np.round(expected, 2).tolist() == [1.71, 5.39]
    assert explorer.boundaries["Bayes' rule"] == pytest.approx(-1 + np.log(9) / 4)
    assert "The correction makes things worse." in get_texts(explorer)
    explorer.mean0 = -1
    assert "Corrected, it is as good as Bayes' rule." in get_texts(explorer)
    explorer.mean1 = 3
    assert explorer.boundaries["corrected"] == pytest.approx(np.log(3))


def test_two_priors_default_error_rates_match_large_sample():
    explorer = TwoPriors()
    test = world(0.1).sample(200_000, seed=99)
    raw = explorer.original_job.model.predict_proba(test.X)
    corrected = correct_priors(raw, [0.5, 0.5], [0.9, 0.1])
    retrained = explorer.retraining_job.model.predict_proba(test.X)
    exact = world(0.1).posterior(test.X)
    expected = [100 * np.mean(Y.argmax(axis=1) != test.labels) for Y in (raw, corrected, retrained, exact)]
    assert read_error_rates(explorer) == pytest.approx(expected, abs=0.25)
    assert round(read_error_rates(explorer)[0]) == 13


def test_correction_averaged_over_seeds_matches_retraining():
    error_rates = [read_error_rates(TwoPriors(seed=seed)) for seed in range(10)]
    raw, corrected, retrained, optimal = np.mean(error_rates, axis=0)
    assert raw > 10 and optimal <= corrected < optimal + 0.3 and abs(corrected - retrained) < 0.15


def test_two_priors_on_new_prior_retrains_only_second_network():
    explorer = TwoPriors()
    model, logits = explorer.original_job.model, explorer.original_job.logits
    retraining_job = explorer.retraining_job
    explorer.new = 0.3
    assert explorer.original_job.model is model and explorer.original_job.logits is logits
    assert explorer.retraining_job is not retraining_job
    assert get_texts(explorer) == get_texts(TwoPriors(new=0.3))


def test_two_priors_after_interruption_resumes_to_same_logits():
    explorer = TwoPriors()
    expected = explorer.original_job.logits
    explorer.original_job = None
    computation = explorer.compute()
    for _ in range(6):
        next(computation)
    computation.close()
    interrupted_job = explorer.original_job
    assert not np.array_equal(interrupted_job.logits, expected)
    explorer.new = 0.3
    assert explorer.original_job is interrupted_job
    assert np.array_equal(interrupted_job.logits, expected)


def test_two_priors_draws_first_frame_before_sampling(monkeypatch):
    explorer = TwoPriors()
    explorer.render_page()  # Finish the initial computation before its jobs are discarded.
    explorer.original_job = explorer.retraining_job = None
    monkeypatch.setattr(_two_priors, "examples", None)
    computation = explorer.compute()
    next(computation)
    next(computation)
    assert get_texts(explorer).count("training…") == 3
    assert read_table_row(explorer, "Bayes' rule")[0] == 7.0


@pytest.mark.slow
def test_correction_with_ten_positive_examples_is_worse_than_retraining():
    def compute_mean_error_rates(count):
        explorers = (TwoPriors(old=0.01, new=0.5, count=count, seed=seed) for seed in range(6))
        return np.mean([read_error_rates(explorer) for explorer in explorers], axis=0)

    assert examples(0.01, 1000, 0).labels.sum() == 10
    raw, corrected, retrained, _ = compute_mean_error_rates(1000)
    assert raw > 45 and retrained + 1 < corrected < 20
    assert compute_mean_error_rates(10_000)[1] < corrected - 1


def test_balanced_training_improves_probabilities_but_not_error_rate():
    mixture = world(0.01)
    X, joint = (array[::7] for array in mixture.create_quadrature_grid())
    joint = joint / joint.sum()
    posterior = mixture.posterior(X)[:, 1]

    def evaluate_training(prior, seed):
        data = examples(prior, 1000, seed)
        Y = fit(data.X, data.labels, seed=seed).predict_proba(X)
        y = correct_priors(Y, [1 - prior, prior], mixture.priors)[:, 1]
        return joint.sum(axis=1) @ abs(y - posterior), np.where(y > 0.5, joint[:, 0], joint[:, 1]).sum()

    natural_deviation, natural_error = np.mean([evaluate_training(0.01, seed) for seed in range(20)], axis=0)
    balanced_deviation, balanced_error = np.mean([evaluate_training(0.5, seed) for seed in range(20)], axis=0)
    assert 0.4 < balanced_deviation / natural_deviation < 0.6
    assert [natural_error, balanced_error, mixture.bayes_error()] == pytest.approx([0.01] * 3, abs=5e-4)


def test_three_steps_with_valid_input_matches_closed_form():
    explorer = ThreeSteps()
    assert explorer.scaled_likelihoods == pytest.approx([0.8, 1.5, 2])
    assert explorer.posteriors == pytest.approx(np.array([2, 9, 3]) / 14)
    assert ThreeSteps(new=(0, 0.8, 0.2)).posteriors == pytest.approx([0, 0.75, 0.25])


@pytest.mark.parametrize(
    ("presets", "message"),
    [
        ({"old": (0, 0.5, 0.5)}, "old prior is 0"),
        ({"new": (0.5, 0.5, 0.5)}, "sum to one"),
        ({"outputs": (0.8, 0.3, -0.1)}, "negative"),
        ({"outputs": (1, 0, 0), "new": (0, 0.5, 0.5)}, "0 for every class"),
    ],
)
def test_three_steps_with_invalid_input_shows_error(presets, message):
    explorer = ThreeSteps(**presets)
    assert explorer.posteriors is None and message in " ".join(get_texts(explorer))
    assert_page_legible(explorer.render_page(), presets)


def test_three_steps_with_incorrect_function_shows_expected_values():
    for incorrect_function in dict(check["new_posteriors"].mistakes).values():
        assert_page_legible(ThreeSteps(correction=incorrect_function).render_page(), "a mistake")
    explorer = ThreeSteps(correction=lambda Y, old, new: Y / old * new)
    assert explorer.posteriors == pytest.approx([0.2, 0.9, 0.3])
    assert "0.14, 0.64, 0.21" in explorer.error_message


def test_replace_probability_with_any_value_returns_distribution():
    rng = np.random.default_rng(0)
    probabilities = np.array([1.0, 0, 0])
    for _ in range(500):
        probabilities = replace_probability(probabilities, rng.integers(3), rng.uniform(-0.3, 1.3))
        assert probabilities.min() >= 0 and probabilities.sum() == pytest.approx(1)


def test_correction_in_symptom_example_matches_counts():
    assert correct_priors([[0.2, 0.8]], [0.5, 0.5], [0.9, 0.1])[0, 1] == pytest.approx(80 / (80 + 180))


def test_correction_in_clinic_example_matches_prose():
    assert correct_priors([[0.1, 0.9]], [0.5, 0.5], [0.99, 0.01])[0, 1] == pytest.approx(1 / 12)
    negative, positive = correct_priors([[0.5, 0.5]], [0.5, 0.5], [0.99, 0.01])[0]
    assert 99 * positive == pytest.approx(negative)


def test_speech_data_has_documented_class_frequencies():
    balanced, test = vowels().odd_and_even()
    training = unbalanced(balanced)
    assert np.bincount(training.codes).tolist() == [
        8 if word in RARE_WORDS else 76 for word in balanced.classes
    ]
    assert len(test) == 760 and not set(training.groups) & set(test.groups)
    for context, weights in CONTEXTS.items():
        assert set(weights) <= set(test.classes)
        prior = context_prior(context, test.classes)
        assert np.bincount(test.codes[spoken(test, prior)]) / 5000 == pytest.approx(prior, abs=0.025)


@pytest.mark.parametrize("context", CONTEXTS)
def test_speech_error_rates_match_formula(context):
    explorer = Speech(context=context)
    new = context_prior(context, explorer.test.classes)
    sample = explorer.test[spoken(explorer.test, new)]
    Y = explorer.model.predict_proba(sample.X)
    expected = [
        100 * np.mean(scores.argmax(axis=1) != sample.codes)
        for scores in (Y, Y * new, Y / explorer.training_priors * new)
    ]
    assert read_error_rates(explorer, SPEECH_METHODS) == pytest.approx(expected, abs=0.051)


def test_speech_default_figure_matches_prose():
    explorer = Speech()
    raw, multiplied, corrected = read_error_rates(explorer, SPEECH_METHODS)
    assert 62 < raw < 71 and corrected + 4 < multiplied < raw / 2
    words = explorer.test.classes
    outputs = explorer.model.predict_proba([explorer.probe])
    corrected_outputs = correct_priors(
        outputs, explorer.training_priors, context_prior(explorer.context, words)
    )
    assert words[outputs.argmax()] == "head" and words[corrected_outputs.argmax()] == "had"
    assert {f"{outputs.max():.2f}", f"{corrected_outputs.max():.2f}"} <= set(get_texts(explorer))


def test_speech_with_uniform_prior_makes_one_step_redundant():
    raw, multiplied, corrected = read_error_rates(Speech(context="no context"), SPEECH_METHODS)
    assert raw == multiplied > corrected
    raw, multiplied, corrected = read_error_rates(Speech(kept=76), SPEECH_METHODS)
    assert raw > multiplied == corrected


@pytest.mark.slow
def test_speech_division_in_context_of_common_words_gains_little():
    gains = []
    for seed in range(20):
        multiplied, corrected = read_error_rates(
            Speech(context="Cover your ___", seed=seed), SPEECH_METHODS[1:]
        )
        gains.append(multiplied - corrected)
    assert np.min(gains) < 0 < np.mean(gains) < 1


def test_check_accepts_alternative_solutions():
    def new_posteriors(Y, old, new):
        return [softmax(np.log(y) - np.log(old) + np.log(new)) for y in Y]

    def error_under(answers, labels, priors):
        return np.sum((priors / np.bincount(labels))[labels] * (answers != labels))

    def corrected_layer(W, old, new):
        bias_shift = np.log(new) - np.log(old)
        return W + np.outer(bias_shift - bias_shift.max(), np.eye(W.shape[1])[0])

    assert all(check(solution) for solution in (new_posteriors, error_under, corrected_layer))
