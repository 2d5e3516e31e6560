"""Why each wrong or missing relation is so: the fault of the mention finder, or of the classifier."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.records import FoundMention, FoundRelation, Sentence
from relsim_core.extraction.scoring import relation_keys

KINDS = {
    "missed mention": "Nothing was found where one of the two mentions is.",
    "wrong boundary": "A mention was found with too many or too few words.",
    "wrong type": "A mention was found with another type.",
    "extra mention": "A relation was found for words that are no mention.",
    "wrong relation": "Both mentions are right, and the label or the direction is not.",
    "missed relation": "Both mentions are right, and they were not linked.",
    "extra relation": "Both mentions are right, and they are not related.",
}


class Mistake(NamedTuple):
    kind: str
    sentence: int
    marked: FoundRelation | None
    found: FoundRelation | None
    """With both, the one was found in place of the other."""


def mistakes(gold: MarkedSentences, found: Sequence[Sentence]) -> Iterator[Mistake]:
    """Each relation that the strict score counts as missed or as wrong is in one mistake."""
    for row, (truth, answer) in enumerate(zip(gold.sentences, found, strict=True)):
        wanted, given = (relation_keys(sentence, gold, bool(gold.types)) for sentence in (truth, answer))
        wrong = [relation for key, relation in given.items() if key not in wanted]
        for missed in (relation for key, relation in wanted.items() if key not in given):
            ends = _ends(truth, missed)
            instead = next((relation for relation in wrong if _same_place(ends, _ends(answer, relation))), None)
            if instead:
                wrong.remove(instead)
                yield Mistake(_fault(ends, _ends(answer, instead)) or "wrong relation", row, missed, instead)
            else:
                yield Mistake(_fault(ends, answer.mentions) or "missed relation", row, missed, None)
        for extra in wrong:
            fault = _fault(_ends(answer, extra), truth.mentions, absent="extra mention")
            yield Mistake(fault or "extra relation", row, None, extra)


def _ends(sentence: Sentence, relation: FoundRelation) -> list[FoundMention]:
    return sorted((sentence.mentions[relation.modifier], sentence.mentions[relation.head]))


def _same_place(ends: Sequence[FoundMention], others: Sequence[FoundMention]) -> bool:
    return all(map(FoundMention.overlaps, ends, others))


def _fault(ends: Sequence[FoundMention], others: Sequence[FoundMention], absent: str = "missed mention") -> str:
    """The gravest way in which `others` fail to have these two mentions, if they do."""
    if not all(any(map(end.overlaps, others)) for end in ends):
        return absent
    if not all(any(other.span == end.span for other in others) for end in ends):
        return "wrong boundary"
    if not all(any((other.span, other.type) == (end.span, end.type) for other in others) for end in ends):
        return "wrong type"
    return ""
