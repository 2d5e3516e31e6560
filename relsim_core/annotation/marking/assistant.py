"""The model behind a desk. It learns and reads ahead in a thread of its own, so that the desk never waits for it."""

from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from functools import cache
from importlib.util import find_spec
from itertools import islice
from threading import Lock

from cachetools import LRUCache, cached

from relsim_core.annotation.background import Job
from relsim_core.annotation.marking.choosing import most_useful
from relsim_core.annotation.marking.project import Project
from relsim_core.data.documents import Document, Schema
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.finders import LEARNED
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.records import FoundMention, Sentence
from relsim_core.extraction.terms import TermLists
from relsim_core.extraction.training import fit_extractor
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted

FIRST_LESSON = 5
"""How many sentences it needs before it suggests anything."""
MOST_TAUGHT = 2000
"""Of more finished sentences it learns from the latest, so that relearning takes a bounded time."""
POOL = 1000
"""How many unfinished sentences it reads and chooses among at first. Each one taught adds another."""
_READ_AT_ONCE = 32
_RANKED = 80


def teachable(project: Project) -> list[int]:
    """The finished sentences that a model may learn from, oldest first."""
    finished = (position for position in project.finished() if position not in project.kept_aside)
    return [position for position in finished if project.places[position].document.part == "train"]


def fitted(
    documents: Sequence[Document], schema: Schema, terms: TermLists, model: str, progress: Progress = silent
) -> Extractor | None:
    """None if the sentences have no mention to learn from."""
    types = {mention.type for document in documents for mention in document.mentions}
    if not types:
        return None
    known = TermLists(tuple((type, listed) for type, listed in terms.lists if type in types))
    marked = MarkedSentences.of(documents, schema._replace(unlinked="negative"))
    return fit_extractor(marked, model, known, finders=[LEARNED], progress=progress)


@cache
def _is_installed() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


