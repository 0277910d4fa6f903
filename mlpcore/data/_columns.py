"""Store a table's columns, and infer what each one holds."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from .._cells import (
    BOOLEAN_VALUES,
    NUMBER_PATTERNS,
    Cells,
    factorise_cells,
    fold_text,
    format_cell,
    is_number,
    parse_numbers,
)
from .._encoding import Kind
from .._validation import Array

BLOCK_LENGTH = 30_000  # characters; long enough that the cost of each numpy call is small
MAX_CATEGORY_COUNT = 100  # a text column with more distinct values than this is free text
SMALL_CATEGORY_COUNT = 10  # this many distinct values can be categories even in a short table
MERGED_CELL, UNCACHED_FORMULA = "#MERGED", "#FORMULA"
# The cells of a spreadsheet that have no value, each with a description.
SPREADSHEET_ERRORS = {
    MERGED_CELL: "merged cells (unmerge them, and fill in each)",
    UNCACHED_FORMULA: "formulas with no stored value (open the workbook in a spreadsheet program, and save it)",
} | {
    text: f"the spreadsheet error {text}"
    for text in ("#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
}
IDENTIFIER_WORDS = {"id", "uid", "uuid", "identifier"}
SERIAL_WORDS = {"no", "nr", "number", "serial", "code", "key", "row", "rownames"}
QUANTITY_WORDS = {"x", "t", "time", "second", "minute", "hour", "day", "week", "month", "year", "age", "step"}


class RawColumn:
    """The cells of one column. Text is stored joined, in blocks, because a Python string costs 50 bytes more."""

    def __init__(self, cells: Cells | None = None) -> None:
        self.blocks: list[Any] = [] if cells is None else [cells]

    def append(self, cells: Sequence[Any], is_text: bool) -> None:
        block = "\0".join(cells) if is_text else list(cells)
        if isinstance(block, str) and block.count("\0") >= len(cells):
            raise ValueError("It contains a null character, so it is not a text file.")
        if isinstance(block, str) and self.blocks and len(self.blocks[-1]) < BLOCK_LENGTH:
            self.blocks[-1] += "\0" + block
        else:
            self.blocks.append(block)

    def get_cells(self) -> Cells:
        if len(self.blocks) == 1:
            return _split_block(self.blocks[0])
        return list(chain.from_iterable(map(_split_block, self.blocks)))

    def get_sample(self) -> list[Any]:
        """Return up to about 300 cells, from the start, middle and end."""
        indices = sorted({0, len(self.blocks) // 2, len(self.blocks) - 1})
        blocks = [_split_block(self.blocks[i]) for i in indices]
        return [cell for block in blocks for cell in block[:: 1 + len(block) * len(blocks) // 300]]

    def find_texts(self, character: str) -> Iterator[str]:
        """Yield the text cells that contain `character`, stripped."""
        for block in self.blocks:
            is_numeric_array = isinstance(block, np.ndarray) and block.dtype != object
            if not is_numeric_array and (not isinstance(block, str) or character in block):
                cells = _split_block(block)
                yield from (cell.strip() for cell in cells if isinstance(cell, str) and character in cell)

    def is_blank(self) -> bool:
        return not any(map(format_cell, self.get_cells()))

    def is_numeric(self, missing_values: Collection[str]) -> bool:
        """Return whether most of the cells that are present are numbers."""
        for get_cells in (self.get_sample, self.get_cells):
            counts = {
                cell: n for cell, n in Counter(get_cells()).items() if format_cell(cell, missing_values)
            }
            if counts:
                return 2 * sum(n for cell, n in counts.items() if is_number(cell)) > sum(counts.values())
        return False


@dataclass
class ParsedColumn:
    """A column's numbers, or its indices in `categories`, with NaN where a cell has no usable value."""

    kind: Kind
    values: Array
    categories: list[str] = field(default_factory=list)
    gap_texts: Counter[str] = field(default_factory=Counter)  # the texts of the cells that are NaN
    notes: list[str] = field(default_factory=list)


def _split_block(block: Any) -> Cells:
    return block.split("\0") if isinstance(block, str) else block


