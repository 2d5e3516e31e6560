"""OpenNRE: a line for each pair, with `h` and `t` placed by token or by character."""

import re
import unicodedata

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.formats.draft import cuts_word
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer, json_lines
from relsim_core.data.formats.output import pair_losses
from relsim_core.data.formats.pair_records import Marked, pair_records, read_pairs
from relsim_core.data.formats.tokens import JoinedTokens
from relsim_core.data.records import Reading, check_range
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span

NAME = "OpenNRE"
losses = pair_losses


def recognises(record: Record) -> bool:
    return isinstance(record.get("h") or record.get("t"), dict)


def read(reading: Reading, records: list[Placed]) -> None:
    read_pairs(reading, records, _marked)


def _marked(record: Record) -> Marked:
    h, t = record["h"], record["t"]
    (h_start, h_end), (t_start, t_end) = h["pos"], t["pos"]
    modifier, head = (integer(h_start), integer(h_end)), (integer(t_start), integer(t_end))
    # With both tokens and text, the offsets count characters only if they then hold the name.
    tokens = record.get("token") or record.get("tokens")
    if tokens and ("text" not in record or record["text"][slice(*modifier)] != h.get("name")):
        joined = JoinedTokens(tokens)
        text, modifier, head = joined.text, joined.characters(*modifier), joined.characters(*head)
    else:
        text = record["text"] or ""
    for span, argument in ((modifier, h), (head, t)):
        if text[span[0] : span[1]] != argument.get("name"):
            _check_name(text, span, argument)
    return Marked(text, modifier, head, (cell_text(h.get("type")), cell_text(t.get("type"))))


def _check_name(text: str, span: Span, argument: Record) -> None:
    """A name may be a canonical one. It convicts the offsets if they cut a word, or if it stands elsewhere."""
    check_range(span, len(text), "characters")
    name, held = cell_text(argument.get("name")), text[span[0] : span[1]]
    if not name or _letters(name) == _letters(held):
        return
    stands_in_text = f" {_letters(name, ' ')} " in f" {_letters(text, ' ')} "
    if stands_in_text or cuts_word(text, span[0]) or cuts_word(text, span[1]):
        raise RelSimError(
            f"`name` and `pos` disagree: {argument['pos']} holds {held[:60]!r}, not {name[:60]!r}. "
            "`pos` has an exclusive end, and counts tokens with `token` and characters with `text`"
        )


def _letters(text: str, between: str = "") -> str:
    return between.join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))


def write(dataset: Dataset) -> bytes:
    return json_lines(pair_records(dataset, _arguments))


def _arguments(e: Example) -> Record:
    h = {"name": e.modifier, "pos": e.modifier_span} | ({"type": e.types[0]} if e.types[0] else {})
    t = {"name": e.head, "pos": e.head_span} | ({"type": e.types[1]} if e.types[1] else {})
    return {"text": e.text, "h": h, "t": t}
