"""Jamison's five groups of features (section 2.3 and Table 2), and one of ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import lemminflect

from relsim_core.data.dataset import Example, Span
from relsim_core.grammar.parses import example_tokens, parse_sentences
from relsim_core.grammar.tree import Tree
from relsim_core.progress import Progress, silent
from relsim_core.text.lemmas import noun_lemma
from relsim_core.text.tokens import Token

GROUPS = {
    "surrounding": "Surrounding words: lemma and tag of the seven words on each side of each nominal.",
    "between": "In-between words: every string of words between the nominals.",
    "open-class": "Open-class words: lemma and tag of each noun, verb, adjective and adverb.",
    "tags": "POS tags: every string of tags between the nominals.",
    "clusters": "Cluster IDs: every string of grammar clusters between the nominals.",
    "nominals": "Not in the paper: each nominal by its role and type, with the words beside it and the gap's outline.",
}
PAPER_GROUPS = tuple(GROUPS)[:5]
WINDOW = 7
LONGEST_STRING = 10
"""Longer strings hardly ever recur, and their number grows with the square of the gap."""
AND = "∧"
REVERSED = "← "
"""Marks what stands between the nominals when the head comes first."""
_OPEN_CLASSES = ("NN", "VB", "JJ", "RB")
_INFLECTED = {
    **dict.fromkeys(("VBD", "VBG", "VBN", "VBP", "VBZ"), "VERB"),
    **{"JJR": "ADJ", "JJS": "ADJ", "RBR": "ADV", "RBS": "ADV"},
}


@dataclass(frozen=True, slots=True)
class Parsed:
    """An example's tree, and the positions of its nominals' words."""

    example: Example
    tree: Tree
    modifier: range
    head: range

    @property
    def between(self) -> range:
        return range(min(self.modifier.stop, self.head.stop), max(self.modifier.start, self.head.start))


def parse_examples(examples: Sequence[Example], progress: Progress = silent) -> list[Parsed]:
    """A pair with no sentence is not parsed: its words count as nouns, with no clusters."""
    tokens = [example_tokens(example) for example in examples]
    sentences = [tuple(token.word for token in row) for row in tokens]
    trees = iter(parse_sentences([s for s, e in zip(sentences, examples, strict=True) if e.has_sentence], progress))
    return [
        Parsed(
            example,
            next(trees) if example.has_sentence else Tree(words, ("NN",) * len(words), ()),
            _positions(row, example.modifier_span),
            _positions(row, example.head_span),
        )
        for example, row, words in zip(examples, tokens, sentences, strict=True)
    ]


def _positions(tokens: Sequence[Token], span: Span) -> range:
    return range(sum(token.end <= span[0] for token in tokens), sum(token.start < span[1] for token in tokens))


@lru_cache(maxsize=1 << 17)
def lemma(word: str, tag: str) -> str:
    word = word.lower()
    if tag in ("NNS", "NNPS"):
        return noun_lemma(word)
    if tag in _INFLECTED:
        return lemminflect.getAllLemmas(word, _INFLECTED[tag]).get(_INFLECTED[tag], [word])[0]
    return word


def cluster_feature(tag: str, cluster: int) -> str:
    """`vbd6`, as the paper prints it."""
    return f"{tag.lower()}{cluster}"


def features(parsed: Parsed) -> dict[str, list[str]]:
    """By group. A feature is present or absent, so a repeat counts for nothing."""
    tree, between = parsed.tree, parsed.between
    lemmas = list(map(lemma, tree.words, tree.tags))
    real_words = {
        i: f"{lemmas[i]}-{tag.lower()}" for i, tag in enumerate(tree.tags) if any(map(str.isalnum, lemmas[i]))
    }
    surrounding = []
    for nominal in (parsed.modifier, parsed.head):
        surrounding += [word for i, word in real_words.items() if i < nominal.start][-WINDOW:]
        surrounding += [word for i, word in real_words.items() if i >= nominal.stop][:WINDOW]
    mark = REVERSED if parsed.head.start < parsed.modifier.start else ""
    return {
        "surrounding": surrounding,
        "between": _strings([tree.words[i].lower() for i in between], mark),
        "open-class": [word for i, word in real_words.items() if tree.tags[i].startswith(_OPEN_CLASSES)],
        "tags": _strings([tree.tags[i].lower() for i in between], mark),
        "clusters": _strings([cluster_feature(tree.tags[i], tree.clusters[i]) for i in between], mark),
        "nominals": _nominal_features(parsed, lemmas, mark) + _type_features(parsed, mark),
    }


def _strings(items: Sequence[str], mark: str) -> list[str]:
    return [
        mark + AND.join(items[start : start + length])
        for length in range(1, min(len(items), LONGEST_STRING) + 1)
        for start in range(len(items) - length + 1)
    ]


def _type_features(parsed: Parsed, mark: str) -> list[str]:
    """A linear model cannot combine features, so the two types also come joined with the order and the gap."""
    modifier, head = parsed.example.types
    if not modifier and not head:
        return []
    both, gap = f"types are {modifier}{AND}{head}", parsed.between
    found = [f"modifier's type is {modifier}", f"head's type is {head}", both, f"{mark}{both}, in this order"]
    found.append(f"{mark}{both}, under {2 ** len(gap).bit_length()} words apart")
    return found + [f"{mark}{both}, with {parsed.tree.words[i].lower()} between" for i in gap[:LONGEST_STRING]]


def _nominal_features(parsed: Parsed, lemmas: Sequence[str], mark: str) -> list[str]:
    """The paper's groups are bags, which cannot tell one nominal from the other, or from a bystander."""
    tree, between, pair = parsed.tree, parsed.between, parsed.example.pair
    found = []
    for role, nominal, noun in (("modifier", parsed.modifier, pair.modifier), ("head", parsed.head, pair.head)):
        found += [f"{role} is {noun}", f"either is {noun}"]
        found += [f"{role} ends in -{noun[-n:]}" for n in (2, 3, 4) if len(noun) > n]
        found += [f"{role} starts with {noun[:n]}-" for n in (4,) if len(noun) >= n]
        if parsed.example.has_sentence and nominal:
            last = nominal[-1]
            found.append(f"{role} is tagged {tree.tags[last].lower()}")
            found.append(f"{role} is in cluster {cluster_feature(tree.tags[last], tree.clusters[last])}")
            found += [f"{role} follows {word}" for word in lemmas[max(nominal.start - 1, 0) : nominal.start]]
            found += [f"{role} precedes {word}" for word in lemmas[nominal.stop : nominal.stop + 1]]
    if parsed.example.has_sentence:
        links = [lemmas[i] for i in between if tree.tags[i].startswith(("VB", "IN", "TO", "RP", "POS"))]
        found.append(f"{mark}gap of {min(len(between), 10)} words")
        found.append(f"{mark}gap's verbs and prepositions are {AND.join(links[:LONGEST_STRING]) or 'none'}")
        found += [f"{mark}gap's first link is {word}" for word in links[:1]]
        found += [f"{mark}gap's last link is {word}" for word in links[-1:]]
        found += [f"{mark}gap has {lemmas[i][:5]}-" for i in between if tree.tags[i].startswith(_OPEN_CLASSES)]
    return found
