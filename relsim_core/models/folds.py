"""Which examples must leave training together, and folds that keep them so. Nothing here depends on row order."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from relsim_core.caching import digest
from relsim_core.data.dataset import Example

FOLDS = 5
_DOCUMENT_COLUMNS = frozenset({"document", "document_id", "document id", "doc", "doc_id", "doc id", "docid"})
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions among the examples. Each example is in the `test` of one fold."""

    train: np.ndarray
    test: np.ndarray


def copy_key(example: Example) -> tuple[str, ...]:
    """Shared by copies: the same two nominals of the same text, whatever their order, case and punctuation."""
    nominals = sorted((_plain(example.modifier), _plain(example.head)))
    return (_plain(example.text), *nominals) if example.has_sentence else tuple(nominals)


def document_of(example: Example) -> str:
    """A table's rows are documents of their own, unless a column such as `doc_id` says which belong together."""
    named = (value for name, value in example.notes if name.casefold() in _DOCUMENT_COLUMNS and value)
    return next(named, example.document)


def example_groups(examples: Sequence[Example]) -> np.ndarray:
    """A number for each example, shared by copies and by the examples of one sentence or document.

    Where that would put them all in one group, as for a single document, sentences leave alone, or else copies.
    """
    sentences = [_plain(x.text) if x.has_sentence else copy_key(x) for x in examples]
    groups = linked(sentences, [document_of(example) or row for row, example in enumerate(examples)])
    if not groups.any():
        groups = linked(sentences)
    if not groups.any():
        groups = linked(list(map(copy_key, examples)))
    return groups


def linked(*keys: Sequence[Hashable]) -> np.ndarray:
    """Numbers from 0 for rows, equal for any two that share a key of some kind, directly or through others."""
    size = len(keys[0])
    firsts = []
    for kind in keys:
        first_row: dict[Hashable, int] = {}
        firsts += [first_row.setdefault(key, row) for row, key in enumerate(kind)]
    rows = np.tile(np.arange(size), len(keys))
    links = sparse.coo_array((np.ones(len(rows)), (rows, np.array(firsts, np.int64))), (size, size))
    return connected_components(links, directed=False)[1]


def shared_groups(groups: np.ndarray) -> list[np.ndarray]:
    """The positions in each group of two or more."""
    sizes = np.bincount(groups)
    positions = np.flatnonzero(sizes[groups] > 1)
    by_group = positions[np.argsort(groups[positions], kind="stable")]
    return np.split(by_group, np.cumsum(sizes[sizes > 1]))[:-1]


def group_folds(examples: Sequence[Example], groups: np.ndarray, count: int = FOLDS) -> list[Fold]:
    """Up to `count` folds of about equal size. Each group in turn, the largest first, joins the smallest fold.

    Groups of one size come in the order of a hash of their content, which is as good as random. Labels play no
    part, so correcting one moves nothing.
    """
    keys, members = [example.key for example in examples], defaultdict(list)
    for row, group in enumerate(groups.tolist()):
        members[group].append(row)
    largest_first = sorted(members.values(), key=lambda rows: (-len(rows), min(keys[row] for row in rows)))
    sizes = [(0, fold) for fold in range(min(count, len(largest_first)))]
    fold_of = np.empty(len(examples), np.int64)
    for rows in largest_first:
        size, fold = sizes[0]
        fold_of[rows] = fold
        heapq.heapreplace(sizes, (size + len(rows), fold))
    return [Fold(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(len(sizes))]


def lexical_folds(examples: Sequence[Example], groups: np.ndarray, count: int = FOLDS) -> list[Fold]:
    """Folds whose training examples share no noun with their test examples (Levy et al., 2015).

    An example leaves with the others of its commoner noun. Whatever else shares a noun is then dropped from that
    fold's training, so that every example is still scored once.
    """
    pairs = [example.pair for example in examples]
    uses = Counter(noun for pair in pairs for noun in set(pair))
    commoner = [max(pair, key=lambda noun: (uses[noun], digest(noun))) for pair in pairs]
    by_noun = linked(groups.tolist(), commoner)
    # Documents can chain all nouns together. Dropping from training keeps the folds apart even so.
    if np.bincount(by_noun).max() > len(examples) / 2:
        by_noun = groups
    folds = []
    for fold in group_folds(examples, by_noun, count):
        tested = {noun for row in fold.test.tolist() for noun in pairs[row]}
        unseen = np.array([tested.isdisjoint(pairs[row]) for row in fold.train.tolist()], bool)
        folds.append(Fold(fold.train[unseen], fold.test))
    return folds


@lru_cache(maxsize=1 << 16)
def _plain(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold())) or text
