"""The roles that a table's columns get, their encoding, and the imputation of missing values."""

import json
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

from mlpcore._encoding import Column, Encoding
from mlpcore._frames import encode_table, infer_encoding
from mlpcore.data import load_table
from mlpcore.data._loading import open_table


def create_passengers(seed=0, row_count=200):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "PassengerId": rng.permutation(row_count) + 1,
            "Survived": rng.integers(2, size=row_count),
            "Name": [f"Passenger, no. {i}" for i in range(row_count)],
            "Sex": rng.choice(["female", "male"], row_count),
            "Age": np.where(np.arange(row_count) % 5, rng.uniform(1, 80, row_count), np.nan),
            "Ticket": [f"{'' if i % 4 else 'PC '}{17000 + 7 * i}" for i in range(row_count)],
            "Fare": rng.lognormal(3, 1, row_count),
            "Alone": rng.random(row_count) < 0.5,
            "Port": [None, None, *rng.choice(["C", "Q", "S"], row_count - 2)],
        }
    )


@pytest.fixture(params=["csv", "semicolons", "xlsx", "pandas", "polars"])
def passengers(request, tmp_path):
    frame = create_passengers()
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    if request.param == "semicolons":
        frame.to_csv(path, index=False, sep=";", decimal=",")
    if request.param == "xlsx":
        frame.to_excel(path := tmp_path / "a.xlsx", index=False)
    if request.param == "polars":
        return pl.read_csv(path)
    return frame if request.param == "pandas" else path


def test_default_columns_match_pandas_dummies(passengers):
    data = load_table(passengers, "Survived")
    frame = create_passengers().dropna(subset="Port")
    expected = pd.get_dummies(frame[["Fare", "Alone", "Sex", "Port"]], prefix_sep="=")
    assert data.features == tuple(expected.columns)
    np.testing.assert_allclose(data.X, expected.to_numpy(float))
    assert data.labels.tolist() == frame["Survived"].tolist() and not data.is_regression


def test_infer_roles_gives_reason_for_each_column_left_out(passengers):
    assert open_table(passengers).infer_roles() == [
        ("PassengerId", "left out", "an identifier"),
        ("Survived", "label", "a usual name for a label"),
        ("Name", "left out", "free text or an identifier"),
        ("Sex", "category", ""),
        ("Age", "left out", "too many missing values"),
        ("Ticket", "left out", "a mix of numbers and text"),
        ("Fare", "number", ""),
        ("Alone", "boolean", ""),
        ("Port", "category", ""),
    ]


def test_encoding_after_json_round_trip_reproduces_features(passengers):
    data = load_table(create_passengers(), "Survived", missing="impute")
    encoding = Encoding.from_dict(json.loads(json.dumps(data.encoding.to_dict())))
    assert encoding == data.encoding
    assert encode_table(passengers, encoding) == pytest.approx(data.X)
    assert np.array_equal(encode_table(data, encoding), data.X)


@pytest.mark.parametrize(
    "name", [3, 2.5, ("a", 1), date(2020, 1, 2), pd.Timestamp("2020-01-02"), np.int64(4)]
)
def test_encoding_json_preserves_name(name):
    entry = json.loads(json.dumps(Encoding((Column(name),)).to_dict()))
    assert Encoding.from_dict(entry).encode({name: [7]}) == [[7]]


@pytest.mark.parametrize(
    ("raw_columns", "message"),
    [
        ({"Sex": ["robot"], "Fare": [1]}, "'Sex' has the category 'robot'"),
        ({"Sex": ["male"], "Fare": [None]}, "'Fare' has a missing value at index 0"),
        ({"Sex": ["male"], "Fare": ["free"]}, "'Fare' has 'free'"),
        ({"Sex": ["male"]}, r"no \['Fare'\]"),
    ],
)
def test_encode_names_invalid_cell(raw_columns, message):
    encoding = load_table(create_passengers(), "Survived", ["Sex", "Fare"]).encoding
    assert encoding.encode({"Fare": ["$1,300"], "Sex": [" Male"]}).tolist() == [[0, 1, 1300]]
    with pytest.raises(ValueError, match=message):
        encoding.encode(raw_columns)


