"""The notebooks of one export: their outputs, titles and links to each other."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from nbformat import NotebookNode

from .._execution import EXERCISE_TAG, execute_notebook, has_tag, read_notebook
from ..stored import conceal_answers, remove_widget_views


@dataclass
class Document:
    """A notebook that was read from `source_path`, and is published as `notebook_path`."""

    notebook_path: str
    source_path: Path
    notebook: NotebookNode

    @property
    def page_path(self) -> str:
        return self.notebook_path.removesuffix(".ipynb") + ".html"

    @property
    def markdown(self) -> str:
        return "\n\n".join(cell.source for cell in self.notebook.cells if cell.cell_type == "markdown")

    @property
    def title(self) -> str:
        heading = re.search(r"^#+ +(.+)", self.markdown, re.MULTILINE)
        return heading[1] if heading else PurePosixPath(self.notebook_path).stem


def load_documents(paths: Mapping[str, Path]) -> list[Document]:
    """Read the notebook for each published path. One with missing outputs is run in memory."""
    return [Document(name, path, _load_with_outputs(path)) for name, path in paths.items()]


def _load_with_outputs(path: Path) -> NotebookNode:
    notebook = read_notebook(path)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    has_unexecuted_cell = any(cell.execution_count is None and not cell.outputs for cell in code_cells)
    if has_unexecuted_cell or (code_cells and not any(cell.outputs for cell in code_cells)):
        print(f"Running {path.name}, which has cells with no stored output.", flush=True)
        exercise_cells = [cell for cell in code_cells if has_tag(cell, EXERCISE_TAG)]
        for cell in exercise_cells:  # An unfinished answer must not stop the export.
            cell.metadata.tags.append("raises-exception")
        execute_notebook(notebook, path)
        for cell in exercise_cells:
            cell.metadata.tags.pop()
    remove_widget_views(notebook)
    conceal_answers(notebook)
    notebook.metadata.pop("widgets", None)
    if notebook.nbformat_minor < 5:  # Cells have ids from format 4.5 on.
        notebook.nbformat_minor = 5
        for index, cell in enumerate(notebook.cells):
            cell.id = f"cell-{index}"
    return notebook


def rewrite_notebook_links(markdown: str, document: Document, documents: list[Document], suffix: str) -> str:
    """Point links to notebooks at their published files with `suffix`. A link to any other becomes its text."""

    def rewrite_link(match: re.Match[str]) -> str:
        text, url, fragment = match.groups()
        directory = posixpath.dirname(document.notebook_path)
        linked_path = posixpath.normpath(posixpath.join(directory, unquote(url)))
        paths = [other.notebook_path for other in documents]
        # A notebook's directory in the source, in a workspace and on the site may differ.
        candidates = [path for path in paths if posixpath.basename(path) == posixpath.basename(linked_path)]
        if not candidates:
            return text
        target = linked_path if linked_path in candidates else candidates[0]
        relative_path = posixpath.relpath(f"/{target}", f"/{directory}").removesuffix(".ipynb") + suffix
        return f"[{text}]({quote(relative_path)}{fragment})"

    return re.sub(
        r"\[([^\[\]]*)\]\(([^():\s]+\.ipynb)((?:#(?:[^()\s]|\([^()\s]*\))*)?)\)", rewrite_link, markdown
    )
