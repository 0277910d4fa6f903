"""The course's own files, as listed in manifest.toml."""

import tomllib
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent
# A wheel has the course inside the package, and a checkout has it beside the package.
SOURCE_ROOT = PACKAGE_DIRECTORY if (PACKAGE_DIRECTORY / "notebooks").is_dir() else PACKAGE_DIRECTORY.parent
SOURCE_DIRECTORY = SOURCE_ROOT / "notebooks"

_MANIFEST = tomllib.loads(Path(__file__).with_name("manifest.toml").read_text(encoding="utf-8"))
# Maps each file's name in a workspace to its path relative to the source root.
COURSE_FILES: dict[str, str] = {path.removeprefix("notebooks/"): path for path in _MANIFEST["course"]}
PACKAGE_DATA_PATHS: list[str] = _MANIFEST["package-data"]
NOTEBOOK_NAMES = [name for name in COURSE_FILES if name.endswith(".ipynb")]


def is_checkout(directory: Path) -> bool:
    """Return whether `directory` is the root of an mlpcore source tree."""
    return (directory / "notebooks").is_dir() and (directory / "mlpcore" / "course").is_dir()


def is_source_directory(directory: Path) -> bool:
    """Return whether `directory` holds the original lessons, as opposed to a workspace's copies."""
    directory = directory.resolve()
    return directory == SOURCE_DIRECTORY or (directory.name == "notebooks" and is_checkout(directory.parent))


def get_course_path(name: str, directory: Path) -> Path:
    """Return the path of the course file `name` for a workspace or a source `directory`."""
    if is_source_directory(directory):
        return directory.resolve().parent / COURSE_FILES[name]
    return directory / name


def find_course_root(path: Path) -> Path:
    """Return the directory that holds the notebook at `path` and, for a deck or lab, the lessons it links to."""
    path = path.parent.resolve() / path.name
    name = next((name for name in NOTEBOOK_NAMES if path.as_posix().endswith(f"/{name}")), "")
    return path.parents[name.count("/")]


def convert_links(content: bytes) -> bytes:
    """Return a course file as a workspace has it, where the lessons are not in a notebooks/ directory."""
    return content.replace(b"](../../notebooks/", b"](../../").replace(b"](../teaching/", b"](teaching/")


def find_notebooks(directory: Path) -> dict[str, Path]:
    """Return the course's notebooks that exist for `directory`, by name and in the manifest's order."""
    paths = {name: get_course_path(name, directory) for name in NOTEBOOK_NAMES}
    return {name: path for name, path in paths.items() if path.is_file()}


def match_notebook_name(query: str) -> str:
    """Return the name of the one course notebook that `query` selects.

    Parameters
    ----------
    query : str
        A lesson number such as "3" or "03", or part of a name such as "xor" or "lecture1". Underscores are ignored.

    Raises
    ------
    ValueError
        If `query` matches no notebook, or several.
    """
    if query.isdecimal():
        prefixes = {name: name.partition("_")[0] for name in NOTEBOOK_NAMES}
        matches = [
            name for name, prefix in prefixes.items() if prefix.isdecimal() and int(prefix) == int(query)
        ]
    else:
        matches = [name for name in NOTEBOOK_NAMES if query.replace("_", "") in name.replace("_", "")]
        matches = [name for name in matches if "/" not in name] or matches  # A lesson takes precedence.
    if len(matches) != 1:
        candidates = ", ".join(matches or NOTEBOOK_NAMES)
        raise ValueError(f"{query!r} must be the path of a notebook, or match exactly one of: {candidates}")
    return matches[0]
