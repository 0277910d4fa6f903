"""Build the site's pyodide/ directory: the interpreter, precompiled wheels, and the lock file that lists them.

Compiling source is most of Pyodide's start-up time, so every module is shipped as bytecode.
"""

import io
import json
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urljoin
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from .._manifest import PACKAGE_DATA_PATHS, PACKAGE_DIRECTORY
from ..server import LITE_KERNEL_EXTENSION
from ._downloads import PINS, build_cached, fetch_npm_package, fetch_wheels, find_node_program, run_program
from ._lite import find_extension
from ._output import Files, read_files
from ._solutions import is_exercise_module, remove_solutions

BROWSER_DIRECTORY = Path(__file__).with_name("browser")
INTERPRETER_NAMES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
STDLIB_NAME = "python_stdlib.zip"
KERNEL_PACKAGES = ("ipykernel", "piplite", "pyodide_kernel")  # JupyterLite's own wheels
LAZY_DATA_PATHS = ("mlpcore/data/mnist.npz",)
# Files that are for building or testing a package, for another front end, or for highlighting other languages.
UNUSED_FILE_PATTERN = re.compile(
    r"(^|/)(tests|_examples|include|f2py|sphinxext|nbextension|labextension)/|^[^/]+\.data/|_tests\.cpython"
    r"|/(RECORD)?$|\.(pyi|pxd|a|map)$|^pygments/lexers/(?!(__init__|_mapping|python|special)\.py)"
)


def build_runtime(has_answers: bool) -> Files:
    """Return the files of pyodide/, by their paths relative to it."""
    pyodide_directory = fetch_npm_package("pyodide")
    kernel_directory = find_extension(LITE_KERNEL_EXTENSION) / "static"
    paths = [pyodide_directory / STDLIB_NAME, *fetch_wheels()]
    paths += [next(kernel_directory.glob(f"pypi/{name}-*.whl")) for name in KERNEL_PACKAGES]
    key = [PINS, UNUSED_FILE_PATTERN.pattern, [path.name for path in paths]]
    archives = read_files(
        build_cached("bytecode", key, lambda directory: _compile_archives(paths, directory))
    )
    package_files = _collect_package(has_answers)
    data_files = {path: package_files.pop(path) for path in LAZY_DATA_PATHS}
    package_files, lazy_archives = _split_lazy_modules(_add_bytecode(package_files, has_answers))
    archives |= lazy_archives
    # JupyterLite's kernel insists on a package of this name, which is 5 MB and serves only tab completion.
    archives["jedi-0-py3-none-any.whl"] = _create_wheel("jedi", {})

    files = {name: (pyodide_directory / name).read_bytes() for name in INTERPRETER_NAMES}
    files[STDLIB_NAME] = archives.pop(STDLIB_NAME)
    lock = _read_distribution_lock(pyodide_directory, kernel_directory)
    lazy_files = {path: _add_versioned(files, path, content) for path, content in data_files.items()}
    for file_name, content in archives.items():
        is_wheel = file_name.endswith(".whl")
        if not is_wheel or _add_wheel(files, lock, file_name, content)["name"] in PINS["lazy_wheels"]:
            lazy_files |= dict.fromkeys(_list_modules(content), _add_versioned(files, file_name, content))
    package_files["mlpcore_site/lazy_files.json"] = json.dumps(lazy_files).encode()
    entry = _add_wheel(files, lock, "mlpcore-0-py3-none-any.whl", _create_wheel("mlpcore", package_files))
    entry["depends"] = [*PINS["startup_wheels"], "ipykernel", "pyodide-kernel"]
    return files | {"pyodide-lock.json": json.dumps(lock).encode()}


def _read_distribution_lock(pyodide_directory: Path, kernel_directory: Path) -> dict[str, Any]:
    """Return Pyodide's lock file, with the address of each package in Pyodide's own distribution."""
    schema = json.loads((kernel_directory / "schema/kernel.v0.schema.json").read_bytes())
    lock = json.loads((pyodide_directory / "pyodide-lock.json").read_bytes())
    for entry in lock["packages"].values():
        entry["file_name"] = urljoin(schema["properties"]["pyodideUrl"]["default"], entry["file_name"])
    return lock


def _add_versioned(files: Files, path: str, content: bytes) -> str:
    """Add a file under a path that depends on its content, so that no cache mixes two versions. Return the path."""
    versioned_path = f"{sha256(content).hexdigest()[:12]}/{PurePosixPath(path).name}"
    files[versioned_path] = content
    return versioned_path


def _add_wheel(files: Files, lock: dict[str, Any], file_name: str, content: bytes) -> dict[str, Any]:
    name, version = file_name.split("-")[:2]
    name = name.lower().replace("_", "-")
    lock["packages"][name] = {
        "name": name,
        "version": version,
        "file_name": _add_versioned(files, file_name, content),
        "sha256": sha256(content).hexdigest(),
        "package_type": "package",
        "install_dir": "site",
        "depends": [],
        "imports": [],  # The kernel need not load it: it is loaded at start-up, or by mlpcore_site.
    }
    return lock["packages"][name]


