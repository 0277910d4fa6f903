"""The problem of building a threshold network for a convex polygon."""

import re
from functools import partial
from string import ascii_uppercase

import numpy as np

from ... import regions, thresholds
from ..._validation import Array
from ...activations import step
from ._parts import PartBuilder
from ._problem import Problem
from ._tex import format_array, format_display

GRID_POINTS = np.array([(u, v) for u in range(-2, 5) for v in range(-2, 5)], float)
DIRECTION_TOLERANCE = 0.002  # between unit vectors, which admits weights rounded to three decimal places


def _diagnose_hidden_weights(expected: Array, edges: list[str], answer: Array) -> str:
    """Accept any positive multiple of each row of `expected`."""
    for index, (row, expected_row, edge) in enumerate(zip(answer, expected, edges), 1):
        direction = row / (np.linalg.norm(row) or 1)
        expected_direction = expected_row / np.linalg.norm(expected_row)
        if np.allclose(-direction, expected_direction, atol=DIRECTION_TOLERANCE):
            return f"Row {index} has the line {edge}, but fires on the outside. Negate all three weights."
        if not np.allclose(direction, expected_direction, atol=DIRECTION_TOLERANCE):
            return (
                f"Row {index} must give z = 0 at both ends of {edge}, and z > 0 inside. The bias comes first."
            )
    return ""


def _diagnose_output_weights(answer: Array) -> str:
    """Accept any weights that compute the AND of the hidden units."""
    patterns = thresholds.corners(len(answer) - 1)
    # Rounding stops a sum such as −0.9 + 3 × 0.3 from falling just below the threshold.
    outputs = step((thresholds.extend(patterns) @ answer).round(9))
    for pattern, output in zip(patterns, outputs):
        if output != pattern.all():
            return (
                f"It outputs {output:.0f} for the hidden outputs {pattern.tolist()}, so it is not their AND."
            )
    return ""


def _describe_edge(edge: str, w: Array) -> str:
    terms = [f"{weight:+g} {name}".strip() for weight, name in zip(w, ("", "x_1", "x_2")) if weight]
    weighted_sum = re.sub(r"\b1 x", "x", " ".join(terms)).removeprefix("+")
    return f"${edge}$: $z = {weighted_sum}$"


def sample_threshold_region(rng: np.random.Generator) -> Problem | None:
    """Sample a triangle or a convex quadrilateral with integer corners, and two points to classify."""
    corner_count = int(rng.integers(3, 5))
    corners = rng.choice(GRID_POINTS, corner_count, replace=False)
    offsets = corners - corners.mean(axis=0)
    corners = corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]), kind="stable")]
    W, (output_weights,) = regions.convex(corners).weights
    W = W / np.gcd.reduce(W.astype(int), axis=1)[:, None]
    z = thresholds.extend(GRID_POINTS) @ W.T
    inside_points = GRID_POINTS[(z > 0).all(axis=1)]
    other_points = GRID_POINTS[(z != 0).all(axis=1)]
    is_strictly_convex = ((thresholds.extend(corners) @ W.T > 0).sum(axis=0) == corner_count - 2).all()
    if not is_strictly_convex or not len(inside_points):
        return None
    points = rng.permutation([rng.choice(inside_points), rng.choice(other_points)])
    if (points[0] == points[1]).all():
        return None

    names = ascii_uppercase[:corner_count]
    edges = [start + end for start, end in zip(names, names[1:] + names[0])]
    builder = PartBuilder()
    builder.add_part(
        "hidden_weights",
        f"Give a row of weights $(w_0, w_1, w_2)$ for each edge, in the order ${', '.join(edges)}$, "
        "so that its hidden unit fires on the region's side of that edge.",
        corner_count,
        lambda _: W,
        lambda _: [
            "For the edge from $(a_1, a_2)$ to $(b_1, b_2)$, the normal $(w_1, w_2) = (a_2 - b_2, b_1 - a_1)$ "
            "points inwards, since the corners run anticlockwise. Then $w_0 = -w_1 a_1 - w_2 a_2$ puts the "
            "edge at $z = 0$. Any positive multiple of a row is also right. In lowest terms:",
            *map(_describe_edge, edges, W),
            format_display(rf"\tilde W^{{(1)}} = {format_array(W)}"),
        ],
        diagnose=partial(_diagnose_hidden_weights, W, edges),
    )
    builder.add_part(
        "output_weights",
        "Give the weights of an output unit that fires exactly in the region, with the bias first.",
        2,
        lambda _: output_weights,
        lambda w: [
            f"The output is the AND of the hidden units. With ${format_array(w)}$, the weighted sum is $0.5$ "
            "if they all fire and at most $-0.5$ otherwise. Any other weights that compute AND are also right."
        ],
        diagnose=_diagnose_output_weights,
    )
    inputs = thresholds.extend(points)
    builder.add_part(
        "hidden",
        f"Find the hidden units' outputs at $P = {format_array(points[0])}$ and at "
        f"$Q = {format_array(points[1])}$, in a row for each point.",
        2,
        lambda v: step(inputs @ v["hidden_weights"].T),
        lambda hidden: [
            f"At ${name}$ the weighted sums are ${format_array(W @ x)}$, so the outputs are ${format_array(h)}$."
            for name, x, h in zip("PQ", inputs, hidden)
        ],
    )
    builder.add_part(
        "outputs",
        "Find the network's outputs at $P$ and at $Q$.",
        1,
        lambda v: step((thresholds.extend(v["hidden"]) @ v["output_weights"]).round(9)),
        lambda y: [
            f"The output is 1 only if every hidden unit fires, so the outputs are ${format_array(y)}$."
        ],
    )
    corner_list = ", ".join(f"${name} = {format_array(corner)}$" for name, corner in zip(names, corners))
    statement = (
        f"A {'triangle' if corner_count == 3 else 'quadrilateral'} in the $(x_1, x_2)$ plane has the corners "
        f"{corner_list}. Build a network of threshold units that outputs 1 in this region, edges included, and "
        r"0 elsewhere. A unit fires, with output 1, if its weighted sum is $z \ge 0$. Otherwise it outputs 0."
    )
    given = {"corners": corners, "points": points}
    return Problem("A threshold network for a region", statement, builder.parts, given)
