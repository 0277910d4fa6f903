"""Exercises of lab 2. No function calls another, so each is checked alone."""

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


def _generate_forward_cases(rng: np.random.Generator) -> Iterator[Case]:
    for example_count, input_count, unit_count, class_count in ((2, 1, 2, 2), (6, 3, 5, 4)):
        W1 = rng.normal(size=(unit_count, 1 + input_count)).round(1)
        W2 = rng.normal(size=(class_count, 1 + unit_count)).round(1)
        yield W1, W2, rng.normal(size=(example_count, input_count)).round(1)


@check.exercise(_generate_forward_cases, "A layer's weighted sums are extend(inputs) @ W.T.")
def compute_outputs(W1: Array, W2: Array, X: Array) -> tuple[Array, Array]:
    H = np.tanh(extend(X) @ W1.T)
    return H, softmax(extend(H) @ W2.T)


def _create_forward_variant(hidden: Function = np.tanh, output: Function = softmax) -> Function:
    def run_layers(W1: Array, W2: Array, X: Array) -> tuple[Array, Array]:
        H = hidden(extend(X) @ W1.T)
        return H, output(extend(H) @ W2.T)

    return run_layers


compute_outputs.add_mistakes(
    "The hidden layer is linear. Apply np.tanh to its weighted sums.",
    _create_forward_variant(hidden=np.asarray),
)
compute_outputs.add_mistakes(
    "The hidden units are ReLUs, as in lesson 14. This network's are tanh.",
    _create_forward_variant(hidden=lambda Z: np.maximum(Z, 0)),
)
compute_outputs.add_mistakes(
    "H is right, but Y holds the logits. Apply softmax to them.", _create_forward_variant(output=np.asarray)
)
compute_outputs.add_mistakes(
    "The biases are not used. Multiply the whole of each matrix by the extended inputs.",
    lambda W1, W2, X: (H := np.tanh(X @ W1[:, 1:].T), softmax(H @ W2[:, 1:].T)),
)
compute_outputs.add_mistakes(
    "H has a column of ones. Extend it for the output layer, but return it without that column.",
    lambda W1, W2, X: (H := extend(np.tanh(extend(X) @ W1.T)), softmax(H @ W2.T)),
)


def _generate_gradient_cases(rng: np.random.Generator) -> Iterator[Case]:
    for W1, W2, X in _generate_forward_cases(rng):
        H, Y = compute_outputs.solution(W1, W2, X)
        T = np.eye(len(W2))[np.arange(len(X)) % len(W2)]
        yield W2, X, H, Y, T


@check.exercise(
    _generate_gradient_cases,
    "D2 is (Y - T) / len(X). Send it back through W2[:, 1:], and multiply by the derivative of tanh. "
    "Each gradient is D.T @ extend(inputs).",
)
def compute_gradients(W2: Array, X: Array, H: Array, Y: Array, T: Array) -> tuple[Array, Array]:
    D2 = (Y - T) / len(X)
    D1 = (1 - H**2) * (D2 @ W2[:, 1:])
    return D1.T @ extend(X), D2.T @ extend(H)


def _create_gradient_variant(derivative: Function, columns: slice = slice(1, None)) -> Function:
    def run_backward_pass(W2: Array, X: Array, H: Array, Y: Array, T: Array) -> tuple[Array, Array]:
        D2 = (Y - T) / len(X)
        return (derivative(H) * (D2 @ W2[:, columns])).T @ extend(X), D2.T @ extend(H)

    return run_backward_pass


