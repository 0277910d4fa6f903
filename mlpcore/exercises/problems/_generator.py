"""Generate a problem from a topic and a seed."""

from itertools import combinations

import numpy as np

from ..._validation import check_integer, get_by_name
from ._networks import sample_backpropagation, sample_delta_rule, sample_forward_pass
from ._parts import apply_rule, are_within
from ._probabilities import sample_posterior, sample_prior_correction
from ._problem import Problem
from ._regions import sample_threshold_region
from ._softmax import sample_softmax_jacobian

# A sampler returns None if its numbers are unsuitable. The order is that of the lessons.
SAMPLERS = {
    "threshold_region": sample_threshold_region,
    "delta_rule": sample_delta_rule,
    "softmax_jacobian": sample_softmax_jacobian,
    "forward_pass": sample_forward_pass,
    "backpropagation": sample_backpropagation,
    "posterior": sample_posterior,
    "prior_correction": sample_prior_correction,
}
TOPICS = tuple(SAMPLERS)
MIN_ANSWER_MAGNITUDE = 0.02  # of a part's largest entry, so that its rounded value has two significant digits
MIN_SEPARATION = 3  # between an answer and a mistake, in tolerances


def _is_discriminating(problem: Problem) -> bool:
    """Test whether each part's answer differs from 0 and from its mistakes, and they from each other."""
    values = {part.name: part.answer for part in problem.parts.values()}
    for part in problem.parts.values():
        candidates = [part.answer, *(apply_rule(rule, values) for rule in part.mistakes.values())]
        if np.abs(part.answer).max() < MIN_ANSWER_MAGNITUDE or not np.isfinite(np.array(candidates)).all():
            return False
        if any(are_within(*pair, MIN_SEPARATION * part.tolerance) for pair in combinations(candidates, 2)):
            return False
    return True


def generate_problem(topic: str, seed: int = 0) -> Problem:
    """Generate a problem that can be solved with a calculator.

    Parameters
    ----------
    topic : str
        One of `TOPICS`: "threshold_region", "delta_rule", "softmax_jacobian", "forward_pass",
        "backpropagation", "posterior" or "prior_correction".
    seed : int
        Selects the numbers and, for a network, the activation functions and the loss.

    Returns
    -------
    Problem
        The same problem for the same `topic` and `seed`.
    """
    sample_problem = get_by_name(SAMPLERS, topic, "topic")
    rng = np.random.default_rng([*topic.encode(), check_integer(seed, "seed")])
    while True:
        problem = sample_problem(rng)
        if problem and _is_discriminating(problem):
            return problem
