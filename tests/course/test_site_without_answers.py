"""The copy of mlpcore that `--no-answers` ships, run natively in a subprocess."""

import ast
import json
import re

import pytest

from mlpcore.course._manifest import SOURCE_DIRECTORY, SOURCE_ROOT, find_notebooks
from mlpcore.course._site._runtime import _collect_package

from .conftest import run_python

USE_EXERCISES = """
import importlib, pkgutil, mlpcore.exercises
from mlpcore.exercises.problems import TOPICS, generate_problem
for info in pkgutil.iter_modules(mlpcore.exercises.__path__):
    module = importlib.import_module(f"mlpcore.exercises.{info.name}")
    for name, exercise in getattr(module, "check", {}).items():
        assert exercise.is_withheld and exercise.mistakes == [] and exercise.observe is None, name
        report = exercise.check(lambda *arguments: 0)
        assert (report.verdict, report.solution) == ("not checked", ""), name
        print(info.name, name)
for topic in TOPICS:
    assert {part.working for part in generate_problem(topic, 1).parts.values()} == {"This edition has no answers."}
print(mlpcore.exercises.ask("softmax.shift").prompt)
"""
# Draws every explorer. One that takes a function is also given a stub, and the solution from solutions.json.
DRAW_EXPLORERS = """
import importlib, json, pkgutil, mlpcore.explorers
from mlpcore.live import Explorer, Given
solutions = json.load(open("solutions.json"))
for info in pkgutil.iter_modules(mlpcore.explorers.__path__):
    for name, member in vars(importlib.import_module(f"mlpcore.explorers.{info.name}")).items():
        if not (isinstance(member, type) and issubclass(member, Explorer)) or name[0] == "_":
            continue
        if member.__module__.split(".")[1:3] != ["explorers", info.name]:
            continue
        values = {"steps": 1} if hasattr(member, "steps") and "steps" not in member.controls else {}
        member(**values).render_page(True)
        for control_name in [key for key, control in member.controls.items() if isinstance(control, Given)]:
            if info.name in solutions and control_name in solutions[info.name]:
                exercise_name, source = solutions[info.name][control_name]
                namespace = dict(vars(importlib.import_module(f"mlpcore.exercises.{info.name}")))
                exec(source, namespace)
                member(**values, **{control_name: lambda *arguments: ...}).render_page(True)
                explorer = member(**values, **{control_name: namespace[exercise_name]})
                explorer.render_page(True)
                labels = [value for value in vars(explorer).values() if isinstance(value, str)]
                assert {f"your {exercise_name}", "starts from your weights"} & set(labels), name
                print("ran", exercise_name, "in", info.name)
"""
# Fails on any traceback, which is also what stops Run All.
RUN_CELLS = """
import json
from IPython.core.interactiveshell import InteractiveShell
from mlpcore.live import Explorer
Explorer._ipython_display_ = lambda self: print("drew", type(self).__name__, bool(self.render_page(True)))
shell, tracebacks = InteractiveShell.instance(), []
shell._showtraceback = lambda kind, error, lines: tracebacks.append(repr(error))
for source in json.load(open("cells.json")):
    shell.run_cell(source)
    assert not tracebacks, (source, tracebacks)
shell.run_cell("misspelt_name")
assert len(tracebacks) == 1
"""
EXPLORER_EXERCISES = {
    "threshold_units": ("update", "perceptron_update"),
    "xor": ("given", "xnor"),
    "decision_regions": ("build", "polygon"),
    "delta_rule": ("gradient", "gradient"),
    "sigmoid_and_cross_entropy": ("gradient", "gradient"),
    "softmax": ("gradient", "gradient"),
    "multilayer_networks": ("build", "bump_network"),
    "backpropagation": ("backward", "backward"),
    "training_methods": ("rule", "momentum_step"),
    "outputs_as_posteriors": ("reliability", "reliability"),
    "changing_priors": ("correction", "new_posteriors"),
}
PROGRAM_MODULES = [
    "mlp_from_scratch",
    "autodiff_and_frameworks",
    "single_layer_networks",
    "mlp_generalisation",
]


