"""Write an nbgrader course from the templates and a seed."""

import json
import re
import secrets
from pathlib import Path

import nbformat
import numpy as np

from ..._atomic import write_atomically
from . import _backpropagation, _single_layer
from ._tasks import Variant, create_cases

DIRECTORY = Path(__file__).parent
ASSIGNMENTS = {"single_layer": _single_layer, "backpropagation": _backpropagation}
VISIBLE_CASE_COUNT = 3
HIDDEN_CASE_COUNT = 4
VARIANT_TAG_PREFIX = "variant:"
# In code, a placeholder is quoted so that the template is valid Python. The quotes are replaced with it.
PLACEHOLDER_PATTERN = re.compile(r'"<<(\w+)>>"|<<(\w+)>>')
GITIGNORE = (
    b"# This directory holds solutions and students' work. Track it in a private repository only.\n*\n"
)


def render_template(assignment: str, variant: Variant) -> nbformat.NotebookNode:
    """Return the template of `assignment` with only the cells of `variant`, and its placeholders replaced."""
    notebook = nbformat.read(DIRECTORY / "templates" / f"{assignment}.ipynb", 4)
    cells = []
    for cell in notebook.cells:
        tags = {tag.removeprefix(VARIANT_TAG_PREFIX) for tag in cell.metadata.pop("tags", [])}
        if tags <= variant.cell_tags:
            cell.source = PLACEHOLDER_PATTERN.sub(
                lambda match: str(variant.values[match[1] or match[2]]), cell.source
            )
            cells.append(cell)
    notebook.cells = cells
    return notebook


def get_cell_sources(notebook: nbformat.NotebookNode) -> dict[str, str]:
    """Return the sources of the notebook's nbgrader cells, by grade_id."""
    return {
        cell.metadata.nbgrader.grade_id: cell.source for cell in notebook.cells if "nbgrader" in cell.metadata
    }


def build_assignment(assignment: str, seed: int) -> dict[str, bytes]:
    """Return the files of `assignment`, by path in the course."""
    module = ASSIGNMENTS[assignment]
    variant_rng, visible_rng, hidden_rng = np.random.default_rng([seed, *assignment.encode()]).spawn(3)
    variant = module.sample_variant(variant_rng)
    notebook = render_template(assignment, variant)
    sources = get_cell_sources(notebook)

    def encode_cases(case_count: int, rng: np.random.Generator) -> bytes:
        tasks = {
            name: create_cases(name, task, sources[name], case_count, rng)
            for name, task in module.TASKS.items()
        }
        return json.dumps({"assignment": assignment, "tasks": tasks}, allow_nan=False).encode()

    source_files = variant.files | {
        f"{assignment}.ipynb": nbformat.writes(notebook).encode(),
        "selfcheck.py": (DIRECTORY / "marking" / "selfcheck.py").read_bytes(),
        "self_checks.json": encode_cases(VISIBLE_CASE_COUNT, visible_rng),
    }
    # nbgrader releases every file in source/, so the hidden cases are outside it.
    files = {f"hidden_cases/{assignment}.json": encode_cases(HIDDEN_CASE_COUNT, hidden_rng)}
    return files | {f"source/{assignment}/{name}": content for name, content in source_files.items()}


def create_course(directory: Path, seed: int | None = None) -> int:
    """Write a course into `directory`, which must be new or empty, and return its seed.

    The default `seed` is random and too large to guess, because it determines the hidden cases.
    """
    if seed is None:
        seed = secrets.randbits(64)
    if seed < 0:
        raise ValueError(f"--seed must be a non-negative integer, not {seed}")
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise ValueError(f"{directory} exists and is not an empty directory. Nothing was written.")
    files = {
        ".gitignore": GITIGNORE,
        "seed.txt": f"{seed}\n".encode(),
        "nbgrader_config.py": (DIRECTORY / "templates" / "nbgrader_config.py").read_bytes(),
    }
    files |= {f"marking/{path.name}": path.read_bytes() for path in (DIRECTORY / "marking").glob("*.py")}
    for assignment in ASSIGNMENTS:
        files |= build_assignment(assignment, seed)
    # nbgrader_config.py is written last, so that an interrupted run does not leave a course that seems complete.
    for name in sorted(files, key=lambda name: name == "nbgrader_config.py"):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(directory / name, files[name])
    return seed