compute_gradients.add_mistakes(
    "G2 is right, but the hidden δs are not multiplied by the derivative of tanh.",
    _create_gradient_variant(np.ones_like),
)
compute_gradients.add_mistakes(
    "G2 is right, but G1 uses the sigmoid's derivative. That of tanh is 1 − H².",
    _create_gradient_variant(lambda H: H * (1 - H)),
)
compute_gradients.add_mistakes(
    "G2 is right, but G1 applies tanh to H, which already holds the outputs of tanh. The derivative is 1 − H².",
    _create_gradient_variant(lambda H: 1 - np.tanh(H) ** 2),
)
compute_gradients.add_mistakes(
    "The δs go back through W2 without its last column. The biases to leave out are in column 0.",
    _create_gradient_variant(lambda H: 1 - H**2, slice(None, -1)),
)
compute_gradients.add_mistakes(
    "These are the gradients of the summed loss. Divide the output δs by the number of examples.",
    lambda W2, X, *rest: [len(X) * G for G in compute_gradients.solution(W2, X, *rest)],
)
compute_gradients.add_mistakes(
    "The gradients have no column for the biases. Multiply the δs by the extended inputs.",
    lambda *case: [G[:, 1:] for G in compute_gradients.solution(*case)],
)
compute_gradients.add_mistakes(
    "The gradients are in reverse order. Return the hidden layer's first.",
    lambda *case: compute_gradients.solution(*case)[::-1],
)


def _generate_shift_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield np.arange(1.0, 10).reshape(1, 3, 3), 0, 1
    for down, right in ((1, 0), (-1, 2), (0, 0), (2, -1)):
        yield rng.integers(1, 10, (2, 4, 5)).astype(float), down, right


@check.exercise(
    _generate_shift_cases,
    "Use np.pad to put a border of zeros round each image, and then slice out a window of the original size.",
)
def shift_images(images: Array, down: int, right: int) -> Array:
    _, height, width = images.shape
    margin = max(abs(down), abs(right))
    padded = np.pad(images, [(0, 0), (margin, margin), (margin, margin)])
    top, left = margin - down, margin - right
    return padded[:, top : top + height, left : left + width]


shift_images.add_mistakes(
    "Pixels that leave one edge come back at the opposite edge, as with np.roll. Fill that edge with 0.",
    lambda images, down, right: np.roll(images, (down, right), axis=(1, 2)),
)
shift_images.add_mistakes(
    "The images move the opposite way. A positive down moves a pixel to a row with a larger index.",
    lambda images, down, right: shift_images.solution(images, -down, -right),
)
shift_images.add_mistakes(
    "The two directions are exchanged. Axis 1 runs down an image, and axis 2 runs to the right.",
    lambda images, down, right: shift_images.solution(images, right, down),
)


def _generate_comparison_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([0, 1, 2, 0]), np.array([1, 2, 2, 0]), np.array([0, 2, 2, 0])
    for example_count in (12, 30):
        yield tuple(rng.integers(3, size=(3, example_count)))


@check.exercise(
    _generate_comparison_cases,
    "Convert first != labels and second != labels to numbers with .astype(float), and subtract.",
)
def compare_error_rates(labels: Array, first: Array, second: Array) -> tuple[float, float]:
    differences = (first != labels).astype(float) - (second != labels)
    return differences.mean(), differences.std() / np.sqrt(len(labels))


@compare_error_rates.mistake(
    "That standard error treats the two error rates as independent. They come from the same examples, "
    "so use the standard deviation of the differences."
)
def _(labels: Array, first: Array, second: Array) -> tuple[float, float]:
    p, q = np.mean(first != labels), np.mean(second != labels)
    return p - q, np.sqrt((p * (1 - p) + q * (1 - q)) / len(labels))


compare_error_rates.add_mistakes(
    "The difference has the wrong sign. Subtract the second classifier's errors from the first's.",
    lambda labels, first, second: compare_error_rates.solution(labels, second, first),
)
compare_error_rates.add_mistakes(
    "The second value is the standard deviation of the differences. Divide it by √N.",
    lambda *case: np.multiply(compare_error_rates.solution(*case), [1, np.sqrt(len(case[0]))]),
)
compare_error_rates.add_mistakes(
    "The standard deviation is divided by N. The standard error of a mean divides it by √N.",
    lambda *case: np.divide(compare_error_rates.solution(*case), [1, np.sqrt(len(case[0]))]),
)
