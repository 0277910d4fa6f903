"""Expectation, the Gaussian density and Bayes' rule."""

import math
from functools import partial

import numpy as np

from ..._validation import Array
from ...bayes import compute_gaussian_log_density
from ...live import Explorer, Seed, Slider, State
from ...plots import Panel, readouts, style
from ...plots._colours import Colour
from ...plots.style import BLUE, CHOSEN, GREY, INK, ORANGE, WHITE, number

FACES = np.arange(1, 7)
ROLL_COUNT = 1000
MIN_PROBABILITY, MAX_PROBABILITY = 0.01, 0.7  # of a dragged bar


class Expectation(Explorer):
    """The probabilities of a loaded die, which balance at the expectation. Beside them, the mean of the rolls
    so far, which approaches the expectation.

    Parameters
    ----------
    probabilities : array_like of shape (6,)
        The probability of each face. They are normalised to sum to 1.
    seed : int
        The seed for the rolls.
    """

    height = 340
    narrow_height = 540
    probabilities = State((0.1, 0.1, 0.1, 0.1, 0.1, 0.5))
    seed = Seed(label="Roll again")

    def draw(self, page: Panel) -> None:
        p = np.divide(self.probabilities, sum(self.probabilities))
        mean = p @ FACES
        variance = p @ (FACES - mean) ** 2
        page = page.key(
            [(f"expectation {mean:.2f}", CHOSEN, "^"), (f"variance {variance:.2f}", WHITE, "o")], 15
        )
        left, right = page.inset(top=6, right=8).columns(1, 1, narrow=(6, 5))
        ticks = {face: str(face) for face in FACES.tolist()}
        axes = left.axes(
            (0.4, 6.6), (-0.08, 0.85), "face t", "P(t)", "A loaded die: drag the bars", xticks=ticks
        )
        axes.curve(axes.xlim, 0, INK)
        for index, (face, probability) in enumerate(zip(FACES, p)):
            axes.rectangle((face - 0.3, 0), (face + 0.3, probability), style.tint(BLUE, 0.7))
            axes.text((face, probability), f"{probability:.2f}", GREY, style.SMALL, "centre", offset=(0, -19))
            axes.handle((face, probability), move=partial(self._move_bar, p, index))
        axes.polygon([(mean, 0), (mean - 0.2, -0.07), (mean + 0.2, -0.07)], CHOSEN)

        uniform_samples = np.random.default_rng(self.seed).random(ROLL_COUNT)
        rolls = 1 + np.searchsorted(p.cumsum()[:-1], uniform_samples)
        counts = np.arange(1, ROLL_COUNT + 1)
        title = f"Mean of {ROLL_COUNT:,} rolls: {rolls.mean():.2f}"
        axes = right.axes((1, ROLL_COUNT), (0.7, 6.3), "rolls", "mean so far", title, xlog=True, yticks=ticks)
        axes.curve(axes.xlim, mean, CHOSEN, dashed=True)
        axes.curve(counts, rolls.cumsum() / counts, BLUE)

    def _move_bar(self, p: Array, index: int, position: Array) -> None:
        """Set one probability, and scale the others so that the sum stays 1."""
        probability = np.clip(position[1], MIN_PROBABILITY, MAX_PROBABILITY)
        updated = np.minimum(p * (1 - probability) / (1 - p[index]), MAX_PROBABILITY)
        updated[index] = probability
        self.set(probabilities=updated.round(4))


