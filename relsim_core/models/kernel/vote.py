"""What both forms of `kernel` do once they have a kernel: learn the labels, calibrate, and explain."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.models.base import Explanation, State, System
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.ridge import Ridge
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.models.memo import Memo
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent


class KernelVote(System):
    """A label's score is its baseline plus a weighted vote of the training examples, from one or two regressions."""

    name = "kernel"

    def explain(self, target: Example | int) -> Explanation:
        """The score is the log-odds of the label against its rival.

        A training example contributes its weight in the vote, which is high where it is like the target and
        few others are, times what its own label says for the label and against the rival.
        """
        goals, ballots = self._goals(), np.zeros((len(self.train_), len(self.labels_)))
        for weights, code in zip(self._vote_weights(target), self._label_codes(), strict=False):
            ballots[self._order] += weights[:, None] * (goals @ code @ code.T)
        probabilities = self._calibration.probabilities(self._baseline + ballots.sum(axis=0, keepdims=True))[0]
        label, rival = np.argsort(-probabilities, kind="stable")[:2]
        slopes, head_starts = self._calibration.slopes, self._calibration.log_odds(self._baseline)
        contributions = ballots[:, label] * slopes[label] - ballots[:, rival] * slopes[rival]
        bias = float(head_starts[label] - head_starts[rival])
        score, confidence = bias + float(contributions.sum()), float(probabilities[label])
        return Explanation(self.labels_[label], self.labels_[rival], confidence, score, bias, contributions)

    @abstractmethod
    def _prepare_ridges(self, progress: Progress) -> list[Ridge]:
        """One for each of `_label_codes`. They are too large for a model file, which needs them only to explain."""

    @abstractmethod
    def _kernels(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """For each regression, shape (examples, landmarks)."""

    def _label_codes(self) -> list[np.ndarray]:
        return self._training.label_codes(flip=0)

    def _gets_votes(self, example: Example) -> bool:
        return True

    @property
    def _negative(self) -> int | None:
        return self.labels_.index(self.metric_.negative) if self.metric_.negative in self.labels_ else None

    def _arrange(self, order: Sequence[int], baseline: np.ndarray) -> None:
        """`order` lists the positions in `train_` of the examples that vote."""
        self._order, self._baseline, self._memo = np.array(order), baseline, Memo(3)
        examples = [self.train_[row] for row in order]
        targets, groups = self.targets_[self._order], self.example_groups_[self._order]
        self._training = TrainingSet(examples, targets, groups, self.labels_, self._negative)

    def _ridges(self, progress: Progress = silent) -> list[Ridge]:
        return self._memo.get("ridges", lambda: self._prepare_ridges(progress))

    def _goals(self) -> np.ndarray:
        """Shape (examples that vote, labels): how far each one's label departs from the baseline."""
        return (np.eye(len(self.labels_)) - self._baseline).astype(np.float32)[self._training.targets]

    def _learn_labels(self, progress: Progress) -> None:
        self._coefficients, held_out = solve_labels(self._ridges(progress), self._label_codes(), self._goals())
        self._held_out_scores = np.tile(self._baseline, (len(self.train_), 1))
        self._held_out_scores[self._order] += held_out
        self._calibration = Calibration.fit(self._baseline + held_out, self._training.targets, self._negative)
        if self._negative is not None and self.metric_.name != "accuracy":
            self._calibration = self._calibration.leaning_against(self._negative)

    def _votes(self, kernels: Sequence[np.ndarray]) -> np.ndarray:
        return np.sum([rows @ each for rows, each in zip(kernels, self._coefficients, strict=True)], axis=0)

    def _vote_weights(self, target: Example | int) -> list[np.ndarray]:
        """For each regression, or for none if the target gets no votes."""
        if not self._gets_votes(target if isinstance(target, Example) else self.train_[target]):
            return []
        if isinstance(target, Example):
            return [ridge.weights(rows[0]) for ridge, rows in zip(self._ridges(), self._kernels([target]), strict=True)]
        position = self._order.tolist().index(target % len(self.train_))
        return [ridge.held_out_weights(position) for ridge in self._ridges()]

    def _held_out(self, progress: Progress) -> Predictions:
        """Exact. An example leaves together with its flipped copy and the rest of its group."""
        return self._predictions(self._held_out_scores)

    def _predictions(self, scores: np.ndarray) -> Predictions:
        probabilities = self._calibration.probabilities(scores)
        return Predictions(self.labels_, probabilities.argmax(axis=1), probabilities)

    def _vote_state(self) -> State:
        return {"held_out": self._held_out_scores, "calibration": vars(self._calibration)}

    def _restore_vote(self, state: State, coefficients: list[np.ndarray]) -> None:
        self._coefficients, self._held_out_scores = coefficients, state["held_out"]
        self._calibration = Calibration(**state["calibration"])


def solve_labels(
    ridges: Sequence[Ridge], codes: Sequence[np.ndarray], goals: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each regression's coefficients, and the sum of their held-out scores. All have a column for each label."""
    coefficients, held_out = [], np.zeros_like(goals)
    for ridge, code in zip(ridges, codes, strict=True):
        solution = ridge.solve(goals @ code)
        coefficients.append(solution.coefficients @ code.T)
        held_out += solution.held_out @ code.T
    return coefficients, held_out
