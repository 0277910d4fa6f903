"""A trained network's output against the exact posterior, with a control for each condition of the proof."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from contourpy import contour_generator

from ..._classifier import one_hot
from ..._network import Network
from ..._training import train
from ..._validation import Array
from ...bayes import ErrorDecomposition, decompose
from ...data import Mixture, islands
from ...live import Choice, Explorer, Seed, Steps
from ...optimizers import LBFGS
from ...plots import Panel, plane, readouts, style
from ...plots.style import BLUE, GREY, INK, ORANGE, RED, SMALL, number
from ._common import (
    CLASS_LEGEND,
    IRREDUCIBLE_COLOUR,
    LOW_DENSITY_FRACTION,
    OUTPUT_COLOUR,
    REMOVABLE_COLOUR,
    UNIT_TICKS,
    PosteriorGrid,
    create_line_mixture,
    draw_rug,
    fill_between,
    find_out_of_range_segments,
)

OUTPUT_OPTIONS = {  # the output activation and the loss
    "linear, squared error": ("linear", "squared"),
    "softmax, cross-entropy": ("softmax", "cross_entropy"),
}
EXAMPLE_COUNTS = (30, 100, 300, 1000, 3000, 10_000)
UNIT_COUNTS = (0, 1, 2, 3, 4, 8, 16, 32)
EPOCH_COUNTS = (1, 3, 10, 30, 100, 300)
PLANE_LIMIT = 4.5
CONTOUR_LEVELS = (0.2, 0.5, 0.8)


class _PosteriorFit(Explorer):
    """Trains a network on a sample of `mixture`."""

    height = 460
    mixture: Mixture

    examples = Steps("Examples", EXAMPLE_COUNTS, 10_000)
    units = Steps("Hidden units", UNIT_COUNTS, 8)
    epochs = Steps("Epochs", EPOCH_COUNTS, 300)
    outputs = Choice("Outputs", OUTPUT_OPTIONS)
    seed = Seed()

    def compute(self) -> Iterator[float]:
        output_activation, loss = OUTPUT_OPTIONS[self.outputs]
        is_linear = output_activation == "linear"
        self.data = self.mixture.sample(self.examples, self.seed)
        X, t = self.data.X, self.data.labels
        hidden_sizes = [self.units] if self.units else []
        sizes = [X.shape[1], *hidden_sizes, 1 if is_linear else 2]
        weight_scales = [1.2, 0.1] if self.units else [0.1]
        self.network = Network.random(sizes, "tanh", output_activation, weight_scales, self.seed)
        self.training_decomposition: ErrorDecomposition | None = None
        self.epoch = 0
        self.stop_reason = ""
        yield 0.0
        posterior = self.mixture.posterior(X)[:, 1]
        T = t if is_linear else one_hot(t, [0, 1])
        for step in train(self.network, X, T, loss, LBFGS(), epochs=self.epochs, dtype=np.float32):
            self.epoch = step.epochs
            self.stop_reason = step.stopped
            if step.stopped or step.epochs % 10 == 1:
                self.training_decomposition = decompose(self._compute_output(X), t, posterior)
            yield step.epochs / self.epochs

    def _compute_output(self, X: Array) -> Array:
        """Return the output for class 1."""
        return self.network.forward(X).outputs[:, -1]

    def _draw_footer(self, page: Panel) -> Panel:
        progress = f"L-BFGS, epoch {self.epoch}"
        if self.stop_reason == "diverged":
            progress += ", where it diverged"
        loss_name = self.outputs.split(", ")[1]
        return readouts.footer(page, readouts.describe_network(self.network), loss_name, "no decay", progress)

    def _draw_statistics(self, panel: Panel, grid: PosteriorGrid, y: Array) -> None:
        expected = grid.decompose_expected_error(y)
        panel = panel.heading("Mean loss ½(y − t)²")
        bar = panel.inset(bottom=panel.height - 20).scaled((0, max(0.15, expected.total)), (0, 1))
        bar.fill(style.FAINT)
        bar.rectangle((0, 0), (expected.irreducible, 1), IRREDUCIBLE_COLOUR)
        bar.rectangle((expected.irreducible, 0), (expected.total, 1), REMOVABLE_COLOUR)
        rows = [["", "expected", "training"]]
        for term in ("irreducible", "removable", "cross", "total"):
            training_text = "…"
            if self.training_decomposition is not None:
                training_text = _format_compact(getattr(self.training_decomposition, term), 4)
            rows.append([term, _format_compact(getattr(expected, term), 4), training_text])
        column_edges = [82, panel.width - 80, panel.width - 2]
        panel = readouts.table(
            panel.inset(top=26),
            rows,
            [GREY, REMOVABLE_COLOUR, GREY, INK],
            20 if panel.is_narrow else 28,
            column_edges,
        )

        mean_deviation, low_density_deviation = grid.compute_mean_deviations(y)
        out_of_range_mass = float(grid.mass @ ((y < 0) | (y > 1)))
        sections = {
            "Mean gap |y − P(1 | x)|": [
                ("on new examples", _format_compact(mean_deviation, 3)),
                ("far from the data", _format_compact(low_density_deviation, 3)),
            ],
            "Outside [0, 1]": [
                ("new examples", f"{out_of_range_mass:.0%}"),
                ("y runs from", f"{_format_compact(y.min(), 3)} to {_format_compact(y.max(), 3)}"),
            ],
        }
        for heading, lines in sections.items():
            panel = panel.inset(top=0 if panel.is_narrow else 18).heading(heading)
            for index, (name, value) in enumerate(lines):
                panel.text((0, 10 + 24 * index), name)
                panel.text((panel.width - 2, 10 + 24 * index), value, align="right", bold=True)
            panel = panel.inset(top=50)


class OnALine(_PosteriorFit):
    """A trained network's output laid over the exact posterior, which it follows closely where there are examples
    and not beyond them. Its loss is split into the part that training can remove and the part that it cannot.

    Parameters
    ----------
    examples, units, epochs : int
        The numbers of training examples, hidden units and L-BFGS epochs.
    outputs : {"linear, squared error", "softmax, cross-entropy"}
        The output activation and the loss.
    seed : int
    """

    narrow_height = 800
    mixture = create_line_mixture()

    @cached_property
    def _grid(self) -> PosteriorGrid:
        return PosteriorGrid(self.mixture, 5.5, 221)

    def draw(self, page: Panel) -> None:
        left, right = self._draw_footer(page).columns(5, 2, gap=14, narrow=(43, 31))
        legend = [
            *CLASS_LEGEND,
            ("output y", OUTPUT_COLOUR, "-"),
            ("exact P(1 | x)", INK, "--"),
            ("gap", (REMOVABLE_COLOUR, 0.3), "■"),
            ("y outside [0, 1]", RED, "-"),
        ]
        top, bottom = left.key(legend).rows(3 if page.is_narrow else 4, 2, gap=2)
        y = self._compute_output(self._grid.X)
        self._draw_output(top, y)
        self._draw_error_density(bottom, y)
        self._draw_statistics(right, self._grid, y)

    def _draw_output(self, panel: Panel, y: Array) -> None:
        x, m = self._grid.ticks, self._grid.posterior
        xlim = x[0], x[-1]
        chart = panel.axes(xlim, (-0.45, 1.45), ylabel="output for class 1", xticks={}, yticks=UNIT_TICKS)
        data_limits = x[~self._grid.is_low_density][[0, -1]]
        for axis_limit, data_limit in zip(xlim, data_limits):
            chart.rectangle((axis_limit, -1), (data_limit, 2), (GREY, 0.1))
            for height, text in ((-0.2, "far from"), (-0.35, "the data")):
                chart.text(((axis_limit + data_limit) / 2, height), text, GREY, SMALL, "centre")
        fill_between(chart, x, y.clip(-1, 2), m, (REMOVABLE_COLOUR, 0.3))
        draw_rug(chart, self.data.X[:, 0], self.data.labels)
        chart.curve(x, y, OUTPUT_COLOUR, 4)
        chart.lines(find_out_of_range_segments(x, y), RED, 4.5)
        chart.curve(x, m, INK, 2, dashed=True)

    def _draw_error_density(self, panel: Panel, y: Array) -> None:
        x, m, density = self._grid.ticks, self._grid.posterior, self._grid.density
        legend = [
            ("irreducible × p(x)", IRREDUCIBLE_COLOUR, "■"),
            ("removable × p(x)", REMOVABLE_COLOUR, "■"),
            ("p(x), rescaled", GREY, "-"),
        ]
        indent = 0 if panel.is_narrow else 62
        panel = panel.inset(left=indent).key(legend).inset(left=-indent)
        chart = panel.axes((x[0], x[-1]), (0, 0.06), "input x", "loss", yticks={0: "0", 0.05: "0.05"})
        irreducible = density * m * (1 - m) / 2
        removable = density * (y - m) ** 2 / 2
        fill_between(chart, x, irreducible, 0, (IRREDUCIBLE_COLOUR, 1))
        fill_between(chart, x, irreducible + removable, irreducible, (REMOVABLE_COLOUR, 1))
        chart.curve(x, 0.055 * density / density.max(), GREY, 1.2)


class InThePlane(_PosteriorFit):
    """The contours of a trained network's output laid over those of the exact posterior, beside a map of the gap
    between them. The gap is small among the examples, and large far from them.

    Parameters
    ----------
    examples, units, epochs : int
        The numbers of training examples, hidden units and L-BFGS epochs.
    outputs : {"linear, squared error", "softmax, cross-entropy"}
        The output activation and the loss.
    seed : int
    """

    height = 420
    narrow_height = 1060
    mixture = islands()

    units = Steps("Hidden units", UNIT_COUNTS, 16)

    @cached_property
    def _grid(self) -> PosteriorGrid:
        return PosteriorGrid(self.mixture, PLANE_LIMIT, 41)

    @cached_property
    def _fine_grid(self) -> PosteriorGrid:
        return PosteriorGrid(self.mixture, PLANE_LIMIT, 161)

    @cached_property
    def _exact_contours(self) -> tuple[list[Array], list[Array]]:
        """The contours of the posterior, and the boundary of the low-density region."""
        grid = PosteriorGrid(self.mixture, PLANE_LIMIT, 71)
        density_threshold = LOW_DENSITY_FRACTION * grid.density.max()
        return (
            _trace_contours(grid, grid.posterior, CONTOUR_LEVELS),
            _trace_contours(grid, grid.density, (density_threshold,)),
        )

    def draw(self, page: Panel) -> None:
        maps, right = self._draw_footer(page).columns(5, 2, gap=14, narrow=(69, 31))
        left, middle = maps.columns(1, 1, gap=4, narrow=(1, 1))
        grid = self._grid if page.page.is_draft else self._fine_grid
        y = self._compute_output(grid.X)
        posterior_contours, data_boundary = self._exact_contours

        colours = style.signed(2 * y - 1, 0.4)
        colours[y < 0] = style.tint(BLUE, 0.7)
        colours[y > 1] = style.tint(ORANGE, 0.85)
        axes, below = _draw_map(left, "Output over posterior", grid, colours)
        axes.lines(_trace_contours(grid, y, CONTOUR_LEVELS), OUTPUT_COLOUR, 2.8)
        axes.lines(posterior_contours, INK, 1.3, dashed=True)
        shades = [("y < 0", BLUE, 0.7), ("0", BLUE, 0.4), ("1", ORANGE, 0.4), ("y > 1", ORANGE, 0.85)]
        below = below.key([(label, style.tint(colour, strength), "■") for label, colour, strength in shades])
        below.key(
            [("output y = 0.2, 0.5, 0.8", OUTPUT_COLOUR, "-"), ("exact P(1 | x), the same", INK, "--")], SMALL
        )

        # Interpolate from white at a deviation of 0 to the full colour at 0.5.
        intensity = np.minimum(2 * np.abs(y - grid.posterior), 1)[:, None]
        colours = 1 + intensity * (np.array(style.tint(REMOVABLE_COLOUR, 0.8)) - 1)
        axes, below = _draw_map(middle, "Gap |y − P(1 | x)|", grid, colours)
        axes.lines(data_boundary, INK, 1.3)
        plane.targets(axes, self.data.X[:150], self.data.labels[:150], size=5.5)
        strengths = [("0", 0), ("0.25", 0.4), ("0.5 or more", 0.8)]
        below = below.key(
            [(label, style.tint(REMOVABLE_COLOUR, strength), "■") for label, strength in strengths]
        )
        below.key([*CLASS_LEGEND, ("(at most 150)", None, "o"), ("beyond is far from the data", INK, "-")])
        self._draw_statistics(right, grid, y)


def _draw_map(panel: Panel, title: str, grid: PosteriorGrid, colours: Array) -> tuple[Panel, Panel]:
    """Draw one RGB colour for each grid point. Return the axes, and the panel below for a legend."""
    limits = (-PLANE_LIMIT, PLANE_LIMIT)
    ticks = {-3: "−3", 0: "0", 3: "3"}
    axes = panel.inset(left=-14, bottom=62).axes(
        limits, limits, "x₁", "x₂", title, equal=True, xticks=ticks, yticks=ticks
    )
    axes.image(colours.reshape(len(grid.ticks), len(grid.ticks), 3), smooth=True)
    return axes, panel.inset(left=16, top=panel.height - 64)


def _trace_contours(grid: PosteriorGrid, values: Array, levels: tuple[float, ...]) -> list[Array]:
    generator = contour_generator(grid.ticks, grid.ticks, values.reshape(len(grid.ticks), -1))
    return [np.asarray(line) for level in levels for line in generator.lines(level)]


def _format_compact(value: float, digits: int) -> str:
    """Omit the decimals of a large value, so that it fits its column."""
    return number(value, digits if abs(value) < 10 else 0)
