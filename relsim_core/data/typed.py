"""What a user types to try a system: a tagged sentence, two nominals, or a plain sentence."""

from relsim_core.data.dataset import Example, Span
from relsim_core.data.markup import TAG, parse_tagged, words
from relsim_core.errors import RelSimError

_MAX_NOMINAL_WORDS = 3


def parse_typed(text: str) -> Example | None:
    """None for a plain sentence, whose arguments have yet to be chosen among its `word_spans`."""
    if TAG.search(text):
        try:
            return parse_tagged(text)
        except RelSimError as error:
            raise RelSimError(f"Check the tags: {error}.") from None
    if len(word_spans(text)) < 2:
        raise RelSimError("Type two nouns, such as “coffee guy”, or a sentence.")
    nominals = [part.strip() for part in text.split(",")] if "," in text else text.split()
    if len(nominals) == 2 and all(0 < len(word_spans(nominal)) <= _MAX_NOMINAL_WORDS for nominal in nominals):
        return Example.from_pair(nominals[0], nominals[1])
    return None


def word_spans(text: str) -> list[Span]:
    return [span for span in words(text) if text[span[0]].isalnum()]
