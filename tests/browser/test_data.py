import json
import re

from playwright.sync_api import expect

from relsim_core.workspace import library
from relsim_core.workspace.importing import import_dataset
from relsim_core.workspace.loading import load_corrected, load_dataset
from relsim_core.workspace.store import Workspace
from tests.annotation.tasks import read_rows, set_label, toy_rows, write_rows
from tests.browser.harness import Server, settle, visit
from tests.data.test_downloads import serving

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


def test_unclear_columns_and_bad_records_to_export_restart_and_removal(page, home):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with Server(home) as server:
        visit(page, f"{server.url}/Data?system=maxent")
        upload(page, "mine.csv", UNCLEAR)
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
        expect(page.get_by_text("mine. 3 examples")).to_be_visible()
        with page.expect_download() as download:
            press(page, "Download")
        assert [row["Klasse"].lstrip("'") for row in read_rows(download.value.path())] == ["=1+1", "**cause**", "=1+1"]
        server.restart()
        visit(page, f"{server.url}/Data?data=mine")
        press(page, "Open it")
        expect(page.locator(".relsim-preview")).to_contain_text("**cause**")
        page.get_by_role("tab", name="Import").click()
        settle(page)
        press(page, "Remove")
        expect(page.get_by_text("None yet.")).to_be_visible()
        assert library.imported_names(Workspace.default()) == []
        press(page, "Restore")
        assert len(load_dataset("mine").examples) == 3
    assert not [url for url in requested if "never-fetched" in url]


def test_an_update_is_shown_first_and_predictions_keep_their_table(page, home, tmp_path, without_lm):
    workspace, rows = Workspace.default(), toy_rows(12, 2)
    mine = import_dataset(write_rows(tmp_path / "mine.csv", rows))
    for example in mine.tasks[0].unlabelled:
        set_label(workspace, mine, example, "Other")
    rows[12]["label"], rows[13]["sentence"] = "Part(e1,e2)", rows[13]["sentence"].replace("The", "Teh")
    with Server(home, env=without_lm) as server:
        visit(page, f"{server.url}/Data?data=mine&system=maxent&data-tab=Update+from+a+file")
        page.locator('input[type="file"]').first.set_input_files(write_rows(tmp_path / "new.csv", rows[1:]))
        expect(page.get_by_text("0 added, 2 changed, 1 removed.")).to_contain_text("the file's on 1, yours on 0")
        assert load_dataset("mine") == mine
        press(page, "Apply the update")
        expect(page.get_by_text("Updated mine")).to_be_visible()
        assert [e.label for e in load_corrected("mine")[0].examples[-2:]] == ["Part(e1,e2)", "Other"]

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

        page.get_by_role("tab", name="Import").click()
        settle(page)
        upload(page, "docs.json", json.dumps([SPERT]))
        expect(page.get_by_text("6 examples: 6 train")).to_be_visible()
        pick(page, "Symmetric relations", "near")
        page.keyboard.press("Escape")
        expect(page.get_by_text("5 examples: 5 train")).to_be_visible()
        press(page, "Import")
        pick(page, "Unlinked pairs are", "Still to label")
        press(page, "Apply")
        expect(page.get_by_text("docs. 5 examples: 1 train, 4 unlabelled")).to_be_visible()


def test_a_csv_with_unseen_nouns_reaches_a_score_on_tune(page, home):
    with Server(home) as server:
        visit(page, f"{server.url}/Data?source=model")
        upload(page, "crafts.csv", UNSEEN)
        press(page, "Import")
        expect(page.get_by_text("Mined 6 examples")).to_be_visible()
        page.get_by_test_id("stMain").get_by_role("link", name="Tune").click()
        page.wait_for_url("**/Tune*")
        settle(page)
        expect(page.locator('[data-show="held-out"]')).to_have_text(re.compile(r"^\d+\.\d$"))


def test_a_failed_download_takes_the_archive_by_hand(page, home, shared_data):
    with (
        serving(b"", status=404) as (url, asked),
        Server(home, env={"RELSIM_DOWNLOAD_URL": url, "no_proxy": "127.0.0.1"}) as server,
    ):
        visit(page, f"{server.url}/Data")
        assert asked == []
        press(page, "Download SemEval-2007 Task 4")
        expect(page.get_by_role("alert")).to_contain_text("the server answered 404")
        page.locator('input[type="file"]').nth(2).set_input_files(shared_data / "SemEval2007-Task4.tar.gz")
        expect(page.get_by_text("1,529 examples in 7 tasks")).to_be_visible()
