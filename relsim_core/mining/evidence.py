"""The typed vectors that every evidence source yields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeGuard

import numpy as np
from scipy import sparse

from relsim_core.data.dataset import Example, Pair
from relsim_core.progress import Progress, silent

KINDS = ("hypernyms", "cohyponyms", "paraphrases")
SEEN = " (seen)"
"""Ends a paraphrase that stands in the example's sentence, as against one that the model expects there."""

Subject = Example | Pair
"""What evidence is asked for. Only a source that reads the sentence tells an example from its pair."""


@dataclass(frozen=True)
class Channel:
    name: str
    title: str
    role: str
    """`modifier`, `head` or `relation`."""
    kind: str

    def key(self, subject: Subject) -> str:
        """The noun or the pair that this channel describes."""
        pair = pair_of(subject)
        return pair_key(pair) if self.role == "relation" else getattr(pair, self.role)


CHANNELS = (
    Channel("mod_hyp", "modifier hypernyms", "modifier", "hypernyms"),
    Channel("mod_coh", "modifier co-hyponyms", "modifier", "cohyponyms"),
    Channel("head_hyp", "head hypernyms", "head", "hypernyms"),
    Channel("head_coh", "head co-hyponyms", "head", "cohyponyms"),
    Channel("rel", "paraphrases", "relation", "paraphrases"),
)


def pair_key(pair: Pair) -> str:
    return f"{pair.modifier}\t{pair.head}"


def pair_of(subject: Subject) -> Pair:
    return subject.pair if isinstance(subject, Example) else subject


def pairs_of(subjects: Sequence[Subject]) -> list[Pair]:
    """The distinct ones, in order."""
    return list(dict.fromkeys(map(pair_of, subjects)))


def nouns_of(subjects: Sequence[Subject]) -> list[str]:
    return list(dict.fromkeys(noun for pair in pairs_of(subjects) for noun in pair))


def in_sentence(subject: Subject) -> TypeGuard[Example]:
    return isinstance(subject, Example) and subject.has_sentence


def sentence_key(channel: Channel, example: Example) -> str:
    """Names a noun or pair as meant in one sentence."""
    return f"{channel.key(example)}\n{channel.role} {example.key}"


def general_key(key: str) -> str:
    """The noun or pair of any row, whether or not the row belongs to a sentence."""
    return key.partition("\n")[0]


@dataclass(frozen=True, eq=False)
class Vectors:
    """Sparse term counts, shape (keys, terms). Terms are sorted, so sums never depend on row order."""

    keys: Sequence[str]
    terms: Sequence[str]
    counts: sparse.csr_array

    @classmethod
    def from_dicts(cls, rows: Mapping[str, Mapping[str, float]]) -> "Vectors":
        terms = sorted({term for row in rows.values() for term in row})
        column = {term: i for i, term in enumerate(terms)}
        counts = sparse.csr_array(
            (
                np.array([count for row in rows.values() for count in row.values()], dtype=np.float64),
                np.array([column[term] for row in rows.values() for term in row], dtype=np.int32),
                np.cumsum([0, *map(len, rows.values())]),
            ),
            shape=(len(rows), len(terms)),
        )
        counts.sort_indices()
        return cls(list(rows), terms, counts)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def __getitem__(self, key: str) -> dict[str, float]:
        """One vector, the most frequent term first."""
        row = self.row_of[key]
        span = slice(self.counts.indptr[row], self.counts.indptr[row + 1])
        columns, counts = self.counts.indices[span], self.counts.data[span]
        return {self.terms[columns[i]]: float(counts[i]) for i in np.argsort(-counts, kind="stable")}

    def matrix(self, keys: Sequence[str]) -> sparse.csr_array:
        return self.counts[np.array([self.row_of[key] for key in keys], dtype=np.int64)]

    def select(self, keys: Sequence[str]) -> "Vectors":
        """These rows in this order, over the terms that they use."""
        rows = self.matrix(keys)
        used = np.bincount(rows.indices, minlength=len(self.terms)) > 0
        columns = (np.cumsum(used, dtype=np.int32) - 1)[rows.indices]
        terms = [self.terms[column] for column in np.flatnonzero(used).tolist()]
        return Vectors(keys, terms, sparse.csr_array((rows.data, columns, rows.indptr), (len(keys), len(terms))))

    @classmethod
    def stacked(cls, parts: Sequence["Vectors"]) -> "Vectors":
        """The rows of all parts, over the union of their terms."""
        if len(parts) < 2:
            return parts[0] if parts else cls.from_dicts({})
        terms = sorted({term for part in parts for term in part.terms})
        column = {term: i for i, term in enumerate(terms)}
        blocks = []
        for part in parts:
            columns = np.array([column[term] for term in part.terms], dtype=np.int32)[part.counts.indices]
            blocks.append(
                sparse.csr_array((part.counts.data, columns, part.counts.indptr), (len(part.keys), len(terms)))
            )
        return cls([key for part in parts for key in part.keys], terms, sparse.vstack(blocks, format="csr"))


@dataclass(frozen=True, eq=False)
class Evidence:
    """A row, perhaps empty, for each noun and each pair that was asked for, and perhaps for others.

    Paraphrases are typed and directed as in Nakov and Kozareva's Table 2. For the pair (coffee, guy), `V:make` has
    the head first ("guy makes coffee"); `RV:be made by` has the modifier first.
    """

    hypernyms: Vectors
    cohyponyms: Vectors
    paraphrases: Vectors
    by_sentence: bool = False
    """Whether an example with a sentence has rows of its own."""

    def key(self, channel: Channel, subject: Subject) -> str:
        """The row that describes this example or pair on this channel."""
        if self.by_sentence and in_sentence(subject):
            return sentence_key(channel, subject)
        return channel.key(subject)

    def vectors(self, channel: Channel) -> Vectors:
        return getattr(self, channel.kind)

    def vector(self, channel: Channel, subject: Subject) -> dict[str, float]:
        return self.vectors(channel)[self.key(channel, subject)]


class Source(Protocol):
    """Where evidence comes from. Sources are small frozen dataclasses: hashable, and cheap to copy."""

    def __hash__(self) -> int: ...

    @property
    def title(self) -> str: ...

    @property
    def unit(self) -> str:
        """What the counts count."""

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        """Vectors for these examples or pairs and their nouns, from the cache or mined now."""
