"""`plain_pytorch`, executed with the real library."""

import importlib
import os

import numpy as np
import pytest

from mlpcore import Network, fit, plain_pytorch
from mlpcore.data import PENGUINS, blobs, hills, load_table, moons

torch = (importlib.import_module if os.getenv("MLPCORE_REQUIRE_TORCH") else pytest.importorskip)("torch")


def execute_export(trained):
    namespace = {}
    exec(plain_pytorch(trained), namespace)
    return namespace


@pytest.mark.parametrize("hidden", ["tanh", "relu", "sigmoid", "linear", "softmax"])
@pytest.mark.parametrize("sizes", [(2, 3), (2, 5, 4, 3)])
def test_exported_network_has_same_outputs_and_gradient(hidden, sizes):
    net, data = Network.random(sizes, hidden), blobs(20, classes=3)
    exported = execute_export(net)
    assert exported["predict"](data.X) == pytest.approx(net(data.X))

    logits = exported["network"](torch.tensor(data.X))
    torch.nn.functional.cross_entropy(logits, torch.tensor(data.labels), reduction="sum").backward()
    gradient = net.gradient(data.X, np.eye(3)[data.labels], "cross_entropy")
    for layer, expected in zip(exported["network"][::2], gradient, strict=True):
        assert np.column_stack([layer.bias.grad.numpy(), layer.weight.grad.numpy()]) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("data", [moons(40), hills(40)], ids=["two classes", "regression"])
def test_exported_model_with_terms_makes_same_predictions(data):
    model = fit(data, hidden=3, epochs=20)
    model.terms = [("product", 0, 1), ("sine", 1)]
    assert execute_export(model)["predict"](data.X) == pytest.approx(model.predict(data.X))


def test_exported_model_encodes_categories():
    model = fit(load_table(PENGUINS, "species", ["bill_length_mm", "island"]), hidden=3, epochs=20)
    table = {"island": ["Dream", "Biscoe", "Torgersen"], "bill_length_mm": [50, 49, 37]}
    assert execute_export(model)["predict"](table).tolist() == model.predict(table).tolist()


def test_export_rejects_step_units():
    with pytest.raises(ValueError, match="no module for hidden='step'"):
        plain_pytorch(Network.random((2, 2, 2), "step"))
