"""The cell that displays an explorer: the state saved in its metadata, and freeing when it is run again.

JupyterLab, JupyterLite and the site's live pages send a cell's id and metadata with each request to execute it.
nbval and `mlpcore refresh` do not, so they never see saved state. static/notebook.js writes the metadata that
`Cell.save_state` returns.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from IPython.core.getipython import get_ipython

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
OUTPUT_METADATA_KEY = "mlpcore"  # marks an explorer's output
STATE_METADATA_KEY = "mlpcore"  # in a cell's metadata
STATE_VERSION = 1


@dataclass
class Cell:
    """One execution of a cell. `states` maps a key for each of its explorers to that explorer's saved state."""

    id: str
    source_digest: str
    states: dict[str, Any]
    can_store_figures: bool  # whether the front end needs no settled image from the kernel
    after_cell_callbacks: dict[Any, Callable[[], None]] = field(default_factory=dict)  # by explorer

    def create_state_key(self, python_line: str) -> str:
        """Return a key for the next explorer, which changes if that explorer opens with other presets."""
        return f"{len(self.after_cell_callbacks)}-{_compute_digest(python_line)}"

    def save_state(self, key: str, state: Any) -> dict[str, Any] | None:
        """Set or, if `state` is None, remove one explorer's state. Return the cell's new metadata entry."""
        self.states = {name: saved for name, saved in (self.states | {key: state}).items() if saved}
        if not self.states:
            return None
        return {"version": STATE_VERSION, "source": self.source_digest, "explorers": self.states}


_cells: dict[str, Cell] = {}


def get_running_cell() -> Cell | None:
    """Return the cell that is being executed, or None if the front end does not identify it."""
    shell: Any = get_ipython()
    request = get_request()
    metadata = request.get("metadata") or {}
    if "cellId" not in metadata:
        return None
    shell.events.register("pre_run_cell", _free_explorers)  # IPython ignores a repeated registration.
    shell.events.register("post_run_cell", _notify_explorers)
    digest = _compute_digest(request["content"].get("code", ""))
    cell = _cells.get(metadata["cellId"])
    # An earlier execution's states are newer than the metadata, if the page was reloaded without saving.
    if cell is None or cell.source_digest != digest:
        # JupyterLite passes JSON's null as Pyodide's `jsnull`, not as None.
        saved = json.loads(json.dumps(metadata.get(STATE_METADATA_KEY), default=lambda _: None))
        is_valid = isinstance(saved, dict) and (saved.get("version"), saved.get("source")) == (
            STATE_VERSION,
            digest,
        )
        states = saved.get("explorers") if is_valid else None
        can_store_figures = "deletedCells" in metadata or "isLivePage" in metadata
        cell = Cell(metadata["cellId"], digest, states if isinstance(states, dict) else {}, can_store_figures)
        _cells[cell.id] = cell
    return cell


def _free_explorers(info: Any) -> None:
    """Close the explorers that the cell displayed before, since widgets live until they are closed."""
    cell = _cells.get((get_request().get("metadata") or {}).get("cellId", ""))
    while cell and cell.after_cell_callbacks:
        explorer, _ = cell.after_cell_callbacks.popitem()
        if not any(explorer in other.after_cell_callbacks for other in _cells.values()):
            explorer.close()
            _remove_from_output_cache(explorer)


def _notify_explorers(result: Any) -> None:
    for cell in _cells.values():
        for callback in cell.after_cell_callbacks.values():
            callback()


def _remove_from_output_cache(explorer: Any) -> None:
    """Remove `explorer` from `Out[n]` and `_n`, where IPython keeps every cell's result."""
    shell: Any = get_ipython()
    results = shell.user_ns.get("Out", {})
    for execution_count in [count for count, result in results.items() if result is explorer]:
        del results[execution_count]
        shell.drop_by_id({f"_{execution_count}": explorer})


def get_request() -> dict[str, Any]:
    """Return the message that the kernel is handling."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent() if kernel else {}


def _compute_digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
