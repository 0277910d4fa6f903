"""`mlpcore site`: serve the built site on loopback, and name the edits that publishing it would leave out."""

import webbrowser
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from ._checkout import find_user_files, list_unpushed_paths
from ._manifest import COURSE_FILES, SOURCE_ROOT, find_notebooks
from ._workspace import BACKUP_DIRECTORY_NAME, Workspace

SITE_NAME = "mlpcore-site"


def describe_unpublished_edits(workspace: Path) -> str:
    """Return a report of the work in `workspace` and in the clone that the GitHub Pages workflow would not see."""
    versions = Workspace(workspace).versions
    for path in COURSE_FILES.values():
        if (SOURCE_ROOT / path).is_file():
            versions.add((SOURCE_ROOT / path).read_bytes(), is_published=False)
    edits = [
        f"copy {path} to {SOURCE_ROOT / COURSE_FILES[name]}"
        for name, path in find_notebooks(workspace).items()
        if not versions.is_unedited(path.read_bytes())
    ]
    additions = [
        f"copy {path} to {SOURCE_ROOT / 'notebooks'}, and list it in mlpcore/course/manifest.toml"
        for path in find_user_files(workspace)
        if path.suffix == ".ipynb" and BACKUP_DIRECTORY_NAME not in path.parts
    ]
    sections = {
        "These edits in your working copy are not in the site. To publish one, do this, then commit and push": edits,
        "These notebooks of your own are not in the site. To publish one, do this, then commit and push": additions,
        "These changes are in the preview, but are published only when you commit and push them": (
            list_unpushed_paths(SOURCE_ROOT)
        ),
    }
    return "".join(
        f"\n{title}:\n" + "".join(f"  {line}\n" for line in lines)
        for title, lines in sections.items()
        if lines
    )


class QuietRequestHandler(SimpleHTTPRequestHandler):
    """Serves files without logging each request."""

    # On Windows, the registry may give these another type, which a browser refuses for a module.
    extensions_map = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def serve_directory(directory: Path, port: int, should_open_browser: bool) -> None:
    """Serve `directory` on loopback until interrupted."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(QuietRequestHandler, directory=directory))
    except (OSError, OverflowError) as error:
        raise OSError(f"could not serve on port {port} ({error}). Choose another with --port.") from None
    url = f"http://127.0.0.1:{server.server_port}/"
    print(f"\nServing {directory.resolve()} at {url} until you press Ctrl+C.", flush=True)
    if should_open_browser:
        webbrowser.open(url)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
