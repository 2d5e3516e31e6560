"""Make data that marks only related pairs fit to extract with.

A classifier that has never seen an unrelated pair relates any two mentions. So the pairs that the finders would put to
it in the training sentences, and that nobody marked, are taken as unrelated. Some are not, which errs towards caution.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from relsim_core.caching import digest
from relsim_core.data.metric import flipped, relation_of
from relsim_core.extraction.candidates import Candidates
from relsim_core.extraction.finders import Finders, apart_from
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.nouns import NounFinder
from relsim_core.extraction.records import FoundRelation, Sentence
from relsim_core.extraction.terms import TermLists

_DRAWN_A_SENTENCE = 4
_MOST_DRAWN = 16_000
# The share of the modifiers, and of the heads, that term lists must hold to be taken as their types.
_LISTED_SHARE = 0.2


def with_drawn_negatives(
    marked: MarkedSentences, terms: TermLists, nouns: NounFinder | None, candidates: Candidates
) -> tuple[MarkedSentences, float]:
    """The sentences with a random sample of their unmarked pairs as negatives, and that sample's share of them all.

    Typed mentions leave few unmarked pairs, or none. Decoys fill the sample then: noun phrases, given each type.
    """
    texts = [sentence.text for sentence in marked.sentences]
    sentences = list(map(_with_more_mentions, marked.sentences, Finders(None, terms, nouns).find(texts)))
    real = _unmarked_pairs(sentences, candidates, marked.symmetric)
    room = min(_DRAWN_A_SENTENCE * len(sentences), _MOST_DRAWN)
    drawn = real[:room]
    if len(drawn) < len(sentences):
        phrases = Finders(nouns=NounFinder.like(sentences)).find(texts)
        first_decoy = [len(sentence.mentions) for sentence in sentences]
        for row, found in enumerate(phrases):
            decoys = tuple(mention._replace(type=name) for mention in found.mentions for name in marked.types or [""])
            sentences[row] = _with_more_mentions(sentences[row], found._replace(mentions=decoys))
        pairs = _unmarked_pairs(sentences, candidates, marked.symmetric)
        with_one_decoy = [(row, pair) for row, pair in pairs if min(pair) < first_decoy[row] <= max(pair)]
        drawn += with_one_decoy[: len(sentences) - len(drawn)]
    for row, pair in drawn:
        negative = FoundRelation(*pair, marked.negative)
        sentences[row] = sentences[row]._replace(relations=(*sentences[row].relations, negative))
    return marked.only(sentences), min(room / max(len(real), 1), 1.0)


def _with_more_mentions(sentence: Sentence, found: Sentence) -> Sentence:
    return sentence._replace(mentions=(*sentence.mentions, *apart_from(sentence.mentions, found.mentions)))


def _unmarked_pairs(
    sentences: Sequence[Sentence], candidates: Candidates, symmetric: frozenset[str]
) -> list[tuple[int, tuple[int, int]]]:
    """Each with its sentence's position, in a random order that does not depend on that of the sentences."""
    unmarked = []
    for row, sentence in enumerate(sentences):
        marked = {(relation.modifier, relation.head) for relation in sentence.relations}
        marked |= {(r.head, r.modifier) for r in sentence.relations if relation_of(r.label) in symmetric}
        for pair in candidates.of(sentence):
            if pair not in marked:
                unmarked.append((digest(sentence.text, [sentence.mentions[i] for i in pair]), row, pair))
    return [(row, pair) for _, row, pair in sorted(unmarked)]


def in_text_order(marked: MarkedSentences) -> MarkedSentences:
    """Where labels carry the direction, each pair as it will be asked about: the earlier mention first."""

    def turned(sentence: Sentence, relation: FoundRelation) -> FoundRelation:
        if sentence.mentions[relation.modifier] <= sentence.mentions[relation.head]:
            return relation
        return FoundRelation(relation.head, relation.modifier, flipped(relation.label))

    if not marked.directed:
        return marked
    return marked.only(s._replace(relations=tuple(turned(s, r) for r in s.relations)) for s in marked.sentences)


def typed_by(marked: MarkedSentences, terms: TermLists) -> MarkedSentences:
    """Untyped mentions with the type of their term list or, if in none, the usual type of their role."""
    usual = []
    for role in ("modifier", "head"):
        listed = Counter(terms.type_of(s.quote(getattr(relation, role))) for s, relation in marked.related())
        if listed.pop(None, 0) > (1 - _LISTED_SHARE) * marked.labels.total() or not listed:
            return marked
        usual.append(listed.most_common(1)[0][0])

    def type_of(sentence: Sentence, mention: int) -> str:
        is_modifier = any(relation.modifier == mention for relation in sentence.relations)
        return str(terms.type_of(sentence.quote(mention)) or usual[0 if is_modifier else 1])

    return _retyped(marked, type_of)


def untyped(marked: MarkedSentences) -> MarkedSentences:
    return _retyped(marked, lambda sentence, mention: "")


def _retyped(marked: MarkedSentences, type_of: Callable[[Sentence, int], str]) -> MarkedSentences:
    return marked.only(
        s._replace(mentions=tuple(mention._replace(type=type_of(s, i)) for i, mention in enumerate(s.mentions)))
        for s in marked.sentences
    )
