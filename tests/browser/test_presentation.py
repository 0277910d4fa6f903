"""`mlpcore present`, in a browser: navigation, reloads and errors."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from ..support.example_deck import create_deck
from ..support.jupyter_session import SLIDER_HANDLE
from .presentation_page import WINDOW_SIZES, read_all_pages, read_page, wait_for_layout

EXPLORER_SOURCE = "from mlpcore.explorers.hidden_units import HiddenUnits\nHiddenUnits()"


def test_page_down_on_focused_slider_changes_page(lab):
    name = lab.write_notebook(
        nbformat.v4.new_markdown_cell("# Title\n\nA question."),
        EXPLORER_SOURCE,
        nbformat.v4.new_markdown_cell("\n\n".join(["A paragraph."] * 30)),
        nbformat.v4.new_markdown_cell("## Next section\n\nIts text."),
    )
    page = lab.open_presentation(name)
    page.keyboard.press("PageDown")
    slider = lab.find_explorer("HiddenUnits").get_control("units")
    slider.locator(SLIDER_HANDLE).focus()
    page.keyboard.press("PageDown")
    assert read_page(page)["pageNumber"] == 3
    assert slider.locator(".widget-readout").text_content() == "8"
    page.keyboard.press("Shift+PageDown")
    assert read_page(page)["text"].strip().startswith("Next section")
    assert read_page(page)["pageNumber"] > 4


def test_lesson_pages_show_discussed_code_and_omit_empty_sections(lab):
    name = lab.write_notebook(
        nbformat.v4.new_markdown_cell("## Code\n\nHere it is in full."),
        "import math\n\ndef double(x):\n    return 2 * x",
        "[double(x) for x in (1, 2)]",
        nbformat.v4.new_markdown_cell("## Exercises"),
        nbformat.v4.new_markdown_cell("A task.", metadata={"tags": ["exercise"]}),
        nbformat.v4.new_markdown_cell("## Figure"),
        EXPLORER_SOURCE,
    )
    code_page, figure_page = read_all_pages(lab.open_presentation(name), WINDOW_SIZES[0])
    assert code_page["blockKinds"] == ["h2", "p", "source", "source", "outputs"]
    assert "def double" in code_page["text"] and "import" not in code_page["text"]
    assert figure_page["blockKinds"] == ["h2", "figure"]


def write_deck(lab):
    return lab.write_notebook(*create_deck().cells)


def test_deck_keys_reveal_fragments_and_reload_keeps_position(lab):
    page = lab.open_presentation(write_deck(lab))
    page.keyboard.press("PageDown")
    assert read_page(page)["text"] == "Derivation"
    page.keyboard.press("PageDown")
    assert page.url.endswith("#2.1")
    page.reload()
    page.locator(".mlp-view canvas[data-frame]").wait_for(state="attached")
    wait_for_layout(page)
    text = read_page(page)["text"]
    assert "First step" in text and "Second step" not in text and "Speaker note" not in text
    for key in ("PageDown", "PageDown", "PageUp"):
        page.keyboard.press(key)
    assert page.url.endswith("#2.2")

    page.keyboard.type("4")
    page.keyboard.press("Enter")
    assert read_page(page)["text"].split() == ["print(answer)", "42"]
    page.keyboard.press("c")
    page.get_by_role("button", name="Explorer").click()
    state = read_page(page)
    assert state["pageNumber"] == 3 and state["figureWidths"][0] > 0.7 and "HiddenUnits" not in state["text"]
    assert lab.external_urls == []


def test_deck_that_is_too_tall_is_scaled_to_fit_with_any_option_open(lab):
    page = lab.open_presentation(write_deck(lab))
    for size in WINDOW_SIZES:
        states = read_all_pages(page, size)
        assert [state["clipped"] for state in states] == [[]] * 5
        assert [state["scale"] < 1 for state in states] == [False] * 4 + [True]


def test_notes_window_follows_and_turns_slides_after_reload(lab):
    page = lab.open_presentation(write_deck(lab))
    with page.expect_popup() as popup:
        page.keyboard.press("n")
    notes = popup.value
    expect(notes.locator("header b")).to_contain_text("1 / 5")
    notes.keyboard.press("PageDown")
    expect(notes.locator("body > article")).to_contain_text("Speaker note")
    assert read_page(page)["pageNumber"] == 2
    page.reload()
    page.locator(".mlp-navigation").wait_for()
    page.keyboard.press("End")
    expect(notes.locator("header b")).to_contain_text("5 / 5")


def test_printed_deck_has_one_page_for_each_slide_and_shows_fragments(lab):
    page = lab.open_presentation(write_deck(lab))
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 5
    page.emulate_media(media="print")
    expect(page.get_by_text("Second step")).to_be_visible()
    expect(page.locator(".mlp-view canvas")).to_be_visible()
    expect(page.get_by_text("Speaker note")).to_be_hidden()


def edit_notebook(lab, name, edit):
    notebook = nbformat.read(lab.directory / name, 4)
    edit(notebook.cells)
    nbformat.write(notebook, lab.directory / name)


def wait_for_text(page, text):
    page.wait_for_function(
        "text => document.querySelector('#rendered_cells')?.textContent.includes(text)", arg=text
    )


def wait_for_output(page, text):
    page.locator(".outputs pre", has_text=text).first.wait_for(state="attached")


def test_reload_reuses_kernel_and_keeps_explorer_state(lab):
    name = lab.write_notebook(EXPLORER_SOURCE)
    page = lab.open_presentation(name)
    kernel_ids = lab.list_kernel_ids()
    assert len(kernel_ids) == 1
    for expected_units in ("9", "10", "11"):
        explorer = lab.find_explorer("HiddenUnits")
        explorer.get_control("units").locator(SLIDER_HANDLE).focus()
        with explorer.expect_frame():
            page.keyboard.press("ArrowRight")
        assert explorer.get_control("units").locator(".widget-readout").text_content() == expected_units
        page.reload()
        assert lab.list_kernel_ids() == kernel_ids
    edit_notebook(lab, name, lambda cells: cells.append(nbformat.v4.new_markdown_cell("New paragraph")))
    page.reload()
    wait_for_text(page, "New paragraph")
    assert lab.list_kernel_ids() == kernel_ids


def test_reload_replaces_outdated_or_missing_kernel(lab):
    (lab.directory / "value.txt").write_text("first")
    name = lab.write_notebook("stale = 1", "print(open('value.txt').read(), 'stale' in dir())")
    page = lab.open_path(f"voila/render/{name}")
    wait_for_output(page, "first True")
    edit_notebook(lab, name, lambda cells: cells.pop(0))
    page.reload()
    wait_for_output(page, "first False")
    (lab.directory / "value.txt").write_text("second")
    page.reload()
    wait_for_output(page, "second False")
    (kernel_id,) = lab.list_kernel_ids()
    lab.shut_down_kernel(kernel_id)
    page.reload()
    wait_for_output(page, "second False")
    assert len(lab.list_kernel_ids()) == 1


def test_reload_during_execution_starts_no_second_kernel(lab):
    name = lab.write_notebook(
        "import os, time\nwhile not os.path.exists('resume'): time.sleep(0.1)", "print(6 * 7)"
    )
    page = lab.open_path("api")
    page.goto(f"{lab.base_url}/voila/render/{name}?token={lab.token}", wait_until="commit")
    kernel_ids = lab.list_kernel_ids()
    for _ in range(2):
        page.reload(wait_until="commit")
    assert len(kernel_ids) == 1 and lab.list_kernel_ids() == kernel_ids
    (lab.directory / "resume").touch()
    wait_for_output(page, "42")


def test_next_presentation_shuts_down_kernel_of_closed_one_only(lab):
    names = [lab.write_notebook(EXPLORER_SOURCE) for _ in range(3)]
    first_page = lab.open_presentation(names[0])
    (first_id,) = lab.list_kernel_ids()
    second_page = first_page.context.new_page()
    second_page.goto(f"{lab.base_url}/voila/render/{names[1]}")
    second_page.locator(".mlp-view canvas[data-frame]").wait_for(state="attached")
    (second_id,) = lab.list_kernel_ids() - {first_id}
    second_page.goto(f"{lab.base_url}/voila/render/{names[2]}")
    kernel_ids = lab.list_kernel_ids()
    assert len(kernel_ids) == 2 and first_id in kernel_ids and second_id not in kernel_ids


@pytest.mark.parametrize(
    ("source", "expected_cause"),
    [("raise ValueError('<b>bad</b>')", "raised ValueError: <b>bad</b>"), ("def f(:", "raised SyntaxError")],
)
def test_error_in_hidden_exercise_is_reported_and_later_cells_run(lab, source, expected_cause):
    name = lab.write_notebook(source, "print(6 * 7)")
    edit_notebook(lab, name, lambda cells: cells[0].metadata.update(tags=["exercise"]))
    page = lab.open_path(f"voila/render/{name}")
    page.get_by_text("42", exact=True).wait_for()
    page.locator(".mlp-navigation summary").click()
    message = page.locator(".mlp-errors li").inner_text()
    assert message.startswith("cell 1 ") and expected_cause in message


def test_kernel_death_is_reported_and_later_text_is_shown(lab):
    name = lab.write_notebook("import os; os._exit(1)", "print(1)")
    edit_notebook(lab, name, lambda cells: cells.append(nbformat.v4.new_markdown_cell("Last paragraph")))
    page = lab.open_path(f"voila/render/{name}")
    wait_for_text(page, "Last paragraph")
    assert "stopped the kernel" in page.locator(".mlp-errors li").text_content()
