"""Recorded runs, saved state, lazy computation and pointer details."""

import json

import numpy as np
import pytest

from mlpcore.live import Explorer, Given, Player, Slider, State, _cells
from mlpcore.live._upload import is_upload_path, store_upload

from ..support.explorer_driver import ExplorerDriver
from .test_explorer import Counter, Disc, Slow


@pytest.fixture
def run_cell(monkeypatch):
    """Return a function that displays an explorer as JupyterLab's request for one cell would."""

    class Shell:
        events = type("Events", (), {"register": lambda *_: None})()

    monkeypatch.setattr(_cells, "get_ipython", Shell)

    def run_cell(explorer, saved=None, source="source"):
        metadata = {"cellId": "cell", "deletedCells": [], "mlpcore": json.loads(json.dumps(saved))}
        monkeypatch.setattr(_cells, "_cells", {})  # as in a new kernel
        monkeypatch.setattr(
            _cells, "get_request", lambda: {"metadata": metadata, "content": {"code": source}}
        )
        return ExplorerDriver(explorer)

    return run_cell


def get_saved_state(driver):
    driver.settle()
    return driver.status["metadata_update"]["value"]


def walk_with_random_changes(driver, seed):
    """Return the total that the walk should reach."""
    rng = np.random.default_rng(seed)
    total = 0
    for stride, step_count in zip(rng.integers(1, 6, 4).tolist(), rng.integers(0, 4, 4)):
        driver.widgets["stride"].value = stride
        for _ in range(step_count):
            driver.widgets["step"].click()
        total += stride * step_count
    return total


@pytest.mark.parametrize("seed", range(10))
def test_python_line_replays_changes_made_during_run(seed):
    with ExplorerDriver(Counter()) as driver:
        expected_total = walk_with_random_changes(driver, seed)
    reopened = eval(driver.explorer.python().partition("; ")[2])
    assert (reopened.total, reopened.stride) == (expected_total, driver.explorer.stride)
    assert reopened.python() == driver.explorer.python()


def test_python_line_omits_changes_that_run_has_not_read():
    explorer = Counter()
    explorer.stride = 3
    explorer.step(2)
    assert explorer.python().endswith("Counter(stride=3, seed=0, steps=2)")


@pytest.mark.parametrize("seed", range(5))
def test_saved_state_restores_run_in_new_kernel(run_cell, seed):
    with run_cell(Counter()) as driver:
        expected_total = walk_with_random_changes(driver, seed)
        saved = get_saved_state(driver)
    with run_cell(Counter(), saved) as restored:
        assert restored.settle() == driver.frame and restored.explorer.total == expected_total
        assert restored.widgets["stride"].value == driver.explorer.stride


def test_saved_state_is_ignored_after_source_presets_or_version_change(run_cell):
    with run_cell(Disc()) as driver:
        driver.widgets["size"].value = 50
        saved = get_saved_state(driver)
    assert run_cell(Disc(), saved).explorer.size == 50
    assert run_cell(Disc(), saved, source="edited").explorer.size == 100
    assert run_cell(Disc(size=60), saved).explorer.size == 60
    assert run_cell(Disc(), saved | {"version": 2}).explorer.size == 100


def test_discard_returns_to_opening_state_and_removes_saved_state(run_cell):
    with run_cell(Counter(steps=3)) as driver:
        opening_frame = driver.settle()
        walk_with_random_changes(driver, 0)
        saved = get_saved_state(driver)
    with run_cell(Counter(steps=3), saved) as driver:
        driver.send("discard")
        assert get_saved_state(driver) is None and driver.frame == opening_frame


def test_change_from_cell_is_not_saved(run_cell):
    with run_cell(Counter()) as driver:
        driver.explorer.step(5)
        assert driver.status["metadata_update"] is None


