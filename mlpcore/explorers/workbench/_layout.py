"""The layout of the playground's figure: data sets, network and output from left to right."""

from pathlib import Path

from ..._validation import Array
from ...plots import Panel, measure_text, truncate_text
from ...plots._text_layout import wrap_text
from ...plots.style import BLUE, FAINT, GREY, INK, SMALL
from ._buttons import crop, draw_button, get_button_height
from ._data_panel import draw_data
from ._diagram import Diagram, draw_weight_caption
from ._gallery import draw_gallery
from ._inspector import draw_weighted_sum
from ._metrics_panels import METRICS_HEIGHT, draw_confusion_matrix, draw_learning_curves, draw_metrics
from ._networks import LAYER_SIZE_CONTROLS
from ._problem import MAX_SAMPLE_SIZE
from ._scene import TABLE_PANEL, Scene
from ._table_panel import draw_table_columns

PANEL_TITLES = {
    "the network": "Network",
    "a unit's sum": "Sum",
    "the confusion matrix": "Confusion",
    TABLE_PANEL: "Table",
}
UPDATE_RULES = {
    "Adam": ("w ← w − {rate:g} m / √v", "m, v: moving averages of g, g²;  "),
    "descent": ("w ← w − {rate:g} g", ""),
    "momentum": ("Δw ← 0.9 Δw − {rate:g} g", "w ← w + Δw;  "),
    "L-BFGS": ("w ← w − α H g", "H ≈ inverse Hessian;  "),
}
LINE_HEIGHT = 17
MAX_LISTED_MEDIAN_COUNT = 12
GALLERY_WIDTH = 132
MAX_UNSCALED_SIZE = (1200, 600)  # A larger window magnifies the figure.
MAX_HEIGHT_RATIO = 0.56


def choose_wide_size(
    available_width: float, available_height: float, min_size: tuple[int, int]
) -> tuple[int, int]:
    """Return a page size that has the window's shape, as far as the layout allows."""
    width = max(available_width, min_size[0])
    height = max(min(available_height / available_width, MAX_HEIGHT_RATIO) * width, min_size[1], 0.3 * width)
    scale = max(1, min(width / MAX_UNSCALED_SIZE[0], height / MAX_UNSCALED_SIZE[1]))
    return round(width / scale), round(height / scale)


def draw_scene(page: Panel, scene: Scene) -> None:
    """Draw one frame of the playground."""
    if scene.values.pointed is not None:  # Anywhere but on a unit, the pointer restores the network's output.
        Panel(page.page).area(hover=scene.bind(pointed=None))
    page = _draw_caption(_draw_update_rule(page, scene), scene)
    has_gallery = "data" in scene.visible_names
    if page.is_narrow:
        gallery = crop(page, 0, 0, page.width, 128)
        page = page.inset(top=134 * has_gallery)
        output, rest = page.rows(46, 54, gap=10)
    else:
        gallery = crop(page, 0, 0, GALLERY_WIDTH, page.height)
        page = page.inset(left=(GALLERY_WIDTH + 12) * has_gallery)
        output_width = round(min(page.height - 60, 0.455 * page.width))
        rest, output = page.inset(right=output_width + 16), page.inset(left=page.width - output_width)
    curves_height = max(122, round(0.28 * rest.height))
    if has_gallery:
        draw_gallery(gallery, scene, 6 if page.is_narrow else 2)
    data_axes, probe_point = draw_data(output.inset(bottom=METRICS_HEIGHT + 2), scene)
    draw_metrics(output.inset(top=output.height - METRICS_HEIGHT), scene)
    _draw_chosen_panel(rest.inset(bottom=curves_height + 6), scene, data_axes, probe_point)
    draw_learning_curves(rest.inset(top=rest.height - curves_height), scene)


def _draw_update_rule(page: Panel, scene: Scene) -> Panel:
    """Write the update rule with its numbers at the top of `page`, and return the panel below it."""
    rate, batch_size, l1, l2 = scene.hyperparameters
    rule, symbols = UPDATE_RULES[scene.values.method]
    gradient = "g = ∇E" + (f" + {l1:g} sign w" if l1 else "") + (f" + {l2:g} w" if l2 else "")
    loss = "squared error" if scene.session.loss == "squared" else "cross-entropy"
    text = f"{symbols}{gradient};  E: mean {loss}, batch {batch_size or 'all'}"
    rule_width = page.text((0, 8), rule.format(rate=rate), BLUE, SMALL, bold=True)
    if page.is_narrow:
        for index, line in enumerate(wrap_text(text, SMALL, page.width), start=1):
            page.text((0, 8 + LINE_HEIGHT * index), line, GREY, SMALL)
        return page.inset(top=3 * LINE_HEIGHT + 8)
    page.text((rule_width + 18, 8), truncate_text(text, SMALL, page.width - rule_width - 18), GREY, SMALL)
    page.line([(0, 21.5), (page.width, 21.5)], FAINT, 1)
    return page.inset(top=28)


