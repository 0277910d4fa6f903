"""Lesson 9: its mathematics, its figures, and the claims in its prose."""

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import confusion_matrix
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer
from sklearn.preprocessing import StandardScaler

from mlpcore import Network, fit
from mlpcore.data import vowels
from mlpcore.exercises.training_methods import check
from mlpcore.explorers._vowel_sound import synthesise_vowel
from mlpcore.explorers.training_methods import (
    DigitWeights,
    HeavyBall,
    Hertz,
    Mistakes,
    Race,
    Ravine,
    Settling,
    StartingWeights,
    Stretch,
)
from mlpcore.explorers.training_methods._comparison import compute_mean_log_loss
from mlpcore.explorers.training_methods._digits import load_digit_split
from mlpcore.explorers.training_methods._quadratic import INPUT_STATISTICS, QuadraticLoss
from mlpcore.explorers.training_methods._race import (
    BEST_RATES,
    MAX_EVALUATION_COUNT,
    RATE_GRID,
    CountedRun,
    find_best_rate,
)
from mlpcore.explorers.training_methods._vowels import compute_error_rate, load_standardised_vowels
from mlpcore.optimizers import LBFGS, Adam, Descent, Momentum
from mlpcore.plots import Page, Panel, confusion

from ..support.explorer_driver import ExplorerDriver, assert_page_legible


def get_page_text(explorer):
    return " | ".join(text for text, _ in explorer.render_page().texts)


# Conditioning


def generate_random_losses():
    """Yield 20 tuples (mean, std, loss, offset), with random input statistics and a random offset."""
    rng = np.random.default_rng(0)
    for mean, std in rng.uniform((-3, 0.2), (3, 4), (20, 2)):
        yield mean, std, QuadraticLoss(mean, std), rng.normal(size=2)


def compute_final_losses(ravine):
    return {method: ravine.loss.compute_excess(path[-1]) for method, path in ravine.paths.items()}


def test_quadratic_loss_matches_network_loss_and_gradient():
    for mean, std, loss, offset in generate_random_losses():
        net = Network([[loss.optimum + offset]], output="linear")
        assert np.allclose(loss.hessian, [[1, mean], [mean, mean**2 + std**2]])
        assert loss.minimum + loss.compute_excess(offset) == pytest.approx(net.error(loss.x, loss.T) / 20)
        assert loss.minimum == pytest.approx(QuadraticLoss(0, 1).minimum)
        gradient = offset - loss.compute_path(Descent(1), offset, 1)[1]
        assert np.allclose(gradient, net.gradient(loss.x, loss.T)[0] / 20)


def test_descent_at_optimal_rate_contracts_by_derived_factor():
    for _, _, loss, offset in generate_random_losses():
        kappa = np.linalg.cond(loss.hessian)
        optimal_rate = 2 / np.trace(loss.hessian)
        distances = np.linalg.norm(loss.compute_path(Descent(optimal_rate), offset, 5), axis=1)
        assert distances[1:] / distances[:-1] == pytest.approx((kappa - 1) / (kappa + 1))
        contractions = [
            np.linalg.norm(np.eye(2) - multiplier * optimal_rate * loss.hessian, 2)
            for multiplier in (1, 0.99, 1.01)
        ]
        assert np.argmin(contractions) == 0


def test_stretch_displayed_step_count_matches_descent():
    assert "takes 1 step." in get_page_text(Stretch(mean=0, spread=1))
    explorer = Stretch()
    path = explorer.loss.compute_path(Descent(explorer.rate), explorer.start, 200)
    distances = np.linalg.norm(path, axis=1)
    assert f"takes {np.argmax(distances < 0.01 * distances[0])} steps." in get_page_text(explorer)


@pytest.mark.parametrize("explorer_class", [Hertz, Race, StartingWeights])
def test_click_on_each_formant_plane_plays_vowel_in_hertz(explorer_class, monkeypatch):
    sounds = []
    monkeypatch.setattr(explorer_class, "_play_sound", lambda _, samples, rate: sounds.append(samples))
    X = vowels().odd_and_even()[0].X
    expected = (X.min(axis=0) + X.max(axis=0)) / 2
    with ExplorerDriver(explorer_class()) as driver:
        driver.settle()
        boxes = [target.box for target in driver.page.targets if target.click]
        for box in boxes:
            driver.click(np.reshape(box, (2, 2)).mean(axis=0))
            assert driver.explorer.probe == pytest.approx(expected, abs=1)
            assert np.array_equal(sounds[-1], synthesise_vowel(*driver.explorer.probe))
    assert len(sounds) == len(boxes) > 1


