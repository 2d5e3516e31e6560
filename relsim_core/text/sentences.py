"""Split text into sentences."""

import re
from itertools import pairwise

import sentencex

from relsim_core.text.tokens import Span

_LINE_END = re.compile(r"\r\n|[\r\n]")
_WRAPPED_WIDTHS = range(50, 101)
_CUT_SHORT = re.compile(r"(?:,|\b(?:the|an?|of|in|to|and|by|for|with))[ \t]*$")
_WORD_NEXT = re.compile(r"[ \t]*[A-Za-z]")
_LOWER_CASE_NEXT = re.compile(r"[ \t]*[a-z]")
_PLAIN_WORD_NEXT = re.compile(r"[a-z]+\b")
_TRIMMED = re.compile(r"\S(?:.*\S)?", re.DOTALL)
# sentencex never splits inside quotes, so one stray inch mark would join all the sentences up to the next.
_QUOTES = re.compile('["“”]')
_GAP = re.compile(r'["”]*(?=\s)')


def split_sentences(text: str) -> list[Span]:
    """The sentences in order, without the white space round them. A line end parts two, unless it is a mere wrap."""
    starts = [start for paragraph in _paragraphs(text) for start in _sentence_starts(text, *paragraph)]
    sentences = (_TRIMMED.search(text, start, end) for start, end in pairwise([*starts, len(text)]))
    return [sentence.span() for sentence in sentences if sentence]


def _paragraphs(text: str) -> list[Span]:
    cuts, line_start = [0], 0
    for line_end in _LINE_END.finditer(text):
        if not _is_wrap(text, line_start, line_end):
            cuts.append(line_end.end())
        line_start = line_end.end()
    return list(pairwise([*cuts, len(text)]))


def _is_wrap(text: str, line_start: int, line_end: re.Match[str]) -> bool:
    """Whether the line is of a typed page's width and its sentence plainly goes on."""
    line = text[line_start : line_end.start()]
    if len(line) not in _WRAPPED_WIDTHS:
        return False
    if _WORD_NEXT.match(text, line_end.end()) and _CUT_SHORT.search(line[-12:]):
        return True
    return bool(_LOWER_CASE_NEXT.match(text, line_end.end())) and _has_capitals(text, line_end.start())


def _has_capitals(text: str, before: int) -> bool:
    """In text that is all in lower case, a small letter is no sign that a sentence goes on."""
    recent = text[max(0, before - 300) : before]
    return recent != recent.lower()


def _sentence_starts(text: str, start: int, end: int) -> list[int]:
    starts = [start]
    found = sentencex.get_sentence_boundaries("en", _QUOTES.sub(" ", text[start:end]))
    for before, after in pairwise(found):
        next_word = start + after["start_index"]
        # "5 mg. of it" goes on, but "p53 binds" and "mRNA rose" may open a sentence.
        if _PLAIN_WORD_NEXT.match(text, next_word) and _has_capitals(text, next_word):
            continue
        # With no space after it, a full stop is part of a name, as in "p.V600E".
        if gap := _GAP.match(text, start + before["start_index"] + len(before["text"].rstrip())):
            starts.append(gap.end())
    return starts
