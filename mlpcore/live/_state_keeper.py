"""Saving, restoring and discarding what a user has done in a displayed explorer."""

from typing import Any

from ._cells import Cell
from ._control import NotSerialisableError
from ._interface import ExplorerInterface
from ._saved_state import deserialise_snapshot, serialise_snapshot


class StateKeeper:
    """Keeps the state of `explorer` in `cell`. `is_modified` is true once the user has changed the explorer."""

    def __init__(self, explorer: ExplorerInterface, cell: Cell | None) -> None:
        self.cell = cell
        self.is_modified = False
        self.failure = ""
        self._explorer = explorer
        self._opening = explorer._take_snapshot()
        self._key = cell.create_state_key(explorer.python()) if cell else ""
        self._has_pending_removal = False
        if cell and self._key in cell.states:
            self.restore(cell.states[self._key])

    def restore(self, data: Any) -> None:
        """Apply serialised state. If that fails, keep the opening state and record the cause in `failure`."""
        try:
            self._explorer._restore_snapshot(deserialise_snapshot(data, self._explorer.controls))
            self.is_modified = True
        except Exception as error:  # The data may be damaged in any way, and must not stop the cell.
            self._explorer._restore_snapshot(self._opening)
            self.failure = f"The saved settings could not be restored. {error}"

    def discard(self) -> None:
        """Return to the opening state, and remove the saved one."""
        self._explorer._restore_snapshot(self._opening)
        self.is_modified = False
        self.failure = ""
        self._has_pending_removal = True

    def serialise(self) -> dict[str, Any]:
        """Return the current state as JSON data. Raises NotSerialisableError if it has no such form."""
        return serialise_snapshot(self._explorer._take_snapshot(), self._opening, self._explorer.controls)

    def create_metadata_update(self) -> dict[str, Any] | None:
        """Return the cell's new metadata entry for the browser to write, or None if there is nothing to write."""
        if self.cell is None or not (self.is_modified or self._has_pending_removal):
            return None
        try:
            state = self.serialise() if self.is_modified else None
        except NotSerialisableError:  # A cell has set an object, and will set it again when it is run.
            state = None
        return {"value": self.cell.save_state(self._key, state)}
