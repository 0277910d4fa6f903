"""One panel of a figure, laid out again at another size and copied to a page of its own.

A figure's panels are the parts into which `columns` and `rows` divide it, or else its axes and headings. To extract
one, the figure is drawn with that part resized and moved far to the right, and only what is drawn there is kept.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from typing import Any

import numpy as np

from ._colours import Colour, convert_to_hex
from ._page import Box, ImageRecord, MarkerRecord, Page, PathRecord, Record, TextRecord
from ._panel import Panel

OFFSET_PX = 20_000  # of the moved panel
MARGIN_PX = 8
MAX_LABEL_LENGTH = 6  # A text this short, such as a tick label, does not name a panel.
MAX_LOST_FRACTION = 0.25  # of the texts over a part that may belong to something else

Draw = Callable[[Page], None]


@dataclass
class PanelOutline:
    """A part of a figure. `index` counts the parts in the order of drawing; None is the whole figure."""

    index: int | None
    box: Box
    title: str = ""
    legend: Sequence[Any] = ()  # the entries that it shares with other panels


class TracedPage(Page):
    """A page that records how it is divided, and gives the part `moved_index` the box `moved_box`."""

    def __init__(
        self, width: int, height: int, moved_index: int | None = None, moved_box: Box | None = None
    ) -> None:
        super().__init__(width, height)
        self.divisions: list[list[PanelOutline]] = []
        self.plots: list[PanelOutline] = []
        self.legends: list[tuple[Box, list[Any]]] = []
        self._indices = count()
        self._moved_boxes = {moved_index: moved_box}

    def arrange_parts(self, boxes: list[Box]) -> list[Box]:
        self.divisions.append([PanelOutline(next(self._indices), box) for box in boxes])
        return [self._moved_boxes.get(part.index) or part.box for part in self.divisions[-1]]

    def arrange_plot(self, box: Box, title: str) -> Box:
        self.plots.append(PanelOutline(next(self._indices), box, title))
        return self._moved_boxes.get(self.plots[-1].index) or box

    def note_legend(self, box: Box, entries: list[Any]) -> None:
        self.legends.append((box, entries))

    def find_texts(self, box: Box) -> list[str]:
        return [text for text, text_box in self.texts if _contains(box, text_box)]

    def find_moved_records(self) -> list[Record]:
        points = self.get_points()
        return [record for record in self.records if _is_moved(record, points)]


def _contains(outer: Box, inner: Box) -> bool:
    return all(outer[i] <= inner[i] + 1 and inner[i + 2] <= outer[i + 2] + 1 for i in (0, 1))


def _compute_area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def find_panels(draw: Draw, width: int, height: int) -> list[PanelOutline]:
    """Return the figure's panels, from left to right and from top to bottom within each division."""
    page = TracedPage(width, height)
    draw(page)

    def draw_moved(part: PanelOutline) -> TracedPage:
        left, top, right, bottom = part.box
        moved_page = TracedPage(width, height, part.index, (left + OFFSET_PX, top, right + OFFSET_PX, bottom))
        draw(moved_page)
        return moved_page

    def is_separable(part: PanelOutline) -> bool:
        return len(draw_moved(part).find_texts(part.box)) <= MAX_LOST_FRACTION * len(
            page.find_texts(part.box)
        )

    def find_plots(box: Box) -> list[PanelOutline]:
        return [plot for plot in page.plots if _contains(box, plot.box)]

    def divide(region: PanelOutline, divisions: list[list[PanelOutline]]) -> list[PanelOutline]:
        for position, parts in enumerate(divisions):
            # A part is divided again only if it is several plots with no common title.
            plot_counts = [len(find_plots(part.box)) for part in parts]
            is_group = np.count_nonzero(plot_counts) > 1 and sum(plot_counts) == len(find_plots(region.box))
            if (
                (region.index is None or is_group)
                and all(_contains(region.box, part.box) for part in parts)
                and sum(_compute_area(part.box) for part in parts) > _compute_area(region.box) / 2
                and all(map(is_separable, parts))
            ):
                return [panel for part in parts for panel in divide(part, divisions[position + 1 :])]
        return [region]

    whole = PanelOutline(None, (0, 0, width, height))
    panels = divide(whole, page.divisions)
    if panels == [whole]:  # It is laid out with `inset`, so its panels are its outermost plots.
        plots: list[PanelOutline] = []
        for plot in page.plots:
            if not any(_contains(other.box, plot.box) for other in plots) and is_separable(plot):
                plots.append(plot)
        panels = plots if len(plots) > 1 else panels
    bold_texts = {record.text for record in page.records if isinstance(record, TextRecord) and record.is_bold}
    for panel in panels:
        titles = [plot.title for plot in find_plots(panel.box) if plot.title]
        texts = page.find_texts(panel.box)
        titles += [text for text in texts if text in bold_texts and len(text) > MAX_LABEL_LENGTH]
        titles += sorted((text for text in texts if len(text) > MAX_LABEL_LENGTH), key=len, reverse=True)
        panel.title = titles[0] if titles else "untitled" if texts else ""
        if panel is not whole:
            panel.legend = _find_shared_legend(draw_moved(panel), panel.box)
    return [panel for panel in panels if panel.title] or [whole]


