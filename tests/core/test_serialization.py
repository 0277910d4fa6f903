"""`save`, `load` and the source code from `plain_numpy`."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlpcore import Network, fit, load, plain_numpy, save
from mlpcore.activations import ACTIVATIONS
from mlpcore.explorers import playground

X = np.random.default_rng(0).normal(size=(30, 3)) * (1, 1000, 0)  # the last column is constant
MODEL_FACTORIES = {
    **{name: lambda name=name: Network.random((3, 4, 2), name, name) for name in ACTIVATIONS},
    "strings": lambda: fit(X, ["é'\"\n", "inf", "$"] * 10),
    "booleans": lambda: fit(X, X[:, 0] > 0, hidden=()),
    "terms": lambda: playground(X, np.arange(30) % 3, x1=False, product=True, sin_x2=True, steps=5).model,
    "regression": lambda: playground(X, X[:, 1], activation="relu", steps=5).model,
}


def compute_predictions(trained):
    return trained(X) if isinstance(trained, Network) else trained.predict(X)


@pytest.mark.parametrize("name", MODEL_FACTORIES)
def test_load_restores_saved_object_exactly(name, tmp_path):
    trained = MODEL_FACTORIES[name]()
    save(trained, tmp_path / "net.json")
    loaded = load(tmp_path / "net.json")
    assert np.array_equal(compute_predictions(loaded), compute_predictions(trained))
    assert plain_numpy(loaded) == plain_numpy(trained)


@pytest.mark.parametrize("name", MODEL_FACTORIES)
def test_plain_numpy_gives_same_predictions(name):
    namespace = {}
    trained = MODEL_FACTORIES[name]()
    exec(plain_numpy(trained), namespace)
    assert namespace["predict"](X).ravel().tolist() == pytest.approx(
        compute_predictions(trained).ravel().tolist()
    )


def test_load_reads_format_version_1():
    model = load(Path(__file__).with_name("network_version_1.json"))
    assert model.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == ["off", "on", "on", "off"]


@pytest.mark.parametrize(
    ("corrupt_text", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace("0.25", "0.26"), "damaged"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer mlpcore"),
        (lambda text: text.replace('"network":', '"netwerk":'), "damaged"),
        (lambda text: "[1]", "not a saved network"),
    ],
)
def test_load_rejects_damaged_or_newer_file(corrupt_text, message, tmp_path):
    path = tmp_path / "net.json"
    save(Network([np.full((2, 3), 0.25)]), path)
    path.write_text(corrupt_text(path.read_text()))
    with pytest.raises(ValueError, match=message):
        load(path)


def test_save_overwrites_only_saved_networks(tmp_path):
    for size in (2, 3):
        path = tmp_path / "net.json"
        save(Network.random((2, size)), path)
    assert len(json.loads(path.read_text())["network"]["weights"][0]) == 3
    path.write_text("my,only,copy")
    with pytest.raises(FileExistsError):
        save(Network.random((2, 2)), path)
    assert path.read_text() == "my,only,copy"


def test_save_refuses_file_that_only_mentions_the_format(tmp_path):
    path = tmp_path / "notes.ipynb"
    text = '{"cells": [{"source": "# My first mlpcore network"}]}'
    path.write_text(text)
    with pytest.raises(FileExistsError):
        save(Network.random((2, 2)), path)
    assert path.read_text() == text


def test_save_refuses_read_only_file(tmp_path):
    path = tmp_path / "net.json"
    save(Network.random((2, 2)), path)
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        save(Network.random((2, 3)), path)
    assert load(path).sizes == (2, 2)


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and symbolic links")
def test_save_keeps_mode_symlink_and_sibling_files(tmp_path):
    target = tmp_path / "net.json"
    save(Network.random((2, 2)), target)
    target.chmod(0o600)
    link = tmp_path / "link.json"
    link.symlink_to(target)
    sibling = tmp_path / "net.json.part"
    sibling.write_text("mine")
    save(Network.random((2, 3)), link)
    assert link.is_symlink()
    assert load(target).sizes == (2, 3)
    assert target.stat().st_mode & 0o777 == 0o600
    assert sibling.read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    "inputs", [[1, 2, 3], [[1, np.nan, 3]], [[1, 2]], np.ones((1, 3)) * 1j, [[[1, 2, 3]]]]
)
@pytest.mark.parametrize("name", ["tanh", "strings"])
def test_plain_numpy_rejects_what_the_model_rejects(name, inputs):
    trained = MODEL_FACTORIES[name]()
    namespace = {}
    exec(plain_numpy(trained), namespace)
    for predict in (getattr(trained, "predict", trained), namespace["predict"]):
        with pytest.raises(ValueError, match="X must"):
            predict(inputs)


def test_plain_numpy_matches_columns_by_name():
    frame, labels = pd.DataFrame(X[:, :2], columns=["width", "mass"]), X[:, 0] > 0
    namespace = {}
    exec(plain_numpy(fit(frame, labels)), namespace)
    assert np.mean(namespace["predict"](frame[["mass", "width"]]) == labels) > 0.95
    with pytest.raises(ValueError, match="Expected the columns"):
        namespace["predict"](frame.rename(columns={"mass": "age"}))
