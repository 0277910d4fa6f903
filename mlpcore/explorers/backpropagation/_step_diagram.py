"""The quantities of a worked update on a network diagram, for two layers of at most two units."""

from collections import defaultdict
from functools import partial

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...plots import Panel, measure_text
from ...plots.style import BLUE, CHOSEN, FAINT, GREY, ORANGE, RULE, SMALL, WHITE, subscript
from ._step_state import RESULT_HIGHLIGHT, StepState, get_colour
from ._worked_example import Quantity, WeightIndex, format_symbol, list_weight_indices

# The geometry, in pixels.
LAYER_X_RANGES = ((0, 80), (310, 478), (712, 882))
CENTRES_Y_BY_UNIT_COUNT = {1: (136,), 2: (70, 202)}
INPUT_HALF_HEIGHT = 16
UNIT_HALF_HEIGHT = 47
WEIGHT_FONT_SIZE = 14
WEIGHT_LINE_HEIGHT = 17


def fits_diagram(net: Network) -> bool:
    """Return whether the diagram has room for every quantity of `net`."""
    return len(net.sizes) == len(LAYER_X_RANGES) and max(net.sizes) in CENTRES_Y_BY_UNIT_COUNT


def draw_diagram(panel: Panel, state: StepState) -> None:
    """Draw the network with every known quantity."""
    _draw_connections(panel, state)
    outlines = []
    for l, (left, right) in enumerate(LAYER_X_RANGES):
        dy = UNIT_HALF_HEIGHT if l else INPUT_HALF_HEIGHT
        for j, y in enumerate(CENTRES_Y_BY_UNIT_COUNT[state.net.sizes[l]], start=1):
            outlines.append(
                [(left, y - dy), (right, y - dy), (right, y + dy), (left, y + dy), (left, y - dy)]
            )
            if l:
                _draw_unit(panel, state, l, j, y)
            else:
                text = f"x{subscript(j)} = {state.values['y', 0, j]:.3g}".replace("-", "−")
                size = WEIGHT_FONT_SIZE if len(text) < 10 else SMALL
                panel.text(
                    (40, y), text, size=size, align="centre", background=state.get_highlight(("y", 0, j))
                )
    _draw_loss(panel, state)
    panel.lines(np.array(outlines), GREY, 1.5)


def _compute_connection(net: Network, l: int, j: int, i: int) -> Array:
    """Compute the source and destination points of the connection that carries weight (l, j, i)."""
    source_x = LAYER_X_RANGES[l - 1][1]
    source_ys = CENTRES_Y_BY_UNIT_COUNT[net.sizes[l - 1]]
    unit_y = CENTRES_Y_BY_UNIT_COUNT[net.sizes[l]][j - 1]
    if i == 0:
        # Each unit has its own constant input, so that no bias connection crosses another connection.
        source = (source_x + 36, min(unit_y, *source_ys) - 57 if j == 1 else unit_y + 57)
    else:
        source = (source_x, source_ys[i - 1])
    return np.array([source, (LAYER_X_RANGES[l][0], unit_y)], float)


def _choose_label_fraction(net: Network, l: int, j: int, i: int) -> float:
    """Choose how far along its connection a label lies, away from the point where connections cross."""
    if i == 0:
        return 0.33
    is_uncrossed = net.sizes[l - 1] == 1 or (i == j and net.sizes[l] == 2)
    return 0.65 if is_uncrossed else 0.3


def _draw_unit(panel: Panel, state: StepState, l: int, j: int, centre_y: float) -> None:
    left, right = LAYER_X_RANGES[l]
    kinds = [kind for kind in ("z", "y", "dy", "δ") if (kind, l, j) in state.values]
    for row_index, kind in enumerate(kinds):
        quantity = state.get_latest((kind, l, j))
        y = centre_y + ((2 * row_index + 1) / len(kinds) - 1) * UNIT_HALF_HEIGHT
        if highlight := state.get_highlight(quantity):
            panel.rectangle((left + 1.5, y - 10.5), (right - 1.5, y + 10.5), highlight)
        value_text = state.format_quantity(quantity)
        panel.text((left + 5, y), format_symbol(quantity), get_colour(quantity) if value_text else RULE)
        panel.text((right - 5, y), value_text, get_colour(quantity), align="right")
        segment = [(left + 12, y), (right - 12, y)]
        on_click = partial(state.select_quantity, (kind, l, j))
        panel.handle(segment[0], click=on_click, along=segment, radius=12, ring=None)

    title = f"hidden unit {j}"
    if l == 2:
        title = f"output {j}, t{subscript(j)} = {state.values['t', l, j]:.4g}".replace("-", "−")
    title_offset = UNIT_HALF_HEIGHT + 12
    title_y = centre_y - title_offset if j == 1 else centre_y + title_offset
    background = state.get_highlight(("t", l, j))
    panel.text(((left + right) / 2, title_y), title, GREY, SMALL, "centre", background=background)