class Assistant:
    def __init__(self, project: Project, model: str) -> None:
        self.project, self.model = project, model
        self.extractor: Extractor | None = None
        self.found: dict[int, Sentence] = {}
        """By position. One that an earlier extractor found stays until the present one has read the sentence."""
        self.ranking: Sequence[int] = ()
        self._taught: Mapping[int, Document] = {}
        self._taught_terms = self._terms = TermLists()
        self._listed: object = None
        self._current: set[int] = set()
        self._read_since_ranking = 0
        self._wanted: Sequence[int] = ()
        self._ranks = False
        self._checked = -1
        self._lessons_due = FIRST_LESSON
        self._job: Job[None] | None = None

    @property
    def terms(self) -> TermLists:
        if (listed := self.project.terms) is not self._listed:
            self._terms, self._listed = TermLists.of(listed), listed
        return self._terms

    @property
    def is_busy(self) -> bool:
        return self._job is not None and not self._job.done

    def wake(self, wanted: Sequence[int], ranks: bool) -> None:
        """Catch up in the background, the `wanted` sentences first. With `ranks`, read the pool too."""
        if not _is_installed():
            return
        with self.project.lock:
            self._wanted, self._ranks = wanted, ranks
            has_news = self._checked != self.project.revision
            if not self.is_busy and (has_news or (self._next_to_read() and not self._failure())):
                self._job = Job(self._catch_up)

    def status(self) -> str:
        if not _is_installed():
            return "Only term lists mark ahead: no language model is installed."
        doing = f" {self._job.stage}…" if self._job and self.is_busy and self._job.share else ""
        if failure := self._failure():
            return f"The model makes no new suggestions. {failure}"
        if self.extractor:
            return f"The model has learned from {counted(len(self._taught), 'sentence')}.{doing}"
        if self._lessons_due > 0:
            return f"The model starts to suggest after {counted(self._lessons_due, 'more finished sentence')}."
        if self.is_busy:
            return doing.strip() or "The model is starting…"
        return "The model starts to suggest once finished sentences have mentions."

    def _failure(self) -> str:
        try:
            if self._job and self._job.done:
                self._job.result()
        except Exception as error:  # whatever the model does, marking goes on
            return str(error) or repr(error)
        return ""

    def _catch_up(self, progress: Progress) -> None:
        while True:
            if unread := [position for position in self._wanted if self.extractor and position not in self.found]:
                self.read(unread, progress)
            elif self._checked != self.project.revision:
                self.learn(progress, only_if_due=True)
            elif self._is_ranking_due():
                self.rank()
            elif stale := self._next_to_read():
                self.read(stale, progress)
            else:
                return

    def learn(self, progress: Progress = silent, only_if_due: bool = False) -> None:
        """It is due after a tenth more sentences, at least 3 and at most 50, or when the term lists change."""
        with self.project.lock:
            self._checked, schema, terms = self.project.revision, self.project.schema, self.terms
            positions = teachable(self.project)[-MOST_TAUGHT:]
            lesson = dict(zip(positions, self.project.excerpts(positions), strict=True))
        self._lessons_due = FIRST_LESSON - len(lesson)
        changed = sum(lesson.get(position) != self._taught.get(position) for position in {*lesson, *self._taught})
        is_due = changed >= min(max(3, len(self._taught) // 10), 50) or terms != self._taught_terms
        if self._lessons_due > 0 or (only_if_due and not is_due):
            return
        try:
            extractor = fitted(list(lesson.values()), schema, terms, self.model, progress)
        except CancelledError:
            self._checked = -1
            raise
        self.extractor, self._taught, self._taught_terms, self._current = extractor, lesson, terms, set()

    def pool(self) -> list[int]:
        """The first untouched sentences in the project's random order: all that the model chooses among."""
        project = self.project
        with project.lock:
            untouched = (p for p in project.shuffled if p not in project.sheets and p not in project.finished_in_source)
            return list(islice((p for p in untouched if p not in project.kept_aside), POOL + len(self._taught)))

    def _next_to_read(self) -> list[int]:
        if self.extractor is None:
            return []
        waiting = dict.fromkeys([*self._wanted, *((*self.ranking, *self.pool()) if self._ranks else ())])
        return list(islice((position for position in waiting if position not in self._current), _READ_AT_ONCE))

    def read(self, positions: Sequence[int], progress: Progress = silent) -> None:
        """Find what there is in these sentences. One that came with its mentions only has them linked."""
        assert self.extractor
        places = {position: self.project.places[position] for position in positions}
        raw = [position for position, place in places.items() if place.document.raw]
        given = [position for position, place in places.items() if not place.document.raw]
        progress("Reading ahead", 1, 1)
        found = self.extractor.annotate([places[position].text for position in raw])
        found += self.extractor.relate([self._with_own_mentions(position) for position in given])
        self.found = self.found | dict(zip([*raw, *given], found, strict=True))
        self._current.update(positions)
        self._read_since_ranking += len(positions)

    def _is_ranking_due(self) -> bool:
        """When the reading is done or has grown by a good part, or when the ranking is running out."""
        if not self._ranks:
            return False
        enough = max(_READ_AT_ONCE, len(self.found) // 3) if self._next_to_read() else 1
        used = sum(position in self.project.sheets for position in self.ranking)
        return self._read_since_ranking >= enough or used > _RANKED // 2

    def rank(self) -> None:
        read = [position for position in self.pool() if position in self.found]
        with self.project.lock:
            finished = [self.project.places[position].text for position in teachable(self.project)[-MOST_TAUGHT:]]
        chosen = most_useful([self.found[position] for position in read], finished, _RANKED)
        self.ranking, self._read_since_ranking = [read[number] for number in chosen], 0

    def _with_own_mentions(self, position: int) -> Sentence:
        place = self.project.places[position]
        with self.project.lock:
            mentions = self.project.sheet(position).source.mentions
        return Sentence(place.text, tuple(FoundMention(*m.span, m.type).shifted(-place.span[0]) for m in mentions))


@cached(LRUCache(3), lock=Lock())
def assistant_for(project: Project, model: str) -> Assistant:
    """One for all tabs."""
    return Assistant(project, model)
