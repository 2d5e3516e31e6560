"""The runs that Results puts side by side."""

from collections.abc import Sequence
from dataclasses import replace

from relsim_core.evaluation.comparison import SideBySide
from relsim_core.evaluation.results import Result
from relsim_core.evaluation.significance import interval, mean_score
from relsim_core.evaluation.tables import Table
from relsim_core.mining.sources import DEFAULT_SOURCE
from relsim_core.models.base import Ability
from relsim_core.models.registry import SYSTEMS
from relsim_core.papers.tables import PAPERS_SOURCE
from relsim_core.progress import Progress
from relsim_core.ui import url_state
from relsim_core.ui.guard import guarded
from relsim_core.ui.recording import record_view, recorded_result
from relsim_core.ui.view import View

_OTHER_FIGURES = {"unseen_nouns": "on unseen nouns", "folds": "in folds", "retuned": "tuned in each fold"}
_NOUNS_ALONE = "evidence for the nouns alone"


def choose_rivals(view: View) -> list[str]:
    """None is fitted until it is chosen."""
    rivals = [name for name in SYSTEMS if name != view.config.system]
    mines_sentences = view.config.can(Ability.TUNE_LIVE) and view.choices.source == DEFAULT_SOURCE
    if mines_sentences and any(example.has_sentence for example in view.task.train):
        rivals.append(_NOUNS_ALONE)
    about = "Each is fitted when you choose it, which may take minutes the first time."
    return url_state.several("Compare with", rivals, "compare", help=about)


def compared(view: View, rivals: Sequence[str], runs: Sequence[int] = ()) -> SideBySide:
    """The view's system first. A rival that cannot run says why, and is left out."""
    results = {view.config.system: record_view(view)}
    for rival in rivals:
        with guarded():
            if rival == _NOUNS_ALONE:
                general = view.with_config(replace(view.choices, source=PAPERS_SOURCE).config())
                results[f"{view.config.system}, {rival}"] = record_view(general)
            else:
                results[rival] = record_view(view.using(rival))
    for number in runs:
        with guarded():
            result = recorded_result(view, number)
            results[result.run.title] = result
    return side_by_side(view, results)


def side_by_side(view: View, results: dict[str, Result]) -> SideBySide:
    """Kept, since it computes its differences once."""
    key = ("side by side", *((name, result.run.number, result.run.signature) for name, result in results.items()))
    return view.derived(key, lambda progress: SideBySide(view.dataset, list(results), list(results.values())))


def with_baselines(view: View, runs: SideBySide) -> Table:
    """Their scores, with that of the commonest label and, for bare pairs, the view's system's on unseen nouns."""
    evaluation = view.evaluation()

    def rows(progress: Progress) -> list[dict[str, object]]:
        figures = evaluation.other_figures(progress)
        baselines = {f"{evaluation.name}, {_OTHER_FIGURES[kind]}": outcomes for kind, outcomes in figures.items()}
        baselines["the commonest label"] = [run.majority() for run in evaluation.runs]
        return [
            {"system": name, "source": f"computed here ({outcomes[0].method})", "score": mean_score(outcomes)}
            | dict(zip(("low", "high"), interval(outcomes), strict=True))
            for name, outcomes in baselines.items()
        ]

    return runs.scores_table(view.derived(("baselines", *evaluation.outcomes), rows), evaluation.caveat)
