"""pyproject.toml declares every package that is imported directly, and constraints.txt pins it."""

import ast
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlpcore.course._manifest import SOURCE_ROOT

PROJECT = tomllib.loads((SOURCE_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LOCAL_MODULES = {"benchmarks", "docs", "mlpcore", "start", "tests"}
PYODIDE_MODULES = {"js", "pyodide", "pyodide_js", "pyodide_kernel"}  # The site provides these to its kernel.
get_distributions_by_module = cache(packages_distributions)


def list_requirements(extras):
    lines = [line for extra in extras for line in PROJECT["optional-dependencies"][extra]]
    requirements = map(Requirement, PROJECT["dependencies"] + lines)
    return [requirement for requirement in requirements if requirement.name != "mlpcore"]


def read_source(path):
    if path.suffix == ".py":
        return path.read_text(encoding="utf-8")
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    return "\n".join(map(TransformerManager().transform_cell, cells))


def find_third_party_imports(source):
    modules = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.add(node.module)
    return (
        {module.partition(".")[0] for module in modules}
        - sys.stdlib_module_names
        - LOCAL_MODULES
        - PYODIDE_MODULES
    )


def find_distributions(module):
    # The `bench` extra may not be installed. Only this module of it has another name than its distribution.
    default_name = "websocket-client" if module == "websocket" else module
    return set(map(canonicalize_name, get_distributions_by_module().get(module, [default_name])))


def test_find_third_party_imports_includes_nested_and_omits_relative():
    source = "import os, a.b\nfrom . import c\nfrom mlpcore import fit\ndef f():\n    from d.e import g"
    assert find_third_party_imports(source) == {"a", "d"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "extras"),
    [
        ("mlpcore/**/*.py", ["coursework", "estimators"]),
        ("notebooks/[0-9]*.ipynb", []),
        ("notebooks/appendix_*.ipynb", []),
        ("tests/**/*.py", ["test", "coursework"]),
        ("docs/**/*.py", ["test", "dev"]),
        ("hatch_build.py", ["test"]),
        ("benchmarks/*.py", ["test", "bench"]),
    ],
)
def test_imported_packages_are_declared(pattern, extras):
    declared = {canonicalize_name(requirement.name) for requirement in list_requirements(extras)}
    imports = {
        module: path
        for path in SOURCE_ROOT.glob(pattern)
        for module in find_third_party_imports(read_source(path))
        # Only nbgrader runs these files, as copies in a generated course.
        if not (module in {"nbgrader", "marking"} and path.parent.parent.name == "_coursework")
    }
    assert imports
    undeclared = {
        module: path for module, path in imports.items() if not find_distributions(module) & declared
    }
    assert undeclared == {}


def test_constraints_satisfy_every_requirement():
    lines = (SOURCE_ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for requirement in list_requirements(PROJECT["optional-dependencies"]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement
