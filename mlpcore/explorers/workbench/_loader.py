"""Turn the values of the playground's data controls into a Problem, repeating only the stages that they change."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ...data import Data
from ...data._layout import Layout
from ...data._loading import open_table
from ...data._selection import ColumnRole
from ...data._table import Table, TableOptions
from ._problem import Problem, load_dataset
from ._tables import TableSource, convert_user_data, get_source_names, list_roles, select_columns

TABLE_OPTIONS = tuple(item.name for item in fields(TableOptions))
PARSER_OPTIONS = ("header", "encoding", "sheet")  # Any other option applies to the parsed cells.
SELECTION_CONTROLS = ("data", "label", "features", "task", *TABLE_OPTIONS)
SAMPLE_CONTROLS = ("examples", "noise", "test_share", "validation_share", "sample")

type Values = Mapping[str, Any]


class ProblemLoader:
    """Parses a table, selects its columns and splits the examples. Each stage keeps its latest result."""

    _table: Table
    _selected_data: Data
    _problem: Problem

    def __init__(self) -> None:
        self._table_key: Any = (None,)
        self._selection_key: Any = None
        self._problem_key: Any = None
        self._roles: list[ColumnRole] = []

    def get_column_names(self, source: Any) -> list[str]:
        """Return the names of the columns of `source`, or [] unless it is a table that has been read."""
        return self._table.names if self._table_key[0] == source else []

    def select_columns(self, values: Values) -> Data:
        """Return the table's selected columns, cached under their resolved names."""
        key = {name: values[name] for name in SELECTION_CONTROLS}
        if key != self._selection_key:
            data = select_columns(
                self._read_table(values), values["label"], values["features"], values["task"]
            )
            self._selected_data, self._roles = data, []
            self._selection_key = key | {"label": data.label, "features": get_source_names(data)}
        return self._selected_data

    def list_roles(self, values: Values) -> tuple[Table, list[ColumnRole]]:
        table, data = self._read_table(values), self.select_columns(values)
        self._roles = self._roles or list_roles(table, data)
        return table, self._roles

    def load_problem(self, values: Values) -> Problem:
        key = [values[name] for name in (*SELECTION_CONTROLS, *SAMPLE_CONTROLS, "extra_classes")]
        if self._problem_key and self._problem_key[0] == key and self._problem_key[1] is values["test_set"]:
            return self._problem
        data, mixture = values["data"], None
        if isinstance(data, TableSource):
            data = self.select_columns(values)
        elif values["label"] != "" or values["features"] or _get_table_options(values) != TableOptions():
            raise ValueError(
                "label, features and the options of load_table apply to a file or a DataFrame, and this data "
                "is neither."
            )
        elif isinstance(data, str):
            data, mixture = load_dataset(data, values["examples"], values["noise"], values["sample"])
        self._problem = Problem(
            data,
            mixture,
            task=values["task"],
            test=values["test_share"] / 100 if values["test_set"] is None else _load_test_set(values, data),
            validation_fraction=values["validation_share"] / 100,
            extra_class_count=values["extra_classes"],
            seed=values["sample"],
        )
        self._problem_key = (key, values["test_set"])
        return self._problem

    def _read_table(self, values: Values) -> Table:
        source, options = values["data"], _get_table_options(values)
        key = (source, *(values[name] for name in PARSER_OPTIONS))
        if key != self._table_key:
            self._table = open_table(
                source.path or source.frame, options, [values["label"], *values["features"]]
            )
            self._table_key = key
        elif (table := self._table).options != options:
            layout = Layout(table.header, table.columns, table.row_numbers, table.notes)
            self._table = Table(table.name, layout, options, table.delimiter)
        return self._table


def _get_table_options(values: Values) -> TableOptions:
    options = {name: values[name] for name in TABLE_OPTIONS}
    options["kinds"] = dict(values["kinds"]) or None
    return TableOptions(**options)


def _load_test_set(values: Values, data: Data) -> Data:
    """Return the separate test set. A table is read with the options and the columns of `data`."""
    source = convert_user_data(values["test_set"])
    if not isinstance(source, TableSource):
        return source
    features = get_source_names(data)
    table = open_table(source.path or source.frame, _get_table_options(values), [data.label, *features])
    return table.select(data.label or None, features, data.task)
