"""Reading pages: exercises, saved work, Stop, links, uploads and offline use."""

import json
import re
from urllib.parse import quote
from zipfile import ZipFile

import openpyxl
from playwright.sync_api import expect

from mlpcore.course._manifest import SOURCE_DIRECTORY
from mlpcore.course._site import export_site

from ..support.jupyter_session import SLIDER_HANDLE
from ..support.site_session import INSECURE_HOST, LIVE_CANVAS
from .conftest import CELLS, STUB

ANSWER = STUB.replace("...", "(X @ W.T - T).T @ X")


def get_cell(page, cell_id):
    return page.locator(f"[data-cell-id={cell_id}]")


def run_source(page, cell_id, source):
    """Type `source` into a cell, run it, and return the locator of its outputs."""
    get_cell(page, cell_id).locator("textarea").fill(source)
    page.keyboard.press("Shift+Enter")
    return get_cell(page, cell_id).locator(".outputs")


def move_slider(explorer):
    """Move the first slider one step, and return its readout."""
    with explorer.expect_frame():
        explorer.container.locator(SLIDER_HANDLE).first.press("ArrowRight")
    return read_slider(explorer)


def read_slider(explorer):
    return explorer.container.locator(".widget-readout").first.text_content()


def download_work(page):
    with page.expect_download() as download:
        page.get_by_text("Download all my work").dispatch_event("click")
    return ZipFile(download.value.path())


def test_page_after_stop_and_update_keeps_answers_and_explorer_state(visit, publish_lesson):
    visitor = visit(publish_lesson())
    page = visitor.open_page("lesson.html")
    opening_rate = read_slider(visitor.find_explorer())
    rate = move_slider(visitor.find_explorer())
    assert rate != opening_rate
    expect(run_source(page, "exercise", ANSWER)).to_contain_text("gradient: right.")
    expect(run_source(page, "scratch", "print('<b>'); 1 / 0")).to_contain_text("ZeroDivisionError")
    expect(get_cell(page, "scratch").locator(".stream")).to_have_text("<b>")

    run_source(page, "scratch", "while True: pass")
    page.get_by_role("button", name="Stop").click()
    expect(get_cell(page, "scratch")).to_contain_text("has not been run")
    visitor.run_all_cells()
    expect(get_cell(page, "exercise")).to_contain_text("gradient: right.")
    assert read_slider(visitor.find_explorer()) == rate

    publish_lesson({"figure": CELLS["figure"], "imports": CELLS["imports"], "exercise": f"# Revised\n{STUB}"})
    page.reload()
    expect(page.locator("#notices")).to_contain_text("newer version of code that you edited")
    expect(page.locator("#notices pre")).to_have_text("while True: pass")
    assert read_slider(visitor.find_explorer()) == rate
    expect(get_cell(page, "exercise").locator("textarea")).to_have_value(ANSWER)
    notebook = json.loads(download_work(page).read("pages/lesson.ipynb"))
    assert [cell["source"] for cell in notebook["cells"][-2:]] == [ANSWER, "while True: pass"]
    page.get_by_role("button", name="Get the new version").click()
    expect(get_cell(page, "exercise").locator("textarea")).to_have_value(f"# Revised\n{STUB}")
    assert get_cell(page, "exercise").locator(".revisions pre").text_content() == ANSWER
    assert visitor.script_errors == []


def test_link_in_iframe_reopens_settings_and_bad_link_is_explained(visit, publish_lesson):
    visitor = visit(publish_lesson())
    page = visitor.open_page("lesson.html")
    explorer = visitor.find_explorer()
    rate = move_slider(explorer)
    explorer.click_button("Copy link")
    text_box = explorer.container.get_by_label("Copied text")
    expect(text_box).to_be_visible()
    link = text_box.input_value()

    visitor.open_page("site-files.json")
    page.set_content(f'<iframe src="{link}" width="940" height="600"></iframe>')
    frame = page.frame_locator("iframe")
    frame.locator(LIVE_CANVAS).wait_for()
    expect(frame.locator(".widget-readout").first).to_have_text(rate)

    settings = {"explorer": "workbench.Playground", "hide": [], "steps": 0, "changes": []}
    visitor.open_page("explorer.html#" + quote(json.dumps(settings | {"values": {"data": "<b>/a.csv"}})))
    expect(page.locator(".outputs .error")).to_contain_text("This link cannot be opened.")


