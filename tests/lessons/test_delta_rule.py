"""Lesson 4: the notebook's training loops, and the claims in its text."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import norm

from mlpcore import Network, train
from mlpcore.exercises.delta_rule import check
from mlpcore.explorers.delta_rule import BatchSizes, Downhill, OneWeight
from mlpcore.explorers.delta_rule.descent import OPTIMAL_WEIGHTS, T, X
from mlpcore.optimizers import Descent

from ..support.explorer_driver import ExplorerDriver

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "04_delta_rule.ipynb"
INITIAL_WEIGHTS = np.array([[0.3, -0.2]])


def load_notebook_function(name):
    cells = ("".join(cell["source"]) for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"])
    namespace = {"np": np, "X": X, "T": T, "start": INITIAL_WEIGHTS}
    exec(next(cell for cell in cells if cell.startswith(f"def train_{name}(")), namespace)
    return namespace[f"train_{name}"]


@pytest.mark.parametrize(("name", "batch_size"), [("batch", None), ("stochastic", 1), ("minibatch", 6)])
def test_notebook_loops_agree_with_train(name, batch_size):
    net = Network([INITIAL_WEIGHTS.copy()], output="linear")
    list(train(net, X[:, 1:], T, rule=Descent(0.02), batch_size=batch_size, epochs=4, mean=bool(batch_size)))
    extra_arguments = [batch_size] if name == "minibatch" else []
    assert load_notebook_function(name)(INITIAL_WEIGHTS, X, T, 0.02, 4, *extra_arguments) == pytest.approx(
        net.weights[0]
    )


def test_batch_descent_converges_below_rate_limit_and_diverges_above():
    rate_limit = 2 / np.linalg.norm(X, 2) ** 2
    descend = load_notebook_function("batch")
    assert 0.064 < rate_limit < 0.066
    assert descend(INITIAL_WEIGHTS, X, T, 0.99 * rate_limit, 2000)[0] == pytest.approx(OPTIMAL_WEIGHTS)
    assert abs(descend(INITIAL_WEIGHTS, X, T, 1.01 * rate_limit, 2000)).max() > 1e6
    assert Downhill(rate=0.064, steps=500).runs[0].path[-1] == pytest.approx(OPTIMAL_WEIGHTS, abs=1e-3)
    assert Downhill(rate=0.1, steps=500).runs[0].stopped == "diverged"


def test_batch_sizes_stochastic_run_arrives_first_without_converging():
    distances = [np.linalg.norm(run.path - OPTIMAL_WEIGHTS, axis=1) for run in BatchSizes(steps=600).runs]
    arrivals = [batch_size * np.argmax(distance < 0.5) for batch_size, distance in zip((1, 5, 20), distances)]
    assert arrivals == sorted(arrivals)
    assert distances[0][-40:].mean() > 10 * distances[2][-1]
    assert distances[0][-200:].mean() > distances[1][-40:].mean()
    assert [bool(np.all(np.diff(distance) < 0)) for distance in distances] == [False, False, True]


@pytest.mark.parametrize(
    ("output", "loss"), [("linear", "squared"), ("sigmoid", "squared"), ("sigmoid", "cross_entropy")]
)
def test_one_weight_factors_multiply_to_gradient(output, loss):
    explorer_class = type("Variant", (OneWeight,), {"output": output, "loss": loss})
    for weight in np.ndindex(2, 3):
        explorer = explorer_class(weight=weight)
        factors = [value for _, value in explorer._compute_factors()]
        assert np.prod(factors) == pytest.approx(explorer.trace.gradient[0][weight])


def test_batch_sizes_lower_rate_reduces_fluctuation():
    high_rate_std, low_rate_std = (
        np.std(BatchSizes(rate=rate, steps=600).runs[0].path[-200:], axis=0) for rate in (0.3, 0.03)
    )
    assert all(low_rate_std < high_rate_std / 3)


def test_stochastic_epoch_unshuffled_converges_to_biased_point():
    W = INITIAL_WEIGHTS
    epoch_weights = []
    for _ in range(40):
        W = check["stochastic_epoch"].solution(W, X, T, 0.3, np.arange(len(X)))
        epoch_weights.append(W)
    assert (
        epoch_weights[-1] == pytest.approx(epoch_weights[-2])
        and np.abs(epoch_weights[-1] - OPTIMAL_WEIGHTS).max() > 0.05
    )


def test_stochastic_epoch_fixed_permutation_converges_to_biased_point():
    run_epoch = check["stochastic_epoch"].solution
    order = np.random.default_rng(0).permutation(len(X))
    W = run_epoch(INITIAL_WEIGHTS, X, T, 0.3, np.tile(order, 20))
    assert run_epoch(W, X, T, 0.3, order) == pytest.approx(W) and np.abs(W - OPTIMAL_WEIGHTS).max() > 0.05


def test_downhill_oscillates_along_highest_curvature():
    before, after = np.array(Downhill(rate=0.06, steps=12).runs[0].path[-2:]) - OPTIMAL_WEIGHTS
    curvatures, eigenvectors = np.linalg.eigh(X.T @ X)
    assert after @ eigenvectors == pytest.approx((1 - 0.06 * curvatures) * (before @ eigenvectors))
    assert abs(after @ eigenvectors[:, 1]) > 0.999 * np.linalg.norm(after)


def test_downhill_negated_student_gradient_reports_rising_loss():
    explorer = Downhill(gradient=lambda W, X, T: (T - X @ W.T).T @ X, steps=10)
    assert np.all(np.diff(explorer.runs[0].errors) > 0)
    assert any("E is rising" in text for text, _ in explorer.render_page().texts)


def test_batch_sizes_drag_replays_opening_steps_from_new_start():
    with ExplorerDriver(BatchSizes()) as driver:
        for kind, position in (("down", (150, 150)), ("move", (160, 140)), ("up", (160, 140))):
            driver.send_pointer(kind, position)
        driver.settle()
        explorer = driver.explorer
        assert explorer.start != BatchSizes.start.default and explorer.steps == 60
        assert np.array_equal(explorer.runs[0].path, BatchSizes(start=explorer.start).runs[0].path)


def test_worked_examples_match_finite_differences():
    def compute_loss(w):
        return 0.5 * (2 * w - 1) ** 2

    assert compute_loss(np.array([0.8, 0.81, 0.68])) == pytest.approx([0.18, 0.18 + 0.0122, 0.0648])
    assert approx_fprime([0.8], compute_loss) == pytest.approx(1.2, abs=1e-5)
    inputs = np.array([[1, 2], [1, -1]])
    gradient = approx_fprime([0, 1], lambda w: 0.5 * np.sum((inputs @ w - 1) ** 2))
    assert gradient == pytest.approx([-1, 4], abs=1e-5)


def test_gaussian_negative_log_likelihood_is_scaled_squared_error_plus_constant():
    std = 0.5
    for w in np.random.default_rng(0).normal(size=(5, 2)):
        loss = Network([[w]], output="linear").error(X[:, 1:], T, "squared")
        constant = len(X) * np.log(np.sqrt(2 * np.pi * std**2))
        assert -norm.logpdf(T[:, 0], X @ w, std).sum() == pytest.approx(loss / std**2 + constant)


def test_hessian_matches_finite_differences_and_stated_condition_number():
    hessian = approx_fprime([0.3, -0.2], lambda w: check["gradient"].solution(w[None], X, T)[0], 1e-4)
    assert hessian == pytest.approx(X.T @ X)
    assert round(np.linalg.cond(hessian)) == 3
