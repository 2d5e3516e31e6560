"""Projects started from plain sentences. The log holds them; the library gets a copy for the other pages."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from filelock import FileLock

from relsim_core.annotation.label_set import Relation
from relsim_core.annotation.labels import corrected
from relsim_core.annotation.scopes import project_scope
from relsim_core.data.dataset import Dataset, Example, Span, Task
from relsim_core.data.limits import MAX_SENTENCE_CHARS
from relsim_core.data.markup import TAG, untag
from relsim_core.errors import RelSimError
from relsim_core.workspace import log
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.log import Event

MAX_SENTENCES = 100_000


@dataclass(frozen=True)
class Project:
    scope: str
    sentences: tuple[str, ...]
    task: Task
    """The marked pairs, all unlabelled: their labels are in the log."""
    unmarked: tuple[int, ...]
    """Positions in `sentences`, with those that were skipped last."""


def start_project(name: str, relations: Sequence[Relation], text: str) -> Project:
    """`text` has a sentence a line. One with <e1> and <e2> tags counts as marked."""
    name, scope = name.strip(), uuid.uuid4().hex
    if not name:
        raise RelSimError("Give the project a name.")
    sentences = _sentence_events(scope, text, ())
    save_dataset(Dataset(name, (Task(name, ()),)))  # refuses a name that is taken
    log.append(Event(scope, "project", name), Event(scope, "relations", "", list(relations)), *sentences)
    return publish(scope)


def add_sentences(project: Project, text: str) -> Project:
    """Sentences that the project already has are not added again."""
    log.append(*_sentence_events(project.scope, text, project.sentences))
    return publish(project.scope)


def _sentence_events(scope: str, text: str, known: Sequence[str]) -> list[Event]:
    lines = [(number, " ".join(line.split())) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if not lines:
        raise RelSimError("Paste or upload some sentences, one a line.")
    if len(lines) + len(known) > MAX_SENTENCES:
        raise RelSimError(f"A project holds up to {MAX_SENTENCES:,} sentences. Split the file.")
    sentences, marks = [], []
    for number, line in lines:
        if len(line) > MAX_SENTENCE_CHARS:
            raise RelSimError(
                f"Line {number} is over {MAX_SENTENCE_CHARS:,} characters. Put one sentence on each line."
            )
        if TAG.search(line):
            try:
                line, modifier, head = untag(line)
            except RelSimError as error:
                raise RelSimError(f"Line {number}: {error}.") from None
            marks.append(mark_event(scope, Example("", line, modifier, head)))
        sentences.append(line)
    return [Event(scope, "sentences", "", sentences), *marks]


def mark_event(scope: str, example: Example, annotator: str = "", token: str = "") -> Event:
    value = [example.text, example.modifier_span, example.head_span]
    return Event(scope, "mark", example.key, value, annotator, token)


def project_of(task: Task) -> Project | None:
    scope = project_scope(task)
    return None if scope is None else load_project(scope)


def load_project(scope: str) -> Project:
    said = log.in_force(event for event in log.events() if event.scope == scope)
    sentences = tuple(dict.fromkeys(text for e in said if e.kind == "sentences" for text in e.value))
    marks: dict[str, dict[str, tuple[Span, Span]]] = {}
    passed: dict[str, int] = {}
    for time, event in enumerate(said):
        if event.kind == "mark":
            text, modifier, head = event.value
            marks.setdefault(text, {})[event.key] = (tuple(modifier), tuple(head))
        elif event.kind == "pass":
            passed[event.value] = time
    examples = tuple(
        Example(f"{number}.{pair + 1}" if pair else str(number), text, *spans)
        for number, text in enumerate(sentences, 1)
        if text in marks
        for pair, spans in enumerate(marks[text].values())
    )
    unmarked = [i for i, text in enumerate(sentences) if text not in marks]
    unmarked.sort(key=lambda i: passed.get(sentences[i], -1))
    return Project(scope, sentences, Task(said[0].key, (), (), examples), tuple(unmarked))


def publish(scope: str) -> Project:
    """Bring the library's copy up to date, with the labels given so far as its training part."""
    # Without the lock, a slower tab could overwrite a newer copy.
    with FileLock(log.log_path().with_suffix(".lock")):
        project = load_project(scope)
        save_dataset(Dataset(project.task.name, (corrected(project.task),)), replace=True)
    return project


def republish(task: Task) -> None:
    """`publish` the task's project, if it has one."""
    if scope := project_scope(task):
        publish(scope)
