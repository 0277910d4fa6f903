"""The site's additions to JupyterLite's kernel. This runs only in Pyodide, where it is the package mlpcore_site."""

import io
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import js
import pyodide_js
from pyodide.ffi import JsException, to_js

from mlpcore import _optional

SITE_PACKAGES = Path(__file__).parent.parent
# The address of each module's archive and of each data file that is downloaded only when it is needed.
LAZY_FILES = json.loads(Path(__file__).with_name("lazy_files.json").read_bytes())
_installed_archives: set[str] = set()


def download_file(name: str) -> bytes:
    """Download one of LAZY_FILES. A worker may block, so an import inside a widget's callback can do this."""
    request = js.XMLHttpRequest.new()
    request.open("GET", js.URL.new(LAZY_FILES[name], pyodide_js.lockfileBaseUrl).href, False)
    request.responseType = "arraybuffer"
    with suppress(JsException):  # After a network error the status is 0.
        request.send()
    if request.status != 200:
        raise OSError(
            f"{name} could not be downloaded from this site. Check the connection, and reload the page."
        )
    return request.response.to_bytes()


class LazyWheelFinder:
    """The last finder in `sys.meta_path`. It downloads and installs the modules in LAZY_FILES."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        if name not in LAZY_FILES:
            return None
        if LAZY_FILES[name] not in _installed_archives:
            ZipFile(io.BytesIO(download_file(name))).extractall(SITE_PACKAGES)
            _installed_archives.add(LAZY_FILES[name])
            PathFinder.invalidate_caches()
        return PathFinder.find_spec(name, [str(SITE_PACKAGES.joinpath(*name.split(".")[:-1]))])


def download_data_file(path: Path) -> None:
    """Create the package's data file `path`."""
    path.write_bytes(download_file(path.relative_to(SITE_PACKAGES).as_posix()))


def explain_missing_module(result: Any) -> None:
    """Say why a cell could not import a package."""
    error = result.error_in_exec
    if isinstance(error, ModuleNotFoundError) and error.name:
        packages = pyodide_js.lockfile.packages.to_py().values()
        if any(error.name.partition(".")[0] in package["imports"] for package in packages):
            advice = f"With an internet connection, `import {error.name}` in a cell fetches it from Pyodide."
        else:
            advice = "To use it, run the course on your own computer."
        print(f"{error.name} is not part of this site. {advice}", file=sys.stderr)


def configure_shell(shell: Any) -> None:
    """Prepare the kernel of a page or a notebook, before its first cell."""
    shell.Completer.use_jedi = False
    shell.events.register("post_run_cell", explain_missing_module)
    sys.meta_path.append(LazyWheelFinder)
    _optional.download_data_file = download_data_file


class PageKernel:
    """Connects the kernel to static/worker.js. `post_message(text, buffers)` sends JSON to the page."""

    def __init__(self, post_message: Callable[[str, Any], None]) -> None:
        import pyodide_kernel
        from pyodide_kernel.jsonutil import encode_images, json_clean

        def post_output(data: dict[str, Any], metadata: dict[str, Any] | None) -> None:
            self._post("display", {"data": json_clean(encode_images(data)), "metadata": metadata})

        def post_text(name: str, text: str) -> None:
            self._post("stream", {"name": name, "text": text})

        self._post_message = post_message
        self._kernel = pyodide_kernel.kernel_instance
        shell = self._kernel.interpreter
        shell.send_comm = lambda kind, content, metadata, _, buffers: self._post(
            kind, content, metadata, buffers
        )
        shell.displayhook.publish_execution_result = lambda _, data, metadata: post_output(data, metadata)
        shell.display_pub.display_data_callback = lambda data, metadata, _: post_output(data, metadata)
        shell.display_pub.clear_output_callback = lambda wait: self._post("clear_output", {})
        pyodide_kernel.stdout_stream.publish_stream_callback = post_text
        pyodide_kernel.stderr_stream.publish_stream_callback = post_text
        configure_shell(shell)

    async def execute(self, request_text: str) -> None:
        """Run the cell in an execute request."""
        request = self._kernel._parent_header = json.loads(request_text)
        result = await self._kernel.run(request["content"]["code"])
        if result["status"] == "error":
            self._post("error", {"message": result["evalue"], "traceback": result["traceback"]})

    def handle_comm_message(self, message_text: str, buffers: Any) -> None:
        """Deliver a message to a widget."""
        message = self._kernel._parent_header = json.loads(message_text)
        message["buffers"] = [memoryview(buffer.to_bytes()) for buffer in buffers]
        self._kernel.comm_manager.comm_msg(None, None, message)

    def _post(
        self, kind: str, content: Any, metadata: Any = None, buffers: list[bytes] | None = None
    ) -> None:
        message = {"kind": kind, "content": content, "metadata": metadata}
        self._post_message(json.dumps(message), to_js(buffers or []))
