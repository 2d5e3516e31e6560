"""A trained network as plain arrays, and what it makes of examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from relsim_core.caching import array_cache, digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import LanguageModel, load_language_model, model_id
from relsim_core.errors import RelSimError
from relsim_core.extras import pip_install
from relsim_core.models.base import State
from relsim_core.models.finetuned.lessons import Lesson, label_flips, lessons_of
from relsim_core.models.finetuned.passages import Passage, prompted_passages, sentence_passages
from relsim_core.models.learning_curve import Point, Turn
from relsim_core.models.memo import Memo
from relsim_core.models.mention_types import TypeIndex
from relsim_core.models.span_network import SpanTargets
from relsim_core.paths import cache_path
from relsim_core.progress import Progress

if TYPE_CHECKING:
    from relsim_core.models.finetuned.network import Network

VERSION = 3
"""Part of every name in the cache: raise it when training changes."""
_cache = array_cache("finetuned", 2 << 30)
_CACHED_FROM = 20
# Small data gets the most epochs, and large data about this many passages in all, or the fewest.
_FEWEST_EPOCHS, _MOST_EPOCHS, _ENOUGH_PASSAGES, _ENOUGH_IF_AMPLE = 2, 8, 22_000, 18_000


class Recipe(NamedTuple):
    model: str
    one_pass: bool
    layers: int | None
    epochs: float | None
    rate: float
    seed: int
    ample: bool = False
    """Whether there are so many marked pairs that the adapters need little shielding from a random head."""

    def network(self) -> "Network":
        lm = load_language_model(self.model)
        if not find_spec("peft"):
            raise RelSimError(f"Fine-tuning needs the package peft. To add it: {pip_install('peft')}")
        from relsim_core.models.finetuned.network import Network

        return Network(lm, self.layers, keeps_upper=not self.ample)

    def passages(self, examples: Sequence[Example], lm: LanguageModel, more: Sequence[str] = ()) -> list[Passage]:
        return sentence_passages(examples, lm, more) if self.one_pass else prompted_passages(examples, lm)


class Outputs(NamedTuple):
    log_odds: np.ndarray
    vectors: np.ndarray
    """The hidden layer of the head for pairs."""


@dataclass(frozen=True, eq=False)
class Tuned:
    recipe: Recipe
    types: TypeIndex
    weights: dict[str, np.ndarray]
    curve: Sequence[Point]
    flips: np.ndarray | None
    """Each label's reverse, if it learned every pair both ways."""
    _memo: Memo = field(default_factory=lambda: Memo(1))
    _recent_states: dict = field(default_factory=dict)
    """Of the sentences last searched for mentions, whose pairs are classified next."""

    def outputs(self, examples: Sequence[Example], progress: Progress, keep: bool = True) -> Outputs:
        """With `keep`, those of many examples come from the cache and go to it."""

        def compute() -> dict[str, np.ndarray]:
            passages = self.recipe.passages(examples, self._network.lm)
            types, known = self.types.encode(examples), dict(self._recent_states)
            return Outputs(*self._network.predict(passages, types, self.flips, known, progress))._asdict()

        if not keep or len(examples) < _CACHED_FROM:
            return Outputs(**compute())
        return Outputs(**_cache.get(digest(self._digest, [(x.key, x.types) for x in examples]), compute))

    def span_probabilities(self, sentences: Sequence[str]) -> list[np.ndarray]:
        passages = sentence_passages((), self._network.lm, sentences)
        states = self._network.read(passages)
        self._recent_states.clear()
        self._recent_states.update(zip((passage.windows for passage in passages), states, strict=True))
        grids = self._network.span_probabilities(states, passages)
        by_text = dict(zip((passage.text for passage in passages), grids, strict=True))
        return [by_text[sentence] for sentence in sentences]

    def state(self) -> State:
        curve = list(self.curve)
        return {"recipe": self.recipe._asdict(), "network": self.weights, "curve": curve, "flips": self.flips}

    @classmethod
    def restored(cls, state: State, types: TypeIndex) -> "Tuned":
        curve = [Point(*point) for point in state["curve"]]
        return cls(Recipe(**state["recipe"]), types, state["network"], curve, state.get("flips"))

    @cached_property
    def _digest(self) -> str:
        settings = model_id(self.recipe.model), self.recipe, self.types.names, self.flips is None
        return digest(VERSION, *settings, *self.weights.values())

    @property
    def _network(self) -> "Network":
        def build() -> "Network":
            network = self.recipe.network()
            network.load(self.weights)
            return network

        return self._memo.get("network", build)


def fine_tune(
    recipe: Recipe,
    train: Sequence[Example],
    held_out: Sequence[Example],
    labels: Sequence[str],
    types: TypeIndex,
    metric: Metric,
    spans: SpanTargets | None,
    turn: Turn,
    progress: Progress,
) -> Tuned:
    """Done once for the same input, in whatever order. Sentences of `spans` with no pair are all trained on."""
    train, held_out = (sorted(examples, key=_content) for examples in (train, held_out))
    contents = [list(map(_content, examples)) for examples in (train, held_out)]
    name = digest(
        VERSION, model_id(recipe.model), recipe, contents, labels, types.names, metric, spans and spans.digest
    )

    flips = None if recipe.one_pass else label_flips(labels)

    def lessons(examples: Sequence[Example], lm: LanguageModel, more: Sequence[str] = ()) -> list[Lesson]:
        targets = np.array([labels.index(str(example.label)) for example in examples])
        return lessons_of(recipe.passages(examples, lm, more), types.encode(examples), targets, spans)

    def run() -> dict[str, np.ndarray]:
        network = recipe.network()
        from relsim_core.models.finetuned.training import BOLD, CAUTIOUS, Training

        unpaired = sorted(spans.grids.keys() - {x.text for x in (*train, *held_out)}) if spans else []
        taught, checked = lessons(train, network.lm, unpaired), lessons(held_out, network.lm)
        if flips is not None:
            taught = [lesson.both_ways(flips) for lesson in taught]
        random = np.random.default_rng(recipe.seed)
        passages = [taught[position].passage for position in random.permutation(len(taught))]
        network.frozen.fill_cache([*passages, *(lesson.passage for lesson in checked)], progress)
        network.initialise(passages, len(labels), len(types.names), spans, random)
        schedule, enough = (BOLD, _ENOUGH_IF_AMPLE) if recipe.ample else (CAUTIOUS, _ENOUGH_PASSAGES)
        epochs = recipe.epochs or min(max(enough / len(taught), _FEWEST_EPOCHS), _MOST_EPOCHS)
        checkpoint = cache_path(_cache.folder) / f"{name}.checkpoint"
        training = Training(
            network, taught, checked, labels, metric, epochs, recipe.rate, recipe.seed, schedule, checkpoint, turn
        )
        place = training.run(progress)
        return place.kept | {"curve": np.array(place.curve)}

    weights = _cache.get(name, run)
    curve = [Point(*point) for point in weights.pop("curve").tolist()]
    return Tuned(recipe, types, weights, curve, flips)


def _content(example: Example) -> tuple:
    return example.key, example.types, example.label
