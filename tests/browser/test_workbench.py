"""Explore and Tune, in Chromium."""

import json
import re
from dataclasses import replace
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import expect
from typer.testing import CliRunner

from relsim_core import Neighbours, Weights, load_dataset
from relsim_core.annotation.strikes import strikes
from relsim_core.cli import app
from relsim_core.data.dataset import Dataset
from relsim_core.data.markup import tagged
from relsim_core.evaluation.protocol import prepare
from relsim_core.evaluation.run_log import RunLog
from relsim_core.evaluation.runs import Run
from relsim_core.evaluation.tables import number
from relsim_core.models.neighbours.weights import Setting
from relsim_core.models.saved_model import read_model
from relsim_core.workspace.library import save_dataset
from tests.browser.harness import choose, drag, new_tab, settle, slider_weights, visit

HELD_OUT, ESTIMATE = '[data-show="held-out"]', '[data-show="estimate"]'
GUIDED = "Test examples guided these weights"


def fitted(data="sample", **options):
    return Run.fit(load_dataset(data).tasks[0], Neighbours(**options))


def test_the_score_follows_the_thumb_before_release(page, server):
    run = fitted("sample-multiway")
    visit(page, f"{server.url}/Tune?data=sample-multiway")
    expect(page.locator(HELD_OUT)).to_have_text(number(run.system.rescore()))
    estimate = number(run.outcome("folds").score)
    expect(page.locator(ESTIMATE)).to_have_text(estimate)
    url, seen = page.url, set()
    for share in drag(page, "w_rel", [0, 0.3, 0.6, 1, 0.2]):
        weights = slider_weights(page)
        assert weights.w_rel == share
        assert page.locator(HELD_OUT).inner_text() == number(run.system.at(Setting(weights)).rescore())
        assert page.url == url
        seen.add(page.locator(HELD_OUT).inner_text())
    assert len(seen) > 1
    expect(page.get_by_text(f"Now: weights {weights},")).to_be_visible()
    expect(page.locator(ESTIMATE)).to_have_text(estimate)

    page.set_viewport_size({"width": 1024, "height": 768})
    page.wait_for_function("document.querySelector('.curve').getBoundingClientRect().right < 1024")
    page.get_by_role("button", name="Save the map").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").click()
    assert "modifier" in download.value.path().read_text()


def test_weights_hold_across_pages_and_reach_the_command_and_a_model(page, server, browser):
    run = fitted()
    system = run.system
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
    expect(page.locator(HELD_OUT)).to_have_text(number(system.at(Setting(chosen)).rescore()))

    other = new_tab(browser)
    visit(other, f"{server.url}/Tune")
    assert slider_weights(other) == system.setting_.weights != chosen
    other.close()

    page.get_by_role("button", name="Save or load").click()
    page.get_by_role("textbox", name="Name").fill("mine")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved. Use it with")).to_be_visible()
    (recorded,) = (run for run in RunLog(server.workspace).runs("sample") if run.note)
    assert recorded.note == "saved as mine"
    command = ["evaluate", "sample", "--settings", "mine", "--json"]
    report = json.loads(CliRunner().invoke(app, command, env={"RELSIM_HOME": str(server.home)}).stdout)
    assert report["tasks"]["Cause-Effect"]["weights"] == vars(chosen)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the trained model").click()
    model = read_model(download.value.path(), "the download").systems["Cause-Effect"]
    assert model.predict(run.task.test).tolist() == system.at(Setting(chosen)).predict(run.task.test).tolist()


def test_load_offers_only_what_was_tuned_on_this_data(page, server):
    task = load_dataset("sample").tasks[0]
    for name, examples in (("ours", task.train[2:]), ("theirs", task.train[:-2])):
        save_dataset(Dataset(name, (replace(task, train=examples),)), server.workspace)
    visit(page, f"{server.url}/Tune?data=ours")
    page.get_by_role("button", name="Save or load").click()
    page.get_by_role("textbox", name="Name").fill("ours")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="Load", exact=True)).to_be_visible()
    visit(page, f"{server.url}/Tune?data=theirs")
    page.get_by_role("button", name="Save or load").click()
    expect(page.get_by_role("button", name="Download the trained model")).to_be_visible()
    expect(page.get_by_role("button", name="Load", exact=True)).to_be_hidden()


