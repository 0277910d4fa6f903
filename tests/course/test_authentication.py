"""No route of the server gives a user's file, or its name, to a request without the token."""

import http.client
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from mlpcore.course._manifest import PACKAGE_DIRECTORY

from ..support.jupyter_session import find_free_port, wait_until_ready
from .conftest import write_notebook

SECRET = "secret-content"
TOKEN = "token-of-this-test"
FILE_NAMES = [f"photo.{suffix}" for suffix in ("png", "jpg", "gif", "svg", "csv", "js", "css", "html")]
SERVER_SCRIPT = """
import json, sys
from pathlib import Path
from jupyterlab.labapp import LabApp
from mlpcore.course.server import create_server

def list_patterns(router):
    for rule in router.rules:
        yield from list_patterns(rule.target) if hasattr(rule.target, "rules") else [rule.matcher.regex.pattern]

kind, *options = sys.argv[1:]
server = create_server(Path("photo.ipynb"), True, options) if kind == "mlpcore" else LabApp.initialize_server(options)
routes = json.dumps(list(list_patterns(server.web_app.default_router)))
server.init_ioloop()
server.io_loop.add_callback(Path("../routes.json").write_text, routes)
server.start()
"""


@contextmanager
def run_server(kind, root):
    """Serve root/served, and yield the port and the patterns of all routes."""
    port = find_free_port()
    environment = os.environ | {"JUPYTER_TOKEN": TOKEN, "JUPYTER_CONFIG_DIR": str(root / "config")}
    environment |= {"JUPYTER_DATA_DIR": str(root / "data")}
    options = [f"--port={port}", "--port-retries=0", "--no-browser", "--allow-root"]
    with (root / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-c", SERVER_SCRIPT, kind, *options],
            cwd=root / "served",
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        routes_path = root / "routes.json"
        wait_until_ready(process, lambda: routes_path.exists() and routes_path.stat().st_size, root / "log")
        yield port, json.loads(routes_path.read_text())
    finally:
        process.terminate()
        process.wait(60)


def fetch(port, path, **headers):
    """Return the status and body of a GET request. Redirects are not followed."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
    finally:
        connection.close()


@pytest.mark.parametrize("kind", ["mlpcore", "plain"])
@pytest.mark.slow
def test_routes_give_no_user_file_without_token(kind, tmp_path):
    write_notebook(tmp_path / "served/photo.ipynb", SECRET)
    for name in [*FILE_NAMES, f"{SECRET}.ipynb"]:
        (tmp_path / "served" / name).write_text(SECRET)
    if kind == "plain":  # JupyterLab with only the configuration file that the wheel installs.
        config_directory = tmp_path / "config/jupyter_server_config.d"
        config_directory.mkdir(parents=True)
        shutil.copy(PACKAGE_DIRECTORY / "course/jupyter/mlpcore.json", config_directory)
    with run_server(kind, tmp_path) as (port, patterns):
        # The literal start of each pattern, to which the test appends each file's name.
        prefixes = {
            re.match(r"[\w/@-]*", pattern.replace("\\", "").lstrip("^"))[0].rstrip("/")
            for pattern in patterns
        }
        prefixes.add("/nbconvert/html")
        assert {"/voila/files", "/voila/render", "/files", "/api/contents"} <= prefixes
        paths = [f"{prefix}/{name}" for prefix in prefixes for name in ["", "photo.ipynb", *FILE_NAMES]]
        assert [path for path in paths if SECRET in fetch(port, path)[1]] == []
        for path in ("/voila/files/photo.png", "/files/photo.csv"):
            assert fetch(port, path, Authorization=f"token {TOKEN}") == (200, SECRET)


@pytest.mark.slow
def test_voila_files_route_is_disabled_with_jupyter_files_route(tmp_path):
    write_notebook(tmp_path / "served/photo.ipynb", SECRET)
    (tmp_path / "served/photo.png").write_text(SECRET)
    (tmp_path / "config").mkdir()
    config = {"FileContentsManager": {"files_handler_class": None}}
    (tmp_path / "config/jupyter_server_config.json").write_text(json.dumps(config))
    with run_server("mlpcore", tmp_path) as (port, _):
        assert fetch(port, "/voila/files/photo.png")[0] == 404
