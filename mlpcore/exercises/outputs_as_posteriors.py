"""Lesson 11: a posterior, the decomposition of the loss, a reliability diagram, and decisions."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .._validation import Array
from . import Exercises

check = Exercises()

Pair = tuple[float, float]


def _generate_gaussian_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Pair, Pair, float]]:
    yield np.array([0.0, 1.0]), (-1.0, 1.0), (1.0, 2.0), 0.25
    for n in (3, 5, 8):
        (a, b), (r, s) = rng.normal(size=2).tolist(), rng.uniform(0.6, 2, 2).tolist()
        yield rng.normal(size=n), (a, b), (r, s), rng.uniform(0.1, 0.9)


@check.exercise(
    _generate_gaussian_cases,
    "A Gaussian density is exp(−(x − μ)² / 2s²) / s, times a constant that cancels. "
    "Multiply each by its prior, and divide class 1's by the sum.",
)
def posterior(x: Array, means: Pair, spreads: Pair, prior: float) -> Array:
    p0, p1 = (np.exp(-0.5 * ((x - mean) / s) ** 2) / s for mean, s in zip(means, spreads))
    return p1 * prior / (p1 * prior + p0 * (1 - prior))


@posterior.mistake("The priors are left out. Multiply each density by the probability of its class.")
def _(x: Array, means: Pair, spreads: Pair, prior: float) -> Array:
    return posterior.solution(x, means, spreads, 0.5)


@posterior.mistake(
    "Each density's factor 1/s is missing. It cancels only if the standard deviations are equal."
)
def _(x: Array, means: Pair, spreads: Pair, prior: float) -> Array:
    weight = prior * spreads[1]
    return posterior.solution(x, means, spreads, weight / (weight + (1 - prior) * spreads[0]))


@posterior.mistake("That is P(0 | x). Put class 1 in the numerator.")
def _(x: Array, means: Pair, spreads: Pair, prior: float) -> Array:
    return 1 - posterior.solution(x, means, spreads, prior)


@posterior.mistake("The priors are swapped. Class 1 has `prior`, and class 0 has 1 − prior.")
def _(x: Array, means: Pair, spreads: Pair, prior: float) -> Array:
    return posterior.solution(x, means, spreads, 1 - prior)


def _apply_bayes_rule(
    density: Callable[..., Array], x: Array, means: Pair, spreads: Pair, prior: float
) -> Array:
    """Return P(1 | x), where `density(x - mean, s)` is a class's density."""
    p0, p1 = (density(x - mean, s) for mean, s in zip(means, spreads))
    return p1 * prior / (p1 * prior + p0 * (1 - prior))


_DENSITY_MISTAKES: dict[str, Callable[[Array, float], Array]] = {
    "It treats spreads as variances. They are standard deviations s, so the variance is s².": lambda d, s: (
        np.exp(-(d**2) / (2 * s)) / np.sqrt(s)
    ),
    "The exponent divides by the standard deviation s. It needs the variance: −(x − μ)² / (2s²).": lambda d, s: (
        np.exp(-(d**2) / (2 * s)) / s
    ),
    "It uses s² as the standard deviation. spreads already holds the standard deviations.": lambda d, s: (
        np.exp(-(d**2) / (2 * s**4)) / s**2
    ),
    "Each density is divided by the variance s². Its factor is 1/s.": lambda d, s: (
        np.exp(-(d**2) / (2 * s**2)) / s**2
    ),
    "Each density is divided by √s. Its factor is 1/s, or 1/√(2πs²) in full.": lambda d, s: (
        np.exp(-(d**2) / (2 * s**2)) / np.sqrt(s)
    ),
    "The exponent lacks its ½. It is −(x − μ)² / (2s²).": lambda d, s: np.exp(-(d**2) / s**2) / s,
    "The exponent is multiplied by s²: / 2 * s**2 needs brackets, as / (2 * s**2).": lambda d, s: (
        np.exp(-(d**2) / 2 * s**2) / s
    ),
    "The exponent lacks its minus sign. It is −(x − μ)² / (2s²).": lambda d, s: np.exp(d**2 / (2 * s**2)) / s,
}
for _message, _density in _DENSITY_MISTAKES.items():
    posterior.mistake(_message)(partial(_apply_bayes_rule, _density))


@posterior.mistake(
    "That is the joint density p(x | 1) P(1). Divide it by the sum of both classes' joint densities."
)
def _(x: Array, means: Pair, spreads: Pair, prior: float) -> Array:
    return prior * np.exp(-0.5 * ((x - means[1]) / spreads[1]) ** 2) / (spreads[1] * np.sqrt(2 * np.pi))


