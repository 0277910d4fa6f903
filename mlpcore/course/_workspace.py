"""A workspace is the user's copy of the course. Updating one never discards the user's work."""

import json
import os
import shutil
from collections import defaultdict
from enum import Enum, auto
from itertools import count
from pathlib import Path

from .._atomic import write_atomically
from ._checkout import find_user_files, read_published_files
from ._manifest import (
    COURSE_FILES,
    NOTEBOOK_NAMES,
    SOURCE_ROOT,
    convert_links,
    find_notebooks,
    is_checkout,
    is_source_directory,
)
from ._versions import compute_fingerprint, load_released_versions

WORKSPACE_NAME = "mlpcore-course"
RECORD_NAME = ".mlpcore-workspace.json"
BACKUP_DIRECTORY_NAME = "previous-versions"


class Status(Enum):
    """What an update did with one file."""

    COPIED = auto()
    CURRENT = auto()
    UPDATED = auto()
    BACKED_UP = auto()
    EDITED = auto()
    NO_SOURCE = auto()


STATUS_MESSAGES = {
    Status.UPDATED: "Updated {}.",
    Status.BACKED_UP: f"Updated {{}}. The replaced files, with their outputs, are in {BACKUP_DIRECTORY_NAME}/.",
    Status.EDITED: "Kept your own {}.\nFor a fresh copy of one, rename yours and run this command again.",
    Status.NO_SOURCE: "Could not copy {}: missing from the source. In a clone, run `git restore notebooks`.",
}


def get_base_directory() -> Path:
    """Return the directory that default paths are relative to: start.py's clone, or the current one."""
    return Path(os.environ.get("MLPCORE_BASE_DIRECTORY", "."))


def find_default_workspace() -> Path:
    """Return the workspace for a command that names none. It may not exist yet, and is never the source."""
    base_directory = get_base_directory()
    for directory in (base_directory, base_directory / "notebooks"):
        if is_source_directory(directory):
            return directory.resolve().parent / WORKSPACE_NAME
    for directory in (base_directory, base_directory / "notebooks"):
        if (directory / RECORD_NAME).exists() or (directory / NOTEBOOK_NAMES[0]).exists():
            return directory
    return base_directory / WORKSPACE_NAME


def prepare_workspace(directory: Path, migrate: bool = True) -> str:
    """Create or update the workspace, and return a report for the user.

    Parameters
    ----------
    directory : Path
        The workspace. A source directory is left as it is.
    migrate : bool
        Whether a checkout's default workspace takes over, once, the user's work in its notebooks/.
    """
    directory = directory.resolve()
    if is_source_directory(directory):
        return f"{directory}: this is the course's source, not a copy."
    if directory.exists() and not directory.is_dir():
        raise NotADirectoryError(f"{directory} is not a directory")
    workspace = Workspace(directory)
    reports = []
    is_checkout_default = directory.name == WORKSPACE_NAME and is_checkout(directory.parent)
    if migrate and is_checkout_default and not workspace.is_migrated:
        names = workspace.migrate(directory.parent)
        if names:
            reports.append(
                f"Copied your work from notebooks/, and deleted nothing: {', '.join(names)}.\n"
                "`git restore notebooks` now resets the originals, so that `git pull` does not conflict."
            )
    statuses = workspace.update()
    summary = (
        f"{directory}: {len(statuses[Status.COPIED])} copied, {len(statuses[Status.CURRENT])} up to date."
    )
    for status, message in STATUS_MESSAGES.items():
        if statuses[status]:
            reports.append(message.format(", ".join(statuses[status])))
    return "\n".join([summary, *reports])


