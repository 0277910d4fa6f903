"""`fit` as scikit-learn estimators, for `Pipeline`, `cross_val_score` and `GridSearchCV`.

This is the only module that imports scikit-learn. Install it with `pip install scikit-learn`.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._fitting import fit
from ._validation import Array

__all__ = ["MLPClassifier", "MLPRegressor"]


class _Estimator(BaseEstimator):
    def __init__(
        self,
        hidden: int | Sequence[int] = 8,
        *,
        decay: float | None = None,
        epochs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.decay = decay
        self.epochs = epochs
        self.random_state = random_state

    def _fit_model(self, X: Array, y: Array, task: str) -> None:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        self.model_ = fit(X, y, self.hidden, seed, self.decay, self.epochs, task=task, progress=False)

    def _check_features(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, reset=False)

    def predict(self, X: ArrayLike) -> Array:
        """Predict the class or the target value of each row of X.

        Parameters
        ----------
        X : array-like of shape (example_count, feature_count)
            Numeric features.

        Returns
        -------
        ndarray of shape (example_count,)
            The predictions.
        """
        features = self._check_features(X)
        return self.model_.predict(features)


class MLPClassifier(ClassifierMixin, _Estimator):
    """A classifier that `mlpcore.fit` trains. After `fit`, `model_` is the trained `Model`.

    Parameters
    ----------
    hidden : int or sequence of int
        The number of tanh units in each hidden layer.
    decay : float, optional
        The coefficient of the L2 penalty, as in `mlpcore.fit`.
    epochs : int, optional
        The number of epochs, as in `mlpcore.fit`.
    random_state : int, RandomState or None
        The `seed` of `mlpcore.fit`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the classifier.

        Parameters
        ----------
        X : array-like of shape (example_count, feature_count)
            Numeric features, in any units.
        y : array-like of shape (example_count,)
            Class labels.

        Returns
        -------
        MLPClassifier
            This estimator.
        """
        features, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self._fit_model(features, labels, "classification")
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Estimate P(class | x) for each row x of X.

        Parameters
        ----------
        X : array-like of shape (example_count, feature_count)
            Numeric features.

        Returns
        -------
        ndarray of shape (example_count, class_count)
            Probabilities, with the columns in the order of `classes_`.
        """
        features = self._check_features(X)
        return self.model_.predict_proba(features)


class MLPRegressor(RegressorMixin, _Estimator):
    """A regressor with one target that `mlpcore.fit` trains. After `fit`, `model_` is the trained `Model`.

    Parameters
    ----------
    hidden : int or sequence of int
        The number of tanh units in each hidden layer.
    decay : float, optional
        The coefficient of the L2 penalty, as in `mlpcore.fit`.
    epochs : int, optional
        The number of epochs, as in `mlpcore.fit`.
    random_state : int, RandomState or None
        The `seed` of `mlpcore.fit`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the regressor.

        Parameters
        ----------
        X : array-like of shape (example_count, feature_count)
            Numeric features, in any units.
        y : array-like of shape (example_count,)
            Target values, in any units.

        Returns
        -------
        MLPRegressor
            This estimator.
        """
        features, targets = validate_data(self, X, y, y_numeric=True)
        self._fit_model(features, targets, "regression")
        return self
