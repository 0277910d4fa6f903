"""Softmax compared with least squares and with independent sigmoids, on three classes in the plane."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..._classifier import one_hot
from ..._network import Network
from ..._training import train
from ..._validation import Array
from ...data import Data, blobs
from ...live import Explorer, State
from ...optimizers import LBFGS, Descent
from ...plots import Panel, plane, readouts, style
from ...plots.style import GREY, INK, RED, SLATE, SMALL, WHITE, WINE
from ...thresholds import extend
from ..runs import Run


def create_zero_layer(output: str) -> Network:
    """Create a network with two inputs, three outputs and zero weights."""
    return Network([np.zeros((3, 3))], output=output)


def generate_clusters(middle_mean: tuple[float, float], cluster_size: int = 20, seed: int = 0) -> Data:
    """Generate three Gaussian clusters whose sample means are exactly (−3, 0), `middle_mean` and (3, 0)."""
    noise = np.random.default_rng(seed).normal(0, 0.45, (3, cluster_size, 2))
    means = np.array([(-3, 0), middle_mean, (3, 0)])
    X = noise - noise.mean(axis=1, keepdims=True) + means[:, None]
    return Data(X.reshape(-1, 2), np.repeat([1, 2, 3], cluster_size))


def draw_logit_formulas(panel: Panel, net: Network) -> None:
    for k, w in enumerate(net.weights[0].round(2)):
        formula = f"z{style.subscript(k + 1)} = {readouts.weighted_sum(w, ['x₁', 'x₂'])}"
        panel.text((0, 9 + 17 * k), formula, style.colour(k), SMALL)


def map_sum_to_colour(total: Array) -> Array:
    """Map 0 to slate, 1 to white and 2 to wine, which differ from the three class colours."""
    excess = np.clip(total - 1, -1, 1)[..., None]
    extreme_colour = np.where(excess < 0, style.tint(SLATE, 0.55), style.tint(WINE, 0.55))
    return 1 + np.abs(excess) * (extreme_colour - 1)


class Masking(Explorer):
    """Three classes in a row. Linear outputs fitted by least squares give the middle class no region at all,
    because its output is never the largest. Softmax gives each class its own.

    Parameters
    ----------
    middle : array_like of shape (2,)
        Mean of the middle class.
    """

    height = 450
    narrow_height = 700
    LIMITS = (-5, 5), (-1.6, 2.8)
    middle = State((0.0, 0.0))

    def compute(self) -> Iterator[object]:
        self.data = generate_clusters(self.middle)
        X, T = self.data.X, one_hot(self.data.labels)
        linear_net = Network([np.linalg.lstsq(extend(X), T)[0].T], output="linear")
        softmax_net = create_zero_layer("softmax")
        self.nets = linear_net, softmax_net
        steps = train(softmax_net, X, T, "cross_entropy", LBFGS(), epochs=40, decay=0.1)
        # Take five steps before yielding, so that the first frame of a drag has the correct regions.
        list(islice(steps, 5))
        yield from steps

    def draw(self, page: Panel) -> None:
        page = readouts.footer(
            page,
            "least squares: solved exactly",
            "softmax: cross-entropy with a small L2 penalty, by L-BFGS (lesson 9)",
        )
        page = page.key([*plane.class_key(self.data), ("wrong", RED, "○"), ("drag class 2", INK, "○")])
        for panel, net, name in zip(
            page.columns(1, 1, narrow=(1, 1)), self.nets, ("Least squares", "Softmax")
        ):
            if not page.is_narrow:
                draw_logit_formulas(panel.inset(left=62, top=panel.height - 52), net)
                panel = panel.inset(bottom=52)
            upper, lower = panel.rows(212, 134, gap=0)
            misclassified = net(self.data.X).argmax(axis=1) != self.data.codes
            title = f"{name}: {misclassified.sum()} of {len(misclassified)} wrong"
            axes = upper.axes(*self.LIMITS, "", "x₂", title, equal=True, yticks={0: "0", 2: "2"})
            plane.regions(axes, net, self.data.colour_indices, spacing=3 if page.page.is_draft else 2)
            axes.curve(axes.xlim, self.middle[1], GREY, 1, dashed=True)
            plane.examples(axes, self.data, 8)
            axes.points(self.data.X[misclassified], None, 12, edge=RED, width=1.3)
            axes.handle(self.middle, move=self._move_middle_class)

            x1 = np.linspace(*axes.xlim, 80)
            Y = net(np.column_stack([x1, np.full_like(x1, self.middle[1])]))
            # Equal scales can make the plane narrower than its panel. Align the chart with it.
            padding = upper.box[2] - axes.box[2] - 10
            chart = lower.inset(left=padding, right=padding).axes(
                axes.xlim, (-0.4, 1.2), "x₁, along the dashed line", "y", yticks={0: "0", 1: "1"}
            )
            for k, y in enumerate(Y.T):
                chart.curve(x1, y, style.colour(k), 3)

    def _move_middle_class(self, position: Array) -> None:
        self.set(middle=position.clip((-2, -0.5), (2, 2)).round(1))


class SumOfOutputs(Explorer):
    """Three separate sigmoids and a softmax, trained on the same three classes. The sigmoids' outputs add up
    to anything from 0 to 2, as a map of their sum shows. The softmax's add up to 1 everywhere.

    Parameters
    ----------
    probe : array_like of shape (2,)
        Input at which the outputs are shown.
    """

    EPOCH_COUNT = 300
    EPOCHS_PER_YIELD = 10
    LEARNING_RATE = 2
    LIMITS = (-3, 3), (-3, 3)
    height = 410
    narrow_height = 680
    probe = State((0.5, -2.2), restart=False)

    def compute(self) -> Iterator[None]:
        clusters = blobs(90, 0.4, classes=3)
        self.data = Data(clusters.X, clusters.labels + 1)
        X, T = self.data.X, one_hot(self.data.labels)
        runs = [
            Run(create_zero_layer(output), X, T, "cross_entropy", Descent(self.LEARNING_RATE), mean=True)
            for output in ("sigmoid", "softmax")
        ]
        self.nets = [run.net for run in runs]
        for _ in range(self.EPOCH_COUNT // self.EPOCHS_PER_YIELD):
            for run in runs:
                run.advance(self.EPOCHS_PER_YIELD)
            yield

    def draw(self, page: Panel) -> None:
        method = f"{self.EPOCH_COUNT} epochs of batch descent on the mean loss, η = {self.LEARNING_RATE}"
        page = readouts.footer(page, "each minimises its own cross-entropy", method)
        sum_legend = [(f"sum {total}", tuple(map_sum_to_colour(np.array(total))), "■") for total in (0, 1, 2)]
        page = page.key(
            [*plane.class_key(self.data), *sum_legend, ("a sigmoid is ½", GREY, "--"), ("boundary", INK, "-")]
        )
        if page.is_narrow:
            plane_panels, output_panels = zip(*(row.columns(5, 3, gap=4) for row in page.rows(1, 1)))
        else:
            left, middle, sidebar = page.columns(330, 330, 200, gap=8)
            plane_panels, output_panels = (left, middle), tuple(sidebar.inset(left=8).rows(1, 1))
        titles = "Sum of 3 sigmoids", "Softmax: sum is 1"
        for panel, net, title, output_panel in zip(plane_panels, self.nets, titles, output_panels):
            axes = panel.inset(bottom=54).axes(*self.LIMITS, "x₁", "x₂", title, equal=True)
            if net.output == "sigmoid":
                x1, x2, points = axes.grid()
                totals = net(points).sum(axis=1).reshape(len(x2), len(x1))
                axes.image(map_sum_to_colour(totals), smooth=True)
                plane.unit_lines(axes, net.weights[0], GREY, 1.5, dashed=True)
            else:
                plane.regions(axes, net, self.data.colour_indices)
            plane.examples(axes, self.data, 7)
            axes.handle(self.probe, move=lambda position: self.set(probe=position.round(2)))
            draw_logit_formulas(panel.inset(left=62, top=panel.height - 54), net)
            self._draw_outputs(output_panel, net)

    def _draw_outputs(self, panel: Panel, net: Network) -> None:
        """Draw the outputs at the probe as separate bars and as one stacked bar."""
        (y,) = net([self.probe])
        panel = panel.heading(f"{'Sigmoids' if net.output == 'sigmoid' else 'Softmax'} at the probe")
        rows = [(f"y{style.subscript(k + 1)}", y[k], style.colour(k)) for k in range(3)]
        below = readouts.bars(panel, rows, 1, "{:.2f}")
        below.text((0, 6), f"sum = {y.sum():.2f}", bold=True)
        stack = below.inset(top=18, right=6, bottom=below.height - 56).scaled((0, 2.1), (0, 1))
        for k, end in enumerate(y.cumsum()):
            stack.rectangle((end - y[k], 0.45), (end, 1), style.colour(k), WHITE)
        stack.lines([[(0, 0.4), (2.1, 0.4)], [(1, 0.3), (1, 1)], [(2, 0.3), (2, 0.4)]], INK, 1.5)
        for total in (0, 1, 2):
            stack.text((total, 0.08), str(total), GREY, SMALL, "centre")
