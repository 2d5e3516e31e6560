"""What the model reads for an example: the words around its arguments, then a prompt for each direction.

... the [fire] was caused by a [spark] in the ... The fire <mask><mask> the spark. The spark <mask><mask> the fire.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from relsim_core.data.dataset import Example
from relsim_core.errors import RelSimError

SIDE_WORDS = 6
"""Words read before the first argument and after the second. More only distract, and cost time."""
_SIDE_TOKENS = 20
_BETWEEN_TOKENS = 96
_PROMPT_ARGUMENT_TOKENS = 12
# No token is this long, so text further away need not be tokenised.
_TOKEN_CHARACTERS = 30
_WORD = re.compile(r"\s*\S+")


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    positions: dict[str, list[int]]
    """Where in `ids` these stand: `modifier`, `head`, `between`, and the `forward` and `backward` mask."""


class Prompter:
    """Tokenises piece by piece, so that an argument's edge is a token's edge with any tokenizer."""

    def __init__(self, tokenizer: Any, limit: int) -> None:
        self._limit, self._mask = limit, tokenizer.mask_token_id
        # A `<mask>` or `</s>` in the user's text stays text.
        self._tokens: Callable[[str], list[int]] = lru_cache(maxsize=50_000)(
            lambda text: tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        )
        framed = tokenizer(tokenizer.mask_token)["input_ids"]
        middle = framed.index(self._mask)
        self._opening, self._closing = framed[:middle], framed[middle + 1 :]

    def prompt(self, example: Example) -> Prompt:
        pieces: list[tuple[tuple[str, ...], list[int]]] = [((), self._opening)]
        if example.has_sentence:
            pieces += self._window(example)
        stand_ins = not example.has_sentence
        pieces += self._question(example.modifier, example.head, "forward", stand_ins)
        pieces += self._question(example.head, example.modifier, "backward", False)
        pieces.append(((), self._closing))
        prompt = Prompt([], {name: [] for name in ("modifier", "head", "between", "forward", "backward")})
        for names, ids in pieces:
            for name in names:
                prompt.positions[name] += range(len(prompt.ids), len(prompt.ids) + len(ids))
            prompt.ids.extend(ids)
        if len(prompt.ids) > self._limit:
            raise RelSimError(
                f"Example {example.id!r} is too long for the language model: its arguments and the words around "
                f"them take {len(prompt.ids)} tokens, and the limit is {self._limit}. Mark shorter arguments."
            )
        return prompt

    def _window(self, example: Example) -> list[tuple[tuple[str, ...], list[int]]]:
        text, spans = example.text, {"modifier": example.modifier_span, "head": example.head_span}
        edges = sorted({edge for span in spans.values() for edge in span})
        # A space belongs to the word after it.
        cuts = [edge - (edge > 0 and text[edge - 1].isspace()) for edge in edges]
        reach = _SIDE_TOKENS * _TOKEN_CHARACTERS
        before = _WORD.findall(text[max(cuts[0] - reach, 0) : cuts[0]])
        pieces: list[tuple[tuple[str, ...], list[int]]] = [((), self._words(before[-SIDE_WORDS:])[-_SIDE_TOKENS:])]
        for (start, end), cut in zip(pairwise(edges), pairwise(cuts), strict=True):
            inside = tuple(name for name, span in spans.items() if span[0] <= start and end <= span[1])
            part = text[slice(*cut)]
            pieces.append((inside, self._words(_WORD.findall(part))) if inside else (("between",), self._ends(part)))
        after = _WORD.findall(text[cuts[-1] : cuts[-1] + reach])
        ids = self._words(after[:SIDE_WORDS])[:_SIDE_TOKENS]
        finished = after[:SIDE_WORDS] and after[:SIDE_WORDS][-1].rstrip("\"')”’").endswith((".", "!", "?"))
        return [*pieces, ((), ids if finished else ids + self._tokens("."))]

    def _ends(self, between: str) -> list[int]:
        """Of a long stretch between the arguments, the part next to each."""
        half = _BETWEEN_TOKENS // 2
        reach = half * _TOKEN_CHARACTERS
        near = between if len(between) <= 2 * reach else between[:reach] + between[-reach:]
        ids = self._words(_WORD.findall(near))
        return ids if len(ids) <= _BETWEEN_TOKENS else ids[:half] + ids[-half:]

    def _words(self, words: list[str]) -> list[int]:
        """Any run of white space reads as one space."""
        return [i for word in words for i in self._tokens(" " * word[0].isspace() + word.lstrip())]

    def _question(self, first: str, second: str, name: str, stand_ins: bool) -> list[tuple[tuple[str, ...], list[int]]]:
        """With no sentence, the prompt's own words stand in for the sentence's."""
        subject, target = (self._words(_WORD.findall(f" {x}"))[-_PROMPT_ARGUMENT_TOKENS:] for x in (first, second))
        return [
            ((), self._tokens(" The")),
            (("modifier",) * stand_ins, subject),
            (("between",) * stand_ins, [self._mask]),
            ((name,), [self._mask]),
            ((), self._tokens(" the")),
            (("head",) * stand_ins, target),
            ((), self._tokens(".")),
        ]
