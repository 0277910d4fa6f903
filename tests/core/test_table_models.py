"""Models that know their columns: from `fit`, from `load` and from `plain_numpy`."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlpcore import fit, load, plain_numpy, save
from mlpcore.data import Data, load_table, vowels

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "mass": RNG.normal(300, 50, 120).round(1),
        "glaze": RNG.choice(["mat", "doré", 'it\'s "red"'], 120),
        "wet": RNG.random(120) < 0.5,
    }
)
LABELS = np.where((FRAME["glaze"] == "mat") ^ FRAME["wet"], "flint", "slate")


@pytest.fixture(params=["fitted", "loaded", "exported"])
def get_predict(request, tmp_path):
    def get_predict(model):
        if request.param == "fitted":
            return model.predict
        save(model, tmp_path / "model.json")
        if request.param == "loaded":
            return load(tmp_path / "model.json").predict
        namespace = {}
        exec(plain_numpy(model), namespace)
        return namespace["predict"]

    return get_predict


def test_predict_encodes_table_in_any_column_order(get_predict):
    predict = get_predict(fit(FRAME, LABELS))
    reordered = FRAME[["wet", "glaze", "mass"]].assign(unused="x")
    assert predict(reordered).tolist() == LABELS.tolist()
    assert predict(reordered.to_dict("list")).tolist() == LABELS.tolist()
    assert predict({"glaze": ["MAT "], "wet": ["no"], "mass": ["$300"]}).tolist() == ["flint"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME.assign(glaze="gloss"), "'glaze' has the category 'gloss'"),
        (FRAME.assign(mass=np.nan), "'mass' has a missing value"),
        (FRAME.assign(mass="heavy"), "'mass' has 'heavy'"),
        (FRAME.drop(columns="wet"), "Expected the columns"),
    ],
)
def test_predict_names_invalid_cell_or_column(get_predict, table, message):
    with pytest.raises(ValueError, match=message):
        get_predict(fit(FRAME, LABELS, epochs=1))(table)


def test_regression_imputes_training_median(get_predict):
    table = FRAME.assign(price=2 * FRAME["mass"] + 100 * FRAME["wet"])
    table.loc[:4, "mass"] = np.nan
    predict = get_predict(fit(load_table(table, label="price", missing="impute")))
    assert predict(table) == pytest.approx(predict(table.fillna(table["mass"].median())))
    assert predict(table)[5:] == pytest.approx(table["price"][5:], rel=0.1)


@pytest.mark.parametrize(
    "names",
    [[3, 1, 2], [0.5, 1.5, 2.5], [("a", 1), ("a", 2), ("b", 1)], pd.date_range("2020-01-01", periods=3)],
    ids=["integers", "floats", "tuples", "timestamps"],
)
def test_predict_matches_non_string_column_names(get_predict, names):
    frame = FRAME.set_axis(names, axis=1)
    assert get_predict(fit(frame, LABELS))(frame.iloc[:, ::-1]).tolist() == LABELS.tolist()


@pytest.mark.parametrize(
    "convert",
    [
        list,
        pd.to_datetime,
        lambda days: np.array(days, "M8[ns]"),
        lambda days: np.array(days, "M8[D]") - np.datetime64(0, "D"),
    ],
)
def test_predict_returns_date_labels(get_predict, convert):
    labels = convert([date(2020, 1, 1 + (label == "flint")) for label in LABELS.tolist()])
    predictions = get_predict(fit(FRAME, labels))(FRAME)
    assert predictions.dtype.kind in "mM"
    assert (predictions == np.array(labels, predictions.dtype)).all()


def test_fit_on_loaded_table_predicts_from_path_data_and_array(tmp_path):
    path = tmp_path / "stones.csv"
    FRAME.assign(kind=LABELS).to_csv(path, index=False)
    stones = load_table(path, label="kind")
    model = fit(stones)
    FRAME.iloc[:, ::-1].to_csv(path, index=False)
    for source in (path, stones, stones.X):
        assert model.predict(source).tolist() == LABELS.tolist()


def test_predict_matches_features_of_data_by_name():
    model = fit(vowels(("F1", "F2")), epochs=5)
    assert np.array_equal(model.predict(vowels(("F2", "F1"))), model.predict(vowels(("F1", "F2")).X))
    with pytest.raises(ValueError, match="Expected the columns"):
        model.predict(vowels(("F0", "F3")))


def test_predict_matches_integer_names_of_frame_given_to_data():
    frame = pd.DataFrame({1: FRAME["mass"], 0: FRAME["wet"]})
    model = fit(Data(frame, FRAME["wet"]))
    assert model.predict(frame[[0, 1]]).tolist() == FRAME["wet"].tolist()


def test_predict_with_named_columns_warns_after_fit_on_array():
    frame = FRAME[["mass", "wet"]]
    model = fit(frame.to_numpy(float), LABELS, epochs=1)
    with pytest.warns(UserWarning, match="matched by position"):
        model.predict(frame)


def test_load_reads_format_version_2():
    path = Path(__file__).with_name("network_version_2.json")
    assert json.loads(path.read_text())["version"] == 2
    table = {"glaze": ["mat", "mat", "doré", "doré"], 7: [False, True, False, True], "mass": [None, 1, 2, 3]}
    assert load(path).predict(table).tolist() == [date(2020, 1, day) for day in (2, 1, 1, 2)]
