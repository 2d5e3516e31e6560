"""Read each sentence once: the state of every word, and how the words attend to each other."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from relsim_core.caching import digest, trim_cache
from relsim_core.encoder.context_encoder import first_layers
from relsim_core.encoder.language_model import LanguageModel, load_language_model, model_id
from relsim_core.encoder.sentence_cache import CACHE_BYTES, Arrays, load_arrays, save_arrays
from relsim_core.encoder.words import Words, split_words
from relsim_core.paths import cache_path
from relsim_core.progress import Progress, silent

VERSION = 1
MAX_WORDS = 600
"""In one sentence, counting punctuation. Attention takes memory in its square."""
SPELLING, WORDING, MEANING = range(3)
# As shares of the model's depth: of 12 layers, 0 to 2, 4 to 6 and 9 to 10.
_BANDS = ((0.0, 0.17), (0.33, 0.5), (0.72, 0.84))
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 512, 4096
# Words sorted by sentence length at a time: enough to need little padding, few enough to keep memory level.
_SORTED_TOGETHER = 10_000


@dataclass(frozen=True, eq=False)
class Reading:
    words: Words
    states: np.ndarray
    """Shape (words, bands, width), float16: the mean over a word's pieces and a band's layers."""
    packed_attention: np.ndarray
    """Shape (heads, words, words), uint8: 255 times the square root, which keeps small shares apart."""

    def attention(self) -> np.ndarray:
        """The share of each word's attention that each word gets, under every head of every layer read."""
        return np.square(self.packed_attention / np.float32(255))


Reader = Callable[[Sequence[str]], Iterable[Reading]]
"""Gives the readings of some sentences, in order."""


def read_sentences(
    sentences: Sequence[str], model: str, progress: Progress = silent, keep: bool = True
) -> Iterator[Reading]:
    """In order. Each must have from 1 to `MAX_WORDS` words. With `keep`, they come from the cache and go to it."""
    folder = cache_path("words") if keep else None
    identity, done = model_id(model), 0
    for chunk in _chunks(sentences):
        paths = {words.spelled: folder / _file_name(identity, words) for words in chunk} if folder else {}
        arrays = {spelled: found for spelled, path in paths.items() if (found := load_arrays(path))}
        unread = list(dict.fromkeys(words.spelled for words in chunk if words.spelled not in arrays))
        done += len(chunk) - len(unread)
        if unread:
            progress("Reading sentences", done, len(sentences))
            for spelled, computed in _encode(unread, load_language_model(model)):
                arrays[spelled] = computed
                if folder:
                    save_arrays(paths[spelled], computed)
                done += 1
                progress("Reading sentences", done, len(sentences))
            if folder:
                trim_cache(folder, CACHE_BYTES)
        yield from (Reading(words, *arrays[words.spelled]) for words in chunk)


def read_missing(sentences: Sequence[str], model: str, progress: Progress = silent) -> None:
    """Fill the cache in one go, with one progress bar."""
    for _ in read_sentences(_unread(sentences, model), model, progress):
        pass


def _unread(sentences: Sequence[str], model: str) -> list[str]:
    folder, identity = cache_path("words"), model_id(model)
    distinct = dict.fromkeys(sentences)
    return [text for text in distinct if not (folder / _file_name(identity, split_words(text))).exists()]


def _chunks(sentences: Sequence[str]) -> Iterator[list[Words]]:
    chunk, size = [], 0
    for words in map(split_words, sentences):
        chunk.append(words)
        size += len(words.spelled)
        if size >= _SORTED_TOGETHER:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _file_name(identity: str, words: Words) -> str:
    return digest(VERSION, identity, words.spelled)


class Window(NamedTuple):
    """One input of the model: a sentence, or a stretch of one that has more pieces than the model takes."""

    sentence: int
    ids: list[int]
    overlaps: np.ndarray
    """Shape (the sentence's words, ids): 1 where the piece is part of the word."""


