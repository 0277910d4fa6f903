"""Controls. Each is declared in an explorer's class body, and read or set as an attribute of the explorer.

Changing a control runs the explorer's `compute` again, unless it was declared with `restart=False`.
"""

import math
import reprlib
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import ipywidgets as widgets
import numpy as np

from ._control import Control, ControlValues, NotSerialisableError, UpdateHandler

LONG_SLIDER_STEP_COUNT = 40  # a slider with more steps is drawn longer, so that each value can be reached
MAX_TYPED_NUMBER = 1e6


class Slider(Control):
    """A slider for a number.

    Parameters
    ----------
    label : str
        Text beside the slider.
    low, high, default : float
        The range and the initial value. The value is an int if these and `step` are all ints.
    step : float, optional
        The increment. By default it is 1 for ints, and about a hundredth of the range for floats.
    restart : bool
        Whether a change runs `compute` again.
    """

    def __init__(
        self,
        label: str,
        low: float,
        high: float,
        default: float,
        step: float | None = None,
        restart: bool = True,
    ) -> None:
        super().__init__(label, default, restart)
        self.low = low
        self.high = high
        self.is_integer = all(isinstance(number, int) for number in (low, high, default, step or 1))
        self.step = step or (1 if self.is_integer else 10 ** round(np.log10((high - low) / 100)))

    def validate(self, value: Any) -> Any:
        is_in_range = isinstance(value, Real) and self.low <= float(value) <= self.high
        if not is_in_range or (self.is_integer and value % 1):
            kind = "a whole number" if self.is_integer else "a number"
            raise ValueError(f"{self.name} must be {kind} from {self.low:g} to {self.high:g}, not {value!r}.")
        return round(float(value)) if self.is_integer else round(float(value), 10)

    def round_value(self, value: Any) -> Any:
        if not isinstance(value, Real) or not np.isfinite(float(value)):
            return value
        clamped = min(max(float(value), self.low), self.high)
        return (
            min(self.low + self.step * round((clamped - self.low) / self.step), self.high)
            if self.is_integer
            else clamped
        )

    def create_widget(self, value: Any) -> Any:
        options = {"min": self.low, "max": self.high, "step": self.step, "description": self.label}
        if self.is_integer:
            is_long = (self.high - self.low) / self.step > LONG_SLIDER_STEP_COUNT
            return widgets.IntSlider(value, _dom_classes=["mlp-long"] if is_long else [], **options)
        decimal_count = len(f"{self.step:.8f}".rstrip("0").partition(".")[2])
        return widgets.FloatSlider(value, readout_format=f".{decimal_count}f", **options)

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        value = getattr(explorer, self.name)
        if round(widget.value, 10) != value:  # The browser's rounding error is not worth a message.
            widget.value = value


class Choice(Control):
    """A drop-down menu with fixed options.

    Parameters
    ----------
    label : str
        Text beside the control.
    options : iterable of str or numbers
        The values to choose from.
    default : optional
        The initial value. By default it is the first option.
    restart : bool
        Whether a change runs `compute` again.
    """

    widget_class = widgets.Dropdown

    def __init__(self, label: str, options: Iterable[Any], default: Any = None, restart: bool = True) -> None:
        self.options = list(options)
        super().__init__(label, self.options[0] if default is None else default, restart)

    def validate(self, value: Any) -> Any:
        is_array = hasattr(value, "__array__") and not np.isscalar(value)
        if is_array or value not in self.options:
            expected = ", ".join(map(repr, self.options))
            actual = f"a {type(value).__name__} object" if is_array else reprlib.repr(value)
            raise ValueError(f"{self.name} must be one of {expected}, not {actual}.")
        return self.options[self.options.index(value)]

    def create_widget(self, value: Any) -> Any:
        options = [(_format_option(option), option) for option in self.options]
        return self.widget_class(options=options, value=value, description=self.label)


def _format_option(option: Any) -> str:
    return f"{option:,g}" if isinstance(option, Real) else str(option)


class Steps(Choice):
    """A slider that stops at the given values, such as 0.01, 0.1 and 1.

    Parameters
    ----------
    label : str
        Text beside the slider.
    options : iterable of numbers
        The values, from left to right.
    default : optional
        The initial value. By default it is the first option.
    restart : bool
        Whether a change runs `compute` again.
    """

    widget_class = widgets.SelectionSlider

    def create_widget(self, value: Any) -> Any:
        return super().create_widget(value).add_class("mlp-steps")

    def parse_text(self, text: str) -> Any:
        options_by_label = {_format_option(option): option for option in self.options}
        return options_by_label.get(text.strip(), super().parse_text(text))


