"""Back-propagation through any small network, one quantity at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._network import Network
from ..._training import train
from ..._validation import Array, check_array
from ...live import Explorer, Slider, State, Steps, Toggle, button
from ...live._control import Control
from ...optimizers import Descent
from ...plots import Panel, diagram, readouts
from ...plots._text_layout import wrap_text
from ...plots.style import CHOSEN, FAINT, GREY, INK, LARGE, NORMAL, SMALL
from ._equations import create_equations
from ._step_diagram import draw_diagram, fits_diagram
from ._step_state import LEGEND, RESULT_HIGHLIGHT, UPDATED_COLOUR, StepState
from ._step_tables import draw_tables
from ._worked_example import T, X, collect_values, create_network, format_symbol, format_value

MAX_LAYER_COUNT = 3
MAX_LAYER_SIZE = 4
MAX_UNIT_COUNT = 9
# An upper bound: each unit has four steps, each of its weights has two, and the loss has two.
MAX_STEP_COUNT = MAX_UNIT_COUNT * (4 + 2 * (MAX_LAYER_SIZE + 1)) + 2
LOSS_LABELS = {"squared": "squared error", "cross_entropy": "cross-entropy"}


class _NetworkControl(Control):
    """A Network that is small enough to display, or None. It has no widget."""

    def validate(self, value: Any) -> Any:
        if value is None:
            return None
        if not isinstance(value, Network):
            raise ValueError(f"{self.name} must be a Network, not a {type(value).__name__}.")
        sizes = value.sizes
        if len(sizes) - 1 > MAX_LAYER_COUNT or max(sizes) > MAX_LAYER_SIZE or sum(sizes[1:]) > MAX_UNIT_COUNT:
            raise ValueError(
                f"{self.name} has sizes {sizes}, but Stepper shows at most {MAX_LAYER_SIZE} inputs, "
                f"{MAX_LAYER_COUNT} layers, {MAX_LAYER_SIZE} units in a layer and {MAX_UNIT_COUNT} units in all. "
                "Use network.trace(X, T, loss) for a larger network."
            )
        return value


class _PositionSlider(Slider):
    """A slider whose widget ends at the last step for the current network."""

    def refresh_widget(self, widget: Any, explorer: Any) -> None:
        widget.max = len(explorer._equations)
        super().refresh_widget(widget, explorer)


def _check_example(values: Any, name: str, size: int, noun: str) -> Array:
    """Return `values` as a matrix of shape (1, size)."""
    row = check_array(values, name).reshape(1, -1)
    if row.size != size:
        raise ValueError(
            f"{name} must have one value for each {noun} of the network: {size}, not {row.size}."
        )
    return row


class Stepper(Explorer):
    """Back-propagation through a small network, one quantity at a time. The figure holds every number
    found so far, and beneath it the present step is written out in symbols and then in figures.

    Parameters
    ----------
    position : int
        The current step, from 0 (nothing computed) to the loss after the update, which is step 42 for the
        default network. A larger value shows the last step.
    covered : bool
        Whether to hide the result of the current step.
    rate : float
        The learning rate η.
    earlier : int
        The number of updates made before the displayed one.
    network : Network, optional
        A network with any activations and at most 4 inputs, 3 layers, 4 units in a layer and 9 units in all.
        It is not modified. The default is lesson 8's 2-2-2 network of sigmoids.
    x : array_like of shape (input_count,)
        The input.
    t : array_like of shape (output_count,)
        The target. For softmax with cross-entropy, it must sum to 1.
    loss : {"squared", "cross_entropy"}
        The loss. Cross-entropy needs sigmoid or softmax outputs.
    """

    height = 470
    narrow_height = 740
    position = _PositionSlider("Step", 0, MAX_STEP_COUNT, 0, restart=False)

    @button("Previous")
    def previous(self) -> None:
        """Go to the previous step, if there is one."""
        self.position = max(min(self.position, len(self._equations)) - 1, 0)

    @button("Next")
    def next(self) -> None:
        """Go to the next step, if there is one."""
        self.position = min(self.position + 1, len(self._equations))

    covered = Toggle("Cover the answer", False, restart=False)
    rate = Steps("Learning rate η", (0.1, 0.5, 1, 2, 5, 10), 0.5)
    earlier = Steps("Updates already made", (0, 1, 2, 3, 10, 30, 100), 0)
    network = _NetworkControl("", None)
    x = State(X[0].tolist())
    t = State(T[0].tolist())
    loss = State("squared")

    def compute(self) -> Iterator[None]:
        net = (self.network or create_network()).copy()
        X = _check_example(self.x, "x", net.sizes[0], "input")
        T = _check_example(self.t, "t", net.sizes[-1], "output")
        steps = train(net, X, T, self.loss, Descent(self.rate), epochs=self.earlier)
        if (net.output, self.loss) == ("softmax", "cross_entropy") and abs(T.sum() - 1) > 1e-9:
            raise ValueError(f"t must sum to 1 for softmax with cross-entropy, not to {T.sum():.10g}.")
        self.net = net
        self._equations_by_phase = create_equations(net, self.loss)
        self._equations = [equation for phase in self._equations_by_phase.values() for equation in phase]
        self._step_by_quantity = {equation.result: i for i, equation in enumerate(self._equations, start=1)}
        for step in steps:
            self._last_training_step = step
            if step.updates % 10 == 5:
                self._compute_values(X, T)
                yield
        self._compute_values(X, T)

    def _compute_values(self, X: Array, T: Array) -> None:
        """Compute every quantity before and after the next update of `self.net`."""
        self.values = collect_values(self.net, X, T, self.loss) | {("η",): self.rate}
        updated_net = self.net.copy()
        gradients = self.net.gradient(X, T, self.loss)
        updated_net.weights = [W - self.rate * G for W, G in zip(self.net.weights, gradients)]
        for (kind, *indices), value in collect_values(updated_net, X, T, self.loss).items():
            self.values[f"new {kind}", *indices] = value

    def draw(self, page: Panel) -> None:
        last_step = self._last_training_step
        page = readouts.footer(
            page,
            readouts.describe_network(self.net),
            LOSS_LABELS[self.loss],
            f"η = {self.rate:g}",
            f"update {last_step.updates + 1}"
            + (", which diverges" if last_step.stopped == "diverged" else ""),
        )
        position = min(self.position, len(self._equations))
        state = StepState(
            self.net,
            self.values,
            self._step_by_quantity,
            position,
            self._equations[position - 1] if position else None,
            self.covered,
            lambda step: self.set(position=step),
        )
        top_height, legend_height = (400, 40) if page.is_narrow else (280, 22)
        top = page.inset(bottom=page.height - top_height)
        if fits_diagram(self.net) and not page.is_narrow:
            draw_diagram(top, state)
            page.inset(top=top_height).key([*LEGEND, *diagram.KEY])
        else:
            draw_tables(top, state)
            page.inset(top=top_height).key(LEGEND)
        bottom = page.inset(top=top_height + legend_height)
        self._draw_progress_bar(bottom.inset(bottom=bottom.height - 22), position)
        _draw_equation(bottom.inset(top=26), state)

    def _draw_progress_bar(self, panel: Panel, position: int) -> None:
        # A short phase is widened to fit its label.
        min_length = len(self._equations) * 85 / panel.width
        relative_widths = [max(len(phase), min_length) for phase in self._equations_by_phase.values()]
        sections = panel.columns(*relative_widths, gap=4)
        for section, (phase, equations) in zip(sections, self._equations_by_phase.items()):
            progress = np.clip(position / len(equations), 0, 1)
            section.fill(RESULT_HIGHLIGHT if progress == 1 else FAINT)
            if 0 < progress < 1:
                section.rectangle((0, 0), (progress * section.width, section.height), RESULT_HIGHLIGHT)
            section.text((7, 11), phase, size=SMALL, bold=0 < position <= len(equations))
            position -= len(equations)


def _draw_equation(panel: Panel, state: StepState) -> None:
    """Draw the current equation in symbols and in figures, at the largest font size that fits."""
    equation = state.equation
    if equation is None:
        panel = panel.paragraph("Step 0. Only the inputs, the weights and the targets are known.", GREY)
        action = "work out each ? yourself" if state.is_covered else "follow each calculation"
        panel.paragraph(f"Press Next and {action}, or click a unit or a weight.", CHOSEN, LARGE)
        return
    panel = panel.paragraph(f"Step {state.position}. {equation.explanation}", GREY)
    symbol = format_symbol(equation.result)
    if panel.is_narrow:
        panel = panel.paragraph(symbol, CHOSEN, bold=True)
    else:
        panel.text((124, 13), symbol, CHOSEN, LARGE, "right", bold=True)
        panel = panel.inset(left=130)
    sides = f"= {equation.format_with_symbols()}\n= {equation.format_with_values(state.values)}"
    for size in (LARGE, NORMAL, SMALL):
        lines = wrap_text(sides, size, panel.width)
        if 1.25 * size * (len(lines) + 1) <= panel.height:
            break
    line_height = min(1.5 * size, panel.height / (len(lines) + 1))
    for index, line in enumerate(lines):
        panel.text((0, (index + 0.5) * line_height), line, INK, size)

    value = state.values[equation.result]
    y = (len(lines) + 0.5) * line_height
    result_text = "= ?" if state.is_covered else f"= {format_value(value)}"
    result_width = panel.text((0, y), result_text, CHOSEN, size, bold=True)
    if state.is_last and not state.is_covered:
        panel.text((result_width + 20, y), f"E was {format_value(state.values['E',])}.", UPDATED_COLOUR, size)
