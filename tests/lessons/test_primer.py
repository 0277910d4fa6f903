"""Appendix A: the numbers that its figures, prose and questions state, against independent computations."""

import re

import numpy as np
import pytest
from scipy import integrate, stats

from mlpcore.exercises import ask
from mlpcore.exercises.primer import check
from mlpcore.explorers import primer
from mlpcore.explorers.primer._arrays import SHAPES

from ..support.explorer_driver import ExplorerDriver


def get_text(explorer):
    return "\n".join(text for text, _ in explorer.render_page().texts).replace("−", "-")


def read_number(explorer, prefix):
    return float(re.search(re.escape(prefix) + r" *(-?[\d.]+)", get_text(explorer))[1])


@pytest.mark.parametrize("function", primer.Tangent.controls["function"].options)
@pytest.mark.parametrize("x", [-2, 0.3, 2])
def test_tangent_slope_matches_short_chord(function, x):
    explorer = primer.Tangent(function=function, x=x, h=0.001)
    assert read_number(explorer, "slope f′(x) =") == pytest.approx(read_number(explorer, "/ h ="), abs=0.005)


def test_partial_derivatives_match_question():
    explorer = primer.PartialDerivatives(point=(1, -2))
    assert read_number(explorer, "2u + v =") == float(ask("primer.partial").correct)
    assert read_number(explorer, "u + 2v =") == -3


@pytest.mark.parametrize("x", [-2, -0.4, 1])
@pytest.mark.parametrize(("paths", "coefficients"), [("one path", [9, 6, 1]), ("two paths", [3, 1, 0, 0])])
def test_chain_rule_matches_expanded_polynomial(paths, coefficients, x):
    expected = np.polyval(np.polyder(coefficients), x)
    explorer = primer.ChainRule(paths=paths, x=x)
    assert read_number(explorer, "df/dx =") == pytest.approx(expected)
    assert read_number(explorer, "h = 0.001:") == pytest.approx(expected, abs=0.02)


def test_matrix_product_click_selects_entry_under_pointer():
    with ExplorerDriver(primer.MatrixProduct()) as driver:
        left, _, _, bottom = driver.page.targets[0].box
        driver.click((left + 5, bottom - 5))
        assert "result[3, 0]" in get_text(driver.explorer)
        assert "= 2×2 + 0×1 + (-2)×(-1) = 6" in get_text(driver.explorer)


@pytest.mark.parametrize("first", SHAPES)
def test_broadcasting_reports_numpy_result(first):
    for second in SHAPES:
        try:
            expected = str(np.shape(np.ones(SHAPES[first]) + np.ones(SHAPES[second])))
        except ValueError:
            expected = "ValueError"
        assert f"A + B\n{expected}\n" in get_text(primer.Broadcasting(first=first, second=second))


def test_expectation_matches_scipy():
    explorer = primer.Expectation()
    die = stats.rv_discrete(values=(range(1, 7), explorer.probabilities))
    assert read_number(explorer, "expectation") == pytest.approx(die.mean()) == 4.5
    assert read_number(explorer, "variance") == pytest.approx(die.var())
    assert read_number(explorer, "rolls:") == pytest.approx(4.5, abs=3 * die.std() / np.sqrt(1000))
    assert check["compute_variance"].solution(die.xk, die.pk) == pytest.approx(die.var())


@pytest.mark.parametrize(("deviation", "high", "stated"), [(1, 1, 0.68), (0.5, 1, 0.95), (0.35, 0.35, 0.68)])
def test_gaussian_area_and_peak_match_scipy(deviation, high, stated):
    explorer = primer.GaussianDensity(mean=1, deviation=deviation, interval=(1 + high, 1 - high))
    density = stats.norm(1, deviation).pdf
    area, _ = integrate.quad(density, 1 - high, 1 + high)
    assert read_number(explorer, f"{1 + high:.1f}) =") == round(area, 3) == pytest.approx(stated, abs=0.005)
    assert read_number(explorer, "(σ√(2π)) =") == round(density(1), 3)


@pytest.mark.parametrize(("prior", "faulty_count", "alarm_count"), [(0.1, 90, 270), (0.02, 18, 214)])
def test_bayes_rule_posterior_is_share_of_alarms(prior, faulty_count, alarm_count):
    text = get_text(primer.BayesRule(prior=prior))
    assert f"= {faulty_count / alarm_count:.3f}" in text
    assert f"{alarm_count} set off the alarm, and {faulty_count} of" in text.replace("\n", " ")


def test_worked_answer_matches_scipy():
    likelihoods = stats.norm([0, 2]).pdf(1.5)
    joint = likelihoods * [0.8, 0.2]
    answer = ask("primer.two_gaussians").answer
    assert all(f"{value:.4f}" in answer for value in [*likelihoods, *joint, joint.sum()])
    assert f"= {joint[0] / joint.sum():.3f}" in answer


def test_compute_derivative_matches_finite_difference():
    for w, x, t in np.random.default_rng(0).normal(size=(20, 3)):
        losses = (np.exp((w + np.array([-1e-6, 1e-6])) * x) - t) ** 2
        assert check["compute_derivative"].solution(w, x, t) == pytest.approx(
            np.diff(losses)[0] / 2e-6, rel=1e-5
        )
