"""Which quantities of a worked update are known, used and computed at one step."""

from collections.abc import Callable
from dataclasses import dataclass

from ..._network import Network
from ...plots import Colour
from ...plots.style import CHOSEN, INK, WINE, tint
from ._equations import Equation
from ._worked_example import RESULT_DECIMALS, Quantity, format_value

FORWARD_COLOUR = INK
BACKWARD_COLOUR = WINE
UPDATED_COLOUR = "#00795a"
OPERAND_HIGHLIGHT = "#fff0b3"
RESULT_HIGHLIGHT = tint(CHOSEN, 0.25)
DERIVATIVE_KINDS = ("dy", "δ", "dw")
LEGEND = [
    ("this step", RESULT_HIGHLIGHT, "■"),
    ("what it uses", OPERAND_HIGHLIGHT, "■"),
    ("weight, z, y", FORWARD_COLOUR, "s"),
    ("gradient, δ", BACKWARD_COLOUR, "s"),
    ("after the update", UPDATED_COLOUR, "s"),
]


def get_colour(quantity: Quantity) -> str:
    """Return the text colour for the kind of `quantity`."""
    if quantity[0] in DERIVATIVE_KINDS:
        return BACKWARD_COLOUR
    return UPDATED_COLOUR if quantity[0].startswith("new ") else FORWARD_COLOUR


@dataclass
class StepState:
    """The update of `net` after `position` equations. `select_step(position)` goes to another step."""

    net: Network
    values: dict[Quantity, float]
    step_by_quantity: dict[Quantity, int]
    position: int
    equation: Equation | None
    is_covered: bool
    select_step: Callable[[int], object]

    @property
    def is_last(self) -> bool:
        return self.position == len(self.step_by_quantity)

    def is_visible(self, quantity: Quantity) -> bool:
        if self.is_last and quantity[0] in DERIVATIVE_KINDS:
            return False  # These derivatives were evaluated at the weights before the update.
        last_visible_step = max(self.position - 1, 0) if self.is_covered else self.position
        return self.step_by_quantity.get(quantity, 0) <= last_visible_step

    def is_result(self, quantity: Quantity) -> bool:
        return self.step_by_quantity.get(quantity) == self.position

    def is_operand(self, quantity: Quantity) -> bool:
        return self.equation is not None and quantity in self.equation.operands

    def get_latest(self, quantity: Quantity) -> Quantity:
        """Return the counterpart of `quantity` after the update, once that is reached, or else `quantity`."""
        updated = (f"new {quantity[0]}", *quantity[1:])
        is_reached = self.step_by_quantity.get(updated, len(self.step_by_quantity)) <= self.position
        return updated if is_reached and quantity[0] in ("w", "z", "y", "E") else quantity

    def format_quantity(self, quantity: Quantity, digit_count: int = RESULT_DECIMALS + 1) -> str:
        """Format a known value to `digit_count` digits. A covered result is "?", and a later one is ""."""
        if not self.is_visible(quantity):
            return "?" if self.is_result(quantity) else ""
        value = self.values[quantity]
        return format_value(value, max(1, digit_count - len(f"{abs(value):.0f}")))

    def get_highlight(self, quantity: Quantity) -> Colour:
        if self.is_result(quantity):
            return RESULT_HIGHLIGHT
        return OPERAND_HIGHLIGHT if self.is_operand(quantity) else None

    def select_quantity(self, quantity: Quantity, _point: object) -> None:
        self.select_step(self.step_by_quantity[quantity])
