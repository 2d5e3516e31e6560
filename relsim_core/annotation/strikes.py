"""Mined terms that the user struck out. A strike holds for its noun or pair in every dataset and source."""

from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import KINDS, Source
from relsim_core.mining.struck import Strike, StruckSource, plain
from relsim_core.workspace import log
from relsim_core.workspace.log import Event


def strike(kind: str, key: str, term: str) -> None:
    if kind not in KINDS:
        raise RelSimError(f"Unknown kind of term {kind!r}. Choose from: {', '.join(KINDS)}.")
    log.append(Event("", "strike", "", [kind, key, term]))


def restore(kind: str, key: str, term: str) -> None:
    log.append(Event("", "restore", "", [kind, key, term]))


def strikes() -> tuple[Strike, ...]:
    """The strikes in force, sorted."""
    last = {Strike(*event.value): event.kind for event in log.events() if event.kind in ("strike", "restore")}
    return tuple(sorted(struck for struck, kind in last.items() if kind == "strike"))


def with_strikes(source: Source) -> Source:
    """The source less the strikes now in force; the plain source if there are none."""
    current = strikes()
    return StruckSource(plain(source), current) if current else plain(source)
