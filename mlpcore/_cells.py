"""Read the cells of a table as numbers, booleans or text. Only text is parsed: a typed cell keeps its value."""

import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from functools import cache
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np

from ._validation import Array

Cells = list[Any] | Array  # one column: text, numbers, booleans, or None or NaN for a missing value

MISSING_VALUES = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "?")  # an empty cell is always missing
BOOLEAN_VALUES = {"false": 0.0, "no": 0.0, "0": 0.0, "true": 1.0, "yes": 1.0, "1": 1.0}
# By decimal separator. The other separator, a space or an apostrophe may group thousands. A currency symbol,
# a percent sign and the mark of a bound (<5, 4+) are ignored. Brackets mean a negative amount, as in accounts.
NUMBER_PATTERNS = {
    decimal: re.compile(
        r"(?P<bracket>\()?(?:[<>≤≥]=?\s?)?(?P<sign>[-+−]?)(?:[$€£¥₹]\s?(?P<inner_sign>[-−]?))?"
        rf"(?P<digits>(?:(?:[1-9][0-9]{{0,2}}(?:[{thousands}\s'’][0-9]{{3}})+|[0-9]+)(?:[{decimal}][0-9]*)?"
        rf"|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?)(?:\s?[%$€£¥₹]|\+)?(?(bracket)\))"
    )
    for decimal, thousands in (".,", ",.")
}


def format_cell(cell: Any, missing_values: Collection[str] = ()) -> str:
    """Return `cell` as stripped text, or "" if it is missing. The number 2.0 becomes "2"."""
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else str(cell).removesuffix(".0")
    text = "" if cell is None else str(cell).strip()
    return "" if text in missing_values else text


def fold_text(text: str) -> str:
    """Return `text` in a form that ignores letter case, spacing and Unicode variants of a character."""
    return " ".join(normalize("NFKC", text).casefold().split())


def is_number(cell: Any) -> bool:
    """Return whether `cell` is a number with either decimal separator. A boolean is not."""
    if isinstance(cell, str):
        return any(pattern.fullmatch(cell.strip()) for pattern in NUMBER_PATTERNS.values())
    return isinstance(cell, Real | Decimal) and not isinstance(cell, bool)


def parse_number(cell: Any, decimal: str) -> float:
    """Return the value of a cell such as 2.5 or "$1,300", or NaN if it is not a number."""
    if not isinstance(cell, str):
        return float(cell) if isinstance(cell, Real | Decimal | np.bool_) else np.nan
    match = NUMBER_PATTERNS[decimal].fullmatch(cell.strip())
    if not match:
        return np.nan
    value = float(re.sub(rf"[^-+0-9eE{decimal}]", "", match["digits"]).replace(",", "."))
    return -value if match["sign"] in ("-", "−") or match["inner_sign"] or match["bracket"] else value


def parse_numbers(cells: Cells, decimal: str = ".", missing_values: Collection[str] = ()) -> Array:
    """Return `cells` as floats, with NaN for each cell that is missing or is not a finite number."""
    values = None
    if decimal == ".":
        with suppress(TypeError, ValueError):  # numpy converts a column of plain numbers much faster
            values = np.array(cells, float)
    if values is None:
        values_by_cell = {cell: parse_number(cell, decimal) for cell in set(cells)}
        values = np.array([values_by_cell.get(cell, np.nan) for cell in cells], float)
    for missing_number in (np.inf, -np.inf, *_find_missing_numbers(tuple(missing_values), decimal)):
        values[values == missing_number] = np.nan
    return values


@cache
def _find_missing_numbers(missing_values: tuple[str, ...], decimal: str) -> list[float]:
    """Return the numbers, such as -999, that stand for a missing value."""
    return [parse_number(text, decimal) for text in missing_values if is_number(text)]


def factorise_cells(cells: Cells, missing_values: Collection[str] = ()) -> tuple[list[str], Array]:
    """Return the sorted distinct texts of `cells`, and each cell's index among them, or -1 if it is missing."""
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    text_by_cell = {cell: format_cell(cell, missing_values) for cell in set(cells)}
    texts = sorted(set(text_by_cell.values()) - {""})
    index_by_text = {text: index for index, text in enumerate(texts)} | {"": -1}
    index_by_cell = {cell: index_by_text[text] for cell, text in text_by_cell.items()}
    return texts, np.fromiter(map(index_by_cell.__getitem__, cells), np.int32, len(cells))
