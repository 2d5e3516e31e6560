"""Home, Explore, Tune, Errors and Results, in Chromium."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from relsim_core import Neighbours, Weights, load_dataset
from relsim_core.annotation.labels import judgements
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.markup import tagged
from relsim_core.evaluation.causes import explain_errors
from relsim_core.evaluation.runs import Run
from relsim_core.models.neighbours.weights import Setting
from relsim_core.ui.correcting import QUICK_TO_REFIT
from relsim_core.ui.frame import PAGES
from relsim_core.workspace import log
from relsim_core.workspace.library import save_dataset
from tests.browser.harness import Server, drag, new_tab, settle, slider_weights, visit

HELD_OUT = '[data-show="held-out"]'


def fitted(data="sample", task=0):
    task = load_dataset(data).tasks[task]
    return Run(task, Neighbours().fit(task.train))


@pytest.mark.parametrize("data", ["sample", "sample-multiway"])
def test_the_score_follows_the_thumb_before_release(page, server, data):
    system = fitted(data).system
    visit(page, f"{server.url}/Tune?data={data}")
    expect(page.locator(HELD_OUT)).to_have_text(f"{system.rescore():.1f}")
    url, seen = page.url, set()
    for share in drag(page, "w_rel", [0, 0.3, 0.6, 1, 0.2]):
        weights = slider_weights(page)
        assert weights.w_rel == share
        assert page.locator(HELD_OUT).inner_text() == f"{system.at(Setting(weights)).rescore():.1f}"
        assert page.url == url
        seen.add(page.locator(HELD_OUT).inner_text())
    assert len(seen) > 1
    expect(page.get_by_text(f"Now: weights {weights},")).to_be_visible()


def test_weights_hold_across_pages_and_reloads_and_reach_the_command(page, server, browser, relsim):
    system = fitted().system
    visit(page, f"{server.url}/Tune")
    page.locator('polygon[data-mod="2"][data-head="2"]').click()
    page.get_by_role("slider", name="w_hyp").press("End")
    for _ in range(2):
        page.get_by_role("slider", name="w_mod").press("ArrowRight")
    chosen = Weights(0.4, 0.2, 0.4, 1, 0)
    expect(page.get_by_text(f"Now: weights {chosen},")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_text(f"weights {chosen}, k = 1")).to_be_visible()
    settle(page)
    page.reload()
    page.get_by_role("link", name="Tune").click()
    expect(page.locator(HELD_OUT)).to_have_text(f"{system.at(Setting(chosen)).rescore():.1f}")

    other = new_tab(browser)
    visit(other, f"{server.url}/Tune")
    assert slider_weights(other) == system.setting_.weights != chosen
    other.close()

    page.get_by_role("button", name="Save or load").click()
    page.get_by_role("textbox", name="Name").fill("mine")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved. Use it with")).to_be_visible()
    report = json.loads(relsim("evaluate", "sample", "--settings", "mine", "--json").stdout)
    assert report["tasks"]["Cause-Effect"]["weights"] == vars(chosen)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Auto-tune").click()
    expect(page.locator(HELD_OUT)).to_have_text(f"{system.rescore():.1f}")
    assert slider_weights(page) == system.setting_.weights


def test_k_voting_and_context_reach_the_live_score(page, server):
    system = fitted().system
    visit(page, f"{server.url}/Tune")
    for name, change in (("k", {"k": 2}), ("context", {"k": 2, "context": 0.1})):
        page.locator(f".st-key-{name}").get_by_role("slider").press("ArrowRight")
        setting = replace(system.setting_, **change)
        expect(page.get_by_text(f"Now: {setting} (")).to_be_visible()
        expect(page.locator(HELD_OUT)).to_have_text(f"{system.at(setting).rescore():.1f}")
    page.get_by_role("button", name="With k").click()
    expect(page.get_by_text(f"Now: {system.at(setting).tuned(vote_too=True)} (")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    expect(page.locator(".st-key-shared")).to_contain_text("the sentence")


def test_an_area_of_the_map_selects_examples(page, server):
    visit(page, f"{server.url}/Errors?analysis=Map&part=train")
    expect(page.get_by_text("42 on the map")).to_be_visible()
    box = page.get_by_test_id("stVegaLiteChart").locator("svg.marks, canvas").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 260, steps=5)
    page.mouse.up()
    selected = int(page.get_by_text(re.compile(r"\d+ selected")).inner_text().split()[0])
    assert 0 < selected < 42
    expect(page.locator(".relsim-row")).to_have_count(selected)


def test_an_error_leads_to_its_neighbours(page, server):
    run = fitted()
    outcome = run.outcome()
    error = next(e for e in explain_errors(run.system, outcome) if outcome.gold[e.row] == "true")
    visit(page, f"{server.url}/Errors")
    page.get_by_title("true, predicted false").click()
    missed = sum(pair == ("true", "false") for pair in zip(outcome.gold, outcome.predicted, strict=True))
    expect(page.locator(".st-key-errors .relsim-row")).to_have_count(missed)
    neighbour = run.task.train[error.misled_by]
    expect(page.locator(".relsim-misled").first).to_contain_text(neighbour.text[-30:])
    page.locator(".st-key-errors .relsim-excerpt").first.click()
    expect(page.locator(".relsim-sentence")).to_have_text(outcome.examples[error.row].text)
    expect(page.locator(".st-key-neighbours [aria-pressed]")).to_contain_text(neighbour.text[-30:])
    expect(page.locator(".relsim-terms .relsim-heading")).to_have_count(5)
    second = run.task.train[run.system.neighbourhood(run.task.target(f"{outcome.part}-{error.row}")).order[1]]
    page.locator(".st-key-neighbours .relsim-row").nth(1).click()
    expect(page.locator(".st-key-shared")).to_contain_text(f"Shared with {second.modifier}, {second.head}")


def test_an_error_can_be_tagged_exported_and_fixed_by_other_weights(page, server):
    visit(page, f"{server.url}/Errors?part=train&cause=other+weights+would+fix+it")
    page.get_by_text("Fix, tag or note").first.click()
    sentence = page.locator(".relsim-sentence").inner_text()
    page.get_by_label("Tags, separated by commas").fill("metaphor")
    page.keyboard.press("Enter")
    expect(page.get_by_text("#metaphor")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Error report").click()
    tagged_rows = pd.read_csv(download.value.path()).dropna(subset="tags")
    assert [re.sub("</?e[12]>", "", text) for text in tagged_rows["sentence"]] == [sentence]
    page.locator("polygon[data-pick]").first.click()
    expect(page.get_by_text("#metaphor")).to_have_count(0)
    assert "w.Cause-Effect" in page.url


def test_a_struck_term_is_marked_and_can_be_restored(page, server):
    visit(page, f"{server.url}/Explore?mode=Type&typed=coffee+guy")
    page.locator('[data-pick="mod_coh:tea"]').click()
    page.get_by_role("button", name="Strike this term").click()
    expect(page.locator(".relsim-terms s")).to_have_text("tea")
    expect(page.locator(".st-key-corrections")).to_contain_text("1 struck term")
    page.get_by_role("button", name="Restore this term").click()
    expect(page.locator(".relsim-terms s")).to_have_count(0)


def test_editing_the_sentence_updates_the_kernels_account(page, server):
    visit(page, f"{server.url}/Explore?system=kernel")
    page.get_by_role("button", name="Edit", exact=True).click()
    box = page.get_by_label("Two nouns or a sentence")
    for verb, label in (("was caused by", "true"), ("is kept in a box next to", "false")):
        box.fill(f"The <e2>damage</e2> {verb} the <e1>storm</e1>.")
        box.press("Enter")
        expect(page.locator(".relsim-sentence")).to_contain_text(verb)
        expect(page.locator(".st-key-pushes")).to_contain_text(f"For {label}")
    visit(page, f"{server.url}/Tune?system=kernel")
    page.locator('[data-testid="stForm"]').get_by_role("slider").first.press("End")
    page.get_by_role("button", name="Refit").click()
    expect(page.locator(".st-key-changes")).to_contain_text("Broken")


def test_every_page_opens_without_the_language_model(page, home, without_lm):
    views = [f"Errors?analysis={tab}" for tab in ("Slices", "Compare", "Map")] + ["Results?results=Systems"]
    with Server(home, env=without_lm) as server:
        for path in ["", *list(PAGES)[1:], *views]:
            visit(page, f"{server.url}/{path}")
            assert page.locator(".relsim-error").count() == 0, path
        visit(page, f"{server.url}/Explore?mode=Type&typed=otter+weir")
        expect(page.locator(".relsim-error")).to_contain_text("lm extra")


def test_a_table_downloads_as_latex(page, server):
    visit(page, f"{server.url}/Results")
    with page.expect_download() as download:
        page.get_by_role("button", name="LaTeX").first.click()
    assert "Dice w/ TF.IDF &" in download.value.path().read_text()


def test_users_text_stays_text(page, home, tmp_path):
    markup = "<b class=injected>**$x$** ![](/missing.png)"
    rows = [(f"={markup} {tagged(x)}", f"{markup}{x.label}") for x in load_dataset("sample").tasks[0].examples]
    pd.DataFrame(rows, columns=["sentence", "label"]).to_csv(tmp_path / "own.csv", index=False)
    with Server(home, tmp_path / "own.csv") as server:
        for path in ("Explore", "Tune", "Errors", "Errors?analysis=Compare"):
            visit(page, f"{server.url}/{path}")
            expect(page.locator(".relsim-chip", has_text=markup).first).to_be_visible()
            assert page.locator(".injected, .katex, img[src*=missing]").count() == 0


def test_a_large_task_is_refitted_on_request_and_not_at_each_fix(page, home, tmp_path):
    train = load_dataset("sample-multiway").tasks[0].train
    copies = tuple(
        replace(x, id=f"{x.id}-{n}", text=f"{x.text} {n}")
        for n in range(QUICK_TO_REFIT // len(train) + 1)
        for x in train
    )
    test = load_dataset("sample-multiway").tasks[0].test
    save_dataset(Dataset("large", (Task("large", copies, test),)))
    with Server(home, "large") as server:
        visit(page, f"{server.url}/Errors")
        count = page.get_by_text(re.compile(r"shown; \d+ errors"))
        errors = int(count.inner_text().split()[0])
        for _ in range(2):
            page.locator(".relsim-row", has_not_text="you labelled it").locator(".relsim-action").first.click()
            page.get_by_role("button", name="Take the prediction as its label").click()
            settle(page)
        expect(page.get_by_text("you labelled it")).to_have_count(2)
        page.get_by_role("button", name="Undo the last decision").click()
        expect(page.get_by_text("you labelled it")).to_have_count(1)
        expect(count).to_contain_text(f"; {errors} errors")
        page.get_by_role("button", name="Refit now").click()
        expect(count).to_contain_text(f"; {errors - 1} errors")
        expect(page.locator(".st-key-corrections")).to_contain_text("1 corrected or added label")
        expect(page.get_by_role("button", name="Refit now")).to_be_hidden()


def test_a_write_that_fails_shows_its_cause_and_no_traceback(page, home):
    log.append(log.Event("", "note", ""))
    with closing(sqlite3.connect(log.log_path())) as database:
        database.execute("CREATE TRIGGER refuse BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    with Server(home) as server:
        visit(page, f"{server.url}/Errors")
        page.locator(".relsim-action").first.click()
        page.get_by_role("button", name="Take the prediction as its label").click()
        expect(page.get_by_role("alert")).to_contain_text("disk full")
        settle(page)


def test_an_error_takes_any_other_label(page, server):
    task = load_dataset("sample-multiway").tasks[0]
    visit(page, f"{server.url}/Errors?data=sample-multiway")
    page.locator(".relsim-action").first.click()
    page.get_by_role("combobox", name="Another label").click()
    label = page.get_by_role("option").first.inner_text()
    page.get_by_role("option").first.click()
    expect(page.locator(".st-key-corrections")).to_contain_text("1 corrected or added label")
    assert list(judgements(task).final.values()) == [label]


def test_a_panel_answers_clicks_after_the_server_restarts(page, server):
    visit(page, f"{server.url}/Errors")
    server.kill()
    server.start()

    def clicked():
        page.locator(".relsim-action").first.click(force=True)
        page.wait_for_timeout(1000)
        return page.get_by_role("button", name="Take the prediction as its label").count()

    assert any(clicked() for _ in range(30))
