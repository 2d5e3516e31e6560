"""What `relsim extract` writes: texts with a model's mentions and relations, which are read as suggestions."""

from relsim_core.data.documents import Document
from relsim_core.data.formats.draft import Draft, read_documents
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer
from relsim_core.data.records import Reading

NAME = "RelSim's extractions"


def recognises(record: Record) -> bool:
    return "text" in record and isinstance(record.get("mentions"), list) and "relations" in record


def read(reading: Reading, records: list[Placed]) -> None:
    read_documents(reading, records, _document)
    reading.remark("a model's relations were read as suggestions, not as labels.")


def _document(record: Record, number: int) -> Document:
    draft = Draft(record["text"])
    for position, mention in enumerate(record["mentions"]):
        draft.mention(position, [(integer(mention["start"]), integer(mention["end"]))], cell_text(mention.get("type")))
    for relation in record["relations"]:
        notes = (("confidence", cell_text(relation["confidence"])),) if "confidence" in relation else ()
        ends = integer(relation["modifier"]), integer(relation["head"])
        draft.link(*ends, cell_text(relation["label"]), notes=notes, suggested=True)
    return draft.document(cell_text(record.get("id")), number, exhaustive=False)
