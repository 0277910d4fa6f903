"""Read a table's label column, as classes or as the targets of a regression."""

import re
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from .._cells import format_cell
from .._encoding import is_continuous
from .._validation import Array
from ._columns import ParsedColumn, RawColumn, find_bounds, format_list

CODE_PATTERN = re.compile(r"0[0-9]+|[0-9]{16,}")  # digits that a float would not preserve


def choose_label_values(
    name: str, raw: RawColumn, numbers: ParsedColumn | None, task: str | None, missing_values: tuple[str, ...]
) -> tuple[ParsedColumn | None, str]:
    """Return `numbers`, or None if the labels must stay text, and the task."""
    if numbers is None:
        if task == "regression":
            raise ValueError(f"task='regression' needs numeric labels, but column {name!r} holds text.")
        return None, "classification"
    values = numbers.values[~np.isnan(numbers.values)]
    has_words = any(text and text not in missing_values for text in numbers.gap_texts)
    has_codes = any(CODE_PATTERN.fullmatch(str(cell).strip()) for cell in raw.get_sample())
    if task is None:
        is_quantity = (
            is_continuous(values) and not has_codes and (not has_words or len(np.unique(values)) > 10)
        )
        guess = "regression" if is_quantity else "classification"
        other = "classification" if is_quantity else "regression"
        note = f"Guessed that {name} is a label for {guess}. Pass task={other!r} if it is not."
        numbers, task = replace(numbers, notes=[*numbers.notes, note]), guess
    if task == "regression":
        return numbers, task
    # Distinct classes must stay distinct: 007 and 7, the sections 3.1 and 3.10, or 4 and 4+.
    texts = {format_cell(cell, missing_values) for cell in set(raw.get_cells())} - {""}
    has_codes = any(CODE_PATTERN.fullmatch(text) for text in texts)
    has_collisions = bool((values % 1).any()) and len(texts) > len(np.unique(values))
    return None if has_words or has_codes or has_collisions or find_bounds(raw) else numbers, task


def build_labels(column: ParsedColumn, is_used: Array) -> Array:
    """Return the labels of the used rows: text, booleans, integers if all are whole, or else floats."""
    values = column.values[is_used].astype(float)
    if column.kind == "category":
        return np.array(column.categories)[values.astype(int)]
    if column.kind == "boolean":
        return values.astype(bool)
    return values.astype(int) if (values % 1 == 0).all() and (np.abs(values) < 2**53).all() else values


def report_singleton_classes(column: ParsedColumn, is_used: Array) -> list[str]:
    values, counts = np.unique(column.values[is_used], return_counts=True)
    classes = np.array([column.categories[int(x)] if column.categories else f"{x:.10g}" for x in values])
    singletons, common_classes = classes[counts == 1].tolist(), classes[counts > 1].tolist()
    if len(singletons) > 5:
        return [f"The classes {format_list(list(map(repr, singletons)))} have only one row each."]
    notes = []
    for name in singletons:
        suggestion = "".join(f" for {match!r}" for match in get_close_matches(name, common_classes, 1))
        notes.append(f"The class {name!r} has only one row. Is it a typo{suggestion}?")
    return notes
