"""Test the checker, and the properties that every exercise must have."""

import importlib
import pkgutil
import re
import tomllib
from functools import partial

import nbformat
import numpy as np
import pytest

from mlpcore import exercises
from mlpcore.course._manifest import SOURCE_DIRECTORY, find_notebooks
from mlpcore.exercises import Exercise, Exercises
from mlpcore.exercises._questions import QUESTION_DIRECTORY

MODULES = {
    module.name: importlib.import_module(f"mlpcore.exercises.{module.name}")
    for module in pkgutil.iter_modules(exercises.__path__)
}
LESSONS = {name: module.check for name, module in MODULES.items() if hasattr(module, "check")}
EXERCISES = [(lesson, name) for lesson in LESSONS for name in LESSONS[lesson]]
SLOW_EXERCISES = {"rescue", "choose_width", "standardise"}


def find_notebook(lesson):
    (path,) = [
        path
        for path in find_notebooks(SOURCE_DIRECTORY).values()
        if re.fullmatch(rf"(\d+|appendix_\w|lab\d)_{lesson}", path.stem)
    ]
    return path


@pytest.mark.parametrize(
    ("lesson", "name"),
    [
        pytest.param(lesson, name, marks=[pytest.mark.slow] if name in SLOW_EXERCISES else [])
        for lesson, name in EXERCISES
    ],
)
def test_check_reports_registered_message_for_each_mistake(lesson, name):
    exercise = LESSONS[lesson][name]
    assert exercise.mistakes
    for message, incorrect_function in exercise.mistakes:
        report = exercise.check(incorrect_function)
        assert report.verdict == "not right yet"
        assert report.message.partition("\nIt stops with an error")[0] == message


@pytest.mark.parametrize(("lesson", "name"), EXERCISES)
def test_check_reports_stub_as_unattempted_and_accepts_displayed_solution(lesson, name):
    """The solution may use only what the notebook has imported by then, and earlier exercises."""
    path = find_notebook(lesson)
    check = LESSONS[lesson]
    namespace = {}
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type != "code":
            continue
        for line in cell.source.splitlines():
            if line.startswith(("import ", "from ")) and not line.endswith("("):
                exec(line, namespace)
        if f"check({name})" in cell.source:
            assert "not attempted yet" in cell.outputs[-1].data["text/plain"]
            assert "exercise" in cell.metadata.tags
            break
    else:
        pytest.fail(f"{path.name} never checks {name}")
    for exercise in check.values():
        exec(exercise.check(lambda *_: ...).solution, namespace)
    assert check(namespace[name]).verdict == "right"


@pytest.mark.parametrize("lesson", LESSONS)
def test_lesson_has_three_code_exercises_and_worked_answer(lesson):
    questions = tomllib.loads((QUESTION_DIRECTORY / f"{lesson}.toml").read_text(encoding="utf-8"))
    assert len(LESSONS[lesson]) >= 3
    assert any("answer" in question and "options" not in question for question in questions.values())


check = Exercises()


@check.exercise(lambda rng: [(rng.normal(size=(n, 2)), rng.normal(size=(n, 3))) for n in (2, 5)], "Use <b>.")
def outer(D: np.ndarray, X: np.ndarray) -> np.ndarray:
    # one row for each unit
    return D.T @ X


def modify_argument(D, X):
    D *= 1.5
    return D.T @ X / 1.5


def raise_shape_error(D, X):
    total = D @ X @ X
    return total


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda D, X: np.einsum("nk,ni->ki", D, X).tolist(), "outer: right"),
        (lambda D, X: ..., "not attempted yet"),
        (lambda D, X: None, "returns None"),
        (lambda D, X: -D.T @ X, "sign is flipped"),
        (lambda D, X: X.T @ D, "transposed"),
        (lambda D, X: D.T @ X / len(X), "a mean where a sum"),
        (lambda D, X: D.T @ X * len(X), "a sum where a mean"),
        (lambda D, X: 2 * D.T @ X, "2 times"),
        (lambda D, X: (D.T @ X).sum(), "expected (2, 3), got a single number"),
        (lambda D, X: "<i>", "expected (2, 3), got str"),
        (lambda D, X: [D, X], "wrong shape"),
        (lambda D, X: D.T @ X / 0, "NaN or infinity"),
        (lambda D, X: D.T @ X + 1, "expected = "),
        (lambda D: D, "could not be called with (D, X)"),
        (modify_argument, "modifies its argument D in place"),
        (raise_shape_error, f"line {raise_shape_error.__code__.co_firstlineno + 1} of your cell"),
        (raise_shape_error, "total = D @ X @ X\nValueError"),
    ],
)
def test_check_diagnoses_generic_mistake(answer, expected):
    report = outer.check(answer)
    assert expected in repr(report)
    assert bool(report) == (expected == "outer: right")
    assert "<i>" not in report._repr_html_()
    assert "Use <b>" not in report._repr_html_()


