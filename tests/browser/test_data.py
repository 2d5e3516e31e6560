import json
import re

import pytest
from playwright.sync_api import expect

from relsim_core.workspace import library
from relsim_core.workspace.importing import import_dataset
from relsim_core.workspace.loading import load_corrected, load_dataset
from relsim_core.workspace.store import Workspace
from tests.annotation.tasks import read_rows, set_label, toy_rows, write_rows
from tests.browser.harness import settle, visit

HOSTILE = "<b>bold</b> ![x](/never-fetched.png) $x^2$ **stars**"
UNCLEAR = (
    "Satz;Erstes;Zweites;Klasse\n"
    f"Honey in a jar {HOSTILE};Honey;jar;=1+1\n"
    "Smoke from a fire;fire;Smoke;**cause**\n"
    "Smoke from a fire;fire;Smoke;=1+1\n"
    "Tea in a cup;tea;mug;=1+1\n"
)
UNSEEN = """sentence,label
The <e1>quinces</e1> are in the <e2>pannier</e2>.,container
A <e2>firkin</e2> of <e1>ghee</e1>.,container
The <e1>kombucha</e1> filled the <e2>demijohn</e2>.,container
The <e2>luthier</e2> built a <e1>theorbo</e1>.,maker
A <e1>fascinator</e1> by the <e2>milliner</e2>.,maker
The <e2>chocolatier</e2> sold his <e1>pralines</e1>.,maker
"""
SPERT = {
    "tokens": ["Tea", "by", "milk", "and", "bread"],
    "entities": [{"type": "Food", "start": start, "end": start + 1} for start in (0, 2, 4)],
    "relations": [{"type": "near", "head": 0, "tail": 1}],
}


pytestmark = pytest.mark.usefixtures("in_servers_workspace")


def upload(page, name, text, side=0):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator('input[type="file"]').nth(side).set_input_files(file)
    settle(page)


def pick(page, label, option):
    page.get_by_role("combobox", name=re.compile(f"{label}$")).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def test_unclear_columns_and_bad_records_to_export_and_removal(page, server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    visit(page, f"{server.url}/Data?system=maxent")
    upload(page, "unclear.csv", UNCLEAR)
    expect(page.get_by_text("Pick the column of tagged sentences")).to_be_visible()
    for role, column in {"Sentence": "Satz", "Modifier": "Erstes", "Head": "Zweites", "Label": "Klasse"}.items():
        pick(page, role, column)
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    page.get_by_text("Go on without the 1 bad record").click()
    settle(page)
    preview = page.locator(".relsim-preview")
    expect(preview).to_contain_text(f"{HOSTILE} =1+1")
    expect(preview.locator('mark[title="modifier"]')).to_have_text(["Honey", "fire", "fire"])
    expect(page.get_by_text("with different labels: 1 example")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("unclear. 3 examples")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download")
    assert [row["Klasse"].lstrip("'") for row in read_rows(download.value.path())] == ["=1+1", "**cause**", "=1+1"]
    visit(page, f"{server.url}/Data?data=unclear")
    press(page, "Open it")
    expect(page.locator(".relsim-preview")).to_contain_text("**cause**")
    page.get_by_role("tab", name="Import").click()
    settle(page)
    press(page, "Remove")
    assert "unclear" not in library.imported_names(Workspace.default())
    press(page, "Restore")
    assert len(load_dataset("unclear").examples) == 3
    assert not [url for url in requested if "never-fetched" in url]


def test_an_update_is_shown_first_and_predictions_keep_their_table(page, server, tmp_path):
    workspace, rows = Workspace.default(), toy_rows(12, 2)
    mine = import_dataset(write_rows(tmp_path / "updated.csv", rows))
    for example in mine.tasks[0].unlabelled:
        set_label(workspace, mine, example, "Other")
    rows[12]["label"], rows[13]["sentence"] = "Part(e1,e2)", rows[13]["sentence"].replace("The", "Teh")
    visit(page, f"{server.url}/Data?data=updated&system=maxent&data-tab=Update+from+a+file")
    page.locator('input[type="file"]').first.set_input_files(write_rows(tmp_path / "new.csv", rows[1:]))
    expect(page.get_by_text("0 added, 2 changed, 1 removed.")).to_contain_text("the file's on 1, yours on 0")
    assert load_dataset("updated") == mine
    press(page, "Apply the update")
    expect(page.get_by_text("Updated updated")).to_be_visible()
    assert [e.label for e in load_corrected("updated")[0].examples[-2:]] == ["Part(e1,e2)", "Other"]

    page.get_by_role("tab", name="Predict").click()
    settle(page)
    for own in ("genre", "confidence"):
        upload(page, "new.csv", f"{own},sentence\nnews,The <e1>ice</e1> caused the <e2>fall</e2>.")
        with page.expect_download() as download:
            press(page, "Download 1 prediction")
        (row,) = read_rows(download.value.path())
        assert (next(iter(row.items())), row["label"]) == ((own, "news"), "Cause(e1,e2)")
        page.get_by_test_id("stFileChipDeleteBtn").click()
        settle(page)

    with page.expect_download() as download:
        press(page, "Download the model")
    visit(page, f"{server.url}/Data?data-tab=Predict")
    press(page, "Saved models")
    model = {"name": "theirs.relsim", "mimeType": "", "buffer": download.value.path().read_bytes()}
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(model)
    expect(page.get_by_text("labelled by maxent, trained on updated")).to_be_visible()
    page.reload()
    settle(page)
    upload(page, "new.csv", "sentence\nThe <e1>ice</e1> caused the <e2>fall</e2>.")
    with page.expect_download() as download:
        press(page, "Download 1 prediction")
    assert read_rows(download.value.path())[0]["label"] == "Cause(e1,e2)"

    page.get_by_role("tab", name="Import").click()
    settle(page)
    upload(page, "foods.json", json.dumps([SPERT]))
    expect(page.get_by_text("6 examples: 6 train")).to_be_visible()
    pick(page, "Symmetric relations", "near")
    page.keyboard.press("Escape")
    expect(page.get_by_text("5 examples: 5 train")).to_be_visible()
    press(page, "Import")
    pick(page, "Unlinked pairs are", "Still to label")
    press(page, "Apply")
    expect(page.get_by_text("foods. 5 examples: 1 train, 4 unlabelled")).to_be_visible()


def test_a_csv_with_unseen_nouns_reaches_a_score(page, server):
    visit(page, f"{server.url}/Data?source=model")
    upload(page, "crafts.csv", UNSEEN)
    press(page, "Import")
    page.get_by_role("link", name="Score it").click()
    expect(page.locator(".relsim-table").first).to_contain_text(re.compile(r"neighbours.*cross-validation\)\d+\.\d"))
