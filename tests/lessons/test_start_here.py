"""The first notebook: its claims about FirstNetwork, and its table of lessons."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from mlpcore.explorers.start_here import FirstNetwork

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def read_markdown(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


def count_errors(explorer):
    return np.sum((explorer.run.net(explorer.examples.X)[:, 0] > 0.5) != explorer.examples.labels)


def encloses_inner_class(explorer):
    """Return whether the prediction is class 1 at the origin and class 0 on a circle around all examples."""
    angles = np.linspace(0, 2 * np.pi, 720)
    outer_circle = 3 * np.column_stack([np.cos(angles), np.sin(angles)])
    return explorer.run.net([[0, 0]])[0, 0] > 0.5 > explorer.run.net(outer_circle).max()


def test_first_network_defaults_classify_every_example():
    assert count_errors(FirstNetwork()) == 0


@pytest.mark.parametrize("seed", range(20))
def test_first_network_any_seed_encloses_inner_class(seed):
    explorer = FirstNetwork(seed=seed)
    assert count_errors(explorer) <= 4
    assert encloses_inner_class(explorer)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("units", [1, 2])
@pytest.mark.slow
def test_first_network_under_three_units_cannot_enclose_inner_class(units, seed):
    explorer = FirstNetwork(units=units, seed=seed, steps=3000)
    assert count_errors(explorer) > 10
    assert not encloses_inner_class(explorer)


@pytest.mark.parametrize("seed", range(10))
def test_first_network_three_units_enclose_inner_class(seed):
    explorer = FirstNetwork(units=3, seed=seed, steps=500)
    assert count_errors(explorer) <= 4
    assert encloses_inner_class(explorer)


def test_course_map_lists_lesson_titles_in_order():
    links = re.findall(r"\| \[(.+?)\]\((.+?)\) \|", read_markdown(NOTEBOOKS[0]))
    assert links == [
        (read_markdown(path).splitlines()[0].removeprefix("# "), path.name) for path in NOTEBOOKS[1:]
    ]