def test_report_shows_unannotated_solution_only_in_collapsed_section():
    report = outer.check(raise_shape_error)
    assert report.solution == "def outer(D, X):\n    # one row for each unit\n    return D.T @ X"
    assert "D.T @ X" not in repr(report) + report._repr_html_().partition("<details>")[0]


def test_stand_in_uses_incorrect_function_but_replaces_unusable_one():
    D, X = np.ones((2, 2)), np.ones((2, 3))
    function, label = outer.stand_in(lambda D, X: -D.T @ X)
    assert label == "your outer"
    assert function(D, X).max() == -2
    for unusable in (None, lambda D, X: ..., raise_shape_error, lambda D, X: X.T @ D):
        function, label = outer.stand_in(unusable)
        assert function is outer.solution
        assert label.startswith("the course's")


def test_check_rejects_unknown_name_and_non_callable():
    with pytest.raises(ValueError, match="no exercise called 'raise_shape_error'. It has outer"):
        check(raise_shape_error)
    with pytest.raises(ValueError, match="no brackets"):
        check(np.ones(2))


def test_check_suggests_keepdims_for_row_reduction():
    def softmax(Z):
        return np.exp(Z) / np.exp(Z).sum(axis=-1)

    assert "keepdims" in LESSONS["softmax"]["stable_softmax"].check(softmax).message


def test_check_accepts_complex_result_with_zero_imaginary_part():
    assert outer.check(lambda D, X: (D.T @ X).astype(complex))
    assert not outer.check(lambda D, X: D.T @ X + 1j)


def test_check_accepts_argument_restored_up_to_rounding():
    def perturb_and_restore(D, X):
        D += 1e-5
        D -= 2e-5
        D += 1e-5
        return D.T @ X

    assert outer.check(perturb_and_restore)


def test_check_omits_keepdims_advice_for_unrelated_broadcast_error():
    message = outer.check(lambda D, X: D * X).message
    assert "(2, 2) and (2, 3)" in message and "keepdims" not in message


def test_check_diagnoses_mistake_that_raises():
    exercise = Exercise(outer.solution, outer.cases, "")
    exercise.mistake("Use a matrix product.")(lambda D, X: D * X)
    assert exercise.check(lambda D, X: X * D).message.startswith("Use a matrix product.\nIt stops")
    assert exercise.check(lambda D, X: D[7]).message.startswith("It stops")


class FailingCallable:
    def __call__(self, D, X):
        return raise_shape_error(D, X)


@pytest.mark.parametrize(
    "answer",
    [
        FailingCallable(),
        FailingCallable().__call__,
        partial(raise_shape_error),
        np.vectorize(raise_shape_error, signature="(n,k),(n,i)->(k,i)"),
    ],
    ids=["object", "method", "partial", "vectorize"],
)
def test_check_shows_failing_line_for_any_callable(answer):
    message = outer.check(answer).message
    assert message.startswith("It stops with an error")
    assert "total = D @ X @ X\nValueError" in message


def test_check_reports_wrong_signature_of_callable_object():
    assert outer.check(partial(FailingCallable(), 0)).message.startswith("It could not be called with (D, X)")


def test_add_mistakes_reports_shared_message_for_each_function():
    exercise = Exercise(outer.solution, outer.cases, "")
    exercise.add_mistakes("Remove the offset.", lambda D, X: D.T @ X + 1, lambda D, X: D.T @ X - 1)
    assert exercise.check(lambda D, X: 1 + D.T @ X).message == "Remove the offset."
    assert exercise.check(lambda D, X: -1 + D.T @ X).message == "Remove the offset."
