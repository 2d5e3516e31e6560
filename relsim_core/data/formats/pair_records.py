"""What TACRED, OpenNRE and FewRel share: a JSON record for each pair, with the arguments given by offsets."""

from collections.abc import Callable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.formats.json_files import Placed, Record, cell_text
from relsim_core.data.formats.output import named_notes, rows_of
from relsim_core.data.records import (
    MALFORMED,
    NOTE_PREFIX,
    Reading,
    checked_pair,
    clean_label,
    pair_document,
)
from relsim_core.text.tokens import Span
from relsim_core.wording import some

FIELDS = frozenset(
    {"id", "token", "tokens", "text", "h", "t", "relation", "label", "task", "split", "has_sentence"}
    | {"subj_start", "subj_end", "obj_start", "obj_end", "subj_type", "obj_type"}
)


class Marked(NamedTuple):
    text: str
    modifier: Span
    head: Span
    types: tuple[str, str] = ("", "")


def read_pairs(reading: Reading, records: list[Placed], mark: Callable[[Record], Marked]) -> None:
    dropped = set()
    for number, (place, record) in enumerate(records, 1):
        notes = []
        for key in filterfalse(FIELDS.__contains__, record):
            if isinstance(record[key], list | dict):
                dropped.add(key)
            elif value := cell_text(record[key]):
                notes.append((key.removeprefix(NOTE_PREFIX), value))
        try:
            text, modifier, head, types = mark(record)
            pair = checked_pair(text, modifier, head)
        except MALFORMED as error:
            reading.reject(place, error)
            continue
        id = cell_text(record.get("id"))
        label = clean_label(cell_text(record.get("relation", record.get("label"))))
        task = cell_text(record["task"]) if "task" in record else ""
        split = cell_text(record["split"]) if "split" in record else ""
        has_sentence = record.get("has_sentence", True) not in (False, 0)
        document = pair_document(
            id or str(number), id or None, *pair, label, tuple(notes), task, reading.part(split), types, has_sentence
        )
        reading.add_pair(place, document, split)
    if dropped:
        reading.remark(f"these fields are not used or kept: {some(sorted(dropped))}.")


def pair_records(dataset: Dataset, arguments: Callable[[Example], Record]) -> Iterator[Record]:
    """They hold no `true`, `false` or `null`, so that each line is a Python literal too, as OpenNRE's loader needs."""
    for id, example, place in rows_of(dataset):
        notes = named_notes(example.notes, FIELDS.__contains__)
        record = {"id": id, **arguments(example), "relation": example.label or "", **place, **notes}
        yield record if example.has_sentence else record | {"has_sentence": 0}
