"""Checks that apply to every explorer. The explorers are found automatically."""

import numpy as np
import pytest

from mlpcore.live import Player

from ..support import explorer_driver
from ..support.explorer_driver import ExplorerDriver, encode_page

pytestmark = pytest.mark.slow

EXPLORER_CLASSES = list(explorer_driver.find_explorer_classes())
INTERACTIVE_CLASSES = [cls for cls in EXPLORER_CLASSES if cls.controls]
SKIPPED_CONTROLS = {  # tested in test_playground.py
    "Playground": (
        "upload",
        "weight",
        "rewind",
        "x1",
        "load_network",
        "save_network",
        "copy_numpy",
        "copy_pytorch",
    )
}


def parametrize_classes(classes):
    return pytest.mark.parametrize(
        "explorer_class", classes, ids=lambda cls: f"{cls.__module__.split('.')[2]}.{cls.__name__}"
    )


@parametrize_classes(INTERACTIVE_CLASSES)
def test_controls_and_pointer_targets_change_figure(explorer_class):
    explorer_driver.exercise_controls(explorer_class, SKIPPED_CONTROLS.get(explorer_class.__name__, ()))
    explorer_driver.exercise_pointer(explorer_class)


@parametrize_classes(EXPLORER_CLASSES)
def test_narrow_layout_is_legible(explorer_class):
    assert explorer_class.narrow_height, "a phone would have to scroll this figure sideways"
    explorer = explorer_class()
    wide_texts = [text for text, _ in explorer.render_page().texts]
    for width in (400, 640):
        page = explorer.render_page(available_width=width)
        explorer_driver.assert_page_legible(page, f"width {width}")
        assert [text for text, _ in page.texts if text.endswith("…") and text not in wide_texts] == []
    if explorer_class.controls:
        skipped_names = SKIPPED_CONTROLS.get(explorer_class.__name__, ())
        explorer_driver.exercise_controls(explorer_class, skipped_names, width=400)
        explorer_driver.exercise_pointer(explorer_class, width=400)


@parametrize_classes([cls for cls in EXPLORER_CLASSES if issubclass(cls, Player)])
def test_playback_repeats_same_run(explorer_class):
    explorer_driver.exercise_playback(explorer_class)


@parametrize_classes(INTERACTIVE_CLASSES)
def test_python_line_reopens_same_figure(explorer_class):
    explorer = explorer_class()
    skipped_names = SKIPPED_CONTROLS.get(explorer_class.__name__, ())
    with ExplorerDriver(explorer) as driver:
        for name, widget in list(driver.widgets.items())[-2:]:
            if name in explorer.controls and hasattr(widget, "value") and name not in skipped_names:
                explorer.set(**{name: explorer_driver.list_test_values(widget)[-1]})
        for target in [target for target in driver.page.targets if target.move][:1]:
            starts, ends = explorer_driver.list_test_points(target)
            driver.drag(starts[0], ends[0])
            driver.settle()
    if isinstance(explorer, Player):
        explorer.step(7)
    import_statement, call = explorer.python().split("; ")
    namespace = {}
    exec(import_statement, namespace)
    reopened = eval(call, namespace)
    assert encode_page(reopened.render_page()) == encode_page(explorer.render_page())


@parametrize_classes(EXPLORER_CLASSES)
def test_saved_figure_matches_live_frame(explorer_class, tmp_path):
    explorer = explorer_class()
    assert explorer_class.__doc__, "the docstring is the alt text"
    explorer_driver.assert_page_legible(explorer.render_page(), "the start")
    explorer.save(tmp_path / "figure.png")
    live_pixels = np.asarray(explorer.render_page().rasterise(2))[..., :3]
    saved_pixels = explorer_driver.decode_pixels((tmp_path / "figure.png").read_bytes())
    assert np.abs(saved_pixels - live_pixels).mean() < 0.05
    assert explorer_class.height <= 470, "with its controls, it must fit a 1280x720 window"
