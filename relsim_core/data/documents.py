"""Documents with their mentions and relations: what a dataset is made of. A bare noun pair is the smallest."""

from typing import NamedTuple

from relsim_core.text.tokens import Span

Notes = tuple[tuple[str, str], ...]
"""Named values from the source file: shown and exported, never used as features."""

SOURCE, ANNOTATOR, SETTLEMENT, MODEL = "source", "annotator", "settlement", "model"
"""Who gave a label."""
NO_RELATION = "no_relation"
UNLINKED = ("negative", "unlabelled", "skip")


def pair_id(modifier: str, head: str) -> str:
    """The id of the relation between two mentions, the same whether or not the source links them."""
    return f"{modifier}>{head}"


class Mention(NamedTuple):
    id: str
    """Unique in its document, and without `/`, `>` or `#`."""
    fragments: tuple[Span, ...]
    """In order. A discontinuous mention has several."""
    type: str = ""
    notes: Notes = ()
    concept: str = ""
    """What it refers to, such as a MeSH id. A mention of several concepts has `|` between them."""

    @property
    def span(self) -> Span:
        """The whole stretch, which is what models read."""
        fragments = self.fragments
        return fragments[0] if len(fragments) == 1 else (fragments[0][0], fragments[-1][1])


class Relation(NamedTuple):
    id: str
    """Unique in its document. Readers give `pair_id`, with `#2` after it for a pair's second label."""
    modifier: str
    """A mention's id, as is `head`."""
    head: str
    label: str | None = None
    task: str = ""
    """Empty for the task that goes by the dataset's name."""
    notes: Notes = ()
    given_by: str = SOURCE
    votes: tuple[tuple[str, str], ...] = ()
    """Each annotator and their label, where the files name several. `label` is the majority's, or None in a tie."""
    suggestion: str | None = None
    """A model's label from the file. It is offered to annotators, and never learned from."""
    name: str = ""
    """What the file calls it, such as `R1`."""


class ConceptRelation(NamedTuple):
    """What a document as a whole says of two concepts. It labels no pair of mentions."""

    modifier: str
    head: str
    label: str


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
    name: str = ""
    """What its examples are called after: the file's id for it, or its number there."""
    single_pair: bool = False
    """A record of one pair, as a table's row is: its example has the whole text, and it has no unlinked pairs."""
    concept_relations: tuple[ConceptRelation, ...] = ()
    finished: tuple[Span, ...] = ()
    """The sentences, in order, whose mentions and relations annotators have all marked. They count as exhaustive."""
    raw: bool = False
    """Whether it came as plain text, so that outside `finished` its mentions may be missing too."""


class SourceTable(NamedTuple):
    """A user's table as it was read, so that outputs can give it back."""

    file: str
    header: tuple[str, ...]
    """Empty if it has none."""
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
    """What an unlinked pair of an exhaustive document is: one of `UNLINKED`."""
    negative: str = NO_RELATION
    """The label of such a pair."""
    tasks: tuple[str, ...] = ()
    """Tasks that exist, in this order, even with no example. They are named as in `Relation.task`."""

    @property
    def symmetric(self) -> frozenset[str]:
        return frozenset(relation.name for relation in self.relations if relation.symmetric)


class Change(NamedTuple):
    """A new label for an example, and who gave it. None takes its label away."""

    label: str | None
    given_by: str = ANNOTATOR
