"""Low-rank adapters (Hu et al., 2022) on an encoder's middle layers, under a head for pairs and one for mentions."""

import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import peft
import torch

from relsim_core.encoder.language_model import LanguageModel
from relsim_core.encoder.layers import Layers
from relsim_core.errors import RelSimError
from relsim_core.models import span_network
from relsim_core.models.finetuned.frozen import FrozenStates, inputs_of
from relsim_core.models.finetuned.passages import FLIPPED_VIEWS, LAYOUTS, VIEWS, Passage
from relsim_core.models.span_network import Dropout, no_dropout
from relsim_core.progress import Progress

RANK, ALPHA, HIDDEN = 16, 32, 256
# Of 12 layers, 5 to 10. The last two serve the masked-word task, and would add a third to the time.
_LAST_LAYER, _TUNED_SHARE = 0.84, 0.5
_SCALE_PASSAGES = 256
_PAIRS_AT_A_TIME = 2000
_ADAPTER, _SPANS, _SCALE = "adapter/", "spans/", "scale/"


class States(NamedTuple):
    """Each of shape (tokens, width), standardised."""

    lower: torch.Tensor
    upper: torch.Tensor

    def split(self, passages: Sequence[Passage]) -> list["States"]:
        sizes = [passage.size for passage in passages]
        return list(map(States, self.lower.split(sizes), self.upper.split(sizes)))


