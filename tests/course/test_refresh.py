"""`mlpcore refresh`."""

import nbformat
import pytest

from mlpcore.course.stored import refresh_notebook

from .conftest import COURSE_PATHS, run_python, write_notebook


@pytest.mark.slow
def test_refresh_is_idempotent_and_keeps_author_metadata(tmp_path):
    source = "from mlpcore.explorers.hidden_units import HiddenUnits\nHiddenUnits()"
    path = write_notebook(tmp_path / "lesson.ipynb", "text", source, authors=[{"name": "A"}])
    assert refresh_notebook(path)
    content = path.read_bytes()
    assert not refresh_notebook(path) and path.read_bytes() == content
    notebook = nbformat.read(path, 4)
    assert set(notebook.cells[1].outputs[0].data) == {"image/png", "text/plain"}
    assert notebook.metadata.authors == [{"name": "A"}]


@pytest.mark.parametrize(
    ("source", "file_size_limit", "expected_message"),
    [
        ("print('x' * 100_000)", 32_768, "File too large"),
        ("1 / 0", None, "cell 2 (1 / 0) raised ZeroDivisionError"),
        ("import os; os._exit(1)", None, "the kernel died in cell 2"),
    ],
)
@pytest.mark.slow
def test_failed_refresh_names_cause_and_keeps_file(
    source, file_size_limit, expected_message, tmp_path, monkeypatch
):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    path = write_notebook(tmp_path / "lesson.ipynb", "text", source)
    content = path.read_bytes()
    status, output = run_python(
        "-m", "mlpcore", "refresh", path.name, cwd=tmp_path, file_size_limit=file_size_limit
    )
    assert status == 1 and expected_message in output and "Traceback" not in output
    assert path.read_bytes() == content


@pytest.mark.slow
def test_refresh_keeps_edit_saved_during_run(tmp_path):
    path = write_notebook(
        tmp_path / "lesson.ipynb", "text", "with open('lesson.ipynb', 'w') as f: f.write('edit')"
    )
    with pytest.raises(ValueError, match="modified while it ran"):
        refresh_notebook(path)
    assert path.read_text() == "edit"


@pytest.mark.slow
def test_default_refresh_runs_only_course_notebooks(clone):
    write_notebook(clone.source / "Untitled.ipynb", "private", "1 / 0")
    status, output = clone.run("refresh")
    assert status == 0 and all(path in output for path in COURSE_PATHS) and "Untitled" not in output
