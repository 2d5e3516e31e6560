"""The errors of a run, with their causes and the user's tags and notes."""

from collections.abc import Sequence

import pandas as pd

from relsim_core.annotation.remarks import Remark, remarks
from relsim_core.data.markup import tagged
from relsim_core.evaluation.causes import Error
from relsim_core.evaluation.runs import Outcome, Run

_COLUMNS = ("id", "sentence", "label", "predicted", "confidence", "causes", "misled by", "its id", "tags", "note")


def error_report(run: Run, outcome: Outcome, errors: Sequence[Error]) -> pd.DataFrame:
    noted, confidence = remarks(run.task), outcome.predictions.confidence
    rows = []
    for error in errors:
        example = outcome.examples[error.row]
        near = None if error.misled_by is None else run.task.train[error.misled_by]
        remark = noted.get(example.key, Remark())
        rows.append(
            (
                *(example.id, tagged(example), example.label),
                *(outcome.predicted[error.row], round(100 * confidence[error.row], 1), "; ".join(error.causes)),
                *((tagged(near), near.id) if near else ("", "")),
                *(", ".join(remark.tags), remark.note),
            )
        )
    return pd.DataFrame(rows, columns=_COLUMNS)