class Network:
    """`weights` are all that it adds to the encoder, whose own never change."""

    def __init__(self, lm: LanguageModel, tuned_layers: int | None, keeps_upper: bool = True) -> None:
        depth = lm.network.config.num_hidden_layers
        last = max(round(_LAST_LAYER * depth), min(depth, 2))
        if last < 2:
            raise RelSimError(f"{lm.name} has one layer, and fine-tuning needs an encoder with two or more.")
        frozen = max(last - (tuned_layers or math.ceil(_TUNED_SHARE * depth)), 1)
        self.lm, self.device, self.frozen = lm, lm.network.device, FrozenStates(lm, frozen, last, keeps_upper)
        self._tuned = Layers(lm, frozen, last)
        self.adapters = _add_adapters(self._tuned)
        self.heads: dict[str, torch.Tensor] = {}
        self._scale: dict[str, torch.Tensor] = {}

    def initialise(
        self,
        passages: Sequence[Passage],
        labels: int,
        types: int,
        spans: span_network.SpanTargets | None,
        random: np.random.Generator,
    ) -> None:
        """As the encoder came, with random heads. The first `passages` give the scale of its states."""
        weights = {}
        for name, states in zip(States._fields, self.frozen.both(passages[:_SCALE_PASSAGES]), strict=True):
            weights[f"{_SCALE}{name}_mean"] = states.mean(dim=0).cpu().numpy()
            weights[f"{_SCALE}{name}_spread"] = states.std(dim=0).cpu().numpy() + 1e-4
        width = len(weights[f"{_SCALE}upper_mean"])
        for name, weight in self.adapters.items():
            bound = 1 / math.sqrt(weight.shape[1]) if "lora_A" in name else 0
            weights[name] = random.uniform(-bound, bound, weight.shape)
        weights |= {
            "views": random.normal(0, 0.3 / math.sqrt(width), (VIEWS, width, HIDDEN)),
            # The last two rows are for types that training never saw, and for none.
            "types": np.zeros((2, types + 2, HIDDEN)),
            "layouts": np.zeros((LAYOUTS, HIDDEN)),
            "labels": random.normal(0, 0.3 / math.sqrt(HIDDEN), (HIDDEN, labels)),
            "label_bias": np.zeros(labels),
        }
        if spans:
            initial = span_network.initial_weights(2 * width, spans.longest, len(spans.types) + 1, random)
            weights |= {_SPANS + name: array for name, array in initial.items()}
        self.load(weights)

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        shapes = {name: array.shape for name, array in weights.items() if name.startswith(_ADAPTER)}
        if shapes != {name: tuple(weight.shape) for name, weight in self.adapters.items()}:
            raise RelSimError(f"This model was fine-tuned from another encoder than {self.lm.name} is now.")
        for name, array in weights.items():
            tensor = torch.tensor(array, dtype=torch.float32, device=self.device)
            if name in self.adapters:
                self.adapters[name].data = tensor
            elif name.startswith(_SCALE):
                self._scale[name] = tensor
            else:
                self.heads[name] = tensor.requires_grad_()

    def weights(self) -> dict[str, np.ndarray]:
        return {name: t.detach().cpu().numpy().copy() for name, t in (self.adapters | self.heads | self._scale).items()}

    def untuned_states(self, passages: Sequence[Passage]) -> States:
        """The same as `states` until an adapter is trained, and many times faster if the upper ones are kept."""
        return self._standardised(*self.frozen.both(passages))

    def states(self, passages: Sequence[Passage], dropped: Dropout = no_dropout) -> States:
        """What is `dropped` of the tuned layers' input falls to its mean, which for a few dimensions is far from 0."""
        lower, mean = self.frozen.lower(passages), self._scale[f"{_SCALE}lower_mean"]
        in_bfloat16 = self.lm.network.dtype == torch.bfloat16
        with torch.autocast(self.device.type, torch.bfloat16) if in_bfloat16 else nullcontext():
            upper = self._tuned(inputs_of(passages), mean + dropped(lower - mean))
        return self._standardised(lower, upper)

    def pair_outputs(
        self, states: States, views: np.ndarray, layouts: np.ndarray, types: np.ndarray, dropped: Dropout = no_dropout
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each pair's log-odds for the labels, and the hidden vector that they come from."""
        means = dropped(_means(states.upper, self._indices(views)))
        parts = torch.einsum("pvw,vwh->pvh", means, self.heads["views"])
        modifier_types, head_types = self._indices(types).T
        # Whether two mentions fit each other is no sum of what each is.
        hidden = parts.sum(dim=1) + parts[:, 0] * parts[:, 1] + self.heads["layouts"][self._indices(layouts)]
        hidden = hidden + self.heads["types"][0, modifier_types] + self.heads["types"][1, head_types]
        hidden = torch.nn.functional.gelu(hidden)
        return dropped(hidden) @ self.heads["labels"] + self.heads["label_bias"], hidden

    def span_logits(
        self, states: Sequence[States], passages: Sequence[Passage], dropped: Dropout = no_dropout
    ) -> torch.Tensor:
        """Shape (runs of words, 1 + types), as `span_network.run_logits` orders them."""
        return span_network.run_logits(self._span_head, self._word_states(states, passages), dropped)

    @torch.no_grad()
    def span_probabilities(self, states: Sequence[States], passages: Sequence[Passage]) -> list[np.ndarray]:
        return span_network.span_probabilities(self._span_head, self._word_states(states, passages))

    @torch.no_grad()
    def read(self, passages: Sequence[Passage]) -> list[States]:
        """The states of each passage. Give no more than fit in memory."""
        found: dict[int, States] = {}
        for batch in self.frozen.batches(passages):
            some = [passages[position] for position in batch]
            found.update(zip(batch, self.states(some).split(some), strict=True))
        return [found[position] for position in range(len(passages))]

    @torch.no_grad()
    def predict(
        self,
        passages: Sequence[Passage],
        types: np.ndarray,
        flips: np.ndarray | None,
        known: Mapping[tuple, States],
        progress: Progress,
    ) -> tuple[np.ndarray, np.ndarray]:
        """`pair_outputs` for the examples of the passages. `known` has states that are at hand, by their windows.

        With `flips`, each label's reverse, the log-odds are the mean of a pair's and of its reverse's.
        """
        logits = np.zeros((len(types), len(self.heads["label_bias"])), np.float32)
        hidden = np.zeros((len(types), HIDDEN), np.float32)
        batches = self.frozen.batches(passages)
        for done, batch in enumerate(batches):
            if len(batches) > 1:
                progress("Classifying", done, len(batches))
            some = [passages[position] for position in batch]
            unread = [passage for passage in some if passage.windows not in known]
            fresh = dict(zip((passage.windows for passage in unread), self.read(unread), strict=True))
            for passage in some:
                states = fresh.get(passage.windows) or known[passage.windows]
                for start in range(0, len(passage.rows), _PAIRS_AT_A_TIME):
                    part = slice(start, start + _PAIRS_AT_A_TIME)
                    rows, views, layouts = passage.rows[part], passage.views[part], passage.layouts[part]
                    outputs = self.pair_outputs(states, views, layouts, types[rows])
                    logits[rows], hidden[rows] = (output.cpu().numpy() for output in outputs)
                    if flips is not None:
                        reverse, _ = self.pair_outputs(states, views[:, FLIPPED_VIEWS], layouts, types[rows][:, [1, 0]])
                        logits[rows] = (logits[rows] + reverse.cpu().numpy()[:, flips]) / 2
        return logits, hidden

    @property
    def _span_head(self) -> dict[str, torch.Tensor]:
        return {name.removeprefix(_SPANS): weight for name, weight in self.heads.items() if name.startswith(_SPANS)}

    def _word_states(self, states: Sequence[States], passages: Sequence[Passage]) -> list[torch.Tensor]:
        """A mention's edges show in the wording, which the lower states keep better."""
        pairs = zip(states, passages, strict=True)
        return [_means(torch.cat(own, dim=1), self._indices(passage.words)) for own, passage in pairs]

    def _standardised(self, lower: torch.Tensor, upper: torch.Tensor) -> States:
        """A few of a transformer's dimensions dwarf the rest."""

        def scaled(name: str, states: torch.Tensor) -> torch.Tensor:
            return (states - self._scale[f"{_SCALE}{name}_mean"]) / self._scale[f"{_SCALE}{name}_spread"]

        return States(scaled("lower", lower), scaled("upper", upper))

    def _indices(self, array: np.ndarray | None) -> torch.Tensor:
        return torch.as_tensor(array, dtype=torch.long, device=self.device)


def _add_adapters(layers: Layers) -> dict[str, torch.Tensor]:
    """To every linear map of these layers. Returns their weights by name."""
    if layers.encoder.device.type == "cpu":
        # There the fused attention's backward pass takes a fifth of a step.
        layers.encoder.set_attn_implementation("eager")
    adapted = layers.encoder if layers.stack is None else layers.stack
    linear = [name for name, module in adapted.named_modules() if isinstance(module, torch.nn.Linear)]
    peft.inject_adapter_in_model(peft.LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules=linear), adapted)
    # They are kept in float32, as small steps would be lost in bfloat16, but multiplied in the encoder's precision.
    for name in linear:
        adapted.get_submodule(name).cast_input_dtype_enabled = False
    weights = {_ADAPTER + name: weight for name, weight in adapted.named_parameters() if "lora_" in name}
    for weight in weights.values():
        weight.data = weight.data.float()
    return weights


def _means(states: torch.Tensor, runs: torch.Tensor) -> torch.Tensor:
    """The mean state of each run of tokens. The last axis of `runs` has a start and an end."""
    tokens = torch.arange(len(states), device=states.device)
    inside = ((tokens >= runs[..., :1]) & (tokens < runs[..., 1:])).float()
    return inside / inside.sum(dim=-1, keepdim=True) @ states
