"""Training `finetuned` in the background."""

import json
import re

from playwright.sync_api import expect

from tests.browser.harness import Server, settle, visit
from tests.extraction.tiny import save_tiny_model

# A step waits while the file `hold` exists, so that the page can be seen in the middle of a short training.
SITE = """
import os, time
from relsim_core.models.background import BackgroundTraining

report = BackgroundTraining.__call__

def held(self, stage, done, total):
    report(self, stage, done, total)
    while stage == "Fine-tuning" and done > total / 4 and os.path.exists(os.environ["HOLD"]):
        time.sleep(0.05)
        report(self, stage, done, total)

BackgroundTraining.__call__ = held
"""


def test_training_is_asked_for_watched_stopped_and_resumed_after_a_kill(page, home, tmp_path):
    model, hold = save_tiny_model(tmp_path / "tiny"), tmp_path / "hold"
    hold.touch()
    (tmp_path / "sitecustomize.py").write_text(SITE)
    server = Server(home, "sample-documents", env={"HOLD": str(hold), "PYTHONPATH": str(tmp_path)})
    (home / "data/language-models.json").write_text(json.dumps({"version": 1, "models": [model]}))
    with server:
        visit(page, f"{server.url}/Explore?system=finetuned&model={model}")
        assert not list(home.glob("cache/finetuned/*"))
        page.get_by_role("button", name="Train finetuned").click()
        expect(page.get_by_text(re.compile(r"Fine-tuning: [1-9]"))).to_be_visible()
        expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)
        page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text(re.compile("Fine-tuning: "))).to_be_visible()
        assert list(home.glob("cache/finetuned/*.checkpoint"))

        hold.unlink()
        server.restart()
        page.reload()
        expect(page.get_by_text(re.compile("Predicted: "))).to_be_visible()
        expect(page.get_by_text("Nearest training examples")).to_be_visible()
        settle(page)
        visit(page, f"{server.url}/Errors?system=finetuned&model={model}&part=train")
        expect(page.get_by_text("held out from the network")).to_be_visible()
