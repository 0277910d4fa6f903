"""Verdicts on likely student answers to the exercises of lesson 15."""

from collections import defaultdict
from functools import partial
from graphlib import TopologicalSorter

import numpy as np
import pytest

from mlpcore.exercises.autodiff_and_frameworks import check


def list_breadth_first(output):
    nodes = [output]
    for node in nodes:
        nodes += [parent for parent in dict.fromkeys(node.parents) if parent not in nodes]
    return nodes


def sort_with_graphlib(output):
    return list(TopologicalSorter({node: node.parents for node in list_breadth_first(output)}).static_order())


def list_recursively(output):
    return sum(map(list_recursively, output.parents), []) + [output]


def backpropagate(nodes, accumulate=True, seed=1, direction=-1):
    gradients = defaultdict(float, {nodes[-1]: seed})
    for node in nodes[::direction]:
        for index, contribution in enumerate(node.backward(gradients[node])):
            if not accumulate:
                gradients[node.parents[index]] = 0
            gradients[node.parents[index]] += contribution
    return gradients


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("multiply", lambda a, b: (b * a, lambda g: [b * g, a * g])),
        ("sort_nodes", sort_with_graphlib),
        ("sort_nodes", lambda output: list(dict.fromkeys(list_recursively(output)))),
        ("backpropagate", backpropagate),
        ("apply_weights", lambda Y, W: (Y @ W.T, lambda G: (np.einsum("nj,ji->ni", G, W), (Y.T @ G).T))),
        ("add_bias", lambda Z, b: (Z + b, lambda G: (G.copy(), np.ones(len(G)) @ G))),
    ],
)
def test_check_accepts_right_answer(name, answer):
    report = check[name].check(answer)
    assert report.verdict == "right", report.message


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("multiply", lambda a, b: (a * b, lambda g: (a * g, b * g)), "swapped"),
        ("multiply", lambda a, b: (a * b, lambda g: (b, a)), "incoming gradient"),
        ("multiply", lambda a, b: (a * b, (b, a)), "function backward itself"),
        ("multiply", lambda a, b: (a * b, lambda g: g * a + g * b), "tuple of two"),
        ("multiply", lambda a, b: (a * b, lambda g: (gradient * b, g * a)), "NameError"),  # noqa: F821
        ("sort_nodes", list_recursively, "listed twice"),
        ("sort_nodes", list_breadth_first, "must come after"),
        ("sort_nodes", lambda output: list_breadth_first(output)[::-1], "must come after"),
        ("sort_nodes", lambda output: sort_with_graphlib(output)[:-1], "listed 0 times"),
        ("backpropagate", partial(backpropagate, accumulate=False), "last contribution"),
        ("backpropagate", partial(backpropagate, seed=0), "at 1"),
        ("backpropagate", partial(backpropagate, direction=1), "reversed(nodes)"),
        ("backpropagate", lambda nodes: list(backpropagate(nodes).values()), "dictionary"),
        ("apply_weights", lambda Y, W: (Y @ W.T, lambda G: (G @ W, Y.T @ G)), "transposed"),
        ("apply_weights", lambda Y, W: (Y @ W.T, lambda G: (G @ W.T, G.T @ Y)), "matrix product"),
        ("add_bias", lambda Z, b: (Z + b, lambda G: (G, G)), "add the rows"),
        ("add_bias", lambda Z, b: (Z + b, lambda G: (G, G.mean(0))), "mean"),
        ("add_bias", lambda Z, b: (Z + b, lambda G: (G, G.sum(0, keepdims=True))), "argument's shape"),
    ],
)
def test_check_diagnoses_wrong_answer(name, answer, expected):
    report = check[name].check(answer)
    assert report.verdict == "not right yet"
    assert expected in report.message
