"""Examples from a table: a tagged sentence, a plain one with two argument columns, or the arguments alone."""

import re
from collections.abc import Iterator
from dataclasses import replace
from unicodedata import normalize

from relsim_core.data import limits
from relsim_core.data.dataset import Example, Span
from relsim_core.data.formats.columns import ROLES, ColumnChoice, find_layout
from relsim_core.data.formats.table_files import Table
from relsim_core.data.markup import TAG, untag
from relsim_core.data.records import NOTE_PREFIX, PART_NAMES, Layout, Reading, clean_label, make_example
from relsim_core.errors import RelSimError
from relsim_core.wording import counted, some

_MAX_MENTIONS = 30


def read_table(table: Table, choice: ColumnChoice) -> Reading:
    """A reading whose layout is not complete has no records."""
    reading = Reading(table.file, table.format, problems=list(table.problems))
    if not table.rows:
        return reading
    layout, top = find_layout(table.rows, table.named, choice)
    reading.layout = layout
    if not layout.complete:
        return reading
    if top:
        reading.remark(f"what stands above {table.places[top]} was read as a title.")
    if not layout.sure:
        taken = ", ".join(f"{layout.names[column]!r} as the {role}" for role, column in layout.roles.items())
        reading.remark(f"read {taken}{'' if 'label' in layout.roles else '; no column is named label'}.")
    start = top + layout.has_header
    header = table.rows[top] if layout.has_header else None
    rows = zip(table.places[start:], table.rows[start:], strict=True)
    _read_rows(reading, layout, ((place, row) for place, row in rows if row != header))
    reading.problems.sort(key=lambda problem: [int(n) for n in re.findall(r"\d+", problem.place)])
    return reading


def _read_rows(reading: Reading, layout: Layout, rows: Iterator[tuple[str, list[str]]]) -> None:
    width = len(layout.names)
    columns = [layout.roles.get(role, width) for role in ROLES]  # a role without a column reads a blank
    extras = [(name.removeprefix(NOTE_PREFIX), i) for i, name in enumerate(layout.names) if i not in columns]
    ambiguous = []
    for number, (place, row) in enumerate(rows, 1):
        if len(row) > width:
            reading.reject(place, f"{len(row)} cells, for {width} columns: a separator needs quotes")
            continue
        row = row + [""] * (width + 1 - len(row))
        sentence, modifier, head, label, id, task, split = [row[i] for i in columns]
        id = id or (f"row-{number}" if "id" in layout.roles else str(number))
        notes = tuple([(name, row[i]) for name, i in extras if row[i]])
        try:
            if split and split.casefold() not in PART_NAMES:
                raise RelSimError(f"the split {split!r} is not train, dev, test or unlabelled")
            if "modifier" not in layout.roles or TAG.search(sentence):
                example = make_example(id, *untag(sentence), label, notes)
            elif not modifier or not head:
                raise RelSimError(f"the cell under {layout.names[columns[2 if modifier else 1]]!r} is empty")
            elif sentence:
                limits.check_sentence_length(len(sentence))
                candidates = _placements(sentence, modifier, head)
                example = make_example(id, sentence, *candidates[0], label, notes)
                ambiguous += [place] if len(candidates) > 1 else []
            else:
                limits.check_sentence_length(len(modifier) + len(head))
                example = replace(Example.from_pair(modifier, head, clean_label(label), id), notes=notes)
        except RelSimError as error:
            reading.reject(place, error)
        else:
            reading.add(place, example, task, PART_NAMES.get(split.casefold(), ""))
    if ambiguous:
        reading.remark(
            f"an argument occurs more than once in {counted(len(ambiguous), 'sentence')} ({some(ambiguous)}); "
            "the closest two mentions were taken. Tag the sentence to choose others."
        )


def _placements(sentence: str, modifier: str, head: str) -> list[tuple[Span, Span]]:
    """Where the two arguments may stand, the closest pair first."""
    heads = _mentions(sentence, head)
    pairs = [(m, h) for m in _mentions(sentence, modifier) for h in heads if m[1] <= h[0] or h[1] <= m[0]]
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
