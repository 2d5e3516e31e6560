"""The corpus that the user chose in the app."""

import hashlib
import re

from relsim_core.mining.corpus.shards import absolute
from relsim_core.mining.corpus.source import CorpusSource
from relsim_core.storage import write_whole
from relsim_core.workspace.corpus_choice import CorpusChoice, read_corpus_choice, write_corpus_choice
from relsim_core.workspace.store import Workspace


def saved_corpus(workspace: Workspace) -> CorpusSource | None:
    choice = read_corpus_choice(workspace)
    return CorpusSource(*choice).stamped() if choice else None


def save_corpus(workspace: Workspace, source: CorpusSource | None) -> None:
    """Remember this corpus, or with None forget it. What was mined stays cached."""
    choice = None
    if source:
        choice = CorpusChoice(
            tuple(map(absolute, source.paths)), source.more_patterns, source.scheduler, source.workers
        )
    write_corpus_choice(workspace, choice)


def keep_upload(workspace: Workspace, name: str, content: bytes) -> str:
    """Store a file in the workspace and return its path. Other content of the same name gets another folder."""
    path = workspace.folder("corpus-files", hashlib.blake2b(content, digest_size=6).hexdigest())
    path /= re.sub(r"[^\w.-]", "_", name).lstrip(".")[-100:] or "text"
    if not path.exists():
        write_whole(path, content)
    return str(path)
