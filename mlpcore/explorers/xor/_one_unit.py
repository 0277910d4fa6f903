"""The Boolean functions of two inputs that one threshold unit can and cannot compute."""

from functools import cache, partial

import numpy as np

from ..._arrangement import compute_region_boundary
from ..._validation import Array
from ...exercises.threshold_units import compute_exact_outputs
from ...live import Explorer, Toggle, button
from ...plots import Panel, crisp, plane, readouts, style
from ...plots.style import BLUE, CHOSEN, INK, LARGE, ORANGE, RED, RULE, SMALL
from ...thresholds import extend
from ._square import (
    ACTIVATION_CAPTION,
    AXIS_LIMITS,
    CORNER_LABELS,
    FUNCTION_NAMES,
    KEY,
    TRUTH_TABLES,
    XOR,
    FixedShapeState,
    TruthTableState,
    X,
    add_target_toggles,
    build_threshold_network,
    draw_draggable_boundary,
    draw_examples,
    draw_unit_square,
    find_separating_unit,
    format_unit,
    set_targets,
)


class OneLine(Explorer):
    """The four corners of XOR and one unit's line, which can be dragged, beside the weighted sum at each corner.

    Parameters
    ----------
    weights : array-like of shape (3,)
        Bias and input weights.
    pivot : array-like of shape (2,)
        Point about which the line rotates.
    """

    narrow_height = 700

    weights = FixedShapeState((-0.5, 1, 1))
    pivot = FixedShapeState((0.05, 0.45))

    @button("Start again")
    def again(self) -> None:
        """Restore the default line."""
        self.set(weights=OneLine.weights.default, pivot=OneLine.pivot.default)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "One threshold unit", ACTIVATION_CAPTION, "weights set by hand")
        left, right = page.columns(1, 1, narrow=(1, 1))
        w = np.array(self.weights)
        misclassified = compute_exact_outputs(w, X) != XOR

        axes = draw_unit_square(left.key(KEY), "x", build_threshold_network([w]))
        axes.line(X[[0, 3]], BLUE, 1.2, dashed=True)
        axes.line(X[[1, 2]], ORANGE, 1.2, dashed=True)
        draw_draggable_boundary(axes, w, np.array(self.pivot), INK, self._set_boundary)
        draw_examples(axes, X, XOR, misclassified)

        right = right.paragraph(f"{4 - misclassified.sum()} of 4 corners right", size=22, bold=True)
        right = right.paragraph(format_unit("y", w, "x"), size=LARGE).inset(top=6)
        self._draw_sums(right, extend(X) @ w, misclassified)

    def _set_boundary(self, weights: Array, pivot: Array) -> None:
        self.set(weights=weights, pivot=pivot)

    def _draw_sums(self, panel: Panel, z: Array, misclassified: Array) -> None:
        """Tabulate z at each corner, then the sum of z over each diagonal."""
        header = ("x₁x₂", "target", "weighted sum", "z", "needs")
        formulas = ("w₀", "w₀ + w₂", "w₀ + w₁", "w₀ + w₁ + w₂")
        rows = [
            (label, str(t), formula, style.number(value), "z ≥ 0" if t else "z < 0")
            for label, t, formula, value in zip(CORNER_LABELS, XOR, formulas, z)
        ]
        column_positions = [x * min(1, panel.width / 416) for x in (36, 104, 236, 306, 380, 414)]
        row_height = 24 if panel.is_narrow else 31
        below = readouts.marked_table(panel, [header, *rows], misclassified, row_height, column_positions)

        diagonals = [
            (1, 2, "Orange corners: the sum must be 0 or more"),
            (0, 3, "Blue corners: the sum must be below 0"),
        ]
        for row, (i, j, constraint) in zip(
            below.inset(top=0 if panel.is_narrow else 12).rows(1, 1), diagonals
        ):
            equation = f"z({CORNER_LABELS[i]}) + z({CORNER_LABELS[j]}) = {style.number(z[i] + z[j])}"
            row.rectangle((0, 2), (5, 48), style.colour(XOR[i]))
            row.inset(left=14).paragraph(constraint).paragraph(equation, size=LARGE, bold=True)


