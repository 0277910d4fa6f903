"""`python -m benchmarks.tables`: the time and memory to read a table, and to open it in the playground."""

import io
import tracemalloc
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import timeit

import numpy as np
import pandas as pd

from mlpcore.data import load_table
from mlpcore.explorers import playground

from .markdown import print_header, print_row


def measure_milliseconds(*functions):
    """Return the least CPU time of each function. The runs are interleaved, so that load affects all alike."""
    times = [[timeit(function, "gc.enable()", process_time, 1) for function in functions] for _ in range(7)]
    return 1000 * np.min(times, axis=0)


def load_silently(path):
    with redirect_stdout(io.StringIO()):
        return load_table(path, "label")


def write_csv(path, X, repeat_count=1):
    labels = np.random.default_rng(0).integers(3, size=len(X))
    header, body = pd.DataFrame(X).add_prefix("x").assign(label=labels).to_csv(index=False).split("\n", 1)
    path.write_text(f"{header}\n{body * repeat_count}", newline="")


def print_times(path, rng):
    print_header("Rows", "`load_table`", "`pandas.read_csv`", "Ratio", "`playground`", "One step")
    for row_count in (1000, 10_000, 100_000):
        write_csv(path, rng.normal(size=(row_count, 4)).round(4))
        data = load_silently(path)
        load_ms, pandas_ms = measure_milliseconds(partial(load_silently, path), partial(pd.read_csv, path))
        open_ms, step_ms = measure_milliseconds(partial(playground, data), playground(data).step)
        print_row(
            f"{row_count:,}",
            f"{load_ms:.0f} ms",
            f"{pandas_ms:.1f} ms",
            f"{load_ms / pandas_ms:.1f}",
            f"{open_ms:.0f} ms",
            f"{step_ms:.1f} ms",
        )


def print_memory(path, rng):
    print_header("File", "Size", "Peak memory of `load_table`", "Ratio")
    for name, X, repeat_count in [
        ("4 measurements", rng.normal(size=(10_000, 4)).round(4), 155),
        ("784 one-digit pixels", rng.integers(10, size=(1000, 784)), 31),
    ]:
        write_csv(path, X, repeat_count)
        tracemalloc.start()
        load_silently(path)
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        file_bytes = path.stat().st_size
        print_row(
            name, f"{file_bytes / 1e6:.0f} MB", f"{peak_bytes / 1e6:.0f} MB", f"{peak_bytes / file_bytes:.1f}"
        )


def main():
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as directory:
        path = Path(directory, "table.csv")
        print_times(path, rng)
        print()
        print_memory(path, rng)


if __name__ == "__main__":
    main()