def test_dev_folds_and_mostly_unrelated_pairs(page, server, tmp_path):
    rows = [
        {
            "sentence": tagged(example),
            "label": example.label if row % 7 == 6 else "no_relation",
            "split": "train" if row % 5 else "dev",
            "topic": f"topic {row % 6}",
        }
        for row, example in enumerate(load_dataset("sample-multiway").tasks[0].train)
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "sparse.csv", index=False)
    task = save_dataset(load_dataset(tmp_path / "sparse.csv"), server.workspace).tasks[0]
    visit(page, f"{server.url}/Tune?data=sparse")
    dev = Run.fit(task, Neighbours()).outcome("dev")
    expect(page.locator('[data-show="part-score"]')).to_have_text(number(dev.score))
    expect(page.locator('[data-show="metric"]')).to_contain_text("without no_relation")
    choose(page, "Dev part", "joins training")
    expect(page.locator('[data-show="part-score"]')).to_be_empty()
    settle(page)
    choose(page, "Folds", "topic")
    expect(page.locator('[data-show="method"]')).to_contain_text("by topic")
    folds = Run.fit(prepare(task, "topic", with_dev=True), Neighbours()).outcome()
    expect(page.locator(ESTIMATE)).to_have_text(number(folds.score))

    page.get_by_role("link", name="Explore").click()
    related = sum(row["label"] != "no_relation" for row in rows)
    expect(page.get_by_text(f"1 of {related}", exact=True)).to_be_visible()
    expect(page.locator(".relsim-verdict")).not_to_contain_text("Label: no_relation")


def test_k_voting_and_context_reach_the_live_score(page, server):
    system = fitted().system
    visit(page, f"{server.url}/Tune")
    for name, change in (("k", {"k": 2}), ("context", {"k": 2, "context": 0.1})):
        page.locator(f".st-key-{name}").get_by_role("slider").press("ArrowRight")
        setting = replace(system.setting_, **change)
        expect(page.get_by_text(f"Now: {setting} (")).to_be_visible()
        expect(page.locator(HELD_OUT)).to_have_text(number(system.at(setting).rescore()))
    page.get_by_role("button", name="With k").click()
    afresh = fitted(context=0.1, tune_vote=True)
    expect(page.get_by_text(f"Now: {afresh.system.setting_} (")).to_be_visible()
    expect(page.locator(ESTIMATE)).to_have_text(number(afresh.outcome("folds").score))
    page.get_by_role("link", name="Explore").click()
    expect(page.locator(".st-key-shared")).to_contain_text("the sentence")


def test_weights_moved_in_sight_of_the_test_score_are_marked(page, server):
    run = fitted()
    visit(page, f"{server.url}/Tune")
    test_score = page.locator('[data-show="part-score"]')
    expect(test_score).to_be_empty()
    page.get_by_text("Test score", exact=True).click()
    expect(test_score).to_have_text(number(run.outcome("test").score))
    expect(page.get_by_text(GUIDED)).to_be_hidden()
    page.locator('polygon[data-mod="2"][data-head="2"]').click()
    expect(page.get_by_text(GUIDED)).to_be_visible()
    page.get_by_role("link", name="Home").click()
    expect(page).to_have_title("Home · RelSim")
    page.get_by_role("button", name="Use the auto-tuned weights").click()
    expect(page.get_by_text(GUIDED)).to_be_hidden()
    assert "w.Cause-Effect" not in page.url


def test_explore_lists_everything_and_says_when_a_tie_decided(page, server):
    run = fitted(weights=Weights(), k=2)
    tied = run.system.tied(run.task.test, run.outcome("test").predictions).tolist()
    example = run.task.test[tied.index(True)]
    query = {"w.Cause-Effect": "0.3-0.3-0.4-0.5-0.5_2_plain_0", "example": example.uid}
    visit(page, f"{server.url}/Explore?{urlencode(query)}")
    expect(page.locator(".relsim-sentence")).to_have_text(example.text)
    expect(page.get_by_text("The vote is tied between false and true")).to_be_visible()
    features = int(re.search(r"each of (\d+) features", page.locator(".st-key-shared").inner_text())[1])
    expect(page.locator(".st-key-shared .relsim-bar")).to_have_count(features)
    page.locator(".st-key-neighbours").get_by_role("button", name="Page 2").click()
    farthest = run.task.train[run.system.neighbourhood(example).order[-1]]
    expect(page.locator(".st-key-neighbours .relsim-row").last).to_contain_text(farthest.text[-20:])

    query["example"] = run.task.test[tied.index(False)].uid
    visit(page, f"{server.url}/Explore?{urlencode(query)}")
    expect(page.get_by_text("The vote is tied")).to_be_hidden()
    visit(page, f"{server.url}/Explore?example=gone")
    expect(page.get_by_text("The example in the link is no longer in this task")).to_be_visible()


