"""The part of a sentence that evidence is mined from."""

from typing import NamedTuple

from relsim_core.data.dataset import Example

SIDE_WORDS = 4
"""Words read before the first argument and after the second."""
_ARGUMENT_WORDS, _BETWEEN_WORDS = 6, 16
_WORD_CHARACTERS = 30
"""No word is this long, so text further away need not be split."""


class Window(NamedTuple):
    """In the order of the text, so a pair and its reverse have one window. Each piece starts with its own space."""

    before: str
    first: str
    between: str
    second: str
    after: str


def modifier_is_first(example: Example) -> bool:
    """Of two nested arguments, the one that starts first counts as first."""
    return example.modifier_span < example.head_span


def window_of(example: Example) -> Window:
    text = example.text
    (first_start, first_end), (second_start, second_end) = sorted([example.modifier_span, example.head_span])
    after = text[max(first_end, second_end) :]
    return Window(
        _last_words(text[:first_start], SIDE_WORDS).lstrip(),
        _last_words(" " + text[first_start:first_end], _ARGUMENT_WORDS),
        _both_ends(text[first_end:second_start]),
        _last_words(" " + text[second_start:second_end], _ARGUMENT_WORDS),
        _first_words(after, SIDE_WORDS),
    )


def _first_words(text: str, count: int) -> str:
    """Any run of white space reads as one space."""
    words = " ".join(text[: count * _WORD_CHARACTERS].split()[:count])
    return f" {words}" if words and text[0].isspace() else words


def _last_words(text: str, count: int) -> str:
    words = " ".join(text[-count * _WORD_CHARACTERS :].split()[-count:])
    return f" {words}" if words else ""


def _both_ends(between: str) -> str:
    """Of a long stretch, the words next to each argument."""
    half = _BETWEEN_WORDS // 2
    if len(between) <= _BETWEEN_WORDS * _WORD_CHARACTERS and len(between.split()) <= _BETWEEN_WORDS:
        return _first_words(between, _BETWEEN_WORDS)
    return _first_words(between, half) + " ..." + _last_words(between, half)
