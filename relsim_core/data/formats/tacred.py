"""TACRED: a pair's tokens, with the subject's and object's first and last token."""

from collections.abc import Iterator

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer, json_array
from relsim_core.data.formats.output import affecting, pair_losses
from relsim_core.data.formats.pair_records import Marked, pair_records, read_pairs
from relsim_core.data.formats.tokens import BRACKETS, JoinedTokens, split_into_tokens
from relsim_core.data.records import Reading
from relsim_core.errors import RelSimError

NAME = "TACRED"
UNTYPED = "ENTITY"
"""Written for a mention with no type, since TACRED's loaders need one."""
_ESCAPES = {bracket: escape for escape, bracket in BRACKETS.items()}


def recognises(record: Record) -> bool:
    return "subj_start" in record or "obj_start" in record


def read(reading: Reading, records: list[Placed]) -> None:
    read_pairs(reading, records, _marked)


def _marked(record: Record) -> Marked:
    tokens = record["tokens"] if "tokens" in record else record["token"]
    joined = JoinedTokens(tokens)
    spans = []
    for first_key, last_key in (("subj_start", "subj_end"), ("obj_start", "obj_end")):
        first, last = integer(record[first_key]), integer(record[last_key])
        if not 0 <= first <= last < len(tokens):
            raise RelSimError(f"offsets {first} to {last} are out of range for a text of {len(tokens)} tokens")
        spans.append(joined.characters(first, last + 1))
    types = cell_text(record.get("subj_type")), cell_text(record.get("obj_type"))
    return Marked(joined.text, spans[0], spans[1], ("", "") if types == (UNTYPED, UNTYPED) else types)


def write(dataset: Dataset) -> bytes:
    return json_array(pair_records(dataset, _arguments))


def _arguments(example: Example) -> Record:
    tokens, spans = split_into_tokens(example.text, [example.modifier_span, example.head_span])
    record: Record = {"token": [_ESCAPES.get(token, token) for token in tokens]}
    for side, span, type in zip(
        ("subj", "obj"), (example.modifier_span, example.head_span), example.types, strict=True
    ):
        first, end = spans[span]
        record |= {f"{side}_start": first, f"{side}_end": end - 1, f"{side}_type": type or UNTYPED}
    return record


def losses(dataset: Dataset) -> Iterator[str]:
    respaced = (e.id for e in dataset.examples if JoinedTokens(_arguments(e)["token"]).text != e.text)
    yield from affecting(respaced, "TACRED holds tokens, so the original spacing is lost")
    yield from pair_losses(dataset)
