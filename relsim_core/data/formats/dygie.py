"""DyGIE and PURE: a document's sentences as tokens, with inclusive offsets that run over the whole document."""

from relsim_core.data.documents import Document
from relsim_core.data.formats.draft import Draft, notes_of, read_documents
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer
from relsim_core.data.formats.tokens import JoinedTokens
from relsim_core.data.records import Reading
from relsim_core.wording import some

NAME = "DyGIE"
_FIELDS = frozenset({"doc_key", "sentences", "ner", "relations", "split"})
_SCIERC_SYMMETRIC = {"compare", "conjunction"}
_SCIERC_RELATIONS = _SCIERC_SYMMETRIC | {"used-for", "feature-of", "hyponym-of", "part-of", "evaluate-for"}


def recognises(record: Record) -> bool:
    return isinstance(record.get("sentences"), list) and ("ner" in record or "relations" in record)


def read(reading: Reading, records: list[Placed]) -> None:
    read_documents(reading, records, _document)
    if unused := sorted({key for _, r in records for key in r.keys() - _FIELDS if isinstance(r[key], list | dict)}):
        reading.remark(f"these fields are not used or kept: {some(unused)}.")
    declare_scierc(reading)


def _document(record: Record, number: int) -> Document:
    joined = JoinedTokens([token for sentence in record["sentences"] for token in sentence])
    draft = Draft(joined.text)

    def mention(first: object, last: object, type: str = "") -> tuple[int, int]:
        """A relation names its arguments by their tokens, and these may be missing from `ner`."""
        tokens = integer(first), integer(last) + 1
        if tokens not in draft.mentions:
            draft.mention(tokens, [joined.characters(*tokens)], type)
        elif type and (*tokens, type) not in draft.mentions and type != draft.mentions[tokens].type:
            draft.mention((*tokens, type), [joined.characters(*tokens)], type)
        return tokens

    for sentence in record.get("ner") or ():
        for first, last, type, *_ in sentence:
            mention(first, last, cell_text(type))
    for sentence in record.get("relations") or ():
        for modifier_first, modifier_last, head_first, head_last, label, *_ in sentence:
            draft.link(mention(modifier_first, modifier_last), mention(head_first, head_last), cell_text(label))
    sentences, notes = joined.sentences(record["sentences"]), notes_of(record, _FIELDS)
    return draft.document(cell_text(record.get("doc_key")), number, "relations" in record, sentences, notes)


def declare_scierc(reading: Reading) -> None:
    """Neither DyGIE's nor SpERT's files say which relations are symmetric, so SciERC is known by its labels."""
    labels = {relation.label for document in reading.documents for relation in document.relations if relation.label}
    symmetric = {label for label in labels if label.casefold() in _SCIERC_SYMMETRIC}
    if symmetric and symmetric < labels and {label.casefold() for label in labels} <= _SCIERC_RELATIONS:
        reading.symmetric |= symmetric
        reading.remark(f"as in SciERC, these hold in either order: {some(sorted(symmetric))}.")
