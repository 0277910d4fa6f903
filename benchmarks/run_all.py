"""`python -m benchmarks.run_all`: each lesson's Run All time in JupyterLab, against a notebook with one plot."""

from time import perf_counter

import numpy as np

from tests.support.jupyter_session import NOTEBOOK_DIRECTORY, start_jupyterlab

BASELINE_SOURCE = "import numpy as np\nimport matplotlib.pyplot as plt\nplt.plot(np.arange(10));"


def measure_run_all(lab, name):
    """Return the seconds that Run All takes with a new kernel."""
    lab.open_notebook(name).wait_for_timeout(1500)  # Let MathJax finish typesetting.
    start_time = perf_counter()
    lab.run_all_cells()
    return perf_counter() - start_time


def main():
    with start_jupyterlab() as lab:
        baseline_seconds = np.median(
            [measure_run_all(lab, lab.write_notebook(BASELINE_SOURCE)) for _ in range(5)]
        )
        print(f"One plot: {baseline_seconds:.2f} s")
        for path in sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb")):
            seconds = measure_run_all(lab, path.name)
            print(f"{path.stem}: {seconds:.1f} s, {seconds / baseline_seconds:.1f} times as long", flush=True)


if __name__ == "__main__":
    main()
