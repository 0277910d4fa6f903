"""What a user does in an explorer survives saving, reloading, restarting and lost messages."""

import base64
import json

import numpy as np
from playwright.sync_api import expect

from mlpcore.explorers.hidden_units import HiddenUnits

from ..support.explorer_driver import decode_pixels
from ..support.jupyter_session import SESSION_CONTEXT, SLIDER_HANDLE

SOURCE = "from mlpcore.explorers.hidden_units import HiddenUnits\nexplorer = HiddenUnits()\nexplorer"
DROP_NEXT_MESSAGE = f"""() => {{
  const {{ send }} = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {{
    if (!this.url.includes({SESSION_CONTEXT}.session.kernel.id)) return send.call(this, data);
    WebSocket.prototype.send = send;
  }};
}}"""


def open_explorer(lab, name):
    lab.open_notebook(name)
    lab.run_all_cells()
    return lab.find_explorer("HiddenUnits")


def save_notebook(lab):
    """Return the first cell as the browser sends it, before the server's hook can change it."""
    with lab.page.expect_request(lambda r: r.method == "PUT" and "/api/contents/" in r.url) as request:
        lab.execute_command("docmanager:save")
    return json.loads(request.value.post_data)["content"]["cells"][0]


def test_state_and_figure_survive_save_and_new_kernel_without_server_hook(lab):
    name = lab.write_notebook(SOURCE)
    explorer = open_explorer(lab, name)
    with explorer.expect_frame():
        explorer.get_control("data").locator("select").select_option("moons")
    expected_image = explorer.get_image_url()
    (output,) = save_notebook(lab)["outputs"]
    assert set(output["data"]) == {"image/png", "text/plain"}
    stored = decode_pixels(base64.b64decode(output["data"]["image/png"]))
    differences = [
        np.abs(stored - np.asarray(e.render_page().rasterise(1.5))).mean()
        for e in (HiddenUnits(data="moons"), HiddenUnits())
    ]
    assert differences[0] < differences[1] / 3
    expect(explorer.canvas).to_be_visible()

    explorer = open_explorer(lab, name)
    assert explorer.get_image_url() == expected_image
    with explorer.expect_frame():
        explorer.click_button("Discard changes")
    expect(explorer.get_control("data").locator("select")).to_have_value("hud against the rest")
    assert "mlpcore" not in save_notebook(lab)["metadata"]


def test_unsaved_state_survives_reload_with_kernel_alive(lab):
    explorer = open_explorer(lab, lab.write_notebook(SOURCE))
    save_notebook(lab)
    with explorer.expect_frame():
        explorer.get_control("units").locator(SLIDER_HANDLE).press("ArrowRight")
    lab.page.on("dialog", lambda dialog: dialog.accept())
    lab.page.reload()
    lab.wait_for_kernel()
    lab.run_all_cells()
    expect(lab.find_explorer("HiddenUnits").get_control("units").locator(".widget-readout")).to_have_text("9")


def test_pointer_and_slider_recover_from_lost_message_and_reconnect(lab):
    explorer = open_explorer(lab, lab.write_notebook(SOURCE))
    handle = explorer.get_control("units").locator(SLIDER_HANDLE)
    lab.page.evaluate(DROP_NEXT_MESSAGE)
    handle.press("ArrowRight")
    with explorer.expect_frame():
        handle.press("ArrowRight")
    assert lab.execute_code("assert explorer.units == 10") == "ok"

    start = HiddenUnits().render_page().targets[0].at
    lab.page.mouse.move(*explorer.to_viewport(start))
    lab.page.evaluate(DROP_NEXT_MESSAGE)
    explorer.drag(start, (300, 100), steps=2)
    lab.page.evaluate(f"{SESSION_CONTEXT}.session.kernel.reconnect()")
    with explorer.expect_frame():
        explorer.drag(start, (250, 200))
    assert lab.execute_code("assert abs(explorer.render_page().targets[0].at - (250, 200)).max() < 2") == "ok"


def test_explorer_in_small_window_reflows_and_is_accessible(lab):
    explorer = open_explorer(lab, lab.write_notebook(SOURCE))
    expect(explorer.container.get_by_role("slider", name="Hidden units")).to_have_count(1)
    expect(explorer.container.locator("figcaption")).to_contain_text("10.0%")
    lab.page.set_viewport_size({"width": 700, "height": 720})
    lab.page.wait_for_function("canvas => canvas.height > canvas.width", arg=explorer.canvas.element_handle())
    assert 13 * explorer.canvas.bounding_box()["width"] / 400 >= 11
    container = explorer.container.bounding_box()
    for name in ("units", "decay", "data"):
        bounds = explorer.get_control(name).bounding_box()
        assert bounds["x"] + bounds["width"] <= container["x"] + container["width"] + 1
