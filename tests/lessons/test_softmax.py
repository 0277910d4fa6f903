"""Lesson 6: its mathematics, explorers, exercises and stated results."""

import re
from itertools import product

import numpy as np
import pytest
from PIL import Image
from scipy import special, stats
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import NearestNeighbors

from mlpcore import Network, one_hot
from mlpcore._losses import softmax_cross_entropy
from mlpcore.activations import backpropagate_softmax, softmax
from mlpcore.data import vowels
from mlpcore.exercises.softmax import check
from mlpcore.explorers._vowel_sound import SAMPLE_RATE, synthesise_vowel
from mlpcore.explorers.softmax import Jacobian, Masking, Shares, SumOfOutputs, TenVowels
from mlpcore.explorers.softmax._logits import TARGETS
from mlpcore.explorers.softmax._three_classes import generate_clusters
from mlpcore.thresholds import extend

from ..support.explorer_driver import ExplorerDriver, assert_page_legible

gradient = check["gradient"].solution


def render_texts(explorer):
    return [text.replace("−", "-") for text, _ in explorer.render_page().texts]


def render_joined_text(explorer):
    return " | ".join(render_texts(explorer))


def generate_logits(count=50):
    rng = np.random.default_rng(0)
    for class_count in rng.integers(2, 11, count):
        yield rng.normal(0, 2, class_count), rng


def compute_loss(z, t):
    loss, _ = softmax_cross_entropy(z[None], softmax(z)[None], t[None])
    return loss


def estimate_delta(z, t):
    return approx_fprime(np.array(z, float), lambda z: -t @ special.log_softmax(z))


# The mathematics


def test_softmax_is_shift_invariant_and_preserves_argmax():
    for z, rng in generate_logits():
        assert softmax(z + rng.uniform(-2000, 2000)) == pytest.approx(special.softmax(z))
        assert softmax(z).argmax() == z.argmax()


def test_softmax_with_two_classes_equals_sigmoid():
    rng = np.random.default_rng(0)
    W, X, t = rng.normal(size=(2, 3)), rng.normal(size=(20, 2)), rng.random(20)
    softmax_net = Network([W])
    sigmoid_net = Network([W[:1] - W[1:]], output="sigmoid")
    assert softmax_net(X)[:, 0] == pytest.approx(special.expit(extend(X) @ (W[0] - W[1])))
    assert softmax_net.error(X, np.c_[t, 1 - t], "cross_entropy") == pytest.approx(
        sigmoid_net.error(X, t, "cross_entropy")
    )


def test_jacobian_matches_finite_differences_and_sums_to_zero():
    for z, _ in generate_logits():
        for J in backpropagate_softmax(softmax(z), np.eye(len(z))), check["jacobian"].solution(softmax(z)):
            assert np.allclose(J, approx_fprime(z, special.softmax), atol=1e-6)
            assert np.allclose([J.sum(axis=0), J.sum(axis=1)], 0)


def test_cross_entropy_equals_negative_log_likelihood():
    for z, rng in generate_logits():
        t = rng.permutation(np.eye(len(z))[0])
        assert compute_loss(z, t) == pytest.approx(-stats.multinomial.logpmf(t, 1, special.softmax(z)))


def test_cross_entropy_minimum_equals_target_entropy():
    t = np.array([0.1, 0.7, 0.2])
    assert compute_loss(np.log(t), t) == pytest.approx(0.8018, abs=5e-5)
    for z, rng in generate_logits():
        t = rng.dirichlet(np.ones(len(z)))
        assert compute_loss(np.log(t), t) == pytest.approx(stats.entropy(t))
        assert compute_loss(z, t) > stats.entropy(t)


def test_cross_entropy_equals_entropy_plus_kl_divergence():
    for z, rng in generate_logits():
        t = rng.dirichlet(np.ones(len(z)))
        assert compute_loss(z, t) == pytest.approx(stats.entropy(t) + stats.entropy(t, special.softmax(z)))


def test_worked_example_matches_lesson_text():
    z, t = np.array([1, 0.5, -1]), np.array([0, 1, 0])
    assert compute_loss(z, t) == pytest.approx(1.055, abs=5e-4)
    assert estimate_delta(z, t)[0] == pytest.approx(0.574, abs=5e-4)


