"""The labs' solutions against independent references, and the figures that their worked answers quote."""

import re
from functools import cache

import nbformat
import numpy as np
import pytest

from mlpcore import Network
from mlpcore.course._manifest import SOURCE_ROOT
from mlpcore.exercises import mlp_generalisation, single_layer_networks
from mlpcore.explorers.labs import Curves
from mlpcore.thresholds import extend

LAB1, LAB2 = "lab1_single_layer_networks", "lab2_mlp_generalisation"
lab1, lab2 = single_layer_networks.select_functions({}), mlp_generalisation.select_functions({})


def read_cells(lab):
    return nbformat.read(SOURCE_ROOT / f"teaching/labs/{lab}.ipynb", 4).cells


@cache
def execute_lab(lab):
    """Run the code cells with the body of every exercise replaced by a crash, and return their namespace."""
    namespace = {}
    for cell in read_cells(lab):
        if cell.cell_type == "code":
            exec(cell.source.replace("return ...", "return 1 / 0"), namespace)
    return namespace


@pytest.mark.parametrize("lab", [LAB1, LAB2])
def test_parts_match_table_and_total_two_hours(lab):
    text = "\n".join(cell.source for cell in read_cells(lab) if cell.cell_type == "markdown")
    minutes = re.findall(r"^## .* \((\d+) minutes\)$", text, re.MULTILINE)
    assert minutes == re.findall(r"^\|[^|]+\| (\d+) \|", text, re.MULTILINE)
    assert sum(map(int, minutes)) == 120
    assert re.findall(r"\*\*Checkpoint (\d)", text) == re.findall(r"## Part (\d)", text) == list("12345")


@pytest.mark.slow
@pytest.mark.parametrize("lab", [LAB1, LAB2])
def test_lab_runs_to_end_when_every_exercise_crashes(lab):
    namespace = execute_lab(lab)
    assert namespace["lab"].course_names == list(namespace["check"])


def test_nearest_mean_layer_selects_nearest_mean():
    rng = np.random.default_rng(1)
    X, labels = rng.normal(size=(60, 3)), np.arange(60) % 4
    distances = [np.linalg.norm(X - X[k::4].mean(axis=0), axis=1) for k in range(4)]
    logits = extend(X) @ lab1.build_nearest_mean_layer(X, labels, 4).T
    np.testing.assert_array_equal(logits.argmax(axis=1), np.argmin(distances, axis=0))


def test_train_softmax_steps_down_measured_slope():
    rng = np.random.default_rng(1)
    (W, V), X, T = rng.normal(size=(2, 3, 3)), rng.normal(size=(6, 2)), np.eye(3)[np.arange(6) % 3]
    step = W - lab1.train_softmax(W, extend(X), T, [np.arange(4)], 0.5)

    def compute_loss(W):
        return Network([W], output="softmax").error(X[:4], T[:4], "cross_entropy") / 4

    assert np.sum(step * V) == pytest.approx(0.5 * lab1.estimate_slope(compute_loss, W, V, 1e-6))


def test_count_confusions_matches_histogram():
    labels, predictions = np.random.default_rng(1).integers(4, size=(2, 50))
    expected = np.histogram2d(labels, predictions, np.arange(6))[0]
    np.testing.assert_array_equal(lab1.count_confusions(labels, predictions, 5), expected)


def test_normalise_speakers_removes_each_speakers_shift_and_scale():
    X = np.array([[100, 7], [1, 900], [300, 5], [2, 300]])
    expected = [[-1, 1], [-1, 1], [1, -1], [1, -1]]
    np.testing.assert_allclose(lab1.normalise_speakers(X, np.array([9, 4, 9, 4])), expected)


def test_compute_gradients_matches_finite_differences():
    rng = np.random.default_rng(1)
    (W1, V1), (W2, V2) = rng.normal(size=(2, 4, 3)), rng.normal(size=(2, 3, 5))
    X, T = rng.normal(size=(3, 2)), np.eye(3)
    G1, G2 = lab2.compute_gradients(W2, X, *lab2.compute_outputs(W1, W2, X), T)
    above, below = (
        Network([W1 + h * V1, W2 + h * V2], "tanh", "softmax").error(X, T, "cross_entropy")
        for h in (1e-6, -1e-6)
    )
    assert np.sum(G1 * V1) + np.sum(G2 * V2) == pytest.approx((above - below) / 2e-6 / len(X))


