"""The corpus that the user chose in the app."""

import hashlib
import re
from dataclasses import replace

from relsim_core.mining.corpus.shards import absolute
from relsim_core.mining.corpus.source import CorpusSource
from relsim_core.storage import read_versioned, write_versioned, write_whole
from relsim_core.workspace.store import Workspace

_VERSION = 1
_FILE = "corpus.json"
_FIELDS = ("paths", "more_patterns", "scheduler", "workers")


def saved_corpus(workspace: Workspace) -> CorpusSource | None:
    if not workspace.path(_FILE).exists():
        return None
    with read_versioned(workspace.path(_FILE), _VERSION, "Delete it, and choose the corpus again.") as saved:
        return CorpusSource(**{name: saved[name] for name in _FIELDS}).stamped()


def save_corpus(workspace: Workspace, source: CorpusSource | None) -> None:
    """Remember this corpus, or with None forget it. What was mined stays cached."""
    saved_corpus(workspace)  # refuses to overwrite a newer release's file
    if source is None:
        workspace.path(_FILE).unlink(missing_ok=True)
        return
    source = replace(source, paths=tuple(map(absolute, source.paths)))
    write_versioned(workspace.folder() / _FILE, _VERSION, {name: getattr(source, name) for name in _FIELDS})


def keep_upload(workspace: Workspace, name: str, content: bytes) -> str:
    """Store a file in the workspace and return its path. Other content of the same name gets another folder."""
    path = workspace.folder("corpus-files", hashlib.blake2b(content, digest_size=6).hexdigest())
    path /= re.sub(r"[^\w.-]", "_", name).lstrip(".")[-100:] or "text"
    if not path.exists():
        write_whole(path, content)
    return str(path)