def _convert_plain_numbers(block: Any, decimal: str) -> Cells:
    """Return a block's cells, as floats if all are plain numbers. numpy parses those without creating strings."""
    if isinstance(block, str) and block and decimal == ".":
        with suppress(ValueError):
            return np.loadtxt([block], delimiter="\0", comments=None, ndmin=1)
    return _split_block(block)


def parse_number_column(
    name: str, column: RawColumn, decimal: str, missing_values: Collection[str]
) -> ParsedColumn:
    blocks = []
    gap_texts: Counter[str] = Counter()
    for block in column.blocks:
        blocks.append(parse_numbers(_convert_plain_numbers(block, decimal), decimal, missing_values))
        if gap_indices := np.flatnonzero(np.isnan(blocks[-1])).tolist():
            cells = _split_block(block)
            gap_texts.update(format_cell(cells[i]) for i in gap_indices)
    values = np.concatenate(blocks)
    notes = []
    if bounds := find_bounds(column):
        notes.append(
            f"Read the bound {bounds[0]!r} in {name} as {parse_numbers(bounds[:1], decimal)[0]:g}. "
            f"Pass kinds={{{name!r}: 'category'}} to keep it apart."
        )
    with np.errstate(over="ignore"):
        compact = values.astype(np.float32)  # halves the memory of small integers, such as pixels
    is_exact = np.array_equal(compact, values, equal_nan=True)
    return ParsedColumn("number", compact if is_exact else values, [], gap_texts, notes)


def find_bounds(column: RawColumn) -> list[str]:
    """Return the distinct cells that are a bound, such as "4+" or "<0.1"."""
    texts = {text for character in "<>≤≥" for text in column.find_texts(character)}
    texts.update(text for text in column.find_texts("+") if text.endswith("+"))
    return sorted(filter(is_number, texts))


def parse_text_column(
    name: str, column: RawColumn, kind: Kind | None, missing_values: Collection[str], merge_case: bool
) -> ParsedColumn:
    """Parse a column of categories or booleans. If `kind` is None, it is inferred."""
    cells = column.get_cells()
    texts, indices = factorise_cells(cells, missing_values)
    gap_texts = Counter(format_cell(cells[i]) for i in np.flatnonzero(indices < 0).tolist())
    folded = [fold_text(text) for text in texts]
    other_texts = [text for text, key in zip(texts, folded) if key not in BOOLEAN_VALUES]
    if kind == "boolean" and other_texts:
        raise ValueError(f"Column {name!r} has {other_texts[0]!r}. Expected true, false, yes, no, 1 or 0.")
    if kind == "boolean" or (kind is None and texts and not other_texts):
        values = np.array([*(BOOLEAN_VALUES[key] for key in folded), np.nan], np.float32)
        return ParsedColumn("boolean", values[indices], [], gap_texts)

    # Letter case distinguishes short codes, such as the genotypes AA, Aa and aa, but not short answers.
    is_answer = set(folded) <= {"y", "n", "yes", "no", "m", "f", "t"}
    keys = [key if merge_case and (len(key) > 2 or is_answer) else text for text, key in zip(texts, folded)]
    counts = np.bincount(indices[indices >= 0], minlength=len(texts)).tolist()
    spelling_by_key = {key: text for _, text, key in sorted(zip(counts, texts, keys))}  # the most frequent
    categories = sorted(spelling_by_key.values())
    index_by_text = {text: index for index, text in enumerate(categories)}
    values = np.array([*(index_by_text[spelling_by_key[key]] for key in keys), np.nan], np.float32)
    merges = [
        f"{text!r} as {spelling_by_key[key]!r}" for text, key in zip(texts, keys) if text not in index_by_text
    ]
    notes = (
        [f"In {name}, read {format_list(merges)}. Pass merge_case=False to keep them apart."]
        if merges
        else []
    )
    return ParsedColumn("category", values[indices], categories, gap_texts, notes)


def is_row_counter(values: Array) -> bool:
    differences = np.diff(values)
    return len(differences) >= 10 and bool(np.mean(differences == 1) > 0.8)


