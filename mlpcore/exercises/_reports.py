"""Format the result of a check, as text and as HTML with a collapsed hint and solution."""

import ast
import inspect
import linecache
import re
import textwrap
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from .._network import Network
from ._questions import PUBLIC_DATA_KEY

VERDICT_COLOURS = {
    "right": "#009e73",
    "not right yet": "#d5480a",
    "not attempted yet": "#b4bac2",
    "not checked": "#b4bac2",
}


@dataclass(repr=False)
class Report:
    """The result of a check. It is true if the verdict is "right".

    Attributes
    ----------
    name : str
        The name of the exercise.
    verdict : {"right", "not right yet", "not attempted yet", "not checked"}
    message : str
        A summary line, followed by any details.
    hint : str
    solution : str
        The source code of the solution, or "" if it is withheld.
    """

    name: str
    verdict: str
    message: str
    hint: str
    solution: str

    def __bool__(self) -> bool:
        return self.verdict == "right"

    def __repr__(self) -> str:
        return f"{self.name}: {self.verdict}. {self.message}"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        html = self._repr_html_()
        return {"text/html": html}, {
            PUBLIC_DATA_KEY: {"text/html": html.partition("<details>")[0] + "</div>"}
        }

    def _repr_html_(self) -> str:
        summary, _, details = self.message.partition("\n")
        details_html = f"<pre>{escape(details)}</pre>" if details else ""
        hint_html = "" if self else f"<details><summary>Hint</summary><p>{escape(self.hint)}</p></details>"
        solution_html = f"<details><summary>Solution</summary><pre>{escape(self.solution)}</pre></details>"
        return (
            f'<div style="border-left: 4px solid {VERDICT_COLOURS[self.verdict]}; padding: 2px 12px">'
            f"<p><b><code>{escape(self.name)}</code>: {self.verdict}.</b> {escape(summary)}</p>"
            f"{details_html}{hint_html}"
            f"{solution_html if self.solution else ''}</div>"
        )


def format_solution_source(function: Callable[..., Any]) -> str:
    """Return the source of `function` without its decorators and type annotations."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError:
        return "The solution's source is not available."
    (definition,) = ast.parse(source).body
    lines = source.splitlines()
    body_start = definition.body[0].lineno - 1  # type: ignore[attr-defined]
    while lines[body_start - 1].lstrip().startswith("#"):
        body_start -= 1
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
    ]
    return "\n".join([f"def {function.__name__}{inspect.Signature(parameters)}:", *lines[body_start:]])


def _format_value(value: Any) -> str:
    if isinstance(value, Network):
        return f"{value!r} with weights\n{_format_value(value.weights)}"
    if isinstance(value, list | tuple) and any(isinstance(element, np.ndarray) for element in value):
        return "[" + ",\n".join(map(_format_value, value)).replace("\n", "\n ") + "]"
    if isinstance(value, np.ndarray | np.generic | float):
        return np.array2string(np.asarray(value), precision=5, threshold=40, separator=", ")
    if inspect.isfunction(value):
        return f"the function {value.__name__}"
    return textwrap.shorten(repr(value), 300)


def _format_assignments(entries: Sequence[tuple[str, Any]]) -> str:
    """Format each (name, value) as `name = value`, aligned on the equals signs."""
    name_width = max(len(name) for name, _ in entries)
    indent = " " * (name_width + len(" = "))
    return "\n".join(
        f"{name:>{name_width}} = " + _format_value(value).replace("\n", "\n" + indent)
        for name, value in entries
    )


def describe_case(parameter_names: Sequence[str], case: Sequence[Any], expected: Any, actual: Any) -> str:
    """List the arguments of a failing case, with the expected and actual results."""
    entries = [*zip(parameter_names, case), ("expected", expected), ("got", actual)]
    return "A case that fails:\n" + _format_assignments(entries)


def describe_crash(error: Exception, parameter_names: Sequence[str], case: Sequence[Any]) -> str:
    """Describe `error`, raised by a student's function, with the innermost line of their cell."""
    cause = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)[1:]  # The first frame is the checker's.
    if not frames:
        return f"It could not be called with ({', '.join(parameter_names)}).\n{cause}"
    # The outermost frame is the student's, unless a wrapper such as np.vectorize precedes it.
    outermost = next((frame for frame in frames if not frame.filename.startswith(np.__path__[0])), frames[0])
    innermost = [frame for frame in frames if frame.filename == outermost.filename][-1]
    advice = _explain_shape_error(str(error), innermost.filename)
    description = (
        f"It stops with an error at line {innermost.lineno} of your cell.{advice}\n"
        f"    {innermost.line}\n{cause}"
    )
    if case:
        description += "\n\nIt was given:\n" + _format_assignments(list(zip(parameter_names, case)))
    return description


def _explain_shape_error(message: str, filename: str) -> str:
    """Return advice that the shapes in numpy's error `message` support, or an empty string."""
    if re.search("matmul|not aligned", message):
        return " In a matrix product, the left operand needs as many columns as the right one has rows."
    shapes = [tuple(map(int, re.findall(r"\d+", text))) for text in re.findall(r"\([\d, ]*\)", message)]
    if "broadcast" not in message or len(shapes) < 2:
        return ""
    smaller, larger = sorted(shapes[:2], key=len)
    advice = f" Arrays of shapes {shapes[0]} and {shapes[1]} cannot be combined element by element."
    reduces_rows = re.search(r"(sum|max|mean)\((.*[=, ])?-?1\)", "".join(linecache.getlines(filename)))
    if len(larger) == 2 and smaller == larger[:1] and reduces_rows:
        advice += " To get a column with one value for each row, pass keepdims=True to the sum or maximum."
    return advice
