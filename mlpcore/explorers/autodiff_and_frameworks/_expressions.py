"""Convert the text of a scalar expression to a computation graph. The text is parsed, and never executed."""

import ast
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

import numpy as np

from ...activations import sigmoid
from ...exercises._graph import Node, Result, add, apply_operation, relu
from ...plots.style import subscript, superscript

Operation = Callable[..., Result]

OPERATORS: dict[type, tuple[str, Operation]] = {
    ast.Add: ("{} + {}", add),
    ast.Sub: ("{} − {}", lambda a, b: (a - b, lambda g: (g, -g))),
    ast.Mult: ("{} × {}", lambda a, b: (a * b, lambda g: (g * b, g * a))),
    ast.Div: ("{} / {}", lambda a, b: (a / b, lambda g: (g / b, -g * a / b**2))),
    ast.Pow: ("{}^{}", lambda a, b: (a**b, lambda g: (g * b * a ** (b - 1), g * a**b * np.log(a)))),
}
FUNCTIONS: dict[str, tuple[str, Operation]] = {
    "exp": ("exp {}", lambda a: (np.exp(a), lambda g: (g * np.exp(a),))),
    "log": ("ln {}", lambda a: (np.log(a), lambda g: (g / a,))),
    "relu": ("relu {}", relu),
    "sigmoid": ("σ({})", lambda a: (sigmoid(a), lambda g: (g * sigmoid(a) * sigmoid(-a),))),
    "tanh": ("tanh {}", lambda a: (np.tanh(a), lambda g: (g * (1 - np.tanh(a) ** 2),))),
}


def _read_constant(tree: ast.expr) -> Any:
    """Return the number that `tree` spells, or None."""
    match tree:
        case ast.Constant(value=int() | float() as value):
            return np.float64(value)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as value)):
            return -np.float64(value)
    return None


def _bind_constant(template: str, operation: Operation, constant: float, index: int) -> tuple[str, Operation]:
    """Fix argument `index` of a binary operation, so that a constant needs no node."""

    def run_operation(variable: Any) -> Result:
        value, backward = operation(*((variable, constant) if index else (constant, variable)))
        return value, lambda gradient: (backward(gradient)[1 - index],)

    if template == "{}^{}" and index == 1 and float(constant).is_integer():
        return "{}" + superscript(int(constant)), run_operation
    text = f"{constant:g}".replace("-", "−")
    return template.format(*(("{}", text) if index else (text, "{}"))), run_operation


def build_graph(expression: str, values: Mapping[str, float]) -> Node:
    """Return the output node, named E. Equal subexpressions share a node."""
    nodes = {name: Node(name, np.float64(value)) for name, value in values.items()}
    indices = count(1)

    def create_node(template: str, operation: Operation, *operands: ast.expr) -> Node:
        parents = list(map(get_node, operands))
        return apply_operation(f"v{subscript(next(indices))}", template, operation, *parents)

    def get_node(tree: ast.expr) -> Node:
        text = ast.unparse(tree)
        if text in nodes:
            return nodes[text]
        match tree:
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                template, operation = OPERATORS[type(operator)]
                if (constant := _read_constant(right)) is not None:
                    nodes[text] = create_node(*_bind_constant(template, operation, constant, 1), left)
                elif (constant := _read_constant(left)) is not None:
                    nodes[text] = create_node(*_bind_constant(template, operation, constant, 0), right)
                else:
                    nodes[text] = create_node(template, operation, left, right)
            case ast.UnaryOp(ast.USub(), operand):
                nodes[text] = create_node("−{}", lambda a: (-a, lambda g: (-g,)), operand)
            case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
                nodes[text] = create_node(*FUNCTIONS[name], argument)
            case _:
                raise ValueError(
                    f"expression cannot use {text!r} there. Use the variables {', '.join(values)}, the operators "
                    f"+ - * / ** with at most one number each, and the functions {', '.join(FUNCTIONS)}."
                )
        return nodes[text]

    try:
        output = get_node(ast.parse(expression.strip(), mode="eval").body)
    except SyntaxError as error:
        raise ValueError(f"expression {expression!r} is not valid Python: {error.msg}.") from None
    if not output.parents:
        raise ValueError(f"expression needs at least one operation, but it is {expression!r}.")
    output.name = "E"
    return output
