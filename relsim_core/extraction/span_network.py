"""A small network that gives every short run of words a type, or none. It reads frozen word states."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from relsim_core.progress import Progress

Weights = dict[str, Any]
HIDDEN, SPAN_HIDDEN = 192, 96
EPOCHS, FEWEST_STEPS, MOST_STEPS = 18, 150, 4000
BATCH_SENTENCES = 16
RATE, DECAY, DROPOUT = 3e-3, 0.05, 0.3


def span_probabilities(weights: Weights, sentences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each sentence's states, shape (first words, lengths, 1 + types). Type 0 is "no mention"."""
    import torch

    with torch.inference_mode():
        tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
        inputs, first_words, lengths = _packed(sentences, len(weights["length"]))
        probabilities = _logits(tensors, inputs, first_words, lengths).softmax(dim=1).numpy()
    real = [_fitting(len(states), len(weights["length"])) for states in sentences]
    grids = [np.zeros((*cells.shape, probabilities.shape[1]), np.float32) for cells in real]
    for grid, cells, own in zip(grids, real, np.split(probabilities, np.cumsum([r.sum() for r in real])), strict=False):
        grid[cells] = own
    return grids


def train_network(
    sentences: Sequence[np.ndarray], targets: Sequence[np.ndarray], classes: int, progress: Progress
) -> Weights:
    """`targets` have shape (first words, lengths). The same input always gives the same weights."""
    import torch

    random, longest = np.random.default_rng(0), targets[0].shape[1]
    initial = _initial_weights(sentences[0].shape[1], longest, classes, random)
    weights = {name: torch.from_numpy(array).requires_grad_() for name, array in initial.items()}
    steps = min(max(EPOCHS * len(sentences) // BATCH_SENTENCES, FEWEST_STEPS), MOST_STEPS)
    optimiser = torch.optim.AdamW(weights.values(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1, anneal_strategy="linear")
    epochs = math.ceil(steps * BATCH_SENTENCES / len(sentences))
    order = np.concatenate([random.permutation(len(sentences)) for _ in range(epochs)])

    def dropped(values: Any) -> Any:
        kept = random.integers(256, size=values.shape, dtype=np.uint8) >= 256 * DROPOUT
        return values * torch.from_numpy(kept / np.float32(1 - DROPOUT))

    for step in range(steps):
        progress("Learning to find mentions", step, steps)
        batch = np.unique(order[step * BATCH_SENTENCES : (step + 1) * BATCH_SENTENCES]).tolist()
        wanted = np.concatenate([targets[row][_fitting(*targets[row].shape)] for row in batch])
        logits = _logits(weights, *_packed([sentences[row] for row in batch], longest), dropped)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits, torch.from_numpy(wanted).long()).backward()
        optimiser.step()
        schedule.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def _initial_weights(width: int, longest: int, classes: int, random: np.random.Generator) -> Weights:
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


def _packed(sentences: Sequence[np.ndarray], longest: int) -> tuple[Any, Any, Any]:
    """The sentences end to end with a blank word between, and each run's first word and its length less one."""
    import torch

    blank = np.zeros((1, sentences[0].shape[1]), np.float32)
    inputs = np.concatenate([blank, *(part for states in sentences for part in (states, blank))], dtype=np.float32)
    no_run = np.zeros((1, longest), bool)
    runs = np.concatenate(
        [no_run, *(part for states in sentences for part in (_fitting(len(states), longest), no_run))]
    )
    first_words, lengths = np.nonzero(runs)
    return torch.from_numpy(inputs), torch.from_numpy(first_words), torch.from_numpy(lengths)


def _logits(weights: Weights, inputs: Any, first_words: Any, lengths: Any, dropped: Any = lambda values: values) -> Any:
    """A run is the sum of its first word, its last word, the mean of its words and its length."""
    import torch

    words = dropped((dropped(inputs) @ weights["word"] + weights["word_bias"]).relu())
    neighbourhoods = torch.cat([words.roll(1, 0), words, words.roll(-1, 0)], dim=1)
    words = words + dropped((neighbourhoods @ weights["context"]).relu())
    as_first, as_last, as_inner = (words @ weights["roles"]).chunk(3, dim=1)
    sums, last_words = as_inner.cumsum(dim=0), first_words + lengths
    means = (sums.index_select(0, last_words) - sums.index_select(0, first_words - 1)) / (lengths[:, None] + 1)
    ends = as_first.index_select(0, first_words) + as_last.index_select(0, last_words)
    runs = (ends + means + weights["length"].index_select(0, lengths)).relu()
    return runs @ weights["type"] + weights["type_bias"]