def _find_shared_legend(page: TracedPage, box: Box) -> list[Any]:
    """Return the entries that the moved panel uses, from legends that span its original `box` and more."""
    records = page.find_moved_records()

    def is_used(colour: Colour, symbol: str) -> bool:
        if symbol == "■":  # It may stand for the colours of an image.
            return any(isinstance(record, ImageRecord) for record in records) or is_used(colour, "fill")
        kind = PathRecord if symbol in ("-", "--", "fill") else MarkerRecord
        name = "stroke" if symbol in ("-", "--", "○") else "fill"
        colours = {str(getattr(record, name))[:7] for record in records if isinstance(record, kind)}
        return str(convert_to_hex(colour))[:7] in colours

    entries = []
    for (left, _, right, _), legend in page.legends:
        used_entries = [entry for entry in legend if is_used(*entry[1:])]
        is_shared = left <= box[0] and box[2] <= right and right - left > box[2] - box[0] + 1
        if is_shared and len(used_entries) > len(legend) / 2:  # Fewer matches are a coincidence of colours.
            entries += used_entries
    return entries


def measure_legend(panel: PanelOutline, width: float) -> float:
    """Return the height of the panel's shared legend, on a page that is `width` pixels wide."""
    area = Panel(Page(), (MARGIN_PX, 0, width - MARGIN_PX, OFFSET_PX))
    return area.key(panel.legend).box[1] if panel.legend else 0


def select_panel(panels: list[PanelOutline], name: int | str) -> PanelOutline:
    """Return the panel whose number, counted from 1, is `name`, or whose title contains it."""
    if isinstance(name, str):
        matches = [panel for panel in panels if name.casefold() == panel.title.casefold()]
        matches = matches or [panel for panel in panels if name.casefold() in panel.title.casefold()]
    else:
        matches = [panel for number, panel in enumerate(panels, 1) if number == name]
    if len(matches) != 1:
        listing = "".join(f"\n  {number}: {panel.title}" for number, panel in enumerate(panels, 1))
        raise ValueError(
            f"panel={name!r} matches {len(matches)} panels. Pass one panel's number or part of its title:{listing}"
        )
    return matches[0]


def extract_panel(
    draw: Draw, figure_size: tuple[int, int], panel: PanelOutline, size: tuple[float, float], zoom: float
) -> Page:
    """Return a page of `panel` alone, laid out in `size` pixels with its margins, and then scaled by `zoom`."""
    width, height = size
    if panel.index is None:
        source = TracedPage(round(width), round(height))
        draw(source)
        return _copy_region(source, source.records, (0, 0, width, height), zoom)
    left, right = OFFSET_PX + MARGIN_PX, OFFSET_PX + width - MARGIN_PX
    bottom = height - MARGIN_PX - measure_legend(panel, width)
    source = TracedPage(*figure_size, panel.index, (left, MARGIN_PX, right, bottom))
    draw(source)
    Panel(source, (left, bottom + 4, right, height)).key(panel.legend)
    return _copy_region(source, source.find_moved_records(), (OFFSET_PX, 0, OFFSET_PX + width, height), zoom)


def _is_moved(record: Record, points: Any) -> bool:
    threshold = OFFSET_PX / 2
    if isinstance(record, TextRecord):
        return record.x > threshold
    if isinstance(record, ImageRecord):
        return record.box[0] > threshold
    if record.clip:
        return record.clip[0] > threshold
    xs = points[record.start : record.start + record.point_count, 0]
    # A path that joins this panel to another is dropped.
    return bool((xs > threshold).any() and (isinstance(record, MarkerRecord) or not (xs < threshold).any()))


def _copy_region(source: Page, records: Iterable[Record], region: Box, zoom: float) -> Page:
    left, top, right, bottom = region
    page = Page(zoom * (right - left), zoom * (bottom - top))  # type: ignore[arg-type]
    points = source.get_points().astype(float)
    moved_points = (points - (left, top)) * zoom
    for start, length in source.outlines.values():  # A marker's outline is relative to its centre and size.
        moved_points[start : start + length] = points[start : start + length]
    page._store_points(moved_points)
    page._pixels += source.get_pixels()
    page.outlines = source.outlines

    def move_box(box: Any) -> Any:
        return box and tuple((np.subtract(box, (left, top, left, top)) * zoom).tolist())

    for record in records:
        changes: dict[str, Any] = {"clip": move_box(record.clip)}
        changes |= {
            name: zoom * getattr(record, name) for name in ("width", "size") if name in record._fields
        }
        if isinstance(record, TextRecord):
            changes |= {"x": zoom * (record.x - left), "y": zoom * (record.y - top)}
        elif isinstance(record, ImageRecord):
            changes["box"] = move_box(record.box)
        elif isinstance(record, PathRecord):
            changes["dashes"] = tuple(zoom * length for length in record.dashes)
        page.records.append(record._replace(**changes))
    page.texts = [(text, move_box(box)) for text, box in source.texts if left == 0 or box[0] > OFFSET_PX / 2]
    return page


def find_text_faults(page: Page) -> list[str]:
    """Describe each text on `page` that is truncated, crosses its edge, or overlaps another."""
    faults = [
        f"{text!r} is cut off"
        for text, box in page.texts
        if (text.endswith("…") and len(text) > 1) or not _contains((0, 0, page.width, page.height), box)
    ]
    for (text, box), (other_text, other) in combinations(page.texts, 2):
        if all(min(box[i + 2], other[i + 2]) > max(box[i], other[i]) for i in (0, 1)):
            faults.append(f"{text!r} overlaps {other_text!r}")
    return faults
