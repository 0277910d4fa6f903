"""Format numbers as TeX. A problem's text is ASCII prose with TeX, so it is valid as Markdown and as LaTeX."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

DECIMAL_PLACES = 3


def format_number(value: float) -> str:
    """Round to `DECIMAL_PLACES`. Trailing zeros are kept only if the rounding changed the value."""
    text = f"{float(value):z.{DECIMAL_PLACES}f}"
    return text.rstrip("0").rstrip(".") if abs(float(text) - value) < 1e-12 else text


def format_factor(value: float) -> str:
    """Format an operand, in parentheses if it is negative."""
    text = format_number(value)
    return f"({text})" if text.startswith("-") else text


def format_array(values: ArrayLike) -> str:
    """Format a single number, a vector as a tuple, or a matrix."""
    array = np.asarray(values, float)
    if array.ndim == 2:
        rows = r" \\ ".join(" & ".join(map(format_number, row)) for row in array)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    text = ", ".join(map(format_number, array.ravel()))
    return text if array.size == 1 else f"({text})"


def format_sum(values: Iterable[float]) -> str:
    """Write out a sum."""
    return " + ".join(map(format_factor, values))


def format_dot_product(first: Iterable[float], second: Iterable[float]) -> str:
    """Write out a sum of products."""
    return " + ".join(rf"{format_factor(a)} \times {format_factor(b)}" for a, b in zip(first, second))


def format_equation(symbol: str, expression: str, value: float) -> str:
    """Format one line of working: symbol = expression = value."""
    return f"${symbol} = {expression} = {format_number(value)}$"


def format_display(tex: str) -> str:
    """Format displayed mathematics, as a paragraph of its own."""
    return f"$$\n{tex}\n$$"


def format_marks(count: int) -> str:
    """Format a number of marks."""
    return f"{count} mark{'' if count == 1 else 's'}"


def join_paragraphs(*paragraphs: str) -> str:
    """Separate the paragraphs with blank lines."""
    return "\n\n".join(paragraphs)