def test_delta_equals_residual_only_for_normalised_targets():
    for z, rng in generate_logits():
        y, t = softmax(z), rng.dirichlet(np.ones(len(z)))
        assert np.allclose(estimate_delta(z, t), y - t, atol=1e-5)
        assert np.allclose(estimate_delta(z, 2 * t), 2 * y - 2 * t, atol=1e-5)
        assert compute_loss(z, t) == pytest.approx(special.logsumexp(z) - t @ z)
    assert np.allclose(estimate_delta([0, 0, -30], np.array([1, 1, 0])), 0, atol=1e-6)


def test_gradient_matches_finite_differences():
    for W, X, T in check["gradient"].cases(np.random.default_rng(1)):

        def compute_total_loss(w, X=X, T=T):
            return -(T * special.log_softmax(X @ w.reshape(-1, X.shape[1]).T, axis=1)).sum()

        assert np.allclose(gradient(W, X, T).ravel(), approx_fprime(W.ravel(), compute_total_loss), atol=1e-5)


# The explorers


def test_shares_shift_changes_exponentials_but_not_outputs():
    for shift, total in ((0, "4.735"), (2, "34.986")):
        assert {"0.574", "0.348", "0.078", f"Exponentials: total {total}"} <= set(
            render_texts(Shares(shift=shift))
        )


@pytest.mark.parametrize("targets", TARGETS)
def test_jacobian_displayed_terms_sum_to_finite_difference(targets):
    for z, k in product([(1, 0.5, -1), (3, -3, 3), (-3, -3, 3)], (1, 2, 3)):
        explorer = Jacobian(z=z, k=k, targets=targets)
        t = np.roll(TARGETS[targets], 1)
        assert_page_legible(explorer.render_page(), (z, k))
        labels = render_texts(explorer)
        expected = estimate_delta(z, t)[k - 1]
        matches = [re.fullmatch(r"[\d.]+ × [\d. -]+ = (\S+)", text) for text in labels]
        terms = [float(match[1]) for match in matches if match]
        assert len(terms) == 3 and sum(terms) == pytest.approx(expected, abs=0.002)
        (conclusion,) = (text for text in labels if "The targets sum" in text)
        assert conclusion[0] == ("✗" if targets == "summing to 2" else "✓")
        assert (abs(float(conclusion.split()[-1]) - expected) < 6e-4) == (conclusion[0] == "✓")


@pytest.mark.parametrize("targets", TARGETS)
def test_jacobian_narrow_layout_is_legible_at_saturation(targets):
    for z, k in product([(3, -3, 3), (-3, -3, 3)], (1, 2)):
        assert_page_legible(Jacobian(z=z, k=k, targets=targets).render_page(available_width=400), (z, k))


def test_jacobian_vanishes_at_saturation_but_delta_does_not():
    z = np.array([3.0, -3.0, -1.0])
    assert np.abs(backpropagate_softmax(softmax(z), np.eye(3))).max() < 0.025
    assert "- 1 = -0.998" in render_joined_text(Jacobian(z=z, targets="one-hot"))


def test_jacobian_click_selects_column():
    with ExplorerDriver(Jacobian()) as driver:
        for k, heading in ((3, "/ ∂z₃"), (1, "/ ∂z₁")):
            driver.click(dict(driver.explorer.render_page().texts)[heading][:2])
            assert driver.explorer.k == k


def test_masking_occurs_only_for_collinear_classes():
    for x in (-2, -1, 0, 0.5, 2):
        explorer = Masking(middle=(x, 0))
        linear_codes, softmax_codes = (net(explorer.data.X).argmax(axis=1) for net in explorer.nets)
        assert 1 not in linear_codes and (softmax_codes == 1).sum() >= 15
    explorer = Masking()
    assert explorer.nets[0](explorer.data.X)[:, 1] == pytest.approx(1 / 3)
    assert "Least squares: 20 of 60" in render_joined_text(
        explorer
    ) and "Softmax: 0 of 60" in render_joined_text(explorer)
    assert "Least squares: 0 of 60" in render_joined_text(Masking(middle=(0, 2)))


def test_masking_occurs_for_every_seed():
    for seed in range(100):
        data = generate_clusters((0, 0), seed=seed)
        assert 1 not in LinearRegression().fit(data.X, one_hot(data.labels)).predict(data.X).argmax(axis=1)


