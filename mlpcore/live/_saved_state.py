"""An explorer's state as JSON data, for a cell's metadata or a link. Restoring it runs no code from the data."""

from collections.abc import Mapping
from typing import Any

from .._validation import check_integer, get_by_name
from ._control import Control, NotSerialisableError
from ._controls import Given
from ._run_history import Snapshot


def serialise_snapshot(
    snapshot: Snapshot, opening: Snapshot, controls: Mapping[str, Control]
) -> dict[str, Any]:
    """Return `snapshot` as JSON data. A value with no JSON form is left out if it is the same in `opening`.

    Raises NotSerialisableError if such a value has changed.
    """
    values = {}
    for name, value in snapshot.values.items():
        try:
            values[name] = controls[name].serialise(value)
        except NotSerialisableError:
            if value is not opening.values[name] and not isinstance(controls[name], Given):
                raise
    changes = [[step, name, controls[name].serialise(value)] for step, name, value in snapshot.changes]
    return {"values": values, "steps": snapshot.step_count, "changes": changes}


def deserialise_snapshot(data: Any, controls: Mapping[str, Control]) -> Snapshot:
    """Return the snapshot that `data` describes. Raises ValueError if it is malformed."""

    def deserialise_value(name: str, value: Any) -> Any:
        return get_by_name(controls, name, "control").deserialise(value)

    try:
        return Snapshot(
            {name: deserialise_value(name, value) for name, value in data["values"].items()},
            check_integer(data["steps"], "steps"),
            [
                (check_integer(step, "step"), name, deserialise_value(name, v))
                for step, name, v in data["changes"]
            ],
        )
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"The saved settings are malformed ({error!r}).") from None
