"""A sentence as the words that the language model reads, each with its place in the user's text."""

import re
from typing import NamedTuple

import numpy as np

from relsim_core.text.tokens import Span

_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"``": '"', "''": '"'},
}
# Finer than the treebank's tokens, as a mention may be a part of one: `azithromycin-induced`.
_WORD = re.compile(r"-[LR][RSC]B-|``|''|[\w\u0300-\u036f]+|[^\w\s]")
_NO_SPACE_BEFORE = re.compile(r"[,.;:!?%)\]}](?!\d)|-R[RSC]B-|''|['’](?:s|d|m|ll|re|ve)\b|n['’]t\b")
_NO_SPACE_AFTER = {"(", "[", "{", "$", "-LRB-", "-LSB-", "-LCB-", "``"}


class Words(NamedTuple):
    spelled: tuple[str, ...]
    """Each with the space before it, as prose is typed: `Booth , who -LRB-` reads as `Booth, who (`.

    So a model that was trained on tokenised text meets the same input in running text.
    """
    starts: np.ndarray
    ends: np.ndarray

    def covering(self, span: Span) -> Span:
        """The words that a stretch of characters touches, as a range that is never empty."""
        first = min(int(np.searchsorted(self.ends, span[0], side="right")), len(self.ends) - 1)
        return first, max(int(np.searchsorted(self.starts, span[1])), first + 1)

    def characters(self, words: Span) -> Span:
        return int(self.starts[words[0]]), int(self.ends[words[1] - 1])


def split_words(sentence: str) -> Words:
    matches = list(_WORD.finditer(well_formed(sentence)))
    spelled = []
    for previous, match in zip([None, *matches], matches, strict=False):
        word = _ESCAPES.get(match[0], match[0])
        attached = previous is not None and (
            previous.end() == match.start()
            or previous[0] in _NO_SPACE_AFTER
            or _NO_SPACE_BEFORE.match(sentence, match.start())
        )
        spelled.append(word if attached else f" {word}")
    starts = np.array([match.start() for match in matches], dtype=np.intp)
    ends = np.array([match.end() for match in matches], dtype=np.intp)
    return Words(tuple(spelled), starts, ends)


def well_formed(text: str) -> str:
    """With `?` for half a surrogate pair, which JSON allows and no tokenizer does. Offsets stay as they are."""
    return text.encode(errors="replace").decode()


def count_words(sentence: str) -> int:
    return len(_WORD.findall(sentence))
