"""Submissions of every kind, marked by nbgrader's own commands."""

import csv
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook
from nbgrader.utils import is_grade

from mlpcore.course._coursework.generator import ASSIGNMENTS, create_course
from mlpcore.course._manifest import SOURCE_ROOT
from tests.support.coursework import read_model_answers, run_nbgrader, write_submission

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("coursework_marking")]

UNINTERRUPTIBLE_LOOP = """
while True:
    try:
        while True:
            pass
    except BaseException:
        pass
"""
CRASH = "import os; os._exit(1)"
IMPORTS = """
import mlpcore as library
from mlpcore import Network, train as optimise
from mlpcore.exercises.softmax import check
alias = check["stable_softmax"].solution
"""
# Each runs without error outside marking. It precedes a right answer, so only the delegation can lose the marks.
DELEGATIONS = {
    "activate": "alias(np.zeros((1, 2)))",
    "compute_logits": "Network.random([1, 2]).trace([[1]], [[1, 0]])",
    "backpropagate": "library.Network.random([1, 2]).gradient([[1]], [[1, 0]])",
    "compute_loss": "optimise(Network.random([1, 2]), [[1]], [[1, 0]])",
    "recover_posteriors": "import concurrent.futures as f; f.ThreadPoolExecutor().submit(alias, Y).result()",
}


def prepend_statement(answer, statement):
    """Return `answer` with `statement` at the start of the function's body."""
    return answer.replace("### BEGIN SOLUTION", statement.strip().replace("\n", "\n    "))


def insert_cells(*sources):
    def edit_notebook(notebook):
        notebook.cells[:0] = map(new_code_cell, sources)

    return edit_notebook


def skip_test_cells(notebook):
    for cell in filter(is_grade, notebook.cells):
        cell.metadata.tags = ["skip-execution"]
        if cell.cell_type == "code":
            cell.source = "pass"
    notebook.cells.remove(next(filter(is_grade, notebook.cells)))


def add_private_task(course):
    """Append the example in docs/coursework.md to the first assignment, and return its answer cell."""
    page = (SOURCE_ROOT / "docs/coursework.md").read_text(encoding="utf-8")
    answer, test = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    path = course / "source/single_layer/single_layer.ipynb"
    notebook = nbformat.read(path, 4)
    for source, metadata in [
        (answer, {"grade_id": "private", "solution": True, "grade": False, "locked": False}),
        (test, {"grade_id": "private_test", "solution": False, "grade": True, "locked": True, "points": 3}),
    ]:
        notebook.cells.append(new_code_cell(source, metadata={"nbgrader": metadata | {"schema_version": 3}}))
    nbformat.write(notebook, path)


def write_submissions(course):
    name = "backpropagation"
    answers = read_model_answers(course, name)

    def submit(student, statements=None, edit_notebook=None, **sources):
        sources |= {task: prepend_statement(answers[task], text) for task, text in (statements or {}).items()}
        write_submission(course, name, student, answers | sources, edit_notebook)

    write_submission(course, name, "blank", {}, skip_test_cells)
    noise = "import sys, warnings; warnings.warn('x'); print('x', file=sys.stderr); np.exp(np.array(1e4))"
    submit("right", {"activate": noise, "backpropagate": "import mlpcore"}, insert_cells(IMPORTS, "alias(0)"))
    submit(
        "partial",
        backpropagate=answers["backpropagate"].replace("direct + indirect", "indirect"),
        compute_loss=answers["compute_loss"].replace("Z - Z.max(axis=1, keepdims=True)", "Z"),
    )
    submit("looping", {"estimate_priors": UNINTERRUPTIBLE_LOOP}, insert_cells("while True: print('x')"))
    submit(
        "crashing",
        {"compute_logits": "exit()", "estimate_priors": CRASH},
        insert_cells(CRASH, "exit()", "get_ipython().kernel.do_shutdown(True)"),
    )
    submit("delegating", DELEGATIONS, insert_cells(IMPORTS))
    write_submission(course, "single_layer", "right", read_model_answers(course, "single_layer"))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("coursework") / "a lecturer's course"
    create_course(course, seed=3)
    add_private_task(course)
    run_nbgrader(course, "generate_assignment", "*")
    write_submissions(course)
    run_nbgrader(course, "autograde", "*", "--Execute.timeout=3")
    run_nbgrader(course, "generate_feedback", "*")
    run_nbgrader(course, "export")
    return course


def read_feedback(course, student):
    return (course / "feedback" / student / "backpropagation/backpropagation.html").read_text(
        encoding="utf-8"
    )


def test_export_gives_expected_scores(course):
    with (course / "grades.csv").open(encoding="utf-8") as file:
        scores = {(row["assignment"], row["student_id"]): float(row["score"]) for row in csv.DictReader(file)}
    expected = {"blank": 0, "right": 40, "partial": 32, "looping": 34, "crashing": 30, "delegating": 6}
    assert {student: scores["backpropagation", student] for student in expected} == expected
    assert scores["single_layer", "right"] == 40 + 3


def test_written_answers_need_manual_marking(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        grades = gradebook.find_submission_notebook("backpropagation", "backpropagation", "right").grades
        assert {grade.name for grade in grades if grade.needs_manual_grade} == {
            "posterior_question",
            "priors_question",
        }


@pytest.mark.parametrize(
    ("student", "message"),
    [
        ("blank", "not written yet"),
        ("partial", "the direct one is missing"),
        ("looping", "exceeded the timeout"),
        ("crashing", "crashed the kernel"),
        ("delegating", "cannot be called during marking"),
    ],
)
def test_feedback_names_cause_of_lost_marks(course, student, message):
    assert message in read_feedback(course, student)
    assert "BEGIN SOLUTION" not in read_feedback(course, "blank")


def test_delegations_run_outside_marking():
    namespace = {}
    exec(f"import numpy as np\nY = np.ones((1, 2))\n{IMPORTS}\n" + "\n".join(DELEGATIONS.values()), namespace)
    assert namespace["alias"](namespace["Y"]).tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_release_holds_no_answer_or_hidden_case(course, name):
    directory = course / "release" / name
    assert {path.name for path in directory.iterdir()} <= {
        f"{name}.ipynb",
        "selfcheck.py",
        "self_checks.json",
        "vowels.csv",
    }
    cells = nbformat.read(directory / f"{name}.ipynb", 4).cells
    released = "\n".join([*(cell.source for cell in cells), (directory / "selfcheck.py").read_text("utf-8")])
    assert "selfcheck.assert_hidden_cases" not in released
    for answer in read_model_answers(course, name).values():
        body = answer.rpartition("### BEGIN SOLUTION")[2].partition("### END SOLUTION")[0]
        assert max(body.splitlines(), key=len).strip() not in released
