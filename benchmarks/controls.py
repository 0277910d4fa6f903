"""The latency from a key press or mouse event to the painted frame, in JupyterLab and Chromium.

`python -m benchmarks.controls [PATTERN ...]` times the baselines, and then every control of every explorer
whose module or class name contains one of the patterns.
"""

import sys
from dataclasses import dataclass, field
from itertools import chain, groupby
from time import perf_counter

import numpy as np
from playwright.sync_api import expect

from mlpcore.live import Player
from tests.support.explorer_driver import find_explorer_classes
from tests.support.jupyter_session import start_jupyterlab

from .markdown import print_header, print_row
from .timing import (
    OBSERVATION_MS,
    create_slider_action,
    generate_control_actions,
    generate_pointer_actions,
    measure_frame_rate,
    measure_latencies,
    open_timed_notebook,
    run_cell,
)

BASELINE_LABELS = {
    "show_empty_round_trip": "The empty round trip",
    "show_blank_explorer": "An explorer that draws one number",
    "show_interact_with_pyplot": "`interact` with pyplot",
    "show_interact_with_scikit_learn": "`interact`, scikit-learn and pyplot",
}
BASELINE_REPEAT_COUNT = 39
REMEASURED_SPEEDUP = 7  # An input that seems slower than this is measured again, with new samples.
REMEASUREMENT_COUNT = 9
SEPARATE_INPUT_PAUSE_MS = 300  # long enough for inputs not to count as one drag
MIN_UNTHROTTLED_SPEED = 60  # A player with a lower `speed` is slowed down on purpose.
PLAYGROUND_IMPORTS = "from mlpcore.data import blobs; from mlpcore.explorers import playground"
PLAYGROUNDS = {
    "playground, 2-8-8-1": "playground(hidden=(8, 8))",
    "playground, largest": "playground(blobs(100_000, 0.1, classes=26), hidden=(64,) * 4)",
}


@dataclass
class Case:
    """An explorer to measure, with the code that creates it."""

    lesson: str
    class_name: str
    imports: str
    expression: str


@dataclass
class LessonResults:
    latencies: dict[str, float] = field(default_factory=dict)  # Of the first frame, in ms, by control.
    appearance_times: dict[str, float] = field(default_factory=dict)  # In ms, by explorer.
    playback_rates: dict[str, float] = field(default_factory=dict)


def generate_cases(patterns):
    for explorer_class in find_explorer_classes():
        module = explorer_class.__module__
        name = explorer_class.__name__
        if patterns and not any(pattern in f"{module}.{name}" for pattern in patterns):
            continue
        if name == "Playground":
            yield from (
                Case(label, name, PLAYGROUND_IMPORTS, source) for label, source in PLAYGROUNDS.items()
            )
        elif explorer_class.controls:
            yield Case(
                module.split(".")[2].replace("_", " "), name, f"from {module} import {name}", f"{name}()"
            )


def measure_baseline(lab, function_name, repeat_count=BASELINE_REPEAT_COUNT):
    """Return a baseline's median latency in ms."""
    run_cell(lab, f"from benchmarks.baselines import {function_name}\n{function_name}()")
    lab.page.wait_for_timeout(700)  # Let the page finish its layout, which would compete for the processor.
    action = create_slider_action(lab.page, lab.page.locator(".widget-hslider"), 10)
    return measure_latencies(lab.page, action, repeat_count)[0]


def measure_explorer(lab, case, interact_latency, results):
    """Add the measurements of one explorer to `results`."""
    namespace = {}
    exec(case.imports, namespace)
    explorer = eval(case.expression, namespace)
    page = lab.page
    run_cell(lab, case.imports)
    start_time = perf_counter()
    run_cell(lab, case.expression)
    page.wait_for_function("document.querySelector('canvas[data-frame]')")
    results.appearance_times[case.class_name] = 1000 * (perf_counter() - start_time)

    locator = lab.find_explorer(case.class_name)
    results.latencies |= measure_inputs(locator, explorer, interact_latency)
    if is_unthrottled_player(explorer):
        results.playback_rates[case.class_name] = measure_playback(locator)


