"""Sums of ridge functions in the plane, each the difference of two sigmoids."""

import numpy as np
from numpy.typing import ArrayLike

from ..._network import Network
from ...live import Explorer, Slider, State, Steps
from ...plots import Panel, plane, readouts, style
from ...plots.style import INDIGO, INK, RULE, number

LIMITS = -3.0, 3.0


def build_ridge_network(angles: ArrayLike, heights: ArrayLike, s: float) -> Network:
    """Sum ridges of width 1 and steepness s through the origin, with weight vectors at `angles` radians."""
    W1, output_weights = [], []
    for angle, height in zip(np.ravel(angles), np.ravel(heights)):
        w = s * np.cos(angle), s * np.sin(angle)
        W1 += [[s / 2, *w], [-s / 2, *w]]
        output_weights += [height, -height]
    return Network([W1, [[0, *output_weights]]], "sigmoid", "linear")


class _SurfaceExplorer(Explorer):
    """Base class that draws the output of `net` as a heat map with one contour, and as a surface."""

    height = 440
    narrow_height = 710
    CONTOUR_LEVEL = 0.0
    ORIGIN_Y_PX = 220
    UNIT_HEIGHT_PX = 120  # height on the page of an output of 1
    LEGEND_VALUES: tuple[int, ...] = (0, 1)

    probe = State((1.5, 0.5), restart=False)

    net: Network
    formula: str

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, readouts.describe_network(self.net), "weights set by hand, with no training"
        )
        legend = [
            (f"y = {number(y, 0)}", tuple(style.signed(y, 0.8).tolist()), "■") for y in self.LEGEND_VALUES
        ]
        left, right = page.columns(410, 458, narrow=(1, 1.2))
        left = left.key([*legend, (f"y = {self.CONTOUR_LEVEL:g}", INK, "-")])
        axes = left.axes(LIMITS, LIMITS, "x₁", "x₂", equal=True)
        plane.field(axes, self.net, 0.8)
        resolution = 40 if page.page.is_draft else 160
        axes.lines(plane.trace_contour(self.net, self.CONTOUR_LEVEL, LIMITS, LIMITS, resolution), INK, 2)
        axes.handle(self.probe, move=lambda position: self.set(probe=position.round(1)))
        right = right.heading(f"At the probe, y = {number(self.net([self.probe])[0, 0], 3)}")
        self._draw_surface(right.paragraph(self.formula))

    def _draw_surface(self, panel: Panel) -> None:
        """Draw an oblique projection as opaque strips, from back to front (the painter's algorithm)."""
        x1, x2 = np.meshgrid(np.linspace(*LIMITS, 49), np.linspace(*LIMITS, 25)[::-1])
        y = self.net(np.column_stack([x1.ravel(), x2.ravel()])).reshape(x1.shape)
        scale = 0.7 if panel.is_narrow else 1
        page_x = panel.width / 2 + scale * (54 * x1 + 18 * x2)
        base_y = scale * (self.ORIGIN_Y_PX - 30 * x2)
        # Clockwise from the back left.
        base_corners = np.stack([page_x, base_y], axis=-1)[[0, 0, -1, -1], [0, -1, -1, 0]]
        panel.polygon(base_corners, edge=RULE)
        slices = np.stack([page_x, base_y - scale * self.UNIT_HEIGHT_PX * y], axis=-1)
        for back, front in zip(slices, slices[1:]):
            panel.polygon(np.vstack([back, front[::-1]]), style.tint(INDIGO, 0.07), INDIGO, 0.9)
        panel.text(base_corners[2:].mean(axis=0), "x₁", offset=(-20, 20))
        panel.text(base_corners[1:3].mean(axis=0), "x₂", offset=(16, 12))


class Ridges(_SurfaceExplorer):
    """The mean of ridges that run in several directions. They all cross at the centre, and pile up into a hill.

    Parameters
    ----------
    ridges : int
        Number of ridges, at evenly spaced angles.
    steepness : int
        Norm of each hidden unit's weight vector.
    probe : array_like of shape (2,)
        Input at which the output is shown.
    """

    CONTOUR_LEVEL = 0.75

    ridges = Slider("Ridges", 1, 12, 3)
    steepness = Steps("Steepness s", (5, 6, 8, 10, 15, 20), 10)

    def compute(self) -> None:
        s = self.steepness
        angles = np.pi * np.arange(self.ridges) / self.ridges
        self.net = build_ridge_network(angles, np.full(self.ridges, 1 / self.ridges), s)
        self.formula = (
            f"y is the mean of σ({s}(p + ½)) − σ({s}(p − ½)),\n"
            f"where p = x₁ cos θ + x₂ sin θ, and θ = {self._format_angles()}"
        )

    def _format_angles(self) -> str:
        labels = [f"{180 * j / self.ridges:.0f}°" for j in range(self.ridges)]
        if len(labels) > 3:
            labels = [*labels[:2], "…", labels[-1]]
        return ", ".join(labels)


class Quadrants(_SurfaceExplorer):
    """One ridge less another, at right angles. The output is positive in exactly two opposite quadrants.

    Parameters
    ----------
    steepness : int
        Norm of each hidden unit's weight vector.
    probe : array_like of shape (2,)
        Input at which the output is shown.
    """

    ORIGIN_Y_PX = 172
    UNIT_HEIGHT_PX = 70
    LEGEND_VALUES = (-1, 0, 1)

    steepness = Steps("Steepness s", (2, 3, 4, 6, 8, 12, 16), 4)

    def compute(self) -> None:
        s = self.steepness
        self.net = build_ridge_network((0.75 * np.pi, 0.25 * np.pi), (1, -1), s)
        self.formula = f"y = B((x₁ − x₂)/√2) − B((x₁ + x₂)/√2),\nwhere B(p) = σ({s}(p + ½)) − σ({s}(p − ½))"
