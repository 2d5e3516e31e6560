"""What extraction finds, and what it learns from."""

from typing import Any, NamedTuple

from relsim_core.text.tokens import Span


class FoundMention(NamedTuple):
    start: int
    end: int
    type: str = ""
    confidence: float = 1.0
    """That these words are a mention, of whatever type."""

    @property
    def span(self) -> Span:
        return self.start, self.end

    def overlaps(self, other: "FoundMention") -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, offset: int) -> "FoundMention":
        return self._replace(start=self.start + offset, end=self.end + offset)


class FoundRelation(NamedTuple):
    modifier: int
    """A position among the mentions, as is `head`."""
    head: int
    label: str
    confidence: float = 1.0


class Sentence(NamedTuple):
    """Its mentions' offsets count from its own start."""

    text: str
    mentions: tuple[FoundMention, ...] = ()
    relations: tuple[FoundRelation, ...] = ()
    document: str = ""
    offset: int = 0
    """Where it starts in its document."""
    doubt: float = 0.0
    """How many of the extractor's choices in it are expected to be wrong, by its own probabilities."""
    skipped: str = ""
    """Why its pairs were not classified, if they were not."""

    @classmethod
    def from_json(cls, fields: list) -> "Sentence":
        """From the lists that JSON makes of it."""
        text, mentions, relations, *rest = fields
        return cls(text, tuple(map(FoundMention._make, mentions)), tuple(map(FoundRelation._make, relations)), *rest)

    def above(self, threshold: float) -> "Sentence":
        return self._replace(relations=tuple(found for found in self.relations if found.confidence >= threshold))

    def why_skipped(self) -> str:
        return f"{self.document}, at character {self.offset:,} ({self.text[:40]!r}): {self.skipped}."

    def quote(self, mention: int) -> str:
        return self.text[slice(*self.mentions[mention].span)]


class Extraction(NamedTuple):
    """What was found in one document."""

    id: str | int
    text: str
    sentences: tuple[Sentence, ...]

    def above(self, threshold: float) -> "Extraction":
        return self._replace(sentences=tuple(sentence.above(threshold) for sentence in self.sentences))

    def to_dict(self) -> dict[str, Any]:
        """A line of JSON Lines, with offsets into the whole text."""
        mentions: list[dict[str, Any]] = []
        relations = []
        for sentence in self.sentences:
            before = len(mentions)
            relations += [
                {"modifier": before + modifier, "head": before + head, "label": label, "confidence": confidence}
                for modifier, head, label, confidence in sentence.relations
            ]
            mentions += [mention.shifted(sentence.offset)._asdict() for mention in sentence.mentions]
        line = {"id": self.id, "text": self.text, "mentions": mentions, "relations": relations}
        if skipped := [sentence for sentence in self.sentences if sentence.skipped]:
            line["skipped"] = [{"start": s.offset, "end": s.offset + len(s.text), "reason": s.skipped} for s in skipped]
        return line