class Menu(Control):
    """A menu whose options depend on the state of the explorer.

    Parameters
    ----------
    label : str
        Text beside the menu.
    options : callable
        `options(explorer)` returns the strings to choose from.
    default : str or tuple of str
        The initial value. A tuple makes a menu in which several options can be selected.
    restart : bool
        Whether a change runs `compute` again.
    """

    def __init__(
        self, label: str, options: Callable[[Any], Iterable[str]], default: Any = "", restart: bool = True
    ) -> None:
        super().__init__(label, default, restart)
        self.options = options
        self.is_multiple = isinstance(default, tuple)

    def validate(self, value: Any) -> Any:
        if not self.is_multiple:
            return value
        return (value,) if isinstance(value, str | int) else tuple(value)

    def create_widget(self, value: Any) -> Any:
        if self.is_multiple:
            return widgets.SelectMultiple(description=self.label, rows=3)
        return widgets.Dropdown(description=self.label)

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        value = getattr(explorer, self.name)
        widget.options = tuple(self.options(explorer))
        if self.is_multiple:
            widget.value = [item for item in value if item in widget.options]
        else:
            widget.value = value if value in widget.options else next(iter(widget.options), None)


class Number(Control):
    """A box for typing a number that the explorer holds elsewhere, such as one weight of a network.

    Parameters
    ----------
    label : str
        Text beside the box.
    get : callable
        `get(explorer)` returns the number.
    put : callable
        `put(explorer, value)` changes the number.
    """

    is_stored = False
    edits_run = True

    def __init__(self, label: str, get: Callable[[Any], float], put: Callable[[Any, float], object]) -> None:
        super().__init__(label, None, restart=False)
        self.getter = get
        self.setter = put

    def read_value(self, values: ControlValues) -> Any:
        return self.getter(values.owner)

    def write_value(self, values: ControlValues, value: Any) -> None:
        with values.track_reads():
            self.setter(values.owner, value)

    def validate(self, value: Any) -> Any:
        if not isinstance(value, Real) or not abs(float(value)) <= MAX_TYPED_NUMBER:
            raise ValueError(f"{self.name} must be a number from -1e6 to 1e6, not {value!r}.")
        return float(value)

    def create_widget(self, value: Any) -> Any:
        return widgets.FloatText(description=self.label, step=0.1)

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        widget.value = round(getattr(explorer, self.name), 4)


class Toggle(Control):
    """A checkbox.

    Parameters
    ----------
    label : str
        Text beside the checkbox.
    default : bool
        The initial value.
    restart : bool
        Whether a change runs `compute` again.
    """

    def validate(self, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"{self.name} must be True or False, not {value!r}.")
        return bool(value)

    def create_widget(self, value: Any) -> Any:
        return widgets.Checkbox(value, description=self.label, indent=False)


class Seed(Slider):
    """A random seed, with a button that increments it.

    Parameters
    ----------
    default : int
        The initial seed.
    label : str
        Text on the button.
    """

    def __init__(self, default: int = 0, label: str = "New seed") -> None:
        super().__init__(label, 0, 2**32 - 1, default)

    def create_widget(self, value: Any) -> Any:
        return widgets.Button(description=f"{self.label} ({value})")

    def connect_widget(self, widget: Any, handle_update: UpdateHandler) -> None:
        widget.on_click(lambda _: handle_update(lambda seed: seed + 1))

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        widget.description = f"{self.label} ({getattr(explorer, self.name)})"


class State(Control):
    """A value with no widget, which is set on the figure itself, such as a dragged point.

    Parameters
    ----------
    default : object
        The initial value. Arrays and lists are stored as tuples.
    restart : bool
        Whether a change runs `compute` again.
    """

    def __init__(self, default: Any, restart: bool = True) -> None:
        super().__init__("", default, restart)

    def validate(self, value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(f"{self.name} must hold finite numbers, not {value}.")
        if isinstance(value, list | tuple):
            return tuple(State.validate(self, item) for item in value)
        return value


class Given(Control):
    """An object with no widget, which the caller passes in, such as a student's function.

    A displayed explorer follows a notebook's function when a cell redefines it.

    Parameters
    ----------
    default : object
        The initial value.
    """

    def __init__(self, default: Any = None) -> None:
        super().__init__("", default)

    def read_value(self, values: ControlValues) -> Any:
        value = super().read_value(values)
        return _reject_call if values.function_failure and callable(value) else value

    def write_value(self, values: ControlValues, value: Any) -> None:
        super().write_value(values, value)
        values.followed_names.discard(self.name)
        if callable(value) and find_current_definition(value) is value:
            values.followed_names.add(self.name)

    def are_equal(self, first: Any, second: Any) -> bool:
        return first is second

    def serialise(self, value: Any) -> Any:
        raise NotSerialisableError(f"{self.name} is given by a cell, so it is not saved.")

    def deserialise(self, data: Any) -> Any:
        raise ValueError(f"{self.name} can be given only by a cell.")


def find_current_definition(function: Any) -> Any:
    """Return what the name of `function` is now bound to in its module or notebook, or None."""
    return getattr(function, "__globals__", {}).get(getattr(function, "__name__", ""))


def _reject_call(*_: Any) -> Any:
    raise ValueError("This function has already failed with these settings.")


def button(label: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Decorate an explorer's method, to give it a button.

    Parameters
    ----------
    label : str
        Text on the button.

    Returns
    -------
    callable
        The decorator.
    """

    def decorate_method(method: Callable[..., Any]) -> Callable[..., Any]:
        method.button_label = label  # type: ignore[attr-defined]
        return method

    return decorate_method
