"""A confusion matrix that stays readable however many labels there are."""

from collections import Counter
from dataclasses import dataclass

from relsim_core.data.metric import relation_of
from relsim_core.evaluation.scorers import Scored

WRONG_DIRECTION, REST = "(wrong direction)", "(all other labels)"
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
    pairs = [(truth, str(answer)) for truth, answer in zip(scored.gold, scored.predicted, strict=True)]
    errors = Counter(shown[label] for pair in pairs if pair[0] != pair[1] for label in pair)
    names = sorted(sorted(set(shown.values()), key=lambda name: (-errors[name], name))[:MAX_LABELS])
    place = {label: names.index(name) if name in names else len(names) for label, name in shown.items()}
    rows = names + [REST] * (len(set(shown.values())) > len(names))

    def cell(truth: str, answer: str) -> tuple[int, int]:
        flipped = truth != answer and shown[truth] == shown[answer]
        return place[truth], len(rows) if flipped else place[answer]

    cells = [cell(*pair) for pair in pairs]
    return Confusion(
        rows, rows + [WRONG_DIRECTION] * any(column == len(rows) for _, column in cells), cells, Counter(cells)
    )
