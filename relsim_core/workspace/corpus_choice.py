"""`corpus.json`: the corpus that the user chose in the app."""

from typing import NamedTuple

from relsim_core.storage import read_versioned, write_versioned
from relsim_core.workspace.store import Workspace

_VERSION = 1
_FILE = "corpus.json"


class CorpusChoice(NamedTuple):
    paths: tuple[str, ...]
    more_patterns: bool
    scheduler: str | None
    workers: int | None


def read_corpus_choice(workspace: Workspace) -> CorpusChoice | None:
    if not workspace.path(_FILE).exists():
        return None
    with read_versioned(workspace.path(_FILE), _VERSION, "Delete it, and choose the corpus again.") as saved:
        return CorpusChoice(tuple(saved["paths"]), saved["more_patterns"], saved["scheduler"], saved["workers"])


def write_corpus_choice(workspace: Workspace, choice: CorpusChoice | None) -> None:
    read_corpus_choice(workspace)  # refuses to overwrite a newer release's file
    if choice is None:
        workspace.path(_FILE).unlink(missing_ok=True)
    else:
        write_versioned(workspace.folder() / _FILE, _VERSION, choice._asdict())
