"""The score by kind of example, the worst first."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from relsim_core.data.dataset import Example
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.significance import accuracy_interval
from relsim_core.evaluation.tables import Table
from relsim_core.models.base import HELD_OUT, System

_DISTANCES = ((0, "adjacent"), (2, "1-2 words apart"), (5, "3-5 words apart"), (10, "6-10 words apart"))
_SEEN = ("neither noun seen in training", "one noun seen in training", "both nouns seen in training")
_CONFIDENCES = ("under 50%", "50 to 70%", "70 to 90%", "90% or more")
_MAX_VALUES = 30
_BLANK, _REST = "(blank)", "(all other values)"


def slice_names(train: Sequence[Example], outcome: Outcome, system: System | None = None) -> dict[str, Sequence[str]]:
    """For each way to slice that parts these examples, the slice of each row. Only `evidence` needs the system."""
    examples = outcome.examples
    nouns = Counter(noun for example in train for noun in set(example.pair))
    # A training example has always seen its own nouns once.
    own_uses = 1 if outcome.queries is HELD_OUT else 0
    names = {
        # F1 within one label would say nothing: it has no false alarms, or nothing else.
        "label": [] if _mostly_negative(outcome) else outcome.gold,
        "confidence": _confidences(outcome),
        "mention types": [" → ".join(kind or "untyped" for kind in example.types) for example in examples],
        "distance": [_distance(example) for example in examples],
        "nouns": [_SEEN[sum(nouns[noun] > own_uses for noun in example.pair)] for example in examples],
        "evidence": _amounts(system.evidence(outcome.queries)) if system else [],
        **_column_slices(examples),
    }
    return {by: slices for by, slices in names.items() if len(set(slices)) > 1}


def slices_table(outcome: Outcome, names: dict[str, Sequence[str]], search: str = "") -> Table:
    """By accuracy or, where most examples are negatives and would drown the rest, by micro-F1."""
    if search:
        found = [search.casefold() in example.text.casefold() for example in outcome.examples]
        names = {**names, "text": [f"{'has' if hit else 'lacks'} “{search}”" for hit in found]}
    measure, scores = ("micro-F1", _micro_f1) if _mostly_negative(outcome) else ("accuracy", _accuracy)
    table = []
    for by, slices in names.items():
        rows_of = defaultdict(list)
        for row, name in enumerate(slices):
            rows_of[name].append(row)
        for name, rows in rows_of.items():
            errors = int((~outcome.correct[rows]).sum())
            table.append((by, name, len(rows), errors, *scores(outcome, np.array(rows))))
    frame = pd.DataFrame(table, columns=["by", "slice", "examples", "errors", measure, "low", "high"])
    frame = frame.sort_values([measure, "errors", "slice"], ascending=[True, False, True], ignore_index=True)
    title = f"{measure[0].upper()}{measure[1:]} by slice ({outcome.method})"
    return Table("slices", title, frame, "Low and high bound a 95% interval.")


def _mostly_negative(outcome: Outcome) -> bool:
    negatives = outcome.gold.count(outcome.metric.negative)
    return outcome.metric.name != "accuracy" and negatives > len(outcome.gold) / 2


def _accuracy(outcome: Outcome, rows: np.ndarray) -> tuple[float, ...]:
    return 100 * float(outcome.correct[rows].mean()), *accuracy_interval(outcome, rows)


def _micro_f1(outcome: Outcome, rows: np.ndarray) -> tuple[float, ...]:
    """F1 is 2J / (1 + J), where J is the share of hits among hits, misses and false alarms; so is its interval."""
    relations = [row for row in rows.tolist() if outcome.gold[row] != outcome.metric.negative]
    claimed = [row for row in rows.tolist() if outcome.predicted[row] not in (None, outcome.metric.negative)]
    trials = relations + [row for row in claimed if not outcome.correct[row]]
    if not trials:
        return np.nan, np.nan, np.nan
    return tuple(200 * share / (100 + share) for share in _accuracy(outcome, np.array(trials)))


def _column_slices(examples: Sequence[Example]) -> dict[str, list[str]]:
    """The source's own columns: a number by its thirds, and anything else that recurs by its value."""
    notes = [dict(example.notes) for example in examples]
    slices = {}
    for column in dict.fromkeys(name for row in notes for name in row):
        values = [row.get(column, "").strip() or _BLANK for row in notes]
        counts = Counter(values)
        numbers = pd.to_numeric(pd.Series(values), errors="coerce")
        if len(counts) > _MAX_VALUES and np.isfinite(numbers).sum() + counts[_BLANK] == len(values):
            slices[f"column {column}"] = _thirds(numbers)
        elif len(counts) <= (len(values) - counts[_BLANK]) / 2 + 1:
            common = dict(counts.most_common(_MAX_VALUES))
            slices[f"column {column}"] = [value if value in common else _REST for value in values]
    return slices


def _thirds(numbers: pd.Series) -> list[str]:
    thirds = numbers.groupby(pd.qcut(numbers, 3, labels=False, duplicates="drop"))
    ranges = zip(thirds.transform("min"), thirds.transform("max"), strict=True)
    return [_BLANK if pd.isna(low) else f"{low:g} to {high:g}" for low, high in ranges]


def _confidences(outcome: Outcome) -> list[str]:
    bands = pd.cut(outcome.predictions.confidence, [0, 0.5, 0.7, 0.9, np.inf], right=False, labels=_CONFIDENCES)
    return bands.add_categories(_BLANK).fillna(_BLANK).tolist()


def _amounts(evidence: np.ndarray) -> list[str]:
    low, high = np.quantile(evidence, [1 / 3, 2 / 3])
    return np.select([evidence == 0, evidence < low, evidence > high], ["none", "little", "much"], "average").tolist()


def _distance(example: Example) -> str:
    if not example.has_sentence:
        return "no sentence"
    (_, end), (start, _) = sorted([example.modifier_span, example.head_span])
    if start < end:
        return "overlapping"
    words = len(example.text[end:start].split())
    return next((name for most, name in _DISTANCES if words <= most), "over 10 words apart")
