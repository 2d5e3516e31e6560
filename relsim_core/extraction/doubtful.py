"""Hand the relations that an extractor is least sure of to annotators."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, documented, with_unique_ids
from relsim_core.data.documents import Document
from relsim_core.data.records import pair_document
from relsim_core.extraction.records import FoundRelation, Sentence

DOUBTFUL = (0.1, 0.8)
"""The range of confidence in which a relation is worth a look."""
MOST_DOUBTFUL = 200

Statement = tuple[Sentence, FoundRelation]


def doubtful(sentences: Iterable[Sentence], threshold: float) -> list[Statement]:
    """Those nearest the threshold first. A sentence that repeats counts once."""
    low, high = DOUBTFUL
    distinct = {sentence.text: sentence for sentence in sentences}.values()
    found = [(s, relation) for s in distinct for relation in s.relations if low <= relation.confidence <= high]
    return sorted(found, key=lambda statement: abs(statement[1].confidence - threshold))[:MOST_DOUBTFUL]


def with_unlabelled(dataset: Dataset, statements: Sequence[Statement], name: str) -> Dataset:
    """A copy of the dataset that also has these pairs, unlabelled, each with the label found as a suggestion."""
    dataset = documented(dataset)
    known = {(example.text, example.modifier_span, example.head_span) for example in dataset.examples}
    added = [
        _document(dataset, sentence, relation)
        for sentence, relation in statements
        if (sentence.text, sentence.mentions[relation.modifier].span, sentence.mentions[relation.head].span)
        not in known
    ]
    documents = with_unique_ids([*dataset.documents, *added])
    return derive(replace(dataset, name=name, id="", path="", benchmark=None, documents=documents))


def _document(dataset: Dataset, sentence: Sentence, found: FoundRelation) -> Document:
    modifier, head = sentence.mentions[found.modifier], sentence.mentions[found.head]
    task = next(task for task in dataset.tasks if found.label in (*task.labels, task.name))
    label = next((label for label in task.labels if label.casefold() == "true"), found.label)
    is_only_task = len(dataset.tasks) == 1 and task.name in (dataset.name, dataset.benchmark)
    is_typed = any(example.types[0] for example in task.train[:1])
    document = pair_document(
        name=f"{sentence.document}@{sentence.offset + modifier.start}-{sentence.offset + head.start}",
        source_id=None,
        text=sentence.text,
        modifier=modifier.span,
        head=head.span,
        label=None,
        notes=(("found in", sentence.document), ("found with confidence", f"{found.confidence:.2f}")),
        task="" if is_only_task else task.name,
        part="train",
        types=(modifier.type, head.type) if is_typed else ("", ""),
    )
    return document._replace(relations=(document.relations[0]._replace(suggestion=label),))
