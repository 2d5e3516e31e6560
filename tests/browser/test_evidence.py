from playwright.sync_api import expect

from relsim_core.mining.web.source import INDEX_VARIABLE, URL_VARIABLE
from tests.browser.harness import Server, choose, settle, visit
from tests.mining.search_service import INDEX, serving

MARKUP = '<img src="x" onerror="document.title=1">'


def test_explore_shows_the_sentences_terms_and_asks_the_web_only_on_a_click(home, page, tmp_path, without_lm):
    texts = [[f"The guy makes coffee, says {MARKUP}.", "We like drinks such as coffee and tea."]]
    with (
        serving(texts, tmp_path / "index") as service,
        Server(home, env={**without_lm, URL_VARIABLE: service.url, INDEX_VARIABLE: INDEX}) as server,
    ):
        visit(page, f"{server.url}/Explore")
        expect(page.locator(".relsim-lowered").first).to_be_visible()
        expect(page.locator(".relsim-terms").get_by_text("(seen)").first).to_be_visible()
        page.locator(".relsim-terms [data-pick]").first.click()
        expect(page.get_by_role("button", name="Strike this term")).to_be_visible()
        choose(page, "Task", "Part-Whole")
        expect(page.get_by_role("button", name="Strike this term")).to_be_hidden()

        visit(page, f"{server.url}/Explore?mode=Type&typed=coffee+guy")
        assert service.requests == []
        page.get_by_role("button", name="Search the web").click()
        settle(page)
        expect(page.locator(".relsim-citations li").last).to_have_text(f"The guy makes coffee, says {MARKUP}. {INDEX}")
        expect(page.locator(".relsim-terms").last.get_by_text("drink")).to_be_visible()
