"""Exports of an explorer: an image file, an animation, and the line of Python that reopens it."""

import io
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._optional import require_matplotlib
from .._validation import check_integer, get_by_name
from ._controls import Choice, Seed, Slider
from ._interface import ExplorerInterface

MAX_FRAME_COUNT = 60
MIN_FRAME_MS = 100
LAST_FRAME_MS = 1500
MIN_ANIMATION_MS = 4000
DEFAULT_STEP_COUNT = 200  # of the animation of a run that has not started


def encode_figure(explorer: ExplorerInterface, file_format: str) -> bytes:
    """Return the current figure as a "png", "svg" or "pdf" file."""
    file = io.BytesIO()
    explorer.render_page().save(file, file_format)
    return file.getvalue()


def format_python_line(explorer: ExplorerInterface) -> str:
    """Return an import and a call that give each seed, each control that is not at its default, and the run."""
    snapshot = explorer._take_snapshot()
    arguments = []
    for name, value in snapshot.values.items():
        control = explorer.controls[name]
        if isinstance(control, Seed) or not control.are_equal(value, control.validate(control.default)):
            arguments.append(f"{name}={control.format_source(value)}")
    if _has_run(explorer):
        arguments.append(f"steps={snapshot.step_count}")
    if snapshot.changes:
        arguments.append(f"changes={snapshot.changes!r}")
    explorer_class = type(explorer)
    call = f"{explorer_class.__name__}({', '.join(arguments)})"
    module = find_public_module(explorer_class)
    return call if module == "__main__" else f"from {module} import {explorer_class.__name__}; {call}"


def _has_run(explorer: ExplorerInterface) -> bool:
    return hasattr(type(explorer), "steps")


def find_public_module(explorer_class: type) -> str:
    """Return the outermost package from which `explorer_class` can be imported."""
    module = explorer_class.__module__
    while True:
        parent = module.rpartition(".")[0]
        if getattr(sys.modules.get(parent), explorer_class.__name__, None) is not explorer_class:
            return module
        module = parent


def encode_animation(explorer: ExplorerInterface, steps: int | None, over: str | None, scale: float) -> bytes:
    """Return a GIF of the run, or of the control `over` moving. The explorer itself is not changed."""
    require_matplotlib("An animation")
    from PIL import Image

    frames = []
    for explorer_copy in _replay_run(explorer, steps) if over is None else _sweep_control(explorer, over):
        image = explorer_copy.render_page().rasterise(scale)
        frames.append(image.quantize(255, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    frame_ms = max(MIN_FRAME_MS, MIN_ANIMATION_MS // len(frames))
    durations = [frame_ms] * (len(frames) - 1) + [LAST_FRAME_MS]
    file = io.BytesIO()
    frames[0].save(file, "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def _create_copy(explorer: ExplorerInterface, values: dict[str, Any], **run: Any) -> Any:
    explorer_class: Any = type(explorer)
    return explorer_class(**values, **run) if _has_run(explorer) else explorer_class(**values)


def _replay_run(explorer: ExplorerInterface, steps: int | None) -> Iterator[Any]:
    """Yield a copy of the explorer at evenly spaced steps of the run that happened."""
    if not _has_run(explorer):
        raise ValueError("This explorer has no run to play. Name a control to sweep: over='...'.")
    snapshot = explorer._take_snapshot()
    last_step = (
        (snapshot.step_count or DEFAULT_STEP_COUNT) if steps is None else check_integer(steps, "steps", 1)
    )
    frame_steps = set(np.linspace(0, last_step, MAX_FRAME_COUNT).round().astype(int).tolist())
    explorer_copy = _create_copy(explorer, snapshot.values, steps=0)
    for step in sorted(frame_steps | {step for step, _, _ in snapshot.changes if step <= last_step}):
        explorer_copy.step(step - explorer_copy.steps)
        for change_step, name, value in snapshot.changes:
            if change_step == step:
                explorer_copy.set(**{name: value})
        if step in frame_steps or explorer_copy.steps < step:
            yield explorer_copy
        if explorer_copy.steps < step:
            return


def _sweep_control(explorer: ExplorerInterface, name: str) -> Iterator[Any]:
    """Yield a copy of the explorer for each of up to MAX_FRAME_COUNT values of the control `name`."""
    candidates = {
        key: control
        for key, control in explorer.controls.items()
        if isinstance(control, Slider | Choice) and not isinstance(control, Seed)
    }
    control = get_by_name(candidates, name, "slider or menu")
    if isinstance(control, Slider):
        indices = np.linspace(0, (control.high - control.low) / control.step, MAX_FRAME_COUNT).round()
        options = np.minimum(control.low + control.step * np.unique(indices), control.high).tolist()
    else:
        options = control.options
    snapshot = explorer._take_snapshot()
    changes = [change for change in snapshot.changes if change[1] != name]
    for option in options:
        yield _create_copy(
            explorer, snapshot.values | {name: option}, steps=snapshot.step_count, changes=changes
        )
