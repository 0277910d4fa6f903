"""Read the rows of one sheet of an .xlsx workbook, as typed cells."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import repeat
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from ._columns import MERGED_CELL, UNCACHED_FORMULA
from ._layout import Batch, count_cells

MAX_CELL_COUNT = 2_000_000
MAX_SHEET_BYTES = 200 * MAX_CELL_COUNT  # uncompressed
MAX_OTHER_BYTES = 20_000_000  # the uncompressed text and styles, which openpyxl loads whole
CELL_LIMIT_MESSAGE = (
    f"It has more cells than the limit of {MAX_CELL_COUNT:,} for a workbook. Delete any stray cells far from "
    "the table, or save the table as CSV."
)


def read_workbook(content: bytes, sheet: str | int | None) -> tuple[Batch, list[str]]:
    """Return the rows of `sheet`, or else of the first sheet that holds a table, and notes on that choice."""
    has_formulas = _count_elements(content)[b"f"] > 0
    with ExitStack() as stack:
        # openpyxl gives either a formula or its stored value, so finding one without the other takes both.
        workbooks = [
            stack.enter_context(
                closing(
                    load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
                )
            )
            for data_only in ([True, False] if has_formulas else [True])
        ]
        titles = [worksheet.title for worksheet in workbooks[0].worksheets]
        if isinstance(sheet, int) and -len(titles) <= sheet < len(titles):
            sheet = titles[sheet]
        if sheet is not None and sheet not in titles:
            raise ValueError(f"It has no sheet {sheet!r}. Pass sheet= one of {titles}.")
        for title in titles if sheet is None else [sheet]:
            numbers, rows = _read_sheet(*(workbook[title] for workbook in workbooks))
            if sheet is not None or len(titles) == 1:
                return (numbers, rows), []
            if sum(sum(cell not in ("", MERGED_CELL) for cell in row) > 1 for row in rows) > 1:
                return (numbers, rows), [
                    f"Read the sheet {title!r} of {titles}. Pass sheet= to read another."
                ]
    raise ValueError(f"None of its sheets {titles} holds a table of two or more columns.")


def _read_xml_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the stream in blocks that never divide a tag."""
    remainder = b""
    while block := stream.read(1 << 20):
        complete, bracket, tail = (remainder + block).rpartition(b"<")
        remainder = bracket + tail[:1000]
        yield complete
    yield remainder


def _count_elements(content: bytes) -> Counter[bytes]:
    """Count the cells ("c") and formulas ("f"), and enforce the limits before openpyxl parses anything."""
    counts: Counter[bytes] = Counter()
    with ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        sheets = [part for part in parts if "worksheets/" in part.filename]
        if sum(part.file_size for part in sheets) > MAX_SHEET_BYTES:
            raise ValueError(CELL_LIMIT_MESSAGE)
        loaded = [
            part for part in parts if part not in sheets and not re.search("calcChain|pivot", part.filename)
        ]
        if (byte_count := sum(part.file_size for part in loaded)) > MAX_OTHER_BYTES:
            raise ValueError(
                f"It has {byte_count / 1e6:.0f} MB of text and styles, and the limit is "
                f"{MAX_OTHER_BYTES / 1e6:.0f} MB. Save the table as CSV."
            )
        for part in sheets:
            with archive.open(part) as stream:
                for block in _read_xml_blocks(stream):
                    counts.update(re.findall(rb"<(?:\w+:)?([cf])[\s>/]", block))
                    if counts[b"c"] > MAX_CELL_COUNT:
                        raise ValueError(CELL_LIMIT_MESSAGE)
    return counts


def _read_sheet(values: Any, formulas: Any = None) -> Batch:
    """Return the rows that are not empty, padded to one width."""
    values.reset_dimensions()  # otherwise every row is padded to the declared size, which may be wrong or huge
    if formulas is not None:
        formulas.reset_dimensions()
    rows: dict[int, list[Any]] = {}
    width = cell_count = 0
    for number, (cells, formula_cells) in enumerate(
        zip(values.rows, formulas.rows if formulas else repeat(())), 1
    ):
        if not cells:
            continue
        row = ["" if cell.value is None else cell.value for cell in cells]
        for index, formula_cell in enumerate(formula_cells):
            # A formula whose stored value is empty text has the type "str".
            if formula_cell.data_type == "f" and row[index] == "" and cells[index].data_type == "n":
                row[index] = UNCACHED_FORMULA
        if filled_count := count_cells(row):
            rows[number] = row[:filled_count]
            width = max(width, filled_count)
        cell_count += len(row)
        if max(cell_count / 10, len(rows) * width) > MAX_CELL_COUNT:
            raise ValueError(CELL_LIMIT_MESSAGE)
    for row in rows.values():
        row += [""] * (width - len(row))

    with values._get_source() as stream:  # read-only mode has no public access to merged ranges
        for block in _read_xml_blocks(stream):
            for reference in re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', block):
                left, top, right, bottom = range_boundaries(reference.decode())
                for number in filter(rows.__contains__, range(top, bottom + 1)):
                    for index in range(left if number == top else left - 1, min(right, width)):
                        rows[number][index] = MERGED_CELL
    return list(rows), list(rows.values())
