"""A fitted system on a task, and its predictions for each part."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from relsim_core.data.dataset import Example, Task
from relsim_core.evaluation.scorers import Scored
from relsim_core.models.base import Predictions, System
from relsim_core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Outcome(Scored):
    examples: Sequence[Example]
    predictions: Predictions
    part: str
    """`train` or `test`."""
    method: str
    """`test`, or how the training examples were held out."""

    @property
    def queries(self) -> Sequence[Example] | None:
        """What to pass to the system's methods for all rows: None asks for the training examples, held out."""
        return None if self.part == "train" else self.examples

    def places(self, correct: bool) -> list[str]:
        """The right or the wrong answers, as keys of `Task.places`."""
        return [f"{self.part}-{row}" for row in np.flatnonzero(self.correct == correct).tolist()]


@dataclass(frozen=True, eq=False)
class Run:
    task: Task
    system: System
    _outcomes: dict[str, Outcome] = field(default_factory=dict, repr=False)

    @property
    def main_part(self) -> str:
        return "test" if self.task.test else "train"

    def outcome(self, part: str | None = None, progress: Progress = silent) -> Outcome:
        """For `train`, held-out predictions. By default the test part, if there is one."""
        part = part or self.main_part
        if part not in self._outcomes:
            if part == "train":
                examples, predictions = self.task.train, self.system.held_out(progress)
            else:
                examples, predictions = self.task.test, self.system.classify(self.task.test, progress)
            gold = [str(example.label) for example in examples]
            method = self.system.held_out_method if part == "train" else "test"
            self._outcomes[part] = Outcome(
                gold, predictions.labels, self.system.metric_, examples, predictions, part, method
            )
        return self._outcomes[part]
