import csv
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, documented
from relsim_core.data.markup import parse_tagged
from relsim_core.workspace.corrections import changes
from relsim_core.workspace.events import Log
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace
from tests.annotation.tasks import keep_toy, make_task
from tests.browser.harness import Server, new_tab, settle, visit

TYPING_MS = 60
# Notes what each key press finds on screen, before the desk's own listener runs.
WATCH = """
window.seen = [];
addEventListener("keydown", (event) => {
  const text = (name) => event.target.shadowRoot?.querySelector(name)?.textContent;
  seen.push({ key: event.key, sentence: text(".sentence"), suggestion: text(".suggestion b") });
}, true);
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, without_lm):
    """With a language model, the desk would set it reading."""
    with Server(tmp_path_factory.mktemp("home"), env=without_lm) as running:
        yield running


@pytest.fixture(autouse=True)
def workspace(home, server, monkeypatch):
    monkeypatch.setenv("RELSIM_HOME", str(server.home))
    return server.workspace


def open_desk(page, server, query):
    visit(page, f"{server.url}/Annotate?{query}")
    expect(page.locator(".desk")).to_be_focused()


def wait_until_saved(page):
    expect(page.locator(".desk")).to_have_attribute("data-unsaved", "0")


def stored(dataset, annotator="me"):
    votes = judgements(Workspace.default(), dataset).votes
    return {e.text: votes[e.uid][annotator] for e in dataset.examples if annotator in votes.get(e.uid, {})}


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download", exact=True).click()
    return list(csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines()))


def test_labels_survive_a_kill_each_on_its_sentence_and_none_is_confirmed_meanwhile(page, server, workspace):
    toy = keep_toy(workspace, unlabelled=60, name="killed")
    page.add_init_script(WATCH)
    open_desk(page, server, "data=killed")
    for key in [*"1", *"f2", *"3", "Enter"] * 4:
        page.keyboard.press(key, delay=TYPING_MS)
    wait_until_saved(page)
    server.kill()
    page.keyboard.type("1321u", delay=TYPING_MS)
    expect(page.locator(".status")).to_contain_text("5 not saved yet")
    assert len(stored(toy)) == 16
    server.start()
    wait_until_saved(page)
    labels = {"1": "Cause(e1,e2)", "2": "Part(e2,e1)", "3": "Other"}
    answers = [press for press in page.evaluate("seen") if press["key"] not in "fu"]
    typed = [(press["sentence"], labels.get(press["key"], press["suggestion"])) for press in answers]
    typed[-2] = (typed[-2][0], "Part(e1,e2)")  # the one 2 without a flip
    expect(page.locator(".sentence")).to_have_text(typed[-1][0])
    assert stored(toy) == dict(typed[:19])
    assert sum(event.kind == "label" for event in Log(workspace, toy.id).events()) == 20

    open_desk(page, server, "data=killed")
    expect(page.locator(".relsim-figure", has_text="Labelled by you").locator("b")).to_have_text("19")
    page.get_by_role("tab", name="Export").click()
    expect(page.locator(".desk")).to_have_count(0)
    page.keyboard.type("11")
    page.get_by_text("Let the model label the rest").click()
    expect(page.get_by_text("Labelled by the maxent model: 41 examples")).to_be_visible()
    rows = download(page)
    by_hand = {parse_tagged(row["sentence"]).text: row["label"] for row in rows if row["label source"] == "annotator"}
    assert by_hand == stored(toy) == dict(typed[:19])
    guessed = [row for row in rows if row["label source"] == "model"]
    assert (len(guessed), {row["predicted by"] for row in guessed}) == (41, {"maxent"})


def test_text_boxes_keep_their_keys_and_a_name_counts_without_enter(page, server, workspace):
    toy = keep_toy(workspace, name="typed")
    open_desk(page, server, "data=typed&queue=order")
    first, second = toy.tasks[0].unlabelled[:2]
    page.keyboard.press("1")
    expect(page.locator(".undo")).to_contain_text(f"Undo {first.id}: Cause(e1,e2)")
    wait_until_saved(page)
    name, search = (page.get_by_role("textbox", name=label) for label in ("Annotator", "Only sentences with"))
    name.click()
    page.keyboard.type("ann")
    # Held long enough for the server to deal ann's own first card, which is another.
    page.get_by_role("button", name="Other").click(delay=1500)
    wait_until_saved(page)
    assert (stored(toy), stored(toy, "ann")) == ({first.text: "Cause(e1,e2)"}, {second.text: "Other"})

    name.click()
    page.keyboard.type("e")
    search.click()
    settle(page)
    page.keyboard.type("stood\n", delay=TYPING_MS)
    expect(page.locator(".sentence")).to_contain_text("stood near")
    page.keyboard.press("Backspace")
    expect(search).to_have_value("stoo")
    expect(page.get_by_text("Keys go to the text box")).to_be_visible()
    assert len(Log(workspace, toy.id).events()) == 2
    page.keyboard.press("Escape")
    settle(page)
    page.keyboard.press("3")
    wait_until_saved(page)
    assert list(stored(toy, "anne").values()) == ["Other"]

    page.get_by_role("tab", name="Label set").click()
    page.get_by_role("combobox", name="Labels").click()
    page.get_by_role("option", name="Other").click()
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="New name").fill("None")
    page.get_by_role("button", name="Rename", exact=True).click()
    expect(page.get_by_text("Renamed Other to None.")).to_be_visible()
    assert list(stored(toy, "anne").values()) == ["None"]


def test_two_tabs_lose_nothing_and_their_disagreement_is_settled(page, browser, server, workspace):
    hostile = parse_tagged("🙂 <img src=x> ![a](x) $1$ <e1>**b**</e1> and <e2>&amp;</e2>", "hostile")
    task = make_task(unlabelled=19)
    plain = documented(Dataset("toy", (replace(task, unlabelled=(hostile, *task.unlabelled)),)))
    documents = [
        d._replace(relations=(d.relations[0]._replace(suggestion="Other"),)) if d.name == "hostile" else d
        for d in plain.documents
    ]
    toy = save_dataset(derive(replace(plain, documents=tuple(documents))), workspace)
    with new_tab(browser) as other:
        open_desk(page, server, "data=toy&queue=order&annotator=ann&suggest=off")
        open_desk(other, server, "data=toy&queue=order&annotator=bob")
        expect(other.locator(".suggestion")).to_have_text("Suggested: Other (The file's own)")
        expect(page.locator(".hint")).to_be_empty()
        expect(page.locator(".sentence")).to_have_text(hostile.text)
        for ann, bob in zip("13" * 10, "s3" + "13" * 8 + "33", strict=True):
            page.keyboard.press(ann)
            other.keyboard.press(bob)
        wait_until_saved(page)
        wait_until_saved(other)
    assert (len(stored(toy, "ann")), len(stored(toy, "bob"))) == (20, 19)

    page.get_by_role("tab", name="Agreement").click()
    expect(page.locator(".relsim-figure", has_text="alpha")).to_contain_text("0.896")  # 1 - 37 * 2 / (2 * 17 * 21)
    expect(page.locator(".hint")).to_contain_text("bob: Other")
    page.keyboard.press("2")
    expect(page.locator(".sentence")).to_contain_text("no disagreement")
    assert judgements(workspace, toy).final[toy.tasks[0].unlabelled[18].uid] == "Part(e1,e2)"


def test_an_accepted_suggestion_can_be_taken_back(page, server, workspace):
    sample, errors = load_dataset("sample"), f"{server.url}/Errors?analysis=Suspect+labels&source=model"
    visit(page, errors)
    page.get_by_role("button", name="Accept").first.click()
    expect(page.get_by_text("1 corrected or added label")).to_be_visible()
    assert changes(workspace, sample).train == 1
    visit(page, errors)
    page.get_by_role("button", name="Undo the last decision").click()
    expect(page.get_by_text("1 corrected or added label")).to_be_hidden()
    assert changes(workspace, sample).total == 0
