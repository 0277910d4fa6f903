"""Drive an explorer through its widgets and messages, as a browser would, and check what it shows."""

import importlib
import io
import json
import pkgutil
import struct
import warnings
from itertools import combinations
from unittest.mock import patch

import ipywidgets as widgets
import numpy as np
from PIL import Image

from mlpcore import explorers
from mlpcore.live import Explorer, Player


def find_explorer_classes():
    """Yield every explorer class in mlpcore.explorers, except bases, whose names start with an underscore."""
    for module in pkgutil.walk_packages(explorers.__path__, "mlpcore.explorers."):
        for name, member in vars(importlib.import_module(module.name)).items():
            is_explorer = isinstance(member, type) and issubclass(member, Explorer)
            if is_explorer and member.__module__ == module.name and not name.startswith("_"):
                yield member


def raise_error(error):
    raise error


def decode_header(frame):
    points_length, header_length = struct.unpack_from("<II", frame)
    return json.loads(frame[8 + points_length :][:header_length])


def encode_page(page):
    """Return bytes that are equal for two pages if and only if they draw the same records."""
    return (
        json.dumps(page.records, default=float).encode()
        + (page.get_points() + 0).tobytes()
        + page.get_pixels()
    )


class ExplorerDriver:
    """Displays an explorer in a window `width` pixels wide. A callback's error is raised if `raise_errors`."""

    def __init__(self, explorer, raise_errors=True, width=900):
        with patch("mlpcore.live._explorer.is_installed", return_value=False):  # The stored PNG is slow.
            explorer._repr_mimebundle_()
        self.explorer = explorer
        self.view = explorer._view
        self.widgets = self.view.control_panel.widgets
        self.status = decode_header(self.view.figure.initial_frame)
        self.view.figure.send = self._receive
        if raise_errors:
            self.view.on_error = raise_error
        self.send("resize", width=width)

    def _receive(self, content, buffers):
        if content["kind"] == "frame":
            self.status = decode_header(buffers[0])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.explorer.close()

    @property
    def page(self):
        return self.view.page

    @property
    def error(self):
        return self.status["error"]

    @property
    def frame(self):
        return encode_page(self.page)

    def get_values(self):
        return dict(self.explorer._values.stored)

    def send(self, kind, **message):
        self.view.handle_message({"kind": kind, "frame_id": self.status["frame_id"], **message})

    def send_pointer(self, event_type, position):
        self.send("pointer", type=event_type, position=list(position))

    def settle(self):
        """Send ticks until there is no more work, and return the final frame."""
        while self.status["tick_interval"] is not None:
            self.send("tick")
        self.send("rest")
        return self.frame

    def drag(self, start, end):
        for kind, position in (("down", start), ("move", end), ("up", end)):
            self.send_pointer(kind, position)

    def click(self, position):
        self.send_pointer("down", position)
        self.send_pointer("up", position)


def raise_on_warning():
    return warnings.catch_warnings(action="error")


def decode_pixels(frame):
    return np.asarray(Image.open(io.BytesIO(frame)).convert("RGB")).astype(int)


def has_coloured_record(page):
    """Return whether the page shows anything but axes and labels, which are grey."""
    is_on_page = ((page.get_points() >= 0) & (page.get_points() <= (page.width, page.height))).all(axis=1)
    for record in page.records:
        if record.kind in ("path", "markers") and is_on_page[record.start :][: record.point_count].any():
            channels = [bytes.fromhex(colour[1:7]) for colour in (record.stroke, record.fill) if colour]
            if any(max(rgb) - min(rgb) > 25 for rgb in channels):
                return True
    return bool((np.ptp(np.frombuffer(page.get_pixels(), np.uint8).reshape(-1, 4)[:, :3], axis=1) > 25).any())


def assert_page_legible(page, context, overlaps=True):
    """Assert that the figure is not blank, and that no text is clipped or, if `overlaps`, overlapping."""
    assert has_coloured_record(page), f"blank picture at {context}"
    small_texts = [record.text for record in page.records if record.kind == "text" and record.size < 13]
    assert not small_texts, f"{small_texts} would shrink below 11 px at {context}"
    for text, (left, top, right, bottom) in page.texts:
        margin = min(left, top, page.width - right, page.height - bottom)
        assert margin >= 0, f"{text!r} is clipped at {context}"
        assert "nan" not in text.split(), f"{text!r} at {context}"
    for (first, a), (second, b) in combinations(page.texts, 2) if overlaps else ():
        are_apart = a[2] <= b[0] + 1 or b[2] <= a[0] + 1 or a[3] <= b[1] or b[3] <= a[1]
        assert are_apart, f"{first!r} overlaps {second!r} at {context}"


def select_evenly(items, max_count):
    if not items:
        return []
    return [items[i] for i in np.unique(np.linspace(0, len(items) - 1, max_count).round().astype(int))]


def list_test_values(widget):
    """Return every option of a menu, or some values along a slider, including both ends."""
    if isinstance(widget, widgets.Checkbox):
        return [False, True]
    if hasattr(widget, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in widget.options]
        return values if isinstance(widget, widgets.Dropdown) else select_evenly(values, 4)
    indices = np.linspace(0, round((widget.max - widget.min) / widget.step), 5).round()
    return sorted({type(widget.value)(min(widget.max, widget.min + widget.step * i)) for i in indices})


