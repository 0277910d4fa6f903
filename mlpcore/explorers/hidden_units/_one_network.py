"""One network, retrained whenever a control changes."""

from collections.abc import Iterator

import numpy as np

from ..._classifier import Classifier
from ..._network import Network
from ..._validation import Array
from ...live import Explorer, Seed, Slider, State, Steps, Toggle
from ...plots import Panel, plane, readouts, style, units
from ...plots.style import GREY, INK, RULE, SMALL, TEST, TRAINING
from .._fast_logits import compute_error_rate, create_fast_logit_function
from .._posterior_probe import CAPTION_HEIGHT, draw_posteriors
from .._sources import DataSource
from ._problems import (
    DECAYS,
    EPOCH_COUNT,
    PROBLEMS,
    add_relative_probe,
    compute_bayes_error,
    create_model_logit_function,
    describe_training,
    encode_test_labels,
    load_problem,
    trace_bayes_boundary,
)


class HiddenUnits(Explorer):
    """A network's decision regions over its training points, with its error rates and a map of each hidden unit.

    The network is retrained whenever a control that affects training changes.

    Parameters
    ----------
    units : int
        Number of hidden units.
    data : str, Data or (X, labels)
        Name of a built-in problem, or a data set with two features.
    decay : float
        Weight decay (L2 regularisation) coefficient.
    lines : bool
        Whether to draw the line z = 0 of each hidden unit.
    seed : int
        Seed of the initial weights.
    unit : int
        Index of the unit whose weights are shown.
    probe : array_like of shape (2,)
        Point at which the posteriors are shown, as fractions of the width and height of the axes.
    """

    narrow_height = 740

    units = Slider("Hidden units", 0, 64, 8)
    data = DataSource(PROBLEMS)
    decay = Steps("Weight decay", DECAYS, 0.3)
    lines = Toggle("Units' lines", True, restart=False)
    seed = Seed()
    unit = State(0, restart=False)
    probe = State((0.9, 0.18), restart=False)

    def compute(self) -> Iterator[object]:
        self.training, self.test = load_problem(self.data)
        self.model = Classifier(self.training.X, self.training.labels, self.units, self.seed)
        yield None
        yield from self.model.steps(self.decay, EPOCH_COUNT)

    def draw(self, page: Panel) -> None:
        net = self.model.unscaled()
        page = readouts.footer(page, readouts.describe_network(net), *describe_training(self.decay))
        left, right = page.columns(4, 3, narrow=(8, 7))
        unit_index = min(self.unit, len(net.weights[0]) - 1)
        show_unit_lines = self.lines and self.units > 0
        show_bayes_boundary = self.data == "islands"
        legend = list(plane.class_key(self.training))
        if show_unit_lines:
            legend.append(("a unit's z = 0", RULE, "-"))
        if show_bayes_boundary:
            legend.append(("Bayes boundary", INK, "--"))
        left = left.key(legend)
        axes = plane.axes(left.inset(top=CAPTION_HEIGHT), self.training)
        compute_logits = create_model_logit_function(self.model)
        plane.regions(axes, compute_logits, self.training.colour_indices, squash=net.output, spacing=3.5)
        if show_unit_lines:
            plane.unit_lines(axes, net.weights[0], (GREY, 0.55 if self.units < 20 else 0.3))
            plane.unit_lines(axes, net.weights[0][unit_index], style.CHOSEN, 2)
        plane.examples(axes, self.training)
        if show_bayes_boundary:
            axes.lines(trace_bayes_boundary(), INK, 1.5, dashed=True)
        position = add_relative_probe(self, axes, self.training, self.probe)
        draw_posteriors(left, self.training, self.model.predict_proba([position])[0])
        below = self._draw_error_rates(right.heading("Error rate"), compute_logits)
        self._draw_units(below, axes, net, unit_index)

    def _draw_error_rates(self, panel: Panel, compute_logits: plane.Field) -> Panel:
        """Draw the error rates as bars, and return the panel below them."""
        test_codes = encode_test_labels(self.training, self.test)
        baseline_error = float(np.mean(test_codes != np.bincount(self.training.codes).argmax()))
        rows = [
            (
                "training set",
                compute_error_rate(compute_logits(self.training.X), self.training.codes),
                TRAINING,
            ),
            ("test set", compute_error_rate(compute_logits(self.test.X), test_codes), TEST),
            ("majority class", baseline_error, RULE),
        ]
        if self.data == "islands":
            rows.append(("Bayes error", compute_bayes_error(), INK))
        return readouts.bars(panel, rows, min(1, 1.2 * baseline_error))

    def _draw_units(self, panel: Panel, axes: Panel, net: Network, j: int) -> None:
        """Draw a heat map of each first-layer unit over the limits of `axes`, and the weights of unit j."""
        W_first, W_last = net.weights[0], net.weights[-1]
        is_multiclass = len(W_last) > 1
        if self.units:
            panel = panel.heading("Each hidden unit's output: point at one")
            low, high = "−1", "+1"
        else:
            panel = panel.heading("No hidden units. The outputs:")
            low, high = "0", "1"
        panel = panel.inset(top=-4).key([(low, style.BLUE, "■"), (high, style.ORANGE, "■")])
        text_height = 92 if is_multiclass and self.units else 56
        text_panel = panel.inset(top=panel.height - text_height)

        W_scaled = self.model.network.weights[0]
        compute_sums = create_fast_logit_function(
            Network([W_scaled], output="linear"), self.model.mean, self.model.scale
        )

        def compute_activations(X: Array) -> Array:
            """Return the first layer's outputs, scaled to the range −1 to 1."""
            return np.tanh(compute_sums(X)) if self.units else 2 * net(X) - 1

        gallery_panel = panel.inset(bottom=text_panel.height + 2)
        units.gallery(
            gallery_panel, axes, compute_activations, len(W_first), j, lambda index: self.set(unit=index)
        )
        feature_names = [name.split()[0] for name in self.training.features]
        formula = readouts.weighted_sum(W_first[j], feature_names, ".3g")
        if not self.units:
            class_name = plane.class_key(self.training)[j if is_multiclass else 1][0]
            text_panel.paragraph(f"For {class_name}, z = {formula}", size=SMALL)
            return
        digits = 1 if is_multiclass else 2
        weights = " ".join(style.number(weight, digits) for weight in W_last[:, j + 1])
        biases = " ".join(style.number(bias, digits) for bias in W_last[:, 0])
        if is_multiclass:
            text = f"Its weights into the outputs, in the key's order:\n{weights}\nTheir biases:\n{biases}"
        else:
            text = f"Its weight into the output is {weights}.\nThe output's bias is {biases}."
        equation = f"h{style.subscript(j + 1)} = tanh({formula})"
        text_panel.paragraph(equation, style.CHOSEN, SMALL, bold=True).paragraph(text, size=SMALL)
