"""Compare an answer with stored outputs of right and mistaken answers. This file holds no solution.

Keep it and self_checks.json in the directory of the notebook. It needs numpy alone.
"""

import io
import json
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

FORBIDDEN_PACKAGES = {"mlpcore", "autograd", "jax", "keras", "scipy", "sklearn", "tensorflow", "torch"}
DIRECTORY = Path(__file__).resolve().parent
# A failed comparison with a relative error below this is reported as an approximation.
APPROXIMATION_TOLERANCE = 1e-4


def activate_sine(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return sin(Z) and its derivative. Tests pass this in place of your own activation."""
    return np.sin(Z), np.cos(Z)


def compute_quartic_loss(Y: np.ndarray, T: np.ndarray) -> tuple[float, np.ndarray]:
    """Return E = ¼ Σ (y − t)⁴ and ∂E/∂Y. Tests pass this in place of your own loss."""
    return np.sum((Y - T) ** 4) / 4, (Y - T) ** 3


def compute_quartic_objective(W: np.ndarray) -> float:
    """Return E = ¼ Σ w⁴. Tests pass this in place of a network's loss."""
    return np.sum(W**4) / 4


def decode_argument(value: Any) -> Any:
    """Convert a stored argument: a string names a function here, and a dict holds a list of arrays."""
    if isinstance(value, str):
        return globals()[value]
    if isinstance(value, dict):
        return [np.array(item) for item in value["arrays"]]
    return np.array(value)


def is_close(actual: Any, expected: Any, tolerance: float) -> bool:
    """Return whether the shapes are equal and the error is within `tolerance` of the largest expected value."""
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    if actual.shape != expected.shape:
        return False
    return bool(np.all(np.abs(actual - expected) <= tolerance * np.abs(expected).max()))


def call_answer(function: Callable[..., Any], stored_arguments: list[Any]) -> Any:
    """Return the result of `function`. Raise AssertionError if it delegates or modifies its arguments."""
    arguments = [decode_argument(value) for value in stored_arguments]
    called_packages = set()

    def record_package(frame: FrameType, event: str, argument: object) -> None:
        # Importing a package is allowed, so ignore calls that the import system makes.
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if event == "call" and package in FORBIDDEN_PACKAGES and frame.f_globals is not globals():
            caller: FrameType | None = frame
            while caller and not caller.f_code.co_filename.startswith("<frozen importlib"):
                caller = caller.f_back
            if caller is None:
                called_packages.add(package)

    previous_profiler = sys.getprofile()
    # nbgrader gives no marks to a cell that writes to stderr, which a right answer's warnings would do.
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), np.errstate(all="ignore"):
        sys.setprofile(record_package)
        try:
            result = function(*arguments)
        finally:
            sys.setprofile(previous_profiler)
    if called_packages:
        raise AssertionError(f"It calls {', '.join(sorted(called_packages))}. Answers may use numpy only.")
    for index, (argument, stored) in enumerate(zip(arguments, stored_arguments)):
        original = decode_argument(stored)
        pairs = zip(argument, original) if isinstance(original, list) else [(argument, original)]
        if not all(np.array_equal(*pair) for pair in pairs):
            raise AssertionError(f"It modifies argument {index + 1}. Work on a copy.")
    return result


def diagnose_output(name: str, value: Any, case: dict[str, Any], tolerance: float) -> str | None:
    """Return what is wrong with `value` as the output `name` of `case`, or None if it is right."""
    expected = np.array(case["expected"][name])
    if value is None:
        return f"{name} is None."
    try:
        actual = np.asarray(value, dtype=float)
    except TypeError, ValueError:
        return f"{name} is a {type(value).__name__}, which is not an array of numbers."
    if actual.shape != expected.shape:
        return f"{name} has shape {actual.shape}; expected {expected.shape}."
    if is_close(actual, expected, tolerance):
        return None
    if not np.isfinite(actual).all():
        return f"{name} holds inf or nan. Look for an overflow in exp, or the logarithm of 0."
    messages = [
        message
        for message, outputs in case["mistakes"].items()
        if name in outputs and is_close(actual, outputs[name], 1e-8)
    ]
    if messages:
        return f"{name} is wrong. {' Or: '.join(messages)}"
    if is_close(actual, expected, APPROXIMATION_TOLERANCE):
        return f"{name} is only approximate. Use the exact formula: no finite differences or added epsilon."
    index = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
    subscript = str([int(item) for item in index]) if index else ""
    return f"{name}{subscript} is {actual[index]:.6g}; expected {expected[index]:.6g}."


def diagnose_group(function: Callable[..., Any], group: dict[str, Any]) -> str | None:
    """Return the first fault of `function` on the cases of `group`, or None if it passes them all."""
    names = group["output_names"]
    for case in group["cases"]:
        try:
            result = call_answer(function, case["arguments"])
        except NotImplementedError:
            return "It is not written yet."
        except AssertionError as error:
            return str(error) or "It raised AssertionError."
        except (Exception, SystemExit) as error:
            return f"It raised {type(error).__name__}: {error}"
        if len(names) > 1 and not (isinstance(result, tuple | list) and len(result) == len(names)):
            return f"It must return {len(names)} values: {', '.join(names)}."
        outputs = dict(zip(names, result if len(names) > 1 else [result]))
        for name in case["expected"]:
            if fault := diagnose_output(name, outputs[name], case, group["tolerance"]):
                return fault
    return None


@cache
def read_cases(path: Path) -> dict[str, Any]:
    """Return the contents of a JSON file of cases."""
    return json.loads(path.read_text(encoding="utf-8"))


def get_example(task: str, group: str, index: int = 0) -> tuple[list[Any], dict[str, np.ndarray]]:
    """Return the arguments and the expected outputs of one visible case, for debugging."""
    case = read_cases(DIRECTORY / "self_checks.json")["tasks"][task][group]["cases"][index]
    expected = {name: np.array(value) for name, value in case["expected"].items()}
    return [decode_argument(value) for value in case["arguments"]], expected


def check_answer(task: str, function: Callable[..., Any]) -> None:
    """Print a verdict on `function` for each group of visible cases of `task`."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # Visible cases carry no marks, and an endless loop would cost one more timeout.
    for name, group in read_cases(DIRECTORY / "self_checks.json")["tasks"][task].items():
        if fault := diagnose_group(function, group):
            print(f"✗ {task}, {name}: {fault}", file=sys.stderr, flush=True)
        else:
            print(f"✓ {task}, {name}", flush=True)


def assert_hidden_cases(task: str, group: str, function: Callable[..., Any]) -> None:
    """Raise AssertionError unless `function` passes a group of hidden cases, which only the lecturer has."""
    relative_path = Path("hidden_cases", read_cases(DIRECTORY / "self_checks.json")["assignment"] + ".json")
    # DIRECTORY is source/ASSIGNMENT or autograded/STUDENT/ASSIGNMENT, and a submission has no file above it.
    paths = [parent / relative_path for parent in DIRECTORY.parents if (parent / relative_path).is_file()]
    if not paths:
        raise FileNotFoundError(f"{relative_path} is not in any parent of {DIRECTORY}.")
    if fault := diagnose_group(function, read_cases(paths[0])["tasks"][task][group]):
        raise AssertionError(f"{task}, {group}: {fault}")
    print(f"✓ {task}, {group}")
