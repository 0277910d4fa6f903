"""Decode a text file and split it into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, islice
from operator import itemgetter

import numpy as np

from .._cells import is_number
from ._layout import SAMPLE_ROW_COUNT, Batch, count_cells

UTF16_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be"]
LEGACY_ENCODINGS = ["cp1252", "cp1250", "cp1251"]  # Western, Central European, Cyrillic; the first wins a tie
BATCH_CELL_COUNT = 4000  # cells that exist as separate Python strings at one time
WHITESPACE = " "  # the delimiter that stands for any run of spaces and tabs


def detect_encoding(content: bytes) -> str:
    """Return "utf-8" if `content` is valid UTF-8, and otherwise the most plausible candidate encoding."""
    has_null_bytes = b"\0" in content
    if not has_null_bytes:
        with suppress(UnicodeDecodeError):
            content.decode()
            return "utf-8"

    from charset_normalizer import from_bytes

    candidates = UTF16_ENCODINGS if has_null_bytes else LEGACY_ENCODINGS
    matches = from_bytes(content, cp_isolation=candidates, threshold=1.0, preemptive_behaviour=False)
    ranking = [
        (match.chaos, candidates.index(name)) for match in matches for name in match.could_be_from_charset
    ]
    if not ranking and has_null_bytes:
        raise ValueError("It has null bytes but is not UTF-16 text. Save it as CSV UTF-8 or .xlsx.")
    if not ranking:
        raise ValueError("Its text encoding is unknown. Save it as CSV UTF-8 or .xlsx, or pass encoding=.")
    return candidates[min(ranking)[1]]


def describe_encoding(content: bytes, encoding: str) -> str:
    """Return a note on a guessed encoding, with a word by which the user can check it."""
    match = re.search(r"\w{0,20}[^\0-\x7f][^\s,;]{0,20}", content[:100_000].decode(encoding, "ignore"))
    example = f", which gives {match[0]!r}" if match else ""
    return f"Guessed the encoding {encoding}{example}. Pass encoding= if that is wrong."


def open_text(content: bytes, encoding: str) -> io.TextIOWrapper:
    """Return a stream of the decoded lines, without a byte-order mark."""
    stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream


def split_lines(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == WHITESPACE:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def detect_delimiter(lines: list[str]) -> tuple[str, int]:
    """Return the delimiter that splits `lines` into the most numbers, and the usual cell count of a row."""
    if any("\0" in line for line in lines):
        raise ValueError("It is not a text file. Save it as CSV UTF-8 or .xlsx.")
    if any(line.lower().startswith("@attribute") for line in lines):
        raise ValueError("It is in Weka's ARFF format, which is not supported. Save it as CSV.")
    rows, widths, regular_counts, number_counts = {}, {}, {}, {}
    for delimiter in ("\t", ";", ",", "|", WHITESPACE):
        rows[delimiter] = [row for row in split_lines(lines, delimiter) if count_cells(row)]
        row_counts = Counter(map(len, rows[delimiter]))
        widths[delimiter] = max(row_counts, key=lambda width: (row_counts[width], width), default=1)
        regular_counts[delimiter] = row_counts[widths[delimiter]]
        number_counts[delimiter] = sum(is_number(cell) for row in rows[delimiter][:50] for cell in row)
    best = max(
        "\t;,|", key=lambda key: (widths[key] > 1, number_counts[key], regular_counts[key], widths[key])
    )

    def has_unsplit_numbers(row: list[str]) -> bool:
        return any(re.match(r"[-+.,0-9]+\s+[-+.,0-9]+(\s|$)", cell) and not is_number(cell) for cell in row)

    # Whitespace also occurs inside cells, so it needs evidence that the other delimiter fails.
    gain = regular_counts[WHITESPACE] - regular_counts[best]
    is_aligned = (
        widths[best] == 1
        or (
            gain > 0 and best == "\t" and widths[WHITESPACE] >= min(widths[best], count_cells(rows[best][-1]))
        )
        or (gain >= 0 and 2 * sum(map(has_unsplit_numbers, rows[best])) > len(rows[best]))
    )
    if is_aligned and widths[WHITESPACE] > 1:
        best = WHITESPACE
    return best, widths[best]


def read_batches(lines: Iterable[str], delimiter: str, width: int) -> Iterator[Batch]:
    """Yield the rows that are not empty, with their numbers from 1."""
    reader = split_lines(lines, delimiter)
    batch_size = max(SAMPLE_ROW_COUNT, BATCH_CELL_COUNT // width)
    row_count = 0
    while True:
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, batch_size))
        except csv.Error as cause:
            raise ValueError(
                f"Row {row_count + len(rows) + 1} may have an unmatched quote: {cause}."
            ) from None
        if not rows:
            return
        if reader.line_num > row_count + len(rows):  # type: ignore[attr-defined]
            for number, row in enumerate(rows, row_count + 1):
                _check_quotes(row, number, delimiter, width)
        numbers = np.arange(row_count + 1, row_count + 1 + len(rows))
        row_count += len(rows)
        if not (all(rows) and all(map(str.strip, map(itemgetter(0), rows)))):  # a quick test for empty rows
            is_filled = [count_cells(row) > 0 for row in rows]
            numbers, rows = numbers[is_filled], list(compress(rows, is_filled))
        yield numbers, rows


def _check_quotes(row: list[str], number: int, delimiter: str, width: int) -> None:
    """Raise ValueError if a quoted cell spans several lines that are themselves complete rows."""
    lines = [line for line in re.split(r"[\r\n]", delimiter.join(row)) if line]
    complete_count = sum(line.count(delimiter) == width - 1 for line in lines)
    if complete_count > max(1, len(lines) / 2):
        raise ValueError(
            f'Row {number} has an unmatched quote ("), which joins {len(lines)} lines into one row. '
            'Remove it, or write it as """".'
        )
