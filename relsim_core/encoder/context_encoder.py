"""Run the frozen model over prompts and pool its hidden states."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.encoder.context_prompt import Prompt, Prompter
from relsim_core.encoder.language_model import LanguageModel, load_language_model

_CPU_BATCH_TOKENS = 1024
_GPU_BATCH_TOKENS = 16_384
# Examples sorted by length at a time: enough to need little padding, few enough to start at once.
_SORTED_TOGETHER = 4096


@dataclass(frozen=True)
class Part:
    """The mean hidden state of some tokens over a band of layers, given as shares of the model's depth."""

    tokens: str
    band: tuple[float, float]

    def layers(self, depth: int) -> range:
        low, high = (max(1, round(share * depth)) for share in self.band)
        return range(low, high + 1)


# Layers 9 to 10 and 4 to 6 of 12.
_MEANING, _WORDING = (0.72, 0.84), (0.33, 0.5)
PARTS = {
    "modifier": Part("modifier", _MEANING),
    "head": Part("head", _MEANING),
    "forward": Part("forward", _MEANING),
    "backward": Part("backward", _MEANING),
    "between": Part("between", _MEANING),
    "wording": Part("between", _WORDING),
}
FLIPPED_PARTS = [1, 0, 3, 2, 4, 5]
"""Swapping the arguments swaps their parts and the two prompts'."""


def encode(examples: Sequence[Example], model: str) -> Iterator[tuple[list[int], np.ndarray]]:
    """Yield batches: positions in `examples`, and their features, shape (batch, parts, width)."""
    lm = load_language_model(model)
    batch_tokens = _CPU_BATCH_TOKENS if lm.network.device.type == "cpu" else _GPU_BATCH_TOKENS
    with lm.lock:
        prompter = Prompter(lm.tokenizer, lm.most_tokens)
    for start in range(0, len(examples), _SORTED_TOGETHER):
        with lm.lock:
            prompts = [prompter.prompt(example) for example in examples[start : start + _SORTED_TOGETHER]]
        waiting = sorted(range(len(prompts)), key=lambda row: -len(prompts[row].ids))
        while waiting:
            size = max(1, batch_tokens // len(prompts[waiting[0]].ids))
            rows, waiting = waiting[:size], waiting[size:]
            yield [start + row for row in rows], _pooled_states(lm, [prompts[row] for row in rows])


def _pooled_states(lm: LanguageModel, prompts: Sequence[Prompt]) -> np.ndarray:
    import torch

    lengths = np.array([len(prompt.ids) for prompt in prompts])
    real = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(real.shape, lm.tokenizer.pad_token_id or 0)
    ids[real] = [token for prompt in prompts for token in prompt.ids]
    shares = np.zeros((len(PARTS), len(prompts), 1, real.shape[1]), dtype=np.float32)
    for index, part in enumerate(PARTS.values()):
        for row, prompt in enumerate(prompts):
            if positions := prompt.positions[part.tokens]:
                shares[index, row, 0, positions] = 1 / len(positions)
    bands = [part.layers(lm.network.config.num_hidden_layers) for part in PARTS.values()]
    input_ids, attention, pools = (torch.from_numpy(x).to(lm.network.device) for x in (ids, real, shares))
    with lm.lock, torch.inference_mode(), first_layers(lm.network.base_model, max(map(max, bands))) as encoder:
        states = encoder(input_ids=input_ids, attention_mask=attention.long(), output_hidden_states=True).hidden_states
        means = {band: sum(states[layer].float() for layer in band) / len(band) for band in set(bands)}
        pooled = torch.cat([pool @ means[band] for pool, band in zip(pools, bands, strict=True)], dim=1)
    return pooled.cpu().numpy()


@contextmanager
def first_layers(network: Any, count: int) -> Iterator[Any]:
    """Skip the layers above the last one read, in models laid out like BERT."""
    stack = getattr(network, "encoder", None)
    if stack is None or not hasattr(stack, "layer"):
        yield network
        return
    layers = stack.layer
    # transformers puts its hooks on the layers that it finds at the first call, so all must stay registered.
    stack.__dict__["layer"] = layers[:count]
    try:
        yield network
    finally:
        del stack.__dict__["layer"]
