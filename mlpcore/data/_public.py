"""Public data sets that ship with the course. SOURCES.md in this directory gives origins and citations."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from .._validation import Array, get_by_name
from ._dataset import Data

VOWELS = ("heed", "hud", "head", "had", "hid", "hod", "hawed", "hood", "who'd", "heard")  # in palette order
PENGUINS = Path(__file__).with_name("penguins.csv")  # an example file for load_table


@cache
def _read_vowel_table() -> Array:
    return np.genfromtxt(
        Path(__file__).with_name("vowels.csv"), delimiter=",", names=True, dtype=None, encoding="utf-8"
    )


def vowels(features: Sequence[str] = ("F1", "F2")) -> Data:
    """Load Peterson and Barney's 1,520 vowels: 76 speakers, each saying ten words twice.

    Parameters
    ----------
    features : sequence of {"F0", "F1", "F2", "F3"}
        The columns of `X`: the pitch F0 and the first three formants, all in hertz.

    Returns
    -------
    Data
        `X` of shape (1520, len(features)). `labels` holds the words, and `groups` the speakers,
        numbered from 1.
    """
    table = _read_vowel_table()
    columns = {name: table[name] for name in ("F0", "F1", "F2", "F3")}
    if isinstance(features, str):
        features = [features]
    return Data(
        np.column_stack([get_by_name(columns, name, "feature") for name in features]),
        table["word"].copy(),
        features=tuple(f"{name} (Hz)" for name in features),
        groups=table["speaker"].copy(),
        palette={word: index for index, word in enumerate(VOWELS)},
    )


def digits() -> Data:
    """Load 1,797 handwritten digits.

    Returns
    -------
    Data
        `X` of shape (1797, 64). Each row is an 8×8 image, top row first, with intensities from 0 to 16.
    """
    table = np.loadtxt(Path(__file__).with_name("digits.csv"), int, delimiter=",", skiprows=1)
    pixel_names = tuple(f"row {row}, column {column}" for row in range(1, 9) for column in range(1, 9))
    return Data(table[:, 1:], table[:, 0], pixel_names)
