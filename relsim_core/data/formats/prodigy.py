"""Prodigy: a line for each task, with its spans, the relations between them, and the annotator's answer."""

from relsim_core.data.documents import Document
from relsim_core.data.formats.draft import Draft, notes_of
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer
from relsim_core.data.records import MALFORMED, Reading
from relsim_core.wording import counted

NAME = "Prodigy"


def recognises(record: Record) -> bool:
    return "text" in record and ("_input_hash" in record or isinstance(record.get("spans"), list))


def read(reading: Reading, records: list[Placed]) -> None:
    refused = 0
    for number, (place, record) in enumerate(records, 1):
        answer = cell_text(record.get("answer")).lower()
        if answer not in ("accept", ""):
            refused += 1
            continue
        try:
            document = _document(record, number, answered=bool(answer))
        except MALFORMED as error:
            reading.reject(place, error)
        else:
            annotator = cell_text(record.get("_annotator_id") or record.get("_session_id"))
            reading.add(document, cell_text(record.get("split")), annotator)
    if refused:
        reading.remark(f"left out {counted(refused, 'task')} whose answer is reject or ignore.")
    if any(relation.suggestion for document in reading.documents for relation in document.relations):
        reading.remark("the relations of tasks with no answer were read as suggestions, not as labels.")


def _document(record: Record, number: int, answered: bool) -> Document:
    draft = Draft(record["text"])

    def mention(span: Record) -> tuple[int, int]:
        """A relation may join two tokens that are in no span."""
        offsets = integer(span["start"]), integer(span["end"])
        if offsets not in draft.mentions:
            located = draft.locate(offsets, span["text"]) if span.get("text") else offsets
            draft.mention(offsets, [located], cell_text(span.get("label")))
        return offsets

    for span in record.get("spans") or ():
        mention(span)
    for relation in record.get("relations") or ():
        ends = mention(relation["head_span"]), mention(relation["child_span"])
        draft.link(*ends, cell_text(relation.get("label")), suggested=not answered)
    notes = notes_of(record.get("meta") or {}, frozenset())
    return draft.document(cell_text(record.get("id")), number, answered and "relations" in record, notes=notes)
