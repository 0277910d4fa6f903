"""A deck's page on the site, which shows the same slides as `mlpcore present`."""

from .._slides import get_slide_type, get_visible_source
from ._cells import CellRenderer
from ._documents import Document


def render_deck_cells(document: Document, renderer: CellRenderer) -> str:
    """Return the cells in the markup that `_slides` describes. A skipped code cell is hidden, but still runs."""
    parts = []
    for cell in document.notebook.cells:
        is_source_hidden = cell.cell_type == "code" and not get_visible_source(cell, is_in_deck=True)
        html = renderer.render_cell(cell, is_source_hidden)
        parts.append(f'<div class="mlp-cell" data-slide-type="{get_slide_type(cell)}">{html}</div>\n')
    return "".join(parts)
