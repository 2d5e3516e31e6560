"""SpERT: a sentence's tokens, its entities by token, and relations by position among the entities."""

from bisect import bisect_right
from collections.abc import Iterator

from relsim_core.data.dataset import Dataset
from relsim_core.data.documents import Document, Mention
from relsim_core.data.formats.draft import Draft, notes_of, read_documents
from relsim_core.data.formats.dygie import declare_scierc
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer, json_array
from relsim_core.data.formats.output import UNTYPED, affecting, document_losses, document_place, links_of, named_notes
from relsim_core.data.formats.tokens import JoinedTokens, split_into_tokens
from relsim_core.data.pairs import passages
from relsim_core.data.records import Reading
from relsim_core.text.tokens import Span

NAME = "SpERT"
_FIELDS = frozenset({"tokens", "entities", "relations", "orig_id", "id", "split"})


def recognises(record: Record) -> bool:
    return "text" not in record and isinstance(record.get("tokens"), list) and isinstance(record.get("entities"), list)


def read(reading: Reading, records: list[Placed]) -> None:
    read_documents(reading, records, _document)
    declare_scierc(reading)


def _document(record: Record, number: int) -> Document:
    joined = JoinedTokens(record["tokens"])
    draft = Draft(joined.text)
    for position, entity in enumerate(record["entities"]):
        span = joined.characters(integer(entity["start"]), integer(entity["end"]))
        draft.mention(position, [span], cell_text(entity.get("type")))
    for relation in record.get("relations") or ():
        draft.link(integer(relation["head"]), integer(relation["tail"]), cell_text(relation["type"]))
    id = cell_text(record.get("orig_id", record.get("id")))
    return draft.document(id, number, sentences=((0, len(draft.text)),), notes=notes_of(record, _FIELDS))


def write(dataset: Dataset) -> bytes:
    place = document_place(dataset)
    return json_array(record | place(d) for d in dataset.documents for record in _records(dataset, d))


def _records(dataset: Dataset, document: Document) -> Iterator[Record]:
    stretches = _stretches(dataset, document)
    links = links_of(dataset, document)
    for number, ((start, end), mentions) in enumerate(stretches, 1):
        spans = [(mention.span[0] - start, mention.span[1] - start) for mention in mentions]
        tokens, in_tokens = split_into_tokens(document.text[start:end], spans)
        position = {mention.id: i for i, mention in enumerate(mentions)}
        yield {
            "tokens": tokens,
            "entities": [
                {"type": mention.type or UNTYPED, "start": in_tokens[span][0], "end": in_tokens[span][1]}
                for mention, span in zip(mentions, spans, strict=True)
            ],
            "relations": [
                {"type": link.label, "head": position[link.modifier], "tail": position[link.head]}
                for link in links
                if link.modifier in position
            ],
            "orig_id": document.name if len(stretches) == 1 else f"{document.name}_{number}",
            **named_notes(document.notes, _FIELDS.__contains__),
        }


def _stretches(dataset: Dataset, document: Document) -> list[tuple[Span, list[Mention]]]:
    """The sentences with their mentions. Those that a mention or a relation runs across are joined."""
    joined = passages(document, links_of(dataset, document))
    members: list[list[Mention]] = [[] for _ in joined]
    starts = [start for start, _ in joined]
    for mention in document.mentions:
        members[bisect_right(starts, mention.span[0]) - 1].append(mention)
    return list(zip(joined, members, strict=True))


def losses(dataset: Dataset) -> Iterator[str]:
    changed = (
        document.name
        for document in dataset.documents
        if [" ".join(record["tokens"]) for record in _records(dataset, document)] != [document.text]
    )
    loss = "SpERT holds sentences as tokens, so the spacing is lost, and only a relation keeps two together"
    yield from affecting(changed, loss, "document")
    yield from document_losses(dataset)
