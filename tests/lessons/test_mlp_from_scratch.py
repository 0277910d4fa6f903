"""The claims and explorers of lesson 14."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlpcore import Network
from mlpcore.activations import softmax
from mlpcore.exercises.mlp_from_scratch import check, select_stages
from mlpcore.explorers.mlp_from_scratch import DrawDigit, Training, WorstMistakes
from mlpcore.explorers.mlp_from_scratch._program import (
    COURSE_STAGES,
    compute_gradients,
    downsample_images,
    load_subsets,
)
from mlpcore.explorers.mlp_from_scratch._strokes import rasterise_strokes, smooth_stroke

from ..support.explorer_driver import ExplorerDriver
from ..support.lesson_code import execute_lesson, list_solutions

pytestmark = pytest.mark.slow

LESSON = "14_mlp_from_scratch"
# Pointer positions for each digit, as x y pairs, with a semicolon between strokes. They are model-labelled.
DRAWINGS = [
    "52 15 34 28 28 55 36 80 52 85 68 68 72 40 64 19 50 15",
    "54 12 51 50 47 88",
    "28 30 42 15 62 18 66 36 50 60 28 80 32 82 55 80 78 81",
    "30 22 50 14 66 24 60 41 44 48 64 55 69 72 52 86 28 80",
    "34 15 28 38 25 54 45 55 74 52; 64 14 62 50 60 88",
    "38 17 35 32 33 46 52 44 68 56 66 76 48 86 28 79; 38 17 56 16 76 14",
    "62 12 42 30 31 58 36 81 54 85 68 70 62 54 46 56 35 70",
    "25 20 50 19 72 19 71 24 58 52 44 88",
    "66 22 50 13 34 24 42 42 60 58 64 77 48 87 33 76 42 56 60 38 66 22",
    "66 22 50 14 33 26 34 44 50 46 64 32 66 22 64 50 60 88",
]


def parse_drawing(text):
    return [np.array(stroke.split(), float).reshape(-1, 2) for stroke in text.split(";")]


def compute_posteriors(lesson, strokes):
    X = (downsample_images(rasterise_strokes(strokes)[None]) - lesson["mean"]) / lesson["deviation"]
    return Network(lesson["weights"], "relu")(X)[0]


@pytest.fixture(scope="module")
def lesson():
    return execute_lesson(LESSON)


def test_gradients_match_library_for_random_networks():
    rng = np.random.default_rng(0)
    for depth in range(2, 7):
        sizes = rng.integers(2, 7, depth)
        network = Network.random(sizes, "relu", seed=depth)
        X, T = rng.normal(size=(5, sizes[0])), np.eye(sizes[-1])[rng.integers(sizes[-1], size=5)]
        actual = compute_gradients(COURSE_STAGES, network.weights, X, T)
        for G, expected in zip(actual, network.gradient(X, T, "cross_entropy"), strict=True):
            np.testing.assert_allclose(G, expected / 5, atol=1e-12)


def test_paper_exercises_match_library():
    network = Network([[[0, 1], [1, -1]], [[0, 0.5, 1], [0, -0.5, 2]]], "relu")
    trace = network.trace([[2]], [[0, 1]], "cross_entropy")
    assert round(trace.error, 3) == 2.127
    assert trace.gradient[0].round(3).tolist() == [[0.881, 1.762], [0, 0]]
    assert trace.gradient[1].round(3).tolist() == [[0.881, 1.762, 0], [-0.881, -1.762, 0]]
    assert sum(W.size for W in Network.random((196, 64, 10)).weights) == 13_258


def test_explorers_use_lesson_split(lesson):
    for subset, name in zip(load_subsets(), ["training_rows", "validation_rows", "test_rows"], strict=True):
        np.testing.assert_array_equal(subset.X, lesson["pixels"][lesson[name]])


def test_mlp_beats_logistic_regression_for_several_seeds(lesson):
    X, labels, test_rows = lesson["X"], lesson["data"].labels, lesson["test_rows"]
    baseline = LogisticRegression(alpha=20, max_iter=500).fit(
        lesson["X_train"], labels[lesson["training_rows"]]
    )
    linear_rate = lesson["measure_error_rate"](lesson["linear_weights"], test_rows)
    assert linear_rate == pytest.approx(1 - baseline.score(X[test_rows], labels[test_rows]), abs=0.015)
    networks = [lesson["fit_network"]((196, 64, 10), 0.2, seed) for seed in range(6)]
    rates = np.array([lesson["measure_error_rate"](weights, test_rows) for weights in networks])
    assert 1 - rates.mean() / linear_rate == pytest.approx(1 / 3, abs=0.06)
    assert rates.max() < linear_rate - 0.02
    assert np.abs(rates - rates.mean()).max() < 0.02


def test_lesson_trains_with_student_functions_and_replaces_failed_stages(lesson):
    answers = list_solutions(check) | {
        "forward": "def forward(weights, X): return [X @ W for W in weights]",
        "compute_loss": "def compute_loss(Z, T): return 0.0, Z - T",
        "compute_scaling": "",
    }
    answers["backward"] = "calls = []\n" + answers["backward"].replace(
        ":\n", ":\n    calls.append(len(D))\n", 1
    )
    namespace = execute_lesson(LESSON, answers)
    assert namespace["mlp"].course_names == ["compute_scaling", "forward", "compute_loss"]
    assert namespace["calls"].count(32) > 1000
    np.testing.assert_allclose(namespace["weights"][0], lesson["weights"][0])


@pytest.mark.parametrize("seed", range(3))
def test_training_overfits_slowly(seed):
    _, training_losses, training_rates, losses, rates = np.transpose(Training(steps=500, seed=seed).history)
    assert training_losses[-1] < 0.02 and training_rates[-1] < 0.005
    assert losses.min() < losses[-1] < 1.3 * losses.min()
    assert rates[-1] == pytest.approx(0.06, abs=0.012)


def test_training_without_shuffling_favours_last_class():
    explorer = Training(shuffle=False)
    assert explorer.history[-1][4] > 3 * Training().history[-1][4]
    predictions = Network(explorer.network, "relu")(DrawDigit(weights=explorer.network).inputs[1]).argmax(
        axis=1
    )
    assert np.bincount(predictions).argmax() == 9


@pytest.mark.parametrize("text", DRAWINGS)
def test_rasterise_strokes_matches_mnist_geometry(text):
    image = rasterise_strokes(parse_drawing(text))
    moved_image = rasterise_strokes([0.3 * stroke + (60, 5) for stroke in parse_drawing(text)])
    np.testing.assert_allclose(moved_image, image, atol=0.1)
    for images in (image[None], load_subsets()[0].images):
        ink = images.mean(axis=0)
        centre = np.array([ink.sum(axis=0), ink.sum(axis=1)]) @ np.arange(28) / ink.sum()
        np.testing.assert_allclose(centre, 14, atol=0.1)
    assert np.count_nonzero(image.max(axis=1) > 127) in (19, 20, 21)


def test_smooth_stroke_follows_circle_between_sparse_points():
    angles = np.linspace(0, 2 * np.pi, 9)
    radii = np.hypot(*smooth_stroke(np.column_stack([np.cos(angles), np.sin(angles)])).T)
    assert np.abs(radii[4:-4] - 1).max() < 0.02  # Straight segments would deviate by 0.076.


def test_network_recognises_distorted_drawings(lesson):
    rng = np.random.default_rng(0)
    correct_counts = np.zeros(10)
    for digit, text in enumerate(DRAWINGS):
        for _ in range(30):
            transform = np.eye(2) + rng.normal(0, 0.1, (2, 2))
            strokes = [(s + rng.normal(0, 1.5, s.shape)) @ transform for s in parse_drawing(text)]
            correct_counts[digit] += compute_posteriors(lesson, strokes).argmax() == digit
    assert correct_counts.sum() >= 0.95 * 300
    assert correct_counts.min() >= 25


def test_network_is_often_confident_on_scribbles(lesson):
    scribbles = np.random.default_rng(0).uniform(0, 100, (100, 1, 6, 2))
    assert np.mean([compute_posteriors(lesson, strokes).max() > 0.9 for strokes in scribbles]) > 0.25


@pytest.mark.parametrize("width", [900, 400])
def test_pointer_drawing_shows_prediction(lesson, width):
    with ExplorerDriver(DrawDigit(weights=lesson["weights"]), width=width) as driver:
        for digit, text in enumerate(DRAWINGS):
            left, top, right, _ = next(target.box for target in driver.page.targets if target.move)
            for stroke in parse_drawing(text):
                positions = (left, top) + stroke * (right - left) / 100
                kinds = ["down", *["move"] * (len(stroke) - 1), "up"]
                for kind, position in zip(kinds, [*positions, positions[-1]]):
                    driver.send_pointer(kind, position)
            assert len(driver.explorer.strokes) == len(parse_drawing(text))
            assert f"Prediction: {digit}" in driver.page.readable_texts
            driver.widgets["clear_pad"].click()


def test_draw_digit_calls_student_forward(lesson):
    example_counts = []

    def forward(weights, X):
        example_counts.append(len(X))
        return COURSE_STAGES.forward(weights, X)

    stages = select_stages({"forward": forward})
    example_counts.clear()
    DrawDigit(weights=lesson["weights"], stages=stages).render_page()
    assert example_counts == [1]


@pytest.mark.parametrize("sizes", [(196, 10), (196, 5, 10), (196, 200, 30, 10)])
def test_draw_digit_accepts_any_depth_and_single_point(sizes):
    page = DrawDigit(weights=Network.random(sizes).weights, strokes=[[(50, 50)]]).render_page()
    assert ("Hidden units" in page.readable_texts) == (len(sizes) > 2)


def test_draw_digit_rejects_wrong_input_count():
    with pytest.raises(ValueError, match="196 inputs and 10 outputs, not 784 and 10"):
        DrawDigit(weights=Network.random((784, 10)).weights)


def test_worst_mistakes_shows_given_network(lesson):
    logits = Network(lesson["weights"], "relu", "linear")(lesson["X"][lesson["test_rows"]])
    np.testing.assert_allclose(
        WorstMistakes(weights=lesson["weights"]).posteriors, softmax(logits), atol=1e-12
    )
