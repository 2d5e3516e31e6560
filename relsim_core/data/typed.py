"""What a user types to try a system: a tagged sentence, two nominals, or a plain sentence."""

from relsim_core.data.dataset import Example
from relsim_core.data.markup import as_tagged, parse_tagged
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span, tokenize

_MAX_NOMINAL_WORDS = 3


def parse_typed(text: str) -> Example | None:
    """None for a plain sentence, whose arguments have yet to be chosen among its `word_spans`."""
    if marked := as_tagged(text):
        try:
            return parse_tagged(marked)
        except RelSimError as error:
            raise RelSimError(f"Check the tags: {error}.") from None
    if len(word_spans(text)) < 2:
        raise RelSimError("Type two nouns, such as “coffee guy”, or a sentence.")
    nominals = [part.strip() for part in text.split(",")] if "," in text else text.split()
    if len(nominals) == 2 and all(0 < len(word_spans(nominal)) <= _MAX_NOMINAL_WORDS for nominal in nominals):
        return Example.from_pair(nominals[0], nominals[1])
    return None


def word_spans(text: str) -> list[Span]:
    """The words of which a user can make arguments. `oil-rich` is one, as a typist would have it."""
    spans: list[Span] = []
    for token in tokenize(text):
        if not token.word[0].isalnum():
            continue
        is_joined = bool(spans) and text[spans[-1][1] : token.start] == "-"
        spans.append((spans.pop()[0] if is_joined else token.start, token.end))
    return spans
