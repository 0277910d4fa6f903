"""The baselines that explorers are compared with. Each `show_` function displays a slider and a figure."""

import io
import warnings

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlpcore.data import vowels
from mlpcore.live import Explorer, Slider

FIGURE_OPTIONS = {"figsize": (9, 4.5), "dpi": 100}

# The reference scene: a 200x200 field with its zero contour, 500 points and one curve. It needs no training.
GRID_X, GRID_Y = np.meshgrid(np.linspace(-2, 2, 200), np.linspace(-2, 2, 200))
POINTS = np.random.default_rng(0).uniform(-2, 2, (500, 2))


def create_slider():
    return ipywidgets.IntSlider(8, min=1, max=64)


def compute_scene(value):
    field = np.tanh(np.sin(GRID_X * (1 + value / 32)) + GRID_Y)
    curve = np.exp(-np.arange(200) / (10 + value))
    return field, curve


def show_interact_with_pyplot():
    """Create a new figure for each value."""

    def draw_figure(value):
        field, curve = compute_scene(value)
        _, (field_axes, curve_axes) = plt.subplots(1, 2, **FIGURE_OPTIONS)
        field_axes.contourf(GRID_X, GRID_Y, field, 20, cmap="RdBu")
        field_axes.contour(GRID_X, GRID_Y, field, [0], colors="k")
        field_axes.scatter(*POINTS.T, c=POINTS[:, 1] > 0, s=12)
        curve_axes.plot(curve)
        plt.show()

    ipywidgets.interact(draw_figure, value=create_slider())


def show_interact_with_scikit_learn():
    """Train and draw the scene of HiddenUnits. The units' outputs are tiled in one image, as that is fastest."""
    training, test = vowels().against_rest("hud").odd_and_even()
    x_limits = (130, 1300)
    y_limits = (400, 3800)
    grid_x, grid_y = np.meshgrid(np.linspace(*x_limits, 200), np.linspace(*y_limits, 200))
    grid = np.column_stack([grid_x.ravel(), grid_y.ravel()])
    warnings.simplefilter("ignore")

    def draw_figure(unit_count):
        scaler = StandardScaler()
        classifier = MLPClassifier((unit_count,), "tanh", solver="lbfgs", alpha=0.3, random_state=0)
        model = make_pipeline(scaler, classifier).fit(training.X, training.codes)
        probabilities = model.predict_proba(grid)[:, 1].reshape(grid_x.shape)
        W = classifier.coefs_[0] / scaler.scale_[:, None]
        b = classifier.intercepts_[0] - scaler.mean_ @ W
        _, axes = plt.subplot_mosaic(
            [["plane", "errors"], ["plane", "units"], ["plane", "units"]], **FIGURE_OPTIONS
        )

        axes["plane"].contourf(grid_x, grid_y, probabilities, 20, cmap="RdBu")
        axes["plane"].contour(grid_x, grid_y, probabilities, [0.5], colors="k")
        axes["plane"].scatter(*training.X.T, c=training.codes, s=12)
        axes["plane"].plot(x_limits, -(b + np.outer(x_limits, W[0])) / W[1], "grey", lw=1)
        axes["plane"].set(xlim=x_limits, ylim=y_limits, xlabel="F1 (Hz)", ylabel="F2 (Hz)")

        error_rates = [1 - model.score(subset.X, subset.codes) for subset in (training, test)]
        bars = axes["errors"].barh(["training", "test", "commonest"], [*error_rates, test.codes.mean()])
        axes["errors"].bar_label(bars, fmt="{:.1%}")

        # Tiles of 40x40 pixels, in rows of four.
        tiles = np.tanh(grid.reshape(200, 200, 2)[::5, ::5] @ W + b)
        tiles = np.pad(tiles, ((0, 0), (0, 0), (0, -unit_count % 4))).reshape(40, 40, -1, 4)
        axes["units"].imshow(tiles.transpose(2, 0, 3, 1).reshape(-1, 160), cmap="RdBu", origin="lower")
        axes["units"].axis("off")
        plt.show()

    ipywidgets.interact(draw_figure, unit_count=create_slider())


def show_empty_round_trip():
    """Set an 8x8 image for each value, which gives a lower bound on any widget's latency."""
    slider = create_slider()
    image = ipywidgets.Image()

    def update_image(_=None):
        buffer = io.BytesIO()
        Image.new("L", (8, 8), slider.value).save(buffer, "png")
        image.value = buffer.getvalue()

    slider.observe(update_image, "value")
    update_image()
    return ipywidgets.VBox([slider, image])


def show_blank_explorer():
    """Draw one number on a canvas of the usual size, which gives a lower bound on any explorer's latency."""

    class Blank(Explorer):
        value = Slider("value", 1, 64, 8)

        def draw(self, page):
            page.text((10, 10), str(self.value))

    return Blank()
