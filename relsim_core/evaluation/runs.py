"""A fitted system on a task, and its predictions for each part."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from relsim_core.data.dataset import Example, Task
from relsim_core.data.metric import Metric, default_metric
from relsim_core.errors import RelSimError
from relsim_core.evaluation.protocol import PreparedTask, prepared, scored_part
from relsim_core.evaluation.scorers import Scored, mirror_rows
from relsim_core.models.base import HELD_OUT, Ability, Queries, System
from relsim_core.models.folds import example_groups
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

_TRAINING_PARTS = ("train", "folds")


@dataclass(frozen=True, eq=False)
class Outcome(Scored):
    examples: Sequence[Example]
    predictions: Predictions
    part: str
    """`test` or `dev`; or for the training examples `folds`, or `train` where the system held them out itself."""
    method: str
    """`test`, `dev`, or how the training examples were held out."""

    @classmethod
    def of(
        cls,
        examples: Sequence[Example],
        predictions: Predictions,
        metric: Metric,
        part: str,
        method: str = "",
        symmetric: Collection[str] = frozenset(),
        groups: np.ndarray | None = None,
    ) -> Self:
        """`predictions` are in the order of `examples`."""
        return cls(
            [str(example.label) for example in examples],
            predictions.labels,
            metric,
            examples,
            predictions,
            part,
            method or part,
            groups=example_groups(examples) if groups is None else groups,
            cross_validated=part in _TRAINING_PARTS,
            symmetric=symmetric,
            mirrors=mirror_rows(examples) if symmetric else {},
        )

    @property
    def queries(self) -> Queries:
        """What to pass to the system's methods for all rows."""
        return HELD_OUT if self.part in _TRAINING_PARTS else self.examples

    def place(self, row: int) -> str:
        """A key of `Task.places`."""
        return f"{'train' if self.part in _TRAINING_PARTS else self.part}-{row}"

    def places(self, correct: bool) -> list[str]:
        """Of the right or the wrong answers."""
        return [self.place(row) for row in np.flatnonzero(self.correct == correct).tolist()]