def test_masking_softmax_matches_scikit_learn():
    explorer = Masking(middle=(1, 0.5))
    X, labels = explorer.data.X, explorer.data.labels
    expected = LogisticRegression(alpha=0.1, tol=1e-8).fit(X, labels).predict_proba(X)
    assert np.allclose(explorer.nets[1](X), expected, atol=0.005)


def test_sum_of_outputs_is_one_only_for_softmax():
    explorer = SumOfOutputs()
    sigmoid_net, softmax_net = explorer.nets
    grid = np.array(list(product(np.linspace(-3, 3, 61), repeat=2)))
    assert sigmoid_net([(0, 0)]).sum() < 0.5 and sigmoid_net([explorer.probe]).sum() > 1.95
    assert sigmoid_net(grid).sum(axis=1).max() < 2.01 and np.allclose(softmax_net(grid).sum(axis=1), 1)
    for net in explorer.nets:
        assert np.mean(net(explorer.data.X).argmax(axis=1) == explorer.data.codes) > 0.9


@pytest.mark.slow
def test_ten_vowels_predictions_match_scikit_learn():
    explorer = TenVowels(steps=5000)
    training, test = vowels().odd_and_even()
    X_training, X_test = (explorer.model.standardise(data.X) for data in (training, test))
    expected = LogisticRegression(alpha=1e-4, max_iter=1000).fit(X_training, training.labels).predict(X_test)
    predictions = explorer.model.predict(test.X)
    assert (
        explorer.run.updates == 2000
        and not explorer._diagnose_training()
        and np.mean(predictions == expected) > 0.95
    )
    assert explorer.run.errors[0] == pytest.approx(np.log(10)) and max(np.diff(explorer.run.errors)) < 0
    assert "25% wrong" in render_joined_text(explorer) and "23% wrong" in render_joined_text(explorer)

    # Misclassified examples lie where classes overlap: their five nearest neighbours include another class.
    neighbour_indices = NearestNeighbors(n_neighbors=5).fit(X_test).kneighbors()[1]
    has_other_class = (test.labels[neighbour_indices] != test.labels[:, None]).any(axis=1)
    assert has_other_class[predictions != test.labels].mean() > 0.9
    assert "heard" in test.labels[neighbour_indices[test.labels == "hood", 0]]


@pytest.mark.slow
def test_ten_vowels_warns_of_high_rate_and_recovers_when_lowered():
    explorer = TenVowels(rate=30, steps=80)
    assert "overshooting" in render_joined_text(explorer) and max(explorer.run.errors) < 10
    explorer.rate = 3
    explorer.step(1920)
    assert explorer.run.updates == 2000 and not explorer._diagnose_training()
    assert all(
        0.21 < explorer.model.error_rate(data.X, data.labels) < 0.27
        for data in (explorer.training, explorer.test)
    )


def test_ten_vowels_rate_change_is_repeated_by_python_line_and_animation(tmp_path):
    explorer = TenVowels(rate=30, steps=3)
    with ExplorerDriver(explorer) as driver:
        driver.widgets["rate"].value = 3
    explorer.step(2)

    X, T = extend(explorer.model.standardise(explorer.training.X)), one_hot(explorer.training.codes)
    W = np.zeros((10, 3))
    for rate in (30, 30, 30, 3, 3):
        W = W - rate * (special.softmax(X @ W.T, axis=1) - T).T @ X / len(X)
    import_statement, call = explorer.python().split("; ")
    namespace = {}
    exec(import_statement, namespace)
    reopened = eval(call, namespace)
    assert explorer.run.net.weights[0] == pytest.approx(W)
    assert reopened.run.net.weights[0] == pytest.approx(W)
    assert reopened.rate == 3

    explorer.animate(tmp_path / "run.gif", scale=0.5)
    candidates = explorer, TenVowels(rate=3, steps=5), TenVowels(rate=30, steps=5)
    with Image.open(tmp_path / "run.gif") as animation:
        animation.seek(animation.n_frames - 1)
        last_frame = np.asarray(animation.convert("RGB"), int)
    actual_difference, *constant_rate_differences = (
        np.abs(last_frame - np.asarray(candidate.render_page().rasterise(0.5))[..., :3]).mean()
        for candidate in candidates
    )
    assert actual_difference < 0.5 * min(constant_rate_differences)


