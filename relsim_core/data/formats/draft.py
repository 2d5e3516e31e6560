"""A document as its reader gathers it, with every offset and link checked."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from relsim_core.data.documents import ConceptRelation, Document, Mention, Notes, Relation, pair_id
from relsim_core.data.formats.json_files import Placed, Record, cell_text
from relsim_core.data.markup import trimmed
from relsim_core.data.records import MALFORMED, Reading, check_range, clean_label, content_id
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span
from relsim_core.wording import counted

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_RESERVED_IN_IDS = str.maketrans("/>#", "___")


class Draft:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise RelSimError("the text is missing")
        self.text = text
        self.mentions: dict[Hashable, Mention] = {}
        """By the key that the file's relations use."""
        self.relations: dict[str, Relation] = {}

    def mention(
        self, key: Hashable, fragments: Sequence[Span], type: str = "", notes: Notes = (), concept: str = ""
    ) -> None:
        """A key that is text or a number gives the mention its id. Any other, such as a span, gives a number."""
        if key in self.mentions:
            raise RelSimError(f"two marked spans have the id {key!r}")
        spans = (self._checked(fragments[0]),) if len(fragments) == 1 else tuple(map(self._checked, sorted(fragments)))
        if isinstance(key, str):
            id = key if key.isalnum() else key.translate(_RESERVED_IN_IDS)
        else:
            id = f"T{key}" if isinstance(key, int) else f"T{len(self.mentions) + 1}"
        self.mentions[key] = Mention(id, spans, type, notes, concept)

    def _checked(self, span: Span) -> Span:
        """Within the text, and without white space at its ends."""
        (start, end), text = span, self.text
        if 0 <= start < end <= len(text) and not (text[start].isspace() or text[end - 1].isspace()):
            return span
        check_range(span, len(text), "characters")
        return trimmed(text, span)

    def link(
        self, modifier: Hashable, head: Hashable, label: str, name: str = "", notes: Notes = (), suggested: bool = False
    ) -> str:
        """Returns the relation's id. By default its name is its number."""
        for key in (modifier, head):
            if key not in self.mentions:
                raise RelSimError(f"a relation refers to {key!r}, which is no marked span")
        ends = self.mentions[modifier].id, self.mentions[head].id
        id = pair_id(*ends)
        name = name or str(len(self.relations) + 1)
        if id in self.relations:
            second = f"{id}#2"
            id = f"{id}#{len(self.relations) + 1}" if second in self.relations else second
        given, suggestion = (None, clean_label(label)) if suggested else (clean_label(label), None)
        self.relations[id] = Relation(id, *ends, given, notes=notes, suggestion=suggestion, name=name)
        return id

    def document(
        self,
        source_id: str,
        number: int = 1,
        exhaustive: bool = True,
        sentences: tuple[Span, ...] = (),
        notes: Notes = (),
        concept_relations: Iterable[ConceptRelation] = (),
    ) -> Document:
        """`source_id` is empty if the file gives none; the document then goes by its number."""
        return Document(
            id=source_id or content_id(self.text),
            text=self.text,
            mentions=tuple(self.mentions.values()),
            relations=tuple(self.relations.values()),
            source_id=source_id or None,
            exhaustive=exhaustive,
            sentences=sentences,
            notes=notes,
            name=source_id or str(number),
            concept_relations=tuple(concept_relations),
        )

    def locate(self, span: Span, expected: str) -> Span:
        """Check offsets against the text they should hold, in each way that annotation tools count."""
        if span[0] >= 0 and self.text[span[0] : span[1]] == expected:
            return span
        for start, end in self._countings(span):
            if start >= 0 and self.text[start:end].split() == expected.replace("\\n", "\n").split():
                return start, end
        check_range(span, len(self.text), "characters")
        found = self.text[span[0] : span[1]]
        raise RelSimError(f"offsets {span[0]} to {span[1]} hold {found[:60]!r}, not {expected[:60]!r}")

    def from_utf16(self, span: Span) -> Span:
        """For offsets that count an emoji as two."""
        if not self.has_emoji:
            return span
        offsets = self._recountings[0]
        check_range(span, len(offsets) - 1, "UTF-16 units")
        return offsets[span[0]], offsets[span[1]]

    @cached_property
    def has_emoji(self) -> bool:
        return not self.text.isascii() and bool(_ASTRAL.search(self.text))

    def _countings(self, span: Span) -> Iterator[Span]:
        yield span
        for offsets in self._recountings:
            if 0 <= span[0] < span[1] < len(offsets):
                yield offsets[span[0]], offsets[span[1]]
        yield span[0] - 1, span[1] - 1  # with the byte-order mark counted

    @cached_property
    def _recountings(self) -> list[list[int]]:
        """Our offset for each of a tool's that counts an emoji as two, a CRLF as one, or both."""
        countings = []
        for emoji_as_two, crlf_as_one in ((True, False), (False, True), (True, True)):
            offsets = []
            for i, character in enumerate(self.text):
                if emoji_as_two and character > "\uffff":
                    offsets += [i, i]
                elif not (crlf_as_one and character == "\n" and self.text[i - 1 : i] == "\r"):
                    offsets.append(i)
            countings.append([*offsets, len(self.text)])
        return countings


def read_documents(reading: Reading, records: list[Placed], read: Callable[[Record, int], Document]) -> None:
    """A document with a bad mention or link is a bad record as a whole: without the link it would give a negative."""
    for number, (place, record) in enumerate(records, 1):
        try:
            reading.add(read(record, number), cell_text(record.get("split")))
        except MALFORMED as error:
            reading.reject(place, error)


def notes_of(record: Record, fields: frozenset[str]) -> Notes:
    """The record's other plain values."""
    if fields.issuperset(record):
        return ()
    others = ((key, value) for key, value in record.items() if key not in fields and not isinstance(value, list | dict))
    return tuple((key, text) for key, value in others if (text := cell_text(value)))


def cuts_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


def remark_on_concepts(reading: Reading) -> None:
    if count := sum(len(document.concept_relations) for document in reading.documents):
        reading.remark(
            f"{counted(count, 'relation')} between concepts. Each speaks of a whole document, so it labels no pair of "
            "mentions. It is kept with the document, and shown as a note on the pairs that it may concern."
        )
