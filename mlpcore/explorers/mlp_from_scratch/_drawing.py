"""A drawing pad, with the network's hidden units and posteriors for the digit on it."""

import math
from typing import Any

import numpy as np

from ..._validation import Array
from ...activations import softmax
from ...live import State, button
from ...plots import Panel, readouts, style
from ...plots.style import CHOSEN, GREY, INK, ORANGE, RULE, SMALL
from ._images import (
    convert_ink_to_rgb,
    convert_weights_to_rgb,
    crop_to_grid,
    draw_images,
    list_weight_key,
    outline_cell,
)
from ._program import CLASS_COUNT, IMAGE_SIZE, INPUT_SIZE, _TrainedNetworkExplorer, downsample_images
from ._strokes import rasterise_strokes, smooth_stroke

PAD_SIZE = 100
MIN_POINT_DISTANCE = 1.5  # in pad coordinates; closer points would record the pointer's jitter
OUTPUT_COLOUR_LIMIT = 4
SAMPLE_STROKES = (
    ((30, 24), (48, 15), (65, 22), (63, 38), (46, 48), (64, 54), (70, 70), (56, 84), (38, 84), (27, 76)),
)


class DrawDigit(_TrainedNetworkExplorer):
    """A pad on which to draw a digit. Beside it are the 14×14 image that the network receives, the outputs of its
    hidden units, the weights of one unit, and the posterior probability of each digit.

    Parameters
    ----------
    weights : list of ndarray, optional
        A trained network with 196 inputs and 10 outputs. By default the explorer trains one.
    stages : Stages
        The functions to run, from `select_stages`.
    strokes : sequence of sequence of (x, y), optional
        The drawing, in coordinates from 0 to 100 with y downwards. By default it is a sample.
    unit : int, optional
        The index of the hidden unit whose weights are shown. By default it is the most active one.
    """

    height = 400
    narrow_height = 460

    strokes = State(None, restart=False)
    unit = State(None, restart=False)

    @button("Clear")
    def clear_pad(self) -> None:
        """Erase the drawing."""
        self.set(strokes=(), unit=None)

    @button("Undo stroke")
    def undo_stroke(self) -> None:
        """Remove the last stroke."""
        self.strokes = (self.strokes or ())[:-1]

    def draw(self, page: Panel) -> None:
        page = readouts.footer(page, *self._describe_network())
        if page.is_narrow:
            pad, posteriors = page.inset(bottom=page.height - 240).columns(5, 4, gap=12)
            layers = page.inset(top=246)
        else:
            pad, right = page.columns(41, 59, gap=14)
            layers, posteriors = right.rows(3, 2, gap=4)
        key = [(f"output ≥ {OUTPUT_COLOUR_LIMIT}", style.GREEN, "■")]
        key += [(f"w {label}", colour, symbol) for label, colour, symbol in list_weight_key()[::2]]
        layers.inset(top=layers.height - 20).key(key)
        images = layers.inset(bottom=24).columns(1, 1, 1, gap=10)
        strokes = SAMPLE_STROKES if self.strokes is None else self.strokes
        self._draw_pad(pad, strokes)

        image = rasterise_strokes(strokes) if strokes else np.zeros((IMAGE_SIZE, IMAGE_SIZE))
        X = downsample_images(image[None])
        Y = self.stages.forward(self.network, (X - self.mean) / self.deviation)
        draw_images(images[0].heading("Inputs"), convert_ink_to_rgb(X.reshape(1, INPUT_SIZE, INPUT_SIZE)))
        if len(Y) > 2:
            self._draw_hidden_layer(images[1], images[2], np.asarray(Y[1])[0])
        y = softmax(np.asarray(Y[-1]))[0]
        self._draw_posteriors(posteriors.heading(f"Prediction: {y.argmax()}" if strokes else "No ink yet"), y)

    def _draw_posteriors(self, panel: Panel, y: Array) -> None:
        entries = [(str(k), y[k], CHOSEN if k == y.argmax() else RULE) for k in range(CLASS_COUNT)]
        if panel.is_narrow:
            readouts.bars(panel, entries, 1, "{:.2f}")
            return
        ticks = {k: str(k) for k in range(CLASS_COUNT)}
        axes = panel.axes((-0.5, 9.5), (0, 1.3), ylabel="posterior", xticks=ticks, yticks={0: "0", 1: "1"})
        for k, (_, posterior, colour) in enumerate(entries):
            axes.rectangle((k - 0.36, 0), (k + 0.36, posterior), colour)
            axes.text((k, posterior), f"{posterior:.2f}", size=SMALL, align="centre", offset=(0, -10))

    def _draw_pad(self, panel: Panel, strokes: Any) -> None:
        frame = crop_to_grid(panel.heading("Draw a digit here"))
        frame.rectangle((0, 0), (frame.width, frame.height), style.tint(ORANGE, 0.06), RULE, 1.5)
        pad = frame.scaled((0, PAD_SIZE), (PAD_SIZE, 0))
        if strokes:
            colour, width = GREY if self.strokes is None else INK, frame.width / 18
            pad.lines([smooth_stroke(stroke) for stroke in strokes], colour, width)
            pad.points([stroke[end] for stroke in strokes for end in (0, -1)], colour, width, edge=None)
        # A drag keeps the callback of the frame in which it began, so this index identifies its stroke.
        stroke_index = len(self.strokes or ())
        pad.area(move=lambda point: self._extend_stroke(stroke_index, point))

    def _extend_stroke(self, index: int, point: Array) -> None:
        strokes = self.strokes or ()
        stroke = strokes[index] if index < len(strokes) else ()
        if not stroke or math.dist(stroke[-1], point) >= MIN_POINT_DISTANCE:
            self.strokes = (*strokes[:index], (*stroke, point.round(1)))

    def _draw_hidden_layer(self, outputs_panel: Panel, weights_panel: Panel, outputs: Array) -> None:
        strengths = np.minimum(outputs / OUTPUT_COLOUR_LIMIT, 1)[:, None, None, None]
        colours = 1 - strengths * (1 - np.array(style.tint(style.GREEN, 1)))
        column_count = math.ceil(math.sqrt(len(outputs)))
        grid = draw_images(outputs_panel.heading("Hidden units"), colours, column_count)
        index = int(outputs.argmax()) if self.unit is None else min(self.unit, len(outputs) - 1)
        outline_cell(grid, index)
        grid.area(hover=lambda point: self.set(unit=int(point[1]) * column_count + int(point[0])))
        weights_panel = weights_panel.heading(f"Unit {index + 1}: {outputs[index]:.1f}")
        draw_images(weights_panel, convert_weights_to_rgb(self.network[0][[index]]))
