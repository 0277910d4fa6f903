"""Text measurement, from a table of the advance widths of the font that both back ends use.

The files in fonts/ are a subset of DejaVu Sans, made with fontTools and without kerning. Nothing is parsed as
TeX, so a label that contains $ or \\ appears as typed.
"""

import json
import unicodedata
from functools import lru_cache
from pathlib import Path

import numpy as np

FONT_DIRECTORY = Path(__file__).with_name("fonts")
ADVANCES = json.loads((FONT_DIRECTORY / "advances.json").read_bytes())
CAP_HEIGHT = 0.73  # as a fraction of the font size


def measure_text(text: str, size: float, bold: bool = False) -> float:
    """Return the width in pixels of one line of text at font size `size`."""
    return size * _measure_in_ems(text, bold)


@lru_cache(maxsize=2048)
def _measure_in_ems(text: str, bold: bool) -> float:
    advances = ADVANCES["bold" if bold else "regular"]
    em = ADVANCES["units_per_em"]
    return sum(advances[c] if c in advances else em * _estimate_advance(c) for c in text) / em


def is_in_font(text: str) -> bool:
    """Return whether the course's font has every character of `text`."""
    return ADVANCES["regular"].keys() >= set(text)


def _estimate_advance(character: str) -> float:
    """Return the likely width in ems of a character that the browser will take from another font."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 1 if unicodedata.east_asian_width(character) in ("W", "F") else 0.7


@lru_cache(maxsize=256)
def wrap_text(text: str, size: float, max_width: float, bold: bool = False) -> tuple[str, ...]:
    """Break `text` at spaces into lines of at most `max_width` pixels."""
    lines = []
    for paragraph in text.split("\n"):
        line_width = np.inf  # The first word starts a new line.
        for word in paragraph.split(" "):
            line_width += measure_text(f" {word}", size, bold)
            if line_width > max_width:
                lines.append(word)
                line_width = measure_text(word, size, bold)
            else:
                lines[-1] += f" {word}"
    return tuple(lines)


def truncate_text(text: str, size: float, max_width: float, bold: bool = False) -> str:
    """Return `text` on one line, truncated with an ellipsis if it is wider than `max_width` pixels."""
    prefix = truncated = text.replace("\n", " ")
    while prefix:
        width = measure_text(truncated, size, bold)
        if width <= max_width:
            break
        estimated_length = int(len(prefix) * max(max_width, 0) / width)
        prefix = prefix[: min(len(prefix) - 1, estimated_length)]
        truncated = prefix + "…"
    return truncated
