"""What every system does, and what one may declare that it does besides."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from enum import Enum
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric, default_metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.encoder.one_pass import Reader
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import Source
from relsim_core.mining.sources import choose_source
from relsim_core.models.config import Config
from relsim_core.models.folds import Fold, example_groups
from relsim_core.models.nearest import Nearest, nearest_rows
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

State = dict[str, Any]
"""JSON values, arrays and sparse arrays, in dicts and lists: what a saved model is made of."""
_LEVEL = 0.02
_SAVED_FIELDS = ("id", "text", "modifier_span", "head_span", "label", "has_sentence", "types", "document", "relation")


class Ability(Enum):
    EXPLAIN = "explain a prediction"
    """`explain`"""
    EMBED = "find similar examples"
    """`embed` and `nearest`"""
    HOLD_OUT = "predict its own training examples, held out"
    """`held_out`, and `explain` for a position"""
    TUNE_LIVE = "try all weights at once"
    """`setting_`, `at`, `tuned`, `grid_scores`, `grid_choices` and `neighbourhood`"""
    WEIGH_CHANNELS = "weigh its channels"
    """The option `channel_weights`"""
    GROUP_FEATURES = "switch groups of features off"
    """The option `groups`"""
    MINE = "use mined evidence"
    RELABEL = "refit at once after a change of label"
    """Its slow work rests on the examples' words alone, and is kept between fits."""
    TRAIN_SLOWLY = "train for minutes"
    """Nothing fits it unasked, and the app does so in the background. It reads `dev_`, and may plot a curve."""


class HeldOut(Enum):
    HELD_OUT = "held out"


