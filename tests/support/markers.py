"""A pytest plugin that marks the browser tests and nbval's cells.

pyproject.toml loads it, because `pytest notebooks` does not read tests/conftest.py.
"""

import pytest


def pytest_itemcollected(item):
    if item.path.suffix == ".ipynb":
        item.add_marker(pytest.mark.slow)
        # A notebook's cells share a kernel, so one worker must run them all, in order.
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
    elif {"lab", "server"} & set(getattr(item, "fixturenames", ())):
        item.add_marker(pytest.mark.browser)


def pytest_collectstart(collector):
    """Compare only the plain text of checks and questions, whose stored rich forms omit their answers."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html", "text/markdown")
