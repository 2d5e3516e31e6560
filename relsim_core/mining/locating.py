"""Find two nominals in a sentence that a user typed."""

import re
from itertools import product

from relsim_core.data.dataset import Example
from relsim_core.data.markup import TAG, parse_tagged
from relsim_core.errors import RelSimError
from relsim_core.text.lemmas import head_noun
from relsim_core.text.tokens import Span, tokenize

_LONGEST_SENTENCE = 2000


def located(modifier: str, head: str, sentence: str) -> Example:
    """Of several places, the two closest together count, unless `<e1>` and `<e2>` mark others."""
    if len(sentence) > _LONGEST_SENTENCE:
        raise RelSimError(f"A sentence may have {_LONGEST_SENTENCE:,} characters at most, not {len(sentence):,}.")
    if TAG.search(sentence):
        return _marked(modifier, head, sentence)
    places = [(a, b) for a, b in product(_places(modifier, sentence), _places(head, sentence)) if a != b]
    if not places:
        raise RelSimError(f"The sentence has “{modifier}” only once, and a relation needs two nouns.")
    modifier_span, head_span = min(places, key=_distance)
    return Example("", sentence, modifier_span, head_span)


def _marked(modifier: str, head: str, sentence: str) -> Example:
    example, wanted = parse_tagged(sentence), Example.from_pair(modifier, head).pair
    if example.pair == wanted:
        return example
    if example.pair == wanted[::-1]:
        return Example("", example.text, example.head_span, example.modifier_span)
    raise RelSimError(f"The sentence marks “{example.modifier}” and “{example.head}”, not “{modifier}” and “{head}”.")


def _places(nominal: str, sentence: str) -> list[Span]:
    """As it is spelled, in any letter case, or else any form of its head noun."""
    words = r"\s+".join(map(re.escape, nominal.split()))
    spelled = [match.span() for match in re.finditer(rf"(?<!\w){words}(?!\w)", sentence, re.IGNORECASE)]
    places = spelled or [
        (start, end) for word, start, end in tokenize(sentence) if head_noun(word) == head_noun(nominal)
    ]
    if not places:
        raise RelSimError(f"The sentence does not have “{nominal}”. Give each noun as it stands there.")
    return places


def _distance(spans: tuple[Span, Span]) -> tuple[bool, int]:
    """A noun inside the other nominal, as `oil` in `olive oil`, is the last choice."""
    (_, end), (start, _) = sorted(spans)
    return start < end, abs(start - end)
