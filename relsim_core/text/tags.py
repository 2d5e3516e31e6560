"""A part-of-speech tagger: a structured perceptron with integer weights, so tags are alike on any machine."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import lemminflect
import numpy as np

from relsim_core.compiling import compiled
from relsim_core.errors import RelSimError
from relsim_core.paths import SHIPPED_CACHE
from relsim_core.storage import atomic_write

FORMAT = 1
BUCKETS = 1 << 18
WORD, SHAPE, LEXICON, SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4, PREFIX = range(8)
# A feature joins up to three (offset, attribute) look-ups around the word.
_FEATURES: list[list[tuple[int, int]]] = [
    *([(0, attribute)] for attribute in range(8)),
    *([(offset, attribute)] for offset in (-2, -1, 1, 2) for attribute in (WORD, LEXICON)),
    *([(offset, attribute)] for offset in (-1, 1) for attribute in (SHAPE, SUFFIX3)),
    *([(0, a), (offset, b)] for offset in (-1, 1) for a in (WORD, LEXICON) for b in (WORD, LEXICON)),
    [(0, LEXICON), (0, SHAPE), (-1, SHAPE)],
    [(0, SHAPE), (-1, SHAPE), (1, SHAPE)],
    [(0, LEXICON), (0, SUFFIX2)],
    [(0, LEXICON), (-1, LEXICON), (-2, LEXICON)],
    [(0, LEXICON), (-1, LEXICON), (-2, WORD)],
    [(0, LEXICON), (-1, LEXICON), (1, LEXICON)],
    [(0, LEXICON), (1, LEXICON), (2, LEXICON)],
]
_TEMPLATES = np.array([[*parts, *[parts[0]] * (3 - len(parts))] for parts in _FEATURES], dtype=np.int64)
_SPELLINGS = {
    **dict.fromkeys(["``", "''", "“", "”", "‘", "`"], '"'),
    **dict.fromkeys(["-LRB-", "-LSB-", "-LCB-", "[", "{"], "("),
    **dict.fromkeys(["-RRB-", "-RSB-", "-RCB-", "]", "}"], ")"),
    **dict.fromkeys(["—", "–"], "--"),
}
_RUN = re.compile(r"(.)\1+")


@lru_cache(maxsize=1 << 17)
def _attributes(token: str) -> bytes:
    """Eight 32-bit hashes. Bytes, because a batch of them joins into an array at once."""
    token = _SPELLINGS.get(token, token).replace("’", "'")
    word = token.lower()
    letters = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in token)
    shape = _RUN.sub(r"\1", "".join(letters))
    last = word.rpartition("-")[2]
    # The dictionary stands in for all the words that a small treebank lacks.
    classes = [
        kind + (last[-1] if last != lemmas[0] else "")
        for kind, lemmas in sorted(lemminflect.getAllLemmas(last).items())
    ]
    from_dictionary = " ".join(classes) or (word if len(word) < 5 and shape != "9" else shape)
    values = (word, shape, from_dictionary, word[-1:], word[-2:], word[-3:], word[-4:], word[:3])
    return b"".join(zlib.crc32(value.encode(errors="replace")).to_bytes(4, "little") for value in values)


def encode(sentences: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    """The tokens' attributes, shape (tokens, 8), and the bounds of the sentences among them."""
    hashes = b"".join([_attributes(token) for sentence in sentences for token in sentence])
    return np.frombuffer(hashes, "<u4").reshape(-1, 8), np.cumsum([0, *map(len, sentences)])


@compiled()
def features(attributes: np.ndarray) -> np.ndarray:
    """For one sentence, shape (tokens, features): rows of the weight table."""
    rows = np.empty((len(attributes), len(_TEMPLATES)), np.int64)
    for i in range(len(attributes)):
        for f in range(len(_TEMPLATES)):
            mixed = f + 1
            for part in range(3):
                j = i + _TEMPLATES[f, part, 0]
                value = int(attributes[j, _TEMPLATES[f, part, 1]]) if 0 <= j < len(attributes) else 0
                mixed = ((mixed * 1_000_003 + value) & 0xFFFFFFFF) * 0x45D9F3B
                mixed = (mixed ^ (mixed >> 29)) & 0xFFFFFFFF
            rows[i, f] = mixed % BUCKETS
    return rows


@compiled()
def emissions(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(rows), weights.shape[1]), np.int32)
    for i in range(len(rows)):
        for row in rows[i]:
            for tag in range(weights.shape[1]):
                scores[i, tag] += weights[row, tag]
    return scores


@compiled()
def best_path(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Viterbi search. The last row of `transitions` starts a sentence."""
    length, n_tags = scores.shape
    best = np.full((length, n_tags), -(1 << 30), np.int32)
    for i in range(length):
        for before in range(n_tags if i else 1):
            so_far, step = (best[i - 1, before], transitions[before]) if i else (np.int32(0), transitions[-1])
            for tag in range(n_tags):
                best[i, tag] = max(best[i, tag], np.int32(so_far + step[tag]))
        for tag in range(n_tags):
            best[i, tag] += scores[i, tag]
    path = np.empty(length, np.int64)
    for i in range(length - 1, -1, -1):
        top = -(1 << 40)
        for tag in range(n_tags):
            score = best[i, tag] + (transitions[tag, path[i + 1]] if i + 1 < length else 0)
            if score > top:
                top, path[i] = score, tag
    return path


@dataclass(frozen=True, eq=False)
class Tagger:
    tags: list[str]
    weights: np.ndarray
    """int8, shape (BUCKETS, tags)."""
    transitions: np.ndarray
    """int32, shape (tags + 1, tags)."""

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """Penn Treebank tags for tokenized sentences."""
        attributes, bounds = encode(sentences)
        paths = (
            best_path(emissions(features(attributes[start:end]), self.weights), self.transitions)
            for start, end in pairwise(bounds.tolist())
        )
        return [[self.tags[tag] for tag in path.tolist()] for path in paths]

    def save(self, path: Path) -> None:
        with atomic_write(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, tags=self.tags, weights=self.weights, transitions=self.transitions)

    @classmethod
    def load(cls, path: Path) -> "Tagger":
        with np.load(path) as saved:
            if saved["format"] != FORMAT:
                raise RelSimError(f"{path} was made by another release of RelSim. Run `relsim tagger` again.")
            return cls(saved["tags"].tolist(), saved["weights"], saved["transitions"])


@cache
def shipped_tagger() -> Tagger:
    return Tagger.load(SHIPPED_CACHE / "tagger.npz")
