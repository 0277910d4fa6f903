"""Conversion of colours to the one form that a display list holds."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from .._optional import require_matplotlib
from .._validation import Array

Colour = Any  # any matplotlib colour: "#rrggbb", an RGB or RGBA tuple, (colour, alpha), or a name


def convert_to_rgba(colour: Colour) -> tuple[float, ...]:
    """Return red, green, blue and alpha from 0 to 1. Only a colour's name needs matplotlib."""
    if isinstance(colour, str):
        if re.fullmatch("#[0-9a-fA-F]{6}", colour):
            return (*(byte / 255 for byte in bytes.fromhex(colour[1:])), 1.0)
        require_matplotlib(f"The colour name {colour!r}, unlike '#rrggbb',")
        from matplotlib.colors import to_rgba

        return to_rgba(colour)
    if len(colour) == 2:
        return (*convert_to_rgba(colour[0])[:3], colour[1])
    if len(colour) not in (3, 4) or not all(0 <= channel <= 1 for channel in colour):
        raise ValueError(f"A colour needs 3 or 4 values from 0 to 1, not {colour!r}.")
    return (*colour, 1.0)[:4]


def pack_colours(colours: Array) -> Array:
    """Convert the last axis of `colours`, RGB or RGBA from 0 to 1, to one uint32 that holds the RGBA bytes."""
    rgba = np.full((*colours.shape[:-1], 4), 255, np.uint8)
    rgba[..., : colours.shape[-1]] = colours * 255 + 0.5
    return rgba.view(np.uint32)[..., 0]


def convert_to_hex(colour: Colour) -> str | None:
    """Return `colour` as "#rrggbbaa", or None if it is None."""
    try:
        return _convert_hashable_to_hex(colour)
    except TypeError:  # a list or an array
        return _convert_hashable_to_hex(convert_to_rgba(colour))


@lru_cache(maxsize=1024)
def _convert_hashable_to_hex(colour: Colour) -> str | None:
    if colour is None:
        return None
    return "#" + bytes(round(255 * channel) for channel in convert_to_rgba(colour)).hex()
