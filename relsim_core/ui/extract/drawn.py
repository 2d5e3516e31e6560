"""Sentences with their relations drawn on them."""

from collections.abc import Iterable, Sequence
from typing import Any

from relsim_core.caching import digest
from relsim_core.extraction.doubtful import Statement
from relsim_core.extraction.records import FoundRelation, Sentence
from relsim_core.ui.mark.drawing import show_marks


def show_sentences(sentences: Sequence[Sentence], types: Iterable[str], key: str) -> Statement | None:
    """Returns the relation that was clicked last, if it is among these."""
    clicked = show_marks(list(map(_drawing, sentences)), types, key)
    return next(((s, relation) for s in sentences for relation in s.relations if _id(s, relation) == clicked), None)


def _drawing(sentence: Sentence) -> dict[str, Any]:
    """An untyped mention is drawn only if it is related: all the nouns would hide the few that matter."""
    related = {end for relation in sentence.relations for end in relation[:2]}
    mentions = [
        {"id": f"m{i}", "start": mention.start, "end": mention.end, "type": mention.type}
        for i, mention in enumerate(sentence.mentions)
        if mention.type or i in related
    ]
    links = [
        {
            "id": _id(sentence, relation),
            "modifier": f"m{relation.modifier}",
            "head": f"m{relation.head}",
            "label": relation.label,
            "title": f"Confidence {relation.confidence:.2f}",
        }
        for relation in sentence.relations
    ]
    return {"text": sentence.text, "mentions": mentions, "links": links}


def _id(sentence: Sentence, relation: FoundRelation) -> str:
    return digest(sentence.document, sentence.offset, sentence.text, relation[:3])
