"""A built site on loopback, under a path and with no special headers, for the site's tests and benchmark."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer
from urllib.parse import urlsplit

from playwright.sync_api import expect

from mlpcore.course._preview import QuietRequestHandler

from .jupyter_session import CHROMIUM, ExplorerLocator

SITE_TIMEOUT_MS = 240_000
INSECURE_HOST = "insecure.test"  # Chromium resolves this name to loopback, but does not treat it as secure.
LIVE_CANVAS = ".mlp-view canvas[data-frame]"


class RecordingHandler(QuietRequestHandler):
    def send_head(self):
        self.server.requested_paths.append(urlsplit(self.path).path)
        return super().send_head()


class SiteServer(ThreadingHTTPServer):
    """Serves `directory`. While `is_online` is false, it closes each connection without answering."""

    request_queue_size = 64

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), partial(RecordingHandler, directory=directory))
        self.directory = directory
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requested_paths = []
        self.is_online = True

    def verify_request(self, request, client_address):
        return self.is_online

    def handle_error(self, request, client_address):
        pass  # A page that closes abandons its downloads.


@contextmanager
def serve_site(directory):
    with SiteServer(directory) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def start_chromium(playwright):
    """Yield a browser that can resolve no host but loopback."""
    rules = f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    expect.set_options(timeout=SITE_TIMEOUT_MS)
    arguments = ["--disable-gpu", "--disable-quic", "--no-proxy-server", rules]
    with playwright.chromium.launch(executable_path=CHROMIUM, args=arguments) as browser:
        yield browser


class Visitor:
    """A browser profile with one page. It records script errors, and requests to other hosts."""

    def __init__(self, browser, site_url, can_cache=False, **options):
        options = {"viewport": {"width": 1280, "height": 720}} | options
        self.site_url = site_url
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(SITE_TIMEOUT_MS)
        if not can_cache:  # Copying the whole site is slow, and it happens under this lock.
            self.context.add_init_script(
                "if (navigator.locks) navigator.locks.request = () => new Promise(() => {})"
            )
        self.external_urls = []
        self.script_errors = []
        self.context.on("request", self._record_request)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))

    def _record_request(self, request):
        url = urlsplit(request.url)
        if url.scheme.startswith("http") and url.netloc != urlsplit(self.site_url).netloc:
            self.external_urls.append(request.url)

    def open_page(self, path):
        self.page.goto(f"{self.site_url}/{path}")
        return self.page

    def run_all_cells(self):
        """Scroll to the end of a reading page, and wait until every cell has run."""
        last_cell = self.page.locator(".cell").last
        last_cell.evaluate("cell => cell.scrollIntoView()")
        expect(last_cell).to_have_attribute("data-state", "done")

    def find_explorer(self, index=0):
        explorer = ExplorerLocator(self.page, self.page.locator(".mlp-explorer").nth(index))
        explorer.container.evaluate("container => container.scrollIntoView({block: 'center'})")
        explorer.wait_until_idle()
        return explorer

    def open_notebook(self, name):
        """Open a notebook in JupyterLite, and wait for its kernel."""
        self.open_page(f"lite/notebooks/index.html?path={name}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        return self.page

    def execute_command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def read_notebook(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON()")
