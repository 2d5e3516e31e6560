"""A run of an encoder's layers as a network of its own, so that those below it need be computed only once."""

import copy
import threading
from collections.abc import Sequence
from typing import Any

import torch

from relsim_core.encoder.language_model import LanguageModel


class Layers:
    """The layers after the first `start`, up to the `stop`th. It shares their weights, but no module, with `lm`.

    An encoder that has no stack of separate layers, such as ALBERT, is always run whole.
    """

    def __init__(self, lm: LanguageModel, start: int, stop: int) -> None:
        self._padding = lm.tokenizer.pad_token_id or 0
        self._lock = threading.Lock()
        self._below: torch.Tensor | None = None
        self._output: Any = None
        encoder = lm.network.base_model
        with lm.lock:
            self.encoder = copy.deepcopy(encoder, {id(weight): weight for weight in encoder.parameters()})
        depth = encoder.config.num_hidden_layers
        stacks = (m for m in self.encoder.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == depth)
        self.stack = next(stacks, None)
        if self.stack is not None:
            del self.stack[stop:], self.stack[:start]
            self.stack[0].register_forward_pre_hook(self._swap_input)
        # Some encoders normalise after their last layer, which must not happen between two runs.
        (self.encoder if self.stack is None else self.stack[-1]).register_forward_hook(self._keep_output)

    def __call__(self, inputs: Sequence[Sequence[int]], below: torch.Tensor | None = None) -> torch.Tensor:
        """Shape (tokens, width), float32: the inputs' states end to end. So is `below`, the states after `start`."""
        device = self.encoder.device
        lengths = torch.tensor([len(ids) for ids in inputs], device=device)
        real = torch.arange(int(lengths.max()), device=device) < lengths[:, None]
        ids = torch.full(real.shape, self._padding, device=device)
        ids[real] = torch.tensor([token for each in inputs for token in each], device=device)
        padded = None
        if below is not None:
            padded = torch.zeros((*real.shape, below.shape[1]), dtype=self.encoder.dtype, device=device)
            padded[real] = below.to(padded)
        with self._lock:
            self._below = padded
            self.encoder(input_ids=ids, attention_mask=real.long())
            output, self._below, self._output = self._output, None, None
        return output[real].float()

    def _swap_input(self, layer: Any, arguments: tuple) -> tuple:
        return arguments if self._below is None else (self._below, *arguments[1:])

    def _keep_output(self, layer: Any, arguments: tuple, output: Any) -> None:
        self._output = output if isinstance(output, torch.Tensor) else output[0]
