"""The fitted encoding of a table's columns as the features X. It needs only numpy.

Interfaces:

- Raw columns are a mapping from a column's name to its cells, a list or a 1-D array (see `_cells`).
- `Encoding.encode(raw_columns)` returns X, with one column for each of `Encoding.feature_names`.
  `Encoding.names` are the source columns. `to_dict` and `from_dict` convert to and from JSON values.
- `Data.encoding` is the `Encoding` of `Data.X`, or None for bare arrays. Its imputation values come from the
  rows of that `Data` alone; the test set of `Data.split` has those of the training set.
- `Data.task` is "classification" or "regression" for a table, as `load_table` printed it, and otherwise None.
  `Data.is_regression` also decides for bare arrays, with `is_continuous`.
- `_frames` is the adapter for frames, paths and `Data`: `is_table(source)`, `encode_table(source, encoding)`
  for `predict`, and `infer_encoding(frame)` for `fit`.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime
from typing import Any, Literal

import numpy as np

from ._cells import (
    BOOLEAN_VALUES,
    MISSING_VALUES,
    Cells,
    factorise_cells,
    fold_text,
    format_cell,
    parse_numbers,
)
from ._validation import Array

Kind = Literal["number", "boolean", "category"]
MAX_CLASS_COUNT = 20  # integer labels with more distinct values than this may be a quantity


def is_continuous(labels: Array) -> bool:
    """Return whether `labels` look like the values of a quantity, rather than classes."""
    if labels.dtype.kind not in "iuf":
        return False
    values = np.unique(labels)
    if (values % 1).any():
        return len(values) > 10 or 2 * len(values) > max(len(labels), 4)
    is_consecutive = len(values) > 0 and float(values[-1]) - float(values[0]) == len(values) - 1
    is_class_index = is_consecutive and values[0] in (0, 1) and len(labels) >= 2 * len(values)
    is_mostly_distinct = len(values) > 10 and 2 * len(values) > len(labels)
    return (len(values) > MAX_CLASS_COUNT or is_mostly_distinct) and not is_class_index


@dataclass(frozen=True)
class Column:
    """One source column. A number or a boolean is one feature, and a category has one for each of its values."""

    name: Any
    kind: Kind = "number"
    categories: tuple[str, ...] = ()
    fill: float | None = None  # imputed for a missing cell; for a category, an index in `categories`
    decimal: str = "."

    @property
    def feature_names(self) -> list[str]:
        if self.kind == "category":
            return [f"{self.name}={category}" for category in self.categories]
        return [str(self.name)]

    def parse(self, cells: Cells, missing_values: tuple[str, ...]) -> Array:
        """Return each cell's number, 0 or 1, or category index. It is NaN for a missing cell."""
        if self.kind == "number":
            values = parse_numbers(cells, self.decimal, missing_values)
            for row in np.flatnonzero(np.isnan(values)):
                if text := format_cell(cells[row], missing_values):
                    raise ValueError(f"Column {self.name!r} has {text!r} at index {row}. Expected a number.")
            return values
        exact = {category: float(index) for index, category in enumerate(self.categories)}
        folded = {fold_text(text): index for text, index in exact.items()} if exact else BOOLEAN_VALUES
        texts, indices = factorise_cells(cells, missing_values)
        for text in texts:
            if fold_text(text) not in folded:
                raise ValueError(
                    f"Column {self.name!r} has the category {text!r}, which was not in the training data. "
                    f"Expected one of {list(self.categories or BOOLEAN_VALUES)}."
                )
        return np.array([*(exact.get(text, folded[fold_text(text)]) for text in texts), np.nan])[indices]

    def expand(self, values: Array) -> Array:
        """Convert the result of `parse` to features, of shape (example_count, len(feature_names))."""
        is_missing = np.isnan(values)
        if is_missing.any():
            if self.fill is None:
                raise ValueError(
                    f"Column {self.name!r} has a missing value at index {is_missing.argmax()}. "
                    "Remove that row, or load the training data with missing='impute'."
                )
            values = np.where(is_missing, self.fill, values)
        if self.kind == "category":
            return values[:, None] == np.arange(len(self.categories))
        return values[:, None]

    def fit_imputation(self, values: Array) -> Column:
        """Return a copy that imputes the median of `values` or, unless they are numbers, the most frequent."""
        present = values[~np.isnan(values)]
        if not len(present):
            return replace(self, fill=0.0)
        fill = np.median(present) if self.kind == "number" else np.bincount(present.astype(int)).argmax()
        return replace(self, fill=float(fill))


@dataclass(frozen=True)
class Encoding:
    """The source columns of X, in order, and the texts that stand for a missing value."""

    columns: tuple[Column, ...]
    missing_values: tuple[str, ...] = MISSING_VALUES

    @property
    def names(self) -> list[Any]:
        return [column.name for column in self.columns]

    @property
    def feature_names(self) -> list[str]:
        return [name for column in self.columns for name in column.feature_names]

    def encode(self, raw_columns: Mapping[Any, Cells]) -> Array:
        """Return X, of shape (example_count, len(feature_names)). Other columns, and their order, are ignored."""
        if absent := [name for name in self.names if name not in raw_columns]:
            raise ValueError(f"Expected the columns {self.names}, but the table has no {absent}.")
        blocks = [
            column.expand(column.parse(raw_columns[column.name], self.missing_values))
            for column in self.columns
        ]
        return np.hstack(blocks, dtype=float)

    def to_dict(self) -> dict[str, Any]:
        columns = [
            asdict(column) | {"name": name_to_json(column.name), "categories": list(column.categories)}
            for column in self.columns
        ]
        return {"columns": columns, "missing_values": list(self.missing_values)}

    @classmethod
    def from_dict(cls, entry: Mapping[str, Any]) -> Encoding:
        columns = [
            Column(**item | {"name": name_from_json(item["name"]), "categories": tuple(item["categories"])})
            for item in entry["columns"]
        ]
        return cls(tuple(columns), tuple(entry["missing_values"]))


def name_to_json(name: Any) -> Any:
    """Convert a column name to a JSON value. A name of a type that JSON cannot hold is stored as text."""
    if isinstance(name, np.generic):
        name = name.item()
    if isinstance(name, tuple):
        return [name_to_json(part) for part in name]
    if isinstance(name, date):
        return {"datetime" if isinstance(name, datetime) else "date": name.isoformat()}
    return name if isinstance(name, str | int | float | None) else str(name)


def name_from_json(value: Any) -> Any:
    """Invert `name_to_json`."""
    if isinstance(value, dict):
        return (
            date.fromisoformat(value["date"])
            if "date" in value
            else datetime.fromisoformat(value["datetime"])
        )
    return tuple(map(name_from_json, value)) if isinstance(value, list) else value
