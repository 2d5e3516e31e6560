"""The Results page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relsim_core.evaluation.results import signed
from relsim_core.evaluation.tables import relation_table
from relsim_core.mining.sources import DEFAULT_SOURCE
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.papers.tables import AUTHORS, JAMISON, NAKOV_KOZAREVA, PAPERS_SOURCE, has_sentences, paper_tables
from relsim_core.ui import url_state
from relsim_core.ui.charts import bar_chart, interval_chart
from relsim_core.ui.comparison import choose_rivals, compared, with_baselines
from relsim_core.ui.outside import add_to_choice, choose_runs, own_runs, upload_predictions
from relsim_core.ui.recording import record_view, scorer_of
from relsim_core.ui.run_log import show_provenance, show_run_log
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, notice, show_lines, title
from relsim_core.ui.view import View

_QUICK, _OWN_BY_DEFAULT = 2000, 3
_WAITS = {
    NAKOV_KOZAREVA: "compares every example with every other under seven measures",
    JAMISON: "parses every sentence and fits eight classifiers",
}


def draw(view: View) -> None:
    title("Results", view.dataset.name)
    papers = {authors: paper for paper, authors in AUTHORS.items() if paper != JAMISON or has_sentences(view.dataset)}
    name, tab = url_state.tabs(["Systems", *papers, "Runs"], "results")
    with tab:
        if name == "Systems":
            _systems(view)
        elif name == "Runs":
            show_run_log(view)
        else:
            _paper(view, papers[name])


def _systems(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rivals, own_place = choose_rivals(view), st.container(width="content")
        upload_predictions(view, partial(add_to_choice, "yours"))
        own, numbers = [run for run in own_runs(view) if run.is_comparable], []
        if own:
            with own_place:
                numbers = choose_runs("Your predictions", own, "yours", [run.number for run in own[:_OWN_BY_DEFAULT]])
    runs = compared(view, rivals, numbers)
    show_lines(runs.remarks, "warning")
    scores = with_baselines(view, runs)
    show_table(
        scores, chart=lambda: interval_chart(scores.frame, "system", "score", runs.results[0].run.signature.metric)
    )
    if runs.differences:
        show_table(runs.differences_table())
    _breakdown(view)


def _breakdown(view: View) -> None:
    """The sidebar's system by task, relation and channel."""
    evaluation, result = view.evaluation(), record_view(view)
    sign = partial(signed, results=[result])
    show_table(sign(view.derived(("scores", *evaluation.outcomes), lambda progress: evaluation.table())))
    if len(evaluation.runs) == 1:
        relations = sign(relation_table(evaluation.outcomes[0]))
        best_first = relations.frame.set_index("relation")["F1"].sort_values(ascending=False, kind="stable")
        show_table(relations, chart=lambda: bar_chart(best_first.to_dict(), "F1"))
    if url_state.get("channels"):
        show_table(sign(view.derived(("channels", *evaluation.outcomes), evaluation.channel_table)))
    elif any(run.system.channel_removals() for run in evaluation.runs):
        about = "Fits the system again without each channel of evidence, to show what each is worth."
        st.button("Leave out each channel", help=about, on_click=lambda: url_state.put(channels="yes"))
    show_provenance(result.run)


def _paper(view: View, paper: str) -> None:
    scorer, asked = scorer_of(view, one_task=paper == JAMISON), f"tables-{paper}"
    if len(scorer.dataset.tasks) < len(view.dataset.tasks):
        caption(f"Jamison's tables treat one task at a time. This is {view.task.name}; the sidebar has the others.")
    if len(scorer.dataset.examples) > _QUICK and not url_state.get(asked):
        notice(f"This {_WAITS[paper]}: a few minutes the first time, and seconds after that.")
        st.button("Compute the tables", type="primary", on_click=url_state.put, kwargs={asked: "yes"})
        return
    source = PAPERS_SOURCE if view.choices.source == DEFAULT_SOURCE else view.choices.source
    config = replace(view.choices, system=Neighbours.name, source=source).config().with_options(measure=None)
    compute = partial(paper_tables, scorer.dataset, paper, config, scorer.circumstances, view.split, view.with_dev)
    for table in view.with_config(config).derived(("tables", paper, scorer.circumstances), compute):
        show_table(table)
