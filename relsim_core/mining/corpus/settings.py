"""The corpus that the user chose in the app."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from relsim_core.errors import RelSimError
from relsim_core.mining.corpus.shards import absolute
from relsim_core.mining.corpus.source import CorpusSource
from relsim_core.workspace import atomic_write, data_dir

_VERSION = 1


def _path() -> Path:
    return data_dir() / "corpus.json"


def saved_corpus() -> CorpusSource | None:
    path = _path()
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] > _VERSION:
            raise RelSimError(f"{path} was saved by a newer RelSim. Upgrade RelSim to use this corpus.")
        return CorpusSource(saved["paths"], saved["more_patterns"], saved["scheduler"], saved["workers"])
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
    with atomic_write(_path()) as scratch:
        scratch.write_text(json.dumps({"version": _VERSION, **asdict(source)}, indent=2))
