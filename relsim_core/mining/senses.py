"""From the model's fills in a sentence to the five vectors of an example."""

from collections.abc import Sequence

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.encoder.language_model import LanguageModel
from relsim_core.mining.connecting import connecting_words
from relsim_core.mining.evidence import CHANNELS, KINDS, Channel, Vectors, sentence_key
from relsim_core.mining.fills import WordClass, word_classes
from relsim_core.mining.frames import window_states
from relsim_core.mining.patterns import EMPTY_CLASSES, Counts, link_terms, most_frequent
from relsim_core.mining.window import Window, modifier_is_first, window_of

_COMPLETIONS = 1000
_NOUN_TEMPERATURE, _NOUNS_KEPT = 2.5, 50
_SUBSTITUTE_POWER = 0.2
_GENERAL_FLOOR = 1.0
"""Added to each general count, so that a sentence can bring in a term that the bare noun lacks."""
_VERB_COMPLETIONS, _VERB_TEMPERATURE, _VERBS_KEPT = 670, 2.2, 140
_LINK_COMPLETIONS, _LINK_TEMPERATURE, _LINKS_KEPT = 330, 1.5, 8
# A fill is divided by a power of its chance in the other argument's gap. What fits both is the sentence's topic.
_NOUN_CONTRAST, _PARAPHRASE_CONTRAST = 0.2, 0.35
_OTHER_ROLE = {"modifier": "head", "head": "modifier"}
_LEAST_CHANCE = 1e-25

States = dict[str, np.ndarray]


def mine_examples(
    model: LanguageModel, examples: Sequence[Example], hypernyms: Vectors, cohyponyms: Vectors
) -> dict[str, dict[str, Counts]]:
    """For each kind, the rows of these examples. The vectors given are their nouns' general evidence."""
    classes, states = word_classes(model), _states_by_role(model, examples)
    general = {"hypernyms": hypernyms, "cohyponyms": cohyponyms}
    mined: dict[str, dict[str, Counts]] = {kind: {} for kind in KINDS}
    for channel in CHANNELS:
        if channel.role == "relation":
            rows = _paraphrases(classes, states, examples)
        else:
            rows = _noun_terms(classes["noun"], states, examples, channel, general[channel.kind])
        mined[channel.kind] |= {sentence_key(channel, x): row for x, row in zip(examples, rows, strict=True)}
    return mined


def _states_by_role(model: LanguageModel, examples: Sequence[Example]) -> States:
    """Named like `head hypernyms`, each of shape (examples, width). Examples with one window share a pass."""
    row_of: dict[Window, int] = {}
    rows = [row_of.setdefault(window_of(example), len(row_of)) for example in examples]
    first, second = window_states(model, list(row_of))
    in_order = np.array([modifier_is_first(example) for example in examples])[:, None]
    states = {}
    for gap in first:
        states[f"modifier {gap}"] = np.where(in_order, first[gap][rows], second[gap][rows])
        states[f"head {gap}"] = np.where(in_order, second[gap][rows], first[gap][rows])
    return states


def _telling_fills(words: WordClass, states: States, role: str, gap: str, contrast: float) -> np.ndarray:
    """Shape (examples, terms): high for what fits this argument's gap, and fits the other's less."""
    own, other = (words.distribution(states[f"{name} {gap}"], 1.0) for name in (role, _OTHER_ROLE[role]))
    return own / other.clip(_LEAST_CHANCE) ** contrast


def _noun_terms(
    words: WordClass, states: States, examples: Sequence[Example], channel: Channel, general: Vectors
) -> list[Counts]:
    """A weighted product, so a term must fit the frame, suit the bare noun, and be able to take its place."""
    nouns = [channel.key(example) for example in examples]
    expected = np.full((len(nouns), len(words.terms)), _GENERAL_FLOOR)
    for row, noun in enumerate(nouns):
        for term, count in general[noun].items():
            if term in words.column_of:
                expected[row, words.column_of[term]] += count
    fills = _telling_fills(words, states, channel.role, channel.kind, _NOUN_CONTRAST)
    substitutes = words.distribution(states[f"{channel.role} substitutes"], 1.0)
    odds = (fills * expected * substitutes**_SUBSTITUTE_POWER) ** (1 / _NOUN_TEMPERATURE)
    unwanted = EMPTY_CLASSES if channel.kind == "hypernyms" else frozenset()
    for row, example in enumerate(examples):
        # The model likes to copy either noun into any gap.
        odds[row, [words.column_of[term] for term in unwanted.union(example.pair) if term in words.column_of]] = 0
    return most_frequent(_COMPLETIONS * odds / odds.sum(axis=1, keepdims=True), words.terms, _NOUNS_KEPT)


def _paraphrases(classes: dict[str, WordClass], states: States, examples: Sequence[Example]) -> list[Counts]:
    """Plain with the head first, and marked R with the modifier first."""
    verbs, links = classes["verb"], classes["link"]
    sorts = (
        (verbs, [f"V:{verb}" for verb in verbs.terms], _VERB_COMPLETIONS, _VERB_TEMPERATURE, _VERBS_KEPT),
        (links, link_terms(links), _LINK_COMPLETIONS, _LINK_TEMPERATURE, _LINKS_KEPT),
    )
    vectors: list[Counts] = []
    for example in examples:
        direction = "R" if modifier_is_first(example) else ""
        vectors.append({direction + term: n for term, n in connecting_words(window_of(example)).items()})
    for direction, subject in (("", "head"), ("R", "modifier")):
        for words, terms, completions, temperature, kept in sorts:
            odds = _telling_fills(words, states, subject, "verbs", _PARAPHRASE_CONTRAST) ** (1 / temperature)
            # The terms kept share all the completions, so that a vague gap weighs as much as a sure one.
            kept_odds = np.sort(odds, axis=1)[:, -kept:].sum(axis=1, keepdims=True)
            for vector, row in zip(vectors, most_frequent(completions * odds / kept_odds, terms, kept), strict=True):
                vector |= {direction + term: n for term, n in row.items()}
    return vectors
