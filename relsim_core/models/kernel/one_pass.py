"""`kernel` for documents with many mentions: all the pairs of a sentence from one reading of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL, model_id
from relsim_core.encoder.one_pass import Reading, read_missing, read_sentences
from relsim_core.encoder.word_space import WordSpace
from relsim_core.models.base import Ability, Explanation, State, System
from relsim_core.models.kernel import stored
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.fit import BLOCK, landmark_count
from relsim_core.models.kernel.pair_space import PairSpace, Reader, pair_weights, similarities, within_limit
from relsim_core.models.kernel.ridge import Solution, solve, solve_low_rank
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.models.memo import Memo
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

VERSION = 1
RIDGE = 0.07
_PAIRS_A_SENTENCE = 3
# A smaller fit is done again sooner than it is missed.
_CACHED_FROM = 2000


def suits(examples: Sequence[Example]) -> bool:
    """Whether so many pairs share a sentence that a pass for each would be a waste."""
    sentences = {example.text for example in examples}
    return len(examples) >= _PAIRS_A_SENTENCE * len(sentences) and all(example.has_sentence for example in examples)


@dataclass(eq=False, repr=False)
class OnePassKernel(System):
    """Scores each label by a weighted vote of the training examples, with weights from ridge regression.

    Where a label means "no relation", the vote is for a departure from it. A pair whose types training never
    relates takes no part in the fit and gets no vote, so it keeps that label.
    """

    name = "kernel"
    abilities = frozenset({Ability.EXPLAIN, Ability.EMBED, Ability.HOLD_OUT, Ability.WEIGH_CHANNELS})

    model: str = DEFAULT_MODEL
    metric: Metric | None = None
    channel_weights: Mapping[str, float] | None = None
    without: Sequence[str] = ()

    def _fit(self, progress: Progress) -> None:
        self.channel_weights_ = pair_weights(self.channel_weights, self.without)
        self._arrange()
        examples = self._training.examples
        landmarks = [examples[position] for position in self._landmark_positions().tolist()]
        sentences = self._read_missing(examples, progress)
        types = sorted({name for example in examples for name in example.types if name})
        space = PairSpace(WordSpace.fit(self._read(sentences)), types, self.channel_weights_)
        self._space, points = space.fitted(landmarks, self._read)
        # As a saved model has them, so that it predicts exactly what this fit does.
        self._points = points.astype(np.float16).astype(np.float32)

        solution = self._solution(progress)
        self._coefficients = solution.coefficients
        self._held_out_scores = np.tile(self._baseline, (len(self.train_), 1))
        self._held_out_scores[self._order] += solution.held_out
        self._calibration = Calibration.fit(self._held_out_scores[self._order], self._training.targets, self._negative)
        if self._negative is not None and self.metric_.name != "accuracy":
            self._calibration = self._calibration.leaning_against(self._negative)

    def chosen_settings(self) -> dict[str, Any]:
        return {"weights": self.channel_weights_}

    def may_relate(self, types: tuple[str, str]) -> bool:
        """False for known types that no relation in training joins."""
        return types in self._related_types or not self._known_types.issuperset(types)

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        self._read_missing([example for example in examples if self.may_relate(example.types)], progress)
        return self.classify_read(examples, self._read, progress)

    def classify_read(self, examples: Sequence[Example], read: Reader, progress: Progress = silent) -> Predictions:
        """`classify`, for a caller that holds the sentences' readings."""
        scores = np.tile(self._baseline, (len(examples), 1))
        voted = [row for row, example in enumerate(examples) if self.may_relate(example.types)]
        for start in range(0, len(voted), BLOCK):
            if len(voted) > BLOCK:
                progress("Classifying", start, len(voted))
            rows = voted[start : start + BLOCK]
            scores[rows] += self._kernel_rows([examples[row] for row in rows], read) @ self._coefficients
        return self._predictions(scores)

    def _held_out(self, progress: Progress) -> Predictions:
        return self._predictions(self._held_out_scores)

    def explain(self, target: Example | int) -> Explanation:
        """As `Kernel.explain`. The bias is what "no relation" has in hand before any example votes."""
        votes = np.zeros(len(self._training))
        if isinstance(target, Example):
            if self.may_relate(target.types):
                votes = self._solution().smoother.weights(self._kernel_rows([target], self._read)[0])
        elif target in self._order:
            position = int(np.flatnonzero(self._order == target)[0])
            votes = self._solution().smoother.held_out_weights(position, self._training.group_of(position))
        goals = self._goals()
        probabilities = self._calibration.probabilities((self._baseline + votes @ goals)[None])[0]
        label, rival = np.argsort(-probabilities, kind="stable")[:2]
        contrast = np.zeros(len(self.labels_))
        contrast[[label, rival]] = 1, -1
        contributions = np.zeros(len(self.train_))
        contributions[self._order] = votes * (goals @ (contrast * self._calibration.slopes))
        bias = float(contrast @ self._calibration.log_odds(self._baseline))
        score = bias + float(contributions.sum())
        return Explanation(
            self.labels_[label], self.labels_[rival], float(probabilities[label]), score, bias, contributions
        )

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        self._read_missing(examples, progress)
        points = np.empty((len(examples), self._points.shape[1]), np.float32)
        for start in range(0, len(examples), BLOCK):
            points[start : start + BLOCK] = self._space.points(examples[start : start + BLOCK], self._read)
        return points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-6)

    def _train_embedding(self, progress: Progress) -> np.ndarray:
        return self._memo.get("embedding", lambda: self.embed(self.train_, progress))

    def _state(self) -> State:
        return {
            "space": self._space.state(),
            "points": self._points.astype(np.float16),
            "coefficients": self._coefficients,
            "held_out": self._held_out_scores,
            "calibration": vars(self._calibration),
        }

    def _restore(self, state: State) -> None:
        self._arrange()
        self._space = PairSpace.restored(state["space"])
        self.channel_weights_ = dict(self._space.weights)
        self._points = state["points"].astype(np.float32)
        self._coefficients, self._held_out_scores = state["coefficients"], state["held_out"]
        self._calibration = Calibration(**state["calibration"])

    def _arrange(self) -> None:
        """Choose the examples that take part. Sentences stand in the order of their hashes: a random one."""
        self._memo = Memo(2)
        negative = self.metric_.negative
        self._negative = self.labels_.index(negative) if negative in self.labels_ else None
        self._baseline = (np.arange(len(self.labels_)) == self._negative).astype(np.float64)
        self._related_types = {example.types for example in self.train_ if example.label != negative}
        types = {name for example in self.train_ for name in example.types if name}
        self._known_types = set() if self._negative is None else types
        hashes = {text: digest(text) for text in {example.text for example in self.train_}}
        rows = {
            row: (hashes[x.text], x.modifier_span, x.head_span, x.types, x.label)
            for row, x in enumerate(self.train_)
            if self.may_relate(x.types)
        }
        self._order = order = np.array(sorted(rows, key=rows.__getitem__))
        examples = [self.train_[row] for row in order.tolist()]
        self._training = TrainingSet(
            examples, self.targets_[order], self.labels_, self._negative, self.example_groups_[order]
        )

    def _landmark_positions(self) -> np.ndarray:
        """Related pairs are few, so up to half of the places go to them first."""
        count = landmark_count(len(self._training))
        favoured = np.zeros(len(self._training), bool)
        favoured[np.flatnonzero(self._training.targets != self._negative)[: count // 2]] = True
        return np.sort(np.argsort(~favoured, kind="stable")[:count])

    def _goals(self) -> np.ndarray:
        return (np.eye(len(self.labels_)) - self._baseline).astype(np.float32)[self._training.targets]

    def _solution(self, progress: Progress = silent) -> Solution:
        """Too large for a model file, and needed again only to explain."""

        def find() -> Solution:
            if len(self._training) < _CACHED_FROM:
                return self._solve(progress)
            name = digest(VERSION, RIDGE, model_id(self.model), self._training.digest, self._points)
            return stored.solutions.get(f"{name}.fit", lambda: [self._solve(progress)])[0]

        return self._memo.get("solution", find)

    def _solve(self, progress: Progress) -> Solution:
        examples, groups = self._training.examples, self._training.groups
        progress("Fitting the kernel", 0, len(examples))
        gram = similarities(self._points, self._points)
        if len(gram) == len(examples):
            return solve(gram, self._goals(), RIDGE, groups)
        rows = np.empty((len(examples), len(gram)), np.float32)
        for start in range(0, len(examples), BLOCK):
            progress("Fitting the kernel", start, len(examples))
            rows[start : start + BLOCK] = self._kernel_rows(examples[start : start + BLOCK], self._read)
        return solve_low_rank(gram, rows, self._goals(), RIDGE, groups)

    def _kernel_rows(self, examples: Sequence[Example], read: Reader) -> np.ndarray:
        return similarities(self._space.points(examples, read), self._points)

    def _read(self, sentences: Sequence[str]) -> Iterator[Reading]:
        return read_sentences(sentences, self.model)

    def _read_missing(self, examples: Sequence[Example], progress: Progress) -> list[str]:
        """Returns the examples' distinct sentences."""
        sentences = list(dict.fromkeys(within_limit(example).text for example in examples))
        read_missing(sentences, self.model, progress)
        return sentences

    def _predictions(self, scores: np.ndarray) -> Predictions:
        probabilities = self._calibration.probabilities(scores)
        return Predictions(self.labels_, probabilities.argmax(axis=1), probabilities)
