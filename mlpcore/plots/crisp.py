"""Draw the decision region of a threshold network exactly, without sampling a grid."""

import numpy as np

from .._arrangement import compute_region_boundary
from .._network import Network
from .._validation import Array
from . import style
from ._colours import Colour
from ._panel import Panel

ON = style.tint(style.ORANGE, 0.28)
OFF = style.tint(style.BLUE, 0.14)
KEY = [("y = 0", OFF, "■"), ("y = 1", ON, "■")]  # entries for Panel.key


def region(
    plane: Panel,
    net: Network,
    fill: Colour = ON,
    edge: Colour = style.INK,
    width: float = 2.2,
    ground: Colour = OFF,
) -> None:
    """Fill the region where a threshold network outputs 1.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    net : Network
        A threshold network with two inputs and one output.
    fill, edge : colour or None
        The colours of the region and its boundary.
    width : float
        The width of the boundary.
    ground : colour or None
        The background colour, visible where the output is 0.
    """
    draw_boundary(plane, compute_boundary(plane, net), fill, edge, width, ground)


def draw_boundary(
    plane: Panel,
    edges: Array,
    fill: Colour = ON,
    edge: Colour = style.INK,
    width: float = 2.2,
    ground: Colour = OFF,
) -> None:
    """Draw a region from edges that have already been computed.

    Parameters
    ----------
    plane : Panel
        Axes over the two inputs.
    edges : ndarray of shape (edge_count, 2, 2)
        The result of `compute_boundary`.
    fill, edge, width, ground
        As for `region`.
    """
    if ground is not None:
        plane.fill(ground)
    if fill is not None and len(edges):
        # Join every edge to one vertex. Under the non-zero winding rule, this triangle fan fills the region.
        triangles = np.concatenate([np.full((len(edges), 1, 2), edges[0, 0]), edges], axis=1)
        plane.polygon(triangles.reshape(-1, 2), fill)
    if edge is not None:
        plane.lines(edges, edge, width)


def compute_boundary(plane: Panel, net: Network) -> Array:
    """Compute the edges of the region where a threshold network outputs 1.

    Parameters
    ----------
    plane : Panel
        The region is clipped to a rectangle just outside these axes.
    net : Network
        A threshold network with two inputs and one output.

    Returns
    -------
    ndarray of shape (edge_count, 2, 2)
        The start and end of each edge, with the region on its left.
    """
    return compute_region_boundary(net, np.array([plane.xlim, plane.ylim]))
