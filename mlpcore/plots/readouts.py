"""Display numbers: bar charts, tables, formatted sums and the footer."""

from collections.abc import Iterable, Sequence

from .._network import Network
from . import style
from ._colours import Colour
from ._panel import Panel
from ._text_layout import measure_text, wrap_text

BAR_ROW_HEIGHT_PX = 21


def bars(
    panel: Panel, entries: Sequence[tuple[str, float, Colour]], most: float, form: str = "{:.1%}"
) -> Panel:
    """Draw labelled horizontal bars.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    entries : sequence of (label, value, colour)
        One bar for each entry.
    most : float
        The value at which a bar has its full length.
    form : str
        The `str.format` template for the values.

    Returns
    -------
    Panel
        The pixel panel below the bars.
    """
    pixel_panel = panel.inset()
    start = max(measure_text(label, style.NORMAL) for label, _, _ in entries) + 10
    value_width = max(measure_text(form.format(value), style.NORMAL, bold=True) for _, value, _ in entries)
    max_length = panel.width - start - max(62, 8 + value_width)
    for index, (label, value, colour) in enumerate(entries):
        y = 10 + BAR_ROW_HEIGHT_PX * index
        end = start + max_length * min(value / (most or 1), 1)
        pixel_panel.text((0, y), label)
        pixel_panel.rectangle((start, y - 7), (end + 1, y + 7), colour)
        pixel_panel.text((end + 6, y), form.format(value), bold=True)
    return panel.inset(top=BAR_ROW_HEIGHT_PX * len(entries) + 8)


def table(
    panel: Panel,
    rows: Sequence[Sequence[str]],
    colours: Sequence[Colour] = (),
    pitch: float = 24,
    places: Sequence[float] = (),
) -> Panel:
    """Draw a table with right-aligned columns.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    rows : sequence of sequence of str
        The header row, then the body rows.
    colours : sequence of colour, optional
        The text colour of each body row.
    pitch : float
        The row height in pixels.
    places : sequence of float, optional
        The right edge of each column, in pixels. The default is even spacing.

    Returns
    -------
    Panel
        The pixel panel below the table.
    """
    pixel_panel = panel.inset()
    column_count = len(rows[0])
    right_edges = places or [(index + 0.85) * panel.width / column_count for index in range(column_count)]
    body_colours = colours or [style.INK] * len(rows)
    for index, (row, colour) in enumerate(zip(rows, [style.GREY, *body_colours])):
        for x, cell in zip(right_edges, row):
            pixel_panel.text((x, (index + 0.5) * pitch), cell, colour, align="right")
    pixel_panel.line([(0, pitch), (right_edges[-1], pitch)], style.RULE, 1)
    return panel.inset(top=min(len(rows) * pitch + 8, panel.height - 1))


def marked_table(
    panel: Panel,
    rows: Sequence[Sequence[str]],
    wrong: Iterable[bool],
    pitch: float,
    places: Sequence[float] = (),
) -> Panel:
    """Draw a table in which each body row ends in ✓, or is red and ends in ✗.

    Parameters
    ----------
    panel, rows, pitch, places
        As for `table`. `places` includes the column of marks.
    wrong : iterable of bool
        True for each body row that gets ✗.

    Returns
    -------
    Panel
        The pixel panel below the table.
    """
    marks = ["✗" if is_wrong else "✓" for is_wrong in wrong]
    colours = [style.RED if mark == "✗" else style.INK for mark in marks]
    return table(panel, [[*row, mark] for row, mark in zip(rows, ["", *marks])], colours, pitch, places)


def weighted_sum(weights: Iterable[float], names: Iterable[str], form: str = ".2f") -> str:
    """Format a unit's weighted sum.

    Parameters
    ----------
    weights : iterable of float
        The bias, then one weight for each input.
    names : iterable of str
        The names of the inputs.
    form : str
        The format specification for the numbers.

    Returns
    -------
    str
        For example, "0.50 − 1.20 x₁ + 0.30 x₂".
    """
    bias, *input_weights = weights
    terms = [f"{bias:z{form}}".replace("-", "−")]
    for weight, name in zip(input_weights, names):
        signed_weight = f"{weight:+z{form}}".replace("-", "−")
        terms.append(f"{signed_weight[0]} {signed_weight[1:]} {name}")
    return " ".join(terms)


def describe_network(net: Network) -> str:
    """Describe a network's architecture.

    Parameters
    ----------
    net : Network

    Returns
    -------
    str
        For example, "2-8-1 network, tanh hidden units, sigmoid output".
    """
    sizes = "-".join(map(str, net.sizes))
    hidden = f"{net.hidden} hidden units, " if len(net.weights) > 1 else ""
    noun = "outputs" if net.sizes[-1] > 1 else "output"
    return f"{sizes} network, {hidden}{net.output} {noun}"


def footer(page: Panel, *facts: str) -> Panel:
    """Draw small text along the bottom, on as many lines as it needs.

    Parameters
    ----------
    page : Panel
        Where to draw.
    *facts : str
        The items to list, such as the activation, the loss and the update rule.

    Returns
    -------
    Panel
        The pixel panel above the footer.
    """
    lines: list[str] = []
    for fact in facts:
        if lines and measure_text(f"{lines[-1]}  ·  {fact}", style.SMALL) <= page.width:
            lines[-1] += f"  ·  {fact}"
        else:
            lines += wrap_text(fact, style.SMALL, page.width)
    for index, line in enumerate(reversed(lines)):
        page.inset().text((0, page.height - 8 - 17 * index), line, style.GREY, style.SMALL)
    return page.inset(bottom=5 + 17 * max(len(lines), 1))
