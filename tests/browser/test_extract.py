import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from relsim_core.evaluation.run_log import RunLog
from relsim_core.extraction.models import cached_extractor, training_sentences
from relsim_core.models import span_network
from relsim_core.workspace.loading import load_dataset
from tests.browser.harness import PATIENCE_MS, Server, settle, visit
from tests.extraction.tiny import save_tiny_model

TEXT = "In high doses aspirin can cause tinnitus and gastric ulcers."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("extract")


@pytest.fixture(scope="module")
def server(folder):
    """Its extractor is in the cache already, and was trained briefly."""
    model = save_tiny_model(folder / "model")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"FEWEST_STEPS": 60, "EPOCHS": 1, "RATE": 0.01}.items():
            patch.setattr(span_network, name, value)
        patch.setenv("RELSIM_HOME", str(folder / "home"))
        cached_extractor(training_sentences(load_dataset("sample-documents"), with_dev=True), model)
    with Server(folder / "home", "--model", model) as running:
        yield running


@pytest.fixture(autouse=True)
def time_to_train(page):
    page.set_default_timeout(4 * PATIENCE_MS)


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    return download.value.path()


def upload(page, menu, name, content):
    page.get_by_role("button", name=menu).click()
    file = {"name": name, "mimeType": "", "buffer": content}
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(file)
    page.wait_for_url(f"**{name.partition('.')[0]}**")
    settle(page)
    page.keyboard.press("Escape")


def test_from_pasted_text_to_reasons_and_facts(page, server):
    visit(page, f"{server.url}/Extract")
    page.get_by_role("button", name="Open the sample of documents").click()
    page.get_by_role("textbox", name="Text").fill(f"{TEXT}\n<b class=injected>{TEXT}</b>")
    page.keyboard.press("Control+Enter")
    reasons = page.locator(".st-key-reasons")
    expect(reasons).to_contain_text("aspirin · causes · tinnitus")
    settle(page)
    for label in page.locator(".drawing").first.locator(".label").all():
        label.click()
        settle(page)
        if "aspirin · causes · gastric ulcers" in reasons.locator(".relsim-heading").inner_text():
            break
    expect(reasons.locator(".relsim-heading")).to_contain_text("gastric ulcers")
    expect(reasons.locator(".relsim-row").first).to_contain_text("aspirin can cause")
    assert page.locator(".injected").count() == 0

    facts = pd.read_csv(downloaded(page, "CSV"))
    assert ["aspirin", "causes", "tinnitus", 2] in facts.iloc[:, :4].to_numpy().tolist()
    first = json.loads(downloaded(page, "JSON Lines").read_text().splitlines()[0])
    assert (first["text"], len(first["relations"])) == (TEXT, 2)


def test_a_downloaded_model_finds_the_same_facts_with_its_term_lists(page, server):
    abstracts = f"pmid,abstract\n7,{TEXT.replace('aspirin', 'zorb quux ten')}\n".encode()
    visit(page, f"{server.url}/Extract?data=sample-documents&threshold=5")
    upload(page, "Upload text", "abstracts.csv", b"pmid,abstract\n6,Lithium causes tremor.\n")
    upload(page, "Upload text", "abstracts.csv", abstracts)
    upload(page, "Mentions", "drugs.txt", b"zorb quux ten\n")
    facts = pd.read_csv(downloaded(page, "CSV"))
    assert set(facts["documents"]) == {7} and "zorb quux ten" in set(facts["modifier"])
    model = downloaded(page, "Download the model").read_bytes()
    page.reload()
    expect(page.get_by_text("Upload abstracts.csv again")).to_be_visible()

    visit(page, f"{server.url}/Extract")
    upload(page, "Saved models", "theirs.relsim", model)
    page.reload()
    upload(page, "Upload text", "abstracts.csv", abstracts)
    assert pd.read_csv(downloaded(page, "CSV")).equals(facts)


def test_the_threshold_shows_its_scores_during_the_drag_and_doubtful_ones_go_to_annotate(page, server):
    visit(page, f"{server.url}/Extract?data=sample-documents")
    recall, box = page.locator("[data-show=recall]"), page.get_by_role("slider", name="Threshold").bounding_box()
    recalls = []
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    for share in (0, 1):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        recalls.append(float(recall.inner_text()))
    assert recalls[0] > recalls[1] and "threshold" not in page.url
    page.mouse.up()
    page.wait_for_url("**threshold=99**")
    settle(page)

    button = page.get_by_role("button", name="doubtful to Annotate")
    count = int(button.inner_text().split()[1])
    button.click()
    page.wait_for_url("**/Annotate**")
    copy = load_dataset("sample-documents + doubtful", workspace=server.workspace)
    assert len(copy.tasks[0].unlabelled) == count > 0


def test_errors_tells_the_finder_s_mistakes_from_the_classifier_s(page, server):
    visit(page, f"{server.url}/Errors?data=sample-documents&analysis=End+to+end")
    page.locator('[data-pick="missed mention"]').click()
    expect(page.get_by_text("Nothing was found where one of the two mentions is.")).to_be_visible()
    expect(page.locator(".drawing").first.locator(".label")).to_have_count(1)
    (run,) = RunLog(server.workspace).runs()
    assert run.is_end_to_end and "--find-mentions" in run.command
    expect(page.locator(".relsim-figure", has_text="Strict")).to_contain_text(f"{run.score:.1f}")
