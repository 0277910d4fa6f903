"""One wide hidden layer compared with two narrow ones."""

from collections.abc import Iterator
from itertools import zip_longest

from ..._classifier import DEFAULT_DECAY, Classifier
from ...live import Explorer, Seed, Slider, State
from ...plots import Panel, plane, readouts
from .._fast_logits import compute_error_rate
from .._posterior_probe import CAPTION_HEIGHT, draw_posteriors
from .._sources import DataSource
from ._problems import (
    EPOCH_COUNT,
    PROBLEMS,
    add_relative_probe,
    create_model_logit_function,
    describe_training,
    encode_test_labels,
    load_problem,
)


def count_weights(model: Classifier) -> int:
    return model.network._weight_count


class DeepOrWide(Explorer):
    """Two networks with about as many weights as each other: one with one hidden layer, and one with two.

    Parameters
    ----------
    units : int
        Width of each hidden layer of the deeper network.
    data : str, Data or (X, labels)
        Name of a built-in problem, or a data set with two features.
    seed : int
        Seed of the initial weights.
    probe : array_like of shape (2,)
        Point at which the posteriors are shown, as fractions of the width and height of the axes.
    """

    narrow_height = 740

    units = Slider("Units in each of two layers", 1, 14, 6)
    data = DataSource(PROBLEMS, "spirals")
    seed = Seed()
    probe = State((0.9, 0.18), restart=False)

    def compute(self) -> Iterator[object]:
        self.training, self.test = load_problem(self.data)
        X, labels = self.training.X, self.training.labels
        deep_model = Classifier(X, labels, (self.units, self.units), self.seed)
        input_count, *_, output_count = deep_model.network.sizes
        # One hidden layer has width × (1 + input_count + output_count) + output_count weights.
        width = round((count_weights(deep_model) - output_count) / (1 + input_count + output_count))
        wide_model = Classifier(X, labels, width, self.seed)
        self.models = wide_model, deep_model
        yield None
        yield from zip_longest(*(model.steps(DEFAULT_DECAY, EPOCH_COUNT) for model in self.models))

    def draw(self, page: Panel) -> None:
        output_label = f"{self.models[0].network.output} output"
        page = readouts.footer(page, "tanh hidden units", output_label, *describe_training(DEFAULT_DECAY))
        panels = page.key(plane.class_key(self.training)).columns(1, 1, narrow=(1, 1))
        test_codes = encode_test_labels(self.training, self.test)
        for panel, model, title in zip(panels, self.models, ("One hidden layer", "Two hidden layers")):
            architecture = "-".join(map(str, model.network.sizes))
            panel = panel.heading(f"{title}: {architecture}, {count_weights(model)} weights")
            compute_logits = create_model_logit_function(model)
            training_error = compute_error_rate(compute_logits(self.training.X), self.training.codes)
            test_error = compute_error_rate(compute_logits(self.test.X), test_codes)
            panel = panel.paragraph(f"Error rate: {training_error:.1%} training, {test_error:.1%} test")
            axes = plane.axes(panel.inset(top=CAPTION_HEIGHT), self.training)
            spacing = 4.5 if page.page.is_draft else 2.5
            plane.regions(
                axes,
                compute_logits,
                self.training.colour_indices,
                squash=model.network.output,
                spacing=spacing,
            )
            plane.examples(axes, self.training, size=6)
            position = add_relative_probe(self, axes, self.training, self.probe)
            draw_posteriors(panel, self.training, model.predict_proba([position])[0])
