"""The playground's initial network: a random one, or one from a saved file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._classifier import initialise_network
from ..._model import Model, get_feature_names
from ..._serialization import load
from ._problem import Problem

LAYER_SIZE_CONTROLS = ("units", "units2", "units3", "units4")
MAX_UNIT_COUNT = 64
ACTIVATION_NAMES = ("tanh", "relu", "sigmoid", "linear")
INPUT_TERMS: dict[str, tuple[Any, ...]] = {
    "x1": ("x", 0),
    "x2": ("x", 1),
    "x1_squared": ("product", 0, 0),
    "x2_squared": ("product", 1, 1),
    "product": ("product", 0, 1),
    "sin_x1": ("sine", 0),
    "sin_x2": ("sine", 1),
}
ARCHITECTURE_CONTROLS = (*INPUT_TERMS, "layers", *LAYER_SIZE_CONTROLS, "activation")


def get_terms(model: Model) -> list[tuple[Any, ...]]:
    """Return the term of each input of the model's network."""
    return model.terms or [("x", i) for i in range(len(model.mean))]


def create_model(problem: Problem, values: Mapping[str, Any]) -> Model:
    """Create a random model from the `values` of ARCHITECTURE_CONTROLS and `seed`."""
    raw_terms = [("x", i) for i in range(problem.feature_count)]
    terms = [
        term for name, term in INPUT_TERMS.items() if values[name] and max(term[1:]) < problem.feature_count
    ]
    terms += raw_terms[2:]
    if not terms:
        raise ValueError("The network needs at least one input. Switch one on.")
    hidden_sizes = [values[name] for name in LAYER_SIZE_CONTROLS[: values["layers"]]]
    return Model(
        initialise_network(
            len(terms), hidden_sizes, problem.class_count, values["activation"], values["seed"]
        ),
        problem.mean,
        problem.scale,
        problem.classes,
        columns=get_feature_names(problem.data),
        terms=[] if terms == raw_terms else terms,
        target=(problem.target_mean, problem.target_scale),
        encoding=problem.encoding,
    )


def load_model(path: str, problem: Problem) -> tuple[Model, dict[str, Any]]:
    """Return a saved model that fits `problem`, and the values of ARCHITECTURE_CONTROLS that describe it."""
    name, saved = Path(path).name, load(path)
    if not isinstance(saved, Model):  # A bare network takes unscaled features.
        saved = Model(saved, np.zeros(saved.sizes[0]), np.ones(saved.sizes[0]), problem.classes)
    network = saved.network
    hidden_sizes = network.sizes[1:-1]
    if len(hidden_sizes) > len(LAYER_SIZE_CONTROLS) or max(hidden_sizes, default=0) > MAX_UNIT_COUNT:
        raise ValueError(f"{name} has hidden layers {hidden_sizes}, and the limit is 4 layers of 64 units.")
    if network.hidden not in ACTIVATION_NAMES:
        raise ValueError(f"{name} has {network.hidden!r} units. Expected one of {ACTIVATION_NAMES}.")

    features = saved.encoding.feature_names if saved.encoding else list(map(str, saved.columns))
    has_other_names = features and list(features) != list(problem.data.features)
    if has_other_names or len(saved.mean) != problem.feature_count:
        raise ValueError(
            f"{name} takes the features {features or len(saved.mean)}, but this data has "
            f"{list(problem.data.features)}. Choose the network's data first."
        )
    if saved.classes_.tolist() != problem.classes.tolist():
        raise ValueError(
            f"{name} predicts {saved.classes_.tolist() or 'a number'}, but this data has "
            f"{problem.classes.tolist() or 'a number'} as its label. Choose the network's data first."
        )
    values: dict[str, Any] = {control: term in get_terms(saved) for control, term in INPUT_TERMS.items()}
    values |= {"layers": len(hidden_sizes), "activation": network.hidden}
    values |= zip(LAYER_SIZE_CONTROLS, hidden_sizes)
    model = create_model(problem, values | {"seed": 0})
    expected = model.network
    if (get_terms(saved), network.sizes, network.output) != (
        get_terms(model),
        expected.sizes,
        expected.output,
    ):
        raise ValueError(f"{name} holds {network!r}, but this data needs {expected!r}.")
    if problem.is_regression:  # Express the output in this problem's standardised targets.
        offset, scale = saved.target
        network.weights[-1] *= scale / problem.target_scale
        network.weights[-1][:, 0] += (offset - problem.target_mean) / problem.target_scale
    return replace(model, network=network, mean=saved.mean, scale=saved.scale), values
