"""Lesson 3: networks for a triangle, a ring and any convex polygon."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import regions
from .._network import Network
from .._validation import Array
from . import Exercises, Wrong

check = Exercises()


def _is_inside_convex(corners: Array, X: Array) -> Array:
    """Test whether each row of X is on the same side of every edge, independently of `regions`."""
    edges = np.roll(corners, -1, axis=0) - corners
    offsets = X[:, None] - corners
    cross_products = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]
    return (cross_products > 0).all(axis=1) | (cross_products < 0).all(axis=1)


def _describe_region(net: Any, *outlines: Any) -> str:
    """Compare the region of `net` with the convex `outlines`, at random points around them and their edges."""
    if not isinstance(net, Network):
        raise Wrong('Return a network: Network([W1, W2, ...], hidden="step", output="step").')
    if (net.hidden, net.output) != ("step", "step"):
        raise Wrong('Every unit must be a threshold unit: give Network hidden="step" and output="step".')
    if (net.sizes[0], net.sizes[-1]) != (2, 1):
        raise Wrong(f"It needs 2 inputs and 1 output, but its layers have sizes {net.sizes}.")
    rng = np.random.default_rng(0)
    corners = np.vstack(outlines)
    edges = np.vstack(
        [np.linspace(outline, np.roll(outline, 1, axis=0), 40).reshape(-1, 2) for outline in outlines]
    )
    standard_deviation = np.ptp(corners, axis=0) * np.repeat([0.5, 5], [600, 200])[:, None]
    X = np.vstack([rng.normal(corners.mean(axis=0), standard_deviation), rng.normal(edges, 0.03)])
    inside = np.logical_xor.reduce([_is_inside_convex(outline, X) for outline in outlines])
    fires = net(X)[:, 0] == 1
    summary = (
        f"fires on {fires[inside].mean():.1%} of test points inside, {fires[~inside].mean():.1%} outside"
    )
    error_indices = np.flatnonzero(fires != inside)[:1]
    return summary + "".join(
        f"; wrong output {fires[n]:d} at ({X[n, 0]:.2f}, {X[n, 1]:.2f})" for n in error_indices
    )


def _make_triangle(width: float, height: float) -> Array:
    return np.array([(0, 0), (width, 0), (0, height)])


@check.exercise(
    lambda rng: [(2.0, 1.0), (3.0, 5.0), (0.5, 0.8)],
    "Two of the edges say x₁ ≥ 0 and x₂ ≥ 0. The third says x₁/width + x₂/height ≤ 1: rearrange it as z ≥ 0.",
    lambda net, width, height: _describe_region(net, _make_triangle(width, height)),
)
def triangle(width: float, height: float) -> Network:
    edges = np.array([[0, 1, 0], [0, 0, 1], [1, -1 / width, -1 / height]])
    return Network([edges, [[-2.5, 1, 1, 1]]], hidden="step", output="step")


@triangle.mistake(
    "It never fires. At a point inside the triangle, check that each hidden unit has z ≥ 0, and that the "
    "output's bias is not below minus the sum of its weights."
)
def _(width: float, height: float) -> Network:
    return regions.convex(_make_triangle(width, height)[::-1])


@triangle.mistake(
    "It fires where any two of the three edges' conditions hold. For an AND with weights of 1, the bias "
    "must be below −2: z = 0 gives 1."
)
def _(width: float, height: float) -> Network:
    return regions.at_least(2, triangle.solution(width, height).weights[0])


@triangle.mistake("It fires everywhere. The output's z must be negative unless all three hidden units fire.")
def _(width: float, height: float) -> Network:
    return regions.at_least(1, triangle.solution(width, height).weights[0])


@triangle.mistake(
    "The sloping edge's unit fires on the wrong side. Flip the sign of all three of its weights."
)
def _(width: float, height: float) -> Network:
    return regions.at_least(3, np.array([[0, 1, 0], [0, 0, 1], [-1, 1 / width, 1 / height]]))


@triangle.mistake("The width and the height are swapped. The sloping edge must pass through (width, 0).")
def _(width: float, height: float) -> Network:
    return triangle.solution(height, width)


@triangle.mistake(
    "The sloping edge is x₁ + x₂ = 1 for every width and height. It must pass through (width, 0) and (0, "
    "height)."
)
def _(width: float, height: float) -> Network:
    return triangle.solution(1, 1)


@triangle.mistake(
    "The sloping edge passes through (1/width, 0) and (0, 1/height). Divide by width and height instead of "
    "multiplying."
)
def _(width: float, height: float) -> Network:
    return triangle.solution(1 / width, 1 / height)


@triangle.mistake(
    "It fires where x₁ and x₂ are both negative. The units for the axes need x₁ ≥ 0 and x₂ ≥ 0."
)
def _(width: float, height: float) -> Network:
    return regions.at_least(2, [[0, -1, 0], [0, 0, -1]])


@triangle.mistake(
    "It fires wherever x₁ and x₂ are both positive: the sloping edge excludes no point. Its unit needs a "
    "positive bias and negative weights."
)
def _(width: float, height: float) -> Network:
    return regions.at_least(2, [[0, 1, 0], [0, 0, 1]])


def _make_square(half_width: float) -> Array:
    return half_width * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@check.exercise(
    lambda rng: [(1.0, 2.0), (0.5, 3.0), (2.0, 2.5)],
    "Make one AND for each square. The output need not be an OR: it can compute the large square and NOT the small.",
    lambda net, inner, outer: _describe_region(net, _make_square(inner), _make_square(outer)),
)
def ring(inner: float, outer: float) -> Network:
    sides = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    lines = [[half_width, *w] for half_width in (outer, inner) for w in sides]
    squares = [[-3.5, 1, 1, 1, 1, 0, 0, 0, 0], [-3.5, 0, 0, 0, 0, 1, 1, 1, 1]]
    large_and_not_small = [[-0.5, 1, -1]]
    return Network([lines, squares, large_and_not_small], hidden="step", output="step")


@ring.mistake("It also fires in the hole. The output must be 0 inside the small square: z = 0 gives 1.")
def _(inner: float, outer: float) -> Network:
    return regions.convex(_make_square(outer))


@ring.mistake("It fires in the hole and nowhere else. The ring is the large square AND NOT the small one.")
def _(inner: float, outer: float) -> Network:
    return regions.convex(_make_square(inner))


@ring.mistake(
    "It never fires. If you use one AND, no point is beyond all four sides of the hole at once. If you use "
    "several, trace a point of the ring through each layer, and check each unit's signs and bias."
)
def _(inner: float, outer: float) -> Network:
    return regions.at_least(8, ring.solution(inner, outer).weights[0] * np.repeat([1, -1], 4)[:, None])


@ring.mistake("It has the hole, but no outer edge: it also fires everywhere beyond the large square.")
def _(inner: float, outer: float) -> Network:
    return regions.at_least(1, -regions.convex(_make_square(inner)).weights[0])


@ring.mistake("It fires everywhere. Outside both squares the output's z must be negative: z = 0 gives 1.")
def _(inner: float, outer: float) -> Network:
    return regions.at_least(0, [[0, 1, 0]])


@ring.mistake(
    "The ring is half the expected size. The squares extend from −inner to inner and from −outer to outer."
)
def _(inner: float, outer: float) -> Network:
    return ring.solution(inner / 2, outer / 2)


@ring.mistake("It fires everywhere except in the ring. Negate the output unit's weights and bias.")
def _(inner: float, outer: float) -> Network:
    *hidden, W = ring.solution(inner, outer).weights
    return Network([*hidden, -W], "step", "step")


def _generate_polygon_cases(rng: np.random.Generator) -> Iterator[tuple[Array]]:
    yield (_make_triangle(2.0, 1.0),)
    for m, orientation in ((4, 1), (3, -1), (7, 1), (5, -1)):
        angles = orientation * 2 * np.pi * (np.arange(m) + rng.uniform(0, 0.6, m)) / m
        yield ((rng.uniform(-5, 5, 2) + np.column_stack([3 * np.cos(angles), 2 * np.sin(angles)])).round(2),)


@check.exercise(
    _generate_polygon_cases,
    "np.roll(corners, -1, axis=0) gives each corner's successor. The mean of the corners is inside, "
    "so negate any unit that does not fire there.",
    _describe_region,
)
def polygon(corners: Array) -> Network:
    centre, edges = corners.mean(axis=0), []
    for a, b in zip(corners, np.roll(corners, -1, axis=0)):
        w = np.array([a[1] - b[1], b[0] - a[0]])
        if w @ (centre - a) < 0:  # the normal points outwards
            w = -w
        edges.append([-w @ a, *w])
    m = len(edges)
    return Network([edges, [[0.5 - m] + [1] * m]], hidden="step", output="step")


@polygon.mistake(
    "It works only when the corners go anticlockwise. Going clockwise, the inside is on your right."
)
def _(corners: Array) -> Network:
    return regions.convex(corners)


@polygon.mistake(
    "It works only when the corners go clockwise. Going anticlockwise, the inside is on your left."
)
def _(corners: Array) -> Network:
    return regions.convex(corners[::-1])


@polygon.mistake("The edge from the last corner back to the first is missing.")
def _(corners: Array) -> Network:
    return regions.at_least(len(corners) - 1, polygon.solution(corners).weights[0][:-1])


@polygon.mistake(
    "The output fires when any three hidden units do. It must require all m, so its bias depends on m."
)
def _(corners: Array) -> Network:
    return regions.at_least(3, polygon.solution(corners).weights[0])


@polygon.mistake(
    "The output fires even when one hidden unit does not. H(0) = 1, so with weights of 1 its bias must be "
    "below −(m − 1)."
)
def _(corners: Array) -> Network:
    return regions.at_least(len(corners) - 1, polygon.solution(corners).weights[0])


@polygon.mistake(
    "It never fires. Every hidden unit must have z ≥ 0 at the mean of the corners, and the output must fire "
    "when they all do."
)
def _(corners: Array) -> Network:
    return regions.at_least(len(corners) + 1, polygon.solution(corners).weights[0])


@polygon.mistake("It fires everywhere. The output's z must be negative unless every hidden unit fires.")
def _(corners: Array) -> Network:
    return regions.at_least(1, polygon.solution(corners).weights[0])


@polygon.mistake(
    "The hidden units fire on the origin's side of each edge, but the origin may be outside the polygon. "
    "Use the mean of the corners."
)
def _(corners: Array) -> Network:
    W = polygon.solution(corners).weights[0]
    return regions.at_least(len(W), np.where(W[:, :1] < 0, -W, W))


@polygon.mistake(
    "The polygon is reflected through the origin. An edge through the corner a has bias −w·a, not w·a."
)
def _(corners: Array) -> Network:
    return polygon.solution(-corners)
