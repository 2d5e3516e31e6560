"""PubTator: a title and an abstract, then a line for each mention and for each relation between two concepts."""

import re
from functools import lru_cache
from itertools import groupby

from relsim_core.data.documents import ConceptRelation, Document
from relsim_core.data.formats.draft import Draft, remark_on_concepts
from relsim_core.data.records import MALFORMED, Reading
from relsim_core.errors import RelSimError

NAME = "PubTator"
_PASSAGE = re.compile(r"([^\s|]+)\|([ta])\|(.*)", re.IGNORECASE)
_MENTION = re.compile(r"\S+\t(\d{1,9})\t\d+\t([^\t]+)")
_ID_END = re.compile(r"[\s|]")


def recognises(first_lines: list[str]) -> bool:
    kinds = {match[2].lower() for line in first_lines[:10] if (match := _PASSAGE.match(line.lstrip()))}
    return kinds == {"t", "a"}


def read(reading: Reading, lines: list[str]) -> None:
    numbered = [(number, bare) for number, line in enumerate(lines, 1) if (bare := line.lstrip())]
    for id, group in groupby(numbered, lambda entry: _ID_END.split(entry[1], 1)[0][:100]):
        passages, block = [], []
        for number, line in group:
            if line.startswith("|", len(id)) and (passage := _PASSAGE.match(line)):
                passages.append(passage[3])
            else:
                block.append((number, line))
        if passages:
            if document := _document(reading, id, _text(passages, block), block):
                reading.add(document)
        elif reading.documents or reading.problems:
            reading.reject(f"line {block[0][0]}", f"no title, as in {id}|t|..., stands above this line")
        else:
            reading.remark(f"line {block[0][0]} was read as a title.")
    remark_on_concepts(reading)


def _text(passages: list[str], block: list[tuple[int, str]]) -> str:
    """Spaces at a line's end are left out, unless the last mention's offsets count them."""
    as_given, bare = "\n".join(passages), "\n".join(map(str.rstrip, passages))
    mentions = [] if as_given == bare else [match for _, line in block if (match := _MENTION.match(line))]
    counts_spaces = mentions and not bare.startswith(mentions[-1][2], int(mentions[-1][1]))
    return as_given if counts_spaces else bare


def _document(reading: Reading, id: str, text: str, block: list[tuple[int, str]]) -> Document | None:
    draft = Draft(text)
    facts = []
    for number, line in block:
        cells = list(map(str.strip, line.split("\t")[1:]))
        try:
            if len(cells) < 3:
                raise RelSimError("expected a mention or a relation, with tabs between its fields")
            if cells[0].isdecimal() and cells[1].isdecimal():
                start, end, words, type, concept = (*cells, "", "")[:5]
                span = draft.locate((int(start), int(end)), words)
                draft.mention((number,), [span], type, concept=_concepts(concept))
            else:
                facts.append(ConceptRelation(cells[1], cells[2], cells[0]))
        except MALFORMED as error:
            reading.reject(f"line {number}", error)
            return None
    return draft.document(id, exhaustive=False, concept_relations=facts)


@lru_cache(maxsize=4096)
def _concepts(cell: str) -> str:
    """A mention of several concepts has bars between them, or commas in BioRED; -1 is no concept."""
    return "|".join(name for name in re.split("[|,]", cell) if name not in ("-1", "-"))
