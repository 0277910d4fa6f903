"""Names and equations for the units of a threshold network."""

from ..._network import Network
from ...plots.style import subscript

MAX_TERM_COUNT = 8  # A longer sum whose weights are all 1 is abbreviated with an ellipsis.
NO_BREAK_SPACE = "\u00a0"


def list_unit_names(net: Network) -> list[list[str]]:
    """Name the units of each layer: x for inputs, h and g for the hidden layers, and y for the output."""
    names = [[symbol + subscript(j + 1) for j in range(size)] for symbol, size in zip("xhg", net.sizes[:-1])]
    return [*names, ["y"]]


def _format_term(weight: float, input_name: str) -> str:
    """Format one signed term, with no-break spaces so that it is never split across lines."""
    sign = "−" if weight < 0 else "+"
    coefficient = "" if abs(weight) == 1 else f"{abs(weight):.4g}{NO_BREAK_SPACE}"
    return f" {sign}{NO_BREAK_SPACE}{coefficient}{input_name}"


def format_equation(net: Network, layer: int, j: int) -> str:
    """Return the equation of unit `j` in `layer`, such as "g₁ = H(−0.5 + h₁ − h₃)", without zero weights."""
    bias, *weights = net.weights[layer - 1][j].round(4)
    names = list_unit_names(net)
    terms = [_format_term(weight, name) for weight, name in zip(weights, names[layer - 1]) if weight]
    if len(terms) > MAX_TERM_COUNT and set(weights) == {1}:
        terms[2:-1] = [" + …"]
    return f"{names[layer][j]} = H({bias:z.4g}{''.join(terms)})".replace("-", "−")
