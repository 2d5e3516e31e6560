"""WebAnno TSV 3, which INCEpTION exports: a row for each token, and a column for each feature of each layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from relsim_core.data.documents import Notes
from relsim_core.data.files import stem
from relsim_core.data.formats.draft import Draft
from relsim_core.data.records import MALFORMED, Reading
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span
from relsim_core.wording import some

NAME = "WebAnno TSV"
_LAYER = re.compile(r"#T_(SP|CH|RL)=([^|\s]+)\|?(\S*)")
_TOKEN_ROW = re.compile(r"\s*(\d+-\d+(?:\.\d+)?)\t(\d+)-(\d+)\t([^\t]*)\t?(.*)")
"""The token's id, start, end and text, then the cells of the layers."""
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\[\\])*)(?:\[(\d+)(?:_(\d+))?\])?")
_ESCAPE = re.compile(r"\\(.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_OF_GRAMMAR = re.compile(r"\.api\.(lexmorph|segmentation|syntax|pdf|transform)\.")
_NAMING_FEATURES = ("value", "label", "type")

Key = tuple[str, str]
"""A mention's layer, and its number in brackets or else its token's id."""


class _Layer(NamedTuple):
    kind: str
    name: str
    features: tuple[tuple[str, int], ...]
    """Each with its column, the one that names the annotation first."""
    base: str
    """For a relation layer, the span layer that it joins."""
    last_column: int


@dataclass
class _Annotations:
    sentences: list[str] = field(default_factory=list)
    length: int = 0
    """Of the sentences so far, with a line end after each."""
    mentions: dict[Key, tuple[Span, str, Notes]] = field(default_factory=dict)
    on_token: dict[tuple[str, str], Key] = field(default_factory=dict)
    links: list[tuple[int, Key, Key, str, Notes]] = field(default_factory=list)


def recognises(first_lines: list[str]) -> bool:
    return any(line.lstrip('"').startswith(("#FORMAT=WebAnno TSV 3", "#T_SP=")) for line in first_lines[:10])


def read(reading: Reading, lines: list[str]) -> None:
    reading.one_document = True
    every_layer = list(_layers(lines))
    layers = _wanted(every_layer)
    if unused := [layer.name.rpartition(".")[2] for layer in every_layer if layer not in layers]:
        reading.remark(f"these layers are not read: {some(unused)}.")
    marks, number = _Annotations(), 1
    try:
        for text, rows in _sentences(reading, lines):
            sentence, first = Draft(text), int(rows[0][1][2])
            for number, row in rows:
                if row[5].strip("_\t "):
                    start, end = sentence.locate((int(row[2]) - first, int(row[3]) - first), _unescaped(row[4]))
                    cells = [cell.strip() for cell in row[5].split("\t")]
                    _read_row(marks, layers, number, row[1], cells, (marks.length + start, marks.length + end))
            marks.sentences.append(text)
            marks.length += len(text) + 1
        draft = Draft("\n".join(marks.sentences))
        for key, (span, type, notes) in marks.mentions.items():
            draft.mention(key, [span], type, notes)
        for number, source, target, label, notes in marks.links:  # noqa: B007 - the number is the place of a fault
            draft.link(marks.on_token.get(source, source), marks.on_token.get(target, target), label, notes=notes)
    except MALFORMED as error:
        reading.reject(f"line {number}", error)
        return
    if marks.sentences and not reading.problems:
        ends = accumulate(len(text) + 1 for text in marks.sentences)
        spans = tuple((end - len(text) - 1, end - 1) for end, text in zip(ends, marks.sentences, strict=True))
        reading.add(draft.document("", sentences=spans)._replace(name=stem(reading.file)))


def _layers(lines: list[str]) -> Iterator[_Layer]:
    column = 0
    for line in takewhile(lambda line: not line.startswith("#Text="), lines):
        if match := _LAYER.match(line.strip()):
            names = match[3].split("|")
            # A slot feature has two columns, its roles and their targets; a layer with no feature still has one.
            slots = {i + step for i, name in enumerate(names) if name.startswith("ROLE_") for step in (0, 1)}
            features = [(x, column + i) for i, x in enumerate(names) if i not in slots and not x.startswith("BT_")]
            features.sort(key=lambda feature: feature[0].lower() not in _NAMING_FEATURES)
            column += len(names)
            yield _Layer(match[1], match[2], tuple(features), names[-1].removeprefix("BT_"), column - 1)


def _wanted(layers: list[_Layer]) -> list[_Layer]:
    """The relation layers and the span layers that they join, or all span layers if there are none. No grammar."""
    of_meaning = [layer for layer in layers if not _OF_GRAMMAR.search(layer.name)]
    relations = [layer for layer in of_meaning if layer.kind == "RL"]
    joined = {layer.base for layer in relations} or {layer.name for layer in of_meaning}
    return [layer for layer in layers if layer.kind == "SP" and layer.name in joined] + relations


def _sentences(reading: Reading, lines: list[str]) -> Iterator[tuple[str, list[tuple[int, re.Match[str]]]]]:
    """Each sentence's text, and its rows with their line numbers."""
    texts: list[str] = []
    rows: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(lines, 1):
        if row := _TOKEN_ROW.match(line):
            rows.append((number, row))
        elif (line := line.strip()).startswith("#Text="):
            if rows:
                yield "\n".join(texts), rows
                texts, rows = [], []
            texts.append(_unescaped(line.removeprefix("#Text=")))
        elif line and texts and not line.startswith("#"):
            reading.reject(f"line {number}", "expected a token's row, as in: 1-2<TAB>4-8<TAB>word")
            return
    if rows:
        yield "\n".join(texts), rows


def _read_row(marks: _Annotations, layers: list[_Layer], number: int, token: str, cells: list[str], span: Span) -> None:
    for layer in layers:
        if cells[layer.last_column] == "_" and layer.kind == "RL":
            continue
        stack = _stack(layer, tuple([cells[column] for _, column in layer.features]))
        if layer.kind == "RL":
            # A relation stands on its target's row, and its last column gives the source's token.
            sources = [source for source in _values(cells[layer.last_column]) if source[0]]
            unnamed = [("", layer.name.rpartition(".")[2], ())] * len(sources)
            for (source, source_id, target_id), (_, label, notes) in zip(sources, stack or unnamed, strict=True):
                ends = (layer.base, source_id or source), (layer.base, target_id or token)
                marks.links.append((number, *ends, label, notes))
            continue
        for id, type, notes in stack:
            key = (layer.name, id or token)
            start, end = marks.mentions[key][0] if key in marks.mentions else span
            marks.mentions[key] = ((min(start, span[0]), max(end, span[1])), type, notes)
            marks.on_token.setdefault((layer.name, token), key)


@lru_cache(maxsize=4096)
def _stack(layer: _Layer, cells: tuple[str, ...]) -> list[tuple[str, str, Notes]]:
    """The layer's annotations on a row: each one's number, its type or label, and its other features."""
    stack = []
    for values in zip(*map(_values, cells), strict=False):
        given = [(name, value) for (name, _), (value, _, _) in zip(layer.features, values, strict=True) if value]
        if not given and not layer.features[0][0]:
            given = [("", layer.name.rpartition(".")[2])]
        stack.append((values[0][1], given[0][1] if given else "", tuple(given[1:])))
    return stack


def _values(cell: str) -> list[tuple[str, str, str]]:
    """Each stacked value, empty for `*`, with the one or two numbers in its brackets, empty for 0."""
    values = []
    for stacked in _STACKED.findall(cell) if cell != "_" else ():
        if not (match := _NUMBERED.fullmatch(stacked)):
            raise RelSimError(f"cannot read the annotation {stacked[:60]!r}")
        value, first, second = match.groups("")
        values.append(("" if value == "*" else _unescaped(value), first.lstrip("0"), second.lstrip("0")))
    return values


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text) if "\\" in text else text
