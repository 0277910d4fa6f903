"""The copy of mlpcore that a live site ships, and the links that its explorers make."""

import json
from urllib.parse import quote

import pytest

from mlpcore.course._site._runtime import _collect_package
from mlpcore.explorers import playground
from mlpcore.explorers.delta_rule import Downhill
from mlpcore.live._links import format_link, open_link
from mlpcore.live._state_keeper import StateKeeper


def test_site_package_omits_course_directory():
    assert [path for path in _collect_package(has_answers=True) if "course/" in path] == []


def create_link(explorer, visible_names=()):
    return format_link(explorer, StateKeeper(explorer, None).serialise(), visible_names)


def encode_link(name, **values):
    return quote(json.dumps({"explorer": name, "hide": [], "values": values, "steps": 0, "changes": []}))


def test_link_round_trip_keeps_settings_and_run():
    explorer = Downhill(rate=0.02, start=(0.5, 1.0), steps=3)
    assert open_link(create_link(explorer)).python() == explorer.python()
    explorer = playground("moons", hidden=(3, 2), steps=2)
    assert open_link(create_link(explorer)).python() == explorer.python()


@pytest.mark.parametrize("path", ["birds.csv", "uploads/birds.csv"])
def test_link_refuses_file_in_both_directions(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "uploads").mkdir()
    (tmp_path / path).write_text(
        "a,b,kind\n" + "".join(f"{i % 7},{i % 5},{'xy'[i % 2]}\n" for i in range(40))
    )
    with pytest.raises(ValueError, match="cannot carry your own data"):
        create_link(playground(path))
    with pytest.raises(ValueError, match="cannot be opened"):
        open_link(encode_link("workbench.Playground", data=path))


@pytest.mark.parametrize(
    "fragment",
    [
        "",
        "[]",
        encode_link("delta_rule.Downhill")[:-9],
        encode_link("delta_rule.Downhill", rate=1e9),
        encode_link("delta_rule.Downhill", gradient="print(1)"),
        encode_link("delta_rule.Downhill", absent=1),
        encode_link("workbench.Data"),
        encode_link("..course.Workspace"),
    ],
)
def test_open_link_rejects_invalid_fragment(fragment):
    with pytest.raises(ValueError, match="cannot be opened"):
        open_link(fragment)


def test_link_after_leaving_own_table_omits_its_column_names(tmp_path):
    rows = "".join(f"{i % 7},{i % 5},{i % 3},{'xy'[i % 2]}\n" for i in range(40))
    (tmp_path / "birds.csv").write_text(f"secret_a,secret_b,secret_c,secret_kind\n{rows}")
    explorer = playground(tmp_path / "birds.csv", label="secret_kind", features=["secret_a", "secret_b"])
    explorer.set(data="moons")
    assert "secret" not in create_link(explorer)
