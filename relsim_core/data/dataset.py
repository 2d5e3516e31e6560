"""Examples, tasks and datasets."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from relsim_core.data.documents import SOURCE, Document, Schema, SourceTable
from relsim_core.data.metric import Metric, default_metric
from relsim_core.errors import RelSimError
from relsim_core.text.lemmas import head_noun
from relsim_core.text.tokens import Span


class Pair(NamedTuple):
    """The head-noun lemmas of a relation's two arguments."""

    modifier: str
    head: str


# Never changed once made, but not frozen: a frozen class takes four times as long to make, and there are millions.
@dataclass(slots=True, unsafe_hash=True)
class Example:
    """Two marked nominals in a text. The modifier is the relation's first argument, wherever it stands.

    One nominal may lie inside the other, as in `[[IL-2] promoter]`.
    """

    id: str
    text: str
    modifier_span: Span
    head_span: Span
    label: str | None = None
    has_sentence: bool = True
    notes: tuple[tuple[str, str], ...] = ()
    """Senses, queries and comments from the source file: shown, never used as features."""
    types: tuple[str, str] = ("", "")
    """The mention types of the modifier and the head, where the data has them."""
    document: str = field(default="", compare=False)
    """The id of the document that it comes from."""
    relation: str = field(default="", compare=False)
    """The id of its relation in that document."""
    offset: int = field(default=0, compare=False)
    """Where `text` starts in the document's."""
    part: str = field(default="train", compare=False)
    """`train`, `dev` or `test`, whether or not it has a label."""
    given_by: str = field(default=SOURCE, compare=False)

    @property
    def uid(self) -> str:
        """Unique in its dataset, and the same after an edit. `id` is only what the file calls it."""
        return f"{self.document}/{self.relation}"

    @classmethod
    def from_pair(cls, modifier: str, head: str, label: str | None = None, id: str = "") -> "Example":
        """Two nominals with no sentence."""
        text = f"{modifier} {head}"
        return cls(id, text, (0, len(modifier)), (len(modifier) + 1, len(text)), label, has_sentence=False)

    @property
    def modifier(self) -> str:
        return self.text[slice(*self.modifier_span)]

    @property
    def head(self) -> str:
        return self.text[slice(*self.head_span)]

    @property
    def pair(self) -> Pair:
        return Pair(head_noun(self.modifier), head_noun(self.head))

    def matches(self, search: str) -> bool:
        """Whether a search finds it: by its id or any part of its text, in any letter case."""
        wanted = search.strip().casefold()
        return not wanted or wanted in self.text.casefold() or wanted == self.id.casefold()

    @property
    def key(self) -> str:
        """Identity by content: the same whatever the file, row, id or label."""
        return _content_key(self.text, self.modifier_span, self.head_span, self.has_sentence)


@lru_cache(maxsize=1 << 17)
def _content_key(text: str, modifier_span: Span, head_span: Span, has_sentence: bool) -> str:
    return hashlib.blake2b(f"{modifier_span}{head_span}{has_sentence}{text}".encode(), digest_size=12).hexdigest()


def fingerprint(examples: Iterable[Example]) -> str:
    """A digest of the examples' ids, contents and labels, in order."""
    rows = (f"{e.id}\t{e.modifier_span}{e.head_span}{e.has_sentence}{e.types}\t{e.label!r}\t{e.text}" for e in examples)
    return hashlib.blake2b("\n".join(rows).encode(), digest_size=12).hexdigest()


