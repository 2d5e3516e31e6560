"""A dataset as sentences with their mentions and labelled pairs: what an extractor learns from and is scored on."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.deriving import derive
from relsim_core.data.documents import NO_RELATION, Document, Schema
from relsim_core.data.metric import flipped, relation_of
from relsim_core.data.pairs import is_finished, sentence_groups, sentences_of
from relsim_core.extraction.records import FoundMention, FoundRelation, Sentence
from relsim_core.models.folds import document_of

# Real negatives for each related pair, below which a classifier learns that any two mentions are related.
_FEWEST_NEGATIVES = 0.25
_MUTUAL_SHARE = 0.1


@dataclass(frozen=True)
class MarkedSentences:
    sentences: tuple[Sentence, ...]
    """Their `relations` are all the labelled pairs, those with the `negative` label too."""
    negative: str = NO_RELATION
    symmetric: frozenset[str] = frozenset()
    across: int = 0
    """How many more relations join two sentences, and so cannot be found."""
    partly_marked: frozenset[str] = frozenset()
    """The texts that came as marked pairs, and may hold other mentions."""

    @classmethod
    def of(cls, documents: Sequence[Document], schema: Schema) -> "MarkedSentences":
        return cls.of_dataset(derive(Dataset("documents", (), documents=tuple(documents), schema=schema)))

    @classmethod
    def of_dataset(cls, dataset: Dataset, parts: Sequence[str] = ("train", "dev", "test")) -> "MarkedSentences":
        """Several tasks become one. The label `true` of a yes-or-no task becomes the task's name."""
        documents = [document for document in dataset.documents if document.part in parts and not document.single_pair]
        whole = {document.id for document in documents}
        builders = {(s.document, s.offset, s.text): _Builder(s) for d in documents for s in _read_sentences(d)}
        negative = next(filter(None, (task.negative or task.metric.negative for task in dataset.tasks)), NO_RELATION)
        across = 0
        for task in dataset.tasks:
            for example in (x for part in parts for x in task.parts[part] if x.has_sentence):
                label = _label(example, task, negative)
                if example.document not in whole:
                    alone = Sentence(example.text, document=document_of(example))
                    builders.setdefault(("", 0, example.text), _Builder(alone)).add(example, label)
                elif builder := builders.get((example.document, example.offset, example.text)):
                    builder.add(example, label)
                elif label != negative:
                    across += 1
        symmetric = frozenset(label for task in dataset.tasks for label in task.symmetric)
        partly_marked = frozenset(text for document, _, text in builders if not document)
        return cls(tuple(each.sentence() for each in builders.values()), negative, symmetric, across, partly_marked)

    def only(self, sentences: Iterable[Sentence]) -> "MarkedSentences":
        return replace(self, sentences=tuple(sentences), across=0)

    def without_copies_of(self, other: "MarkedSentences") -> "MarkedSentences":
        taken = {_plain(sentence.text) for sentence in other.sentences}
        return self.only(sentence for sentence in self.sentences if _plain(sentence.text) not in taken)

    def best_marked(self) -> Sequence[Sentence]:
        """Those to learn mentions from: the ones with all their mentions marked, if any of these has one."""
        whole = [sentence for sentence in self.sentences if sentence.text not in self.partly_marked]
        return whole if any(sentence.mentions for sentence in whole) else self.sentences

    def related(self) -> Iterator[tuple[Sentence, FoundRelation]]:
        return ((s, relation) for s in self.sentences for relation in s.relations if relation.label != self.negative)

    def less_negatives(self, sentence: Sentence) -> Sentence:
        return sentence._replace(relations=tuple(r for r in sentence.relations if r.label != self.negative))

    def examples(self) -> list[Example]:
        return [pair_example(s, *relation[:3]) for s in self.sentences for relation in s.relations]

    @cached_property
    def types(self) -> list[str]:
        return sorted({mention.type for sentence in self.sentences for mention in sentence.mentions} - {""})

    @cached_property
    def labels(self) -> Counter[str]:
        """Of the related pairs."""
        return Counter(relation.label for _, relation in self.related())

    @cached_property
    def directed(self) -> bool:
        """Whether the labels carry the direction, as `Cause-Effect(e2,e1)` does, so that a pair has one order."""
        return bool(self.labels) and all(flipped(label) != label for label in self.labels)

    @cached_property
    def mutual(self) -> set[str]:
        """The labels that are often marked in both orders of a pair, without being declared symmetric."""
        both_ways = Counter(
            r.label for s, r in self.related() if FoundRelation(r.head, r.modifier, r.label) in s.relations
        )
        often = {label for label, count in both_ways.items() if count >= _MUTUAL_SHARE * self.labels[label]}
        return {label for label in often if relation_of(label) not in self.symmetric}

    @cached_property
    def has_real_negatives(self) -> bool:
        """Whether unrelated pairs were labelled as they came, among types that can be related.

        One chosen pair a sentence, as in SemEval, says nothing of the sentence's other pairs.
        """
        related_types = {_types(sentence, relation) for sentence, relation in self.related()}
        negatives = sum(
            relation.label == self.negative and _types(sentence, relation) in related_types
            for sentence in self.sentences
            if len(sentence.relations) > 1
            for relation in sentence.relations
        )
        return negatives >= _FEWEST_NEGATIVES * self.labels.total()

    def state(self) -> dict[str, Any]:
        sentences = [(s.text, s.mentions, s.relations, s.document) for s in self.sentences]
        partly_marked = [row for row, sentence in enumerate(self.sentences) if sentence.text in self.partly_marked]
        return {
            "sentences": sentences,
            "negative": self.negative,
            "symmetric": sorted(self.symmetric),
            "partly_marked": partly_marked,
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "MarkedSentences":
        sentences = tuple(map(Sentence.from_json, state["sentences"]))
        partly_marked = frozenset(sentences[row].text for row in state["partly_marked"])
        return cls(sentences, state["negative"], frozenset(state["symmetric"]), partly_marked=partly_marked)


def pair_example(sentence: Sentence, modifier: int, head: int, label: str | None = None) -> Example:
    first, second = sentence.mentions[modifier], sentence.mentions[head]
    types = first.type, second.type
    return Example("", sentence.text, first.span, second.span, label, types=types, document=sentence.document)


class _Builder:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self._positions = {mention: i for i, mention in enumerate(dict.fromkeys(sentence.mentions))}
        self._relations: dict[FoundRelation, None] = {}

    def add(self, example: Example, label: str) -> None:
        modifier, head = (
            self._positions.setdefault(FoundMention(*span, name), len(self._positions))
            for span, name in zip((example.modifier_span, example.head_span), example.types, strict=True)
        )
        self._relations[FoundRelation(modifier, head, label)] = None

    def sentence(self) -> Sentence:
        return self._sentence._replace(mentions=tuple(self._positions), relations=tuple(self._relations))


def _read_sentences(document: Document) -> Iterator[Sentence]:
    """Those that someone has read for mentions, so that one with none is known to have none."""
    if not (document.mentions or document.exhaustive or document.raw):
        return
    marked = dict(sentence_groups(document))
    starts, ends = [start for start, _ in marked], [end for _, end in marked]
    # As many marked sentences end before an empty one as start before its end.
    empty = [(s, e) for s, e in sentences_of(document) if bisect_right(ends, s) == bisect_left(starts, e)]
    for start, end in sorted([*marked, *empty]):
        if document.text[start:end].strip() and (not document.raw or is_finished(document, (start, end))):
            mentions = tuple(FoundMention(*m.span, m.type).shifted(-start) for m in marked.get((start, end), ()))
            yield Sentence(document.text[start:end], mentions, (), document.id, start)


def _label(example: Example, task: Task, negative: str) -> str:
    label = str(example.label)
    if label in (task.negative, task.metric.negative):
        return negative
    return task.name if label.casefold() == "true" else label


def _types(sentence: Sentence, relation: FoundRelation) -> tuple[str, str]:
    return sentence.mentions[relation.modifier].type, sentence.mentions[relation.head].type


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
