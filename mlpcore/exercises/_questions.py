"""Self-check questions and worked answers, read from questions/LESSON.toml.

A question is Markdown with a `<details>` element for each option, so it needs no kernel and no script.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._validation import get_by_name

QUESTION_DIRECTORY = Path(__file__).with_name("questions")
# In an output's metadata: what may be stored in place of data that holds an answer. See `course.stored`.
PUBLIC_DATA_KEY = "mlpcore_public"
BOX_STYLE = "border-left: 4px solid #0072b2; padding: 2px 12px"
OPTION_STYLE = "border: 1px solid #b4bac2; border-radius: 6px; margin: 6px 0; padding: 5px 10px"


@dataclass(repr=False)
class Question:
    """A question whose answer is revealed only when the student chooses an option or opens the worked answer.

    Parameters
    ----------
    prompt : str
        The question. This and the other texts are Markdown, with TeX between dollar signs.
    options : mapping of str to str
        Each option, and the explanation that choosing it reveals.
    correct : str
        The option that is right.
    answer : str
        A worked answer, for a question that has no options.
    """

    prompt: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    correct: str = ""
    answer: str = ""

    def __post_init__(self) -> None:
        if self.options:
            get_by_name(self.options, self.correct, "correct option")
        elif not self.answer:
            raise ValueError("A question needs options or an answer.")

    def __repr__(self) -> str:
        return self.prompt or "Worked answer"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        folds = [
            _format_fold(option, f"**{'Right' if option == self.correct else 'Not quite'}.** {explanation}")
            for option, explanation in self.options.items()
        ]
        if self.answer:
            folds.append(_format_fold("Worked answer", self.answer))
        heading = f"**Choose one.** {self.prompt}" if self.options else self.prompt
        markdown = f'<div class="mlp-question" style="{BOX_STYLE}">\n\n{heading}\n\n{"".join(folds)}</div>'
        reminder = "*Run this cell to answer.*" if self.options else "*Run this cell for a worked answer.*"
        public = "\n\n".join([heading, "\n".join(f"- {option}" for option in self.options), reminder]).strip()
        return {"text/plain": repr(self), "text/markdown": markdown}, {
            PUBLIC_DATA_KEY: {"text/markdown": public}
        }


def _format_fold(summary: str, content: str) -> str:
    opening = f'<details style="{OPTION_STYLE}"><summary style="cursor: pointer">{summary}</summary>'
    return f"{opening}\n\n{content.strip()}\n\n</details>\n"


def ask(name: str) -> Question:
    """Get one of the course's self-check questions.

    Parameters
    ----------
    name : str
        The lesson and the question, such as "softmax.shift".

    Returns
    -------
    Question
        Put it on the last line of a cell to show it.
    """
    lesson, _, key = name.partition(".")
    path = get_by_name(
        {path.stem: path for path in sorted(QUESTION_DIRECTORY.glob("*.toml"))}, lesson, "lesson"
    )
    return Question(**get_by_name(tomllib.loads(path.read_text(encoding="utf-8")), key, "question"))
