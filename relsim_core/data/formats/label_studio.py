"""Label Studio's JSON export: tasks, each with its text, its annotators' results and a model's predictions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from relsim_core.data.dataset import Dataset
from relsim_core.data.documents import Document, Notes
from relsim_core.data.formats.draft import Draft, notes_of
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer, json_array
from relsim_core.data.formats.output import UNTYPED, document_losses, document_place, links_of, named_notes
from relsim_core.data.records import MALFORMED, Reading
from relsim_core.errors import RelSimError
from relsim_core.wording import counted

NAME = "Label Studio"
UNNAMED = "related"
"""The label of every link, in a project whose relations have no names."""
_ADDRESS = re.compile(r"(/data/|[a-z][a-z0-9]*://)\S+")
_BOTH_WAYS = ("direction", "both ways")


def recognises(record: Record) -> bool:
    has_results = not record.keys().isdisjoint(("annotations", "completions", "predictions"))
    return (isinstance(record.get("data"), dict) and has_results) or _is_json_min(record)


def _is_json_min(record: Record) -> bool:
    def holds_spans(value: object) -> bool:
        return isinstance(value, list) and any(isinstance(x, dict) and {"start", "labels"} <= x.keys() for x in value)

    return "annotation_id" in record and any(map(holds_spans, record.values()))


def read(reading: Reading, records: list[Placed]) -> None:
    if any(_is_json_min(record) for _, record in records[:200]):
        raise RelSimError(
            f"{reading.file} is Label Studio's JSON-MIN export, which has no relations. Export the project as JSON."
        )
    cancelled = 0
    for number, (place, task) in enumerate(records, 1):
        try:
            every = task.get("annotations") or task.get("completions") or []
            annotations = [annotation for annotation in every if not annotation.get("was_cancelled")]
            cancelled += len(every) - len(annotations)
            copies = _copies(task, number, annotations)
        except MALFORMED as error:
            reading.reject(place, error)
            continue
        for annotator, document in copies.items():
            reading.add(document, cell_text(task["data"].get("split")), annotator)
    if cancelled:
        reading.remark(f"left out {counted(cancelled, 'annotation')} marked as cancelled.")
    _settle_links(reading)


def _copies(task: Record, number: int, annotations: list[Record]) -> dict[str, Document]:
    """The task as each annotator has it or, if none has, as a model's latest prediction has it."""
    if not annotations:
        predictions = [prediction for prediction in task.get("predictions") or () if isinstance(prediction, dict)]
        return {"": _document(task, number, predictions[-1]["result"] if predictions else [], annotated=False)}
    copies = {}
    for position, annotation in enumerate(annotations, 1):
        who = annotation.get("completed_by")
        who = cell_text(who.get("email") or who.get("id") if isinstance(who, dict) else who) or str(position)
        name = f"annotator {who}" if who.isdecimal() else who
        copies[f"{name} ({position})" if name in copies else name] = _document(task, number, annotation["result"], True)
    return copies


def _document(task: Record, number: int, result: list[Record], annotated: bool) -> Document:
    # A region comes once for each control that speaks of it: its labels, a choice, a comment.
    regions: dict[str, list[Record]] = defaultdict(list)
    for item in result:
        if "start" in item.get("value", ()):
            regions[item.get("id") or f"region{len(regions) + 1}"].append(item)
    field = _text_field(task["data"], [items[0] for items in regions.values()])
    draft = Draft(task["data"][field])
    for id, items in regions.items():
        value = items[0]["value"]
        span = integer(value["start"]), integer(value["end"])
        type, notes = _type_and_notes(items)
        draft.mention(id, [draft.locate(span, value["text"]) if value.get("text") else span], type, notes)
    for item in result:
        if item.get("type") == "relation":
            ends = [item["from_id"], item["to_id"]]
            if item.get("direction") == "left":
                ends.reverse()
            notes = (_BOTH_WAYS,) if item.get("direction") == "bi" else ()
            for label in item.get("labels") or [""]:
                draft.link(ends[0], ends[1], cell_text(label), notes=notes, suggested=not annotated)
    notes = notes_of(task["data"], frozenset({field, "split"}))
    return draft.document(cell_text(task.get("id")), number, annotated, notes=notes)


