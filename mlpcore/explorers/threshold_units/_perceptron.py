"""The perceptron rule, one update per step."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ... import thresholds
from ..._validation import Array, check_array
from ...exercises.threshold_units import check
from ...live import Choice, Given, Player, State, button
from ...plots import Panel, crisp, plane, readouts
from ...plots.style import CHOSEN, GREEN, GREY, INK, RED, number
from ._drawing import ACTIVATION_CAPTION, draw_half_planes

MAX_POINT_COUNT = 40
MIN_CHART_SPAN = 20  # updates on the horizontal axis of the error chart
MAX_CHART_SPAN = 640

# Each example is (x₁, x₂, t).
WIDE_MARGIN_POINTS = (
    (1.6, 2.0, 1), (-1.0, 1.2, 0), (2.6, 0.2, 1), (0.8, -0.4, 0), (0.4, 2.4, 1), (-2.2, -0.6, 0),
    (2.8, 1.6, 1), (1.8, -1.6, 0), (1.6, 1.0, 1), (-0.4, -1.8, 0), (-2.0, 2.2, 0), (0.0, 0.6, 0),
)  # fmt: skip
DATA_SETS = {
    "wide gap": WIDE_MARGIN_POINTS,
    "narrow gap": (*WIDE_MARGIN_POINTS, (1.27, 0.91, 0), (2.37, -0.23, 0), (0.61, 1.83, 1)),
    "overlapping": (*WIDE_MARGIN_POINTS, (2.0, 1.4, 0)),
}


class Perceptron(Player):
    """The perceptron rule moving a line among points of two classes, with its latest update written out.

    Parameters
    ----------
    data : {"wide gap", "narrow gap", "overlapping"}
        Training set.
    adds : {"t = 1", "t = 0"}
        Target of the example that a click adds.
    edited : tuple of (str, array-like of shape (example_count, 3))
        An option of `data`, and the rows (x₁, x₂, t) that replace its examples.
    other_edits : tuple
        Earlier values of `edited`, at most one for each other option of `data`.
    update : callable, optional
        A solution to the exercise `perceptron_update(w, x, t)`, used as the learning rule.
    """

    height = 450
    narrow_height = 790
    steps = 3

    data = Choice("Points", DATA_SETS)
    adds = Choice("A click adds", ("t = 1", "t = 0"), restart=False)
    edited = State(("", ()))
    other_edits = State(())
    update = Given()

    @button("Restore points")
    def restore(self) -> None:
        """Discard the edits to the selected training set."""
        self._store_edit(("", ()))

    @property
    def points(self) -> tuple[tuple[float, ...], ...]:
        """The current examples, each as (x₁, x₂, t)."""
        return dict([*self.other_edits, self.edited]).get(self.data, DATA_SETS[self.data])

    @property
    def speed(self) -> float:  # type: ignore[override]
        """Steps per second: low at first so that each update is visible, then higher for long runs."""
        return min(2 + 0.1 * self.steps**2, 50)

    def _store_edit(self, edit: tuple[str, Sequence[tuple[float, ...]]]) -> None:
        """Replace the edit of the selected training set, and keep those of the others."""
        other_edits = [item for item in (*self.other_edits, self.edited) if item[0] not in ("", self.data)]
        self.set(edited=edit, other_edits=other_edits)

    def _move_point(self, index: int, position: Array) -> None:
        points = list(self.points)
        points[index] = (*position.round(2), points[index][2])
        self._store_edit((self.data, points))

    def _add_point(self, position: Array) -> None:
        if len(self.points) < MAX_POINT_COUNT:
            point = (*position.round(2), int(self.adds == "t = 1"))
            self._store_edit((self.data, (*self.points, point)))

    def _remove_point(self, index: int, _position: Array) -> None:
        if len(self.points) > 1:
            self._store_edit((self.data, self.points[:index] + self.points[index + 1 :]))

    def compute(self) -> Iterator[None]:
        student_rule, self.rule_description = check["perceptron_update"].stand_in(
            self.update, thresholds.update
        )

        def apply_student_rule(*arguments: object) -> Array:
            return check_array(student_rule(*arguments), "the new weights")

        rule = thresholds.update if self.update is None else apply_student_rule
        points = np.array(self.points)
        self.X = points[:, :2]
        self.t = points[:, 2].astype(int)
        self.radius, self.margin = thresholds.radius_and_margin(self.X, self.t)
        self.w = self.previous_w = np.zeros(3)
        self.error_counts: list[int] = []
        self._record_errors()
        yield
        for example_index, w in thresholds.perceptron(self.X, self.t, rule):
            self.example_index = example_index
            self.previous_w = self.w
            self.w = w
            self._record_errors()
            yield

    def _record_errors(self) -> None:
        # One dot product per example, as in the rule: a matrix product may round z ≈ 0 to the other sign.
        y = np.array([self.w @ x >= 0 for x in thresholds.extend(self.X)])
        self.misclassified = y != self.t
        self.error_counts.append(int(self.misclassified.sum()))

    def draw(self, page: Panel) -> None:
        rule = "at each mistake, w̃ ← w̃ + (t − y)x̃" if self.update is None else self.rule_description
        left, right = readouts.footer(page, ACTIVATION_CAPTION, rule).columns(9, 8, narrow=(10, 9))
        left = left.key([*crisp.KEY, *plane.TARGET_KEY, ("before", GREY, "--")])
        hint = f"click to add one with {self.adds}" if len(self.t) < MAX_POINT_COUNT else "no room for more"
        left = readouts.footer(left, "Drag a point, or click to remove it", hint)

        axes = left.axes((-3.6, 3.6), (-3, 3), "x₁", "x₂", equal=True)
        draw_half_planes(axes, self.w)
        plane.unit_lines(axes, self.previous_w, GREY, 1.5, dashed=True)
        if self.steps:
            axes.points(self.X[self.example_index], None, 28, edge=CHOSEN, width=3)
        plane.targets(axes, self.X, self.t, self.misclassified)
        axes.area(click=self._add_point)
        for n, x in enumerate(self.X):
            axes.handle(x, partial(self._move_point, n), partial(self._remove_point, n), radius=11, ring=None)

        self._draw_update(right)
        self._draw_progress(right.inset(top=152 if page.is_narrow else 160))

    def _draw_update(self, panel: Panel) -> None:
        if self.steps:
            x = thresholds.extend(self.X)[self.example_index]
            t = self.t[self.example_index]
            panel = panel.heading(f"Update {self.steps}, at the purple circle: y = {1 - t}, t = {t}")
            change = self.w - self.previous_w
            if np.allclose(change, x):
                change_label = "+ x̃"
            elif np.allclose(change, -x):
                change_label = "− x̃"
            else:
                change_label = "change"
            vectors = {"old w̃": self.previous_w, change_label: change, "new w̃": self.w}
            colours = [GREY, CHOSEN, INK]
            note = f"That point's z went from {number(self.previous_w @ x)} to {number(self.w @ x)}."
        else:
            panel = panel.heading("No updates yet: press Step")
            vectors = {"w̃": self.w}
            colours = [INK]
            note = "Every z is 0, so every y is 1. There is no line."
        rows = [[label, *map(number, vector)] for label, vector in vectors.items()]
        readouts.table(panel, [["", "w₀", "w₁", "w₂"], *rows], colours, 23)
        panel.text((0, 113), note, CHOSEN if self.steps else INK)

    def _draw_progress(self, panel: Panel) -> None:
        error_count = self.error_counts[-1]
        if error_count:
            panel.paragraph(f"{error_count} of {len(self.t)} misclassified", RED, bold=True)
        else:
            panel.paragraph("No mistakes, so the rule has converged", GREEN, bold=True)
        self._draw_error_chart(panel.inset(top=22, right=14, bottom=56))

        caption = panel.inset(top=panel.height - 46)
        if self.margin:
            update_bound = (self.radius / self.margin) ** 2
            caption = caption.paragraph(f"Separable, with R = {self.radius:.2f} and γ = {self.margin:.3g}:")
            caption.text((0, 8), f"at most (R/γ)² = {number(update_bound, 1)} updates.")
        else:
            caption.paragraph("No line separates these points,\nso the rule will never stop.")

    def _draw_error_chart(self, panel: Panel) -> None:
        # The span doubles up to MAX_CHART_SPAN. After that, the chart shows consecutive windows of that span.
        span = MIN_CHART_SPAN
        while span < min(self.steps, MAX_CHART_SPAN):
            span *= 2
        first_step = max(self.steps - 1, 0) // MAX_CHART_SPAN * MAX_CHART_SPAN
        y_max = max(len(self.t), 2)
        xlim = (first_step, first_step + span)
        chart = panel.axes(
            xlim, (-0.05 * y_max, y_max), "updates", "errors", yticks={0: "0", y_max: str(y_max)}
        )
        line_width = 2 if span < 100 else 1
        chart.curve(np.arange(first_step, self.steps + 1), self.error_counts[first_step:], RED, line_width)
        chart.points((self.steps, self.error_counts[-1]), RED, 9)
