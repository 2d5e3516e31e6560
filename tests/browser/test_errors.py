"""Errors and Results, in Chromium. The tests share a server, and each that writes has data of its own."""

import json
import re
import shlex
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from relsim_core import evaluate, load_dataset
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.evaluation.causes import diagnose
from relsim_core.evaluation.public import add_predictions
from relsim_core.ui.correcting import QUICK_TO_REFIT
from relsim_core.ui.long_jobs import UNASKED_UP_TO
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.store import Workspace
from tests.browser.harness import choose, settle, visit
from tests.running import command

MULTIWAY = "sample-multiway"


pytestmark = pytest.mark.usefixtures("in_servers_workspace")


def own_copy(name, copies=1):
    """The multi-way sample under another name."""
    task = load_dataset(MULTIWAY).tasks[0]
    train = tuple(replace(x, id=f"{x.id}-{n}") for n in range(copies) for x in task.train)
    return save_dataset(Dataset(name, (Task(name, train, task.test),)), Workspace.default())


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def error_report(page):
    return pd.read_csv(downloaded(page, page.get_by_role("button", name="Error report")), keep_default_na=False)


def test_an_error_leads_to_its_neighbours(page, server):
    run = evaluate(load_dataset("sample").only("Cause-Effect")).runs[0]
    outcome = run.outcome()
    error = next(e for e in diagnose(run.system, outcome).errors if outcome.gold[e.row] == "true")
    visit(page, f"{server.url}/Errors")
    page.get_by_title("true, predicted false").click()
    missed = sum(pair == ("true", "false") for pair in zip(outcome.gold, outcome.predicted, strict=True))
    expect(page.locator(".st-key-errors .relsim-row")).to_have_count(missed)
    neighbour = run.task.train[error.misled_by]
    expect(page.locator(".relsim-misled").first).to_contain_text(neighbour.text[-30:])
    page.locator(".st-key-errors .relsim-excerpt").first.click()
    expect(page.locator(".relsim-sentence")).to_have_text(outcome.examples[error.row].text)
    expect(page.locator(".st-key-neighbours [aria-pressed]")).to_contain_text(neighbour.text[-30:])
    second = run.task.train[run.system.neighbourhood(outcome.examples[error.row]).order[1]]
    page.locator(".st-key-neighbours .relsim-row").nth(1).click()
    expect(page.locator(".st-key-shared")).to_contain_text(f"Shared with {second.modifier}, {second.head}")


