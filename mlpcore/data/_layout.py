"""Find the header of a table, and turn its rows into named columns."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._cells import MISSING_VALUES, format_cell, is_number
from .._validation import Array
from ._columns import MERGED_CELL, RawColumn, format_rows, is_row_counter

Batch = tuple[Any, list[list[Any]]]  # row numbers in the file, and the cells of those rows
SAMPLE_ROW_COUNT = 300  # rows sampled to detect the layout
MAX_COLUMN_COUNT = 20_000
MAX_CELL_COUNT = 30_000_000


class Layout(NamedTuple):
    """A table's columns. A name is "" where the header is empty or absent."""

    names: list[Any]
    columns: list[RawColumn]
    row_numbers: Array
    notes: list[str]


def count_cells(row: list[Any]) -> int:
    """Return the length of `row` without its trailing empty cells."""
    count = len(row)
    while count and not str(row[count - 1]).strip():
        count -= 1
    return count


def read_columns(
    batches: Iterator[Batch], delimiter: str, header: bool | None, expected_names: Collection[str]
) -> Layout:
    """Collect `batches` into columns. `delimiter` is "" for a workbook. `expected_names` help to find the header."""
    numbers: list[int] = []
    rows: list[list[Any]] = []
    for batch_numbers, batch_rows in batches:
        numbers.extend(batch_numbers)
        rows += batch_rows
        if len(rows) >= SAMPLE_ROW_COUNT:
            break
    if not rows:
        raise ValueError("The file is empty.")
    if (width := max(map(len, rows))) > MAX_COLUMN_COUNT:
        raise ValueError(f"A row has {width:,} cells, and the limit is {MAX_COLUMN_COUNT:,}.")
    sample = [[format_cell(cell, [MERGED_CELL]) for cell in row] for row in rows[:SAMPLE_ROW_COUNT]]
    start = next((i for i, row in enumerate(sample) if sum(map(bool, row)) > 1), 0)  # below any title
    header_index = start if header else None
    if header is None:
        header_index = _find_header_row(sample, numbers, expected_names)

    notes = []
    if header_index is None:
        names = [""] * int(np.median([len(row) for row in sample[start:]]))
        if header is None:
            notes.append(
                "Found no header, so columns go by position from 0. Pass header=True if there is one."
            )
    else:
        names, start = sample[header_index], header_index + 1
        body = sample[start:]
        if not rows[start:]:
            raise ValueError("It has a header but no rows.")
        if 2 * sum(count_cells(row) > len(names) for row in body) > len(body) and _is_index(
            [r[0] for r in body]
        ):
            names = ["", *names]  # R writes no name over its row names

    columns = [RawColumn() for _ in names]
    number_blocks, short_rows, cell_count = [], [], 0
    for batch_numbers, batch_rows in chain([(numbers[start:], rows[start:])], batches):
        if (cell_count := cell_count + len(batch_rows) * len(names)) > MAX_CELL_COUNT:
            raise ValueError(f"It has more cells than the limit of {MAX_CELL_COUNT:,}.")
        if not batch_rows:
            continue
        if set(map(len, batch_rows)) != {len(names)}:
            short_rows += _resize_rows(batch_numbers, batch_rows, names, delimiter)
        cells = list(chain.from_iterable(batch_rows))
        for index, column in enumerate(columns):
            column.append(cells[index :: len(columns)], is_text=bool(delimiter))
        number_blocks.append(np.array(batch_numbers, np.int32))
    if short_rows:
        notes.append(f"Too few cells in {format_rows(short_rows)}: took the last ones to be missing.")

    used = [i for i, (name, column) in enumerate(zip(names, columns)) if name or not column.is_blank()]
    names, columns = names[used[0] : used[-1] + 1], columns[used[0] : used[-1] + 1]
    if header_index is not None and names[0] in ("", "Unnamed: 0") and _is_index(columns[0].get_cells()):
        names, columns = names[1:], columns[1:]
    return Layout(names, columns, np.concatenate(number_blocks), notes)


