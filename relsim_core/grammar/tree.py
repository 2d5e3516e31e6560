"""A phrase-structure tree, kept flat so that no sentence is too deep to handle."""

from dataclasses import dataclass
from typing import NamedTuple

ROOT = "ROOT"
_BRACKETS = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


def escape_brackets(word: str) -> str:
    return word.translate(_BRACKETS)


def cluster_name(label: str, cluster: int | None) -> str:
    """`VBD-5`."""
    return label if cluster is None else f"{label}-{cluster}"


class Phrase(NamedTuple):
    label: str
    start: int
    end: int
    """Word positions, the end exclusive."""
    cluster: int | None = None


@dataclass(frozen=True, slots=True)
class Tree:
    words: tuple[str, ...]
    tags: tuple[str, ...]
    phrases: tuple[Phrase, ...]
    """Left to right, each phrase after those inside it. The root is implied."""
    clusters: tuple[int, ...] = ()
    """Each word's latent state within its tag. Only a parser's trees have them."""

    @property
    def cluster_names(self) -> list[str]:
        return [cluster_name(tag, cluster) for tag, cluster in zip(self.tags, self.clusters, strict=True)]

    def bracketed(self, clusters: bool = False) -> str:
        """Penn notation on one line."""
        tags = self.cluster_names if clusters else self.tags
        parts = [f"({tag} {escape_brackets(word)})" for tag, word in zip(tags, self.words, strict=True)]
        for label, start, end, cluster in self.phrases:
            parts[start] = f"({cluster_name(label, cluster if clusters else None)} {parts[start]}"
            parts[end - 1] += ")"
        return f"({' '.join([ROOT, *parts])})"
