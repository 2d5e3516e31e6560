from playwright.sync_api import expect

from relsim_core.mining.corpus.saved import saved_corpus
from relsim_core.workspace.store import Workspace
from tests.browser.harness import settle, visit

MARKUP = '<img src="x" onerror="document.title=1"> and **$x$**'
PATHS = "Files, folders or globs, one a line"


def mine(page, paths):
    page.get_by_label(PATHS, exact=True).fill(paths)
    page.get_by_role("button", name="Save and mine").click()
    settle(page)


def upload(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator('[data-testid="stMain"] input[type="file"]').set_input_files(file)
    expect(page.get_by_text(name)).to_be_visible()
    settle(page)


def test_from_choosing_a_corpus_to_the_sentences_behind_a_term(server, page, home, tmp_path):
    folder = tmp_path / "texts"
    folder.mkdir()
    (folder / "office.txt").write_text(f"We like drinks such as coffee and tea.\nThe guy makes coffee, says {MARKUP}.")
    (folder / "cut.txt.gz").write_bytes(b"\x1f\x8b\x08")
    visit(page, f"{server.url}/Data?data-tab=Corpus")

    mine(page, str(tmp_path / "typo"))
    expect(page.get_by_role("alert").filter(has_text="No corpus file matches")).to_be_visible()
    mine(page, str(folder))
    expect(page.get_by_role("alert").filter(has_text="cut.txt.gz")).to_be_visible()

    (folder / "cut.txt.gz").unlink()
    upload(page, "upload.txt", b"I know a guy who makes coffee.")
    mine(page, f'"{folder}"')
    expect(page.get_by_text("2 files")).to_be_visible()
    expect(page.get_by_text("The corpus has no hypernym or co-hyponym for")).to_be_visible()
    expect(page.locator(".relsim-table td:first-child")).to_have_text(["Model", "Corpus", "Both"])
    page.get_by_role("button", name="Use both").click()
    expect(page.get_by_role("button", name="Using both")).to_be_disabled()

    visit(page, f"{server.url}/Explore?source=corpus&mode=Type&typed=coffee+guy&term=rel:V:make")
    sentences = page.locator(".relsim-citations li")
    expect(sentences).to_have_text(
        ["I know a guy who makes coffee. upload.txt", f"The guy makes coffee, says {MARKUP}. office.txt"]
    )
    expect(sentences.first.locator("mark.relsim-head")).to_have_text("guy")
    expect(sentences.first.locator("mark.relsim-modifier")).to_have_text("coffee")

    visit(page, f"{server.url}/Data?data-tab=Corpus&source=corpus")
    saved = saved_corpus(Workspace(home / "data"))
    upload(page, "broken.txt.gz", b"\x1f\x8b\x08")
    mine(page, "")
    expect(page.get_by_role("alert").filter(has_text="broken.txt.gz")).to_be_visible()
    assert saved_corpus(Workspace(home / "data")) == saved
    page.get_by_role("button", name="Forget this corpus").click()
    expect(page.get_by_text("Count in real text")).to_be_visible()
    assert (folder / "office.txt").exists()
