"""`load_table` on the samples in tables/, each of which stands for one kind of misreading."""

import codecs
import io
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from mlpcore.data import _workbook, load_table

TABLES = Path(__file__).with_name("tables")
STONES = ["flint", "pumice"]
# By file: the label argument, and the expected row count, features and classes.
EXPECTED = {
    "all_words.csv": (
        "kind",
        4,
        ("colour=green", "colour=red", "shape=long", "shape=round"),
        ["berry", "pod"],
    ),
    "capped_count.csv": (None, 6, ("rooms", "area"), ["no", "yes"]),
    "cp1252.csv": ("glaze", 4, ("heat °C", "minutes"), ["doré", "mat"]),
    "double_tab.txt": (-1, 5, ("column 0", "column 1", "column 2"), [1, 2]),
    "hour_of_day.csv": (None, 48, ("hour", "wind"), ["dark", "light"]),
    "id_serial.csv": (None, 6, ("width", "mass"), STONES),
    "id_shuffled.csv": (None, 12, ("width", "mass"), STONES),
    "label_case.csv": (None, 6, ("width", "mass"), ["no", "yes"]),
    "label_missing.csv": (None, 4, ("width", "mass"), STONES),
    "mixed_cells.xlsx": ("kind", 4, ("mass", "width"), ["a", "b"]),
    "money_percent.csv": ("kind", 4, ("size", "price", "discount"), ["cup", "jug"]),
    "mostly_numeric_code.csv": (None, 6, ("width", "mass"), STONES),
    "second_sheet.xlsx": ("kind", 8, ("width", "mass"), STONES),
    "section_labels.csv": ("section", 6, ("width", "mass"), ["3.1", "3.10", "3.2"]),
    "spaces.data": (-1, 4, ("column 0", "column 1"), [1, 2]),
    "spaces_then_tab.data": (2, 4, ("column 0", "column 1"), [1, 2]),
    "stray_cell.xlsx": ("y", 20, ("x", "z"), ["a", "b"]),
    "true_false.csv": ("kind", 4, ("width", "wet"), STONES),
    "utf16_bullet.txt": ("kind", 4, ("width", "mass", "note=new•", "note=old"), ["a", "b"]),
    "word_feature.csv": ("cracked", 6, ("heat", "minutes", "glaze=gloss", "glaze=matt"), [0, 1]),
}
SAVED_FORMS = {
    "Windows ANSI": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "CSV UTF-8": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "Macintosh": lambda text: text.replace("\n", "\r").encode(),
    "empty rows": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


def save_workbook(path, rows, edit=lambda sheet: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    edit(workbook.active)
    workbook.save(path)
    return path


@pytest.mark.parametrize("name", EXPECTED)
def test_load_table_reads_sample(name):
    label, *expected = EXPECTED[name]
    data = load_table(TABLES / name, label)
    assert [len(data), data.features, data.classes.tolist()] == expected


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.endswith(".xlsx")])
def test_load_table_reads_saved_form_like_sample(name, form, tmp_path):
    text = (TABLES / name).read_text(
        {"cp1252.csv": "cp1252", "utf16_bullet.txt": "utf-16"}.get(name, "utf-8")
    )
    (tmp_path / name).write_bytes(SAVED_FORMS[form](text))
    data, expected = (load_table(directory / name, EXPECTED[name][0]) for directory in (tmp_path, TABLES))
    assert data.features == expected.features
    assert np.array_equal(data.X, expected.X) and np.array_equal(data.labels, expected.labels)


@pytest.mark.parametrize(
    ("name", "feature", "expected"),
    [
        ("mixed_cells.xlsx", "mass", [1.234, 2.345, 1.5, 3.456]),
        ("money_percent.csv", "price", [10.5, 12, 9.25, 1300]),
        ("money_percent.csv", "discount", [5, 7, 9, 2]),
        ("capped_count.csv", "rooms", [1, 2, 3, 4, 2, 4]),
        ("true_false.csv", "wet", [1, 0, 1, 0]),
        ("word_feature.csv", "glaze", [0, 1, 0, 1, 0, 1]),
    ],
)
def test_load_table_reads_sample_values(name, feature, expected):
    assert load_table(TABLES / name, -1, feature).X[:, 0].tolist() == expected


