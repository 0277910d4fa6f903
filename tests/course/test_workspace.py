"""Creating, migrating and updating a user's copy of the course."""

import json
import subprocess

import nbformat
import pytest

from mlpcore.course._manifest import COURSE_FILES, SOURCE_ROOT
from mlpcore.course._versions import compute_fingerprint, load_released_versions
from mlpcore.course._workspace import RECORD_NAME, prepare_workspace

from .conftest import run_git, write_notebook

LESSON = "03_regions.ipynb"


def list_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and path.name != RECORD_NAME)
    return {path.relative_to(directory).as_posix() for path in paths}


def simulate_run_and_save(path):
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info.version = "3.15.1"
    notebook.cells[0].metadata.update(editable=True, tags=[], slideshow={"slide_type": ""})
    notebook.cells.append(nbformat.v4.new_code_cell(""))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(execution_count=99, outputs=[nbformat.v4.new_output("stream", text="my result")])
    nbformat.write(notebook, path)
    return path.read_bytes()


@pytest.mark.slow
def test_first_start_creates_ignored_workspace_with_nested_files(clone):
    assert "4 copied" in clone.start(cwd=clone.source)
    assert list_files(clone.workspace) == {
        "00_start.ipynb",
        LESSON,
        "appendix_a_primer.ipynb",
        "teaching/labs/lab_1.ipynb",
    }
    assert run_git(clone.root, "status", "--porcelain") == ""


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.slow
def test_migration_keeps_edited_lesson_through_later_releases(clone, is_committed):
    edited = write_notebook(clone.source / LESSON, "my answer").read_bytes()
    if is_committed:
        run_git(clone.root, "commit", "-qam", "My answer")
    assert f"deleted nothing: {LESSON}" in clone.start()
    assert (clone.source / LESSON).read_bytes() == edited
    clone.start()
    run_git(clone.root, "reset", "-q", "--hard", "@{upstream}")
    clone.pull_release("second edition")
    assert f"Kept your own {LESSON}." in clone.start()
    assert (clone.workspace / LESSON).read_bytes() == edited
    assert "second edition" in (clone.workspace / "00_start.ipynb").read_text()


@pytest.mark.slow
def test_migration_copies_user_files_once_and_overwrites_nothing(clone, tmp_path):
    (clone.source / "data").mkdir()
    (clone.source / "data/patients.csv").write_text("private")
    (clone.source / "data/patients.csv").chmod(0o600)
    (clone.source / "linked").symlink_to("../../upstream")
    (clone.source / "notes.txt").write_text("from notebooks")
    clone.workspace.mkdir()
    (clone.workspace / "notes.txt").write_text("from the workspace")
    (clone.source / LESSON).rename(clone.source / "renamed.ipynb")
    assert f"Could not copy {LESSON}" in clone.start()
    assert (clone.workspace / "data/patients.csv").stat().st_mode == (
        clone.source / "data/patients.csv"
    ).stat().st_mode
    assert (clone.workspace / "linked").resolve() == clone.upstream
    assert (clone.workspace / "notes.txt").read_text() == "from the workspace"
    assert (clone.workspace / "notes-2.txt").read_text() == "from notebooks"
    assert list_files(clone.source) >= {"data/patients.csv", "notes.txt", "renamed.ipynb"}
    (clone.workspace / "renamed.ipynb").unlink()
    clone.start()
    assert not (clone.workspace / "renamed.ipynb").exists()


@pytest.mark.slow
def test_update_without_git_backs_up_replaced_lesson(clone):
    clone.remove_git_directory()
    edited = write_notebook(clone.source / LESSON, "my answer").read_bytes()
    clone.start()
    write_notebook(clone.source / LESSON, "second edition")
    clone.start()
    assert (clone.workspace / "previous-versions" / LESSON).read_bytes() == edited


