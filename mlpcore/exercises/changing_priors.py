"""Lesson 12: the correction for new priors, the error rate under them, and the correction as a change of biases."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._validation import Array
from ..activations import softmax
from . import Exercises

check = Exercises()


def _generate_posterior_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([[0.6, 0.4]]), np.array([0.75, 0.25]), np.array([0.2, 0.8])
    for n, K in ((3, 3), (5, 2), (4, 6)):
        yield rng.dirichlet(np.ones(K), n), rng.dirichlet(np.ones(K)), rng.dirichlet(np.ones(K))
    yield np.array([[0.6, 0.3, 0.1], [0.2, 0.2, 0.6]]), np.array([0.5, 0.3, 0.2]), np.array([0.0, 0.4, 0.6])


@check.exercise(
    _generate_posterior_cases,
    "Y / old divides each column by its prior. For the rows' sums, use axis=1, keepdims=True.",
)
def new_posteriors(Y: Array, old: Array, new: Array) -> Array:
    products = Y / old * new
    return products / products.sum(axis=1, keepdims=True)


def _normalise_rows(products: Array) -> Array:
    return products / products.sum(axis=1, keepdims=True)


@new_posteriors.mistake("The rows do not sum to one. Divide each by its own sum.")
def _(Y: Array, old: Array, new: Array) -> Array:
    return Y / old * new


@new_posteriors.mistake(
    "It only multiplies. The training prior is still inside Y, so two priors count: divide it out."
)
def _(Y: Array, old: Array, new: Array) -> Array:
    return _normalise_rows(Y * new)


@new_posteriors.mistake(
    "It only divides, which gives the posteriors for equal priors. Multiply by the new ones."
)
def _(Y: Array, old: Array, new: Array) -> Array:
    return _normalise_rows(Y / old)


@new_posteriors.mistake(
    "The priors are swapped. Divide by the one that the network learnt, and multiply by the new."
)
def _(Y: Array, old: Array, new: Array) -> Array:
    return _normalise_rows(Y / new * old)


@new_posteriors.mistake(
    "It makes the whole array sum to one. Each row is an example, and needs its own sum: axis=1."
)
def _(Y: Array, old: Array, new: Array) -> Array:
    return Y / old * new / np.sum(Y / old * new)


@new_posteriors.mistake("It makes each column sum to one. An example's classes lie along a row: axis=1.")
def _(Y: Array, old: Array, new: Array) -> Array:
    return Y / old * new / np.sum(Y / old * new, axis=0)


@new_posteriors.mistake(
    "It only multiplies by the new priors. Divide by the old ones too, then divide each row by its sum."
)
def _(Y: Array, old: Array, new: Array) -> Array:
    return Y * new


@new_posteriors.mistake(
    "Those are the scaled likelihoods. Multiply by the new priors, then divide each row by its sum."
)
def _(Y: Array, old: Array, new: Array) -> Array:
    return Y / old


@new_posteriors.mistake(
    "The priors are swapped, and the rows do not sum to one. Normalise each row of Y / old * new."
)
def _(Y: Array, old: Array, new: Array) -> Array:
    return Y / new * old


@new_posteriors.mistake("It normalises with softmax, which exponentiates first. Divide each row by its sum.")
def _(Y: Array, old: Array, new: Array) -> Array:
    return softmax(Y / old * new)


@new_posteriors.mistake("It divides by both priors: Y / (old * new) is not Y / old * new.")
def _(Y: Array, old: Array, new: Array) -> Array:
    return _normalise_rows(Y / (old * new))


def _generate_answer_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([0, 0, 0, 1, 1, 0]), np.array([0, 0, 0, 0, 1, 1]), np.array([0.9, 0.1])
    for n, K in ((20, 2), (30, 3), (60, 5)):
        labels = rng.permutation(np.append(np.arange(K), rng.integers(K, size=n)))
        answers = np.where(rng.random(n + K) < 0.6, labels, rng.integers(K, size=n + K))
        yield answers, labels, rng.dirichlet(np.ones(K))
    # Class 1 is never answered, as happens to a rare class, and class 2 has a prior of 0.
    yield np.array([0, 0, 2, 0, 0, 2]), np.array([0, 0, 0, 1, 2, 2]), np.array([0.25, 0.75, 0.0])


@check.exercise(
    _generate_answer_cases,
    "answers[labels == k] are the answers given to class k. What fraction of them is not k?",
)
def error_under(answers: Array, labels: Array, priors: Array) -> float:
    error_rates = [np.mean(answers[labels == k] != k) for k in range(len(priors))]
    return priors @ error_rates


@error_under.mistake(
    "That is the error rate under the test set's own priors. Find each class's rate, then weight it."
)
def _(answers: Array, labels: Array, priors: Array) -> float:
    return float(np.mean(answers != labels))


@error_under.mistake("That is the accuracy. The error rate is 1 minus the accuracy.")
def _(answers: Array, labels: Array, priors: Array) -> float:
    return priors @ [np.mean(answers[labels == k] == k) for k in range(len(priors))]


@error_under.mistake(
    "It groups the examples by the answer. A prior belongs to the true class: group by labels."
)
def _(answers: Array, labels: Array, priors: Array) -> float:
    return priors @ [np.sum(labels[answers == k] != k) / np.sum(answers == k) for k in range(len(priors))]


@error_under.mistake(
    "The test set's own priors are still in it. Divide each class's error count by that class's size."
)
def _(answers: Array, labels: Array, priors: Array) -> float:
    return float(np.mean(priors[labels] * (answers != labels)))


@error_under.mistake("It gives every class the same weight. Weight each class's error rate by its prior.")
def _(answers: Array, labels: Array, priors: Array) -> float:
    return float(np.mean([np.mean(answers[labels == k] != k) for k in range(len(priors))]))


@error_under.mistake("It weights each class's error count. Divide each count by that class's size first.")
def _(answers: Array, labels: Array, priors: Array) -> Any:
    return np.sum(priors[labels] * (answers != labels))


@error_under.mistake(
    "It takes the mean of the weighted error rates. The priors already sum to one, so take the sum."
)
def _(answers: Array, labels: Array, priors: Array) -> Any:
    return error_under.solution(answers, labels, priors) / len(priors)


@error_under.mistake("It returns one term for each class. Return their sum.")
def _(answers: Array, labels: Array, priors: Array) -> Any:
    return priors * [np.mean(answers[labels == k] != k) for k in range(len(priors))]


@error_under.mistake("It counts only classes 0 and 1. Loop over all len(priors) classes.")
def _(answers: Array, labels: Array, priors: Array) -> Any:
    return error_under.solution(answers, labels, priors[:2])


@error_under.mistake(
    "It skips a class that is never answered, whose error rate is 1. Loop over range(len(priors))."
)
def _(answers: Array, labels: Array, priors: Array) -> Any:
    return sum(priors[k] * np.mean(answers[labels == k] != k) for k in np.unique(answers))


def _generate_layer_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([[0.5, 1.0], [-1.0, 2.0]]), np.array([0.75, 0.25]), np.array([0.2, 0.8])
    for K, d in ((3, 2), (4, 5)):
        yield rng.normal(size=(K, 1 + d)), rng.dirichlet(np.ones(K)), rng.dirichlet(np.ones(K))


def _subtract_first_row(answer: Array, *_: Array) -> Array:
    """Softmax depends only on the differences between logits, so compare each row minus row 0."""
    W = np.asarray(answer, float)
    return W - W[0]


@check.exercise(
    _generate_layer_cases,
    "Multiplying exp(z) by a number is adding its logarithm to z. Work on W.copy(), whose biases are [:, 0].",
    observe=_subtract_first_row,
)
def corrected_layer(W: Array, old: Array, new: Array) -> Array:
    W = W.copy()
    W[:, 0] += np.log(new / old)
    return W


def _add_to_biases(W: Array, change: Array) -> Array:
    return np.column_stack([W[:, 0] + change, W[:, 1:]])


@corrected_layer.mistake("It adds the ratio itself. The ratio multiplies exp(z), so z gains its logarithm.")
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, new / old)


@corrected_layer.mistake("It multiplies the biases. The ratio multiplies exp(z), so z gains its logarithm.")
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, W[:, 0] * (new / old - 1))


@corrected_layer.mistake("The ratio is inverted. A class whose prior has risen needs a larger bias.")
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, np.log(old / new))


@corrected_layer.mistake("The training prior is still in the biases. Subtract its logarithm too.")
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, np.log(new))


@corrected_layer.mistake(
    "It changes every weight. The factor is the same at every x, so only column 0 changes."
)
def _(W: Array, old: Array, new: Array) -> Array:
    return W + np.log(new / old)[:, None]


@corrected_layer.mistake("It overwrites the old biases. They hold more than the prior, so add to them.")
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, np.log(new / old) - W[:, 0])


ROW_FOR_COLUMN = "It changes row 0, which is one unit. The biases are column 0: W[:, 0], not W[0]."


@corrected_layer.mistake(ROW_FOR_COLUMN)
def _(W: Array, old: Array, new: Array) -> Array:
    W = W.copy()
    W[0] += np.log(new / old)  # raises a different error from the version below
    return W


@corrected_layer.mistake(ROW_FOR_COLUMN)
def _(W: Array, old: Array, new: Array) -> Array:
    return np.vstack([W[0] + np.log(new / old), W[1:]])


@corrected_layer.mistake(
    "It adds the logarithms along every row. They belong in column 0, one for each class: W[:, 0]."
)
def _(W: Array, old: Array, new: Array) -> Array:
    return W + np.log(new / old)


@corrected_layer.mistake("It changes the last column. The biases are column 0.")
def _(W: Array, old: Array, new: Array) -> Array:
    return corrected_layer.solution(W[:, ::-1], old, new)[:, ::-1]


@corrected_layer.mistake("The new prior is missing. Add its logarithm too.")
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, -np.log(old))


@corrected_layer.mistake(
    "It uses base-10 logarithms. Softmax uses exp, so use the natural logarithm, np.log."
)
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, np.log10(new / old))


@corrected_layer.mistake("It divides the logarithms. The logarithm of the ratio is log(new) − log(old).")
def _(W: Array, old: Array, new: Array) -> Array:
    return _add_to_biases(W, np.log(new) / np.log(old))


@corrected_layer.mistake(
    "It multiplies every weight by the ratio. The ratio multiplies exp(z), so add its logarithm to the "
    "biases."
)
def _(W: Array, old: Array, new: Array) -> Array:
    return W * (new / old)[:, None]