@pytest.mark.parametrize("shift", [(0, 0), (1, -2), (-3, 1), (6, 0)])
def test_shift_images_matches_scipy(shift):
    from scipy import ndimage

    images = np.random.default_rng(1).random((2, 4, 5))
    np.testing.assert_allclose(lab2.shift_images(images, *shift), ndimage.shift(images, (0, *shift), order=0))


def test_compare_error_rates_matches_closed_form():
    # Of 100 examples, only the first classifier is wrong on 12, only the second on 4, and both on 20.
    first, second = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [12, 4, 20, 64], axis=1)
    expected = 0.08, np.sqrt(12 + 4 - (12 - 4) ** 2 / 100) / 100
    assert lab2.compare_error_rates(np.zeros(100), first, second) == pytest.approx(expected)


@pytest.mark.slow
def test_lab1_worked_answers_match_experiments():
    names = execute_lab(LAB1)
    rates = (0.1, 0.3, 1, 3, 10, 30)
    for batch_size, best_rate, best_loss in ((760, 10, 1.07), (40, 3, 0.80), (4, 1, 0.73)):
        losses = [names["record_losses"](batch_size, rate, True)[-1] for rate in rates]
        assert (rates[np.argmin(losses)], round(min(losses), 2)) == (best_rate, best_loss)
    assert names["record_losses"](40, 3, False)[-1] > 2

    pair_counts = np.triu(names["counts"] + names["counts"].T, 1)
    pairs = {"/".join(names["words"][pair]) for pair in np.argwhere(pair_counts >= 9)}
    assert pairs == {"hawed/hod", "hood/who'd", "heard/hood", "head/hid"}

    def measure_percentage(W, features, rows):
        return round(100 * names["measure_error_rate"](W, features, names[rows]))

    results = [(names["layers"][name], features) for name, features in names["inputs"].items()]
    assert [measure_percentage(*result, "validation") for result in results] == [25, 12, 8]
    assert [measure_percentage(*result, "test") for result in results[1:]] == [12, 9]
    logarithms, training = names["standardise"](np.log(names["formants"])), names["training"]
    W = lab1.build_nearest_mean_layer(logarithms[training], names["labels"][training], 10)
    assert measure_percentage(W, logarithms, "validation") == 30


@pytest.mark.slow
def test_lab2_worked_answers_match_experiments():
    names = execute_lab(LAB2)
    train_network, measure_error_rate = names["train_network"], names["measure_error_rate"]
    X, labels = names["X"], names["labels"]
    assert sum(W.size for W in names["baseline"]) == 6634
    counts = (100, 300, 1000, 1500, 3000)
    error_rates = [measure_error_rate(train_network(X[:count], labels[:count])) for count in counts]
    assert error_rates == pytest.approx([22, 15, 10, 9, 7], abs=0.7)
    assert measure_error_rate(train_network(X[:300], labels[:300], 128)) == pytest.approx(15, abs=1)

    random_labels = np.random.default_rng(0).integers(10, size=300)
    assert (
        measure_error_rate(train_network(X[:300], random_labels, update_count=3000), X[:300], random_labels)
        < 1
    )
    regularised = train_network(X[:300], names["noisy_labels"], decay=0.03, update_count=3000)
    assert measure_error_rate(regularised) == pytest.approx(24, abs=1)
    assert measure_error_rate(names["networks"][2]) == pytest.approx(24, abs=1)
    assert measure_error_rate(names["networks"][-1]) > 40

    predictions = [names["predict_labels"](names[name], X[4000:]) for name in ("baseline", "candidate")]
    assert [np.mean(predicted != labels[4000:]) for predicted in predictions] == pytest.approx([0.165, 0.126])
    assert lab2.compare_error_rates(labels[4000:], *predictions) == pytest.approx((0.039, 0.01), abs=0.002)


def test_curves_limits_contain_every_point():
    chart = Curves(curves=[("first", [2, 8], [0.5, 3]), ("second", np.array([4, 64]), [1, 0])], xlog=True)
    assert chart.xlim[0] < 2 < 64 < chart.xlim[1]
    assert chart.ylim[0] == 0 < 3 < chart.ylim[1]
    assert {"first", "second", "64"} <= {text for text, _ in chart.render_page().texts}


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2], [1], "2 x values and 1 y values"),
        ([0, 1], [1, 1], "must be positive"),
        ([1], [np.nan], "finite"),
    ],
)
def test_curves_rejects_invalid_points(x, y, message):
    with pytest.raises(ValueError, match=message):
        Curves(curves=[("run", x, y)], xlog=True)
