"""Colours, markers, font sizes and number formats. Blue is class 0 or negative; orange is class 1 or positive."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from .._validation import Array
from ._colours import convert_to_rgba, pack_colours

INK, GREY, RULE, FAINT, WHITE = "#1b1f24", "#59616b", "#b4bac2", "#e9ecef", "#ffffff"

# From Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072b2", "#e08700", "#009e73", "#cc79a7", "#56b4e9"
INDIGO, RED, OLIVE, WINE, SLATE = "#332288", "#d5480a", "#999933", "#882255", "#555555"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, INDIGO, RED, OLIVE, WINE, SLATE)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", "*", ">")

TRAINING, TEST = GREEN, WINE  # for curves and bars; ground truth is dashed INK

CHOSEN = "#7a2ee6"  # the selected element and its values

SMALL, NORMAL, LARGE = 13, 15, 18  # font sizes in pixels


def colour(slot: int) -> str:
    """Return the colour of a class.

    Parameters
    ----------
    slot : int
        The palette index. The palette repeats after ten colours.

    Returns
    -------
    str
        A hexadecimal colour.
    """
    return COLOURS[slot % len(COLOURS)]


def marker(slot: int) -> str:
    """Return the marker of a class.

    Parameters
    ----------
    slot : int
        The palette index. When a colour repeats, it gets a different marker.

    Returns
    -------
    str
        A matplotlib marker.
    """
    return MARKERS[(slot + slot // len(COLOURS)) % len(MARKERS)]


@cache
def tint(name: str, strength: float) -> tuple[float, ...]:
    """Mix a colour with white.

    Parameters
    ----------
    name : str
        A matplotlib colour.
    strength : float
        0 gives white, and 1 gives the colour itself.

    Returns
    -------
    (red, green, blue)
        Values from 0 to 1.
    """
    return tuple(1 - strength * (1 - channel) for channel in convert_to_rgba(name)[:3])


def signed(values: ArrayLike, strength: float = 1.0) -> Array:
    """Map values to a diverging colour map: blue at −1, white at 0 and orange at +1.

    Parameters
    ----------
    values : array-like of shape (...)
        They are clipped to [−1, 1], and NaN counts as 0.
    strength : float
        The tint strength at ±1.

    Returns
    -------
    ndarray of shape (..., 3)
        RGB values from 0 to 1.
    """
    return _build_colour_map(strength).take(_find_colour_indices(np.asarray(values)), axis=0)


def _pack_signed(values: Array, strength: float) -> Array:
    """Return the colours of `signed` as packed pixels, which are several times quicker to look up and send."""
    return _pack_colour_map(strength).take(_find_colour_indices(values))


def _find_colour_indices(values: Array) -> Array:
    clamped = np.minimum(np.maximum(np.where(np.isnan(values), 0, values), -1), 1)
    return (clamped * 127.0 + 127.5).astype(np.intp)


@cache
def _pack_colour_map(strength: float) -> Array:
    return pack_colours(_build_colour_map(strength))


@cache
def _build_colour_map(strength: float) -> Array:
    values = np.linspace(-1, 1, 255)
    return np.array([tint(BLUE if value < 0 else ORANGE, strength * abs(value)) for value in values], "f4")


def number(value: float, digits: int = 2, sign: bool = False) -> str:
    """Format a number with a Unicode minus sign and no negative zero.

    Parameters
    ----------
    value : float
        A magnitude of 10⁵ or more is written in scientific notation.
    digits : int
        The number of decimal places.
    sign : bool
        Write "+" before a number that is not negative.

    Returns
    -------
    str
    """
    sign_option = "+" if sign else ""
    precision = f".{digits}f" if abs(value) < 1e5 else ".1e"
    text, _, exponent = f"{value:{sign_option}z{precision}}".partition("e")
    if exponent:
        text += f"×10{superscript(int(exponent))}"
    return text.replace("-", "−")


def subscript(value: object) -> str:
    """Convert digits and minus signs to subscripts.

    Parameters
    ----------
    value : object
        It is converted with `str`.

    Returns
    -------
    str
        For example, "₁₂" for 12.
    """
    return str(value).translate(str.maketrans("0123456789-", "₀₁₂₃₄₅₆₇₈₉₋"))


def superscript(value: object) -> str:
    """Convert digits, minus signs and parentheses to superscripts.

    Parameters
    ----------
    value : object
        It is converted with `str`.

    Returns
    -------
    str
        For example, "⁽²⁾" for "(2)".
    """
    return str(value).translate(str.maketrans("0123456789-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽⁾"))
