"""Examples from a table: a tagged sentence, a plain one with two argument columns, or the arguments alone."""

import re
from collections.abc import Iterator
from operator import itemgetter
from unicodedata import normalize

from relsim_core.data import limits
from relsim_core.data.documents import SourceTable
from relsim_core.data.formats.columns import ROLES, TYPE_ROLES, ColumnChoice, find_layout
from relsim_core.data.formats.table_files import CellTable
from relsim_core.data.markup import MASK, TAG, as_tagged, untag
from relsim_core.data.records import NOTE_PREFIX, PART_NAMES, Layout, Reading, clean_label, pair_document
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span
from relsim_core.wording import counted, some

_MAX_MENTIONS = 30


def read_table(table: CellTable, choice: ColumnChoice) -> Reading:
    """A reading whose layout is not complete has no documents."""
    reading = Reading(table.file, table.format, problems=list(table.problems))
    for remark in table.remarks:
        reading.remark(remark)
    if not table.rows:
        return reading
    rows = [list(map(str.strip, row)) for row in table.rows]
    layout, top = find_layout(rows, table.named, choice)
    reading.layout = layout
    if not layout.complete:
        return reading
    if top:
        reading.remark(f"what stands above {table.places[top]} was read as a title.")
    if not layout.sure:
        reading.remark(_how_read(layout))
    header = rows[top] if layout.has_header else None
    body = [i for i in range(top + layout.has_header, len(rows)) if rows[i] != header]
    reading.table = SourceTable(
        table.file,
        tuple(table.rows[top]) if layout.has_header else (),
        tuple([tuple(table.rows[i]) for i in body]),
        tuple(layout.roles.items()),
    )
    _read_rows(reading, layout, ((table.places[i], rows[i]) for i in body))
    if reading.documents and all(MASK.fullmatch(d.text[slice(*d.mentions[0].span)]) for d in reading.documents):
        reading.remark("the arguments are masked, so there are no nouns to mine. The first mask is the modifier.")
    reading.problems.sort(key=lambda problem: [int(n) for n in re.findall(r"\d+", problem.place)])
    return reading


def _how_read(layout: Layout) -> str:
    taken = ", ".join(f"{layout.names[column]!r} as the {role}" for role, column in layout.roles.items())
    others = [repr(name) for column, name in enumerate(layout.names) if column not in layout.roles.values()]
    if "label" in layout.roles or not others:
        return f"read {taken}."
    return (
        f"read {taken}; no column is named label. If one of {some(others)} is the label, "
        "rename it, or pick it on the Data page or with `relsim convert --column label=NAME`."
    )


def _read_rows(reading: Reading, layout: Layout, rows: Iterator[tuple[str, list[str]]]) -> None:
    width = len(layout.names)
    columns = [layout.roles.get(role, width) for role in (*ROLES, *TYPE_ROLES)]  # a missing column reads a blank
    cells_by_role = itemgetter(*columns)
    extras = [(name.removeprefix(NOTE_PREFIX), i) for i, name in enumerate(layout.names) if i not in columns]
    ambiguous = []
    for position, (place, row) in enumerate(rows):
        if len(row) > width:
            reading.reject(place, f"{len(row)} cells, for {width} columns: a separator needs quotes")
            continue
        row = row + [""] * (width + 1 - len(row))
        sentence, modifier, head, label, id, task, split, modifier_type, head_type = cells_by_role(row)
        types = modifier_type, head_type
        try:
            if split and split.casefold() not in PART_NAMES:
                raise RelSimError(f"the split {split!r} is not train, dev, test or unlabelled")
            # Beside argument columns only tags count: any other marker there may be part of the text.
            if "modifier" not in layout.roles or TAG.search(sentence):
                pair = untag(as_tagged(sentence) or sentence)
                limits.check_sentence_length(len(pair[0]))
                if "@" in sentence:
                    types = _mask_types(*pair) or types
            elif not modifier or not head:
                raise RelSimError(f"the cell under {layout.names[columns[2 if modifier else 1]]!r} is empty")
            elif sentence:
                limits.check_sentence_length(len(sentence))
                candidates = _placements(sentence, modifier, head)
                pair = sentence, *candidates[0]
                if len(candidates) > 1:
                    ambiguous.append(place)
            else:
                text = f"{modifier} {head}"
                limits.check_sentence_length(len(text))
                pair = text, (0, len(modifier)), (len(modifier) + 1, len(text))
        except RelSimError as error:
            reading.reject(place, error)
            continue
        name = id or (f"row-{position + 1}" if "id" in layout.roles else str(position + 1))
        notes = tuple([(note, row[i]) for note, i in extras if row[i]]) if extras else ()
        part = reading.part(split)
        document = pair_document(
            name, id or None, *pair, clean_label(label), notes, task, part, types, bool(sentence), (0, position)
        )
        reading.add_pair(place, document, split)
    if ambiguous:
        reading.remark(
            f"an argument occurs more than once in {counted(len(ambiguous), 'sentence')} ({some(ambiguous)}); "
            "the closest two mentions were taken. Tag the sentence to choose others."
        )


def _mask_types(text: str, modifier: Span, head: Span) -> tuple[str, str] | None:
    """`@GENE$` stands for a mention of the type GENE."""
    first = MASK.fullmatch(text, *modifier)
    second = first and MASK.fullmatch(text, *head)
    return (first[1], second[1]) if first and second else None


def _placements(sentence: str, modifier: str, head: str) -> list[tuple[Span, Span]]:
    """Where the two arguments may stand, the closest pair first."""
    heads = _mentions(sentence, head)
    pairs = [(m, h) for m in _mentions(sentence, modifier) for h in heads if m[1] <= h[0] or h[1] <= m[0]]
    if len(pairs) == 1:
        return pairs
    if not pairs:
        raise RelSimError(f"{modifier!r} and {head!r} overlap in the sentence")
    return sorted(pairs, key=lambda pair: max(pair[1][0] - pair[0][1], pair[0][0] - pair[1][1]))


def _mentions(sentence: str, argument: str) -> list[Span]:
    """Whole words: as written, else in any letter case, else with a plural ending."""
    spans = _whole_words(sentence, argument)
    if not spans and len(lower := sentence.lower()) == len(sentence):
        spellings = (argument, normalize("NFC", argument), normalize("NFD", argument))
        forms = (spelling.lower() + ending for ending in ("", "s", "es") for spelling in spellings)
        lower = lower.replace("\xa0", " ")
        spans = next(filter(None, (_whole_words(lower, form) for form in forms)), [])
    if not spans:
        raise RelSimError(f"{argument[:60]!r} is not in the sentence")
    return spans


def _whole_words(text: str, words: str) -> list[Span]:
    spans: list[Span] = []
    start = text.find(words)
    while start >= 0 and len(spans) < _MAX_MENTIONS:
        end = start + len(words)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            spans.append((start, end))
        start = text.find(words, start + 1)
    return spans
