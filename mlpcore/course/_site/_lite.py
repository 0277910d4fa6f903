"""Build the site's lite/ directory: JupyterLite, configured for the site's Pyodide, with the notebooks."""

import json
import sys
from copy import deepcopy
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_core.paths import jupyter_path

from .._versions import compute_fingerprint
from ..server import BUSY_INDICATOR_PLUGINS, LITE_KERNEL_EXTENSION
from ._documents import Document, rewrite_notebook_links
from ._downloads import PINS, build_cached, run_program
from ._output import Files, read_files

# The REPL app is left out, because it runs code from its address.
APPS = ("edit", "lab", "notebooks", "tree")
EXTENSIONS = (LITE_KERNEL_EXTENSION, "@jupyter-widgets/jupyterlab-manager", "anywidget")
DISTRIBUTIONS = ("jupyterlite-core", "jupyterlite-pyodide-kernel", "jupyterlab-widgets", "anywidget")
# The kernel installs with micropip, which is slow, each of these that is not named in `packages`.
PRELOADED_PACKAGES = [
    "mlpcore",
    "micropip",
    "piplite",
    "ipykernel",
    "comm",
    "pyodide-kernel",
    "jedi",
    "ipython",
]
STARTUP_PATH = f"/lib/python{PINS['python_version']}/site-packages/mlpcore_site/startup.py"
AUTOSAVE_INTERVAL_SECONDS = 2


def find_extension(name: str) -> Path:
    """Return the directory of the installed JupyterLab extension `name`."""
    for directory in jupyter_path("labextensions"):
        if Path(directory, name).is_dir():
            return Path(directory, name)
    raise FileNotFoundError(f'--live needs the extension {name}. Install it with: pip install ".[site]"')


def build_lite(documents: list[Document]) -> Files:
    """Return the files of lite/, by their paths relative to it."""
    key = [APPS, EXTENSIONS, [version(name) for name in DISTRIBUTIONS]]
    files = read_files(build_cached("jupyterlite", key, _build_application))
    files = {path: content for path, content in files.items() if not path.startswith("rspack.")}
    notebooks = {document.notebook_path: _encode_notebook(document, documents) for document in documents}
    files |= {f"files/{path}": content for path, content in notebooks.items()}
    files |= _create_contents_index(notebooks)
    configuration = json.loads(files["jupyter-lite.json"])
    _configure(configuration["jupyter-config-data"])
    files["jupyter-lite.json"] = json.dumps(configuration).encode()
    for app in APPS:
        script = b'<script type="module" src="../../assets/lite.js"></script>'
        script += b'<script src="../../assets/lite-configuration.js"></script></head>'
        files[f"{app}/index.html"] = files[f"{app}/index.html"].replace(b"</head>", script, 1)
    return files


def _build_application(output_directory: Path) -> None:
    print("Building JupyterLite.", flush=True)
    options = {
        "apps": APPS,
        "federated_extensions": [str(find_extension(name)) for name in EXTENSIONS],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(output_directory),
    }
    with TemporaryDirectory() as directory:
        Path(directory, "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": options}))
        run_program("build JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], Path(directory))


def _configure(configuration: dict[str, Any]) -> None:
    kernel_settings = {
        "pyodideUrl": "./../pyodide/pyodide.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": PRELOADED_PACKAGES, "env": {"PYTHONSTARTUP": STARTUP_PATH}},
    }
    configuration |= {
        "appName": "mlpcore",
        "appUrl": "./tree",
        "contentsAllJsonFile": "all.json",
        "disabledExtensions": BUSY_INDICATOR_PLUGINS,
        "exposeAppInBrowser": True,  # for static/lite.js
        "litePluginSettings": {f"{LITE_KERNEL_EXTENSION}:kernel": kernel_settings},
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": AUTOSAVE_INTERVAL_SECONDS}
        },
    }


def _encode_notebook(document: Document, documents: list[Document]) -> bytes:
    """Return the notebook with the browser's kernel, and a version that static/lite.js compares with a saved copy's."""
    notebook = deepcopy(document.notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = rewrite_notebook_links(cell.source, document, documents, ".ipynb")
    notebook.metadata.kernelspec = {
        "name": "python",
        "display_name": "Python (Pyodide)",
        "language": "python",
    }
    notebook.metadata.mlpcore_version = compute_fingerprint(json.dumps(notebook).encode())[:16]
    return json.dumps(notebook).encode()  # As from a server: each text is one string, not a list of lines.


def _create_contents_index(notebooks: Files) -> Files:
    """Return a listing of each directory, in the format of Jupyter's contents API."""
    models: dict[PurePosixPath, dict[str, Any]] = {}
    for name, content in notebooks.items():
        path = PurePosixPath(name)
        models[path] = {"type": "notebook", "size": len(content)}
        models |= {parent: {"type": "directory", "size": None} for parent in path.parents}
    for path, model in models.items():
        model |= {"name": path.name, "path": path.as_posix() if path.name else "", "writable": True}
        model |= dict.fromkeys(["created", "last_modified"], datetime.now(UTC).isoformat())
        model |= dict.fromkeys(["content", "format", "mimetype"])
    files = {}
    for directory, model in models.items():
        if model["type"] == "directory":
            children = [child for path, child in models.items() if path.name and path.parent == directory]
            listing = model | {"format": "json", "content": children}
            files[("api/contents" / directory / "all.json").as_posix()] = json.dumps(listing).encode()
    return files
