"""A short run of minibatch Adam. On a large problem, it does the work of dozens of L-BFGS epochs."""

from itertools import chain, count, islice

import numpy as np

from ._network import Network
from ._training import RegularisedObjective, flatten_weights, unflatten_weights
from .optimizers import Adam

UPDATE_COUNT = 128
BATCH_SIZE = 128
MAX_RATE = 0.06
MIN_EXAMPLE_COUNT = 2500
MIN_EPOCH_COST = 4_000_000  # example_count × weight_count


def needs_warm_start(network: Network, example_count: int) -> bool:
    """Return whether an epoch is so expensive that UPDATE_COUNT minibatches cost only a few of them."""
    return example_count >= MIN_EXAMPLE_COUNT and example_count * network._weight_count >= MIN_EPOCH_COST


def run_warm_start(network: Network, objective: RegularisedObjective) -> None:
    """Train `network` in place for UPDATE_COUNT updates, with a learning rate that falls linearly to 0."""
    # Adam moves every weight by about the rate, which would saturate a unit that follows a wide hidden layer.
    initial_rate = min([MAX_RATE, *(2 / unit_count for unit_count in network.sizes[1:-2])])
    rng = np.random.default_rng(0)
    batches = chain.from_iterable(objective.iterate_batches(BATCH_SIZE, rng) for _ in count())
    optimizer = Adam(beta2=0.9)
    w = flatten_weights(network.weights, objective.dtype)
    try:
        for index, batch_objective in enumerate(islice(batches, UPDATE_COUNT)):
            optimizer.rate = initial_rate * (1 - index / UPDATE_COUNT)
            w = optimizer.step(w, batch_objective)
    finally:  # An interrupt keeps the updates so far.
        network.weights = unflatten_weights(w.astype(float), network.weights)
