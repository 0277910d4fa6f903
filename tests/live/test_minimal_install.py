"""Explorers and checks where only the browser's compiled packages are installed."""

import subprocess
import sys

import pytest

SCRIPT = """
import importlib, pkgutil, sys
for name in ("matplotlib", "PIL", "pandas", "threadpoolctl", "scipy", "sklearn"):
    sys.modules[name] = None
from mlpcore import exercises, explorers
from mlpcore.live import Explorer, _cells

_cells.get_running_cell = lambda: _cells.Cell("cell", "", {}, can_store_figures=True)
for package in (exercises, explorers):
    for info in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        for name, member in vars(importlib.import_module(info.name)).items():
            if isinstance(member, exercises.Exercises) and name == "check":
                assert all(exercise.check(exercise.solution) for exercise in member.values()), info.name
            elif isinstance(member, type) and issubclass(member, Explorer):
                if member.__module__ == info.name and not name.startswith("_"):
                    explorer = member()
                    assert set(explorer._repr_mimebundle_()[0]) == {"text/plain", _cells.WIDGET_MIME_TYPE}
try:
    explorers.playground().save("unused.svg")
except ModuleNotFoundError as error:
    print(error)
"""


@pytest.mark.slow
def test_explorers_and_checks_work_without_optional_packages():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert "Saving a figure as a file needs matplotlib" in result.stdout
