"""The playground's data: loading it, splitting it and encoding its labels."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..._classifier import encode_targets
from ..._frames import encode_table
from ..._model import get_feature_names
from ..._scaling import compute_standardisation
from ..._validation import Array
from ...data import PENGUINS, Data, Mixture, circles, digits, hills, islands, moons, slope, spirals, vowels
from ...data._loading import open_table
from ...plots import style
from .._sources import MAX_CLASS_COUNT, check_limits

MAX_SAMPLE_SIZE = 1000  # examples of the training or test set that are drawn and evaluated
MAX_EXTRA_CLASS_COUNT = 8
BRUSH_Z_SCORES = (-1.5, 0, 1.5)  # the standardised targets that can be painted in regression

# Each synthetic data set is paired with its default noise level.
GENERATORS = {
    "circles": (circles, 0.15),
    "moons": (moons, 0.15),
    "spirals": (spirals, 0.06),
    "slope (regression)": (slope, 0.15),
    "hills (regression)": (hills, 0.15),
}
MIXTURES = {
    "blobs": (Mixture([[-0.7, -0.7], [0.7, 0.7]]), 0.5),
    "xor": (Mixture([[1, 1], [-1, -1], [1, -1], [-1, 1]], classes=[0, 0, 1, 1]), 0.45),
    "islands": (islands(), 0.55),
}
REAL_DATA_LOADERS = {
    "vowels": lambda: vowels(["F1", "F2", "F3", "F0"]),
    "penguins": lambda: open_table(PENGUINS).select("species", range(2, 6)),
    "digits": digits,
}
DATASET_NAMES = [*MIXTURES, *GENERATORS, *REAL_DATA_LOADERS]


@lru_cache(maxsize=2)
def load_dataset(
    name: str, example_count: int, noise_factor: float, seed: int
) -> tuple[Data, Mixture | None]:
    """Return a built-in data set, and the mixture that it was sampled from, if any."""
    if name in GENERATORS:
        generate, default_noise = GENERATORS[name]
        return generate(example_count, noise_factor * default_noise, seed), None
    if name in REAL_DATA_LOADERS:
        return REAL_DATA_LOADERS[name](), None
    template, default_noise = MIXTURES[name]
    mixture = Mixture(template.means, max(noise_factor * default_noise, 0.02), template.classes)
    return mixture.sample(example_count, seed), mixture


def compute_medians(data: Data) -> Array:
    """Return each feature's median. A category gets its most frequent value, so that one of its features is 1."""
    medians = np.median(data.X, axis=0)
    start = 0
    for column in data.encoding.columns if data.encoding else ():
        end = start + len(column.feature_names)
        if column.kind == "category":
            medians[start:end] = np.arange(end - start) == data.X[:, start:end].sum(axis=0).argmax()
        start = end
    return medians


def split_rows(data: Data, rows: Array, fraction: float, seed: int) -> tuple[Array, Array]:
    """Split the indices `rows` as `Data.split` would, without copying X. Neither part is empty."""
    groups = np.arange(len(rows)) if data.groups is None else np.unique_inverse(data.groups[rows])[1]
    group_count = int(groups.max()) + 1
    if group_count < 2:
        raise ValueError(f"The data has too few rows ({len(data)}) to hold out another set.")
    held_out_count = min(max(round(fraction * group_count), 1), group_count - 1)
    is_held_out = np.zeros(group_count, bool)
    is_held_out[np.random.default_rng(seed).permutation(group_count)[:held_out_count]] = True
    mask = is_held_out[groups]
    return rows.compress(~mask), rows.compress(mask)


def name_new_class(classes: Array) -> Any:
    """Return a label that is not in `classes`, or None if their type has no further value."""
    if classes.dtype.kind in "iuf":
        return classes.max().item() + 1
    names = (f"new {number}" for number in range(1, len(classes) + 2))
    return next(name for name in names if name not in classes) if classes.dtype.kind == "U" else None


