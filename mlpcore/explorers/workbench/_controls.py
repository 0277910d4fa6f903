"""The kinds of control that only the playground needs."""

from collections.abc import Callable, Mapping
from os import fspath
from typing import Any

import ipywidgets as widgets

from ...live import State
from ...live._control import Control, ControlValues, NotSerialisableError, UpdateHandler
from ...live._upload import is_upload_path


def convert_tuple(values: Any, item_type: type, length: int) -> tuple[Any, ...]:
    """Return `values` as a tuple of `length` items of `item_type`, or raise TypeError."""
    if len(values) != length:
        raise TypeError(f"expected {length} numbers, not {values!r}")
    return tuple(map(item_type, values))


class CheckedState(State):
    """A `State` whose value must be accepted by `convert`, which returns its stored form."""

    def __init__(self, default: Any, convert: Callable[[Any], Any], restart: bool = False) -> None:
        super().__init__(default, restart)
        self.convert = convert

    def validate(self, value: Any) -> Any:
        try:
            return super().validate(self.convert(value))
        except (TypeError, IndexError) as error:
            raise ValueError(f"{self.name} is malformed: {error}.") from None


class RunEdit(Control):
    """A write-only control that calls `apply(explorer, value)`. If `edits_run`, the call is recorded in the run."""

    is_stored = False

    def __init__(self, apply: Callable[[Any, Any], object], edits_run: bool) -> None:
        super().__init__("", None, restart=False)
        self.apply = apply
        self.edits_run = edits_run

    def read_value(self, values: ControlValues) -> None:
        return None

    def write_value(self, values: ControlValues, value: Any) -> None:
        self.apply(values.owner, value)


class FilePath(Control):
    """The path of a file, or "". Saved state can name only an upload."""

    def validate(self, value: Any) -> Any:
        return fspath(value)

    def serialise(self, value: Any) -> Any:
        if value and not is_upload_path(value):
            raise NotSerialisableError(f"{self.name} is given by a cell, so it is not saved.")
        return value

    def deserialise(self, data: Any) -> Any:
        if data != "" and not (isinstance(data, str) and is_upload_path(data)):
            raise ValueError(f"A saved {self.name} must be an uploaded file.")
        return data


class OptionMenu(Control):
    """A menu for an option of `load_table`. `values_by_label` starts with the default."""

    def __init__(self, label: str, values_by_label: Mapping[str, Any]) -> None:
        super().__init__(label, next(iter(values_by_label.values())))
        self.values_by_label = values_by_label

    def validate(self, value: Any) -> Any:
        if value not in self.values_by_label.values():
            expected = ", ".join(map(repr, self.values_by_label.values()))
            raise ValueError(f"{self.name} must be one of {expected}, not {value!r}.")
        return value

    def create_widget(self, value: Any) -> Any:
        return widgets.Dropdown(options=list(self.values_by_label), description=self.label)

    def connect_widget(self, widget: Any, handle_update: UpdateHandler) -> None:
        widget.observe(lambda change: handle_update(lambda _: self.values_by_label[change.new]), "value")

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        index = list(self.values_by_label.values()).index(getattr(explorer, self.name))
        if widget.index != index:
            widget.index = index


class OptionText(Control):
    """A text box for an option of `load_table`. `parse` converts its text, and an empty box means None."""

    def __init__(self, label: str, placeholder: str, parse: Callable[[str], Any] = str) -> None:
        super().__init__(label, None)
        self.placeholder = placeholder
        self.parse = parse

    def validate(self, value: Any) -> Any:
        return value if isinstance(value, str | int | None) else tuple(map(str, value))

    def create_widget(self, value: Any) -> Any:
        return widgets.Text(description=self.label, placeholder=self.placeholder, continuous_update=False)

    def connect_widget(self, widget: Any, handle_update: UpdateHandler) -> None:
        def convert_text(text: str) -> Any:
            return self.parse(text.strip()) if text.strip() else None

        widget.observe(lambda change: handle_update(lambda _: convert_text(change.new)), "value")

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        value = getattr(explorer, self.name)
        text = "" if value is None else (", ".join(value) or ",") if isinstance(value, tuple) else str(value)
        if widget.value != text:
            widget.value = text
