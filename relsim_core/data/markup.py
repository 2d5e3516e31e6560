"""Sentences whose arguments are marked with <e1> and <e2> tags."""

import re
from collections.abc import Iterable, Iterator

from relsim_core.data.dataset import Example, Span
from relsim_core.errors import RelSimError

TAG = re.compile(r"<(/?[eE][12])>")
_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:-\w[\w\u0300-\u036f]*)*|\S")
_E1_FIRST = ["e1", "/e1", "e2", "/e2"]
_E2_FIRST = ["e2", "/e2", "e1", "/e1"]


def parse_tagged(text: str, id: str = "", label: str | None = None) -> Example:
    """Read a tagged sentence, with e1 as the modifier."""
    return Example(id, *untag(text), label)


def tagged(example: Example) -> str:
    """The text with the modifier as e1 and the head as e2."""
    return with_tags(example.text, example.modifier_span, example.head_span)


def with_tags(text: str, e1: Span, e2: Span) -> str:
    ((a, b), first), ((c, d), second) = sorted([(e1, "e1"), (e2, "e2")])
    return f"{text[:a]}<{first}>{text[a:b]}</{first}>{text[b:c]}<{second}>{text[c:d]}</{second}>{text[d:]}"


def untag(text: str) -> tuple[str, Span, Span]:
    """The plain text, and the spans of e1 and e2."""
    pieces = TAG.split(text.strip())
    tags = [tag.lower() for tag in pieces[1::2]]
    if tags not in (_E1_FIRST, _E2_FIRST):
        raise RelSimError(_tag_fault(tags))
    before, padded_first, between, padded_second, after = pieces[::2]
    first, second = padded_first.strip(), padded_second.strip()
    if not first or not second:
        raise RelSimError(f"there is nothing inside <{tags[2 if first else 0]}>")
    # Spaces inside a tag are padding, unless they are all that parts two words.
    if padded_first[0].isspace() and before[-1:].isalnum():
        before += " "
    if padded_first[-1].isspace() and (not between or between[0].isalnum()):
        between = " " + between
    if padded_second[0].isspace() and (not between or between[-1].isalnum()):
        between += " "
    if padded_second[-1].isspace() and after[:1].isalnum():
        after = " " + after
    first_end = len(before) + len(first)
    second_start = first_end + len(between)
    left, right = (len(before), first_end), (second_start, second_start + len(second))
    plain = f"{before}{first}{between}{second}{after}"
    return (plain, left, right) if tags[0] == "e1" else (plain, right, left)


def _tag_fault(tags: list[str]) -> str:
    if not tags:
        return "the sentence has no <e1> and <e2> tags"
    if missing := [f"<{tag}>" for tag in _E1_FIRST if tag not in tags]:
        return f"the sentence lacks {' and '.join(missing)}"
    if repeated := [f"<{tag}>" for tag in _E1_FIRST if tags.count(tag) > 1]:
        return f"the sentence has {' and '.join(repeated)} more than once"
    return f"the tags are crossed or nested: {' '.join(f'<{tag}>' for tag in tags)}"


def pieces(text: str, marks: Iterable[tuple[Span, str]], start: int = 0) -> Iterator[tuple[str, str]]:
    """The text from `start` on, cut at the marks. Each piece comes with its mark's name, or with ""."""
    for (first, end), name in sorted(marks):
        yield text[start:first], ""
        yield text[max(first, start) : end], name
        start = max(start, end)
    yield text[start:], ""


def argument_marks(example: Example) -> list[tuple[Span, str]]:
    return [(example.modifier_span, "modifier"), (example.head_span, "head")]


def words(text: str) -> list[Span]:
    """The words and punctuation marks, of which a user can make arguments."""
    return [match.span() for match in _WORD.finditer(text)]
