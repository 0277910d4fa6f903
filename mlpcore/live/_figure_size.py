"""The page that `Explorer.save` writes: the figure or one panel, at a physical size and font size."""

import math
from numbers import Real

from ..plots import Page
from ..plots._extraction import (
    MARGIN_PX,
    Draw,
    PanelOutline,
    extract_panel,
    find_panels,
    find_text_faults,
    measure_legend,
    select_panel,
)
from ..plots.style import NORMAL

POINTS_PER_CM = 72 / 2.54
MAX_DEFAULT_HEIGHT_CM = 7  # What a Beamer frame leaves under its title.
SIZE_RANGE_PX = (130, 4000)  # of a layout; below this, axes have no plot area


def create_sized_page(
    draw: Draw,
    figure_size: tuple[int, int],
    panel_name: int | str | None,
    width_cm: float | None,
    height_cm: float | None,
    font_size: float | None,
) -> tuple[Page, float]:
    """Return the page, on which a pixel is a point, and its scale. The parameters are those of `Explorer.save`."""
    for name, value in (("width_cm", width_cm), ("height_cm", height_cm), ("font_size", font_size)):
        if value is not None and not (isinstance(value, Real) and 0 < value < math.inf):
            raise ValueError(f"{name} must be a positive number, not {value!r}.")
    panel = PanelOutline(None, (0, 0, *figure_size))
    if panel_name is not None:
        panel = select_panel(find_panels(draw, *figure_size), panel_name)
    margin = 0 if panel.index is None else 2 * MARGIN_PX
    own_width = panel.box[2] - panel.box[0] + margin
    own_height = panel.box[3] - panel.box[1] + margin + measure_legend(panel, own_width)

    if font_size:
        zoom = font_size / NORMAL
    elif width_cm:
        zoom = width_cm * POINTS_PER_CM / own_width
    else:
        zoom = height_cm * POINTS_PER_CM / own_height if height_cm else 1
    pixels_per_cm = POINTS_PER_CM / zoom
    width = width_cm * pixels_per_cm if width_cm else own_width
    heights = [height_cm * pixels_per_cm if height_cm else own_height]
    if width_cm and font_size and not height_cm:
        heights.insert(0, min(own_height, MAX_DEFAULT_HEIGHT_CM * pixels_per_cm))

    def lay_out(size: tuple[float, float]) -> tuple[Page, list[str]]:
        page = extract_panel(draw, figure_size, panel, size, zoom)
        return page, find_text_faults(page)

    # What the explorer itself shows, such as two labels at one point, is no fault of the new size.
    own_faults = lay_out((own_width, own_height))[1]
    low, high = SIZE_RANGE_PX
    for height in heights:
        if not (min(low, own_width) <= width <= high and min(low, own_height) <= height <= high):
            cause = "the size is out of proportion to the text"
            continue
        page, faults = lay_out((width, height))
        if len(faults) <= len(own_faults):
            return page, zoom
        cause = next((fault for fault in faults if fault not in own_faults), faults[0])
    raise ValueError(
        f"The {'figure' if panel_name is None else 'panel'} does not fit {width / pixels_per_cm:.1f} by "
        f"{height / pixels_per_cm:.1f} cm with {zoom * NORMAL:.3g} pt text: {cause}. At that font_size its own "
        f"layout is {own_width / pixels_per_cm:.1f} by {own_height / pixels_per_cm:.1f} cm. "
        "Change width_cm, height_cm or font_size, or leave out font_size to scale that layout."
    )
