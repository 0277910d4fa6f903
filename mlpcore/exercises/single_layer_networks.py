"""Exercises of lab 1. No function calls another, so each is checked alone."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._validation import Array
from ..activations import softmax
from ..thresholds import extend
from ._checker import Case, Exercises, Function
from ._stages import Stages

check = Exercises()


def select_functions(namespace: Mapping[str, Any]) -> Stages:
    """Select the student's version of each function if it is right, and otherwise the course's.

    Parameters
    ----------
    namespace : mapping
        The notebook's `globals()`.

    Returns
    -------
    Stages
        An object with each function as an attribute.
    """
    return Stages(check, namespace)


def _generate_mean_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([[0.0], [2.0], [3.0], [5.0]]), np.array([0, 0, 1, 1]), 2
    yield rng.normal(size=(11, 2)), rng.permutation(11) % 3, 3
    yield rng.normal(size=(14, 3)), rng.permutation(14) % 5, 5


@check.exercise(
    _generate_mean_cases,
    "X[labels == k].mean(axis=0) is the mean of class k. Expand −½‖x − m‖², and drop the term without m.",
)
def build_nearest_mean_layer(X: Array, labels: Array, class_count: int) -> Array:
    means = np.array([X[labels == k].mean(axis=0) for k in range(class_count)])
    return np.column_stack([-0.5 * (means**2).sum(axis=1), means])


def _replace_biases(compute_biases: Function) -> Function:
    """Return the solution with its biases replaced by `compute_biases(squared_norms)`."""

    def build_layer(X: Array, labels: Array, class_count: int) -> Array:
        W = build_nearest_mean_layer.solution(X, labels, class_count)
        return np.column_stack([compute_biases(-2 * W[:, 0]), W[:, 1:]])

    return build_layer


build_nearest_mean_layer.add_mistakes(
    "The biases are 0, which favours classes whose means are far from the origin. The square also has a term ‖m‖².",
    _replace_biases(np.zeros_like),
)
build_nearest_mean_layer.add_mistakes(
    "The weights are right, but the biases have the wrong sign. A logit is minus half a squared distance.",
    _replace_biases(lambda squared_norms: squared_norms / 2),
)
build_nearest_mean_layer.add_mistakes(
    "The biases are twice as large as they should be. The factor ½ multiplies ‖m‖² as well as 2 m·x.",
    _replace_biases(np.negative),
)
build_nearest_mean_layer.add_mistakes(
    "The biases use the norm of each mean. They need its square.",
    _replace_biases(lambda squared_norms: -np.sqrt(squared_norms) / 2),
)
build_nearest_mean_layer.add_mistakes(
    "Those are the class means, with no column of biases. The biases go in column 0.",
    lambda *case: build_nearest_mean_layer.solution(*case)[:, 1:],
)
build_nearest_mean_layer.add_mistakes(
    "The biases are in the last column. They go in column 0.",
    lambda *case: np.roll(build_nearest_mean_layer.solution(*case), -1, axis=1),
)


def _sum_cubes(W: Array) -> float:
    return (W**3).sum()


def _generate_slope_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield _sum_cubes, np.array([[1.0]]), np.array([[2.0]]), 0.1
    yield _sum_cubes, rng.normal(size=(2, 3)), rng.normal(size=(2, 3)), 0.01


@check.exercise(_generate_slope_cases, "Call compute_loss twice: at W + h * V, and at W - h * V.")
def estimate_slope(compute_loss: Function, W: Array, V: Array, h: float) -> float:
    return (compute_loss(W + h * V) - compute_loss(W - h * V)) / (2 * h)


estimate_slope.add_mistakes(
    "That is a one-sided difference, whose error shrinks only as h. Step both ways.",
    lambda loss, W, V, h: (loss(W + h * V) - loss(W)) / h,
    lambda loss, W, V, h: (loss(W) - loss(W - h * V)) / h,
)
estimate_slope.add_mistakes(
    "The result is twice the slope. The two points are 2h apart, so divide by 2h.",
    lambda loss, W, V, h: (loss(W + h * V) - loss(W - h * V)) / h,
)
estimate_slope.add_mistakes(
    "The difference is multiplied by h. Python reads / 2 * h from left to right, so write / (2 * h).",
    lambda loss, W, V, h: (loss(W + h * V) - loss(W - h * V)) / 2 * h,
)
estimate_slope.add_mistakes(
    "Every weight is perturbed by the same h, and V is not used. Perturb W by h * V.",
    lambda loss, W, V, h: (loss(W + h) - loss(W - h)) / (2 * h),
)


def _generate_training_cases(rng: np.random.Generator) -> Iterator[Case]:
    for example_count, class_count in ((5, 2), (8, 4)):
        X = extend(rng.normal(size=(example_count, 2)))
        T = np.eye(class_count)[rng.permutation(example_count) % class_count]
        batches = np.array_split(rng.permutation(example_count), 3)
        yield rng.normal(size=(class_count, 3)), X, T, batches, 0.5


@check.exercise(
    _generate_training_cases,
    "For each rows in batches, the outputs are softmax(X[rows] @ W.T). Divide the gradient by len(rows).",
)
def train_softmax(W: Array, X: Array, T: Array, batches: list[Array], rate: float) -> Array:
    for rows in batches:
        delta = softmax(X[rows] @ W.T) - T[rows]
        W = W - rate * delta.T @ X[rows] / len(rows)
    return W


def _create_training_variant(activate: Function = softmax, get_divisor: Function | None = None) -> Function:
    """Return a training loop with another activation, or with the divisor `get_divisor(X, batches)`."""

    def train_layer(W: Array, X: Array, T: Array, batches: list[Array], rate: float) -> Array:
        for rows in batches:
            divisor = get_divisor(X, batches) if get_divisor else len(rows)
            W = W - rate * (activate(X[rows] @ W.T) - T[rows]).T @ X[rows] / divisor
        return W

    return train_layer


train_softmax.add_mistakes(
    "The outputs are the logits, so this trains a linear layer. Apply softmax before subtracting the targets.",
    _create_training_variant(activate=np.asarray),
)
train_softmax.add_mistakes(
    "Each update uses the minibatch's summed gradient. Divide by len(rows) to get the mean.",
    _create_training_variant(get_divisor=lambda X, batches: 1),
)
train_softmax.add_mistakes(
    "Each gradient is divided by the size of the training set. Divide by the size of its minibatch.",
    _create_training_variant(get_divisor=lambda X, batches: len(X)),
)
train_softmax.add_mistakes(
    "Every gradient is divided by the size of the first minibatch, but the sizes can differ. Use len(rows).",
    _create_training_variant(get_divisor=lambda X, batches: len(batches[0])),
)
train_softmax.add_mistakes(
    "Each update ascends the gradient. The error signal is y − t, and the update subtracts the gradient.",
    lambda W, X, T, batches, rate: train_softmax.solution(W, X, T, batches, -rate),
)
train_softmax.add_mistakes(
    "Only the first minibatch is used. Is the return statement inside the loop?",
    lambda W, X, T, batches, rate: train_softmax.solution(W, X, T, batches[:1], rate),
)
train_softmax.add_mistakes(
    "Only the last update is kept. Each update must start from the result of the one before.",
    lambda W, X, T, batches, rate: train_softmax.solution(W, X, T, batches[-1:], rate),
)


def _generate_confusion_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1]), 2
    yield rng.integers(3, size=20), rng.integers(3, size=20), 4


@check.exercise(
    _generate_confusion_cases, "Start from zeros, and add 1 for each pair in zip(labels, predictions)."
)
def count_confusions(labels: Array, predictions: Array, class_count: int) -> Array:
    counts = np.zeros((class_count, class_count), int)
    for label, prediction in zip(labels, predictions):
        counts[label, prediction] += 1
    return counts


count_confusions.add_mistakes(
    "No count exceeds 1. With arrays as indices, += adds only once for a repeated pair. Use a loop or np.add.at.",
    lambda *case: np.minimum(count_confusions.solution(*case), 1),
)
count_confusions.add_mistakes(
    "The matrix is transposed. A row is a true class, and a column is a predicted class.",
    lambda *case: count_confusions.solution(*case).T,
)
count_confusions.add_mistakes(
    "The matrix leaves out a class that does not occur. Take its size from class_count.",
    lambda labels, predictions, _: count_confusions.solution(labels, predictions, labels.max() + 1),
)


def _generate_speaker_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([[300.0, 2000], [500, 1000], [400, 2600], [800, 1200]]), np.array([1, 1, 2, 2])
    yield rng.normal(size=(12, 3)), np.array([7, 2, 40] * 4)


@check.exercise(
    _generate_speaker_cases,
    "For each speaker in np.unique(speakers), select the rows where speakers == speaker. Fill in a new array.",
)
def normalise_speakers(X: Array, speakers: Array) -> Array:
    result = np.zeros(X.shape)
    for speaker in np.unique(speakers):
        rows = speakers == speaker
        result[rows] = (X[rows] - X[rows].mean(axis=0)) / X[rows].std(axis=0)
    return result


def _apply_by_speaker(transform: Function) -> Function:
    """Return a function that applies `transform` to each speaker's rows."""

    def transform_speakers(X: Array, speakers: Array) -> Array:
        result = np.zeros(X.shape)
        for speaker in np.unique(speakers):
            result[speakers == speaker] = transform(X[speakers == speaker])
        return result

    return transform_speakers


normalise_speakers.add_mistakes(
    "That standardises all the speakers together. Use each speaker's own means and standard deviations.",
    lambda X, speakers: (X - X.mean(axis=0)) / X.std(axis=0),
)
normalise_speakers.add_mistakes(
    "All the features share one mean and standard deviation. Pass axis=0 to get one for each column.",
    _apply_by_speaker(lambda X: (X - X.mean()) / X.std()),
)
normalise_speakers.add_mistakes(
    "The means are subtracted, but the result is not divided by the standard deviations.",
    _apply_by_speaker(lambda X: X - X.mean(axis=0)),
)
normalise_speakers.add_mistakes(
    "That divides by the variance. Divide by its square root, the standard deviation.",
    _apply_by_speaker(lambda X: (X - X.mean(axis=0)) / X.var(axis=0)),
)
normalise_speakers.add_mistakes(
    "The values are right, but the rows are grouped by speaker. Keep each example in its original row.",
    lambda X, speakers: normalise_speakers.solution(X, speakers)[np.argsort(speakers, kind="stable")],
)