class Workspace:
    """A directory of course files, with a record of the versions that were copied into it."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.versions = load_released_versions()
        self.is_migrated = False
        record_path = directory / RECORD_NAME
        if record_path.exists():
            try:
                record = json.loads(record_path.read_bytes())
                self.versions.checksums.update(record["checksums"])
                self.versions.fingerprints.update(record["fingerprints"])
                self.is_migrated = record["is_migrated"]
            except ValueError, KeyError, TypeError:
                raise ValueError(f"{record_path} is corrupt. Delete it: no lesson is stored in it.") from None

    def update(self) -> dict[Status, list[str]]:
        """Add missing course files and replace outdated, unedited ones. Return the names by status."""
        published = read_published_files(SOURCE_ROOT)
        for content in published.values():
            self.versions.add(convert_links(content), is_published=True)
        self._save_record()
        statuses = defaultdict(list)
        for name, relative_path in COURSE_FILES.items():
            source_path = SOURCE_ROOT / relative_path
            status = (
                self._update_file(name, convert_links(source_path.read_bytes()))
                if source_path.exists()
                else Status.NO_SOURCE
            )
            statuses[status].append(name)
        return statuses

    def migrate(self, checkout_root: Path) -> list[str]:
        """Copy the edited lessons and the user's own files from the checkout's notebooks/. Return their names."""
        source_directory = checkout_root / "notebooks"
        published = read_published_files(checkout_root)
        for content in published.values():
            self.versions.add(content, is_published=True)
        # An edited lesson is not added to the known versions, so no later update replaces it.
        edited_paths = [
            path
            for name, path in find_notebooks(source_directory).items()
            if path.is_relative_to(source_directory)
            and name in published
            and not self.versions.is_unedited(path.read_bytes())
        ]
        names = []
        for path in [*edited_paths, *find_user_files(source_directory)]:
            destination = self._copy_user_file(path, self.directory / path.relative_to(source_directory))
            names.append(destination.relative_to(self.directory).as_posix())
        self.is_migrated = True
        self._save_record()
        return names

    def _update_file(self, name: str, source: bytes) -> Status:
        path = self.directory / name
        if not os.path.lexists(path):
            self._write_course_file(path, source)
            return Status.COPIED
        if path.is_symlink() or not path.is_file():
            return Status.EDITED
        content = path.read_bytes()
        if content == source:
            return Status.CURRENT if self.versions.is_unedited(content) else Status.EDITED
        # A prefix of the source is what remains of an interrupted copy.
        needs_backup = not (self.versions.is_published(content) or source.startswith(content))
        if needs_backup and not self.versions.is_unedited(content):
            return Status.EDITED
        if needs_backup and compute_fingerprint(content) == compute_fingerprint(source):
            return Status.CURRENT  # Only run and saved, and there is no newer text.
        if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            return Status.EDITED  # The user made it read-only.
        if needs_backup:
            self._copy_user_file(path, self.directory / BACKUP_DIRECTORY_NAME / name)
        self._write_course_file(path, source)
        return Status.BACKED_UP if needs_backup else Status.UPDATED

    def _write_course_file(self, path: Path, content: bytes) -> None:
        # Record first: if the write then fails, the file's old version is still known.
        self.versions.add(content, is_published=False)
        self._save_record()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)

    def _copy_user_file(self, source: Path, destination: Path) -> Path:
        """Copy `source` to `destination`, or to a numbered name if other work is there. Return the path used."""
        destination.parent.mkdir(parents=True, exist_ok=True)
        path = destination
        for number in count(2):
            if not os.path.lexists(path):
                break
            if path.is_symlink() or source.is_symlink():
                if path.resolve() == source.resolve():
                    return path
            elif path.is_file():
                if path.read_bytes() == source.read_bytes():
                    return path
                if self.versions.is_published(path.read_bytes()):
                    break
            path = destination.with_stem(f"{destination.stem}-{number}")
        if source.is_symlink():
            path.symlink_to(source.resolve(), source.is_dir())
        else:
            write_atomically(path, source.read_bytes())
            shutil.copymode(source, path)
        return path

    def _save_record(self) -> None:
        record = {
            "is_migrated": self.is_migrated,
            "checksums": sorted(self.versions.checksums),
            "fingerprints": sorted(self.versions.fingerprints),
        }
        path = self.directory / RECORD_NAME
        content = json.dumps(record, indent=1).encode()
        if not path.exists() or path.read_bytes() != content:
            self.directory.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
