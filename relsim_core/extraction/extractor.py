"""Mention finders and a pair classifier, working from one reading of each sentence."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.encoder.one_pass import MAX_WORDS, Reading, read_sentences
from relsim_core.encoder.words import count_words, well_formed
from relsim_core.errors import RelSimError
from relsim_core.extraction.candidates import Candidates
from relsim_core.extraction.finders import Finders
from relsim_core.extraction.marked import MarkedSentences, pair_example
from relsim_core.extraction.records import Extraction, FoundRelation, Sentence
from relsim_core.extraction.scoring import Curve
from relsim_core.extraction.texts import Text
from relsim_core.models.base import Explanation, System
from relsim_core.models.joint import JointSystem
from relsim_core.progress import Progress, silent
from relsim_core.text.sentences import split_sentences
from relsim_core.wording import counted

LOWEST_CONFIDENCE = 0.05
"""Relations below it are not kept under any threshold."""
MAX_MENTIONS = 150
"""In one sentence. Its pairs grow with the square."""
_BUNDLE_CHARACTERS = 20_000
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Extractor:
    model: str
    """The language model that reads the sentences."""
    training: MarkedSentences
    finders: Finders
    candidates: Candidates
    classifier: System | None
    """None while training has no relation to learn."""
    threshold: float
    """The confidence from which a relation is kept, unless the user says otherwise."""
    drawn_share: float | None = None
    """If negatives had to be drawn from unmarked pairs, the share of those that the classifier saw."""
    held_out: Curve | None = None

    def extract(self, texts: Sequence[Text | str], progress: Progress = silent, keep: bool = False) -> list[Extraction]:
        """Each text's sentences, with relations down to `LOWEST_CONFIDENCE`. A bare string's id is its position."""
        named = [Text(row, text) if isinstance(text, str) else text for row, text in enumerate(texts)]
        spans = [split_sentences(well_formed(text.text)) for text in named]
        sentences = [text.text[start:end] for text, own in zip(named, spans, strict=True) for start, end in own]
        found = iter(self.annotate(sentences, keep, progress))
        return [
            Extraction(id, text, tuple(next(found)._replace(document=str(id), offset=start) for start, _ in own))
            for (id, text), own in zip(named, spans, strict=True)
        ]

    def annotate(self, sentences: Sequence[str], keep: bool = True, progress: Progress = silent) -> list[Sentence]:
        """Each sentence with its mentions and relations. With `keep`, the language model's work is cached."""
        found: list[Sentence] = []

        def report(stage: str, done: int, total: int) -> None:
            progress("Finding relations", len(found) + done, len(sentences))

        for some in bundles(sentences, len):
            progress("Finding relations", len(found), len(sentences))
            readable = [text for text in dict.fromkeys(some) if 0 < count_words(text) <= MAX_WORDS]
            readings = self._read(readable, keep, report) if self.finders.learned else {}
            marked = self.finders.find(readable, list(readings.values()), self._second_opinion(list(readings)))
            by_text = {sentence.text: sentence for sentence in self._related(marked, readings, keep, report)}
            found += [by_text.get(text) or _within_limits(Sentence(text)) for text in some]
        return found

    def relate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The relations among the mentions that the sentences have."""
        return self._related(sentences, {}, keep=True, progress=silent)

    def example(self, sentence: Sentence, modifier: int, head: int) -> Example:
        """The pair as the classifier is asked about it."""
        example = pair_example(sentence, modifier, head)
        return replace(example, types=("", "")) if self.candidates.types is None else example

    @property
    def learned_from(self) -> Sequence[Example]:
        """The examples behind an explanation's contributions, drawn negatives among them."""
        return self.classifier.train_ if self.classifier else ()

    def explain(self, sentence: Sentence, relation: FoundRelation) -> Explanation:
        if self.classifier is None:
            raise RelSimError("This extractor has learned no relation yet.")
        return self.classifier.explain(self.example(sentence, relation.modifier, relation.head))

    def account(self) -> str:
        """How it finds mentions, how well it did on held-out sentences, and any advice."""
        lines = [f"For `relsim extract` it finds mentions by: {', '.join(self.finders.names)}."]
        return "\n".join(filter(None, [*lines, self.measured(self.threshold), self.advice()]))

    def measured(self, threshold: float) -> str:
        if not self.held_out:
            return ""
        tally = self.held_out.at(threshold)
        return (
            f"At confidence {threshold:g}, end to end on {counted(self.held_out.sentences, 'held-out sentence')} "
            f"of the training data: precision {tally.precision:.1f}, recall {tally.recall:.1f}."
        )

    def advice(self) -> str:
        """What to label next, where that would plainly help."""
        if self.drawn_share is None:
            return ""
        return (
            "The training data marks related pairs but few or no unrelated ones, so unmarked pairs in its sentences "
            "stood in for those. Some of them are related, so precision on the training data's kind of sentence is "
            "understated; on sentences with no relation it is unknown. Label next the relations that it finds in your "
            "own text, wrong ones above all: the Extract page sends the doubtful ones to Annotate."
        )

    def _read(self, texts: Sequence[str], keep: bool, progress: Progress) -> dict[str, Reading]:
        return dict(zip(texts, read_sentences(texts, self.model, progress, keep), strict=True))

    def _second_opinion(self, texts: Sequence[str]) -> list[np.ndarray]:
        return self.classifier.span_probabilities(texts) if texts and isinstance(self.classifier, JointSystem) else []

    def _related(
        self, sentences: Sequence[Sentence], readings: Mapping[str, Reading], keep: bool, progress: Progress
    ) -> list[Sentence]:
        sentences = [_within_limits(sentence) for sentence in sentences]
        pairs = [[] if sentence.skipped else self.candidates.of(sentence) for sentence in sentences]
        examples = [self.example(s, *pair) for s, own in zip(sentences, pairs, strict=True) for pair in own]
        if self.classifier is None or not examples:
            return [sentence._replace(relations=()) for sentence in sentences]
        held = dict(readings)

        def read(texts: Sequence[str]) -> list[Reading]:
            held.update(self._read([text for text in texts if text not in held], keep, progress))
            return [held[text] for text in texts]

        predictions = self.classifier.classify_read(examples, read)
        verdicts = self._verdicts(predictions.classes, np.array(predictions.probabilities))
        return [
            self._decided(s, own, list(islice(verdicts, len(own)))) for s, own in zip(sentences, pairs, strict=True)
        ]

    def _verdicts(self, labels: Sequence[str], probabilities: np.ndarray) -> Iterator[tuple[str, float]]:
        """Each pair's likeliest relation, and its probability."""
        is_negative = np.array(labels) == self.training.negative
        # Each drawn negative stands for all those that were not drawn.
        probabilities[:, is_negative] /= self.drawn_share or 1
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        probabilities[:, is_negative] = 0
        best = [labels[column] for column in probabilities.argmax(axis=1).tolist()]
        return zip(best, probabilities.max(axis=1).tolist(), strict=True)

    def _decided(
        self, sentence: Sentence, pairs: Sequence[tuple[int, int]], verdicts: Sequence[tuple[str, float]]
    ) -> Sentence:
        """A relation is as sure as its label and its mentions together. Of a pair's two orders, the surer stays."""
        best: dict[tuple[int, ...], FoundRelation] = {}
        for (modifier, head), (label, chance) in zip(pairs, verdicts, strict=True):
            confidence = chance * sentence.mentions[modifier].confidence * sentence.mentions[head].confidence
            key = (modifier, head) if label in self.training.mutual else tuple(sorted((modifier, head)))
            if key not in best or confidence > best[key].confidence:
                best[key] = FoundRelation(modifier, head, label, round(confidence, 3))
        doubt = sentence.doubt + sum(min(found.confidence, 1 - found.confidence) for found in best.values())
        return sentence._replace(relations=tuple(sorted(best.values())), doubt=doubt).above(LOWEST_CONFIDENCE)


def bundles(items: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    """As much text as is read at a time: enough to batch well, and little enough to keep memory level."""
    bundle, size = [], 0
    for item in items:
        bundle.append(item)
        size += characters(item) + 1
        if size >= _BUNDLE_CHARACTERS:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle


def _within_limits(sentence: Sentence) -> Sentence:
    if (count := count_words(sentence.text)) > MAX_WORDS:
        return sentence._replace(skipped=f"it has {count:,} words and marks, and the limit is {MAX_WORDS}")
    if (count := len(sentence.mentions)) > MAX_MENTIONS:
        return sentence._replace(skipped=f"it has {count:,} mentions, and the limit is {MAX_MENTIONS}")
    return sentence
