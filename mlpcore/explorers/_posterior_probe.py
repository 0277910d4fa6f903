"""A probe that reads a classifier's posteriors on the input plane, and plays the vowel on the F1-F2 plane."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._validation import Array
from ..data import Data
from ..plots import Panel, plane, truncate_text
from ..plots.style import SMALL
from ._vowel_sound import SAMPLE_RATE, synthesise_vowel

CAPTION_HEIGHT = 16
FORMANT_FEATURES = ("F1 (Hz)", "F2 (Hz)")


def add_probe(
    axes: Panel,
    data: Data,
    position: ArrayLike,
    move_probe: Callable[[Array], object],
    play_sound: Callable[[Array, int], object],
) -> None:
    """Add a handle at `position`. A click on `axes` moves it and, if `data` holds formants, plays that vowel."""
    has_sound = data.features == FORMANT_FEATURES

    def handle_click(point: Array) -> None:
        move_probe(point)
        if has_sound:
            play_sound(synthesise_vowel(*point), SAMPLE_RATE)

    axes.handle(position, move=move_probe)
    if has_sound:  # A click on the probe repeats the sound.
        axes.handle(position, click=handle_click, ring=None)
    axes.area(click=handle_click)


def draw_posteriors(panel: Panel, data: Data, posteriors: Array) -> None:
    """Write the two largest `posteriors`, of shape (class_count,), in the top CAPTION_HEIGHT pixels of `panel`."""
    legend = plane.class_key(data)
    values = ", ".join(f"P({legend[k][0]}) = {posteriors[k]:.2f}" for k in np.argsort(-posteriors)[:2])
    prefix = "Click to hear. " if data.features == FORMANT_FEATURES else "At the probe, "
    caption = truncate_text(prefix + values, SMALL, panel.width)
    panel.text((0, CAPTION_HEIGHT / 2), caption, size=SMALL)
