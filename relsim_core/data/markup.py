"""Sentences whose arguments are marked with <e1> and <e2> tags."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

from relsim_core.data.dataset import Example
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span

TAG = re.compile(r"<(/?[eE][12])>")
# How other projects mark the two arguments: what opens and closes the first, then the second.
_OTHER_MARKERS = (
    ("[E1]", "[/E1]", "[E2]", "[/E2]"),
    ("[E11]", "[E12]", "[E21]", "[E22]"),
    ("E1_START", "E1_END", "E2_START", "E2_END"),
    ("<<", ">>", "[[", "]]"),
    ("<subj>", "</subj>", "<obj>", "</obj>"),
    ("[SUBJ]", "[/SUBJ]", "[OBJ]", "[/OBJ]"),
    ("<head>", "</head>", "<tail>", "</tail>"),
    ("[HEAD]", "[/HEAD]", "[TAIL]", "[/TAIL]"),
    ("<arg1>", "</arg1>", "<arg2>", "</arg2>"),
    ("[unused0]", "[unused1]", "[unused2]", "[unused3]"),
)
_OTHER_MARKER = re.compile("|".join(re.escape(markers[0]) for markers in _OTHER_MARKERS), re.IGNORECASE)
MASK = re.compile(r"@([A-Z][\w-]*)\$")
"""What stands in place of an argument in a masked sentence, as `@GENE$` does."""
_UNPADDED = r"([^<\s][^<]*+)(?<!\s)"
_PLAINLY_TAGGED = re.compile(rf"(?!\s)([^<]*+)<e1>{_UNPADDED}</e1>([^<]*+)<e2>{_UNPADDED}</e2>([^<]*+)(?<!\s)")
_E1_FIRST = ["e1", "/e1", "e2", "/e2"]
_E2_FIRST = ["e2", "/e2", "e1", "/e1"]
_NESTED = (["e1", "e2", "/e2", "/e1"], ["e2", "e1", "/e1", "/e2"])


def parse_tagged(text: str, id: str = "", label: str | None = None) -> Example:
    """Read a tagged sentence, with e1 as the modifier."""
    return Example(id, *untag(text), label)


def tagged(example: Example) -> str:
    """The text with the modifier as e1 and the head as e2."""
    return with_tags(example.text, example.modifier_span, example.head_span)


def with_tags(text: str, e1: Span, e2: Span) -> str:
    """Of two spans that overlap, the one that starts first, or is the longer, opens first."""
    e1_first = (e1[0], -e1[1]) <= (e2[0], -e2[1])
    (a, b), first, (c, d), second = (e1, "e1", e2, "e2") if e1_first else (e2, "e2", e1, "e1")
    if b <= c:
        return f"{text[:a]}<{first}>{text[a:b]}</{first}>{text[b:c]}<{second}>{text[c:d]}</{second}>{text[d:]}"
    if d <= b:
        return f"{text[:a]}<{first}>{text[a:c]}<{second}>{text[c:d]}</{second}>{text[d:b]}</{first}>{text[b:]}"
    return f"{text[:a]}<{first}>{text[a:c]}<{second}>{text[c:b]}</{first}>{text[b:d]}</{second}>{text[d:]}"


def as_tagged(text: str) -> str | None:
    """The sentence with <e1> and <e2> tags, however its arguments are marked. None if they are not."""
    if TAG.search(text):
        return text
    for markers in _OTHER_MARKERS if _OTHER_MARKER.search(text) else ():
        with_first, firsts = _marked_by(*markers[:2]).subn(r"<e1>\1</e1>", text)
        with_both, seconds = _marked_by(*markers[2:]).subn(r"<e2>\1</e2>", with_first)
        if firsts and seconds:
            return with_both
    masks = [mask.span() for mask in MASK.finditer(text)]
    return with_tags(text, *masks) if len(masks) == 2 else None


@cache
def _marked_by(opener: str, closer: str) -> re.Pattern[str]:
    """A marker without its partner is part of the text, as in `morphine >> codeine`."""
    opener, closer = re.escape(opener), re.escape(closer)
    return re.compile(f"{opener}((?:(?!{opener}).)+?){closer}", re.IGNORECASE | re.DOTALL)


def untag(text: str) -> tuple[str, Span, Span]:
    """The plain text, and the spans of e1 and e2."""
    if match := _PLAINLY_TAGGED.fullmatch(text):  # nearly every sentence, so it is worth a short cut
        before, first, between, second, after = match.groups()
        first_end = len(before) + len(first)
        second_start = first_end + len(between)
        spans = (len(before), first_end), (second_start, second_start + len(second))
        return f"{before}{first}{between}{second}{after}", *spans
    pieces = TAG.split(text.strip())
    tags = [tag.lower() for tag in pieces[1::2]]
    if tags in _NESTED:
        return _untag_nested(pieces[::2], tags[0])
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


def _untag_nested(pieces: list[str], outer_tag: str) -> tuple[str, Span, Span]:
    plain = "".join(pieces)
    outer_start, inner_start, inner_end, outer_end, _ = accumulate(map(len, pieces))
    outer, inner = trimmed(plain, (outer_start, outer_end)), trimmed(plain, (inner_start, inner_end))
    if outer == inner:
        raise RelSimError("both tags hold the same words")
    return (plain, outer, inner) if outer_tag == "e1" else (plain, inner, outer)


def trimmed(text: str, span: Span) -> Span:
    """The span without the white space at its ends."""
    held = text[span[0] : span[1]]
    bare = held.strip()
    if not bare:
        raise RelSimError("an argument is blank")
    if len(bare) == len(held):
        return span
    start = span[0] + held.index(bare)
    return start, start + len(bare)


def _tag_fault(tags: list[str]) -> str:
    if not tags:
        return "the sentence has no <e1> and <e2> tags"
    if missing := [f"<{tag}>" for tag in _E1_FIRST if tag not in tags]:
        return f"the sentence lacks {' and '.join(missing)}"
    if repeated := [f"<{tag}>" for tag in _E1_FIRST if tags.count(tag) > 1]:
        return f"the sentence has {' and '.join(repeated)} more than once"
    return f"the tags are crossed: {' '.join(f'<{tag}>' for tag in tags)}"


def pieces(text: str, marks: Iterable[tuple[Span, str]], start: int = 0) -> Iterator[tuple[str, str]]:
    """The text from `start` on, cut at the marks. Each piece comes with its mark's name, or with ""."""
    for (first, end), name in sorted(marks):
        yield text[start:first], ""
        yield text[max(first, start) : end], name
        start = max(start, end)
    yield text[start:], ""


def argument_marks(example: Example) -> list[tuple[Span, str]]:
    return [(example.modifier_span, "modifier"), (example.head_span, "head")]