def _draw_loss(panel: Panel, state: StepState) -> None:
    quantity = state.get_latest(("E",))
    value_text = state.format_quantity(quantity)
    text = f"{format_symbol(quantity)} = {value_text}" if value_text else "loss E"
    centre = (sum(LAYER_X_RANGES[2]) / 2, 136 if state.net.sizes[-1] == 2 else 202)
    colour = get_colour(quantity) if value_text else RULE
    panel.text(centre, text, colour, align="centre", background=state.get_highlight(quantity))
    segment = np.add(centre, [(-60, 0), (60, 0)])
    panel.handle(centre, click=partial(state.select_quantity, ("E",)), along=segment, ring=None)


def _draw_connections(panel: Panel, state: StepState) -> None:
    connections = {index: _compute_connection(state.net, *index) for index in list_weight_indices(state.net)}
    active_connections = [
        connection
        for index, connection in connections.items()
        if state.is_operand(("w", *index)) or state.is_result(("dw", *index))
    ]
    panel.lines(active_connections, RESULT_HIGHLIGHT, 13)

    connections_by_colour: dict[str, list[Array]] = {ORANGE: [], BLUE: []}
    for index, connection in connections.items():
        kind = "new w" if state.is_visible(("new w", *index)) else "w"
        connections_by_colour[ORANGE if state.values[kind, *index] >= 0 else BLUE].append(connection)
    for colour, segments in connections_by_colour.items():
        panel.lines(segments, colour, 2)

    # Arrows point forward while a z is computed, and backward while a ∂E/∂y is computed.
    if state.equation and state.equation.result[0] in ("z", "dy"):
        for connection in active_connections:
            tail, tip = connection if state.equation.result[0] == "z" else connection[::-1]
            direction = (tip - tail) / np.hypot(*(tip - tail))
            panel.arrow(tip - 40 * direction, tip - 20 * direction, CHOSEN, 5.5)

    bias_inputs = [source for (_, _, i), (source, _) in connections.items() if i == 0]
    panel.points(bias_inputs, FAINT, 26, "s", GREY, 1)
    for point in bias_inputs:
        panel.text(point, "1", align="centre")
    _draw_weight_labels(panel, state, connections)


def _draw_weight_labels(panel: Panel, state: StepState, connections: dict[WeightIndex, Array]) -> None:
    """Draw each weight on its connection, with its gradient below once that is computed."""
    labels = []
    backgrounds_by_colour = defaultdict(list)
    for index, (source, destination) in connections.items():
        gradient: Quantity = ("dw", *index)
        quantities = [state.get_latest(("w", *index))]
        if state.format_quantity(gradient):
            quantities.append(gradient)

        centre = source + _choose_label_fraction(state.net, *index) * (destination - source)
        texts = [state.format_quantity(quantity) for quantity in quantities]
        half_width = max(measure_text(text, WEIGHT_FONT_SIZE) for text in texts) / 2 + 3
        for row_index, (quantity, text) in enumerate(zip(quantities, texts)):
            x, y = centre + (0, WEIGHT_LINE_HEIGHT * (row_index - (len(quantities) - 1) / 2))
            labels.append(((x, y), text, get_colour(quantity)))
            background = state.get_highlight(quantity) or WHITE
            backgrounds_by_colour[background].append([(x - half_width, y), (x + half_width, y)])

        # A click goes to the step of the weight's gradient or, from that step, to the step of its update.
        on_click = partial(
            state.select_quantity, ("new w", *index) if state.is_result(gradient) else gradient
        )
        segment = [0.9 * source + 0.1 * destination, 0.1 * source + 0.9 * destination]
        panel.handle(centre, click=on_click, radius=24, ring=None)
        panel.handle(centre, click=on_click, along=segment, radius=9, ring=None)
    for background, segments in backgrounds_by_colour.items():
        panel.lines(np.array(segments), background, 18)
    for point, text, colour in labels:
        panel.text(point, text, colour, WEIGHT_FONT_SIZE, "centre")
