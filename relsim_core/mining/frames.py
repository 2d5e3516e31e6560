"""Nakov and Kozareva's patterns written into an example's own sentence, so that one pass of the model fills them all.

... is basically the guy (or _ or similar _) who makes coffee (or _ or similar _) and goes to the.
The guy _ the coffee. The coffee _ the guy.
"""

from collections.abc import Sequence

import numpy as np

from relsim_core.encoder.language_model import LanguageModel
from relsim_core.mining.fills import Cloze, cloze_states, tokens_of
from relsim_core.mining.window import Window

NOUN_FRAME = " (or _ or similar _)"
VERB_FRAME = " The X _ the Y."
_SIDE_TOKENS, _ARGUMENT_TOKENS, _BETWEEN_TOKENS = 16, 16, 64
# Each argument's gaps, by their order in the prompt. At the noun's own place the model offers words to replace it.
_FIRST = {"substitutes": 0, "cohyponyms": 1, "hypernyms": 2, "verbs": 6}
_SECOND = {"substitutes": 3, "cohyponyms": 4, "hypernyms": 5, "verbs": 7}


def window_states(model: LanguageModel, windows: Sequence[Window]) -> list[dict[str, np.ndarray]]:
    """For the first argument and the second, each gap's states: shape (windows, width). It is its verbs' subject."""
    with model.lock:
        clozes = [_Writer(model).cloze(window) for window in windows]
    states = np.stack(cloze_states(model, clozes))
    return [{name: states[:, gap] for name, gap in gaps.items()} for gaps in (_FIRST, _SECOND)]


class _Writer:
    """Tokenises piece by piece, so that the gaps' positions are known with any tokenizer."""

    def __init__(self, model: LanguageModel) -> None:
        self._model, self._mask = model, model.tokenizer.mask_token_id
        framed = model.tokenizer(model.tokenizer.mask_token)["input_ids"]
        middle = framed.index(self._mask)
        self._ids, self._closing = framed[:middle], framed[middle + 1 :]
        self._gaps: list[int] = []

    def cloze(self, window: Window) -> Cloze:
        self._ids += self._tokens(window.before)[-_SIDE_TOKENS:]
        self._argument(window.first if window.before else window.first.lstrip())
        between, half = self._tokens(window.between), _BETWEEN_TOKENS // 2
        self._ids += between if len(between) <= _BETWEEN_TOKENS else between[:half] + between[-half:]
        self._argument(window.second)
        self._ids += self._tokens(_closed(window.after))[:_SIDE_TOKENS]
        self._question(window.first, window.second)
        self._question(window.second, window.first)
        return Cloze(self._ids + self._closing, self._gaps)

    def _argument(self, nominal: str) -> None:
        modifiers, space, last_word = nominal.rpartition(" ")
        self._ids += self._tokens(modifiers)[-_ARGUMENT_TOKENS:]
        self._gaps.append(len(self._ids))
        self._ids += self._tokens(space + last_word)[:_ARGUMENT_TOKENS] or [self._mask]
        self._frame(NOUN_FRAME)

    def _question(self, subject: str, target: str) -> None:
        opening, rest = VERB_FRAME.split(" X")
        middle, closing = rest.split(" Y")
        self._ids += self._tokens(opening) + self._tokens(subject)[-_ARGUMENT_TOKENS:]
        self._frame(middle)
        self._ids += self._tokens(target)[-_ARGUMENT_TOKENS:] + self._tokens(closing)

    def _frame(self, frame: str) -> None:
        opening, *pieces = frame.split(" _")
        self._ids += self._tokens(opening)
        for piece in pieces:
            self._gaps.append(len(self._ids))
            self._ids += [self._mask, *self._tokens(piece)]

    def _tokens(self, text: str) -> list[int]:
        return tokens_of(self._model, text)


def _closed(ending: str) -> str:
    """The window ends with a full stop, wherever it was cut."""
    return ending if ending.rstrip("\"')”’").endswith((".", "!", "?")) else ending.rstrip(",;:") + "."
