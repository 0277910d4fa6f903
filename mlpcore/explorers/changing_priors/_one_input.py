"""Two one-dimensional Gaussian classes, and a unit whose output is their exact posterior."""

from functools import partial
from math import erfc

import numpy as np

from ..._validation import Array
from ...bayes import correct_priors
from ...data import Mixture
from ...live import Explorer, Slider
from ...plots import Panel, readouts, style
from ...plots.style import GREY, INK, RED
from ._common import CORRECTED_COLOUR, RAW_COLOUR, draw_error_table, expand_prior

TRAINING_MEANS = (-1.0, 1.0)
X_LIMITS = (-5.0, 5.0)
PEAK_DENSITY = (2 * np.pi) ** -0.5  # of a Gaussian with unit variance
ERROR_COLOUR = (RED, 0.55)
RULE_COLOURS = {"raw": RAW_COLOUR, "corrected": CORRECTED_COLOUR, "Bayes' rule": INK}
ERROR_RATE_TOLERANCE = 5e-5


@np.errstate(divide="ignore")  # a prior of 0 gives an infinite boundary
def _find_boundary(posteriors_at_zero: Array, means: tuple[float, float]) -> float:
    """Return the x at which the two posteriors are equal. The log odds have slope μ₁ − μ₀."""
    return float((np.log(posteriors_at_zero[0]) - np.log(posteriors_at_zero[1])) / (means[1] - means[0]))


def _compute_class_error_rates(boundary: float, means: tuple[float, float]) -> Array:
    """Return the fraction of each class on the wrong side of `boundary`."""
    return np.array([erfc(margin / 2**0.5) / 2 for margin in (boundary - means[0], means[1] - boundary)])


def _format_boundary(boundary: float) -> str:
    if np.isfinite(boundary):
        return style.number(boundary)
    return "+∞" if boundary > 0 else "−∞"


