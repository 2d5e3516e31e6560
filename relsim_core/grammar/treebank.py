"""Read Penn-style treebanks, without their traces and function tags."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from relsim_core.data.files import texts_at
from relsim_core.errors import RelSimError
from relsim_core.grammar.tree import ROOT, Phrase, Tree

_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|([^\s()]+)")
_ROOT_LABELS = ("", ROOT, "TOP", "S1")
_TRACE = "-NONE-"


def read_treebank(path: Path | str) -> list[Tree]:
    """The trees of a file, folder or archive."""
    trees = [tree for name, text in texts_at(Path(path)) for tree in read_trees(text, name)]
    if not trees:
        raise RelSimError(f"{path} holds no trees. Write them like (S (NP (PRP It)) (VP (VBZ works))).")
    return trees


def read_trees(text: str, source: str = "the text") -> Iterator[Tree]:
    """Trees may span lines. Text between them, such as a title or an id, is passed over."""

    def fault(position: int, problem: str) -> RelSimError:
        line = text.count("\n", 0, position) + 1
        return RelSimError(f"{source}, line {line}: {problem}.")

    words: list[str] = []
    tags: list[str] = []
    phrases: list[Phrase] = []
    unclosed: list[tuple[str, int]] = []
    tree_start = 0
    for piece in _PIECE.finditer(text):
        tag, word, label, closing, stray = piece.groups()
        if tag and unclosed and tag != _TRACE:
            words.append(word)
            tags.append(_category(tag))
        elif label is not None:
            if not unclosed:
                tree_start = piece.start()
            unclosed.append((label, len(words)))
        elif stray and unclosed:
            raise fault(piece.start(), f"{stray[:40]!r} has no tag. Write each word as (TAG word)")
        elif closing:
            if not unclosed:
                raise fault(piece.start(), "a closing bracket has no opening one")
            label, start = unclosed.pop()
            if start < len(words) and label not in _ROOT_LABELS:
                phrases.append(Phrase(_category(label), start, len(words)))
            if words and not unclosed:
                yield Tree(tuple(words), tuple(tags), tuple(phrases))
                words, tags, phrases = [], [], []
    if unclosed:
        raise fault(tree_start, "this tree lacks a closing bracket")


@lru_cache(maxsize=4096)
def _category(label: str) -> str:
    """`NP-SBJ-1` gives `NP`; `-LRB-` stays."""
    return re.split(r"[-=|]", label)[0] or label
