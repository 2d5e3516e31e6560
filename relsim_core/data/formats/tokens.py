"""Between text and the tokens that some formats count their offsets in."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from relsim_core.data.records import check_range
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span, tokenize

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class JoinedTokens:
    """Tokens joined with spaces, and with `(` for `-LRB-`."""

    def __init__(self, tokens: list[str]) -> None:
        if not isinstance(tokens, list):
            raise RelSimError("the tokens are not a list")
        if not BRACKETS.keys().isdisjoint(tokens):
            tokens = [BRACKETS.get(token, token) for token in tokens]
        self.text = " ".join(tokens)
        self._letters_before = [0, *accumulate(map(len, tokens))]

    def characters(self, start: int, end: int) -> Span:
        """The end is exclusive."""
        check_range((start, end), len(self._letters_before) - 1, "tokens")
        return self._letters_before[start] + start, self._letters_before[end] + end - 1

    def sentences(self, sentences: Sequence[Sequence[str]]) -> tuple[Span, ...]:
        """The spans of the sentences that the tokens were taken from."""
        bounds = pairwise([0, *accumulate(map(len, sentences))])
        return tuple(self.characters(start, end) for start, end in bounds if start < end)


def split_into_tokens(text: str, spans: Iterable[Span]) -> tuple[list[str], dict[Span, Span]]:
    """The tokens, and each span in tokens. Text that is already cut into tokens is cut no further."""
    spans = list(spans)
    edges = sorted({edge for span in spans for edge in span})
    tokens: list[str] = []
    tokens_before = {}
    already_cut = text.endswith((" .", " ?", " !")) or " , " in text
    for start, end in pairwise([0, *edges, len(text)]):
        piece = text[start:end]
        # A span's own words stay as they are spaced, so that they read back the same.
        if already_cut or any(first <= start and end <= last for first, last in spans):
            tokens += piece.split()
        else:
            tokens += [piece[token.start : token.end] for token in tokenize(piece)]
        tokens_before[end] = len(tokens)
    return tokens, {span: (tokens_before[span[0]], tokens_before[span[1]]) for span in spans}
