"""The corpus that the user chose in the app."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

from relsim_core.errors import RelSimError
from relsim_core.mining.corpus.shards import absolute
from relsim_core.mining.corpus.source import CorpusSource
from relsim_core.workspace import atomic_write, data_dir

_VERSION = 1
_FIELDS = ("paths", "more_patterns", "scheduler", "workers")


def _path() -> Path:
    return data_dir() / "corpus.json"


def saved_corpus() -> CorpusSource | None:
    path = _path()
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] > _VERSION:
            raise RelSimError(f"{path} was saved by a newer RelSim. Upgrade RelSim to use this corpus.")
        return CorpusSource(**{name: saved[name] for name in _FIELDS}).stamped()
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise RelSimError(f"{path} is damaged. Delete it, and choose the corpus again.") from error


def save_corpus(source: CorpusSource | None) -> None:
    """Remember this corpus, or with None forget it. What was mined stays cached."""
    saved_corpus()  # refuses to overwrite a newer release's file
    if source is None:
        _path().unlink(missing_ok=True)
        return
    source = replace(source, paths=tuple(map(absolute, source.paths)))
    saved = {"version": _VERSION} | {name: getattr(source, name) for name in _FIELDS}
    with atomic_write(_path()) as scratch:
        scratch.write_text(json.dumps(saved, indent=2))


def keep_upload(name: str, content: bytes) -> str:
    """Store a file in the workspace and return its path. Other content of the same name gets another folder."""
    path = data_dir("corpus-files", hashlib.blake2b(content, digest_size=6).hexdigest())
    path /= re.sub(r"[^\w.-]", "_", name).lstrip(".")[-100:] or "text"
    if not path.exists():
        with atomic_write(path) as scratch:
            scratch.write_bytes(content)
    return str(path)
