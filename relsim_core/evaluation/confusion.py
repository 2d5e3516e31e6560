"""A confusion matrix that stays readable however many labels there are."""

from collections import Counter
from dataclasses import dataclass

from relsim_core.data.metric import relation_of
from relsim_core.evaluation.scorers import Scored

WRONG_DIRECTION, REST, NO_ANSWER = "(wrong direction)", "(all other labels)", "(no answer)"
WRONG_IN_REST = "(a wrong one of those)"
MAX_LABELS = 20


@dataclass(frozen=True, eq=False)
class Confusion:
    rows: list[str]
    columns: list[str]
    cells: list[tuple[int, int]]
    """The row and column of each example."""
    counts: Counter[tuple[int, int]]


def confusion(scored: Scored, merge_directions: bool) -> Confusion:
    """Past `MAX_LABELS`, only the labels in the most errors keep a row and column of their own."""
    shown = {label: relation_of(label) if merge_directions else label for label in scored.counts.labels}
    pairs = list(zip(scored.gold, scored.judged, strict=True))
    errors = Counter(shown[label] for pair in pairs if pair[0] != pair[1] for label in pair if label is not None)
    names = sorted(sorted(set(shown.values()), key=lambda name: (-errors[name], name))[:MAX_LABELS])
    rows = [*names, REST] if len(set(shown.values())) > len(names) else names
    row_of = {label: name if name in names else REST for label, name in shown.items()}

    def column_of(truth: str, answer: str | None) -> str:
        if answer is None:
            return NO_ANSWER
        if truth != answer and row_of[truth] == row_of[answer]:  # the diagonal is for right answers only
            return WRONG_DIRECTION if shown[truth] == shown[answer] else WRONG_IN_REST
        return row_of[answer]

    named = [(row_of[truth], column_of(truth, answer)) for truth, answer in pairs]
    used = {column for _, column in named}
    columns = rows + [name for name in (WRONG_IN_REST, WRONG_DIRECTION, NO_ANSWER) if name in used]
    place = {name: i for i, name in enumerate(columns)}
    cells = [(place[row], place[column]) for row, column in named]
    return Confusion(rows, columns, cells, Counter(cells))