def explain_unusable(name: str, column: ParsedColumn, missing_values: Collection[str]) -> str:
    """Return why a column should not be a feature by default, or "". `name` is "" if it has none."""
    values = column.values[~np.isnan(column.values)]
    if not len(values):
        return "no values"
    if column.kind == "boolean" or (column.kind == "number" and (values != np.rint(values)).any()):
        return ""
    distinct = np.unique(values)
    distinct_share = len(distinct) / len(values)
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] or [""]
    if {words[0], words[-1]} & IDENTIFIER_WORDS and (distinct_share > 0.5 or len(distinct) > 20):
        return "an identifier"
    if column.kind == "category":
        is_mostly_distinct = distinct_share > 0.5 and len(distinct) > SMALL_CATEGORY_COUNT
        is_text = len(distinct) > MAX_CATEGORY_COUNT or is_mostly_distinct or len(distinct) == len(values) > 3
        return "free text or an identifier" if is_text else ""

    code_counts = [count for text, count in column.gap_texts.items() if text and text not in missing_values]
    if len(code_counts) > 1 and sum(code_counts) > 0.1 * len(column.values) and distinct_share > 0.5:
        return "a mix of numbers and text"
    if distinct_share < 0.9 or {word.removesuffix("s") for word in words} & QUANTITY_WORDS:
        return ""
    if is_row_counter(values) or (distinct_share == 1 and len(distinct) == np.ptp(distinct) + 1 > 10):
        return "row numbers"
    # Without a name, a serial number is long, has a usual length, and is not rounded as an amount would be.
    digit_counts = np.log10(np.maximum(values, 1)).astype(int) + 1
    usual_count = np.bincount(digit_counts).argmax()
    is_serial = (
        usual_count >= 6 and np.mean(digit_counts == usual_count) > 0.5 and np.mean(values % 10 == 0) < 0.3
    )
    if words[-1] in SERIAL_WORDS or words == ["index"] or (not name and len(values) >= 20 and is_serial):
        return "an identifier"
    return ""


def detect_decimal_separator(
    selected: Sequence[RawColumn], others: Sequence[RawColumn], delimiter: str, default: str | None = None
) -> str:
    """Detect the decimal separator of `selected`. If 1,234 is ambiguous, consult `others`, and then `default`."""
    examples, ambiguous_text = _find_decimal_examples(selected, delimiter)
    if len(examples) == 2:
        raise ValueError(
            f"Both {examples['.']} and {examples[',']} appear, so the decimal separator is ambiguous. "
            "Correct one, or pass decimal='.' or decimal=','."
        )
    if not examples:
        if not ambiguous_text:
            return "."
        examples, _ = _find_decimal_examples(others, delimiter)
    if len(examples) == 1:
        return next(iter(examples))
    if default:
        return default
    raise ValueError(
        f"{ambiguous_text} could have three decimals or be in the thousands. Pass decimal='.' or decimal=','."
    )


def _find_decimal_examples(columns: Sequence[RawColumn], delimiter: str) -> tuple[dict[str, str], str]:
    """Return a cell that proves each decimal separator, if there is one, and a cell that is ambiguous, or ""."""
    examples: dict[str, str] = {}
    ambiguous_text = ""
    for column in columns:
        for character in ".,":
            candidate = ""
            for text in islice(column.find_texts(character), 3000):
                decimals = [
                    decimal for decimal, pattern in NUMBER_PATTERNS.items() if pattern.fullmatch(text)
                ]
                if len(decimals) == 1 or (decimals and text[0] in "$£"):
                    examples.setdefault(decimals[0], text)
                    break
                candidate = candidate or (text if decimals else "")
            # 1.234 is an ordinary measurement, unless the locale uses semicolons or it stands beside 980.
            if candidate and not ambiguous_text:
                has_hundreds = any(
                    re.fullmatch(r"-?\d{2,3}", str(cell).strip()) for cell in column.get_sample()
                )
                if character == "," or delimiter == ";" or has_hundreds:
                    ambiguous_text = candidate
    return examples, ambiguous_text


def format_rows(row_numbers: Any) -> str:
    if len(row_numbers) == 1:
        return f"row {row_numbers[0]}"
    return f"{len(row_numbers):,} rows, from row {row_numbers[0]}"


def format_list(items: Sequence[str]) -> str:
    *others, last = items if len(items) <= 5 else chain(items[:3], [f"{len(items) - 3} more"])
    return f"{', '.join(others)} and {last}" if others else last