def test_hertz_probe_shows_posteriors_of_standardised_input():
    data = vowels().odd_and_even()[0]
    explorer = Hertz(probe=(300, 2400))
    y = explorer.runs[1].net(StandardScaler().fit(data.X).transform([explorer.probe]))[0]
    assert f"heed {y.max():.2f}," in get_page_text(explorer)


def test_he_initialisation_keeps_mean_square_through_relu_layers():
    net = Network.random([400] * 5, "relu", "relu", spread=np.sqrt(2 / 400))
    layers = net.layers(np.random.default_rng(0).normal(size=(50, 400)))
    assert [np.mean(Y**2) for Y in layers] == pytest.approx([1] * 5, rel=0.3)


def test_ravine_from_default_start_favours_momentum_and_adam():
    ravine = Ravine()
    final_losses = compute_final_losses(ravine)
    assert np.linalg.cond(ravine.loss.hessian) == pytest.approx(81)
    assert all(50 < final_losses["Descent"] / final_losses[method] < 300 for method in ("Momentum", "Adam"))


def test_ravine_from_steep_axis_favours_descent_at_unchanged_rates():
    ravine = Ravine()
    initial_rates = dict(ravine.rates)
    ravine.start = (0.05, 1)
    final_losses = compute_final_losses(ravine)
    assert min(final_losses, key=final_losses.get) == "Descent"
    assert ravine.rates == initial_rates


@pytest.mark.parametrize("shape", INPUT_STATISTICS)
def test_vectorised_rate_search_matches_sequential_search(shape):
    loss = QuadraticLoss(*INPUT_STATISTICS[shape])
    starts = np.random.default_rng(0).uniform(-loss.half_extent, loss.half_extent, (20, 2))
    for optimizer_class in (Descent, Momentum, Adam):
        scores = {}
        for rate in RATE_GRID[:13]:
            with np.errstate(all="ignore"):
                paths = loss.compute_path(optimizer_class(rate), starts, 100)
                scores[rate] = np.median(compute_mean_log_loss(loss.compute_excess(paths)))
        best_rate = loss.find_best_rate(optimizer_class.__name__, 100)
        assert scores[best_rate] == pytest.approx(min(scores.values()))


def test_adam_path_is_invariant_to_axis_scaling_but_not_to_correlation():
    aligned_paths, slanting_paths, round_paths = (Ravine(shape=shape).paths for shape in INPUT_STATISTICS)
    assert np.allclose(aligned_paths["Adam"], round_paths["Adam"], atol=1e-6)
    assert np.allclose(round_paths["Descent"][1], 0)
    slanting_loss = QuadraticLoss(*INPUT_STATISTICS["slanting ravine"])
    equal_rate_path = slanting_loss.compute_path(Adam(0.2), Ravine().start, 100)
    assert np.abs(equal_rate_path - round_paths["Adam"]).max() > 0.5
    steep_components = slanting_paths["Adam"][:40] @ (1, 1.6)
    assert np.count_nonzero(np.diff(np.sign(steep_components))) >= 4


# Input scale and initial weights


def score_run(run):
    return compute_mean_log_loss(np.array(run.errors))


@pytest.mark.slow
def test_hertz_at_every_rate_trails_standardised_inputs():
    explorer = Hertz()
    assert "Hertz: 63% wrong" in get_page_text(explorer)
    assert "Standardised: 25% wrong" in get_page_text(explorer)
    raw_run, standardised_run = explorer.runs
    assert np.abs(raw_run.net.weights[0][:, 0]).max() < 1e-3
    for rate in Hertz.raw.options:
        explorer.raw = rate
        assert explorer.runs[0].errors[-1] > 2 * standardised_run.errors[-1]
        assert score_run(explorer.runs[0]) >= score_run(raw_run)
    for rate in (5, 20):
        assert score_run(Hertz(scaled=rate).runs[1]) > score_run(standardised_run)
    assert "overshoot" in get_page_text(Hertz(raw=1e-5))


