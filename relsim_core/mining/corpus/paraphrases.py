"""Nakov and Kozareva (2011), section 2.3: the verb, preposition or conjunction in "noun1 THAT? * noun2"."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import lemminflect

from relsim_core.mining.corpus.queries import WORDS_BETWEEN, FoundTerm, Query, inflections
from relsim_core.mining.verbs import AUXILIARIES, BE, GET, NEGATIONS, verb_lemma
from relsim_core.text.chunks import FINITE, Chunk, Parse
from relsim_core.text.word_classes import CONJUNCTIONS, PARTICLES, PREPOSITIONS

_THAT = frozenset({"that", "which", "who"})
_QUANTIFIERS = frozenset({"all", "any", "both", "each", "half", "lot", "many", "most", "much", "one", "some"})
_REPORTING = frozenset({"believe", "claim", "know", "mean", "say", "show", "suggest", "think"})
_RAISING = frozenset({"allow", "cause", "enable", "expect", "force", "lead", "permit", "require", "want"})
_CLAUSE_OPENERS = frozenset({"after", "as", "before", "until"})
_ADJUNCT_OPENERS = _CLAUSE_OPENERS | {"by", "despite", "during", "without"}
_NOT_VERBS = frozenset({"according", "concerning", "depending", "following", "including", "owing", "regarding"})
_TWO_WORD_PREPOSITIONS = frozenset(
    {"along with", "away from", "because of", "close to", "due to", "from within", "inside of", "instead of"}
    | {"next to", "out of", "outside of", "prior to", "together with"}
)
_IDIOMS = frozenset(
    {"in addition to", "in case of", "in front of", "in place of", "in spite of", "in terms of", "on top of"}
    | {"by means of", "by way of", "in light of", "with respect to", "with regard to", "in order for"}
    | {"in order to", "for example", "for instance", "in fact", "in turn", "of course", "in part"}
)


def paraphrases(parse: Parse, query: Query) -> Iterator[FoundTerm]:
    for i, j in product(parse.heads(inflections(query.first)), parse.heads(inflections(query.second))):
        between = [word for word in parse.words[i + 1 : j] if word[0].isalnum()]
        if not between or len(between) - (between[0] in _THAT) > WORDS_BETWEEN:
            continue
        if _crosses_a_phrase(parse.tags[i + 1 : j]):
            continue
        left, right = parse.phrase_headed_by(i), parse.phrase_headed_by(j)
        if left is None or right is None or right - left < 2 or _in_idiom(parse, left) or _in_idiom(parse, right):
            continue
        if term := _conjunction(parse, left, right) or _preposition(parse, left, right) or _verb(parse, left, right):
            words = parse.span(parse.at(left + 1).start, parse.at(right - 1).end)
            yield FoundTerm("paraphrases", term, (parse.span(i, i + 1), parse.span(j, j + 1)), words)


def _crosses_a_phrase(tags: list[str]) -> bool:
    """A quick look that spares most sentences the chunker: a third noun phrase stands between the two."""
    first_noun = next((i for i, tag in enumerate(tags) if tag.startswith("NN")), len(tags))
    return any(tag in {"IN", "CC", ",", "TO", *FINITE} for tag in tags[first_noun:])


def _in_idiom(parse: Parse, index: int) -> bool:
    phrase = parse.at(index)
    words = parse.words[max(0, phrase.start - 1) : phrase.end + 1]
    return " ".join(words) in _IDIOMS or " ".join(words[:-1]) in _IDIOMS


def _conjunction(parse: Parse, left: int, right: int) -> str | None:
    middle = [chunk.word for chunk in parse.chunks[left + 1 : right]]
    in_list = parse.at(left - 1).word == "," and parse.at(left - 2).label == "NP"
    if middle[-1] not in CONJUNCTIONS or middle[:-1] not in ([], [","] if in_list else []):
        return None
    if parse.may_share_head(left, right):
        return None
    if parse.is_finite(right + 1) and any(map(parse.is_finite, range(left))) and not _is_subject(parse, left):
        return None  # "I drank coffee and the guy left" joins clauses.
    if parse.is_preposition(left - 1) and parse.at(left - 2).label == "NP" and not in_list:
        parallel = parse.at(left - 1).word == parse.at(right + 1).word
        if parallel or (parse.is_bare(left) and not parse.is_bare(right)):
            return None  # "the price of coffee and the cost of tea" joins price and cost.
    return f"C:{middle[-1]}"


def _preposition(parse: Parse, left: int, right: int) -> str | None:
    middle = parse.chunks[left + 1 : right]
    words = " ".join(chunk.word for chunk in middle)
    if words not in PREPOSITIONS and words not in _TWO_WORD_PREPOSITIONS:
        return None
    if any(chunk.label in {"NP", "VP"} for chunk in middle):
        return None
    if words == "to" and parse.at(left - 1).word == "from":
        return None
    if words in _CLAUSE_OPENERS and parse.is_finite(right + 1):
        return None
    if words in _ADJUNCT_OPENERS and parse.at(left - 1).label == "VP" and parse.at(left - 1).word not in BE:
        return None  # In "seize power by force", force goes with the verb.
    return f"P:{words}"


def _is_subject(parse: Parse, index: int) -> bool:
    """Whether a verb after this phrase is its own, unlike in "the price of coffee rises"."""
    index = _before_conjuncts(parse, index) + 1
    before = parse.at(index - 1)
    if before.word == "of" and parse.at(index - 2).word in _QUANTIFIERS:
        return _is_subject(parse, index - 2)
    if before.label == "VP":
        return verb_lemma(before.word, before.tag) in _REPORTING and parse.is_finite(index - 1)
    return not parse.is_preposition(index - 1) and before.label not in {"NP", "TO", "POS", "JJ", "MOD"}


def _verb(parse: Parse, left: int, right: int) -> str | None:
    at = left + 1
    if parse.at(at).word == "," and parse.at(at + 1).word in {"which", "who"}:
        at += 1
    relative = parse.at(at).word in _THAT
    at += relative
    if at >= right or parse.at(at).label != "VP":
        return None
    group, rest = parse.at(at), parse.chunks[at + 1 : right]
    if not NEGATIONS.isdisjoint(parse.words[parse.at(left).start : parse.at(right).end]):
        return None
    tail = _tail(rest)
    if tail is None:
        return None
    tokens = list(zip(parse.words, parse.tags, strict=True))[group.start : group.end]
    verbs = [(word, tag) for word, tag in tokens if not tag.startswith("RB")]
    finite = relative or parse.is_finite(at)
    if not relative and _is_reduced_passive(parse, at, verbs, tail):
        verbs, finite = [("is", "VBZ"), *verbs], False
    elif not finite and verbs[0][1] != "VBG":
        # A main verb mistaken for a participle or an infinitive, if the sentence has no other.
        if verbs[0][1] == "TO" or any(map(parse.is_finite, range(len(parse.chunks)))):
            return None
        finite = True
    elif not finite and (verbs[0][0] in _NOT_VERBS or _rival(parse, left)):
        return None
    term = _verb_group(verbs)
    if term is None or (any(chunk.label == "JJ" for chunk in rest) and term != "be"):
        return None
    if finite and not (_is_antecedent(parse, left, verbs[0]) if relative else _is_subject(parse, left)):
        return None
    if not tail and _object_opens_clause(parse, right, term, main_verb=finite and not relative):
        return None
    return "V:" + " ".join([term, *tail])


def _tail(chunks: list[Chunk]) -> list[str] | None:
    """The particles and prepositions after a verb, perhaps with an adjective: `rich in`, `up of`."""
    kept = [chunk for chunk in chunks if chunk.label != "RB" or chunk.word in PARTICLES]
    words = [chunk.word for chunk in kept]
    links = words[1:] if len(kept) > 1 and kept[0].label == "JJ" else words
    if len(links) > 2 or any(chunk.label in {"NP", "VP"} for chunk in kept):
        return None
    known = all(word in PREPOSITIONS or word in PARTICLES for word in links)
    if len(links) == 2 and links[0] not in PARTICLES | {"along", "around", "in", "on"}:
        known = False
    return words if known or " ".join(links) in _TWO_WORD_PREPOSITIONS else None


def _is_reduced_passive(parse: Parse, at: int, verbs: list[tuple[str, str]], tail: list[str]) -> bool:
    """`coffee made by the guy`, as against `the guy went to the shop`."""
    word, tag = verbs[0]
    goes_on = verbs[1][1] == "TO" if len(verbs) > 1 else bool(tail) and tail[-1] in PREPOSITIONS
    if not goes_on or tag not in {"VBN", "VBD"} or not _is_participle(word) or word in AUXILIARIES:
        return False
    other_verb = any(i != at and parse.is_finite(i) for i in range(len(parse.chunks)))
    if other_verb or not _is_subject(parse, at - 1):
        return tag == "VBN" or tail[:1] == ["by"]
    # Alone, it is the main verb of a sentence, or the participle of a mere phrase.
    return tail[:1] == ["by"] or (tag == "VBN" and parse.words[-1] != ".")


def _verb_group(verbs: list[tuple[str, str]]) -> str | None:
    """`has been made` gives `be made`, and `is used to make` gives `be used to make`."""
    words = [word for word, _ in verbs]
    if "to" in words:
        split = words.index("to")
        first, second = _verb_group(verbs[:split]), _verb_group(verbs[split + 1 :])
        if first is None or second is None:
            return None
        return second if first in {"have", "be", "go"} else f"{first} to {second}"
    if not words or not AUXILIARIES.issuperset(words[:-1]) or not words[-1].replace("-", "").isalpha():
        return None
    word, tag = verbs[-1]
    if len(words) > 1 and words[-2] in BE | GET and not word.endswith("ing"):
        return f"be {word}" if tag == "VBN" or _is_participle(word) else None
    return verb_lemma(word, tag)


def _is_antecedent(parse: Parse, index: int, verb: tuple[str, str]) -> bool:
    """Whether a relative clause belongs to this phrase: in "parts of cars that move", it may not."""

    def agrees(phrase: Chunk) -> bool:
        plural = phrase.tag.endswith("S")
        if verb[1] == "VBZ" or verb[0] == "was":
            return not plural
        return plural or not (verb[1] == "VBP" or verb[0] == "were")

    opener, rival = parse.at(index + 1).word, _rival(parse, index)
    if opener == "," and parse.at(index + 2).word == "which" and parse.is_preposition(index - 1):
        return False
    return agrees(parse.at(index)) and not (rival and agrees(rival) and opener != "who")


def _rival(parse: Parse, index: int) -> Chunk | None:
    """The phrase that this one hangs from by a preposition, and that may own whatever follows."""
    before = _before_conjuncts(parse, index)
    higher = parse.at(before - 1)
    return higher if parse.is_preposition(before) and higher.label == "NP" and higher.word not in _QUANTIFIERS else None


def _before_conjuncts(parse: Parse, index: int) -> int:
    while parse.at(index - 1).word in {"and", "or"} and parse.at(index - 2).label == "NP":
        index -= 2
    return index - 1


def _object_opens_clause(parse: Parse, index: int, verb: str, main_verb: bool) -> bool:
    """`Studies show coffee helps` and `heat causes water to boil` relate no two nouns."""
    after = parse.at(index + 1)
    if after.label != "VP":
        return False
    opener = parse.tags[after.start]
    if opener == "TO":
        return verb.split()[-1] in _RAISING
    return opener == "VB" or (main_verb and parse.is_finite(index + 1))


@lru_cache(maxsize=1 << 14)
def _is_participle(word: str) -> bool:
    return word.endswith("ed") or word in lemminflect.getInflection(verb_lemma(word, "VBN"), "VBN")
