"""The lesson's data sets, and the Bayes error and Bayes boundary of the islands distribution."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..._model import Model
from ..._validation import Array
from ...data import Data, circles, islands, moons, spirals, vowels
from ...live import Explorer
from ...plots import Panel, plane
from .._fast_logits import create_fast_logit_function
from .._posterior_probe import add_probe
from .._sources import split_in_half

EPOCH_COUNT = 200  # the same for every network, so that comparisons are not confounded by early stopping
DECAYS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
ISLANDS = islands()
ISLANDS_LIMITS = (-3.2, 3.2), (-2.9, 3.5)

PROBLEMS: dict[str, Callable[[], tuple[Data, Data]]] = {
    "hud against the rest": lambda: vowels().against_rest("hud").odd_and_even(),
    "heed or hod": lambda: vowels().against_rest("heed", "hod").odd_and_even(),
    "all ten vowels": lambda: vowels().odd_and_even(),
    "islands": lambda: (ISLANDS.sample(200, seed=1), ISLANDS.sample(2000, seed=1000)),
    "circles": lambda: (circles(200), circles(1000, seed=1)),
    "moons": lambda: (moons(200), moons(1000, seed=1)),
    "spirals": lambda: (spirals(400), spirals(1000, seed=1)),
}

compute_bayes_error = cache(ISLANDS.bayes_error)


@cache
def _load_built_in_problem(name: str) -> tuple[Data, Data]:
    return PROBLEMS[name]()


def load_problem(data: str | Data) -> tuple[Data, Data]:
    """Return the training set and test set for a name in PROBLEMS or for user-supplied data."""
    return _load_built_in_problem(data) if isinstance(data, str) else split_in_half(data)


def encode_test_labels(training: Data, test: Data) -> Array:
    """Return the index of each test label in `training.classes`. `test.codes` differs if `test` lacks a class."""
    return training.classes.searchsorted(test.classes)[test.codes]


@cache
def trace_bayes_boundary() -> list[Array]:
    """Return the polylines on which the islands' posterior probability is 0.5."""
    return plane.trace_contour(lambda X: ISLANDS.posterior(X)[:, 1], 0.5, (-5, 5), (-5, 5), 90)


def create_model_logit_function(model: Model) -> plane.Field:
    """Return the function from unscaled features to the single-precision logits of `model`."""
    return create_fast_logit_function(model.network, model.mean, model.scale)


def add_relative_probe(explorer: Explorer, axes: Panel, data: Data, probe: ArrayLike) -> Array:
    """Add the control `probe`, in fractions of the width and height of `axes`, and return its data coordinates."""
    origin, far_corner = np.transpose([axes.xlim, axes.ylim])
    extent = far_corner - origin
    position = origin + extent * probe
    add_probe(
        axes,
        data,
        position,
        lambda point: explorer.set(probe=(point - origin) / extent),
        explorer._play_sound,
    )
    return position


def describe_training(decay: float) -> tuple[str, str]:
    """Return the footer labels for the objective and the optimiser."""
    regularisation = f" + weight decay {decay:g}" if decay else ", no weight decay"
    return f"cross-entropy{regularisation}", "L-BFGS"
