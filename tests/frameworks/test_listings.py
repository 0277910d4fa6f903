"""Execute the listings of lesson 15 against scikit-learn and PyTorch.

The PyTorch tests are skipped if torch is not installed, unless MLPCORE_REQUIRE_TORCH is set.
"""

import importlib
import os
import re

import numpy as np
import pytest

from mlpcore.explorers.autodiff_and_frameworks._accumulation import run_descent

from ..support.lesson_code import execute_lesson, read_cells

pytestmark = pytest.mark.slow

LESSON = "15_autodiff_and_frameworks"


@pytest.fixture(scope="module")
def lesson_namespace():
    return execute_lesson(LESSON)


@pytest.fixture(scope="module")
def torch():
    import_module = importlib.import_module if os.getenv("MLPCORE_REQUIRE_TORCH") else pytest.importorskip
    return import_module("torch")


def list_listings(cell):
    return re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)


def execute_listings(tag, lesson_namespace):
    namespace = dict(lesson_namespace)
    (cell,) = [cell for cell in read_cells(LESSON) if tag in cell.metadata.get("tags", ())]
    for listing in list_listings(cell):
        exec(listing, namespace)
    return namespace


def test_lesson_tags_every_listing_and_imports_no_framework():
    for cell in read_cells(LESSON):
        if cell.cell_type == "code":
            assert not re.search("sklearn|torch", cell.source)
        elif list_listings(cell):
            assert cell.metadata.tags in (["scikit-learn"], ["pytorch"])


def test_scikit_learn_listings_match_autodiff_gradients(lesson_namespace):
    namespace = execute_listings("scikit-learn", lesson_namespace)
    for index, name in enumerate(["W1", "b1", "W2", "b2"]):
        actual = namespace[name] - namespace["updated"][index]
        np.testing.assert_allclose(actual, lesson_namespace["gradients"][index], atol=1e-12)
    rows = namespace["validation_rows"]
    assert namespace["classifier"].score(namespace["X"][rows], namespace["labels"][rows]) > 0.9


def test_pytorch_listings_match_autodiff_training(torch, lesson_namespace):
    namespace = execute_listings("pytorch", lesson_namespace)
    assert len(namespace["minibatches"]) == 300
    for tensor, expected in zip(namespace["model"].parameters(), lesson_namespace["parameters"], strict=True):
        np.testing.assert_allclose(tensor.detach().numpy(), expected, atol=1e-10)


@pytest.mark.parametrize("zero_grad", [False, True])
def test_zero_grad_explorer_matches_pytorch(torch, zero_grad):
    w = torch.tensor(1.0, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.1)
    for expected in run_descent(0.1, zero_grad):
        if zero_grad:
            optimizer.zero_grad()
        (w**2 / 2).backward()
        np.testing.assert_allclose([w.item(), w.grad.item()], expected, atol=1e-12)
        optimizer.step()


def test_cross_entropy_after_softmax_has_quoted_minimum(torch):
    assert round(torch.nn.CrossEntropyLoss()(torch.eye(10), torch.arange(10)).item(), 2) == 1.46
