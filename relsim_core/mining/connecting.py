"""The words that connect two nouns in their own sentence, typed as in Nakov and Kozareva's Table 2.

The corpus extractor wants precision and takes few sentences. Here every sentence must say what it can.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from relsim_core.mining.evidence import SEEN
from relsim_core.mining.verbs import AUXILIARIES, BE, NEGATIONS, verb_lemma
from relsim_core.mining.window import Window
from relsim_core.text.lemmas import noun_lemma
from relsim_core.text.tags import shipped_tagger
from relsim_core.text.tokens import tokenize
from relsim_core.text.word_classes import CONJUNCTIONS, PARTICLES, PREPOSITIONS

# What the terms of each sort count together, beside the model's 2,000 completions.
_PREPOSITIONS, _VERBS, _VERB_PHRASES, _NOUN_PHRASES, _VERB_BEFORE, _NO_WORDS = 180, 40, 35, 50, 60, 140
_ADPOSITIONS = PREPOSITIONS | PARTICLES | {"because", "due"}
_BEFORE_ADJECTIVE = frozenset({"DT", "JJ", "PRP$", "POS"})
_HAVE = frozenset({"have", "has", "had"})


class Tagged(NamedTuple):
    word: str
    tag: str


class Link(NamedTuple):
    type: str
    """`V`, `P` or `C`, or `N` for a noun or adjective that may govern a preposition."""
    words: str


def connecting_words(window: Window) -> dict[str, float]:
    """With no direction yet. `loss was caused by a failure` gives `V:be caused by`, `V:be caused` and `P:by`."""
    before, first, between = _tagged_pieces(window)
    links = _links(between)
    if not links:
        return {("P:none" if between else "P:compound") + SEEN: _NO_WORDS}
    phrases = [(link.type, link.words, _prepositions_after(links, at)) for at, link in enumerate(links)]
    # The verb that the first noun is the object of, as in "poured water into the glass".
    governing = [link for link in _links(before, following=first)[-1:] if link.type == "V"]
    sorts = (
        (_PREPOSITIONS, [f"{link.type}:{link.words}" for link in links if link.type in "PC"]),
        (_VERBS, [f"V:{link.words}" for link in links if link.type == "V"]),
        (_VERB_PHRASES, [f"V:{words}{tail}" for type, words, tail in phrases if type == "V"]),
        (_NOUN_PHRASES, [f"P:{words}{tail}" for type, words, tail in phrases if type == "N" and tail]),
        (_VERB_BEFORE, [f"V:{verb.words} … {links[0].words}" for verb in governing if links[0].type == "P"]),
    )
    counts: dict[str, float] = defaultdict(float)
    for total, terms in sorts:
        for term in terms:
            counts[term + SEEN] += total / len(terms)
    return dict(counts)


def _tagged_pieces(window: Window) -> list[list[Tagged]]:
    """The words before the first argument, its own, and those between the two."""
    ends = list(accumulate(map(len, window)))
    tokens = tokenize("".join(window), ends)
    tags = shipped_tagger().tag([[token.word for token in tokens]])[0]
    return [
        [Tagged(token.word.lower(), tag) for token, tag in zip(tokens, tags, strict=True) if start <= token.start < end]
        for start, end in pairwise([0, *ends[:3]])
    ]


def _links(words: list[Tagged], following: Sequence[Tagged] = ()) -> list[Link]:
    """Determiners, adverbs, auxiliaries and the modifiers of nouns are dropped."""
    links = []
    for at, (word, tag) in enumerate(words):
        rest = (*words[at + 1 :], *following)
        after = next((later for later in rest if not later.tag.startswith("RB")), Tagged("", ""))
        if tag == "POS":
            links.append(Link("P", "'s"))
        elif word in _ADPOSITIONS or word in CONJUNCTIONS:
            links.append(Link("C" if word in CONJUNCTIONS else "P", word))
        elif not word.replace("-", "").isalpha():
            continue
        elif tag.startswith("VB") and _is_main_verb(words, at, after):
            links.append(Link("V", _verb_group(words, at, after)))
        elif tag.startswith("NN") and after.tag and not after.tag.startswith(("NN", "JJ", "CD")):
            links.append(Link("N", noun_lemma(word)))
        elif tag.startswith("JJ") and after.word in PREPOSITIONS:
            links.append(Link("N", word))
    return links


def _is_main_verb(words: list[Tagged], at: int, after: Tagged) -> bool:
    word, tag = words[at]
    is_adjective = tag in {"VBN", "VBG"} and at > 0 and words[at - 1].tag in _BEFORE_ADJECTIVE
    return not is_adjective and not (word in AUXILIARIES and after.tag.startswith("VB"))


def _verb_group(words: list[Tagged], at: int, after: Tagged) -> str:
    """`has been made` gives `be made`, and `does not make` gives `not make`."""
    word, tag = words[at]
    helpers = {helper.word for helper in takewhile(_may_precede_verb, reversed(words[:at]))}
    reduced = after.word == "by" or (tag == "VBN" and after.word in PREPOSITIONS and not helpers & _HAVE)
    passive = tag in {"VBN", "VBD"} and word not in AUXILIARIES and (reduced or helpers & BE)
    group = f"be {word}" if passive else verb_lemma(word, tag)
    return f"not {group}" if helpers & NEGATIONS else group


def _may_precede_verb(tagged: Tagged) -> bool:
    return tagged.word in AUXILIARIES or tagged.tag.startswith("RB")


def _prepositions_after(links: list[Link], at: int) -> str:
    return "".join(f" {link.words}" for link in takewhile(lambda link: link.type == "P", links[at + 1 :]))
