"""A real git clone of the package, with a miniature course, on which the command runs as a subprocess."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from mlpcore.course._manifest import SOURCE_ROOT
from mlpcore.course.stored import KERNEL_METADATA

COURSE_PATHS = [
    "notebooks/00_start.ipynb",
    "notebooks/03_regions.ipynb",
    "notebooks/appendix_a_primer.ipynb",
    "teaching/labs/lab_1.ipynb",
]


def write_notebook(path, text, *sources, **metadata):
    """Write a notebook of one Markdown cell, and a code cell with no output for each of `sources`."""
    cells = [nbformat.v4.new_markdown_cell(text), *map(nbformat.v4.new_code_cell, sources)]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=KERNEL_METADATA | metadata), path)
    return path


def run_git(directory, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=directory, text=True)


def run_python(*arguments, cwd, import_path=SOURCE_ROOT, file_size_limit=None):
    """Return the exit status and the output. `file_size_limit` sets RLIMIT_FSIZE, as `ulimit -f` does."""
    set_limit = None
    if file_size_limit:
        resource = pytest.importorskip("resource")

        def set_limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))

    environment = os.environ | {"PYTHONPATH": str(import_path), "PYTHONUTF8": "1"}
    if file_size_limit:
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
    result = subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env=environment,
        preexec_fn=set_limit,
        capture_output=True,
        encoding="utf-8",
    )
    return result.returncode, result.stdout + result.stderr


class Clone:
    def __init__(self, root: Path, upstream: Path):
        self.root = root
        self.upstream = upstream
        self.source = root / "notebooks"
        self.workspace = root / "mlpcore-course"

    def run(self, *arguments, cwd=None, **options):
        return run_python("-m", "mlpcore", *arguments, cwd=cwd or self.root, import_path=self.root, **options)

    def start(self, cwd=None):
        """Do what `mlpcore open` does before it starts the server, and return the report."""
        script = "from mlpcore.course._workspace import *; print(prepare_workspace(find_default_workspace()))"
        status, output = run_python("-c", script, cwd=cwd or self.root, import_path=self.root)
        assert status == 0, output
        return output

    def remove_git_directory(self):
        # Windows cannot delete git's read-only files, so move them out of the clone.
        (self.root / ".git").rename(self.root.parent / "removed.git")

    def pull_release(self, text):
        """Publish a version in which every lesson holds `text`, and pull it."""
        for path in COURSE_PATHS:
            write_notebook(self.upstream / path, f"# {path}\n{text}")
        run_git(self.upstream, "commit", "-qam", "Release")
        run_git(self.root, "pull", "-q", "--ff-only")


@pytest.fixture(scope="session")
def template_repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("template")
    shutil.copytree(SOURCE_ROOT / "mlpcore", root / "mlpcore", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (
        "start.py",
        "hatch_build.py",
        "pyproject.toml",
        ".gitignore",
        "README.md",
        "LICENSE",
        "CHANGELOG.md",
    ):
        shutil.copy(SOURCE_ROOT / name, root)
    manifest = root / "mlpcore/course/manifest.toml"
    manifest.write_text(re.sub(r"(?ms)^course = \[.*?\]", f"course = {COURSE_PATHS}", manifest.read_text()))
    for path in COURSE_PATHS:
        write_notebook(root / path, f"# {path}\nfirst edition")
    run_git(root, "init", "-q")
    run_git(root, "add", ".")
    run_git(root, "commit", "-qm", "Release")
    return root


@pytest.fixture
def clone(template_repository, tmp_path):
    run_git(tmp_path, "clone", "-q", template_repository, "upstream")
    run_git(tmp_path, "clone", "-q", "upstream", "clone")
    return Clone(tmp_path / "clone", tmp_path / "upstream")
