"""Behaviour that every explorer inherits."""

import gc
import inspect
import weakref
from concurrent.futures import ThreadPoolExecutor

import ipywidgets
import numpy as np
import pytest
from PIL import Image

from mlpcore.explorers.delta_rule import Downhill
from mlpcore.live import Choice, Explorer, Player, Seed, Slider, State, Toggle
from mlpcore.plots import plane, style

from ..support import explorer_driver
from ..support.explorer_driver import ExplorerDriver


class Disc(Explorer):
    """A disc."""

    size = Slider("Size", 40, 200, 100)
    centre = State((0.5, 0.5))

    def draw(self, page):
        axes = page.axes((0, 1), (0, 1))
        axes.points(self.centre, style.ORANGE, self.size)
        axes.handle(self.centre, move=lambda at: self.set(centre=at))


class Counter(Player):
    """A walk."""

    stride = Slider("Stride", 1, 5, 1, restart=False)
    seed = Seed()

    def compute(self):
        self.total = self.seed
        while self.total < 100:
            yield
            self.total += self.stride

    def draw(self, page):
        page.points((100 + self.total, 100), style.BLUE, 50)


class Slow(Disc):
    def compute(self):
        for self.done in range(30_000):
            yield self.done / 30_000


def test_driver_accepts_working_explorer():
    explorer_driver.exercise_controls(Disc)
    assert explorer_driver.exercise_pointer(Disc) == 1
    explorer_driver.exercise_playback(Counter)


def test_driver_detects_dead_control():
    class Dead(Disc):
        unused = Toggle("Unused", True)

    with pytest.raises(AssertionError, match="dead control: unused"):
        explorer_driver.exercise_controls(Dead)


def test_driver_detects_dead_handle():
    class Dead(Disc):
        def draw(self, page):
            super().draw(page)
            page.handle((100, 100), move=lambda at: None)

    with pytest.raises(AssertionError, match="dead target"):
        explorer_driver.exercise_pointer(Dead)


def test_driver_detects_blank_figure():
    class Blank(Disc):
        def draw(self, page):
            page.axes((0, 1), (0, 1), "x", "y", f"size {self.size}").points(
                (np.nan, 0.5), style.ORANGE, self.size
            )

    with pytest.raises(AssertionError, match="blank picture"):
        explorer_driver.exercise_controls(Blank)


def test_view_shows_error_and_recovers_on_next_change():
    class Fragile(Disc):
        def compute(self):
            if self.size == 40:
                raise ValueError("Too <small>.")

    with ExplorerDriver(Fragile()) as driver, pytest.raises(ValueError, match="small"):
        driver.widgets["size"].value = 40
    with ExplorerDriver(Fragile(), raise_errors=False) as driver:
        driver.widgets["size"].value = 40
        assert "Too <small>." in driver.error and driver.status["tick_interval"] is None
        driver.widgets["size"].value = 50
        assert not driver.error


def test_handle_keeps_offset_and_stays_in_panel():
    with ExplorerDriver(Disc()) as driver:
        (target,) = driver.page.targets
        width = target.box[2] - target.box[0]
        driver.drag(target.at + 5, target.at + 5 + (width / 4, 0))
        assert driver.explorer.centre == pytest.approx((0.75, 0.5))
        driver.drag(driver.page.targets[0].at, (5000, -5000))
        assert driver.explorer.centre == pytest.approx((1, 1))


def test_slow_computation_sends_first_frame_and_drops_outdated_ticks():
    with ExplorerDriver(Slow()) as driver:
        driver.widgets["size"].value = 50
        assert driver.status["tick_interval"] == 0 and 0 <= driver.status["progress"] < 1
        outdated_frame_id = driver.status["frame_id"]
        driver.widgets["size"].value = 60
        driver.view.handle_message({"kind": "tick", "frame_id": outdated_frame_id})
        assert driver.status["frame_id"] == outdated_frame_id + 1
        assert driver.settle() and driver.explorer.done == 29_999


def test_control_changes_during_run():
    with ExplorerDriver(Counter(steps=3)) as driver:
        driver.widgets["stride"].value = 5
        driver.widgets["step"].click()
        assert (driver.explorer.steps, driver.explorer.total) == (4, 8)
        driver.widgets["seed"].click()
        assert (driver.explorer.steps, driver.explorer.total) == (0, 1)


