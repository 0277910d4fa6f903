"""Read notebooks and run them in memory, with errors that name the file and the cell."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

EXERCISE_TAG = "exercise"
RUN_NOTICE_PATTERN = re.compile(r"> \*\*To make the \w+ live.*")


def read_notebook(path: Path) -> NotebookNode:
    """Read the notebook at `path`, or raise ValueError if the file is not a valid notebook."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a valid notebook: {str(error).splitlines()[0]}") from None
    return notebook


def has_tag(cell: NotebookNode, tag: str) -> bool:
    """Return whether `cell` is tagged with `tag`."""
    return tag in cell.metadata.get("tags", ())


def describe_cell(cell: NotebookNode, index: int) -> str:
    """Identify a cell for the user, by its number counted from 1 and its first line."""
    first_line = cell.source.strip().partition("\n")[0]
    return f"cell {index + 1} ({first_line[:60]})"


def execute_notebook(notebook: NotebookNode, path: Path) -> None:
    """Run `notebook` in a new kernel and replace its outputs in memory.

    Parameters
    ----------
    notebook : NotebookNode
        Modified in place.
    path : Path
        Where it was read from. The kernel starts in that directory, and the file is not written.

    Raises
    ------
    ValueError
        If a cell raises or the kernel dies.
    """
    started_cells = []
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
        on_cell_execute=lambda cell, cell_index: started_cells.append(describe_cell(cell, cell_index)),
    )
    try:
        client.execute()
    except CellExecutionError as error:
        raise ValueError(f"{path}: {started_cells[-1]} raised {error.ename}: {error.evalue}") from None
    except DeadKernelError:
        raise ValueError(f"{path}: the kernel died in {started_cells[-1]}") from None