@pytest.mark.parametrize("seed", range(5))
def test_split_imputes_both_sets_from_training_rows(seed):
    frame = create_passengers(seed)
    data = load_table(frame, "Survived", ["Fare", "Age", "Port"], missing="impute")
    training, test = data.split(0.3, seed)
    assert len(data) == len(frame)
    by_fare = frame.set_index("Fare")
    training_rows = by_fare.loc[training.X[:, 0]]
    for subset in (training, test):
        rows = by_fare.loc[subset.X[:, 0]]
        assert subset.X[:, 1].tolist() == rows["Age"].fillna(training_rows["Age"].median()).tolist()
        ports = np.array(["C", "Q", "S"])[subset.X[:, 2:].argmax(axis=1)]
        assert ports.tolist() == rows["Port"].fillna(training_rows["Port"].mode()[0]).tolist()
    assert data[:100].encoding.columns[1].fill == frame["Age"][:100].median()


@pytest.mark.parametrize("seed", range(10))
def test_default_columns_keep_ninety_percent_of_rows(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 8))
    X[rng.random(X.shape) < [0, *rng.uniform(0, 0.12, 7)]] = np.nan
    frame = pd.DataFrame(X, columns=list("abcdefgh")).assign(t=rng.choice(["x", "y"], 200))
    data = load_table(frame, "t")
    assert len(data) == len(frame.dropna(subset=list(data.features))) >= 180
    for name in set("abcdefgh") - set(data.features):
        assert len(frame.dropna(subset=[*data.features, name])) < 180


def test_integer_column_name_takes_precedence_over_position():
    frame = pd.DataFrame({1: [0.5, 1.5], 2: [2.5, 3.5], 3: ["a", "b"], 4: [7.5, 8.5]})
    data = load_table(frame, label=3)
    assert data.labels.tolist() == ["a", "b"] and data.encoding.names == [1, 2, 4]
    with pytest.raises(ValueError, match="no column named 0"):
        load_table(frame, label=0)


def test_typed_cell_in_frame_is_not_parsed_again():
    frame = pd.DataFrame({"mass": [1.234, "1,5", 2.345], "t": list("aba")})
    assert load_table(frame, "t").X[:, 0].tolist() == [1.234, 1.5, 2.345]


@pytest.mark.parametrize(
    "cells", [["AA", "Aa", "aa"], ["<30", ">30", "<30"], ["1", "2", "3", "many", "many"]]
)
def test_distinct_codes_stay_distinct_categories(cells):
    frame = pd.DataFrame({"code": cells * 2, "t": ["a", "b"] * len(cells)})
    assert load_table(frame, "t").encoding.columns[0].categories == tuple(sorted(set(cells)))


def test_unnamed_serial_numbers_are_left_out_but_rounded_amounts_are_kept(tmp_path):
    rng = np.random.default_rng(0)
    columns = [
        rng.integers(10**6, 2 * 10**6, 50),
        100 * rng.integers(10**3, 10**4, 50),
        rng.integers(2, size=50),
    ]
    np.savetxt(path := tmp_path / "a.data", np.transpose(columns), "%d", ",")
    assert load_table(path, -1).features == ("column 1",)


def test_infer_encoding_keeps_every_row_or_names_missing_value():
    frame = create_passengers().drop(columns="Survived")
    X, encoding = infer_encoding(frame, missing="impute")
    assert len(X) == len(frame) and encoding.names == ["Age", "Fare", "Alone", "Sex", "Port"]
    with pytest.raises(ValueError, match="'Age' has a missing value at index 0"):
        infer_encoding(frame)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"missing": "mean"}, "missing must be"),
        ({"task": "ranking"}, "task must be"),
        ({"kinds": {"Sex": "text"}}, "kinds must map"),
        ({"kinds": {"Sex": "boolean"}}, "'Sex' has 'female'"),
        ({"label": "Sex", "task": "regression"}, "needs numeric labels"),
        ({"label": "Survived", "features": ["Sex"], "kinds": {"Sex": "number"}}, "Sex is not a number"),
    ],
)
def test_load_table_rejects_invalid_option(options, message):
    with pytest.raises(ValueError, match=message):
        load_table(create_passengers(), **options)
