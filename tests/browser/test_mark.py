import zipfile
from itertools import combinations, product

import pytest
from playwright.sync_api import expect

from relsim_core.annotation.marking.project import open_project
from relsim_core.annotation.marking.projects import start_project
from relsim_core.annotation.marking.texts import pasted_documents
from relsim_core.workspace.corrections import corrected
from relsim_core.workspace.events import Log
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace
from tests.browser.harness import Server, new_tab, visit
from tests.extraction.tiny import save_tiny_model
from tests.marking.desks import SCHEMA, finish, mark

TEXT = "Ann and Bob joined the Acme Bank. Cy left Bolt. Di runs it. Ed came."
CENTRE = """(word, [share]) => {
  const { x, y, width, height } = word.getBoundingClientRect();
  return [x + share * width, y + height / 2];
}"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """One server for all these tests, each of which starts a project of its own."""
    home = tmp_path_factory.mktemp("mark")
    with Server(home, "--model", save_tiny_model(home / "model")) as server:
        server.workspace = Workspace(home / "data")
        yield server


class Desk:
    def __init__(self, page, app, name, annotator=""):
        self.page, self.app, self.name = page, app, name
        self.url = f"{app.url}/Mark?data={name}&sentences=In+order&annotator={annotator}"

    def start(self, text=TEXT):
        start_project(self.app.workspace, self.name, pasted_documents(text), SCHEMA)
        return open_project(self.app.workspace, self.name)

    def open(self, position=0):
        visit(self.page, self.url)
        self.at(position)
        return self

    def at(self, position):
        expect(self.page.locator(".desk")).to_have_attribute("data-position", str(position))

    def point(self, word, share=0.5):
        return self.page.locator(".word").get_by_text(word, exact=True).first.evaluate(CENTRE, [share])

    def click(self, *words):
        for word in words:
            self.page.mouse.click(*self.point(word))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def button(self, name):
        self.page.locator(".desk").get_by_role("button", name=name).first.click()

    def stored(self):
        expect(self.page.locator(".desk")).to_have_attribute("data-unsaved", "0")
        return marks_of(load_dataset(self.name, workspace=self.app.workspace))


def marks_of(dataset):
    mentions = {(d.text[slice(*m.span)], m.type) for d in dataset.documents for m in d.mentions}
    return mentions, {(e.modifier, e.label, e.head) for e in dataset.examples if e.label not in (None, "no_relation")}


def test_by_mouse_from_a_file_to_brat(app, page, tmp_path):
    text = "A title\r\n👩‍🔬 Zoe\u0308 of the Café Acme chain met anti-Bolt staff.\r\n"
    visit(page, f"{app.url}/Mark")
    page.get_by_role("textbox", name="Project name").fill("mouse")
    page.get_by_role("textbox", name="Mention types").fill("Person, Company")
    page.get_by_role("textbox", name="Relations").fill(
        "works-for (Person -> Company)\nowns (Company->Company)\nsues(Company -> Company)"
    )
    page.locator("input[type=file]").first.set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": text.encode()}
    )
    expect(page.get_by_role("button", name="Remove a.txt")).to_be_visible()
    page.get_by_role("button", name="Start the project").click()
    desk = Desk(page, app, "mouse")
    page.locator(".queue").select_option("In order")
    desk.at(0)
    desk.button("Finish")
    desk.click("Zoe\u0308")
    desk.drag(desk.point("Café"), desk.point("chain"))
    desk.button("Company")
    handle = page.locator(".handle.end").bounding_box()
    desk.drag((handle["x"] + 6, handle["y"] + 6), (desk.point("Acme")[0], handle["y"] + 6))
    page.keyboard.down("Alt")
    desk.drag(desk.point("Bolt", 0.05), desk.point("Bolt", 0.7))
    page.keyboard.up("Alt")
    desk.click("Acme", "Zoe\u0308")  # the types allow one relation, and only the other way round
    desk.click("Acme", "Bol")
    desk.button("sues")
    desk.button("Flip")
    expect(page.locator(".undo")).to_contain_text("Undo linking as sues")
    desk.button("Finish")
    mentions = {("Zoe\u0308", "Person"), ("Café Acme", "Company"), ("Bol", "Company")}
    expected = mentions, {("Zoe\u0308", "works-for", "Café Acme"), ("Bol", "sues", "Café Acme")}
    assert desk.stored() == expected

    page.get_by_role("tab", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        files = {name.rpartition(".")[2]: archive.read(name).decode() for name in archive.namelist()}
    assert files["txt"] == text
    assert f"Company {text.index('Café')} {text.index(' chain')}\tCafé Acme" in files["ann"]
    assert marks_of(load_dataset(tmp_path / "out.zip")) == expected

    page.get_by_role("tab", name="Schema").click()
    page.get_by_role("textbox", name="New name").fill("Human")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("textbox", name="Mention types")).to_have_value("Human, Company")
    assert ("Zoe\u0308", "Human") in marks_of(load_dataset("mouse", workspace=app.workspace))[0]


def test_by_keyboard_alone(app, page):
    desk = Desk(page, app, "keys")
    desk.start()
    desk.open()
    desk.press("ArrowRight 1 ArrowRight ArrowRight 1 ArrowRight ArrowRight Shift+ArrowRight Shift+ArrowRight 2")
    desk.press("ArrowLeft ArrowRight ArrowRight Shift+ArrowRight m")  # from "the Acme Bank" to "Acme Bank"
    desk.press("ArrowLeft ArrowRight c Shift+ArrowRight 1 c")
    assert desk.stored()[0] == {("Ann", "Person"), ("Bob", "Person"), ("Acme Bank", "Company"), ("Ac", "Person")}
    desk.press("Delete ArrowDown Space ArrowDown Space 2 ArrowUp ArrowUp Space ArrowDown Space 1 Enter")
    desk.at(1)
    marked = desk.stored()
    assert marked[1] == {("Ann", "knows", "Bob"), ("Bob", "works-for", "Acme Bank")}
    desk.press("u u")
    desk.at(0)
    assert desk.stored() == (marked[0], {("Ann", "knows", "Bob")})
    assert open_project(app.workspace, "keys").counts().finished == 0


def test_text_boxes_keep_their_keys_and_a_name_counts_as_soon_as_it_is_typed(app, page):
    desk = Desk(page, app, "boxes")
    project = desk.start()
    desk.open()
    page.locator(".annotator").click()
    page.keyboard.type("Susan 1")
    desk.click("Ann")
    desk.stored()
    page.locator(".search").click()
    page.keyboard.type("runs2")
    desk.press("Backspace Enter")
    desk.at(2)
    assert desk.stored()[0] == {("Ann", "Person")}
    assert [event.annotator for event in Log(app.workspace, project.dataset.id).events()] == ["Susan 1"]


def test_suggestions_are_stored_only_once_accepted(app, page):
    desk = Desk(page, app, "terms")
    desk.start().set_terms({"Company": ["acme", "bolt"]})
    visit(page, f"{desk.url}&step=Term+lists")
    for count, terms in ((2, "Ann\nBob"), (3, "Ann\nBob\njoined")):
        page.get_by_role("textbox", name="Terms").fill(terms)
        page.get_by_role("button", name="Save the list").click()
        expect(page.locator(".relsim-success")).to_have_text(f"Saved {count} terms.")
    page.get_by_role("tab", name="Mark").click()
    expect(page.locator(".tag.suggested")).to_have_count(4)
    desk.click("joined")
    desk.press("Delete")
    desk.drag(desk.point("Acme"), desk.point("Bank"))
    assert desk.stored()[0] == {("Acme Bank", "Company")}
    expect(page.locator(".tag.suggested")).to_have_count(2)
    desk.press("Enter s")
    assert desk.stored()[0] == {("Acme Bank", "Company"), ("Ann", "Person"), ("Bob", "Person")}


def test_the_model_learns_in_the_background_draws_the_links_and_extracts(app, page):
    people, firms = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"], ["Acme", "Bolt", "Corex", "Dyno", "Elbit", "Fenwick"]
    pairs = list(product(people, firms))
    desk = Desk(page, app, "learned")
    project = desk.start("\n\n".join(f"{person} joined {firm}." for person, firm in pairs))
    left = max(position for position in range(len(pairs)) if position not in project.kept_aside)
    for position, (person, firm) in enumerate(pairs):
        if position != left:
            finish(
                project, position, "Ann", {"p": (person, "Person"), "f": (firm, "Company")}, [("p", "works-for", "f")]
            )
    person, firm = pairs[left]
    desk.open(left)
    expect(page.locator(".suggested:is(.tag, .label)")).to_have_text(["Company", "Person", "works-for"])
    desk.click(firm)
    desk.press("Delete")
    expect(page.locator(".label")).to_have_count(0)
    desk.click(firm)
    desk.press("2")
    expect(page.locator(".label.suggested")).to_have_text("works-for")
    assert (person, "works-for", firm) not in desk.stored()[1]
    desk.press("Enter")
    assert (person, "works-for", firm) in desk.stored()[1]

    page.get_by_role("tab", name="Export").click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_role("textbox", name="Text").fill("Di joined Bolt.")
    desk.press("Control+Enter")
    expect(page.locator(".st-key-reasons")).to_contain_text("Di · works-for · Bolt")


def test_two_annotators_work_at_once_and_settle(app, browser, page):
    ann, bob = Desk(page, app, "two", "Ann"), Desk(new_tab(browser), app, "two", "Bob")
    ann.start(TEXT + " Flo went. Gus sat.")
    ann.open()
    bob.open(4)
    ann.click("Ann", "Bob")
    bob.click("Flo")
    ann.press("Enter")
    bob.press("Enter")
    assert ann.stored()[0] >= {("Ann", "Person"), ("Bob", "Person")}
    bob.page.locator(".queue").select_option("Second opinion")
    bob.at(0)
    expect(bob.page.locator(".tag")).to_have_count(0)
    bob.click("Ann", "Acme")
    bob.press("2 Enter")
    assert bob.stored()[0] == {("Ann", "Person"), ("Flo", "Person")}
    bob.page.close()

    page.get_by_role("tab", name="Settle").click()
    expect(page.locator(".tag.suggested")).to_have_text(["Company · Bob", "Person · Ann"])
    expect(page.locator("table").first).to_contain_text("50.0")
    ann.click("Acme")
    ann.press("a Enter")
    expect(page.locator(".hint")).to_contain_text("each dashed mark")
    ann.click("Bob")
    ann.press("Delete Enter")
    assert ann.stored()[0] == {("Ann", "Person"), ("Acme", "Company"), ("Flo", "Person")}
    page.get_by_role("tab", name="Progress").click()
    expect(page.locator("tbody tr").first).to_contain_text("Bob2")


def test_no_mark_is_lost_to_a_killed_server_or_to_another_tab(app, page):
    desk = Desk(page, app, "killed", "Ann")
    project = desk.start()
    desk.open()
    desk.click("Ann")
    desk.stored()
    app.kill()
    desk.click("Bob")
    mark(project, 0, "Ann", {"c": ("Acme", "Company")})
    expect(page.locator(".saving")).to_contain_text("1 not saved yet")
    app.start()
    assert desk.stored()[0] == {("Ann", "Person"), ("Bob", "Person"), ("Acme", "Company")}
    expect(page.locator(".tag")).to_have_count(3)
    page.reload()
    desk.at(0)
    desk.press("u")
    assert desk.stored()[0] == {("Ann", "Person"), ("Acme", "Company")}


def test_an_annotated_sample_is_corrected_in_place(app, page):
    desk = Desk(page, app, "sample-documents").open()
    page.locator(".label").first.click()
    desk.press("Delete")
    expect(page.locator(".desk")).to_have_attribute("data-unsaved", "0")
    source = load_dataset(desk.name, workspace=app.workspace)
    before, after = (sum(len(d.relations) for d in x.documents) for x in (source, corrected(app.workspace, source)))
    assert after == before - 1


def test_fifteen_nested_mentions_and_their_links_cover_nothing(app, page):
    words = [f"<i>{n}" if n == 3 else f"w{n}x" for n in range(60)]
    desk = Desk(page, app, "dense", "Ann")
    project = desk.start(" ".join(words))
    runs = [(first, first + length) for first in range(2, 50, 10) for length in (1, 2, 6)]
    mentions = {f"m{n}": (" ".join(words[a:b]), "Company") for n, (a, b) in enumerate(runs)}
    finish(project, 0, "Ann", mentions, [(f"m{n}", "owns", f"m{(n * 4 + 1) % 15}") for n in range(12)])
    desk.url = desk.url.replace("In+order", "Finished")
    desk.open()
    boxes = page.locator(".tag, .label, .word").evaluate_all("all => all.map((node) => node.getBoundingClientRect())")
    assert len({node.get_attribute("data-id") for node in page.locator(".tag, .label").all()}) == 15 + 12
    for a, b in combinations(boxes, 2):
        assert min(a["right"] - b["left"], b["right"] - a["left"], a["bottom"] - b["top"], b["bottom"] - a["top"]) < 1
    assert page.locator(".desk i").count() == 0
