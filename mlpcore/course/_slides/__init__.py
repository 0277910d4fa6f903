"""What `present` and the exported site share: the role of each cell on a slide, and the slides' script.

A page puts each cell in `<div class="mlp-cell" data-slide-type="...">`, inside an element of class `mlp-slides`.
That element has the attribute `data-deck` if the cells choose the slides; otherwise the script paginates them.
"""

import re
from pathlib import Path

from nbformat import NotebookNode

from ...exercises._questions import PUBLIC_DATA_KEY
from ...live._cells import WIDGET_MIME_TYPE
from .._execution import EXERCISE_TAG, has_tag

SHOW_CODE_TAG = "show-code"
HIDE_CODE_TAG = "hide-code"
SLIDE_TYPES = ("slide", "subslide", "fragment", "notes", "skip")
FIGURE_MIME_TYPES = {WIDGET_MIME_TYPE, "image/png", "image/jpeg", "image/svg+xml"}
IMPORT_PATTERN = re.compile(r"^(from \S+ )?import (\([^)]*\)|.*)\n*", re.MULTILINE)
SCRIPT_NAMES = ("layout.js", "contents.js", "notes.js", "slides.js")


def get_slide_type(cell: NotebookNode) -> str:
    """Return one of SLIDE_TYPES, or "" for a cell that continues the one before it."""
    slide_type = cell.metadata.get("slideshow", {}).get("slide_type")
    if slide_type in SLIDE_TYPES:
        return slide_type
    return "skip" if has_tag(cell, EXERCISE_TAG) else ""


def is_deck(notebook: NotebookNode) -> bool:
    """Return whether the notebook's metadata says where its slides start."""
    return any(get_slide_type(cell) in ("slide", "subslide") for cell in notebook.cells)


def get_visible_source(cell: NotebookNode, is_in_deck: bool) -> str:
    """Return the code to show for an executed code cell.

    A lesson's prose discusses its code, so all but imports and the code of figures and questions is shown.
    """
    if has_tag(cell, SHOW_CODE_TAG):
        return cell.source
    if is_in_deck or has_tag(cell, HIDE_CODE_TAG) or any(map(_is_figure_or_question, cell.outputs)):
        return ""
    return IMPORT_PATTERN.sub("", cell.source).strip()


def _is_figure_or_question(output: NotebookNode) -> bool:
    return bool(FIGURE_MIME_TYPES & output.get("data", {}).keys()) or PUBLIC_DATA_KEY in output.get(
        "metadata", {}
    )


def read_slide_assets() -> str:
    """Return the HTML of the slides' stylesheet and script, which load nothing else."""
    directory = Path(__file__).parent
    stylesheet = (directory / "slides.css").read_text(encoding="utf-8")
    script = "\n".join((directory / name).read_text(encoding="utf-8") for name in SCRIPT_NAMES)
    return f'<style>{stylesheet}</style>\n<script type="module">{script}</script>'
