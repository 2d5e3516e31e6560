"""Cut finished sentences out of their documents, for whatever takes a whole document as annotated."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, with_unique_ids
from relsim_core.data.documents import Document
from relsim_core.data.pairs import is_finished, sentences_of
from relsim_core.text.tokens import Span
from relsim_core.workspace.layers import Marks
from relsim_core.workspace.marks import marks_within


def finished_only(dataset: Dataset) -> Dataset:
    """A document that is partly finished becomes one for each run of finished sentences.

    brat and its like cannot say that a sentence is unread, so read back it would give false negatives.
    A dataset that is not marked by the sentence stays as it is.
    """
    if not any(document.raw or document.finished for document in dataset.documents):
        return dataset
    documents = [part for document in dataset.documents for part in _finished_parts(document)]
    return derive(replace(dataset, documents=with_unique_ids(documents), tables=()))


def _finished_parts(document: Document) -> Iterator[Document]:
    if document.exhaustive or document.single_pair:
        yield document
    elif document.finished:
        sentences = sentences_of(document)
        runs = [list(run) for done, run in groupby(sentences, lambda span: is_finished(document, span)) if done]
        if runs == [list(sentences)]:
            yield document._replace(exhaustive=True, raw=False, finished=())
        elif spans := [(run[0][0], run[-1][1]) for run in runs]:
            marks = marks_within(document, spans)
            yield from (excerpt(document, run, marks.get(span, Marks())) for run, span in zip(runs, spans, strict=True))


def excerpt(document: Document, sentences: list[Span], marks: Marks) -> Document:
    """An exhaustive document of a run of sentences, named after the offset at which they start."""
    start, end = sentences[0][0], sentences[-1][1]
    mentions = tuple(
        mention._replace(fragments=tuple((first - start, last - start) for first, last in mention.fragments))
        for mention in marks.mentions
        if start <= mention.span[0] and mention.span[1] <= end
    )
    kept = {mention.id for mention in mentions}
    name = f"{document.name or document.id}-{start}"
    return Document(
        f"{document.id}-{start}",
        document.text[start:end],
        mentions,
        tuple(relation for relation in marks.relations if {relation.modifier, relation.head} <= kept),
        document.part,
        source_id=name,
        exhaustive=True,
        sentences=tuple((first - start, last - start) for first, last in sentences),
        notes=document.notes,
        name=name,
    )
