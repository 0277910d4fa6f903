"""`--no-answers`: remove solutions and worked answers from notebooks and from the browser's copy of mlpcore."""

import ast
import json
import re
import tomllib

from nbformat import NotebookNode

from .._execution import EXERCISE_TAG, describe_cell, has_tag
from .._slides import get_slide_type
from ..stored import ANSWER_DATA_KEY
from ._documents import Document
from ._output import Files

SOLUTION_TAG = "solution"
ANSWER_FOLD_PATTERN = re.compile(
    r"<details[^>]*>\s*<summary[^>]*>(?:(?!</summary>).)*?(?:answer|solution).*?</details>", re.S | re.I
)
SOLUTION_REGION_PATTERN = re.compile(  # nbgrader's markers
    r"^([ \t]*)#+ *BEGIN (SOLUTION|HIDDEN TESTS).*?#+ *END \2[^\n]*", re.S | re.M
)
REMINDER_PATTERN = re.compile(r"\*Run this cell (to answer|for a worked answer)\.\*")
NO_ANSWER_TEXT = "This edition has no answers."
EXPLAIN_ARGUMENT_INDEX = 4  # in PartBuilder.add_part
WORKING_VARIABLE_NAMES = {"explanation", "introduction", "expression", "expressions"}
WITHHELD_BODY = ast.parse("from ._checker import SolutionWithheldError\nraise SolutionWithheldError").body


def remove_answers(document: Document) -> None:
    """Remove answers and speaker notes, in place. Raises ValueError if an exercise has been solved."""
    cells = document.notebook.cells
    for index, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            cell.source = ANSWER_FOLD_PATTERN.sub("", cell.source)
        cell.source, region_count = SOLUTION_REGION_PATTERN.subn(r"\1...", cell.source)
        if region_count and cell.cell_type == "code":
            cell.outputs = []
        if has_tag(cell, EXERCISE_TAG) and not has_tag(cell, SOLUTION_TAG) and _has_passed_check(cell):
            raise ValueError(
                f"{document.source_path}: {describe_cell(cell, index)} holds a correct answer, which "
                f"--no-answers would publish. Restore the stub, or tag the cell {SOLUTION_TAG!r} to omit it."
            )
        for output in cell.get("outputs", []):
            output.get("metadata", {}).pop(ANSWER_DATA_KEY, None)
            for mime_type in {"text/html", "text/markdown"} & output.get("data", {}).keys():
                text = ANSWER_FOLD_PATTERN.sub("", output.data[mime_type])
                output.data[mime_type] = REMINDER_PATTERN.sub("", text)
    document.notebook.cells = [
        cell for cell in cells if not has_tag(cell, SOLUTION_TAG) and get_slide_type(cell) != "notes"
    ]


def _has_passed_check(cell: NotebookNode) -> bool:
    texts = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    return any(re.match(r"\w+: right\.", text) for text in texts)


def is_exercise_module(path: str) -> bool:
    """Return whether the package file at `path` defines a lesson's exercises."""
    return re.fullmatch(r"mlpcore/exercises/[a-z][\w/]*\.py", path) is not None


def remove_solutions(files: Files) -> Files:
    """Return the package `files` without solutions, known mistakes, worked solutions and questions' answers."""
    result = {}
    for path, content in files.items():
        if path.startswith("mlpcore/exercises/problems/"):
            content = _remove_worked_solutions(content.decode()).encode()
        elif is_exercise_module(path):
            content = _remove_module_solutions(content.decode()).encode()
        elif path.startswith("mlpcore/exercises/questions/"):
            content = _remove_question_answers(content.decode()).encode()
        result[path] = content
    return result


def _remove_question_answers(text: str) -> str:
    tables = []
    for name, question in tomllib.loads(text).items():
        options = "\n".join(f"- {option}" for option in question.get("options", ()))
        prompt = f"{question.get('prompt', '')}\n\n{options}".strip()
        key, value = (json.dumps(string, ensure_ascii=False) for string in (name, prompt))
        tables.append(f'[{key}]\nprompt = {value}\nanswer = "{NO_ANSWER_TEXT}"\n')
    return "\n".join(tables)


def _find_method_calls(root: ast.AST, method_name: str) -> list[ast.Call]:
    calls = [node for node in ast.walk(root) if isinstance(node, ast.Call)]
    return [call for call in calls if isinstance(call.func, ast.Attribute) and call.func.attr == method_name]


def _remove_worked_solutions(source: str) -> str:
    module = ast.parse(source)
    for call in _find_method_calls(module, "add_part"):
        call.args[EXPLAIN_ARGUMENT_INDEX] = ast.parse(f"lambda _: [{NO_ANSWER_TEXT!r}]", mode="eval").body
    for function in ast.walk(module):
        if isinstance(function, ast.FunctionDef) and _find_method_calls(function, "add_part"):
            for node in ast.walk(function):
                if isinstance(node, ast.Assign) and WORKING_VARIABLE_NAMES & set(_list_defined_names(node)):
                    node.targets, node.value = [ast.Name("_", ast.Store())], ast.Constant(None)
    return ast.unparse(module)


def _remove_module_solutions(source: str) -> str:
    """Keep the imports, the public functions, each exercise's signature, cases and hint, and what those use."""
    module = ast.parse(source)
    pending: list[ast.stmt] = []
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            for call in _find_method_calls(node, "exercise"):
                node.body = WITHHELD_BODY
                # `observe` is dropped, because it can compute the expected result.
                call.args = call.args[:2]
                call.keywords = [keyword for keyword in call.keywords if keyword.arg != "observe"]
            pending.append(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            pending.append(node)
    definitions = {name: node for node in module.body for name in _list_defined_names(node)}
    reachable = set(pending)
    while pending:
        dependencies = {definitions[name] for name in _list_global_names(pending.pop()) & definitions.keys()}
        pending += dependencies - reachable
        reachable |= dependencies
    module.body = [node for node in module.body if node in reachable]
    return ast.unparse(module)


def _list_defined_names(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.AnnAssign(target=ast.Name(name)):
            return [name]
        case ast.Assign(targets=[target]):
            return [child.id for child in ast.walk(target) if isinstance(child, ast.Name)]
    return []


def _list_global_names(root: ast.AST) -> set[str]:
    """Return the names that `root` reads and does not bind."""
    names = [node for node in ast.walk(root) if isinstance(node, ast.Name)]
    bound_names = {node.arg for node in ast.walk(root) if isinstance(node, ast.arg)}
    bound_names |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - bound_names
