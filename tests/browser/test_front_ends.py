"""Input and export in JupyterLab, Notebook 7 and a presentation."""

import pytest
from PIL import Image

from mlpcore.explorers.delta_rule import Downhill
from mlpcore.explorers.hidden_units import HiddenUnits

from ..support.jupyter_session import SLIDER_HANDLE

FULL_SCREEN_IS_PAINTED = """canvas =>
  document.fullscreenElement && canvas.width > 1150 && Math.abs(canvas.width - canvas.clientWidth) < 2"""
FILE_SIGNATURES = {"PNG": b"\x89PNG", "SVG": b"<?xml", "PDF": b"%PDF", "Animation": b"GIF89"}
each_front_end = pytest.mark.parametrize("front_end", ["lab", "notebook", "present"])


def open_explorer(lab, explorer_class, front_end="lab", **context_options):
    class_name = explorer_class.__name__
    name = lab.write_notebook(f"from {explorer_class.__module__} import {class_name}\n{class_name}()")
    if front_end == "present":
        lab.open_presentation(name)
    else:
        lab.open_notebook(name, front_end, **context_options)
        lab.run_all_cells()
    return lab.find_explorer(class_name)


def export_constructor_call(explorer):
    """Return the expression that the Python button gives, without its import statement."""
    explorer.click_button("Python")
    text_field = explorer.container.locator("nav input")
    text_field.wait_for()
    source = text_field.input_value()
    text_field.blur()
    return source.partition("; ")[2]


def get_probe_position(constructor_call="HiddenUnits()"):
    return eval(constructor_call).render_page().targets[0].at


@each_front_end
def test_explorer_responds_to_keyboard_and_full_screen_drag(lab, front_end):
    explorer = open_explorer(lab, HiddenUnits, front_end)
    page = lab.page
    explorer.get_control("units").locator(SLIDER_HANDLE).focus()
    with explorer.expect_frame():
        page.keyboard.press("ArrowRight")
    assert export_constructor_call(explorer) == "HiddenUnits(units=9, seed=0)"
    explorer.canvas.focus()
    with explorer.expect_frame():
        for key in ("Space", "ArrowLeft", "ArrowUp", "ArrowUp"):
            page.keyboard.press(key)
    position = get_probe_position(export_constructor_call(explorer))
    assert position == pytest.approx(get_probe_position() - (6, 12), abs=0.2)

    explorer.click_button("Full screen")
    page.wait_for_function(FULL_SCREEN_IS_PAINTED, arg=explorer.canvas.element_handle())
    explorer.wait_until_idle()
    bounds = explorer.canvas.bounding_box()
    assert bounds["y"] + bounds["height"] <= 720
    assert abs(explorer.canvas.evaluate("canvas => canvas.width") - bounds["width"]) < 2
    with explorer.expect_frame():
        explorer.drag(position, (250, 200))
    assert get_probe_position(export_constructor_call(explorer)) == pytest.approx((250, 200), abs=2)
    assert lab.external_urls == []


@each_front_end
def test_export_buttons_download_each_format(lab, front_end):
    explorer = open_explorer(lab, Downhill, front_end)
    for label, signature in FILE_SIGNATURES.items():
        with lab.page.expect_download() as download:
            explorer.click_button(label)
        assert download.value.path().read_bytes().startswith(signature)
    with Image.open(download.value.path()) as animation:
        assert animation.n_frames == Downhill.steps + 1


def test_touch_drag_moves_target(lab):
    explorer = open_explorer(lab, HiddenUnits, has_touch=True)
    devtools = lab.page.context.new_cdp_session(lab.page)
    events = [
        ("touchStart", [get_probe_position()]),
        ("touchMove", [(300, 250)]),
        ("touchMove", [(250, 200)]),
        ("touchEnd", []),
    ]
    with explorer.expect_frame():
        for event_type, points in events:
            touch_points = [{"x": x, "y": y} for x, y in map(explorer.to_viewport, points)]
            devtools.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points})
    assert get_probe_position(export_constructor_call(explorer)) == pytest.approx((250, 200), abs=2)
