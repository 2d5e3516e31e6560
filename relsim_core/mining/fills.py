"""Ask a masked language model which words of a class fill a gap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import lemminflect
import numpy as np
from scipy import sparse

from relsim_core.encoder.language_model import LanguageModel
from relsim_core.text.lemmas import noun_lemma
from relsim_core.text.word_classes import CONJUNCTIONS, FUNCTION_WORDS, MODALS, PARTICLES, PREPOSITIONS

GAP = "\0"
_BATCH_TOKENS = 512


def _noun(word: str) -> str | None:
    if len(word) < 3 or word in FUNCTION_WORDS or not lemminflect.getAllLemmas(word, "NOUN"):
        return None
    lemma = noun_lemma(word)
    return lemma if len(lemma) > 2 and lemma not in FUNCTION_WORDS else None


def _verb(word: str) -> str | None:
    lemmas = lemminflect.getAllLemmas(word, "VERB").get("VERB")
    if not lemmas or word in MODALS or word in PREPOSITIONS or word in PARTICLES:
        return None
    if word.endswith(("ing", "eed")) and word in lemmas:
        return word
    if word.endswith("ing"):
        return None
    # "found" and "saw" are more often past forms than verbs of their own.
    return next((lemma for lemma in lemmas if lemma != word), word)


def _participle(word: str) -> str | None:
    lemma = _verb(word)
    return word if lemma and lemma != "be" and word in lemminflect.getInflection(lemma, "VBN") else None


WORD_CLASSES: dict[str, Callable[[str], str | None]] = {
    "noun": _noun,
    "verb": _verb,
    "participle": _participle,
    "link": lambda word: word if word in PREPOSITIONS or word in CONJUNCTIONS else None,
    "adposition": lambda word: word if word in PREPOSITIONS or word in PARTICLES else None,
}
"""Each maps a word to the term it counts for, or to None if it is not of the class."""


@dataclass(frozen=True, eq=False)
class WordClass:
    """The rows of the model's output layer for the whole words of one class."""

    terms: list[str]
    weight: np.ndarray
    bias: np.ndarray
    token_terms: sparse.csr_array

    @cached_property
    def column_of(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def distribution(self, states: np.ndarray, temperature: float) -> np.ndarray:
        """Shape (gaps, terms): the chance of each term, given that the fill is of this class."""
        logits = (states @ self.weight.T + self.bias) / np.float32(temperature)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)) @ self.token_terms
        return odds / odds.sum(axis=1, keepdims=True)


@lru_cache(maxsize=2)
def word_classes(model: LanguageModel) -> dict[str, WordClass]:
    with model.lock:
        tokenizer, decoder = model.tokenizer, model.output_layer()
        spelled = {token.lstrip("Ġ▁") for token in tokenizer.get_vocab()}
        words = sorted(word for word in spelled if word.isascii() and word.isalpha() and word.islower())
        # A fragment such as "ing" is in the vocabulary, but takes other tokens when it follows a space.
        encodings = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    whole_words = [(word, ids[0]) for word, ids in zip(words, encodings, strict=True) if len(ids) == 1]
    classes = {}
    for name, term_of in WORD_CLASSES.items():
        members = {token: term for word, token in whole_words if (term := term_of(word))}
        tokens = list(members)
        terms, columns = np.unique(list(members.values()), return_inverse=True)
        bias = np.zeros(len(tokens)) if decoder.bias is None else _to_numpy(decoder.bias[tokens])
        classes[name] = WordClass(
            terms.tolist(),
            _to_numpy(decoder.weight[tokens]),
            bias.astype(np.float32),
            sparse.csr_array((np.ones(len(tokens), np.float32), (np.arange(len(tokens)), columns))),
        )
    return classes


@lru_cache(maxsize=1 << 14)
def tokens_of(model: LanguageModel, text: str) -> list[int]:
    """A `<mask>` or `</s>` in the user's text stays text."""
    with model.lock:
        return model.tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]


class Cloze(NamedTuple):
    ids: list[int]
    gaps: list[int]
    """The positions whose fills are wanted, rising. Most are masks."""


def gap_states(model: LanguageModel, prompts: Sequence[str]) -> list[np.ndarray]:
    """For each prompt, what the output layer would read at each `GAP`: shape (gaps, width)."""
    mask = model.tokenizer.mask_token_id
    with model.lock:
        encoded = model.tokenizer([p.replace(GAP, model.tokenizer.mask_token) for p in prompts])["input_ids"]
    return cloze_states(model, [Cloze(ids, [i for i, token in enumerate(ids) if token == mask]) for ids in encoded])


def cloze_states(model: LanguageModel, clozes: Sequence[Cloze]) -> list[np.ndarray]:
    """For each cloze, what the output layer would read at its gaps: shape (gaps, width)."""
    import torch

    states: dict[int, np.ndarray] = {}
    # Longest first, so that a batch's first prompt sets its width and the others need little padding.
    waiting = sorted(range(len(clozes)), key=lambda index: -len(clozes[index].ids))
    while waiting:
        size = max(1, _BATCH_TOKENS // len(clozes[waiting[0]].ids))
        batch, waiting = waiting[:size], waiting[size:]
        with model.lock, torch.inference_mode():
            inputs = model.tokenizer.pad({"input_ids": [clozes[index].ids for index in batch]}, return_tensors="pt")
            gaps = torch.zeros_like(inputs["input_ids"], dtype=torch.bool)
            for row, index in enumerate(batch):
                gaps[row, clozes[index].gaps] = True
            rows = _decoder_input(model, inputs.to(model.network.device), gaps.to(model.network.device))
        states.update(zip(batch, np.split(rows, np.cumsum(gaps.sum(1).tolist())[:-1]), strict=True))
    return [states[index] for index in range(len(clozes))]


def _decoder_input(model: LanguageModel, batch: Any, gaps: Any) -> np.ndarray:
    """Hooks keep this the same for every architecture, whatever its prediction head is called."""
    captured = []

    def keep_gaps(module: Any, inputs: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[gaps][None]

    def capture(module: Any, inputs: Any) -> Any:
        captured.append(inputs[0][0])
        return (inputs[0][:, :0],)

    with (
        model.network.base_model.register_forward_hook(keep_gaps),
        model.output_layer().register_forward_pre_hook(capture),
    ):
        model.network(**batch)
    return _to_numpy(captured[0])


def _to_numpy(tensor: Any) -> np.ndarray:
    return tensor.float().cpu().numpy()
