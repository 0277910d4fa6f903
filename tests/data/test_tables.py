"""`load_table` on the file formats that spreadsheets, pandas and R write."""

import io
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from mlpcore.data import PENGUINS, load_table

FRAME = pd.DataFrame(
    {
        "bill (mm)": [39.1, -0.5, 1250.25, 46.0, 51.125, 3e-7],
        "kind": ["Adélie", "$5 <b>", "Adélie", 'a, "b"; c', "$5 <b>", 'a, "b"; c'],
        "wing": [181, 186, 195, 2100, 190, 0],
    }
)
CLEAN_CSV = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN_CSV.split("\n", 1)
CSV_VARIANTS = {
    "clean": CLEAN_CSV,
    "semicolons": FRAME.to_csv(index=False, sep=";"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t", decimal=","),
    "byte-order mark": "\ufeff" + CLEAN_CSV,
    "utf-16": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "crlf": CLEAN_CSV.replace("\n", "\r\n"),
    "cr": CLEAN_CSV.replace("\n", "\r"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "pandas index": FRAME.to_csv(),
    "R row names": HEADER + "\n" + FRAME.set_axis(list("uvwxyz")).to_csv(header=False),
    "title": "Birds, by me\n\n" + CLEAN_CSV,
    "padded title": "Birds of 2020,,\nYear,2020,\n,,\n" + CLEAN_CSV,
    "sep line": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "empty rows": "\n" + CLEAN_CSV.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN_CSV.replace("\n", ",\n"),
    "spaces": CLEAN_CSV.replace("Adélie", " Adélie ").replace("kind", " kind\u00a0").replace(",1", ", 1"),
    "spaces around quotes": FRAME.to_csv(index=False, quoting=1).replace('","', '" , "'),
    "cr and byte-order mark": "\ufeff" + FRAME.to_csv(index=False, quoting=1, lineterminator="\r"),
    "negative in brackets": CLEAN_CSV.replace("-0.5", "($0.50)"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "spaces as delimiter": FRAME.to_csv(index=False, sep=" "),
    "thousands": CLEAN_CSV.replace("1250.25", '"1,250.25"').replace("2100", '"2,100"'),
}


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="birds.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def equals_frame(data):
    return np.array_equal(data.X, FRAME[["bill (mm)", "wing"]]) and list(data.labels) == list(FRAME["kind"])


@pytest.mark.parametrize("variant", CSV_VARIANTS)
@pytest.mark.parametrize("columns", [("kind", ["bill (mm)", "wing"]), (1, [0, 2]), ()])
def test_load_table_reads_each_variant_like_clean_file(variant, columns, write_file):
    data = load_table(write_file(CSV_VARIANTS[variant]), *columns)
    assert equals_frame(data)
    assert data.features == ("bill (mm)", "wing")
    assert len(data.notes) == (0 if columns else 1)  # the guess of the label


def test_load_table_reads_headerless_file_workbook_and_frame(write_file):
    assert equals_frame(load_table(write_file(BODY), 1, [0, 2]))
    workbook = io.BytesIO()
    FRAME.to_excel(workbook, startrow=2, startcol=1)
    assert equals_frame(load_table(write_file(workbook.getvalue(), "birds.xlsx"), "kind"))
    assert equals_frame(load_table(FRAME, "kind"))
    assert equals_frame(load_table(FRAME.astype(str).astype("category"), "kind"))


@pytest.mark.parametrize("seed", range(10))
def test_load_table_round_trips_pandas_output(seed, write_file):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 3)) * 10.0 ** rng.integers(-8, 9, 3)
    X[rng.random(X.shape) < 0.1] = np.nan
    frame = pd.DataFrame(X, columns=list("abc")).assign(t=rng.choice(["None", "no\nway", "Na", "007"], 40))
    options = {"sep": rng.choice(list(",;\t")), "decimal": rng.choice(list(".,")), "index": bool(seed % 2)}
    data = load_table(
        write_file(frame.to_csv(na_rep=rng.choice(["", "NA", "?"]), **options)), "t", ["a", "c"]
    )
    expected = frame.dropna(subset=["a", "c"])
    assert np.array_equal(data.X, expected[["a", "c"]])
    assert list(data.labels) == list(expected["t"])


def test_load_table_on_long_file_reports_late_row(write_file):
    lines = [f"{i % 7}.5,{i % 11},{'ab'[i % 2]}" for i in range(5000)]
    lines[4000:4002] = [",,", "n.d.,3,a"]
    data = load_table(write_file("\n".join(["x,y,t", *lines])), "t")
    assert data.X[:, 0].tolist() == [i % 7 + 0.5 for i in range(5000) if i not in (4000, 4001)]
    assert "'n.d.', in row 4003" in data.notes[0]


def test_load_table_prints_omitted_rows_and_singleton_classes(write_file, capsys):
    rows = "a,b,note,t\n1,2,,cat\n2,NA,,cat\n3,4,?,cat\nn.d.,4,,dog\n5,6,,\n7,1,,dog\n8,3,,dog\n9,inf,,dog\n4,4,,dgo"
    assert len(load_table(write_file(rows), "t", ["a", "b"])) == 5
    output = capsys.readouterr().out
    assert "4 of 9 rows" in output
    assert "'n.d.', in row 5" in output
    assert "'dgo' has only one row" in output


def test_load_table_accepts_numeric_names_and_labels(write_file):
    data = load_table(write_file("t,400,500\n1,0.5,2\n2.0,0.25,3\n1,0.1,4\n2,7,7"), "t")
    assert data.features == ("400", "500")
    assert data.labels.tolist() == [1, 2, 1, 2]
    assert load_table(write_file("t,x\n01,5\n1,6\n01,7\n1,8"), "t").classes.tolist() == ["01", "1"]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        (CLEAN_CSV, ("knd",), r"no column 'knd'. Choose from 'bill \(mm\)', 'kind', 'wing'"),
        (CLEAN_CSV, (7,), "position from 0 to 2"),
        (CLEAN_CSV, ("kind", ["kind"]), "not the label"),
        (bytes(range(256)), (), "could not be read"),
        ("a;t\n1,234;x\n5,678;y", (), "1,234 could have three decimals"),
        ("a;t\n1.234;x\n5.678;y", (), "1.234 could have three decimals"),
        ("a;t\n1,5;x\n2.5;y", (), "Both 2.5 and 1,5"),
        ("a,b,t\n1,2,x\n3,4,5,y\n6,7,x", (), "Row 3 .* more than the 3 cells"),
        ("a,a,t\n1,2,x\n3,4,y", ("t", ["a"]), "all called 'a'"),
        ("0,1,2\n5,6,1\n7,8,0", (2,), "could be names or data"),
        ('a,t\n1,"x\n2,y\n3,z', (), "Row 2 has an unmatched quote"),
        ("", (), "empty"),
        ("a,t\n", (), "has a header but no rows"),
        ("a\n1\n2", (), "commas, semicolons, tabs or spaces"),
        ("a b t\n1 2 x\n3 y\n4 5 x", (), "Row 3 has 2 cells separated by whitespace"),
    ],
)
def test_load_table_rejects_ambiguous_or_invalid_file(content, columns, message, write_file):
    with pytest.raises(ValueError, match=message):
        load_table(write_file(content), *columns)


