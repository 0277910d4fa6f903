"""Verdicts on likely student answers to the exercises of lesson 3."""

import numpy as np
import pytest

from mlpcore import Network
from mlpcore.exercises.decision_regions import check

AXES = [[0, 1, 0], [0, 0, 1]]


def build_and(lines, bias_offset=0):
    return Network([lines, [[bias_offset - len(lines)] + [1] * len(lines)]], "step", "step")


def build_ring(inner, outer, output=(-1, -1, 1)):
    lines = [[size, *sign * axis] for size in (inner, outer) for axis in np.eye(2) for sign in (1, -1)]
    return Network([lines, np.c_[[-4, -4], np.kron(np.eye(2), np.ones(4))], [output]], "step", "step")


def compute_edges(corners, interior_point=None):
    normals = (np.roll(corners, -1, axis=0) - corners) @ [[0, 1], [-1, 0]]
    W = np.c_[-(normals * corners).sum(axis=1), normals]
    return W if interior_point is None else W * np.where(W @ [1, *interior_point] < 0, -1, 1)[:, None]


@pytest.mark.parametrize(
    "answer",
    [
        lambda w, h: build_and([*AXES, [w * h, -h, -w]]),
        lambda w, h: build_and([[h, -h / w, -1], *AXES], 0.5),
    ],
)
def test_triangle_accepts_right_answer(answer):
    report = check["triangle"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda w, h: build_and([*AXES, [w * h, -w, -h]]), "swapped"),
        (lambda w, h: build_and([*AXES, [-w * h, h, w]]), "wrong side"),
        (lambda w, h: build_and([*AXES, [w * h, -h, -w]], 1), "any two"),
        (lambda w, h: build_and([*AXES, [-1, -1 / w, -1 / h]]), "never fires"),
        (lambda w, h: build_and([*AXES, [1, 1 / w, 1 / h]]), "excludes no point"),
        (lambda w, h: build_and([*AXES, [1, -w, -h]]), "Divide"),
        (lambda w, h: Network([AXES, [[-2, 1, 1]]], output="step"), 'hidden="step"'),
    ],
)
def test_triangle_diagnoses_wrong_answer(answer, expected):
    report = check["triangle"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        build_ring,
        lambda inner, outer: build_ring(inner, outer, (-0.5, -2, 1)),
    ],
)
def test_ring_accepts_right_answer(answer):
    report = check["ring"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda inner, outer: build_ring(inner, outer, (-1, 1, 1)), "also fires in the hole"),
        (lambda inner, outer: build_ring(inner, outer, (-2, 1, 1)), "nowhere else"),
        (lambda inner, outer: build_ring(outer, inner), "never fires"),
        (lambda inner, outer: build_ring(inner, outer, (0, -1, 1)), "fires everywhere."),
        (lambda inner, outer: build_ring(inner, outer, (0, 1, -1)), "except in the ring"),
        (lambda inner, outer: build_ring(inner / 2, outer / 2), "half"),
    ],
)
def test_ring_diagnoses_wrong_answer(answer, expected):
    report = check["ring"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message


@pytest.mark.parametrize(
    "answer",
    [
        lambda C: build_and(compute_edges(C, C.mean(axis=0))),
        lambda C: build_and(compute_edges(C[::-1], C[:3].mean(axis=0)), 0.5),
    ],
)
def test_polygon_accepts_right_answer(answer):
    report = check["polygon"].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda C: build_and(compute_edges(C)), "only when the corners go anticlockwise"),
        (lambda C: build_and(-compute_edges(C)), "only when the corners go clockwise"),
        (lambda C: build_and(compute_edges(C, (0, 0))), "origin may be outside"),
        (lambda C: build_and(compute_edges(C, C.mean(axis=0))[:-1]), "is missing"),
        (lambda C: build_and(compute_edges(C, C.mean(axis=0)), 1), "one hidden unit does not"),
        (lambda C: build_and(-compute_edges(C, C.mean(axis=0))), "never fires"),
    ],
)
def test_polygon_diagnoses_wrong_answer(answer, expected):
    report = check["polygon"].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message