def test_default_initialisation_preserves_mean_square_and_relu_halves_it():
    rng = np.random.default_rng(0)
    for input_count in (2, 30, 200):
        x = rng.uniform(0, 3, input_count)
        z = Network.random((input_count, 5000), output="linear").weights[0][:, 1:] @ x
        assert np.mean(z**2) == pytest.approx(np.mean(x**2), rel=0.1)
        assert np.mean(np.maximum(z, 0) ** 2) == pytest.approx(np.mean(z**2) / 2, rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_starting_weights_at_matched_scale_reach_lowest_loss(seed):
    explorer = StartingWeights(seed=seed)
    data = load_standardised_vowels("heed", "hod")
    small, matched, large = explorer.runs
    assert compute_error_rate(small.net, data) == 0.2
    assert compute_error_rate(matched.net, data) < 0.08
    assert matched.errors[-1] < 0.7 * min(small.errors[-1], large.errors[-1])
    assert np.abs(small.at(0).gradient(data.X, data.codes, "cross_entropy")[0]).max() < 0.01

    _, matched_summaries, large_summaries = explorer.activation_summaries
    assert all(summary.mean_derivative < 0.1 for summary in large_summaries)
    second_layer_outputs = matched.at(0).layers(data.X[::4])[2]
    expected_counts, _ = np.histogram(second_layer_outputs, 15, (-1, 1))
    assert matched_summaries[1].bin_counts.tolist() == expected_counts.tolist()


@pytest.mark.slow
def test_starting_weights_with_factor_two_all_learn():
    final_losses = [run.errors[-1] for run in StartingWeights(factor=2).runs]
    assert max(final_losses) == final_losses[0] < 0.4


# Momentum and learning rate decay


def test_heavy_ball_converges_fastest_at_intermediate_momentum():
    final_losses = {}
    for mu in HeavyBall.momentum.options:
        explorer = HeavyBall(momentum=mu)
        final_losses[mu] = explorer.loss.compute_excess(explorer.momentum_path[-5:]).mean()
    assert set(sorted(final_losses, key=final_losses.get)[:2]) == {0.7, 0.8}
    assert final_losses[0.99] > 10


def test_heavy_ball_path_matches_momentum_optimizer():
    explorer = HeavyBall(momentum=0.7)
    expected = explorer.loss.compute_path(Momentum(0.02, 0.7), explorer.start, 60)
    assert np.allclose(explorer.momentum_path, expected)


def test_heavy_ball_at_high_rate_names_diverging_methods():
    assert "Diverging: plain descent." in get_page_text(HeavyBall(rate=0.03))
    assert "Diverging: plain descent." in get_page_text(HeavyBall(rate=0.03, momentum=0.5))
    assert "Diverging: momentum and" in get_page_text(HeavyBall(rate=0.04, momentum=0.5))


def test_heavy_ball_with_given_rule_uses_it():
    explorer = HeavyBall(rule=lambda w, move, gradient, rate, mu: (w + rate * gradient, move))
    assert "your momentum_step" in get_page_text(explorer)
    assert "Diverging: momentum." in get_page_text(explorer)


@pytest.mark.parametrize("mu", [0, 0.5, 0.9])
def test_momentum_diverges_only_above_derived_rate_limit(mu):
    loss = QuadraticLoss(0, 9)
    rate_limit = 2 * (1 + mu) / 81
    stable_path = loss.compute_path(Momentum(0.99 * rate_limit, mu), (0, 1), 500)
    unstable_path = loss.compute_path(Momentum(1.01 * rate_limit, mu), (0, 1), 500)
    assert abs(stable_path[-1, 1]) < 0.01
    assert abs(unstable_path[-1, 1]) > 100


@pytest.mark.parametrize("sqrt_kappa", [9, 30])
def test_momentum_with_polyak_settings_contracts_by_derived_factor(sqrt_kappa):
    contraction = (sqrt_kappa - 1) / (sqrt_kappa + 1)
    optimizer = Momentum(4 / (sqrt_kappa + 1) ** 2, contraction**2)
    path = QuadraticLoss(0, sqrt_kappa).compute_path(optimizer, (1, 0), 100)
    assert abs(path[-1, 0] / path[-2, 0]) == pytest.approx(contraction, rel=0.012)


@pytest.mark.parametrize("rate", [0.05, 0.3, 1])
def test_noisy_descent_at_constant_rate_has_derived_variance(rate):
    rng = np.random.default_rng(0)
    optimizer = Descent(rate)
    w = np.zeros(5000)
    for _ in range(150):
        w = optimizer.step(w, lambda w: (0, w + rng.normal(0, 2, w.shape)))
    assert w.var() == pytest.approx(rate * 4 / (2 - rate), rel=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_settling_with_default_decay_beats_constant_rates_and_extreme_decay(seed):
    def compute_last_epoch_losses(**presets):
        explorer = Settling(seed=seed, **presets)
        loss = explorer.loss
        return [loss.compute_excess(run.path[-20:] - loss.optimum).mean() for run in explorer.runs.values()]

    large, small, decaying = compute_last_epoch_losses()
    *_, fast_decaying = compute_last_epoch_losses(halving=1)
    *_, slow_decaying = compute_last_epoch_losses(halving=200)
    assert 30 * decaying < min(large, small, fast_decaying, slow_decaying)


# The optimizer comparison


@pytest.mark.slow
@pytest.mark.parametrize("batch_size", BEST_RATES)
def test_best_rates_on_six_seeds_beat_adjacent_rates(batch_size):
    for method, rate in BEST_RATES[batch_size].items():
        if method != "L-BFGS":
            index = RATE_GRID.index(rate)
            assert find_best_rate(method, batch_size, range(6), RATE_GRID[index - 1 : index + 2]) == rate


def test_counted_run_with_lbfgs_counts_every_gradient_evaluation(monkeypatch):
    calls = []
    original_backpropagate = Network._propagate_backward

    def record_backpropagate(*arguments):
        calls.append(arguments)
        return original_backpropagate(*arguments)

    monkeypatch.setattr(Network, "_propagate_backward", record_backpropagate)
    run = CountedRun("L-BFGS", 0, 760, 0)
    run.train_until(MAX_EVALUATION_COUNT)
    counts = run.evaluation_counts
    # After a failed line search, `train` evaluates the previous weights again, and the next step counts that.
    assert len(calls) - counts[-1] in (0, 1)
    assert counts[-1] > run.updates
    index = run.find_checkpoint_index(100)
    assert counts[index] <= 100 < counts[index + 1]


@pytest.mark.slow
@pytest.mark.parametrize("batch", ["all 760 examples", "20 examples"])
def test_race_shares_initial_weights_and_counts_one_gradient_per_adam_step(batch):
    runs = Race(batch=batch).runs
    assert runs["Adam"].evaluation_counts == list(range(MAX_EVALUATION_COUNT + 1))
    assert len({run.path[0].tobytes() for run in runs.values()}) == 1


@pytest.mark.slow
def test_race_ranking_over_seeds_matches_lesson():
    def run_races(seed_count, **presets):
        return [Race(seed=seed, **presets) for seed in range(seed_count)]

    def get_losses(races, evaluation_count=MAX_EVALUATION_COUNT):
        """Return the losses after `evaluation_count` gradients, with shape (seed_count, method_count)."""
        return np.array(
            [
                [run.errors[run.find_checkpoint_index(evaluation_count)] for run in race.runs.values()]
                for race in races
            ]
        )

    descent, momentum, adam, lbfgs = range(4)
    races = run_races(16)
    early_losses = get_losses(races, 60)
    final_losses = get_losses(races)
    assert np.mean(final_losses.argmax(axis=1) == descent) > 0.8
    assert 0.5 < np.mean(final_losses.argmin(axis=1) == lbfgs) < 1
    early_medians = np.median(early_losses[:, [momentum, adam]], axis=0)
    assert early_medians == pytest.approx(np.median(final_losses[:, descent]), rel=0.1)
    for factor in (0.1, 10):
        medians = np.median(get_losses(run_races(3, factor=factor)), axis=0)
        assert medians[:lbfgs].argmin() == adam
    minibatch_medians = np.median(get_losses(run_races(3, batch="20 examples")), axis=0)
    assert (minibatch_medians > np.median(final_losses, axis=0)).all()


# Digits


@pytest.fixture(scope="module")
def digit_model():
    training_set, _ = load_digit_split()
    return fit(training_set.X, training_set.labels, 24, decay=0.1)


@pytest.mark.slow
def test_mistakes_counts_match_scikit_learn_and_lesson(digit_model):
    training_set, test_set = load_digit_split()
    predictions = digit_model.predict(test_set.X)
    expected = confusion_matrix(test_set.labels, predictions)
    assert (confusion.count_confusions(test_set.codes, predictions, 10) == expected).all()
    assert digit_model.error_rate(training_set.X, training_set.labels) == 0
    recalls = expected.diagonal() / expected.sum(axis=1)
    assert set(recalls.argsort()[:2]) == {8, 9}
    assert expected[8, 1] > expected[1, 8]

    explorer = Mistakes()
    assert f"{expected.trace()} of 898 right" in get_page_text(explorer)
    with ExplorerDriver(explorer) as driver:
        left, top, right, bottom = explorer.render_page().targets[0].box
        driver.send_pointer("hover", [left + 0.35 * (right - left), top + 0.85 * (bottom - top)])
        assert f"True 8, answer 3: {expected[8, 3]} digit" in get_page_text(explorer)


@pytest.mark.slow
def test_digit_error_rates_by_hidden_count_match_lesson():
    training_set, test_set = load_digit_split()
    for seed in range(5):
        assert 0.035 < DigitWeights(seed=seed).model.error_rate(test_set.X, test_set.labels) < 0.065
    linear_model = fit(training_set.X, training_set.labels, 0)
    assert 0.035 < linear_model.error_rate(test_set.X, test_set.labels) < 0.065
    assert Mistakes(units=2).model.error_rate(test_set.X, test_set.labels) > 0.3


def test_digit_hidden_units_are_spatially_correlated_and_shared_between_classes(digit_model):
    hidden_weights, output_weights = (W[:, 1:] for W in digit_model.network.weights)
    images = hidden_weights.reshape(-1, 8, 8)
    assert np.corrcoef(images[:, 1:].ravel(), images[:, :-1].ravel())[0, 1] > 0.15
    assert np.median((output_weights > 0.3).sum(axis=0)) >= 3
    assert np.median((output_weights < -0.3).sum(axis=0)) >= 3


@pytest.mark.parametrize("class_count", [2, 3, 10, 26])
@pytest.mark.parametrize("label_template", ["{}", "Greater spotted woodpecker, type {}"])
@pytest.mark.parametrize("page_size", [(430, 400), (300, 280)])
def test_confusion_matrix_at_any_size_keeps_labels_legible_and_distinct(
    class_count, label_template, page_size
):
    page = Page(*page_size)
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 3, (class_count, class_count)) + 1200 * np.eye(class_count, dtype=int)
    labels = [label_template.format(k) for k in range(class_count)]
    confusion.matrix(Panel(page).inset(4, 4, 4, 4), counts, labels, (1, 0))
    assert_page_legible(page, (class_count, label_template))
    # Each label appears twice, once on each axis.
    truncated_labels = [text for text, _ in page.texts if "…" in text]
    assert len(set(truncated_labels)) == len(truncated_labels) / 2


# The exercises


def test_check_accepts_alternative_solutions():
    def standardise(X, training):
        return StandardScaler().fit(training).transform(X)

    def momentum_step(w, move, gradient, rate, mu):
        return [w - rate * gradient + mu * move, mu * move - rate * gradient]

    def adam_move(gradients, rate):
        adam = AdamOptimizer([np.zeros(gradients.shape[1])], rate, epsilon=1e-12)
        return [adam._get_updates([gradient])[0] for gradient in gradients][-1]

    assert check(standardise)
    assert check(momentum_step)
    assert check(adam_move)


def check_rescue(is_standardised, weight_std, optimizer):
    def rescue(X):
        inputs = StandardScaler().fit_transform(X) if is_standardised else X
        return inputs, weight_std, optimizer

    return check["rescue"].check(rescue)


def test_rescue_check_accepts_every_tuned_optimizer():
    for weight_std, optimizer in ((1, Descent(2)), (0.1, Momentum(0.5)), (0.7, Adam(0.3)), (0.5, LBFGS())):
        assert check_rescue(True, weight_std, optimizer)


def test_rescue_check_with_several_faults_reports_first():
    assert "inputs are far" in check_rescue(False, 30, Descent(0.001)).message
    assert "saturated" in check_rescue(True, 30, Descent(0.001)).message
    assert "too slowly" in check_rescue(True, 0.7, Descent(0.001)).message
    assert "three values" in check_rescue(True, 0.7, 0.1).message


def test_rescue_target_entropy_matches_lesson():
    class_counts = np.bincount(vowels().against_rest("heed", "hod").codes)
    assert entropy(class_counts) == pytest.approx(0.50, abs=0.005)
