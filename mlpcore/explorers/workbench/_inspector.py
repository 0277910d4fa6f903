"""The weighted sum of the selected unit, term by term."""

import numpy as np

from ..._validation import Array
from ...plots import Panel, style, truncate_text
from ...plots.style import CHOSEN, GREY, INK, SMALL, number
from ._scene import Scene

ROW_HEIGHT = 19
TABLE_WIDTH = 334
COLUMN_EDGES = (76, 146, 164, 236, 254, TABLE_WIDTH)


def draw_weighted_sum(panel: Panel, scene: Scene, probe_point: Array) -> None:
    """Tabulate the selected unit's bias, its selected weight and its largest other terms at `probe_point`."""
    l, j, i = scene.selected_weight
    network, result = scene.model.network, scene.run_forward_pass(probe_point[None])
    weights, inputs = network.weights[l][j], np.concatenate([[1.0], result.y[l][0]])
    panel = panel.heading(f"The sum of {scene.format_unit_name(l + 1, j)} at the probe")

    max_term_count = int(panel.height // ROW_HEIGHT) - 4
    if len(weights) == max_term_count + 1:  # the last term fits in the row of the remainder
        max_term_count += 1
    by_magnitude = np.argsort(-np.abs(weights * inputs), kind="stable").tolist()
    term_indices = sorted(list(dict.fromkeys([0, i, *by_magnitude]))[:max_term_count])

    rows = [(("from", "weight", "", "input", "", "term"), GREY)]
    for k in term_indices:
        name = scene.format_unit_name(l, k - 1) if k else "bias"
        weight, value, term = map(format_compact, (weights[k], inputs[k], weights[k] * inputs[k]))
        rows.append(((name, weight, "×", value, "=", term), CHOSEN if k == i else INK))
    if omitted_count := len(weights) - len(term_indices):
        remainder = weights @ inputs - weights[term_indices] @ inputs[term_indices]
        rows.append((("", "", "", f"{omitted_count} smaller terms", "=", format_compact(remainder)), INK))
    for row_index, (cells, colour) in enumerate(rows):
        for x, cell in zip(COLUMN_EDGES, cells):
            panel.text((x, 9 + ROW_HEIGHT * row_index), cell, colour, SMALL, "right")

    bottom = ROW_HEIGHT * len(rows)
    panel.line([(0, bottom + 2), (TABLE_WIDTH, bottom + 2)], style.RULE, 1)
    activation = network.output if l == len(network.weights) - 1 else network.hidden
    output = f"z = {number(result.z[l][0, j], 3)}, {activation}(z) = {number(result.y[l + 1][0, j], 3)}"
    output = truncate_text(output, SMALL, TABLE_WIDTH, True)
    panel.text((TABLE_WIDTH, bottom + 16), output, CHOSEN, SMALL, "right", bold=True)

    def select_term(position: Array) -> None:
        scene.set_controls(chosen=(l, j, term_indices[int(position[1] // ROW_HEIGHT)]))

    terms = panel.inset(top=ROW_HEIGHT, bottom=panel.height - ROW_HEIGHT * (len(term_indices) + 1))
    terms.area(click=select_term, name="Terms of the sum")


def format_compact(value: float) -> str:
    return number(value, 3) if abs(value) < 100 else f"{value:.2g}".replace("-", "−").replace("+", "")
