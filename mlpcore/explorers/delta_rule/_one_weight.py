"""The chain rule for one weight of a one-layer network."""

from typing import ClassVar

from ..._network import Network
from ...live import Explorer, Slider, State
from ...plots import Panel, diagram, readouts
from ...plots.style import CHOSEN, GREY, INK, LARGE, NORMAL, number, subscript

# Position of each weight's label, as a fraction of the length of its connection. Indexed like W̃.
LABEL_FRACTIONS = ((0.5, 0.66, 0.72), (0.18, 0.72, 0.45))


class OneWeight(Explorer):
    """A one-layer network and one example. For the chosen weight: its input, its unit's δ, and their product.

    Parameters
    ----------
    x1, x2 : float
        Inputs.
    t1, t2 : float
        Targets.
    weight : tuple of (int, int)
        Row and column of the selected weight in W̃. Column 0 holds the biases.
    """

    height = 380
    narrow_height = 600
    output: ClassVar[str] = "linear"  # or "sigmoid"
    loss: ClassVar[str] = "squared"  # or "cross_entropy", with a sigmoid output
    weights = ((0.2, 0.5, -0.4), (-0.3, 0.8, 0.6))

    x1 = Slider("x₁", -3.0, 3.0, 2.0, 0.1)
    x2 = Slider("x₂", -3.0, 3.0, -1.0, 0.1)
    t1 = Slider("t₁", 0.0, 1.0, 0.0, 0.1)
    t2 = Slider("t₂", 0.0, 1.0, 1.0, 0.1)
    weight = State((0, 1), restart=False)

    def compute(self) -> None:
        self.net = Network([self.weights], output=self.output)
        self.trace = self.net.trace([[self.x1, self.x2]], [[self.t1, self.t2]], self.loss)

    def _compute_factors(self) -> list[tuple[str, float]]:
        """Return ∂E/∂y, ∂y/∂z and ∂z/∂w for the selected weight, each as (formula, value)."""
        k, i = self.weight
        y = self.trace.y[1][0, k]
        t = (self.t1, self.t2)[k]
        x = (1, self.x1, self.x2)[i]
        y_name = f"y{subscript(k + 1)}"
        residual = f"{y_name} − t{subscript(k + 1)}"
        dy_dz = (f"σ′ = {y_name}(1 − {y_name})", y * (1 - y)) if self.output == "sigmoid" else ("1", 1.0)
        dE_dy = (residual, y - t) if self.loss == "squared" else (f"({residual}) / σ′", (y - t) / dy_dz[1])
        return [dE_dy, dy_dz, (f"x{subscript(i)}", x)]

    def draw(self, page: Panel) -> None:
        loss_name = "squared error" if self.loss == "squared" else "cross-entropy"
        page = readouts.footer(
            page, readouts.describe_network(self.net), loss_name, "one example", "Δw = −η δ x"
        )
        left, right = page.columns(1, 1, gap=24, narrow=(25, 29))
        self._draw_network(left.heading("Click a weight").key(diagram.KEY))
        self._draw_chain_rule(right)

    def _draw_network(self, panel: Panel) -> None:
        k, i = self.weight
        graph = diagram.Diagram(panel.inset(78, 4, 100), self.net, radius=22)
        graph.wires(chosen=[(0, k, i)])
        graph.units([["x₁", "x₂"], ["y₁", "y₂"]], chosen=[(1, k)])
        graph.on_wires(lambda connection: self.set(weight=connection[1:]))
        input_centres, output_centres = graph.centres
        trace = self.trace
        for j, (x, t) in enumerate([(self.x1, self.t1), (self.x2, self.t2)]):
            suffix = subscript(j + 1)
            graph.panel.text(input_centres[j], f"x{suffix} = {number(x, 1)}", align="right", offset=(-27, 0))
            values = {"z": trace.z[0][0, j], "y": trace.y[1][0, j], "t": t, "δ": trace.delta[0][0, j]}
            for row, (symbol, value) in enumerate(values.items()):
                colour = CHOSEN if j == k and symbol == "δ" else INK
                label = f"{symbol}{suffix} = {number(value)}"
                graph.panel.text(output_centres[j], label, colour, offset=(30, 20 * row - 30))
            for column, w in enumerate(self.weights[j]):
                graph.label((0, j, column), number(w, 1), LABEL_FRACTIONS[j][column])

    def _draw_chain_rule(self, panel: Panel) -> None:
        k, i = self.weight
        suffix = subscript(k + 1)
        weight_name = f"w{suffix}{subscript(i)}"
        factors = self._compute_factors()
        names = (f"∂E/∂y{suffix}", f"∂y{suffix}/∂z{suffix}", f"∂z{suffix}/∂{weight_name}")
        rows = [(name, formula, number(value, 3)) for name, (formula, value) in zip(names, factors)]
        panel = panel.heading(f"From E back to {weight_name}, in three factors")
        right_edges = (90, 0.66 * panel.width, 0.96 * panel.width)
        panel = readouts.table(panel, [("factor", "formula", "value"), *rows], pitch=28, places=right_edges)

        size = NORMAL if panel.is_narrow else LARGE
        delta_text = number(self.trace.delta[0][0, k], 3)
        delta_formula = f"y{suffix} − t{suffix}"
        if self.output == "sigmoid" and self.loss == "squared":
            delta_formula = f"({delta_formula}) σ′"
        cancellation_note = ", and σ′ cancels" if self.loss == "cross_entropy" else ""
        panel = panel.paragraph(f"The first two factors make δ{cancellation_note}:", GREY)
        panel = panel.paragraph(f"δ{suffix} = {delta_formula} = {delta_text}", size=size).inset(top=8)

        input_name, x = factors[2]
        gradient = self.trace.gradient[0][k, i]
        product = f"δ{suffix}{input_name} = {delta_text} × {number(x, 1)} = {number(gradient, 3)}"
        panel = panel.paragraph("The third is the weight's input:", GREY)
        panel = panel.paragraph(f"∂E/∂{weight_name} = {product}", CHOSEN, size, bold=True).inset(top=8)
        if abs(gradient) < 1e-12:
            effect = "does not change"
        elif gradient > 0:
            effect = "lowers"
        else:
            effect = "raises"
        panel.paragraph(f"So gradient descent {effect} {weight_name}.")
