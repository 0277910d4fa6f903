"""Generate standalone numpy or PyTorch source code for a network or a model."""

import inspect

from . import _cells
from ._encoding import Column, Encoding, name_from_json, name_to_json
from ._model import Model
from ._network import Network
from ._serialization import convert_classes_to_list
from ._validation import Array

ACTIVATION_CODE = {
    "step": "np.heaviside(z, 1)",
    "linear": "z",
    "sigmoid": "0.5 + 0.5 * np.tanh(z / 2)",
    "tanh": "np.tanh(z)",
    "relu": "np.maximum(z, 0)",
    "softmax": "np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True))",
}
PYTORCH_MODULES = {
    "linear": "nn.Identity()",
    "sigmoid": "nn.Sigmoid()",
    "tanh": "nn.Tanh()",
    "relu": "nn.ReLU()",
    "softmax": "nn.Softmax(dim=1)",
}
PYTORCH_CODE = """
# The network returns logits, as PyTorch's cross-entropy losses expect.
network = nn.Sequential(
    {modules},
).double()
with torch.no_grad():
    for layer, W in zip(network[::2], [{matrices}]):
        layer.bias.copy_(torch.from_numpy(W[:, 0]))
        layer.weight.copy_(torch.from_numpy(W[:, 1:]))
"""
VALIDATION_CODE = """
def check_inputs(X):
    if columns and (hasattr(X, "columns") or isinstance(X, dict)):
        names = list(getattr(X, "columns", X))
        if not set(columns) <= set(names):
            raise ValueError(f"Expected the columns {columns}, not {names}.")
        X = np.column_stack([read_column(X, name) for name in columns])
    if np.ma.is_masked(X):
        raise ValueError("X must have no masked values.")
    if np.iscomplexobj(X):
        raise ValueError("X must hold only real numbers.")
    X = np.asarray(X, float)
    if X.ndim == 1 and feature_count == 1:
        X = X[:, None]
    if X.ndim != 2 or X.shape[1] != feature_count:
        raise ValueError(f"X must have shape (n, {feature_count}), not {X.shape}.")
    if not np.isfinite(X).all():
        raise ValueError("X must hold finite numbers.")
    return X
"""
NUMERIC_COLUMN_CODE = """
def read_column(table, name):
    return np.asarray(table[name])
"""
ENCODED_COLUMN_CODE = """
def read_column(table, name):
    cells = np.array(table[name], object, ndmin=1)
    return [encode_cell(cell, name, *encodings[name]) for cell in cells]


def encode_cell(cell, name, kind, categories, fill, decimal):
    is_null = not isinstance(cell, str) and str(cell) in ("<NA>", "NaT")
    text = "" if is_null else format_cell(cell, missing_values)
    if not text:
        if fill is None:
            raise ValueError(f"Column {name!r} has a missing value.")
        value = fill
    elif kind == "number":
        value = parse_number(cell, decimal)
        if np.isnan(value):
            raise ValueError(f"Column {name!r} has {text!r}. Expected a number.")
    else:
        values = {category.casefold(): index for index, category in enumerate(categories)} or BOOLEAN_VALUES
        if text.casefold() not in values:
            raise ValueError(f"Column {name!r} has the category {text!r}, which was not in the training data.")
        value = categories.index(text) if text in categories else values[text.casefold()]
    return value == np.arange(len(categories)) if kind == "category" else value
"""
TERM_CODE = {"x": "y[:, {}]", "product": "y[:, {}] * y[:, {}]", "sine": "np.sin(np.pi * y[:, {}])"}


def plain_numpy(trained: Network | Model) -> str:
    """Generate a Python module that makes the same predictions and needs only numpy.

    Parameters
    ----------
    trained : Network or Model
        A network, or a model from `fit` or the playground.

    Returns
    -------
    str
        Source code that defines the weights and a function `predict(X)`.
    """
    return _generate_module(trained, _generate_layers(_get_network(trained)))


def plain_pytorch(trained: Network | Model) -> str:
    """Generate a Python module that makes the same predictions with PyTorch.

    Parameters
    ----------
    trained : Network or Model
        A network, or a model from `fit` or the playground.

    Returns
    -------
    str
        Source code that defines `network`, an `nn.Sequential` with the same weights that can be trained
        further, and a function `predict(X)`.
    """
    net = _get_network(trained)
    if len(net.weights) > 1 and net.hidden not in PYTORCH_MODULES:
        raise ValueError(f"PyTorch has no module for hidden={net.hidden!r}. Use plain_numpy.")
    layers = [f"nn.Linear({W.shape[1] - 1}, {len(W)})" for W in net.weights]
    definition = PYTORCH_CODE.format(
        modules=f",\n    {PYTORCH_MODULES.get(net.hidden)},\n    ".join(layers),
        matrices=", ".join(f"W{l}" for l in range(1, len(layers) + 1)),
    )
    statements = [
        "z = network(torch.from_numpy(y.copy())).detach().numpy()",
        f"y = {ACTIVATION_CODE[net.output]}",
    ]
    return _generate_module(trained, statements, ("import torch", "from torch import nn"), (definition,))


