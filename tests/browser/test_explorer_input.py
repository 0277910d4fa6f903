"""Keys, typed values and kernel failures around an explorer in JupyterLab."""

import pytest
from playwright.sync_api import expect

from ..support.jupyter_session import SESSION_CONTEXT, SLIDER_HANDLE

SOURCE = "from mlpcore.explorers.hidden_units import HiddenUnits\nHiddenUnits(decay=0)"


def open_explorer(lab, *sources, class_name="HiddenUnits"):
    name = lab.write_notebook(*sources)
    lab.open_notebook(name)
    lab.run_all_cells()
    return name, lab.find_explorer(class_name)


def test_notebook_shortcuts_work_while_explorer_has_focus(lab):
    name, explorer = open_explorer(lab, SOURCE, "")
    page = lab.page
    for index, selector in enumerate(["canvas", SLIDER_HANDLE, "select", ".widget-readout", "nav button"]):
        page.locator(".jp-Cell .cm-content").nth(1).fill(f"# edit {index}")
        explorer.container.locator(selector).first.focus()
        # The checkpoint is the last step of a save. JupyterLab ignores another save until it is written.
        with page.expect_request_finished(
            lambda request: request.method == "POST" and f"{name}/checkpoints" in request.url
        ):
            page.keyboard.press("Control+s")
        assert f"# edit {index}" in (lab.directory / name).read_text(encoding="utf-8")
    explorer.canvas.click()
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[2]:")


def test_steps_readout_applies_typed_value(lab):
    _, explorer = open_explorer(lab, SOURCE)
    readout = explorer.get_control("decay").locator(".widget-readout")
    for text in ("0.3", "0.2"):
        readout.click()
        lab.page.keyboard.press("Control+a")
        lab.page.keyboard.type(text)
        with explorer.expect_frame():
            lab.page.keyboard.press("Enter")
        expect(readout).to_have_text("0.3")
    expect(explorer.container.locator("[role=alert]")).to_contain_text("one of 0, 0.01")
    explorer.click_button("Python")
    expect(explorer.container.locator("nav input")).to_have_value(
        "from mlpcore.explorers.hidden_units import HiddenUnits; HiddenUnits(seed=0)"
    )


@pytest.mark.parametrize("action", ["shutdown()", "restartKernel()"])
def test_explorer_reports_lost_kernel(lab, action):
    _, explorer = open_explorer(lab, SOURCE)
    lab.page.evaluate(f"async () => {{ await {SESSION_CONTEXT}.{action} }}")
    explorer.get_control("units").locator(SLIDER_HANDLE).press("ArrowRight")
    expect(explorer.container.locator(".mlp-disconnected")).to_contain_text("not answering")


def test_explorer_follows_redefined_function(lab):
    stub = "def gradient(W, X, T):\n    return ..."
    source = "from mlpcore.explorers.softmax import TenVowels\n"
    source += "explorer = TenVowels(gradient=gradient, steps=0)\nexplorer"
    _, explorer = open_explorer(lab, stub, source, class_name="TenVowels")
    with explorer.expect_frame():
        lab.execute_code("def gradient(W, X, T):\n    return 0 * W")
    code = (
        "explorer.step(5); assert explorer.whose == 'your gradient' and not explorer.run.net.weights[0].any()"
    )
    assert lab.execute_code(code) == "ok"


def test_kernel_status_is_busy_only_for_slow_widget_callback(lab):
    source = (
        "import time, ipywidgets\nslider = ipywidgets.IntSlider()\n"
        "slider.observe(lambda change: time.sleep(change.new - 1), 'value')\nslider"
    )
    page = lab.open_notebook(lab.write_notebook(source))
    lab.run_all_cells()
    handle = page.locator(f".widget-hslider {SLIDER_HANDLE}")
    handle.focus()
    page.evaluate(f"""() => {{
      window.statuses = [];
      {SESSION_CONTEXT}.session.kernel.iopubMessage.connect((_, {{ content, parent_header }}) => {{
        if (content.execution_state && parent_header.msg_type === "comm_msg") statuses.push(content.execution_state);
      }});
    }}""")
    for expected in (["idle"], ["busy", "idle"]):  # The callbacks take 0 and 1 seconds.
        handle.press("ArrowRight")
        page.wait_for_function("statuses.includes('idle')")
        page.wait_for_timeout(300)
        assert page.evaluate("statuses.splice(0)") == expected
