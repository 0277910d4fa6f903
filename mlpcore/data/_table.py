"""A table from a file or a frame: its named columns, and the options with which they are read."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, get_args

import numpy as np

from .._cells import MISSING_VALUES
from .._encoding import Kind
from .._frames import read_frame
from . import _text
from ._columns import SPREADSHEET_ERRORS, RawColumn
from ._dataset import Data
from ._layout import SAMPLE_ROW_COUNT, Layout, read_columns
from ._selection import ColumnRole, Selection


@dataclass(frozen=True)
class TableOptions:
    """The keyword options of `load_table`, which describes them, except `task`."""

    kinds: Mapping[Any, Kind] | None = None
    missing: str = "drop"
    missing_values: Sequence[str] | None = None
    merge_case: bool = True
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.missing not in ("drop", "impute"):
            raise ValueError(f"missing must be 'drop' or 'impute', not {self.missing!r}.")
        kinds = {} if self.kinds is None else self.kinds
        if not isinstance(kinds, Mapping) or any(kind not in get_args(Kind) for kind in kinds.values()):
            raise ValueError(f"kinds must map each column to one of {get_args(Kind)}, not {self.kinds!r}.")


class Table:
    """A parsed table. `names` are distinct strings; `keys` are the same, except that a frame's keep their type."""

    def __init__(self, name: str, layout: Layout, options: TableOptions, delimiter: str = "") -> None:
        self.name = name
        self.path = ""  # as the user gave it
        self.options = options
        self.delimiter = delimiter
        self.header, self.columns, self.row_numbers, self.notes = layout
        texts = [str(key) or f"column {i}" for i, key in enumerate(self.header)]
        counts = Counter(texts)
        self.names = [text if counts[text] == 1 else f"{text} (column {i})" for i, text in enumerate(texts)]
        self.keys = [key if str(key) == name else name for key, name in zip(self.header, self.names)]
        given = MISSING_VALUES if options.missing_values is None else options.missing_values
        self.missing_values = (given,) if isinstance(given, str) else tuple(map(str, given))
        self.gap_values = (*self.missing_values, *SPREADSHEET_ERRORS)  # every text that is not a value
        self.kinds = {self.get_index(column): kind for column, kind in (options.kinds or {}).items()}

    def __str__(self) -> str:
        return self.name

    @classmethod
    def from_frame(cls, frame: Any, options: TableOptions) -> Table:
        raw_columns = read_frame(frame)
        columns = list(map(RawColumn, raw_columns.values()))
        row_count = len(next(iter(raw_columns.values()), ()))
        if not row_count:
            raise ValueError("The DataFrame has no rows.")
        return cls("your table", Layout(list(raw_columns), columns, np.arange(row_count), []), options)

    @classmethod
    def read(
        cls, name: str, content: bytes, options: TableOptions, expected_names: Collection[str] = ()
    ) -> Table:
        """Parse a file's `content`. `expected_names` are column names that help to find the header row."""
        notes: list[str] = []
        try:
            if name.lower().endswith((".xlsx", ".xlsm")):
                from ._workbook import read_workbook

                batch, notes = read_workbook(content, options.sheet)
                batches, delimiter = iter([batch]), ""
            else:
                encoding = options.encoding or _text.detect_encoding(content)
                if not options.encoding and encoding not in (
                    "utf-8",
                    "utf_16",
                ):  # utf_16 has a byte-order mark
                    notes.append(_text.describe_encoding(content, encoding))
                lines = list(islice(filter(str.strip, _text.open_text(content, encoding)), SAMPLE_ROW_COUNT))
                delimiter, width = _text.detect_delimiter(lines)
                batches = _text.read_batches(_text.open_text(content, encoding), delimiter, width)
            layout = read_columns(batches, delimiter, options.header, expected_names)
        except UnicodeError as cause:
            raise ValueError(f"{name} is not {encoding} text ({cause}). Pass another encoding=.") from None
        except Exception as cause:  # a damaged workbook fails in many ways
            raise ValueError(f"{name} could not be read as a table. {cause}") from None
        return cls(name, layout._replace(notes=notes + layout.notes), options, delimiter)

    def get_index(self, column: Any) -> int:
        """Return the index of a column that is given by name or by position. A name takes precedence."""
        if column in self.keys:
            return self.keys.index(column)
        if column in self.names:
            return self.names.index(column)
        has_integer_names = all(isinstance(key, int | np.integer) for key in self.keys)
        if isinstance(column, int | np.integer) and -len(self.names) <= column < len(self.names):
            if has_integer_names and column >= 0:
                raise ValueError(f"{self.name} has no column named {column}. Choose from {self.keys}.")
            return int(column) % len(self.names)
        expected_name, names = str(column).strip(), [str(name).strip() for name in self.header]
        indices = [i for i, name in enumerate(names) if name == expected_name]
        indices = indices or [
            i for i, name in enumerate(names) if name.casefold() == expected_name.casefold()
        ]
        if len(indices) > 1:
            raise ValueError(f"Columns {indices} are all called {column!r}. Choose one by its position.")
        if not indices:
            raise ValueError(
                f"{self.name} has no column {column!r}. Choose from {', '.join(map(repr, self.names))}, "
                f"or a position from 0 to {len(self.names) - 1}."
            )
        return indices[0]

    def infer_roles(
        self, label: Any = None, features: Any = None, task: str | None = None
    ) -> list[ColumnRole]:
        """Return the role that `select` gives each column, with the reason."""
        return Selection(self, label, features, task).roles

    def select(self, label: Any = None, features: Any = None, task: str | None = None) -> Data:
        """Encode the usable rows. The result's `notes` list each guess and omission."""
        return Selection(self, label, features, task).build_data()
