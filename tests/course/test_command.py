"""Argument parsing, in the `mlpcore` command and in start.py."""

import os
import platform
import sys
from pathlib import Path

import pytest

import start
from mlpcore.course import _command, _manifest, server

from .conftest import run_python, write_notebook


@pytest.fixture
def served_paths(monkeypatch, tmp_path):
    """Run in an empty directory, and record the notebook that a command would serve."""
    paths = []

    class RecordingServer:
        def __init__(self, path, is_presentation, options):
            self.start = lambda: paths.append(path.resolve())

    monkeypatch.setattr(server, "create_server", RecordingServer)
    monkeypatch.delenv("MLPCORE_BASE_DIRECTORY", raising=False)
    monkeypatch.chdir(tmp_path)
    return paths


def run_command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["mlpcore", *arguments])
    _command.main()


@pytest.mark.parametrize(
    ("command_line", "expected_workspace", "expected_options"),
    [
        ("open --port 8931", None, ["--port=8931"]),
        ("open --port 8931 mine", Path("mine"), ["--port=8931"]),
        ("open --no-browser mine --port=1", Path("mine"), ["--no-browser", "--port=1"]),
        (
            "open --ServerApp.base_url /a/ --browser firefox",
            None,
            ["--ServerApp.base_url=/a/", "--browser=firefox"],
        ),
        ("present --port 8931 03 --folder a.b -y", Path("a.b"), ["--port=8931", "-y"]),
        ("present 03 --folder=a.b", Path("a.b"), []),
    ],
)
def test_parse_arguments_keeps_option_values_with_options(command_line, expected_workspace, expected_options):
    arguments = _command.parse_arguments(command_line.split())
    assert (arguments.workspace, arguments.jupyter_options) == (expected_workspace, expected_options)


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("present 99", "02_xor"),
        ("present missing.ipynb", "path of a notebook"),
        ("copy a b", "did not expect b"),
        ("open --prot 8931", "did not expect --prot"),
        ("open --port", "needs a value"),
        ("export web --folder typo", "typo holds none"),
        ("refresh", "expected the paths"),
    ],
)
def test_invalid_command_names_cause_and_writes_nothing(
    command_line, expected_message, served_paths, monkeypatch
):
    with pytest.raises(SystemExit, match=expected_message):
        run_command(monkeypatch, *command_line.split())
    assert os.listdir() == [] and served_paths == []


@pytest.mark.parametrize(("arguments", "index"), [(["open"], 0), (["present", "3"], 3)])
@pytest.mark.slow
def test_serving_lesson_creates_workspace(arguments, index, served_paths, monkeypatch, tmp_path):
    run_command(monkeypatch, *arguments)
    assert served_paths == [tmp_path / "mlpcore-course" / _manifest.NOTEBOOK_NAMES[index]]
    assert served_paths[0].is_file()


def test_open_source_directory_serves_it_unchanged(served_paths, monkeypatch):
    names = os.listdir(_manifest.SOURCE_DIRECTORY)
    run_command(monkeypatch, "open", str(_manifest.SOURCE_DIRECTORY))
    assert served_paths[0].parent == _manifest.SOURCE_DIRECTORY
    assert os.listdir(_manifest.SOURCE_DIRECTORY) == names


def test_present_named_notebook_copies_nothing(served_paths, monkeypatch, tmp_path):
    path = write_notebook(tmp_path / "mine.ipynb", "mine")
    run_command(monkeypatch, "present", "mine.ipynb", "--folder", ".")
    assert served_paths == [path] and os.listdir() == ["mine.ipynb"]


def test_match_notebook_name_accepts_unnumbered_names(monkeypatch):
    names = ["01_a.ipynb", "14_b.ipynb", "appendix_a_primer.ipynb", "teaching/labs/1_lab.ipynb"]
    monkeypatch.setattr(_manifest, "NOTEBOOK_NAMES", names)
    assert [_manifest.match_notebook_name(query) for query in ("1", "14", "primer", "labs/1")] == names


@pytest.mark.slow
def test_start_resolves_paths_against_caller_and_workspace_against_clone(clone, tmp_path):
    clone.start()
    write_notebook(clone.workspace / "00_start.ipynb", "my edit")
    caller = tmp_path / "caller"
    caller.mkdir()
    (caller / "argparse.py").write_text("raise SystemExit('shadowed')")
    script = (
        "import start, sys; start.install_requirements = lambda extra: None; start.VENV_PYTHON = sys.executable;"
        "sys.exit(start.main(['export', 'web']))"
    )
    status, output = run_python("-P", "-c", script, cwd=caller, import_path=clone.root)
    assert status == 0, output
    assert "my edit" in (caller / "web/index.html").read_text() and not (clone.root / "web").exists()


@pytest.mark.slow
def test_start_runs_tests_from_any_directory(monkeypatch, capfd):
    monkeypatch.setattr(start, "install_requirements", lambda extra: None)
    monkeypatch.setattr(start, "VENV_PYTHON", sys.executable)
    monkeypatch.chdir(Path(__file__).parent.parent)
    assert start.main(["test", "-n0", "--collect-only", "-q", "course/test_refresh.py", "-k", "course"]) == 0
    assert "tests/course/test_refresh.py::" in capfd.readouterr().out


@pytest.fixture
def venv_directory(monkeypatch, tmp_path):
    """Give start.py an up-to-date .venv in `tmp_path`, and replace pip with a successful no-op."""
    directory = tmp_path / ".venv"
    directory.mkdir()
    (directory / "python").touch()
    (directory / "installed-").write_bytes(
        os.fsencode(start.ROOT) + (start.ROOT / "pyproject.toml").read_bytes()
    )
    monkeypatch.setattr(start, "VENV_DIRECTORY", directory)
    monkeypatch.setattr(start, "VENV_PYTHON", directory / "python")
    monkeypatch.setattr(start.venv.EnvBuilder, "_setup_pip", lambda self, context: None)
    monkeypatch.setattr(start.subprocess, "call", lambda *arguments, **options: 0)
    return directory


@pytest.mark.parametrize("config", ["version = 3.11.7", "home = /bin\nversion_info = 3.9.18.final.0"])
def test_start_rebuilds_venv_of_older_python(config, venv_directory):
    (venv_directory / "pyvenv.cfg").write_text(config)
    (venv_directory / "old_package").touch()
    start.install_requirements("")
    assert f"version = {platform.python_version()}" in (venv_directory / "pyvenv.cfg").read_text("utf-8")
    assert not (venv_directory / "old_package").exists()
    assert (venv_directory / "installed-").exists()


@pytest.mark.parametrize("version", [f"3.{sys.version_info.minor}.0", "3.100.0"])
def test_start_keeps_venv_of_same_or_newer_python(version, venv_directory):
    (venv_directory / "pyvenv.cfg").write_text(f"version = {version}")
    start.install_requirements("")
    assert (venv_directory / "pyvenv.cfg").read_text() == f"version = {version}"


def test_start_keeps_target_of_linked_outdated_venv(venv_directory, tmp_path):
    (venv_directory / "pyvenv.cfg").write_text("version = 3.11.7")
    target = venv_directory.rename(tmp_path / "shared")
    venv_directory.symlink_to(target, target_is_directory=True)
    start.install_requirements("")
    assert (target / "pyvenv.cfg").read_text() == "version = 3.11.7"
    assert not venv_directory.is_symlink()


def test_start_on_unsupported_python_names_required_version(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="needs Python 3.14"):
        patch.setattr(sys, "version_info", (3, 13, 0))
        start.main(["--help"])