def _get_module_name(path: str) -> str:
    """Return the dotted name of the module that the file at `path` belongs to."""
    parts = [part.partition(".")[0] for part in path.split("/")]
    return ".".join(part for part in parts if part not in ("__pycache__", "__init__"))


def _list_modules(archive: bytes) -> list[str]:
    """Return the modules in `archive` whose parent is not in it."""
    paths = ZipFile(io.BytesIO(archive)).namelist()
    names = {_get_module_name(path) for path in paths if path.endswith((".pyc", ".so"))}
    return sorted(name for name in names if name.rpartition(".")[0] not in names)


def _split_lazy_modules(files: Files) -> tuple[Files, Files]:
    """Return the files that are loaded at start-up, and an archive for each group of the others."""
    pattern = re.compile("|".join(PINS["lazy_modules"]))
    groups: dict[str, Files] = {"": {}}
    for path, content in files.items():
        match = pattern.match(_get_module_name(path))
        groups.setdefault(match[0].strip(".") if match else "", {})[path] = content
    return groups.pop(""), {f"{name}.zip": _create_archive(group) for name, group in groups.items()}


def _collect_package(has_answers: bool) -> Files:
    """Return mlpcore's files without mlpcore.course, which holds the command and the coursework templates."""
    root = PACKAGE_DIRECTORY.parent
    paths = [
        path.relative_to(root).as_posix()
        for path in sorted(PACKAGE_DIRECTORY.rglob("*"))
        if path.suffix in (".py", ".js", ".css", ".toml") and ".ipynb_checkpoints" not in path.parts
    ]
    files = {
        path: (root / path).read_bytes()
        for path in [*paths, *PACKAGE_DATA_PATHS]
        if not path.startswith(("mlpcore/course/", "mlpcore/__main__"))
    }
    files["mlpcore_site/__init__.py"] = (BROWSER_DIRECTORY / "mlpcore_site.py").read_bytes()
    files["mlpcore_site/startup.py"] = b"__import__('mlpcore_site').configure_shell(get_ipython())\n"
    return files if has_answers else remove_solutions(files)


def _add_bytecode(files: Files, has_answers: bool) -> Files:
    """Add bytecode. The source stays, because lessons print it, except in exercises without answers."""
    cache_tag = "cpython-" + PINS["python_version"].replace(".", "")
    result = dict(files)

    def write_bytecode(directory: Path) -> None:
        (directory / "bytecode.zip").write_bytes(_create_archive(_compile_sources(files)))

    archive = ZipFile(
        io.BytesIO((build_cached("mlpcore", [PINS, files], write_bytecode) / "bytecode.zip").read_bytes())
    )
    for name in archive.namelist():
        bytecode = archive.read(name)
        path = PurePosixPath(name)
        if has_answers or not is_exercise_module(name):
            result[f"{path.parent}/__pycache__/{path.stem}.{cache_tag}.pyc"] = bytecode
        else:
            result[f"{name}c"] = bytecode
            del result[name]
    return result


def _compile_archives(archive_paths: list[Path], output_directory: Path) -> None:
    """Write a copy of each archive with bytecode in place of source, without unused files and lazy modules."""
    print("Compiling Python's library and the wheels to bytecode.", flush=True)
    contents = {}
    for path in archive_paths:
        with ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not UNUSED_FILE_PATTERN.search(name)]
            contents[path.name] = {name: archive.read(name) for name in names}
    wheels = [files for name, files in contents.items() if name != STDLIB_NAME]
    bytecodes = _compile_sources({name: content for files in wheels for name, content in files.items()})
    bytecodes |= _compile_sources(contents[STDLIB_NAME], has_docstrings=False)
    for archive_name, files in contents.items():
        compiled = {f"{name}c": bytecodes[name] for name in files if name in bytecodes}
        others = {name: content for name, content in files.items() if name not in bytecodes}
        startup_files, archives = _split_lazy_modules(others | compiled)
        for name, content in (archives | {archive_name: _create_archive(startup_files)}).items():
            (output_directory / name).write_bytes(content)


def _compile_sources(files: Files, has_docstrings: bool = True) -> Files:
    """Return the bytecode of each .py file in `files`, by the path of its source."""
    names = [name for name in files if name.endswith(".py")]
    with TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        for name in names:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(files[name])
        arguments: list[str | Path] = [
            BROWSER_DIRECTORY / "compile.js",
            fetch_npm_package("pyodide"),
            directory,
        ]
        arguments += [] if has_docstrings else ["--no-docstrings"]
        run_program("compile bytecode with Pyodide", [find_node_program("node"), *arguments], directory)
        return {name: (directory / f"{name}c").read_bytes() for name in names}


def _create_wheel(name: str, files: Files) -> bytes:
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 0\n"
    return _create_archive(files | {f"{name}-0.dist-info/METADATA": metadata.encode()})


def _create_archive(files: Mapping[str, bytes]) -> bytes:
    """Return a zip file without timestamps, so that an unchanged package keeps its digest."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return buffer.getvalue()
