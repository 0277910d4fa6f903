"""The prior correction at one input, with a bar chart for each intermediate result."""

from functools import partial

import numpy as np

from ..._validation import Array
from ...bayes import correct_priors
from ...exercises.changing_priors import check
from ...live import Explorer, Given, State, button
from ...plots import Panel, readouts, style
from ...plots.style import GREY, RED

DEFAULTS = {"outputs": (0.6, 0.3, 0.1), "old": (0.75, 0.2, 0.05), "new": (0.25, 0.6, 0.15)}
CLASS_NAMES = "ABC"


def replace_probability(probabilities: Array, k: int, value: float) -> Array:
    """Set the probability of class k to `value`, rounded to two decimals, and keep the ratio of the other two."""
    first, second = (j for j in range(3) if j != k)
    other_total = probabilities[first] + probabilities[second]
    first_fraction = probabilities[first] / other_total if other_total else 0.5
    result = np.zeros(3)
    result[k] = round(min(max(value, 0), 1), 2)
    result[first] = round((1 - result[k]) * first_fraction, 2)
    result[second] = abs(round(1 - result[k] - result[first], 2))
    return result


class ThreeSteps(Explorer):
    """Three outputs are divided by their training priors, multiplied by new priors and rescaled to sum to one.
    A has the largest output, C the largest scaled likelihood, and B the largest new posterior.

    Parameters
    ----------
    outputs, old, new : sequence of 3 floats
        The network's outputs, the training priors and the new priors.
    correction : callable, optional
        Your solution to the exercise `new_posteriors`.
    """

    height = 380
    narrow_height = 620
    outputs = State(DEFAULTS["outputs"])
    old = State(DEFAULTS["old"])
    new = State(DEFAULTS["new"])
    correction = Given()

    @button("Start again")
    def restore(self) -> None:
        """Restore the default outputs and priors."""
        self.set(**DEFAULTS)

    def compute(self) -> None:
        compute_posteriors, self.function_description = check["new_posteriors"].stand_in(
            self.correction, correct_priors
        )
        Y, old, new = np.array([self.outputs]), np.array(self.old), np.array(self.new)
        self.scaled_likelihoods = Y[0] / old if old.all() else None
        self.posteriors = None
        self.error_message = ""
        try:
            expected = correct_priors(Y, old, new)
        except ValueError as error:
            self.error_message = str(error)
            return
        actual = np.asarray(compute_posteriors(Y, old, new), float)
        self.posteriors = np.nan_to_num(actual[0], posinf=0, neginf=0)
        if not np.allclose(self.posteriors, expected):
            expected_text = ", ".join(f"{probability:.2f}" for probability in expected[0])
            self.error_message = f"The new posterior should be {expected_text}."

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, "drag the handles", "made-up numbers", f"the new posterior: {self.function_description}"
        )
        if page.is_narrow:
            rows = page.inset(left=26).rows(1, 1, 1)
            *panels, caption = [panel for row in rows for panel in row.columns(1, 1, gap=30)]
        else:
            charts, caption = page.rows(6, 1)
            panels = charts.columns(1, 1, 1, 1, 1, gap=30)
        columns = [
            ("", "output", "y", self.outputs, "outputs"),
            ("÷", "training prior", "P(k)", self.old, "old"),
            ("=", "scaled likelihood", "p(x | k) / p(x)", self.scaled_likelihoods, ""),
            ("×", "new prior", "P′(k)", self.new, "new"),
            ("∝", "new posterior", "P′(k | x)", self.posteriors, ""),
        ]
        for panel, (operator, title, symbol, values, control_name) in zip(panels, columns):
            panel.text((-15, panel.height / 2 + 11), operator, size=26, align="centre")
            panel.text((panel.width / 2, 9), title, align="centre", bold=True)
            panel.text((panel.width / 2, 30), symbol, GREY, align="centre")
            self._draw_bars(panel.inset(top=44, bottom=22), values, control_name)
        caption = caption.inset(top=8)
        if self.error_message or self.scaled_likelihoods is None:
            caption.paragraph(self.error_message, RED, bold=True)
            return
        products = self.scaled_likelihoods * self.new
        terms = " + ".join(f"{product:.3f}" for product in products)
        caption.paragraph(
            f"The products add up to {terms} = {products.sum():.3f}. Divide each by that to renormalise."
        )

    def _draw_bars(self, panel: Panel, values: Array | tuple[float, ...] | None, control_name: str) -> None:
        panel.fill(style.tint(style.FAINT, 0.5))
        if values is None:
            panel.text((panel.width / 2, panel.height / 2), "undefined", RED, align="centre")
            return
        chart = panel.scaled((-0.6, 2.6), (0, (1.32 if panel.is_narrow else 1.17) * max(1, *values)))
        for k, value in enumerate(values):
            is_prediction = control_name not in ("old", "new") and value == max(values)
            top = max(value, 0)
            chart.rectangle((k - 0.36, 0), (k + 0.36, top), style.colour(k))
            chart.text((k, top), style.number(value), align="centre", offset=(0, -20), bold=is_prediction)
            chart.text((k, 0), CLASS_NAMES[k], align="centre", offset=(0, 15), bold=is_prediction)
            if control_name:
                chart.handle((k, top), partial(self._drag_bar, control_name, k))

    def _drag_bar(self, control_name: str, k: int, position: Array) -> None:
        self.set(**{control_name: replace_probability(getattr(self, control_name), k, position[1])})