def read_solutions(module_name):
    """Return the source of each solution in the checkout, without decorators or annotations."""
    solutions = {}
    for node in ast.parse((SOURCE_ROOT / f"mlpcore/exercises/{module_name}.py").read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and "check.exercise" in "".join(
            map(ast.unparse, node.decorator_list)
        ):
            node.decorator_list, node.returns = [], None
            for argument in node.args.args:
                argument.annotation = None
            solutions[node.name] = ast.unparse(node)
    return solutions


@pytest.fixture(scope="module")
def package_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("package")
    files = _collect_package(has_answers=False)
    files["mlpcore/data/mnist.npz"] = (SOURCE_ROOT / "mlpcore/data/mnist.npz").read_bytes()
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(content)
    return directory


def run_script(script, directory):
    status, output = run_python("-c", script, cwd=directory, import_path=directory)
    assert status == 0, output
    return output


def run_notebook(module_name, directory, solutions):
    (path,) = [path for name, path in find_notebooks(SOURCE_DIRECTORY).items() if module_name in name]
    sources = []
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            sources.append("".join(cell["source"]))
            sources += [solution for name, solution in solutions.items() if f"check({name})" in sources[-1]]
    (directory / "cells.json").write_text(json.dumps(sources))
    return run_script(RUN_CELLS, directory)


def test_package_without_answers_withholds_every_solution(package_directory):
    output = run_script(USE_EXERCISES, package_directory)
    assert "- They all grow" in output
    directory = package_directory / "mlpcore/exercises"
    assert b"cancels" not in (directory / "questions/softmax.toml").read_bytes()
    assert b"the chain rule leaves" not in (directory / "problems/_layers.py").read_bytes()
    assert b"np.tanh" not in (directory / "mlp_generalisation.py").read_bytes()
    for path in directory.glob("[a-z]*.py"):
        source = path.read_text(encoding="utf-8")
        assert not re.search(r"mistake\(|_MISTAKES|_variant|_BackwardPass", source), path.name
        for name, solution in read_solutions(path.stem).items():
            assert f"{path.stem} {name}\n" in output
            assert solution.partition("\n")[2] not in source, name


@pytest.mark.slow
def test_explorers_without_answers_draw_and_run_given_function(package_directory):
    solutions = {
        module_name: {control_name: (name, read_solutions(module_name)[name])}
        for module_name, (control_name, name) in EXPLORER_EXERCISES.items()
    }
    (package_directory / "solutions.json").write_text(json.dumps(solutions))
    output = run_script(DRAW_EXPLORERS, package_directory)
    for module_name, (_, name) in EXPLORER_EXERCISES.items():
        assert f"ran {name} in {module_name}" in output


@pytest.mark.slow
@pytest.mark.parametrize("module_name", PROGRAM_MODULES)
def test_notebook_without_answers_names_unwritten_function(package_directory, module_name):
    output = run_notebook(module_name, package_directory, {})
    names = re.findall(r"Write (\w+) first", output)
    assert names[0] == next(iter(read_solutions(module_name)))
    assert output.index("drew") < output.index("Write ")


@pytest.mark.slow
def test_training_explorer_without_answers_names_unwritten_function(package_directory):
    solutions = read_solutions("mlp_from_scratch")
    del solutions["train_epoch"]
    output = run_notebook("mlp_from_scratch", package_directory, solutions)
    assert set(re.findall(r"Write (\w+) first", output)) == {"train_epoch"}
    assert re.findall(r"drew (\w+)", output) == ["Digits"]


@pytest.mark.slow
@pytest.mark.parametrize("module_name", PROGRAM_MODULES)
def test_notebook_without_answers_runs_written_functions(package_directory, module_name):
    output = run_notebook(module_name, package_directory, read_solutions(module_name))
    assert "Write " not in output and "validation error rate" in output
