"""An explorer's widgets, and the kernel's side of the exchange with static/connection.js.

The browser sends requests, and each is answered by a frame or by a bare reply that carries its `request_id`. A
frame says what to request next: a "tick" while there is work left, or else a "rest", which is answered by a final
frame with finely sampled fields. While a run plays, several ticks are in flight. The kernel has no loop of its own.
"""

import base64
from collections.abc import Callable, Collection
from math import inf
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import anywidget
import ipywidgets as widgets
import numpy as np
import traitlets
from numpy.typing import ArrayLike

from .._optional import is_installed
from ..plots import Page
from ..plots._text_layout import FONT_DIRECTORY
from . import _export
from ._control import ControlValues
from ._control_panel import ControlPanel
from ._controls import find_current_definition
from ._frames import encode_frame
from ._interface import ExplorerInterface
from ._links import format_link
from ._pointer import PointerDispatcher
from ._scheduler import PlaybackScheduler, Scheduler
from ._state_keeper import StateKeeper

# Seconds of computation before each frame that answers an input. Most answers settle by the second frame, and a
# newer input may have to wait for a later one.
FIRST_FRAME_TIMEOUT = 0.001
SECOND_FRAME_TIMEOUT = 0.05
LATER_FRAME_TIMEOUT = 0.008
IDLE_FRAME_TIMEOUT = 0.025  # once there has been no input for IDLE_INTERVAL seconds
IDLE_INTERVAL = 1.0
TRANSMISSION_DELAY = 0.001  # seconds for the kernel's I/O thread to take the GIL and send a frame
DRAG_INTERVAL = 0.15  # Inputs that are closer together than this many seconds are part of a drag.
CONTROL_FRAME_INTERVAL = 10  # While a run plays, the controls are updated once in this many frames.
STATE_FRAME_INTERVAL = 60  # While a run plays, its state and its text are updated once in this many frames.
STATIC_DIRECTORY = Path(__file__).with_name("static")


def _read_styles() -> str:
    styles = (STATIC_DIRECTORY / "view.css").read_text(encoding="utf-8")
    for name, weight in (("regular", 400), ("bold", 700)):
        url = (
            "data:font/woff2;base64,"
            + base64.b64encode((FONT_DIRECTORY / f"{name}.woff2").read_bytes()).decode()
        )
        styles += f"@font-face {{ font-family: mlpcore; font-weight: {weight}; src: url({url}); }}"
    return styles


class FigureWidget(anywidget.AnyWidget):
    # These are text, not paths, which anywidget would watch from a thread.
    _esm = "".join(path.read_text(encoding="utf-8") for path in sorted(STATIC_DIRECTORY.glob("*.js")))
    _css = _read_styles()
    initial_frame = traitlets.Bytes().tag(sync=True)  # shown even while the kernel is busy with later cells
    settings = traitlets.Dict().tag(sync=True)


