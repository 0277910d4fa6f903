"""Stored outputs. A notebook keeps an explorer's image and description, but not its widget.

A widget exists only as long as its kernel, and a notebook saved with one reopens as "model not found".
"""

from pathlib import Path
from typing import Any

import nbformat

from .._atomic import write_atomically
from ..exercises._questions import PUBLIC_DATA_KEY
from ..live._cells import OUTPUT_METADATA_KEY, WIDGET_MIME_TYPE
from ._execution import execute_notebook, has_tag, read_notebook

# `refresh_notebook` keeps the stored output of a cell with this tag until that output is cleared.
TIMING_TAG = "nbval-ignore-output"
ANSWER_DATA_KEY = "mlpcore_answers"  # in a stored output's metadata: its data with the answers
KERNEL_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def remove_widget_views(notebook: dict[str, Any]) -> None:
    """Remove the widget view from each explorer's output, in place. Other widgets are kept."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            if OUTPUT_METADATA_KEY in output.get("metadata", {}):
                output["data"].pop(WIDGET_MIME_TYPE, None)


def conceal_answers(notebook: dict[str, Any]) -> None:
    """Move answers from outputs' data to their metadata, in place, since a viewer may not keep them folded."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            public_data = output.get("metadata", {}).pop(PUBLIC_DATA_KEY, None)
            if public_data:
                output["metadata"][ANSWER_DATA_KEY] = {key: output["data"][key] for key in public_data}
                output["data"].update(public_data)


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Remove explorers' widget views from a notebook that is being saved: Jupyter's `pre_save_hook`.

    Parameters
    ----------
    model : dict
        Jupyter's contents model of the file. Modified in place.
    """
    if model.get("type") == "notebook":
        remove_widget_views(model["content"])


def refresh_notebook(path: Path) -> bool:
    """Run the notebook at `path` and store its outputs, without anything that varies between runs.

    Parameters
    ----------
    path : Path
        The notebook file, which is replaced atomically.

    Returns
    -------
    bool
        Whether the file changed.

    Raises
    ------
    ValueError, OSError
        If a cell or the write fails. The file is then unchanged.
    """
    original_content = path.read_bytes()
    notebook = read_notebook(path)
    timing_outputs = [(cell, cell.get("outputs")) for cell in notebook.cells if has_tag(cell, TIMING_TAG)]
    execute_notebook(notebook, path)
    remove_widget_views(notebook)
    conceal_answers(notebook)
    for cell, outputs in timing_outputs:
        if outputs:
            cell.outputs = outputs
    _normalise_metadata(notebook.metadata)
    content = (nbformat.writes(notebook) + "\n").encode()
    if path.read_bytes() != original_content:
        raise ValueError(f"{path} was modified while it ran, so its outputs were not stored")
    if content == original_content:
        return False
    write_atomically(path, content)
    return True


def _normalise_metadata(metadata: dict[str, Any]) -> None:
    """Remove what depends on the machine or on an earlier kernel. Keep the author's own keys and kernel."""
    metadata.pop("widgets", None)
    metadata["language_info"] = KERNEL_METADATA["language_info"]
    if metadata.get("kernelspec", {}).get("name", "python3") == "python3":
        metadata["kernelspec"] = KERNEL_METADATA["kernelspec"]
