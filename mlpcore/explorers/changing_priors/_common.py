"""Colours and the error table that this lesson's explorers share."""

from collections.abc import Sequence

from ..._validation import Array
from ...plots import Panel, style

RAW_COLOUR = style.WINE
CORRECTED_COLOUR = style.GREEN
RETRAINED_COLOUR = style.SKY
ROW_HEIGHT = 26


def expand_prior(prior: float) -> tuple[float, float]:
    """Return the priors of classes 0 and 1, from that of class 1."""
    return 1 - prior, prior


def draw_error_table(
    panel: Panel, rows: Sequence[tuple[str, str, Array | None]], prior: float, digits: int = 1
) -> Panel:
    """Draw an error-rate bar for each (name, colour, per-class error rates), and return the panel below.

    Rates of None mean that training has not finished. A last row is added for the majority-class baseline.
    """
    majority_class = int(prior > 0.5)
    baseline_rates = (1, 0) if majority_class == 1 else (0, 1)
    table = [*rows, (f"always class {majority_class}", style.RULE, baseline_rates)]
    error_rates = [0 if rates is None else (1 - prior) * rates[0] + prior * rates[1] for _, _, rates in table]
    max_error_rate = max(*error_rates, 0.2)
    bar_left = 108
    max_bar_width = panel.width - bar_left - 190
    class_column_edges = (panel.width - 64, panel.width)

    panel.text((0, 9), "Error rate in use", bold=True)
    for x, name in zip(class_column_edges, ("class 0", "class 1")):
        panel.text((x, 9), name, style.GREY, style.SMALL, "right")
    for index, ((name, colour, class_rates), error_rate) in enumerate(zip(table, error_rates)):
        y = 35 + ROW_HEIGHT * index
        panel.text((0, y), name)
        if class_rates is None:
            panel.text((bar_left + 6, y), "training…", style.GREY)
            continue
        bar_right = bar_left + max_bar_width * error_rate / max_error_rate
        panel.rectangle((bar_left + 6, y - 9), (bar_right + 7, y + 9), colour)
        panel.text((bar_right + 12, y), f"{error_rate:.{digits}%}", bold=True)
        for x, class_rate in zip(class_column_edges, class_rates):
            panel.text((x, y), f"{class_rate:.0%}", style.GREY, align="right")
    return panel.inset(top=32 + ROW_HEIGHT * len(table))
