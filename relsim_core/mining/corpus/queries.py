"""What is asked of a corpus, and what comes back."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import lemminflect

from relsim_core.data.dataset import Pair
from relsim_core.text.lemmas import noun_lemma, plural
from relsim_core.text.tokens import Span

SENTENCES_PER_QUERY = 1000
WORDS_BETWEEN = 8
SUCH_AS, HEARST, PARAPHRASE = "such as", "hearst", "paraphrase"
_WORDING = {
    SUCH_AS: re.compile(r"such as \S+ and", re.IGNORECASE),
    HEARST: re.compile(
        r"such (?:\S+ ){0,4}as |including|especially|particularly"
        r"|\b(?:and|or) (?:\S+ )?other|\b(?:is|are) (?:\S+ ){0,3}(?:kind|type|form|sort) of",
        re.IGNORECASE,
    ),
}


class Query(NamedTuple):
    """A search, with all its inflections: a noun in a list, or two nouns in this order."""

    pattern: str
    first: str
    second: str = ""


class FoundTerm(NamedTuple):
    """What one sentence says in answer to one query."""

    kind: str
    """`hypernyms`, `cohyponyms` or `paraphrases`."""
    term: str
    nouns: tuple[Span, ...]
    words: Span
    """Where the term stands in the sentence."""


Answers = dict[Query, dict[int, tuple[str, list[FoundTerm]]]]
"""For each query, its sentences and their findings, by the digest of the sentence."""


@dataclass(frozen=True)
class Citation:
    """A sentence that counted for a term."""

    text: str
    file: str
    nouns: tuple[tuple[str, Span], ...]
    """The role, `modifier` or `head`, and the place of each noun that was asked about."""
    term: Span


def noun_query(noun: str, more_patterns: bool) -> Query:
    return Query(HEARST if more_patterns else SUCH_AS, noun)


def pair_queries(pair: Pair) -> dict[str, Query]:
    """By the prefix that their terms get: the head comes first, unless the term is marked as reversed."""
    return {"": Query(PARAPHRASE, pair.head, pair.modifier), "R": Query(PARAPHRASE, pair.modifier, pair.head)}


def has_wording(sentence: str, query: Query) -> bool:
    """Whether the fixed words of the query's pattern are there."""
    return query.pattern == PARAPHRASE or bool(_WORDING[query.pattern].search(sentence))


@lru_cache(maxsize=1 << 16)
def inflections(noun: str) -> frozenset[str]:
    """The singular and the plurals, but none that is first of all another noun's."""
    others = lemminflect.getAllInflections(noun, "NOUN").get("NNS", ())
    return frozenset({noun, plural(noun), *(form for form in others if noun_lemma(form) == noun)})


def anchors(noun: str) -> set[str]:
    """What the scanner looks for: the longest run of ASCII letters and digits in each form."""
    runs = (re.findall("[a-z0-9]+", form) for form in inflections(noun))
    return {max(run, key=len) for run in runs if run}
