import csv
from dataclasses import replace

from playwright.sync_api import expect

from relsim_core.annotation.labels import changes, judgements
from relsim_core.annotation.strikes import strikes
from relsim_core.data.dataset import Dataset
from relsim_core.data.markup import parse_tagged
from relsim_core.workspace import log
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.loading import load_dataset
from tests.annotation.tasks import CUES, make_task, sentence
from tests.browser.harness import Server, new_tab, settle, visit

TYPING_MS = 60
KEYS = {"Cause(e1,e2)": "1", "Cause(e2,e1)": "f1", "Part(e1,e2)": "2", "Other": "3"}
# Notes what each key press finds on screen, before the desk's own listener runs.
WATCH = """
window.seen = [];
addEventListener("keydown", (event) => {
  const text = (name) => event.target.shadowRoot?.querySelector(name)?.textContent;
  seen.push({ key: event.key, sentence: text(".sentence"), suggestion: text(".suggestion b") });
}, true);
"""


def toy(**sizes):
    task = make_task(**sizes)
    save_dataset(Dataset("toy", (task,)))
    return task


def open_desk(page, server, query="data=toy"):
    visit(page, f"{server.url}/Annotate?{query}")
    expect(page.locator(".desk")).to_be_focused()


def wait_until_saved(page):
    expect(page.locator(".desk")).to_have_attribute("data-unsaved", "0")


def stored(task, annotator="me"):
    votes = judgements(task).votes
    return {e.text: votes[e.key][annotator] for e in task.examples if annotator in votes.get(e.key, {})}


def test_typed_labels_survive_a_kill_each_on_the_sentence_that_was_shown(page, home):
    task = toy(unlabelled=60)
    page.add_init_script(WATCH)
    with Server(home) as server:
        open_desk(page, server)
        for key in [*"1", *"f2", *"3", "Enter"] * 5 + ["u"]:
            page.keyboard.press(key, delay=TYPING_MS)
        wait_until_saved(page)
    labels = {"1": "Cause(e1,e2)", "2": "Part(e2,e1)", "3": "Other"}
    answers = [press for press in page.evaluate("seen") if press["key"] not in "fu"]
    typed = [(press["sentence"], labels.get(press["key"], press["suggestion"])) for press in answers]
    assert len(dict(typed)) == 20
    expect(page.locator(".sentence")).to_have_text(typed[-1][0])

    with Server(home) as server:
        open_desk(page, server)
        expect(page.locator(".relsim-figure", has_text="Labelled by you").locator("b")).to_have_text("19")
        page.get_by_role("tab", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download", exact=True).click()
        exported = load_dataset(download.value.path()).tasks[0].train[len(task.train) :]
    assert {e.text: e.label for e in exported} == stored(task) == dict(typed[:19])


def test_nothing_is_confirmed_while_the_server_is_down_and_nothing_is_lost(page, home):
    task = toy()
    with Server(home) as server:
        open_desk(page, server, "data=toy&queue=order")
        server.kill()
        page.keyboard.type("132", delay=TYPING_MS)
        expect(page.locator(".status")).to_contain_text("3 not saved yet")
        assert stored(task) == {}
        server.start()
        wait_until_saved(page)
        expect(page.locator(".sentence")).to_have_text(task.unlabelled[3].text)
    assert list(stored(task).values()) == ["Cause(e1,e2)", "Other", "Part(e1,e2)"]
    assert sum(event.kind == "label" for event in log.events()) == 3


def test_two_tabs_lose_nothing_and_their_disagreement_is_settled(page, browser, server):
    hostile = parse_tagged("🙂 <img src=x> ![a](x) $1$ <e1>**b**</e1> and <e2>&amp;</e2>", "0")
    task = make_task(unlabelled=19)
    save_dataset(Dataset("toy", (task := replace(task, unlabelled=(hostile, *task.unlabelled)),)))
    with new_tab(browser) as other:
        open_desk(page, server, "data=toy&queue=order&annotator=ann&suggest=off")
        open_desk(other, server, "data=toy&queue=order&annotator=bob")
        expect(other.locator(".suggestion")).to_be_visible()
        expect(page.locator(".hint")).to_be_empty()
        expect(page.locator(".sentence")).to_have_text(hostile.text)
        for ann, bob in zip("13" * 10, "s3" + "13" * 8 + "33", strict=True):
            page.keyboard.press(ann)
            other.keyboard.press(bob)
        wait_until_saved(page)
        wait_until_saved(other)
    assert (len(stored(task, "ann")), len(stored(task, "bob"))) == (20, 19)

    page.get_by_role("tab", name="Agreement").click()
    expect(page.locator(".relsim-figure", has_text="alpha")).to_contain_text("0.896")  # 1 - 37 * 2 / (2 * 17 * 21)
    expect(page.locator(".hint")).to_contain_text("bob: Other")
    page.keyboard.press("2")
    expect(page.locator(".sentence")).to_contain_text("no disagreement")
    assert judgements(task).final[task.unlabelled[18].key] == "Part(e1,e2)"


def test_from_plain_sentences_to_an_export_labelled_by_the_model(page, home, tmp_path, without_lm):
    truth = {example.text: example for example in map(sentence, range(100))}
    (file := tmp_path / "sentences.txt").write_text("\n".join(truth), "utf-16")
    with Server(home, env=without_lm) as server:
        visit(page, f"{server.url}/Annotate?step=New+project")
        page.get_by_role("textbox", name="Labels, one a line").fill("Cause: X causes Y\nPart\nOther")
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_text("sentences.txt").wait_for()
        settle(page)
        page.get_by_role("button", name="Start the project").click()
        for number, example in enumerate(truth.values()):
            for argument in (example.modifier, example.head):
                page.locator(".word").get_by_text(argument, exact=True).dispatch_event("mousedown")
                page.locator(".word").get_by_text(argument, exact=True).dispatch_event("mouseup")
            page.keyboard.type(KEYS[example.label] if number < 4 else "\n")
        expect(page.locator(".sentence")).to_contain_text("No sentence is left to mark")

        page.get_by_role("button", name="Start labelling").click()
        expect(page.get_by_text("Suggestions go by words alone")).to_be_visible()
        for _ in range(12):
            page.keyboard.type(KEYS[truth[page.locator(".sentence").text_content()].label], delay=TYPING_MS)
        wait_until_saved(page)
        page.get_by_role("tab", name="Export").click()
        page.get_by_text("Let the model label the rest").click()
        expect(page.get_by_text("Labelled by the maxent model: 84 examples")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download", exact=True).click()
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["modifier"], row["label"]) for row in rows] == [(e.modifier, e.label) for e in truth.values()]
    assert sum(not row["predicted by"] for row in rows) == 16
    assert set(load_dataset("my-project").tasks[0].labels) == set(CUES)


