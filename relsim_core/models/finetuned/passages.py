"""What the network reads: a passage of tokens, and where in it each pair and each word stands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.encoder.context_prompt import Prompter
from relsim_core.encoder.language_model import LanguageModel
from relsim_core.encoder.one_pass import windows_of
from relsim_core.encoder.words import Words, split_words
from relsim_core.models.kernel.pair_space import within_limit

VIEWS = 5
"""A pair is seen through this many runs of tokens: its modifier, its head, two that differ by kind of passage, and
the words between."""
FLIPPED_VIEWS = [1, 0, 3, 2, 4]
_DISTANCES = 7
LAYOUTS = 2 * _DISTANCES


@dataclass(frozen=True, eq=False)
class Passage:
    text: str
    windows: tuple[tuple[int, ...], ...]
    """The encoder's inputs: one, unless the sentence is too long for it. Tokens are counted through them all."""
    rows: np.ndarray
    """Its pairs' positions among the examples."""
    views: np.ndarray
    """Shape (pairs, VIEWS, 2): the start and end of each run of tokens."""
    layouts: np.ndarray
    """For each pair, a number for its mentions' order and distance."""
    words: np.ndarray | None = None
    """Shape (words, 2): each word's tokens, where the passage is a whole sentence."""

    @property
    def size(self) -> int:
        return sum(map(len, self.windows))


def prompted_passages(examples: Sequence[Example], lm: LanguageModel) -> list[Passage]:
    """One for each example: `kernel`'s prompt. Its own two views are the masks of the two directions."""
    with lm.lock:
        prompter = Prompter(lm.tokenizer, lm.most_tokens)
        prompts = [prompter.prompt(example) for example in examples]
    passages = []
    for row, (example, prompt) in enumerate(zip(examples, prompts, strict=True)):
        places = prompt.positions
        # Arguments that touch have no words between, and one of unknown characters may have no token.
        both = places["modifier"] + places["head"] or places["forward"]
        runs = [places[name] or both for name in ("modifier", "head", "forward", "backward", "between")]
        views = np.array([[(min(run), max(run) + 1) for run in runs]])
        passages.append(Passage(example.text, (tuple(prompt.ids),), np.array([row]), views, np.zeros(1, np.int64)))
    return passages


def sentence_passages(examples: Sequence[Example], lm: LanguageModel, more: Iterable[str] = ()) -> list[Passage]:
    """One for each sentence of the examples or of `more`. Its own two views are the first and last words between."""
    examples = [within_limit(example) for example in examples]
    rows_of: dict[str, list[int]] = {text: [] for text in more}
    for row, example in enumerate(examples):
        rows_of.setdefault(example.text, []).append(row)
    sentences = list(map(split_words, rows_of))
    windows: list[list] = [[] for _ in sentences]
    for window in windows_of([words.spelled for words in sentences], lm):
        windows[window.sentence].append(window)

    passages = []
    for (text, rows), words, own in zip(rows_of.items(), sentences, windows, strict=True):
        overlaps = np.concatenate([window.overlaps for window in own], axis=1)
        starts, ends = overlaps.argmax(axis=1), overlaps.shape[1] - overlaps[:, ::-1].argmax(axis=1)
        runs, layouts = _word_runs([examples[row] for row in rows], words)
        first_tokens = starts[runs[..., 0]]
        views = np.stack([first_tokens, np.maximum(ends[runs[..., 1] - 1], first_tokens + 1)], axis=2)
        ids = tuple(tuple(window.ids) for window in own)
        passages.append(Passage(text, ids, np.array(rows, np.int64), views, layouts, np.stack([starts, ends], axis=1)))
    return passages


def _word_runs(examples: Sequence[Example], words: Words) -> tuple[np.ndarray, np.ndarray]:
    """The views of each pair, counted in words, and its layout."""
    covering = {span: words.covering(span) for x in examples for span in (x.modifier_span, x.head_span)}
    runs, layouts = [], []
    for example in examples:
        modifier, head = covering[example.modifier_span], covering[example.head_span]
        start, end = min(modifier[1], head[1]), max(modifier[0], head[0])
        distance = max(end - start, 0)
        if not distance:
            # Mentions that touch or overlap: the two words at their seam stand in.
            start, end = start - 1, min(start + 1, len(words.spelled))
        runs.append([modifier, head, (start, start + 1), (end - 1, end), (start, end)])
        order = _DISTANCES if example.modifier_span < example.head_span else 0
        layouts.append(order + min(distance.bit_length(), _DISTANCES - 1))
    return np.array(runs, np.int64).reshape(-1, VIEWS, 2), np.array(layouts, np.int64)


def by_length(passages: Sequence[Passage], most: int, most_tokens: int) -> list[list[int]]:
    """Batches of positions, with passages of about one length together so that little is padding."""
    waiting = sorted(range(len(passages)), key=lambda position: -passages[position].size)
    batches, start = [], 0
    while start < len(waiting):
        size = max(1, min(most, most_tokens // passages[waiting[start]].size))
        batches.append(waiting[start : start + size])
        start += size
    return batches
