"""The corpus that the user chose in the app."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

from relsim_core.mining.corpus.shards import absolute
from relsim_core.mining.corpus.source import CorpusSource
from relsim_core.paths import data_dir
from relsim_core.storage import read_versioned, write_versioned, write_whole

_VERSION = 1
_FIELDS = ("paths", "more_patterns", "scheduler", "workers")


def _path() -> Path:
    return data_dir() / "corpus.json"


def saved_corpus() -> CorpusSource | None:
    if not _path().exists():
        return None
    with read_versioned(_path(), _VERSION, "Delete it, and choose the corpus again.") as saved:
        return CorpusSource(**{name: saved[name] for name in _FIELDS}).stamped()


def save_corpus(source: CorpusSource | None) -> None:
    """Remember this corpus, or with None forget it. What was mined stays cached."""
    saved_corpus()  # refuses to overwrite a newer release's file
    if source is None:
        _path().unlink(missing_ok=True)
        return
    source = replace(source, paths=tuple(map(absolute, source.paths)))
    write_versioned(_path(), _VERSION, {name: getattr(source, name) for name in _FIELDS})


def keep_upload(name: str, content: bytes) -> str:
    """Store a file in the workspace and return its path. Other content of the same name gets another folder."""
    path = data_dir("corpus-files", hashlib.blake2b(content, digest_size=6).hexdigest())
    path /= re.sub(r"[^\w.-]", "_", name).lstrip(".")[-100:] or "text"
    if not path.exists():
        write_whole(path, content)
    return str(path)