def test_weights_that_fix_a_test_error_are_shown_first_mark_the_score_and_can_be_undone(page, server):
    visit(page, f"{server.url}/Errors?data={MULTIWAY}&cause=other+weights+would+fix+it")
    before = error_report(page)
    page.get_by_text("Fix, tag or note").first.click()
    page.locator("polygon[data-pick]").last.click()
    expect(page.get_by_text(re.compile(r"In training they fix \d+ and break \d+"))).to_be_visible()
    assert "w.sample" not in page.url
    page.get_by_role("button", name="Apply these weights").click()
    expect(page.locator(".st-key-corrections")).to_contain_text("guided")
    guided = error_report(page)
    assert guided["id"].tolist() != before["id"].tolist()
    assert guided["signature"][0].endswith("guided-by-test:yes")
    report = json.loads(command(*shlex.split(guided["command"][0])[1:], "--json"))
    assert report["signature"] == guided["signature"][0]
    expect(page.get_by_text(f"macro-F1 {report['score']:.1f}")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Restore the earlier weights").click()
    expect(page.locator(".st-key-corrections")).to_be_hidden()
    assert error_report(page).equals(before)


def test_a_relabelled_error_stays_in_the_report_with_its_tag_and_note(page, server):
    dataset = own_copy("errors-tagged")
    visit(page, f"{server.url}/Errors?data=errors-tagged")
    page.get_by_text("Fix, tag or note").first.click()
    page.get_by_label("Tags, separated by commas").fill("metaphor")
    page.keyboard.press("Enter")
    expect(page.get_by_text("#metaphor")).to_be_visible()
    page.get_by_label("Note", exact=True).fill("ask Kim")
    first = error_report(page).iloc[0]
    assert (first["tags"], first["note"], first["is an error"]) == ("metaphor", "ask Kim", "yes")
    page.get_by_role("button", name="Take the prediction as its label").click()
    expect(page.locator(".st-key-corrections")).to_contain_text("1 corrected or added label")
    visit(page, page.url)
    last = error_report(page).iloc[-1]
    assert last[["id", "tags", "note", "is an error"]].tolist() == [first["id"], "metaphor", "ask Kim", "no"]
    assert last[["original label", "relabelled as"]].tolist() == first[["label", "predicted"]].tolist()
    page.get_by_text("Tagged or relabelled: 1").click()
    expect(page.locator(".st-key-errors .relsim-row")).to_have_count(1)
    page.get_by_text("Fix, tag or note").click()
    page.get_by_role("combobox", name="Another label").click()
    label = page.get_by_role("option").first.inner_text()
    page.get_by_role("option").first.click()
    expect(page.locator(".relsim-sentence")).to_be_hidden()
    assert list(judgements(Workspace.default(), dataset).final.values()) == [label]


def test_a_large_task_is_refitted_at_each_fix_only_where_that_is_quick(page, server):
    own_copy("errors-large", QUICK_TO_REFIT // len(load_dataset(MULTIWAY).tasks[0].train) + 1)
    visit(page, f"{server.url}/Errors?data=errors-large&system=maxent")
    count = page.get_by_text(re.compile(r"shown; \d+ errors"))
    errors = int(count.inner_text().split()[0])
    for _ in range(2):
        page.locator(".relsim-row", has_not_text="you labelled it").locator(".relsim-action").first.click()
        page.get_by_role("button", name="Take the prediction as its label").click()
        settle(page)
    expect(page.get_by_text("you labelled it")).to_have_count(2)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("you labelled it")).to_have_count(1)
    expect(count).to_contain_text(f"; {errors} errors")
    page.get_by_role("button", name="Refit now").click()
    expect(count).to_contain_text(f"; {errors - 1} errors")

    visit(page, f"{server.url}/Errors?data=errors-large&system=neighbours")
    errors = int(count.inner_text().split()[0])
    page.locator(".relsim-action").first.click()
    page.get_by_role("button", name="Take the prediction as its label").click()
    expect(count).to_contain_text(f"; {errors - 1} errors")


def test_uploaded_predictions_open_in_errors_compare_and_results(page, server):
    dataset = own_copy("errors-mine")
    test = dataset.tasks[0].test
    oracle = add_predictions(dataset, {x.id: x.label for x in test}, "oracle")
    wrong = [x for x in test if x.label != "Other"][:40]
    lines = [f"{x.id}\t{'Other' if x in wrong else x.label}" for x in test if x is not wrong[0]] + ["nobody\tOther"]
    visit(page, f"{server.url}/Errors?data=errors-mine")
    page.get_by_role("button", name="Add your predictions").click()
    upload = {"name": "bert.tsv", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("1 id not in the data, left out: nobody.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_text("40 shown; 40 errors")).to_be_visible()
    expect(page.locator(".relsim-cause", has_text="no answer")).to_contain_text("1")
    assert set(error_report(page)["id"].astype(str)) == {x.id for x in wrong}

    page.get_by_role("tab", name="Compare").click()
    broken = page.locator(".st-key-changes [data-testid=stColumn]").last
    choose(page, "From", oracle.title)
    expect(broken).to_contain_text("Broken: 40")
    broken.get_by_role("button", name="Page 2").click()
    expect(broken.locator(".relsim-row")).to_have_count(10)

    page.get_by_role("link", name="Results").click()
    expect(page.locator(".relsim-table").first).to_contain_text("bert.tsv")
    expect(page.locator(".relsim-table").first).to_contain_text("the commonest label")
    page.get_by_role("tab", name="Runs").click()
    page.get_by_placeholder("A note").first.fill("worth keeping")
    page.keyboard.press("Enter")
    expect(page.locator(".relsim-table").first).to_contain_text("worth keeping")
    assert "worth keeping" in command("runs", "list", "errors-mine")


def test_large_new_data_is_not_mined_unasked_and_own_predictions_need_no_system(page, server):
    pairs = [Example.from_pair(f"noun{n}", "thing", "AB"[n % 2], str(n)) for n in range(UNASKED_UP_TO + 51)]
    task = Task("t", tuple(pairs[50:]), tuple(pairs[:20]), dev=tuple(pairs[20:50]))
    save_dataset(Dataset("errors-unmined", (task,)), Workspace.default())
    visit(page, f"{server.url}/Errors?data=errors-unmined")
    expect(page.get_by_role("button", name="Mine it")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0)

    page.get_by_role("button", name="Add your predictions").click()
    page.locator("input[type=file]").set_input_files({"name": "dev.txt", "mimeType": "", "buffer": b"A\n" * 30})
    expect(page.get_by_text("15 shown; 15 errors in 30")).to_be_visible()
    page.keyboard.press("Escape")
    assert "split:dev" in error_report(page)["signature"][0]
    page.get_by_role("tab", name="Slices").click()
    page.get_by_role("button", name="Save chart").click()
    expect(page.get_by_test_id("stPopoverBody").locator("img")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_text("No significant difference")).to_be_visible()
    page.get_by_role("tab", name="Map").click()
    page.get_by_role("button", name="Use kernel").click()
    expect(page.get_by_role("button", name="Read it")).to_be_visible()


def test_a_fixed_row_opens_under_the_system_that_fixed_it(page, server):
    visit(page, f"{server.url}/Errors?data={MULTIWAY}&analysis=Compare&from=neighbours")
    choose(page, "To", "neighbours, paraphrases only")
    row = page.locator(".st-key-changes .relsim-row", has_text="was ").first
    label = row.locator(".relsim-chip.right").inner_text()
    row.click()
    expect(page.get_by_text("weights 0,0,1,0.5,0.5")).to_be_visible()
    expect(page.locator(".relsim-verdict")).to_contain_text(label)
    expect(page.locator(".relsim-verdict .wrong")).to_have_count(0)


def test_the_map_lists_every_example_selects_an_area_and_saves(page, server):
    visit(page, f"{server.url}/Errors?data={MULTIWAY}&analysis=Map")
    size = len(load_dataset(MULTIWAY).tasks[0].test)
    page.get_by_role("button", name="Page 2").click()
    expect(page.locator(".relsim-row")).to_have_count(size - 50)
    box = page.get_by_test_id("stVegaLiteChart").locator("svg.marks, canvas").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 250, box["y"] + 260, steps=5)
    page.mouse.up()
    selected = int(page.get_by_text(re.compile(r"\d+ selected")).inner_text().split()[0])
    assert 0 < selected < 50
    expect(page.locator(".relsim-row")).to_have_count(selected)
    page.get_by_role("button", name="Save chart").click()
    assert downloaded(page, page.get_by_role("button", name="PDF")).read_bytes().startswith(b"%PDF")


def test_a_table_shows_every_column_and_downloads_what_it_shows(page, server):
    visit(page, f"{server.url}/Results?results=Nakov+%26+Kozareva")
    table = page.locator(".relsim-table").first
    assert table.evaluate("frame => frame.scrollWidth <= frame.clientWidth")
    shown = [row.locator("td").all_inner_texts() for row in table.locator("tbody tr").all()]
    saved = pd.read_csv(downloaded(page, page.get_by_role("button", name="CSV").first), dtype=str, na_filter=False)
    assert saved.drop(columns=["signature", "command"]).to_numpy().tolist() == shown
    latex = downloaded(page, page.get_by_role("button", name="LaTeX").first).read_text()
    assert "Dice w/ TF.IDF &" in latex and "% Reproduce: relsim tables sample" in latex


def test_counts_of_the_matrix_stay_apart_in_a_narrow_window(page, server):
    page.set_viewport_size({"width": 900, "height": 768})
    visit(page, f"{server.url}/Errors?data={MULTIWAY}&directions=Apart")
    widen = "cells => cells.every(cell => (cell.textContent = '888') && cell.scrollWidth <= cell.clientWidth)"
    assert page.locator(".relsim-matrix td[data-pick]").evaluate_all(widen)
