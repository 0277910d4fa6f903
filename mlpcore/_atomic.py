"""Atomic file writes. The package writes every file through this module."""

import errno
import os
import shutil
from os import PathLike
from pathlib import Path
from secrets import token_hex


def _is_writable(path: Path) -> bool:
    # os.access always succeeds for root, so check the write permission bits as well.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def write_atomically(path: str | PathLike[str], content: bytes) -> None:
    """Write `content` to `path` completely, or raise OSError and leave the file as it was.

    A symbolic link is followed, an existing file keeps its permissions, and a read-only file is refused.
    """
    target_path = Path(path).resolve()
    if target_path.exists() and not _is_writable(target_path):
        raise PermissionError(errno.EACCES, "The file is read-only", os.fspath(path))
    temporary_path = target_path.with_name(f".mlpcore-{token_hex(8)}.tmp")
    try:
        with temporary_path.open("xb") as file:
            if target_path.exists():
                shutil.copymode(target_path, temporary_path)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(target_path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        temporary_path.unlink(missing_ok=True)
