"""The playground in JupyterLab."""

import re

from playwright.sync_api import expect

from mlpcore import load
from mlpcore.data import PENGUINS

DROP_FILE = """(canvas, [name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  for (const type of ["dragover", "drop"]) {
    canvas.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
  }
}"""


def open_playground(lab, **context_options):
    source = "from mlpcore.explorers import playground\nexplorer = playground()\nexplorer"
    lab.open_notebook(lab.write_notebook(source), **context_options)
    lab.run_all_cells()
    return lab.find_explorer("Playground")


def select_target(explorer, name):
    """Press Space until the keyboard's cursor announces `name`."""
    explorer.canvas.focus()
    for _ in range(60):
        explorer.page.keyboard.press("Space")
        if explorer.container.locator("i[role=status]").text_content() == name:
            return
    raise AssertionError(f"The keyboard does not reach {name!r}.")


def test_playground_fits_window_and_works_by_keyboard(lab):
    explorer = open_playground(lab)
    assert explorer.container.bounding_box()["height"] < 580
    for name in ("Data set: moons", "Input x₁x₂, off", "Add a unit in layer 1"):
        select_target(explorer, name)
        with explorer.expect_frame():
            lab.page.keyboard.press("Enter")
    assert lab.execute_code("assert explorer.data == 'moons' and explorer.network.sizes == (3, 7, 1)") == "ok"

    with explorer.expect_frame():
        lab.page.set_viewport_size({"width": 1920, "height": 1080})
    bounds = explorer.canvas.bounding_box()
    assert bounds["width"] > 1400 and bounds["height"] > 700


def test_play_keeps_controls_in_position_and_updates_screen_reader_text(lab):
    explorer = open_playground(lab)
    expected = explorer.get_control("rate").bounding_box()["x"]
    explorer.get_control("play").click()
    expect(explorer.get_control("play")).to_have_text("Pause")
    assert explorer.get_control("rate").bounding_box()["x"] == expected
    expect(explorer.container.locator("figcaption")).to_contain_text(re.compile("Epoch [1-9]"))


def test_dropped_table_trains_network_that_is_saved_copied_and_loaded(lab):
    explorer = open_playground(lab, permissions=["clipboard-read", "clipboard-write"])
    with explorer.expect_frame():
        explorer.canvas.evaluate(DROP_FILE, ["birds.csv", PENGUINS.read_text()])
    explorer.click_button("Save and load")
    with lab.page.expect_download() as download:
        explorer.click_button("Save network")
    assert load(download.value.path()).classes_.tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    with explorer.expect_frame():
        explorer.click_button("Copy as PyTorch")
    assert "nn.Linear(6, 3)" in lab.page.evaluate("navigator.clipboard.readText()")
    explorer.canvas.evaluate(DROP_FILE, ["birds.json", download.value.path().read_text()])
    expect(explorer.container.locator("figcaption")).to_contain_text("Started from birds.json")


def test_upload_accepts_table_larger_than_one_message(lab, tmp_path):
    header, *rows = PENGUINS.read_text().replace("Adelie", "<b>$é</b>").splitlines()
    padded_rows = [f"{header},remarks", *(f"{row},{'x' * 33_000}" for row in rows), "typo,,1,2,3,4,,5,"]
    (tmp_path / "penguins.csv").write_text("\n".join(padded_rows), encoding="utf-8")
    explorer = open_playground(lab)
    with explorer.expect_frame():
        with lab.page.expect_file_chooser() as chooser:
            select_target(explorer, "Data set: your file")
            lab.page.keyboard.press("Enter")
        chooser.value.set_files(tmp_path / "penguins.csv")
    explorer.click_button("Your table")
    expect(explorer.container.locator("aside")).to_contain_text("Left out 12 of 345 rows")
    expect(explorer.get_control("click")).to_contain_text("adds <b>$é</b>")
    expect(explorer.get_control("label")).to_be_visible()
    assert not explorer.container.locator("b").count()
