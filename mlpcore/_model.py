"""A network with the preprocessing and labels that it needs to predict from unscaled features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._encoding import Column, Encoding
from ._frames import encode_table, is_table, read_frame
from ._network import Network
from ._validation import Array, check_examples, check_matrix

# The functions of standardised features that `Model.terms` can name.
FEATURE_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "x": lambda x: x,
    "product": np.multiply,
    "sine": lambda x: np.sin(np.pi * x),
}


def is_data(value: Any) -> bool:
    """Return whether `value` is a `Data` object, whose class the computation does not import."""
    return hasattr(type(value), "is_regression")


def get_feature_names(data: Any) -> list[str]:
    """Return the feature names of a `Data` object, or [] if it has only the default names."""
    return [] if data.features[0] == "x₁" else list(data.features)


def _get_label_type(labels: Array) -> str:
    return {"U": "strings", "S": "bytes", "M": "dates", "m": "durations"}.get(labels.dtype.kind, "numbers")


@dataclass(eq=False, repr=False)
class Model:
    """A network with its input standardisation and its class labels.

    Parameters
    ----------
    network : Network
        Takes (X − `mean`) / `scale`. Its output is one sigmoid unit for two classes, softmax for more,
        or one linear unit for regression.
    mean, scale : ndarray of shape (feature_count,)
        The offset and scale of each feature.
    classes_ : ndarray of shape (class_count,)
        The class labels. It is empty for regression.
    columns : list
        The names of the source columns, if they have names.
    terms : list of tuple
        If given, the network's inputs as functions of the standardised features. Each is a function name
        and column indices, such as ("x", 0), ("product", 0, 1) or ("sine", 1).
    target : tuple of (float, float)
        For regression, the offset and scale that convert the output y to `target[0] + target[1] * y`.
    encoding : Encoding, optional
        How a table's columns become the features, such as `Data.encoding`. It sets `columns`.
    """

    network: Network
    mean: Array
    scale: Array
    classes_: Array
    columns: list[Any] = field(default_factory=list)
    terms: list[tuple[Any, ...]] = field(default_factory=list)
    target: tuple[float, float] = (0.0, 1.0)
    encoding: Encoding | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            self.columns = self.encoding.names

    def __repr__(self) -> str:
        task = f"classes {self.classes_.tolist()}" if len(self.classes_) else "regression"
        return f"<{type(self).__name__} {'-'.join(map(str, self.network.sizes))}, {task}>"

    def _read_features(self, X: Any) -> Array:
        """Return the unscaled feature matrix of X. Named columns are matched by name, and encoded."""
        if is_data(X) and X.encoding is None:
            names = get_feature_names(X)
            expected = self.encoding.feature_names if self.encoding else self.columns
            X = dict(zip(names, X.X.T)) if names and expected and names != expected else X.X
        if is_table(X) and self.columns:
            if self.encoding is None and hasattr(X, "columns") and not set(self.columns) <= set(X.columns):
                X = {str(name): cells for name, cells in read_frame(X).items()}  # `Data.features` are strings
            return encode_table(X, self.encoding or Encoding(tuple(map(Column, self.columns))))
        if is_table(X):
            if not (is_data(X) or hasattr(X, "columns")):
                raise ValueError("This model was fitted without column names, so X must be an array.")
            if is_data(X) or list(X.columns) != list(range(len(self.mean))):
                warnings.warn(
                    "X has column names, but the model was fitted without them, so the columns are matched by "
                    "position. Use fit(data) or fit(frame, labels) to match them by name.",
                    skip_file_prefixes=(str(Path(__file__).parent),),
                )
        return check_matrix(X.X if is_data(X) else X, "X", len(self.mean))

    def standardise(self, X: Any) -> Array:
        """Convert features to the inputs of `network`.

        Parameters
        ----------
        X : table, Data, or array-like of shape (example_count, feature_count)
            Unscaled features, as in `predict`.

        Returns
        -------
        ndarray of shape (example_count, input_count)
            The standardised features, or the `terms` computed from them.
        """
        features = np.asfortranarray(self._read_features(X))
        standardised = features - self.mean
        standardised /= self.scale
        if not self.terms:
            return standardised
        term_columns = [FEATURE_FUNCTIONS[name](*standardised.T[indices]) for name, *indices in self.terms]
        return np.array(term_columns).T

    def predict_proba(self, X: Any) -> Array:
        """Estimate P(class | x) for each row x of X.

        Parameters
        ----------
        X : table, Data, or array-like of shape (example_count, feature_count)
            Unscaled features, as in `predict`.

        Returns
        -------
        ndarray of shape (example_count, class_count)
            Probabilities, with the columns in the order of `classes_`.
        """
        if not len(self.classes_):
            raise ValueError("predict_proba needs a classifier, but this is a regression model. Use predict.")
        Y = self.network.forward(self.standardise(X)).outputs
        if Y.shape[1] == 1:  # a single sigmoid output is the probability of the second class
            return np.concatenate([1 - Y.T, Y.T]).T
        return Y

    def predict(self, X: Any) -> Array:
        """Predict the most probable class for each row of X or, for regression, the target value.

        Parameters
        ----------
        X : table, Data, or array-like of shape (example_count, feature_count)
            Unscaled features. A table is a pandas or polars frame, a dict of columns or a file's path. Its
            columns are matched by name and encoded as in training. An array must already be encoded.

        Returns
        -------
        ndarray of shape (example_count,)
            Labels from `classes_`, or numbers.
        """
        if len(self.classes_):
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        target_offset, target_scale = self.target
        return target_offset + target_scale * self.network(self.standardise(X))[:, 0]

    def error_rate(self, X: Any, labels: ArrayLike | None = None) -> float:
        """Compute the fraction of examples that are misclassified.

        Parameters
        ----------
        X : table, Data, or array-like of shape (example_count, feature_count)
            Unscaled features, as in `predict`.
        labels : array-like of shape (example_count,), optional
            The true classes. The default is the labels of a `Data` object X.

        Returns
        -------
        float
            One minus the accuracy.
        """
        if not len(self.classes_):
            raise ValueError("A regression model has no error rate. Compare predict(X) with the targets.")
        if labels is None:
            if not is_data(X):
                raise ValueError("labels is missing. Write error_rate(X, labels), or error_rate(data).")
            labels = X.labels
        predictions = self.predict(X)
        _, true_labels = check_examples(np.zeros(len(predictions)), labels)
        if _get_label_type(true_labels) != _get_label_type(self.classes_):
            raise ValueError(
                f"labels holds {_get_label_type(true_labels)}, but the classes are "
                f"{_get_label_type(self.classes_)}: {self.classes_.tolist()}."
            )
        return float(np.mean(predictions != true_labels))

    def unscaled(self) -> Network:
        """Fold the standardisation into the first layer of a copy of `network`.

        Returns
        -------
        Network
            A network that gives the same outputs from unscaled features. For regression, it gives the
            predictions in the targets' units.
        """
        if self.terms:
            raise ValueError(f"The terms {self.terms} cannot be folded into the network's first layer.")
        net = self.network.copy()
        W = net.weights[0]
        W[:, 1:] /= self.scale
        W[:, 0] -= W[:, 1:] @ self.mean
        if not len(self.classes_):
            target_offset, target_scale = self.target
            net.weights[-1] *= target_scale
            net.weights[-1][:, 0] += target_offset
        return net
