"""Accuracy by kind of example, the worst first."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from relsim_core.data.dataset import Example
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.significance import wilson
from relsim_core.evaluation.tables import Table
from relsim_core.models.base import System

_DISTANCES = ((0, "adjacent"), (2, "1-2 words apart"), (5, "3-5 words apart"), (10, "6-10 words apart"))
_SEEN = ("neither noun seen in training", "one noun seen in training", "both nouns seen in training")


def slice_names(system: System, outcome: Outcome) -> dict[str, Sequence[str]]:
    """For each way to slice, the slice of each row."""
    nouns = Counter(noun for example in system.train_ for noun in set(example.pair))
    own = outcome.part == "train"
    evidence = system.evidence(outcome.queries)
    low, high = np.quantile(evidence, [1 / 3, 2 / 3])
    amounts = np.select([evidence == 0, evidence < low, evidence > high], ["none", "little", "much"], "average")
    return {
        "label": outcome.gold,
        "distance": [_distance(example) for example in outcome.examples],
        "nouns": [_SEEN[sum(nouns[noun] > own for noun in example.pair)] for example in outcome.examples],
        "evidence": [f"evidence: {amount}" for amount in amounts.tolist()],
    }


def slices_table(outcome: Outcome, names: dict[str, Sequence[str]], search: str = "") -> Table:
    if search:
        found = [search.casefold() in example.text.casefold() for example in outcome.examples]
        names = {**names, "text": [f"{'has' if hit else 'lacks'} “{search}”" for hit in found]}
    rows = []
    for by, slices in names.items():
        right = Counter(name for name, correct in zip(slices, outcome.correct.tolist(), strict=True) if correct)
        for name, size in Counter(slices).items():
            rows.append((by, name, size, size - right[name], 100 * right[name] / size, *wilson(right[name], size)))
    frame = pd.DataFrame(rows, columns=["by", "slice", "examples", "errors", "accuracy", "low", "high"])
    frame = frame.sort_values(["accuracy", "errors", "slice"], ascending=[True, False, True], ignore_index=True)
    return Table("slices", f"Accuracy by slice ({outcome.method})", frame, "Low and high bound a 95% interval.")


def _distance(example: Example) -> str:
    if not example.has_sentence:
        return "no sentence"
    (_, end), (start, _) = sorted([example.modifier_span, example.head_span])
    words = len(example.text[end:start].split())
    return next((name for most, name in _DISTANCES if words <= most), "over 10 words apart")
