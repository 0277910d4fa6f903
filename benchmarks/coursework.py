"""`python -m benchmarks.coursework [COUNT]`: the time that nbgrader takes to mark COUNT submissions.

The default is 150 submissions of one assignment. In turn they are right, partly right and blank in one task.
One in 50 has an endless loop in one task instead, starting with the 50th.
"""

import argparse
import csv
import os
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from mlpcore.course._coursework.generator import ASSIGNMENTS, create_course
from tests.support.coursework import read_model_answers, run_nbgrader, write_submission

from .markdown import print_header, print_row

LOOP_INTERVAL = 50
ENDLESS_LOOP = "def activate(Z):\n    while True:\n        pass"


def write_submissions(course, assignment, submission_count):
    model_answers = read_model_answers(course, assignment)
    mistake = ASSIGNMENTS[assignment].TASKS["activate"].mistakes[0]
    changes = [{}, {"activate": mistake.apply(model_answers["activate"])}, {"activate": ""}]
    for index in range(submission_count):
        change = changes[index % len(changes)] if (index + 1) % LOOP_INTERVAL else {"activate": ENDLESS_LOOP}
        write_submission(course, assignment, f"student{index:03}", model_answers | change)


def get_child_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=150)
    parser.add_argument("--assignment", choices=ASSIGNMENTS, default="backpropagation")
    arguments = parser.parse_args()
    assignment = arguments.assignment
    with TemporaryDirectory() as directory:
        course = Path(directory)
        create_course(course, seed=0)
        run_nbgrader(course, "generate_assignment", assignment)
        write_submissions(course, assignment, arguments.count)
        print_header(f"{arguments.count} submissions of {assignment}", "Seconds", "For each", "CPU seconds")
        for command in (["autograde", assignment], ["generate_feedback", assignment], ["export"]):
            start, cpu_start = perf_counter(), get_child_cpu_seconds()
            run_nbgrader(course, *command)
            seconds, cpu_seconds = perf_counter() - start, get_child_cpu_seconds() - cpu_start
            print_row(
                f"`{command[0]}`", f"{seconds:.1f}", f"{seconds / arguments.count:.2f}", f"{cpu_seconds:.1f}"
            )
        with (course / "grades.csv").open(encoding="utf-8") as file:
            scores = Counter(float(row["score"]) for row in csv.DictReader(file))
    print("\nSubmissions by automatic score, of 40:", dict(sorted(scores.items())))


if __name__ == "__main__":
    main()
