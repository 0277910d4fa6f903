"""The playground, beyond the checks that apply to every explorer."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlpcore import Network, fit, load, plain_numpy, save, train
from mlpcore.data import PENGUINS, Data, blobs, hills, load_table, moons
from mlpcore.explorers import playground
from mlpcore.explorers.hidden_units import DeepOrWide, HiddenUnits
from mlpcore.explorers.workbench import Playground
from mlpcore.live._export import _replay_run
from mlpcore.optimizers import Descent

from ..support.explorer_driver import ExplorerDriver, assert_page_legible, encode_page

CHUNK_BYTES = 10
TABLES = Path(__file__).parents[1] / "data" / "tables"


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    """An upload is stored under the working directory."""
    monkeypatch.chdir(tmp_path)


def get_page_text(explorer):
    return " ".join(text for text, _ in explorer.render_page().texts)


def assert_same_network(first, second):
    assert all(map(np.array_equal, first.network.weights, second.network.weights))


def find_target(driver, name):
    return next(target for target in driver.page.targets if target.name == name)


def click_target(driver, name):
    driver.click(np.reshape(find_target(driver, name).box, (2, 2)).mean(axis=0))


def compute_test_error_rate(explorer):
    return explorer.model.error_rate(explorer.test.X, explorer.test.labels)


def upload(driver, name, content, size=None):
    for offset in range(0, len(content) or 1, CHUNK_BYTES):
        end = offset + CHUNK_BYTES
        message = {"name": name, "size": size or len(content), "at": offset, "last": end >= len(content)}
        driver.widgets["upload"]._handle_custom_msg(message, [content[offset:end]])


@pytest.mark.parametrize(
    ("method", "rate"), [("Adam", 0.01), ("descent", 0.3), ("momentum", 0.03), ("L-BFGS", 1)]
)
@pytest.mark.parametrize("loss", ["cross-entropy", "squared"])
@pytest.mark.slow
def test_training_with_each_optimizer_learns_circles(method, rate, loss):
    assert compute_test_error_rate(playground(method=method, rate=rate, loss=loss, steps=120)) < 0.06


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_linear_model_with_quadratic_inputs_learns_circles_and_xor(seed):
    assert compute_test_error_rate(playground(hidden=0, steps=60, seed=seed)) > 0.3
    with_squares = playground(hidden=0, x1_squared=True, x2_squared=True, steps=100, seed=seed)
    assert compute_test_error_rate(with_squares) < 0.05
    assert compute_test_error_rate(playground("xor", hidden=0, product=True, steps=60, seed=seed)) < 0.08


@pytest.mark.slow
def test_training_on_spirals_needs_nonlinear_activation():
    assert compute_test_error_rate(playground("spirals", hidden=(16, 16), steps=300)) < 0.05
    assert (
        compute_test_error_rate(playground("spirals", hidden=(16, 16), activation="linear", steps=100)) > 0.3
    )


def test_training_on_penguins_improves_with_all_features():
    two_features = playground(PENGUINS, features=["bill_depth_mm", "body_mass_g"], steps=60)
    assert compute_test_error_rate(two_features) > 0.1
    assert compute_test_error_rate(playground(PENGUINS, steps=60)) < 0.03


def test_descent_diverges_at_high_rate_and_converges_at_low_rate():
    assert "Diverged" in get_page_text(playground("hills (regression)", method="descent", rate=10, steps=5))
    checkpoints = playground("hills (regression)", method="descent", rate=0.1, steps=60).session.checkpoints
    assert checkpoints[-1].losses["training"] < checkpoints[0].losses["training"] / 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_l1_penalty_leaves_fewer_active_units_than_l2(seed):
    def count_active_units(**penalty):
        W1, W2 = playground(hidden=16, steps=300, seed=seed, **penalty).network.weights
        return np.sum(abs(W1[:, 1:]).max(axis=1) * abs(W2[0, 1:]) > 0.2)

    l1_count = count_active_units(l1=0.01)
    assert 3 <= l1_count <= 4
    assert count_active_units(l2=0.01) >= l1_count + 2


def test_wide_network_on_fifty_examples_overfits():
    checkpoints = playground("islands", examples=50, hidden=64, steps=300).session.checkpoints
    test_losses = [checkpoint.losses["test"] for checkpoint in checkpoints]
    assert min(test_losses[0], test_losses[-1]) > 1.5 * min(test_losses)


@pytest.mark.parametrize(("unit_count", "expected"), [(6, 1), (64, 0)])
@pytest.mark.slow
def test_added_outlier_is_fitted_only_by_wide_network(unit_count, expected):
    explorer = playground(hidden=unit_count)
    explorer.added = ((np.zeros(2), 0),)
    explorer.step(600)
    assert explorer.model.predict([[0, 0]]) == [expected]


@pytest.mark.slow
def test_outputs_on_large_sample_approach_true_posterior():
    explorer = playground("islands", examples=10_000, steps=300)
    X = explorer.test.X
    assert abs(explorer.model.predict_proba(X) - explorer.problem.mixture.posterior(X)).mean() < 0.05


def test_penguin_slices_at_medians_misclassify_different_species():
    explorer = playground("penguins", steps=60)
    training = explorer.training

    def list_misclassified_labels(columns):
        X = np.tile(explorer.problem.medians, (len(training), 1))
        X[:, columns] = training.X[:, columns]
        return training.labels[explorer.model.predict(X) != training.labels].tolist()

    assert compute_test_error_rate(explorer) < 0.03
    assert list_misclassified_labels([0, 1]).count("Gentoo") >= 24
    labels = list_misclassified_labels([1, 2])
    assert "Gentoo" not in labels and len(labels) >= 24


def test_full_batch_step_matches_finite_difference_of_penalised_loss():
    explorer = playground(method="descent", batch="all", rate=0.1, l1=0.01, l2=0.03)
    initial_network = explorer.network
    X = explorer.model.standardise(explorer.training.X)

    def compute_objective(perturbation):
        network = initial_network.copy()
        network.weights[0][2, 1] += perturbation
        w = np.concatenate([W[:, 1:].ravel() for W in network.weights])
        mean_loss = network.error(X, explorer.training.labels, "cross_entropy") / len(X)
        return mean_loss + 0.01 * abs(w).sum() + 0.015 * w @ w

    explorer.step()
    update = explorer.network.weights[0][2, 1] - initial_network.weights[0][2, 1]
    assert update == pytest.approx(-0.1 * (compute_objective(1e-6) - compute_objective(-1e-6)) / 2e-6)


def test_l1_penalty_shrinks_linear_weight_by_closed_form():
    network = Network([[[0.0, 1.0]]], output="linear")
    list(train(network, [-1, 1], [-3, 3], rule=Descent(0.2), l1=1.0))
    assert network.weights[0][0] == pytest.approx([0, 3 - 1 / 2])


def test_regression_model_predicts_in_original_units():
    X = np.random.default_rng(0).uniform(100, 200, (200, 2))
    explorer = playground(X, 5000 + X @ (3.5, -2), hidden=0, method="L-BFGS", steps=20)
    assert explorer.model.predict([[150, 120]]) == pytest.approx(5285, abs=0.01)


def test_rewind_shows_checkpoint_and_preserves_latest_network():
    explorer = playground(steps=40)
    latest_weights = explorer.network.weights[0]
    explorer.rewind = 25
    assert np.array_equal(explorer.network.weights[0], playground(steps=10).network.weights[0])
    explorer.rewind = 100
    assert np.array_equal(explorer.network.weights[0], latest_weights)


@pytest.mark.slow
def test_checkpoint_count_in_long_run_is_bounded():
    assert len(playground(steps=1040).session.checkpoints) <= 200


@pytest.mark.parametrize("button_name", ["step", "play"])
def test_rewind_returns_to_100_when_training_resumes(button_name):
    with ExplorerDriver(playground(steps=4, rewind=25)) as driver:
        assert driver.widgets["rewind"].value == 25
        driver.widgets[button_name].click()
        assert driver.explorer.rewind == driver.widgets["rewind"].value == 100


def test_rewind_during_playback_pauses():
    explorer = playground(steps=4)
    explorer.play()
    explorer.rewind = 25
    assert explorer.rewind == 25 and not explorer.playing


def test_step_after_divergence_continues_from_rewound_epoch():
    explorer = playground("hills (regression)", method="descent", rate=0.1, steps=10)
    explorer.rate = 10
    explorer.step(20)
    explorer.set(rate=0.1, rewind=100 * 8 / explorer.session.epochs)
    explorer.step(4)
    assert_same_network(explorer, playground("hills (regression)", method="descent", rate=0.1, steps=12))


@pytest.mark.parametrize("presets", [{}, {"method": "momentum"}, {"examples": 1000}])
def test_step_after_rewind_repeats_original_run(presets):
    explorer = playground(steps=12, **presets)
    explorer.rewind = 100 * explorer.session.checkpoints[5].epochs / explorer.session.epochs
    explorer.step(3)
    assert_same_network(explorer, playground(steps=8, **presets))


def test_reset_after_rewind_shows_initial_network_and_weight_box():
    explorer = playground(steps=10, rewind=40)
    explorer.reset()
    assert explorer.rewind == 100 and "weight" not in explorer.idle()


def test_rewound_figure_states_rate_and_penalty_of_that_epoch():
    explorer = playground(method="descent", rate=0.3, steps=5)
    explorer.set(rate=0.1, l2=0.03)
    explorer.step(5)
    assert "w − 0.1 g g = ∇E + 0.03 w" in get_page_text(explorer)
    explorer.rewind = 30
    assert "w − 0.3 g g = ∇E;" in get_page_text(explorer)


def test_weight_box_follows_playback(monkeypatch):
    monkeypatch.setattr("mlpcore.live._view.CONTROL_FRAME_INTERVAL", 1)
    with ExplorerDriver(playground()) as driver:
        driver.widgets["play"].click()
        driver.send("tick")
        assert driver.explorer.steps and driver.widgets["weight"].value == round(driver.explorer.weight, 4)


def test_compute_with_table_and_rewind_sets_no_control(monkeypatch):
    explorer = playground(PENGUINS, steps=4, rewind=25)
    assert explorer.steps == 4
    calls = []
    monkeypatch.setattr(Playground, "set", lambda self, **values: calls.append(values))
    steps = explorer.compute()
    for _ in range(3):
        next(steps)
    assert explorer.session.epochs == 2
    assert calls == [] and explorer.rewind == 25


def test_inferred_columns_appear_in_attributes_menus_and_python_line():
    expected = (
        "bill_length_mm",
        "bill_depth_mm",
        "flipper_length_mm",
        "body_mass_g",
        "year",
        "island",
        "sex",
    )
    with ExplorerDriver(playground(PENGUINS)) as driver:
        explorer = driver.explorer
        assert explorer.label == driver.widgets["label"].value == "species"
        assert explorer.features == driver.widgets["features"].value == expected
        assert explorer.training.features[4:7] == ("year", "island=Biscoe", "island=Dream")
        assert f"label='species', features={expected!r}" in explorer.python()
        assert "Guessed the label species" in explorer.notes()


def test_table_whose_only_feature_counts_up_is_regression():
    explorer = playground(TABLES / "x_counts_up.csv", label="height")
    assert explorer.problem.is_regression and explorer.features == ("day",)
    assert "typo" not in explorer.notes()


def test_table_options_apply_and_appear_in_python_line():
    explorer = playground(str(TABLES / "cp1252.csv"), label="glaze", encoding="cp1252")
    assert explorer.problem.classes.tolist() == ["doré", "mat"]
    assert "encoding='cp1252'" in explorer.python()


def test_model_predicts_raw_table_and_imputes_from_training_set():
    frame = pd.read_csv(PENGUINS)
    frame["body_mass_g"] += np.random.default_rng(0).random(len(frame))
    explorer = playground(frame, "species", missing="impute", steps=30)
    training, model = explorer.training, explorer.model
    assert len(training) + len(explorer.test) == 344
    expected = np.median(training.X[~training.is_imputed[:, 3], 3])
    assert model.encoding.columns[3].fill == expected != frame["body_mass_g"].median()
    assert np.mean(model.predict(frame[frame.columns[::-1]]) == frame["species"]) > 0.97
    assert_page_legible(explorer.render_page(), "categories")


def test_slice_holds_category_at_most_frequent_value():
    explorer = playground(PENGUINS, features=["bill_length_mm", "body_mass_g", "island"])
    assert explorer.training.features[2] == "island=Biscoe"
    assert explorer.problem.medians[2:].tolist() == [1, 0, 0]


def test_feature_limit_counts_source_columns():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("abcd"), (60, 102))).add_prefix("c")
    assert playground(frame.iloc[:, :101], "c0").training.X.shape[1] == 400
    with pytest.raises(ValueError, match="101 features, and the limit is 100"):
        playground(frame, "c0")


def test_label_change_makes_former_label_a_feature():
    explorer = playground(PENGUINS, features=[2, 3, "year"])
    explorer.label = "year"
    assert explorer.features == ("bill_length_mm", "bill_depth_mm", "species")


def test_weight_responds_to_click_typing_and_drag():
    explorer = playground(steps=5, chosen=(1, 0, 4))
    with ExplorerDriver(explorer) as driver:
        midpoint = next(target.at for target in explorer.render_page().targets if target.radius == 10)
        explorer.chosen = (0, 0, 1)
        driver.click(midpoint)
        assert explorer.chosen == (1, 0, 4)
        driver.widgets["weight"].value = 2.5
        assert explorer.network.weights[1][0, 4] == 2.5
        driver.drag(midpoint, midpoint - (0, 30))
        assert explorer.network.weights[1][0, 4] == pytest.approx(3.5) == driver.widgets["weight"].value


def test_added_points_are_trained_on_and_cleared_with_data():
    explorer = playground(blobs(20), click="adds 1", batch="all", rate=0.1)
    with ExplorerDriver(explorer) as driver:
        area = find_target(driver, "Paint examples")
        corner = np.array([area.box[0] + 15, area.box[3] - 15])
        driver.click(corner)
        explorer.step(300)
        assert len(explorer.training) == 15 and explorer.model.predict([area.to_data(corner)]) == [1]
        driver.widgets["clear"].click()
        assert len(explorer.training) == 14
        driver.click(corner)
        driver.widgets["data"].value = "vowels"
        assert explorer.added == () and len(driver.widgets["data"].options) == 12


def test_upload_fills_column_menus_and_reports_errors():
    explorer = playground()
    with ExplorerDriver(explorer, raise_errors=False) as driver:
        upload(driver, "birds.csv", PENGUINS.read_bytes())
        assert driver.widgets["label"].value == "species" and "Left out 11 of 344" in driver.status["notes"]
        driver.widgets["features"].value = ("year", "body_mass_g", "bill_depth_mm")
        driver.widgets["label"].value = "body_mass_g"
        assert explorer.problem.is_regression and "task='classification'" in driver.status["notes"]
        driver.widgets["task"].value = "classification"
        assert "task='regression'" in driver.error
        driver.widgets["task"].value = "regression"
        driver.widgets["label"].value = "flipper_length_mm"
        assert explorer.training.label == "flipper_length_mm" and not driver.error
        upload(driver, "b.csv", b"", 6e7)
        assert "50 MB" in driver.error and explorer.data.name == "birds.csv"
        upload(driver, "a.csv", b"a,b\n")
        assert "header but no rows" in driver.error
        upload(driver, "birds.csv", PENGUINS.read_bytes())
        assert explorer.label == "flipper_length_mm" and not driver.error


def restore_state(explorer, state):
    with ExplorerDriver(explorer) as driver:
        driver.view.state_keeper.restore(json.loads(json.dumps(state)))
        return driver.view.state_keeper.failure


def reopen_python_line(explorer):
    return eval(explorer.python().split("; ")[1])


def test_upload_is_reopened_by_python_line_and_saved_state():
    with ExplorerDriver(playground()) as driver:
        upload(driver, "birds.csv", PENGUINS.read_bytes())
        driver.explorer.step(3)
        state = driver.view.state_keeper.serialise()
    restored = playground()
    assert state["values"]["data"] == "uploads/birds.csv" and not restore_state(restored, state)
    for explorer in (restored, reopen_python_line(driver.explorer)):
        assert np.array_equal(explorer.network.weights[0], driver.explorer.network.weights[0])


@pytest.mark.parametrize("path", [str(PENGUINS), "birds.csv", "uploads/../birds.csv"])
def test_saved_state_rejects_file_that_is_not_an_upload(path):
    Path("birds.csv").write_bytes(PENGUINS.read_bytes())
    explorer = playground()
    assert "uploaded file" in restore_state(explorer, {"values": {"data": path}, "steps": 0, "changes": []})
    assert explorer.data == "circles"


def test_saved_state_with_path_from_cell_keeps_other_controls():
    with ExplorerDriver(playground(PENGUINS)) as driver:
        driver.widgets["rate"].value = 0.1
        state = driver.view.state_keeper.serialise()
    restored = playground(PENGUINS)
    assert "data" not in state["values"] and not restore_state(restored, state) and restored.rate == 0.1


def test_added_points_return_with_their_data():
    explorer = playground(added=[((0, 0), 1)])
    explorer.data = "moons"
    assert explorer.added == ()
    explorer.data = "circles"
    assert explorer.added == (((0, 0), 1),)


def test_caption_with_unplotted_features_states_their_medians():
    frame = pd.read_csv(PENGUINS).drop(columns=["island", "sex"]).rename(columns={"year": "$x$ <é>"})
    explorer = playground(frame, "species", across="body_mass_g", up="$x$ <é>", steps=30)
    text = get_page_text(explorer)
    assert f"bill_depth_mm = {np.median(explorer.training.X[:, 1]):.4g}" in text and "$x$ <é>" in text
    assert np.mean(explorer.model.predict(frame.dropna()) == frame.dropna()["species"]) > 0.97


@pytest.mark.parametrize(
    "panel", ["the network", "a unit's sum", "the confusion matrix", "the table's columns"]
)
@pytest.mark.parametrize(
    "presets",
    [
        {"data": blobs(100_000, classes=26), "hidden": (64,) * 4, "chosen": (4, 25, 64)},
        {"data": "digits", "hidden": 0},
        {"data": "islands", "truth": True, "flat": True, "noise": 0},
        {"data": ([1, 2, 3, 4], [True, False, True, True])},
        {"data": ([1, 2], [0.5, 0.5]), "task": "regression"},
        {"data": (np.ones((78, 3)), [f"a very long name, number {k}" for k in range(26)] * 3)},
        {"data": "hills (regression)", "method": "descent", "rate": 10, "activation": "linear"},
    ],
    ids=["largest", "digits", "truth", "one input", "two rows", "constant", "diverged"],
)
def test_figure_in_edge_case_is_legible(presets, panel):
    explorer = playground(**presets, panel=panel, steps=3)
    for width in (None, 400):
        assert_page_legible(explorer.render_page(available_width=width), f"width {width}")


@pytest.mark.parametrize(
    ("create_explorer", "message"),
    [
        (lambda: playground(blobs(100, classes=27)), "from 2 to 26 classes"),
        (lambda: playground(np.zeros((250_001, 1)), np.arange(250_001) % 2), "limit is 250,000"),
        (lambda: playground(np.zeros((4, 101)), [0, 1, 0, 1]), "limit is 100"),
        (lambda: playground(hidden=(4,) * 5), "one of 0, 1, 2, 3, 4"),
        (lambda: playground(x1=False, x2=False), "at least one input"),
        (lambda: playground("vowels", across="F9"), "no feature 'F9'"),
        (lambda: playground(moons(), test=blobs(classes=3)), "test set has the class 2"),
        (lambda: playground(moons(), test=(np.eye(3), [0, 1, 0])), "test set has the features"),
        (lambda: playground(moons(), decimal=","), "a file or a DataFrame"),
        (lambda: playground(added=[((0, 0), 7)]), "added has the class 7"),
        (lambda: playground(pinned=(1, 2)), "unpack"),
        (lambda: playground().stop_early(), "needs a validation set"),
        (lambda: playground("spiral"), "'spirals'"),
        (lambda: playground(np.zeros((4, 2))), "a pair"),
        (lambda: HiddenUnits(data=Data(np.eye(3), [0, 1, 0])), "needs two features"),
    ],
)
def test_constructor_rejects_invalid_input(create_explorer, message):
    with pytest.raises(ValueError, match=message):
        create_explorer()


@pytest.mark.parametrize("explorer_class", [HiddenUnits, DeepOrWide])
def test_lesson_explorer_accepts_arrays_and_data_frames(explorer_class):
    data = moons()
    frame = pd.DataFrame(data.X, columns=["bill", "wing"]).assign(kind=np.where(data.labels, "é", "$"))
    assert "bill" in get_page_text(explorer_class(data=frame))
    with ExplorerDriver(explorer_class(data=(data.X, data.labels))) as driver:
        assert driver.widgets["data"].label == "your data" and len(driver.explorer.training) == 100


def test_control_panel_with_single_group_has_no_tabs():
    control_names = ["activation", "method", "rate", "l1", "l2", "layers", "units", "seed"]
    with ExplorerDriver(playground(only=control_names)) as driver:
        assert len(driver.widgets) > 10 and not driver.view.control_panel.rows_by_tab
    with ExplorerDriver(playground()) as driver:
        assert len(driver.view.control_panel.rows_by_tab) == len(driver.explorer.folds)


def test_figure_targets_choose_data_and_change_architecture():
    with ExplorerDriver(playground()) as driver:
        for name in (
            "Data set: spirals",
            "Input x₁x₂, off",
            "Input x₂, on",
            "Input sin πx₁, off",
            "Add a hidden layer",
            "Add a unit in layer 2",
            "Remove a unit in layer 1",
        ):
            click_target(driver, name)
        assert driver.explorer.data == "spirals" and driver.explorer.network.sizes == (3, 5, 5, 1)


def test_only_removes_targets_of_other_controls():
    names = {
        target.name for target in playground(only=["rate"], steps=2).render_page().targets if target.click
    }
    assert not [name for name in names if name.startswith(("Data", "Input", "Add", "Remove", "Pin", "Paint"))]


def test_hover_on_unit_shows_its_output_until_pointer_leaves():
    with ExplorerDriver(playground(steps=5)) as driver:
        initial_frame = driver.settle()
        left, top, *_ = find_target(driver, "Units of layer 1").box
        driver.send_pointer("hover", (left + 9, top + 9))
        assert "The output of unit y₁⁽¹⁾" in get_page_text(driver.explorer)
        driver.send_pointer("hover", (left - 30, top))
        assert driver.settle() == initial_frame


def test_four_layers_keep_input_names():
    text = get_page_text(playground("penguins", hidden=(8,) * 4))
    assert "x₁ x₂ x₁²" in text and "x₃ x₄" in text


@pytest.mark.parametrize(
    ("width", "height"), [(860, 470), (1130, 470), (1900, 950), (2500, 500), (800, 1200)]
)
def test_page_has_shape_of_window_and_is_legible(width, height):
    page = playground("islands", validation_share=20, steps=2).render_page(False, width, height)
    assert_page_legible(page, (width, height))
    assert page.height / page.width * width <= max(height, 0.3 * width) + 1


def paint_stroke(driver, start, end):
    box = np.reshape(find_target(driver, "Paint examples").box, (2, 2))
    positions = box[0] + np.linspace(start, end, 30) * (box[1] - box[0])
    driver.send_pointer("down", positions[0])
    for position in positions:
        driver.send_pointer("move", position)
    driver.send_pointer("up", positions[-1])


def test_painted_class_is_learned():
    with ExplorerDriver(playground(rate=0.03)) as driver:
        click_target(driver, "Paint a new class")
        paint_stroke(driver, (0.03, 0.05), (0.03, 0.95))
        explorer = driver.explorer
        explorer.step(60)
        X = [x for x, _ in explorer.added]
        assert len(X) > 10 and np.mean(explorer.model.predict(X) == 2) > 0.8
        click_target(driver, "Clear")
        assert explorer.network.sizes[-1] == 1 and len(explorer.training) == 210


def test_run_with_pin_paint_rewind_and_edit_is_reopened_exactly():
    with ExplorerDriver(playground(steps=6)) as driver:
        explorer = driver.explorer
        click_target(driver, "Pin run")
        click_target(driver, "Add a unit in layer 1")
        explorer.step(8)
        click_target(driver, "Paint 1")
        for y in (0.1, 0.9):
            paint_stroke(driver, (0.1, y), (0.5, y))
            explorer.step(2)
        explorer.rewind = 50
        explorer.set(chosen=(1, 0, 2), weight=3)
        explorer.rate = 0.1
        explorer.step(5)
        explorer.rewind = 80
        state = driver.view.state_keeper.serialise()
    assert sum(len(value) for _, name, value in state["changes"] if name == "paint") == len(explorer.added)
    assert "Pinned: 2-6-1 tanh" in get_page_text(explorer)
    restored = playground(steps=6)
    assert not restore_state(restored, state)
    for reopened in (restored, reopen_python_line(explorer)):
        assert_same_network(reopened, explorer)
        assert encode_page(reopened.render_page()) == encode_page(explorer.render_page())


@pytest.mark.parametrize("data", ["circles", blobs(classes=4)])
def test_pinned_boundary_lies_where_two_classes_tie(data):
    explorer = playground(data, steps=40)
    explorer.pin()
    points = np.vstack([np.reshape(line, (-1, 2)) for line in explorer.pinned[-1]])
    probabilities = np.sort(explorer.model.predict_proba(points))
    assert len(points) > 30 and np.quantile(probabilities[:, -1] - probabilities[:, -2], 0.95) < 0.02


def test_stop_early_minimises_validation_loss():
    explorer = playground("islands", examples=100, validation_share=30, hidden=64, steps=150)
    rows = [set(map(tuple, data.X)) for data in (explorer.training, explorer.validation, explorer.test)]
    assert list(map(len, rows)) == [49, 21, 30] and len(set.union(*rows)) == 100
    X, labels = explorer.model.standardise(explorer.validation.X), explorer.validation.labels
    losses = [entry.network.error(X, labels, "cross_entropy") for entry in explorer.session.checkpoints]
    explorer.stop_early()
    assert explorer.rewind < 100 and explorer.network.error(X, labels, "cross_entropy") == min(losses)


def test_separate_test_set_is_encoded_like_training_set_and_stays_with_it():
    frame = pd.read_csv(PENGUINS).dropna()
    test_frame = frame[frame["island"] == "Dream"][::3]
    training = load_table(frame.drop(test_frame.index), "species")
    for test in (test_frame[frame.columns[::-1]], load_table(test_frame, "species")):
        explorer = playground(training, test=test, steps=20)
        assert len(explorer.training) == len(training) and len(explorer.test) == len(test_frame)
        assert np.mean(
            explorer.model.predict(test_frame) != test_frame["species"]
        ) == compute_test_error_rate(explorer)
        explorer.data = "moons"
        assert len(explorer.test) == 90
        explorer.data = training
        assert len(explorer.test) == len(test_frame)


def test_role_buttons_change_columns():
    with ExplorerDriver(playground(), width=1200) as driver:
        explorer = driver.explorer
        upload(driver, "birds.csv", PENGUINS.read_bytes())
        for name in (
            "year: category",
            "body_mass_g: left out",
            "sex: label",
            "Data set: xor",
            "Data set: yours",
        ):
            click_target(driver, name)
        assert explorer.label == "sex" and "body_mass_g" not in explorer.features
        assert {"year=2008", "species=Gentoo"} <= set(explorer.training.features)
        assert reopen_python_line(explorer).training.features == explorer.training.features


def test_duplicate_column_names_can_be_chosen():
    rows = "".join(f"{i % 7}.5,{i % 5}.25,{'ab'[i % 2]}\n" for i in range(30))
    with ExplorerDriver(playground()) as driver:
        upload(driver, "twice.csv", f"size,size,kind\n{rows}".encode())
        click_target(driver, "size (column 0): left out")
        assert driver.explorer.features == ("size (column 1)",)


def test_upload_that_needs_an_option_is_read_once_it_is_set():
    rows = "".join(f"{i % 7 + 1},{i:03};{'ab'[i % 2]}\n" for i in range(30))
    with ExplorerDriver(playground(), raise_errors=False) as driver:
        upload(driver, "commas.csv", f"mass;kind\n{rows}".encode())
        assert "decimal=" in driver.error and "Your table" in driver.status["notes"]
        assert driver.widgets["decimal"].layout.display is None
        driver.widgets["decimal"].value = ", (comma)"
        assert not driver.error and driver.explorer.training.X.max() < 8
        driver.widgets["missing_values"].value = "1,000"
        driver.widgets["encoding"].value = "cp1252"
        assert not driver.error and "encoding='cp1252'" in driver.explorer.python()


def test_buttons_save_copy_and_load_network():
    with ExplorerDriver(
        playground("moons", hidden=(5, 3), product=True, activation="relu", steps=5)
    ) as driver:
        sent = []
        driver.view.figure.send = lambda content, buffers: sent.append((content, buffers))
        driver.widgets["save_network"].click()
        driver.widgets["copy_numpy"].click()
        original = driver.explorer
    (content,) = next(buffers for message, buffers in sent if message["kind"] == "download")
    assert next(message["text"] for message, _ in sent if message["kind"] == "copy") == plain_numpy(
        original.model
    )
    with ExplorerDriver(playground(), raise_errors=False) as driver:
        explorer = driver.explorer
        explorer.load_network = ("network.json", len(content), content)
        X = original.test.X
        assert np.array_equal(explorer.model.predict_proba(X), load("uploads/network.json").predict_proba(X))
        assert_same_network(explorer, original)
        explorer.step(3)
        restored = playground()
        assert not restore_state(restored, driver.view.state_keeper.serialise())
        assert_same_network(restored, explorer)
        assert_same_network(reopen_python_line(explorer), explorer)
        explorer.units = 4
        assert explorer.start == "" and explorer.network.sizes == (3, 4, 3, 1)


def test_start_keeps_predictions_of_fitted_model_and_rejects_other_data():
    data = hills(60)
    model = fit(data, hidden=3, epochs=20)
    save(model, "hills.json")
    assert playground(data, start="hills.json").model.predict(data.X) == pytest.approx(model.predict(data.X))
    explorer = playground(steps=2)
    with pytest.raises(ValueError, match="predicts a number"):
        explorer.start = "hills.json"
    assert explorer.start == "" and explorer.steps == 2
    state = {"values": {"start": "hills.json"}, "steps": 0, "changes": []}
    assert "uploaded file" in restore_state(playground(data), state)


@pytest.mark.slow
def test_lesson_run_overfits_after_lowest_validation_loss():
    explorer = playground("islands", examples=100, validation_share=30, hidden=64, steps=300)
    best, last = explorer.session.find_best_checkpoint(), explorer.session.checkpoints[-1]
    assert len(explorer.test) == 30 and last.losses["training"] < best.losses["training"]
    assert last.losses["validation"] > 1.15 * best.losses["validation"]


def test_animation_replays_run_that_was_rewound():
    explorer = playground(steps=6, rewind=50)
    explorer.step(2)
    *_, last = _replay_run(explorer, None)
    assert_same_network(last, playground(steps=5))
