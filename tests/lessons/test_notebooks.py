"""The notebooks as files. nbval runs them."""

import re
import tomllib

import nbformat
import pytest

from mlpcore.course._manifest import SOURCE_DIRECTORY, find_notebooks
from mlpcore.exercises import Question, ask
from mlpcore.exercises._questions import PUBLIC_DATA_KEY, QUESTION_DIRECTORY
from mlpcore.live._cells import STATE_METADATA_KEY

each_notebook = pytest.mark.parametrize(
    "path", list(find_notebooks(SOURCE_DIRECTORY).values()), ids=lambda path: path.stem
)


@each_notebook
def test_stored_notebook_has_figures_and_no_widgets(path):
    notebook = nbformat.read(path, 4)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code_cells), "run: python3 start.py refresh"
    assert any("image/png" in output.get("data", {}) for cell in code_cells for output in cell.outputs)
    assert not any(output.get("name") == "stderr" for cell in code_cells for output in cell.outputs)
    assert "vnd.jupyter.widget" not in path.read_text(encoding="utf-8")
    # A deck has the notice in a skipped cell after its title slide.
    assert any("Run All Cells" in cell.source for cell in notebook.cells[:2])


@each_notebook
def test_notebook_links_resolve(path):
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\(([\w./]+\.(?:ipynb|md))", text)
    assert [link for link in links if not (path.parent / link).exists()] == []


def list_asked_names(path):
    sources = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    return re.findall(r"""\bask\(\s*["']([^"']*)""", "\n".join(sources))


@each_notebook
def test_ask_names_existing_question(path):
    for name in list_asked_names(path):
        assert isinstance(ask(name), Question)


@pytest.mark.parametrize("path", sorted(QUESTION_DIRECTORY.glob("*.toml")), ids=lambda path: path.stem)
def test_every_question_is_asked(path):
    names = {f"{path.stem}.{key}" for key in tomllib.loads(path.read_text(encoding="utf-8"))}
    for notebook_path in find_notebooks(SOURCE_DIRECTORY).values():
        names -= set(list_asked_names(notebook_path))
    assert names == set()


def list_visible_texts(cell):
    """Return a cell's source and the textual data of its outputs, which is all that a viewer shows."""
    outputs = cell.get("outputs", [])
    data = [value for output in outputs for key, value in output.get("data", {}).items() if "text" in key]
    return [cell.source, *data, *(output.get("text", "") for output in outputs)]


@each_notebook
def test_stored_notebook_shows_no_answers(path):
    cells = nbformat.read(path, 4).cells
    text = "\n".join(text for cell in cells for text in list_visible_texts(cell))
    assert re.findall(r"<details.{0,80}", text) == [], "a viewer may show this unfolded"
    questions = [ask(name) for name in list_asked_names(path)]
    answers = [
        answer.strip() for question in questions for answer in (question.answer, *question.options.values())
    ]
    # A short explanation can recur in the prose by chance.
    assert [answer for answer in answers if len(answer) > 60 and answer in text] == []
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert not any(PUBLIC_DATA_KEY in output.get("metadata", {}) for output in outputs), (
        "run: mlpcore refresh"
    )


@each_notebook
def test_stored_notebook_has_no_saved_explorer_state(path):
    assert [cell.source for cell in nbformat.read(path, 4).cells if STATE_METADATA_KEY in cell.metadata] == []
