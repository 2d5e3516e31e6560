"""How the model gains from more sentences, scored on the random share that it never learns from."""

from typing import NamedTuple

from relsim_core.annotation.marking.assistant import MOST_TAUGHT, fitted, teachable
from relsim_core.annotation.marking.project import ASIDE_ONE_IN, Project
from relsim_core.errors import RelSimError
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.scoring import Scores, score_sentences
from relsim_core.extraction.terms import TermLists
from relsim_core.progress import Progress, silent

FEWEST_SCORED, MOST_SCORED = 3, 500
_FEWEST_TAUGHT, _MOST_POINTS = 10, 5


class Curve(NamedTuple):
    scored_on: int
    points: dict[int, Scores]
    """By the number of sentences learned from: the first that many to be finished."""


def scorable(project: Project) -> list[int]:
    return [position for position in project.finished() if position in project.kept_aside][:MOST_SCORED]


def learning_curve(project: Project, model: str, progress: Progress = silent) -> Curve:
    """All points are scored on the same sentences, and each has half the training of the next.

    Term lists are left out, since they may have been written with the scored sentences in view.
    """
    with project.lock:
        schema, scored = project.schema, project.excerpts(scorable(project))
        taught = project.excerpts(teachable(project)[:MOST_TAUGHT])
    if len(scored) < FEWEST_SCORED or len(taught) < _FEWEST_TAUGHT:
        raise RelSimError(
            f"A learning curve needs {FEWEST_SCORED} finished sentences of those kept aside, and has {len(scored)}. "
            f"One sentence in {ASIDE_ONE_IN} is kept aside, and {_FEWEST_TAUGHT} others must be finished too."
        )
    gold = MarkedSentences.of(scored, schema._replace(unlinked="negative"))
    halved = (len(taught) // 2**step for step in range(_MOST_POINTS))
    points = {}
    for size in sorted(size for size in halved if size >= _FEWEST_TAUGHT):

        def report(stage: str, done: int, total: int, size: int = size) -> None:
            progress(f"{stage}, with {size:,} sentences", done, total)

        if extractor := fitted(taught[:size], schema, TermLists(), model, report):
            found = extractor.annotate([sentence.text for sentence in gold.sentences], progress=report)
            points[size] = score_sentences(gold, [sentence.above(extractor.threshold) for sentence in found])
    return Curve(len(gold.sentences), points)
