"""The playground: an explorer that trains a configurable network on any data."""

from collections.abc import Sequence
from typing import Any

from ..._validation import check_integer
from ...data import Data
from ._networks import LAYER_SIZE_CONTROLS
from ._playground import Playground

__all__ = ["Playground", "playground"]


def playground(
    data: Any = "circles",
    labels: Any = None,
    *,
    hidden: int | Sequence[int] | None = None,
    test: Any = None,
    **presets: Any,
) -> Playground:
    """Train a network live, on a built-in data set or on your own data.

    Parameters
    ----------
    data : str, path, DataFrame, Data or array-like of shape (example_count, feature_count)
        The name of a built-in data set, or your own data.
    labels : array-like of shape (example_count,) or str, optional
        The labels of an array `data`, or the name of a table's label column.
    hidden : int or sequence of int, optional
        The size of each hidden layer. 0 means no hidden layer.
    test : path, DataFrame, Data or (X, labels), optional
        A separate test set. By default a share of `data` is held out.
    **presets
        Initial values of any controls; `Playground.controls` lists them. `hide` names controls to leave
        out, or `only` those to show. `steps` trains for that many steps first.

    Returns
    -------
    Playground
        The explorer, which has `model`, `network`, `training`, `validation` and `test`.

    Examples
    --------
    ::

        playground("spirals", hidden=(8, 8), rate=0.03, only=["rate"])
        playground(load_table("birds.csv", label="species"))
        playground("birds.csv", label="species", features=["bill", "wing"])
        playground(X, labels)
        playground(training, test=test, validation_share=20)
    """
    if isinstance(labels, str):
        presets["label"] = labels
    elif isinstance(labels, Data) or (labels is not None and isinstance(data, Data)):
        raise ValueError(
            "The second argument of playground is the labels of X. For a separate test set, "
            "write playground(training, test=test)."
        )
    elif labels is not None:
        data = (data, labels)
    if hidden is not None:
        if not isinstance(hidden, Sequence):
            hidden = [hidden] if check_integer(hidden, "hidden") > 0 else []
        presets["layers"] = len(hidden)
        presets.update(zip(LAYER_SIZE_CONTROLS, hidden))
    if test is not None:
        presets["test_set"] = test
    return Playground(data=data, **presets)
