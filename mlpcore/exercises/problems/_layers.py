"""The parts that the network problems share: each step of the forward and backward passes, for one layer."""

import numpy as np

from ..._losses import LOSSES
from ..._network import Network
from ..._validation import Array
from ...activations import ACTIVATIONS
from ._parts import PartBuilder, Rule, Values
from ._tex import (
    format_array,
    format_display,
    format_dot_product,
    format_equation,
    format_factor,
    format_number,
    format_sum,
)

ACTIVATION_FORMULAS = {
    "sigmoid": "1 / (1 + e^{{-{0}}})",
    "tanh": r"\tanh {0}",
    "relu": r"\max(0, {0})",
    "softmax": "e^{{{0}}} / S",
}
DERIVATIVE_FORMULAS = {"sigmoid": r"{0} \times (1 - {0})", "tanh": "(1 - {0}^2)"}
DERIVATIVE_RULES = {
    "sigmoid": r"$\varphi' = y(1 - y)$",
    "tanh": r"$\varphi' = 1 - y^2$",
    "relu": r"$\varphi'$ is 1 where $z > 0$ and 0 elsewhere",
}


class NetworkPartBuilder(PartBuilder):
    """Builds the parts for one example. Layers count from 1, and their parts are named "z1", "y1", …."""

    def __init__(self, network: Network, x: Array, t: Array, loss: str) -> None:
        super().__init__()
        self.network, self.x, self.t, self.loss = network, x, t, loss
        self.depth = len(network.weights)

    def format_symbol(self, symbol: str, l: int, index: int | str = "") -> str:
        """Add the unit's index, and the layer's if the network has more than one layer."""
        return symbol + (f"_{{{index}}}" if index else "") + (f"^{{({l})}}" if self.depth > 1 else "")

    def _name_layer(self, l: int) -> str:
        return "output layer" if l == self.depth else "hidden layer"

    def _get_inputs(self, values: Values, l: int) -> Array:
        """Return the inputs of layer `l`, with a leading 1."""
        return np.append(1, self.x if l == 1 else values[f"y{l - 1}"])

    def _get_outputs(self, values: Values) -> Array:
        return values[f"{'z' if self.network.output == 'linear' else 'y'}{self.depth}"]

    def _evaluate_loss(self, values: Values) -> tuple[float, Array]:
        """Return E and δ as functions of the outputs alone, as a student computes them."""
        y, output = self._get_outputs(values)[None], self.network.output
        logits = y  # Squared error does not use them.
        if self.loss == "cross_entropy":
            logits = np.log(y if output == "softmax" else y / (1 - y))
        loss, delta = LOSSES[self.loss][output](logits, y, self.t[None])
        return loss, delta[0]

    def _format_derivative(self, activation: str, y: float) -> str:
        if activation == "relu":
            return str(int(y > 0))
        return DERIVATIVE_FORMULAS[activation].format(format_factor(y))

    def add_forward_pass(self) -> None:
        """Add the weighted sums and the activations of every layer."""
        for l in range(1, self.depth + 1):
            self._add_weighted_sums(l)
            activation = self.network.output if l == self.depth else self.network.hidden
            if activation != "linear":
                self._add_activations(l, activation)

    def _add_weighted_sums(self, l: int) -> None:
        W, inputs = self.network.weights[l - 1], self._get_inputs(self.values, l)
        mistakes: dict[str, Rule] = {
            "The bias, in column 0, is left out.": lambda v: W[:, 1:] @ self._get_inputs(v, l)[1:],
            "The last column is used as the bias. The bias is in column 0.": lambda v: (
                W @ np.roll(self._get_inputs(v, l), -1)
            ),
        }
        if l > 1:
            message = "It uses the hidden layer's weighted sums. This layer's inputs are its activations."
            mistakes[message] = lambda v: W @ np.append(1, v[f"z{l - 1}"])
        self.add_part(
            f"z{l}",
            f"Find the weighted sum ${self.format_symbol('z', l, 'j')}$ of each unit in the "
            f"{self._name_layer(l)}.",
            1,
            lambda v: W @ self._get_inputs(v, l),
            lambda z: [
                "Add each unit's bias to the sum of its weights times its inputs.",
                *(
                    format_equation(
                        self.format_symbol("z", l, j + 1),
                        f"{format_number(w[0])} + {format_dot_product(w[1:], inputs[1:])}",
                        z[j],
                    )
                    for j, w in enumerate(W)
                ),
            ],
            mistakes,
        )

    def _add_activations(self, l: int, activation: str) -> None:
        phi, name = ACTIVATIONS[activation].function, f"z{l}"
        z, formula = self.values[name], ACTIVATION_FORMULAS[activation]
        introduction = f"Apply $y = {formula.format('z')}$."
        mistakes: dict[str, Rule] = {}
        if activation == "sigmoid":
            mistakes["The sign in the exponent is lost: σ(z) = 1 / (1 + exp(−z))."] = lambda v: phi(-v[name])
        elif activation == "tanh":
            mistakes["That is tan. The activation is the hyperbolic tangent."] = lambda v: np.tan(v[name])
        elif activation == "relu":
            mistakes["ReLU replaces a negative weighted sum with 0."] = lambda v: v[name]
        else:
            total = format_equation("S", format_sum(np.exp(z)), np.exp(z).sum())
            introduction = f"Divide each exponential by the sum of the exponentials, {total}."
            mistakes["Those are separate sigmoids. Softmax divides by the sum of the exponentials."] = (
                lambda v: ACTIVATIONS["sigmoid"].function(v[name])
            )
        self.add_part(
            f"y{l}",
            f"Find the activation ${self.format_symbol('y', l, 'j')}$ of each unit in the {self._name_layer(l)}.",
            1,
            lambda v: phi(v[name]),
            lambda y: [
                introduction,
                *(
                    format_equation(
                        self.format_symbol("y", l, j + 1), formula.format(format_factor(z[j])), y[j]
                    )
                    for j in range(len(y))
                ),
            ],
            mistakes,
        )

    def add_loss(self) -> None:
        """Add the loss E."""
        y, t = self._get_outputs(self.values), self.t
        if self.loss == "squared":
            terms = " + ".join(f"({format_number(a)} - {format_factor(b)})^2" for a, b in zip(y, t))
            explanation, expression = "Halve the sum of the squared residuals.", rf"\frac{{1}}{{2}} [{terms}]"
            message, factor = "The factor ½ is left out.", 2.0
        else:
            explanation = "Only the term of the true class is not zero."
            probability = format_number(y[t.argmax()]) if t.any() else f"(1 - {format_number(y[0])})"
            expression = rf"-\ln {probability}"
            message, factor = "That logarithm has base 10. Use the natural logarithm, ln.", 1 / np.log(10)
        self.add_part(
            "loss",
            "Find the loss $E$.",
            1,
            lambda v: self._evaluate_loss(v)[0],
            lambda E: [explanation, format_equation("E", expression, E[0])],
            {message: lambda v: factor * self._evaluate_loss(v)[0]},
        )

    def add_output_delta(self) -> None:
        """Add δ = ∂E/∂z for the output layer."""
        l, y, t, output = self.depth, self._get_outputs(self.values), self.t, self.network.output
        expressions = [f"{format_number(a)} - {format_factor(b)}" for a, b in zip(y, t)]
        mistakes: dict[str, Rule] = {
            "The sign is flipped. δ is ∂E/∂z, so it has y − t and not t − y.": lambda v: (
                -self._evaluate_loss(v)[1]
            )
        }
        if output == "linear":
            explanation = r"The output is linear, so $y = z$ and $\delta = y - t$."
        elif self.loss == "squared":
            explanation = (
                rf"With squared error, $\delta = (y - t)\,\varphi'$, where {DERIVATIVE_RULES[output]}."
            )
            expressions = [
                rf"({residual}) \times {self._format_derivative(output, value)}"
                for residual, value in zip(expressions, y)
            ]
            mistakes["The factor φ′ is left out. It cancels only with cross-entropy."] = lambda v: (
                self._get_outputs(v) - t
            )
        else:
            explanation = rf"With {output} outputs and cross-entropy, the chain rule leaves $\delta = y - t$."
            mistakes["It has a factor y(1 − y), which cancels with cross-entropy."] = lambda v: ACTIVATIONS[
                "sigmoid"
            ].chain(self._get_outputs(v), self._get_outputs(v) - t)
        self.add_part(
            f"delta{l}",
            self._format_delta_task(l),
            2,
            lambda v: self._evaluate_loss(v)[1],
            lambda delta: [explanation, *self._format_deltas(l, expressions, delta)],
            mistakes,
        )

    def add_hidden_delta(self, l: int) -> None:
        """Add δ for the hidden layer `l`, by the back-propagation recursion."""
        W, hidden = self.network.weights[l], self.network.hidden
        chain, y, next_delta = ACTIVATIONS[hidden].chain, f"y{l}", f"delta{l + 1}"
        expressions = [
            rf"{self._format_derivative(hidden, value)} \times "
            f"[{format_dot_product(column, self.values[next_delta])}]"
            for value, column in zip(self.values[y], W[:, 1:].T)
        ]
        mistakes: dict[str, Rule] = {
            "The hidden unit's derivative φ′ is left out.": lambda v: v[next_delta] @ W[:, 1:],
            "It uses the bias column. Hidden unit j sends its output through column j.": lambda v: chain(
                v[y], v[next_delta] @ W[:, :-1]
            ),
        }
        if len(W) == len(self.values[y]):
            message = "It sums along a row of the next layer's weights. Going back, sum down a column."
            mistakes[message] = lambda v: chain(v[y], W[:, 1:] @ v[next_delta])
        explanation = (
            rf"Use $\delta_j^{{({l})}} = \varphi' \sum_k w_{{kj}}^{{({l + 1})}} \delta_k^{{({l + 1})}}$, "
            f"where {DERIVATIVE_RULES[hidden]}."
        )
        self.add_part(
            f"delta{l}",
            self._format_delta_task(l),
            3,
            lambda v: chain(v[y], v[next_delta] @ W[:, 1:]),
            lambda delta: [explanation, *self._format_deltas(l, expressions, delta)],
            mistakes,
        )

    def _format_delta_task(self, l: int) -> str:
        delta, z = self.format_symbol(r"\delta", l, "j"), self.format_symbol("z", l, "j")
        return rf"Find ${delta} = \partial E / \partial {z}$ for each unit in the {self._name_layer(l)}."

    def _format_deltas(self, l: int, expressions: list[str], delta: Array) -> list[str]:
        return [
            format_equation(self.format_symbol(r"\delta", l, j + 1), expression, delta[j])
            for j, expression in enumerate(expressions)
        ]

    def add_gradient(self, l: int) -> None:
        """Add ∂E/∂W̃ for layer `l`."""
        delta = f"delta{l}"
        symbol = rf"\partial E / \partial {self.format_symbol(r'\tilde W', l)}"
        column, row = self.values[delta][:, None], self._get_inputs(self.values, l)[None]
        mistakes: dict[str, Rule] = {
            "A bias has an input of 1, so its gradient is δ and not 0.": lambda v: np.outer(
                v[delta], np.append(0, self._get_inputs(v, l)[1:])
            ),
            "The biases' gradients belong in column 0, not in the last column.": lambda v: np.outer(
                v[delta], np.roll(self._get_inputs(v, l), -1)
            ),
        }
        self.add_part(
            f"gradient{l}",
            f"Find the gradient ${symbol}$, laid out like the weights.",
            2,
            lambda v: np.outer(v[delta], self._get_inputs(v, l)),
            lambda gradient: [
                r"Multiply each unit's $\delta$ by each of its inputs. The bias has an input of 1.",
                format_display(
                    f"{symbol} = {format_array(column)} {format_array(row)} = {format_array(gradient)}"
                ),
            ],
            mistakes,
        )

    def add_update(self, l: int, rate: float) -> None:
        """Add the weights of layer `l` after one step of gradient descent."""
        W, gradient, symbol = self.network.weights[l - 1], f"gradient{l}", self.format_symbol(r"\tilde W", l)
        step = f"{format_array(W)} - {format_number(rate)} {format_array(self.values[gradient])}"
        self.add_part(
            f"weights{l}",
            rf"Find ${symbol}$ after one step of gradient descent with learning rate $\eta = {rate:g}$.",
            1,
            lambda v: W - rate * v[gradient],
            lambda updated: [
                r"Subtract $\eta$ times the gradient.",
                format_display(f"{step} = {format_array(updated)}"),
            ],
            {
                "The step goes uphill. Subtract η times the gradient.": lambda v: W + rate * v[gradient],
                "The learning rate η is left out.": lambda v: W - v[gradient],
                "That is the change in the weights. Add it to the old weights.": lambda v: (
                    -rate * v[gradient]
                ),
            },
        )
