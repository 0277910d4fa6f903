"""The problem of differentiating softmax and cross-entropy by the chain rule."""

import numpy as np

from ...activations import backpropagate_softmax, softmax
from ._parts import PartBuilder
from ._problem import Problem
from ._tex import format_array, format_display, format_dot_product, format_equation, format_number, format_sum

CLASS_COUNT = 3
MIN_OUTPUT = 0.1  # Dividing by a smaller output would magnify its rounding error.


def sample_softmax_jacobian(rng: np.random.Generator) -> Problem | None:
    """Sample three logits and a one-hot target."""
    z = rng.choice(np.arange(-15, 21) / 10, CLASS_COUNT, replace=False)
    identity = np.eye(CLASS_COUNT)
    t = rng.choice(identity)
    if softmax(z).min() < MIN_OUTPUT:
        return None
    exponentials = np.exp(z)
    total = format_number(exponentials.sum())
    builder = PartBuilder()
    y = builder.add_part(
        "y",
        r"Find the outputs $\mathbf y$.",
        2,
        lambda _: softmax(z),
        lambda y: [
            f"The exponentials add up to $S = {format_sum(exponentials)} = {total}$.",
            *(
                format_equation(f"y_{k + 1}", f"{format_number(exponentials[k])} / {total}", y[k])
                for k in range(CLASS_COUNT)
            ),
        ],
        {
            "Those are the exponentials. Divide each by their sum.": lambda _: exponentials,
            "It normalises the logits. Take their exponentials first.": lambda _: z / z.sum(),
        },
    )
    J = builder.add_part(
        "jacobian",
        r"Find the Jacobian, with $\partial y_c / \partial z_k$ in row $c$ and column $k$.",
        3,
        lambda v: backpropagate_softmax(v["y"], identity),
        lambda J: [
            "An entry is $y_k (1 - y_k)$ on the diagonal, and $-y_c y_k$ elsewhere. For example,",
            format_equation("J_{11}", rf"{format_number(y[0])} \times (1 - {format_number(y[0])})", J[0, 0]),
            format_equation("J_{12}", rf"-{format_number(y[0])} \times {format_number(y[1])}", J[0, 1]),
            format_display(f"J = {format_array(J)}"),
            "As a check, each row sums to 0.",
        ],
        {
            "The entries off the diagonal are not 0: every logit is in every output's denominator.": lambda v: (
                np.diag(v["y"] * (1 - v["y"]))
            ),
            "The entries off the diagonal must be negative: raising one logit lowers the other outputs.": (
                lambda v: np.abs(backpropagate_softmax(v["y"], identity))
            ),
            "The diagonal needs its own case, y(1 − y).": lambda v: -np.outer(v["y"], v["y"]),
        },
    )
    dE_dy = builder.add_part(
        "dE_dy",
        r"Find $\partial E / \partial y_c$ for each output.",
        1,
        lambda v: -t / v["y"],
        lambda dE_dy: [
            rf"Each is $-t_c / y_c$, which is $-1 / {format_number(t @ y)}$ for the true class and 0 for the "
            f"others: ${format_array(dE_dy)}$."
        ],
        {
            "That is ∂E/∂z. This part asks for the derivative with respect to the outputs.": lambda v: (
                v["y"] - t
            )
        },
    )
    builder.add_part(
        "delta",
        r"Use the chain rule to find $\delta_k = \partial E / \partial z_k$ for each logit.",
        2,
        lambda v: v["dE_dy"] @ v["jacobian"],
        lambda delta: [
            r"Sum over the outputs: $\delta_k = \sum_c (\partial E / \partial y_c) J_{ck}$.",
            *(
                format_equation(rf"\delta_{k + 1}", format_dot_product(dE_dy, J[:, k]), delta[k])
                for k in range(CLASS_COUNT)
            ),
            r"As a check, this equals $\mathbf y - \mathbf t$.",
        ],
        {
            "It uses only the diagonal of the Jacobian. Sum over all three outputs.": lambda v: (
                v["dE_dy"] * np.diag(v["jacobian"])
            )
        },
    )
    statement = (
        rf"A softmax layer has the logits $\mathbf z = {format_array(z)}$. The target is "
        rf"$\mathbf t = {format_array(t)}$, and the loss is cross-entropy, $E = -\sum_c t_c \ln y_c$."
    )
    return Problem("The softmax Jacobian", statement, builder.parts, {"z": z, "t": t})
