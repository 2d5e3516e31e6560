"""A pair of mentions as a point, made from one reading of its sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.encoder.one_pass import MAX_WORDS, MEANING, SPELLING, WORDING, Reader, Reading
from relsim_core.encoder.word_space import WordSpace
from relsim_core.encoder.words import split_words
from relsim_core.models.base import State
from relsim_core.models.kernel.settings import all_weights

CHANNEL_WEIGHTS = {
    "modifier in context": 1.5,
    "head in context": 1.5,
    "words between, meaning": 1.0,
    "words between, wording": 1.5,
    "words next to each": 1.0,
    "words that both attend to": 1.0,
    "attention to each other": 2.0,
    "mention types": 1.0,
    "order and distance": 1.0,
}
SHARPNESS = 1.5
# Soft bins of the logarithm of the number of words between.
_DISTANCES = np.arange(-0.5, 5, 0.5, dtype=np.float32)
_FAINT_ATTENTION = 1e-3
# The first layers' heads attend by position more than by meaning.
_LOW_HEADS = 0.3

_Part = tuple[str, float, np.ndarray]
"""A channel, this part's share of its weight, and values of shape (pairs, d)."""


@dataclass(frozen=True, eq=False)
class PairSpace:
    words: WordSpace
    types: Sequence[str]
    weights: Mapping[str, float]
    centres: Sequence[np.ndarray] = ()
    """The mean of each part over the landmarks."""
    attention_spread: np.ndarray | None = None

    def fitted(self, landmarks: Sequence[Example], read: Reader) -> tuple["PairSpace", np.ndarray]:
        """This space centred on the landmarks, and their points in it."""
        parts = self._parts(landmarks, read)
        attention = next(values for channel, _, values in parts if channel == "attention to each other")
        centres = [values.mean(axis=0) for _, _, values in parts]
        space = replace(self, centres=centres, attention_spread=attention.std(axis=0) + 0.05)
        return space, space._joined(parts)

    def points(self, examples: Sequence[Example], read: Reader) -> np.ndarray:
        """Shape (examples, d), float32, of length 1 at most. Each distinct sentence is read once."""
        return self._joined(self._parts(examples, read))

    def state(self) -> State:
        return vars(self) | {"words": vars(self.words)}

    @classmethod
    def restored(cls, state: State) -> "PairSpace":
        fields: State = state | {"words": WordSpace(**state["words"])}
        return cls(**fields)

    def _joined(self, parts: list[_Part]) -> np.ndarray:
        blocks = []
        for (channel, share, values), centre in zip(parts, self.centres, strict=True):
            if channel not in {"mention types", "order and distance"}:
                values -= centre
            if channel == "attention to each other":
                values /= self.attention_spread
            lengths = np.sqrt(np.einsum("pd,pd->p", values, values)).clip(1e-6)
            values *= (np.sqrt(share * self.weights[channel]) / lengths)[:, None]
            blocks.append(values)
        return np.concatenate(blocks, axis=1)

    def _parts(self, examples: Sequence[Example], read: Reader) -> list[_Part]:
        rows_of: dict[str, list[int]] = {}
        examples = [within_limit(example) for example in examples]
        for row, example in enumerate(examples):
            rows_of.setdefault(example.text, []).append(row)
        parts: list[_Part] = []
        for rows, reading in zip(rows_of.values(), read(list(rows_of)), strict=True):
            own = self._sentence_parts([examples[row] for row in rows], reading)
            if not parts:
                parts = [(*part[:2], np.empty((len(examples), part[2].shape[1]), np.float32)) for part in own]
            for (_, _, all_values), (_, _, values) in zip(parts, own, strict=True):
                all_values[rows] = values
        return parts

    def _sentence_parts(self, examples: Sequence[Example], reading: Reading) -> list[_Part]:
        spans = sorted({span for x in examples for span in (x.modifier_span, x.head_span)})
        index = {span: i for i, span in enumerate(spans)}
        modifiers = np.array([index[x.modifier_span] for x in examples])
        heads = np.array([index[x.head_span] for x in examples])
        starts, ends = np.array([reading.words.covering(span) for span in spans]).T
        states = self.words.project(reading)
        size = states.shape[1]

        inside = _ranges(starts, ends, size)
        mentions = _mean_over(inside) @ states
        # Mentions that touch or overlap have no words between; the two at their seam stand in.
        gap_starts, gap_ends = np.minimum(ends[modifiers], ends[heads]), np.maximum(starts[modifiers], starts[heads])
        distances = (gap_ends - gap_starts).clip(0)
        gaps = _ranges(gap_starts - (distances == 0), np.maximum(gap_ends, gap_starts + 1), size)
        between = _mean_over(gaps) @ states

        attended = _mean_over(inside) @ reading.attention()
        to_mentions = np.log(attended @ inside.T + _FAINT_ATTENTION)
        mutual = np.concatenate([to_mentions[:, modifiers, heads], to_mentions[:, heads, modifiers]]).T
        # Localized context pooling (Zhou et al., 2021): a word counts by the product of both mentions' attention.
        by_word = np.ascontiguousarray(attended[int(_LOW_HEADS * len(attended)) :].transpose(2, 1, 0))
        shared = (by_word @ by_word.transpose(0, 2, 1))[:, modifiers, heads].T
        shared *= (1 - inside[modifiers]) * (1 - inside[heads])

        types = np.array([x.types for x in examples])[:, :, None] == np.array(self.types, dtype=str)
        modifier_first = np.array([x.modifier_span < x.head_span for x in examples])
        return [
            ("modifier in context", 2 / 3, mentions[MEANING, modifiers]),
            ("modifier in context", 1 / 3, mentions[WORDING, modifiers]),
            ("head in context", 2 / 3, mentions[MEANING, heads]),
            ("head in context", 1 / 3, mentions[WORDING, heads]),
            ("words between, meaning", 1, between[MEANING]),
            ("words between, wording", 2 / 3, between[WORDING]),
            ("words between, wording", 1 / 3, between[SPELLING]),
            ("words next to each", 1 / 2, states[WORDING, gap_starts.clip(max=size - 1)]),
            ("words next to each", 1 / 2, states[WORDING, (gap_ends - 1).clip(0)]),
            ("words that both attend to", 1, _mean_over(shared) @ states[MEANING]),
            ("attention to each other", 1, mutual),
            ("mention types", 1, types.reshape(len(examples), 2 * len(self.types))),
            ("order and distance", 1 / 2, np.stack([modifier_first, ~modifier_first], axis=1)),
            ("order and distance", 1 / 2, np.exp(-2 * (np.log1p(distances)[:, None] - _DISTANCES) ** 2)),
        ]