def _draw_separability(axes: Panel, targets: tuple[int, ...], line_width: float) -> None:
    """Draw the half-planes of a unit that computes `targets`, or the two crossing diagonals if there is none."""
    if find_separating_unit(targets):
        crisp.draw_boundary(axes, _compute_region_edges(targets), width=line_width)
    else:
        for i, j in ((0, 3), (1, 2)):
            axes.line(X[[i, j]], style.colour(targets[i]), line_width)


@cache
def _compute_region_edges(targets: tuple[int, ...]) -> Array:
    """Return the edges of the region of the unit that computes `targets`, which must be separable."""
    unit = find_separating_unit(targets)
    assert unit is not None
    return compute_region_boundary(unit, np.array([AXIS_LIMITS, AXIS_LIMITS]))


class SixteenFunctions(Explorer):
    """A square whose corners can be clicked to set their targets, beside all sixteen functions of two inputs.

    A function that is separable is shown with a line that separates it.

    Parameters
    ----------
    targets : array-like of shape (4,)
        Target, 0 or 1, for the inputs 00, 01, 10 and 11.
    answers : bool
        Whether to show the separability of every function, not only the selected one.
    """

    narrow_height = 700

    targets = TruthTableState((0, 1, 1, 1))
    answers = Toggle("Show all the answers", False)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "One threshold unit", ACTIVATION_CAPTION)
        left, right = page.columns(9, 10, narrow=(9, 10))
        unit = find_separating_unit(self.targets)
        selected_name = FUNCTION_NAMES[TRUTH_TABLES.index(self.targets)]
        result = format_unit("y", unit.weights[0], "x") if unit else "no line: the diagonals cross"
        axes = draw_unit_square(left.heading(f"{selected_name}:  {result}").key(KEY[:-1]), "x", None)
        _draw_separability(axes, self.targets, line_width=3)
        axes.polygon(X[[0, 1, 3, 2]], edge=RULE)
        draw_examples(axes, X, self.targets)
        add_target_toggles(axes, self, self.targets, radius=24)

        separable_count = sum(find_separating_unit(targets) is not None for targets in TRUTH_TABLES)
        heading = f"{separable_count} of the 16 are separable" if self.answers else "All 16: click one"
        rows = right.heading(heading).rows(1, 1, 1, 1, gap=3)
        cells = [cell for row in rows for cell in row.columns(1, 1, 1, 1, gap=4)]
        positions = [self._draw_thumbnail(*item) for item in zip(cells, TRUTH_TABLES, FUNCTION_NAMES)]
        plane.targets(Panel(page.page), np.vstack(positions), np.ravel(TRUTH_TABLES), size=11)

    def _draw_thumbnail(self, cell: Panel, targets: tuple[int, ...], name: str) -> Array:
        """Draw a thumbnail without its markers, and return their positions in page pixels."""
        is_selected = targets == self.targets
        unit = find_separating_unit(targets)
        label_height = 20
        margin = (cell.width - cell.height + label_height) / 2
        axes = cell.inset(margin, 0, margin, label_height).scaled(AXIS_LIMITS, AXIS_LIMITS)
        if self.answers or is_selected:
            _draw_separability(axes, targets, line_width=1.5)

        border_colour = CHOSEN if is_selected else RULE
        border_width = 3 if is_selected else 1
        axes.inset().rectangle((0, 0), (axes.width, axes.height), None, border_colour, border_width)
        label_colour = RED if self.answers and not unit else INK
        label_position = (cell.width / 2, cell.height - label_height / 2)
        cell.text(label_position, name, label_colour, SMALL, "centre", bold=is_selected)
        cell.area(click=partial(set_targets, self, targets))
        return axes.to_page(X)
