"""nbgrader's Execute preprocessor, with recovery from timeouts and kernel crashes. nbgrader assigns the marks."""

from pathlib import Path
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbclient.util import run_sync
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_grade, is_solution
from traitlets import Bool, Unicode

COURSE_DIRECTORY = Path(__file__).resolve().parent.parent
STARTUP_CODE = f"""
import sys

sys.path.insert(0, {str(COURSE_DIRECTORY)!r})
from marking.import_guard import install_stubs
del sys.path[0]
install_stubs()

# IPython's exit() and do_shutdown() stop the kernel after their cell, so later cells would be charged for them.
exit = quit = sys.exit
get_ipython().unobserve_all("exit_now")

# Show a failed test's diagnosis in the feedback without the source code of selfcheck.py.
get_ipython().run_line_magic("xmode", "Minimal")
"""


class RecoveringExecute(Execute):
    """Runs a notebook again in a new kernel, without the cell that timed out or crashed the kernel.

    The kernel is killed, because code can catch or ignore an interrupt. Completed test cells keep their outputs.
    """

    interrupt_on_timeout = Bool(False)
    shutdown_kernel = Unicode("immediate")

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> tuple[NotebookNode, Any]:
        self.skipped_indices: set[int] = set()
        for cell in nb.cells:
            # A test cell tagged "skip-execution" would have no error output, which nbgrader scores as full marks.
            cell.metadata.pop("tags", None)
        while True:
            try:
                return super().preprocess(nb, resources)
            except CellFailure as failure:
                self.log.warning("Cell %d: %s", failure.index + 1, failure.message)
                self.skipped_indices.add(failure.index)
                nb.cells[failure.index].outputs = [
                    new_output(
                        "error", ename="CellFailure", evalue=failure.message, traceback=[failure.message]
                    )
                ]

    def prepare_kernel(self) -> None:
        """Run STARTUP_CODE. If it fails, raise RuntimeError so that the submission is not marked without it."""
        execute = run_sync(self.kc.execute_interactive)
        reply = execute(
            STARTUP_CODE, silent=True, timeout=self.startup_timeout, output_hook=lambda message: None
        )
        if reply["content"]["status"] != "ok":
            raise RuntimeError(f"The marking kernel's startup code failed: {reply['content']}")

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple[NotebookNode, Any]:
        if index == 0:
            self.prepare_kernel()
        if index in self.skipped_indices:
            return cell, resources
        try:
            result = super().preprocess_cell(cell, resources, index)
        except CellTimeoutError:
            raise CellFailure(index, f"This cell exceeded the timeout of {self.timeout} seconds.") from None
        except DeadKernelError:
            raise CellFailure(index, "This cell crashed the kernel.") from None
        if is_grade(cell) and not is_solution(cell):
            self.skipped_indices.add(index)
        return result


class CellFailure(Exception):
    """The cell at `index` left the kernel unusable."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index
        self.message = message
