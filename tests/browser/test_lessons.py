"""Every lesson in JupyterLab and as a presentation. Both front ends display the same execution."""

import json

import nbformat
import pytest
from playwright.sync_api import expect

from mlpcore.course._manifest import NOTEBOOK_NAMES

from .presentation_page import WINDOW_SIZES, read_all_pages

LESSON_NAMES = [name for name in NOTEBOOK_NAMES if not name.startswith("teaching/")]
MIN_TEXT_SCALE = 0.6
MIN_FIGURE_WIDTH_FRACTION = 0.65
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
REPLAY_SETUP = """sources = {!r}
get_ipython().input_transformers_cleanup.append(lambda lines: sources[int(lines[0].split("_")[1])].splitlines(True))"""
REDIRECT_KERNEL_SOCKET = r"""kernelId => {
  window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
      super(String(url).replace(/(?<=\/api\/kernels\/)[\w-]+/, kernelId), protocols);
    }
  };
}"""


def create_replay_cell(cell, replay_sources):
    """Return a copy of `cell` that only displays the outputs it has now, by code added to `replay_sources`."""
    if cell["cell_type"] != "code":
        return nbformat.from_dict(cell)
    statements = []
    for output in cell["outputs"]:
        assert output["output_type"] != "error", output
        if output["output_type"] == "stream":
            statements.append(f"print({output['text']!r}, end='', flush=True)")
        else:
            statements.append(f"display({output['data']!r}, metadata={output['metadata']!r}, raw=True)")
    # The code stays for the page to show. The marker looks like an import, which the page omits.
    source = f"import replay_{len(replay_sources)}\n{cell['source']}"
    replay_sources.append("\n".join(statements))
    return nbformat.v4.new_code_cell(source, metadata=cell["metadata"])


def present_outputs(lab, cells):
    """Present executed `cells`, and connect the page to JupyterLab's kernel, which holds their widgets."""
    (kernel_id,) = lab.list_kernel_ids()
    replay_sources = []
    replay_cells = [create_replay_cell(cell, replay_sources) for cell in cells]
    setup_cell = nbformat.v4.new_code_cell(
        REPLAY_SETUP.format(replay_sources), metadata={"tags": ["hide-code"]}
    )
    name = lab.write_notebook(setup_cell, *replay_cells)
    lab.page.add_init_script(f"({REDIRECT_KERNEL_SOCKET})({kernel_id!r})")
    lab.page.goto(f"{lab.base_url}/voila/render/{name}")


def count_explorers(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return sum(WIDGET_MIME_TYPE in output.get("data", {}) for output in outputs)


def assert_explorers_live(page, explorer_count):
    expect(page.locator(".mlp-explorer")).to_have_count(explorer_count)
    visible_height = page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").bounding_box()["height"]
    for container in page.locator(".mlp-explorer").all():
        container.evaluate("container => container.scrollIntoView({block: 'center'})")
        container.locator("canvas[data-frame]").wait_for()
        assert round(container.bounding_box()["height"]) <= round(visible_height)
        assert container.locator("[role=alert]").text_content() == ""
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert page.locator("mjx-merror").count() == 0


def assert_pages_fit_window(page, size):
    states = read_all_pages(page, size)
    for state in states:
        assert state["clipped"] == state["errors"] == [], state
        assert state["scale"] >= MIN_TEXT_SCALE, state
        kinds = state["blockKinds"]
        assert kinds and kinds[-1] not in ("h2", "h3"), state  # A heading is followed by its text.
        assert "Run All Cells. Until" not in state["text"] and "Exercise 1." not in state["text"]
        assert "question" not in kinds[:-1], state  # What follows a question may answer it.
        assert not state["startsWithPrintedOutput"], state
    assert min(width for state in states for width in state["figureWidths"]) > MIN_FIGURE_WIDTH_FRACTION


@pytest.mark.parametrize("name", LESSON_NAMES)
def test_lesson_after_run_all_is_live_and_fits_both_front_ends(lab, name):
    page = lab.open_notebook(name)
    lab.run_all_cells()
    cells = json.loads(page.evaluate("jupyterapp.shell.currentWidget.content.model.toString()"))["cells"]
    explorer_count = count_explorers(cells)
    assert explorer_count > 0
    assert_explorers_live(page, explorer_count)

    present_outputs(lab, cells)
    shown_cells = [cell for cell in cells if "exercise" not in cell["metadata"].get("tags", ())]
    lab.wait_for_presentation(count_explorers(shown_cells))
    for size in WINDOW_SIZES:
        assert_pages_fit_window(page, size)
    assert lab.external_urls == []
