"""The kernels of presentations: one for each notebook, reused until its code or its input files change."""

import asyncio
import os
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from ._execution import EXERCISE_TAG, describe_cell, has_tag

EXERCISE_TIMEOUT_SECONDS = 30  # A hidden cell that runs for longer is interrupted.
PING_TIMEOUT_SECONDS = 10
CONNECT_TIMEOUT_SECONDS = 60  # Time allowed for a page to connect to its kernel.
MAX_WATCHED_FILE_COUNT = 2000


def get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the code cells of `notebook`, in order."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def read_modification_times(directory: Path) -> dict[Path, int]:
    """Return the modification times of the files under `directory` that a cell might import or read."""
    times: dict[Path, int] = {}
    for parent, directory_names, file_names in os.walk(directory):
        directory_names[:] = sorted(
            name for name in directory_names if not name.startswith((".", "__pycache__"))
        )
        for name in sorted(file_names):
            path = Path(parent, name)
            if not name.startswith(".") and path.suffix != ".ipynb" and path.exists():
                times[path] = path.stat().st_mtime_ns
            if len(times) == MAX_WATCHED_FILE_COUNT:
                return times
    return times


class NotebookRun:
    """One execution of a notebook's code cells, in a kernel that outlives the request that started it.

    Attributes
    ----------
    outputs : list of Future
        For each code cell, its outputs once it has run.
    errors : dict
        Maps the index of a failed cell, among the code cells, to the cause.
    """

    def __init__(self, notebook: NotebookNode, kernel: Any, directory: Path) -> None:
        self.kernel = kernel
        self.directory = directory
        self.process_id = kernel.provisioner.pid
        self.cells = nbformat.from_dict(get_code_cells(notebook))  # A deep copy.
        self.outputs: list[asyncio.Future[list[NotebookNode]]] = [asyncio.Future() for _ in self.cells]
        self.errors: dict[int, str] = {}
        self.modification_times = read_modification_times(directory)
        self.connect_deadline = float("inf")

    async def start(self) -> None:
        """Wait until the kernel is ready, then run the cells in the background."""
        client = NotebookClient(
            nbformat.v4.new_notebook(),
            km=self.kernel,
            allow_errors=True,
            coalesce_streams=True,
            interrupt_on_timeout=True,
            timeout_func=lambda cell: EXERCISE_TIMEOUT_SECONDS if has_tag(cell, EXERCISE_TAG) else None,
        )
        client.nb.cells = self.cells
        await client.async_start_new_kernel_client()
        self.task = asyncio.create_task(self._execute_cells(client))
        # If the server restarts a dead kernel before nbclient notices, nbclient would wait forever.
        self.kernel.add_restart_callback(self.task.cancel)

    async def _execute_cells(self, client: NotebookClient) -> None:
        try:
            for index, cell in enumerate(self.cells):
                cell.outputs = []
                await client.async_execute_cell(cell, index, store_history=False)
                for output in cell.outputs:
                    if output.get("ename") == "KeyboardInterrupt" and has_tag(cell, EXERCISE_TAG):
                        self.errors[index] = f"was interrupted after {EXERCISE_TIMEOUT_SECONDS} seconds"
                    elif output.output_type == "error":
                        self.errors[index] = f"raised {output.ename}: {output.evalue}"
                self.outputs[index].set_result(cell.outputs)
        except DeadKernelError:
            self.errors[index] = "stopped the kernel, so no later code ran"
        finally:
            for future in self.outputs:
                if not future.done():
                    future.set_result([])
            assert client.kc is not None
            client.kc.stop_channels()
            # Files that the cells wrote are not edits.
            self.modification_times = read_modification_times(self.directory)

    def describe_errors(self, notebook: NotebookNode) -> list[str]:
        """Return a message for each failed cell, numbered by its position in `notebook`."""
        indices = [index for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
        return [f"{describe_cell(self.cells[i], indices[i])} {cause}" for i, cause in self.errors.items()]

    async def is_reusable(self, notebook: NotebookNode) -> bool:
        """Return whether this run's outputs and widgets are valid for `notebook` as it is now."""
        if [cell.source for cell in get_code_cells(notebook)] != [cell.source for cell in self.cells]:
            return False
        if not await self.kernel.is_alive() or self.kernel.provisioner.pid != self.process_id:
            return False
        if not self.task.done():
            return True
        if any(not has_tag(self.cells[index], EXERCISE_TAG) for index in self.errors):
            return False  # The cause may have been external, such as a package that is now installed.
        return (
            read_modification_times(self.directory) == self.modification_times and await self._ping_kernel()
        )

    async def _ping_kernel(self) -> bool:
        client = self.kernel.client()
        client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        try:
            await client.kernel_info(reply=True, timeout=PING_TIMEOUT_SECONDS)
        except TimeoutError:
            return False
        finally:
            client.stop_channels()
        return True


class KernelPool:
    """Holds a `NotebookRun` for each open presentation, and for the most recently loaded one."""

    def __init__(self, kernel_manager: Any) -> None:
        self.kernel_manager = kernel_manager
        self.runs: dict[str, NotebookRun] = {}
        self.lock = asyncio.Lock()

    async def acquire_run(self, path: str, notebook: NotebookNode) -> NotebookRun:
        """Return the run of the notebook at the API path `path`, replacing an outdated one."""
        async with self.lock:
            if path in self.runs and not await self.runs[path].is_reusable(notebook):
                await self._shut_down(path)
            if path not in self.runs:
                parent = path.rpartition("/")[0]
                kernel_id = await self.kernel_manager.start_kernel(
                    kernel_name=notebook.metadata.kernelspec.name, path=parent
                )
                directory = Path(self.kernel_manager.cwd_for_path(parent))
                run = NotebookRun(notebook, self.kernel_manager.get_kernel(kernel_id), directory)
                await run.start()
                self.runs[path] = run
            self.runs[path].connect_deadline = float("inf")
            return self.runs[path]

    async def finish_request(self, current_run: NotebookRun) -> None:
        """Note that a page was sent, and shut down the kernels of other presentations that were closed."""
        current_run.connect_deadline = time.monotonic() + CONNECT_TIMEOUT_SECONDS
        async with self.lock:
            connected_ids = {
                model["id"] for model in self.kernel_manager.list_kernels() if model["connections"]
            }
            for path, run in list(self.runs.items()):
                if run.kernel.kernel_id not in connected_ids and run.connect_deadline < time.monotonic():
                    await self._shut_down(path)

    def release_kernel(self, kernel_id: str) -> None:
        """Note that a page of this kernel was closed, so that no connection is pending."""
        for run in self.runs.values():
            if run.kernel.kernel_id == kernel_id and run.connect_deadline != float("inf"):
                run.connect_deadline = 0

    async def _shut_down(self, path: str) -> None:
        kernel_id = self.runs.pop(path).kernel.kernel_id
        if kernel_id in self.kernel_manager:
            await self.kernel_manager.shutdown_kernel(kernel_id, now=True)
