"""Give each column of a table a role, and encode the chosen columns as `Data`."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from .._cells import parse_numbers
from .._encoding import Column, Encoding, Kind
from .._validation import Array
from ._columns import (
    SMALL_CATEGORY_COUNT,
    SPREADSHEET_ERRORS,
    ParsedColumn,
    detect_decimal_separator,
    explain_unusable,
    find_bounds,
    format_list,
    format_rows,
    parse_number_column,
    parse_text_column,
)
from ._dataset import Data
from ._labels import build_labels, choose_label_values, report_singleton_classes
from ._layout import MAX_CELL_COUNT

MIN_ROW_SHARE = 0.9  # of the labelled rows, which the default features must keep
LABEL_NAMES = ("label", "class", "target", "outcome", "survived")
SPARSE_REASON = "too many missing values"
NO_LABEL: Any = object()  # for a table of features alone


class ColumnRole(NamedTuple):
    """What a column is used for. `reason` says why it is left out, or why it was guessed to be the label."""

    name: str
    role: Kind | Literal["label", "left out"]
    reason: str = ""


class Selection:
    """The label and the features of a `Table`. Each is inferred if it is None."""

    def __init__(self, table: Any, label: Any, features: Any, task: str | None = None) -> None:
        if task not in (None, "classification", "regression"):
            raise ValueError(f"task must be 'classification' or 'regression', not {task!r}.")
        if len(table.names) < 2 and label is not NO_LABEL:
            raise ValueError(
                f"{table.name} has one column. Expected at least two, separated by commas, semicolons, tabs or spaces."
            )
        self.table = table
        self.task = task
        self.reasons: dict[int, str] = {}
        self._parsed: dict[int, ParsedColumn] = {}
        self._is_numeric = [
            table.kinds[i] == "number" if i in table.kinds else column.is_numeric(table.gap_values)
            for i, column in enumerate(table.columns)
        ]
        self.label_index = None if label is None or label is NO_LABEL else table.get_index(label)
        self._requested = None if features is None else list(dict.fromkeys(map(table.get_index, features)))
        if label is None:
            self.label_index, reason = self._guess_label()
            self.reasons[self.label_index] = reason
        self.is_labelled = np.ones(len(table.row_numbers), bool)
        if self.label_index is not None:
            self.label_column = self._parse_label(self.label_index)
            self.is_labelled = ~np.isnan(self.label_column.values)
        self.feature_indices = self._choose_features() if self._requested is None else self._requested

    @property
    def roles(self) -> list[ColumnRole]:
        roles = []
        for i, name in enumerate(self.table.names):
            if i == self.label_index:
                roles.append(ColumnRole(name, "label", self.reasons.get(i, "")))
            elif i in self.feature_indices:
                roles.append(ColumnRole(name, self._parse_feature(i).kind))
            else:
                roles.append(ColumnRole(name, "left out", self.reasons.get(i, "not in features")))
        return roles

    @cached_property
    def decimal(self) -> str:
        numeric = {i: column for i, column in enumerate(self.table.columns) if self._is_numeric[i]}
        indices = numeric if self._requested is None else [*self._requested, self.label_index]
        selected = [numeric[i] for i in indices if i in numeric]
        return self.table.options.decimal or detect_decimal_separator(
            selected, list(numeric.values()), self.table.delimiter
        )

    def _parse_numbers(self, i: int) -> ParsedColumn:
        return parse_number_column(
            self.table.names[i], self.table.columns[i], self.decimal, self.table.gap_values
        )

    def _parse_text(self, i: int, kind: Kind | None) -> ParsedColumn:
        table = self.table
        return parse_text_column(
            table.names[i], table.columns[i], kind, table.gap_values, table.options.merge_case
        )

    def _parse_feature(self, i: int) -> ParsedColumn:
        if i not in self._parsed:
            column = (
                self._parse_numbers(i)
                if self._is_numeric[i]
                else self._parse_text(i, self.table.kinds.get(i))
            )
            if self._is_numeric[i] and i not in self.table.kinds and self._has_numeric_categories(i, column):
                column = self._parse_text(i, "category")
            self._parsed[i] = column
        return self._parsed[i]

    def _has_numeric_categories(self, i: int, column: ParsedColumn) -> bool:
        """Return whether a mostly numeric column is like 1, 2, "many", or like "<30", ">30"."""
        bounds = find_bounds(self.table.columns[i])
        if len(set(parse_numbers(bounds, self.decimal))) < len(bounds):
            return len(np.unique(column.values)) <= SMALL_CATEGORY_COUNT
        word_counts = [
            n for text, n in column.gap_texts.items() if text and text not in self.table.gap_values
        ]
        return (
            self._requested is None
            and sum(word_counts) > max(len(word_counts), (1 - MIN_ROW_SHARE) * len(column.values))
            and len(np.unique(column.values)) + len(word_counts) <= SMALL_CATEGORY_COUNT
        )

    def _parse_label(self, i: int) -> ParsedColumn:
        raw = self.table.columns[i]
        numbers = self._parse_numbers(i) if self._is_numeric[i] else None
        numbers, self.task = choose_label_values(
            self.table.names[i], raw, numbers, self.task, self.table.gap_values
        )
        is_typed_boolean = {type(cell) for cell in raw.get_sample() if cell not in (None, "")} == {bool}
        return numbers or self._parse_text(i, "boolean" if is_typed_boolean else "category")

    def _explain_unusable(self, i: int) -> str:
        return explain_unusable(str(self.table.header[i]), self._parse_feature(i), self.table.gap_values)

    def _guess_label(self) -> tuple[int, str]:
        feature_indices = {*(self._requested or ()), *self.table.kinds}
        indices = [i for i in range(len(self.table.names)) if i not in feature_indices]
        if not indices:
            raise ValueError("features and kinds name every column. Pass label= to choose the label.")
        text_indices = [
            i for i in indices if not self._is_numeric[i] and not self.table.columns[i].is_blank()
        ]
        categorical = [i for i in text_indices if not self._explain_unusable(i)]
        if len(text_indices) == 1 and categorical:
            return categorical[0], "the only text column"
        for i in indices:
            if self.table.names[i].casefold() in LABEL_NAMES:
                return i, "a usual name for a label"
        if categorical:
            return categorical[0], "the first column of categories"
        return next(
            (i for i in reversed(indices) if not self.table.columns[i].is_blank()), indices[-1]
        ), "the last column"

    def _describe_spreadsheet_errors(self, column: ParsedColumn) -> str:
        """Describe the column's spreadsheet errors, if they are too many to drop as rows. Otherwise return ""."""
        texts = [
            t for t in column.gap_texts if t in SPREADSHEET_ERRORS and t not in self.table.missing_values
        ]
        is_frequent = sum(column.gap_texts[text] for text in texts) > (1 - MIN_ROW_SHARE) * len(column.values)
        return format_list([SPREADSHEET_ERRORS[text] for text in texts]) if is_frequent else ""

    def _choose_features(self) -> list[int]:
        candidates = [i for i in range(len(self.table.names)) if i != self.label_index]
        for i in candidates:
            reason = self._describe_spreadsheet_errors(self._parse_feature(i)) or self._explain_unusable(i)
            if reason and i not in self.table.kinds:
                self.reasons[i] = reason
        indices = [i for i in candidates if i not in self.reasons]
        if not indices:  # a column that counts up is a quantity if there is nothing else
            indices = [i for i in candidates if self.reasons[i] == "row numbers"]
            self.reasons = {i: reason for i, reason in self.reasons.items() if i not in indices}
        if self.table.options.missing == "drop" and self.label_index is not None:
            self._leave_out_sparse_columns(indices)
        # Categories go last, so that the first features, which figures plot, are measurements.
        return sorted(
            (i for i in indices if i not in self.reasons), key=lambda i: self._parsed[i].kind == "category"
        )

    def _leave_out_sparse_columns(self, indices: list[int]) -> None:
        """Leave out the columns with most gaps, until MIN_ROW_SHARE of the labelled rows are complete."""
        is_kept = np.zeros_like(self.is_labelled)
        gap_counts = {}
        for i in indices:
            is_present = self.is_labelled & ~np.isnan(self._parsed[i].values)
            gap_counts[i] = int(self.is_labelled.sum() - is_present.sum())
            is_kept |= is_present
        min_row_count = MIN_ROW_SHARE * is_kept.sum()  # no choice of columns keeps a row that has no value
        for rank, i in enumerate(sorted(indices, key=lambda i: (i not in self.table.kinds, gap_counts[i]))):
            remaining = is_kept & ~np.isnan(self._parsed[i].values)
            if rank == 0 or i in self.table.kinds or remaining.sum() >= min(min_row_count, is_kept.sum()):
                is_kept = remaining
            else:
                words = [t for t in self._parsed[i].gap_texts if t and t not in self.table.missing_values]
                self.reasons[i] = (
                    f"{SPARSE_REASON}, counting text such as {words[0]!r}" if words else SPARSE_REASON
                )

    def get_feature_notes(self) -> list[str]:
        return [note for i in self.feature_indices for note in self._parse_feature(i).notes]

    def describe_left_out(self) -> str:
        """List the columns that were left out by default, grouped by reason."""
        names_by_reason: dict[str, list[str]] = {}
        for i, reason in sorted(self.reasons.items()):
            if i != self.label_index:
                names_by_reason.setdefault(reason, []).append(self.table.names[i])
        return "; ".join(f"{format_list(names)} ({reason})" for reason, names in names_by_reason.items())

    def _describe_gaps(self, columns: dict[int, ParsedColumn]) -> str:
        names_by_problem: dict[str, list[str]] = {}
        for i, column in columns.items():
            if not column.gap_texts:
                continue
            words = [text for text in column.gap_texts if text and text not in self.table.missing_values]
            problem = "missing"
            if words and words[0] in SPREADSHEET_ERRORS:
                problem = f"missing because of {SPREADSHEET_ERRORS[words[0]]}"
            elif words:
                problem = f"not a number, such as {words[0]!r},"
            rows = format_rows(self.table.row_numbers[np.isnan(column.values)])
            names_by_problem.setdefault(f"{problem} in {rows}", []).append(self.table.names[i])
        causes = [
            f"{format_list(names)} {'is' if len(names) == 1 else 'are each'} {problem}"
            for problem, names in names_by_problem.items()
        ]
        return "; ".join(causes if len(causes) <= 4 else [*causes[:4], "and so on"])

    def encode_features(self, is_used: Array) -> tuple[Array, Encoding]:
        """Return X for the rows where `is_used`, and its encoding, which knows only their categories."""
        if not self.feature_indices:
            raise ValueError(
                f"{self.table.name} has no usable feature: left out {self.describe_left_out() or 'every column'}. "
                "Pass features= to choose columns."
            )

        def get_values(i: int) -> tuple[Array, tuple[str, ...]]:
            parsed = self._parse_feature(i)
            values = parsed.values[is_used].astype(float)
            if parsed.kind != "category":
                return values, ()
            is_present = ~np.isnan(values)
            used_indices, values[is_present] = np.unique(values[is_present], return_inverse=True)
            return values, tuple(parsed.categories[int(index)] for index in used_indices)

        columns = []
        for i in self.feature_indices:
            values, categories = get_values(i)
            if np.isnan(values).all():
                raise ValueError(f"Column {self.table.names[i]!r} has no values. Leave it out of features.")
            column = Column(self.table.keys[i], self._parsed[i].kind, categories, decimal=self.decimal)
            columns.append(
                column.fit_imputation(values) if self.table.options.missing == "impute" else column
            )
        encoding = Encoding(tuple(columns), self.table.gap_values)
        shape = (int(is_used.sum()), len(encoding.feature_names))
        if shape[0] * shape[1] > MAX_CELL_COUNT:
            widest = max(columns, key=lambda column: len(column.categories))
            raise ValueError(
                f"The encoded table would have {shape[0]:,} rows of {shape[1]:,} features, and the limit is "
                f"{MAX_CELL_COUNT:,} cells. Pass features= without {widest.name!r}, or use fewer rows."
            )
        X, start = np.empty(shape), 0  # filled in place, because stacking the blocks would double the memory
        for i, column in zip(self.feature_indices, columns):
            block = column.expand(get_values(i)[0])
            X[:, start : start + block.shape[1]] = block
            start += block.shape[1]
        return X, encoding

    def build_data(self) -> Data:
        table, label_index = self.table, self.label_index
        assert label_index is not None
        label_name = table.names[label_index]
        if label_index in self.feature_indices:
            raise ValueError(f"Expected at least one feature, and not the label {label_name!r} itself.")
        features = {i: self._parse_feature(i) for i in self.feature_indices}
        label = {label_index: self.label_column}
        for i, column in (features | label).items():
            if description := self._describe_spreadsheet_errors(column):
                raise ValueError(
                    f"Column {table.names[i]!r} of {table.name} has {description}. Correct those cells, or pass "
                    f"missing_values={[text for text in column.gap_texts if text]} to treat them as missing."
                )

        notes = list(table.notes)
        if label_index in self.reasons:
            notes.append(
                f"Guessed the label {label_name}, {self.reasons[label_index]}. Pass label= to choose another."
            )
        notes += self.label_column.notes
        if left_out := self.describe_left_out():
            has_sparse = any(reason.startswith(SPARSE_REASON) for reason in self.reasons.values())
            remedy = ", or missing='impute' to fill the gaps" if has_sparse else ""
            notes.append(f"Left out {left_out}. Pass features= to choose the columns{remedy}.")
        notes += self.get_feature_notes()

        should_impute = table.options.missing == "impute"
        required = label if should_impute else features | label
        is_used = self.is_labelled.copy()
        for column in required.values():
            is_used &= ~np.isnan(column.values)
        if not is_used.any():
            raise ValueError(f"No row of {table.name} can be used: {self._describe_gaps(required)}.")
        if not is_used.all():
            notes.append(
                f"Left out {(~is_used).sum():,} of {len(is_used):,} rows: {self._describe_gaps(required)}."
            )
        for i, column in (features | label).items():
            texts = [text for text in column.gap_texts if text in table.missing_values and text]
            if texts and column.kind == "category":
                others = [text for text in table.options.missing_values or () if text not in texts]
                notes.append(
                    f"In {table.names[i]}, took {format_list(list(map(repr, texts)))} to mean missing. "
                    f"Pass missing_values={others} to keep it as a {'class' if i in label else 'category'}."
                )
        is_imputed = None
        X, encoding = self.encode_features(is_used)
        if should_impute and (gaps := self._describe_gaps(features)):
            is_imputed = np.column_stack([np.isnan(column.values[is_used]) for column in features.values()])
            notes.append(f"Imputed the median or the most frequent value: {gaps}.")
        if self.task == "classification":
            notes += report_singleton_classes(self.label_column, is_used)
        return Data(
            X,
            build_labels(self.label_column, is_used),
            tuple(encoding.feature_names),
            label=label_name,
            notes=tuple(notes),
            encoding=encoding,
            task=self.task,
            is_imputed=is_imputed,
        )