def measure_inputs(locator, explorer, interact_latency):
    """Return the latency in ms of each input, by label. `locator` displays a copy of `explorer`."""
    latencies = {}
    actions = chain(generate_pointer_actions(locator, explorer), generate_control_actions(locator, explorer))
    for control_name, action in actions:
        label = f"{type(explorer).__name__}.{control_name}"
        latency, _ = measure_latencies(locator.page, action)
        # The wait for a screen refresh varies by 17 ms, so the slowest of many medians of three is mostly noise.
        if latency > interact_latency / REMEASURED_SPEEDUP:
            latency, _ = measure_latencies(locator.page, action, REMEASUREMENT_COUNT)
        print(f"{label}: {latency:.0f} ms", file=sys.stderr)
        if np.isfinite(latency):  # Otherwise the input left the figure as it was.
            latencies[label] = latency
    return latencies


def is_unthrottled_player(explorer):
    return isinstance(explorer, Player) and explorer.speed >= MIN_UNTHROTTLED_SPEED


def measure_playback(locator):
    """Play from the start, and return the frames per second."""
    locator.get_control("reset").click()
    locator.get_control("play").click()
    expect(locator.canvas).to_have_attribute("data-state", "busy")
    rate = measure_frame_rate(locator.page, lambda: locator.page.wait_for_timeout(OBSERVATION_MS))
    locator.get_control("reset").click()
    print(f"Play: {rate:.1f} frames per second", file=sys.stderr)
    return rate


def report_baselines(lab):
    open_timed_notebook(lab)
    print_header("Baseline", "Latency")
    baseline_latencies = {name: measure_baseline(lab, name) for name in BASELINE_LABELS}
    for name, label in BASELINE_LABELS.items():
        print_row(label, f"{baseline_latencies[name]:.0f} ms")

    run_cell(lab, "from mlpcore.explorers.hidden_units import HiddenUnits\nHiddenUnits()")
    action = create_slider_action(lab.page, lab.find_explorer("HiddenUnits").get_control("units"), 10)
    latencies = measure_latencies(lab.page, action, BASELINE_REPEAT_COUNT, SEPARATE_INPUT_PAUSE_MS)
    for stage, latency in zip(("first", "settled"), latencies):
        speedup = baseline_latencies["show_interact_with_scikit_learn"] / latency
        print(f"Hidden-units slider, {stage} frame: {latency:.0f} ms, {speedup:.1f}× against scikit-learn")
    print()


def report_controls(lab, patterns):
    """The machine's speed drifts, so each lesson is compared with `interact` in the same page and kernel."""
    print_header("Lesson", "`interact`", "Inputs", "Median", "Slowest", "Slowest Play", "Slowest to appear")
    speedups = []
    for lesson, cases in groupby(generate_cases(patterns), lambda case: case.lesson):
        open_timed_notebook(lab)  # Playwright records every frame, which slows down an old page.
        interact_latency = measure_baseline(lab, "show_interact_with_pyplot", 9)
        results = LessonResults()
        for case in cases:
            measure_explorer(lab, case, interact_latency, results)
        if not results.latencies:  # These explorers only draw what a cell gives them.
            continue
        latencies = np.array(list(results.latencies.values()))
        speedups.extend(interact_latency / latencies)
        slowest_control = max(results.latencies, key=results.latencies.get)
        print_row(
            lesson,
            f"{interact_latency:.0f} ms",
            len(latencies),
            f"{np.median(latencies):.0f} ms, {interact_latency / np.median(latencies):.1f}×",
            f"{latencies.max():.0f} ms, {interact_latency / latencies.max():.1f}× ({slowest_control})",
            f"{min(results.playback_rates.values()):.0f}" if results.playback_rates else "",
            f"{max(results.appearance_times.values()) / interact_latency:.1f}",
        )
    print(f"\n{len(speedups)} inputs, median speedup {np.median(speedups):.1f}×.")
    for threshold in (12, 6, 4):
        print(f"At least {threshold}×: {sum(speedup >= threshold for speedup in speedups)}.")


if __name__ == "__main__":
    with start_jupyterlab() as lab:
        report_baselines(lab)
        report_controls(lab, sys.argv[1:])