@posterior.mistake("That is the odds, P(1 | x) / P(0 | x). The denominator is the sum over both classes.")
def _(x: Array, means: Pair, spreads: Pair, prior: float) -> Array:
    p = posterior.solution(x, means, spreads, prior)
    return p / (1 - p)


def _generate_sample_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([0.3, 0.5]), np.array([1.0, 0.0]), np.array([0.7, 0.4])
    for n in (3, 6, 20):
        m = rng.random(n)
        yield rng.normal(m, 0.3), (rng.random(n) < m).astype(float), m


@check.exercise(
    _generate_sample_cases,
    "Compute y − m and m − t. Two parts are half a mean square, and one is a mean product.",
)
def split_error(y: Array, t: Array, m: Array) -> tuple[float, float, float]:
    deviation, noise = y - m, m - t
    return np.mean(deviation**2) / 2, np.mean(noise**2) / 2, np.mean(deviation * noise)


@split_error.mistake("These are sums. Divide by N, or they grow with the sample and have no limit.")
def _(y: Array, t: Array, m: Array) -> Any:
    return tuple(len(y) * part for part in split_error.solution(y, t, m))


@split_error.mistake("The cross term has no ½: the 2 in (a + b)² = a² + 2ab + b² cancels it.")
def _(y: Array, t: Array, m: Array) -> Any:
    return tuple(np.multiply(split_error.solution(y, t, m), (1, 1, 0.5)))


@split_error.mistake(
    "The cross term's sign is flipped. The two differences must add up to y − t: (y − m) + (m − t)."
)
def _(y: Array, t: Array, m: Array) -> Any:
    return tuple(np.multiply(split_error.solution(y, t, m), (1, 1, -1)))


@split_error.mistake("The cross term is zero only in expectation. On a sample it must be computed.")
def _(y: Array, t: Array, m: Array) -> Any:
    return *split_error.solution(y, t, m)[:2], 0.0


@split_error.mistake(
    "The two squared parts lack their ½. The three parts must add up to the mean of ½(y − t)²."
)
def _(y: Array, t: Array, m: Array) -> Any:
    return np.multiply(split_error.solution(y, t, m), (2, 2, 1))


@split_error.mistake(
    "Every part is twice what it should be. They must add up to the mean of ½(y − t)², not of (y − t)²."
)
def _(y: Array, t: Array, m: Array) -> Any:
    return np.multiply(split_error.solution(y, t, m), 2)


@split_error.mistake(
    "The cross term is twice what it should be. The ½ of the loss cancels the 2 in a² + 2ab + b²."
)
def _(y: Array, t: Array, m: Array) -> Any:
    return np.multiply(split_error.solution(y, t, m), (1, 1, 2))


@split_error.mistake(
    "The cross term is second. Return the removable part, the irreducible part, then the cross term."
)
def _(y: Array, t: Array, m: Array) -> Any:
    return np.take(split_error.solution(y, t, m), (0, 2, 1))


@split_error.mistake("The first two parts are swapped. The removable part, from y − m, comes first.")
def _(y: Array, t: Array, m: Array) -> Any:
    return np.take(split_error.solution(y, t, m), (1, 0, 2))


@split_error.mistake("The first part is the total loss. The removable part compares y with m, not with t.")
def _(y: Array, t: Array, m: Array) -> Any:
    return np.mean((y - t) ** 2) / 2, *split_error.solution(y, t, m)[1:]


@split_error.mistake(
    "The irreducible part is its expectation, ½m(1 − m). On a sample it is the mean of ½(m − t)²."
)
def _(y: Array, t: Array, m: Array) -> Any:
    removable, _, cross = split_error.solution(y, t, m)
    return removable, np.mean(m * (1 - m)) / 2, cross


@split_error.mistake(
    "The cross term is a product of means. Multiply for each example first, then take the mean."
)
def _(y: Array, t: Array, m: Array) -> Any:
    return *split_error.solution(y, t, m)[:2], np.mean(y - m) * np.mean(m - t)


@split_error.mistake(
    "It uses variances, which subtract the mean first. The squared parts are half the mean of the squares."
)
def _(y: Array, t: Array, m: Array) -> Any:
    return np.var(y - m) / 2, np.var(m - t) / 2, np.mean((y - m) * (m - t))


@split_error.mistake("It returns a value for each example. Take the mean of each part.")
def _(y: Array, t: Array, m: Array) -> Any:
    return (y - m) ** 2 / 2, (m - t) ** 2 / 2, (y - m) * (m - t)


