"""Figures: a page divided into panels, the plot modules and the course's style. It uses no widgets."""

from . import style
from ._colours import Colour
from ._page import Page as Page
from ._panel import Limits, Panel, Ticks
from ._text_layout import measure_text as measure_text
from ._text_layout import truncate_text as truncate_text

__all__ = ["Colour", "Limits", "Panel", "Ticks", "style"]
