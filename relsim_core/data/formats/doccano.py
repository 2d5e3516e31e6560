"""doccano: a line for each text, with its entities and the relations between their ids."""

import re
from collections.abc import Iterator
from itertools import count

from relsim_core.data.dataset import Dataset
from relsim_core.data.documents import Document
from relsim_core.data.formats.draft import Draft, cuts_word, notes_of, read_documents
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer, json_lines
from relsim_core.data.formats.output import UNTYPED, document_losses, document_place, links_of, named_notes
from relsim_core.data.records import Reading
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span

NAME = "doccano"
losses = document_losses
_FIELDS = frozenset({"id", "text", "entities", "relations", "label", "labels", "Comments", "split"})


def recognises(record: Record) -> bool:
    lists = (record.get("entities"), record.get("relations"))
    return "text" in record and (any(isinstance(value, list) for value in lists) or bool(_labelled_spans(record)))


def read(reading: Reading, records: list[Placed]) -> None:
    read_documents(reading, records, _document)


def _labelled_spans(record: Record) -> list[list]:
    """A project without relations exports its spans as [start, end, label]."""
    spans = record.get("label", record.get("labels"))
    return [span for span in spans if isinstance(span, list) and len(span) == 3] if isinstance(spans, list) else []


def _document(record: Record, number: int) -> Document:
    draft = Draft(record["text"])
    entities = [(e["id"], e["start_offset"], e["end_offset"], e.get("label")) for e in record.get("entities") or ()]
    entities = entities or [(i, *span) for i, span in enumerate(_labelled_spans(record), 1)]
    spans = _in_characters(draft, [(integer(start), integer(end)) for _, start, end, _ in entities])
    for (id, _, _, type), span in zip(entities, spans, strict=True):
        draft.mention(id, [span], cell_text(type))
    for relation in record.get("relations") or ():
        draft.link(relation["from_id"], relation["to_id"], cell_text(relation.get("type")))
    comments = tuple(("comment", cell_text(comment)) for comment in record.get("Comments") or ())
    return draft.document(cell_text(record.get("id")), number, notes=notes_of(record, _FIELDS) + comments)


def _in_characters(draft: Draft, spans: list[Span]) -> list[Span]:
    """doccano's editor counts UTF-16 units. A script's file may count characters, which shows in cut words."""
    if not draft.has_emoji:
        return spans
    try:
        recounted = [draft.from_utf16(span) for span in spans]
    except RelSimError:
        return spans

    def flaws(candidates: list[Span]) -> int:
        held = [draft.text[start:end] for start, end in candidates]
        ragged = sum(words != words.strip() or not words for words in held)
        return ragged + sum(cuts_word(draft.text, edge) for span in candidates for edge in span)

    in_range = all(end <= len(draft.text) for _, end in spans)
    return spans if in_range and flaws(spans) < flaws(recounted) else recounted


def write(dataset: Dataset) -> bytes:
    place, entity_ids, relation_ids = document_place(dataset), count(1), count(1)
    return json_lines(_record(dataset, d, entity_ids, relation_ids) | place(d) for d in dataset.documents)


def _record(dataset: Dataset, document: Document, entity_ids: Iterator[int], relation_ids: Iterator[int]) -> Record:
    text = document.text
    ids = {mention.id: next(entity_ids) for mention in document.mentions}

    def in_utf16(offset: int) -> int:
        return offset if text.isascii() else len(text[:offset].encode("utf-16-le")) // 2

    return {
        "id": int(document.name) if re.fullmatch(r"[1-9][0-9]{0,14}", document.name) else document.name,
        "text": text,
        "entities": [
            {
                "id": ids[mention.id],
                "label": mention.type or UNTYPED,
                "start_offset": in_utf16(mention.span[0]),
                "end_offset": in_utf16(mention.span[1]),
            }
            for mention in document.mentions
        ],
        "relations": [
            {"id": next(relation_ids), "from_id": ids[link.modifier], "to_id": ids[link.head], "type": link.label}
            for link in links_of(dataset, document)
        ],
        **named_notes(document.notes, _FIELDS.__contains__),
    }