def test_playground_offline_reads_workbook_and_keeps_it_out_of_links(visit, publish_lesson, server, tmp_path):
    visitor = visit(publish_lesson(), can_cache=True)
    server.requested_paths.clear()
    page = visitor.open_page("playground.html")
    explorer = visitor.find_explorer()
    assert explorer.container.bounding_box()["width"] > 1200
    expect(page.locator("#offline-status")).to_have_text("The course is saved for offline use.")
    startup_paths = server.requested_paths[: server.requested_paths.index("/a/b/site-files.json")]
    assert [path for path in startup_paths if "openpyxl" in path or "mnist" in path or "/lite/" in path] == []

    server.is_online = False
    workbook = openpyxl.Workbook()
    for row in [
        ("wing", "bill", "species"),
        *((i % 7, i % 11, ("gull", "tern")[i % 7 > 3]) for i in range(60)),
    ]:
        workbook.active.append(row)
    workbook.save(tmp_path / "birds.xlsx")
    explorer.container.locator("input[type=file]").first.set_input_files(tmp_path / "birds.xlsx")
    expect(explorer.container.locator("figcaption")).to_contain_text("gull")
    explorer.click_button("Copy link")
    expect(explorer.container.get_by_role("alert")).to_contain_text("cannot carry your own data")
    page.reload()
    expect(page.locator("figcaption")).to_contain_text("gull")
    assert download_work(page).read("pages/uploads/birds.xlsx") == (tmp_path / "birds.xlsx").read_bytes()

    visitor.open_notebook("lesson.ipynb")
    visitor.execute_command("notebook:run-all-cells")
    page.locator(LIVE_CANVAS).wait_for()


def test_page_on_insecure_host_runs_and_explains_limits(visit, publish_lesson):
    visitor = visit(publish_lesson().replace("127.0.0.1", INSECURE_HOST))
    page = visitor.open_page("lesson.html")
    expect(page.locator("#offline-status")).to_contain_text("needs HTTPS or localhost")
    assert page.locator(LIVE_CANVAS).count() == 1
    outputs = run_source(page, "scratch", "from mlpcore.data import mnist\nmnist().X.shape")
    expect(outputs).to_have_text("(5000, 784)")
    assert visitor.external_urls == []
    expect(run_source(page, "scratch", "import matplotlib")).to_contain_text("With an internet connection")
    assert any("/pyodide/" in url and "matplotlib" in url for url in visitor.external_urls)
    visitor.external_urls.clear()
    visitor.open_page("lite/tree/index.html")
    expect(page.locator("#mlpcore-bar")).to_contain_text("needs HTTPS or localhost")


def test_site_without_answers_ships_none_and_lesson_runs(visit, server):
    name = "04_delta_rule.ipynb"
    directory = server.directory / "no-answers"
    export_site({name: SOURCE_DIRECTORY / name}, directory, is_live=True, has_answers=False)
    for path in (directory / "04_delta_rule.html", directory / "lite/files" / name):
        assert (
            re.findall("<summary>Solution|Not quite|mlpcore_answers", path.read_text(encoding="utf-8")) == []
        )
    archives = [ZipFile(path) for path in directory.glob("pyodide/*/mlpcore*")]
    paths = [path for archive in archives for path in archive.namelist()]
    assert "mlpcore/exercises/delta_rule.pyc" in paths
    assert [path for path in paths if re.search(r"course/|exercises/[a-z]\w*\.py$", path)] == []
    visitor = visit(f"{server.url}/no-answers")
    page = visitor.open_page("04_delta_rule.html")
    visitor.run_all_cells()
    assert page.locator(".outputs .error").all_text_contents() == []
    assert "def " not in "".join(page.locator(".outputs .html").all_text_contents())
