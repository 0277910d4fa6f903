"""`mlpcore export`."""

import re

import nbformat
import pytest

from mlpcore.course._manifest import SOURCE_DIRECTORY, find_notebooks
from mlpcore.course._site import export_site
from mlpcore.course._site._markdown import PageRenderer
from mlpcore.course._site._output import write_files

from .conftest import run_git, run_python, write_notebook


def export_website(course_directory, output_directory):
    return export_site(find_notebooks(course_directory), output_directory)


def find_broken_links(page_path):
    links = re.findall(r'href="([^"#:]+)["#]', page_path.read_text(encoding="utf-8"))
    return [link for link in links if not (page_path.parent / link).exists()]


@pytest.mark.slow
def test_export_has_figures_formulas_and_links(tmp_path):
    export_website(SOURCE_DIRECTORY, tmp_path)
    for name, path in find_notebooks(SOURCE_DIRECTORY).items():
        page_path = (tmp_path / name).with_suffix(".html")
        page = page_path.read_text(encoding="utf-8")
        assert page.count("<img ") >= path.read_text(encoding="utf-8").count('"image/png": "')
        assert "<script" not in page or "lectures/" in name  # A deck needs a script to change slides.
        assert 'class="math-core-error"' not in page
        prose = re.sub(r"<(pre|code|script)[ >].*?</\1>", "", page, flags=re.S)
        assert "$" not in prose, f"{name} has TeX that was not converted"
        assert find_broken_links(page_path) == []


def test_export_refuses_to_replace_user_page(tmp_path):
    (tmp_path / "index.html").write_text("my home page")
    with pytest.raises(FileExistsError):
        export_website(SOURCE_DIRECTORY, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my home page"]


@pytest.mark.slow
def test_export_uses_workspace_and_omits_user_files(clone):
    write_notebook(clone.source / "Untitled.ipynb", "private")
    assert f"Exporting the lessons in {clone.source}\n" in clone.run("export", "web")[1]
    clone.start()
    write_notebook(clone.workspace / "03_regions.ipynb", "my edit")
    assert f"Exporting the lessons in {clone.workspace}\n" in clone.run("export", "web")[1]
    assert "my edit" in (clone.root / "web/03_regions.html").read_text()
    pages = list((clone.root / "web").rglob("*.*"))
    assert {page.stem for page in pages} == {"index", "00_start", "03_regions", "appendix_a_primer", "lab_1"}
    assert [link for page in pages for link in find_broken_links(page)] == []
    clone.run("export", "web", "--folder", "notebooks")
    assert "my edit" not in (clone.root / "web/03_regions.html").read_text()


@pytest.mark.parametrize("execution_count", [None, 1])
@pytest.mark.slow
def test_export_of_cleared_lesson_runs_it_in_memory(execution_count, tmp_path):
    source = "from mlpcore.explorers.start_here import FirstNetwork\nFirstNetwork()"
    path = write_notebook(tmp_path / "02_xor.ipynb", "", "unfinished(", source)
    notebook = nbformat.read(path, 4)
    notebook.cells[1].metadata.tags = ["exercise"]
    for cell in notebook.cells[1:]:
        cell.execution_count = execution_count
    notebook.cells.append(nbformat.v4.new_raw_cell("raw"))
    nbformat.write(notebook, path)
    content = path.read_bytes()
    export_website(tmp_path, tmp_path / "web")
    page = (tmp_path / "web/02_xor.html").read_text(encoding="utf-8")
    assert page.count('<img src="data:image/png;base64,iVBOR') == 1
    assert path.read_bytes() == content


@pytest.mark.slow
def test_export_after_failed_write_completes(clone):
    clone.run("export", "web")
    page_path = clone.root / "web/00_start.html"
    original = page_path.read_bytes()
    clone.pull_release("word " * 100_000)
    status, output = clone.run("export", "web", file_size_limit=262_144)
    assert status == 1 and "File too large" in output and "Traceback" not in output
    assert page_path.read_bytes() == original
    assert clone.run("export", "web")[0] == 0 and page_path.read_text().count("word ") >= 99_999


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (r"$\boldsymbol\delta$", "𝜹"),
        (r"$\mathbb E$", "𝔼"),
        (r"$\mathbf x$", "𝐱"),
        (r"$$a = b \tag{4.1}$$", '<span class="equation-number">(4.1)</span>'),
        (r"$\begin{pmatrix} 1 \cr 2 \end{pmatrix}$", "</mtr><mtr>"),
        ("## The chain rule", '<h2 id="The-chain-rule">'),
        ("<details><summary>1. It is $x$</summary>\n\ntext\n\n</details>", "<summary>1. It is <math>"),
        ("<details><summary>A</summary>\n\nhidden\n\n</details>", "<p>hidden</p>\n</details>"),
        (r"$a \lt b$ and `<b>`", "<code>&lt;b&gt;</code>"),
    ],
)
def test_render_markdown_converts_formulas_and_headings(markdown, expected):
    assert expected in PageRenderer().render_markdown(markdown)


