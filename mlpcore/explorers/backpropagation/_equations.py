"""One gradient descent update of a small network, as a sequence of equations with one result each."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._network import Network
from ...activations import ACTIVATIONS, backpropagate_softmax, softmax
from ._worked_example import RESULT_DECIMALS, Quantity, format_symbol, format_value, list_weight_indices

MAX_OPERAND_DECIMALS = 12

# For each elementwise activation: the template of φ(z), the template of ∂E/∂y × φ′, and the formula of φ′.
ACTIVATION_TEMPLATES = {
    "sigmoid": ("1 / (1 + exp(−{}))", "{0} × {1} × (1 − {1})", "y(1 − y)"),
    "tanh": ("tanh({})", "{} × (1 − {}²)", "1 − y²"),
    "relu": ("max({}, 0)", "{} × sign({})", "1 if y > 0, and otherwise 0"),
    "linear": ("{}", "{} × 1", "1"),
    "step": ("H({})", "{} × 0", "0"),
}


class Equation(NamedTuple):
    """`result` equals `template` filled with `operands`. `evaluate` computes it from an array of their values."""

    result: Quantity
    template: str
    operands: list[Quantity]
    evaluate: Callable[[Any], Any]
    explanation: str

    def format_with_symbols(self) -> str:
        """Format the right-hand side with the operands' symbols."""
        symbols = [format_symbol(operand) for operand in self.operands]
        return self.template.replace("{}²", "({})²").format(*symbols)

    @np.errstate(all="ignore")  # An output that is rounded to 0 or 1 can make a logarithm infinite.
    def format_with_values(self, values: dict[Quantity, float]) -> str:
        """Format the right-hand side with enough decimals to reproduce the printed result exactly."""
        expected = round(values[self.result], RESULT_DECIMALS)
        # Rounding the operands can change the result's last digit, so add decimals until it does not.
        for decimals in range(RESULT_DECIMALS, MAX_OPERAND_DECIMALS + 1):
            rounded_operands = np.array([round(values[operand], decimals) for operand in self.operands])
            if abs(self.evaluate(rounded_operands) - expected) < 0.4999 * 10**-RESULT_DECIMALS:
                break
        texts = [format_value(values[operand], decimals) for operand in self.operands]
        return self.template.format(*(f"({text})" if text.startswith("−") else text for text in texts))


def create_equations(net: Network, loss: str) -> dict[str, list[Equation]]:
    """Create the equations of one update of `net`, in order, grouped by phase."""
    layers = range(1, len(net.sizes))
    forward = [equation for l in layers for equation in _generate_forward_equations(net, l)]
    backward = [equation for l in layers[::-1] for equation in _generate_backward_equations(net, l, loss)]
    explanation = "Half the squared residual" if loss == "squared" else "The cross-entropy"
    return {
        "Forward": [
            *forward,
            _create_loss_equation(net, loss, "", f"{explanation}, summed over the outputs."),
        ],
        "Back": backward,
        "Update": list(_generate_update_equations(net)),
        "Again": [_create_loss_equation(net, loss, "new ", "A second forward pass, with the new weights.")],
    }


def _list_units(net: Network, l: int) -> range:
    return range(1, net.sizes[l] + 1)


def _get_activation_name(net: Network, l: int) -> str:
    return net.output if l == len(net.weights) else net.hidden


def _repeat_term(term: str, count: int) -> str:
    return " + ".join([term] * count)


def _sum_pair_products(values: Any) -> Any:
    return values[::2] @ values[1::2]


def _generate_forward_equations(net: Network, l: int) -> Iterator[Equation]:
    name = _get_activation_name(net, l)
    for j in _list_units(net, l):
        pairs = [quantity for i in _list_units(net, l - 1) for quantity in (("w", l, j, i), ("y", l - 1, i))]
        yield Equation(
            ("z", l, j),
            "{} + " + _repeat_term("{} × {}", net.sizes[l - 1]),
            [("w", l, j, 0), *pairs],
            lambda values: values[0] + _sum_pair_products(values[1:]),
            "The bias, plus each weight times its input.",
        )
        if name != "softmax":
            yield Equation(
                ("y", l, j),
                ACTIVATION_TEMPLATES[name][0],
                [("z", l, j)],
                lambda values: ACTIVATIONS[name].function(values[0]),
                f"Apply the activation function, {name}.",
            )
    if name == "softmax":
        logits: list[Quantity] = [("z", l, k) for k in _list_units(net, l)]
        for j, logit in enumerate(logits, start=1):
            yield Equation(
                ("y", l, j),
                "exp({}) / (" + _repeat_term("exp({})", len(logits)) + ")",
                [logit, *logits],
                partial(lambda k, values: softmax(values[1:])[k], j - 1),
                "Softmax needs every logit of the layer.",
            )


