"""`python -m benchmarks.site`: the live site's first figure and its controls, each against a baseline."""

import gzip
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import expect, sync_playwright

from mlpcore.course._manifest import SOURCE_DIRECTORY, find_notebooks
from mlpcore.course._site import export_site
from mlpcore.course._site._downloads import fetch_npm_package, fetch_wheels
from tests.support.explorer_driver import find_explorer_classes
from tests.support.jupyter_session import SLIDER_HANDLE, start_jupyterlab
from tests.support.site_session import LIVE_CANVAS, Visitor, serve_site, start_chromium

from .controls import is_unthrottled_player, measure_baseline, measure_inputs, measure_playback
from .markdown import print_header, print_row
from .timing import open_timed_notebook

FIRST_FIGURE_PAGES = ("00_start_here.html", "10_hidden_units.html")
CONTROL_PAGES = (*FIRST_FIGURE_PAGES, "04_delta_rule.html", "06_softmax.html", "playground.html")
START_COUNT = 3
# The baseline runs in a worker too, with Pyodide and numpy as they are published.
BARE_WORKER = """import { loadPyodide } from "./pyodide.mjs";
const pyodide = await loadPyodide({ packages: [new URL("NUMPY_WHEEL", import.meta.url).href] });
pyodide.runPython("import numpy");
postMessage("ready");"""
BARE_PAGE = """<script>new Worker("worker.js", { type: "module" }).onmessage = () => {
  document.body.append(document.createElement("output"));
};</script><body>"""


def write_bare_page(directory):
    shutil.copytree(fetch_npm_package("pyodide"), directory)
    wheel_path = next(path for path in fetch_wheels() if path.name.startswith("numpy-"))
    shutil.copy(wheel_path, directory)
    (directory / "worker.js").write_text(BARE_WORKER.replace("NUMPY_WHEEL", wheel_path.name))
    (directory / "index.html").write_text(BARE_PAGE)


def measure_start(browser, server, path, selector):
    """Return the seconds from navigation until `selector` exists, and the paths requested by then."""
    visitor = Visitor(browser, server.url)
    server.requested_paths.clear()
    script = "selector => document.querySelector(selector) && performance.now()"
    milliseconds = visitor.open_page(path).wait_for_function(script, arg=selector, polling=20).json_value()
    paths = set(server.requested_paths)
    visitor.context.close()
    return milliseconds / 1000, paths


def count_compressed_bytes(directory, paths):
    """Return the size of the files at `paths`, with gzip where a server would apply it."""
    files = [file for path in paths if (file := directory / path.lstrip("/")).is_file()]
    is_text = {file: file.suffix not in (".zip", ".whl", ".png", ".webp", ".woff2") for file in files}
    return sum(
        len(gzip.compress(file.read_bytes(), 6)) if is_text[file] else file.stat().st_size for file in files
    )


def report_first_figure(browser, server):
    selectors = {"bare/index.html": "output"} | dict.fromkeys(FIRST_FIGURE_PAGES, LIVE_CANVAS)
    rounds = [
        {path: measure_start(browser, server, path, selector) for path, selector in selectors.items()}
        for _ in range(START_COUNT)
    ]
    seconds = {path: np.median([results[path][0] for results in rounds]) for path in selectors}
    print_header("Page", "Ready after", "Against bare Pyodide with numpy", "Compressed download")
    for path, (_, paths) in rounds[-1].items():
        megabytes = count_compressed_bytes(server.directory, paths) / 1e6
        ratio = seconds[path] / seconds["bare/index.html"]
        print_row(path, f"{seconds[path]:.1f} s", f"{ratio:.2f}", f"{megabytes:.1f} MB")


def measure_page(browser, server, path, baseline_ms):
    """Return the latencies in ms of the inputs of the page's explorers, and their frames per second."""
    visitor = Visitor(browser, server.url)
    page = visitor.open_page(path)
    visitor.run_all_cells()
    script = Path(__file__).with_name("timing.js").read_text(encoding="utf-8")
    page.evaluate(f"() => {{ {script} }}")
    package = "workbench" if path == "playground.html" else Path(path).stem[3:]
    latencies, playback_rates = {}, []
    for explorer_class in find_explorer_classes():
        selector = f".mlp-explorer.mlp-{explorer_class.__name__}"
        if f".{package}" not in explorer_class.__module__ or not page.locator(selector).count():
            continue
        script = "(all, selector) => all.findIndex(element => element.matches(selector))"
        locator = visitor.find_explorer(page.locator(".mlp-explorer").evaluate_all(script, selector))
        explorer = explorer_class()
        latencies |= measure_inputs(locator, explorer, baseline_ms)
        if explorer.fills_window:
            choose_two_layers_of_eight(locator)
        if is_unthrottled_player(explorer):
            playback_rates.append(measure_playback(locator))
    visitor.context.close()
    return latencies, playback_rates


def choose_two_layers_of_eight(locator):
    """Change the playground's network from 2-6-1 to 2-8-8-1."""
    locator.container.locator(".mlp-tabs").get_by_role("button", name="Network").click()
    locator.get_control("layers").locator("select").select_option(index=2)
    for name, press_count in (("units", 2), ("units2", 4)):
        for _ in range(press_count):
            locator.get_control(name).locator(SLIDER_HANDLE).press("ArrowRight")
        expect(locator.get_control(name).locator(".widget-readout")).to_have_text("8")


def report_controls(browser, server, baseline_ms):
    print(f"`interact` with pyplot, in JupyterLab: {baseline_ms:.0f} ms\n")
    print_header("Page", "Inputs", "Median", "Slowest", "Slowest Play")
    for path in CONTROL_PAGES:
        latencies, playback_rates = measure_page(browser, server, path, baseline_ms)
        median, slowest = np.median(list(latencies.values())), max(latencies, key=latencies.get)
        print_row(
            path,
            len(latencies),
            f"{median:.0f} ms, {baseline_ms / median:.1f}×",
            f"{latencies[slowest]:.0f} ms, {baseline_ms / latencies[slowest]:.1f}× ({slowest})",
            f"{min(playback_rates):.0f}" if playback_rates else "",
        )


def main():
    with start_jupyterlab() as lab:
        open_timed_notebook(lab)
        baseline_ms = measure_baseline(lab, "show_interact_with_pyplot")
    with TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        export_site(find_notebooks(SOURCE_DIRECTORY), directory, is_live=True)
        write_bare_page(directory / "bare")
        with (
            serve_site(directory) as server,
            sync_playwright() as playwright,
            start_chromium(playwright) as browser,
        ):
            report_first_figure(browser, server)
            print()
            report_controls(browser, server, baseline_ms)


if __name__ == "__main__":
    main()
