"""Exact quantities of the synthetic data, and the colours and drawing functions that the lesson shares."""

import numpy as np

from ..._validation import Array
from ...bayes import ErrorDecomposition, decompose
from ...data import Mixture
from ...plots import Panel, plane, style

OUTPUT_COLOUR = style.GREEN
REMOVABLE_COLOUR = style.WINE
IRREDUCIBLE_COLOUR = style.RULE
CLASS_LEGEND = plane.TARGET_KEY[:2]
UNIT_TICKS = {0: "0", 0.5: "0.5", 1: "1"}
LOW_DENSITY_FRACTION = 1e-3  # "far from the data" means p(x) below this fraction of its maximum
MAX_RUG_POINT_COUNT = 200


def create_line_mixture() -> Mixture:
    """Create four 1-D Gaussians of alternating class. The second is the widest, so class 1 dominates as x → −∞."""
    return Mixture([-1.8, -0.6, 0.6, 1.8], [0.4, 0.6, 0.45, 0.55], classes=[0, 1, 0, 1])


class PosteriorGrid:
    """The density and posterior of a two-class mixture, on a regular grid from −limit to limit."""

    def __init__(self, mixture: Mixture, limit: float, tick_count: int) -> None:
        feature_count = mixture.means.shape[1]
        self.ticks = np.linspace(-limit, limit, tick_count)
        coordinates = np.meshgrid(*(self.ticks for _ in range(feature_count)))
        self.X = np.reshape(coordinates, (feature_count, -1)).T
        self.posterior = mixture.posterior(self.X)[:, 1]
        self.density = np.exp(mixture.log_likelihoods(self.X)) @ mixture.priors
        self.mass = self.density / self.density.sum()
        self.is_low_density = self.density < LOW_DENSITY_FRACTION * self.density.max()

    def decompose_expected_error(self, y: Array) -> ErrorDecomposition:
        """Return the expectation of `decompose`, given the output y for class 1 at each grid point."""
        # Each point is included twice: with target 0 and with target 1.
        m = self.posterior
        probabilities = np.concatenate([self.mass * (1 - m), self.mass * m])
        return decompose(np.tile(y, 2), np.repeat([0, 1], len(m)), np.tile(m, 2), probabilities)

    def compute_mean_deviations(self, y: Array) -> tuple[float, float]:
        """Return the mean of |y − P(1 | x)| under p(x), and over the low-density grid points."""
        deviations = np.abs(y - self.posterior)
        return float(deviations @ self.mass), float(deviations[self.is_low_density].mean())


def fill_between(
    chart: Panel, x: Array, y1: Array | float, y2: Array | float, colour: tuple[str, float]
) -> None:
    """Fill the area between two curves."""
    first, second = (np.column_stack(np.broadcast_arrays(x, y)) for y in (y1, y2))
    chart.polygon(np.concatenate([first, second[::-1]]), colour)


def find_out_of_range_segments(x: Array, y: Array) -> Array:
    """Return the parts of the polyline (x, y) outside 0 ≤ y ≤ 1, with shape (segment_count, 2, 2)."""
    crossings = []
    for level in (0, 1):
        i = np.flatnonzero((y[:-1] - level) * (y[1:] - level) < 0)
        crossings.append(x[i] + (level - y[i]) / (y[i + 1] - y[i]) * (x[i + 1] - x[i]))
    knots = np.sort(np.concatenate([x, *crossings]))
    points = np.column_stack([knots, np.interp(knots, x, y)])
    segments = np.stack([points[:-1], points[1:]], axis=1)
    midpoints = segments[..., 1].mean(axis=1)
    return segments[(midpoints < 0) | (midpoints > 1)]


def draw_rug(chart: Panel, x: Array, t: Array) -> None:
    """Plot the first MAX_RUG_POINT_COUNT examples, each at the height of its target."""
    x, t = x[:MAX_RUG_POINT_COUNT], t[:MAX_RUG_POINT_COUNT]
    points = np.column_stack([x, t])
    for k in (0, 1):
        chart.points(points[t == k], (style.colour(k), 0.7), 8, style.marker(k), edge=None)
