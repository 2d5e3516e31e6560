"""Turn treebank trees into derivations of an X-bar grammar."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relsim_core.grammar.forest import WORD
from relsim_core.grammar.tree import ROOT, Phrase, Tree, escape_brackets

PARTIAL = "@"
"""Starts the label of a phrase's first few children, which binarisation groups from the left."""


@dataclass(frozen=True)
class Inventory:
    """Names for the numbers in a grammar. Symbols are the tags, the empty symbol, the root, then phrases."""

    symbols: tuple[str, ...]
    tag_count: int
    chains: tuple[str, ...]
    """For each rule, the labels that a unary chain passes on its way up. A chain is one rule."""

    @property
    def empty(self) -> int:
        return self.tag_count

    @property
    def root(self) -> int:
        return self.tag_count + 1


class Derivations(NamedTuple):
    """One forest for each tree, end to end. Item i of a tree has edge i; each tree counts from 0."""

    starts: np.ndarray
    symbols: np.ndarray
    edges: np.ndarray


class Binarised(NamedTuple):
    inventory: Inventory
    rules: np.ndarray
    """Shape (rules, 3): parent, left and right symbol."""
    entries: list[tuple[str, int]]
    """Each word and tag seen together. Word edges point into this list."""
    derivations: Derivations


def binarise(trees: Sequence[Tree]) -> Binarised:
    tags = {tag: i for i, tag in enumerate(sorted({tag for tree in trees for tag in tree.tags}))}
    empty = len(tags)
    phrases = {"": empty, ROOT: empty + 1}
    rules: dict[tuple[int, int, int, str], int] = {}
    entries: dict[tuple[str, int], int] = {}
    items: list[tuple[int, int, int, int]] = []
    starts = [0]

    def add(symbol: int, rule: int, left: int, right: int) -> int:
        items.append((symbol, rule, left, right))
        return len(items) - 1 - starts[-1]

    def join(label: str, left: int, right: int, chain: str = "") -> int:
        parent = phrases.setdefault(label, empty + len(phrases))
        key = (parent, items[starts[-1] + left][0], items[starts[-1] + right][0], chain)
        return add(parent, rules.setdefault(key, len(rules)), left, right)

    def climb(item: int, above: list[str]) -> int:
        return join(above[-1], 0, item, " ".join(above[:-1])) if above else item

    for tree in trees:
        add(empty, WORD, 0, 0)
        stack: list[tuple[int, int, list[str]]] = []  # first word, item, unary labels above the item
        position = 0
        for label, start, end, _ in (*tree.phrases, Phrase(ROOT, 0, len(tree.words))):
            for i in range(position, end):
                tag = tags[tree.tags[i]]
                entry = entries.setdefault((escape_brackets(tree.words[i]), tag), len(entries))
                stack.append((i, add(tag, WORD, entry, 0), []))
            position = end
            if stack[-1][0] == start:
                stack[-1][2].append(label)
                continue
            children = []
            while stack and stack[-1][0] >= start:
                children.append(climb(*stack.pop()[1:]))
            item = children.pop()
            while children:
                item = join(label if len(children) == 1 else PARTIAL + label, item, children.pop())
            stack.append((start, item, []))
        climb(*stack[0][1:])
        starts.append(len(items))

    table = np.array(items, np.int32)
    return Binarised(
        Inventory((*tags, *phrases), len(tags), tuple(key[3] for key in rules)),
        np.array([key[:3] for key in rules], np.int32),
        list(entries),
        Derivations(np.array(starts), table[:, 0].copy(), table[:, 1:].copy()),
    )
