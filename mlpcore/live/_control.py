"""The base class of controls, and the values that one explorer holds for its controls."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

from .._validation import get_by_name
from ._run_history import RunHistory

type Update = Callable[[Any], Any]  # maps a control's current value to its new one
type UpdateHandler = Callable[[Update], None]


class NotSerialisableError(ValueError):
    """A control's value has no JSON form."""


class Control:
    """One setting of an explorer: a Python attribute and, if `create_widget` returns one, a widget."""

    is_stored = True  # False for a control that reads and writes a value which the explorer holds elsewhere
    edits_run = False  # True for a control that changes a run directly, without `compute` reading it

    def __init__(self, label: str, default: Any, restart: bool = True) -> None:
        self.label = label
        self.default = default
        self.restart = restart

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, explorer: Any, owner: type | None = None) -> Any:
        return self if explorer is None else self.read_value(explorer._values)

    def __set__(self, explorer: Any, value: Any) -> None:
        explorer.set(**{self.name: value})

    def read_value(self, values: ControlValues) -> Any:
        value = values.stored[self.name]
        if values.is_tracking_reads:
            values.history.record_read(self.name, value)
        return value

    def write_value(self, values: ControlValues, value: Any) -> None:
        values.stored[self.name] = value

    def validate(self, value: Any) -> Any:
        """Return `value` in its stored form, or raise a ValueError that says what was expected."""
        return value

    def round_value(self, value: Any) -> Any:
        """Return the valid value nearest to `value`, which a pointer's position has produced."""
        return value

    def serialise(self, value: Any) -> Any:
        """Return `value` as JSON data, or raise NotSerialisableError."""
        if isinstance(value, tuple):
            return [Control.serialise(self, item) for item in value]
        if not isinstance(value, str | int | float | None):
            raise NotSerialisableError(f"{self.name} holds a {type(value).__name__}, which cannot be saved.")
        return value

    def deserialise(self, data: Any) -> Any:
        """Invert `serialise`. `data` is untrusted, and the result is then validated as any preset is."""
        if isinstance(data, list):
            return tuple(Control.deserialise(self, item) for item in data)
        return Control.serialise(self, data)

    def parse_text(self, text: str) -> Any:
        """Convert text typed beside the widget to a number if it is one, and otherwise return the text."""
        try:
            return float(text.replace("−", "-"))
        except ValueError:
            return text.strip()

    def are_equal(self, first: Any, second: Any) -> bool:
        return bool(first == second)

    def format_source(self, value: Any) -> str:
        """Return `value` as Python source. An object is written as its `__name__`, or as the control's name."""
        if isinstance(value, Real | str | tuple | None):
            return repr(value)
        name = getattr(value, "__name__", "")
        return name if name.isidentifier() else self.name

    def create_widget(self, value: Any) -> Any:
        """Return a new widget that shows `value`, or None if this control has no widget."""
        return None

    def connect_widget(self, widget: Any, handle_update: UpdateHandler) -> None:
        widget.observe(lambda change: handle_update(lambda _: change.new), "value")

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        widget.value = getattr(explorer, self.name)


class ControlValues:
    """The values of the `controls` of `owner`, which is an explorer."""

    def __init__(self, owner: Any, controls: Mapping[str, Control]) -> None:
        self.owner = owner
        self.controls = controls
        self.stored = {name: c.validate(c.default) for name, c in controls.items() if c.is_stored}
        self.followed_names: set[str] = set()  # `Given` controls that hold a notebook's top-level function
        self.function_failure = ""  # why the functions in `Given` controls are not in use
        self.history = RunHistory()
        self.is_tracking_reads = False
        self._is_rounding = False

    @contextmanager
    def track_reads(self) -> Iterator[None]:
        """Record in `history` which controls the block reads."""
        was_tracking, self.is_tracking_reads = self.is_tracking_reads, True
        try:
            yield
        finally:
            self.is_tracking_reads = was_tracking

    @contextmanager
    def round_sliders(self) -> Iterator[None]:
        """Round the values that the block gives to sliders, instead of rejecting them."""
        self._is_rounding = True
        try:
            yield
        finally:
            self._is_rounding = False

    def validate(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return `values` in their stored form, or raise ValueError for an unknown name or a bad value."""
        validated = {}
        for name, value in values.items():
            control = get_by_name(self.controls, name, "control")
            validated[name] = control.validate(control.round_value(value) if self._is_rounding else value)
        return validated

    def write(self, name: str, value: Any, step_count: int) -> bool:
        """Write a validated value after `step_count` steps, and return whether it differs from the previous one."""
        control = self.controls[name]
        if control.are_equal(value, control.read_value(self)):
            return False
        control.write_value(self, value)
        if not control.restart and (name in self.history.initial_values or control.edits_run):
            self.history.record_change(step_count, name, value)
        return True
