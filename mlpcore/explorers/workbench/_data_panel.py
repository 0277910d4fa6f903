"""The large plot: the examples, the network's output, and the brushes that paint new examples."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..._validation import Array
from ...plots import Limits, Panel, plane, style, truncate_text
from ...plots.style import CHOSEN, GREY, INK, NORMAL, SMALL, WHITE
from ._buttons import BUTTON_GAP, draw_button, get_button_height, measure_button
from ._diagram import compute_terms, list_input_rows
from ._pinned_run import PinnedRun, get_view_key, trace_boundaries
from ._problem import MAX_SAMPLE_SIZE, Problem
from ._scene import MOVE_PROBE, Scene, format_term

BRUSH_SPACING_PX = 11
HEADING_HEIGHT = 24


def draw_data(panel: Panel, scene: Scene) -> tuple[Panel, Array]:
    """Draw the panel. Return its axes, and the position of the probe in data coordinates."""
    problem, values = scene.problem, scene.values
    data = problem.held_out_sets["test"] if values.test_points else scene.training_data
    X, labels = data.X[-MAX_SAMPLE_SIZE:, scene.visible_features], data.labels[-MAX_SAMPLE_SIZE:]
    plot_panel = _draw_brushes(panel.inset(top=HEADING_HEIGHT), scene)
    title = ""
    if len(scene.visible_features) == 1:
        axes = _draw_single_feature(plot_panel, scene, X, labels)
    else:
        axes = _draw_axes(plot_panel, scene)
        title = _draw_pointed_unit(axes, scene)
        if not title:
            _draw_output(axes, scene)
        _draw_examples(axes, problem, X, labels)
        if not scene.model.columns:
            xlabel, ylabel = (problem.data.features[i] for i in scene.visible_features)
            axes.inset().text((axes.width - 4, axes.height - 11), xlabel, GREY, SMALL, "right")
            axes.inset().text((5, 10), ylabel, GREY, SMALL)
    if values.pinned and not title and (pinned := PinnedRun(*values.pinned)).view_key == get_view_key(scene):
        axes.lines([np.reshape(line, (-1, 2)) for line in pinned.boundary], CHOSEN, 2.2)

    unit_axes = axes.scaled((0, 1), (0, 1))
    probe_point = axes.to_data(unit_axes.to_page(values.probe))
    if values.click in problem.brushes:
        paint = partial(_paint_example, scene, axes)
        axes.area(click=partial(paint, 0), move=partial(paint, BRUSH_SPACING_PX), name="Paint examples")
        title = title or "Drag to paint, and Play to train"
    else:
        is_audible = values.data == "vowels" and scene.visible_features == [0, 1]

        def place_probe(position: Array) -> None:
            scene.set_controls(probe=position, pointed=None)
            if is_audible:
                scene.play_vowel(*axes.to_data(unit_axes.to_page(position)))

        unit_axes.area(click=place_probe, name="Place the probe")
        unit_axes.handle(
            values.probe, move=lambda position: scene.set_controls(probe=position), name="The probe"
        )
        title = title or _describe_prediction(scene, probe_point) + (
            "  ♪ click to hear" if is_audible else ""
        )
    panel.text((0, 11), truncate_text(title, NORMAL, panel.width, True), bold=True)
    return axes, probe_point


def _draw_axes(panel: Panel, scene: Scene) -> Panel:
    """Draw axes that contain the data, with equal scales if the features' ranges are similar."""
    xlabel, ylabel = (scene.problem.data.features[i] for i in scene.visible_features)
    (left, right), (bottom, top) = plane.compute_limits(scene.problem.bounds[:, scene.visible_features])
    # The default names are short enough to stand inside the plot, which can then be larger.
    has_names = bool(scene.model.columns)
    panel = panel.inset(left=0 if has_names else -10, right=-8)
    if 0.5 < (right - left) / (top - bottom) < 2:
        aspect_ratio = (panel.width - 52 - 20 * has_names) / (panel.height - 29 - 20 * has_names)
        half_height = max((right - left) / aspect_ratio, top - bottom) / 2
        x, y, half_width = (left + right) / 2, (bottom + top) / 2, half_height * aspect_ratio
        left, right, bottom, top = x - half_width, x + half_width, y - half_height, y + half_height
    return panel.axes((left, right), (bottom, top), *((xlabel, ylabel) if has_names else ("", "")))


