"""Explorers in JupyterLab. test_front_ends.py has the tests that other front ends share."""

import json

from mlpcore.explorers.hidden_units import HiddenUnits

from ..support.jupyter_session import INPUT_DELIVERY_MS, SLIDER_HANDLE

EXPLORER_SOURCE = "from mlpcore.explorers.hidden_units import *\nexplorer = HiddenUnits()\nexplorer"


def get_probe_position():
    return HiddenUnits().render_page().targets[0].at


def test_explorers_respond_to_slider_drag_and_play(lab):
    page = lab.open_notebook(lab.write_notebook(EXPLORER_SOURCE, "EarlyStopping()"), device_scale_factor=2)
    lab.run_all_cells()
    explorer = lab.find_explorer("HiddenUnits")
    assert explorer.canvas.evaluate("canvas => Math.abs(canvas.width - 2 * canvas.clientWidth)") < 2
    initial_image = explorer.get_image_url()
    explorer.get_control("units").locator(SLIDER_HANDLE).focus()
    with explorer.expect_frame():
        page.keyboard.press("ArrowRight")
    assert explorer.get_control("units").locator(".widget-readout").text_content() == "9"
    assert explorer.get_image_url() != initial_image
    with explorer.expect_frame():
        page.keyboard.press("ArrowLeft")
    assert explorer.get_image_url() == initial_image
    with explorer.expect_frame():
        explorer.drag(get_probe_position(), (250, 200))
    assert explorer.get_image_url() != initial_image

    player = lab.find_explorer("EarlyStopping")
    with player.expect_frame():
        player.get_control("reset").click()
    reset_image = player.get_image_url()
    frame_index = player.get_frame_index()
    player.get_control("play").click()
    page.wait_for_function(
        f"canvas => canvas.dataset.frame > {frame_index + 5}", arg=player.canvas.element_handle()
    )
    player.get_control("step").click()  # Step also pauses.
    player.wait_until_idle()
    assert player.get_image_url() != reset_image and player.get_control("play").text_content() == "Play"
    with player.expect_frame():
        player.get_control("reset").click()
    assert player.get_image_url() == reset_image


def test_drag_during_run_all_is_not_lost(lab):
    """A kernel may handle the drag concurrently with the running cell, or after it."""
    blocking_source = """import pathlib, time, matplotlib.pyplot as plt
deadline = time.time() + 60
while not pathlib.Path("dragged").exists() and time.time() < deadline:
    plt.title(r"$\\sum_i x_i^2$"); plt.gcf().canvas.draw(); plt.close()
    DeepOrWide().render_page().rasterise()"""
    page = lab.open_notebook(lab.write_notebook(EXPLORER_SOURCE, blocking_source))
    page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")  # Not awaited.
    explorer = lab.find_explorer("HiddenUnits")
    explorer.drag(get_probe_position(), (250, 200), steps=30)
    page.wait_for_timeout(INPUT_DELIVERY_MS)
    with explorer.expect_frame():
        (lab.directory / "dragged").touch()
        explorer.get_control("lines").locator("input").click()
    code = "assert abs(explorer.render_page().targets[0].at - (250, 200)).max() < 2"
    assert lab.execute_code(code) == "ok"
    assert explorer.container.locator("[role=alert]").text_content() == ""
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_rerunning_cell_frees_explorer_and_widgets(lab):
    count_source = "import ipywidgets\nprint('widgets', len(ipywidgets.widgets.widget._instances), len(Out))"
    page = lab.open_notebook(lab.write_notebook(EXPLORER_SOURCE, count_source))
    counts = set()
    for _ in range(3):
        lab.run_all_cells()
        counts.add(page.locator(".jp-OutputArea-output pre").last.text_content())
    assert len(counts) == 1 and not counts.pop().startswith("widgets 0")


def test_saved_notebook_reopens_with_static_image(lab):
    name = lab.write_notebook(EXPLORER_SOURCE)
    lab.open_notebook(name)
    lab.run_all_cells()
    lab.find_explorer("HiddenUnits")
    lab.execute_command("docmanager:save")
    (output,) = json.loads((lab.directory / name).read_text(encoding="utf-8"))["cells"][0]["outputs"]
    assert set(output["data"]) == {"image/png", "text/plain"}
    lab.open_notebook(name).locator(".jp-OutputArea-output img").wait_for()


def test_server_rejects_request_without_token(lab):
    anonymous_context = lab.browser.new_context()
    assert anonymous_context.request.get(f"{lab.base_url}/api/contents").status == 403
    assert "/login" in anonymous_context.request.get(f"{lab.base_url}/voila/render/02_xor.ipynb").url
    anonymous_context.close()
