"""Nakov and Kozareva's patterns as prompts for a masked language model, and the counts that their fills give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.data.dataset import Pair
from relsim_core.encoder.language_model import LanguageModel
from relsim_core.mining.fills import GAP, WordClass, gap_states, word_classes
from relsim_core.text.lemmas import plural
from relsim_core.text.word_classes import CONJUNCTIONS

VERSION = 2
"""Raise it with any change here or in fills.py: it names the cache."""

NOUN_FRAMES = (
    "Many _ such as {x} and _ are known.",
    "They include _ such as {x} and _, among others.",
    "It applies to _ such as {xs} and _.",
)
VERB_FRAMES = ("The {x} that _ the {y}.", "These are {xs} that _ {ys}.")
LINK_FRAME = "It is the {x} _ the {y}."


@dataclass(frozen=True)
class PhrasalFrame:
    """A verb and its preposition or particle. The verb is asked for again with each likely one in place."""

    frame: str
    verb_class: str
    prefix: str
    completions: int
    adpositions: int
    kept: int


PHRASAL_FRAMES = (
    PhrasalFrame("The {x} that is _ _ the {y}.", "participle", "V:be ", completions=230, adpositions=2, kept=25),
    PhrasalFrame("The {x} that _ _ the {y}.", "verb", "V:", completions=100, adpositions=1, kept=12),
)
# With the phrasal frames', these make 1,000 completions in each order of the nouns.
_VERB_COMPLETIONS, _LINK_COMPLETIONS, _NOUN_COMPLETIONS = 640, 30, 1000
_VERBS_KEPT, _LINKS_KEPT, _NOUNS_KEPT = 50, 8, 80
# Above 1, a few stock words ("thing", "have") no longer drown the telling ones.
_NOUN_TEMPERATURE, _VERB_TEMPERATURE = 1.5, 2.0
# These fit before "such as" whatever follows, or take the noun as a word ("terms such as guy").
EMPTY_CLASSES = frozenset({"thing", "type", "category", "term", "word", "name"})
_MAX_NOUN_LENGTH = 60

Counts = dict[str, float]


def prompt(frame: str, x: str, y: str = "") -> str:
    x, y = (noun.replace(GAP, "")[:_MAX_NOUN_LENGTH] for noun in (x, y))
    return frame.replace("_", GAP).format(x=x, xs=plural(x), y=y, ys=plural(y))


def mine_nouns(model: LanguageModel, nouns: Sequence[str]) -> tuple[list[Counts], list[Counts]]:
    """Hypernyms and co-hyponyms, from "* such as NOUN and *". A noun is neither of itself."""
    words = word_classes(model)["noun"]
    frames = _states(model, [[prompt(frame, noun) for noun in nouns] for frame in NOUN_FRAMES])

    def fills(gap: int, unwanted: frozenset[str]) -> list[Counts]:
        chances = np.mean([words.distribution(states[:, gap], _NOUN_TEMPERATURE) for states in frames], axis=0)
        found = most_frequent(_NOUN_COMPLETIONS * chances, words.terms, _NOUNS_KEPT)
        return [
            {term: n for term, n in row.items() if term != noun and term not in unwanted}
            for noun, row in zip(nouns, found, strict=True)
        ]

    return fills(0, EMPTY_CLASSES), fills(1, frozenset())


def mine_pairs(model: LanguageModel, pairs: Sequence[Pair]) -> list[Counts]:
    """Typed, directed paraphrases: plain with the head first, marked R with the modifier first."""
    orders = [(pair.head, pair.modifier) for pair in pairs] + [(pair.modifier, pair.head) for pair in pairs]
    vectors: list[Counter[str]] = [Counter() for _ in pairs]
    for rows in _connectors(model, orders):
        for position, row in enumerate(rows):
            direction = "R" if position >= len(pairs) else ""
            vectors[position % len(pairs)].update({direction + term: n for term, n in row.items()})
    return [dict(vector) for vector in vectors]


def _connectors(model: LanguageModel, orders: Sequence[tuple[str, str]]) -> Iterator[list[Counts]]:
    classes, frames = word_classes(model), (*VERB_FRAMES, LINK_FRAME, *(phrasal.frame for phrasal in PHRASAL_FRAMES))
    states = dict(zip(frames, _states(model, [[prompt(f, *nouns) for nouns in orders] for f in frames]), strict=True))

    verbs = np.mean([classes["verb"].distribution(states[f][:, 0], _VERB_TEMPERATURE) for f in VERB_FRAMES], axis=0)
    yield most_frequent(_VERB_COMPLETIONS * verbs, [f"V:{verb}" for verb in classes["verb"].terms], _VERBS_KEPT)

    linking = classes["link"].distribution(states[LINK_FRAME][:, 0], _VERB_TEMPERATURE)
    yield most_frequent(_LINK_COMPLETIONS * linking, link_terms(classes["link"]), _LINKS_KEPT)

    refills = [
        (phrasal, words, shares)
        for phrasal in PHRASAL_FRAMES
        for words, shares in _likeliest(classes["adposition"], states[phrasal.frame][:, 1], phrasal.adpositions)
    ]
    prompts = [
        [prompt(phrasal.frame.replace("_ _", f"_ {word}"), *nouns) for word, nouns in zip(words, orders, strict=True)]
        for phrasal, words, _ in refills
    ]
    for (phrasal, words, shares), refilled in zip(refills, _states(model, prompts), strict=True):
        fills = classes[phrasal.verb_class]
        counts = phrasal.completions * shares[:, None] * fills.distribution(refilled[:, 0], _VERB_TEMPERATURE)
        rows = zip(words, most_frequent(counts, fills.terms, phrasal.kept), strict=True)
        yield [{f"{phrasal.prefix}{verb} {word}": n for verb, n in row.items()} for word, row in rows]


def link_terms(links: WordClass) -> list[str]:
    return [f"{'C' if word in CONJUNCTIONS else 'P'}:{word}" for word in links.terms]


def _likeliest(words: WordClass, states: np.ndarray, count: int) -> Iterator[tuple[list[str], np.ndarray]]:
    """Each gap's likeliest word, then its second, and so on, with their shares among those `count`."""
    chances = words.distribution(states, 1.0)
    columns = np.argsort(-chances, axis=1, kind="stable")[:, :count]
    shares = np.take_along_axis(chances, columns, axis=1)
    for ranked, share in zip(columns.T, shares.T / shares.sum(axis=1), strict=True):
        yield [words.terms[column] for column in ranked], share


def _states(model: LanguageModel, groups: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """For each group, shape (prompts, gaps, width). All go together: one pair's prompts fill a single batch."""
    states = iter(gap_states(model, [text for group in groups for text in group]))
    return [np.stack([next(states) for _ in group]) for group in groups]


def most_frequent(counts: np.ndarray, terms: Sequence[str], kept: int) -> list[Counts]:
    kept = min(kept, len(terms))
    columns = np.argpartition(-counts, kept - 1, axis=1)[:, :kept]
    values = np.take_along_axis(counts, columns, axis=1).astype(np.float64).round(1)
    return [
        {terms[column]: n for column, n in zip(row, counted, strict=True) if n}
        for row, counted in zip(columns.tolist(), values.tolist(), strict=True)
    ]
