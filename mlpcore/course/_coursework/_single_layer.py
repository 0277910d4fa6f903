"""The variants, cases and mistakes of templates/single_layer.ipynb."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ... import data
from ._tasks import (
    DERIVATIVE_TOLERANCE,
    Group,
    Mistake,
    Task,
    Variant,
    sample_constant,
    sample_large_logits,
    sample_logits,
    sample_matrix,
)
from .marking.selfcheck import activate_sine, compute_quartic_loss, compute_quartic_objective

WORD_COUNT = 4


def sample_variant(rng: Generator) -> Variant:
    """Choose the activation, the loss, the constants, the words, the formants and the test speakers."""
    features = [("F1", "F2"), ("F0", "F1", "F2"), ("F1", "F2", "F3")][rng.integers(3)]
    vowels = data.vowels(features)
    assert vowels.groups is not None
    words = rng.choice(np.unique(vowels.labels), WORD_COUNT, replace=False).tolist()
    speakers = np.unique(vowels.groups)
    is_test = np.isin(vowels.groups, rng.choice(speakers, len(speakers) // 2, replace=False))
    lines = [",".join([*features, "label", "is_test"])]
    for x, word, flag in zip(vowels.X, vowels.labels, is_test):
        if word in words:
            lines.append(",".join(str(int(value)) for value in [*x, words.index(word), flag]))
    smoothing, temperature = sample_constant(rng, 0.05, 0.3), sample_constant(rng, 1.2, 2.9)
    top_output = 1 - smoothing + smoothing / WORD_COUNT
    return Variant(
        {
            str(rng.choice(["softsign", "arctan", "algebraic"])),
            str(rng.choice(["huber", "log_cosh", "cauchy"])),
        },
        {
            "gain": sample_constant(rng, 1.2, 2.9),
            "scale": sample_constant(rng, 0.2, 0.9),
            "decay": sample_constant(rng, 0.1, 0.9),
            "ridge": sample_constant(rng, 1.1, 4.9),
            "smoothing": smoothing,
            "temperature": temperature,
            "top_output": round(top_output, 5),
            "logit_gap": f"{temperature * np.log(top_output * WORD_COUNT / smoothing):.2f}",
            "first_rate": sample_constant(rng, 1.1, 2.9),
            "shrink": sample_constant(rng, 0.5, 0.65),
            "fraction": sample_constant(rng, 0.2, 0.45),
            "words": ", ".join(f"*{word}*" for word in words),
            "features": ", ".join(features),
        },
        {"vowels.csv": "\n".join([*lines, ""]).encode()},
    )


def _sample_sums(rng: Generator, index: int) -> list[Any]:
    return [sample_matrix(rng, 4, 2 + index, 2)]


def _sample_outputs(rng: Generator, index: int) -> list[Any]:
    return [sample_matrix(rng, 6, 2 + index), sample_matrix(rng, 6, 2 + index, 0.5)]


def _sample_layer(rng: Generator, index: int) -> list[Any]:
    W, X = sample_matrix(rng, 2 + index, 4), sample_matrix(rng, 7, 3)
    return [W, X, sample_matrix(rng, 7, 2 + index), activate_sine, compute_quartic_loss]


def _sample_layer_without_bias(rng: Generator, index: int) -> list[Any]:
    arguments = _sample_layer(rng, index)
    arguments[0][:, 0] = 0
    return arguments


def _sample_regression(rng: Generator, index: int) -> list[Any]:
    # Odd cases have fewer examples than inputs, so only the penalty makes the solution unique.
    example_count = 3 if index % 2 else 8
    return [sample_matrix(rng, example_count, 4) + 1, sample_matrix(rng, example_count, 2 + index) + 2]


def _sample_centred_regression(rng: Generator, index: int) -> list[Any]:
    return [matrix - matrix.mean(axis=0) for matrix in _sample_regression(rng, 2 * index)]


def _sample_descent(rng: Generator, index: int) -> list[Any]:
    W = sample_matrix(rng, 2, 3, 0.5 * 2**index)
    return [compute_quartic_objective, W, W**3]


def _sample_descent_or_ascent(rng: Generator, index: int) -> list[Any]:
    objective, W, G = _sample_descent(rng, index)
    return [objective, W, -G if index % 2 else G]


TASKS = {
    "activate": Task(
        ("Y", "slope"),
        {
            "outputs": Group(_sample_sums, ["Y"]),
            "slopes": Group(_sample_sums, ["slope"], DERIVATIVE_TOLERANCE),
        },
        [
            Mistake("gain * dY_dU", "dY_dU", "The chain rule also has the factor du/dz."),
            Mistake("U = gain * Z", "U = Z", "The gain is missing from u."),
            Mistake(
                "gain * dY_dU", "gain * Y * (1 - Y)", "y(1 − y) is the logistic sigmoid's derivative only."
            ),
        ],
    ),
    "compute_loss": Task(
        ("E", "dE_dY"),
        {
            "loss": Group(_sample_outputs, ["E"]),
            "derivative": Group(_sample_outputs, ["dE_dY"], DERIVATIVE_TOLERANCE),
        },
        [
            Mistake("R = Y - T", "R = T - Y", "The sign is reversed: the residual is y − t."),
            Mistake("terms.sum()", "terms.mean()", "It is the mean of the terms; E is their sum."),
            Mistake("terms.sum()", "terms.sum() / len(Y)", "It is divided by N; E is a sum."),
            Mistake(", dE_dY\n", ", R\n", "y − t is the derivative of squared error, not of this loss."),
        ],
    ),
    "compute_gradient": Task(
        ("G",),
        {
            "zero biases": Group(_sample_layer_without_bias, tolerance=DERIVATIVE_TOLERANCE),
            "any weights": Group(_sample_layer, tolerance=DERIVATIVE_TOLERANCE),
        },
        [
            Mistake("penalty[:, 0] = 0", "pass", "The penalty must leave out the biases."),
            Mistake("dE_dY * slope", "dE_dY", "δ lacks the factor φ′(z)."),
            Mistake("dE_dY * slope", "(Y - T) * slope", "It assumes squared error. Use compute_loss."),
            Mistake(" + penalty", "", "The gradient of the penalty is missing."),
            Mistake(" + penalty", " + 2 * penalty", "The ½ in the penalty cancels the 2 of its derivative."),
        ],
    ),
    "solve_ridge": Task(
        ("W",),
        {"centred data": Group(_sample_centred_regression), "any data": Group(_sample_regression)},
        [
            Mistake("penalty[0, 0] = 0", "pass", "The penalty must leave out the biases."),
            Mistake(" + penalty", " + 2 * penalty", "The penalty is twice too large: both terms have a ½."),
            Mistake(
                " + penalty", " + len(X) * penalty", "It minimises a mean over the examples; E is a sum."
            ),
        ],
    ),
    "compute_smoothed_loss": Task(
        ("E", "dE_dZ"),
        {
            "loss": Group(sample_logits, ["E"]),
            "derivative": Group(sample_logits, ["dE_dZ"], DERIVATIVE_TOLERANCE),
            "large logits": Group(sample_large_logits),
        },
        [
            Mistake("(Y - T) / temperature", "Y - T", "The chain rule also has the factor 1/τ."),
            Mistake("smoothing / class_count", "0", "The targets do not sum to 1: each class gets ε/K."),
            Mistake("-np.sum(T * log_Y)", "-np.sum(T * log_Y) / len(Z)", "It is divided by N; E is a sum."),
        ],
    ),
    "search_rate": Task(
        ("rate",),
        {"descent": Group(_sample_descent), "no acceptable rate": Group(_sample_descent_or_ascent)},
        [
            Mistake(" - rate * required_slope", "", "It accepts any decrease, not only a sufficient one."),
            Mistake("np.sum(G**2)", "np.linalg.norm(G)", "The condition has the squared norm of G."),
            Mistake("return 0.0", "return rate", "If all 20 rates fail, the result is 0."),
        ],
    ),
}
