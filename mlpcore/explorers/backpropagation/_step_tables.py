"""The quantities of a worked update as one table for each layer, for large networks and narrow windows."""

from functools import partial

from ...plots import Panel, diagram
from ...plots.style import GREY, RULE, SMALL, subscript
from ._step_state import StepState, get_colour
from ._worked_example import Quantity

ROW_HEIGHT_PX = 16
LABEL_WIDTH_PX = 58
MAX_COLUMN_WIDTH_PX = 110


def draw_tables(panel: Panel, state: StepState) -> None:
    """Draw every layer's table or, in a narrow layout, the network and the table of the current layer."""
    net = state.net
    result = state.equation.result if state.equation else ("z", 1)
    if panel.is_narrow:
        l = result[1] if len(result) > 1 else len(net.weights)
        table_height = ROW_HEIGHT_PX * (8 + 2 * max(net.sizes[:-1])) + 28
        graph = diagram.Diagram(panel.inset(30, 0, 30, table_height), net, biases=False, radius=14)
        graph.wires(chosen=[(l - 1, result[2] - 1, result[3])] if len(result) == 4 and result[3] else [])
        labels = [[str(j + 1) for j in range(size)] for size in net.sizes]
        graph.units(labels, chosen=[(l, result[2] - 1)] if len(result) > 2 else [], size=SMALL)
        panel = panel.inset(top=panel.height - table_height)
        _draw_layer_table(panel.inset(top=26), state, l)
    else:
        tables = panel.inset(top=22).columns(*[size + 0.8 for size in net.sizes[1:]], gap=14)
        for l, table in enumerate(tables, start=1):
            _draw_layer_table(table, state, l)
    x = 2.0
    for i in range(1, net.sizes[0] + 1):
        text = f"x{subscript(i)} = {state.values['y', 0, i]:.4g}".replace("-", "−")
        x += 14 + panel.text((x, 10), text, size=SMALL, background=state.get_highlight(("y", 0, i)))
    loss = state.get_latest(("E",))
    if not panel.is_narrow and (text := state.format_quantity(loss)):
        highlight = state.get_highlight(loss)
        panel.text(
            (panel.width - 4, 10),
            f"{loss[0]} = {text}",
            get_colour(loss),
            SMALL,
            "right",
            background=highlight,
        )


def _draw_layer_table(panel: Panel, state: StepState, l: int) -> None:
    """Draw a column for each unit j of layer l, and a row for each of its quantities."""
    unit_count = state.net.sizes[l]
    column_width = min((panel.width - LABEL_WIDTH_PX) / unit_count, MAX_COLUMN_WIDTH_PX)
    right_edges = [LABEL_WIDTH_PX + column_width * (j + 1) for j in range(unit_count)]
    panel.text((0, 8), f"Layer {l}", size=SMALL, bold=True)
    for j, x in enumerate(right_edges, start=1):
        panel.text((x - 2, 8), f"unit {j}", GREY, SMALL, "right")
    panel.line([(0, ROW_HEIGHT_PX), (right_edges[-1], ROW_HEIGHT_PX)], RULE, 1)

    columns = range(state.net.sizes[l - 1] + 1)
    rows: list[tuple[str, str, tuple[int, ...]]] = [(f"w{subscript(i)}", "w", (i,)) for i in columns]
    rows += [("z", "z", ()), ("y", "y", ()), ("target t", "t", ()), ("∂E/∂y", "dy", ()), ("δ", "δ", ())]
    rows += [(f"∂E/∂w{subscript(i)}", "dw", (i,)) for i in columns]
    rows = [(label, kind, column) for label, kind, column in rows if (kind, l, 1, *column) in state.values]
    for row_index, (label, kind, column) in enumerate(rows, start=1):
        y = (row_index + 0.6) * ROW_HEIGHT_PX
        panel.text((0, y), label, get_colour((kind,)), SMALL)
        for j, x in enumerate(right_edges, start=1):
            _draw_cell(panel, state, (kind, l, j, *column), x - column_width, x, y)


def _draw_cell(
    panel: Panel, state: StepState, quantity: Quantity, left: float, right: float, y: float
) -> None:
    shown = state.get_latest(quantity)
    if highlight := state.get_highlight(shown):
        panel.rectangle((left + 1, y - 8), (right, y + 8), highlight)
    text = state.format_quantity(shown, digit_count=7 if right - left > 80 else 6)
    panel.text((right - 2, y), text or "·", get_colour(shown) if text else RULE, SMALL, "right")
    target = ("new w", *quantity[1:]) if quantity[0] == "w" else quantity
    if target in state.step_by_quantity:
        segment = [(left + 8, y), (right - 8, y)]
        panel.handle(
            segment[0], click=partial(state.select_quantity, target), along=segment, radius=8, ring=None
        )
