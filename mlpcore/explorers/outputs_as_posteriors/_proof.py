"""An explorer for each step of the proof that the optimal output is the posterior."""

from collections.abc import Iterator

import numpy as np

from ..._losses import sigmoid_cross_entropy
from ..._validation import Array
from ...activations import sigmoid
from ...bayes import decompose
from ...live import Explorer, Seed, Slider, State, Steps, Toggle
from ...plots import Panel, readouts, style
from ...plots.style import CHOSEN, GREY, INK, LARGE, RULE, SMALL, WHITE, number
from ._common import (
    CLASS_LEGEND,
    IRREDUCIBLE_COLOUR,
    OUTPUT_COLOUR,
    REMOVABLE_COLOUR,
    UNIT_TICKS,
    PosteriorGrid,
    create_line_mixture,
    draw_rug,
    fill_between,
)

EXAMPLE_COUNTS = (10, 30, 100, 300, 1000, 3000, 10_000)
SAMPLE_COUNT = 8
STRIP_EDGES = np.linspace(-3, 3, 25)
ERROR_TERMS = (  # the field of ErrorDecomposition, its formula, and the operator before it
    ("total", "loss  ½(y − t)²", ""),
    ("removable", "½(y − m)²", "="),
    ("cross", "(y − m)(m − t)", "+"),
    ("irreducible", "½(m − t)²", "+"),
)


class Limit(Explorer):
    """The loss of one fixed network as examples are added. The sum grows without limit, while the means of
    eight different samples close in on one number, the expected loss.

    Parameters
    ----------
    examples : int
        The size N of each sample.
    seed : int
    """

    height = 360
    narrow_height = 520

    examples = Steps("Examples N", EXAMPLE_COUNTS, 1000)
    seed = Seed()

    def compute(self) -> Iterator[None]:
        mixture = create_line_mixture()
        grid = PosteriorGrid(mixture, 6, 121)
        self.expected_error = grid.decompose_expected_error(sigmoid(grid.ticks)).total
        self.example_counts = np.unique(np.geomspace(1, self.examples, 70).round().astype(int))
        self.cumulative_errors: list[Array] = []
        for index in range(SAMPLE_COUNT):
            data = mixture.sample(EXAMPLE_COUNTS[-1], SAMPLE_COUNT * self.seed + index)
            errors = (sigmoid(data.X[:, 0]) - data.labels) ** 2 / 2
            self.cumulative_errors.append(errors.cumsum()[self.example_counts - 1])
            yield

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "one sigmoid unit, y = σ(x)", "squared error", "nothing is trained here")
        legend = [
            ("one sample, as it grows", OUTPUT_COLOUR, "-"),
            (f"expected loss, {self.expected_error:.4f}", INK, "--"),
        ]
        left, right = page.inset(right=4).key(legend).columns(1, 1, narrow=(1, 1))

        sums = np.array(self.cumulative_errors)
        title = f"Sum E: from {sums[:, -1].min():,.1f} to {sums[:, -1].max():,.1f}"
        chart = left.axes((0, self.examples), (0, 0.15 * self.examples + 1), "examples N", "", title)
        self._draw_samples(chart, sums)

        means = sums / self.example_counts
        title = f"Mean E/N: {means[:, -1].min():.4f} to {means[:, -1].max():.4f}"
        ticks = {10**exponent: f"{10**exponent:,}" for exponent in range(5)}
        chart = right.inset(right=14).axes(
            (1, EXAMPLE_COUNTS[-1]), (0, 0.3), "examples N (log scale)", "", title, xlog=True, xticks=ticks
        )
        self._draw_samples(chart, means)
        chart.curve(chart.xlim, self.expected_error, INK, 2, dashed=True)

    def _draw_samples(self, chart: Panel, errors: Array) -> None:
        chart.lines([np.column_stack([self.example_counts, E]) for E in errors], (OUTPUT_COLOUR, 0.75), 1.6)


