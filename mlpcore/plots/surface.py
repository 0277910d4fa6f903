"""Draw a contour plot of an error surface over two weights, and trajectories on it. Darker is higher."""

from collections.abc import Callable

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike

from .._validation import Array
from . import style
from ._colours import Colour
from ._panel import Limits, Panel
from ._sampling import create_grid_points, downsample_polyline

MAX_SHADE = 0.42  # pale enough to contrast with a trajectory of any colour
MAX_POINT_COUNT = 600  # A longer trajectory is downsampled.
MAX_DOT_COUNT = 60


class Surface:
    """An error surface, sampled once so that `draw` is fast.

    Parameters
    ----------
    error : callable
        Maps weight pairs of shape (point_count, 2) to errors of shape (point_count,).
    xlim, ylim : (float, float)
        The ranges of the two weights.
    root : float
        Contours are evenly spaced in (E − min E) ** (1 / root). 2 suits a quadratic.
    samples : int
        The number of grid points along each axis.
    """

    def __init__(
        self,
        error: Callable[[Array], ArrayLike],
        xlim: Limits,
        ylim: Limits,
        root: float = 2,
        samples: int = 70,
    ) -> None:
        self.xlim, self.ylim = xlim, ylim
        xs, ys = np.linspace(*xlim, samples), np.linspace(*ylim, samples)
        E = np.reshape(error(create_grid_points(xs, ys)), (samples, samples))
        self.low, self.high = float(E.min()), float(E.max())
        error_range = (self.high - self.low) or 1
        levels = self.low + error_range * np.linspace(0.04, 0.94, 10) ** root
        shade = MAX_SHADE * ((E[..., None] - self.low) / error_range) ** (1 / root)
        self.colours = (1 - shade * (1 - np.array(style.tint(style.GREY, 1)))).astype("f4")
        generator = contour_generator(xs, ys, E)
        self.contours = [line for level in levels for line in generator.lines(level)]

    def key(self, name: str = "E") -> list[tuple[str, Colour, str]]:
        """Create legend entries for the minimum and the maximum.

        Parameters
        ----------
        name : str
            The symbol of the error.

        Returns
        -------
        list of (label, colour, symbol)
            Entries for `Panel.key`.
        """
        return [
            (f"{name} = {style.number(E, 2 if E < 10 else 0)}", style.tint(style.GREY, shade), "■")
            for E, shade in ((self.low, 0.0), (self.high, MAX_SHADE))
        ]

    def draw(
        self, panel: Panel, xlabel: str = "w₀", ylabel: str = "w₁", title: str = "", equal: bool = True
    ) -> Panel:
        """Draw the axes, shading and contours.

        Parameters
        ----------
        panel : Panel
            Where to draw.
        xlabel, ylabel, title : str
            The axis labels and the title.
        equal : bool
            Use equal scales, without which −∇E does not look perpendicular to the contours.

        Returns
        -------
        Panel
            The axes.
        """
        axes = panel.axes(self.xlim, self.ylim, xlabel, ylabel, title, equal=equal)
        axes.image(self.colours, smooth=True)
        axes.lines(self.contours, (style.GREY, 0.5), 1)
        return axes


def path(axes: Panel, points: ArrayLike, colour: Colour, width: float = 2, dots: bool = True) -> None:
    """Draw a trajectory through weight space, with a large dot at its end.

    Parameters
    ----------
    axes : Panel
        The axes that `Surface.draw` returned.
    points : array-like of shape (step_count, 2)
        The weights at each step.
    colour, width
        The stroke style.
    dots : bool
        Mark each of the first 60 steps.
    """
    points = np.reshape(points, (-1, 2))
    axes.line(downsample_polyline(points, MAX_POINT_COUNT), colour, width)
    if dots:
        axes.points(points[:MAX_DOT_COUNT], colour, 3 + width, width=0.4)
    axes.points(points[-1], colour, 12, width=1.5)