@pytest.mark.parametrize("width", [400, 900])
def test_ten_vowels_click_moves_probe_and_plays_vowel(width):
    with ExplorerDriver(TenVowels(steps=20), width=width) as driver:
        sounds = []
        driver.view.send_sound = lambda *arguments: sounds.append(arguments)
        area = next(target for target in driver.page.targets if target.click and target.at is None)
        position = np.add(area.box[:2], (40, 60))
        driver.click(position)
        explorer = driver.explorer
        assert explorer.probe == pytest.approx(area.to_data(position), abs=0.5)
        assert explorer.steps == 20
        posteriors = explorer.model.predict_proba([explorer.probe])[0]
        assert f"{posteriors.max():.2f}" in render_texts(explorer)

        driver.click(position)  # The probe is now under the pointer.
        assert len(sounds) == 2
        for samples, sample_rate in sounds:
            assert sample_rate == SAMPLE_RATE and np.array_equal(samples, synthesise_vowel(*explorer.probe))
        driver.drag(position, position + 30)
        assert len(sounds) == 2


@pytest.mark.parametrize(
    ("function", "rate", "message"),
    [
        (lambda *arguments: -gradient(*arguments), 0.1, "leads uphill"),
        (lambda *arguments: -gradient(*arguments), 100, "leads uphill"),
        (lambda W, X, T: (X @ W.T - T).T @ X, 3, "not the gradient"),
        (lambda *arguments: gradient(*arguments) * np.nan, 3, "NaN"),
        (lambda *arguments: gradient(*arguments), 100, "overshooting"),
    ],
)
def test_ten_vowels_diagnoses_student_gradient(function, rate, message):
    explorer = TenVowels(gradient=function, rate=rate, steps=100)
    assert message in explorer._diagnose_training() and "your gradient" in render_texts(explorer)[0]
    assert explorer.run.stopped or max(explorer.run.errors[1:]) > np.log(10)
    assert_page_legible(explorer.render_page(), message)


def test_ten_vowels_with_correct_gradient_or_stub_matches_default_run():
    expected = TenVowels(steps=30).run.errors
    for function in (lambda *arguments: gradient(*arguments), lambda W, X, T: ...):
        explorer = TenVowels(gradient=function, steps=30)
        assert explorer.run.errors == pytest.approx(expected) and not explorer._diagnose_training()


def test_ten_vowels_with_wrong_gradient_shape_reports_it_and_uses_solution():
    def truncate_gradient(W, X, T):
        # Correct on the exercise's small test cases, so that the explorer accepts it and then calls it.
        return gradient(W, X, T)[:3] if len(X) > 100 else gradient(W, X, T)

    explorer = TenVowels(gradient=truncate_gradient, steps=30)
    assert explorer.run.errors == pytest.approx(TenVowels(steps=30).run.errors)
    with ExplorerDriver(explorer) as driver:
        assert "shaped like W, (10, 3), but it is (3, 3)" in driver.status["notes"]


# The exercises


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("stable_softmax", lambda Z: np.exp(Z - special.logsumexp(Z, axis=1)[:, None])),
        ("stable_softmax", lambda Z: [np.exp(z - max(z)) / sum(np.exp(z - max(z))) for z in Z]),
        ("jacobian", lambda y: y[:, None] * (np.eye(len(y)) - y)),
        ("jacobian", lambda y: [[a * ((c == k) - b) for k, b in enumerate(y)] for c, a in enumerate(y)]),
        ("gradient", lambda W, X, T: sum(np.outer(special.softmax(W @ x) - t, x) for x, t in zip(X, T))),
        ("gradient", lambda W, X, T: Network([W]).gradient(X[:, 1:], T, "cross_entropy")[0]),
    ],
)
def test_checker_accepts_alternative_solutions(name, answer):
    assert check[name].check(answer).verdict == "right"


def test_checker_reports_overflow_in_unstable_softmax():
    report = check["stable_softmax"].check(lambda Z: (np.exp(Z).T / np.exp(Z).sum(axis=1)).T)
    assert "overflows" in report.message
