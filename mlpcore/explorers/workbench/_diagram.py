"""The network's diagram, on which inputs are switched, and layers and units are added and removed."""

from functools import lru_cache, partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from ..._model import FEATURE_FUNCTIONS
from ..._validation import Array
from ...plots import Panel, measure_text, style, truncate_text, units
from ...plots.style import BLUE, CHOSEN, GREY, INK, ORANGE, SMALL, number
from ._buttons import crop, draw_button, get_button_height
from ._networks import INPUT_TERMS, LAYER_SIZE_CONTROLS, MAX_UNIT_COUNT, get_terms
from ._scene import Scene, format_term

MAX_TILE_SIZE_PX = 56
MAX_LISTED_FEATURE_COUNT = 5  # With more, the features after the second share one row.
MAX_CONNECTION_COUNT = 64  # between two layers; those of the largest magnitude are drawn
FULL_WIDTH_WEIGHT = 3.2
WIDTH_LEVEL_COUNT = 4
DRAG_PX_PER_UNIT_WEIGHT = 30
CURVE_FRACTIONS = np.array([0, 0.1, 0.2, 0.33, 0.67, 0.8, 0.9, 1, np.nan])


class InputRow(NamedTuple):
    """A tile of the input layer. `control` switches it, and is "" for a feature that is always an input."""

    control: str
    term: tuple[Any, ...]
    is_active: bool