def test_a_typed_sentence_keeps_its_arguments_through_a_reload(page, server):
    visit(page, f"{server.url}/Explore?system=maxent&mode=Type&typed=Last+night+the+storm+caused+damage+here")
    choose(page, "Head", "damage")
    settle(page)
    choose(page, "Modifier", "storm")
    marks = page.locator(".relsim-sentence mark")
    expect(marks).to_have_text(["storm", "damage"])
    settle(page)
    page.reload()
    expect(marks).to_have_text(["storm", "damage"])


def test_a_struck_term_is_marked_and_is_not_offered_for_another_noun(page, server):
    visit(page, f"{server.url}/Explore?mode=Type&typed=coffee+guy")
    page.locator('[data-pick="mod_coh:tea"]').click()
    page.get_by_role("button", name="Strike this term").click()
    expect(page.locator(".relsim-terms s")).to_have_text("tea")
    expect(page.locator(".st-key-corrections")).to_contain_text("1 struck term")
    page.get_by_text("Struck terms", exact=True).click()
    page.get_by_text("Show their effect").click()
    expect(page.get_by_text("as mined → with strikes")).to_be_visible()
    assert strikes(server.workspace) == (("cohyponyms", "coffee", "tea"),)
    page.get_by_role("button", name="Restore", exact=True).click()
    expect(page.locator(".relsim-terms s")).to_have_count(0)
    assert strikes(server.workspace) == ()

    visit(page, f"{server.url}/Explore")
    page.locator(".relsim-terms [data-pick]").first.click()
    expect(page.get_by_role("button", name="Strike this term")).to_be_visible()
    choose(page, "Task", "Product-Producer")
    expect(page.locator(".relsim-title")).to_contain_text("Product-Producer")
    expect(page.get_by_role("button", name="Strike this term")).to_be_hidden()


def test_editing_the_sentence_updates_the_kernels_account(page, server):
    visit(page, f"{server.url}/Explore?system=kernel")
    page.get_by_role("button", name="Edit", exact=True).click()
    box = page.get_by_label("Two nouns or a sentence")
    for verb, label in (("was caused by", "Cause-Effect"), ("is kept in a box next to", "not Cause-Effect")):
        box.fill(f"The <e2>damage</e2> {verb} the <e1>storm</e1>.")
        box.press("Enter")
        expect(page.locator(".relsim-sentence")).to_contain_text(verb)
        expect(page.locator(".st-key-pushes")).to_contain_text(f"For {label}")
    visit(page, f"{server.url}/Tune?system=kernel")
    slider = page.locator('[data-testid="stMain"] [data-testid="stForm"]').get_by_role("slider").first
    auto_tuned = slider.input_value()
    slider.press("End")
    page.get_by_role("button", name="Refit").click()
    expect(page.locator(".st-key-changes")).to_contain_text("Broken")
    page.get_by_role("button", name="Auto-tune").click()
    expect(slider).to_have_value(auto_tuned)


def test_users_text_stays_text(page, server, tmp_path):
    markup = "<b class=injected>**$x$** ![](/missing.png)"
    rows = [(f"={markup} {tagged(x)}", f"{markup}{x.label}") for x in load_dataset("sample").tasks[0].examples]
    pd.DataFrame(rows, columns=["sentence", "label"]).to_csv(tmp_path / "markup.csv", index=False)
    save_dataset(load_dataset(tmp_path / "markup.csv"), server.workspace)
    for path in ("", "Explore", "Tune", "Errors"):
        visit(page, f"{server.url}/{path}?data=markup&source=model")
        expect(page.locator(".relsim-chip", has_text=markup).first).to_be_visible()
        assert page.locator(".injected, .katex, img[src*=missing]").count() == 0
