"""The generated assignments: their mathematics, their cases, their self-checks and the command."""

import json
import re
import sys
from functools import cache
from itertools import permutations

import nbformat
import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.linear_model import Ridge

from mlpcore import activations
from mlpcore.course._command import main
from mlpcore.course._coursework._tasks import compile_answer
from mlpcore.course._coursework.generator import (
    ASSIGNMENTS,
    build_assignment,
    create_course,
    get_cell_sources,
)
from mlpcore.course._coursework.marking import selfcheck

from .conftest import run_python

SEEDS = range(24)
TASKS = [(assignment, name) for assignment, module in ASSIGNMENTS.items() for name in module.TASKS]

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("coursework")]


class Assignment:
    def __init__(self, name, seed):
        files = build_assignment(name, seed)
        self.notebook = nbformat.reads(files[f"source/{name}/{name}.ipynb"].decode(), 4)
        self.sources = get_cell_sources(self.notebook)
        self.answers = {task: compile_answer(task, self.sources[task]) for task in ASSIGNMENTS[name].TASKS}
        self.visible = json.loads(files[f"source/{name}/self_checks.json"])["tasks"]
        self.hidden = json.loads(files[f"hidden_cases/{name}.json"])["tasks"]
        self.text = "\n".join(cell.source for cell in self.notebook.cells if cell.cell_type == "markdown")

    def find_passed_groups(self, task, function):
        return [
            name for name, group in self.hidden[task].items() if not selfcheck.diagnose_group(function, group)
        ]

    def read_constant(self, prefix):
        """Return the number that follows `prefix` in the text that the student reads."""
        return float(re.search(re.escape(prefix) + r"(\d+(\.\d+)?)", self.text)[1])


get_assignment = cache(Assignment)


def differentiate(function, X, step=1e-5):
    gradient = np.zeros_like(X)
    for index in np.ndindex(X.shape):
        perturbation = np.zeros_like(X)
        perturbation[index] = step
        gradient[index] = (function(X + perturbation) - function(X - perturbation)) / (2 * step)
    return gradient


