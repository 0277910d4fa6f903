"""Untrained models that store their training set: `Classifier`, and `Regressor` for `fit`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._encoding import Encoding, is_continuous
from ._frames import infer_encoding, is_table
from ._losses import LOSSES
from ._model import Model, get_feature_names, is_data
from ._network import Network
from ._scaling import compute_robust_scaling, compute_standardisation
from ._training import RegularisedObjective, TrainingStep, train
from ._validation import Array, check_array, check_examples, check_integer
from .optimizers import LBFGS

DEFAULT_DECAY = 0.1
DEFAULT_MAX_EPOCHS = 1000
MAX_CLASS_COUNT = 1000
MAX_TRAINING_INPUT = 1000  # tanh is saturated long before this, and larger inputs stall the line search


def one_hot(labels: ArrayLike, classes: ArrayLike | None = None) -> Array:
    """Encode each label as a row with 1 in the column of its class and 0 elsewhere.

    Parameters
    ----------
    labels : array-like of shape (example_count,)
        The class of each example.
    classes : array-like of shape (class_count,), optional
        The classes in column order. The default is the distinct labels, sorted.

    Returns
    -------
    ndarray of shape (example_count, class_count)
        The targets.
    """
    if np.shape(labels)[1:] not in ((), (1,)):
        raise ValueError(f"labels must hold one label for each example, not have shape {np.shape(labels)}.")
    label_column = np.reshape(labels, (-1, 1))
    classes = np.unique(label_column) if classes is None else np.asarray(classes)
    T = label_column == classes
    unknown_labels = label_column[~T.any(axis=1), 0].tolist()
    if unknown_labels:
        raise ValueError(f"The label {unknown_labels[0]!r} is not one of the classes.")
    return T.astype(float)


def encode_targets(codes: Array, class_count: int) -> Array:
    """Convert class indices to one column of 0 and 1 for two classes, or to one-hot rows for more."""
    return codes[:, None] if class_count == 2 else np.eye(class_count)[codes]


def initialise_network(
    input_count: int,
    hidden_sizes: Sequence[int],
    class_count: int,
    hidden: str = "tanh",
    seed: int | None = 0,
) -> Network:
    """Create a random network for standardised inputs. A `class_count` of 0 means regression."""
    output = {0: "linear", 2: "sigmoid"}.get(class_count, "softmax")
    output_count = class_count if output == "softmax" else 1
    sizes = [input_count, *hidden_sizes, output_count]
    # The first layer's boundaries start dispersed over the data, and the output logits start near 0.
    hidden_deviations = [
        min(1.2, 2.4 / fan_in) if l == 0 else fan_in**-0.5 for l, fan_in in enumerate(sizes[:-2])
    ]
    output_deviation = 0.2
    return Network.random(sizes, hidden, output, [*hidden_deviations, output_deviation], seed)


def _read_training_set(X: Any, labels: ArrayLike | None) -> tuple[Array, Array, list[Any], Encoding | None]:
    """Return the features, the labels, the source column names and the encoding of the arguments of `fit`."""
    if is_data(X):
        if labels is not None:
            raise ValueError("A Data object holds its labels. Omit labels, and write fit(data, hidden=8).")
        return X.X, X.labels, X.encoding.names if X.encoding else get_feature_names(X), X.encoding
    if labels is None:
        raise ValueError("labels is missing. Write fit(X, labels), or fit(load_table(table, label=...)).")
    if is_table(X):
        features, encoding = infer_encoding(X)
        return *check_examples(features, labels), encoding.names, encoding
    return *check_examples(X, labels), [], None


class TrainableModel(Model):
    """A `Model` with random weights that stores its scaled training set. No `classes` means regression."""

    def __init__(
        self,
        inputs: Array,
        T: Array,
        classes: Array,
        hidden: int | Sequence[int],
        seed: int | None,
        **model_fields: Any,
    ) -> None:
        hidden_sizes = [check_integer(size, "hidden") for size in np.atleast_1d(hidden).tolist()]
        if hidden_sizes == [0]:
            hidden_sizes = []
        network = initialise_network(inputs.shape[1], hidden_sizes, len(classes), seed=seed)

        # Linear regression does not saturate, so it must see extreme inputs as they are.
        is_saturating = bool(hidden_sizes or len(classes))
        mean, scale = compute_robust_scaling(inputs) if is_saturating else compute_standardisation(inputs)
        super().__init__(network, mean, scale, classes, **model_fields)
        self.decay = DEFAULT_DECAY
        self._X: Array = np.empty(inputs.shape, np.float32)
        with np.errstate(over="ignore"):
            np.divide(inputs - mean, scale, out=self._X)
        if is_saturating:
            self._X.clip(-MAX_TRAINING_INPUT, MAX_TRAINING_INPUT, out=self._X)
        self._T = np.asfortranarray(T, np.float32)
        self._loss = "cross_entropy" if len(classes) else "squared"

    def steps(self, decay: float = DEFAULT_DECAY, epochs: int | None = None) -> Iterator[TrainingStep]:
        """Return an iterator that minimises the loss + ½·`decay`·‖w‖² by L-BFGS.

        The loss is the cross-entropy or, for regression, the squared error of the standardised targets.

        Parameters
        ----------
        decay : float
            The coefficient of the L2 penalty.
        epochs : int, optional
            The number of epochs, as in `fit`.

        Returns
        -------
        iterator of TrainingStep
            The state after each epoch.
        """
        self.decay = decay
        if epochs is None:
            epochs = DEFAULT_MAX_EPOCHS
            # Fitting noise lowers the summed error by about ½ per weight for any example count, so a much
            # smaller decrease is negligible. The tolerance is on the sum, so more data gives a closer fit.
            tolerance = min(0.02 * self.network._weight_count, 0.004 * len(self._X))
            patience = 4
            if not len(self.classes_):
                tolerance *= 0.05  # the squared error of a good regression is far below 1 per example
        else:
            tolerance, patience = 1e-4, 6
        return train(
            self.network,
            self._X,
            self._T,
            self._loss,
            LBFGS(),
            decay=decay,
            epochs=epochs,
            tolerance=tolerance,
            patience=patience,
            dtype=np.float32,
        )

    def _create_objective(self, rows: Array | slice = slice(None)) -> RegularisedObjective:
        """Return the objective that `steps` minimises, with the current `decay`, on the examples in `rows`."""
        loss = LOSSES[self._loss][self.network.output]
        return RegularisedObjective(self.network, self._X[rows], self._T[rows], loss, decay=self.decay)


class Classifier(TrainableModel):
    """An untrained `Model` that stores its training set.

    `fit` creates one and trains it. To follow the training with a fixed decay, create one and iterate over `steps()`.

    Parameters
    ----------
    X : Data, DataFrame, or array-like of shape (example_count, feature_count)
        Features, in any units.
    labels : array-like of shape (example_count,), optional
        The class of each example: all strings, all numbers or all dates. Omit it when X is a `Data` object.
    hidden : int or sequence of int
        The number of tanh units in each hidden layer. () or 0 means no hidden layer.
    seed : int or None
        The seed for the initial weights.
    allow_continuous : bool
        Whether to accept labels that look like the values of a quantity, and make each value a class.
    """

    def __init__(
        self,
        X: Any,
        labels: ArrayLike | None = None,
        hidden: int | Sequence[int] = 8,
        seed: int | None = 0,
        *,
        allow_continuous: bool = False,
    ) -> None:
        inputs, label_array, columns, encoding = _read_training_set(X, labels)
        classes, codes = np.unique(label_array, return_inverse=True)
        class_count = len(classes)
        if class_count < 2:
            raise ValueError(f"Expected at least two classes, not one class or none: {classes.tolist()}.")
        description = f"labels has {class_count} distinct values in {len(inputs)} rows."
        if class_count > MAX_CLASS_COUNT:
            raise ValueError(
                f"{description} Expected at most {MAX_CLASS_COUNT} classes. "
                'To predict a quantity, pass task="regression" to fit.'
            )
        if class_count > 2 and not allow_continuous and is_continuous(label_array):
            raise ValueError(
                f'{description} Expected a few classes. Pass task="regression" to fit to predict a quantity, '
                'or task="classification" to make each value a class.'
            )
        T = encode_targets(codes, class_count)
        super().__init__(inputs, T, classes, hidden, seed, columns=columns, encoding=encoding)


class Regressor(TrainableModel):
    """An untrained regression model, with one linear output that predicts the standardised target."""

    def __init__(
        self, X: Any, labels: ArrayLike | None, hidden: int | Sequence[int], seed: int | None
    ) -> None:
        inputs, label_array, columns, encoding = _read_training_set(X, labels)
        check_integer(len(inputs), "The number of examples", 1)
        if label_array.dtype.kind not in "biuf":
            raise ValueError(
                f'task="regression" needs numeric labels, but labels[0] is {label_array[0].item()!r}.'
            )
        targets = check_array(label_array, "labels")[:, None]
        offset, scale = float(targets.mean()), float(targets.std())
        T = (targets - offset) / (scale or 1)
        super().__init__(
            inputs, T, np.array([]), hidden, seed, columns=columns, encoding=encoding, target=(offset, scale)
        )
