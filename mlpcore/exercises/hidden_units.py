"""Lesson 10: a baseline, weight decay, and choosing a width."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from .._fitting import fit
from .._model import Model
from .._validation import Array
from ..data import Data, blobs, circles, spirals
from . import Exercises

check = Exercises()


def _generate_label_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """No case has a tie for the most frequent class, since either choice would be right."""
    yield np.array([1, 1, 0]), np.array([0, 0, 0, 1])
    for class_counts in (
        ((25, 16), (12, 18)),
        ((12, 10, 19), (16, 9, 5)),
        ((3, 14, 5, 9, 10), (2, 4, 6, 11, 7)),
        ((0, 4, 9, 6), (1, 5, 3, 2)),  # class 0 is absent from the training set
        ((2, 3, 8), (4, 3, 0)),  # the most frequent class is absent from the test set
    ):
        training, test = (rng.permutation(np.repeat(range(len(counts)), counts)) for counts in class_counts)
        yield training, test


@check.exercise(
    _generate_label_cases,
    "np.bincount(labels) counts each class, and argmax gives the index of the largest count.",
)
def baseline_error(training_labels: Array, test_labels: Array) -> float:
    majority_class = np.bincount(training_labels).argmax()
    return np.mean(test_labels != majority_class)


@baseline_error.mistake(
    "It picks the most frequent class of the test set. A classifier may learn only from the training set."
)
def _(training_labels: Array, test_labels: Array) -> float:
    return baseline_error.solution(test_labels, test_labels)


@baseline_error.mistake("It measures the error rate on the training set. Measure it on the test set.")
def _(training_labels: Array, test_labels: Array) -> float:
    return baseline_error.solution(training_labels, training_labels)


@baseline_error.mistake("That is the accuracy. The error rate is the fraction that is wrong.")
def _(training_labels: Array, test_labels: Array) -> float:
    return 1 - baseline_error.solution(training_labels, test_labels)


@baseline_error.mistake("That is the number of errors. Divide it by the size of the test set.")
def _(training_labels: Array, test_labels: Array) -> float:
    return len(test_labels) * baseline_error.solution(training_labels, test_labels)


@baseline_error.mistake("It divides by the size of the training set. Divide by the size of the test set.")
def _(training_labels: Array, test_labels: Array) -> float:
    return baseline_error.solution(training_labels, test_labels) * len(test_labels) / len(training_labels)


@baseline_error.mistake(
    "It gives 1 in every case, so its prediction is never a class of the test set. max gives the largest "
    "count, and argmax gives the class that has it."
)
def _(training_labels: Array, test_labels: Array) -> float:
    return 1.0


@baseline_error.mistake("It predicts the highest class number. Predict the class that occurs most often.")
def _(training_labels: Array, test_labels: Array) -> float:
    return np.mean(test_labels != training_labels.max())


@baseline_error.mistake("It predicts the least frequent class. Use argmax of the counts, not argmin.")
def _(training_labels: Array, test_labels: Array) -> float:
    return np.mean(test_labels != np.bincount(training_labels).argmin())


@baseline_error.mistake(
    "It predicts an index into the result of np.unique, which is not the class if one is absent from the "
    "training set. Look up the class at that index."
)
def _(training_labels: Array, test_labels: Array) -> float:
    return np.mean(test_labels != np.unique(training_labels, return_counts=True)[1].argmax())


@baseline_error.mistake(
    "It predicts the rounded mean of the labels, which works only for two classes. Count each class."
)
def _(training_labels: Array, test_labels: Array) -> float:
    return np.mean(test_labels != round(training_labels.mean()))


@baseline_error.mistake(
    "That is the most frequent class. Return the fraction of test_labels that differ from it."
)
def _(training_labels: Array, test_labels: Array) -> float:
    return int(np.bincount(training_labels).argmax())


def _generate_decay_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, float, float]]:
    yield np.array([[1.0, 2.0]]), np.array([[0.5, -1.0]]), 0.1, 2.0
    for shape in ((3, 3), (2, 5), (4, 2)):
        yield rng.normal(size=shape), rng.normal(size=shape), rng.uniform(0.05, 0.5), rng.uniform(0.1, 1)


@check.exercise(
    _generate_decay_cases, "The penalty's gradient is decay * W, except in column 0, where it is zero."
)
def decay_step(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    penalty = decay * W
    penalty[:, 0] = 0  # the biases are not penalised
    return W - rate * (gradient + penalty)


@decay_step.mistake("The biases decay too. They are not in the penalty, so leave column 0 out of it.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return W - rate * (gradient + decay * W)


@decay_step.mistake("It exempts row 0 from the decay, which is one unit. The biases are column 0.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W.T, gradient.T, rate, decay).T


@decay_step.mistake("The penalty's sign is flipped, so the weights grow where they should shrink.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W, gradient, rate, -decay)


@decay_step.mistake("The learning rate should multiply the penalty's gradient too: weights shrink by 1 − ηλ.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W, gradient, rate, decay / rate)


@decay_step.mistake(
    "The decay is half what it should be. The derivative of (λ/2)w² is λw: the 2 cancels the ½."
)
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W, gradient, rate, decay / 2)


@decay_step.mistake("The decay is twice what it should be. The penalty is (λ/2)w², so its derivative is λw.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W, gradient, rate, 2 * decay)


@decay_step.mistake(
    "The decay is half what it should be, and the biases decay too. The penalty's gradient is λw, and 0 in "
    "column 0."
)
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return W - rate * (gradient + decay / 2 * W)


@decay_step.mistake("No weight decays. Add decay * W to the gradient, except in column 0.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return W - rate * gradient


@decay_step.mistake("The biases do not change. They have no decay, but they still take the gradient step.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return np.column_stack([W[:, 0], decay_step.solution(W, gradient, rate, decay)[:, 1:]])


@decay_step.mistake("It exempts the last column from the decay. The biases are column 0.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W[:, ::-1], gradient[:, ::-1], rate, decay)[:, ::-1]


@decay_step.mistake(
    "The decay is applied after the gradient step, so it shrinks that step too. Compute it from the old W."
)
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W - rate * gradient, 0 * gradient, rate, decay)


@decay_step.mistake("It adds rate * gradient, which increases the loss. Subtract it.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W, -gradient, rate, decay)


@decay_step.mistake("That is the change in W. Return the new W.")
def _(W: Array, gradient: Array, rate: float, decay: float) -> Array:
    return decay_step.solution(W, gradient, rate, decay) - W


def _generate_width_cases(rng: np.random.Generator) -> Iterator[tuple[Data, Data, list[int]]]:
    yield circles(60), circles(100, seed=1), [0, 8, 1]
    yield spirals(200), spirals(200, seed=1), [2, 0, 24]
    yield circles(80, 0.02), circles(40, 0.02, seed=1), [16, 1, 8, 32, 12]  # all but width 1 tie
    # In the rest, the lowest training error overfits. The margins are wide, so that rounding cannot decide.
    for seed in (0, 2):
        yield blobs(24, 0.8, seed), blobs(100, 0.8, 100 + seed), [16, 0]
    yield spirals(8), spirals(200, seed=1), [4, 24, 0]  # 4 units fit these 8 examples, but not 200


@check.exercise(
    _generate_width_cases,
    "Make a list of (validation error rate, width) pairs. min compares their first items, then their second.",
)
def choose_width(training: Data, validation: Data, widths: list[int]) -> int:
    scores = []
    for width in widths:
        model = fit(training, hidden=width)
        scores.append((model.error_rate(validation.X, validation.labels), width))
    return min(scores)[1]


_MODEL_CACHE: dict[tuple[bytes, int], Model] = {}


def _measure_error_rates(training: Data, evaluation: Data, widths: list[int]) -> list[float]:
    """Return each width's error rate on `evaluation`. The mistakes share the models, to keep a check fast."""
    error_rates = []
    for width in widths:
        if (key := (training.X.tobytes(), width)) not in _MODEL_CACHE:
            _MODEL_CACHE[key] = fit(training, hidden=width, progress=False)
        error_rates.append(_MODEL_CACHE[key].error_rate(evaluation.X, evaluation.labels))
    return error_rates