class LayerLayout(NamedTuple):
    """The geometry of a layer's tiles, in pixels from the top left of the diagram."""

    left: int
    top: int
    column_count: int
    row_count: int
    tile_size: int

    @property
    def right(self) -> int:
        return self.left + self.column_count * self.tile_size

    def crop(self, panel: Panel) -> Panel:
        return crop(panel, self.left, self.top, self.right - self.left, self.row_count * self.tile_size)

    def get_heights(self, tile_indices: Array) -> Array:
        return self.top + self.tile_size * (tile_indices // self.column_count + 0.5)


def list_input_rows(scene: Scene) -> list[InputRow]:
    terms, feature_count = get_terms(scene.model), scene.problem.feature_count
    rows = [
        InputRow(name, term, term in terms)
        for name, term in INPUT_TERMS.items()
        if max(term[1:]) < feature_count and (term in terms or name in scene.visible_names)
    ]
    listed_count = feature_count if feature_count <= MAX_LISTED_FEATURE_COUNT else 3
    return rows + [InputRow("", ("x", i), True) for i in range(2, listed_count)]


def compute_terms(scene: Scene, rows: list[InputRow], points: Array) -> Array:
    """Return the value of each row's term at plotted points, of shape (point_count, row_count)."""
    features = ((scene.expand_points(points) - scene.model.mean) / scene.model.scale).T
    return np.array(
        [FEATURE_FUNCTIONS[kind](*(features[i] for i in columns)) for _, (kind, *columns), _ in rows]
    ).T


class Diagram:
    """Draws the displayed network in `panel`, with each unit as a tile of its output over `data_axes`."""

    def __init__(self, panel: Panel, scene: Scene, data_axes: Panel) -> None:
        self.scene = scene
        self.network = scene.model.network
        self.data_axes = data_axes
        self.header = panel
        self.canvas = panel.inset(top=get_button_height(panel) + 5)
        self.rows = list_input_rows(scene)
        self.names = self._format_input_names()
        margin = ceil(max(measure_text(name, SMALL) for name in self.names)) + 3
        sizes = self.network.sizes
        self.layers = _compute_layout(
            self.canvas.width, self.canvas.height, margin, (len(self.rows), *sizes[1:])
        )
        active_indices = [index for index, row in enumerate(self.rows) if row.is_active]
        active_indices += active_indices[-1:] * (sizes[0] - len(active_indices))
        tile_indices = [np.array(active_indices), *map(np.arange, sizes[1:])]
        self.heights = [layer.get_heights(indices) for layer, indices in zip(self.layers, tile_indices)]

    def draw(self) -> None:
        l, j, i = self.scene.selected_weight
        self._draw_size_buttons()
        if i > 0:
            (curve,) = self._compute_curves(l, np.array([j]), np.array([i - 1]))
            self.canvas.line(curve, style.tint(CHOSEN, 0.3), 8)
        self._draw_connections()
        self._draw_units()
        if i > 0:
            midpoint = (curve[0] + curve[-2]) / 2
            drag = partial(self._drag_weight, float(self.network.weights[l][j, i]), midpoint)
            self.canvas.handle(midpoint, move=drag, ring=CHOSEN, radius=10, name="The chosen weight")

    def _format_input_names(self) -> list[str]:
        names = [format_term(row.term) for row in self.rows]
        room = min(self.canvas.width - 90 - 72 * len(self.network.weights[1:]), 150)
        for index, (_, (kind, column, *_), _) in enumerate(self.rows):
            if kind == "x" and self.scene.model.columns and room > 75:
                names[index] = (
                    f"{truncate_text(self.scene.problem.data.features[column], SMALL, room - 20)} {names[index]}"
                )
        if self.scene.problem.feature_count > MAX_LISTED_FEATURE_COUNT:
            names[-1] = f"x₃ to x{style.subscript(self.scene.problem.feature_count)}"
        return names

    def _draw_size_buttons(self) -> None:
        header, y = self.header, get_button_height(self.header) / 2
        header.text((self.layers[0].right, y), "Inputs", GREY, SMALL, "right")
        if len(self.layers) < 5:
            header.text((header.width, y), "Output", GREY, SMALL, "right")
        for index, (name, layer) in enumerate(zip(LAYER_SIZE_CONTROLS, self.layers[1:-1]), start=1):
            size, x = self.network.sizes[index], (layer.left + layer.right) // 2
            is_roomy = header.width / len(self.layers) > 105
            text = f"{size} unit{'s' * (size > 1)}" if is_roomy else str(size)
            header.text((x, y), text, INK, SMALL, "centre")
            half_width, width = (30, 26) if is_roomy else (10, 20)
            for sign, change, left in (("−", -1, x - half_width - width), ("+", 1, x + half_width)):
                if name in self.scene.visible_names:
                    action = (
                        self.scene.bind(**{name: size + change})
                        if 1 <= size + change <= MAX_UNIT_COUNT
                        else None
                    )
                    description = f"{'Add' if change > 0 else 'Remove'} a unit in layer {index}"
                    draw_button(header, left, 0, sign, action, name=description, width=width)

    def _compute_curves(self, l: int, j: Array, i: Array) -> Array:
        """Return the connections from units `i` of layer `l` to units `j`, of shape (count, point_count, 2)."""
        start, end = self.layers[l].right - 2, self.layers[l + 1].left + 2
        source = self.heights[l][i, None]
        curves = np.empty((len(i), len(CURVE_FRACTIONS), 2))
        curves[..., 0] = start + (end - start) * CURVE_FRACTIONS
        curves[..., 1] = source + (self.heights[l + 1][j, None] - source) * _ease(CURVE_FRACTIONS)
        return curves

    def _draw_connections(self) -> None:
        """Draw all the connections as one path for each sign and width."""
        curves, weights = [], []
        for l, W in enumerate(self.network.weights):
            w = W[:, 1:].ravel()
            indices = np.arange(len(w))
            if len(w) > MAX_CONNECTION_COUNT:
                indices = np.argpartition(-np.abs(w), MAX_CONNECTION_COUNT)[:MAX_CONNECTION_COUNT]
            curves.append(self._compute_curves(l, *np.divmod(indices, W.shape[1] - 1)))
            weights.append(w[indices])
            gap = self.canvas.inset(self.layers[l].right, 0, self.canvas.width - self.layers[l + 1].left)
            gap.area(click=partial(self._select_connection, l), name=f"Connections into layer {l + 1}")
        points, w = np.concatenate(curves) + self.canvas.box[:2], np.concatenate(weights)
        levels = np.copysign(
            np.clip(np.ceil(np.abs(w) * (WIDTH_LEVEL_COUNT / FULL_WIDTH_WEIGHT)), 1, WIDTH_LEVEL_COUNT), w
        )
        for level in sorted(set(levels.tolist()), key=lambda level: (abs(level), level)):
            strength = abs(level) / WIDTH_LEVEL_COUNT
            colour = style.tint(ORANGE if level > 0 else BLUE, 0.2 + 0.8 * strength)
            width = max(1, (3.8 if len(w) < 50 else 2.2) * strength)
            self.canvas.page.add_path(points[levels == level].reshape(-1, 2), None, colour, round(width, 1))

    def _draw_units(self) -> None:
        scene, (l, j, _) = self.scene, self.scene.selected_weight
        smallest = min(layer.tile_size for layer in self.layers)
        grid = units.create_sample_grid(
            self.data_axes, smallest if self.canvas.page.is_draft else max(smallest, 24)
        )
        inputs = compute_terms(scene, self.rows, grid)
        inputs = np.clip(inputs / 1.5, -1, 1) * [1 if row.is_active else 0.22 for row in self.rows]
        outputs = scene.run_forward_pass(grid).y
        if self.network.output == "sigmoid":  # as on the large plot, where class 0 is blue
            outputs[-1] = 2 * outputs[-1] - 1
        for index, (layer, values) in enumerate(zip(self.layers, [inputs, *outputs[1:]])):
            panel = layer.crop(self.canvas)
            gap = 4 if layer.tile_size > 30 else 3 if layer.tile_size > 20 else 1
            units.draw_tiles(panel, values, layer.column_count, j if index == l + 1 else None, gap)
            if index:
                point, select = partial(self._point_at_unit, index), partial(self._select_unit, index)
                panel.area(click=select, hover=point, name=f"Units of layer {index}")

        layer = self.layers[0]
        active_count = sum(row.is_active for row in self.rows)
        for index, (row, name) in enumerate(zip(self.rows, self.names)):
            panel = crop(self.canvas, 0, layer.top + index * layer.tile_size, layer.right, layer.tile_size)
            panel.text(
                (layer.left - 2, panel.height / 2), name, INK if row.is_active else "#858d97", SMALL, "right"
            )
            can_switch = row.control in scene.visible_names and (active_count > 1 or not row.is_active)
            switch = scene.bind(**{row.control: not row.is_active}) if can_switch else None
            description = f"Input {name}, {'on' if row.is_active else 'off'}"
            panel.area(click=switch, hover=scene.bind(pointed=(0, index)), name=description)
        centres = [(layer.right - layer.tile_size / 2, y) for y in sorted(set(self.heights[0].tolist()))]
        corners = (units.UNIT_SQUARE - 0.5) * (layer.tile_size - 5)
        self.canvas.lines(np.array(centres)[:, None] + corners, INK, 1.5)

    def _find_unit(self, index: int, position: Array) -> int:
        layer = self.layers[index]
        column, row = (position // layer.tile_size).astype(int).tolist()
        return int(min(row * layer.column_count + column, self.network.sizes[index] - 1))

    def _point_at_unit(self, index: int, position: Array) -> None:
        self.scene.set_controls(pointed=(index, self._find_unit(index, position)))

    def _select_unit(self, index: int, position: Array) -> None:
        j = self._find_unit(index, position)
        self.scene.set_controls(chosen=(index - 1, j, self.scene.selected_weight[2]), pointed=(index, j))

    def _select_connection(self, l: int, position: Array) -> None:
        fraction = _ease(position[0] / (self.layers[l + 1].left - self.layers[l].right))
        heights = self.heights[l] + fraction * (self.heights[l + 1][:, None] - self.heights[l])
        j, i = np.unravel_index(np.abs(heights - position[1]).argmin(), heights.shape)
        self.scene.set_controls(chosen=(l, j, i + 1), pointed=None)

    def _drag_weight(self, initial_weight: float, start: Array, position: Array) -> None:
        weight = initial_weight + (start[1] - position[1]) / DRAG_PX_PER_UNIT_WEIGHT
        self.scene.set_controls(weight=np.clip(weight, -1e6, 1e6))


def draw_weight_caption(panel: Panel, scene: Scene) -> None:
    """Write the selected weight and bias, and the key to the colours."""
    l, j, i = scene.selected_weight
    weights, unit = scene.model.network.weights[l][j], scene.format_unit_name(l + 1, j)
    text = f"{unit}: bias {number(weights[0])}"
    if i > 0:
        text = f"{scene.format_unit_name(l, i - 1)} → {unit}: w = {number(weights[i])}, bias {number(weights[0])}"
    panel.text((0, 9), truncate_text(text, SMALL, panel.width - 160), CHOSEN, SMALL)
    panel.text((panel.width - 76, 9), "■ negative", BLUE, SMALL, "right")
    panel.text((panel.width, 9), "■ positive", ORANGE, SMALL, "right")


def _ease(fraction: Any) -> Any:
    return fraction * fraction * (3 - 2 * fraction)


@lru_cache(maxsize=16)
def _compute_layout(width: float, height: float, margin: int, sizes: tuple[int, ...]) -> list[LayerLayout]:
    """Put the inputs at the left and the outputs at the right, and space the hidden layers evenly between."""
    max_width = (width - margin) / len(sizes) - 14

    def fit_tiles(size: int, can_wrap: bool) -> tuple[int, int, int]:
        def get_tile_size(column_count: int) -> float:
            return min(
                MAX_TILE_SIZE_PX, min(max_width, 130) / column_count, height / ceil(size / column_count)
            )

        column_count = max(range(1, 9), key=get_tile_size) if can_wrap and height / size < 22 else 1
        return column_count, ceil(size / column_count), int(get_tile_size(column_count))

    shapes = [fit_tiles(size, index > 0) for index, size in enumerate(sizes)]
    first_edge = margin + shapes[0][2]
    last_edge = width - shapes[-1][0] * shapes[-1][2]
    # Each hidden layer needs 62 px for its buttons, which may extend over the output layer.
    padding = min(
        0.5 * (last_edge - first_edge) / len(sizes[1:]), (last_edge - first_edge - 62 * len(sizes[2:])) / 2
    )
    slot_width = (last_edge - first_edge - 2 * max(padding, 0)) / max(len(sizes) - 2, 1)
    layers = []
    for index, (column_count, row_count, tile_size) in enumerate(shapes):
        centre = first_edge + max(padding, 0) + slot_width * (index - 0.5)
        left = (
            margin
            if index == 0
            else last_edge
            if index == len(sizes) - 1
            else centre - column_count * tile_size / 2
        )
        layers.append(
            LayerLayout(
                int(left), int(height - row_count * tile_size) // 2, column_count, row_count, tile_size
            )
        )
    return layers
