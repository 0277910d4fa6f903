"""Validation of input where it enters the package. Each ValueError names the parameter and what was expected."""

from collections.abc import Mapping
from datetime import date
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def _reject_masked(values: Any, name: str) -> None:
    """Raise ValueError if `values` has masked entries, which `np.asarray` would silently unmask."""
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and values.mask.any():
        index = np.argwhere(np.atleast_1d(values.mask))[0].tolist()
        raise ValueError(f"{name} must have no missing values, but {name}{index} is masked.")


def check_array(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of finite floats."""
    _reject_masked(values, name)
    try:
        if np.iscomplexobj(values):
            raise TypeError("complex values")
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as cause:
        raise ValueError(f"{name} must hold only real numbers, in rows of equal length ({cause}).") from None
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise ValueError(f"{name} must hold finite numbers, but {name}{index} is NaN or infinite.")
    return array


def check_matrix(values: ArrayLike, name: str, column_count: int | None = None) -> Array:
    """Return `values` as a matrix with one example in each row. A 1-D array becomes one column."""
    array = check_array(values, name)
    if array.ndim == 1 and column_count in (None, 1):
        array = array[:, None]
    if array.ndim != 2 or array.shape[1] == 0 or column_count not in (None, array.shape[1]):
        hint = " For a single example, write [x]." if array.shape == (column_count,) else ""
        raise ValueError(
            f"{name} must have shape (n, {column_count or 'd'}), one example in each row, "
            f"not {array.shape}.{hint}"
        )
    return array


def _convert_label_objects(labels: list[Any]) -> Array:
    """Convert Python objects to an array of strings, of numbers or of dates."""
    label_types = set(map(type, labels))
    for base_types in (str, (Real, np.bool_)):
        if all(issubclass(label_type, base_types) for label_type in label_types):
            return np.array(labels)
    missing_indices = [
        index
        for index, label in enumerate(labels)
        if not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT")
    ]
    if missing_indices:
        raise ValueError(
            f"labels must have none missing, but {len(missing_indices)} of {len(labels)} are missing, "
            f"first at indices {missing_indices[:5]}. Remove those rows."
        )
    if all(isinstance(label, date) and getattr(label, "tzinfo", None) is None for label in labels):
        return np.array(labels, "datetime64")
    type_names = " and ".join(sorted(label_type.__name__ for label_type in label_types))
    raise ValueError(
        f"labels must be all strings, all numbers, or all dates with no time zone, but hold {type_names}."
    )


def check_examples(X: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    """Return X as a matrix, and `labels` as a 1-D array with one label for each row."""
    inputs = check_matrix(X, "X")
    label_array = np.asarray(labels)
    if label_array.shape not in ((len(inputs),), (len(inputs), 1)):
        raise ValueError(
            f"Expected one label for each of the {len(inputs)} rows of X, not shape {label_array.shape}."
        )
    _reject_masked(labels, "labels")
    if label_array.dtype.kind in "OT" or label_array.dtype.kind in "US" and not hasattr(labels, "dtype"):
        # Check the original objects, because numpy converts a NaN among strings to the string "nan".
        label_array = _convert_label_objects(np.asarray(labels, dtype=object).ravel().tolist())
    if label_array.dtype.kind in "mM" and np.isnat(label_array).any():
        raise ValueError(
            f"labels must have none missing, but labels[{np.isnat(label_array).argmax()}] is NaT."
        )
    if label_array.dtype.kind == "f":
        check_array(label_array, "labels")
    return inputs, label_array.ravel()


def get_by_name[Value](table: Mapping[str, Value], name: str, kind: str) -> Value:
    """Return `table[name]`, or raise ValueError that lists the valid names of this `kind`."""
    if not isinstance(name, str) or name not in table:
        raise ValueError(f"Unknown {kind} {name!r}. Choose from {', '.join(map(repr, table))}.")
    return table[name]


def check_integer(value: Any, name: str, minimum: int = 0) -> int:
    """Return `value` as an int that is at least `minimum`."""
    if not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer, {minimum} or more, not {value!r}.")
    return int(value)


def check_non_negative(value: Any, name: str) -> float:
    """Return `value` as a finite float that is not negative."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a number, 0 or more, not {value!r}.")
    return float(value)


def check_fraction(value: Any, name: str) -> float:
    """Return `value` as a float in the interval [0, 1)."""
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise ValueError(f"{name} must be a number from 0 up to, but not including, 1, not {value!r}.")
    return float(value)


def check_distribution(values: ArrayLike, name: str, length: int) -> Array:
    """Return `values` as an array of `length` probabilities that sum to 1."""
    probabilities = check_array(values, name)
    if probabilities.shape != (length,) or probabilities.min() < 0 or not np.isclose(probabilities.sum(), 1):
        raise ValueError(
            f"Expected {length} {name} that sum to one, none negative, not {probabilities.tolist()}."
        )
    return probabilities
