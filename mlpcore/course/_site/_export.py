"""Assemble an export."""

from collections.abc import Mapping
from pathlib import Path

from ..._optional import is_installed
from ._documents import Document, load_documents
from ._downloads import fetch_npm_package
from ._lite import build_lite
from ._output import Files, read_files, write_files
from ._pages import MATH_FONT_PATH, RESERVED_PAGE_PATHS, SITE_DIRECTORY, render_pages
from ._runtime import build_runtime
from ._solutions import remove_answers

# Maps each file in assets/vendor/ to its npm package and to the files of that package which it joins.
VENDOR_FILES = {
    "require.js": ("requirejs", "require.js"),
    "widgets.js": ("@jupyter-widgets/html-manager", "dist/libembed-amd.js"),
    "widgets.LICENSE.txt": ("@jupyter-widgets/html-manager", "dist/embed.js.LICENSE.txt"),
    "prism.js": ("prismjs", "components/prism-core.min.js", "components/prism-python.min.js"),
    "prism.LICENSE.txt": ("prismjs", "LICENSE"),
    "fflate.js": ("fflate", "esm/browser.js"),
    "fflate.LICENSE.txt": ("fflate", "LICENSE"),
}


def export_site(
    notebook_paths: Mapping[str, Path],
    output_directory: Path,
    is_live: bool = False,
    has_answers: bool = True,
) -> Path:
    """Write a page for each notebook, and return the path of the front page.

    Parameters
    ----------
    notebook_paths : mapping of str to Path
        The file of each notebook, by its path on the site. A notebook with missing outputs is run in memory.
    output_directory : Path
        Created if necessary. No file in it is replaced or deleted except those of an earlier export.
    is_live : bool
        Whether to add Pyodide and JupyterLite, so that the cells run in the browser.
    has_answers : bool
        Whether to include solutions and worked answers.
    """
    if is_live and not (is_installed("jupyterlite_core") and is_installed("jupyterlite_pyodide_kernel")):
        raise ValueError('--live needs the `site` extra. In a clone, install it with: pip install ".[site]"')
    documents = load_documents(notebook_paths)
    for document in documents:
        if document.page_path in RESERVED_PAGE_PATHS:
            raise ValueError(
                f"{document.source_path} would replace the site's {document.page_path}. Rename it."
            )
        if not has_answers:
            remove_answers(document)
    files = render_pages(documents, is_live)
    if is_live:
        files |= _build_live_files(documents, has_answers)
    write_files(files, output_directory, is_live)
    return output_directory / "index.html"


def _build_live_files(documents: list[Document], has_answers: bool) -> Files:
    directories = {
        "pyodide": build_runtime(has_answers),
        "lite": build_lite(documents),
        "assets": _collect_assets(),
    }
    files = {
        f"{name}/{path}": content for name, group in directories.items() for path, content in group.items()
    }
    # Whichever of the two workers controls a page must serve both the offline copy and JupyterLite's drive.
    worker = files.pop("assets/service-worker.js") + files["lite/service-worker.js"]
    return files | {"service-worker.js": worker, "lite/service-worker.js": worker}


def _collect_assets() -> Files:
    import anywidget

    files = read_files(SITE_DIRECTORY / "static") | read_files(MATH_FONT_PATH.parent)
    files["vendor/anywidget.js"] = (Path(anywidget.__file__).parent / "nbextension/index.js").read_bytes()
    for name, (package, *paths) in VENDOR_FILES.items():
        files[f"vendor/{name}"] = b"\n".join(
            (fetch_npm_package(package) / path).read_bytes() for path in paths
        )
    return files
