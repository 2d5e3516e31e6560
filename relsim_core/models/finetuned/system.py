"""The `finetuned` system: an encoder fine-tuned for the task, averaged with `kernel` where that helps."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.encoder.one_pass import Reader
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import Source
from relsim_core.models.base import Ability, Explanation, State, System
from relsim_core.models.finetuned.average import KERNEL_ALONE, MEMBERS, choose_weights, log_odds
from relsim_core.models.finetuned.tuned import Recipe, Tuned, fine_tune
from relsim_core.models.folds import group_folds
from relsim_core.models.joint import JointSystem
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.one_pass import suits
from relsim_core.models.kernel.system import Kernel
from relsim_core.models.learning_curve import Point, kept_point
from relsim_core.models.memo import Memo
from relsim_core.models.mention_types import TypeIndex
from relsim_core.models.predictions import Predictions
from relsim_core.models.span_network import SpanTargets
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted

_NETWORK, _KERNEL = range(2)


@dataclass(eq=False, repr=False)
class Finetuned(JointSystem):
    """Trains adapters on `layers` of the encoder's middle layers, by default half of all, for at most `epochs`.

    The dev examples, or else a held-out share, decide when to stop and how much `kernel` counts; without `average`,
    it counts for nothing. `source` and `one_pass` are as for `Kernel`. A tie goes to the label that sorts first.
    """

    name = "finetuned"
    abilities = frozenset({Ability.EXPLAIN, Ability.EMBED, Ability.HOLD_OUT, Ability.TRAIN_SLOWLY})

    model: str = DEFAULT_MODEL
    source: Source | None = None
    metric: Metric | None = None
    epochs: float | None = None
    layers: int | None = None
    rate: float = 8e-4
    seed: int = 0
    average: bool = True
    one_pass: bool | None = None

    @classmethod
    def choose_source(cls, name: str | None, model: str, corpus: CorpusSource | None) -> Source:
        return Kernel.choose_source(name, model, corpus)

    @property
    def curve_(self) -> Sequence[Point]:
        return self._tuned.curve

    @property
    def held_out_method(self) -> str:
        if not len(self._held_rows):
            return "kernel's leave-one-out alone, as the network saw every training example"
        return f"{len(self._held_rows):,} held out from the network, and kernel's leave-one-out for the rest"

    def chosen_settings(self) -> dict[str, Any]:
        weights = dict(zip(("network", "kernel"), self._weights.tolist(), strict=True))
        return {"weights": weights, "epochs": kept_point(self.curve_).epoch, "held_out": self._held_out_report}

    @property
    def settings_summary(self) -> str:
        network, kernel = self._weights
        chosen_on = counted(self._held_out_report["examples"], f"{self._held_out_report['part']} example")
        return f"network {network:.2f}, kernel {kernel:.2f}, chosen on {chosen_on}"

    def explain(self, target: Example | int) -> Explanation:
        """The log-odds of the label against its rival, by member. `nearest` gives the training examples behind it."""
        check_is_fitted(self)
        if isinstance(target, Example):
            members = self._members([target], lambda kernel: kernel.classify([target]), silent)
            pushes = self._weights[:, None] * members[:, 0]
        else:
            pushes = self._held_out_pushes[:, target]
        probabilities = softmax(pushes.sum(axis=0))
        label, rival = np.argsort(-probabilities, kind="stable")[:2]
        contributions = pushes[:, label] - pushes[:, rival]
        confidence, score = float(probabilities[label]), float(contributions.sum())
        return Explanation(self.labels_[label], self.labels_[rival], confidence, score, 0.0, contributions, MEMBERS)

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        check_is_fitted(self)
        vectors = self._tuned.outputs(examples, progress).vectors - self._centre
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)

    def classify_read(self, examples: Sequence[Example], read: Reader, progress: Progress = silent) -> Predictions:
        members = self._members(examples, lambda kernel: kernel.classify_read(examples, read), progress, keep=False)
        return self._predictions(log_odds(members, self._weights))

    def fit_jointly(self, examples: Sequence[Example], spans: SpanTargets, progress: Progress) -> Self:
        self._take_labelled(examples)
        self._fit(progress, spans)
        return self

    def span_probabilities(self, sentences: Sequence[str]) -> list[np.ndarray]:
        return self._tuned.span_probabilities(sentences)

    def for_measuring(self, progress: Progress) -> tuple[Self, set[str]]:
        unseen = {self.train_[row].text for row in self._held_rows.tolist()}
        rest = [example for example in self.train_ if example.text not in unseen]
        blind = copy.copy(self)
        if len({example.label for example in rest}) < 2:
            return blind, set()
        if self._kernel:
            blind._kernel = self._new_kernel(one_pass=True).fit(rest, progress=progress)
        return blind, unseen

    def _fit(self, progress: Progress, spans: SpanTargets | None = None) -> None:
        self._check_options()
        one_pass = bool(spans) or (suits(self.train_) if self.one_pass is None else self.one_pass)
        dev = [example for example in self.dev_ if example.label in self.labels_]
        self._held_rows = np.zeros(0, np.int64) if dev else self._held_out_share(one_pass)
        held_out = dev or [self.train_[row] for row in self._held_rows.tolist()]
        taught = [self.train_[row] for row in np.delete(np.arange(len(self.train_)), self._held_rows).tolist()]
        # First, since its large matrices could not reuse the scattered memory that training leaves behind.
        kernel = self._new_kernel(one_pass).fit(self.train_, progress=progress)
        recipe = Recipe(self.model, one_pass, self.layers, self.epochs, self.rate, self.seed)
        types = TypeIndex.of(self.train_)
        self._tuned = fine_tune(recipe, taught, held_out, self.labels_, types, self.metric_, spans, progress)
        self._centre = self._tuned.outputs(held_out, progress).vectors.mean(axis=0)
        self._memo = Memo(1)

        left_out = self._log_probabilities(kernel.held_out(progress))
        by_kernel = self._log_probabilities(kernel.classify(dev, progress)) if dev else left_out[self._held_rows]
        members = np.stack([self._network_log_odds(held_out, progress), by_kernel])
        targets = np.array([self.labels_.index(str(example.label)) for example in held_out])
        # A copy is no more evidence that the network helps.
        distinct = sorted({(x.key, x.types, x.label): row for row, x in enumerate(held_out)}.values())
        self._weights = choose_weights(members[:, distinct], targets[distinct], self.average)
        self._kernel = kernel if self._weights[_KERNEL] else None

        # The network has seen the other training examples, so only the kernel may speak for those.
        self._held_out_pushes = KERNEL_ALONE[:, None, None] * left_out
        if not dev:
            self._held_out_pushes[:, self._held_rows] = self._weights[:, None, None] * members
        scored = {"network": members[_NETWORK], "kernel": by_kernel, "together": log_odds(members, self._weights)}
        scores = {name: self._score(held_out, odds) for name, odds in scored.items()}
        self._held_out_report: dict[str, Any] = {
            "part": "dev" if dev else "held-out",
            "examples": len(held_out),
            **scores,
        }

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        members = self._members(examples, lambda kernel: kernel.classify(examples, progress), progress)
        return self._predictions(log_odds(members, self._weights))

    def _held_out(self, progress: Progress) -> Predictions:
        return self._predictions(self._held_out_pushes.sum(axis=0))

    def _train_embedding(self, progress: Progress) -> np.ndarray:
        return self._memo.get("embedding", lambda: self.embed(self.train_, progress))

    def _state(self) -> State:
        return {
            "recipe": self._tuned.recipe._asdict(),
            "network": self._tuned.weights,
            "curve": list(self.curve_),
            "kernel": self._kernel.state() if self._kernel else None,
            "weights": self._weights,
            "centre": self._centre,
            "held_rows": self._held_rows,
            "held_out_pushes": self._held_out_pushes,
            "held_out_report": self._held_out_report,
            "train_vectors": self._train_embedding(silent).astype(np.float16),
        }

    def _restore(self, state: State) -> None:
        curve = [Point(*point) for point in state["curve"]]
        self._tuned = Tuned(Recipe(**state["recipe"]), TypeIndex.of(self.train_), state["network"], curve)
        self._kernel = System.restored(state["kernel"]) if state["kernel"] else None
        self._weights, self._centre, self._held_rows = state["weights"], state["centre"], state["held_rows"]
        self._held_out_pushes, self._held_out_report = state["held_out_pushes"], state["held_out_report"]
        self._memo = Memo(1)
        self._memo.get("embedding", lambda: state["train_vectors"].astype(np.float32))

    def _check_options(self) -> None:
        limits: dict[str, tuple[type[int | float], float, float]] = {
            "epochs": (float, 0.5, 100),
            "layers": (int, 1, 100),
            "rate": (float, 1e-6, 0.1),
            "seed": (int, 0, 2**32),
        }
        for name, (kind, low, high) in limits.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, (int, kind)) and low <= value <= high):
                wanted = "a whole number" if kind is int else "a number"
                raise RelSimError(f"The option {name!r} takes {wanted} from {low} to {high}; got {value!r}.")

    def _held_out_share(self, one_pass: bool) -> np.ndarray:
        """A fifth of up to 500 passages, about 100 of up to 1,000, a tenth of up to 5,000, and else about 500."""
        passages = len({example.text for example in self.train_}) if one_pass else len(self.train_)
        parts = max(min(max(passages // 100, 5), 10), passages // 500)
        fold = group_folds(self.train_, self.example_groups_, parts)[-1]
        if not len(fold.train):
            raise RelSimError("Fine-tuning holds some examples out, and these are all copies of one.")
        return fold.test

    def _new_kernel(self, one_pass: bool) -> System:
        return Kernel(model=self.model, source=self.source, metric=self.metric_, one_pass=one_pass)

    def _members(
        self,
        examples: Sequence[Example],
        by_kernel: Callable[[System], Predictions],
        progress: Progress,
        keep: bool = True,
    ) -> np.ndarray:
        """Shape (members, examples, labels). One that has no say is not asked."""
        members = np.zeros((len(MEMBERS), len(examples), len(self.labels_)))
        if len(examples) and self._weights[_NETWORK]:
            members[_NETWORK] = self._network_log_odds(examples, progress, keep)
        if len(examples) and self._kernel:
            members[_KERNEL] = self._log_probabilities(by_kernel(self._kernel))
        return members

    def _network_log_odds(self, examples: Sequence[Example], progress: Progress, keep: bool = True) -> np.ndarray:
        """They lean against "no relation" as the kernel's do."""
        calibration = Calibration(np.ones(len(self.labels_)), np.zeros(len(self.labels_)))
        if self.metric_.negative in self.labels_ and self.metric_.name != "accuracy":
            calibration = calibration.leaning_against(self.labels_.index(self.metric_.negative))
        return calibration.log_odds(self._tuned.outputs(examples, progress, keep).log_odds)

    def _log_probabilities(self, predictions: Predictions) -> np.ndarray:
        return np.log(np.maximum(np.array(predictions.over(self.labels_).probabilities), 1e-12))

    def _predictions(self, odds: np.ndarray) -> Predictions:
        return Predictions(self.labels_, odds.argmax(axis=1), softmax(odds, axis=1))

    def _score(self, examples: Sequence[Example], odds: np.ndarray) -> float:
        return self.metric_.score([str(example.label) for example in examples], self._predictions(odds).labels)
