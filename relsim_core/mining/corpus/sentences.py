"""Cut one sentence out of a block of text, and split it into tokens."""

import re

from relsim_core.text.tokens import Token, tokenize

LONGEST_SENTENCE = 700
"""In bytes. Longer ones are lists or markup rather than prose."""
_ABBREVIATIONS = "Mr Mrs Ms Dr Prof St Mt Jr Sr Gen Gov Sen Rev Col Lt Capt Inc Co No Fig vs cf ca al approx"
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in [*_ABBREVIATIONS.split(), "[A-Z]", r"[a-z]\.[a-z]"])
_CLOSERS = r"(?:[\"')\]]|\xe2\x80[\x99\x9d]|\[\d+\])*"
_BOUNDARY = re.compile(rf"[.?!\n](?:(?<=\n)|{_NOT_ABBREVIATED}{_CLOSERS}(?=\s))".encode())
_LOWER_CASE_NEXT = re.compile(rb"[ \t]*[a-z]")
_WORD_NEXT = re.compile(rb"[ \t]*[A-Za-z]")
_CUT_SHORT = re.compile(rb"(?:,|\b(?:the|an?|of|in|to|and|by|for|with))[ \t]*$")
_WRAPPED_WIDTHS = range(50, 101)
_WITHIN_COMPOUND = re.compile(r"(?<=\w)[-/]\w|(?<=\w[-/])\w")


def sentence_bounds(block: bytes, offset: int) -> tuple[int, int] | None:
    """The sentence that holds this offset, or None if it is overlong."""
    start = max(0, offset - LONGEST_SENTENCE - 1)
    end = min(len(block), offset + LONGEST_SENTENCE + 1)
    for boundary in _BOUNDARY.finditer(block, start, end):
        if _ends_sentence(block, boundary):
            if boundary.end() > offset:
                end = boundary.end()
                break
            start = boundary.end()
    return (start, end) if end - start <= LONGEST_SENTENCE else None


def _ends_sentence(block: bytes, boundary: re.Match[bytes]) -> bool:
    start, end = boundary.span()
    if boundary[0] != b"\n":
        return not (_LOWER_CASE_NEXT.match(block, end) and block.endswith((b"etc", b".", b" v"), 0, start))
    # A line end is a mere wrap if the line is of a typed page's width and the sentence plainly goes on.
    line = block[max(0, start - _WRAPPED_WIDTHS.stop) : start].rpartition(b"\n")[2]
    if len(line) not in _WRAPPED_WIDTHS:
        return True
    if _WORD_NEXT.match(block, end) and _CUT_SHORT.search(line[-12:]):
        return False
    # Text that is all in lower case, a sentence a line, gives no such sign.
    around = block[max(0, start - 300) : start]
    return not (_LOWER_CASE_NEXT.match(block, end) and around != around.lower())


def sentence_text(raw: bytes) -> str:
    return " ".join(raw.decode(errors="replace").split())


def words_of(sentence: str) -> list[Token]:
    """The treebank's tokens, but with `coffee-maker` and `and/or` whole."""
    words: list[Token] = []
    for token in tokenize(sentence):
        if _WITHIN_COMPOUND.match(sentence, token.start):
            last = words.pop()
            token = Token(last.word + token.word, last.start, token.end)
        words.append(token)
    return words
