"""One server holds the course at /course/, and a small site of the tests' own notebooks at /a/b/."""

import os
import shutil

import nbformat
import pytest
from playwright.sync_api import sync_playwright

from mlpcore.course._manifest import SOURCE_DIRECTORY, find_notebooks
from mlpcore.course._site import export_site
from mlpcore.course.stored import KERNEL_METADATA

from ..support.jupyter_session import CHROMIUM
from ..support.site_session import Visitor, serve_site, start_chromium

STUB = "def gradient(W, X, T):\n    return ...\n\n\ncheck(gradient)"
CELLS = {
    "figure": "from mlpcore.explorers.delta_rule import Downhill\n\nDownhill()",
    "imports": "from mlpcore.exercises.delta_rule import check",
    "exercise": STUB,
    "scratch": "1 + 1",
}


def require_program(*names):
    """Return the path of the first of these programs that is installed. Without one, skip, or fail in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {names[0]} on PATH")
    return path


def write_lesson(path, sources_by_id):
    """Write a notebook whose cells count as executed, so that an export does not run them."""
    output = nbformat.v4.new_output("stream", text="stored output")
    cells = [nbformat.v4.new_markdown_cell("# A lesson", id="title")]
    for cell_id, source in sources_by_id.items():
        cells.append(nbformat.v4.new_code_cell(source, id=cell_id, execution_count=1, outputs=[output]))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=KERNEL_METADATA), path)
    return path


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    require_program("node")
    with serve_site(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture(scope="package")
def course_url(server):
    export_site(find_notebooks(SOURCE_DIRECTORY), server.directory / "course", is_live=True)
    return f"{server.url}/course"


@pytest.fixture(scope="package")
def publish_lesson(server, tmp_path_factory):
    """A function that publishes lesson.ipynb with the given cells, unless it has them, and returns the site's URL."""
    path = tmp_path_factory.mktemp("source") / "lesson.ipynb"
    published = {}

    def publish(sources_by_id=CELLS):
        if published.get("cells") != sources_by_id:
            export_site(
                {path.name: write_lesson(path, sources_by_id)}, server.directory / "a/b", is_live=True
            )
            published["cells"] = sources_by_id
        return f"{server.url}/a/b"

    return publish


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(playwright):
    require_program(CHROMIUM or "chromium")
    with start_chromium(playwright) as browser:
        yield browser


@pytest.fixture
def visit(browser, server):
    """A function that returns a new Visitor. At the end, none may have requested another host."""
    visitors = []

    def create_visitor(site_url, **options):
        visitors.append(Visitor(browser, site_url, **options))
        return visitors[-1]

    yield create_visitor
    server.is_online = True
    for visitor in visitors:
        visitor.context.close()
    assert [url for visitor in visitors for url in visitor.external_urls] == []
