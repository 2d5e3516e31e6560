"""Documents with their mentions and relations: what a dataset is made of. A bare noun pair is the smallest."""

from typing import NamedTuple

from relsim_core.text.tokens import Span

Notes = tuple[tuple[str, str], ...]
"""Named values from the source file: shown and exported, never used as features."""

SOURCE, ANNOTATOR, SETTLEMENT, MODEL = "source", "annotator", "settlement", "model"
"""Who gave a label."""
NO_RELATION = "no_relation"


class Mention(NamedTuple):
    id: str
    """Unique in its document."""
    fragments: tuple[Span, ...]
    """In order. A discontinuous mention has several."""
    type: str = ""
    notes: Notes = ()

    @property
    def span(self) -> Span:
        """The whole stretch, which is what models read."""
        return self.fragments[0][0], self.fragments[-1][1]


class Relation(NamedTuple):
    id: str
    """Unique in its document."""
    modifier: str
    """A mention's id, as is `head`."""
    head: str
    label: str | None = None
    task: str = ""
    notes: Notes = ()
    given_by: str = SOURCE
    votes: tuple[tuple[str, str], ...] = ()
    """Each annotator and their label, where the file names annotators."""
    suggestion: str | None = None
    """A model's label from the file. It is offered to annotators, and never learned from."""


class Document(NamedTuple):
    id: str
    """Unique in its dataset, and kept through updates."""
    text: str
    mentions: tuple[Mention, ...] = ()
    relations: tuple[Relation, ...] = ()
    part: str = "train"
    """`train`, `dev` or `test`, whether or not anything in it is labelled."""
    source_id: str | None = None
    """The file's own id for it, if the file has ids."""
    has_sentence: bool = True
    exhaustive: bool = False
    """Whether all its relations were sought, so that two unlinked mentions of a sentence are unrelated."""
    sentences: tuple[Span, ...] = ()
    """Where the source gives them; otherwise the text is split when needed."""
    notes: Notes = ()
    row: tuple[int, int] | None = None
    """If it comes from a table: that table's position in `Dataset.tables`, and the row's in the table."""


class SourceTable(NamedTuple):
    """A user's table as it was read, so that outputs can give it back."""

    file: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    roles: tuple[tuple[str, int], ...]
    """The column of the sentence, the label and so on."""


class RelationType(NamedTuple):
    name: str
    definition: str = ""
    joins: tuple[tuple[str, str], ...] = ()
    """The modifier and head types that it may join; empty for any."""
    symmetric: bool = False


class Schema(NamedTuple):
    mention_types: tuple[str, ...] = ()
    relations: tuple[RelationType, ...] = ()
    unlinked: str = "negative"
    """What an unlinked pair of an exhaustive document is: `negative`, `unlabelled` or `skip`."""
