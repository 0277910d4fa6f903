"""The wheel and the sdist hold the course and the package, and none of a user's files."""

import tarfile
import zipfile

import pytest

from mlpcore.course._manifest import COURSE_FILES, SOURCE_ROOT

from .conftest import COURSE_PATHS, run_git, run_python

USER_PATHS = [
    "patients.csv",
    "docs/patients.md",
    "tests/patients.py",
    "notebooks/patients.csv",
    "notebooks/patients.py",
    "notebooks/03_regions-Copy1.ipynb",
    "teaching/labs/patients.ipynb",
    "mlpcore/patients.ipynb",
    "mlpcore/data/patients.csv",
    "mlpcore-course/patients.csv",
]


def build_distribution(root, target):
    status, output = run_python("-m", "hatchling", "build", "-t", target, cwd=root)
    assert status == 0, output
    return next((root / "dist").glob("*.whl" if target == "wheel" else "*.tar.gz"))


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.slow
def test_distributions_hold_course_and_omit_user_files(clone, has_git, tmp_path):
    package_paths = set(run_git(clone.root, "ls-files", "mlpcore").splitlines())
    if not has_git:
        clone.remove_git_directory()
    # Without git, a module inside the package cannot be told from the package's own.
    for name in [*USER_PATHS, "mlpcore/patients.py"] if has_git else USER_PATHS:
        (clone.root / name).parent.mkdir(exist_ok=True)
        (clone.root / name).write_text("private")

    with tarfile.open(build_distribution(clone.root, "sdist")) as sdist:
        assert [name for name in sdist.getnames() if "patients" in name or "Copy1" in name] == []
        sdist.extractall(tmp_path / "sdist", filter="data")
    for root in (clone.root, *(tmp_path / "sdist").iterdir()):
        with zipfile.ZipFile(build_distribution(root, "wheel")) as wheel:
            names = sorted(name for name in wheel.namelist() if name.startswith("mlpcore/"))
            expected = package_paths | {f"mlpcore/{path}" for path in COURSE_PATHS}
            assert names == sorted(expected), "list any new data file in mlpcore/course/manifest.toml"
            assert any(name.endswith("jupyter_server_config.d/mlpcore.json") for name in wheel.namelist())
            wheel.extractall(tmp_path / "site")

    status, output = run_python("-m", "mlpcore", "copy", "copy", cwd=tmp_path, import_path=tmp_path / "site")
    assert status == 0 and "4 copied" in output
    assert (tmp_path / "copy/teaching/labs/lab_1.ipynb").is_file()


@pytest.mark.skipif(not (SOURCE_ROOT / ".git").exists(), reason="needs a clone")
def test_manifest_lists_every_tracked_course_file():
    assert set(run_git(SOURCE_ROOT, "ls-files", "notebooks", "teaching").splitlines()) <= set(
        COURSE_FILES.values()
    )
    assert [path for path in COURSE_FILES.values() if not (SOURCE_ROOT / path).is_file()] == []
