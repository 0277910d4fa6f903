"""Draw a network's units and connections. Positive weights are orange, negative blue, and large ones thick."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .._network import Network
from .._validation import Array
from . import style
from ._colours import Colour
from ._panel import Panel

KEY = [("positive weight", style.ORANGE, "-"), ("negative weight", style.BLUE, "-")]  # entries for Panel.key
WIDTH_LEVEL_COUNT = 6  # Line widths are quantised, so that a wide network needs few draw calls.
MAX_CONNECTION_COUNT = 400  # between two layers; above it, only the largest weights are drawn
BIAS_ROW_HEIGHT_PX = 34
MIN_LABELLED_RADIUS_PX = 9


class Diagram:
    """The layout of a network, with the inputs on the left. Call `wires`, then `units`, then `label`.

    A unit's index is (layer, j), with the inputs as layer 0. A weight's index is (l, j, i), for
    `net.weights[l][j, i]`.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    net : Network
        The network to draw.
    biases : bool
        Draw a constant input of 1 above every layer but the last, and the biases as connections from it.
    radius : float
        The maximum radius of a unit, in pixels.

    Attributes
    ----------
    centres : list of ndarray of shape (unit_count, 2)
        The positions of each layer's units, in the pixel panel `panel`.
    radii : list of float
        The radius of each layer's units.
    """

    def __init__(self, panel: Panel, net: Network, biases: bool = True, radius: float = 20) -> None:
        self.panel = panel.inset()
        self.net = net
        self.biases = biases
        top = BIAS_ROW_HEIGHT_PX if biases else 0
        height = panel.height - top
        self.radii = [min(radius, 0.42 * height / unit_count) for unit_count in net.sizes]
        layer_xs = np.linspace(radius + 2, panel.width - radius - 2, len(net.sizes))
        self.centres = []
        for x, unit_count in zip(layer_xs, net.sizes):
            spacing = min(height / unit_count, 7 * radius)
            ys = top + height / 2 + (np.arange(unit_count) - (unit_count - 1) / 2) * spacing
            self.centres.append(np.column_stack([np.full(unit_count, x), ys]))
        self._bias_centres = np.column_stack([layer_xs[:-1], np.full(len(layer_xs) - 1, 14)])

    def ends(self, l: int, j: int, i: int) -> Array:
        """Return the endpoints of a connection.

        Parameters
        ----------
        l, j, i : int
            The index of the weight. i = 0 is the bias.

        Returns
        -------
        ndarray of shape (2, 2)
            The source and the destination, in pixels.
        """
        source = self._bias_centres[l] if i == 0 else self.centres[l][i - 1]
        return np.array([source, self.centres[l + 1][j]])

    def wires(
        self, full: float | None = None, chosen: Sequence[tuple[int, int, int]] = (), zeros: bool = True
    ) -> None:
        """Draw the connections.

        Parameters
        ----------
        full : float, optional
            The magnitude that gets the widest line. The default is the largest in each layer.
        chosen : sequence of (l, j, i)
            Weights to highlight.
        zeros : bool
            Draw a weight of exactly 0 as a thin grey line. Otherwise omit it.
        """
        for weight in chosen:
            self.panel.line(self.ends(*weight), (style.CHOSEN, 0.4), 13)
        first_column = 0 if self.biases else 1
        for l, W in enumerate(self.net.weights):
            sources = np.vstack([self._bias_centres[l], self.centres[l]])[first_column:]
            draw_connections(self.panel, W[:, first_column:], sources, self.centres[l + 1], full, zeros)

    def units(
        self,
        labels: Sequence[Sequence[str]] = (),
        values: Sequence[Array | None] = (),
        chosen: Sequence[tuple[int, int]] = (),
        size: float = style.NORMAL,
    ) -> None:
        """Draw the units as circles.

        Parameters
        ----------
        labels : sequence of sequence of str
            `labels[layer][j]` is drawn inside its unit, if the unit is large enough.
        values : sequence of ndarray of shape (unit_count,) or None
            `values[layer][j]` colours its unit, from blue at −1 to orange at +1.
        chosen : sequence of (layer, j)
            Units to highlight.
        size : float
            The font size of the labels.
        """
        for layer, (centres, radius) in enumerate(zip(self.centres, self.radii)):
            self.panel.points(centres, style.WHITE, 2 * radius, edge=style.GREY, width=min(1.5, radius / 4))
            layer_values = values[layer] if layer < len(values) else None
            if layer_values is not None:
                for centre, colour in zip(centres, style.signed(np.ravel(layer_values), 0.55).tolist()):
                    self.panel.points(centre, tuple(colour), 2 * radius - 1.2, edge=None)
            if layer < len(labels) and radius >= MIN_LABELLED_RADIUS_PX:
                for centre, label in zip(centres, labels[layer]):
                    self.panel.text(centre, label, size=size, align="centre")
        for layer, j in chosen:
            diameter = 2 * self.radii[layer] + 2
            self.panel.points(self.centres[layer][j], None, diameter, edge=style.CHOSEN, width=3.5)
        if self.biases:
            self.panel.points(self._bias_centres, style.FAINT, 26, "s", style.GREY, 1)
            for centre in self._bias_centres:
                self.panel.text(centre, "1", align="centre")

    def label(
        self, weight: tuple[int, int, int], text: str, along: float = 0.68, colour: Colour = style.INK
    ) -> None:
        """Draw text on a connection.

        Parameters
        ----------
        weight : (l, j, i)
            The index of the weight.
        text : str
            The label.
        along : float
            The label's position, from 0 at the source to 1 at the destination.
        colour : colour
            The text colour.
        """
        start, end = self.ends(*weight)
        position = start + along * (end - start)
        self.panel.text(position, text, colour, style.SMALL, "centre", background=(style.WHITE, 0.9))

    def on_units(
        self, choose: Callable[[tuple[int, int]], object], hover: bool = True, first: int = 1
    ) -> None:
        """Make the units selectable.

        Parameters
        ----------
        choose : callable
            Called as `choose((layer, j))`.
        hover : bool
            Select on hover if true, and on click otherwise.
        first : int
            The first selectable layer.
        """
        for layer in range(first, len(self.centres)):
            for j, centre in enumerate(self.centres[layer]):
                self._add_target(partial(choose, (layer, j)), hover, [centre, centre], self.radii[layer] + 4)

    def on_wires(self, choose: Callable[[tuple[int, int, int]], object], hover: bool = False) -> None:
        """Make the connections selectable. This suits only small networks.

        Parameters
        ----------
        choose : callable
            Called as `choose((l, j, i))`.
        hover : bool
            Select on hover if true, and on click otherwise.
        """
        for l, W in enumerate(self.net.weights):
            for j, i in np.ndindex(W.shape):
                if i > 0 or self.biases:
                    start, end = self.ends(l, j, i)
                    segment = [start, start + 0.85 * (end - start)]
                    self._add_target(partial(choose, (l, j, i)), hover, segment, 9)

    def _add_target(
        self, callback: Callable[[], object], hover: bool, segment: list[Array], radius: float
    ) -> None:
        callbacks: dict[str, Any] = {"hover" if hover else "click": lambda point: callback()}
        self.panel.handle(segment[0], **callbacks, along=np.array(segment), radius=radius, ring=None)


def draw_connections(
    panel: Panel,
    W: Array,
    sources: Array,
    destinations: Array,
    full: float | None = None,
    zeros: bool = True,
    most: int = MAX_CONNECTION_COUNT,
) -> None:
    """Draw the connections between two layers.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    W : ndarray of shape (destination_count, source_count)
        The weights.
    sources : ndarray of shape (source_count, 2)
    destinations : ndarray of shape (destination_count, 2)
        The positions of the units.
    full, zeros
        As for `Diagram.wires`.
    most : int
        The maximum number of connections. Those of the largest magnitude are kept.
    """
    magnitudes = np.abs(W)
    j, i = np.nonzero((magnitudes > 0) | zeros)
    if len(j) > most:
        largest = np.sort(np.argsort(magnitudes[j, i], kind="stable")[-most:])
        j, i = j[largest], i[largest]
    full_scale = full or magnitudes.max() or 1
    levels = np.sign(W[j, i]) * np.ceil(np.minimum(magnitudes[j, i] / full_scale, 1) * WIDTH_LEVEL_COUNT)
    segments = np.stack([sources[i], destinations[j], np.full((len(i), 2), np.nan)], axis=1)
    min_width = 0.6
    max_width = min(max(26 / max(len(i), 1) ** 0.5, 1.4), 4.5)
    for level in sorted(set(levels.tolist()), key=lambda level: (abs(level), level)):
        strength = abs(level) / WIDTH_LEVEL_COUNT
        colour = style.tint(style.ORANGE if level > 0 else style.BLUE, 0.3 + 0.7 * strength)
        width = min_width + (max_width - min_width) * strength
        panel.line(segments[levels == level], colour if level else style.RULE, width)