def test_keys_label_nothing_once_the_desk_is_out_of_sight(page, server):
    task = load_dataset("sample").tasks[0]
    visit(page, f"{server.url}/Annotate")
    page.get_by_role("tab", name="Export").click()
    expect(page.locator(".desk")).to_have_count(0)
    page.keyboard.type("11")
    page.get_by_role("tab", name="Label", exact=True).click()
    shown = page.locator(".sentence").text_content()
    page.keyboard.type("2")
    wait_until_saved(page)
    assert stored(task) == {shown: "false"}


def test_a_struck_term_shows_its_effect_and_can_be_restored(page, server):
    visit(page, f"{server.url}/Annotate?step=Mined+terms")
    page.locator(".relsim-terms [data-pick]").first.click()
    page.get_by_role("button", name="Strike this term").click()
    expect(page.get_by_text("as mined → with strikes")).to_be_visible()
    assert [strike.kind for strike in strikes()] == ["hypernyms"]
    page.get_by_role("button", name="Restore", exact=True).click()
    expect(page.get_by_text("as mined → with strikes")).to_be_hidden()
    assert strikes() == ()


def test_a_suggestion_of_the_audit_is_accepted_and_undone(page, server):
    task = load_dataset("sample").tasks[0]
    visit(page, f"{server.url}/Errors?analysis=Suspect+labels")
    page.get_by_role("button", name="Accept").first.click()
    expect(page.get_by_text("1 corrected or added label")).to_be_visible()
    assert changes(task).train == 1
    page.get_by_role("button", name="Undo the last decision").click()
    expect(page.get_by_text("1 corrected or added label")).to_be_hidden()
    assert changes(task).total == 0