@pytest.mark.parametrize(
    "damage",
    [
        {"values": {"size": 1e9}},
        {"values": {"function": "print"}},
        {"values": {"centre": {"a": 1}}},
        {"values": 3},
        {"steps": -1},
    ],
)
def test_damaged_state_leaves_opening_state_and_says_so(run_cell, damage):
    class WithFunction(Disc):
        function = Given()

    with run_cell(WithFunction()) as driver:
        driver.widgets["size"].value = 50
        saved = get_saved_state(driver)
    next(iter(saved["explorers"].values())).update(damage)
    with run_cell(WithFunction(), saved) as driver:
        assert driver.get_values() == {"size": 100, "centre": (0.5, 0.5), "function": None}
        assert "could not be restored" in driver.status["notes"]


def test_slow_explorer_appears_unsettled_but_cell_reads_settled_value(run_cell, monkeypatch):
    monkeypatch.setattr("mlpcore.live._explorer.DISPLAY_TIMEOUT", 0)
    with run_cell(Slow()) as driver:
        assert driver.status["tick_interval"] == 0 and vars(driver.explorer)["done"] == 0
        assert driver.explorer.done == 29_999


def test_player_replays_opening_steps_between_frames(run_cell, monkeypatch):
    class Endless(Player):
        size = Slider("Size", 1, 9, 5)

        def compute(self):
            for self.count in range(10**9):
                yield

        def draw(self, page):
            page.text((0, 0), str(self.count))

    monkeypatch.setattr("mlpcore.live._explorer.DISPLAY_TIMEOUT", 0)
    with run_cell(Endless(steps=5000)) as driver:
        assert driver.page.readable_texts == ["0"]
        driver.widgets["step"].click()
        driver.settle()
        assert driver.page.readable_texts == ["5001"]


def test_handle_sets_integer_slider_without_rounding():
    class Dial(Explorer):
        count = Slider("Count", 0, 10, 5)

        def draw(self, page):
            page.scaled((-5, 15), (0, 1)).handle(
                (self.count, 0.5), move=lambda point: self.set(count=point[0])
            )

    with ExplorerDriver(Dial()) as driver:
        for offset, expected in ((100, 7), (900, 10)):
            start = driver.page.targets[0].at
            driver.drag(start, start + (offset, 0))
            assert driver.explorer.count == expected
        with pytest.raises(ValueError, match="whole number"):
            driver.explorer.count = 2.5


def test_handle_under_clickable_point_can_be_dragged_and_point_clicked():
    class Stacked(Explorer):
        position = State((100, 100))
        click_count = State(0)

        def draw(self, page):
            page.handle(self.position, move=lambda point: self.set(position=point))
            page.handle((100, 100), click=lambda _: self.set(click_count=self.click_count + 1))

    with ExplorerDriver(Stacked()) as driver:
        start = driver.page.targets[0].at
        driver.click(start)
        driver.drag(start, start + 50)
        assert driver.get_values() == {"position": (150, 150), "click_count": 1}


def test_store_upload_keeps_every_version_inside_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uploads = [("birds.csv", b"1"), ("birds.csv", b"2"), ("birds.csv", b"1"), ("..\\../birds.csv", b"3")]
    paths = [store_upload(*upload) for upload in uploads]
    assert paths == [f"uploads/birds{suffix}.csv" for suffix in ("", "-2", "", "-3")]
    assert [(tmp_path / path).read_bytes() for path in paths] == [b"1", b"2", b"1", b"3"]
    assert all(map(is_upload_path, paths))
    assert not any(map(is_upload_path, ["a.csv", "uploads/../a.csv", "/uploads/a.csv", "uploads/.."]))


def test_change_from_cell_comes_after_opening_steps():
    explorer = Counter(steps=5)
    explorer.stride = 3
    explorer.step()
    assert explorer.total == 5 + 3


def test_slider_rounding_error_is_not_user_change(run_cell):
    class Faint(Disc):
        opacity = Slider("Opacity", 0.0, 1.0, 0.3, 0.1)

    with run_cell(Faint()) as driver:
        driver.widgets["opacity"].value = 0.1 + 0.2
        driver.settle()
        assert not driver.status["is_modified"]
