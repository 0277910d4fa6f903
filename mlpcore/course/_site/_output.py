"""Write an export into a directory, without replacing any file that an earlier export did not write."""

import json
from hashlib import sha256
from pathlib import Path

from ..._atomic import write_atomically

type Files = dict[str, bytes]  # contents, by POSIX path relative to some directory

GENERATOR_TAG = '<meta name="generator" content="mlpcore">'  # Marks the pages that an export may replace.
INDEX_NAME = "site-files.json"  # A live site's files and their digests. static/offline.js reads it too.


def read_files(directory: Path) -> Files:
    """Return every file under `directory`."""
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def write_files(files: Files, directory: Path, is_live: bool) -> None:
    """Write `files`, and delete those of an earlier live export that are not among them."""
    index_path = directory / INDEX_NAME
    previous_digests = _read_index(index_path)
    for name in files.keys() - previous_digests.keys():
        _check_replaceable(directory / name)
    digests = {name: sha256(content).hexdigest()[:16] for name, content in files.items()}
    directory.mkdir(parents=True, exist_ok=True)
    if is_live:  # Listed first, so that an interrupted export can be repeated.
        _write_index(index_path, dict.fromkeys(digests, "") | previous_digests)
    for name, content in files.items():
        path = directory / name
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
    for name in previous_digests.keys() - files.keys():
        _delete_file(directory / name, directory)
    if is_live:
        _write_index(index_path, digests)
    else:
        index_path.unlink(missing_ok=True)


def _read_index(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        return dict(json.loads(path.read_bytes())["mlpcore_files"])
    except ValueError, KeyError, TypeError:
        raise FileExistsError(
            f"{path} was not written by an export. Choose another output directory."
        ) from None


def _write_index(path: Path, digests: dict[str, str]) -> None:
    write_atomically(path, json.dumps({"mlpcore_files": digests}).encode())


def _check_replaceable(path: Path) -> None:
    content = path.read_bytes() if path.exists() else b""
    if content and GENERATOR_TAG.encode() not in content:
        raise FileExistsError(f"{path} exists and is not an exported file. Choose another output directory.")


def _delete_file(path: Path, root: Path) -> None:
    """Delete `path` if it is inside `root`, and then its directory if that is empty."""
    if path.is_file() and path.resolve().is_relative_to(root.resolve()):
        path.unlink()
        if path.parent != root and not any(path.parent.iterdir()):
            path.parent.rmdir()