class _BernoulliTarget(Explorer):
    """A target that is 1 with probability m and otherwise 0, and an output y for it."""

    output = Slider("Output y", 0.02, 0.98, 0.4, 0.01)
    chance = Slider("Probability that t = 1", 0.05, 0.95, 0.7, 0.01)

    def _drag_output(self, position: Array) -> None:
        self.output = position[0].round(2)

    def _drag_probability(self, position: Array) -> None:
        self.chance = position[0].round(2)


class CrossTerm(_BernoulliTarget):
    """The squared error at one input, split into three terms. Each term has a bar for each target, as wide as
    that target is likely. The cross term's two bars have equal areas and opposite signs.

    Parameters
    ----------
    output : float
        The output y.
    chance : float
        The probability m that the target is 1.
    """

    height = 450
    narrow_height = 600

    def draw(self, page: Panel) -> None:
        y, m = self.output, self.chance
        page = readouts.footer(
            page,
            "a bar's height is the term, and its width the probability of that target",
            "so area is expectation",
        )
        if page.is_narrow:
            top, *rows = page.rows(1, 2, 2, gap=14)
            panels = [panel for row in rows for panel in row.inset(left=26).columns(1, 1, gap=32)]
        else:
            top, bottom = page.rows(1, 2.7)
            panels = bottom.columns(1, 1, 1, 1, gap=36)
        self._draw_number_line(top)
        decompositions = [decompose([y], [t], [m]) for t in (0, 1)]
        values = [0, *decompositions[0], *decompositions[1]]
        margin = 0.14 * np.ptp(values)
        ylim = min(values) - margin, max(values) + margin
        for panel, (term, formula, operator) in zip(panels, ERROR_TERMS):
            centre = panel.width / 2
            panel.text((centre, 10), formula, size=LARGE, align="centre", bold=True)
            heights = [getattr(decomposition, term) for decomposition in decompositions]
            self._draw_bars(panel.inset(top=26, bottom=50).scaled((0, 1), ylim), heights)
            areas = (1 - m) * heights[0], m * heights[1]
            area_sum = f"{number(areas[0], 4)} {'−' if areas[1] < 0 else '+'} {number(abs(areas[1]), 4)}"
            area_label = area_sum if page.is_narrow else f"areas {area_sum}"
            panel.text(
                (centre, panel.height - 37),
                area_label,
                GREY,
                SMALL,
                "centre",
            )
            colour = REMOVABLE_COLOUR if term == "removable" else INK
            panel.text((centre, panel.height - 14), number(sum(areas), 4), colour, LARGE, "centre", bold=True)
            for operator_y in (10, panel.height - 14):
                panel.text((-18, operator_y), operator, size=LARGE, align="centre", bold=True)

    def _draw_bars(self, chart: Panel, heights: list[float]) -> None:
        """Draw a bar for each target, with the target's probability as its width."""
        chart.fill((style.FAINT, 0.6))
        edges = (0, 1 - self.chance, 1)
        for t, height in enumerate(heights):
            left, right = edges[t], edges[t + 1]
            chart.rectangle((left, 0), (right, height), style.tint(style.colour(t), 0.75), WHITE)
            label_x = float(np.clip((left + right) / 2, 0.14, 0.86))
            offset = (0, -10 if height >= 0 else 11)
            chart.text((label_x, height), number(height, 3), size=SMALL, align="centre", offset=offset)
        chart.curve((0, 1), 0, INK, 1.2)

    def _draw_number_line(self, panel: Panel) -> None:
        y, m = self.output, self.chance
        chart = panel.inset(50, 0, 50).scaled((-0.06, 1.06), (-1.3, 1.3))
        chart.curve((0, 1), 0, RULE, 2)
        for t, probability, align in ((0, 1 - m, "left"), (1, m, "right")):
            chart.points((t, 0), style.colour(t), 8 + 22 * probability**0.5, style.marker(t))
            label = f"P(t = {t}) = {probability:.2f}"
            panel.text((t * panel.width, panel.height - 8), label, style.colour(t), align=align, bold=True)
        chart.arrow((m, 0), (y, 0), REMOVABLE_COLOUR, 4)
        chart.points((m, 0), INK, 11, "D")
        chart.points((y, 0), OUTPUT_COLOUR, 12)
        chart.handle((m, 0), move=self._drag_probability)
        chart.handle((y, 0), move=self._drag_output, ring=OUTPUT_COLOUR)
        chart.text((y, 0.6), f"output y = {y:.2f}", OUTPUT_COLOUR, align="centre", bold=True)
        chart.text((m, -0.55), f"mean m = {m:.2f}", align="centre", bold=True)


