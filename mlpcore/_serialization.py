"""Save and load networks and models as JSON files."""

import json
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ._atomic import write_atomically
from ._encoding import Encoding, name_from_json, name_to_json
from ._model import Model
from ._network import Network
from ._validation import Array

FORMAT_NAME = "mlpcore network"
FORMAT_VERSION = 2


def save(trained: Network | Model, path: str | PathLike[str]) -> None:
    """Write a network or a model to a JSON file.

    Parameters
    ----------
    trained : Network or Model
        A network, or a model from `fit` or the playground.
    path : str or path-like
        The file to write. A saved network at this path is replaced.

    Raises
    ------
    FileExistsError
        If `path` holds anything other than a saved network.
    """
    content = encode_network(trained)
    path = Path(path)
    if path.exists() and path.stat().st_size > 0 and not _is_saved_network(path):
        raise FileExistsError(f"{path} exists and is not a saved network. Choose another name.")
    write_atomically(path, content)


def encode_network(trained: Network | Model) -> bytes:
    """Return the contents of the file that `save` writes."""
    if not isinstance(trained, Network | Model):
        raise ValueError(f"save's first argument must be a Network or a Model, not {type(trained).__name__}.")
    net = trained.network if isinstance(trained, Model) else trained
    weights = [W.tolist() for W in net.copy().weights]  # copy() validates the weights
    content: dict[str, Any] = {"network": {"weights": weights, "hidden": net.hidden, "output": net.output}}
    if isinstance(trained, Model):
        content["model"] = {
            "mean": trained.mean.tolist(),
            "scale": [None if scale == np.inf else scale for scale in trained.scale.tolist()],
            "classes": convert_classes_to_list(trained.classes_),
            "class_dtype": trained.classes_.dtype.str,
            "columns": [name_to_json(name) for name in trained.columns],
            "encoding": trained.encoding and trained.encoding.to_dict(),
            "terms": trained.terms,
            "target": trained.target,
        }
    text, checksum = _format_content(content)
    header = json.dumps({"format": FORMAT_NAME, "version": FORMAT_VERSION, "sha256": checksum})
    # Join the two JSON objects as text, because formatting the weights again would be slow.
    return f"{header[:-1]}, {text[1:]}\n".encode()


def load(path: str | PathLike[str]) -> Any:
    """Read a file that `save` wrote. Nothing in the file is executed.

    Parameters
    ----------
    path : str or path-like
        The file to read.

    Returns
    -------
    Network or Model
        The saved object, with exactly the same weights.

    Raises
    ------
    ValueError
        If the file is not a saved network, has been modified, or has a newer format version.
    """
    try:
        content = json.loads(Path(path).read_bytes())
    except ValueError:
        raise ValueError(f"{path} is damaged, or is not a saved network: it is not valid JSON.") from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT_NAME:
        raise ValueError(f"{path} is not a saved network.")
    version = content.pop("version", None)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(f"{path} has format version {version}, which needs a newer mlpcore than this one.")
    checksum = content.pop("sha256", None)
    if version not in (1, FORMAT_VERSION) or checksum != _format_content(content)[1]:
        raise ValueError(f"{path} is damaged: it has been modified since it was saved.")

    net = Network(**content["network"])
    model_fields = content.get("model")
    if model_fields is None:
        return net
    encoding = model_fields.get("encoding")  # version 1 has no "encoding" and no "class_dtype"
    return Model(
        net,
        mean=np.array(model_fields["mean"]),
        scale=np.array([scale or np.inf for scale in model_fields["scale"]]),
        classes_=np.array(model_fields["classes"], model_fields.get("class_dtype")),
        columns=[name_from_json(name) for name in model_fields["columns"]],
        terms=[tuple(term) for term in model_fields["terms"]],
        target=tuple(model_fields["target"]),
        encoding=encoding and Encoding.from_dict(encoding),
    )


def convert_classes_to_list(classes: Array) -> list[Any]:
    """Return JSON values from which `np.array(values, classes.dtype)` restores `classes`."""
    json_type = {"M": str, "S": str, "m": int}.get(classes.dtype.kind, classes.dtype)
    return classes.astype(json_type).tolist()


def _is_saved_network(path: Path) -> bool:
    """Return whether `path` is an unmodified file from `save`, so that replacing it loses nothing else."""
    try:
        load(path)
    except ValueError:
        return False
    return True


def _format_content(content: dict[str, Any]) -> tuple[str, str]:
    """Return `content` as JSON with sorted keys, and the checksum of that text."""
    text = json.dumps(content, sort_keys=True)
    return text, sha256(text.encode()).hexdigest()