def _draw_brushes(panel: Panel, scene: Scene) -> Panel:
    """Draw the key to the classes, in which each entry is a brush. Return the panel below it."""
    problem, values = scene.problem, scene.values
    can_paint = "click" in scene.visible_names
    row_count = 2 if len(problem.brushes) <= 10 else 4
    max_text_width = max(row_count * (panel.width - 40) / (len(problem.brushes) + 2) - 33, 18)
    buttons: list[tuple[str, Any, dict[str, Any]]] = []
    if can_paint:
        buttons.append(
            ("Probe", scene.bind(click=MOVE_PROBE), {"is_selected": values.click not in problem.brushes})
        )
        buttons.append(("Paint:", None, {}))
    for (brush, label), marker in zip(problem.brushes.items(), problem.markers):
        text = truncate_text(
            style.number(label, 2) if problem.is_regression and abs(label) < 10 else str(label),
            SMALL,
            max_text_width,
        )
        options = {"is_selected": values.click == brush, "marker": marker, "name": f"Paint {label}"}
        buttons.append((text, scene.bind(click=brush, test_points=False) if can_paint else None, options))
    if can_paint and problem.next_class is not None:
        action = scene.bind(
            extra_classes=values.extra_classes + 1, click=f"adds {problem.next_class}", test_points=False
        )
        buttons.append(("+", action, {"name": "Paint a new class"}))
    if "clear" in scene.visible_names and (
        values.click in problem.brushes or values.added or values.extra_classes
    ):
        has_drawing = values.added or values.extra_classes
        buttons.append(("Clear", (lambda _: scene.run_command("clear")) if has_drawing else None, {}))

    x, y, row_height = 0.0, 0, get_button_height(panel) + 3
    for text, action, options in buttons:
        if text == "Paint:" and not options:
            x += panel.text((x + 2, row_height / 2 - 1.5), text, GREY, SMALL) + BUTTON_GAP + 2
            continue
        if x + measure_button(text, "marker" in options) > panel.width:
            x, y = 0, y + row_height
        x = draw_button(panel, x, y, text, action, **options)
    return panel.inset(top=y + row_height - 3)


def _paint_example(scene: Scene, axes: Panel, min_distance: float, position: Array) -> None:
    x = scene.expand_points(position[None])[0].copy()
    if scene.values.added:
        previous = position.copy()
        previous[: len(scene.visible_features)] = np.take(scene.values.added[-1][0], scene.visible_features)
        if np.hypot(*(axes.to_page(previous) - axes.to_page(position))) < min_distance:
            return
    # Rounding to a ten-thousandth of the range keeps saved state and the Python line short.
    for i, (low, high) in zip(scene.visible_features, (axes.xlim, axes.ylim)):
        x[i] = round(x[i], 3 - int(np.floor(np.log10(high - low))))
    scene.set_controls(paint=[(x, scene.problem.brushes[scene.values.click])], pointed=None)


def _describe_prediction(scene: Scene, point: Array) -> str:
    problem, X = scene.problem, scene.expand_points(point[None])
    if problem.is_regression:
        return f"At the probe: {problem.data.label or 't'} = " + f"{scene.model.predict(X)[0]:.4g}".replace(
            "-", "−"
        )
    if scene.values.truth and problem.mixture is not None:
        prefix, probabilities = "True posterior", problem.mixture.posterior(X)[0]
    else:
        prefix, probabilities = "At the probe", scene.model.predict_proba(X)[0]
    label = problem.classes[probabilities.argmax()]
    return (
        f"{prefix}: P({'class ' * (problem.classes.dtype.kind in 'iu')}{label}) = {probabilities.max():.2f}"
    )


def _get_grid_spacing(axes: Panel, scene: Scene) -> float:
    """Use a coarser grid for a large network or a large plot, to bound the cost of a frame."""
    weight_count = scene.model.network._weight_count
    return max(axes.width, axes.height) / (100 if weight_count < 600 else 70)


