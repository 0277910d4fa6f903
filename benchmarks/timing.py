"""Operate controls in the browser, and time the frames that they cause. timing.js records the times.

An action is a function that sends one input to the page, given the index of the repetition.
"""

from functools import partial
from pathlib import Path

import numpy as np

from mlpcore.live import Player, Upload
from tests.support.explorer_driver import list_test_points
from tests.support.jupyter_session import SLIDER_HANDLE

CLICK_DURATION_MS = 80  # About as long as a person holds the button down.
OBSERVATION_MS = 1500


def open_timed_notebook(lab):
    """Open an empty notebook with a new kernel, and load timing.js."""
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    lab.open_notebook(lab.write_notebook("")).evaluate(f"() => {{ {script} }}")


def run_cell(lab, source):
    """Replace the source of the notebook's only cell, and run it."""
    script = "source => jupyterapp.shell.currentWidget.content.widgets[0].model.sharedModel.setSource(source)"
    lab.page.evaluate(script, source)
    lab.run_all_cells()


def measure_latencies(page, action, repeat_count=3, pause_ms=20):
    """Return the median latencies in ms of the first and the settled frame, or NaN if there are none."""
    samples = []
    page.evaluate("frameTimer.paints = []")
    for index in range(repeat_count + 1):
        action(index)
        latencies = page.evaluate("pauseMs => frameTimer.collectLatencies(pauseMs)", pause_ms)
        if index > 0:  # The first repetition is a warm-up.
            samples.append(latencies)
        if index == 2 and all(sample[0] is None for sample in samples):
            break  # The control does not change the figure.
    columns = [[latency for latency in column if latency is not None] for column in zip(*samples)]
    return [np.median(column) if column else np.nan for column in columns]


def measure_frame_rate(page, send_inputs):
    """Return the frames per second during `send_inputs()`."""
    page.evaluate("frameTimer.paints = []")
    send_inputs()
    paints = page.evaluate("frameTimer.paints")
    intervals_ms = np.diff([paint["time"] for paint in paints])
    return 1000 / intervals_ms.mean() if len(intervals_ms) > 1 else np.nan


def create_slider_action(page, slider, presses_per_direction=1):
    """Return an action that presses an arrow key on `slider`, and periodically reverses direction."""
    handle = slider.locator(SLIDER_HANDLE)
    handle.focus()
    is_at_maximum = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    keys = ["ArrowLeft", "ArrowRight"] if is_at_maximum else ["ArrowRight", "ArrowLeft"]
    return lambda index: page.keyboard.press(keys[index // presses_per_direction % 2])


def create_jump_action(page, slider):
    """Return an action that moves `slider` from one end to the other."""
    slider.locator(SLIDER_HANDLE).focus()
    return lambda index: page.keyboard.press("End" if index % 2 else "Home")


def generate_pointer_actions(locator, explorer):
    """Yield a name and an action for each kind of pointer target. `locator` displays a copy of `explorer`."""
    mouse = locator.page.mouse
    size = locator.canvas.bounding_box()
    page = explorer.render_page(False, size["width"], size["height"])
    for kind in ("hover", "move", "click"):  # A click may move a handle, so it comes last.
        targets = [target for target in page.targets if getattr(target, kind)]
        if not targets:
            continue
        start_points, end_points = list_test_points(targets[0])
        if kind == "move":
            points = [end_points[0], start_points[0]]
            mouse.move(*locator.to_viewport(start_points[0], page.width))
            mouse.down()
        else:
            # The playground's last targets move when they are used, so take its first two.
            other_start_points, _ = list_test_points(targets[1 if explorer.fills_window else -1])
            points = [start_points[0], other_start_points[-1 if len(targets) == 1 else 0]]
        positions = [locator.to_viewport(point, page.width) for point in points]
        send_input = partial(mouse.click, delay=CLICK_DURATION_MS) if kind == "click" else mouse.move
        name = "drag" if kind == "move" else kind
        yield name, lambda index, send=send_input, positions=positions: send(*positions[index % 2])
        mouse.up()
    discard_changes(locator)


def generate_control_actions(locator, explorer):
    """Yield a name and an action for each active control. `locator` displays a copy of `explorer`."""
    names = [*explorer.controls, *explorer.buttons]
    if isinstance(explorer, Player):
        names += ["step", "reset"]
    for name in names:
        control = locator.get_control(name)
        if not control.count() or name in explorer.idle() or isinstance(explorer.controls.get(name), Upload):
            continue
        for title, collapsed_names in explorer.folds.items():
            if name in collapsed_names and not control.is_visible():
                locator.click_button(title)
                control.wait_for()
        if control.is_visible():
            yield from _generate_widget_action(locator.page, name, control)
            discard_changes(locator)  # An extreme value could hide other controls, or slow them.


def discard_changes(locator):
    locator.container.evaluate("container => container.querySelector('nav button').click()")
    locator.page.evaluate("frameTimer.paints = []; frameTimer.collectLatencies(0)")


def _generate_widget_action(page, name, control):
    """Yield the actions for this type of widget."""
    number_field = control.locator("input[type=number]")
    dropdown = control.locator("select")
    checkbox = control.locator("input")
    if control.locator(SLIDER_HANDLE).count():
        yield name, create_slider_action(page, control)
        yield f"{name} (jump)", create_jump_action(page, control)
    elif number_field.count():
        number_field.focus()
        yield name, lambda index: page.keyboard.press("ArrowDown" if index % 2 else "ArrowUp")
    elif dropdown.count():
        initial_index, option_count = dropdown.evaluate("select => [select.selectedIndex, select.length]")
        yield name, lambda index: dropdown.select_option(index=(initial_index + index + 1) % option_count)
    else:
        bounds = (checkbox if checkbox.count() else control).bounding_box()
        yield name, lambda _: page.mouse.click(bounds["x"] + 6, bounds["y"] + 6, delay=CLICK_DURATION_MS)
