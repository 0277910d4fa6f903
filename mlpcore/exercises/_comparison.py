"""Compare results: numbers, arrays, or ragged lists of arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._network import Network
from .._validation import Array


def _convert_to_array(value: Any) -> Array | None:
    """Return `value` as a float array, or None if it is ragged or not numeric."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def discard_zero_imaginary_part(value: Any) -> Any:
    """Convert a complex result whose imaginary part is rounding error, as from `eigvals`, to a real one."""
    if isinstance(value, np.ndarray | np.generic | complex) and np.iscomplexobj(value):
        return np.real_if_close(value, tol=1e6)[()]
    return value


def get_shape(value: Any) -> Any:
    """Return a tuple for an array, a list of shapes for a ragged list, and otherwise the name of the type."""
    array = _convert_to_array(value)
    if array is not None:
        return array.shape
    if isinstance(value, list | tuple):
        return [get_shape(element) for element in value]
    return type(value).__name__


def _flatten_numbers(value: Any) -> Array:
    """Return all the numbers in `value` as one vector."""
    array = _convert_to_array(value)
    if array is not None:
        return array.ravel()
    elements = value if isinstance(value, list | tuple) else ()
    return np.concatenate([[], *map(_flatten_numbers, elements)])


def are_close(actual: Any, expected: Any, tolerance: float) -> bool:
    """Test whether two results have the same structure and agree to the relative `tolerance`."""
    actual_array, expected_array = _convert_to_array(actual), _convert_to_array(expected)
    if actual_array is not None and expected_array is not None:
        return actual_array.shape == expected_array.shape and np.allclose(
            actual_array, expected_array, rtol=tolerance, atol=tolerance / 100, equal_nan=True
        )
    if isinstance(expected, list | tuple):
        if not isinstance(actual, list | tuple) or len(actual) != len(expected):
            return False
        return all(are_close(*pair, tolerance) for pair in zip(actual, expected))
    if actual_array is not None or expected_array is not None:
        return False
    return isinstance(actual, type(expected)) and bool(np.array_equal(actual, expected))


def was_modified(before: Any, after: Any) -> bool:
    """Test whether a call changed an argument by more than rounding error."""
    if isinstance(before, Network):
        return was_modified(before.weights, after.weights)
    if hasattr(before, "X"):
        return was_modified(before.X, after.X)
    if not isinstance(before, np.ndarray | list | tuple):
        return False
    return get_shape(before) != get_shape(after) or not np.allclose(
        _flatten_numbers(before), _flatten_numbers(after), rtol=1e-12, atol=1e-14, equal_nan=True
    )


def diagnose_mismatch(
    actual: list[Any], expected: list[Any], cases: Sequence[Any], failed_index: int, tolerance: float
) -> str:
    """Name a mistake that is possible in any exercise, or return an empty string.

    `actual` and `expected` hold a result for each case, and `failed_index` is the first that differs.
    """
    pairs = list(zip(actual, expected))
    if all(_is_transposed(*pair, tolerance) for pair in pairs):
        return "The values are correct, but the result is transposed: its rows and columns are swapped."
    for actual_result, expected_result in [pairs[failed_index], *pairs]:
        if get_shape(actual_result) != get_shape(expected_result):
            return (
                f"The result has the wrong shape: expected {_format_shape(expected_result)}, "
                f"got {_format_shape(actual_result)}."
            )

    actual_values, expected_values = _flatten_numbers(actual), _flatten_numbers(expected)
    if not np.isfinite(actual_values).all() and np.isfinite(expected_values).all():
        return "It returns NaN or infinity. Look for exp of a large number, log of 0, or division by 0."
    if not expected_values.any():
        return ""
    if are_close(-actual_values, expected_values, tolerance):
        return "The sign is flipped: every value is the negative of the expected one."
    example_counts = np.repeat(
        [_count_examples(case) for case in cases], [len(_flatten_numbers(result)) for result in actual]
    )
    if are_close(actual_values * example_counts, expected_values, tolerance):
        return "It computes a mean where a sum is expected: it is too small by a factor of the example count."
    if are_close(actual_values / example_counts, expected_values, tolerance):
        return "It computes a sum where a mean is expected: it is too large by a factor of the example count."
    if np.count_nonzero(expected_values) > 1 and actual_values.any():
        factor = actual_values @ expected_values / (expected_values @ expected_values)
        if are_close(actual_values, factor * expected_values, tolerance):
            return f"Every value is {factor:.3g} times the expected one."
    return ""


def _is_transposed(actual: Any, expected: Any, tolerance: float) -> bool:
    array = _convert_to_array(actual)
    return array is not None and are_close(array.T, expected, tolerance)


def _format_shape(value: Any) -> str:
    shape = get_shape(value)
    return "a single number" if shape == () else str(shape)


def _count_examples(case: Sequence[Any]) -> int:
    """Return the length of the last array argument, or 1 if there is none."""
    for argument in reversed(case):
        if isinstance(argument, np.ndarray) and argument.ndim > 0:
            return len(argument)
    return 1
