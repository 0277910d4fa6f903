"""Check a student's numbers part by part, allowing for rounding and for errors carried forward."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np

from ..._validation import Array, check_array
from .._reports import VERDICT_COLOURS
from ._parts import Part, Values, apply_rule, are_within
from ._tex import DECIMAL_PLACES, format_marks

RIGHT, CARRIED, WRONG, UNATTEMPTED = "right", "error carried forward", "not right yet", "not attempted yet"


class PartResult(NamedTuple):
    """The verdict on one part.

    Attributes
    ----------
    label : str
        The part's letter.
    verdict : {"right", "error carried forward", "not right yet", "not attempted yet"}
        "error carried forward" means that the step is right, given a wrong earlier answer.
    message : str
        What is wrong, if anything. It never gives the expected value.
    marks : int
        The marks awarded: all of the part's for "right" and "error carried forward", and otherwise 0.
    """

    label: str
    verdict: str
    message: str = ""
    marks: int = 0


@dataclass(repr=False)
class Feedback:
    """The result of `Problem.check`. It is true if every part is right.

    Attributes
    ----------
    results : list of PartResult
        One for each part, in order.
    available_marks : int
        What the whole problem is worth.
    """

    results: list[PartResult]
    available_marks: int

    def __bool__(self) -> bool:
        return all(result.verdict == RIGHT for result in self.results)

    def _summarise(self) -> tuple[str, list[str]]:
        """Return the overall verdict, and a summary line followed by a line for each part."""
        if all(result.verdict == UNATTEMPTED for result in self.results):
            return UNATTEMPTED, ["Not attempted yet. Put an answer in place of any three dots."]
        score = f"{sum(result.marks for result in self.results)} of {format_marks(self.available_marks)}."
        lines = [f"({label}) {verdict}. {message}".strip() for label, verdict, message, _ in self.results]
        wrong_labels = [result.label for result in self.results if result.verdict == WRONG]
        if wrong_labels:
            return WRONG, [f"The first step that goes wrong is ({wrong_labels[0]}). {score}", *lines]
        return RIGHT, [f"{'Every step is right' if self else 'Right so far'}. {score}", *lines]

    def __repr__(self) -> str:
        return "\n".join(self._summarise()[1])

    def _repr_html_(self) -> str:
        verdict, (summary, *lines) = self._summarise()
        return (
            f'<div style="border-left: 4px solid {VERDICT_COLOURS[verdict]}; padding: 2px 12px">'
            f"<p><b>{escape(summary)}</b>{''.join(f'<br>{escape(line)}' for line in lines)}</p></div>"
        )


def is_blank(answer: Any) -> bool:
    """Test whether `answer` is a placeholder."""
    return answer is ... or answer is None


@np.errstate(all="ignore")  # An absurd answer may overflow.
def mark_answers(parts: Mapping[str, Part], answers: Mapping[str, Any]) -> Feedback:
    """Check `answers` against `parts`. Both are keyed by the parts' letters."""
    # Both chains hold the student's right answers, and a rounded computed value for a skipped part.
    # They differ after a wrong answer, which only `carried` holds.
    accepted: dict[str, Array] = {}
    carried: dict[str, Array] = {}
    results = []
    for label, part in parts.items():
        answer = None
        if is_blank(answers.get(label)):
            verdict, message = UNATTEMPTED, ""
        else:
            try:
                answer = _convert_answer(answers[label], part, label)
            except ValueError as error:
                verdict, message = WRONG, str(error)
            else:
                verdict, message = _judge_answer(answer, part, accepted, carried)
        results.append(PartResult(label, verdict, message, part.marks if verdict in (RIGHT, CARRIED) else 0))
        for chain, is_used in ((accepted, verdict == RIGHT), (carried, True)):
            computed = apply_rule(part.rule, chain).round(DECIMAL_PLACES)
            chain[part.name] = answer if is_used and answer is not None else computed
    return Feedback(results, sum(part.marks for part in parts.values()))


def _convert_answer(value: Any, part: Part, label: str) -> Array:
    """Return `value` in the shape of the part's answer. Axes of length 1 are ignored."""
    answer, expected = check_array(value, f"Answer {label}").squeeze(), part.answer.squeeze()
    if answer.shape != expected.shape:
        raise ValueError(f"Expected {_describe_shape(expected.shape)}, not {_describe_shape(answer.shape)}.")
    return answer.reshape(part.answer.shape)


def _describe_shape(shape: tuple[int, ...]) -> str:
    match shape:
        case ():
            return "one number"
        case (length,):
            return f"a list of {length} numbers"
        case (row_count, column_count):
            return f"{row_count} rows of {column_count} numbers"
    return f"an array of shape {shape}"


def _judge_answer(answer: Array, part: Part, accepted: Values, carried: Values) -> tuple[str, str]:
    """Return the verdict and the message."""
    if part.diagnose:
        message = part.diagnose(answer)
        return WRONG if message else RIGHT, message

    def matches(candidate: Array) -> bool:
        return are_within(answer, candidate, part.tolerance)

    if matches(part.answer) or matches(apply_rule(part.rule, accepted)):
        return RIGHT, ""
    expected = apply_rule(part.rule, carried)
    if matches(expected):
        return CARRIED, "This step follows from your earlier numbers, so it earns its marks."
    for message, rule in part.mistakes.items():
        if matches(apply_rule(rule, carried)):
            return WRONG, message
    if matches(-expected):
        return WRONG, "The sign is flipped."
    if any(np.allclose(answer, expected.round(places)) for places in range(1, DECIMAL_PLACES)):
        return WRONG, f"It is rounded too far. Give {DECIMAL_PLACES} decimal places."
    wrong_indices = np.argwhere(~(np.abs(answer - expected) <= part.tolerance)) + 1
    if len(wrong_indices) == answer.size:
        return WRONG, "Check the formula, and then the arithmetic."
    if answer.ndim == 2:  # As in the lessons, rows count from 1. A column is named by its position.
        row, column = wrong_indices[0]
        return WRONG, f"Some entries are right. Check row {row}, entry {column} from the left."
    return WRONG, f"Some entries are right. Check entry {wrong_indices[0, 0]}."
