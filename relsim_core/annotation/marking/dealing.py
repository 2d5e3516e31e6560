"""Answer a desk: the sentence on screen as it stands now, and the next few."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from relsim_core.annotation.marking import queues
from relsim_core.annotation.marking.assistant import Assistant
from relsim_core.annotation.marking.cards import Card, Mark, add_suggestions, marking_card, may_suggest, settling_card
from relsim_core.annotation.marking.project import Project
from relsim_core.annotation.marking.queues import SETTLING_QUEUES, USEFUL, Seat

CARDS_AHEAD = 12
_HELD_AHEAD = 3
_WITH_UNFINISHED = (queues.AT_RANDOM, queues.IN_ORDER, queues.LEFT, queues.EVERYTHING)


class Screen(NamedTuple):
    """What a tab shows."""

    tab: str = ""
    position: int | None = None
    after: int | None = None
    """Where its queue goes on from: `position` or, with none, the sentence shown last."""
    mentions: Sequence[Mark] | None = None
    """Those on screen, suggested ones too, once the annotator has changed anything."""


_BLANK = Screen()


class Deal(NamedTuple):
    current: Card | None
    ahead: list[Card]


def deal(project: Project, assistant: Assistant, seat: Seat, screen: Screen = _BLANK) -> Deal:
    """It never waits for the model: a sentence that the model has yet to read has only the term lists' suggestions."""
    shown = [screen.position] if screen.position is not None and screen.position < len(project.places) else []
    with project.lock:
        positions = [*shown, *_next_positions(project, seat, screen, assistant.ranking)]
        if seat.queue in SETTLING_QUEUES:
            cards = [settling_card(project, position) for position in positions]
        else:
            cards = [marking_card(project, position, seat.annotator) for position in positions]
            if screen.tab:
                queues.hold(project, screen.tab, seat.annotator, positions[: 1 + _HELD_AHEAD])
    if seat.queue not in SETTLING_QUEUES:
        for card in cards:
            add_suggestions(card, assistant, seat, screen.mentions if card["position"] in shown else None)
    return Deal(cards[0] if shown else None, cards[len(shown) :])


def wake(assistant: Assistant, seat: Seat, dealt: Deal) -> bool:
    """Set the model to work if this desk has a use for it. Returns whether it has."""
    project = assistant.project
    positions = [card["position"] for card in (dealt.current, *dealt.ahead) if card]
    is_needed = seat.queue == USEFUL or (seat.suggest and seat.queue in _WITH_UNFINISHED)
    if not is_needed or all(map(project.is_finished, positions)):
        return False
    assistant.wake([position for position in positions if may_suggest(project, position, seat)], seat.queue == USEFUL)
    return True


def _next_positions(project: Project, seat: Seat, screen: Screen, ranking: Sequence[int]) -> list[int]:
    """What another annotator has in front of them comes only when nothing else is left."""
    held = queues.held_by_others(project, screen.tab, seat.annotator)
    following = islice(queues.queued(project, seat, screen.after, ranking), CARDS_AHEAD + len(held))
    return sorted(following, key=held.__contains__)[:CARDS_AHEAD]
