"""Decks, labs and question papers in the command, in a workspace and on the static site."""

import sys

import nbformat
import pytest

from mlpcore.course import _command, _manifest
from mlpcore.course._site import export_site
from mlpcore.exercises.problems import write_paper

from ..support.example_deck import create_deck
from .conftest import run_git, write_notebook

NAMES = ["02_xor.ipynb", "teaching/lectures/lecture_1_xor.ipynb", "teaching/labs/lab_1.ipynb"]


def test_problems_command_writes_paper_of_seed(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(sys, "argv", ["mlpcore", "problems", str(tmp_path / "exam.md"), "--seed", "7"])
    _command.main()
    expected_paths = write_paper(tmp_path / "expected.md", 7)
    for name, expected_path in zip(["exam.md", "exam-mark-scheme.md"], expected_paths):
        assert (tmp_path / name).read_text() == expected_path.read_text()
    assert "exam-mark-scheme.md" in capsys.readouterr().out


def test_problems_command_rejects_unknown_file_ending(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["mlpcore", "problems", str(tmp_path / "exam.doc"), "--seed", "7"])
    with pytest.raises(SystemExit, match=r"\.tex"):
        _command.main()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("query", "index"), [("xor", 0), ("lecture1", 1), ("lecture_1", 1), ("lab1", 2)])
def test_match_notebook_name_ignores_underscores_and_prefers_lesson(monkeypatch, query, index):
    monkeypatch.setattr(_manifest, "NOTEBOOK_NAMES", NAMES)
    assert _manifest.match_notebook_name(query) == NAMES[index]


@pytest.mark.parametrize("name", [*NAMES, "mine.ipynb"])
def test_find_course_root_returns_directory_of_lessons(monkeypatch, tmp_path, name):
    monkeypatch.setattr(_manifest, "NOTEBOOK_NAMES", NAMES)
    assert _manifest.find_course_root(tmp_path / name) == tmp_path.resolve()


def test_workspace_lab_links_to_workspace_lesson_and_is_updated(clone):
    name = "teaching/labs/lab_1.ipynb"
    write_notebook(clone.root / name, "[Regions](../../notebooks/03_regions.ipynb)")
    run_git(clone.root, "commit", "-qam", "Link")
    clone.start()
    path = clone.workspace / name
    link = nbformat.read(path, 4).cells[0].source.removeprefix("[Regions](").removesuffix(")")
    assert (path.parent / link).resolve() == (clone.workspace / "03_regions.ipynb").resolve()
    assert "4 up to date" in clone.start()
    write_notebook(clone.root / name, "second edition")
    clone.start()
    assert "second edition" in path.read_text()


def test_exported_deck_has_notes_and_answers_only_if_requested(tmp_path):
    path = tmp_path / "deck.ipynb"
    nbformat.write(create_deck(), path)
    for has_answers in (True, False):
        directory = tmp_path / str(has_answers)
        export_site({path.name: path}, directory, has_answers=has_answers)
        html = (directory / "deck.html").read_text(encoding="utf-8")
        assert 'class="mlp-slides" data-deck' in html and "Second step" in html
        assert ("Speaker note" in html) == ("A long explanation" in html) == has_answers
