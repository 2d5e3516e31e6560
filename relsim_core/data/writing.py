"""Write a dataset in another format, and say what that format cannot hold."""

import json
import re
import string
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from relsim_core.data.dataset import Dataset, Example, Span
from relsim_core.data.formats.columns import is_reserved
from relsim_core.data.formats.offsets import BRACKETS, FIELDS, from_tokens
from relsim_core.data.markup import TAG, tagged, with_tags
from relsim_core.data.parts import PARTS
from relsim_core.data.records import NOTE_PREFIX
from relsim_core.data.spreadsheet import table_to_csv, table_to_xlsx
from relsim_core.errors import RelSimError
from relsim_core.wording import counted, some

if TYPE_CHECKING:
    import pandas as pd

_ESCAPES = {bracket: escape for escape, bracket in BRACKETS.items()}
_EDGE_MARKS = string.punctuation.replace("-", "") + "“”‘’"
_LINE_BREAK = re.compile(r"[\r\n]")
_SEMEVAL_ID = re.compile(r'[^\s"<]+')
_SEMEVAL_TASK = re.compile(r"\w[\w :/-]*")
_SEMEVAL_2007_NOTES = {"comment", "modifier sense", "head sense", "query"}
_XLSX_CELL_CHARS = 32_767


class Format(NamedTuple):
    title: str
    suffix: str
    mime: str
    write: Callable[[Dataset], bytes]
    losses: Callable[[Dataset], Iterable[str]]


class Export(NamedTuple):
    content: bytes
    losses: list[str]
    suffix: str
    mime: str


def export(dataset: Dataset, format: str) -> Export:
    """The whole dataset as one file. Each example's notes become extra columns or keys."""
    chosen = _format(format)
    return Export(chosen.write(dataset), losses(dataset, format), chosen.suffix, chosen.mime)


def losses(dataset: Dataset, format: str) -> list[str]:
    return list(_format(format).losses(dataset))


def format_for(path: Path) -> str:
    for name, format in FORMATS.items():
        if path.suffix.lower() == format.suffix:
            return name
    choices = ", ".join(f"{format.suffix} ({format.title})" for format in FORMATS.values())
    raise RelSimError(f"Cannot tell which format to write from the name {path.name!r}. End it in: {choices}.")


