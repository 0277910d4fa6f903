"""A set of labelled examples, with the feature names and class colours that plots use."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._cells import Cells
from .._encoding import Encoding, is_continuous
from .._validation import Array, check_examples

SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """A labelled data set. Index it with a slice, a boolean mask or row indices to select examples.

    Parameters
    ----------
    X : array-like of shape (example_count, feature_count)
        Features.
    labels : array-like of shape (example_count,)
        The class of each example or, for regression, its target value.
    features : sequence of str, optional
        The name and unit of each column of X. The default is a DataFrame's column names, or x₁, x₂, ...
    groups : ndarray of shape (example_count,), optional
        The source of each example, such as its speaker. A split never divides a group.
    palette : mapping, optional
        A fixed colour index for each class.
    label : str, optional
        The name of the label column, such as "species".
    notes : tuple of str, optional
        Messages from `load_table` about omitted and suspicious rows and columns.
    encoding : Encoding, optional
        How `load_table` converted the table's columns to X. A model that is fitted to this data keeps it.
    task : {"classification", "regression"}, optional
        What the labels are. By default this is inferred from their values.
    is_imputed : ndarray of shape (example_count, source_column_count), optional
        With `missing="impute"`, which cells of the table were missing. A subset imputes them from its own rows.
    """

    X: Array
    labels: Array
    features: tuple[str, ...] = ()
    groups: Array | None = None
    palette: Mapping[Any, int] = field(default_factory=dict)
    label: str = ""
    notes: tuple[str, ...] = ()
    encoding: Encoding | None = None
    task: str | None = None
    is_imputed: Array | None = None

    def __post_init__(self) -> None:
        X, labels = check_examples(self.X, self.labels)
        feature_count = X.shape[1]
        names = self.features if len(self.features) else getattr(self.X, "columns", ())
        features = tuple(map(str, names))
        if not features:
            features = tuple(f"x{i + 1}".translate(SUBSCRIPT_DIGITS) for i in range(feature_count))
        if len(features) != feature_count:
            raise ValueError(
                f"Expected a name for each of the {feature_count} features, not {len(features)}."
            )
        self.__dict__.update(X=X, labels=labels, features=features)  # a frozen dataclass forbids assignment

    def __len__(self) -> int:
        return len(self.X)

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise ValueError("Expected an array, not a Data object. Pass its X or its labels.")

    def __repr__(self) -> str:
        task = "regression" if self.is_regression else f"{len(self.classes)} classes"
        return f"<Data: {len(self)} examples of {self.X.shape[1]} features, {task}>"

    def __getitem__(self, rows: Any) -> Data:
        if isinstance(rows, int | np.integer):
            rows = [rows]
        groups = None if self.groups is None else self.groups[rows]
        is_imputed = None if self.is_imputed is None else self.is_imputed[rows]
        subset = replace(self, X=self.X[rows], labels=self.labels[rows], groups=groups, is_imputed=is_imputed)
        return subset._impute()

    def _decode_values(self) -> list[Array]:
        """Return the numbers or category indices of each source column, with NaN where a cell was missing."""
        assert self.encoding is not None
        columns = self.encoding.columns
        blocks = np.split(self.X, np.cumsum([len(column.feature_names) for column in columns])[:-1], axis=1)
        values = [
            block.argmax(axis=1) if column.kind == "category" else block[:, 0]
            for column, block in zip(columns, blocks)
        ]
        if self.is_imputed is None:
            return values
        return [np.where(mask, np.nan, column) for column, mask in zip(values, self.is_imputed.T)]

    def _impute(self, encoding: Encoding | None = None) -> Data:
        """Impute the missing cells again, with the values of `encoding` or else from these rows."""
        if self.is_imputed is None or self.encoding is None:
            return self
        values = self._decode_values()
        if encoding is None:
            columns = tuple(column.fit_imputation(x) for column, x in zip(self.encoding.columns, values))
            encoding = replace(self.encoding, columns=columns)
        X = np.hstack([column.expand(x) for column, x in zip(encoding.columns, values)], dtype=float)
        return replace(self, X=X, encoding=encoding)

    def _split_by_mask(self, is_test: Array) -> tuple[Data, Data]:
        """Return the training set and the test set, both imputed from the training set."""
        training = self[~is_test]
        return training, self[is_test]._impute(training.encoding)

    def _decode_columns(self) -> dict[Any, Cells]:
        """Return raw columns from which any model's encoding can compute its own X."""
        assert self.encoding is not None
        return {
            column.name: [None if np.isnan(x) else column.categories[int(x)] for x in values]
            if column.kind == "category"
            else values
            for column, values in zip(self.encoding.columns, self._decode_values())
        }

    @cached_property
    def is_regression(self) -> bool:
        """Whether the labels are the values of a quantity, rather than classes."""
        return is_continuous(self.labels) if self.task is None else self.task == "regression"

    @cached_property
    def classes(self) -> Array:
        """The distinct labels, sorted, of shape (class_count,)."""
        return np.unique(self.labels)

    @cached_property
    def codes(self) -> Array:
        """The index in `classes` of each example's label, of shape (example_count,)."""
        return np.searchsorted(self.classes, self.labels)

    @property
    def colour_indices(self) -> list[int]:
        """The index of the colour and marker of each class in `classes`."""
        return [self.palette.get(label, index) for index, label in enumerate(self.classes.tolist())]

    def fix_colours(self) -> Data:
        """Store each class's current colour in `palette`, so that every subset uses the same colours.

        Returns
        -------
        Data
            The same examples with a complete `palette`.
        """
        return replace(self, palette=dict(zip(self.classes.tolist(), self.colour_indices)))

    def split(self, test: float = 0.5, seed: int | None = 0) -> tuple[Data, Data]:
        """Split the examples at random into a training set and a test set. No group is in both.

        Parameters
        ----------
        test : float
            The fraction of the groups in the test set. Without `groups`, each example is its own group.
        seed : int or None
            The seed for shuffling.

        Returns
        -------
        training, test : Data
            The two sets. Missing cells of both are imputed from the training set.
        """
        if self.groups is None:
            groups = distinct_groups = np.arange(len(self))
        else:
            groups = self.groups
            distinct_groups = np.unique(groups)
        test_group_count = round(test * len(distinct_groups))
        if not 0 < test_group_count < len(distinct_groups):
            raise ValueError(
                f"test={test} leaves one of the sets empty. Expected a fraction between 0 and 1."
            )
        test_groups = np.random.default_rng(seed).permutation(distinct_groups)[:test_group_count]
        return self._split_by_mask(np.isin(groups, test_groups))

    def odd_and_even(self) -> tuple[Data, Data]:
        """Split the examples by the parity of their group number or, without `groups`, their row number.

        Returns
        -------
        odd, even : Data
            The two sets. Rows are numbered from 1.
        """
        groups = np.arange(1, len(self) + 1) if self.groups is None else self.groups
        return self._split_by_mask(groups % 2 != 1)

    def against_rest(self, *classes: Any) -> Data:
        """Relabel the examples as a two-class, one-versus-rest problem.

        Parameters
        ----------
        *classes
            The labels to merge into one class.

        Returns
        -------
        Data
            The same examples, labelled with the merged name (such as "hid or head") or "all others".
        """
        if not classes or not set(classes) <= set(self.classes.tolist()):
            raise ValueError(f"Expected some of the classes {self.classes.tolist()}, not {list(classes)}.")
        merged_name = " or ".join(map(str, classes))
        labels = np.where(np.isin(self.labels, classes), merged_name, "all others")
        return replace(self, labels=labels, task=None, palette={"all others": 0, merged_name: 1})
