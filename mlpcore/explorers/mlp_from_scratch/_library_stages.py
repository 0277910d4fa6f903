"""The stages of lesson 14's program as calls to the library, for explorers that are given no stages."""

from collections.abc import Callable, Sequence

import numpy as np

from ..._losses import select_loss
from ..._network import Network
from ..._validation import Array
from ...activations import softmax
from ...exercises._stages import Stages
from ...exercises.mlp_from_scratch import check


def _compute_scaling(X: Array) -> tuple[Array, float]:
    return X.mean(axis=0), np.sqrt(X.var(axis=0).mean())


def _initialise_weights(sizes: Sequence[int], rng: np.random.Generator) -> list[Array]:
    spreads = np.sqrt(np.divide(2, sizes[:-1]))
    network = Network.random(sizes, spread=spreads, seed=rng)  # type: ignore[arg-type]
    return [np.insert(W[:, 1:], 0, 0, axis=1) for W in network.weights]


def _compute_layers(weights: list[Array], X: Array) -> list[Array]:
    return Network(weights, "relu", "linear").forward(X).y


def _compute_mean_loss(Z: Array, T: Array) -> tuple[float, Array]:
    loss, delta = select_loss("cross_entropy", "softmax", T)(Z, softmax(Z), T)
    return loss / len(Z), delta / len(Z)


def _propagate_delta(weights: list[Array], Y: list[Array], D: Array) -> list[Array]:
    return Network(weights, "relu", "linear").backpropagate(Y[0], D, lambda *_: (0.0, D)).gradient


def _apply_updates(
    weights: list[Array],
    X: Array,
    T: Array,
    order: Array,
    compute_gradients: Callable[..., list[Array]],
    learning_rate: float,
    batch_size: int,
) -> list[Array]:
    for rows in np.split(order, range(batch_size, len(order), batch_size)):
        weights = [
            W - learning_rate * G for W, G in zip(weights, compute_gradients(weights, X[rows], T[rows]))
        ]
    return weights


COURSE_STAGES = Stages(
    check,
    {},
    {
        "compute_scaling": _compute_scaling,
        "initialise_weights": _initialise_weights,
        "forward": _compute_layers,
        "compute_loss": _compute_mean_loss,
        "backward": _propagate_delta,
        "train_epoch": _apply_updates,
    },
)
