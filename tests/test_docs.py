"""The docs' examples run, their links resolve, and the API reference is complete and current."""

import doctest
import importlib
import inspect
import pkgutil
import re
import tomllib
from pathlib import Path

import pytest

import mlpcore
from docs import generate_api
from mlpcore.live import Explorer

from .support import explorer_driver

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
ENTRIES_BY_MODULE = generate_api.find_public_entries()


def find_examples(path):
    return re.findall(r"```python\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)


def read_prose(path):
    return re.sub(r"```.*?```", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)


def find_anchors(path):
    """Return the URL fragments that GitHub derives from the headings of a Markdown file."""
    headings = re.findall(r"^#+ (.*)", read_prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def find_undocumented_parameters(value):
    """Return the parameters of `value`, or an explorer's controls, that its docstring does not list."""
    if generate_api.is_lesson_explorer(value):
        expected = list(value.controls)
    else:
        signature = generate_api.get_signature(value)
        expected = list(signature.parameters) if signature else []
    docstring = generate_api.get_docstring(value)
    # A method that implements a protocol may refer to the protocol's docstring: "See `Optimizer.step`."
    reference = re.search(r"See `([A-Z]\w*\.\w+)`\.$", docstring)
    if reference:
        docstring += "\n\n" + inspect.getdoc(pkgutil.resolve_name(f"{value.__module__}:{reference[1]}"))
    _, sections = generate_api.split_sections(docstring)
    documented = set()
    for heading in ("Parameters", "Other Parameters", "Attributes"):
        for names, _, _ in generate_api.parse_fields(sections.get(heading, "")):
            documented.update(re.findall(r"\w+", names))
    return [name for name in expected if name not in documented]


@pytest.mark.slow
@pytest.mark.parametrize("path", [path for path in PAGES if find_examples(path)], ids=lambda path: path.name)
def test_page_examples_run(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "page"}
    for source in find_examples(path):
        exec(source, namespace)
    for value in namespace.values():
        if inspect.isclass(value) and issubclass(value, Explorer) and value.__module__ == "page":
            explorer_driver.exercise_controls(value)
            explorer_driver.exercise_pointer(value)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_page_links_resolve(path):
    for relative_path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", read_prose(path)):
        target = path.parent / relative_path if relative_path else path
        assert target.exists()
        if anchor:
            assert anchor in find_anchors(target), f"{target.name} has no heading for #{anchor}"


@pytest.mark.slow
def test_docstring_examples_pass():
    module_names = [module.name for module in pkgutil.walk_packages(mlpcore.__path__, "mlpcore.")]
    module_names.remove("mlpcore.__main__")
    results = [doctest.testmod(importlib.import_module(name)) for name in module_names]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_api_reference_matches_docstrings():
    expected_pages = generate_api.render_pages()
    assert set(ROOT.glob("docs/api/*.md")) <= set(expected_pages), "Delete the pages of removed packages."
    stale_names = [
        path.name
        for path, text in expected_pages.items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    ]
    assert not stale_names, "Run: python docs/generate_api.py"


def test_api_reference_includes_every_released_function_and_class():
    api = tomllib.loads((ROOT / "tests/public_api.toml").read_text(encoding="utf-8"))
    paths = list(api["explorers"])
    for module_name, declarations in api["modules"].items():
        paths += [f"{module_name}.{re.split(r'[.(]', declaration)[0]}" for declaration in declarations]
    documented = [entry.value for entries in ENTRIES_BY_MODULE.values() for entry in entries]
    for path in paths:
        value = pkgutil.resolve_name(path)
        assert not callable(value) or value in documented, path


@pytest.mark.parametrize("module_name", ENTRIES_BY_MODULE)
def test_public_docstrings_document_every_parameter(module_name):
    problems = []
    for name, value in ENTRIES_BY_MODULE[module_name]:
        missing_names = find_undocumented_parameters(value)
        if not generate_api.get_docstring(value):
            problems.append(f"{name} has no docstring")
        elif missing_names:
            problems.append(f"{name} does not document {', '.join(missing_names)}")
    assert not problems, "\n".join(problems)


def test_find_undocumented_parameters_ignores_names_outside_field_headings():
    def scale(x, y, factor, *offsets):
        """Multiply by factor.

        Parameters
        ----------
        x, y : float
            factor : not a field, because it is indented.
        *offsets : float

        Returns
        -------
        factor : float
        """

    assert find_undocumented_parameters(scale) == ["factor"]