def compute_expected_losses(y: Array, m: float) -> dict[str, Array]:
    """Return three losses of each output y, averaged over a target that is 1 with probability m."""
    z = np.log(y / (1 - y))
    # Cross-entropy is linear in t, so its expectation over t is its value at t = m.
    cross_entropies = [sigmoid_cross_entropy(logit, output, np.array(m))[0] for logit, output in zip(z, y)]
    return {
        "Squared error": (1 - m) * y**2 / 2 + m * (y - 1) ** 2 / 2,
        "Cross-entropy": np.array(cross_entropies),
        "Absolute error": (1 - m) * y + m * (1 - y),
    }


class LowestPoint(_BernoulliTarget):
    """The expected loss at one input against the output y, in two parts: the irreducible error, which no output
    can lower, and the rest. The lowest point is where y is the mean of the target, except for absolute error.

    Parameters
    ----------
    output : float
        The output y.
    chance : float
        The probability m that the target is 1.
    compare : bool
        Whether to plot cross-entropy and absolute error beside squared error.
    """

    height = 380
    narrow_height = 600

    compare = Toggle("Compare other losses", False)

    def draw(self, page: Panel) -> None:
        y, m = self.output, self.chance
        page = readouts.footer(page, f"at this input P(t = 1) = {m:.2f}", "nothing is trained here")
        legend = [
            ("removable", (REMOVABLE_COLOUR, 0.3), "■"),
            ("irreducible", (IRREDUCIBLE_COLOUR, 0.6), "■"),
            ("the output y: drag it", OUTPUT_COLOUR, "o"),
            ("the mean m", INK, "--"),
        ]
        page = page.key(legend)
        outputs = np.sort([1e-6, *np.linspace(0.01, 0.99, 35), 1 - 1e-6, m, y])
        losses = compute_expected_losses(outputs, m)
        if self.compare:
            for panel, (name, E), max_loss in zip(
                page.columns(1, 1, 1, narrow=(1, 1, 1)), losses.items(), (0.5, 2, 1)
            ):
                total, irreducible = self._draw_loss(panel.inset(bottom=24), name, outputs, E, max_loss)
                equation = f"{total - irreducible:.3f} + {irreducible:.3f} = {total:.3f}"
                panel.text((panel.width / 2 + 14, panel.height - 10), equation, align="centre", bold=True)
            return
        left, right = page.columns(5, 3, gap=30, narrow=(3, 2))
        total, irreducible = self._draw_loss(left, "Squared error", outputs, losses["Squared error"], 0.5)
        rows = [
            ("removable", total - irreducible, REMOVABLE_COLOUR),
            ("irreducible", irreducible, GREY),
            ("total", total, INK),
        ]
        right = readouts.bars(right.heading(f"Expected loss at y = {y:.2f}"), rows, 0.48, "{:.4f}")
        formulas = (
            (f"removable\n= ½(y − m)²\n= ½({y:.2f} − {m:.2f})²", REMOVABLE_COLOUR),
            (f"irreducible\n= ½ m(1 − m)\n= ½ × {m:.2f} × {1 - m:.2f}", GREY),
        )
        right = right.inset(top=14)
        for panel, (formula, colour) in zip(
            right.columns(1, 1) if page.is_narrow else right.rows(1, 1), formulas
        ):
            panel.paragraph(formula, colour, LARGE)

    def _draw_loss(
        self, panel: Panel, name: str, outputs: Array, E: Array, max_loss: float
    ) -> tuple[float, float]:
        """Plot E against `outputs`. Return the expected loss at the current output, and its minimum."""
        y = self.output
        total = float(np.interp(y, outputs, E))
        irreducible = float(E.min())
        minimum_text = "flat" if np.ptp(E) < 1e-9 else f"least at {outputs[E.argmin()]:.2f}"
        chart = panel.axes(
            (0, 1), (0, max_loss), "output y", "", f"{name}: {minimum_text}", xticks=UNIT_TICKS
        )
        chart.rectangle((0, 0), (1, irreducible), (IRREDUCIBLE_COLOUR, 0.6))
        fill_between(chart, outputs, E, irreducible, (REMOVABLE_COLOUR, 0.3))
        chart.curve(outputs, E, INK, 2.5)
        chart.curve(self.chance, chart.ylim, INK, 1.5, dashed=True)
        chart.curve(y, (0, irreducible), GREY, 6)
        chart.curve(y, (irreducible, total), REMOVABLE_COLOUR, 6)
        marker_position = (y, min(total, max_loss))
        chart.points(marker_position, OUTPUT_COLOUR, 12)
        chart.handle(marker_position, move=self._drag_output, ring=OUTPUT_COLOUR)
        chart.area(move=self._drag_output)
        return total, irreducible


