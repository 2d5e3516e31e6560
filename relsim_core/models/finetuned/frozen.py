"""The states that training never changes, computed once and kept on disk."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from relsim_core.caching import digest, trim_cache
from relsim_core.encoder.language_model import LanguageModel, model_id
from relsim_core.encoder.layers import Layers
from relsim_core.encoder.sentence_cache import CACHE_BYTES, Arrays, load_arrays, save_arrays
from relsim_core.models.finetuned.passages import Passage, by_length
from relsim_core.paths import cache_path
from relsim_core.progress import Progress

_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 16_384


class FrozenStates:
    """Of each token: after the frozen layers (`lower`), and after the tuned ones as they came (`upper`).

    Without `keeps_upper`, those are computed only when asked for.
    """

    def __init__(self, lm: LanguageModel, frozen: int, last: int, keeps_upper: bool) -> None:
        self._lower, self._upper = Layers(lm, 0, frozen), Layers(lm, frozen, last)
        self._folder, self._identity = cache_path("layers"), (model_id(lm.name), frozen, keeps_upper and last)
        self._keeps_upper = keeps_upper
        self._batch_tokens = _CPU_BATCH_TOKENS if lm.network.device.type == "cpu" else _GPU_BATCH_TOKENS

    def batches(self, passages: Sequence[Passage]) -> list[list[int]]:
        """As many at a time as this device reads best."""
        return by_length(passages, len(passages), self._batch_tokens)

    def fill_cache(self, passages: Sequence[Passage], progress: Progress) -> None:
        unread = [passage for passage in passages if not self._path(passage).exists()]
        done = 0
        for batch in self.batches(unread):
            progress("Reading sentences", done, len(unread))
            self._read([unread[position] for position in batch])
            done += len(batch)
        if unread:
            trim_cache(self._folder, CACHE_BYTES)

    @torch.no_grad()
    def both(self, passages: Sequence[Passage]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each of shape (tokens, width), for the passages end to end."""
        if not self._keeps_upper:
            lower = self.lower(passages)
            return lower, self._upper(inputs_of(passages), lower)
        arrays = self._cached(passages) or self._read(passages)
        lower, upper = (torch.from_numpy(np.concatenate(states)) for states in zip(*arrays, strict=True))
        device = self._lower.encoder.device
        return lower.to(device).float(), upper.to(device).float()

    def lower(self, passages: Sequence[Passage]) -> torch.Tensor:
        """Text that is only predicted for is not kept."""
        if arrays := self._cached(passages):
            return (
                torch.from_numpy(np.concatenate([lower for lower, _ in arrays])).to(self._lower.encoder.device).float()
            )
        return self._run_lower(passages)

    def _cached(self, passages: Sequence[Passage]) -> list[Arrays] | None:
        found = [arrays for passage in passages if (arrays := load_arrays(self._path(passage)))]
        return found if len(found) == len(passages) else None

    @torch.no_grad()
    def _run_lower(self, passages: Sequence[Passage]) -> torch.Tensor:
        # Rounded as in the cache, so that a prediction does not depend on what is there.
        return self._lower(inputs_of(passages)).half().float()

    @torch.no_grad()
    def _read(self, passages: Sequence[Passage]) -> list[Arrays]:
        lower = self._run_lower(passages)
        upper = self._upper(inputs_of(passages), lower) if self._keeps_upper else lower[:, :0]
        cuts = np.cumsum([passage.size for passage in passages])[:-1]
        arrays = list(zip(*(np.split(states.half().cpu().numpy(), cuts) for states in (lower, upper)), strict=True))
        for passage, own in zip(passages, arrays, strict=True):
            save_arrays(self._path(passage), own)
        return arrays

    def _path(self, passage: Passage) -> Path:
        return self._folder / digest(self._identity, passage.windows)


def inputs_of(passages: Sequence[Passage]) -> list[tuple[int, ...]]:
    return [window for passage in passages for window in passage.windows]
