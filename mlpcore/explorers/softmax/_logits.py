"""The softmax outputs of one example's three logits, and their derivatives."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..._losses import softmax_cross_entropy
from ..._validation import Array
from ...activations import backpropagate_softmax, softmax
from ...live import Choice, Explorer, Slider, State
from ...plots import Panel, measure_text, readouts, style
from ...plots.style import CHOSEN, GREY, INK, LARGE, NORMAL, RED, RULE, SMALL, WHITE, number

MAX_ABSOLUTE_LOGIT = 3
MAX_DERIVATIVE = 0.25  # the largest magnitude of an entry of the softmax Jacobian
MAX_TINT = 0.55  # colour strength of an entry of that magnitude
SUBSCRIPTS = "₁₂₃"
OUTPUT_TICKS = {0: "0", 0.5: "0.5", 1: "1"}
TARGETS = {"one-hot": (1.0, 0.0, 0.0), "soft": (0.7, 0.2, 0.1), "summing to 2": (1.0, 1.0, 0.0)}

# Layout of the chain-rule derivation, in pixels.
SYMBOLIC_Y, NUMERIC_Y, EXPANDED_Y, CANCELLED_Y, COLLECTED_Y = 20, 50, 88, 127, 162
EQUALS_X, TERMS_X = 92, 112
NARROW_TERM_HEIGHT = 88


def format_decimal(value: float) -> str:
    """Format with three decimal places, or four if 0 < |value| < 0.01."""
    return number(value, 4 if 0 < abs(value) < 0.01 else 3)


def draw_bar_chart(
    panel: Panel,
    title: str,
    symbol: str,
    values: Array,
    ylim: tuple[float, float],
    digits: int,
    yticks: dict[float, str] | None = None,
) -> Panel:
    """Draw one bar per class, labelled with the subscripted `symbol` and its value, and return the axes."""
    xticks = {k: symbol + subscript for k, subscript in enumerate(SUBSCRIPTS)}
    if panel.is_narrow:  # A heading has more room than a title, which starts above the plot area.
        panel, title = panel.heading(title).inset(top=-5), ""
    chart = panel.inset(bottom=20).axes((-0.5, 2.5), ylim, title=title, xticks=xticks, yticks=yticks)
    size = SMALL if panel.is_narrow else NORMAL
    for k, value in enumerate(values):
        chart.rectangle((k - 0.3, 0), (k + 0.3, value), style.colour(k))
        chart.text((k, ylim[0]), number(value, digits), size=size, align="centre", offset=(0, 32))
    chart.curve(chart.xlim, 0, GREY, 1)
    return chart


def draw_text_spans(
    panel: Panel, x: float, y: float, spans: Sequence[tuple[str, str]], size: float = NORMAL
) -> None:
    """Draw (text, colour) spans on one line, starting at (x, y)."""
    for text, colour in spans:
        x += panel.text((x, y), text, colour, size)


def draw_cancellation(panel: Panel, y: float, numerator: str, factor: str, suffix: str) -> None:
    """Draw (numerator / factor) × factor × suffix, centred, with both occurrences of `factor` struck out."""
    factor_width = measure_text(factor, NORMAL)
    operator_width = measure_text(" × ", NORMAL)
    suffix_width = measure_text(f" {suffix}", NORMAL)
    x = (panel.width - 2 * factor_width - operator_width - suffix_width) / 2
    panel.text((x + factor_width / 2, y - 11), numerator, align="centre")
    panel.line([(x, y), (x + factor_width, y)], INK, 1)
    panel.text((x, y + 11), factor, GREY)
    draw_text_spans(panel, x + factor_width, y, [(" × ", INK), (factor, GREY), (f" {suffix}", INK)])
    factor_positions = (x, y + 11), (x + factor_width + operator_width, y)
    strikethroughs = [
        [(left - 1, middle + 6), (left + factor_width + 1, middle - 6)] for left, middle in factor_positions
    ]
    panel.lines(strikethroughs, (RED, 0.85), 1.5)


class _LogitExplorer(Explorer):
    """Base class for explorers with three draggable logits."""

    z = State((1.0, 0.5, -1.0))

    def _draw_logits(self, panel: Panel, shift: float = 0, max_shift: float = 0) -> None:
        z = np.add(self.z, shift)
        limit = MAX_ABSOLUTE_LOGIT + max_shift + 0.7
        ticks = {float(tick): number(tick, 0) for tick in range(-4, 5, 2) if abs(tick) < limit}
        chart = draw_bar_chart(panel, "Logits: drag them", "z", z, (-limit, limit), 1, ticks)
        for k in range(3):
            chart.handle((k, z[k]), move=partial(self._move_logit, k, shift))

    def _move_logit(self, k: int, shift: float, position: Array) -> None:
        z = list(self.z)
        z[k] = round(float(np.clip(position[1] - shift, -MAX_ABSOLUTE_LOGIT, MAX_ABSOLUTE_LOGIT)), 1)
        self.set(z=z)


class Shares(_LogitExplorer):
    """Softmax in two steps: three logits, their exponentials, and each exponential's share of the total.

    Parameters
    ----------
    z : array_like of shape (3,)
        Logits.
    shift : float
        Constant added to every logit.
    """

    height = 340
    narrow_height = 560
    shift = Slider("Add to every logit", -2.0, 2.0, 0.0, 0.1)

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, "softmax outputs", "the middle scale stretches when a bar outgrows it")
        left, middle, right = page.columns(1, 1, 1, narrow=(4, 3, 3))
        z = np.add(self.z, self.shift)
        exponentials = np.exp(z)
        y = softmax(z)
        self._draw_logits(left, self.shift, max_shift=2)
        ylim = 0, max(8, 1.05 * exponentials.max())
        draw_bar_chart(
            middle, f"Exponentials: total {exponentials.sum():.3f}", "exp z", exponentials, ylim, 3
        )
        draw_bar_chart(right, f"Outputs: total {y.sum():.3f}", "y", y, (0, 1.05), 3, OUTPUT_TICKS)


class Jacobian(_LogitExplorer):
    """Three logits, their softmax outputs with the targets, and the Jacobian as a coloured matrix. Below, the
    chain rule's sum for one logit is written out in numbers: each output cancels, and y − t is left.

    Parameters
    ----------
    z : array_like of shape (3,)
        Logits.
    targets : {"one-hot", "soft", "summing to 2"}
        Kind of target vector.
    true_class : int
        Class with the largest target, from 1 to 3.
    k : int
        Logit whose derivative is shown, from 1 to 3.
    """

    height = 470
    narrow_height = 810
    targets = Choice("Targets", TARGETS, "soft")
    true_class = Slider("True class", 1, 3, 2)
    k = State(2)

    def draw(self, page: Panel) -> None:
        z = np.array(self.z)
        t = np.roll(TARGETS[self.targets], self.true_class - 1)
        y = softmax(z)
        J = backpropagate_softmax(y, np.eye(3))
        loss, (delta,) = softmax_cross_entropy(z[None], y[None], t[None])
        page = readouts.footer(page, "softmax outputs", "cross-entropy E = −Σ t ln y", "one example")
        if page.is_narrow:
            upper, right, lower = page.rows(180, 180, 375, gap=10)
            left, middle = upper.columns(1, 1.15, gap=4)
        else:
            upper, lower = page.rows(222, 206, gap=10)
            left, middle, right = upper.columns(220, 240, 400, gap=12)
        self._draw_logits(left)
        chart = draw_bar_chart(middle, f"Outputs: E = {loss:.3f}", "y", y, (-0.04, 1.3), 3, OUTPUT_TICKS)
        chart.lines([[(c - 0.42, t[c]), (c + 0.42, t[c])] for c in range(3)], INK, 3)
        chart.inset(left=8, top=3).key([("target t", INK, "-")])
        self._draw_jacobian(right.heading("Jacobian: click a column"), J, delta)
        lower.line([(0, 0), (lower.width, 0)], RULE, 1)
        lower.text((0, SYMBOLIC_Y), f"∂E/∂z{SUBSCRIPTS[self.k - 1]}", CHOSEN, LARGE, bold=True)
        draw_terms = self._draw_terms_in_rows if page.is_narrow else self._draw_terms_in_columns
        self._draw_conclusion(draw_terms(lower, y, t, J), y, t, delta)

    def _draw_jacobian(self, panel: Panel, J: Array, delta: Array) -> None:
        legend = [
            ("output rises", style.tint(style.ORANGE, MAX_TINT), "■"),
            ("output falls", style.tint(style.BLUE, MAX_TINT), "■"),
        ]
        grid = panel.inset(top=-4).key(legend).scaled((-0.85, 3.8), (4, -0.75))  # each cell is 1 × 1
        for c in range(3):
            grid.text((-0.12, c + 0.5), f"∂y{SUBSCRIPTS[c]}", style.colour(c), align="right", bold=True)
            for k in range(3):
                fill = tuple(style.signed(J[c, k] / MAX_DERIVATIVE, MAX_TINT))
                grid.rectangle((k, c), (k + 1, c + 1), fill, WHITE, 2)
                grid.text((k + 0.5, c + 0.5), format_decimal(J[c, k]), align="centre", bold=k + 1 == self.k)
            grid.text((3.42, c + 0.5), number(J[c].sum(), 3), GREY, align="centre")
        grid.text((3.42, -0.35), "row sum", GREY, SMALL, "centre")
        grid.text((-0.12, 3.55), "∂E", align="right", bold=True)
        for k in range(3):
            is_selected = k + 1 == self.k
            colour = CHOSEN if is_selected else INK
            grid.text((k + 0.5, -0.35), f"/ ∂z{SUBSCRIPTS[k]}", colour, align="centre", bold=True)
            grid.text((k + 0.5, 3.55), format_decimal(delta[k]), colour, align="centre", bold=is_selected)
        grid.rectangle((self.k - 1, -0.7), (self.k, 3.95), edge=CHOSEN, width=2.5)
        grid.area(move=lambda position: self.set(k=int(np.clip(position[0], 0, 2)) + 1))

    def _draw_terms_in_columns(self, panel: Panel, y: Array, t: Array, J: Array) -> Panel:
        """Draw one column per term of the chain rule and one row per step, and return the panel for the total."""
        captions = {
            NUMERIC_Y: "in numbers",
            EXPANDED_Y: "written out",
            CANCELLED_Y: "y cancels",
            COLLECTED_Y: "collected",
        }
        for row_y, caption in captions.items():
            panel.text((0, row_y), caption, GREY, SMALL)
        for row_y in (SYMBOLIC_Y, *captions):
            panel.text((EQUALS_X, row_y), "=")
        step_ys = SYMBOLIC_Y, NUMERIC_Y, EXPANDED_Y, CANCELLED_Y
        for c, column in enumerate(panel.inset(left=TERMS_X).columns(1, 1, 1, gap=24)):
            column.rectangle((0, 6), (column.width, 142), style.tint(style.colour(c), 0.11))
            self._draw_term([column.inset(top=row_y) for row_y in step_ys], c, y, t, J)
            if c > 0:
                for row_y in step_ys:
                    column.text((-12, row_y), "+", align="centre")
        return panel.inset(left=TERMS_X, top=COLLECTED_Y)

    def _draw_terms_in_rows(self, panel: Panel, y: Array, t: Array, J: Array) -> Panel:
        """Draw one block per term of the chain rule, downwards, and return the panel for the total."""
        for c in range(3):
            block = panel.inset(left=20, top=36 + NARROW_TERM_HEIGHT * c)
            block.rectangle((0, 0), (block.width, NARROW_TERM_HEIGHT - 4), style.tint(style.colour(c), 0.11))
            block.text((-12, 13), "+" if c else "=", align="centre")
            symbolic, numeric = block.inset(top=13).columns(4, 5, gap=10)
            numeric.text((-5, 0), "=", align="centre")
            self._draw_term([symbolic, numeric, block.inset(top=42), block.inset(top=73)], c, y, t, J)
        total = panel.inset(left=20, top=48 + 3 * NARROW_TERM_HEIGHT)
        total.text((-12, 0), "=", align="centre")
        return total

    def _draw_term(self, steps: Sequence[Panel], c: int, y: Array, t: Array, J: Array) -> None:
        """Draw four forms of ∂E/∂y_c × ∂y_c/∂z_k, each centred on the top edge of one panel of `steps`."""
        symbolic, numeric, expanded, cancelled = steps
        k = self.k - 1
        y_text = format_decimal(y[k])
        formula = f"∂E/∂y{SUBSCRIPTS[c]} × ∂y{SUBSCRIPTS[c]}/∂z{SUBSCRIPTS[k]}"
        symbolic.text((symbolic.width / 2, 0), formula, style.colour(c), align="centre", bold=True)

        loss_derivative = -t[c] / y[c]
        entry_text = format_decimal(J[c, k])
        centre = numeric.width / 2, 0
        numeric.text(centre, f"{number(loss_derivative, 3)} × ", align="right")
        numeric.text(centre, entry_text if J[c, k] > 0 else f"({entry_text})", CHOSEN)

        numerator = number(-t[c], 1 if 0 < t[c] < 1 else 0)
        draw_cancellation(expanded, 0, numerator, format_decimal(y[c]), f"({int(c == k)} − {y_text})")

        product = f"{t[c]:g} × {y_text}"
        if c == k:
            product += f" − {t[k]:g}"
        term_text = format_decimal(loss_derivative * J[c, k])
        cancelled.text((cancelled.width / 2, 0), f"{product} = {term_text}", align="centre")

    def _draw_conclusion(self, panel: Panel, y: Array, t: Array, delta: Array) -> None:
        """Draw the collected terms (Σ t) y_k − t_k on the top edge, and state whether they equal y_k − t_k."""
        size = NORMAL if panel.is_narrow else LARGE
        k = self.k - 1
        y_text, t_text = format_decimal(y[k]), f"{t[k]:g}"
        is_normalised = np.isclose(t.sum(), 1)
        target_sum = " + ".join(f"{target:g}" for target in t)
        spans = [
            (f"({target_sum})", INK if is_normalised else RED),
            (f" × {y_text} − {t_text} = ", INK),
            (format_decimal(delta[k]), CHOSEN),
        ]
        draw_text_spans(panel, 0, 0, spans, size)
        residual = (
            f"y{SUBSCRIPTS[k]} − t{SUBSCRIPTS[k]} = {y_text} − {t_text} = {format_decimal(y[k] - t[k])}"
        )
        separator = "\n" if panel.is_narrow else " "
        if is_normalised:
            conclusion = f"✓ The targets sum to 1, so this is{separator}{residual}"
        else:
            conclusion = f"✗ The targets sum to {t.sum():g}, so this is not{separator}{residual}"
        panel.inset(top=17).paragraph(conclusion, CHOSEN if is_normalised else RED, size, bold=True)