def _select_width(
    get_scores: Callable[..., list[float]],
    break_tie: Callable[[list[int]], int],
    training: Data,
    validation: Data,
    widths: list[int],
) -> int:
    scores = get_scores(training, validation, widths)
    return break_tie([width for width, score in zip(widths, scores) if score == min(scores)])


_USUAL_TIE_RULES: list[Callable[[list[int]], int]] = [min, itemgetter(0)]
_TIE_MISTAKES: dict[str, Callable[[list[int]], int]] = {
    "When widths tie it takes the first in the list. Take the narrowest.": itemgetter(0),
    "When widths tie it takes the last in the list. Take the narrowest.": itemgetter(-1),
    "When widths tie it takes the widest. Take the narrowest.": max,
}
_SCORE_MISTAKES: dict[str, Callable[[Data, Data, list[int]], list[float]]] = {
    "It chooses by the training error rate, which favours overfitting. Measure it on the validation set.": (
        lambda training, validation, widths: _measure_error_rates(training, training, widths)
    ),
    "It trains on the validation set. Train on the training set, and only measure on the validation set.": (
        lambda training, validation, widths: _measure_error_rates(validation, validation, widths)
    ),
    "It chooses the highest error rate. Choose the lowest: min, not max.": (
        lambda training, validation, widths: [-e for e in _measure_error_rates(training, validation, widths)]
    ),
    "Its choice does not depend on the error rates. Pass hidden=width to fit, and compare every width.": (
        lambda training, validation, widths: [0.0] * len(widths)
    ),
}

for _message, _break_tie in _TIE_MISTAKES.items():
    choose_width.mistake(_message)(partial(_select_width, _measure_error_rates, _break_tie))
for _message, _get_scores in _SCORE_MISTAKES.items():
    for _break_tie in _USUAL_TIE_RULES:
        choose_width.mistake(_message)(partial(_select_width, _get_scores, _break_tie))

RETURNS_INDEX = "It returns an index into widths. Return the width at that index."


@choose_width.mistake(RETURNS_INDEX)
def _(training: Data, validation: Data, widths: list[int]) -> Any:
    return widths.index(_select_width(_measure_error_rates, min, training, validation, widths))


@choose_width.mistake(RETURNS_INDEX)
def _(training: Data, validation: Data, widths: list[int]) -> Any:
    return np.argmin(_measure_error_rates(training, validation, widths))


@choose_width.mistake("It returns the lowest error rate. Return the width that gave it.")
def _(training: Data, validation: Data, widths: list[int]) -> Any:
    return min(_measure_error_rates(training, validation, widths))


@choose_width.mistake(
    "It returns the widest in every case. Train each width on the training set, and compare their error "
    "rates on the validation set."
)
def _(training: Data, validation: Data, widths: list[int]) -> int:
    return max(widths)
