"""`kernel` for documents with many mentions: all the pairs of a sentence from one reading of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL, model_id
from relsim_core.encoder.one_pass import Reader, Reading, read_missing, read_sentences
from relsim_core.encoder.word_space import WordSpace
from relsim_core.models.base import State
from relsim_core.models.kernel import stored
from relsim_core.models.kernel.fit import BLOCK, factorise, landmark_count
from relsim_core.models.kernel.pair_space import PairSpace, pair_weights, similarities, within_limit
from relsim_core.models.kernel.ridge import Ridge
from relsim_core.models.kernel.vote import KernelVote
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

RIDGE = 0.07
_PAIRS_A_SENTENCE = 3


def suits(examples: Sequence[Example]) -> bool:
    """Whether so many pairs share a sentence that a pass for each would be a waste."""
    sentences = {example.text for example in examples}
    return len(examples) >= _PAIRS_A_SENTENCE * len(sentences) and all(example.has_sentence for example in examples)


@dataclass(eq=False, repr=False)
class OnePassKernel(KernelVote):
    """Where a label means "no relation", it is the baseline, and the vote is for a departure from it.

    A pair whose types training never relates takes no part in the fit and gets no vote, so it keeps that label.
    """

    model: str = DEFAULT_MODEL
    metric: Metric | None = None
    channel_weights: Mapping[str, float] | None = None
    without: Sequence[str] = ()

    def chosen_settings(self) -> dict[str, Any]:
        return {"weights": dict(self._space.weights)}

    def classify_read(self, examples: Sequence[Example], read: Reader, progress: Progress = silent) -> Predictions:
        scores = np.tile(self._baseline, (len(examples), 1))
        voted_on = [row for row, example in enumerate(examples) if self._gets_votes(example)]
        for start in range(0, len(voted_on), BLOCK):
            if len(voted_on) > BLOCK:
                progress("Classifying", start, len(voted_on))
            rows = voted_on[start : start + BLOCK]
            scores[rows] += self._votes(self._kernels([examples[row] for row in rows], read))
        return self._predictions(scores)

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        self._read_missing(examples, progress)
        points = np.empty((len(examples), self._points.shape[1]), np.float32)
        for start in range(0, len(examples), BLOCK):
            points[start : start + BLOCK] = self._space.points(examples[start : start + BLOCK], self._read)
        return points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-6)

    def _fit(self, progress: Progress) -> None:
        weights = pair_weights(self.channel_weights, self.without)
        self._start()
        examples = self._training.examples
        landmarks = [examples[position] for position in self._landmark_positions().tolist()]
        sentences = self._read_missing(examples, progress)
        types = sorted({name for example in examples for name in example.types if name})
        space = PairSpace(WordSpace.fit(self._read(sentences)), types, weights)
        self._space, points = space.fitted(landmarks, self._read)
        # As a saved model has them, so that it predicts exactly what this fit does.
        self._points = points.astype(np.float16).astype(np.float32)
        self._learn_labels(progress)

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        self._read_missing(list(filter(self._gets_votes, examples)), progress)
        return self.classify_read(examples, self._read, progress)

    def _train_embedding(self, progress: Progress) -> np.ndarray:
        return self._memo.get("embedding", lambda: self.embed(self.train_, progress))

    def _state(self) -> State:
        return self._vote_state() | {
            "space": self._space.state(),
            "points": self._points.astype(np.float16),
            "coefficients": self._coefficients[0],
        }

    def _restore(self, state: State) -> None:
        self._start()
        self._space, self._points = PairSpace.restored(state["space"]), state["points"].astype(np.float32)
        self._restore_vote(state, [state["coefficients"]])

    def _start(self) -> None:
        """Choose the examples that vote. Sentences stand in the order of their hashes: a random one."""
        self._related_types = {example.types for example in self.train_ if example.label != self.metric_.negative}
        types = {name for example in self.train_ for name in example.types if name}
        self._known_types = set() if self._negative is None else types
        hashes = {text: digest(text) for text in {example.text for example in self.train_}}
        keys = {
            row: (hashes[x.text], x.modifier_span, x.head_span, x.types, x.label)
            for row, x in enumerate(self.train_)
            if self._gets_votes(x)
        }
        baseline = (np.arange(len(self.labels_)) == self._negative).astype(np.float64)
        self._arrange(sorted(keys, key=keys.__getitem__), baseline)

    def _gets_votes(self, example: Example) -> bool:
        """False for known types that no relation in training joins."""
        return example.types in self._related_types or not self._known_types.issuperset(example.types)

    def _landmark_positions(self) -> np.ndarray:
        """Related pairs are few, so up to half of the places go to them first."""
        count = landmark_count(len(self._training))
        favoured = np.zeros(len(self._training), bool)
        favoured[np.flatnonzero(self._training.targets != self._negative)[: count // 2]] = True
        return np.sort(np.argsort(~favoured, kind="stable")[:count])

    def _prepare_ridges(self, progress: Progress) -> list[Ridge]:
        def build() -> list[Ridge]:
            progress("Fitting the kernel", 0, 1)
            return factorise(self._training, [similarities(self._points, self._points)], self._kernels, RIDGE, progress)

        name = stored.name(RIDGE, model_id(self.model), self._training.digest, self._points)
        return stored.ridges(name, len(self._training), build)

    def _kernels(self, examples: Sequence[Example], read: Reader | None = None) -> list[np.ndarray]:
        return [similarities(self._space.points(examples, read or self._read), self._points)]

    def _read(self, sentences: Sequence[str]) -> Iterator[Reading]:
        return read_sentences(sentences, self.model)

    def _read_missing(self, examples: Sequence[Example], progress: Progress) -> list[str]:
        """Returns the examples' distinct sentences."""
        sentences = list(dict.fromkeys(within_limit(example).text for example in examples))
        read_missing(sentences, self.model, progress)
        return sentences