def _get_network(trained: Network | Model) -> Network:
    return trained.network if isinstance(trained, Model) else trained


def _generate_module(
    trained: Network | Model,
    forward_pass: list[str],
    extra_imports: tuple[str, ...] = (),
    definitions: tuple[str, ...] = (),
) -> str:
    """Generate the weights, the preprocessing and `predict`, around the statements of `forward_pass`."""
    net = _get_network(trained)
    if isinstance(trained, Model):
        columns = [name_from_json(name_to_json(name)) for name in trained.columns]  # as built-in types
        encoding = trained.encoding
        feature_count = len(trained.mean)
        scaling_arrays = {"mean": trained.mean, "scale": trained.scale}
        statements = [*_generate_preprocessing(trained), *forward_pass, _generate_return(trained)]
    else:
        columns = []
        encoding = None
        feature_count = net.sizes[0]
        scaling_arrays = {}
        statements = [*forward_pass, "return y"]

    arrays = {f"W{l}": W for l, W in enumerate(net.weights, start=1)} | scaling_arrays
    imports = ["import datetime"] if "datetime." in repr(columns) else []
    column_code = NUMERIC_COLUMN_CODE if columns else ""
    if encoding is not None and encoding != Encoding(tuple(map(Column, encoding.names))):
        imports = ["from __future__ import annotations", "", *imports, "import re"]
        imports += ["from decimal import Decimal", "from numbers import Real"]
        column_code = _generate_encoding(encoding)
    lines = [
        *imports,
        "import numpy as np",
        *extra_imports,
        "",
        f"columns = {columns}",
        f"feature_count = {feature_count}",
        *(f"{name} = {_format_array(array)}" for name, array in arrays.items()),
        *definitions,
        column_code,
        VALIDATION_CODE,
        "",
        "def predict(X):",
        "    y = check_inputs(X)",
        *(f"    {statement}" for statement in statements),
    ]
    return "\n".join(lines) + "\n"


def _format_array(array: Array) -> str:
    return f"np.array({array.tolist()})".replace("inf", "np.inf")


def _generate_encoding(encoding: Encoding) -> str:
    """Generate `read_column`, the equivalent of `Encoding.encode`, with the cell parsers that it calls."""
    settings = [(column.kind, column.categories, column.fill, column.decimal) for column in encoding.columns]
    patterns = [f"{key!r}: re.compile({value.pattern!r})" for key, value in _cells.NUMBER_PATTERNS.items()]
    lines = [
        f"encodings = dict(zip(columns, {settings}))",
        f"missing_values = {encoding.missing_values}",
        f"BOOLEAN_VALUES = {_cells.BOOLEAN_VALUES}",
        f"NUMBER_PATTERNS = {{{', '.join(patterns)}}}",
        *(f"\n\n{inspect.getsource(parser).strip()}" for parser in (_cells.format_cell, _cells.parse_number)),
        "",
        ENCODED_COLUMN_CODE,
    ]
    return "\n".join(lines)


def _generate_preprocessing(model: Model) -> list[str]:
    """Generate the statements of `Model.standardise`."""
    statements = ["y = (y - mean) / scale"]
    if model.terms:
        expressions = [TERM_CODE[name].format(*indices) for name, *indices in model.terms]
        statements.append(f"y = np.c_[{', '.join(expressions)}]")
    return statements


def _generate_layers(net: Network) -> list[str]:
    """Generate the statements of `Network.forward`."""
    statements = []
    for l in range(1, len(net.weights) + 1):
        activation = net.output if l == len(net.weights) else net.hidden
        statements.append(f"z = y @ W{l}[:, 1:].T + W{l}[:, 0]")
        statements.append(f"y = {ACTIVATION_CODE[activation]}")
    return statements


def _generate_return(model: Model) -> str:
    """Generate the statement that converts the outputs y to labels or target values."""
    if not len(model.classes_):
        target_offset, target_scale = model.target
        return f"return {target_offset} + {target_scale} * y[:, 0]"
    class_index = "(y[:, 0] > 0.5).astype(int)" if model.network.sizes[-1] == 1 else "y.argmax(axis=1)"
    dtype = f", {str(model.classes_.dtype)!r}" if model.classes_.dtype.kind in "MmS" else ""
    return f"return np.array({convert_classes_to_list(model.classes_)}{dtype})[{class_index}]"
