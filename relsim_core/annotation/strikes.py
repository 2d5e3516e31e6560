"""Mined terms that the user struck out. A strike holds for its noun or pair in every sentence, dataset and source."""

from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import KINDS, Source
from relsim_core.mining.struck import Strike, StruckSource, plain
from relsim_core.workspace.events import Event, Log
from relsim_core.workspace.store import Workspace


def strike(kind: str, key: str, term: str, workspace: Workspace) -> None:
    if kind not in KINDS:
        raise RelSimError(f"Unknown kind of term {kind!r}. Choose from: {', '.join(KINDS)}.")
    Log(workspace).append(Event("strike", value=[kind, key, term]))


def restore(kind: str, key: str, term: str, workspace: Workspace) -> None:
    Log(workspace).append(Event("restore", value=[kind, key, term]))


def strikes(workspace: Workspace) -> tuple[Strike, ...]:
    """The strikes in force, sorted."""
    events = Log(workspace).events()
    last = {Strike(*event.value): event.kind for event in events if event.kind in ("strike", "restore")}
    return tuple(sorted(struck for struck, kind in last.items() if kind == "strike"))


def with_strikes(source: Source, workspace: Workspace) -> Source:
    """The source less the strikes now in force; the plain source if there are none."""
    current = strikes(workspace)
    return StruckSource(plain(source), current) if current else plain(source)
