"""The parts of the Data page that change the whole workspace: its corpus and its benchmarks."""

import pytest
from playwright.sync_api import expect

from relsim_core.mining.corpus.saved import saved_corpus
from tests.browser.harness import Server, settle, visit
from tests.data.test_downloads import serving

MARKUP = '<img src="x" onerror="document.title=1"> and **$x$**'
PATHS = "Files, folders or globs, one a line"


@pytest.fixture(scope="module")
def downloads():
    with serving(b"", status=404) as (url, asked):
        yield url, asked


@pytest.fixture(scope="module")
def server(downloads, tmp_path_factory):
    environment = {"RELSIM_DOWNLOAD_URL": downloads[0], "no_proxy": "127.0.0.1"}
    with Server(tmp_path_factory.mktemp("home"), env=environment) as running:
        yield running


def mine(page, paths):
    page.get_by_label(PATHS, exact=True).fill(paths)
    page.get_by_role("button", name="Save and mine").click()
    settle(page)


def upload(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator('[data-testid="stMain"] input[type="file"]').set_input_files(file)
    expect(page.get_by_text(name)).to_be_visible()
    settle(page)


def test_from_choosing_a_corpus_to_the_sentences_behind_a_term(server, page, tmp_path):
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
    saved = saved_corpus(server.workspace)
    upload(page, "broken.txt.gz", b"\x1f\x8b\x08")
    mine(page, "")
    expect(page.get_by_role("alert").filter(has_text="broken.txt.gz")).to_be_visible()
    assert saved_corpus(server.workspace) == saved
    page.get_by_role("button", name="Forget this corpus").click()
    expect(page.get_by_text("Count in real text")).to_be_visible()
    assert (folder / "office.txt").exists()


def test_a_failed_download_takes_the_archive_by_hand(server, downloads, page, shared_data):
    _, asked = downloads
    visit(page, f"{server.url}/Data")
    assert asked == []
    page.get_by_role("button", name="SemEval-2007").click()
    expect(page.get_by_role("alert")).to_contain_text("the server answered 404")
    page.locator('input[type="file"]').nth(2).set_input_files(shared_data / "SemEval2007-Task4.tar.gz")
    expect(page.get_by_text("1,529 examples in 7 tasks")).to_be_visible()
