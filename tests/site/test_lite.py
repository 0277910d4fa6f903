"""JupyterLite: lessons with no install cell, files, and saved work."""

import json

from playwright.sync_api import expect

from ..support.site_session import LIVE_CANVAS
from .conftest import CELLS
from .test_pages import download_work, move_slider, read_slider

SET_LAST_SOURCE = (
    "source => jupyterapp.shell.currentWidget.content.widgets.at(-1).model.sharedModel.setSource(source)"
)
TABLE_SOURCE = """from mlpcore.data import load_table
from pathlib import Path
Path("own.csv").write_bytes("größe;art\\n".encode("cp1252") + b"1,5;a\\n2,5;b\\n3,5;a\\n4,5;b\\n" * 5)
print("rows", len(load_table("own.csv", label="art").X))"""


def list_errors(notebook):
    outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
    return [
        output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"
    ]


def test_notebook_after_update_keeps_work_and_offers_new_version(visit, publish_lesson):
    visitor = visit(publish_lesson())
    page = visitor.open_notebook("lesson.ipynb")
    page.evaluate(SET_LAST_SOURCE, TABLE_SOURCE)
    visitor.execute_command("notebook:run-all-cells")
    assert list_errors(visitor.read_notebook()) == []
    expect(page.locator(".jp-OutputArea-output").last).to_contain_text("rows 20")
    rate = move_slider(visitor.find_explorer())
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")  # Autosave.
    assert "mlpcore /a/b/ notebooks" in page.evaluate(
        "indexedDB.databases().then(all => all.map(d => d.name))"
    )

    publish_lesson(CELLS | {"scratch": "'revised'"})
    visitor.open_notebook("lesson.ipynb")
    cells = visitor.read_notebook()["cells"]
    assert cells[-1]["source"] == TABLE_SOURCE
    assert "image/png" in cells[1]["outputs"][0]["data"]
    visitor.execute_command("notebook:run-all-cells")
    assert read_slider(visitor.find_explorer()) == rate
    page.get_by_role("button", name="Get it, and keep mine").click()
    expect(page.locator("#mlpcore-bar")).to_contain_text("This is the new version")
    assert visitor.read_notebook()["cells"][-1]["source"] == "'revised'"
    archive = download_work(page)
    (copy_name,) = [name for name in archive.namelist() if "lesson_mine_" in name]
    assert json.loads(archive.read(copy_name))["cells"][-1]["source"] == TABLE_SOURCE
    assert archive.read("notebooks/own.csv").startswith("größe".encode("cp1252"))


def test_course_lesson_in_jupyterlite_runs(visit, course_url, server):
    """The reading pages run every lesson, on the same kernel and wheels."""
    assert not (server.directory / "course/lite/repl").exists()
    visitor = visit(course_url)
    page = visitor.open_notebook("00_start_here.ipynb")
    visitor.execute_command("notebook:run-all-cells")
    assert list_errors(visitor.read_notebook()) == []
    visitor.find_explorer()
    assert page.locator(LIVE_CANVAS).count() > 0