def list_test_points(target):
    """Return points at which to press on a target, and points to drag to: one nearby, and each corner."""
    left, top, right, bottom = target.box
    if target.ends is None:
        fractions = np.array([(0.4, 0.6), (0.8, 0.2), (0.1, 0.1)])
        starts = list((left, top) + fractions * (right - left, bottom - top))
    else:
        starts = [np.clip(target.ends.mean(axis=0), (left, top), (right, bottom))]
    corners = [(left - 9, top - 9), (right + 9, bottom + 9), (left, bottom), (right, top)]
    return starts, [starts[0] + (17, -23), *corners]


def exercise_controls(create_explorer, skip=(), width=900):
    """Move each control through its range. Each must change the figure, with no error or warning."""
    with raise_on_warning(), ExplorerDriver(create_explorer(), width=width) as driver:
        explorer = driver.explorer
        initial_values = driver.get_values()
        initial_step = getattr(explorer, "steps", 0)

        def capture_frame(context):
            driver.settle()
            if isinstance(explorer, Player):
                assert_page_legible(driver.page, context)
                explorer.reset()
                explorer.step(max(initial_step, 20))
            assert_page_legible(driver.page, context)
            return driver.frame

        first_frame = capture_frame("the start")
        skipped_names = {*skip, *explorer.idle()}
        tested_widgets = {name: w for name, w in driver.widgets.items() if name not in skipped_names}
        for name in [name for name in tested_widgets if name in explorer.controls]:
            widget = tested_widgets[name]
            frames = []
            if isinstance(widget, widgets.Button):
                widget.click()
                frames = [first_frame, capture_frame(name)]
            else:
                for value in list_test_values(widget):
                    widget.value = value
                    frames.append(capture_frame(f"{name}={value}"))
            assert len(set(frames)) == len(frames), f"dead control: {name}"
            explorer.set(**initial_values)
        assert capture_frame("the end") == first_frame, "the figure depends on the order of the changes"

        for index in (0, -1):  # every control at the same end of its range
            extremes = {
                name: list_test_values(widget)[index]
                for name, widget in tested_widgets.items()
                if not isinstance(widget, widgets.Button)
            }
            explorer.set(**extremes)
            capture_frame(extremes)
        for name in set(explorer.buttons) - skipped_names:
            has_effect = False
            for target_count in (0, 4):  # A button that restores the start has an effect only after a drag.
                explorer.set(**initial_values)
                for target in select_evenly(driver.page.targets, target_count):
                    starts, ends = list_test_points(target)
                    if target.move:
                        driver.drag(starts[0], ends[0])
                    else:
                        driver.click(starts[0])
                previous_frame = capture_frame(name)
                driver.widgets[name].click()
                has_effect |= capture_frame(name) != previous_frame
            assert has_effect, f"dead button: {name}"


def exercise_pointer(create_explorer, width=900):
    """Drag, click and hover on targets. Each kind of action must change the figure. Return the number tried."""
    tested_count = 0
    with raise_on_warning(), ExplorerDriver(create_explorer(), width=width) as driver:
        initial_values = driver.get_values()
        initial_step = getattr(driver.explorer, "steps", 0)
        for action in ("move", "click", "hover"):
            effects = []
            for target in select_evenly([t for t in driver.page.targets if getattr(t, action)], 6):
                starts, ends = list_test_points(target)
                has_effect = False
                for position in ends if action == "move" else starts:
                    previous_frame = driver.settle()
                    if action == "hover":
                        driver.send_pointer("hover", position)
                    elif action == "move":
                        driver.drag(starts[0], position)
                    else:
                        driver.click(position)
                    has_effect |= driver.settle() != previous_frame
                    assert_page_legible(driver.page, f"{action} at {position}", overlaps=action != "move")
                    driver.explorer.set(**initial_values)
                    if initial_step:
                        driver.explorer.reset()
                        driver.explorer.step(initial_step)
                effects.append(has_effect)
            # Of several targets to click or hover on, one may already be selected.
            allowed_count = 1 if action != "move" and len(effects) > 1 else 0
            assert effects.count(False) <= allowed_count, f"dead target: {action} {effects}"
            tested_count += len(effects)
    return tested_count


def exercise_playback(create_explorer):
    """Press Step, Play, Pause and Reset. The run must be the same however its steps are taken."""
    with raise_on_warning(), ExplorerDriver(create_explorer()) as driver:
        explorer, buttons = driver.explorer, driver.widgets
        buttons["reset"].click()
        first_frame = driver.settle()
        buttons["step"].click()
        assert driver.settle() != first_frame, "dead control: step"
        buttons["play"].click()
        for _ in range(8):
            driver.send("tick")
        if explorer.playing:
            buttons["play"].click()
        played_frame = driver.settle()
        step_count = explorer.steps
        assert step_count > 1, "dead control: play"
        buttons["reset"].click()
        assert driver.settle() == first_frame, "Reset does not return to the start"
        explorer.step(step_count)
        assert driver.settle() == played_frame, "the run is different the second time"
        explorer.step(1500)
        assert_page_legible(driver.page, f"step {explorer.steps}")
