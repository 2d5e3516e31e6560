"""doccano, Label Studio and brat: documents with marked spans, and an example for each relation."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from relsim_core.data.dataset import Example, Span
from relsim_core.data.formats.json_files import Placed
from relsim_core.data.formats.offsets import MALFORMED, describe, integer
from relsim_core.data.formats.table_files import cell_text
from relsim_core.data.limits import check_sentence_length
from relsim_core.data.records import Notes, Reading, check_range, make_example
from relsim_core.errors import RelSimError
from relsim_core.wording import counted

_LONGEST_KEPT_WHOLE = 400
_FAULTS = (RelSimError, *MALFORMED)


class Document:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise RelSimError("the text is missing")
        self.text = text

    def locate(self, span: Span, expected: str | None) -> Span:
        """Check offsets against the text they should hold, in each way that annotation tools count."""
        if expected is None:
            check_range(span, len(self.text), "characters")
            return span
        if span[0] >= 0 and self.text[span[0] : span[1]] == expected:
            return span
        for start, end in self._countings(span):
            if start >= 0 and self.text[start:end].split() == expected.replace("\\n", "\n").split():
                return start, end
        check_range(span, len(self.text), "characters")
        found = self.text[span[0] : span[1]]
        raise RelSimError(f"offsets {span[0]} to {span[1]} hold {found[:60]!r}, not {expected[:60]!r}")

    def _countings(self, span: Span) -> Iterator[Span]:
        yield span
        for offsets in self._recountings:
            if 0 <= span[0] < span[1] < len(offsets):
                yield offsets[span[0]], offsets[span[1]]
        yield span[0] - 1, span[1] - 1  # with the byte-order mark counted

    @cached_property
    def _recountings(self) -> list[list[int]]:
        """Our offset for each of a tool's that counts an emoji as two, a CRLF as one, or both."""
        text = self.text
        return [
            [
                *(
                    i
                    for i, character in enumerate(text)
                    if not (crlf and character == "\n" and text[i - 1 : i] == "\r")
                    for _ in range(2 if emoji and character > "\uffff" else 1)
                ),
                len(text),
            ]
            for emoji, crlf in ((True, False), (False, True), (True, True))
        ]

    def example(self, id: str, modifier: Span, head: Span, label: str, notes: Notes = ()) -> Example:
        """The lines that hold both arguments or, where those are long, the sentences."""
        if len(self.text) <= _LONGEST_KEPT_WHOLE and "\n" not in self.text:
            return make_example(id, self.text, modifier, head, label, notes)
        first, last = min(modifier[0], head[0]), max(modifier[1], head[1])
        start, end = _around(self._line_starts, first, last)
        if end - start > _LONGEST_KEPT_WHOLE:
            start, end = _around(self._sentence_starts, first, last)
        check_sentence_length(end - start)
        spans = [(a - start, b - start) for a, b in (modifier, head)]
        return make_example(id, self.text[start:end], spans[0], spans[1], label, notes)

    @cached_property
    def _line_starts(self) -> list[int]:
        return self._starts(r"\n")

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return self._starts(r'\n|(?<=[a-z\d)]{3})[.!?]["”’)]?\s+(?=["“(]?[A-Z])')

    def _starts(self, boundary: str) -> list[int]:
        return [0, *(match.end() for match in re.finditer(boundary, self.text)), len(self.text)]


def _around(boundaries: list[int], first: int, last: int) -> Span:
    return boundaries[bisect_right(boundaries, first) - 1], boundaries[bisect_left(boundaries, last)]


def _end(spans: dict[Any, Any], id: object) -> Any:
    if id not in spans:
        raise RelSimError(f"the relation refers to {id!r}, which is no marked span")
    return spans[id]


def _types(modifier: object, head: object) -> Notes:
    types = (("modifier type", cell_text(modifier)), ("head type", cell_text(head)))
    return tuple(note for note in types if note[1])


def _remark_on_unused(reading: Reading, count: int, what: str, why: str) -> None:
    if count:
        reading.remark(f"no example comes from {counted(count, what)} {why}.")


def read_doccano(reading: Reading, records: list[Placed]) -> None:
    for number, (place, record) in enumerate(records, 1):
        try:
            document = Document(record["text"])
            entities = {entity["id"]: entity for entity in record.get("entities") or ()}
            relations = list(record.get("relations") or ())
        except _FAULTS as error:
            reading.reject(place, describe(error))
            continue
        for index, relation in enumerate(relations, 1):
            try:
                ends = [_end(entities, relation[side]) for side in ("from_id", "to_id")]
                modifier, head = (
                    document.locate((integer(end["start_offset"]), integer(end["end_offset"])), None) for end in ends
                )
                id = f"{cell_text(record.get('id')) or number}-{index}"
                notes = _types(*(end.get("label") for end in ends))
                example = document.example(id, modifier, head, cell_text(relation.get("type")), notes)
            except _FAULTS as error:
                reading.reject(place, f"relation {index}: {describe(error)}")
            else:
                reading.add(place, example)
    _remark_on_unused(reading, sum(not r.get("relations") for _, r in records), "text", "with no relation")


