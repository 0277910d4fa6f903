"""The site's pages: one for each notebook, the front page, and the two that hold only an explorer."""

import base64
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ...live._cells import OUTPUT_METADATA_KEY
from .._slides import is_deck, read_slide_assets
from ._cells import CellRenderer, convert_to_webp
from ._decks import render_deck_cells
from ._documents import Document
from ._markdown import strip_tags
from ._output import GENERATOR_TAG, Files

SITE_DIRECTORY = Path(__file__).parent
MATH_FONT_PATH = SITE_DIRECTORY / "fonts/math.woff2"
PLAYGROUND_SOURCE = "from mlpcore.explorers import playground\n\nplayground()"
# The link's settings reach this cell as data, in the metadata of the request that executes it.
LINK_SOURCE = "from mlpcore.live._links import open_requested_link\n\nopen_requested_link()"
THUMBNAIL_SIZE = (600, 400)
MIN_QUESTION_LENGTH = 45  # A shorter question usually refers to the sentence before it.
RESERVED_PAGE_PATHS = ("index.html", "playground.html", "explorer.html")

_TEMPLATES = Environment(
    loader=FileSystemLoader(SITE_DIRECTORY / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_pages(documents: list[Document], is_live: bool) -> Files:
    """Return the pages and, for a live site, their images. A static page is self-contained."""
    files: Files = {}
    context: dict[str, Any] = {
        "documents": documents,
        "is_live": is_live,
        "generator_tag": GENERATOR_TAG,
        "stylesheet": "" if is_live else _create_embedded_stylesheet(),
    }

    def add_page(path: str, template_name: str, **values: Any) -> None:
        template = _TEMPLATES.get_template(f"{template_name}.html.j2")
        files[path] = template.render(context | values, root="../" * path.count("/")).encode()

    def create_renderer(document: Document) -> CellRenderer:
        return CellRenderer(document, documents, files if is_live else None)

    for document in documents:
        renderer = create_renderer(document)
        if is_deck(document.notebook):
            body = render_deck_cells(document, renderer)
            add_page(
                document.page_path, "deck", document=document, body=body, slide_assets=read_slide_assets()
            )
            continue
        body = "".join(map(renderer.render_cell, document.notebook.cells))
        sections = [(anchor, html) for level, anchor, html in renderer.markdown.headings if level == 2]
        add_page(document.page_path, "lesson", document=document, body=body, sections=sections)

    renderer = create_renderer(documents[0])
    renderer.root_url = ""
    cards = [_describe_document(document, renderer) for document in documents]
    first_cell = next((cell for cell in documents[0].notebook.cells if cell.cell_type == "code"), None)
    has_figure = first_cell is not None and _find_figure([first_cell]) is not None
    figure = renderer.render_cell(first_cell, is_source_hidden=True) if first_cell and has_figure else ""
    add_page("index.html", "index", cards=cards, figure=figure)
    if is_live:
        for name, source in (("playground", PLAYGROUND_SOURCE), ("explorer", LINK_SOURCE)):
            body = renderer.render_cell(new_code_cell(source, id=name), is_source_hidden=True)
            add_page(f"{name}.html", "explorer", name=name, body=body)
    return files


def _create_embedded_stylesheet() -> str:
    font_url = "data:font/woff2;base64," + base64.b64encode(MATH_FONT_PATH.read_bytes()).decode()
    return (SITE_DIRECTORY / "static/page.css").read_text(encoding="utf-8").replace("math.woff2", font_url)


def _find_figure(cells: list[NotebookNode]) -> str | None:
    """Return the first stored image of an explorer in `cells`, in base64."""
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    images = [o.data.get("image/png") for o in outputs if OUTPUT_METADATA_KEY in o.get("metadata", {})]
    return next(filter(None, images), None)


def _describe_document(document: Document, renderer: CellRenderer) -> dict[str, str]:
    """Return the front page's card for `document`, with the question that opens it or else its first sentence."""
    paragraph = re.search(r"<p>(.*?)</p>", renderer.markdown.render_markdown(document.markdown[:2000]), re.S)
    sentences = re.split(r"(?<=[.?])\s+(?=[A-Z])", strip_tags(paragraph[1]) if paragraph else "")
    index = next((index for index, sentence in enumerate(sentences) if sentence.endswith("?")), 0)
    needs_context = index > 0 and len(sentences[index]) < MIN_QUESTION_LENGTH
    image = _find_figure(document.notebook.cells)
    return {
        "url": quote(document.page_path),
        "title": document.title,
        "summary": " ".join(sentences[index - needs_context : index + 1]),
        "image_url": renderer.get_image_url("image/webp", convert_to_webp(image, THUMBNAIL_SIZE))
        if image
        else "",
    }
