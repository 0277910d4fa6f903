"""Interactive figures: controls and one figure as a notebook widget. This package does not import networks."""

from ._controls import Choice, Given, Menu, Number, Seed, Slider, State, Steps, Toggle, button
from ._explorer import Explorer
from ._player import Player
from ._upload import Upload

__all__ = [
    "Choice",
    "Explorer",
    "Given",
    "Menu",
    "Number",
    "Player",
    "Seed",
    "Slider",
    "State",
    "Steps",
    "Toggle",
    "Upload",
    "button",
]
