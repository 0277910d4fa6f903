"""A notebook's cells as HTML. static/cells.js makes the code cells live."""

import base64
import io
import re
from hashlib import sha256
from html import escape
from urllib.parse import quote

from nbformat import NotebookNode
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ...live._cells import OUTPUT_METADATA_KEY
from .._execution import EXERCISE_TAG, RUN_NOTICE_PATTERN, has_tag
from ..stored import ANSWER_DATA_KEY
from ._documents import Document, rewrite_notebook_links
from ._markdown import PageRenderer
from ._output import Files

STATIC_FIGURE_NOTICE = "> The figures here are static. To interact with them, run the course in Jupyter."
# A cell that only shows questions. Its code is of no interest to a reader.
QUESTION_CELL_PATTERN = re.compile(r'(\s*(from mlpcore\.exercises import ask|ask\("[\w.]+"\)))+\s*')


class CellRenderer:
    """Renders the cells of `document`, one of `documents`.

    For a live site, pass its `files`, to which images are added. Otherwise images are embedded in the page.
    """

    def __init__(self, document: Document, documents: list[Document], files: Files | None) -> None:
        self.markdown = PageRenderer(path=str(document.source_path.parent))
        self.root_url = "../" * document.page_path.count("/")
        self._document = document
        self._documents = documents
        self._files = files

    def render_cell(self, cell: NotebookNode, is_source_hidden: bool = False) -> str:
        """Return the HTML of a Markdown or code cell, and an empty string for any other."""
        if cell.cell_type == "markdown":
            source = RUN_NOTICE_PATTERN.sub(STATIC_FIGURE_NOTICE if self._files is None else "", cell.source)
            return self._render_markdown(source, cell.get("attachments"))
        if cell.cell_type != "code" or not cell.source.strip():
            return ""
        outputs = "".join(map(self._render_output, cell.outputs))
        is_question = QUESTION_CELL_PATTERN.fullmatch(cell.source) is not None
        source = "" if is_source_hidden or is_question else _render_source(cell.source)
        attributes = f'class="cell{" exercise" if has_tag(cell, EXERCISE_TAG) else ""}"'
        if self._files is not None:
            attributes += f' data-cell-id="{escape(cell.id)}" data-source="{escape(cell.source)}"'
        return f'<section {attributes}>{source}<div class="outputs">{outputs}</div></section>\n'

    def get_image_url(self, mime_type: str, encoded: str) -> str:
        """Return the address of the base64 image `encoded`."""
        if self._files is None:
            return f"data:{mime_type};base64,{escape(encoded)}"
        content = base64.b64decode(encoded)
        path = f"images/{sha256(content).hexdigest()[:16]}.{mime_type.removeprefix('image/')}"
        self._files[path] = content
        return self.root_url + path

    def _render_markdown(self, source: str, attachments: dict[str, str] | None = None) -> str:
        source = rewrite_notebook_links(source, self._document, self._documents, ".html")
        return self.markdown.render_markdown(source, attachments)

    def _render_output(self, output: NotebookNode) -> str:
        if output.output_type == "error":
            return f'<pre class="error">{escape(output.ename)}: {escape(output.evalue)}</pre>'
        data = output.get("data", {}) | output.get("metadata", {}).get(ANSWER_DATA_KEY, {})
        text = escape(output.get("text") or data.get("text/plain", ""))
        for mime_type in ("image/png", "image/jpeg"):
            if mime_type in data:
                attributes = _format_size(data[mime_type]) if mime_type == "image/png" else ""
                attributes += "" if self._files is None else ' loading="lazy"'
                if self._files is not None and OUTPUT_METADATA_KEY in output.get("metadata", {}):
                    # This still is soon replaced, and its download competes with Python's.
                    url = self.get_image_url("image/webp", convert_to_webp(data[mime_type]))
                    return f'<img src="{url}" alt="{text}"{attributes}>'
                return (
                    f'<img src="{self.get_image_url(mime_type, data[mime_type])}" alt="{text}"{attributes}>'
                )
        if "image/svg+xml" in data:
            return f'<img src="data:image/svg+xml,{quote(data["image/svg+xml"])}" alt="{text}">'
        if "text/html" in data:
            return f'<div class="html">{data["text/html"]}</div>'
        for mime_type in ("text/markdown", "text/latex"):
            if mime_type in data:
                return f'<div class="markdown">{self._render_markdown(data[mime_type])}</div>'
        return f"<pre>{text}</pre>"


def convert_to_webp(encoded_image: str, max_size: tuple[int, int] | None = None) -> str:
    """Return the base64 image `encoded_image` as a base64 WebP file, reduced to fit `max_size`."""
    image = Image.open(io.BytesIO(base64.b64decode(encoded_image))).convert("RGB")
    image.thumbnail(max_size or image.size)
    file = io.BytesIO()
    image.save(file, "webp", quality=85, method=0)
    return base64.b64encode(file.getvalue()).decode()


def _render_source(source: str) -> str:
    html = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return f'<div class="source"><pre>{html}</pre></div>'


def _format_size(encoded_png: str) -> str:
    """Return the size in the PNG's header as attributes, which reserve its space before it loads."""
    header = base64.b64decode(encoded_png[:32])
    return f' width="{int.from_bytes(header[16:20])}" height="{int.from_bytes(header[20:24])}"'
