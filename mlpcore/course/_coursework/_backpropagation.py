"""The variants, cases and mistakes of templates/backpropagation.ipynb."""

from typing import Any

import numpy as np
from numpy.random import Generator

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
from .marking.selfcheck import activate_sine

LOSS_PARAMETER_RANGES = {"focal": (1.2, 2.9), "generalised": (0.3, 0.6), "polynomial": (2.1, 4.9)}


def sample_variant(rng: Generator) -> Variant:
    """Choose the activation, the architecture, the loss, the constants and the class distributions."""
    loss = str(rng.choice(list(LOSS_PARAMETER_RANGES)))
    angles = rng.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(3) / 3
    means = rng.uniform(1, 1.3, (3, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return Variant(
        {
            str(rng.choice(["softplus", "swish", "celu"])),
            str(rng.choice(["residual", "gated", "shortcut"])),
            loss,
        },
        {
            "sharpness": sample_constant(rng, 1.2, 2.9),
            "strength": sample_constant(rng, 0.2, 0.9),
            "loss_parameter": sample_constant(rng, *LOSS_PARAMETER_RANGES[loss]),
            "pseudocount": sample_constant(rng, 0.5, 2.9),
            "iteration_count": int(rng.integers(8, 16)),
            "hidden_count": int(rng.integers(5, 9)),
            "means": means.round(2).tolist(),
            "new_priors": rng.permutation([0.7, 0.2, 0.1]).tolist(),
            "data_seed": int(rng.integers(10_000)),
        },
        {},
    )


def _sample_sums(rng: Generator, index: int) -> list[Any]:
    return [sample_matrix(rng, 4, 2 + index, 1.5)]


def _sample_large_sums(rng: Generator, index: int) -> list[Any]:
    (Z,) = _sample_sums(rng, index)
    Z[0, :2] = [-900, 900]
    return [Z]


def _sample_network(rng: Generator, index: int) -> list[Any]:
    hidden_count = 4 + index
    shapes = [(hidden_count, 3), (hidden_count, hidden_count + 1), (3, hidden_count + 1)]
    return [[sample_matrix(rng, *shape, 0.7) for shape in shapes], sample_matrix(rng, 9, 2), activate_sine]


def _sample_network_without_bias(rng: Generator, index: int) -> list[Any]:
    arguments = _sample_network(rng, index)
    for W in arguments[0]:
        W[:, 0] = 0
    return arguments


def _sample_backward_pass(rng: Generator, index: int) -> list[Any]:
    weights, X, activate = _sample_network(rng, index)
    return [weights, X, sample_matrix(rng, len(X), 3), activate]


def _sample_outputs(rng: Generator, index: int) -> list[Any]:
    return [rng.dirichlet(np.full(3 + index, 2), size=8)]


def _sample_one_output(rng: Generator, index: int) -> list[Any]:
    return [_sample_outputs(rng, index)[0][:1]]


def _sample_equal_priors(rng: Generator, index: int) -> list[Any]:
    return [*_sample_outputs(rng, index), np.full(3 + index, 1 / (3 + index))]


def _sample_unequal_priors(rng: Generator, index: int) -> list[Any]:
    return [*_sample_outputs(rng, index), rng.dirichlet(np.full(3 + index, 4))]


TASKS = {
    "activate": Task(
        ("Y", "slope"),
        {
            "outputs": Group(_sample_sums, ["Y"]),
            "slopes": Group(_sample_sums, ["slope"], DERIVATIVE_TOLERANCE),
            "large sums": Group(_sample_large_sums),
        },
        [
            Mistake("return Y, slope", "return Y, sharpness * slope", "It has one factor β too many."),
            Mistake("return Y, slope", "return Y, 1.0 * (Z > 0)", "That is the derivative of ReLU."),
            Mistake("U = sharpness * Z", "U = Z", "The sharpness β is missing from βz."),
        ],
    ),
    "compute_logits": Task(
        ("Z",),
        {"zero biases": Group(_sample_network_without_bias), "any weights": Group(_sample_network)},
        [
            Mistake("strength = ", "strength = 1  # ", "The constant s is missing."),
            Mistake("add_ones(H) @ W3.T", "H @ W3[:, 1:].T", "The output layer's biases are missing."),
            Mistake(
                "add_ones(H) @ W3.T", "activate(add_ones(H) @ W3.T)[0]", "The logits have no activation."
            ),
        ],
    ),
    "backpropagate": Task(
        ("G1", "G2", "G3"),
        {
            "third layer": Group(_sample_backward_pass, ["G3"], DERIVATIVE_TOLERANCE),
            "second layer": Group(_sample_backward_pass, ["G2"], DERIVATIVE_TOLERANCE),
            "first layer": Group(_sample_backward_pass, ["G1"], DERIVATIVE_TOLERANCE),
        },
        [
            Mistake("direct + indirect", "indirect", "A reaches H by two paths; the direct one is missing."),
            Mistake(
                "direct + indirect", "direct", "A reaches H by two paths; the one through W2 is missing."
            ),
            Mistake(" * slope1", "", "The first layer's δ lacks the factor φ′."),
            Mistake(" * slope2", "", "The second layer's δ lacks the factor φ′."),
            Mistake("W3[:, 1:]", "W3[:, :-1]", "The biases are in the first column of W3, not the last."),
        ],
    ),
    "compute_loss": Task(
        ("E", "dE_dZ"),
        {
            "loss": Group(sample_logits, ["E"]),
            "derivative": Group(sample_logits, ["dE_dZ"], DERIVATIVE_TOLERANCE),
            "large logits": Group(sample_large_logits),
        },
        [
            Mistake("factor[:, None] * (Y - T)", "Y - T", "y − t is the gradient of plain cross-entropy."),
            Mistake("(Y - T)", "(T - Y)", "The sign is reversed."),
            Mistake("terms.sum()", "terms.mean()", "It is divided by N; E is a sum."),
        ],
    ),
    "recover_posteriors": Task(
        ("P",),
        {"one example": Group(_sample_one_output), "many examples": Group(_sample_outputs)},
        [
            Mistake("P / P.sum(axis=1, keepdims=True)", "P", "The posteriors are not normalised."),
            Mistake(
                "P.sum(axis=1, keepdims=True)", "P.sum()", "Each row must sum to 1, not the whole matrix."
            ),
            Mistake("1 / magnitude", "magnitude", "p is inversely proportional to |ℓ′(y)|."),
            Mistake("1 / magnitude", "Y", "The outputs equal the posteriors only for a loss such as −log y."),
        ],
    ),
    "estimate_priors": Task(
        ("priors",),
        {"equal priors": Group(_sample_equal_priors), "unequal priors": Group(_sample_unequal_priors)},
        [
            Mistake("priors / training_priors", "priors", "Divide by the training priors in step 1."),
            Mistake("pseudocount = ", "pseudocount = 0  # ", "The pseudocount α is missing."),
            Mistake("R = P *", "R = P = P *", "Step 1 starts from the original P in every iteration."),
        ],
    ),
}
