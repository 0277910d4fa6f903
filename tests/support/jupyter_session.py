"""A real JupyterLab on loopback, in Chromium, for the browser tests and the benchmarks.

`python -m tests.support.jupyter_session notebooks/10_hidden_units.ipynb OUTPUT_DIR`
runs a lesson and saves it in OUTPUT_DIR as a series of screenshots.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import expect, sync_playwright

from mlpcore.course.stored import KERNEL_METADATA

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NOTEBOOK_DIRECTORY = Path(__file__).parents[2] / "notebooks"
SLIDER_HANDLE = ".noUi-handle"
SESSION_CONTEXT = "jupyterapp.shell.currentWidget.sessionContext"
TIMEOUT_MS = 120_000 if os.environ.get("CI") else 30_000
SERVER_TIMEOUT_SECONDS = 120
# The page does not expose whether inputs are still in flight, so `expect_frame` allows them this long.
INPUT_DELIVERY_MS = 300
FIGURE_WIDTH = 900  # In an explorer's own coordinates.
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "docmanager-extension/plugin": {"autosave": False},
}
# Polled once per animation frame. Cells change height as they scroll into view, which moves the explorer.
IS_CENTRED_AND_STABLE = """([element, state]) => {
  const bounds = JSON.stringify(element.getBoundingClientRect());
  state.stableFrameCount = bounds === state.bounds ? state.stableFrameCount + 1 : 0;
  state.bounds = bounds;
  element.scrollIntoView({ block: "center" });
  return state.stableFrameCount >= 5;
}"""
HAS_DEVICE_RESOLUTION = "canvas => Math.abs(canvas.width - devicePixelRatio * canvas.clientWidth) < 2"


def find_free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until_ready(process, is_ready, log_path):
    """Poll `is_ready()`. Fail with the log if the server `process` exits or does not start in time."""
    deadline = time.monotonic() + SERVER_TIMEOUT_SECONDS
    while not is_ready():
        assert process.poll() is None and time.monotonic() < deadline, log_path.read_text()
        time.sleep(0.1)


@contextmanager
def start_jupyterlab(settings=None):
    """Serve a temporary workspace, and yield a JupyterSession in Chromium."""
    expect.set_options(timeout=TIMEOUT_MS)
    with serve_workspace(settings) as server_details, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield JupyterSession(browser, *server_details)
        browser.close()


@contextmanager
def serve_workspace(settings=None):
    """Serve a temporary workspace with `mlpcore open`, and yield its URL, token and directory."""
    with TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        for name, values in (SETTINGS | (settings or {})).items():
            path = root / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        port = find_free_port()
        token = token_hex(16)
        environment = os.environ | {
            "JUPYTER_TOKEN": token,
            "JUPYTERLAB_SETTINGS_DIR": str(root / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(root / "workspaces"),
            "JUPYTER_DATA_DIR": str(root / "data"),
            "JUPYTER_CONFIG_DIR": str(root / "config"),
        }
        options = [
            "--no-browser",
            "--allow-root",
            f"--port={port}",
            "--ServerApp.port_retries=0",
            "--expose-app-in-browser",
            "--JupyterNotebookApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
        ]
        command = [sys.executable, "-m", "mlpcore", "open", root / "course", *options]
        log_path = root / "log"
        with log_path.open("w") as log:
            server = subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, stdin=subprocess.DEVNULL
            )
        try:
            wait_until_ready(server, lambda: "is running at" in log_path.read_text(), log_path)
            yield f"http://127.0.0.1:{port}", token, root / "course"
        finally:
            server.terminate()
            server.wait(SERVER_TIMEOUT_SECONDS)


class JupyterSession:
    """A server's workspace and one browser page. `external_urls` lists the page's blocked requests to other hosts."""

    def __init__(self, browser, base_url, token, directory):
        self.browser = browser
        self.base_url = base_url
        self.token = token
        self.directory = directory
        self.page = None
        self.external_urls = []

    def write_notebook(self, *cells):
        """Write a notebook to the workspace and return its name. A string becomes a code cell."""
        name = f"scratch_{token_hex(4)}.ipynb"
        cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=KERNEL_METADATA), self.directory / name)
        return name

    def list_kernel_ids(self):
        response = self.page.request.get(f"{self.base_url}/api/kernels?token={self.token}")
        return {kernel["id"] for kernel in response.json()}

    def shut_down_kernel(self, kernel_id):
        headers = {"Authorization": f"token {self.token}"}
        self.page.request.delete(f"{self.base_url}/api/kernels/{kernel_id}", headers=headers)

    def open_path(self, path, **context_options):
        """Close the current page, shut down all kernels, and load `path` in a new browser context."""
        if self.page:
            self.page.goto("about:blank")
            for kernel_id in self.list_kernel_ids():
                self.shut_down_kernel(kernel_id)
            self.page.context.close()
        context = self.browser.new_context(viewport={"width": 1280, "height": 720}, **context_options)
        context.set_default_timeout(TIMEOUT_MS)
        host = self.base_url.removeprefix("http://")
        context.route(re.compile(rf"^https?://(?!{re.escape(host)}/)"), self._block_request)
        self.external_urls = []
        self.page = context.new_page()
        self.page.goto(f"{self.base_url}/{path}?token={self.token}")
        return self.page

    def _block_request(self, route):
        self.external_urls.append(route.request.url)
        route.abort()

    def open_presentation(self, name):
        """Present a notebook that has one explorer."""
        self.open_path(f"voila/render/{name}")
        self.wait_for_presentation(explorer_count=1)
        return self.page

    def wait_for_presentation(self, explorer_count):
        """Wait for the explorers, formulas and fonts, on which pagination depends, and show the first page."""
        expect(self.page.locator(".mlp-view canvas[data-frame]")).to_have_count(explorer_count)
        self.page.wait_for_function("!document.querySelector('#rendered_cells').textContent.includes('$')")
        expect(self.page.locator(".mlp-navigation output")).not_to_be_empty()
        self.page.wait_for_function("document.fonts.status === 'loaded'")
        self.page.locator(".mlp-stage[aria-busy=false]").wait_for()
        self.page.keyboard.press("Home")

    def open_notebook(self, name, front_end="lab", **context_options):
        """Open a notebook in JupyterLab, or in Notebook 7 if `front_end` is "notebook"."""
        route = f"lab/workspaces/{token_hex(4)}/tree" if front_end == "lab" else "notebooks"
        self.open_path(f"{route}/{name}", **context_options)
        return self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        return self.page

    def execute_command(self, name):
        """Execute a JupyterLab command and wait for it to finish."""
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def execute_code(self, code):
        """Execute `code` in the open notebook's kernel, and return the status of the reply."""
        script = f"code => {SESSION_CONTEXT}.session.kernel.requestExecute({{code}}).done"
        return self.page.evaluate(script, code)["content"]["status"]

    def run_all_cells(self):
        self.execute_command("notebook:run-all-cells")

    def find_explorer(self, class_name):
        """Scroll to the first explorer of that class, and wait for its final frame at the screen's resolution."""
        explorer = ExplorerLocator(self.page, self.page.locator(f".mlp-{class_name}").first)
        self.page.wait_for_function(IS_CENTRED_AND_STABLE, arg=[explorer.container.element_handle(), {}])
        self.page.wait_for_function(HAS_DEVICE_RESOLUTION, arg=explorer.canvas.element_handle())
        explorer.wait_until_idle()
        return explorer