def _encode(sentences: Sequence[tuple[str, ...]], lm: LanguageModel) -> Iterator[tuple[tuple[str, ...], Arrays]]:
    """Each sentence with its arrays, the longest first."""
    waiting = sorted(windows_of(sentences, lm), key=lambda window: -len(window.ids))
    windows_left = np.bincount([window.sentence for window in waiting])
    batch_tokens = _CPU_BATCH_TOKENS if lm.network.device.type == "cpu" else _GPU_BATCH_TOKENS
    unfinished: dict[int, Arrays] = {}
    while waiting:
        size = max(1, batch_tokens // len(waiting[0].ids))
        batch, waiting = waiting[:size], waiting[size:]
        for window, arrays in zip(batch, _read_batch(batch, lm), strict=True):
            if earlier := unfinished.pop(window.sentence, None):
                arrays = earlier[0] + arrays[0], np.maximum(earlier[1], arrays[1])
            windows_left[window.sentence] -= 1
            if windows_left[window.sentence]:
                unfinished[window.sentence] = arrays
            else:
                yield sentences[window.sentence], arrays


def windows_of(sentences: Sequence[tuple[str, ...]], lm: LanguageModel) -> Iterator[Window]:
    with lm.lock:
        # A `<mask>` or `</s>` in the user's text stays text.
        encoded = lm.tokenizer(
            ["".join(spelled) for spelled in sentences],
            split_special_tokens=True,
            truncation=True,
            max_length=lm.most_tokens,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
    rows = zip(encoded["overflow_to_sample_mapping"], encoded["input_ids"], encoded["offset_mapping"], strict=True)
    for sentence, ids, offsets in rows:
        lengths = np.array([len(word) for word in sentences[sentence]])[:, None]
        word_ends = lengths.cumsum(axis=0)
        piece_starts, piece_ends = np.array(offsets).T
        overlaps = (piece_starts < word_ends) & (piece_ends > word_ends - lengths)
        yield Window(sentence, ids, overlaps.astype(np.float32))


def _read_batch(windows: Sequence[Window], lm: LanguageModel) -> list[Arrays]:
    import torch

    lengths = np.array([len(window.ids) for window in windows])
    real = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(real.shape, lm.tokenizer.pad_token_id or 0)
    ids[real] = [token for window in windows for token in window.ids]
    depth, device = lm.network.config.num_hidden_layers, lm.network.device
    bands = [range(round(low * depth), round(high * depth) + 1) for low, high in _BANDS]
    with lm.lock, torch.inference_mode(), _showing_attention(lm.network.base_model, bands[-1][-1]) as encoder:
        output = encoder(
            input_ids=torch.from_numpy(ids).to(device),
            attention_mask=torch.from_numpy(real).to(device).long(),
            output_hidden_states=True,
            output_attentions=True,
        )
    means = [sum(output.hidden_states[layer].float() for layer in band) / len(band) for band in bands]
    states, attention = torch.stack(means, dim=1), torch.cat(output.attentions[: bands[-1][-1]], dim=1)
    results = []
    for row, window in enumerate(windows):
        size, overlaps = len(window.ids), torch.from_numpy(window.overlaps).to(device)
        mean_of_pieces = overlaps / overlaps.sum(dim=1, keepdim=True).clamp(min=1)
        shared_among_words = (overlaps / overlaps.sum(dim=0).clamp(min=1)).T
        word_states = (mean_of_pieces @ states[row, :, :size]).transpose(0, 1).half().contiguous()
        shares = mean_of_pieces @ attention[row, :, :size, :size].float() @ shared_among_words
        packed = (shares.clamp(max=1).sqrt() * 255).round().byte()
        results.append((word_states.cpu().numpy(), packed.cpu().numpy()))
    return results


@contextmanager
def _showing_attention(network: Any, layers: int) -> Iterator[Any]:
    """The fused kernels never form the attention weights. On inputs as short as sentences they save little."""
    usual = network.config._attn_implementation
    network.set_attn_implementation("eager")
    try:
        with first_layers(network, layers) as encoder:
            yield encoder
    finally:
        network.set_attn_implementation(usual)