@dataclass(frozen=True, eq=False)
class Run:
    """`system` is fitted on `task.train`."""

    task: Task
    system: System
    _outcomes: dict[str, Outcome] = field(default_factory=dict, repr=False)

    @classmethod
    def fit(cls, task: Task, system: System, progress: Progress = silent) -> Self:
        """Fit a copy of `system` under the protocol."""
        task = prepared(task)
        return cls(task, fitted_to(task, system, progress))

    @property
    def main_part(self) -> str:
        return scored_part(self.task)[0]

    @property
    def explained_parts(self) -> list[str]:
        """The parts whose predictions `system.explain` accounts for. Those of the folds come from other fits."""
        parts = {"test": self.task.test, "dev": self.task.dev, "train": self.task.train}
        return [part for part, examples in parts.items() if examples]

    @cached_property
    def protocol(self) -> PreparedTask:
        """The task with its split, and with the count of examples left out."""
        return self.task if isinstance(self.task, PreparedTask) else PreparedTask.of(self.task)

    @property
    def given_options(self) -> list[str]:
        """Those that the system would have tuned in each fold, had they not been set."""
        return [name for name in self.system.tuned_options if getattr(self.system, name) is not None]

    def outcome(self, part: str | None = None, progress: Progress = silent) -> Outcome:
        """By default the headline's. `train` gives a tuning figure: the settings were chosen on those labels."""
        part = part or self.main_part
        if part not in self._outcomes:
            self._outcomes[part] = self._predict(part, progress)
        return self._outcomes[part]

    def honest_estimate(self, progress: Progress = silent) -> Outcome:
        """What tuning is worth on new data: the folds, with even the options that were set tuned inside each."""
        if not self.given_options:
            return self.outcome("folds", progress)
        if "retuned" not in self._outcomes:
            untuned = copy.copy(self.system).set_params(**dict.fromkeys(self.given_options))
            outcome = Run(self.task, untuned).outcome("folds", progress)
            self._outcomes["retuned"] = replace(outcome, method=f"{outcome.method}, weights tuned in each fold")
        return self._outcomes["retuned"]

    def unseen_nouns(self, progress: Progress = silent) -> Outcome | None:
        """For bare pairs, the score on nouns that training never saw: in lexical folds, or on such test examples.

        None for sentences, where the headline is that score already, and where there are no such examples.
        """
        part, examples = scored_part(self.task)
        if any(example.has_sentence for example in examples):
            return None
        if part != "folds":
            return self._on_unseen_nouns(self.outcome(part, progress))
        if self.protocol.split == "lexical":
            return None
        if "lexical" not in self._outcomes:
            lexical = replace(self.protocol, split="lexical")
            if not lexical.has_folds:
                return None
            self._outcomes["lexical"] = Run(lexical, self.system).outcome("folds", progress)
        return self._outcomes["lexical"]

    def majority(self) -> Outcome:
        """Always answering the commonest training label; of several, the first in the alphabet."""
        part, examples = scored_part(self.task)
        commonest = self.system.labels_[np.bincount(self.system.targets_).argmax()]
        ids = [example.uid for example in examples]
        return self._scored(part, Predictions.of_labels([commonest] * len(ids), ids, "majority label"))

    def without_each_channel(self, progress: Progress = silent) -> dict[str, Outcome]:
        """The headline with one channel left out, and whatever is tuned tuned again."""
        return {
            channel: Run.fit(self.protocol, replace(self.system, **changes), progress).outcome(progress=progress)
            for channel, changes in self.system.channel_removals().items()
        }

    def _examples(self, part: str) -> Sequence[Example]:
        examples = {"test": self.task.test, "dev": self.task.dev, **dict.fromkeys(_TRAINING_PARTS, self.task.train)}
        if not examples.get(part):
            raise RelSimError(f"{self.task.name} has no {part} part.")
        return examples[part]

    def _predict(self, part: str, progress: Progress) -> Outcome:
        if part == "folds":
            return self._scored(part, self.system.cross_validate(self.protocol.folds, progress))
        if part != "train":
            return self._scored(part, self.system.classify(self._examples(part), progress))
        if self.system.can(Ability.HOLD_OUT):
            return self._scored(part, self.system.held_out(progress), self.system.held_out_method)
        return replace(self.outcome("folds", progress), part="train")

    def _scored(self, part: str, predictions: Predictions, method: str = "") -> Outcome:
        if part == "folds":
            method = method or self.protocol.folds_method
        groups = self.system.example_groups_ if part in _TRAINING_PARTS else None
        examples, metric = self._examples(part), self.system.metric_
        return Outcome.of(examples, predictions, metric, part, method, self.task.symmetric, groups)

    def _on_unseen_nouns(self, outcome: Outcome) -> Outcome | None:
        seen = {noun for example in self.task.train for noun in example.pair}
        rows = [row for row, example in enumerate(outcome.examples) if seen.isdisjoint(example.pair)]
        if len(rows) in (0, len(outcome.examples)):
            return None
        examples = [outcome.examples[row] for row in rows]
        predictions = Predictions.of_labels([outcome.predicted[row] for row in rows], [x.uid for x in examples])
        method = f"{outcome.method}, on unseen nouns"
        return Outcome.of(examples, predictions, outcome.metric, outcome.part, method, self.task.symmetric)


def fitted_to(task: Task, system: System, progress: Progress = silent) -> System:
    """A copy of `system`, fitted on `task.train`, and by default for the task's metric."""
    fresh = replace(system)
    if fresh.metric is None and task.metric != default_metric(task.labels):
        fresh.set_params(metric=task.metric)
    # With no test part, the dev part gives the score and must have no say.
    return fresh.fit(task.train, progress=progress, dev=task.dev if task.test else ())
