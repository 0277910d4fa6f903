"""The interface between the playground and its drawing code."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._model import Model
from ..._network import ForwardResult, Network
from ..._validation import Array
from ...data import Data
from ...plots import style
from ._networks import get_terms
from ._problem import Problem
from ._session import Evaluation, Hyperparameters, TrainingSession, convert_to_single_precision

MOVE_PROBE = "moves the probe"
TABLE_PANEL = "the table's columns"
TERM_FORMATS = {"x": "x{}", "product": "x{}x{}", "sine": "sin πx{}"}


@dataclass(frozen=True, kw_only=True)
class Scene:
    """Everything that one frame shows, and the callbacks for its pointer targets."""

    values: Any  # each control's value, as an attribute
    visible_names: Collection[str]  # the controls and buttons that `only` and `hide` leave
    problem: Problem
    session: TrainingSession
    training_data: Data
    model: Model  # the displayed model, which is a checkpoint's if `is_rewound`
    epochs: float
    hyperparameters: Hyperparameters  # with which the displayed model was trained
    data_key: int
    own_data: Any  # the user's latest data, or None
    visible_features: list[int]  # the column indices of the one or two plotted features
    selected_weight: tuple[int, int, int]  # (l, j, i), for weights[l][j, i]

    set_controls: Callable[..., None]
    run_command: Callable[[str], None]  # calls the method of a button
    request_table: Callable[[], None]  # opens the browser's file dialog
    list_roles: Callable[[], Any]  # returns the table and its columns' roles
    play_vowel: Callable[[float, float], None]

    @property
    def is_rewound(self) -> bool:
        return bool(self.values.rewind < 100)

    @cached_property
    def evaluations(self) -> dict[str, Evaluation]:
        """The displayed model's results on a sample of each set."""
        return self.session.evaluate_network(self.model.network, self.training_data)

    @cached_property
    def history(self) -> Array:
        """Rows of the epoch and each set's loss, in the order of `evaluations`."""
        rows = [(entry.epochs, *entry.losses.values()) for entry in self.session.checkpoints]
        if not self.is_rewound:
            rows.append((self.epochs, *(evaluation.loss for evaluation in self.evaluations.values())))
        return np.array(rows)

    @cached_property
    def _display_network(self) -> Network:
        return convert_to_single_precision(self.model.network)

    def bind(self, **values: Any) -> Callable[[Array], None]:
        """Return a pointer callback that sets controls to `values`."""
        return lambda _: self.set_controls(**values)

    def compute_error(self, set_name: str) -> float:
        """Return the error rate on a set or, for regression, the RMS error in the label's units."""
        _, Y, T = self.evaluations[set_name]
        if self.problem.is_regression:
            return self.problem.target_scale * float(np.sqrt(np.mean((Y - T) ** 2)))
        return np.count_nonzero(decode_classes(Y) != decode_classes(T)) / len(Y)

    def expand_points(self, points: Array) -> Array:
        """Convert plotted points to rows of X, with each other feature at its median."""
        if self.problem.feature_count == 2 and self.visible_features == [0, 1]:
            return points
        columns = np.repeat(self.problem.medians[:, None], len(points), axis=1)
        columns[self.visible_features] = points.T[: len(self.visible_features)]
        return columns.T

    def run_forward_pass(self, points: Array) -> ForwardResult:
        """Run the displayed network on plotted points, of shape (point_count, 2)."""
        network = self._display_network
        return network.forward(
            self.model.standardise(self.expand_points(points)).astype(network.weights[0].dtype)
        )

    def format_unit_name(self, layer_index: int, j: int) -> str:
        if layer_index == 0:
            return format_term(get_terms(self.model)[j])
        return f"y{style.subscript(j + 1)}{style.superscript(f'({layer_index})')}"


def format_term(term: tuple[Any, ...]) -> str:
    kind, *columns = term
    subscripts = [style.subscript(column + 1) for column in columns]
    if kind == "product" and columns[0] == columns[1]:
        return f"x{subscripts[0]}²"
    return TERM_FORMATS[kind].format(*subscripts)


def decode_classes(Y: Array) -> Array:
    """Return the class index of each row of outputs or targets."""
    return (Y[:, 0] > 0.5).astype(int) if Y.shape[1] == 1 else Y.argmax(axis=1)