def test_load_table_options_resolve_ambiguity(write_file):
    assert load_table(write_file("a;t\n1,234;x\n5,678;y"), decimal=",").X[0] == 1.234
    assert load_table(write_file("a;t\n1,234;x\n5,678;y"), decimal=".").X[0] == 1234
    assert equals_frame(load_table(write_file(CLEAN_CSV.encode("cp1252")), encoding="cp1252"))
    assert [
        len(load_table(write_file("0,1,2\n5,6,1\n7,8,0"), 2, header=header)) for header in (True, False)
    ] == [2, 3]


def test_load_table_rejects_damaged_or_oversized_file(write_file):
    with pytest.raises(ValueError, match="could not be read"):
        load_table(write_file(CLEAN_CSV, "birds.xlsx"))
    path = write_file("")
    with path.open("wb") as sparse:
        sparse.truncate(51_000_000)
    with pytest.raises(ValueError, match="limit is 50 MB"):
        load_table(path)


def test_load_table_reads_penguin_class_counts():
    data = load_table(PENGUINS, "species", ["bill_length_mm", "body_mass_g"])
    assert Counter(data.labels) == {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}


@pytest.mark.slow
def test_load_table_on_utf8_file_imports_only_numpy():
    code = (
        "import sys; from mlpcore.data import PENGUINS, load_table; load_table(PENGUINS); "
        "assert not {'pandas', 'narwhals', 'openpyxl', 'charset_normalizer'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_load_table_treats_text_in_continuous_label_as_missing(write_file):
    data = load_table(
        write_file("x,mass\n" + "".join(f"{2 * i},{i}.5\n" for i in range(40)) + "7,lost\n"), "mass"
    )
    assert data.labels.sum() == 800
    assert "'lost'" in data.notes[-1]


def test_load_table_groups_columns_with_same_missing_rows(tmp_path):
    (path := tmp_path / "gaps.csv").write_text(
        "a,b,c,kind\n1,2,3,x\n,,3,x\n4,5,,y\n5,6,7,y\n2,1,3,x\n7,7,7,y\n"
    )
    assert load_table(path, "kind", ["a", "b", "c"]).notes == (
        "Left out 2 of 6 rows: a and b are each missing in row 3; c is missing in row 4.",
    )