class ExplorerLocator:
    """An explorer in the browser."""

    def __init__(self, page, container):
        self.page = page
        self.container = container
        self.canvas = container.locator("canvas")

    def wait_until_idle(self):
        """Wait for the final frame, which is sent when no work remains."""
        self.container.locator("canvas[data-state=final]").wait_for()

    def get_frame_index(self):
        return int(self.canvas.get_attribute("data-frame"))

    def get_image_url(self):
        return self.canvas.evaluate("canvas => canvas.toDataURL()")

    def get_control(self, name):
        return self.container.locator(f".mlp-control-{name}")

    def click_button(self, name):
        self.container.get_by_role("button", name=name).click()

    @contextmanager
    def expect_frame(self):
        """Wait, after the block, for all the frames that its inputs cause."""
        previous_index = self.get_frame_index()
        yield
        self.container.locator(f"canvas:not([data-frame='{previous_index}'])").wait_for()
        self.page.wait_for_timeout(INPUT_DELIVERY_MS)
        self.wait_until_idle()

    def to_viewport(self, point, figure_width=FIGURE_WIDTH):
        """Convert `point` from the explorer's coordinates to the browser's."""
        bounds = self.canvas.bounding_box()
        scale = bounds["width"] / figure_width
        return bounds["x"] + scale * point[0], bounds["y"] + scale * point[1]

    def drag(self, start, end, steps=10):
        self.page.mouse.move(*self.to_viewport(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.to_viewport(end), steps=steps)
        self.page.mouse.up()


def save_screenshots(notebook_path, output_directory):
    """Run a lesson, and save overlapping screenshots of it from top to bottom."""
    notebook_path = Path(notebook_path)
    with start_jupyterlab() as lab:
        page = lab.open_notebook(notebook_path.name)
        lab.run_all_cells()
        page.set_viewport_size({"width": 1280, "height": 1500})
        scroll_area = page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        page.wait_for_timeout(3000)  # Run All is still scrolling to the last cell.
        scroll_area.hover()
        page.mouse.wheel(0, -100)
        scroll_top = 0
        screenshot_count = 0
        while scroll_top < scroll_area.evaluate("area => area.scrollHeight - area.clientHeight / 2"):
            scroll_area.evaluate("(area, top) => { area.scrollTop = top }", scroll_top)
            page.wait_for_timeout(900)
            scroll_area.screenshot(
                path=Path(output_directory, f"{notebook_path.stem}_{screenshot_count:02}.png")
            )
            scroll_top += 1300
            screenshot_count += 1
        print(f"{screenshot_count} screenshots in {output_directory}")


if __name__ == "__main__":
    save_screenshots(*sys.argv[1:])