@dataclass(frozen=True)
class Task:
    """One classification problem. Every example in `train`, `dev` and `test` has a label, none in `unlabelled`."""

    name: str
    train: tuple[Example, ...]
    test: tuple[Example, ...] = ()
    unlabelled: tuple[Example, ...] = ()
    dev: tuple[Example, ...] = ()
    symmetric: frozenset[str] = frozenset()
    """The relations that hold in either order."""
    negative: str | None = field(default=None, compare=False)
    """The label of its unlinked pairs, if it has any."""
    dataset: str = field(default="", compare=False)
    """The id of the dataset that it belongs to."""

    @property
    def examples(self) -> tuple[Example, ...]:
        return self.train + self.test + self.unlabelled + self.dev

    @property
    def parts(self) -> dict[str, tuple[Example, ...]]:
        return {"train": self.train, "dev": self.dev, "test": self.test, "unlabelled": self.unlabelled}

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The labels seen in training, sorted."""
        return tuple(sorted({str(example.label) for example in self.train}))

    @cached_property
    def metric(self) -> Metric:
        return default_metric(self.labels, self.negative)

    @cached_property
    def places(self) -> dict[str, Example]:
        """Every example under a name such as `test-12`, the test part first."""
        parts = {"test": self.test, "dev": self.dev, "train": self.train, "unlabelled": self.unlabelled}
        return {f"{part}-{row}": example for part, examples in parts.items() for row, example in enumerate(examples)}

    def find(self, search: str = "", label: str | None = None) -> list[str]:
        return [place for place, x in self.places.items() if label in (None, x.label) and x.matches(search)]

    def target(self, place: str) -> Example | int:
        """What a system explains: a training example goes by its position, so that its own label is left out."""
        part, _, row = place.partition("-")
        return int(row) if part == "train" else self.places[place]

    @cached_property
    def fingerprint(self) -> str:
        others = map(fingerprint, (self.dev, self.test, self.unlabelled))
        return "-".join([self.train_fingerprint, *others, *sorted(self.symmetric)])

    @cached_property
    def train_fingerprint(self) -> str:
        return fingerprint(self.train)


@dataclass(frozen=True)
class Dataset:
    name: str
    tasks: tuple[Task, ...]
    credit: str = ""
    """Who wrote and labelled it, and its licence."""
    benchmark: str | None = None
    """`semeval2007` or `semeval2010` when the content is that benchmark, so published scores apply."""
    id: str = ""
    """Set once a workspace keeps it. Labels, tags and notes belong to this id."""
    documents: tuple[Document, ...] = field(default=(), compare=False, repr=False)
    """What the tasks' examples are derived from."""
    schema: Schema = field(default_factory=Schema, compare=False)
    tables: tuple[SourceTable, ...] = field(default=(), compare=False, repr=False)
    remarks: tuple[str, ...] = field(default=(), compare=False)
    """What became of the documents' pairs, such as how many are negatives."""
    path: str = field(default="", compare=False)
    """The file or folder that it was opened by, if any."""
    stamp: str = field(default="", compare=False)
    """The state of those files when they were read."""
    has_marks: bool = field(default=False, compare=False)
    """Whether the marks in its log are in its documents already, so that they are not replayed twice."""

    @property
    def examples(self) -> tuple[Example, ...]:
        return tuple(example for task in self.tasks for example in task.examples)

    @cached_property
    def pairs(self) -> list[Pair]:
        """The distinct ones, sorted."""
        return sorted({example.pair for example in self.examples})

    def renamed(self, name: str) -> "Dataset":
        """A task that goes by the dataset's name follows."""
        tasks = tuple(replace(task, name=name) if task.name == self.name else task for task in self.tasks)
        return replace(self, name=name, tasks=tasks)

    def only(self, task: str) -> "Dataset":
        chosen = self.task(task)
        used = {example.document for example in chosen.examples}
        documents = self.documents if len(self.tasks) == 1 else tuple(d for d in self.documents if d.id in used)
        schema = self.schema._replace(tasks=())
        return replace(self, tasks=(chosen,), benchmark=None, documents=documents, schema=schema)

    def task(self, name: str) -> Task:
        for task in self.tasks:
            if task.name.casefold() == name.casefold():
                return task
        choices = ", ".join(task.name for task in self.tasks)
        raise RelSimError(f"{self.name} has no task named {name!r}. Choose from: {choices}.")
