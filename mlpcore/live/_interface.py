"""What the view, the control panel and the exporters may use of an explorer."""

from collections.abc import Collection
from typing import Any, ClassVar, Protocol

from ..plots import Page
from ._control import Control
from ._run_history import Snapshot


class ExplorerInterface(Protocol):
    controls: ClassVar[dict[str, Control]]
    buttons: ClassVar[dict[str, str]]
    fills_window: ClassVar[bool]
    folds: ClassVar[dict[str, tuple[str, ...]]]

    def set(self, **values: Any) -> None: ...

    def idle(self) -> Collection[str]: ...

    def notes(self) -> str: ...

    def python(self) -> str: ...

    def render_page(
        self,
        is_draft: bool = False,
        available_width: float | None = None,
        available_height: float | None = None,
    ) -> Page: ...

    # These have an underscore so that they cannot collide with the names of a subclass's controls.

    def _choose_page_size(
        self, available_width: float | None, available_height: float | None = None
    ) -> tuple[int, int]: ...

    def _take_snapshot(self) -> Snapshot: ...

    def _restore_snapshot(self, snapshot: Snapshot) -> None: ...
