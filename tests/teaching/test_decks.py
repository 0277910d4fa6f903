"""The decks' structure, timings and worked numbers. nbval runs them, and tests/browser presents them."""

import builtins
import re
import symtable
from functools import cache

import nbformat
import numpy as np
import pytest

from mlpcore import Network
from mlpcore.bayes import correct_priors
from mlpcore.course._manifest import SOURCE_DIRECTORY, find_notebooks
from mlpcore.exercises import ask
from mlpcore.thresholds import corners, extend, output

DECK_PATHS = {
    path.stem.partition("_")[0]: path
    for name, path in find_notebooks(SOURCE_DIRECTORY).items()
    if name.startswith("teaching/lectures/")
}
each_deck = pytest.mark.parametrize("deck", ["lecture1", "lecture2", "lecture3", "lecture4"])


@cache
def read_cells(deck):
    return nbformat.read(DECK_PATHS[deck], 4).cells


def get_slide_type(cell):
    return cell.metadata.slideshow.slide_type


def split_cells(deck, *slide_types):
    """Group the cells, starting a new group at each cell of one of `slide_types`."""
    groups = []
    for cell in read_cells(deck):
        if get_slide_type(cell) in slide_types:
            groups.append([])
        groups[-1].append(cell)
    return groups


def find_undefined_names(source):
    """Return the global names that `source` reads, in any scope, and neither binds nor imports."""
    tables = [symtable.symtable(source, "cell", "exec")]
    for table in tables:
        tables.extend(table.get_children())
    bound_names = {s.get_name() for s in tables[0].get_symbols() if s.is_assigned() or s.is_imported()}
    read_names = {
        s.get_name() for t in tables for s in t.get_symbols() if s.is_referenced() and s.is_global()
    }
    return read_names - bound_names - set(vars(builtins))


def load_shown_code(deck):
    (cell,) = [cell for cell in read_cells(deck) if "show-code" in cell.metadata.get("tags", ())]
    namespace = {}
    exec(cell.source, namespace)
    return namespace


def test_find_undefined_names_reports_names_from_other_cells():
    source = "from a import b\n\ndef f(x):\n    return [np.exp(y) for y in b(x, len(x))]\n\nask(f)"
    assert find_undefined_names(source) == {"np", "ask"}


@each_deck
def test_code_cell_uses_no_name_from_another_cell(deck):
    """Any section, or any one slide, can therefore be cut or moved."""
    for cell in read_cells(deck):
        if cell.cell_type == "code":
            assert find_undefined_names(cell.source) == set(), cell.source


@each_deck
def test_slide_has_heading_of_its_level_and_ends_with_notes(deck):
    title_slide, *slides = split_cells(deck, "slide", "subslide")
    assert title_slide[0].source.startswith("# Lecture ")
    for first_cell, *_, last_cell in slides:
        assert first_cell.source.startswith("## " if get_slide_type(first_cell) == "slide" else "### ")
        assert get_slide_type(last_cell) == "notes"


@each_deck
def test_timings_accumulate_to_fifty_minutes(deck):
    elapsed_minutes = 0
    for cells in split_cells(deck, "slide", "subslide"):
        timing = re.match(r"\*\*([\d.]+) min, until (\d+):(\d\d)\.\*\* \w", cells[-1].source)
        elapsed_minutes += float(timing[1])
        assert int(timing[2]) + int(timing[3]) / 60 == elapsed_minutes, cells[0].source
    assert elapsed_minutes == 50


@each_deck
def test_section_asks_question(deck):
    _title, *sections, _summary = split_cells(deck, "slide")
    assert len(sections) >= 5
    for cells in sections:
        assert any("ask(" in cell.source for cell in cells if cell.cell_type == "code"), cells[0].source


@each_deck
def test_question_cites_no_equation_of_a_lesson(deck):
    for name in re.findall(r'ask\("(.+)"\)', "\n".join(cell.source for cell in read_cells(deck))):
        question = ask(name)
        assert not re.search(r" \(\d+\.\d\)", " ".join([question.prompt, *question.options.values()])), name


def test_nand_question_has_one_option_that_computes_nand():
    question = ask("lecture1.nand")
    for option in question.options:
        weights = [float(number) for number in option.strip("()").replace("−", "-").split(",")]
        assert (output(weights, corners(2)).tolist() == [1, 1, 1, 0]) == (option == question.correct)


def test_shown_epoch_converges_to_least_squares():
    train_epoch = load_shown_code("lecture2")["train_epoch"]
    rng = np.random.default_rng(0)
    X, W = extend(rng.normal(size=(21, 2))), np.zeros((2, 3))
    T = X @ rng.normal(size=(3, 2))
    for _ in range(100):
        W = train_epoch(W, X, T, 0.2, 5, rng)
    np.testing.assert_allclose(W, np.linalg.lstsq(X, T)[0].T, atol=1e-8)


def test_shown_backward_pass_matches_finite_differences():
    rng = np.random.default_rng(0)
    W1, W2, X, T = rng.normal(size=(4, 3)), rng.normal(size=(3, 5)), rng.normal(size=(3, 2)), np.eye(3)
    V1, V2 = rng.normal(size=(4, 3)), rng.normal(size=(3, 5))
    G1, G2 = load_shown_code("lecture3")["compute_gradients"](W1, W2, X, T)
    above, below = (
        Network([W1 + h * V1, W2 + h * V2], "tanh", "softmax").error(X, T, "cross_entropy")
        for h in (1e-6, -1e-6)
    )
    assert np.sum(G1 * V1) + np.sum(G2 * V2) == pytest.approx((above - below) / 2e-6)


def test_worked_backward_pass_matches_library():
    trace = Network([[[-1, 0.5]], [[1, 3]]], "sigmoid", "linear").trace([[2]], [[1.7]])
    hidden_delta, output_delta = (delta.item() for delta in trace.delta)
    text = "\n".join(cell.source for cell in read_cells("lecture3"))
    assert f"2.5 - 1.7 = {output_delta:.1f} " in text
    assert f"{hidden_delta:.1f} \\times 2 = {2 * hidden_delta:.1f} " in text
    assert ask("lecture3.second_weight").correct == f"{output_delta * trace.y[1].item():.1f}"


def test_worked_prior_correction_matches_library():
    posterior = correct_priors([[0.8, 0.2]], [0.5, 0.5], [0.1, 0.9])[0, 0]
    text = "\n".join(cell.source for cell in read_cells("lecture4"))
    assert f"{{80 + 180}} = {posterior:.2f}$$" in text
    assert f"{{0.52}} = {posterior:.2f}$$" in text