HELD_OUT = HeldOut.HELD_OUT
"""In place of examples: the training examples, each kept from seeing itself and the rest of its group."""
Queries = Sequence[Example] | HeldOut


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why `label` beat `rival`: `bias + contributions.sum() == score`.

    There is one contribution for each of `features` or, where that is None, for each training example
    in order. A positive one pushed towards `label`.
    """

    label: str
    rival: str
    confidence: float
    score: float
    bias: float
    contributions: np.ndarray
    features: Sequence[str] | None = None


@dataclass(eq=False, repr=False)
class _Classifier(ClassifierMixin, BaseEstimator):
    """A dataclass whose fields are its scikit-learn parameters."""


class System(_Classifier, ABC):
    """A scikit-learn classifier whose `X` is a sequence of examples. The fields of a subclass are its parameters.

    A subclass has a `metric` field, and gives `_fit` and `_classify`; to be saved, `_state` and `_restore`.
    """

    name: ClassVar[str]
    abilities: ClassVar[frozenset[Ability]] = frozenset()
    tuned_options: ClassVar[tuple[str, ...]] = ()
    """The parameters that it chooses for itself where they are None."""
    metric: Metric | None
    """What the system's own settings are chosen for; None means the default for the labels."""

    @classmethod
    def choose_source(cls, name: str | None, model: str, corpus: CorpusSource | None) -> Source:
        """What `--source`, `--model` and `--corpus` mean for this system."""
        return choose_source(name, DEFAULT_MODEL, corpus)

    @property
    def config(self) -> Config:
        return Config.of_system(self)

    def can(self, ability: Ability) -> bool:
        return ability in self.abilities

    def fit(
        self,
        X: Sequence[Example],
        y: Sequence[str] | None = None,
        progress: Progress = silent,
        dev: Sequence[Example] = (),
    ) -> Self:
        """Learn from the examples' own labels, or from `y`. A system may choose its settings on `dev`."""
        self._take_labelled(X, y, dev)
        self._fit(progress)
        return self

    def predict(self, X: Sequence[Example]) -> np.ndarray:
        chosen = self.classify(X).chosen
        return self.classes_[chosen]

    def predict_proba(self, X: Sequence[Example]) -> np.ndarray | None:
        return self.classify(X).probabilities

    def classify(self, examples: Sequence[Example], progress: Progress = silent) -> Predictions:
        """Predictions over `labels_`. The examples' own labels are never read."""
        check_is_fitted(self)
        examples = tuple(examples)
        return self._signed(self._classify(examples, progress), examples)

    def classify_read(self, examples: Sequence[Example], read: Reader, progress: Progress = silent) -> Predictions:
        """`classify`, for a caller that has had the sentences read already. A system may save a pass by it."""
        return self.classify(examples, progress)

    def held_out(self, progress: Progress = silent) -> Predictions:
        """Predictions for `train_`, each made without the labels of its group. The settings have seen them all."""
        check_is_fitted(self)
        return self._signed(self._held_out(progress), self.train_)

    @property
    def held_out_method(self) -> str:
        return "leave-one-out"

    def cross_validate(self, folds: Sequence[Fold], progress: Progress = silent) -> Predictions:
        """Predictions for `train_`, each by a system fitted, and tuned, on its fold's training examples alone."""
        check_is_fitted(self)
        parts = self._cross_validate(folds, progress)
        rows = np.argsort(np.concatenate([fold.test for fold in folds]))
        chosen = np.concatenate([part.chosen for part in parts])[rows]
        known = [part.probabilities for part in parts if part.probabilities is not None]
        probabilities = np.concatenate(known)[rows] if len(known) == len(parts) else None
        return self._signed(Predictions(self.labels_, chosen, probabilities), self.train_)

    def chosen_settings(self) -> dict[str, Any]:
        """What the fit settled on, for JSON. It always has `weights`."""
        return {"weights": None}

    @property
    def settings_summary(self) -> str:
        """The same for a cell of a table, if it fits one."""
        return ""

    def channel_removals(self) -> dict[str, dict[str, Any]]:
        """For each channel in use, the parameters that would leave it out."""
        return {}

    def explain(self, target: Example | int) -> Explanation:
        """Explain `classify` for an example, or `held_out` for a position in `train_`."""
        raise self._cannot(Ability.EXPLAIN)

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray | sparse.csr_array:
        """Rows of unit length whose dot product is this system's idea of nearness."""
        raise self._cannot(Ability.EMBED)

    def nearest(self, examples: Queries, progress: Progress = silent) -> Nearest:
        check_is_fitted(self)
        train = self._train_embedding(progress)
        if examples is HELD_OUT:
            return nearest_rows(train, train, self.example_groups_, progress)
        return nearest_rows(self.embed(examples, progress), train, None, progress)

    def evidence(self, examples: Queries) -> np.ndarray:
        """How much there is to go on, comparable within one system: here, the words known from training."""
        texts = list(map(_words, self.train_))
        known = Counter(word for words in texts for word in words)
        if examples is HELD_OUT:
            return np.array([sum(known[word] > 1 for word in words) for words in texts])
        return np.array([len(known.keys() & _words(example)) for example in examples])

    def tied(self, examples: Queries, predictions: Predictions) -> np.ndarray:
        """Whether the top two labels came out level in each of these `predictions`."""
        if predictions.probabilities is None:
            return np.zeros(len(predictions.chosen), bool)
        return lead(predictions.probabilities) < _LEVEL

    def grid_choices(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> np.ndarray | None:
        """Shape (examples, settings): the label under every setting, for a system that can try them all."""
        return None

    def state(self) -> State:
        """All that `restored` needs. The training examples are part of it, less their notes."""
        check_is_fitted(self)
        return {
            "learned": self._state(),
            "config": self.config.to_dict(),
            "train": {name: [getattr(example, name) for example in self.train_] for name in _SAVED_FIELDS},
            "groups": self.example_groups_,
            "classes": self.classes_.tolist(),
            "metric": asdict(self.metric_),
        }

    @staticmethod
    def restored(state: Mapping[str, Any]) -> "System":
        system = Config.from_dict(state["config"]).build()
        columns = [[tuple(v) if isinstance(v, list) else v for v in state["train"][name]] for name in _SAVED_FIELDS]
        train = tuple(Example(**dict(zip(_SAVED_FIELDS, row, strict=True))) for row in zip(*columns, strict=True))
        system._take(train, np.array(state["classes"]), Metric(**state["metric"]), state["groups"])
        system._restore(state["learned"])
        return system

    @abstractmethod
    def _fit(self, progress: Progress) -> None:
        """Learn from `train_`, whose labels are `labels_[targets_]`."""

    @abstractmethod
    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions: ...

    def _held_out(self, progress: Progress) -> Predictions:
        raise self._cannot(Ability.HOLD_OUT)

    def _cross_validate(self, folds: Sequence[Fold], progress: Progress) -> list[Predictions]:
        """For each fold's test examples, over `labels_`. A system may have a quicker way to the same labels."""
        parts = []
        for done, fold in enumerate(folds):
            progress("Cross-validating", done, len(folds))
            train, test = ([self.train_[row] for row in rows.tolist()] for rows in (fold.train, fold.test))
            if len(set(self.targets_[fold.train])) < 2:
                only = Predictions((str(train[0].label),), np.zeros(len(test), np.int64), np.ones((len(test), 1)))
                parts.append(only.over(self.labels_))
                continue
            fresh = replace(self).set_params(metric=self.metric_).fit(train, progress=progress)
            parts.append(fresh.classify(test, progress).over(self.labels_))
        return parts

    def _train_embedding(self, progress: Progress) -> np.ndarray | sparse.csr_array:
        return self.embed(self.train_, progress)

    def _state(self) -> State:
        raise RelSimError(f"{self.name} cannot be saved as a RelSim model.")

    def _restore(self, state: State) -> None:
        """In place of `_fit`, from what `_state` gave."""
        raise NotImplementedError

    def _take_labelled(
        self, examples: Sequence[Example], y: Sequence[str] | None = None, dev: Sequence[Example] = ()
    ) -> None:
        given: list[Any] = [example.label for example in examples] if y is None else list(y)
        if None in given:
            raise RelSimError("Every training example needs a label.")
        classes = np.unique(given)
        if len(classes) < 2:
            found = f"only {str(classes[0])!r}" if len(classes) else "none"
            raise RelSimError(f"Training needs examples of at least two labels, and there is {found}.")
        if y is not None:
            labels = np.asarray(given).tolist()
            examples = [replace(example, label=str(label)) for example, label in zip(examples, labels, strict=True)]
        self._take(tuple(examples), classes, self.metric, example_groups(examples))
        self.dev_ = tuple(dev)

    def _take(self, train: tuple[Example, ...], classes: np.ndarray, metric: Metric | None, groups: np.ndarray) -> None:
        self.train_ = train
        # Of the type of `y` and in its order, as scikit-learn assumes: 2 comes before 10.
        self.classes_ = classes
        self.labels_: tuple[str, ...] = tuple(map(str, classes.tolist()))
        target_of = {label: target for target, label in enumerate(self.labels_)}
        self.targets_ = np.array([target_of[str(example.label)] for example in train])
        self.metric_ = metric or default_metric(self.labels_)
        self.example_groups_ = groups

    def _signed(self, predictions: Predictions, examples: Sequence[Example]) -> Predictions:
        return replace(predictions, ids=tuple(example.uid for example in examples), origin=self.name)

    def _cannot(self, ability: Ability) -> RelSimError:
        return RelSimError(f"{self.name} cannot {ability.value}.")


def lead(support: np.ndarray) -> np.ndarray:
    """How far the largest value of each row is ahead of the next."""
    second, first = np.sort(support, axis=1)[:, -2:].T
    return first - second


def _words(example: Example) -> set[str]:
    return set(re.findall(r"\w+", example.text.lower()))
