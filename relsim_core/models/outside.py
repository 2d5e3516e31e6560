"""A user's own scikit-learn classifier as a system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.models.base import System
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress


@dataclass(eq=False, repr=False)
class OutsideClassifier(System):
    """`classifier` takes a list of examples as `X`. They come without their labels, so it cannot read the answer."""

    classifier: Any
    metric: Metric | None = None

    @property
    def name(self) -> str:  # type: ignore[override]
        last = self.classifier[-1] if isinstance(self.classifier, Pipeline) else self.classifier
        return type(last).__name__

    @property
    def config(self) -> None:  # type: ignore[override]
        """No options of a command stand for it."""
        return None

    def _fit(self, progress: Progress) -> None:
        self.classifier_ = clone(self.classifier, safe=False)
        self.classifier_.fit(_unlabelled(self.train_), np.array(self.labels_)[self.targets_])

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        examples = _unlabelled(examples)
        answers = Predictions.of_labels([str(label) for label in self.classifier_.predict(examples)])
        if strange := sorted(set(answers.classes) - set(self.labels_)):
            raise RelSimError(f"{self.name} predicted {strange[0]!r}, which is none of: {', '.join(self.labels_)}.")
        probabilities = None
        if hasattr(self.classifier_, "predict_proba"):
            column_of = {str(label): column for column, label in enumerate(self.classifier_.classes_)}
            probabilities = self.classifier_.predict_proba(examples)[:, [column_of[x] for x in self.labels_]]
        return Predictions(self.labels_, answers.over(self.labels_).chosen, probabilities)


def _unlabelled(examples: Sequence[Example]) -> list[Example]:
    return [replace(example, label=None) for example in examples]
