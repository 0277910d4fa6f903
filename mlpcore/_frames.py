"""The adapter between the computation and tables: pandas and polars frames, mappings, paths and `Data`.

narwhals and `mlpcore.data` are imported only when a table is passed, so `import mlpcore` needs numpy alone.
"""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

from ._cells import Cells
from ._encoding import Encoding
from ._validation import Array


def is_table(source: Any) -> bool:
    """Return whether `source` has named columns: a frame, a mapping, a path, or `Data` from a table."""
    if isinstance(source, str | PathLike | Mapping):
        return True
    return hasattr(source, "columns") or getattr(source, "encoding", None) is not None


def read_frame(frame: Any) -> dict[Any, Cells]:
    """Return the raw columns of a frame, or of a mapping from names to sequences."""
    if isinstance(frame, Mapping):
        columns: dict[Any, Cells] = {name: np.array(cells, object, ndmin=1) for name, cells in frame.items()}
        if len(lengths := {len(cells) for cells in columns.values()}) > 1:
            raise ValueError(f"Expected columns of equal length, not of lengths {sorted(lengths)}.")
        return columns

    import narwhals

    columns = {}
    for series in narwhals.from_native(frame, eager_only=True).iter_columns():
        is_null = series.is_null().to_numpy()
        if series.dtype.is_float() or series.dtype.is_integer() and not is_null.any():
            columns[series.name] = series.to_numpy()
        else:
            columns[series.name] = [None if null else cell for cell, null in zip(series.to_list(), is_null)]
    return columns


def encode_table(source: Any, encoding: Encoding) -> Array:
    """Return X for a `source` that `is_table`. Its columns are matched by name, and every row is kept."""
    if isinstance(source, str | PathLike):
        from .data._loading import read_raw_columns

        return encoding.encode(read_raw_columns(source, encoding))
    if hasattr(source, "_decode_columns"):
        return encoding.encode(source._decode_columns())
    return encoding.encode(read_frame(source))


def infer_encoding(source: Any, missing: str = "drop") -> tuple[Array, Encoding]:
    """Return X and its encoding for a table of features with no label column, and print the columns left out.

    Every row is kept, so a missing value raises ValueError unless `missing` is "impute".
    """
    from .data._loading import encode_features

    return encode_features(source, missing)
