"""Drawing code that the explorers of lesson 1 share."""

from ..._network import Network
from ..._validation import Array
from ...plots import Panel, crisp, plane
from ...plots.style import INK, RULE

ACTIVATION_CAPTION = "Heaviside step: y = 1 if z ≥ 0, otherwise 0"


def draw_half_planes(axes: Panel, w: Array) -> None:
    """Shade the half-planes of the unit with weights `w`; draw the coordinate axes and its boundary."""
    crisp.region(axes, Network([[w]], output="step"), edge=None)
    axes.lines([[(x, 0) for x in axes.xlim], [(0, y) for y in axes.ylim]], RULE, 1)
    plane.unit_lines(axes, w, INK, 2.5)
