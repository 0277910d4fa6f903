"""Derivatives, partial derivatives, the chain rule and logarithms."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..._validation import Array
from ...live import Choice, Explorer, Slider, State, Steps
from ...plots import Panel, readouts, style
from ...plots.style import BLUE, CHOSEN, GREEN, GREY, INK, ORANGE, RULE, WHITE, number

# For each formula of f: the formula of f′, then f and f′ as code, and the limits of the vertical axis.
FUNCTIONS: dict[str, tuple[str, Callable[[Any], Any], Callable[[Any], Any], tuple[float, float]]] = {
    "x²": ("2x", np.square, lambda x: 2 * x, (-4.5, 9.5)),
    "x³/3 − x": ("x² − 1", lambda x: x**3 / 3 - x, lambda x: x**2 - 1, (-2.5, 6.5)),
    "exp x": ("exp x", np.exp, np.exp, (-2.0, 21.0)),
}
MAX_COORDINATE = 2.0
NODE_DIAMETER_PX = 40


def _snap_coordinate(value: float, low: float = -MAX_COORDINATE, high: float = MAX_COORDINATE) -> float:
    """Clip to [low, high] and round to one decimal place, so that the arithmetic is easy to follow."""
    return round(float(np.clip(value, low, high)), 1)


class Tangent(Explorer):
    """A curve with its tangent at one point and a chord to a nearby point. Beside it, the derivative: the slope
    of the tangent at every point.

    Parameters
    ----------
    function : {"x²", "x³/3 − x", "exp x"}
        The function f.
    h : float
        The perturbation of x.
    x : float
        The point, from −2 to 2.
    """

    height = 360
    narrow_height = 560
    function = Choice("f(x)", FUNCTIONS)
    h = Steps("Perturbation h", (0.001, 0.01, 0.1, 0.5, 1.0), 1.0)
    x = State(1.0)

    def draw(self, page: Panel) -> None:
        derivative_formula, f, derivative, ylim = FUNCTIONS[self.function]
        x, h = self.x, self.h
        y, slope = f(x), derivative(x)
        chord_slope = (f(x + h) - y) / h
        legend = [
            (f"tangent: slope f′(x) = {number(slope, 3)}", CHOSEN, "-"),
            (f"chord: slope (f(x + h) − f(x)) / h = {number(chord_slope, 3)}", ORANGE, "--"),
        ]
        left, right = page.key(legend, style.NORMAL).inset(top=6).columns(1, 1, narrow=(3, 2))
        xs = np.linspace(-2.4, 3.2, 113)
        xlim = xs[0], xs[-1]

        axes = left.axes(xlim, ylim, "x", "f(x)", f"f(x) = {self.function}, at x = {number(x, 1)}")
        axes.curve(xs, f(xs), BLUE, 3)
        axes.line([(x, y), (x + h, y), (x + h, f(x + h))], GREY, 1)
        axes.curve(xs, y + chord_slope * (xs - x), ORANGE, dashed=True)
        axes.curve(xs, y + slope * (xs - x), CHOSEN)
        axes.points((x + h, f(x + h)), ORANGE, 10, "s")
        axes.handle((x, y), move=self._move_point)

        slopes = derivative(xs)
        slope_limits = min(slopes.min(), 0) - 1, min(slopes.max(), 14)
        axes = right.axes(xlim, slope_limits, "x", "slope", f"The derivative: f′(x) = {derivative_formula}")
        axes.curve(xlim, 0, GREY, 1)
        axes.curve(xs, slopes, CHOSEN, 3)
        axes.points((x, chord_slope), ORANGE, 10, "s")
        axes.handle((x, slope), move=self._move_point)

    def _move_point(self, position: Array) -> None:
        self.set(x=_snap_coordinate(position[0]))


def _evaluate_bowl(u: Array | float, v: Array | float) -> Array:
    return np.asarray(u**2 + u * v + v**2)


class PartialDerivatives(Explorer):
    """Contours of a function of two variables, with its gradient at one point. Beside them, the two slices
    through that point, whose slopes are the partial derivatives.

    Parameters
    ----------
    point : (float, float)
        The point (u, v), with each coordinate from −2 to 2.
    """

    height = 400
    narrow_height = 640
    point = State((1.5, 0.5))

    def draw(self, page: Panel) -> None:
        u, v = self.point
        gradient = np.array([2 * u + v, u + 2 * v])
        page = readouts.footer(page, "grey: contours of f", "arrow: the gradient, at a quarter of its length")
        left, right = page.columns(1, 1, narrow=(1, 1))
        limits = -3.6, 3.6
        axes = left.axes(limits, limits, "u", "v", "f(u, v) = u² + uv + v²", equal=True)
        # f is homogeneous of degree 2, so the contour f = r² is the contour f = 1 scaled by r.
        angles = np.linspace(0, 2 * np.pi, 61)
        circle = np.array([np.cos(angles), np.sin(angles)])
        unit_contour = (circle / np.sqrt(_evaluate_bowl(*circle))).T
        axes.lines(np.sqrt([0.5, 2, 4, 7, 11, 16, 22])[:, None, None] * unit_contour, RULE, 1.5)
        axes.curve(limits, v, BLUE, dashed=True)
        axes.curve(u, limits, ORANGE, dashed=True)
        axes.arrow(self.point, self.point + gradient / 4, CHOSEN, 3)
        axes.handle(self.point, move=lambda position: self.set(point=[*map(_snap_coordinate, position)]))

        samples, value = np.linspace(*limits, 49), float(_evaluate_bowl(u, v))
        slices = (
            ("u", f"v fixed: ∂f/∂u = 2u + v = {number(gradient[0], 1)}", _evaluate_bowl(samples, v), BLUE),
            ("v", f"u fixed: ∂f/∂v = u + 2v = {number(gradient[1], 1)}", _evaluate_bowl(u, samples), ORANGE),
        )
        for panel, (name, title, heights, colour), at, slope in zip(
            right.rows(1, 1), slices, (u, v), gradient
        ):
            axes = panel.axes(limits, (-2, 16), name, "f", title)
            axes.curve(samples, heights, colour, 3)
            axes.curve(samples, value + slope * (samples - at), CHOSEN)
            axes.points((at, value), INK, 9)


class ChainRule(Explorer):
    """A computation as a graph, with the derivative of each step on its edge. The derivatives multiply along
    each path from x to f, and the paths add up. A finite difference agrees.

    Parameters
    ----------
    paths : {"one path", "two paths"}
        Whether x reaches f through u alone, or through both u and v.
    x : float
        The input.
    """

    height = 260
    narrow_height = 400
    paths = Choice("Graph", ("one path", "two paths"))
    x = Slider("x", -2.0, 2.0, 1.0, 0.1)

    def draw(self, page: Panel) -> None:
        x, h = self.x, 0.001
        u, v = 3 * x + 1, x**2
        # Each path: the middle variable, its formula and value, its derivative, and f's derivative by it.
        if self.paths == "one path":
            formula, f, perturbed_f = "u²", u**2, (u + 3 * h) ** 2
            paths = [("u", "3x + 1", u, ("du/dx = 3", 3.0), (f"df/du = 2u = {number(2 * u)}", 2 * u))]
        else:
            formula, f, perturbed_f = "uv", u * v, (u + 3 * h) * (x + h) ** 2
            paths = [
                ("u", "3x + 1", u, ("du/dx = 3", 3.0), (f"∂f/∂u = v = {number(v)}", v)),
                ("v", "x²", v, (f"dv/dx = 2x = {number(2 * x)}", 2 * x), (f"∂f/∂v = u = {number(u)}", u)),
            ]
        graph, text = page.columns(5, 4, gap=36, narrow=(25, 14))
        middle = graph.height / 2 + (40 if len(paths) == 1 else 0)
        start, end = np.array([44, middle]), np.array([graph.width - 56, middle])
        text = text.inset(top=0 if page.is_narrow else 55).heading("Multiply along a path, and add the paths")
        total = 0.0
        for (name, definition, value, first, second), side, colour in zip(paths, (-1, 1), (BLUE, GREEN)):
            node = np.array([graph.width / 2, middle + 72 * side])
            for tail, tip, (label, _), align, shift in (
                (start, node, first, "right", -32),
                (node, end, second, "left", 32),
            ):
                margin = (tip - tail) / np.linalg.norm(tip - tail) * (NODE_DIAMETER_PX / 2 + 3)
                graph.arrow(tail + margin, tip - margin, colour)
                graph.text(node, label, colour, align=align, offset=(shift, 6 * side))
            _draw_node(graph, node, name, f"{name} = {definition} = {number(value)}", 36 * side)
            product = first[1] * second[1]
            total += product
            line = f"through {name}:  {number(first[1])} × {number(second[1])} = {number(product)}"
            text = text.paragraph(line, colour)
        _draw_node(graph, start, "x", f"x = {number(x, 1)}", 0, "right")
        _draw_node(graph, end, "f", f"f = {formula} = {number(f)}", 0, "left")
        text = text.paragraph(f"df/dx = {number(total)}", CHOSEN, bold=True)
        text.paragraph(f"finite difference, h = {h}:  {number((perturbed_f - f) / h, 3)}", GREY)


def _draw_node(panel: Panel, centre: Array, name: str, caption: str, rise: float, side: str = "") -> None:
    """Draw a variable, with its caption `rise` pixels below it or else on the given `side`."""
    panel.points(centre, WHITE, NODE_DIAMETER_PX, edge=INK, width=2)
    panel.text(centre, name, size=style.LARGE, align="centre", bold=True)
    align, shift = {"": ("centre", 0), "right": ("left", 38), "left": ("right", -38)}[side]
    panel.text(centre, caption, align=align, offset=(shift, rise))


class Logarithm(Explorer):
    """The natural logarithm, with two numbers and their product marked on it. The height at the product is the
    sum of the other two heights.

    Parameters
    ----------
    factors : (float, float)
        The numbers a and b, each from 0.3 to 3.
    """

    height = 340
    narrow_height = 440
    factors = State((2.0, 3.0))

    def draw(self, page: Panel) -> None:
        a, b = self.factors
        left, right = page.columns(5, 3, gap=24, narrow=(32, 11))
        axes = left.axes((-0.2, 9.5), (-2.7, 2.7), "x", "ln x", "The natural logarithm: drag a and b")
        xs = np.geomspace(0.05, 9.5, 80)
        axes.curve(axes.xlim, 0, GREY, 1)
        axes.curve(xs, np.log(xs), INK)
        axes.line([(a, 0), (a, np.log(a))], BLUE, 5)
        axes.line([(b, 0), (b, np.log(b))], ORANGE, 5)
        axes.arrow((a * b - 0.06, 0), (a * b - 0.06, np.log(a)), BLUE, 3)
        axes.arrow((a * b + 0.06, np.log(a)), (a * b + 0.06, np.log(a * b)), ORANGE, 3)
        axes.points((a * b, np.log(a * b)), CHOSEN, 11, "D")
        for index, (factor, colour) in enumerate(zip(self.factors, (BLUE, ORANGE))):
            axes.handle((factor, np.log(factor)), move=partial(self._move_factor, index), ring=colour)
        rows = [
            [name, number(value), number(np.log(value), 3)]
            for name, value in (("a", a), ("b", b), ("ab", a * b))
        ]
        right = right.inset(top=0 if page.is_narrow else 90)
        readouts.table(right, [["", "x: multiply", "ln x: add"], *rows], (BLUE, ORANGE, CHOSEN))

    def _move_factor(self, index: int, position: Array) -> None:
        factors = list(self.factors)
        factors[index] = _snap_coordinate(position[0], 0.3, 3)
        self.set(factors=factors)
