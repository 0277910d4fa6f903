"""The playground's losses and error rates, its learning curves and its confusion matrix."""

import numpy as np

from ..._validation import Array
from ...plots import Panel, confusion, curves, style, truncate_text
from ...plots.style import BLUE, CHOSEN, GREY, INK, RED, SMALL, TEST, TRAINING
from ._buttons import BUTTON_GAP, SURFACE, draw_button, draw_rounded_box, get_button_height, measure_button
from ._inspector import format_compact
from ._pinned_run import PinnedRun
from ._scene import Scene, decode_classes

SET_COLOURS = {"training": TRAINING, "validation": BLUE, "test": TEST}
METRICS_HEIGHT = 80
DEFAULT_VALIDATION_SHARE = 30


def draw_confusion_matrix(panel: Panel, scene: Scene) -> None:
    """Draw the confusion matrix of the test sample."""
    if scene.problem.is_regression:
        panel.heading("No confusion matrix").paragraph("This network predicts a number, not a class.", GREY)
        return
    class_count = scene.problem.class_count
    _, Y, T = scene.evaluations["test"]
    counts = confusion.count_confusions(decode_classes(T), decode_classes(Y), class_count)
    names = list(map(str, scene.problem.classes))
    i, j = (min(index, class_count - 1) for index in scene.values.square)
    panel = panel.heading(f"Test set: {counts[i, j]} of class {names[i]} predicted as {names[j]}").key(
        confusion.KEY
    )
    confusion.matrix(panel, counts, names, (i, j), lambda *cell: scene.set_controls(square=cell))


def draw_metrics(panel: Panel, scene: Scene) -> None:
    """Tabulate the loss and the error on each set, above the errors with which to compare them."""
    problem = scene.problem
    draw_rounded_box(panel, SURFACE)
    panel = panel.inset(8, 3, 8)

    def format_error(error: float) -> str:
        return f"{error:.3g}".replace("+", "") if problem.is_regression else f"{error:.1%}"

    columns = [
        (name, SET_COLOURS[name], evaluation.loss, format_error(scene.compute_error(name)))
        for name, evaluation in scene.evaluations.items()
    ]
    if pinned := _get_pinned_run(scene):
        columns.append(("pinned", CHOSEN, pinned.test_loss, format_error(pinned.test_error)))
    panel.text((0, 28), "loss", GREY, SMALL)
    panel.text((0, 46), "RMS error" if problem.is_regression else "error rate", GREY, SMALL)
    widths = [72 if name == "validation" else 58 for name, *_ in columns]
    edges = 66 + np.cumsum(widths) * (panel.width - 66) / sum(widths)
    for x, (name, colour, loss, error) in zip(edges.tolist(), columns):
        panel.text((x, 10), name, colour, SMALL, "right")
        panel.text((x, 28), format_compact(loss), INK, SMALL, "right")
        panel.text((x, 46), error, colour, SMALL, "right", bold=True)

    if scene.session.diverged or scene.session.is_unstable(scene.evaluations["training"].loss):
        status = "Diverged" if scene.session.diverged else "Unstable"
        panel.text((0, 65), f"{status}: lower the rate, and Reset.", RED, SMALL, bold=True)
        return
    baseline = f"Guessing: {format_error(_compute_baseline_error(scene))}"
    if problem.mixture is not None:
        baseline += f"   Bayes (dashed): {problem.bayes_error:.1%}"
    panel.text((0, 65), baseline, GREY, SMALL)


def draw_learning_curves(panel: Panel, scene: Scene) -> None:
    """Draw the epoch, the buttons that act on the run, and the loss curves, on which a drag rewinds."""
    session, height = scene.session, get_button_height(panel)
    decimal_count = 0 if abs(scene.epochs - round(scene.epochs)) < 1e-6 or scene.epochs > 100 else 2
    panel.text((0, height / 2), f"Epoch {scene.epochs:,.{decimal_count}f}", bold=True)
    _draw_run_buttons(panel, scene)
    panel = panel.inset(top=height)

    history, pinned = scene.history, _get_pinned_run(scene)
    series = [
        (history[:, 0], losses, SET_COLOURS[name]) for name, losses in zip(scene.evaluations, history.T[1:])
    ]
    span = 1.25 if session.epochs % 1 and session.epochs < 10 else 10.0
    while pinned and span < pinned.history[-1][0]:
        span *= 2
    chart = curves.learning(
        panel.inset(right=-4), series, (0, 1.2 * session.loss_limit), "", "loss", span=span
    )
    hint = ""
    if pinned:
        epochs, *losses = np.transpose(pinned.history)
        for values, colour in zip(losses, (TRAINING, TEST)):
            chart.curve(epochs, values, style.tint(colour, 0.7), 1.6, dashed=True)
        hint = f"Pinned: {pinned.description}"
    if "validation" in scene.evaluations:
        best = session.find_best_checkpoint()
        chart.points(
            (best.epochs, best.losses["validation"]), None, 11, edge=SET_COLOURS["validation"], width=2
        )
    if scene.is_rewound:
        chart.curve(scene.epochs, chart.ylim, INK, 2)
    if session.epochs:
        chart.area(
            move=lambda position: scene.set_controls(rewind=round(100 * position[0] / session.epochs, 2)),
            name="Rewind the run",
        )
        hint = hint or ("Rewound: Play continues from here" if scene.is_rewound else "Drag here to rewind")
    hint = hint or ("" if session.epochs else "Press Play to train")
    hint = truncate_text(hint, SMALL, chart.width - 12)
    chart.inset().text((chart.width - 5, 10), hint, CHOSEN if pinned else GREY, SMALL, "right")


def _draw_run_buttons(panel: Panel, scene: Scene) -> None:
    buttons = [("pin", "Pin again" if scene.values.pinned else "Pin run", lambda _: scene.run_command("pin"))]
    if scene.values.pinned:
        buttons.append(("unpin", "Unpin", lambda _: scene.run_command("unpin")))
    if scene.values.validation_share:
        buttons.append(("stop_early", "Stop early", lambda _: scene.run_command("stop_early")))
    else:
        buttons.append(
            ("validation_share", "+ Validation set", scene.bind(validation_share=DEFAULT_VALIDATION_SHARE))
        )
    shown = [(text, action) for name, text, action in buttons if name in scene.visible_names]
    x = panel.width + BUTTON_GAP - sum(measure_button(text) + BUTTON_GAP for text, _ in shown)
    for text, action in shown:
        x = draw_button(panel, x, 0, text, action)


def _get_pinned_run(scene: Scene) -> PinnedRun | None:
    """Return the pinned run, if it was trained on the displayed data."""
    pinned = scene.values.pinned and PinnedRun(*scene.values.pinned)
    return pinned if pinned and pinned.view_key.startswith(f"{scene.data_key} ") else None


def _compute_baseline_error(scene: Scene) -> float:
    """Return the test error of always predicting the training set's majority class, or its mean."""
    T: Array = scene.evaluations["test"].T
    if scene.problem.is_regression:
        return scene.problem.target_scale * float(np.sqrt(np.mean(T**2)))
    majority_class = np.bincount(decode_classes(scene.evaluations["training"].T)).argmax()
    return np.count_nonzero(decode_classes(T) != majority_class) / len(T)
