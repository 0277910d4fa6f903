"""Fetch the pinned packages of a live site with npm and pip, and cache what is built from them."""

import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

PINS = tomllib.loads(Path(__file__).with_name("pins.toml").read_text(encoding="utf-8"))


def build_cached(name: str, key: object, build: Callable[[Path], None]) -> Path:
    """Return the directory that `build` fills. It is called only if none is cached for `name` and `key`."""
    root = Path(os.environ.get("MLPCORE_CACHE_DIRECTORY") or user_cache_path("mlpcore"))
    directory = root / f"{name}-{sha256(repr(key).encode()).hexdigest()[:16]}"
    if not directory.exists():
        root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=root) as temporary_directory:
            staging_directory = Path(temporary_directory, name)
            staging_directory.mkdir()
            build(staging_directory)
            if not directory.exists():  # Another build may have finished first.
                staging_directory.rename(directory)
    return directory


def run_program(purpose: str, command: list[str | Path], directory: Path) -> None:
    """Run `command` in `directory`. If it fails, raise OSError with `purpose` and the end of its output."""
    # The browser's wheels have their own pins.
    environment = {name: value for name, value in os.environ.items() if name != "PIP_CONSTRAINT"}
    result = subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode:
        output = "\n".join((result.stdout + result.stderr).strip().splitlines()[-12:])
        raise OSError(f"could not {purpose}:\n{output}")


def find_node_program(name: str) -> str:
    """Return the path of "node" or "npm"."""
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(
            f"--live needs Node.js 26 to fetch and run Pyodide, and `{name}` is not on PATH. Install Node.js, "
            "or let the GitHub Pages workflow build the site (see docs/site.md)."
        )
    return path


def fetch_npm_package(name: str) -> Path:
    """Return the directory of the pinned npm package `name`. None of its install scripts is run."""
    specifier = f"{name}@{PINS['npm'][name]}"

    def download_package(directory: Path) -> None:
        print(f"Fetching {specifier}.", flush=True)
        run_program(f"fetch {specifier} with npm", [find_node_program("npm"), "pack", specifier], directory)
        (archive_path,) = directory.glob("*.tgz")
        with tarfile.open(archive_path) as archive:
            archive.extractall(directory, filter="data")
        archive_path.unlink()

    return build_cached(name.rpartition("/")[2], specifier, download_package) / "package"


def fetch_wheels() -> list[Path]:
    """Return the paths of the pinned wheels for the browser's Python."""
    versions = PINS["startup_wheels"] | PINS["lazy_wheels"]
    arguments = [
        "--no-deps",
        "--only-binary=:all:",
        f"--platform={PINS['platform']}",
        f"--python-version={PINS['python_version']}",
        *sorted(f"{name}=={version}" for name, version in versions.items()),
    ]

    def download_wheels(directory: Path) -> None:
        print("Fetching the wheels for the browser.", flush=True)
        command = [sys.executable, "-m", "pip", "download", "--quiet", *arguments]
        run_program("fetch the browser's wheels with pip", [*command], directory)

    return sorted(build_cached("wheels", arguments, download_wheels).glob("*.whl"))