class Strips(Explorer):
    """Examples with targets 0 and 1, cut into strips by their input. The mean target in each strip lies close
    to the posterior that Bayes' rule gives.

    Parameters
    ----------
    examples : int
        The number of examples.
    seed : int
    strip : int
        The index of the selected strip, from 0 to 23.
    """

    height = 380
    narrow_height = 420

    examples = Steps("Examples", EXAMPLE_COUNTS[1:], 1000)
    seed = Seed()
    strip = State(14, restart=False)

    def compute(self) -> None:
        mixture = create_line_mixture()
        self._grid = PosteriorGrid(mixture, 3, 121)
        self.data = mixture.sample(self.examples, self.seed)
        x = self.data.X[:, 0]
        self.example_counts, _ = np.histogram(x, STRIP_EDGES)
        self.positive_counts, _ = np.histogram(x[self.data.labels == 1], STRIP_EDGES)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "no network here, only counting", "at most 200 examples are drawn")
        page = page.key(
            [
                *CLASS_LEGEND,
                ("mean target in a strip", OUTPUT_COLOUR, "-"),
                ("P(1 | x), by Bayes' rule", INK, "--"),
            ]
        )
        index = int(np.clip(self.strip, 0, len(self.example_counts) - 1))
        count, positive_count = int(self.example_counts[index]), int(self.positive_counts[index])
        left, right = STRIP_EDGES[index : index + 2]
        mean_text = "no examples"
        if count:
            mean = positive_count / count
            mean_text = f"({positive_count} × 1 + {count - positive_count} × 0) / {count} = {mean:.2f}"
        posterior = np.interp((left + right) / 2, self._grid.ticks, self._grid.posterior)
        page = page.heading(f"Strip: {mean_text}").paragraph(f"At its centre, P(1 | x) = {posterior:.2f}")
        chart = page.axes((-3, 3), (-0.08, 1.08), "input x", "target t", yticks=UNIT_TICKS)
        chart.rectangle((left, -1), (right, 2), (CHOSEN, 0.16))
        draw_rug(chart, self.data.X[:, 0], self.data.labels)
        segments = []
        for j in np.flatnonzero(self.example_counts):
            mean = self.positive_counts[j] / self.example_counts[j]
            segments.append([(STRIP_EDGES[j], mean), (STRIP_EDGES[j + 1], mean)])
        chart.lines(segments, OUTPUT_COLOUR, 5)
        chart.curve(self._grid.ticks, self._grid.posterior, INK, 2, dashed=True)
        chart.area(move=self._select_strip)

    def _select_strip(self, position: Array) -> None:
        self.strip = int(STRIP_EDGES[1:-1].searchsorted(position[0]))
