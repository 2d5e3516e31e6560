"""The errors of a run, with their causes and the user's tags, notes and new labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from relsim_core.annotation.tags import Remark, remarks
from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.markup import tagged
from relsim_core.evaluation.causes import Error
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.tables import Table
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.store import Workspace

_COLUMNS = (
    *("id", "sentence", "label", "predicted", "confidence", "is an error", "causes", "misled by", "its id"),
    *("original label", "relabelled as", "tags", "note"),
)


@dataclass(frozen=True)
class Review:
    """What the user has said about examples, by `Example.uid`."""

    remarks: dict[str, Remark]
    relabelled: dict[str, tuple[str, str]]
    """The source's label and the user's."""

    @classmethod
    def of(cls, workspace: Workspace, original: Dataset) -> "Review":
        final = judgements(workspace, original).final
        labelled = (example for example in original.examples if example.label is not None) if final else ()
        relabelled = {x.uid: (str(x.label), final[x.uid]) for x in labelled if final.get(x.uid, x.label) != x.label}
        return cls(remarks(workspace, original), relabelled)

    def rows(self, outcome: Outcome) -> list[int]:
        """Those with a tag, a note or a new label, whether or not they are still errors."""
        reviewed = self.remarks.keys() | self.relabelled.keys()
        return [row for row, example in enumerate(outcome.examples) if example.uid in reviewed] if reviewed else []


def error_report(train: Sequence[Example], outcome: Outcome, errors: Sequence[Error], review: Review) -> Table:
    """The errors, then the reviewed examples that are errors no longer. `train` holds the neighbours that misled."""
    error_of, confidence = {error.row: error for error in errors}, outcome.predictions.confidence
    rows = []
    for row in dict.fromkeys([*error_of, *review.rows(outcome)]):
        example, error = outcome.examples[row], error_of.get(row)
        near = train[error.misled_by] if error and error.misled_by is not None else None
        remark = review.remarks.get(example.uid, Remark())
        rows.append(
            (
                *(example.id, tagged(example), example.label, outcome.predicted[row], 100 * float(confidence[row])),
                *(("yes", "; ".join(error.causes)) if error else ("no", "")),
                *((tagged(near), near.id) if near else ("", "")),
                *review.relabelled.get(example.uid, ("", "")),
                *(", ".join(remark.tags), remark.note),
            )
        )
    return Table("errors", "Errors", pd.DataFrame(rows, columns=_COLUMNS))
