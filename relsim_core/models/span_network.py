"""A small network that gives every short run of words a type, or none, from the words' states."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from relsim_core.caching import digest
from relsim_core.progress import Progress

Weights = dict[str, Any]
Dropout = Callable[[Any], Any]
HIDDEN, SPAN_HIDDEN = 192, 96
EPOCHS, FEWEST_STEPS, MOST_STEPS = 18, 150, 4000
BATCH_SENTENCES = 16
RATE, DECAY, DROPOUT = 3e-3, 0.05, 0.3


@dataclass(frozen=True, eq=False)
class SpanTargets:
    """The mentions of some sentences, as the network learns them."""

    types: Sequence[str]
    longest: int
    """In words."""
    grids: Mapping[str, np.ndarray]
    """For each sentence, shape (first words, lengths): 1 for the first type and so on, or 0 for no mention."""

    def of_runs(self, sentence: str) -> np.ndarray | None:
        """In the order of `run_logits`."""
        grid = self.grids.get(sentence)
        return None if grid is None else grid[_fitting(*grid.shape)]

    @property
    def digest(self) -> str:
        return digest(self.types, list(self.grids), *self.grids.values())


def no_dropout(values: Any) -> Any:
    return values


def dropout(share: float, random: np.random.Generator) -> Dropout:
    """From a generator of the caller's own: PyTorch's is shared by all threads."""

    def dropped(values: Any) -> Any:
        kept = random.integers(256, size=values.shape, dtype=np.uint8) >= 256 * share
        return values * values.new_tensor(kept / np.float32(1 - share))

    return dropped


def span_probabilities(weights: Weights, sentences: Sequence[Any]) -> list[np.ndarray]:
    """For each sentence's states, shape (first words, lengths, 1 + types). Type 0 is "no mention"."""
    import torch

    with torch.inference_mode():
        tensors = {name: torch.as_tensor(array) for name, array in weights.items()}
        probabilities = run_logits(tensors, sentences).softmax(dim=1).cpu().numpy()
    real = [_fitting(len(states), len(weights["length"])) for states in sentences]
    grids = [np.zeros((*cells.shape, probabilities.shape[1]), np.float32) for cells in real]
    for grid, cells, own in zip(grids, real, np.split(probabilities, np.cumsum([r.sum() for r in real])), strict=False):
        grid[cells] = own
    return grids


def train_network(states: Mapping[str, np.ndarray], targets: SpanTargets, progress: Progress) -> Weights:
    """On the frozen `states` of some of the targets' sentences. The same input always gives the same weights."""
    import torch

    random, texts = np.random.default_rng(0), list(states)
    initial = initial_weights(states[texts[0]].shape[1], targets.longest, len(targets.types) + 1, random)
    weights = {name: torch.from_numpy(array).requires_grad_() for name, array in initial.items()}
    steps = min(max(EPOCHS * len(texts) // BATCH_SENTENCES, FEWEST_STEPS), MOST_STEPS)
    optimiser = torch.optim.AdamW(weights.values(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1, anneal_strategy="linear")
    epochs = math.ceil(steps * BATCH_SENTENCES / len(texts))
    order = np.concatenate([random.permutation(len(texts)) for _ in range(epochs)])
    for step in range(steps):
        progress("Learning to find mentions", step, steps)
        batch = [texts[row] for row in np.unique(order[step * BATCH_SENTENCES : (step + 1) * BATCH_SENTENCES])]
        wanted = np.concatenate([targets.of_runs(text) for text in batch])
        logits = run_logits(weights, [states[text] for text in batch], dropout(DROPOUT, random))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits, torch.from_numpy(wanted).long()).backward()
        optimiser.step()
        schedule.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def initial_weights(width: int, longest: int, classes: int, random: np.random.Generator) -> Weights:
    shapes = {
        "word": (width, HIDDEN),
        "context": (3 * HIDDEN, HIDDEN),
        "roles": (HIDDEN, 3 * SPAN_HIDDEN),
        "type": (SPAN_HIDDEN, classes),
    }
    weights = {name: random.normal(0, 0.5 / math.sqrt(shape[0]), shape) for name, shape in shapes.items()}
    weights |= {"word_bias": np.zeros(HIDDEN), "length": np.zeros((longest, SPAN_HIDDEN))}
    # Nearly all runs of words are no mention.
    weights["type_bias"] = np.where(np.arange(classes) == 0, 5.0, 0.0)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _fitting(words: int, longest: int) -> np.ndarray:
    """Shape (first words, lengths): whether the run ends within the sentence."""
    return np.add.outer(np.arange(words), np.arange(longest)) < words


def run_logits(weights: Weights, sentences: Sequence[Any], dropped: Dropout = no_dropout) -> Any:
    """Shape (runs, 1 + types). A run is the sum of its first word, its last word, the mean of its words and its length.

    The sentences' states, arrays or tensors, are read end to end with a blank word between.
    """
    import torch

    longest, device = len(weights["length"]), weights["word"].device
    blank, no_run = torch.zeros((1, len(weights["word"])), device=device), np.zeros((1, longest), bool)
    inputs = torch.cat([blank, *(part for states in sentences for part in (torch.as_tensor(states).float(), blank))])
    fitting = [no_run, *(part for states in sentences for part in (_fitting(len(states), longest), no_run))]
    first_words, lengths = (torch.from_numpy(x).to(device) for x in np.nonzero(np.concatenate(fitting)))

    words = dropped((dropped(inputs) @ weights["word"] + weights["word_bias"]).relu())
    neighbourhoods = torch.cat([words.roll(1, 0), words, words.roll(-1, 0)], dim=1)
    words = words + dropped((neighbourhoods @ weights["context"]).relu())
    as_first, as_last, as_inner = (words @ weights["roles"]).chunk(3, dim=1)
    sums, last_words = as_inner.cumsum(dim=0), first_words + lengths
    means = (sums.index_select(0, last_words) - sums.index_select(0, first_words - 1)) / (lengths[:, None] + 1)
    ends = as_first.index_select(0, first_words) + as_last.index_select(0, last_words)
    runs = (ends + means + weights["length"].index_select(0, lengths)).relu()
    return runs @ weights["type"] + weights["type_bias"]