class GaussianDensity(Explorer):
    """A Gaussian density, with the area over an interval shaded. That area is the probability of the interval.

    Parameters
    ----------
    mean, deviation : float
        The mean μ and the standard deviation σ.
    interval : (float, float)
        The ends of the shaded interval.
    """

    height = 340
    narrow_height = 360
    mean = Slider("Mean μ", -2.0, 2.0, 0.0, 0.1)
    deviation = Slider("Standard deviation σ", 0.35, 2.0, 1.0, 0.05)
    interval = State((-1.0, 1.0))

    def _compute_density(self, xs: Array) -> Array:
        mean, covariance = np.array([self.mean]), np.array([[self.deviation**2]])
        return np.exp(compute_gaussian_log_density(xs[:, None], mean, covariance))

    def draw(self, page: Panel) -> None:
        low, high = sorted(self.interval)
        low_erf, high_erf = (math.erf((x - self.mean) / (self.deviation * math.sqrt(2))) for x in (low, high))
        (peak,) = self._compute_density(np.array([self.mean]))
        shade = style.tint(CHOSEN, 0.25)
        legend = [
            (f"density: peak 1 / (σ√(2π)) = {peak:.3f}", BLUE, "-"),
            (
                f"area: P({number(low, 1)} < x < {number(high, 1)}) = {(high_erf - low_erf) / 2:.3f}",
                shade,
                "■",
            ),
        ]
        axes = page.key(legend, style.NORMAL).axes((-4.3, 4.3), (-0.07, 1.2), "x", "p(x)")
        xs = np.linspace(low, high, 120)
        axes.polygon([(low, 0), *np.column_stack([xs, self._compute_density(xs)]), (high, 0)], shade)
        xs = np.linspace(*axes.xlim, 240)
        axes.curve(axes.xlim, 0, GREY, 1)
        axes.curve(xs, self._compute_density(xs), BLUE, 3)
        for index, end in enumerate(self.interval):
            axes.handle((end, 0), move=partial(self._move_end, index))

    def _move_end(self, index: int, position: Array) -> None:
        interval = list(self.interval)
        interval[index] = round(float(np.clip(position[0], -4, 4)), 1)
        self.set(interval=interval)


class BayesRule(Explorer):
    """A thousand parts, sound or faulty, with those that set off an alarm highlighted. The posterior probability
    of a fault is the share of the highlighted ones that are faulty.

    Parameters
    ----------
    prior : float
        P(faulty).
    detection_rate, false_alarm_rate : float
        P(alarm | faulty) and P(alarm | sound).
    """

    height = 330
    narrow_height = 510
    prior = Slider("P(faulty)", 0.02, 0.9, 0.1, 0.02)
    detection_rate = Slider("P(alarm | faulty)", 0.1, 1.0, 0.9, 0.05)
    false_alarm_rate = Slider("P(alarm | sound)", 0.0, 1.0, 0.2, 0.05)

    def draw(self, page: Panel) -> None:
        priors = np.array([self.prior, 1 - self.prior])
        likelihoods = np.array([self.detection_rate, self.false_alarm_rate])
        joint = likelihoods * priors
        left, right = page.columns(1, 1, gap=28, narrow=(29, 21))
        legend: list[tuple[str, Colour, str]] = [("faulty, alarm", ORANGE, "^"), ("sound, alarm", BLUE, "o")]
        legend += [
            ("faulty, no alarm", style.tint(ORANGE, 0.3), "^"),
            ("sound, no alarm", style.tint(BLUE, 0.2), "o"),
        ]
        grid = left.key(legend).scaled((-1, 40), (25, -1))
        positions = np.column_stack(np.divmod(np.arange(1000), 25))  # column by column
        groups = np.split(positions, [round(1000 * self.prior)])
        for index, group in enumerate(groups):
            by_row = group[np.argsort(group[:, 1], kind="stable")]
            alarmed, silent = np.split(by_row, [round(1000 * joint[index])])
            for points, (_, colour, marker) in ((alarmed, legend[index]), (silent, legend[index + 2])):
                grid.points(points, colour, 8.5, marker, edge=None)

        rows = [
            ["", "prior", "likelihood", "product"],
            *(
                [name, f"{priors[k]:.2f}", f"× {likelihoods[k]:.2f}", f"= {joint[k]:.3f}"]
                for k, name in enumerate(("faulty", "sound"))
            ),
            ["", "", "P(alarm)", f"= {joint.sum():.3f}"],
        ]
        right = readouts.table(right.inset(top=0 if page.is_narrow else 50), rows, (ORANGE, BLUE, INK))
        counts = np.round(1000 * joint).astype(int)
        right = right.inset(top=8).paragraph(
            f"P(faulty | alarm) = {joint[0]:.3f} / {joint.sum():.3f} = {joint[0] / joint.sum():.3f}",
            CHOSEN,
            bold=True,
        )
        right.paragraph(
            f"Of 1,000 parts, {counts.sum():,} set off the alarm, and {counts[0]} of those are faulty."
        )
