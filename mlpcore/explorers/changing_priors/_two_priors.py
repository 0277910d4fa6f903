"""A network corrected for a new prior, compared with a retrained network and with Bayes' rule."""

from collections.abc import Iterator
from functools import cached_property, partial
from math import isqrt

import numpy as np
from contourpy import contour_generator

from ..._classifier import DEFAULT_DECAY, Classifier
from ..._validation import Array
from ...bayes import correct_priors
from ...data import Data, Mixture
from ...live import Explorer, Seed, Steps
from ...plots import Panel, plane, readouts, style
from ...plots.style import GREY, INK, SMALL
from ._common import CORRECTED_COLOUR, RAW_COLOUR, RETRAINED_COLOUR, draw_error_table, expand_prior

PRIORS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
AXIS_LIMITS = (-3.6, 3.6), (-2.9, 3.3)
HIDDEN_UNIT_COUNT = 8
PLOTTED_POINT_COUNT = 400
LINE_WIDTHS = {"raw": 3, "retrained": 3, "corrected": 3.5, "Bayes' rule": 1.8}  # in drawing order


def world(prior: float = 0.5) -> Mixture:
    """Create the lesson's distribution: three Gaussians of class 0 around one of class 1.

    Parameters
    ----------
    prior : float
        The prior of class 1.

    Returns
    -------
    Mixture
    """
    means = [[-2.1, 0.8], [2.1, 1.1], [0.2, -1.9], [0.0, 0.4]]
    return Mixture(means, [0.85, 0.85, 0.85, 0.7], [0, 0, 0, 1], expand_prior(prior))


def examples(prior: float, n: int, seed: int) -> Data:
    """Draw a stratified sample from `world`.

    Parameters
    ----------
    prior : float
        The fraction of the examples that are of class 1, to the nearest example.
    n : int
        The number of examples.
    seed : int

    Returns
    -------
    Data
        X has shape (n, 2), with class 0 first.
    """
    positive_count = round(prior * n)
    negatives = world(0).sample(n - positive_count, 2 * seed)
    positives = world(1).sample(positive_count, 2 * seed + 1)
    return Data(np.vstack([negatives.X, positives.X]), np.concatenate([negatives.labels, positives.labels]))


