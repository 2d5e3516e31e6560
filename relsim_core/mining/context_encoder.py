"""Run the frozen model over sentences and pool its hidden states."""

from collections.abc import Iterator, Sequence

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.mining.language_model import load_language_model


def encode(examples: Sequence[Example], model: str) -> Iterator[tuple[list[int], np.ndarray]]:
    import torch

    lm = load_language_model(model)
    order = sorted(range(len(examples)), key=lambda i: len(examples[i].text))
    for start in range(0, len(order), 32):
        rows = order[start : start + 32]
        batch = [examples[i] for i in rows]
        texts = [f"{e.text} The {e.modifier} {lm.tokenizer.mask_token} the {e.head}." for e in batch]
        with lm.lock, torch.inference_mode():
            tokens = lm.tokenizer(
                texts, padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
            )
            offsets = tokens.pop("offset_mapping")
            states = lm.network.base_model(**tokens, output_hidden_states=True).hidden_states
        pool = torch.zeros(len(batch), 4, offsets.shape[1])
        for i, e in enumerate(batch):
            first, second = sorted([e.modifier_span, e.head_span])
            for part, (a, b) in enumerate([e.modifier_span, e.head_span, (first[1], second[0])]):
                pool[i, part] = (offsets[i, :, 1] > a) & (offsets[i, :, 0] < b)
        pool[:, 3] = tokens["input_ids"] == lm.tokenizer.mask_token_id
        pool /= pool.sum(-1, keepdim=True).clamp(min=1)
        yield rows, (pool @ states[len(states) * 3 // 4].float()).flatten(1).numpy()
