"""Submissions to a generated course, and nbgrader's command, for the tests and the benchmark."""

import shutil
import subprocess
import sys

import nbformat
from nbgrader.utils import is_solution

from mlpcore.course._coursework.generator import get_cell_sources


def run_nbgrader(course, *arguments):
    """Run nbgrader in the directory `course`, and return its log."""
    command = [sys.executable, "-m", "nbgrader", *arguments]
    result = subprocess.run(command, cwd=course, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stderr


def read_model_answers(course, assignment):
    """Return the source of each answer cell of `assignment`, by grade_id."""
    notebook = nbformat.read(course / "source" / assignment / f"{assignment}.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if is_solution(cell)]
    return get_cell_sources(notebook)


def write_submission(course, assignment, student, answers, edit_notebook=None):
    """Submit the released `assignment`, with `answers` by grade_id, after calling `edit_notebook` on it."""
    directory = course / "submitted" / student / assignment
    shutil.copytree(course / "release" / assignment, directory)
    path = directory / f"{assignment}.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if is_solution(cell):
            cell.source = answers.get(cell.metadata.nbgrader.grade_id, cell.source)
    if edit_notebook:
        edit_notebook(notebook)
    nbformat.write(notebook, path)
