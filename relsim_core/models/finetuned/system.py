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
from relsim_core.models.finetuned.average import (
    KERNEL,
    MAXENT,
    MEMBERS,
    NETWORK,
    choose_weights,
    kernel_alone,
    log_odds,
)
from relsim_core.models.finetuned.tuned import Recipe, Tuned, fine_tune
from relsim_core.models.folds import group_folds
from relsim_core.models.joint import JointSystem
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.one_pass import suits
from relsim_core.models.kernel.system import Kernel
from relsim_core.models.learning_curve import Point, Turn, kept_point
from relsim_core.models.maxent.system import MaxEnt
from relsim_core.models.memo import Memo
from relsim_core.models.mention_types import TypeIndex
from relsim_core.models.predictions import Predictions
from relsim_core.models.span_network import SpanTargets
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted

AMPLE_PAIRS = 3000
"""From this many marked pairs, two networks are trained, less cautiously, and `maxent` joins the average."""
_MOST_NETWORKS = 5


@dataclass(eq=False, repr=False)
class Finetuned(JointSystem):
    """Trains adapters on `layers` of the encoder's middle layers, by default half of all, for at most `epochs`.

    The mean of several `networks` counts as one. The dev examples, or else a held-out share for each network, decide
    when to stop and how much `kernel` and `maxent` count; without `average`, they count for nothing.
    `source` and `one_pass` are as for `Kernel`. A tie goes to the label that sorts first.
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
    networks: int | None = None

    @classmethod
    def choose_source(cls, name: str | None, model: str, corpus: CorpusSource | None) -> Source:
        return Kernel.choose_source(name, model, corpus)

    @property
    def curve_(self) -> Sequence[Point]:
        """The first network's."""
        return self._networks[0].curve

    @property
    def _held_rows(self) -> np.ndarray:
        return np.concatenate(self._held_shares)

    @property
    def held_out_method(self) -> str:
        if not len(self._held_rows):
            return "kernel's leave-one-out alone, as the network saw every training example"
        return f"{len(self._held_rows):,} held out from the network, and kernel's leave-one-out for the rest"

    def chosen_settings(self) -> dict[str, Any]:
        weights = dict(zip(MEMBERS, self._weights.tolist(), strict=False))
        return {"weights": weights, "epochs": kept_point(self.curve_).epoch, "held_out": self._held_out_report}

    @property
    def settings_summary(self) -> str:
        weights = "".join(f"{name} {weight:.2f}, " for name, weight in self.chosen_settings()["weights"].items())
        chosen_on = counted(self._held_out_report["examples"], f"{self._held_out_report['part']} example")
        return f"{weights}chosen on {chosen_on}"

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
        names = ("the fine-tuned network", *MEMBERS[KERNEL : len(contributions)])
        return Explanation(self.labels_[label], self.labels_[rival], confidence, score, 0.0, contributions, names)

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        check_is_fitted(self)
        vectors = self._networks[0].outputs(examples, progress).vectors - self._centre
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)

    def classify_read(self, examples: Sequence[Example], read: Reader, progress: Progress = silent) -> Predictions:
        members = self._members(examples, lambda kernel: kernel.classify_read(examples, read), progress, keep=False)
        return self._predictions(log_odds(members, self._weights))

    def fit_jointly(self, examples: Sequence[Example], spans: SpanTargets, progress: Progress) -> Self:
        self._take_labelled(examples)
        self._fit(progress, spans)
        return self

    def span_probabilities(self, sentences: Sequence[str]) -> list[np.ndarray]:
        by_network = [network.span_probabilities(sentences) for network in self._networks]
        return [np.mean(grids, axis=0) for grids in zip(*by_network, strict=True)]

    def for_measuring(self, progress: Progress) -> tuple[Self, set[str]]:
        """Each network has seen the others' held-out shares, so the first is measured alone."""
        unseen = {example.text for example in self._examples(self._held_shares[0])}
        rest = [example for example in self.train_ if example.text not in unseen]
        blind = copy.copy(self)
        blind._networks = self._networks[:1]
        if len({example.label for example in rest}) < 2:
            return blind, set()
        if self._kernel:
            blind._kernel = self._new_kernel(one_pass=True).fit(rest, progress=progress)
        return blind, unseen

    def _fit(self, progress: Progress, spans: SpanTargets | None = None) -> None:
        self._check_options()
        one_pass = bool(spans) or (suits(self.train_) if self.one_pass is None else self.one_pass)
        dev = [example for example in self.dev_ if example.label in self.labels_]
        ample = not one_pass and len(self.train_) >= AMPLE_PAIRS
        count = self.networks or (2 if ample else 1)
        self._held_shares = [np.zeros(0, np.int64)] * count if dev else self._shares_to_hold_out(one_pass, count)
        # First, since its large matrices could not reuse the scattered memory that training leaves behind.
        kernel = self._new_kernel(one_pass).fit(self.train_, progress=progress)
        maxent = MaxEnt(metric=self.metric_).fit(self.train_, progress=progress) if ample and self.average else None
        others = [kernel, maxent] if maxent else [kernel]
        recipe = Recipe(self.model, one_pass, self.layers, self.epochs, self.rate, self.seed, ample)
        self._train_networks(recipe, dev, spans, progress)

        if dev:
            by_network = self._network_log_odds(self._networks, dev, progress)
            by_others = [self._log_probabilities(other.classify(dev, progress)) for other in others]
        else:
            blind = zip(self._networks, map(self._examples, self._held_shares), strict=True)
            by_network = np.concatenate([self._network_log_odds([each], own, progress) for each, own in blind])
            by_others = [self._log_probabilities(other.held_out(progress))[self._held_rows] for other in others]
        members = np.stack([by_network, *by_others])
        self._weigh(members, dev or self._examples(self._held_rows), "dev" if dev else "held-out")
        self._kernel = kernel if self._weights[KERNEL] else None
        self._maxent = maxent if maxent and self._weights[MAXENT] else None

        # The networks have seen the other training examples, so only the kernel may speak for those.
        left_out = self._log_probabilities(kernel.held_out(progress))
        self._held_out_pushes = kernel_alone(len(members))[:, None, None] * left_out
        if not dev:
            self._held_out_pushes[:, self._held_rows] = self._weights[:, None, None] * members

    def _train_networks(
        self, recipe: Recipe, dev: Sequence[Example], spans: SpanTargets | None, progress: Progress
    ) -> None:
        """One for each share, on all the other training examples."""
        types, shares = TypeIndex.of(self.train_), self._held_shares
        self._networks: list[Tuned] = []
        for number, share in enumerate(shares):
            # Far apart, so that runs with neighbouring seeds share no network.
            own, turn = recipe._replace(seed=recipe.seed + (number << 33)), Turn(number, len(shares))
            taught = self._examples(np.delete(np.arange(len(self.train_)), share))
            held_out = dev or self._examples(share)
            tuned = fine_tune(own, taught, held_out, self.labels_, types, self.metric_, spans, turn, progress)
            self._networks.append(tuned)
        self._centre = self._networks[0].outputs(dev or self._examples(shares[0]), progress).vectors.mean(axis=0)
        self._memo = Memo(1)

    def _weigh(self, members: np.ndarray, held_out: Sequence[Example], part: str) -> None:
        targets = np.array([self.labels_.index(str(example.label)) for example in held_out])
        # A copy is no more evidence that the network helps.
        distinct = sorted({(x.key, x.types, x.label): row for row, x in enumerate(held_out)}.values())
        self._weights = choose_weights(members[:, distinct], targets[distinct], self.average)
        scored = dict(zip(MEMBERS, members, strict=False)) | {"together": log_odds(members, self._weights)}
        scores = {name: self._score(held_out, odds) for name, odds in scored.items()}
        self._held_out_report: dict[str, Any] = {"part": part, "examples": len(held_out), **scores}

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        members = self._members(examples, lambda kernel: kernel.classify(examples, progress), progress)
        return self._predictions(log_odds(members, self._weights))

    def _held_out(self, progress: Progress) -> Predictions:
        return self._predictions(self._held_out_pushes.sum(axis=0))

    def _train_embedding(self, progress: Progress) -> np.ndarray:
        return self._memo.get("embedding", lambda: self.embed(self.train_, progress))

    def _state(self) -> State:
        return {
            "networks": [network.state() for network in self._networks],
            "kernel": self._kernel.state() if self._kernel else None,
            "maxent": self._maxent.state() if self._maxent else None,
            "weights": self._weights,
            "centre": self._centre,
            "held_shares": self._held_shares,
            "held_out_pushes": self._held_out_pushes,
            "held_out_report": self._held_out_report,
            "train_vectors": self._train_embedding(silent).astype(np.float16),
        }

    def _restore(self, state: State) -> None:
        # Format 1 has one network, whose fields stand among the system's own.
        self._networks = [Tuned.restored(each, TypeIndex.of(self.train_)) for each in state.get("networks", [state])]
        self._kernel = System.restored(state["kernel"]) if state["kernel"] else None
        self._maxent = System.restored(state["maxent"]) if state.get("maxent") else None
        self._weights, self._centre = state["weights"], state["centre"]
        self._held_shares = state.get("held_shares") or [state["held_rows"]]
        self._held_out_pushes, self._held_out_report = state["held_out_pushes"], state["held_out_report"]
        self._memo = Memo(1)
        self._memo.get("embedding", lambda: state["train_vectors"].astype(np.float32))

    def _check_options(self) -> None:
        limits: dict[str, tuple[type[int | float], float, float]] = {
            "epochs": (float, 0.5, 100),
            "layers": (int, 1, 100),
            "networks": (int, 1, _MOST_NETWORKS),
            "rate": (float, 1e-6, 0.1),
            "seed": (int, 0, 2**32),
        }
        for name, (kind, low, high) in limits.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, (int, kind)) and low <= value <= high):
                wanted = "a whole number" if kind is int else "a number"
                raise RelSimError(f"The option {name!r} takes {wanted} from {low} to {high}; got {value!r}.")

    def _shares_to_hold_out(self, one_pass: bool, count: int) -> list[np.ndarray]:
        """Each a fifth of up to 500 passages, about 100 of up to 1,000, a tenth of up to 5,000, and else about 500."""
        passages = len({example.text for example in self.train_}) if one_pass else len(self.train_)
        parts = max(min(max(passages // 100, 5), 10), passages // 500)
        folds = group_folds(self.train_, self.example_groups_, parts)
        if len(folds) < 2:
            raise RelSimError("Fine-tuning holds some examples out, and these are all copies of one.")
        return [fold.test for fold in folds[::-1][:count]]

    def _examples(self, rows: np.ndarray) -> list[Example]:
        return [self.train_[row] for row in rows.tolist()]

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
        members = np.zeros((len(self._weights), len(examples), len(self.labels_)))
        if len(examples) and self._weights[NETWORK]:
            members[NETWORK] = self._network_log_odds(self._networks, examples, progress, keep)
        if len(examples) and self._kernel:
            members[KERNEL] = self._log_probabilities(by_kernel(self._kernel))
        if len(examples) and self._maxent:
            members[MAXENT] = self._log_probabilities(self._maxent.classify(examples, progress))
        return members

    def _network_log_odds(
        self, networks: Sequence[Tuned], examples: Sequence[Example], progress: Progress, keep: bool = True
    ) -> np.ndarray:
        """The mean of the networks'. They lean against "no relation" as the kernel's do."""
        calibration = Calibration(np.ones(len(self.labels_)), np.zeros(len(self.labels_)))
        if self.metric_.negative in self.labels_ and self.metric_.name != "accuracy":
            calibration = calibration.leaning_against(self.labels_.index(self.metric_.negative))
        each = [network.outputs(examples, progress, keep).log_odds for network in networks]
        return calibration.log_odds(np.mean(each, axis=0))

    def _log_probabilities(self, predictions: Predictions) -> np.ndarray:
        return np.log(np.maximum(np.array(predictions.over(self.labels_).probabilities), 1e-12))

    def _predictions(self, odds: np.ndarray) -> Predictions:
        return Predictions(self.labels_, odds.argmax(axis=1), softmax(odds, axis=1))

    def _score(self, examples: Sequence[Example], odds: np.ndarray) -> float:
        return self.metric_.score([str(example.label) for example in examples], self._predictions(odds).labels)
