"""Write a question paper and its mark scheme, as Markdown or LaTeX."""

import errno
import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from os import PathLike
from pathlib import Path

from ..._atomic import write_atomically
from ..._validation import get_by_name
from ._generator import TOPICS, generate_problem
from ._problem import ROUNDING_INSTRUCTION, ROUNDING_NOTE, Problem, format_markdown_task
from ._tex import format_marks, join_paragraphs

LATEX_PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\raggedright
\raggedbottom
\newcommand{\partmarks}[1]{\hspace*{\fill}\nolinebreak\mbox{\quad\textbf{[#1]}}}
\begin{document}"""

Renderer = Callable[[str, str, Sequence[Problem], bool], str]


def _render_markdown(title: str, instructions: str, problems: Sequence[Problem], has_working: bool) -> str:
    paragraphs = [f"# {title}", instructions]
    for number, problem in enumerate(problems, 1):
        paragraphs += [f"## {number}. {problem.title} ({format_marks(problem.marks)})", problem.statement]
        for label, part in problem.parts.items():
            paragraphs.append(format_markdown_task(label, part))
            if has_working:
                paragraphs.append(part.working)
    return join_paragraphs(*paragraphs)


def _render_latex(title: str, instructions: str, problems: Sequence[Problem], has_working: bool) -> str:
    paragraphs = [LATEX_PREAMBLE, rf"{{\LARGE\bfseries {title}\par}}", instructions]
    for number, problem in enumerate(problems, 1):
        question = [
            rf"\subsection*{{{number}. {problem.title} ({format_marks(problem.marks)})}}",
            problem.statement,
            r"\begin{enumerate}",
        ]
        for label, part in problem.parts.items():
            question.append(rf"\item[({label})] {part.task} \partmarks{{{part.marks}}}")
            if has_working:
                question.append(rf"\nopagebreak {part.working}")
        question.append(r"\end{enumerate}")
        # A minipage keeps a question on one page. With its working, it may be longer than a page.
        paragraphs += (
            question
            if has_working
            else [r"\bigskip\begin{minipage}{\linewidth}", *question, r"\end{minipage}"]
        )
    text = join_paragraphs(*paragraphs, r"\end{document}")
    return re.sub(r"\n\n\$\$\n(.*)\n\$\$", r"\n\\[ \1 \\]", text)


# For each file ending: the renderer, and the template of a comment.
FORMATS: dict[str, tuple[Renderer, str]] = {
    ".md": (_render_markdown, "<!-- {} -->"),
    ".tex": (_render_latex, "% {}"),
}


def _add_checksum(body: bytes, comment: str) -> bytes:
    """Prepend a comment by which an unedited file can be recognised."""
    return (
        comment.format(f"Written by mlpcore. SHA-256 of the rest: {sha256(body).hexdigest()}").encode()
        + b"\n"
        + body
    )


def _read_replaceable(path: Path, comment: str) -> bytes | None:
    """Return the content of `path`, or None if it does not exist. Raise if it is not ours to replace."""
    if not path.exists():
        return None
    content = path.read_bytes()
    if content != _add_checksum(content.partition(b"\n")[2], comment):
        message = "The file was not written by mlpcore, or has been edited. Move it or choose another name"
        raise FileExistsError(errno.EEXIST, message, str(path))
    return content


def write_paper(path: str | PathLike[str], seed: int, topics: Sequence[str] = TOPICS) -> tuple[Path, Path]:
    """Write a question paper with one problem for each topic, and its mark scheme beside it.

    Parameters
    ----------
    path : path-like
        The paper, ending in ".md" or ".tex". For "exam.tex", the mark scheme is "exam-mark-scheme.tex".
    seed : int
        Selects the problems. It is printed in the mark scheme only, since it reveals the answers.
    topics : sequence of str
        The topic of each question, from `TOPICS`, with none repeated. The default is all of them.

    Returns
    -------
    paper_path, mark_scheme_path : Path

    Raises
    ------
    FileExistsError
        If either file exists and is not an unedited output of this function. Neither is then written.
    """
    paper_path = Path(path)
    render, comment = get_by_name(FORMATS, paper_path.suffix.lower(), "file ending")
    if not topics or isinstance(topics, str) or len(set(topics)) < len(topics):
        raise ValueError(f"topics must be a list of one or more different topics, not {topics!r}.")
    problems = [generate_problem(topic, seed) for topic in topics]
    total = f"The paper is worth {format_marks(sum(problem.marks for problem in problems))}."
    paper_instructions = f"Answer every question, and show your working. {ROUNDING_INSTRUCTION} {total}"
    scheme_instructions = (
        f"Seed {seed}. {total} Award a part's marks if it follows correctly from a wrong earlier answer. "
        f"{ROUNDING_NOTE}"
    )
    paper = render("Multi-layer perceptrons: question paper", paper_instructions, problems, False)
    scheme = render("Multi-layer perceptrons: mark scheme", scheme_instructions, problems, True)

    scheme_path = paper_path.with_stem(f"{paper_path.stem}-mark-scheme")
    previous_paper = _read_replaceable(paper_path, comment)
    _read_replaceable(scheme_path, comment)
    write_atomically(paper_path, _add_checksum(f"\n{paper}\n".encode(), comment))
    try:
        write_atomically(scheme_path, _add_checksum(f"\n{scheme}\n".encode(), comment))
    except OSError:  # Do not leave a paper beside the mark scheme of another.
        if previous_paper is None:
            paper_path.unlink()
        else:
            write_atomically(paper_path, previous_paper)
        raise
    return paper_path, scheme_path