class OneInput(Explorer):
    """Two Gaussian classes, each scaled by its prior, in training and in use. The correction moves the
    boundary to where the new curves cross, which makes fewer errors in all but misses more of the rare class.

    Parameters
    ----------
    old, new : float
        The prior of class 1 in training, and in deployment.
    """

    height = 440
    narrow_height = 780
    old = Slider("P(1) in training", 0.01, 0.99, 0.5, 0.01)
    new = Slider("P(1) in use", 0.0, 1.0, 0.1, 0.01)

    @property
    def deployment_means(self) -> tuple[float, float]:
        """The class means in deployment."""
        return TRAINING_MEANS

    def compute(self) -> None:
        self.training_mixture = Mixture(TRAINING_MEANS, priors=expand_prior(self.old))
        self.deployment_mixture = Mixture(self.deployment_means, priors=expand_prior(self.new))
        outputs = self.training_mixture.posterior([0])
        corrected = correct_priors(outputs, self.training_mixture.priors, self.deployment_mixture.priors)
        self.boundaries = {
            "raw": _find_boundary(outputs[0], TRAINING_MEANS),
            "corrected": _find_boundary(corrected[0], TRAINING_MEANS),
            "Bayes' rule": _find_boundary(self.deployment_mixture.posterior([0])[0], self.deployment_means),
        }

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page, "one sigmoid unit with the exact weights, so no training", "synthetic data"
        )
        left, right = page.columns(470, 398, narrow=(9, 10))
        class_legend = [(f"class {k}", style.colour(k), "-") for k in (0, 1)]
        left = left.key([*class_legend, ("errors: raw above, corrected below", ERROR_COLOUR, "■")])
        upper, lower = left.rows(4, 5, gap=2)
        self._draw_densities(upper, self.training_mixture, "In training: p(x | k) P(k)", "", "raw")
        chart = self._draw_densities(
            lower, self.deployment_mixture, "In use: p(x | k) P′(k)", "x", "corrected"
        )
        self._draw_handles(chart)

        rows = [
            (name, RULE_COLOURS[name], _compute_class_error_rates(boundary, self.deployment_means))
            for name, boundary in self.boundaries.items()
        ]
        raw, corrected, optimal = (float(rates @ self.deployment_mixture.priors) for _, _, rates in rows)
        below = draw_error_table(right, rows, self.new, digits=2)
        if corrected < optimal + ERROR_RATE_TOLERANCE:
            below.paragraph("Corrected, it is as good as Bayes' rule.", bold=True)
        elif corrected > raw + ERROR_RATE_TOLERANCE:
            below.paragraph("The correction makes things worse.", RED, bold=True)
        else:
            below.paragraph("The correction falls short of Bayes' rule.", RED, bold=True)
        self._draw_error_curve(below.inset(top=32))

    def _compute_error_percentages(self, boundaries: Array) -> Array:
        class_rates = np.array([_compute_class_error_rates(x, self.deployment_means) for x in boundaries])
        return 100 * class_rates @ self.deployment_mixture.priors

    def _draw_error_curve(self, panel: Panel) -> None:
        """Plot the deployment error rate against the position of the boundary."""
        legend = [
            (f"{name} {_format_boundary(boundary)}", RULE_COLOURS[name], marker)
            for (name, boundary), marker in zip(self.boundaries.items(), "so○")
        ]
        boundaries = np.clip(list(self.boundaries.values()), *X_LIMITS)
        percentages = self._compute_error_percentages(boundaries)
        y_max = max(30, 1.2 * percentages.max())
        chart = panel.key(legend).axes(
            X_LIMITS, (-0.06 * y_max, y_max), "boundary: answer 1 to its right", "error rate (%)"
        )
        x = np.linspace(*X_LIMITS, 61)
        chart.curve(x, self._compute_error_percentages(x), GREY, 2)
        raw, corrected, optimal = zip(boundaries, percentages)
        chart.points(raw, RAW_COLOUR, 12, "s")
        chart.points(corrected, CORRECTED_COLOUR, 13)
        chart.points(optimal, None, 18, edge=INK, width=1.8)

    def _draw_densities(
        self, panel: Panel, mixture: Mixture, title: str, xlabel: str, rule_name: str
    ) -> Panel:
        """Plot the joint densities, shade what the rule `rule_name` misclassifies, and return the axes."""
        chart = panel.axes(X_LIMITS, (0, 0.46), xlabel, "", title, yticks={0: "0", 0.2: "0.2", 0.4: "0.4"})
        boundaries = {name: float(np.clip(boundary, -9, 9)) for name, boundary in self.boundaries.items()}
        boundary = boundaries[rule_name]
        x = np.sort(np.append(np.linspace(*X_LIMITS, 101), boundary))
        joint = np.exp(mixture.log_likelihoods(x)) * mixture.priors
        for k, is_misclassified in enumerate((x >= boundary, x <= boundary)):
            outline = np.column_stack([x[is_misclassified], joint[is_misclassified, k]])
            chart.polygon(np.vstack([outline, (outline[-1, 0], 0), (outline[0, 0], 0)]), ERROR_COLOUR)
        for k in (0, 1):
            chart.curve(x, joint[:, k], style.colour(k), 2.5)
        chart.curve(boundaries["raw"], chart.ylim, RAW_COLOUR, 3)
        if rule_name == "corrected":
            chart.curve(boundaries["corrected"], chart.ylim, CORRECTED_COLOUR, 4)
            chart.curve(boundaries["Bayes' rule"], chart.ylim, INK, 1.8, dashed=True)
        return chart

    def _draw_handles(self, chart: Panel) -> None:
        """Add a handle at the peak of class 1 that sets its prior."""
        chart.handle((self.deployment_means[1], PEAK_DENSITY * self.new), self._drag_prior)

    def _drag_prior(self, position: Array) -> None:
        self.new = (position[1] / PEAK_DENSITY).round(2)


class ChangedClasses(OneInput):
    """The same two classes, but in use class 0 has moved as well as become commoner. The correction moves
    the boundary the wrong way, and makes more errors than the raw output.

    Parameters
    ----------
    old, new : float
        The prior of class 1 in training, and in deployment.
    mean0, mean1 : float
        The class means in deployment. In training they are −1 and 1.
    """

    mean0 = Slider("Mean of class 0 in use", -3.5, -0.2, -3.0, 0.1)
    mean1 = Slider("Mean of class 1 in use", 0.2, 3.5, 1.0, 0.1)

    @property
    def deployment_means(self) -> tuple[float, float]:
        """The class means in deployment."""
        return self.mean0, self.mean1

    def _draw_handles(self, chart: Panel) -> None:
        """Add a handle at the peak of each class that sets its mean."""
        for k, (mean, prior) in enumerate(zip(self.deployment_means, self.deployment_mixture.priors)):
            chart.handle((mean, prior * PEAK_DENSITY), partial(self._drag_mean, k))

    def _drag_mean(self, k: int, position: Array) -> None:
        self.set(**{f"mean{k}": position[0].round(1)})