def read_label_studio(reading: Reading, records: list[Placed]) -> None:
    cancelled = without_relations = repeated = 0
    for number, (place, task) in enumerate(records, 1):
        try:
            annotations = task.get("annotations") or task.get("completions") or []
            results = [a["result"] for a in annotations if not a.get("was_cancelled")]
            relations = [
                (relation, spans)
                for result in results
                for spans in [{item["id"]: item for item in result if "id" in item}]
                for relation in result
                if relation.get("type") == "relation"
            ]
            documents = {k: Document(text) for k, text in task["data"].items() if isinstance(text, str)}
        except _FAULTS as error:
            reading.reject(place, describe(error))
            continue
        cancelled += len(annotations) - len(results)
        without_relations += not relations
        seen = set()
        for index, (relation, spans) in enumerate(relations, 1):
            try:
                id = f"{cell_text(task.get('id')) or number}-{index}"
                examples = _label_studio_examples(id, relation, spans, documents)
            except _FAULTS as error:
                reading.reject(place, f"relation {index}: {describe(error)}")
                continue
            for example in examples:
                identity = (example.text, example.modifier_span, example.head_span, example.label)
                if identity in seen:
                    repeated += 1
                else:
                    seen.add(identity)
                    reading.add(place, example)
    _remark_on_unused(reading, cancelled, "annotation", "marked as cancelled")
    _remark_on_unused(reading, without_relations, "task", "with no relation")
    _remark_on_unused(reading, repeated, "relation", "that another annotation of the same task also has")


def _label_studio_examples(
    id: str, relation: dict[str, Any], spans: dict[str, Any], documents: dict[str, Document]
) -> list[Example]:
    ends = [_end(spans, relation[side]) for side in ("from_id", "to_id")]
    if relation.get("direction") == "left":
        ends.reverse()
    document = documents.get(ends[0].get("to_name")) or documents.get("text")
    document = document or max(documents.values(), key=lambda d: len(d.text), default=None)
    if document is None:
        raise RelSimError("the task's data holds no text")
    values = [end["value"] for end in ends]
    modifier, head = (document.locate((integer(v["start"]), integer(v["end"])), v.get("text")) for v in values)
    notes = _types(*(", ".join(value.get("labels", ())) for value in values))
    notes += (("direction", "both ways"),) if relation.get("direction") == "bi" else ()
    labels = relation.get("labels") or [""]
    return [
        document.example(f"{id}-{i}" if len(labels) > 1 else id, modifier, head, cell_text(label), notes)
        for i, label in enumerate(labels, 1)
    ]


def read_brat(name: str, id_prefix: str, annotations: str, text: str) -> Reading:
    reading = Reading(name, "brat")
    document = Document(text)
    lines = [line.strip().split(None, 1) for line in annotations.split("\n")]
    items = {line[0]: line[1] for line in lines if len(line) == 2}
    for number, line in enumerate(lines, 1):
        if not line or not line[0].startswith("R"):
            continue
        try:
            label, *arguments = line[-1].split("\t")[0].split()
            if len(arguments) != 2:
                raise RelSimError("expected a relation as in: R1<TAB>Type Arg1:T1 Arg2:T2")
            if arguments[0].lower().startswith("arg2:"):
                arguments.reverse()
            (modifier, a), (head, b) = (_brat_span(document, items, x.rpartition(":")[2]) for x in arguments)
            example = document.example(f"{id_prefix}-{line[0]}", modifier, head, label, _types(a, b))
        except _FAULTS as error:
            reading.reject(f"line {number}", describe(error))
        else:
            reading.add(f"line {number}", example)
    _remark_on_unused(reading, sum(line[0][0] in "E*" for line in lines if line), "line", "of events or sets")
    return reading


def _brat_span(document: Document, items: dict[str, str], id: str) -> tuple[Span, str]:
    """A span and its type. An event stands for its trigger, and a span in pieces for their whole stretch."""
    if id.startswith("E"):
        id = _end(items, id).split()[0].rpartition(":")[2]
    match = re.fullmatch(r"(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?", _end(items, id))
    if not match:
        raise RelSimError(f"expected {id} as in: T1<TAB>Type 0 5<TAB>text")
    offsets = [int(offset) for offset in re.split("[ ;]", match[2])]
    expected = match[3] if len(offsets) == 2 else None
    return document.locate((min(offsets), max(offsets)), expected), match[1]