def _generate_reliability_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    yield np.array([0.1, 0.3, 0.8, 0.9]), np.array([0.0, 1.0, 1.0, 1.0]), np.array([0, 0, 2, 2])
    for n in (12, 40):
        y = rng.random(n)
        yield y, (rng.random(n) < y).astype(float), (4 * y).astype(int)
    # Unsorted, with no group 0, a group of one, and group numbers that a set iterates out of order.
    yield np.array([0.85, 0.15, 0.8, 0.35]), np.array([1.0, 0.0, 0.0, 1.0]), np.array([8, 1, 8, 3])


@check.exercise(
    _generate_reliability_cases,
    "np.unique(group) lists the groups that occur, and y[group == g] selects one of them.",
)
def reliability(y: Array, t: Array, group: Array) -> tuple[Array, Array]:
    masks = [group == g for g in np.unique(group)]
    return np.array([y[mask].mean() for mask in masks]), np.array([t[mask].mean() for mask in masks])


@reliability.mistake("The two arrays are swapped. Return the mean outputs first.")
def _(y: Array, t: Array, group: Array) -> Any:
    return reliability.solution(t, y, group)


@reliability.mistake(
    "The second array is the accuracy of y thresholded at 0.5. It should be the mean of t in each group."
)
def _(y: Array, t: Array, group: Array) -> Any:
    return reliability.solution(y, (y > 0.5) == t, group)


@reliability.mistake("It counts the targets that are 1. Divide each count by the size of its group.")
def _(y: Array, t: Array, group: Array) -> Any:
    mean_outputs, frequencies = reliability.solution(y, t, group)
    return mean_outputs, frequencies * np.unique(group, return_counts=True)[1]


EMPTY_GROUPS = "It has an entry for a group that does not occur. Loop over np.unique(group)."
UNSORTED_GROUPS = (
    "The groups are not in rising order. np.unique(group) sorts them, but a set or a dict does not."
)


def _average_groups(y: Array, t: Array, group: Array, group_numbers: Any) -> Array:
    """Return the means of `y` and `t` for each of `group_numbers`, with NaN for an empty group."""
    masks = group == np.array(list(group_numbers))[:, None]
    return np.array([masks @ y, masks @ t]) / masks.sum(axis=1)


@reliability.mistake(EMPTY_GROUPS)
def _(y: Array, t: Array, group: Array) -> Any:
    return _average_groups(y, t, group, range(group.max() + 1))


@reliability.mistake(EMPTY_GROUPS)
def _(y: Array, t: Array, group: Array) -> Any:
    return np.nan_to_num(_average_groups(y, t, group, range(group.max() + 1)))


@reliability.mistake(
    "It assumes that the groups are 0, 1, 2, ... with none missing. Loop over np.unique(group)."
)
def _(y: Array, t: Array, group: Array) -> Any:
    return _average_groups(y, t, group, range(len(np.unique(group))))


@reliability.mistake(UNSORTED_GROUPS)
def _(y: Array, t: Array, group: Array) -> Any:
    return _average_groups(y, t, group, dict.fromkeys(group))


@reliability.mistake(UNSORTED_GROUPS)
def _(y: Array, t: Array, group: Array) -> Any:
    return _average_groups(y, t, group, set(group))


@reliability.mistake(
    "It returns a pair for each group. Return two arrays: the mean outputs, then the fractions."
)
def _(y: Array, t: Array, group: Array) -> Any:
    return np.transpose(reliability.solution(y, t, group))


@reliability.mistake("Both arrays hold sums. Divide each sum by the size of its group.")
def _(y: Array, t: Array, group: Array) -> Any:
    return reliability.solution(y, t, group) * np.unique(group, return_counts=True)[1]


@reliability.mistake(
    "The second array is the fraction of outputs above 0.5. It should be the fraction of targets that are 1."
)
def _(y: Array, t: Array, group: Array) -> Any:
    return reliability.solution(y, y > 0.5, group)


@reliability.mistake(
    "It divides the count of 1s by the number of examples. Divide it by the size of its group."
)
def _(y: Array, t: Array, group: Array) -> Any:
    mean_outputs, frequencies = reliability.solution(y, t, group)
    return mean_outputs, frequencies * np.unique(group, return_counts=True)[1] / len(t)


