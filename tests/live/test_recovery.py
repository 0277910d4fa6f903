"""Explorers after an interrupt, a failed upload, a diverged run or a faulty function."""

import signal

import numpy as np
import pytest

from mlpcore import Network
from mlpcore.data import Data, moons
from mlpcore.exercises.multilayer_networks import check
from mlpcore.explorers import playground
from mlpcore.explorers.hidden_units import DeepOrWide, HiddenUnits
from mlpcore.explorers.multilayer_networks import Bumps
from mlpcore.explorers.start_here import FirstNetwork
from mlpcore.live import Player

from ..lessons.test_playground import upload
from ..support.explorer_driver import ExplorerDriver, assert_page_legible


class Interrupted(Player):
    def compute(self):
        for self.total in range(10**6):
            if self.total == 5:
                for _ in range(self.interrupt_count):
                    signal.raise_signal(signal.SIGINT)
            yield


def test_step_keeps_run_after_interrupt():
    player = Interrupted()
    player.interrupt_count = 1
    with pytest.raises(KeyboardInterrupt):
        player.step(10**5)
    player.step(2)
    assert player.steps == player.total == 7


def test_step_stops_inside_a_step_on_second_interrupt():
    player = Interrupted()
    player.interrupt_count = 2
    with pytest.raises(KeyboardInterrupt):
        player.step(10**5)
    assert player.steps == 4 and signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("attribute", ["model", "network", "training", "test"])
def test_playground_results_raise_after_unusable_upload(attribute, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExplorerDriver(playground(steps=3), raise_errors=False) as driver:
        upload(driver, "single.csv", b"x,y,kind\n1.5,2,a\n3.5,4,a\n2.5,1,a\n")
        driver.widgets["label"].value = "kind"
        with pytest.raises(ValueError, match="kind has 1 different"):
            getattr(driver.explorer, attribute)


def test_playground_model_raises_after_divergence_until_rewound():
    explorer = playground("hills (regression)", method="descent", rate=0.1, steps=10)
    explorer.rate = 10
    explorer.step(20)
    with pytest.raises(ValueError, match="diverged"):
        explorer.model.predict([[0, 0]])
    explorer.rewind = 50
    assert abs(explorer.model.predict([[0, 0]])) < 2


@pytest.mark.parametrize("explorer_class", [HiddenUnits, DeepOrWide])
@pytest.mark.parametrize("rare_indices", [[0], [1], [2], [3, 4], [5, 9]])
def test_explorer_trains_on_class_with_few_rows(explorer_class, rare_indices):
    labels = np.isin(np.arange(20), rare_indices)
    explorer = explorer_class(data=(moons(20).X, labels))
    assert_page_legible(explorer.render_page(), "the start")
    assert explorer.training.classes.tolist() == [False, True]
    assert len(explorer.training) + len(explorer.test) == 20


@pytest.mark.parametrize(
    ("create", "message"),
    [
        (lambda data: FirstNetwork(data=data), "'circles', 'moons', 'spirals', not a Data object"),
        (lambda data: playground(data, data), "second argument"),
        (lambda data: Network.random((2, 2))(data), "Pass its X"),
        (lambda data: HiddenUnits(data=Data(data.X[:2], [0, 1])), "too few rows"),
    ],
)
def test_misplaced_data_raises_clear_error(create, message):
    with pytest.raises(ValueError, match=message):
        create(moons(20))


@pytest.mark.parametrize("max_bump_count", [1, 5])
def test_explorer_falls_back_when_given_function_fails(max_bump_count):
    def bump_network(edges, heights, steepness):
        if len(heights) > max_bump_count:
            raise IndexError("too many bumps")
        return check["bump_network"].solution(edges, heights, steepness)

    explorer = Bumps(build=bump_network, bumps=12)
    assert "yours does not work yet" in explorer.whose
    assert np.array_equal(explorer.output, Bumps(bumps=12).output)


def test_typed_step_sets_value_or_lists_options():
    with ExplorerDriver(HiddenUnits(decay=0)) as driver:
        driver.send("type", control="decay", text="0.30")
        assert driver.explorer.decay == driver.widgets["decay"].value == 0.3
        with pytest.raises(ValueError, match="one of 0, 0.01"):
            driver.send("type", control="decay", text="0.2")