def test_play_stops_at_end_and_restarts():
    with ExplorerDriver(Counter(stride=5)) as driver:
        driver.widgets["play"].click()
        assert driver.widgets["play"].description == "Pause"
        driver.settle()
        assert driver.widgets["play"].description == "Play" and driver.explorer.total == 100
        driver.widgets["play"].click()
        assert driver.explorer.playing and driver.explorer.total == 0


def test_set_from_cell_updates_widget():
    with ExplorerDriver(Disc()) as driver:
        before = driver.settle()
        driver.explorer.size = 70
        assert driver.widgets["size"].value == 70 and driver.frame != before


def test_concurrent_events_and_cell_give_consistent_figure():
    with ExplorerDriver(Disc()) as driver, ThreadPoolExecutor(1) as executor:
        at = driver.page.targets[0].at
        driver.send_pointer("down", at)
        moves = [executor.submit(driver.send_pointer, "move", at + i) for i in range(40)]
        for size in range(41, 61):
            driver.explorer.size = size
        assert [move.exception() for move in moves] == [None] * 40
        with ExplorerDriver(Disc(size=60, centre=driver.explorer.centre)) as new_driver:
            assert new_driver.settle() == driver.settle()


def test_presets_are_validated_and_controls_can_be_hidden():
    class Menu(Disc):
        shape = Choice("Shape", ["round", "square"])

    for presets, message in [
        ({"size": 201}, "from 40 to 200"),
        ({"size": 50.5}, "whole number"),
        ({"shape": "oval"}, "'round', 'square'"),
        ({"sise": 50}, "Unknown control 'sise'.*'size'"),
        ({"hide": ["sise"]}, "Unknown control"),
        ({"centre": (np.nan, 0)}, "finite"),
    ]:
        with pytest.raises(ValueError, match=message):
            Menu(**presets)
    with ExplorerDriver(Menu(hide="size")) as driver:
        assert list(driver.widgets) == ["shape"]
    with ExplorerDriver(Menu(only="size")) as driver:
        assert list(driver.widgets) == ["size"]
    assert list(inspect.signature(Menu).parameters) == ["size", "centre", "shape", "hide", "only"]


def test_close_frees_widgets_and_explorer():
    registry = ipywidgets.widgets.widget._instances
    before = set(registry)
    with ExplorerDriver(Counter()) as driver:
        assert set(registry) > before
    explorer = weakref.ref(driver.explorer)
    del driver
    gc.collect()
    assert set(registry) == before and explorer() is None


@pytest.mark.parametrize(("suffix", "signature"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_vector_file_keeps_field_and_literal_text(tmp_path, suffix, signature):
    class Shaded(Explorer):
        def draw(self, page):
            plane.field(page.axes((-1, 1), (-1, 1), r"$\frac{ <b> é $"), lambda X: X[:, 0])

    Shaded().save(tmp_path / f"a.{suffix}")
    content = (tmp_path / f"a.{suffix}").read_bytes()
    assert content.startswith(signature) and b"image" in content.lower()


def test_field_is_drawn_at_its_values():
    class Quadrant(Explorer):
        def draw(self, page):
            self.axes = page.axes((0, 10), (0, 10))
            plane.field(self.axes, lambda X: np.where((X[:, 0] > 7) & (X[:, 1] > 6), 1, -1))

    explorer = Quadrant()
    for is_draft in (False, True):
        image = explorer.render_page(is_draft).rasterise()
        for at, orange in [((7.1, 6.2), True), ((6.9, 8), False), ((8, 5.8), False)]:
            red, _, blue = image.getpixel(tuple(explorer.axes.to_page(at)))
            assert (red > blue) == orange


def test_animate_covers_run_and_leaves_explorer_unchanged(tmp_path):
    explorer = Downhill(rate=0.06, steps=9)
    explorer.animate(tmp_path / "run.gif", scale=1)
    with Image.open(tmp_path / "run.gif") as animation:
        for frame in (0, 9):
            animation.seek(frame)
            expected = np.asarray(Downhill(rate=0.06, steps=frame).render_page().rasterise())[..., :3]
            assert np.abs(np.asarray(animation.convert("RGB"), int) - expected).mean() < 2
    explorer.animate(tmp_path / "rates.gif", over="rate", scale=0.3)
    with Image.open(tmp_path / "rates.gif") as animation:
        assert animation.n_frames == len(Downhill.rate.options) and explorer.steps == 9
    with pytest.raises(ValueError, match="end in .gif"):
        explorer.animate(tmp_path / "run.mp4")
