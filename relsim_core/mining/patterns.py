"""Paper A's patterns as prompts for a masked language model, and the counts that their fills give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.data.dataset import Pair
from relsim_core.data.nouns import plural
from relsim_core.mining.fills import GAP, gap_states, word_classes
from relsim_core.mining.language_model import LanguageModel
from relsim_core.mining.word_classes import CONJUNCTIONS

VERSION = 1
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
_EMPTY_CLASSES = frozenset({"thing", "type", "category", "term", "word", "name"})
_MAX_NOUN_LENGTH = 60

Counts = dict[str, float]


def prompt(frame: str, x: str, y: str = "") -> str:
    x, y = (noun.replace(GAP, "")[:_MAX_NOUN_LENGTH] for noun in (x, y))
    return frame.replace("_", GAP).format(x=x, xs=plural(x), y=y, ys=plural(y))


def mine_nouns(model: LanguageModel, nouns: Sequence[str]) -> tuple[list[Counts], list[Counts]]:
    """Hypernyms and co-hyponyms, from "* such as NOUN and *". A noun is neither of itself."""
    words = word_classes(model)["noun"]
    frames = [_states(model, [prompt(frame, noun) for noun in nouns]) for frame in NOUN_FRAMES]

    def fills(gap: int, unwanted: frozenset[str]) -> list[Counts]:
        chances = np.mean([words.distribution(states[:, gap], _NOUN_TEMPERATURE) for states in frames], axis=0)
        found = _most_frequent(_NOUN_COMPLETIONS * chances, words.terms, _NOUNS_KEPT)
        return [
            {term: n for term, n in row.items() if term != noun and term not in unwanted}
            for noun, row in zip(nouns, found, strict=True)
        ]

    return fills(0, _EMPTY_CLASSES), fills(1, frozenset())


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
    classes = word_classes(model)

    def chances(frames: Sequence[str], word_class: str, temperature: float, gap: int = 0) -> np.ndarray:
        prompts = [prompt(frame, *nouns) for frame, nouns in zip(frames, orders, strict=True)]
        return classes[word_class].distribution(_states(model, prompts)[:, gap], temperature)

    verbs = np.mean([chances([frame] * len(orders), "verb", _VERB_TEMPERATURE) for frame in VERB_FRAMES], axis=0)
    yield _most_frequent(_VERB_COMPLETIONS * verbs, [f"V:{verb}" for verb in classes["verb"].terms], _VERBS_KEPT)

    links = [f"{'C' if word in CONJUNCTIONS else 'P'}:{word}" for word in classes["link"].terms]
    linking = chances([LINK_FRAME] * len(orders), "link", _VERB_TEMPERATURE)
    yield _most_frequent(_LINK_COMPLETIONS * linking, links, _LINKS_KEPT)

    for phrasal in PHRASAL_FRAMES:
        second = chances([phrasal.frame] * len(orders), "adposition", 1.0, gap=1)
        likeliest = np.argsort(-second, axis=1, kind="stable")[:, : phrasal.adpositions]
        shares = np.take_along_axis(second, likeliest, axis=1)
        shares /= shares.sum(axis=1, keepdims=True)
        for columns, share in zip(likeliest.T, shares.T, strict=True):
            words = [classes["adposition"].terms[column] for column in columns]
            frames = [phrasal.frame.replace("_ _", f"_ {word}") for word in words]
            counts = phrasal.completions * share[:, None] * chances(frames, phrasal.verb_class, _VERB_TEMPERATURE)
            rows = _most_frequent(counts, classes[phrasal.verb_class].terms, phrasal.kept)
            yield [
                {f"{phrasal.prefix}{verb} {word}": n for verb, n in row.items()}
                for word, row in zip(words, rows, strict=True)
            ]


def _states(model: LanguageModel, prompts: Sequence[str]) -> np.ndarray:
    return np.stack(gap_states(model, prompts))


def _most_frequent(counts: np.ndarray, terms: Sequence[str], kept: int) -> list[Counts]:
    kept = min(kept, len(terms))
    columns = np.argpartition(-counts, kept - 1, axis=1)[:, :kept]
    values = np.take_along_axis(counts, columns, axis=1).astype(np.float64).round(1)
    return [
        {terms[column]: n for column, n in zip(row, counted, strict=True) if n}
        for row, counted in zip(columns.tolist(), values.tolist(), strict=True)
    ]