def pair_weights(given: Mapping[str, float] | None, without: Sequence[str]) -> dict[str, float]:
    """A weight for every channel, adding up to 1: 0 for any not given, or the usual ones for None."""
    weights = all_weights(CHANNEL_WEIGHTS if given is None else given, without, CHANNEL_WEIGHTS)
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def similarities(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The kernel between two sets of points: `exp(SHARPNESS * (cosine - 1))`."""
    values = left @ right.T
    values -= 1
    values *= SHARPNESS
    return np.exp(values, out=values)


def within_limit(example: Example) -> Example:
    """Of a text over `MAX_WORDS`, only the words round each mention's start are read."""
    if len(example.text) <= MAX_WORDS or len((words := split_words(example.text)).spelled) <= MAX_WORDS:
        return example
    reach, spans = MAX_WORDS // 4 - 1, (example.modifier_span, example.head_span)
    stretches = []
    for start, _ in sorted(map(words.covering, spans)):
        stretches.append(words.characters((max(start - reach, 0), min(start + reach, len(words.spelled)))))
    (first_start, first_end), (second_start, second_end) = stretches
    if second_start <= first_end:
        first_end = second_start = second_end
    text = f"{example.text[first_start:first_end]} {example.text[second_start:second_end]}"

    def moved(span: tuple[int, int]) -> tuple[int, int]:
        if span[0] < first_end:
            return span[0] - first_start, min(span[1], first_end) - first_start
        return span[0] - second_end + len(text), min(span[1], second_end) - second_end + len(text)

    return replace(example, text=text, modifier_span=moved(spans[0]), head_span=moved(spans[1]))


def _ranges(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Shape (ranges, size): 1 inside each range."""
    positions = np.arange(size)
    return ((positions >= starts[:, None]) & (positions < ends[:, None])).astype(np.float32)


def _mean_over(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-9)
