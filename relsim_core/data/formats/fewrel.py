"""FewRel: pairs listed under their label, each argument with the tokens of all its mentions."""

from relsim_core.data.formats.json_files import Placed, Record, integer
from relsim_core.data.formats.pair_records import Marked, read_pairs
from relsim_core.data.formats.tokens import JoinedTokens
from relsim_core.data.records import Reading

NAME = "FewRel"
_MAX_MENTIONS = 30


def recognises(record: Record) -> bool:
    return isinstance(record.get("h") or record.get("t"), list)


def read(reading: Reading, records: list[Placed]) -> None:
    read_pairs(reading, records, _marked)


def _marked(record: Record) -> Marked:
    """Of several mentions, the two that stand closest without overlapping."""
    heads, tails = ([(integer(m[0]), integer(m[-1]) + 1) for m in record[side][2][:_MAX_MENTIONS]] for side in "ht")
    gaps = [(max(t[0] - h[1], h[0] - t[1]), h, t) for h in heads for t in tails]
    _, modifier, head = min(gaps, key=lambda gap: (gap[0] < 0, gap))
    joined = JoinedTokens(record["tokens"])
    return Marked(joined.text, joined.characters(*modifier), joined.characters(*head))
