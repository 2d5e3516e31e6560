"""Cut English text into words as the shipped grammar's treebank does, keeping their offsets."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

_LETTER = r"[\w\u0300-\u036f]"
_CLITIC = r"(?:n't|'(?:s|re|ve|ll|d|m))\b"
_TOKEN = re.compile(
    rf"""
    (?:https?://|www\.)[^\s<>"]*[\w/] | [\w.+-]{{1,64}}@\w[\w-]*(?:\.[\w-]+)+
    | (?:[a-z]\.){{2,}}
    | (?:mrs?|ms|dr|prof|st|mt|jr|sr|inc|corp|ltd|co|vs|etc)\.(?!\s*$)
    | (?-i:[A-HJ-Z])\.(?=\s+\w)
    | \d+(?:[.,:/]\d+)+
    | can(?=not\b) | {_CLITIC}
    | (?:(?:anti|co|de|e|ex|mid|multi|non|post|pre|pro|re|semi|sub|un)-)?
      {_LETTER}(?:(?!{_CLITIC})(?:{_LETTER}|['&](?=\w)))*
    | \.{{2,}} | -{{2,}} | `` | '' | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


Span = tuple[int, int]
"""Character offsets into a text, the end exclusive."""


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokenize(text: str, boundaries: Iterable[int] = ()) -> list[Token]:
    """No token crosses a boundary. Double quotes become the treebank's opening and closing pairs."""
    text = text.translate(_STRAIGHT_QUOTES)
    tokens = []
    for match in _TOKEN.finditer(text):
        word, (start, end) = match[0], match.span()
        if word == '"':
            word = "``" if start == 0 or text[start - 1].isspace() or text[start - 1] in "([{" else "''"
        tokens.append(Token(word, start, end))
    for boundary in boundaries:
        for i, (_, start, end) in enumerate(tokens):
            if start < boundary < end:
                tokens[i : i + 1] = [Token(text[a:b], a, b) for a, b in pairwise((start, boundary, end))]
                break
    return tokens
