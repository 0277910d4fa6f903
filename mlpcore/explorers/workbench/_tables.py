"""A user's table in the playground: its source, and the roles of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ...data import Data
from ...data._loading import convert_to_data
from ...data._selection import ColumnRole
from ...data._table import Table


@dataclass(frozen=True)
class TableSource:
    """A file or a frame that has not been read, so that its options can be corrected after an error."""

    path: str = ""
    frame: Any = field(default=None, compare=False, repr=False)
    frame_id: int = field(default=0, repr=False)

    @property
    def name(self) -> str:
        return Path(self.path).name or "your table"


def convert_user_data(source: Any) -> TableSource | Data:
    """Return a TableSource for a path or a DataFrame, and otherwise Data."""
    if isinstance(source, TableSource):
        return source
    if isinstance(source, str | PathLike):
        return TableSource(fspath(source))
    if hasattr(source, "columns"):
        return TableSource(frame=source, frame_id=id(source))
    return convert_to_data(source)


def select_columns(table: Table, label: Any, features: Sequence[Any], task: str) -> Data:
    """Select columns of `table`. An empty `label` or `features` is inferred; the label is never a feature."""
    if label != "":
        features = [column for column in features if table.get_index(column) != table.get_index(label)]
    return table.select(
        None if label == "" else label, features or None, None if task == "automatic" else task
    )


def get_source_names(data: Data) -> tuple[str, ...]:
    """Return the names of the table's columns from which `data` was encoded."""
    return tuple(map(str, data.encoding.names)) if data.encoding else data.features


def list_roles(table: Table, data: Data) -> list[ColumnRole]:
    """Return each column's role in `data`. A column that is left out by default has the reason for that."""
    assert data.encoding is not None
    roles = {str(column.name): str(column.kind) for column in data.encoding.columns} | {data.label: "label"}
    try:
        has_left_out = len(roles) < len(table.names)
        reasons = {role.name: role.reason for role in table.infer_roles(data.label)} if has_left_out else {}
    except ValueError:  # A column that is not in use cannot be parsed.
        reasons = {}
    return [
        ColumnRole(name, roles.get(name, "left out"), "" if name in roles else reasons.get(name, ""))  # type: ignore[arg-type]
        for name in table.names
    ]


def compute_role_change(table: Table, data: Data, name: str, role: str) -> dict[str, Any]:
    """Return the `label`, `features` and `kinds` with which the column `name` has `role`."""
    label, features = data.label, list(get_source_names(data))
    kinds = {table.names[index]: kind for index, kind in table.kinds.items() if table.names[index] != name}
    if role in ("label", "left out"):
        features = [feature for feature in features if feature != name]
    if role == "label":
        return {"label": name, "features": (*features, label), "kinds": kinds, "task": "automatic"}
    if not features:
        raise ValueError(f"{name} is the only feature. Make another column a number or a category first.")
    if role != "left out":
        features = list(dict.fromkeys([*features, name]))
        index = table.names.index(name)
        is_boolean = role == "number" and table.infer_roles(label, [name])[index].role == "boolean"
        kinds[name] = "boolean" if is_boolean else role  # type: ignore[assignment]
    return {"label": label, "features": features, "kinds": kinds}