def _resize_rows(numbers: list[int], rows: list[list[Any]], names: list[str], delimiter: str) -> list[int]:
    """Give each row one cell for each name, in place, and return the numbers of those that had too few."""
    width = len(names)
    required_width = count_cells(names) or width
    short_rows = []
    for number, row in zip(numbers, rows):
        if delimiter == " " and len(row) != width:
            raise ValueError(
                f"Row {number} has {len(row)} cells separated by whitespace, not the {width} expected. "
                "Put quotes around text that contains a space, and write NA for a missing value."
            )
        if count_cells(row) > width:
            raise ValueError(
                f"Row {number} has more than the {width} cells expected. "
                f"Is there a {delimiter!r} in a cell without quotes?"
            )
        if len(row) < required_width:
            short_rows.append(number)
        row[:] = row[:width] + [""] * (width - len(row))
    return short_rows


def _is_index(cells: Any) -> bool:
    """Return whether `cells` could be the row names that pandas or R writes."""
    texts = [format_cell(cell) for cell in cells]
    if all(text.isdecimal() for text in texts) and is_row_counter(np.array(texts, float)):
        return True
    has_fraction = any(("." in text or "," in text) and is_number(text) for text in texts[:SAMPLE_ROW_COUNT])
    return len(set(texts)) == len(texts) and not has_fraction


def _find_header_row(
    sample: list[list[str]], numbers: list[int], expected_names: Collection[str]
) -> int | None:
    """Return the index of the header row, or None. A row that holds `expected_names` is preferred."""
    width = max(map(len, sample))
    grid = [row + [""] * (width - len(row)) for row in sample]
    number_texts = {text for text in set(chain(*grid)) if is_number(text)}
    is_numeric = np.array([[text in number_texts for text in row] for row in grid])
    is_present = np.array([[bool(text) and text not in MISSING_VALUES for text in row] for row in grid])
    filled_counts = is_present.sum(axis=1)
    text_counts = [Counter(column) for column in zip(*grid)]

    def count_expected_names(i: int) -> int:
        return sum(text in expected_names and counts[text] == 1 for text, counts in zip(grid[i], text_counts))

    is_numeric_column = 2 * is_numeric.sum(axis=0) >= np.maximum(is_present.sum(axis=0), 1)
    if not is_numeric_column.any():
        # Without numbers, a header is a full row whose texts do not occur again in their columns.
        usual_width = Counter(map(count_cells, sample)).most_common(1)[0][0]
        first_full_row = next(i for i, row in enumerate(sample) if count_cells(row) >= usual_width)
        index = max(range(first_full_row + 1), key=lambda i: (count_expected_names(i), i))
        repeat_count = sum(counts[text] > 1 for text, counts in zip(grid[index], text_counts) if text)
        return index if count_expected_names(index) or 2 * repeat_count < filled_counts[index] else None

    numeric_count = is_numeric_column.sum()
    first_data_row = int(np.argmax(2 * is_numeric[:, is_numeric_column].sum(axis=1) > numeric_count))
    word_counts = (is_present & ~is_numeric)[:, is_numeric_column].sum(axis=1)
    candidates = [
        i
        for i in range(first_data_row + 1)
        if filled_counts[i] >= min(2, width)
        and (count_expected_names(i) or 2 * word_counts[i] >= numeric_count)
    ]
    if candidates:
        return max(candidates, key=lambda i: (count_expected_names(i), filled_counts[i], word_counts[i]))
    row = sample[first_data_row][: count_cells(sample[first_data_row])]
    if row[0] == "" and row[1:] == list(map(str, range(len(row) - 1))):  # pandas' own names, over its index
        return first_data_row
    if row == list(map(str, range(len(row)))) or word_counts[first_data_row]:
        raise ValueError(
            f"Row {numbers[first_data_row]} could be names or data: {row[:6]}. Pass header=True or header=False."
        )
    return None
