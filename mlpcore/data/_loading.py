"""Load a user's data from a file, a DataFrame or arrays."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .._cells import Cells, parse_number
from .._encoding import Encoding, Kind
from .._validation import Array
from ._columns import detect_decimal_separator
from ._dataset import Data
from ._selection import NO_LABEL, Selection
from ._table import Table, TableOptions

MAX_FILE_BYTES = 50_000_000


def load_table(
    source: Any,
    label: Any = None,
    features: Sequence[Any] | None = None,
    *,
    task: str | None = None,
    kinds: Mapping[Any, Kind] | None = None,
    missing: str = "drop",
    missing_values: Sequence[str] | None = None,
    merge_case: bool = True,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Data:
    """Load labelled examples from a table.

    Identify a column by its name, or by its position from 0; an unnamed index column is not counted.
    Each guess is printed with the argument that overrides it.

    Parameters
    ----------
    source : str, path-like or DataFrame
        A text or .xlsx file, or a pandas or polars DataFrame.
    label : str or int, optional
        The label column. By default it is guessed.
    features : sequence of str or int, optional
        The feature columns. The default is every other column, except identifiers, free text, and those
        whose gaps would leave fewer than 90% of the labelled rows. Categories are one-hot encoded.
    task : {"classification", "regression"}, optional
        Whether numeric labels are classes or a quantity. By default this is guessed.
    kinds : mapping, optional
        The kind of some columns, each "number", "boolean" or "category", as in `{"floor": "category"}`.
        The default features include these columns.
    missing : {"drop", "impute"}
        Whether a row with a missing feature is left out, or gets the column's median or most frequent value.
        `Data.split` computes those values from the training set.
    missing_values : sequence of str, optional
        The texts that mean a missing value, instead of NA, N/A, NaN, NULL and ?. An empty cell always does.
    merge_case : bool
        Whether classes and categories that differ only in letter case or spacing are merged.
    header : bool, optional
        Whether the table has a header row. By default this is detected.
    decimal : {".", ","}, optional
        The decimal separator. By default it is detected.
    encoding : str, optional
        The text encoding, such as "cp1252". By default it is detected.
    sheet : str or int, optional
        The sheet of a workbook. The default is the first that holds a table.

    Returns
    -------
    Data
        The usable rows. Its `notes`, which are also printed, say what was guessed or omitted, and why.
    """
    features = list_columns(features)
    options = TableOptions(kinds, missing, missing_values, merge_case, header, decimal, encoding, sheet)
    data = open_table(source, options, [label, *(features or ())]).select(label, features, task)
    for note in data.notes:
        print(note)
    return data


def list_columns(columns: Any) -> list[Any] | None:
    """Convert one column, or an iterable of columns, to a list."""
    if columns is None:
        return None
    return list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]


def open_table(
    source: Any, options: TableOptions | None = None, expected_columns: Iterable[Any] = ()
) -> Table:
    """Read every column of a file or a DataFrame. The names in `expected_columns` help to find the header."""
    options = options or TableOptions()
    if hasattr(source, "columns") or isinstance(source, Mapping):
        return Table.from_frame(source, options)
    if not isinstance(source, str | PathLike):
        raise ValueError(f"Expected the path of a file, or a DataFrame, not {type(source).__name__}.")
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.resolve()}.")
    check_file_size(path.name, path.stat().st_size)
    expected_names = {column.strip() for column in expected_columns if isinstance(column, str)} - {""}
    table = Table.read(path.name, path.read_bytes(), options, expected_names)
    table.path = str(source)
    return table


def check_file_size(file_name: str, byte_count: int) -> None:
    """Raise ValueError if `byte_count` exceeds MAX_FILE_BYTES."""
    if byte_count > MAX_FILE_BYTES:
        raise ValueError(
            f"{file_name} has {byte_count / 1e6:.1f} MB, and the limit is {MAX_FILE_BYTES / 1e6:.0f} MB."
        )


def read_raw_columns(path: str | PathLike[str], encoding: Encoding) -> dict[Any, Cells]:
    """Read the columns of `encoding` from a file, whose decimal separator may differ from the training file's."""
    table = open_table(path, expected_columns=map(str, encoding.names))
    for note in table.notes:
        print(note)
    columns_by_name = dict(zip(table.names, table.columns))
    found = {
        column: columns_by_name[str(column.name)]
        for column in encoding.columns
        if str(column.name) in columns_by_name
    }
    raw_columns = {column.name: raw.get_cells() for column, raw in found.items()}
    if numeric := {column: raw for column, raw in found.items() if column.kind == "number"}:
        training_decimal = next(iter(numeric)).decimal
        decimal = detect_decimal_separator(
            list(numeric.values()), table.columns, table.delimiter, training_decimal
        )
        if decimal != training_decimal:
            for column in numeric:
                cells = raw_columns[column.name]
                values = [parse_number(cell, decimal) for cell in cells]
                raw_columns[column.name] = [cell if np.isnan(x) else x for cell, x in zip(cells, values)]
    return raw_columns


def encode_features(source: Any, missing: str) -> tuple[Array, Encoding]:
    """Encode every row of a table that has no label column, and print what was guessed or left out."""
    if isinstance(source, Data) and source.encoding is not None:
        return source.X, source.encoding
    table = open_table(source, TableOptions(missing=missing))
    selection = Selection(table, NO_LABEL, None)
    X, encoding = selection.encode_features(selection.is_labelled)
    for note in table.notes + selection.get_feature_notes():
        print(note)
    if left_out := selection.describe_left_out():
        print(f"Left out {left_out}. To choose the columns, fit load_table(table, label, features).")
    return X, encoding


def convert_to_data(source: Any) -> Data:
    """Convert `Data`, a pair (X, labels), or a path or DataFrame that needs no `load_table` options."""
    if isinstance(source, Data):
        return source
    if isinstance(source, tuple) and len(source) == 2:
        return Data(*source)
    if isinstance(source, str | PathLike) or hasattr(source, "columns"):
        return load_table(source)
    raise ValueError(
        f"Expected Data, a pair (X, labels), a DataFrame or a path, not {type(source).__name__}."
    )