def _format(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise RelSimError(f"Unknown format {name!r}. Choose from: {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def _placed(dataset: Dataset) -> Iterator[tuple[Example, dict[str, str]]]:
    """Each example, with its task and split where the dataset could not be rebuilt without them."""
    name_tasks = _names_tasks(dataset)
    name_parts = any(task.test and task.train for task in dataset.tasks) or _ids_repeat(dataset)
    for task in dataset.tasks:
        for part in PARTS:
            place = ({"task": task.name} if name_tasks else {}) | ({"split": part} if name_parts else {})
            for example in getattr(task, part):
                yield example, place


def _names_tasks(dataset: Dataset) -> bool:
    return len(dataset.tasks) > 1 or any(t.name not in (dataset.name, dataset.benchmark) for t in dataset.tasks)


def _ids_repeat(dataset: Dataset) -> bool:
    return any(len({e.id for e in task.examples}) < len(task.examples) for task in dataset.tasks)


def _notes(example: Example, is_field: Callable[[str], bool] = lambda name: False) -> dict[str, str]:
    notes: dict[str, str] = {}
    for name, value in example.notes:
        key = NOTE_PREFIX + name if is_field(name) else name
        notes[key] = f"{notes[key]}; {value}" if key in notes else value
    return notes


def _affecting(examples: Iterable[Example], loss: str) -> Iterator[str]:
    if ids := [example.id for example in examples]:
        yield f"{loss}: {counted(len(ids), 'example')} ({some(ids, 3)})."


def _tag_losses(dataset: Dataset) -> Iterator[str]:
    holding_tags = (e for e in dataset.examples if e.has_sentence and TAG.search(e.text))
    return _affecting(holding_tags, "Text that itself holds an <e1> or <e2> tag will not read back")


def _table(dataset: Dataset) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        {
            "id": e.id,
            "sentence": tagged(e) if e.has_sentence else "",
            "modifier": e.modifier,
            "head": e.head,
            "label": e.label,
            **place,
            **_notes(e, is_reserved),
        }
        for e, place in _placed(dataset)
    ]
    return pd.DataFrame(rows, columns=None if rows else ["id", "sentence", "modifier", "head", "label"])


def _xlsx_losses(dataset: Dataset) -> Iterator[str]:
    yield from _tag_losses(dataset)
    long = (e for e in dataset.examples if any(len(value) > _XLSX_CELL_CHARS for _, value in e.notes))
    yield from _affecting(long, f"Notes are cut to a cell's {_XLSX_CELL_CHARS:,} characters")


def _json_records(dataset: Dataset, arguments: Callable[[Example], dict[str, object]]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for e, place in _placed(dataset):
        record = {"id": e.id, **arguments(e), "relation": e.label, **place, **_notes(e, FIELDS.__contains__)}
        line = encode(record if e.has_sentence else record | {"has_sentence": False})
        # Some JSON Lines readers break lines at these three too.
        yield re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line)


def _opennre(dataset: Dataset) -> bytes:
    def arguments(e: Example) -> dict[str, object]:
        h, t = {"name": e.modifier, "pos": e.modifier_span}, {"name": e.head, "pos": e.head_span}
        return {"text": e.text, "h": h, "t": t}

    return "".join(f"{line}\n" for line in _json_records(dataset, arguments)).encode()


def _tacred(dataset: Dataset) -> bytes:
    def arguments(e: Example) -> dict[str, object]:
        tokens, subj, obj = _tokens(e)
        ends = {"subj_start": subj[0], "subj_end": subj[1] - 1, "obj_start": obj[0], "obj_end": obj[1] - 1}
        return {"token": tokens, **ends}

    return ("[\n" + ",\n".join(_json_records(dataset, arguments)) + "\n]\n").encode()


def _tokens(example: Example) -> tuple[list[str], Span, Span]:
    """Tokens, and the arguments' token spans. Punctuation is split off words, except within an argument."""
    tokens: list[str] = []
    spans = {}
    done = 0
    for start, end in sorted([example.modifier_span, example.head_span]):
        tokens += _words(example.text[done:start])
        first = len(tokens)
        tokens += example.text[start:end].split()
        spans[start], done = (first, len(tokens)), end
    tokens += _words(example.text[done:])
    escaped = [_ESCAPES.get(token, token) for token in tokens]
    return escaped, spans[example.modifier_span[0]], spans[example.head_span[0]]


def _words(text: str) -> Iterator[str]:
    for word in text.split():
        core = word.strip(_EDGE_MARKS)
        if core == word or not core or "." in core or word in ("'s", "’s"):
            yield word
        else:
            before, _, after = word.partition(core)
            yield from (*before, core, *after)


def _tacred_losses(dataset: Dataset) -> Iterator[str]:
    respaced = (e for e in dataset.examples if from_tokens(*_tokens(e))[0] != e.text)
    return _affecting(respaced, "TACRED holds tokens, so the original spacing is lost")


def _is_2007(dataset: Dataset) -> bool:
    """SemEval-2007's layout names a relation and answers true or false; SemEval-2010's gives one label."""
    labels = {example.label for example in dataset.examples}
    named = all(_SEMEVAL_TASK.fullmatch(task.name) for task in dataset.tasks)
    return named and labels <= {"true", "false", None} and (labels != {None} or len(dataset.tasks) > 1)


def _semeval_ids_hold(dataset: Dataset) -> bool:
    groups = [task.examples for task in dataset.tasks] if _is_2007(dataset) else [dataset.examples]
    return all(len({e.id for e in g if _SEMEVAL_ID.fullmatch(e.id)}) == len(g) for g in groups)


def _semeval(dataset: Dataset) -> bytes:
    entries = [(task.name, example) for task in dataset.tasks for example in task.examples]
    if not _semeval_ids_hold(dataset):
        entries = [(task, replace(example, id=str(i))) for i, (task, example) in enumerate(entries, 1)]
    if _is_2007(dataset):
        records = [_record_2007(task, example) for task, example in entries]
    elif all(e.label is None and e.id.isdecimal() and not e.notes for _, e in entries):
        records = [[f'{e.id}\t"{tagged(e)}"'] for _, e in entries]
    else:
        records = [
            [f'{e.id}\t"{tagged(e)}"', e.label or "", f"Comment: {_notes(e).get('comment', '')}".rstrip(), ""]
            for _, e in entries
        ]
    return "".join(f"{_LINE_BREAK.sub(' ', line)}\n" for record in records for line in record).encode()


def _record_2007(task: str, example: Example) -> list[str]:
    notes = _notes(example)
    senses = [notes.get("modifier sense", "?"), notes.get("head sense", "?")]
    direction = "e1,e2"
    if example.head_span < example.modifier_span:
        senses, direction = senses[::-1], "e2,e1"
    return [
        f'{example.id} "{with_tags(example.text, *sorted([example.modifier_span, example.head_span]))}"',
        f'WordNet(e1) = "{senses[0]}", WordNet(e2) = "{senses[1]}", '
        f'{task}({direction}) = "{example.label or "?"}", Query = "{notes.get("query", "")}"',
        *([f"Comment: {notes['comment']}"] if "comment" in notes else []),
        "",
    ]


def _semeval_losses(dataset: Dataset) -> Iterator[str]:
    examples, is_2007 = dataset.examples, _is_2007(dataset)
    if any(task.train and task.test for task in dataset.tasks):
        yield "Train and test run together in one file. To keep them apart, export each part by itself."
    if len(dataset.tasks) > 1 and not is_2007:
        yield "The tasks run together in one file."
    if not _semeval_ids_hold(dataset):
        yield "The ids repeat or hold spaces or quotes, so the examples are numbered afresh."
    kept = _SEMEVAL_2007_NOTES if is_2007 else {"comment"}
    if lost := sorted({name for example in examples for name, _ in example.notes} - kept):
        yield f"These notes are left out: {some(lost, 10)}."
    yield from _affecting((e for e in examples if not e.has_sentence), "A bare pair becomes a two-word sentence")
    broken = (e for e in examples if _LINE_BREAK.search(e.text + _notes(e).get("comment", "")))
    yield from _affecting(broken, "Line breaks become spaces")
    confusing = re.compile(rf'{TAG.pattern}|^comment\s*:|^\d\S*\s+["“]|\)\s*=', re.IGNORECASE)
    unreadable = (e for e in examples if confusing.search(e.label or ""))
    yield from _affecting(unreadable, "A label that looks like another kind of line will not read back")
    yield from _tag_losses(dataset)


FORMATS = {
    "csv": Format("CSV", ".csv", "text/csv", lambda d: table_to_csv(_table(d)), _tag_losses),
    "tsv": Format("TSV", ".tsv", "text/tab-separated-values", lambda d: table_to_csv(_table(d), "\t"), _tag_losses),
    "xlsx": Format(
        "Excel workbook",
        ".xlsx",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        lambda d: table_to_xlsx(_table(d)),
        _xlsx_losses,
    ),
    "opennre": Format("OpenNRE JSON Lines", ".jsonl", "application/jsonl", _opennre, lambda d: ()),
    "tacred": Format("TACRED JSON", ".json", "application/json", _tacred, _tacred_losses),
    "semeval": Format("SemEval", ".txt", "text/plain", _semeval, _semeval_losses),
}
