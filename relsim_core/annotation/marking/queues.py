"""Which sentences a desk shows next."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from relsim_core.annotation.marking.project import ASIDE_ONE_IN, Project
from relsim_core.workspace.layers import FINISHED, OPEN, SKIPPED, Sheet

USEFUL, AT_RANDOM, IN_ORDER, SECOND_OPINION = "Most useful", "At random", "In order", "Second opinion"
LEFT, MINE, EVERYTHING = "Left unfinished", "Finished", "Everything"
DISPUTED, ANYONES = "Disputed", "All finished"
MARKING_QUEUES = {
    USEFUL: f"What would teach the model most. One in {ASIDE_ONE_IN} is drawn at random, and kept aside to score it.",
    AT_RANDOM: "A fair sample, which is quicker to mark. As good as any where most sentences state a relation.",
    IN_ORDER: "As the documents run.",
    SECOND_OPINION: "What others have finished, without their marks or the model's. It gives the agreement.",
    LEFT: "What you skipped, or began and did not finish.",
    MINE: "What you have finished, to look over and change.",
    EVERYTHING: "Every sentence in order, finished or not.",
}
SETTLING_QUEUES = {
    DISPUTED: "Where those who finished a sentence differ.",
    ANYONES: "What anyone has finished or settled, to look over and change.",
}
# An open tab renews its hold every minute.
_HOLD_SECONDS = 150


class Seat(NamedTuple):
    """Who sits at a desk, and what they asked for."""

    annotator: str
    queue: str = USEFUL
    search: str = ""
    suggest: bool = True


def queued(project: Project, seat: Seat, after: int | None = None, ranking: Sequence[int] = ()) -> Iterator[int]:
    """Positions, without `after`, the sentence on screen. `ranking` is the model's choice, the most useful first."""
    if seat.queue in (USEFUL, AT_RANDOM):
        positions = _ranked_then_random(project, seat.annotator, ranking if seat.queue == USEFUL else (), after)
    else:
        positions = _in_order(project, seat, after)
    matches = project.matching(seat.search) if seat.search.strip() else None
    return (position for position in positions if position != after and (matches is None or position in matches))


def is_untaken(project: Project, position: int, annotator: str) -> bool:
    """Nobody has finished it, this annotator has not skipped it, and no other has begun it."""
    sheet = project.sheets.get(position)
    if sheet is None:
        return True
    if sheet.versions() or _state(sheet, annotator) == SKIPPED:
        return False
    others = (layer for layer in sheet.layers.values() if layer.annotator != annotator)
    return not any(layer.state == OPEN and layer.marks != sheet.source for layer in others)


def _state(sheet: Sheet, annotator: str) -> str:
    return sheet.layers[annotator].state if annotator in sheet.layers else ""


def _is_left(sheet: Sheet, annotator: str) -> bool:
    state = _state(sheet, annotator)
    return state == SKIPPED or (state == OPEN and sheet.layers[annotator].marks != sheet.source)


def _in_order(project: Project, seat: Seat, after: int | None) -> Iterator[int]:
    """From the sentence on screen to the end, and then from the start."""
    start, name = 0 if after is None else after + 1, seat.annotator
    if seat.queue in (IN_ORDER, EVERYTHING):
        positions = chain(range(start, len(project.places)), range(min(start, len(project.places))))
        return (position for position in positions if seat.queue == EVERYTHING or is_untaken(project, position, name))
    belongs: Callable[[int, Sheet], object] = {
        SECOND_OPINION: lambda _, sheet: sheet.finished_layers() and _state(sheet, name) not in (FINISHED, SKIPPED),
        LEFT: lambda _, sheet: _is_left(sheet, name),
        MINE: lambda _, sheet: _state(sheet, name) == FINISHED,
        DISPUTED: lambda position, _: project.standings[position].is_disputed,
        ANYONES: lambda _, sheet: sheet.versions(),
    }[seat.queue]
    ordered = sorted(project.sheets, key=lambda position: (position < start, position))
    return (position for position in ordered if belongs(position, project.sheets[position]))


def _ranked_then_random(project: Project, annotator: str, ranking: Sequence[int], after: int | None) -> Iterator[int]:
    """The model's choice and then the random order, with every tenth sentence from those kept aside."""
    aside, dealt = project.kept_aside, set()

    def open_among(positions: Iterable[int], is_aside: bool) -> Iterator[int]:
        for position in positions:
            is_due = (position in aside) == is_aside and position not in dealt and position != after
            if is_due and position not in project.finished_in_source and is_untaken(project, position, annotator):
                dealt.add(position)
                yield position

    chosen, drawn = open_among(chain(ranking, project.shuffled), False), open_among(project.shuffled, True)
    on_screen = after is not None and after not in project.sheets
    for turn in count(len(project.sheets) + on_screen + 1):
        position = next(chain(drawn, chosen) if turn % ASIDE_ONE_IN == 0 else chain(chosen, drawn), None)
        if position is None:
            return
        yield position


class _Hold(NamedTuple):
    annotator: str
    positions: Sequence[int]
    since: float


@lru_cache(3)
def _holds(project: Project) -> dict[str, _Hold]:
    """By tab."""
    return {}


def hold(project: Project, tab: str, annotator: str, positions: Sequence[int]) -> None:
    """Note what a tab shows, or is about to, so that two annotators who work at once get different sentences."""
    _holds(project)[tab] = _Hold(annotator, positions, time.monotonic())


def held_by_others(project: Project, tab: str, annotator: str) -> set[int]:
    oldest = time.monotonic() - _HOLD_SECONDS
    others = (held for key, held in _holds(project).items() if key != tab and held.annotator != annotator)
    return {position for held in others if held.since > oldest for position in held.positions}
