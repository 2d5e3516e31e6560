"""Runs side by side on the same examples: their scores, and the differences between them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from relsim_core.data.dataset import Dataset
from relsim_core.errors import RelSimError
from relsim_core.evaluation.published import published_scores
from relsim_core.evaluation.results import Result, signed
from relsim_core.evaluation.run_log import RecordedRun
from relsim_core.evaluation.significance import Comparison, compare
from relsim_core.evaluation.tables import Table

_DIFFERENCE_COLUMNS = ["system", "against", "Δ", "low", "high", "fixed", "broken", "p", "significant"]


@dataclass(frozen=True, eq=False)
class SideBySide:
    dataset: Dataset
    names: Sequence[str]
    results: Sequence[Result]

    def __post_init__(self) -> None:
        for name, result in zip(self.names, self.results, strict=True):
            if not result.outcomes:
                raise RelSimError(f"{name} answers none of the examples that {self.dataset.name} is scored on.")

    @classmethod
    def of(cls, dataset: Dataset, results: Sequence[Result]) -> "SideBySide":
        """Runs of one name are told apart by their numbers."""
        uses = Counter(result.run.name for result in results)
        return cls(dataset, [r.run.title if uses[r.run.name] > 1 else r.run.name for r in results], results)

    @cached_property
    def differences(self) -> list[tuple[str, str, Comparison]]:
        """For each two, the later against the earlier."""
        pairs = combinations(zip(self.names, self.results, strict=True), 2)
        return [(a, b, compare(first.outcomes, second.outcomes)) for (a, first), (b, second) in pairs]

    @property
    def remarks(self) -> list[str]:
        remarks = [remark for result in self.results for remark in result.remarks]
        splits = dict.fromkeys(result.run.signature.split for result in self.results)
        if len(splits) > 1:
            remarks.append(
                f"These runs follow different protocols ({'; '.join(splits)}), which may be all that differs."
            )
        return remarks

    def published(self) -> Sequence[tuple[str, float]]:
        """Others' scores on this benchmark, if one of ours may stand beside them."""
        for signature in (result.run.signature for result in self.results):
            scores = published_scores(self.dataset.benchmark, signature.split, signature.metric)
            if scores and not signature.warning:
                return scores
        return ()

    def scores_table(self, baselines: Sequence[dict[str, Any]] = (), note: str = "") -> Table:
        """`baselines` are further rows."""
        rows = [
            {"system": name, "source": _source(result.run), "score": result.run.score}
            | {"low": result.run.low, "high": result.run.high}
            for name, result in zip(self.names, self.results, strict=True)
        ]
        rows += [*baselines, *({"system": name, "source": "published", "score": x} for name, x in self.published())]
        title = f"Systems on {self.dataset.name} by {self.results[0].run.signature.metric}"
        note = f"Low and high bound a 95% interval. {note}".strip()
        return signed(Table("systems", title, pd.DataFrame(rows), note, signed_by_row=True), self.results)

    def differences_table(self) -> Table:
        rows = [
            (b, a, one.difference, *one.interval, one.fixed, one.broken, one.p, "yes" if one.significant else "no")
            for a, b, one in self.differences
        ]
        tests = " and ".join(dict.fromkeys(one.test for _, _, one in self.differences))
        note = f"Paired over the same examples, by {tests}. Each p is two-sided, and not adjusted for the others."
        frame = pd.DataFrame(rows, columns=_DIFFERENCE_COLUMNS)
        return signed(Table("differences", "Differences between systems", frame, note), self.results)

    def to_dict(self) -> dict[str, Any]:
        """A difference is `b`'s score less `a`'s."""
        metric = self.results[0].outcomes[0].metric
        return {
            "data": self.dataset.name,
            "metric": metric.name,
            "negative": metric.negative,
            "runs": [
                result.run.to_dict()
                | {"name": name, "method": result.run.signature.split, "remarks": [*result.remarks]}
                for name, result in zip(self.names, self.results, strict=True)
            ],
            "differences": [
                {"a": a, "b": b, "difference": one.difference, "low": one.interval[0], "high": one.interval[1]}
                | {"p": one.p, "test": one.test, "fixed": one.fixed, "broken": one.broken}
                for a, b, one in self.differences
            ],
        }


def _source(run: RecordedRun) -> str:
    source = f"{'your predictions' if run.outside else 'computed here'} ({run.signature.split})"
    return f"{source}, not the benchmark's score" if run.signature.warning else source
