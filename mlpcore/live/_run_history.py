"""What is needed to repeat a run: the controls' values at its start, and the changes made during it."""

from dataclasses import dataclass, field
from typing import Any

type Change = tuple[int, str, Any]  # the number of steps taken, the control's name, and its new value


@dataclass
class Snapshot:
    """The state of an explorer. For a `Player`, `values` are those with which the run started."""

    values: dict[str, Any]
    step_count: int = 0
    changes: list[Change] = field(default_factory=list)


class RunHistory:
    """Records changes to the controls that the run has read. Any other control cannot have affected it."""

    def __init__(self) -> None:
        self.initial_values: dict[str, Any] = {}
        self.changes: list[Change] = []

    def record_read(self, name: str, value: Any) -> None:
        self.initial_values.setdefault(name, value)

    def record_change(self, step: int, name: str, value: Any) -> None:
        if self.changes and self.changes[-1][:2] == (step, name):
            self.changes.pop()
        self.changes.append((step, name, value))
