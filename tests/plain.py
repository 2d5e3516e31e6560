"""`neighbours` loop by loop, sharing no code with the fast paths, and small random tasks to compare them on."""

import math
import random
import zlib
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.mining.evidence import Evidence, Vectors, pairs_of


@dataclass(frozen=True, eq=False)
class DictSource:
    hypernyms: dict
    cohyponyms: dict
    paraphrases: dict
    title = "dictionaries"
    unit = "count"

    def evidence(self, subjects, progress=None):
        pairs = pairs_of(subjects)
        nouns = {noun for pair in pairs for noun in pair}
        return Evidence(
            Vectors.from_dicts({noun: self.hypernyms.get(noun, {}) for noun in nouns}),
            Vectors.from_dicts({noun: self.cohyponyms.get(noun, {}) for noun in nouns}),
            Vectors.from_dicts({"\t".join(pair): self.paraphrases.get(tuple(pair), {}) for pair in pairs}),
        )

    def channels(self, example):
        modifier, head = example.pair
        return [
            self.hypernyms.get(modifier, {}),
            self.cohyponyms.get(modifier, {}),
            self.hypernyms.get(head, {}),
            self.cohyponyms.get(head, {}),
            self.paraphrases.get((modifier, head), {}),
        ]


@cache
def word_vector(word, width=32):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=width)


def word_hash_encoder(examples, model):
    """In place of the language model: each word is a fixed random vector."""

    def vector(text):
        return sum(word_vector(word) for word in ["", *text.lower().split()])

    def parts(x):
        (_, start), (end, _) = sorted((x.modifier_span, x.head_span))
        between = x.text[start:end]
        return [vector(text) for text in (x.modifier, x.head, between, between, between, x.text)]

    yield list(range(len(examples))), np.array([parts(example) for example in examples])


def random_task(seed, n_train=24, n_test=8, n_labels=3, n_nouns=7, n_terms=6):
    """Few nouns, terms and counts, so that ties and empty vectors abound."""
    rng = random.Random(seed)
    nouns = [f"n{i}" for i in range(n_nouns)]

    def vector():
        return {f"t{i}": rng.randint(1, 3) for i in rng.sample(range(n_terms), rng.randint(0, n_terms // 2))}

    examples = [
        Example.from_pair(
            rng.choice(nouns), rng.choice(nouns), f"L{i if i < n_labels else rng.randrange(n_labels)}", str(i)
        )
        for i in range(n_train + n_test)
    ]
    source = DictSource(
        {noun: vector() for noun in nouns},
        {noun: vector() for noun in nouns},
        {tuple(example.pair): vector() for example in examples},
    )
    return source, examples[:n_train], examples[n_train:]


def similarity(measure, a, b, having, size):
    """`having` counts, for each term, the vectors among the `size` of the training data that have it."""

    def information(terms):
        return sum(-math.log(max(having[term], 1) / size) for term in terms)

    def weighted(vector):
        if measure.endswith("smoothed"):
            return {term: n * (1 + math.log((1 + size) / (1 + having[term]))) for term, n in vector.items()}
        if measure.endswith("tfidf"):
            return {term: n * math.log(size / max(having[term], 1)) for term, n in vector.items()}
        return vector

    a, b = weighted(a), weighted(b)
    shared = [term for term in a if term in b]
    if measure == "lin":
        top, bottom = 2 * information(shared), information(a) + information(b)
    elif measure.startswith("dice"):
        top, bottom = 2 * sum(min(a[term], b[term]) for term in shared), sum(a.values()) + sum(b.values())
    else:
        top = sum(a[term] * b[term] for term in shared)
        bottom = math.sqrt(sum(n * n for n in a.values())) * math.sqrt(sum(n * n for n in b.values()))
    return top / bottom if bottom else 0.0


def channel_similarities(source, measure, train, example):
    """For each training example, the five similarities in millionths."""
    sides = [source.channels(other) for other in train]
    counts = [Counter(term for vector in channel for term in vector) for channel in zip(*sides, strict=True)]
    ours = source.channels(example)
    return [
        [
            int(1e6 * similarity(measure, a, b, having, len(train)) + 0.5)
            for a, b, having in zip(ours, side, counts, strict=True)
        ]
        for side in sides
    ]


def copies(train, example):
    """The positions of the examples with the same two nouns, in either order."""
    return [i for i, other in enumerate(train) if sorted(other.pair) == sorted(example.pair)]


def classify(similarities, labels, weights, k=1, weighted=False, leave_out=()):
    mod, head, rel, hyp, coh = (round(100 * weight) for weight in vars(weights).values())
    scored = [
        (mod * (hyp * s[0] + coh * s[1]) + head * (hyp * s[2] + coh * s[3]) + 100 * rel * s[4], label)
        for i, (s, label) in enumerate(zip(similarities, labels, strict=True))
        if i not in leave_out
    ]
    last = min(sorted((score for score, _ in scored), reverse=True)[:k], default=0)
    votes, frequency = Counter(), Counter(label for _, label in scored)
    for score, label in scored:
        if score >= last and score > 0:
            votes[label] += score if weighted else 1
    return min(set(labels), key=lambda label: (-votes[label], -frequency[label], label))
