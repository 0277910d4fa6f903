"""The unit square: its corners, their targets, and draggable decision boundaries."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._network import Network
from ..._validation import Array, check_array
from ...live import Explorer, State
from ...plots import Panel, crisp, plane, readouts
from ...plots.style import INK, RULE, SMALL, WHITE
from ...thresholds import corners, separate

X = corners(2)
CORNER_LABELS = ("00", "01", "10", "11")
XOR = (0, 1, 1, 0)

# The 16 Boolean functions of two inputs, in binary counting order of their targets.
TRUTH_TABLES = [tuple(row) for row in corners(4).astype(int).tolist()]
FUNCTION_NAMES = (
    "always 0", "AND", "x₁, not x₂", "x₁", "x₂, not x₁", "x₂", "XOR", "OR",
    "NOR", "XNOR", "NOT x₂", "x₁ or not x₂", "NOT x₁", "x₂ or not x₁", "NAND", "always 1",
)  # fmt: skip

AXIS_LIMITS = (-0.5, 1.5)
PIVOT_LIMITS = (-0.2, 1.2)
TICKS = {0: "0", 1: "1"}
ARROW_LENGTH = 0.34
KEY = crisp.KEY + plane.TARGET_KEY
ACTIVATION_CAPTION = "Heaviside step: H(z) = 1 if z ≥ 0, otherwise 0"


class FixedShapeState(State):
    """Numeric state that must have the shape of its default."""

    def validate(self, value: Any) -> Any:
        if np.shape(value) != np.shape(self.default):
            raise ValueError(f"{self.name} must have shape {np.shape(self.default)}, not {np.shape(value)}.")
        return super().validate(check_array(value, self.name))


class TruthTableState(State):
    """A target of 0 or 1 for each corner, in the order of `CORNER_LABELS`."""

    def validate(self, value: Any) -> Any:
        targets = tuple(np.ravel(value).tolist())
        if targets not in TRUTH_TABLES:
            raise ValueError(f"{self.name} must be a 0 or 1 for each of 00, 01, 10 and 11, not {value!r}.")
        return tuple(map(int, targets))


def build_threshold_network(*weights: ArrayLike) -> Network:
    """Build a network of step units from one weight matrix per layer."""
    return Network(weights, hidden="step", output="step")


@cache
def find_separating_unit(targets: tuple[int, ...]) -> Network | None:
    """Return a unit whose boundary is midway between the classes, or None if `targets` is not separable."""
    if separate(X, np.array(targets)) is None:
        return None
    # Each weight is the sign of the correlation between its input and the target.
    normal = np.sign(np.dot(targets, 2 * X - 1))
    positive_sums = (X @ normal)[np.equal(targets, 1)]
    bias = 0.5 - positive_sums.min() if len(positive_sums) else -0.5
    return build_threshold_network([[bias, *normal]])


def _compute_boundary_weights(point: Array, direction: Array) -> Array:
    """Return weights whose boundary is normal to `direction`, passes through `point` and contains no corner."""
    # Round to two decimals, so that the displayed weights equal the weights in use.
    angle = np.arctan2(direction[1], direction[0])
    normal = np.round(2**0.5 * np.array([np.cos(angle), np.sin(angle)]), 2)
    bias = np.round(-normal @ point, 2)
    while np.abs(bias + X @ normal).min() < 1e-9:
        bias += 0.01
    return np.round([bias, *normal], 2)


def draw_draggable_boundary(
    axes: Panel, w: Array, pivot: Array, colour: str, on_drag: Callable[[Array, Array], None]
) -> None:
    """Draw the boundary of the unit with weights `w`, and its normal at the point nearest to `pivot`.

    Dragging the line translates the boundary and dragging the arrow rotates it.
    Both call `on_drag(weights, pivot)` with the new values.
    """
    norm = np.hypot(*w[1:])
    if not norm:
        return
    normal = w[1:] / norm
    tangent = np.array([normal[1], -normal[0]])
    arrow_start = pivot - normal * (w[0] + w[1:] @ pivot) / norm
    arrow_end = arrow_start + ARROW_LENGTH * normal
    endpoints = [arrow_start - 3 * tangent, arrow_start + 3 * tangent]

    def translate_boundary(position: Array) -> None:
        new_pivot = position.clip(*PIVOT_LIMITS)
        on_drag(_compute_boundary_weights(new_pivot, normal), new_pivot)

    def rotate_boundary(position: Array) -> None:
        new_pivot = arrow_start.clip(*PIVOT_LIMITS)
        on_drag(_compute_boundary_weights(new_pivot, position - new_pivot), new_pivot)

    axes.line(endpoints, colour, 3)
    handle_radius = 20 / axes.width  # about 10 px, in data coordinates
    axes.arrow(arrow_start, arrow_end - handle_radius * normal, colour, 2.5)
    axes.handle(arrow_start, move=translate_boundary, along=endpoints, ring=None)
    axes.handle(arrow_end, move=rotate_boundary, ring=colour)


def draw_unit_square(panel: Panel, symbol: str, net: Network | None, title: str = "") -> Panel:
    """Draw and return axes around the unit square, named after `symbol` and shaded by the output of `net`."""
    axes = panel.axes(
        AXIS_LIMITS, AXIS_LIMITS, f"{symbol}₁", f"{symbol}₂", title, equal=True, xticks=TICKS, yticks=TICKS
    )
    if net:
        crisp.region(axes, net, edge=None)
    axes.polygon(X[[0, 1, 3, 2]], edge=RULE)
    return axes


def draw_examples(
    axes: Panel, positions: Array, targets: Sequence[int], misclassified: Array | None = None
) -> None:
    """Draw the four examples at `positions`, each labelled with its inputs. Examples may share a corner."""
    plane.targets(axes, positions, targets, misclassified, 19)
    for corner in X:
        labels = [label for label, position in zip(CORNER_LABELS, positions) if (position == corner).all()]
        if labels:
            offset = (0, -28 if corner[1] else 28)
            text = ", ".join(labels)
            axes.text(corner, text, INK, SMALL, "centre", offset=offset, bold=True, background=(WHITE, 0.8))


def format_unit(name: str, w: ArrayLike, input_symbol: str) -> str:
    """Return the equation of a two-input unit, such as "y = H(−0.5 + x₁ + x₂)"."""
    input_names = [f"{input_symbol}₁", f"{input_symbol}₂"]
    return f"{name} = H({readouts.weighted_sum(np.ravel(w), input_names, '.3g')})"


def set_targets(explorer: Explorer, targets: Sequence[int], _position: Array) -> None:
    """Handle a click by setting the `targets` control of `explorer`."""
    explorer.set(targets=targets)


def add_target_toggles(axes: Panel, explorer: Explorer, targets: Sequence[int], radius: float) -> None:
    """Make a click within `radius` pixels of a corner invert that corner's entry of `targets`."""
    for index, corner in enumerate(X):
        toggled = list(targets)
        toggled[index] = 1 - targets[index]
        axes.handle(corner, click=partial(set_targets, explorer, toggled), radius=radius, ring=None)
