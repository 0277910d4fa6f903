"""Appendix B: its glossary and formula sheet agree with the lessons, and its problems work in the Stepper."""

import re
from functools import cache

import nbformat
import pytest

from mlpcore.course._manifest import SOURCE_DIRECTORY
from mlpcore.exercises.problems import TOPICS, generate_problem
from mlpcore.explorers.backpropagation import Stepper

from ..support.explorer_driver import assert_page_legible

NOTEBOOK_NAME = "appendix_b_revision.ipynb"
LINK = re.compile(r"\[([^\[\]]+)\]\((\w+\.ipynb)\)")
EXAM_TERMS = [
    "neuron",
    "MLP",
    "SGD",
    "L2 regularisation",
    "maximum likelihood",
    "Heaviside",
    "class-conditional",
    "(KL) divergence",
    "cross-validation",
    "bias-variance",
]


@cache
def read_markdown(name):
    cells = nbformat.read(SOURCE_DIRECTORY / name, 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def read_section(heading):
    return read_markdown(NOTEBOOK_NAME).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def list_glossary_rows():
    """Return the term, the meaning and the lesson numbers of each row."""
    return re.findall(r"^\| (\[.*) \| (.*) \| (.*) \|$", read_section("Glossary"), re.MULTILINE)


def normalise_term(term):
    """Ignore case, a full stop and a plural ending."""
    return term.lower().removesuffix(".").removesuffix("s")


def test_glossary_terms_are_bold_in_linked_lessons():
    links = [link for terms, _, _ in list_glossary_rows() for link in LINK.findall(terms)]
    assert len(links) > 100
    undefined = [
        (term, name)
        for term, name in links
        if normalise_term(term) not in map(normalise_term, re.findall(r"\*\*(.+?)\*\*", read_markdown(name)))
    ]
    assert undefined == []


def test_glossary_is_sorted_and_names_linked_lessons():
    rows = list_glossary_rows()
    keys = [re.sub(r"[^a-z0-9 ]", "", LINK.match(terms)[1].lower()) for terms, _, _ in rows]
    assert keys == sorted(keys)
    for terms, _, lessons in rows:
        prefixes = [name.removeprefix("appendix_").partition("_")[0] for _, name in LINK.findall(terms)]
        assert {prefix.upper().removeprefix("0") for prefix in prefixes} == set(lessons.split(", "))


def test_glossary_has_exam_terms():
    terms = " ".join(terms for terms, _, _ in list_glossary_rows()).lower()
    assert [term for term in EXAM_TERMS if term.lower() not in terms] == []


def test_formula_sheet_cites_existing_equations():
    citations = [link for link in LINK.findall(read_section("Formula sheet")) if link[0].startswith("(")]
    assert len(citations) > 30
    assert [text for text, name in citations if rf"\tag{{{text[1:-1]}}}" not in read_markdown(name)] == []


def test_topic_table_lists_every_topic():
    assert tuple(re.findall(r'^\| `"(\w+)"`', read_section("Fresh problems"), re.MULTILINE)) == TOPICS


def test_example_attempt_has_one_slip():
    feedback = generate_problem("delta_rule", 3).check(
        a=-1.9, b=-2.9, c=[-2.9, 1.45, -5.8], d=[-0.32, 0.31, 0.36]
    )
    assert [result.verdict for result in feedback.results] == [
        "not right yet",
        *["error carried forward"] * 3,
    ]
    assert "bias" in feedback.results[0].message


@pytest.mark.slow
@pytest.mark.parametrize("topic", ["forward_pass", "delta_rule", "backpropagation"])
def test_stepper_draws_generated_problems(topic):
    for seed in range(12):
        for position in (0, 14, 99):
            explorer = Stepper(**generate_problem(topic, seed).given, position=position)
            for width in (400, 900):
                assert_page_legible(explorer.render_page(available_width=width), (seed, position, width))
