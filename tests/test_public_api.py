"""Every name in public_api.toml exists, and the examples in released_examples.md run unchanged."""

import inspect
import re
import runpy
import sys
import tomllib
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

from mlpcore import Network, fit, train
from mlpcore.bayes import decompose
from mlpcore.data import islands, moons
from mlpcore.explorers import playground
from mlpcore.live import Explorer

TESTS_DIRECTORY = Path(__file__).parent
API = tomllib.loads((TESTS_DIRECTORY / "public_api.toml").read_text(encoding="utf-8"))
EXAMPLES_TEXT = (TESTS_DIRECTORY / "released_examples.md").read_text(encoding="utf-8")
EXAMPLES_BY_PAGE = {
    section.partition("\n")[0]: re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    for section in EXAMPLES_TEXT.split("\n## ")[1:]
}
X, T = [[0.0], [1.0]], [0, 1]
INSTANCE_FACTORIES = {
    "network": lambda: Network.random((1, 1), output="sigmoid"),
    "training_step": lambda: next(train(Network.random((1, 1), output="sigmoid"), X, T)),
    "model": lambda: fit(X, T, epochs=1),
    "data": lambda: moons(10),
    "mixture": islands,
    "decomposition": lambda: decompose([0.2, 0.7], T, [0.5, 0.5]),
    "playground": playground,
}


def assert_signature_compatible(function, declaration):
    """Assert that `function` accepts the parameters of `declaration`, such as "f(a, _, *, b)"."""
    positional_text, _, keyword_text = declaration.partition("(")[2].partition("*")
    positional_names = re.findall(r"\w+", positional_text)
    parameters = inspect.signature(function).parameters.values()
    actual_names = [item.name for item in parameters if item.kind is item.POSITIONAL_OR_KEYWORD]
    assert len(actual_names) >= len(positional_names), declaration
    for expected, actual in zip(positional_names, actual_names):
        assert expected in ("_", actual), f"{declaration}: {expected} is now {actual}"
    actual_names += [item.name for item in parameters if item.kind is item.KEYWORD_ONLY]
    assert set(re.findall(r"\w+", keyword_text)) <= set(actual_names), declaration


@pytest.mark.parametrize("module_name", API["modules"])
def test_module_keeps_public_names(module_name):
    assert inspect.ismodule(resolve_name(module_name))
    for declaration in API["modules"][module_name]:
        name, parenthesis, _ = declaration.partition("(")
        member = resolve_name(f"{module_name}.{name}")
        if parenthesis:
            assert_signature_compatible(member, declaration)


@pytest.mark.parametrize("kind", API["attributes"])
def test_instance_keeps_public_attributes(kind):
    instance = INSTANCE_FACTORIES[kind]()
    assert [name for name in API["attributes"][kind] if not hasattr(instance, name)] == []


def test_network_accepts_public_activation_and_loss_names():
    for parameter in ("hidden", "output"):
        for activation in API["options"][parameter]:
            assert Network.random((1, 2, 2), **{parameter: activation})(X).shape == (2, 2)
    for loss in API["options"]["loss"]:
        assert np.isfinite(Network.random((1, 1), output="sigmoid").error(X, T, loss))


@pytest.mark.parametrize("path", API["explorers"])
def test_explorer_keeps_controls_and_options(path):
    explorer_class = resolve_name(path)
    assert issubclass(explorer_class, Explorer)
    for name, expected in API["explorers"][path].items():
        assert name in explorer_class.controls
        control = explorer_class.controls[name]
        match expected:
            case list():
                assert set(expected) <= set(control.options), name
            case {"low": low, "high": high}:
                assert control.low <= low and high <= control.high, name


@pytest.mark.parametrize("module_name", API["exercises"])
def test_exercises_keep_signatures(module_name):
    check = resolve_name(f"{module_name}:check")
    for declaration in API["exercises"][module_name]:
        name = declaration.partition("(")[0]
        parameters = inspect.signature(check[name].solution).parameters
        assert f"{name}({', '.join(parameters)})" == declaration


@pytest.mark.slow
@pytest.mark.parametrize("command", API["commands"])
def test_command_keeps_options(command, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["mlpcore", command, "--help"])
    with pytest.raises(SystemExit) as exit_info:
        runpy.run_module("mlpcore", run_name="__main__")
    assert exit_info.value.code == 0
    assert set(API["commands"][command]) <= set(capsys.readouterr().out.split())


def test_start_script_keeps_commands(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["start.py", "--help"])
    with pytest.raises(SystemExit):
        runpy.run_path(str(TESTS_DIRECTORY.parent / "start.py"), run_name="__main__")
    listed_commands = re.findall(r"start\.py (\w+)", capsys.readouterr().out)
    assert {*API["commands"], "test"} <= set(listed_commands)


@pytest.mark.slow
def test_hub_settings_are_accepted_by_jupyter_server():
    from jupyter_server.serverapp import ServerApp
    from jupyter_server.services.contents.filemanager import FileContentsManager

    settings = API["hub_settings"]
    manager = FileContentsManager(pre_save_hook=settings["pre_save_hook"])
    assert manager.pre_save_hook is resolve_name(settings["pre_save_hook"])
    class_path = settings["kernel_websocket_connection_class"]
    server = ServerApp(kernel_websocket_connection_class=class_path)
    assert server.kernel_websocket_connection_class is resolve_name(class_path)


@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLES_BY_PAGE)
def test_released_examples_run_unchanged(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert EXAMPLES_BY_PAGE[page]
    namespace = {"__name__": "released_example"}
    for source in EXAMPLES_BY_PAGE[page]:
        exec(source, namespace)
    # An explorer that an example defines calls the drawing API only when it is rendered.
    for value in namespace.values():
        if inspect.isclass(value) and issubclass(value, Explorer) and value.__module__ == "released_example":
            value().save("figure.png")
            assert Path("figure.png").read_bytes().startswith(b"\x89PNG")
