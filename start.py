"""Run the course from a clone. The first run installs its requirements into .venv.

python3 start.py                  open your copy of the course, mlpcore-course/, in JupyterLab
python3 start.py open notebooks   open the tracked source instead
python3 start.py present 03       show a lesson, or a deck such as lecture1, on a projector
python3 start.py site             build the live site from the tracked source, and preview it
python3 start.py export DIR       write your copy as web pages; --live makes them run in the browser
python3 start.py copy DIR         copy the course to DIR
python3 start.py problems FILE --seed N   write a question paper and its mark scheme
python3 start.py refresh          run the source notebooks and store their outputs
python3 start.py test             run the tests; further arguments go to pytest

Paths are relative to the current directory. `open` and `present` also take Jupyter's options, such as --port.
Marked assignments have their own environment and command: see docs/coursework.md.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV_DIRECTORY = ROOT / ".venv"
VENV_PYTHON = VENV_DIRECTORY / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
COMMANDS = ("open", "present", "copy", "export", "site", "problems", "refresh", "test")
# Older Pythons must be able to parse this file, so that they reach the check in `main`.
MIN_PYTHON_VERSION = (3, 14)


def is_venv_outdated() -> bool:
    """Return whether .venv was created by an older minor version of Python than the one running."""
    config_path = VENV_DIRECTORY / "pyvenv.cfg"
    if not config_path.exists():
        return False
    # venv writes the key "version". uv and virtualenv write "version_info".
    match = re.search(rb"^version(?:_info)? *= *(\d+)\.(\d+)", config_path.read_bytes(), re.MULTILINE)
    return match is not None and (int(match[1]), int(match[2])) < sys.version_info[:2]


def install_requirements(extra: str) -> None:
    """Install mlpcore with the optional dependencies `extra`, unless that was done for this pyproject.toml."""
    if is_venv_outdated():
        print("Rebuilding .venv, which an older Python made. Reinstall any packages that you added to it.")
        if VENV_DIRECTORY.is_symlink():  # Its target may be shared with other projects.
            VENV_DIRECTORY.unlink()
        else:
            shutil.rmtree(VENV_DIRECTORY)
    stamp_path = VENV_DIRECTORY / f"installed-{extra}"
    expected_stamp = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if VENV_PYTHON.exists() and stamp_path.exists() and stamp_path.read_bytes() == expected_stamp:
        return
    print("Installing into .venv. This takes a minute or two, once.", flush=True)
    if not (VENV_PYTHON.exists() and any(VENV_DIRECTORY.glob("installed-*"))):
        venv.create(VENV_DIRECTORY, with_pip=True, symlinks=os.name != "nt")
    requirement = f".[{extra}]" if extra else "."
    if subprocess.call([VENV_PYTHON, "-m", "pip", "install", "--quiet", "--editable", requirement], cwd=ROOT):
        sys.exit("The installation failed: pip's message is above. Running this again will retry.")
    stamp_path.write_bytes(expected_stamp)  # A partial stamp does not match, so it only repeats the install.


def resolve_test_paths(arguments: list[str]) -> list[str]:
    """Make the paths among pytest's `arguments` absolute, because pytest runs in ROOT."""
    resolved = []
    for previous, argument in zip(["", *arguments], arguments):
        path, separator, test_name = argument.partition("::")
        is_path = previous not in ("-k", "-m") and os.path.exists(path)
        resolved.append(os.path.abspath(path) + separator + test_name if is_path else argument)
    return resolved


def wait_for_exit(process: subprocess.Popen) -> int:
    """Return the exit status of `process`."""
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:  # The child received Ctrl+C too, and may be asking whether to shut down.
            pass


def main(arguments: list[str]) -> int:
    """Run the command in `arguments`, by default `open`, and return its exit status."""
    if sys.version_info < MIN_PYTHON_VERSION:
        sys.exit(
            f"mlpcore needs Python 3.14 or later, and this is {sys.version.split()[0]}. "
            "Install Python 3.15 and run start.py with it."
        )
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["open", *arguments]
    if arguments[0] not in COMMANDS:
        sys.exit(f"Unknown command {arguments[0]!r}.\n\n{__doc__}")
    if arguments[0] == "test":
        install_requirements("test")
        pytest_arguments = ["-n", "2", *resolve_test_paths(arguments[1:])]
        return wait_for_exit(subprocess.Popen([VENV_PYTHON, "-m", "pytest", *pytest_arguments], cwd=ROOT))
    install_requirements("site" if arguments[0] == "site" or "--live" in arguments else "")
    environment = os.environ | {"MLPCORE_BASE_DIRECTORY": str(ROOT)}
    # -P keeps the current directory off sys.path, where a user's random.py would shadow the standard module.
    return wait_for_exit(subprocess.Popen([VENV_PYTHON, "-P", "-m", "mlpcore", *arguments], env=environment))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