@pytest.mark.slow
def test_export_of_named_notebooks_without_answers_omits_them(tmp_path):
    fold = "<details><summary>Worked answer</summary>\n\nSECRET\n\n</details>"
    sources = [
        "from mlpcore.exercises import ask\nask('softmax.shift')",
        "from mlpcore.exercises.softmax import check\ndef stable_softmax(Z):\n    return ...\ncheck(stable_softmax)",
        "def double(x):\n    ### BEGIN SOLUTION\n    return 'SECRET'\n    ### END SOLUTION",
    ]
    write_notebook(
        tmp_path / "lab.ipynb", f"# Lab\n[the other](x/other.ipynb), [absent](a.ipynb)\n\n{fold}", *sources
    )
    write_notebook(tmp_path / "x/other.ipynb", "# Other")
    answers = ["SECRET", "factor cancels", "exponentials = "]
    for options, expected in (([], answers), (["--no-answers"], [])):
        status, output = run_python(
            "-m", "mlpcore", "export", "web", "lab.ipynb", "x/other.ipynb", *options, cwd=tmp_path
        )
        assert status == 0, output
        page = (tmp_path / "web/lab.html").read_text(encoding="utf-8")
        assert [answer for answer in answers if answer in page] == expected
        assert "They all grow" in page and '<a href="other.html">the other</a>, absent' in page


def test_export_without_answers_refuses_solved_exercise(tmp_path):
    notebook = nbformat.read(write_notebook(tmp_path / "lab.ipynb", "", "check(f)"), 4)
    notebook.cells[1].metadata.tags = ["exercise"]
    notebook.cells[1].outputs = [
        nbformat.v4.new_output("display_data", {"text/plain": "f: right. It passes."})
    ]
    nbformat.write(notebook, tmp_path / "lab.ipynb")
    with pytest.raises(ValueError, match=r"cell 2 \(check\(f\)\) holds a correct answer"):
        export_site({"lab.ipynb": tmp_path / "lab.ipynb"}, tmp_path / "web", has_answers=False)


def test_write_files_deletes_only_earlier_export(tmp_path):
    write_files({"a/answers.whl": b"1", "page.html": b"1"}, tmp_path, is_live=True)
    (tmp_path / "CNAME").write_text("mine")
    with pytest.raises(FileExistsError):
        write_files({"CNAME": b"2"}, tmp_path, is_live=True)
    write_files({"page.html": b"2"}, tmp_path, is_live=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["CNAME", "page.html", "site-files.json"]
    assert (tmp_path / "page.html").read_bytes() == b"2"


def test_live_export_without_npm_names_it_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("MLPCORE_CACHE_DIRECTORY", str(tmp_path / "cache"))
    with pytest.raises(OSError, match="needs Node.js"):
        export_site({"a.ipynb": write_notebook(tmp_path / "a.ipynb", "# A")}, tmp_path / "web", is_live=True)
    assert not (tmp_path / "web").exists() and list((tmp_path / "cache").iterdir()) == []


@pytest.mark.slow
def test_describe_unpublished_edits_names_working_copy_and_unpushed_files(clone):
    script = "from mlpcore.course._preview import *; print(describe_unpublished_edits(Path('mlpcore-course')), end='')"
    clone.start()
    assert run_python("-c", script, cwd=clone.root, import_path=clone.root) == (0, "")
    write_notebook(clone.workspace / "03_regions.ipynb", "my edit")
    write_notebook(clone.source / "00_start.ipynb", "committed, but not pushed")
    run_git(clone.root, "commit", "-qam", "Edit")
    _, report = run_python("-c", script, cwd=clone.root, import_path=clone.root)
    assert f"03_regions.ipynb to {clone.source / '03_regions.ipynb'}" in report
    assert "  notebooks/00_start.ipynb" in report and "appendix" not in report


@pytest.mark.slow
def test_workspace_update_keeps_lesson_with_saved_explorer_state(clone):
    clone.start()
    path = clone.workspace / "03_regions.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[0].metadata.mlpcore = {"version": 1, "explorers": {"0-a": {"values": {"rate": 1}}}}
    nbformat.write(notebook, path)
    content = path.read_bytes()
    clone.pull_release("second edition")
    assert "Kept your own 03_regions.ipynb" in clone.start()
    assert path.read_bytes() == content
