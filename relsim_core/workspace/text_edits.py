"""How one text became another, and where that leaves the spans in it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

from relsim_core.text.tokens import Span

_PIECE = re.compile(r"\w+|\s+|.")


class Edit(NamedTuple):
    """The old text from `start` to `end` gave way to `length` characters."""

    start: int
    end: int
    length: int


def edits_between(old: str, new: str) -> list[Edit]:
    """In order, and of whole words, so that a span grows with a word that gains a letter."""
    return [Edit(start, start + len(before), len(after)) for start, before, after in _differences(old, new)]


def distance(old: str, new: str) -> int:
    """How many characters were changed, added or taken out: 2 from `teh cat` to `the cat`."""
    total = 0
    for _, before, after in _differences(old, new):
        same_start = _shared_start(before, after)
        same_end = _shared_start(before[same_start:][::-1], after[same_start:][::-1])
        total += max(len(before), len(after)) - same_start - same_end
    return total


def _shared_start(first: str, second: str) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, first, second)))


def _differences(old: str, new: str) -> Iterator[tuple[int, str, str]]:
    """Where each starts in the old text, what stood there, and what stands there now."""
    if old == new:
        return
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    starts = [0, *accumulate(map(len, before))]
    for kind, a, b, c, d in SequenceMatcher(str.isspace, before, after).get_opcodes():
        if kind != "equal":
            yield starts[a], "".join(before[a:b]), "".join(after[c:d])


def moved(fragments: Sequence[Span], edits: Sequence[Sequence[int]]) -> tuple[Span, ...]:
    """Where the fragments are after the edits. Those that were deleted are left out."""
    spans = ((_moved(start, edits, is_end=False), _moved(end, edits, is_end=True)) for start, end in fragments)
    return tuple((start, end) for start, end in spans if start < end)


def _moved(offset: int, edits: Sequence[Sequence[int]], is_end: bool) -> int:
    """Text put in at a span's very edge stays outside it."""
    shift = 0
    for start, end, length in edits:
        if offset < start or (offset == start and (is_end or start < end)):
            break
        if offset < end:
            return start + shift + (length if is_end else 0)
        shift += length - (end - start)
    return offset + shift
