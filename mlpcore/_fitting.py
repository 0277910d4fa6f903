"""`fit`: choose the task and the weight decay, train a model, and report progress."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from time import monotonic
from typing import Any

from numpy.typing import ArrayLike

from ._adaptive_decay import AdaptiveDecayRun
from ._classifier import DEFAULT_DECAY, Classifier, Regressor, TrainableModel
from ._collinearity import stretch_inputs
from ._model import is_data
from ._training import TrainingStep
from ._validation import check_non_negative
from ._warm_start import needs_warm_start, run_warm_start

MIN_VALIDATED_EXAMPLE_COUNT = 40
MIN_VALIDATED_FEATURE_COUNT = 5
PROGRESS_DELAY_SECONDS = 2.0
PROGRESS_INTERVAL_SECONDS = 0.5


def fit(
    X: Any,
    labels: ArrayLike | None = None,
    hidden: int | Sequence[int] = 8,
    seed: int | None = 0,
    decay: float | None = None,
    epochs: int | None = None,
    *,
    task: str | None = None,
    progress: bool = True,
) -> TrainableModel:
    """Train a classifier or a regressor: `fit(data)`, `fit(frame, labels)` or `fit(X, labels)`.

    Parameters
    ----------
    X : Data, DataFrame, or array-like of shape (example_count, feature_count)
        Features, in any units. The model keeps a table's column names and the encoding of its categories.
    labels : array-like of shape (example_count,), optional
        The class or the target value of each example. Omit it when X is a `Data` object.
    hidden : int or sequence of int
        The number of tanh units: 8 for one hidden layer, (8, 4) for two, () or 0 for none.
    seed : int or None
        The seed for the initial weights.
    decay : float, optional
        The coefficient λ of the L2 penalty ½λ‖w‖². A larger value gives a smoother function. The default is
        chosen by validation for regression, and for classification with 5 features or more. It is 0.1 for other
        data, for fewer than 40 examples, and when `epochs` is given.
    epochs : int, optional
        Train for this many epochs, unless the error stops changing. By default, training stops when
        the decrease over a few epochs is negligible, or after about 1,000 epochs of each phase.
    task : {"classification", "regression"}, optional
        The default is the task of a `Data` object, and otherwise classification, which then rejects labels
        that look continuous.
    progress : bool
        Whether to print progress after two seconds, and to return the model so far on KeyboardInterrupt.

    Returns
    -------
    Model
        The trained model. Its attribute `decay` is the final λ.

    Examples
    --------
    >>> model = fit([[0, 0], [0, 1], [1, 0], [1, 1]], ["off", "on", "on", "off"])
    >>> model.predict([[0, 1], [1, 1]]).tolist()
    ['on', 'off']
    """
    if task is None and is_data(X):
        task = "regression" if X.is_regression else "classification"
    if task not in (None, "classification", "regression"):
        raise ValueError(f"task must be 'classification' or 'regression', not {task!r}.")
    model: TrainableModel
    if task == "regression":
        model = Regressor(X, labels, hidden, seed)
    else:
        model = Classifier(X, labels, hidden, seed, allow_continuous=task == "classification")

    steps = _generate_steps(model, decay, epochs)
    with stretch_inputs(model) if decay is None and epochs is None else nullcontext():
        if progress:
            _run_with_progress(steps)
        else:
            for _ in steps:
                pass
    return model


def _generate_steps(model: TrainableModel, decay: float | None, epochs: int | None) -> Iterator[TrainingStep]:
    """Train `model` with the arguments of `fit`, and yield the state after each epoch."""
    if decay is None and epochs is None and _needs_validation(model):
        yield from AdaptiveDecayRun(model).steps()
        return
    model.decay = DEFAULT_DECAY if decay is None else check_non_negative(decay, "decay")
    if epochs is None and needs_warm_start(model.network, len(model._X)):
        run_warm_start(model.network, model._create_objective())
    yield from model.steps(model.decay, epochs)


def _needs_validation(model: TrainableModel) -> bool:
    """Return whether the default decay may be wrong for `model`, and there are enough examples to test it."""
    example_count, feature_count = model._X.shape
    # A classifier with few features has little room to overfit.
    may_overfit = feature_count >= MIN_VALIDATED_FEATURE_COUNT
    return example_count >= MIN_VALIDATED_EXAMPLE_COUNT and (may_overfit or isinstance(model, Regressor))


def _run_with_progress(steps: Iterator[TrainingStep]) -> None:
    """Exhaust `steps`, and show a long run's progress on one line. A KeyboardInterrupt ends it with a warning."""
    start_time = monotonic()
    next_report_time = start_time + PROGRESS_DELAY_SECONDS
    epoch = 0
    line = ""
    try:
        for epoch, step in enumerate(steps, start=1):
            if (now := monotonic()) >= next_report_time:
                line = f"fit: epoch {epoch}, loss {step.error:.5g}, {now - start_time:.0f} s"
                print(f"\r{line:<50}", end="", file=sys.stderr, flush=True)
                next_report_time = now + PROGRESS_INTERVAL_SECONDS
    except KeyboardInterrupt:
        warnings.warn(
            f"fit was interrupted after {epoch} epochs, so the model is not fully trained.", stacklevel=3
        )
    finally:
        if line:
            line = f"fit: {epoch} epochs in {monotonic() - start_time:.0f} s"
            print(f"\r{line:<50}", file=sys.stderr)