@pytest.mark.slow
def test_update_replaces_unedited_and_names_edited_lessons(clone):
    clone.start()
    clone.pull_release("second edition")
    clone.start()
    edited = write_notebook(clone.workspace / LESSON, "my answer").read_bytes()
    (clone.workspace / "appendix_a_primer.ipynb").chmod(0o444)
    clone.pull_release("third edition")
    report = clone.start()
    assert "Updated 00_start.ipynb, teaching/labs/lab_1.ipynb." in report
    assert f"Kept your own {LESSON}, appendix_a_primer.ipynb." in report
    assert "third edition" in (clone.workspace / "teaching/labs/lab_1.ipynb").read_text()
    assert (clone.workspace / LESSON).read_bytes() == edited
    assert not (clone.workspace / "previous-versions").exists()


@pytest.mark.slow
def test_update_of_executed_lesson_waits_for_new_text_and_backs_up(clone):
    clone.start()
    saved = simulate_run_and_save(clone.workspace / LESSON)
    assert "Kept" not in clone.start()
    assert (clone.workspace / LESSON).read_bytes() == saved
    clone.pull_release("second edition")
    assert "previous-versions/" in clone.start()
    assert "second edition" in (clone.workspace / LESSON).read_text()
    assert (clone.workspace / "previous-versions" / LESSON).read_bytes() == saved


@pytest.mark.slow
def test_update_recognises_lessons_of_first_release(tmp_path):
    name = "02_xor.ipynb"
    released = subprocess.run(
        ["git", "show", f"1376309:notebooks/{name}"], cwd=SOURCE_ROOT, capture_output=True
    )
    if released.returncode:
        pytest.skip("needs the repository's history")
    assert load_released_versions().is_published(released.stdout)
    (tmp_path / name).write_bytes(released.stdout)
    assert load_released_versions().is_unedited(simulate_run_and_save(tmp_path / name))
    (tmp_path / name).write_bytes(released.stdout)
    assert "Kept" not in prepare_workspace(tmp_path)
    assert (tmp_path / name).read_bytes() == (SOURCE_ROOT / COURSE_FILES[name]).read_bytes()


@pytest.mark.parametrize(
    "edit",
    [
        lambda notebook: notebook["cells"][0]["source"].append(" "),
        lambda notebook: notebook["cells"][0]["metadata"].update(tags=["exercise"]),
        lambda notebook: notebook["cells"][0].update(attachments={"a.png": {"image/png": "AA=="}}),
        lambda notebook: notebook["cells"].reverse(),
        lambda notebook: notebook["metadata"].update(authors=[{"name": "A"}]),
    ],
)
def test_fingerprint_changes_with_any_authored_content(edit, tmp_path):
    content = write_notebook(tmp_path / LESSON, "text", "1 + 1").read_bytes()
    notebook = json.loads(content)
    assert compute_fingerprint(json.dumps(notebook).encode()) == compute_fingerprint(content)
    edit(notebook)
    assert compute_fingerprint(json.dumps(notebook).encode()) != compute_fingerprint(content)


@pytest.mark.slow
def test_copy_omits_user_files(clone, tmp_path):
    write_notebook(clone.source / "Untitled.ipynb", "private")
    write_notebook(clone.source / "03_regions-Copy1.ipynb", "private")
    assert clone.run("copy", tmp_path / "my course é")[0] == 0
    assert len(list_files(tmp_path / "my course é")) == 4


@pytest.mark.slow
def test_copy_after_failed_write_completes(clone):
    clone.start()
    original = (clone.workspace / LESSON).read_bytes()
    clone.pull_release("x" * 50_000)
    for directory in ("new", "mlpcore-course"):
        status, output = clone.run("copy", directory, file_size_limit=32_768)
        assert status == 1 and "File too large" in output and "Traceback" not in output
    assert list_files(clone.root / "new") == set()
    assert (clone.workspace / LESSON).read_bytes() == original
    for directory in ("new", "mlpcore-course"):
        assert "Kept" not in clone.run("copy", directory)[1]
        assert (clone.root / directory / LESSON).read_bytes() == (clone.source / LESSON).read_bytes()
