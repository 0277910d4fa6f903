"""Compare the course's source with what git has published, and list a user's files beside it."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from ._manifest import COURSE_FILES, PACKAGE_DIRECTORY

GENERATED_DIRECTORY_NAMES = {".ipynb_checkpoints", "__pycache__"}


def _run_git(root: Path, *arguments: str) -> bytes | None:
    """Return git's output, or None if it fails, is not installed, or `root` is not a clone."""
    if not (root / ".git").exists():
        return None
    try:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout
    except OSError, subprocess.CalledProcessError:
        return None


def _find_published_revision(root: Path) -> str:
    return (_run_git(root, "merge-base", "HEAD", "@{upstream}") or b"HEAD").decode().strip()


def read_published_files(root: Path) -> dict[str, bytes]:
    """Return the content of each course file under `root` as it was before any local edit or commit.

    Files whose published content is unknown, as in a source tree without git, are omitted.
    """
    if root == PACKAGE_DIRECTORY:
        return {name: (root / path).read_bytes() for name, path in COURSE_FILES.items()}
    revision = _find_published_revision(root)
    contents = {
        name: _run_git(root, "cat-file", "blob", f"{revision}:{path}") for name, path in COURSE_FILES.items()
    }
    return {name: content for name, content in contents.items() if content is not None}


def list_unpushed_paths(root: Path) -> list[str]:
    """Return the tracked files of the course and the package that differ from the upstream branch, or from HEAD."""
    revision = _find_published_revision(root)
    listing = _run_git(root, "diff", "--name-only", "-z", revision, "--", "mlpcore", *COURSE_FILES.values())
    return [os.fsdecode(path) for path in (listing or b"").split(b"\0") if path]


def find_user_files(directory: Path) -> Iterator[Path]:
    """Yield the files and symbolic links under `directory` that are not in the manifest."""
    for parent, directory_names, file_names in os.walk(directory):
        directory_names[:] = sorted(set(directory_names) - GENERATED_DIRECTORY_NAMES)
        for name in sorted(directory_names + file_names):
            path = Path(parent, name)
            is_course_file = path.relative_to(directory).as_posix() in COURSE_FILES
            if (path.is_file() or path.is_symlink()) and not is_course_file:
                yield path