def _draw_pointed_unit(axes: Panel, scene: Scene) -> str:
    """Shade the plot by the output of the unit under the pointer, if there is one, and return a title."""
    if scene.values.pointed is None:
        return ""
    (l, j), sizes, spacing = scene.values.pointed, scene.model.network.sizes, _get_grid_spacing(axes, scene)
    if l == 0 and (rows := list_input_rows(scene)[j : j + 1]):
        plane.field(axes, lambda points: compute_terms(scene, rows, points)[:, 0] / 1.5, 0.5, spacing)
        hint = (
            f": click to switch {'off' if rows[0].is_active else 'on'}"
            if rows[0].control in scene.visible_names
            else ""
        )
        title = f"Input {format_term(rows[0].term)}{hint}"
    elif 0 < l < len(sizes) - (sizes[-1] == 1) and 0 <= j < sizes[l]:
        plane.field(axes, lambda points: scene.run_forward_pass(points).y[l][:, j], 0.5, spacing)
        title = f"The output of unit {scene.format_unit_name(l, j)}"
    else:
        return ""
    axes.inset().rectangle((0, 0), (axes.width, axes.height), edge=CHOSEN, width=3)
    return title


def _draw_output(axes: Panel, scene: Scene) -> None:
    problem, values, spacing = scene.problem, scene.values, _get_grid_spacing(axes, scene)

    def compute_logits(points: Array) -> Array:
        return scene.run_forward_pass(points).logits

    if problem.is_regression:
        plane.field(axes, lambda points: compute_logits(points) / 2, 0.8, spacing)
        return
    mixture, colours = problem.mixture, problem.colour_indices
    if mixture is not None and values.truth:
        plane.regions(
            axes,
            lambda points: mixture.posterior(scene.expand_points(points)),
            colours,
            dashed=True,
            spacing=spacing,
            flat=values.flat,
        )
    is_shaded = mixture is None or not values.truth
    plane.regions(
        axes, compute_logits, colours, is_shaded, False, scene.model.network.output, spacing, values.flat
    )
    if mixture is not None and is_shaded:
        order = tuple(scene.visible_features)
        axes.lines(_trace_bayes_boundary(problem, order, axes.xlim, axes.ylim), INK, 1.5, dashed=True)


@lru_cache(maxsize=2)
def _trace_bayes_boundary(
    problem: Problem, order: tuple[int, ...], xlim: Limits, ylim: Limits
) -> list[Array]:
    mixture = problem.mixture
    assert mixture is not None
    return trace_boundaries(lambda points: np.log(mixture.posterior(points[:, order]) + 1e-300), xlim, ylim)


def _draw_examples(axes: Panel, problem: Problem, points: Array, labels: Array) -> None:
    size = 5 if len(points) > 400 else 7
    if problem.is_regression:
        levels = np.clip(problem.encode_labels(labels)[:, 0] * 2, -4, 4).round()
        for level in np.unique(levels):
            axes.points(points[levels == level], style.signed(level / 4).tolist(), size, edge=GREY, width=0.6)
    else:
        codes = problem.get_class_indices(labels)
        for k, (colour, marker) in enumerate(problem.markers):
            axes.points(points[codes == k], colour, size, marker, WHITE, 0.5)


def _draw_single_feature(panel: Panel, scene: Scene, X: Array, labels: Array) -> Panel:
    """Plot the outputs against the only feature. Each class's examples form a row below y = 0."""
    problem = scene.problem
    if problem.is_regression:
        heights, y_range = labels, (problem.data.labels.min(), problem.data.labels.max())
        ylabel, yticks = problem.data.label or "t", None
    else:
        heights, y_range = -0.06 - 0.25 * problem.get_class_indices(labels) / problem.class_count, (-0.3, 1)
        ylabel, yticks = "probability", {0: "0", 0.5: "0.5", 1: "1"}
    xlim, ylim = plane.compute_limits(np.column_stack([problem.bounds, y_range]))
    axes = panel.axes(xlim, ylim, problem.data.features[0], ylabel, yticks=yticks)
    x = np.linspace(*xlim, 200)
    _draw_examples(axes, problem, np.column_stack([X, heights]), labels)
    if problem.is_regression:
        axes.curve(x, scene.model.predict(x), INK, 2.5)
    else:
        for probabilities, (colour, _) in zip(scene.model.predict_proba(x).T, problem.markers):
            axes.curve(x, probabilities, colour, 2.5)
    return axes
