"""The control that selects a built-in or user-supplied data set, and the validation of the latter."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..data import Data
from ..data._loading import convert_to_data
from ..live import Choice
from ..live._control import NotSerialisableError
from ..live._upload import is_upload_path

MAX_CLASS_COUNT = 26
MAX_ROW_COUNT = 250_000
MAX_FEATURE_COUNT = 100


def check_limits(data: Data, classes: bool = True) -> Data:
    """Return `data`, or raise ValueError if its row, feature or (if `classes`) class count is out of range."""
    for count, limit, noun in (
        (len(data), MAX_ROW_COUNT, "rows"),
        (len(data.encoding.columns) if data.encoding else data.X.shape[1], MAX_FEATURE_COUNT, "features"),
    ):
        if count > limit:
            raise ValueError(f"The data has {count:,} {noun}, and the limit is {limit:,}.")
    if len(data) < 2:
        raise ValueError(
            f"Expected at least two rows, one for training and one for testing, not {len(data)}."
        )
    if classes and not 2 <= len(data.classes) <= MAX_CLASS_COUNT:
        message = (
            f"{data.label or 'The label'} has {len(data.classes):,} different values, and the limit is from 2 "
            f"to {MAX_CLASS_COUNT} classes."
        )
        if data.labels.dtype.kind in "iuf" and len(data.classes) > MAX_CLASS_COUNT:
            message += " For a continuous target, choose task='regression' in the playground."
        elif data.label:
            message += " Choose another label: pass label=, or use the playground's tab “Your table”."
        raise ValueError(message)
    return data


def check_planar_data(source: Any) -> Data:
    """Convert `source` to Data, and check that it is within the limits and has exactly two features."""
    data = check_limits(convert_to_data(source))
    if len(data.features) != 2:
        raise ValueError(
            f"This explorer needs two features, not {len(data.features)}. Choose two, or use playground(data)."
        )
    return data


@lru_cache(maxsize=2)
def split_in_half(data: Data) -> tuple[Data, Data]:
    """Split by group into a training set that contains every class, and a test set with the same colours."""
    groups = np.arange(len(data)) if data.groups is None else data.groups
    _, test = replace(data, groups=groups).split()
    is_test = np.isin(groups, test.groups)  # type: ignore[arg-type]
    for label in data.classes:
        in_class = data.labels == label
        if is_test[in_class].all():
            # Move the first group that contains this class to the training set.
            is_test[groups == groups[in_class][0]] = False
    if not is_test.any():
        raise ValueError(
            f"The data has too few rows ({len(data)}) to train on each of its {len(data.classes)} classes "
            "and keep a test set."
        )
    return data.fix_colours()._split_by_mask(is_test)


def is_file_name(text: str) -> bool:
    """Return whether `text` names a file, not a built-in data set."""
    return "." in text or is_upload_path(text)


class DataSource(Choice):
    """A control whose value is a name in `options`, or the result of `convert` for a path or other object."""

    def __init__(
        self, options: Iterable[str], default: Any = None, convert: Callable[[Any], Any] = check_planar_data
    ) -> None:
        super().__init__("Data", options, default)
        self.convert = convert

    def validate(self, value: Any) -> Any:
        is_option_name = isinstance(value, str) and not is_file_name(value)
        return super().validate(value) if is_option_name else self.convert(value)

    def serialise(self, value: Any) -> Any:
        name = getattr(value, "path", value)
        if not self._can_save(name):
            raise NotSerialisableError(f"{self.name} is given by a cell, so it is not saved.")
        return name

    def deserialise(self, data: Any) -> Any:
        if not self._can_save(data):
            raise ValueError(f"A saved {self.name} must be a built-in data set or an uploaded file.")
        return data

    def _can_save(self, name: Any) -> bool:
        return isinstance(name, str) and (name in self.options or is_upload_path(name))

    def format_source(self, value: Any) -> str:
        return super().format_source(getattr(value, "path", "") or value)

    def create_widget(self, value: Any) -> Any:
        return super().create_widget(self.default)

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        value = getattr(explorer, self.name)
        if not any(value == option for _, option in widget.options):
            widget.options = [
                *widget.options[: len(self.options)],
                (getattr(value, "name", "your data"), value),
            ]
        widget.value = value