class Problem:
    """A data set split for training, validation and testing. Each set is shuffled, so a slice is a random sample.

    `test` is a separate test set, or the fraction of `data` to hold out.
    """

    def __init__(
        self,
        data: Data,
        mixture: Mixture | None,
        *,
        task: str,
        test: Data | float,
        validation_fraction: float,
        extra_class_count: int,
        seed: int,
    ) -> None:
        has_fractional_labels = data.labels.dtype.kind == "f" and bool((data.labels % 1).any())
        # Integer labels in a bare array are classes, as long as the figure can show that many.
        is_quantity = data.is_regression and (
            data.task is not None or has_fractional_labels or len(data.classes) > MAX_CLASS_COUNT
        )
        self.is_regression = task == "regression" or (task == "automatic" and is_quantity)
        if self.is_regression and data.labels.dtype.kind not in "iufb":
            raise ValueError(
                f"task='regression' needs numeric labels, not text such as {str(data.labels[0])!r}."
            )
        check_limits(data, classes=not self.is_regression)
        self.data = data
        self.mixture = None if extra_class_count or self.is_regression else mixture
        self.feature_count = len(data.features)
        self.classes = np.array([]) if self.is_regression else data.classes
        palette = {} if self.is_regression else dict(zip(data.classes.tolist(), data.colour_indices))
        for _ in range(extra_class_count):
            if (label := name_new_class(self.classes) if palette else None) is None:
                raise ValueError("extra_classes needs classes that are numbers or strings.")
            palette[label] = max(palette.values()) + 1
            self.classes = np.union1d(self.classes, [label])
        self.class_count = len(self.classes)
        self.colour_indices = [palette[label] for label in self.classes.tolist()]
        can_grow = 0 < self.class_count < MAX_CLASS_COUNT and extra_class_count < MAX_EXTRA_CLASS_COUNT
        self.next_class = name_new_class(self.classes) if can_grow else None

        rng = np.random.default_rng(seed)
        rows, held_out_rows = rng.permutation(len(data)), {}
        if not isinstance(test, Data):
            rows, held_out_rows["test"] = split_rows(data, rows, test, seed)
        if validation_fraction:
            rows, held_out_rows["validation"] = split_rows(data, rows, validation_fraction, seed)
        data = replace(data, palette=palette)
        training = data[rows]
        self.held_out_sets = {
            name: data[indices]._impute(training.encoding)
            for name, indices in reversed(held_out_rows.items())
        }
        if isinstance(test, Data):
            self.held_out_sets["test"] = self._encode_test_set(test[rng.permutation(len(test))], training)

        self.encoding = training.encoding  # its imputation values come from the training set
        self.mean, self.scale = compute_standardisation(training.X)
        self.bounds = np.array([(column.min(), column.max()) for column in data.X.T]).T
        self.medians = compute_medians(training[-10 * MAX_SAMPLE_SIZE :])
        targets = training.labels.astype(float) if self.is_regression else np.zeros(1)
        self.target_mean = float(targets.mean())
        self.target_scale = float(targets.std()) or 1.0

        self._original_training_data = training
        self._training_data = training
        self._added_points: tuple[Any, ...] = ()

    @cached_property
    def ranked_features(self) -> list[str]:
        """The features in column order or, if any is constant (as pixels can be), by decreasing scale."""
        if not np.isinf(self.scale).any():
            return list(self.data.features)
        scales = np.nan_to_num(self.scale, posinf=0)
        return [self.data.features[i] for i in np.argsort(-scales, kind="stable")]

    @cached_property
    def brushes(self) -> dict[str, Any]:
        """Maps each option of the control `click` that paints examples to their label."""
        values = [self.target_mean + z_score * self.target_scale for z_score in BRUSH_Z_SCORES]
        labels = [float(f"{value:.3g}") for value in values] if self.is_regression else self.classes.tolist()
        return {f"adds {label}": label for label in labels}

    @cached_property
    def markers(self) -> list[tuple[Any, str]]:
        """The colour and the marker of each brush."""
        if self.is_regression:
            return [(tuple(style.signed(z_score / 2).tolist()), "o") for z_score in BRUSH_Z_SCORES]
        return [(style.colour(index), style.marker(index)) for index in self.colour_indices]

    @cached_property
    def bayes_error(self) -> float:
        """The Bayes error of the mixture, or NaN if there is no mixture."""
        return self.mixture.bayes_error(101) if self.mixture else np.nan

    def get_training_data(self, added_points: tuple[Any, ...]) -> Data:
        """Return the training split followed by `added_points`, pairs of (x, label). The result is cached."""
        if added_points != self._added_points:
            original = self._original_training_data
            X = np.vstack([original.X, *(x for x, _ in added_points)])
            labels = original.labels
            if added_points:
                labels = np.append(labels, [label for _, label in added_points])
                self._check_labels(labels[len(original) :], "added")
            self._training_data = replace(original, X=X, labels=labels, groups=None, is_imputed=None)
            self._added_points = added_points
        return self._training_data

    def get_class_indices(self, labels: Array) -> Array:
        """Return the index in `classes` of each label."""
        return np.searchsorted(self.classes, labels)

    def encode_labels(self, labels: Array) -> Array:
        """Return the targets T, of shape (example_count, output_count). Regression targets are standardised."""
        if self.is_regression:
            return (labels[:, None] - self.target_mean) / self.target_scale
        return encode_targets(self.get_class_indices(labels), self.class_count)

    def _check_labels(self, labels: Array, name: str) -> None:
        if self.is_regression and labels.dtype.kind not in "iufb":
            raise ValueError(f"{name} must have numeric labels for regression, not {labels[0].item()!r}.")
        if not self.is_regression and (unknown := set(labels.tolist()) - set(self.classes.tolist())):
            raise ValueError(
                f"{name} has the class {unknown.pop()!r}, which is not in {self.classes.tolist()}."
            )

    def _encode_test_set(self, test: Data, training: Data) -> Data:
        """Return a separate test set with the features, the encoding and the colours of `training`."""
        self._check_labels(test.labels, "The test set")
        names, test_names = get_feature_names(training), get_feature_names(test)
        if training.encoding and test.encoding:
            X = encode_table(test, training.encoding)
        elif len(test.features) == self.feature_count and not (names and test_names):
            X = test.X
        elif names and set(names) <= set(test_names):
            X = test.X[:, [test_names.index(name) for name in names]]
        else:
            raise ValueError(f"The test set has the features {test.features}. Expected {training.features}.")
        return replace(
            training, X=X, labels=test.labels, groups=test.groups, is_imputed=None, notes=test.notes
        )
