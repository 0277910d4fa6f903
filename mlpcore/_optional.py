"""Packages and files that the local install has and the browser edition may lack."""

from importlib.util import find_spec
from pathlib import Path


def is_installed(module_name: str) -> bool:
    """Return whether the top-level module `module_name` can be imported."""
    return find_spec(module_name) is not None


def require_matplotlib(purpose: str) -> None:
    """Raise ModuleNotFoundError, naming `purpose`, unless matplotlib is installed. It brings pillow with it."""
    if not is_installed("matplotlib"):
        raise ModuleNotFoundError(
            f"{purpose} needs matplotlib and pillow, which are not installed here.", name="matplotlib"
        )


def download_data_file(path: Path) -> None:
    """Create the missing data file `path`. The browser edition, which defers large files, replaces this function."""
    raise FileNotFoundError(f"{path} is missing. Install mlpcore again.")


def require_data_file(path: Path) -> Path:
    """Return `path`, a data file of the package, once it exists."""
    if not path.exists():
        download_data_file(path)
    return path
