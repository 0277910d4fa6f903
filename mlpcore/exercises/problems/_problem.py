"""A problem as data, and its display in a notebook."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from .._questions import BOX_STYLE, Question
from ._marking import Feedback, is_blank, mark_answers
from ._parts import Part
from ._tex import DECIMAL_PLACES, format_marks, join_paragraphs

ROUNDING_INSTRUCTION = f"Give answers to {DECIMAL_PLACES} decimal places."
ROUNDING_NOTE = "Each result is computed from unrounded values, so a calculator's last digit may differ."


class Problem:
    """A problem in lettered parts. As the last line of a cell it shows the questions, and no answer.

    Parameters
    ----------
    title : str
        The topic, in words.
    statement : str
        What is given, as paragraphs of plain prose with TeX between dollar signs.
    parts : sequence of Part
        The steps, in order. The attribute `parts` maps "a", "b", … to them.
    given : mapping of str to object
        The data of the statement by name. For a network problem it holds `network`, `x`, `t` and `loss`.
    """

    def __init__(self, title: str, statement: str, parts: Sequence[Part], given: Mapping[str, Any]) -> None:
        self.title = title
        self.statement = statement
        self.parts = dict(zip(ascii_lowercase, parts))
        self.given = given

    @property
    def marks(self) -> int:
        """What the whole problem is worth."""
        return sum(part.marks for part in self.parts.values())

    def check(self, **answers: Any) -> Feedback:
        """Check a student's numbers, step by step.

        Parameters
        ----------
        **answers : number, list of numbers or list of rows
            The answer to each part, by its letter. A part that is left out or given as `...` is skipped.

        Returns
        -------
        Feedback
            A verdict on each part, which names the first wrong step and, where possible, the mistake.
        """
        for label, answer in answers.items():
            if label not in self.parts and not is_blank(answer):
                raise ValueError(f"This problem has no part {label!r}. It has {', '.join(self.parts)}.")
        return mark_answers(self.parts, answers)

    def show_solution(self) -> Question:
        """Get the worked solution.

        Returns
        -------
        Question
            Put it on the last line of a cell. It stays collapsed until the student opens it.
        """
        steps = [f"**({label})** {part.working}" for label, part in self.parts.items()]
        return Question(answer=join_paragraphs(*steps, f"*{ROUNDING_NOTE}*"))

    def __repr__(self) -> str:
        return f"{self.title}: {len(self.parts)} parts, {format_marks(self.marks)}"

    def _repr_markdown_(self) -> str:
        return join_paragraphs(
            f'<div class="mlp-question" style="{BOX_STYLE}">',
            f"**{self.title}** ({format_marks(self.marks)}). {ROUNDING_INSTRUCTION}",
            self.statement,
            *(format_markdown_task(label, part) for label, part in self.parts.items()),
            "</div>",
        )


def format_markdown_task(label: str, part: Part) -> str:
    """Format a part's letter, task and marks as one Markdown paragraph."""
    return f"**({label})** {part.task} *[{format_marks(part.marks)}]*"
