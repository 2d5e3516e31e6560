"""The runs that Home and Results put side by side."""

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


def choose_rivals(view: View) -> list[str]:
    others = [name for name in SYSTEMS if name != view.config.system]
    about = "The first time, kernel reads every sentence with the language model, and maxent parses it."
    return url_state.several("Compare with", others, "compare", help=about)


def compared(view: View, rivals: Sequence[str], runs: Sequence[int] = (), both_sources: bool = False) -> SideBySide:
    """The view's system first. A rival that cannot run says why, and is left out."""
    results = _results(view, both_sources)
    for system in rivals:
        with guarded():
            results |= _results(view.using(system), both_sources)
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
        baselines = {
            **{
                f"{evaluation.name}, {_OTHER_FIGURES[kind]}": x
                for kind, x in evaluation.other_figures(progress).items()
            },
            "the commonest label": [run.majority() for run in evaluation.runs],
        }
        return [
            {"system": name, "source": f"computed here ({outcomes[0].method})", "score": mean_score(outcomes)}
            | dict(zip(("low", "high"), interval(outcomes), strict=True))
            for name, outcomes in baselines.items()
            if outcomes
        ]

    return runs.scores_table(view.derived(("baselines", *evaluation.outcomes), rows), evaluation.caveat)


def _results(view: View, both_sources: bool) -> dict[str, Result]:
    name = view.config.system
    reads_sentences = view.config.can(Ability.TUNE_LIVE) and view.choices.source == DEFAULT_SOURCE
    if not (both_sources and reads_sentences and any(example.has_sentence for example in view.task.train)):
        return {name: record_view(view)}
    results = {f"{name}, evidence in the sentence": record_view(view)}
    with guarded():
        general = view.with_config(replace(view.choices, source=PAPERS_SOURCE).config())
        results[f"{name}, evidence for the nouns alone"] = record_view(general)
    return results
