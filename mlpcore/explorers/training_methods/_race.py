"""Four optimizers compared on vowels, with equal initial weights and equal numbers of gradient evaluations."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

import numpy as np

from ..._network import Network
from ..._validation import Array
from ...live import Choice, Seed, Slider, Steps
from ...optimizers import Objective, Optimizer
from ...plots import Panel, plane, readouts
from ...plots.style import RED, SMALL, number
from ..runs import Run
from ._comparison import (
    OPTIMIZER_COLOURS,
    OPTIMIZER_FACTORIES,
    compute_mean_log_loss,
    create_log_grid,
    create_log_ticks,
    draw_coloured_heading,
    draw_timeline,
)
from ._vowels import PROBE_HINT, _VowelExplorer, compute_error_rate, load_standardised_vowels

MAX_EVALUATION_COUNT = 300
EVALUATIONS_PER_FRAME = 1
RATE_GRID = create_log_grid(0.001, 100)
BATCH_SIZES = {"all 760 examples": 760, "20 examples": 20}

# The results of `find_best_rate` over seeds 0 to 99, by batch size and optimizer. L-BFGS has no learning rate.
BEST_RATES = {
    760: {"Descent": 5, "Momentum": 2, "Adam": 0.5, "L-BFGS": 0},
    20: {"Descent": 2, "Momentum": 0.5, "Adam": 0.2, "Decaying": 5},
}


class CountingOptimizer:
    """Wrap an optimizer and count its gradient evaluations. Consecutive identical evaluations count once."""

    def __init__(self, optimizer: Optimizer) -> None:
        self.optimizer = optimizer
        self.evaluation_count = 0
        self.last_request: object = None

    def step(self, w: Array, objective: Objective) -> Array:
        """Return the weights after one step of the wrapped optimizer."""

        def evaluate_and_count(w: Array) -> tuple[float, Array]:
            request = (objective, w.tobytes())
            if request != self.last_request:
                self.evaluation_count += 1
            self.last_request = request
            return objective(w)

        return self.optimizer.step(w, evaluate_and_count)


class CountedRun(Run):
    """A training run whose `evaluation_counts` hold the cumulative gradient evaluations at each checkpoint."""

    def __init__(self, method: str, rate: float, batch_size: int, seed: int) -> None:
        data = load_standardised_vowels("hud")
        net = Network.random((2, 8, 1), "tanh", "sigmoid", seed=seed)
        self.counter = CountingOptimizer(OPTIMIZER_FACTORIES[method](rate))
        self.evaluation_counts = [0]
        super().__init__(
            net,
            data.X,
            data.codes,
            "cross_entropy",
            self.counter,
            batch_size=batch_size,
            mean=True,
            seed=seed,
        )

    def train_until(self, evaluation_count: int) -> None:
        """Train until `evaluation_count` gradients have been evaluated, or the run stops."""
        while self.counter.evaluation_count < evaluation_count and self.advance():
            self.evaluation_counts.append(self.counter.evaluation_count)

    def find_checkpoint_index(self, evaluation_count: int) -> int:
        """Find the last checkpoint that needed at most `evaluation_count` gradient evaluations."""
        return bisect_right(self.evaluation_counts, evaluation_count) - 1


def find_best_rate(
    method: str, batch_size: int, seeds: Iterable[int] = range(100), rates: Iterable[float] = RATE_GRID
) -> float:
    """Find the learning rate in `rates` whose mean log loss has the lowest median over `seeds`."""

    def score_run(rate: float, seed: int) -> float:
        run = CountedRun(method, rate, batch_size, seed)
        run.train_until(MAX_EVALUATION_COUNT)
        return np.inf if run.stopped else float(compute_mean_log_loss(np.array(run.errors)))

    return min(rates, key=lambda rate: float(np.median([score_run(rate, seed) for seed in seeds])))


class Race(_VowelExplorer):
    """Four methods train one network from the same weights to tell "hud" from the other vowels. Each has its
    decision regions above a shared chart of loss against the number of gradients used.

    Parameters
    ----------
    time : int
        The number of gradient evaluations after which the networks are displayed, from 0 to 300.
    batch : {"all 760 examples", "20 examples"}
        The batch size.
    factor : float
        The multiplier of each optimizer's best learning rate.
    seed : int
        The seed of the initial weights and of the order of the examples.
    probe : tuple of two floats, optional
        The formants F1 and F2, in hertz, at which the posteriors are shown.
    """

    height = 440
    narrow_height = 640

    time = Slider("Gradients used", 0, MAX_EVALUATION_COUNT, 60, step=2, restart=False)
    batch = Choice("Each from", BATCH_SIZES)
    factor = Steps("Best rates ×", (0.01, 0.1, 0.3, 1, 3, 10, 100), 1)
    seed = Seed(1)

    def compute(self) -> Iterator[None]:
        batch_size = BATCH_SIZES[self.batch]
        self.rates = {method: self.factor * rate for method, rate in BEST_RATES[batch_size].items()}
        self.runs = {
            method: CountedRun(method, rate, batch_size, self.seed) for method, rate in self.rates.items()
        }
        for evaluation_count in range(0, MAX_EVALUATION_COUNT + 1, EVALUATIONS_PER_FRAME):
            for run in self.runs.values():
                run.train_until(evaluation_count)
            yield

    def draw(self, page: Panel) -> None:
        data = load_standardised_vowels("hud")
        page = readouts.footer(
            page,
            readouts.describe_network(self.runs["Descent"].net),
            "mean cross-entropy",
            "F1 across, F2 up",
            "μ = 0.9, τ = 100",
            PROBE_HINT,
        )
        top, bottom = page.key(plane.class_key(data)).rows(2.3 if page.is_narrow else 1, 1, gap=4)
        halves = top.columns(1, 1, gap=12, narrow=(1, 1))
        panels = [panel for half in halves for panel in half.columns(1, 1, gap=12)]
        series = []
        for panel, (method, run) in zip(panels, self.runs.items()):
            rate = self.rates[method]
            colour = OPTIMIZER_COLOURS[method]
            panel = draw_coloured_heading(panel, f"{method}, η = {rate:g}" if rate else method, colour)
            index = run.find_checkpoint_index(self.time)
            net = run.at(index)
            loss = run.errors[index]
            if loss > 1.5 * max(1, run.errors[0]):
                panel.text((0, 8), f"E/N = {number(loss, 1)}: η too large", RED, SMALL)
            else:
                panel.text((0, 8), f"E/N = {loss:.3f}, {compute_error_rate(net, data):.1%} wrong", size=SMALL)
            self._draw_thumbnail(panel.inset(top=19), net, data)
            series.append((run.evaluation_counts, run.errors, colour))
        draw_timeline(
            bottom,
            series,
            current_time=self.time,
            end_time=MAX_EVALUATION_COUNT,
            on_seek=lambda time: self.set(time=time),
            ylim=(0.07, 1),
            xlabel="gradients used (drag here)",
            ylabel="loss E/N",
            yticks=create_log_ticks(0.1, 1),
        )