@pytest.mark.parametrize(
    ("name", "fragments"),
    [
        ("word_feature.csv", ["label glaze", "label="]),
        ("id_serial.csv", ["Sample ID (an identifier)", "features="]),
        ("label_case.csv", ["'Yes' as 'yes'", "merge_case=False"]),
        ("label_NA.csv", ["'NA'", "missing_values=[]"]),
        ("cp1252.csv", ["cp1252", "encoding="]),
        ("second_sheet.xlsx", ["'Stones'", "sheet="]),
        ("amounts.csv", ["regression", "task='classification'"]),
        ("capped_count.csv", ["'4+'", "kinds="]),
    ],
)
def test_load_table_prints_guess_with_override(name, fragments, capsys):
    load_table(TABLES / name)
    assert any(all(part in line for part in fragments) for line in capsys.readouterr().out.splitlines())


def test_load_table_options_override_guesses():
    assert load_table(TABLES / "label_NA.csv", missing_values=[]).classes.tolist() == ["AS", "EU", "NA"]
    assert load_table(TABLES / "label_case.csv", merge_case=False).classes.tolist() == ["Yes", "no", "yes"]
    assert load_table(TABLES / "tab_thousands.txt", decimal=",").X[:, 0].tolist() == [1234, 2500, 980, 3100]
    assert not load_table(TABLES / "amounts.csv", "price", task="classification").is_regression
    assert load_table(TABLES / "section_labels.csv", "section", task="regression").labels[1] == 3.1
    assert "rooms=4+" in load_table(TABLES / "capped_count.csv", kinds={"rooms": "category"}).features
    assert load_table(TABLES / "id_serial.csv", kinds={0: "number"}).features[0] == "Sample ID"


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("ditto.csv", ["kind"], "Row 3 has an unmatched quote"),
        ("tab_thousands.txt", [], "decimal="),
        ("commented.arff", [-1], "ARFF"),
        ("plain.arff", [-1], "ARFF"),
        ("header_only.csv", [], "has a header but no rows"),
        ("uncached_formulas.xlsx", ["y", ["x", "z"]], "'z' .* formulas with no stored value"),
    ],
)
def test_load_table_names_cause_of_refusal(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        load_table(TABLES / name, *arguments)


def test_load_table_accepts_three_decimal_measurements(tmp_path):
    (path := tmp_path / "a.txt").write_text("mass\tarea\tkind\n1.234\t40\ta\n2.500\t71\tb\n3.100\t90\tb\n")
    assert load_table(path).X[:, 0].tolist() == [1.234, 2.5, 3.1]


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("cp1252", ["crème", "größe", "niño"]),
        ("cp1250", ["zelená", "červená", "šťastný", "žlutá"]),
        ("cp1251", ["белый", "красный", "синий"]),
        ("utf-16-le", ["crème", "größe", "niño"]),
    ],
)
def test_load_table_guesses_encoding(encoding, classes, tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "x,t\n" + "".join(f"1.5,{name}\n" for name in classes * 2), encoding
    )
    assert load_table(path, "t").classes.tolist() == classes


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", "merged cells"])
def test_load_table_names_spreadsheet_cells_without_value(cell, tmp_path):
    def edit(sheet):
        if cell == "merged cells":
            sheet.merge_cells("B2:B3")
        else:
            sheet["B3"] = cell

    rows = [["x", "z", "y"], [1.5, 2, "a"], [2.5, 4, "b"], [0.5, 7, "a"], [3.5, 1, "b"]]
    path = save_workbook(tmp_path / "a.xlsx", rows, edit)
    with pytest.raises(ValueError, match=cell):
        load_table(path, "y", ["x", "z"])
    data = load_table(path, "y")
    assert data.features == ("x",) and cell in data.notes[0]


def test_load_table_ignores_merged_title(tmp_path):
    rows = [["Stones"], ["x", "z", "y"], [1.5, 2, "a"], [2.5, 4, "b"]]
    path = save_workbook(tmp_path / "a.xlsx", rows, lambda sheet: sheet.merge_cells("A1:C1"))
    assert load_table(path, "y").X.tolist() == [[1.5, 2], [2.5, 4]]


@pytest.mark.slow
def test_load_table_with_stray_last_cell_needs_little_memory(tmp_path):
    rows = [["x", "y"], *([i / 4, "ab"[i % 2]] for i in range(20))]
    path = save_workbook(tmp_path / "a.xlsx", rows, lambda sheet: sheet.cell(1048576, 16384, " "))
    tracemalloc.start()
    data = load_table(path, "y")
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(data) == 20 and peak_bytes < 50e6


def test_load_table_refuses_workbook_past_cell_limit_before_parsing(tmp_path, monkeypatch):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<c><v>1</v></c>" * 1001)
    (path := tmp_path / "a.xlsx").write_bytes(content.getvalue())
    monkeypatch.setattr(_workbook, "MAX_CELL_COUNT", 1000)
    with pytest.raises(ValueError, match="more cells than the limit"):
        load_table(path)
