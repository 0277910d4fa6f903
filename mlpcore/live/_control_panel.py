"""The widgets of an explorer's controls, synchronised with its values."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import ipywidgets as widgets

from ._control import Update
from ._interface import ExplorerInterface
from ._scheduler import PlaybackScheduler, Scheduler

MAX_UNFOLDED_COUNT = 10  # With more widgets than this, `Explorer.folds` puts some behind tabs.


class ControlPanel:
    """`rows` holds the boxes to display. `run_action` is called with each action that the user requests."""

    def __init__(
        self,
        explorer: ExplorerInterface,
        scheduler: Scheduler,
        visible_names: Collection[str],
        run_action: Callable[[Callable[[], object]], None],
    ) -> None:
        self._explorer = explorer
        self._scheduler = scheduler
        self._run_action = run_action
        self._is_refreshing = False
        self.widgets: dict[str, Any] = {}
        self.rows_by_tab: dict[Any, Any] = {}
        self._create_widgets(visible_names)
        self.refresh()
        self.rows = self._arrange_rows()

    def refresh(self) -> None:
        """Show the explorer's current values, which a drag, a button or a cell may have changed."""
        self._is_refreshing = True
        try:
            idle_names = self._explorer.idle()
            for name, widget in self.widgets.items():
                widget.layout.display = "none" if name in idle_names else None
                if name in self._explorer.controls:
                    self._explorer.controls[name].refresh_widget(widget, self._explorer)
            if isinstance(self._scheduler, PlaybackScheduler):
                self.widgets["play"].description = "Pause" if self._scheduler.is_playing else "Play"
        finally:
            self._is_refreshing = False

    def resend_values(self) -> None:
        """Send the widgets' whole state, after the browser has lost a message."""
        for widget in self.widgets.values():
            widget.send_state()

    def list_widgets(self) -> list[Any]:
        return [*self.rows, *self.rows_by_tab, *self.widgets.values()]

    def _create_widgets(self, visible_names: Collection[str]) -> None:
        if isinstance(self._scheduler, PlaybackScheduler):
            for name in ("play", "step", "reset"):
                self._add_button(name, name.capitalize())
        for name, control in self._explorer.controls.items():
            widget = control.create_widget(getattr(self._explorer, name)) if name in visible_names else None
            if widget is not None:
                control.connect_widget(widget, partial(self._handle_update, name))
                self.widgets[name] = widget
        for name, label in self._explorer.buttons.items():
            if name in visible_names:
                self._add_button(name, label)
        for name, widget in self.widgets.items():
            widget.add_class(f"mlp-control-{name}")

    def _arrange_rows(self) -> list[Any]:
        unfolded = dict(self.widgets)
        folds = {title: names for title, names in self._explorer.folds.items() if unfolded.keys() & names}
        if len(unfolded) <= MAX_UNFOLDED_COUNT or len(folds) <= 1:
            return [_create_row(list(unfolded.values()))]
        for title, names in folds.items():
            tab = widgets.ToggleButton(description=title)
            tab.observe(self._toggle_tab, "value")
            row = _create_row([unfolded.pop(name) for name in names if name in unfolded], "mlp-fold")
            row.layout.display = "none"
            self.rows_by_tab[tab] = row
        tab_row = _create_row(list(self.rows_by_tab), "mlp-tabs")
        return [_create_row(list(unfolded.values())), tab_row, *self.rows_by_tab.values()]

    def _add_button(self, name: str, label: str) -> None:
        self.widgets[name] = widgets.Button(description=label)
        self.widgets[name].on_click(lambda _: self._run_action(partial(self._call_method, name)))

    def _call_method(self, name: str) -> None:
        if name == "play" and isinstance(self._scheduler, PlaybackScheduler) and self._scheduler.is_playing:
            name = "pause"
        getattr(self._explorer, name)()

    def _handle_update(self, name: str, update: Update) -> None:
        with self._scheduler.acquire_lock():
            if self._is_refreshing:
                return
            previous = getattr(self._explorer, name)
            value = update(previous)
            # A slider reports its own value, with rounding error, when it is created or set.
            if not (isinstance(value, float) and round(value, 10) == previous):
                self._run_action(lambda: self._explorer.set(**{name: value}))

    def _toggle_tab(self, change: Any) -> None:
        if change.new:
            for tab in self.rows_by_tab:
                tab.value = tab is change.owner
        self.rows_by_tab[change.owner].layout.display = None if change.new else "none"


def _create_row(children: list[Any], *class_names: str) -> Any:
    return widgets.HBox(children, _dom_classes=["mlp-controls", *class_names])