def _compute_log_odds(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


class QuadratureGrid:
    """A grid that covers both classes. A decision rule is given as its log odds z at each point."""

    def __init__(self) -> None:
        X, joint = world().create_quadrature_grid()
        side_length = isqrt(len(X))
        X = X.reshape(side_length, side_length, 2)[::3, ::3]
        joint = joint.reshape(side_length, side_length, 2)[::3, ::3]
        self.x_ticks, self.y_ticks = X[0, :, 0], X[:, 0, 1]
        self.X = np.asfortranarray(X.reshape(-1, 2))
        self.class_masses = (joint / joint.sum(axis=(0, 1))).reshape(-1, 2).T.copy()  # P(cell | class)
        self.log_likelihood_ratio = np.diff(world().log_likelihoods(self.X))[:, 0]

    def compute_class_error_rates(self, z: Array) -> Array:
        """Return the error rate of each class when class 1 is predicted where z > 0."""
        false_positive_rate, true_positive_rate = self.class_masses @ (z > 0)
        return np.clip([false_positive_rate, 1 - true_positive_rate], 0, 1)

    def trace_boundary(self, z: Array) -> list[Array]:
        """Return the polylines on which z = 0."""
        generator = contour_generator(self.x_ticks, self.y_ticks, z.reshape(len(self.y_ticks), -1))
        return [np.asarray(line) for line in generator.lines(0)]


class TrainingJob:
    """The resumable training of one network. Iterate over `steps` to advance it."""

    def __init__(self, grid: QuadratureGrid, prior: float, example_count: int, seed: int) -> None:
        self.settings = prior, example_count, seed
        self.logits: Array | None = None  # at the points of `grid`
        self.steps = self._train_model(grid, *self.settings)

    def _train_model(
        self, grid: QuadratureGrid, prior: float, example_count: int, seed: int
    ) -> Iterator[None]:
        data = examples(prior, example_count, seed)
        yield
        self.model = Classifier(data.X, data.labels, HIDDEN_UNIT_COUNT, seed)
        for step in self.model.steps():
            if step.stopped or step.epochs % 10 == 0:
                self.logits = plane.create_logit_function(self.model.unscaled())(grid.X)[:, 0]
            yield


class TwoPriors(Explorer):
    """A network trained under one prior and used under another. Its raw boundary is far from the best one.
    Corrected, with no more training, it is as close as a network trained again under the new prior.

    Parameters
    ----------
    old, new : float
        The prior of class 1 in training, and in deployment.
    count : int
        The number of training examples.
    seed : int
    """

    narrow_height = 760

    old = Steps("P(1) in training", PRIORS, 0.5)
    new = Steps("P(1) in use", PRIORS, 0.1)
    count = Steps("Examples", (100, 200, 500, 1000, 2000, 5000, 10_000), 2000)
    seed = Seed()
    original_job: TrainingJob | None = None
    retraining_job: TrainingJob | None = None

    @cached_property
    def _grid(self) -> QuadratureGrid:
        return QuadratureGrid()

    @cached_property
    def _class_samples(self) -> list[Array]:
        return [world(k).sample(PLOTTED_POINT_COUNT, seed=k).X for k in (0, 1)]

    def _reuse_or_create_job(self, job: TrainingJob | None, prior: float) -> TrainingJob:
        settings = prior, self.count, self.seed
        return job if job and job.settings == settings else TrainingJob(self._grid, *settings)

    def compute(self) -> Iterator[None]:
        self.original_job = self._reuse_or_create_job(self.original_job, self.old)
        self.retraining_job = self._reuse_or_create_job(self.retraining_job, self.new)
        # Yield twice, so that the first frame is drawn before any example is sampled.
        yield
        yield
        for job in (self.original_job, self.retraining_job):
            for _ in job.steps:  # noqa: UP028 (`yield from` would close `job.steps` when a control changes)
                yield

    def draw(self, page: Panel) -> None:
        assert self.original_job and self.retraining_job
        architecture = f"2-{HIDDEN_UNIT_COUNT}-1 networks, tanh hidden units, sigmoid output"
        objective = f"cross-entropy + weight decay {DEFAULT_DECAY:g}"
        left, right = readouts.footer(page, architecture, objective, "L-BFGS", "synthetic data").columns(
            470, 398, narrow=(33, 37)
        )

        old_priors, new_priors = expand_prior(self.old), expand_prior(self.new)
        bias_shift = _compute_log_odds(correct_priors([(0.5, 0.5)], old_priors, new_priors)[0, 1])
        raw_threshold = correct_priors([(0.5, 0.5)], new_priors, old_priors)[0, 1]
        raw_logits = self.original_job.logits
        rules = {
            "raw": (RAW_COLOUR, raw_logits),
            "corrected": (CORRECTED_COLOUR, None if raw_logits is None else raw_logits + bias_shift),
            "retrained": (RETRAINED_COLOUR, self.retraining_job.logits),
            "Bayes' rule": (INK, self._grid.log_likelihood_ratio + _compute_log_odds(self.new)),
        }

        left = left.key(
            [(name, colour, "--" if colour == INK else "-") for name, (colour, _) in rules.items()]
        )
        axes = left.axes(*AXIS_LIMITS, "x₁", "x₂", equal=True)
        for k, (X, prior) in enumerate(zip(self._class_samples, new_priors)):
            point_count = round(prior * PLOTTED_POINT_COUNT)
            axes.points(X[:point_count], (style.colour(k), 0.55), 7, style.marker(k), None)
        for name, line_width in LINE_WIDTHS.items():
            colour, z = rules[name]
            if z is not None:
                axes.lines(self._grid.trace_boundary(z), colour, line_width, dashed=colour == INK)

        rows = [
            (name, colour, None if z is None else self._grid.compute_class_error_rates(z))
            for name, (colour, z) in rules.items()
        ]
        below = draw_error_table(self._draw_priors(right), rows, self.new)
        below.heading("The correction").paragraph(
            f"Add {style.number(bias_shift)} to the output's bias. That is, answer 1 where the raw output "
            f"is above {raw_threshold:.4g}."
        )

    def _draw_priors(self, panel: Panel) -> Panel:
        """Draw a draggable bar for each prior, and return the panel below."""
        panel.text((0, 9), "The priors", bold=True)
        panel.inset(left=114).key([(f"class {k}", style.colour(k), style.marker(k)) for k in (1, 0)])
        for y, label, control_name in ((38, "in training", "old"), (72, "in use", "new")):
            prior = getattr(self, control_name)
            panel.text((0, y), label)
            panel.text((panel.width, y), f"{prior:.0%}", style.ORANGE, align="right", bold=True)
            bar = panel.inset(105, y - 11, 40, panel.height - y - 11).scaled((-0.04, 1.04), (0, 1))
            bar.rectangle((1, 0), (prior, 1), style.BLUE)
            bar.rectangle((prior, 0), (0, 1), style.ORANGE)
            bar.handle((prior, 0.5), move=partial(self._drag_prior, control_name))
        positive_count = round(self.old * self.count)
        caption = f"Trained on {self.count - positive_count:,} of class 0 and {positive_count:,} of class 1."
        panel.text((0, 102), caption, GREY, SMALL)
        return panel.inset(top=128)

    def _drag_prior(self, control_name: str, position: Array) -> None:
        self.set(**{control_name: min(PRIORS, key=lambda prior: abs(prior - position[0]))})
