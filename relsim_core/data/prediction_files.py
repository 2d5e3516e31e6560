"""A model's predictions as its author wrote them: `id<TAB>label` lines, or a table with optional probabilities."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from relsim_core.data.answers import answer_lines, holds_answers
from relsim_core.data.decoding import best_reading, decode
from relsim_core.data.formats.json_files import cell_text, is_json, json_records
from relsim_core.data.formats.recognise import tables_in
from relsim_core.data.records import Reading
from relsim_core.errors import RelSimError

# In order of preference: beside a column of predictions, `label` is the gold label.
_LABEL_NAMES = (
    *("prediction", "predicted", "pred", "predictedlabel", "predlabel", "ypred", "predictions", "relsimprediction"),
    *("predictedrelation", "predrelation", "answer", "label", "relation"),
)
_ID_NAMES = ("id", "exampleid", "sentenceid", "guid", "uid", "idx", "index")
_CONFIDENCE_NAMES = ("confidence", "relsimconfidence", "probability", "prob", "p", "score")
_DISTRIBUTION_NAMES = ("probabilities", "probs", "scores")
_PROBABILITY_OF = re.compile(r"(?:p|prob|proba|probability|score)(?:\((?P<inside>.+)\)|[ _:.](?P<after>.+))", re.I)
_TITLE_ROWS = 10
_REMEDY = "Give lines of an id, a tab and a label, or a table with the columns id and prediction."


class Answer(NamedTuple):
    place: str
    """Where it stands in the file, such as `line 3`."""
    id: str
    label: str
    """Empty where the file leaves it blank."""
    confidence: float | None = None
    probabilities: dict[str, float] | None = None
    task: str = ""


def read_predictions(name: str, content: bytes, labels: Collection[str]) -> list[Answer]:
    """`labels` tell which columns hold a label's probability."""
    if holds_answers(content):
        lines = answer_lines(decode(content, name), name, blanks=True)
        answers = [Answer(f"line {number}", id, label) for number, id, label in lines]
        return answers[1:] if _bare(answers[0].id) in _ID_NAMES else answers
    if is_json(str(best_reading(content) or "")):
        return _json_predictions(name, decode(content, name), labels)
    if not (tables := tables_in(name, content)):
        raise RelSimError(f"{name} holds examples, not predictions. {_REMEDY}")
    table = tables[0]
    if table.problems:
        raise RelSimError(str(table.problems[0]))
    return table_predictions(name, [[cell.strip() for cell in row] for row in table.rows], table.places, labels)


def read_labels(path: Path, key: Mapping[str, str]) -> dict[str, str]:
    """By id. As for SemEval-2010's scorer, no id may be repeated."""
    answer_of: dict[str, Answer] = {}
    for answer in read_predictions(path.name, path.read_bytes(), set(key.values())):
        id = f"{answer.task}:{answer.id}" if answer.task and answer.id not in key else answer.id
        if (first := answer_of.setdefault(id, answer)) is not answer:
            raise RelSimError(f"{path.name}, {answer.place}: the id {id!r} is already on {first.place}.")
    return {id: answer.label for id, answer in answer_of.items() if answer.label}


def _json_predictions(name: str, text: str, labels: Collection[str]) -> list[Answer]:
    """An object for each example, or one object of labels by id."""
    reading = Reading(name, "JSON")
    records = json_records(reading, text)
    if reading.problems or not records:
        raise RelSimError(str(reading.problems[0]) if reading.problems else f"{name} is empty. {_REMEDY}")
    header = list(records[0][1])
    if len(records) == 1 and _column(header, _ID_NAMES) is None:
        return [Answer(f"key {id}", id, cell_text(label)) for id, label in records[0][1].items()]
    rows = [[cell_text(record.get(key)) for key in header] for _, record in records]
    return table_predictions(name, [header, *rows], ["the keys", *(place for place, _ in records)], labels)


def table_predictions(
    name: str, rows: Sequence[Sequence[str]], places: Sequence[str], labels: Collection[str]
) -> list[Answer]:
    start = next((i for i, row in enumerate(rows[:_TITLE_ROWS]) if _column(row, _ID_NAMES) is not None), None)
    if start is not None:
        header, rows, places = rows[start], rows[start + 1 :], places[start + 1 :]
    elif rows and len(rows[0]) == 3 and rows[0][1] in labels:
        header = ("id", "prediction", "confidence")
    else:
        raise RelSimError(f"{name} has no column of ids. {_REMEDY}")
    columns = _Columns.of(header, labels)
    if columns.label is None and columns.distribution is None and len(columns.probabilities) < 2:
        raise RelSimError(f"{name} has no column named prediction or label, only: {', '.join(header)}.")
    return [columns.answer(name, place, row) for place, row in zip(places, rows, strict=True)]


class _Columns(NamedTuple):
    id: int | None
    label: int | None
    confidence: int | None
    distribution: int | None
    task: int | None
    probabilities: dict[str, int]

    @classmethod
    def of(cls, header: Sequence[str], labels: Collection[str]) -> "_Columns":
        label_of = {_spaceless(label): label for label in labels}
        probabilities: dict[str, int] = {}
        for column, title in enumerate(header):
            named = _PROBABILITY_OF.fullmatch(title)
            for candidate in (title, named["inside"] or named["after"] if named else ""):
                if _spaceless(candidate) in label_of:
                    probabilities.setdefault(label_of[_spaceless(candidate)], column)
        kinds = (_ID_NAMES, _LABEL_NAMES, _CONFIDENCE_NAMES, _DISTRIBUTION_NAMES, ("task",))
        id, label, confidence, distribution, task = (_column(header, names) for names in kinds)
        return cls(id, label, confidence, distribution, task, probabilities)

    def answer(self, name: str, place: str, row: Sequence[str]) -> Answer:
        def cell(column: int | None) -> str:
            return row[column] if column is not None and column < len(row) else ""

        where = f"{name}, {place}"
        given = {label: cell(column) for label, column in self.probabilities.items() if cell(column)}
        if cell(self.distribution):
            given = _distribution(cell(self.distribution), where)
        probabilities = {label: _number(value, where) for label, value in given.items()}
        label = cell(self.label)
        if self.label is None and probabilities:
            label = max(probabilities, key=probabilities.__getitem__)
        confidence = _number(cell(self.confidence), where) if cell(self.confidence) else None
        return Answer(place, cell(self.id), label, confidence, probabilities or None, cell(self.task))


def _column(header: Sequence[str], names: Sequence[str]) -> int | None:
    titles = [_bare(title) for title in header]
    return next((titles.index(name) for name in names if name in titles), None)


def _distribution(text: str, where: str) -> dict[str, str]:
    with suppress(ValueError, AttributeError):
        return {label: str(value) for label, value in json.loads(text).items()}
    raise RelSimError(f'{where}: expected probabilities by label, such as {{"A": 0.9, "B": 0.1}}, not {text[:60]!r}.')


def _number(text: str, where: str) -> float:
    """A spreadsheet may write 0.5 as `0,5` or `50%`."""
    try:
        value = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise RelSimError(f"{where}: expected a probability, not {text[:60]!r}.")
    return value / 100 if text.endswith("%") else value


def _bare(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def _spaceless(label: str) -> str:
    return label.casefold().replace(" ", "")
