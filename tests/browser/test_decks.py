"""Every slide of every lecture deck, from one execution of the deck."""

import nbformat
import pytest

from mlpcore.course._manifest import NOTEBOOK_NAMES
from mlpcore.course._slides import get_slide_type
from mlpcore.live._cells import WIDGET_MIME_TYPE

from .presentation_page import WINDOW_SIZES, read_all_pages

DECK_NAMES = [name for name in NOTEBOOK_NAMES if name.startswith("teaching/lectures/")]
MIN_TEXT_SCALE = 0.8  # A slide that needs smaller text holds too much for the back of a hall.
MIN_FIGURE_WIDTH_FRACTION = 0.6


@pytest.mark.parametrize("name", DECK_NAMES)
def test_deck_slides_fit_both_window_sizes(lab, name):
    cells = nbformat.read(lab.directory / name, 4).cells
    page = lab.open_path(f"voila/render/{name}")
    html = page.request.get(page.url).text()  # The kernel is reused, so this runs nothing.
    lab.wait_for_presentation(explorer_count=html.count(f'"{WIDGET_MIME_TYPE}": {{'))
    assert page.locator(".mlp-errors li").all_text_contents() == []
    for size in WINDOW_SIZES:
        states = read_all_pages(page, size)
        assert len(states) == sum(get_slide_type(cell) in ("slide", "subslide") for cell in cells)
        faulty_states = [
            state
            for state in states
            if state["clipped"]
            or state["errors"]
            or not state["blockKinds"]
            or state["scale"] < MIN_TEXT_SCALE
            or min(state["figureWidths"], default=1) < MIN_FIGURE_WIDTH_FRACTION
        ]
        assert faulty_states == []
    assert lab.external_urls == []
