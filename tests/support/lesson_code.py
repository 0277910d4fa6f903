"""Execute parts of a lesson in this process."""

import nbformat

from mlpcore.course._manifest import SOURCE_DIRECTORY


def read_cells(lesson):
    return nbformat.read(SOURCE_DIRECTORY / f"{lesson}.ipynb", 4).cells


def execute_lesson(lesson, answers=None):
    """Run the code cells, and return their namespace. `answers` maps an exercise's name to the source to use."""
    namespace = {}
    for cell in read_cells(lesson):
        if cell.cell_type == "code":
            name = cell.source.removeprefix("def ").partition("(")[0]
            exec((answers or {}).get(name, cell.source), namespace)
    return namespace


def list_solutions(check):
    """Map each exercise's name to the source that the student is shown."""
    return {name: exercise.check(lambda *_: ...).solution for name, exercise in check.items()}
