"""Run the student's functions in a copy of mlpcore that has no solutions, and name any that is unwritten."""

import ast
from contextlib import suppress
from functools import cache
from typing import Any

from ._checker import Function, is_stub_result


class UnwrittenFunctionError(ValueError):
    """A cell called an exercise's function, which is undefined or a stub, and the solution is withheld."""


def wrap_unchecked_function(name: str, function: Function | None) -> Function:
    """Return a wrapper that raises UnwrittenFunctionError if `function` is None or a stub."""

    def call_function(*arguments: Any, **keywords: Any) -> Any:
        with suppress(NotImplementedError):
            if function is not None and not is_stub_result(result := function(*arguments, **keywords)):
                return result
        raise UnwrittenFunctionError(
            f"Write {name} first: this edition has no solution to use instead. "
            "Then run its cell and the cells after it again."
        )

    return call_function


@cache
def install_exception_handler(shell: Any) -> None:
    """Make the IPython `shell` print an UnwrittenFunctionError as one line, which does not stop Run All.

    A NameError for a variable that the interrupted cell would have assigned prints the same line.
    """
    messages_by_variable: dict[str | None, str] = {}

    def get_message(error: BaseException | None) -> str | None:
        if isinstance(error, NameError):
            return messages_by_variable.get(error.name)
        return str(error) if isinstance(error, UnwrittenFunctionError) else None

    def handle_exception(_shell: Any, *exception_info: Any, tb_offset: int | None = None) -> None:
        if message := get_message(exception_info[1]):
            print(message)
        else:
            shell.showtraceback(exception_info, tb_offset=tb_offset)

    def record_unassigned_variables(result: Any) -> None:
        if result and (message := get_message(result.error_in_exec)):
            for node in ast.walk(ast.parse(shell.transform_cell(result.info.raw_cell))):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    messages_by_variable[node.id] = message
                elif isinstance(node, ast.FunctionDef):
                    messages_by_variable[node.name] = message

    shell.set_custom_exc((UnwrittenFunctionError, NameError), handle_exception)
    shell.events.register("post_run_cell", record_unassigned_variables)