def assert_gradient(gradient, function, X):
    np.testing.assert_allclose(gradient, differentiate(function, X), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_single_layer_model_answers_match_independent_references(seed):
    assignment, rng = get_assignment("single_layer", seed), np.random.default_rng(seed)
    activate, compute_loss, compute_gradient, solve_ridge, smooth, search_rate = assignment.answers.values()
    X, Z, T, W = (rng.normal(size=shape) for shape in [(6, 2), (6, 4), (6, 4), (4, 3)])
    labels = rng.integers(4, size=6)
    assert_gradient(activate(Z)[1], lambda Z: activate(Z)[0].sum(), Z)
    np.testing.assert_allclose(activate(np.array([-1e9, 0, 1e9]))[0], [0, 0.5, 1], atol=1e-6)
    assert_gradient(compute_loss(Z, T)[1], lambda Z: compute_loss(Z, T)[0], Z)
    assert compute_loss(T + 1e-3, T)[0] == pytest.approx(T.size * 1e-6 / 2, rel=1e-3)

    def compute_objective(W):
        penalty = assignment.read_constant(r"\lambda = ") / 2 * np.sum(W[:, 1:] ** 2)
        return compute_loss(activate(X @ W[:, 1:].T + W[:, 0])[0], T)[0] + penalty

    G = compute_gradient(W, X, T, activate, compute_loss)
    assert_gradient(G, compute_objective, W)
    ridge = Ridge(assignment.read_constant(r"\mu = ")).fit(X, T)
    np.testing.assert_allclose(solve_ridge(X, T), np.column_stack([ridge.intercept_, ridge.coef_]))
    assert_gradient(smooth(Z, labels)[1], lambda Z: smooth(Z, labels)[0], Z)
    gap = assignment.read_constant(r"\log(y_c / y_k) = ")
    np.testing.assert_allclose(smooth(np.array([[gap, 0, 0, 0]]), [0])[1], 0, atol=1e-3)

    # On J = 50 |W|^2, the condition holds exactly for rates up to (1 - fraction) / 50.
    limit = (1 - assignment.read_constant(r"J(\tilde W) - ")) / 50
    rate = search_rate(lambda W: 50 * np.sum(W**2), W, 100 * W)
    assert (
        rate
        <= limit
        < rate / assignment.read_constant(f"{assignment.read_constant(r'rates $\eta = ')} \\times ")
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_backpropagation_model_answers_match_independent_references(seed):
    assignment, rng = get_assignment("backpropagation", seed), np.random.default_rng(seed)
    activate, compute_logits, backpropagate, compute_loss, recover, estimate = assignment.answers.values()
    X, Z, *weights = (rng.normal(size=shape) for shape in [(5, 2), (5, 3), (2, 3), (2, 3), (3, 3)])
    labels = rng.integers(3, size=5)
    assert_gradient(activate(Z)[1], lambda Z: activate(Z)[0].sum(), Z)
    assert_gradient(compute_loss(Z, labels)[1], lambda Z: compute_loss(Z, labels)[0], Z)
    for index, G in enumerate(backpropagate(weights, X, Z, activate)):

        def compute_objective(W, index=index):
            return np.sum(Z * compute_logits([*weights[:index], W, *weights[index + 1 :]], X, activate))

        assert_gradient(G, compute_objective, weights[index])

    # The outputs that minimise the loss on a sample give back the sample's class frequencies.
    labels = np.repeat([0, 1, 2], [5, 3, 2])
    logits = minimize(lambda z: compute_loss(np.tile(z, (10, 1)), labels)[0], np.zeros(3)).x
    np.testing.assert_allclose(recover(softmax(logits)[None]), [[0.5, 0.3, 0.2]], atol=1e-4)
    assert (recover(np.array([[0.8, 0.2]]))[0, 0] > 0.8) == (
        "so the network is underconfident" in assignment.text
    )

    # Two Gaussians at -1.5 and 1.5, with training priors 0.3 and 0.7, and new priors 0.8 and 0.2.
    x = rng.normal(np.repeat([-1.5, 1.5], [4000, 1000]))
    P = softmax(np.outer(x, [-1.5, 1.5]) + np.log([0.3, 0.7]), axis=1)
    np.testing.assert_allclose(estimate(P, np.array([0.3, 0.7])), [0.8, 0.2], atol=0.015)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_seeds_cover_every_variant_with_consistent_marks(name):
    cell_ids = set()
    for seed in SEEDS:
        assignment = get_assignment(name, seed)
        cells = assignment.notebook.cells
        cell_ids.update(cell.id for cell in cells)
        assert not any("<<" in cell.source for cell in cells)
        tested = re.findall(r'assert_hidden_cases\("(\w+)", "([\w ]+)"', "".join(assignment.sources.values()))
        assert tested == [(task, group) for task, groups in assignment.hidden.items() for group in groups]
        stated_marks, actual_marks = [], []
        for cell in cells:
            if match := re.match(r"## .*\((\d+) marks\)", cell.source):
                stated_marks.append(int(match[1]))
                actual_marks.append(0)
            elif points := cell.metadata.get("nbgrader", {}).get("points"):
                actual_marks[-1] += points
        assert stated_marks == actual_marks and sum(stated_marks[:6]) == 40 and sum(stated_marks) == 50
    template = nbformat.read(selfcheck.DIRECTORY.parent / "templates" / f"{name}.ipynb", 4)
    assert cell_ids == {cell.id for cell in template.cells}


@pytest.mark.parametrize(("name", "task"), TASKS)
def test_hidden_cases_pass_model_answer_and_fail_answers_of_other_seeds(name, task):
    for seed in SEEDS:
        assignment = get_assignment(name, seed)
        assert assignment.find_passed_groups(task, assignment.answers[task]) == list(assignment.hidden[task])
    pairs = [
        (get_assignment(name, first), get_assignment(name, second))
        for first, second in permutations(SEEDS, 2)
    ]
    different_pairs = [
        (first, second) for first, second in pairs if first.sources[task] != second.sources[task]
    ]
    # Two seeds occasionally draw the same constant for one task.
    assert len(different_pairs) > 0.98 * len(pairs)
    assert not any(first.find_passed_groups(task, second.answers[task]) for first, second in different_pairs)


@pytest.mark.parametrize(("name", "task"), TASKS)
def test_known_mistakes_are_diagnosed_and_lose_marks(name, task):
    for seed in SEEDS:
        assignment = get_assignment(name, seed)
        for mistake in ASSIGNMENTS[name].TASKS[task].mistakes:
            function = compile_answer(task, mistake.apply(assignment.sources[task]))
            faults = [
                selfcheck.diagnose_group(function, group) for group in assignment.visible[task].values()
            ]
            assert any(mistake.message in fault for fault in faults if fault), (seed, mistake, faults)
            assert assignment.find_passed_groups(task, function) != list(assignment.hidden[task])


@pytest.mark.parametrize(("name", "task"), TASKS)
def test_hidden_cases_fail_constant_and_memorised_answers(name, task):
    output_names = ASSIGNMENTS[name].TASKS[task].output_names
    for seed in SEEDS:
        assignment = get_assignment(name, seed)
        cases = [case for group in assignment.visible[task].values() for case in group["cases"]]
        for outputs in [case["expected"] for case in cases] + [
            dict.fromkeys(output_names, value) for value in (0, np.nan, None, True, "text", [])
        ]:
            values = [outputs.get(key) for key in output_names]
            result = values if len(values) > 1 else values[0]
            assert assignment.find_passed_groups(task, lambda *_, result=result: result) == [], seed
        for group in assignment.hidden[task].values():
            assert not any(
                case["arguments"] == other["arguments"] for case in cases for other in group["cases"]
            )


@pytest.mark.parametrize("step", [1e-4, 1e-5, 1e-6])
def test_backpropagate_by_finite_differences_gets_no_marks(step):
    for seed in SEEDS[:6]:
        assignment = get_assignment("backpropagation", seed)

        def approximate(weights, X, dE_dZ, activate, forward=assignment.answers["compute_logits"]):
            def differentiate_layer(index):
                def compute_objective(W):
                    return np.sum(dE_dZ * forward([*weights[:index], W, *weights[index + 1 :]], X, activate))

                return differentiate(compute_objective, weights[index], step)

            return [differentiate_layer(index) for index in range(3)]

        for group in assignment.hidden["backpropagate"].values():
            assert "only approximate" in selfcheck.diagnose_group(approximate, group)


def test_self_check_reports_delegation_and_modified_arguments():
    assignment = get_assignment("single_layer", 0)
    activate, group = assignment.answers["activate"], assignment.visible["activate"]["outputs"]
    assert "calls mlpcore" in selfcheck.diagnose_group(lambda Z: activate(activations.linear(Z)), group)
    assert "modifies argument 1" in selfcheck.diagnose_group(lambda Z: (activate(Z), Z.fill(0))[0], group)
    assert selfcheck.diagnose_group(lambda Z: (activate(Z)[0], None), group) is None


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_source_notebook_passes_every_check_without_mlpcore(name, tmp_path):
    create_course(tmp_path, 1)
    cells = get_assignment(name, 1).notebook.cells
    script = "import sys; sys.modules['mlpcore'] = None\n"
    script += "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    (tmp_path / "source" / name / "script.py").write_text(script, encoding="utf-8")
    status, output = run_python("script.py", cwd=tmp_path / "source" / name)
    assert status == 0 and "✗" not in output and "Warning" not in output, output
    assert output.count("✓") == 2 * sum(len(task.groups) for task in ASSIGNMENTS[name].TASKS.values())


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def run_command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["mlpcore", "coursework", *map(str, arguments)])
    main()


def test_command_default_seed_is_random_and_recorded(tmp_path, monkeypatch):
    run_command(monkeypatch, tmp_path / "first")
    run_command(monkeypatch, tmp_path / "second")
    run_command(monkeypatch, tmp_path / "copy", "--seed", (tmp_path / "first/seed.txt").read_text().strip())
    assert read_files(tmp_path / "first") == read_files(tmp_path / "copy") != read_files(tmp_path / "second")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "not an empty directory"),
        (["notes.txt"], "not an empty directory"),
        (["new", "--seed=-1"], "not -1"),
    ],
)
def test_command_rejects_bad_arguments_and_writes_nothing(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("private")
    with pytest.raises(SystemExit, match=message):
        run_command(monkeypatch, *arguments)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "private")]
