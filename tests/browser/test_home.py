"""The first five minutes, in Chromium."""

from playwright.sync_api import expect

from relsim_core import MaxEnt, Neighbours, inspect, load_dataset
from relsim_core.data.dataset import Dataset
from relsim_core.data.markup import parse_tagged
from relsim_core.workspace.library import save_dataset
from tests.annotation.tasks import make_task
from tests.browser.harness import settle, visit

FITS = """() => {
  const main = document.querySelector("[data-testid=stMain]");
  return document.querySelector(".st-key-ways").getBoundingClientRect().bottom <= main.clientHeight;
}"""


def test_home_opens_on_an_example_with_its_evidence_and_neighbours(page, server):
    task = load_dataset("sample").tasks[0]
    first, second = [example for example in task.test if example.label == "true"][:2]
    system = Neighbours().fit(task.train)
    visit(page, server.url)
    expect(page.locator(".relsim-sentence")).to_have_text(first.text)
    expect(page.locator(".relsim-verdict")).to_contain_text(f"{system.explain(first).confidence:.0%} sure")
    hypernyms = inspect(first.modifier, first.head, sentence=first.text)["modifier"]["hypernyms"]
    expect(page.locator(".relsim-terms > div").first.locator(".relsim-bar span")).to_have_text(list(hypernyms)[:5])
    assert page.evaluate(FITS)

    page.get_by_role("button", name="Another example").click()
    expect(page.locator(".relsim-sentence")).to_have_text(second.text)
    nearest = task.train[system.neighbourhood(second).order[0]]
    expect(page.locator(".relsim-row").first).to_contain_text(nearest.text[-20:])
    page.locator(".relsim-row").first.click()
    expect(page).to_have_title("Explore · RelSim")
    expect(page.locator(".relsim-sentence")).to_have_text(nearest.text)


def test_a_plain_sentence_is_tried_on_its_first_two_nouns_and_goes_on_to_explore(page, server):
    visit(page, f"{server.url}/?system=maxent")
    page.get_by_label("Two nouns or a sentence").fill("A heavy summer storm caused damage in the village")
    page.keyboard.press("Enter")
    marks = page.locator(".relsim-sentence mark")
    expect(marks).to_have_text(["storm", "damage"])
    system = MaxEnt().fit(load_dataset("sample").tasks[0].train)
    explanation = system.explain(parse_tagged("A heavy summer <e1>storm</e1> caused <e2>damage</e2> in the village"))
    expect(page.locator(".relsim-verdict")).to_contain_text(f"Cause-Effect, {explanation.confidence:.0%} sure")
    settle(page)
    assert page.evaluate(FITS)
    page.get_by_role("button", name="Open in Explore").click()
    expect(page.locator(".relsim-features")).to_be_visible()
    expect(page.get_by_text("Nearest training examples")).to_be_visible()
    expect(marks).to_have_text(["storm", "damage"])


def test_the_ways_on_stand_also_where_nothing_can_be_predicted(page, server):
    save_dataset(Dataset("blank", (make_task(0, 0, 3, "blank"),)), server.workspace)
    visit(page, f"{server.url}/?data=blank&system=maxent")
    expect(page.get_by_role("link", name="Predictions need examples of two labels")).to_be_visible()
    expect(page.get_by_role("button", name="Download SemEval-2010")).to_be_visible()
    for button, title in (("Import a file", "Data"), ("Mark mentions", "Mark"), ("Extract with a model", "Extract")):
        page.get_by_role("button", name=button).click()
        expect(page).to_have_title(f"{title} · RelSim")
        page.locator(".st-key-menu").get_by_role("link", name="Home").click()
