"""A deck of five slides that uses every slide type."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlpcore.course.stored import KERNEL_METADATA

SETUP_SOURCE = """from mlpcore.exercises._questions import Question
from mlpcore.explorers.hidden_units import HiddenUnits
answer = 42
print("Set-up output")"""
QUESTION_SOURCE = 'Question("Which?", {"A": "Short.", "B": "A long " "explanation. " * 50}, "A")'


def create_deck():
    def create_cell(new_cell, slide_type, source, *tags):
        return new_cell(source, metadata={"slideshow": {"slide_type": slide_type}, "tags": list(tags)})

    cells = [
        create_cell(new_code_cell, "skip", SETUP_SOURCE),
        create_cell(new_markdown_cell, "slide", "# Title"),
        create_cell(new_markdown_cell, "slide", "## Derivation"),
        create_cell(new_markdown_cell, "fragment", "First step: $y = x^2$"),
        create_cell(new_markdown_cell, "notes", "Speaker note"),
        create_cell(new_markdown_cell, "fragment", "Second step"),
        create_cell(new_markdown_cell, "subslide", "### Explorer"),
        create_cell(new_code_cell, "-", "HiddenUnits()"),
        create_cell(new_code_cell, "slide", "print(answer)", "show-code"),
        create_cell(new_code_cell, "slide", QUESTION_SOURCE),
    ]
    return new_notebook(cells=cells, metadata=KERNEL_METADATA)
