"""The app where no language model is installed, and evidence from a search service on this machine."""

import pytest
from playwright.sync_api import expect

from relsim_core.mining.web.source import INDEX_VARIABLE, URL_VARIABLE
from relsim_core.ui.frame import PAGES
from tests.browser.harness import Server, choose, settle, visit
from tests.mining.search_service import INDEX, serving

MARKUP = '<img src="x" onerror="document.title=1">'


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    texts = [[f"The guy makes coffee, says {MARKUP}.", "We like drinks such as coffee and tea."]]
    with serving(texts, tmp_path_factory.mktemp("web") / "index") as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, service, without_lm):
    env = {**without_lm, URL_VARIABLE: service.url, INDEX_VARIABLE: INDEX}
    with Server(tmp_path_factory.mktemp("home"), env=env) as running:
        yield running


def test_explore_shows_the_sentences_terms_and_asks_the_web_only_on_a_click(page, server, service):
    visit(page, f"{server.url}/Explore")
    expect(page.locator(".relsim-lowered").first).to_be_visible()
    expect(page.locator(".relsim-terms").get_by_text("(seen)").first).to_be_visible()

    visit(page, f"{server.url}/Explore?mode=Type&typed=coffee+guy")
    assert service.requests == []
    page.get_by_role("button", name="Search the web").click()
    settle(page)
    expect(page.locator(".relsim-citations li").last).to_have_text(f"The guy makes coffee, says {MARKUP}. {INDEX}")
    expect(page.locator(".relsim-terms").last.get_by_text("drink")).to_be_visible()


def test_every_page_opens_without_the_language_model(page, server):
    visit(page, server.url)
    for name in PAGES:
        page.locator(".st-key-menu").get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · RelSim")
        settle(page)
        assert page.locator(".relsim-error").count() == 0, name
    visit(page, f"{server.url}/?typed=otter+weir")
    expect(page.locator(".relsim-error")).to_contain_text("[lm] extra")

    visit(page, f"{server.url}/Tune")
    page.get_by_text("More", exact=True).click()
    settle(page)
    choose(page, "Language model", "FacebookAI/roberta-large")
    expect(page.locator(".relsim-error")).to_contain_text("[lm] extra")
    settle(page)
    expect(page.locator(".relsim-tuner")).to_be_visible()
    assert "model=" not in page.url
