"""TACRED, OpenNRE and FewRel: a JSON record an example, with the arguments given by offsets."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from relsim_core.data.dataset import Span
from relsim_core.data.formats.json_files import Placed
from relsim_core.data.formats.table_files import cell_text
from relsim_core.data.records import NOTE_PREFIX, PART_NAMES, Reading, check_range, make_example
from relsim_core.errors import RelSimError
from relsim_core.wording import some

Marked = tuple[str, Span, Span]

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
FIELDS = frozenset(
    {"id", "token", "tokens", "text", "h", "t", "relation", "label", "task", "split", "has_sentence"}
    | {"subj_start", "subj_end", "obj_start", "obj_end"}
)
MALFORMED = (KeyError, TypeError, IndexError, AttributeError, ValueError)


def describe(error: Exception) -> str:
    """The cause of a bad record, from what went wrong in taking it apart."""
    if isinstance(error, RelSimError):
        return str(error)
    return f"the field {error} is missing" if isinstance(error, KeyError) else f"a field is malformed ({error})"


def integer(value: object) -> int:
    if type(value) is int:
        return value
    if not cell_text(value).removeprefix("-").isdecimal():
        raise RelSimError(f"the offset {value!r} is not a whole number")
    return int(cell_text(value))


def read_offsets(reading: Reading, records: list[Placed]) -> None:
    mark = _MARKERS[reading.format]
    dropped = set()
    for number, (place, record) in enumerate(records, 1):
        notes = []
        for key in [key for key in record if key not in FIELDS]:
            if isinstance(record[key], list | dict):
                dropped.add(key)
            elif value := cell_text(record[key]):
                notes.append((key.removeprefix(NOTE_PREFIX), value))
        id = cell_text(record.get("id")) or str(number)
        label = cell_text(record.get("relation", record.get("label")))
        try:
            example = make_example(id, *mark(record), label, tuple(notes))
        except (RelSimError, *MALFORMED) as error:
            reading.reject(place, describe(error))
            continue
        if record.get("has_sentence") is False:
            example = replace(example, has_sentence=False)
        part = PART_NAMES.get(cell_text(record.get("split")).casefold(), "")
        reading.add(place, example, cell_text(record.get("task")), part)
    if dropped:
        reading.remark(f"these fields are not used or kept: {some(sorted(dropped))}.")


def from_tokens(tokens: list[str], modifier: Span, head: Span) -> Marked:
    """Join the tokens with spaces. The spans count tokens, with the end exclusive."""
    if not isinstance(tokens, list):
        raise RelSimError("the tokens are not a list")
    if not BRACKETS.keys().isdisjoint(tokens):
        tokens = [BRACKETS.get(token, token) for token in tokens]

    def characters(span: Span) -> Span:
        check_range(span, len(tokens), "tokens")
        start = len(" ".join(tokens[: span[0]])) + (span[0] > 0)
        return start, start + len(" ".join(tokens[span[0] : span[1]]))

    return " ".join(tokens), characters(modifier), characters(head)


def _tacred(record: dict[str, Any]) -> Marked:
    tokens = record["tokens"] if "tokens" in record else record["token"]
    spans = [(integer(record[f"{side}_start"]), integer(record[f"{side}_end"])) for side in ("subj", "obj")]
    for first, last in spans:
        if not 0 <= first <= last < len(tokens):
            raise RelSimError(f"offsets {first} to {last} are out of range for a text of {len(tokens)} tokens")
    return from_tokens(tokens, *((first, last + 1) for first, last in spans))


def _opennre(record: dict[str, Any]) -> Marked:
    h, t = record["h"], record["t"]
    modifier, head = [(integer(start), integer(end)) for start, end in (h["pos"], t["pos"])]
    # With both tokens and text, the offsets count characters only if they then hold the name.
    tokens = record.get("token") or record.get("tokens")
    if tokens and ("text" not in record or record["text"][slice(*modifier)] != h.get("name")):
        return from_tokens(tokens, modifier, head)
    text = record["text"] or ""
    for (start, end), name in ((modifier, h.get("name")), (head, t.get("name"))):
        check_range((start, end), len(text), "characters")
        # A name may be a canonical one, so it convicts the offsets only if they also cut a word.
        if name and text[start:end] != name and (_cuts_word(text, start) or _cuts_word(text, end)):
            raise RelSimError(f"offsets {start} to {end} hold {text[start:end][:60]!r}, not {name[:60]!r}")
    return text, modifier, head


def _cuts_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


def _fewrel(record: dict[str, Any]) -> Marked:
    """Of several mentions, the two that stand closest."""
    heads, tails = ([(integer(m[0]), integer(m[-1]) + 1) for m in record[side][2][:30]] for side in "ht")
    gaps = [(max(t[0] - h[1], h[0] - t[1]), h, t) for h in heads for t in tails]
    _, modifier, head = min(gaps, key=lambda gap: (gap[0] < 0, gap))
    return from_tokens(record["tokens"], modifier, head)


_MARKERS: dict[str, Callable[[dict[str, Any]], Marked]] = {
    "TACRED": _tacred,
    "OpenNRE": _opennre,
    "FewRel": _fewrel,
}
