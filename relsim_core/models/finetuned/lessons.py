"""A passage with the right answers for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from relsim_core.data.metric import flipped
from relsim_core.models.finetuned.passages import FLIPPED_VIEWS, Passage
from relsim_core.models.span_network import SpanTargets

MOST_PAIRS = 400
"""Of a sentence with more, each step takes a random sample."""


@dataclass(frozen=True, eq=False)
class Lesson:
    passage: Passage
    views: np.ndarray
    layouts: np.ndarray
    types: np.ndarray
    targets: np.ndarray
    spans: np.ndarray | None = None
    """The type of each run of words, if its mentions are to be learned."""

    def sampled(self, random: np.random.Generator) -> "Lesson":
        if len(self.targets) <= MOST_PAIRS:
            return self
        kept = random.choice(len(self.targets), MOST_PAIRS, replace=False)
        return Lesson(
            self.passage, self.views[kept], self.layouts[kept], self.types[kept], self.targets[kept], self.spans
        )

    def both_ways(self, flips: np.ndarray) -> "Lesson":
        """With each pair's arguments swapped too: `Cause-Effect(e1,e2)` then teaches `Cause-Effect(e2,e1)`."""
        return replace(
            self,
            views=np.concatenate([self.views, self.views[:, FLIPPED_VIEWS]]),
            layouts=np.tile(self.layouts, 2),
            types=np.concatenate([self.types, self.types[:, ::-1]]),
            targets=np.concatenate([self.targets, flips[self.targets]]),
        )


def lessons_of(
    passages: Sequence[Passage], types: np.ndarray, targets: np.ndarray, spans: SpanTargets | None
) -> list[Lesson]:
    """`types` and `targets` are the examples'."""
    return [
        Lesson(p, p.views, p.layouts, types[p.rows], targets[p.rows], spans.of_runs(p.text) if spans else None)
        for p in passages
    ]


def label_flips(labels: Sequence[str]) -> np.ndarray | None:
    """The position of each label's reverse, if labels have directions and every reverse is among them."""
    reverses = [flipped(label) for label in labels]
    if reverses == list(labels) or set(reverses) != set(labels):
        return None
    return np.array([labels.index(reverse) for reverse in reverses])


def joined(lessons: Sequence[Lesson]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The views, layouts and types of all their pairs, with the passages end to end."""
    offsets = np.cumsum([0, *(lesson.passage.size for lesson in lessons)])
    views = np.concatenate([lesson.views + offset for lesson, offset in zip(lessons, offsets, strict=False)])
    return views, np.concatenate([x.layouts for x in lessons]), np.concatenate([x.types for x in lessons])
