"""The marking desk in a project of 100,000 sentences: the wait after Enter, while the model relearns."""

import argparse
import gzip
import tempfile
from pathlib import Path

from benchmarks._shared import public_data, report, seconds, time_enter
from relsim_core.annotation.marking.assistant import Assistant
from relsim_core.annotation.marking.dealing import deal
from relsim_core.annotation.marking.project import open_project
from relsim_core.annotation.marking.projects import start_project
from relsim_core.annotation.marking.queues import Seat
from relsim_core.annotation.marking.schema_text import parse_schema
from relsim_core.annotation.marking.texts import raw_document
from relsim_core.data.documents import Document
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.workspace.store import Workspace
from tests.browser.harness import Server, chromium, new_tab

TERMS = {"Place": ["city", "river", "state", "country", "world"], "Time": ["year", "century", "day", "time", "war"]}


def paragraphs(sentences: int) -> list[Document]:
    documents: list[Document] = []
    for path in sorted((public_data() / "corpus").glob("*.txt.gz")):
        for line in dict.fromkeys(gzip.decompress(path.read_bytes()).decode().splitlines()):
            documents.append(raw_document(f"paragraph-{len(documents) + 1}", line))
            sentences -= len(documents[-1].sentences)
            if sentences <= 0:
                return documents
    return documents


def key_presses(home: Path, count: int) -> None:
    """Each Enter accepts the term lists' suggestions, so that the model has something to learn."""
    with Server(home, "large") as server, chromium() as browser:
        waits = time_enter(new_tab(browser), f"{server.url}/Mark", ".desk .word", "position", count, pause=400)
    report("Key presses while the model was at work", str(waits["busy"]), "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="150 key presses, not 80")
    parser.add_argument("--sentences", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        workspace, schema = Workspace(Path(home) / "data"), parse_schema("Place, Time", "during (Place -> Time)")
        start = seconds(lambda: start_project(workspace, "large", paragraphs(options.sentences), schema))
        opening = seconds(lambda: open_project(workspace, "large").shuffled)
        project = open_project(workspace, "large")
        project.set_terms(TERMS)
        assistant = Assistant(project, DEFAULT_MODEL)
        report(f"Start a project of {len(project.places):,} sentences", start)
        report("Open it", opening)
        report("Deal the next cards", 1000 * seconds(lambda: deal(project, assistant, Seat("me")), 9), "ms")
        report("Search it", 1000 * seconds(lambda: deal(project, assistant, Seat("me", search="river"))), "ms")
        key_presses(Path(home), 150 if options.full else 80)


if __name__ == "__main__":
    main()