def _draw_caption(page: Panel, scene: Scene) -> Panel:
    """Say what the plot shows at the bottom of `page`, and return the panel above it."""
    problem, values = scene.problem, scene.values
    sets = {"training": scene.training_data} | problem.held_out_sets
    drawn = "test" if values.test_points else "training"
    text = (
        ", ".join(f"{len(data):,} {name}{' (drawn)' * (name == drawn)}" for name, data in sets.items())
        + " examples."
    )
    if max(map(len, sets.values())) > MAX_SAMPLE_SIZE:
        text += f" Points and metrics are for a sample of {MAX_SAMPLE_SIZE:,}."
    if values.start:
        text += f" Started from {Path(values.start).name}."
    columns = problem.encoding.columns[:MAX_LISTED_MEDIAN_COUNT] if problem.encoding else ()
    category_names = {
        name for column in columns if column.kind == "category" for name in column.feature_names
    }
    medians = [
        name if name in category_names else f"{name} = {median:.4g}"
        for index, (name, median) in enumerate(
            zip(problem.data.features[:MAX_LISTED_MEDIAN_COUNT], problem.medians)
        )
        if index not in scene.visible_features and (median or name not in category_names)
    ]
    if problem.feature_count > MAX_LISTED_MEDIAN_COUNT:
        text += " Shading is at the median of each other feature."
    elif medians:
        text += f" Shading is at the medians {'; '.join(medians)}"
    lines = wrap_text(text, SMALL, page.width)
    if len(lines) > 2:
        lines = (lines[0], " ".join(lines[1:]))
    for index, line in enumerate(reversed(lines)):
        page.text(
            (0, page.height - 6 - LINE_HEIGHT * index), truncate_text(line, SMALL, page.width), GREY, SMALL
        )
    return page.inset(bottom=LINE_HEIGHT * len(lines))


def _draw_chosen_panel(panel: Panel, scene: Scene, data_axes: Panel, probe_point: Array) -> None:
    name = scene.values.panel
    _draw_panel_tabs(panel, scene)
    body = panel.inset(top=get_button_height(panel) + 5)
    if name == "the network":
        Diagram(body.inset(bottom=18), scene, data_axes).draw()
        draw_weight_caption(body.inset(top=body.height - 17), scene)
    elif name == "a unit's sum":
        draw_weighted_sum(body, scene, probe_point)
    elif name == TABLE_PANEL:
        draw_table_columns(body, scene)
    else:
        draw_confusion_matrix(body, scene)


def _draw_panel_tabs(panel: Panel, scene: Scene) -> None:
    """Draw a tab for each panel and, beside them, the buttons for the number of hidden layers."""
    height, x = get_button_height(panel), 0.0
    for name, title in PANEL_TITLES.items():
        is_selected = name == scene.values.panel
        if is_selected or "panel" in scene.visible_names:
            tab = crop(panel, x, 0, measure_text(title, SMALL, is_selected), height)
            tab.text((0, height / 2), title, INK if is_selected else GREY, SMALL, bold=is_selected)
            if is_selected:
                tab.line([(0, height - 1), (tab.width, height - 1)], BLUE, 2)
            else:
                tab.area(click=scene.bind(panel=name), name=f"Show {name}")
            x += tab.width + 11
    if scene.values.panel != "the network":
        return
    count = scene.values.layers
    is_roomy = panel.width - x > 175
    text, text_width = f"{count} {'hidden ' * is_roomy}layer{'s' * (count != 1)}", 112 if is_roomy else 62
    left = panel.width - text_width - 52
    panel.text((left + 26 + text_width / 2, height / 2), text, INK, SMALL, "centre")
    if "layers" in scene.visible_names:
        remove = scene.bind(layers=count - 1) if count else None
        add = scene.bind(layers=count + 1) if count < len(LAYER_SIZE_CONTROLS) else None
        draw_button(panel, left, 0, "−", remove, name="Remove a hidden layer", width=26)
        draw_button(panel, panel.width - 26, 0, "+", add, name="Add a hidden layer", width=26)