def _generate_decision_cases(rng: np.random.Generator) -> Iterator[tuple[Array, Array, float]]:
    yield np.array([[0.98, 0.02], [0.85, 0.15], [0.2, 0.8]]), np.array([[0.0, 1.0], [9.0, 0.0]]), 0.5
    for K in (2, 3, 4):
        yield rng.dirichlet(np.full(K, 0.4), 30), rng.uniform(0.5, 6, (K, K)) * (1 - np.eye(K)), 0.8
    yield rng.dirichlet(np.ones(3), 30), rng.uniform(0.1, 1, (3, 3)) * (1 - 0.8 * np.eye(3)), 0.3
    yield rng.dirichlet(np.ones(3), 10), rng.uniform(1, 6, (3, 3)) * (1 - np.eye(3)), 10.0  # rejects none
    # In rows 0 and 1, the least expected cost equals `reject` exactly.
    yield np.array([[0.75, 0.25], [0.25, 0.75], [0.625, 0.375]]), 1 - np.eye(2), 0.25


@check.exercise(
    _generate_decision_cases,
    "P @ cost has the expected cost of each answer. Compare the minimum of each row with `reject`.",
)
def decide(P: Array, cost: Array, reject: float) -> Array:
    expected = P @ cost
    return np.where(expected.min(axis=1) <= reject, expected.argmin(axis=1), -1)


@decide.mistake(
    "It rejects when the least expected cost equals `reject`. Reject only where that is strictly cheaper."
)
def _(P: Array, cost: Array, reject: float) -> Array:
    return np.where((P @ cost).min(axis=1) < reject, (P @ cost).argmin(axis=1), -1)


@decide.mistake("The rejected rows get the number of classes, K, as their answer. They should get −1.")
def _(P: Array, cost: Array, reject: float) -> Array:
    return decide.solution(P, cost, reject) % (len(cost) + 1)


# Each function takes P, cost and reject. It returns the answers and the two sides of the test for rejection:
# a row is rejected where the first side is greater than the second.
_DECISION_MISTAKES: dict[str, Callable[[Array, Array, float], tuple[Array, Any, Any]]] = {
    "The costs are transposed. cost[k, j] has the true class k in its rows, so use P @ cost.": (
        lambda P, C, r: ((P @ C.T).argmin(axis=1), (P @ C.T).min(axis=1), r)
    ),
    "It rejects no row of any case. Return −1 where the least expected cost is more than `reject`.": (
        lambda P, C, r: ((P @ C).argmin(axis=1), 0, 1)
    ),
    "It answers the most probable class, and rejects no row of any case. Start from P @ cost.": (
        lambda P, C, r: (P.argmax(axis=1), 0, 1)
    ),
    "It answers the most probable class. That is the cheapest only if all errors cost the same.": (
        lambda P, C, r: (P.argmax(axis=1), (P @ C).min(axis=1), r)
    ),
    "It rejects where the largest posterior is below 1 − reject, which is right only if every error "
    "costs 1. Compare the least expected cost with `reject`.": (
        lambda P, C, r: ((P @ C).argmin(axis=1), 1 - r, P.max(axis=1))
    ),
    "It ignores cost, so it is right only if every error costs 1. Answer and reject by P @ cost.": (
        lambda P, C, r: (P.argmax(axis=1), 1 - r, P.max(axis=1))
    ),
    "It compares the largest posterior with `reject`, which is a cost. Compare the least expected cost.": (
        lambda P, C, r: ((P @ C).argmin(axis=1), r, P.max(axis=1))
    ),
    "It compares the least expected cost with 1 − reject. Compare it with `reject` itself.": (
        lambda P, C, r: ((P @ C).argmin(axis=1), (P @ C).min(axis=1), 1 - r)
    ),
    "It rejects by the largest expected cost. Only the cheapest answer matters: min, not max.": (
        lambda P, C, r: ((P @ C).argmin(axis=1), (P @ C).max(axis=1), r)
    ),
    "It gives the most expensive answer. Use argmin, not argmax.": (
        lambda P, C, r: ((P @ C).argmax(axis=1), (P @ C).min(axis=1), r)
    ),
    "It answers and rejects by the largest expected cost. Use argmin and min, not argmax and max.": (
        lambda P, C, r: ((P @ C).argmax(axis=1), (P @ C).max(axis=1), r)
    ),
    "The comparison is reversed. Reject where the least expected cost is more than `reject`.": (
        lambda P, C, r: ((P @ C).argmin(axis=1), r, (P @ C).min(axis=1))
    ),
}


def _apply_decision_rule(
    rule: Callable[..., tuple[Array, Any, Any]], compare: np.ufunc, P: Array, cost: Array, reject: float
) -> Array:
    answers, left, right = rule(P, cost, reject)
    return np.where(compare(left, right), -1, answers)


for _message, _rule in _DECISION_MISTAKES.items():
    for _compare in (np.greater, np.greater_equal):
        decide.mistake(_message)(partial(_apply_decision_rule, _rule, _compare))