def _text_field(data: Record, regions: list[Record]) -> str:
    """The field that holds the marked words. A region's `to_name` names a tag, which may be called otherwise."""
    texts = {key: value for key, value in data.items() if isinstance(value, str) and not _ADDRESS.fullmatch(value)}
    words = [region["value"].get("text") for region in regions[:5]]
    tag = regions[0].get("to_name", "") if regions else "text"
    names_a_file = any(isinstance(data.get(key), str) and key not in texts for key in (tag, "text"))
    holds_words = any(word and word in text for word in words for text in texts.values())
    if not texts or (names_a_file and not holds_words):
        raise RelSimError("the export holds no text, only the path of a file. Import the texts themselves")

    def likelihood(key: str) -> tuple[int, bool, bool, int]:
        return sum(word in texts[key] for word in words if word), key == tag, key == "text", len(texts[key])

    return max(texts, key=likelihood) if len(texts) > 1 else next(iter(texts))


def _type_and_notes(items: list[Record]) -> tuple[str, Notes]:
    types: list[str] = []
    notes = []
    for item in items:
        value = item["value"]
        types += map(cell_text, value.get("labels", ()))
        if "choices" in value:
            notes.append((cell_text(item.get("from_name")) or "choice", ", ".join(map(cell_text, value["choices"]))))
    if not types and notes:
        types.append(notes.pop(0)[1])
    return ", ".join(types), tuple(notes)


def _settle_links(reading: Reading) -> None:
    """Name the links if none has a name, and find the relations that are always drawn both ways."""
    links = [relation for document in reading.documents for relation in document.relations]
    if any(link.suggestion for link in links):
        reading.remark("a model's predictions were read as suggestions, not as labels.")
    unnamed = sum(link.label is None and link.suggestion is None for link in links)
    if unnamed and not any(link.label for link in links):
        reading.remark(f"the links have no labels, so all {unnamed:,} were read as one relation, {UNNAMED!r}.")
        for position, document in enumerate(reading.documents):
            if document.exhaustive:
                named = tuple(relation._replace(label=UNNAMED) for relation in document.relations)
                reading.documents[position] = document._replace(relations=named)
    elif unnamed:
        reading.remark(f"left unlabelled: {counted(unnamed, 'link')} with no label.")
    uses = Counter((r.label, _BOTH_WAYS in r.notes) for document in reading.documents for r in document.relations)
    reading.symmetric |= {label for label, both_ways in uses if label and both_ways and not uses[label, False]}


def write(dataset: Dataset) -> bytes:
    place = document_place(dataset)
    return json_array(_task(dataset, document, place(document)) for document in dataset.documents)


def _task(dataset: Dataset, document: Document, place: dict[str, str]) -> Record:
    """For a project whose tags are <Text name="text" value="$text"> and <Labels name="label">."""
    symmetric = dataset.schema.symmetric
    result: list[Record] = []
    for mention in document.mentions:
        start, end = mention.span
        value = {"start": start, "end": end, "text": document.text[start:end], "labels": [mention.type or UNTYPED]}
        result.append({"id": mention.id, "from_name": "label", "to_name": "text", "type": "labels", "value": value})
    for link in links_of(dataset, document):
        direction = "bi" if link.label in symmetric or _BOTH_WAYS in link.notes else "right"
        ends = {"from_id": link.modifier, "to_id": link.head}
        result.append({"type": "relation", **ends, "direction": direction, "labels": [link.label]})
    data = {"text": document.text, **named_notes(document.notes, ("text", "split").__contains__), **place}
    task = {"data": data, "annotations": [{"result": result}] if result or document.exhaustive else []}
    # Label Studio's own ids are numbers.
    return {"id": int(document.name), **task} if re.fullmatch(r"[1-9][0-9]{0,8}", document.name) else task


def losses(dataset: Dataset) -> Iterator[str]:
    if not all(re.fullmatch(r"[1-9][0-9]{0,8}", document.name) for document in dataset.documents):
        yield "Label Studio numbers its tasks, so ids that are not numbers are left out."
    yield from document_losses(dataset, kept=["symmetry"])
