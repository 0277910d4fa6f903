"""The site in Debian's Firefox and WebKitGTK, and the local course in Firefox."""

import json
import os
import subprocess
from contextlib import closing
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait
from selenium.webdriver.webkitgtk.service import Service
from websocket import create_connection

from ..support.jupyter_session import find_free_port, serve_workspace, wait_until_ready
from ..support.site_session import LIVE_CANVAS, SITE_TIMEOUT_MS
from .conftest import require_program
from .test_lessons import OPERATE_EXPLORERS

IS_KERNEL_IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


class Firefox:
    """A WebDriver BiDi client with the two methods of Selenium that the tests use. Debian has no geckodriver."""

    def __init__(self, connection):
        self._connection = connection
        self.send_command("session.new", capabilities={})
        self.context = self.send_command("browsingContext.create", type="tab")["context"]

    def send_command(self, method, **parameters):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        response = json.loads(self._connection.recv())
        assert response["type"] == "success", response
        return response["result"]

    def get(self, url):
        self.send_command("browsingContext.navigate", context=self.context, url=url, wait="interactive")

    def execute_script(self, body):
        expression = f"(async () => {{ {body} }})().then((value) => JSON.stringify(value ?? null))"
        target = {"context": self.context}
        result = self.send_command("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert result["type"] == "success", result
        return json.loads(result["result"]["value"])


@pytest.fixture(scope="module")
def firefox():
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        log_path = Path(directory, "log")
        port = find_free_port()
        path = require_program("firefox-esr", "firefox")
        command = [path, "--headless", "--profile", directory, "--remote-debugging-port", str(port)]
        with log_path.open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
            try:
                wait_until_ready(process, lambda: "BiDi listening" in log_path.read_text(), log_path)
                url = f"ws://127.0.0.1:{port}/session"
                with closing(
                    create_connection(url, SITE_TIMEOUT_MS / 1000, suppress_origin=True)
                ) as connection:
                    yield Firefox(connection)
            finally:
                process.terminate()


@pytest.fixture(scope="module")
def webkit():
    driver_path = require_program("WebKitWebDriver")
    with subprocess.Popen(
        [require_program("Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE, text=True
    ) as xvfb:
        try:
            options = webdriver.WebKitGTKOptions()
            options.binary_location = glob("/usr/lib/*/webkit*gtk-*/MiniBrowser")[0]
            options.add_argument("--automation")
            environment = os.environ | {"DISPLAY": f":{xvfb.stdout.readline().strip()}"}
            # Without a GPU, WebKit's compositor uses Mesa's software OpenGL, which occasionally crashes.
            environment |= {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1"}
            with webdriver.WebKitGTK(options, Service(driver_path, env=environment)) as driver:
                driver.set_script_timeout(SITE_TIMEOUT_MS / 1000)
                yield driver
        finally:
            xvfb.terminate()


def wait_until(browser, expression):
    WebDriverWait(browser, SITE_TIMEOUT_MS / 1000).until(
        lambda _: browser.execute_script(f"return !!({expression})")
    )


def assert_explorers_answer(browser):
    wait_until(browser, f"document.querySelector('{LIVE_CANVAS}, .outputs .error, .notice')")
    assert (
        browser.execute_script("return document.querySelector('.outputs .error, .notice')?.textContent")
        is None
    )
    assert browser.execute_script(f"return ({OPERATE_EXPLORERS})()") == []
    browser.get("about:blank")  # Otherwise the page goes on copying the site during later tests.


def run_notebook(browser, url):
    browser.get(url)
    wait_until(browser, IS_KERNEL_IDLE)
    browser.execute_script("return jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    browser.execute_script("jupyterapp.shell.currentWidget.content.scrollToItem(1)")
    assert_explorers_answer(browser)


@pytest.mark.parametrize("page_name", ["00_start_here.html", "playground.html"])
@pytest.mark.parametrize("browser_name", ["firefox", "webkit"])
def test_page_in_other_browser_is_live(request, course_url, browser_name, page_name):
    browser = request.getfixturevalue(browser_name)
    browser.get(f"{course_url}/{page_name}")
    assert_explorers_answer(browser)


@pytest.mark.parametrize("browser_name", ["firefox", "webkit"])
def test_jupyterlite_in_other_browser_is_live(request, course_url, browser_name):
    url = f"{course_url}/lite/notebooks/index.html?path=00_start_here.ipynb"
    run_notebook(request.getfixturevalue(browser_name), url)


@pytest.mark.browser
def test_local_course_in_firefox_is_live(firefox):
    with serve_workspace() as (url, token, _):
        run_notebook(firefox, f"{url}/lab/tree/00_start_here.ipynb?token={token}")