def _create_loss_equation(net: Network, loss: str, prefix: str, explanation: str) -> Equation:
    l = len(net.weights)
    output_count = net.sizes[l]
    pairs: list[list[Quantity]] = [[("t", l, k), (f"{prefix}y", l, k)] for k in _list_units(net, l)]
    evaluate: Callable[[Any], Any]
    if loss == "squared":
        template = _repeat_term("½ × ({} − {})²", output_count)
        pairs = [pair[::-1] for pair in pairs]
        evaluate = _evaluate_squared_error
    elif net.output == "softmax":
        template = "−(" + _repeat_term("{} × ln({})", output_count) + ")"
        evaluate = _evaluate_cross_entropy
    else:
        term = "{{{0}}} × ln({{{1}}}) + (1 − {{{0}}}) × ln(1 − {{{1}}})"
        template = "−(" + " + ".join(term.format(2 * k, 2 * k + 1) for k in range(output_count)) + ")"
        evaluate = _evaluate_binary_cross_entropy
    operands = [quantity for pair in pairs for quantity in pair]
    return Equation((f"{prefix}E",), template, operands, evaluate, explanation)


def _evaluate_squared_error(values: Any) -> Any:
    return np.sum((values[::2] - values[1::2]) ** 2) / 2


def _evaluate_cross_entropy(values: Any) -> Any:
    return -values[::2] @ np.log(values[1::2])


def _evaluate_binary_cross_entropy(values: Any) -> Any:
    return _evaluate_cross_entropy(values) + _evaluate_cross_entropy(1 - values)


def _create_residual_equation(kind: str, l: int, j: int, explanation: str) -> Equation:
    operands: list[Quantity] = [("y", l, j), ("t", l, j)]
    return Equation((kind, l, j), "{} − {}", operands, lambda values: values[0] - values[1], explanation)


def _create_output_derivative_equation(net: Network, l: int, j: int) -> Equation:
    """Create the equation for ∂E/∂y of a hidden unit, or of an output unit under squared error."""
    if l == len(net.weights):
        return _create_residual_equation("dy", l, j, "An output has a target, so ∂E/∂y is its residual.")
    return Equation(
        ("dy", l, j),
        _repeat_term("{} × {}", net.sizes[l + 1]),
        [quantity for k in _list_units(net, l + 1) for quantity in (("w", l + 1, k, j), ("δ", l + 1, k))],
        _sum_pair_products,
        "A hidden unit has no target. Add up the δs that it feeds, each times its weight.",
    )


def _generate_delta_equations(net: Network, l: int, loss: str) -> Iterator[Equation]:
    name = _get_activation_name(net, l)
    units = _list_units(net, l)
    if l == len(net.weights) and loss == "cross_entropy":
        for j in units:
            yield _create_residual_equation("δ", l, j, f"For {name} with cross-entropy, δ is the residual.")
    elif name == "softmax":
        yield from (_create_output_derivative_equation(net, l, j) for j in units)
        pairs = [(kind, l, k) for k in units for kind in ("y", "dy")]
        for j in units:
            yield Equation(
                ("δ", l, j),
                "{} × ({} − (" + _repeat_term("{} × {}", len(units)) + "))",
                [("y", l, j), ("dy", l, j), *pairs],
                partial(lambda k, values: backpropagate_softmax(values[2::2], values[3::2])[k], j - 1),
                "A logit changes every output, so use the softmax Jacobian.",
            )
    else:
        _, template, derivative = ACTIVATION_TEMPLATES[name]
        for j in units:
            yield _create_output_derivative_equation(net, l, j)
            yield Equation(
                ("δ", l, j),
                template,
                [("dy", l, j), ("y", l, j)],
                lambda values: ACTIVATIONS[name].chain(values[1], values[0]),
                f"To get δ = ∂E/∂z, multiply by φ′, which is {derivative}.",
            )


def _generate_backward_equations(net: Network, l: int, loss: str) -> Iterator[Equation]:
    yield from _generate_delta_equations(net, l, loss)
    for j in _list_units(net, l):
        yield Equation(("dw", l, j, 0), "{} × 1", [("δ", l, j)], np.prod, "A bias's input is always 1.")
        for i in _list_units(net, l - 1):
            yield Equation(
                ("dw", l, j, i),
                "{} × {}",
                [("δ", l, j), ("y", l - 1, i)],
                np.prod,
                "A weight's gradient is its unit's δ times its input.",
            )


def _generate_update_equations(net: Network) -> Iterator[Equation]:
    for index in list_weight_indices(net):
        yield Equation(
            ("new w", *index),
            "{} − {} × {}",
            [("w", *index), ("η",), ("dw", *index)],
            lambda values: values[0] - values[1] * values[2],
            "Every gradient is known, so now each weight moves against its own.",
        )
