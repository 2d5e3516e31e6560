"""Explore and Tune, in Chromium."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from relsim_core import Neighbours, Weights, load_dataset
from relsim_core.data.markup import tagged
from relsim_core.evaluation.runs import Run
from relsim_core.models.neighbours.weights import Setting
from relsim_core.ui.frame import PAGES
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


def test_users_text_stays_text(page, home, tmp_path):
    markup = "<b class=injected>**$x$** ![](/missing.png)"
    rows = [(f"={markup} {tagged(x)}", f"{markup}{x.label}") for x in load_dataset("sample").tasks[0].examples]
    pd.DataFrame(rows, columns=["sentence", "label"]).to_csv(tmp_path / "own.csv", index=False)
    with Server(home, tmp_path / "own.csv") as server:
        for path in ("Explore", "Tune", "Errors", "Errors?analysis=Compare"):
            visit(page, f"{server.url}/{path}")
            expect(page.locator(".relsim-chip", has_text=markup).first).to_be_visible()
            assert page.locator(".injected, .katex, img[src*=missing]").count() == 0