class ExplorerView:
    """Displays `explorer`. `on_error` is called with any exception that handling an event raises."""

    def __init__(
        self,
        explorer: ExplorerInterface,
        values: ControlValues,
        scheduler: Scheduler,
        visible_names: Collection[str],
        state_keeper: StateKeeper,
        initial_page: Page,
    ) -> None:
        self._explorer = explorer
        self._values = values
        self._scheduler = scheduler
        self._visible_names = visible_names
        self._pointer = PointerDispatcher()
        self._available_size: tuple[float | None, float | None] = (None, None)
        self._frame_id = 0
        self._request_id = None
        self._last_input_time = -inf
        self.state_keeper = state_keeper
        self.on_error: Callable[[Exception], None] = self._show_error
        self.page = initial_page
        self.control_panel = ControlPanel(explorer, scheduler, visible_names, self.run_user_action)
        self._box = widgets.VBox(_dom_classes=["mlp-explorer", f"mlp-{type(explorer).__name__}"])
        if explorer.fills_window:
            self._box.add_class("mlp-fill")
        settings = {
            "fills_window": explorer.fills_window,
            "name": type(explorer).__name__,
            "alt": repr(explorer),
            "has_playback": isinstance(scheduler, PlaybackScheduler),
            "has_matplotlib": is_installed("matplotlib"),
            "cell_id": state_keeper.cell and state_keeper.cell.id,
            "container_id": self._box.model_id,
            "control_ids": [widget.model_id for widget in self.control_panel.widgets.values()],
        }
        self.figure = FigureWidget(
            initial_frame=encode_frame(self.page, self._get_status()), settings=settings
        )
        self.figure.on_msg(lambda _, message, buffers: self.handle_message(message))
        self._box.children = [*self.control_panel.rows, self.figure]

    def get_widget_reference(self) -> dict[str, Any]:
        return {"model_id": self._box.model_id, "version_major": 2, "version_minor": 0}

    def handle_message(self, message: dict[str, Any]) -> None:
        """Answer a request from the browser."""
        with self._scheduler.acquire_lock():
            self._request_id = message.get("request_id")
            try:
                self._dispatch_request(message)
            except Exception as error:  # Jupyter would discard it.
                self.on_error(error)
            if self._request_id is not None:
                self._send({"kind": "reply"})

    def run_user_action(self, action: Callable[[], object]) -> None:
        """Call `action` as a change that the user has made, and send a first frame at once."""
        self.state_keeper.is_modified = True
        self._run_action(action)

    def follow_redefinitions(self) -> None:
        """Replace each given function that a cell has redefined."""
        replacements = {}
        for name in self._values.followed_names:
            current = find_current_definition(self._values.stored[name])
            if callable(current) and current is not self._values.stored[name]:
                replacements[name] = current
        if replacements:
            self._run_action(lambda: self._explorer.set(**replacements))

    def send_frame(self, is_draft: bool) -> None:
        """Draw the explorer, send the frame, and update the controls."""
        self._send_figure(is_draft)
        self.control_panel.refresh()

    def _send_figure(self, is_draft: bool) -> None:
        previous_page, self.page = self.page, self._explorer.render_page(is_draft, *self._available_size)
        previous_page.targets = []  # They refer to their page, so only the slow cycle collector could free it.
        self._frame_id += 1
        status = self._get_status()
        if not is_draft or self._frame_id % STATE_FRAME_INTERVAL == 0:
            status["metadata_update"] = self.state_keeper.create_metadata_update()
            status["texts"] = self.page.readable_texts
        self._send({"kind": "frame"}, encode_frame(self.page, status))

    def send_sound(self, samples: ArrayLike, sample_rate: int) -> None:
        self.figure.send(
            {"kind": "sound", "sample_rate": sample_rate}, [np.asarray(samples, "<f4").tobytes()]
        )

    def close(self) -> None:
        """Close every widget. Closing a box leaves its children, and closing a widget leaves its layout."""
        for widget in (self._box, self.figure, *self.control_panel.list_widgets()):
            for part in (widget, widget.layout, getattr(widget, "style", None)):
                if part is not None:
                    part.close()

    def _dispatch_request(self, message: dict[str, Any]) -> None:
        # A tick or a rest that was sent before the latest frame has been superseded.
        is_current = (
            message.get("frame_id", self._frame_id) == self._frame_id and not self._scheduler.is_stale
        )
        match message["kind"]:
            case "pointer":
                self._handle_pointer(message["type"], message["position"])
            case "tick" if is_current and (
                self._scheduler.get_tick_interval() is not None or "frame_id" in message
            ):
                is_idle = perf_counter() - self._last_input_time > IDLE_INTERVAL
                self._advance_and_send(IDLE_FRAME_TIMEOUT if is_idle else LATER_FRAME_TIMEOUT)
            case "rest" if is_current:
                self.send_frame(is_draft=False)
            case "resize":
                self._available_size = (message["width"], message.get("height"))
                if self._explorer._choose_page_size(*self._available_size) != (
                    self.page.width,
                    self.page.height,
                ):
                    self._resend_frame()
            case "sync" if message["frame_id"] != self._frame_id or message.get("has_lost_message"):
                self.control_panel.resend_values()
                self._resend_frame()
            case "type":
                control = self._explorer.controls[message["control"]]
                self.run_user_action(
                    lambda: self._explorer.set(**{control.name: control.parse_text(message["text"])})
                )
            case "discard":
                self._run_action(self.state_keeper.discard)
            case "export":
                self._send_export(message["format"])

    def _run_action(self, action: Callable[[], object]) -> None:
        with self._scheduler.acquire_lock():
            try:
                action()
                self._answer_input()
            except Exception as error:
                self.on_error(error)

    def _handle_pointer(self, event_type: str, position: list[float]) -> None:
        previous = dict(self._values.stored)
        with self._values.round_sliders():
            has_acted = self._pointer.dispatch(event_type, np.array(position, float), self.page.targets)
        has_changed = any(value is not previous[name] for name, value in self._values.stored.items())
        if has_acted and event_type != "hover":
            self.state_keeper.is_modified = True
        if has_acted and (event_type != "hover" or has_changed):
            self._answer_input()

    def _answer_input(self) -> None:
        """Send a first frame. Unless more input is likely, go on computing without waiting for a tick."""
        is_dragging = perf_counter() - self._last_input_time < DRAG_INTERVAL
        self._scheduler.advance(FIRST_FRAME_TIMEOUT)
        self._send_figure(is_draft=True)
        sleep(TRANSMISSION_DELAY)
        self.control_panel.refresh()
        if self._scheduler.has_pending_work() and not is_dragging:
            self._advance_and_send(SECOND_FRAME_TIMEOUT)
        self._last_input_time = perf_counter()

    def _advance_and_send(self, timeout: float) -> None:
        self._scheduler.handle_tick(timeout)
        self._send_figure(is_draft=True)
        if not self._scheduler.get_tick_interval() or self._frame_id % CONTROL_FRAME_INTERVAL == 0:
            self.control_panel.refresh()

    def _resend_frame(self) -> None:
        self._scheduler.advance(0)
        self.send_frame(is_draft=self._scheduler.get_tick_interval() is not None)

    def _send_export(self, file_format: str) -> None:
        if file_format == "python":
            self._send({"kind": "reply", "text": self._explorer.python()})
        elif file_format == "link":
            link = format_link(self._explorer, self.state_keeper.serialise(), self._visible_names)
            self._send({"kind": "reply", "text": link})
        elif file_format == "gif":
            self._send({"kind": "reply"}, _export.encode_animation(self._explorer, None, None, 1.5))
        else:
            self._scheduler.advance(inf)
            self._send({"kind": "reply"}, _export.encode_figure(self._explorer, file_format))

    def _show_error(self, error: Exception) -> None:
        if isinstance(self._scheduler, PlaybackScheduler):
            self._scheduler.is_playing = False
        is_for_user = isinstance(error, ValueError | OSError | ModuleNotFoundError)
        cause = str(error) if is_for_user else f"{type(error).__name__}: {error}"
        self._frame_id += 1
        status = self._get_status() | {"tick_interval": None, "is_draft": False, "error": cause}
        self._send({"kind": "frame"}, encode_frame(self.page, status))
        self.control_panel.refresh()

    def _send(self, content: dict[str, Any], *buffers: bytes) -> None:
        self.figure.send(content | {"request_id": self._request_id}, list(buffers))
        self._request_id = None

    def _get_status(self) -> dict[str, Any]:
        notes = [self.state_keeper.failure, self._values.function_failure, self._explorer.notes()]
        return {
            "frame_id": self._frame_id,
            "is_draft": self.page.is_draft,
            "texts": None if self.page.is_draft else self.page.readable_texts,
            "tick_interval": self._scheduler.get_tick_interval(),
            "progress": self._scheduler.progress,
            "is_modified": self.state_keeper.is_modified,
            "notes": "\n".join(filter(None, notes)),
            "error": "",
        }
