"""Find where any query may match, in one pass over raw bytes, so that only those sentences are tagged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from relsim_core.compiling import compiled
from relsim_core.mining.corpus.queries import PARAPHRASE, SUCH_AS, WORDS_BETWEEN, Query, anchors

LIST_WORDS = 12
"""How far a noun may stand from the words that open or close its list."""
_OPENERS = ("such", "including", "especially", "particularly")
_CLOSERS = {"other": LIST_WORDS, "kind": 3, "type": 3, "form": 3, "sort": 3}
_RECENT = 64
_SLOT_BITS = 18
_FOLDED = np.array([ord(chr(b).lower()) if b < 128 and chr(b).isalnum() else 0 for b in range(256)], np.uint8)


def _word_hash(word: str) -> int:
    value = 0
    for byte in word.encode():
        value = (value * 1_000_003 + byte) & 0xFFFFFFFFFF
    return value


def _cues(query: Query) -> Iterator[tuple[str, str, int]]:
    """Two words, and the most spaces between them, that every match of the query has."""
    nouns = anchors(query.first)
    if query.pattern == PARAPHRASE:
        # One more word may be the pattern's THAT.
        yield from product(nouns, anchors(query.second), [WORDS_BETWEEN + 2])
    elif query.pattern == SUCH_AS:
        yield from product(["such"], nouns, [2])
    else:
        yield from product(_OPENERS, nouns, [LIST_WORDS])
        yield from ((noun, closer, reach) for noun in nouns for closer, reach in _CLOSERS.items())


class Scanner:
    def __init__(self, queries: Sequence[Query]) -> None:
        cues = [(_word_hash(a), _word_hash(b), reach, query) for query in queries for a, b, reach in _cues(query)]
        self._words = np.array(sorted({word for cue in cues for word in cue[:2]}), np.int64)
        index = {word: i for i, word in enumerate(self._words.tolist())}
        wanted = defaultdict(list)
        for first, second, reach, query in cues:
            wanted[index[first] * len(index) + index[second]].append((reach, query))
        self._couples = np.array(sorted(wanted), np.int64)
        self._wanted = [wanted[couple] for couple in self._couples.tolist()]
        self._reaches = np.array([max(reach for reach, _ in each) for each in self._wanted], np.int64)
        self._word_slots, self._couple_slots = _slots(self._words), _slots(self._couples)

    def scan(self, block: bytes) -> Iterator[tuple[int, int, Query]]:
        """Offsets within two words that suggest a query. No match is missed; many are false alarms."""
        text = np.frombuffer(block + b" ", np.uint8)
        tables = (self._words, self._word_slots, self._couples, self._couple_slots, self._reaches)
        found = np.empty((1 << 16, 4), np.int64)
        while (count := _scan(text, *tables, found)) > len(found):
            found = np.empty((count, 4), np.int64)
        for first, second, spaces, couple in found[:count].tolist():
            for reach, query in self._wanted[couple]:
                if spaces <= reach:
                    yield first, second, query


def _slots(values: np.ndarray) -> np.ndarray:
    """A one-probe filter that spares nearly every binary search."""
    slots = np.zeros(1 << _SLOT_BITS, np.bool_)
    slots[values % (1 << _SLOT_BITS)] = True
    return slots


@compiled()
def _find(value: int, values: np.ndarray) -> int:
    at = int(np.searchsorted(values, value))
    return at if at < len(values) and values[at] == value else -1


@compiled()
def _scan(
    text: np.ndarray,
    words: np.ndarray,
    word_slots: np.ndarray,
    couples: np.ndarray,
    couple_slots: np.ndarray,
    reaches: np.ndarray,
    found: np.ndarray,
) -> int:
    """Fill `found` with (first offset, second offset, spaces between, couple); return the rows needed."""
    recent = np.zeros((_RECENT, 3), np.int64)
    slot_mask = (1 << _SLOT_BITS) - 1
    count, seen, spaces, value = 0, 0, 0, 0
    after_word = False
    for offset in range(len(text)):
        byte = text[offset]
        if _FOLDED[byte]:
            value = (value * 1_000_003 + _FOLDED[byte]) & 0xFFFFFFFFFF
            continue
        if value:
            after_word = True
            word = _find(value, words) if word_slots[value & slot_mask] else -1
            if word >= 0:
                for back in range(min(seen, _RECENT)):
                    earlier = (seen - 1 - back) % _RECENT
                    gap = spaces - recent[earlier, 1]
                    if gap > LIST_WORDS:
                        break
                    key = recent[earlier, 0] * len(words) + word
                    couple = _find(key, couples) if couple_slots[key & slot_mask] else -1
                    if couple >= 0 and gap <= reaches[couple]:
                        if count < len(found):
                            found[count, 0], found[count, 1] = recent[earlier, 2], offset - 1
                            found[count, 2], found[count, 3] = gap, couple
                        count += 1
                at = seen % _RECENT
                recent[at, 0], recent[at, 1], recent[at, 2] = word, spaces, offset - 1
                seen += 1
            value = 0
        if byte <= 32 and after_word:
            spaces += 1
            after_word = False
    return count
