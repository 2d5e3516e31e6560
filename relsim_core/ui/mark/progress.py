"""Who has done how much, how far they agree, and how the model gains."""

import altair as alt
import pandas as pd
import streamlit as st

from relsim_core.annotation.marking.agreement import agreements, work_by_annotator
from relsim_core.annotation.marking.curve import Curve, learning_curve
from relsim_core.annotation.marking.project import Project
from relsim_core.evaluation.tables import Table
from relsim_core.ui import theme
from relsim_core.ui.guard import guarded
from relsim_core.ui.shared import Shared
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, figure, heading
from relsim_core.wording import counted

_curves = Shared(8)
_ASKED = "curve-asked"
_FEW_RELATIONS = 100


def progress_tab(project: Project, model: str) -> None:
    counts = project.counts()
    figures = {
        "Finished": (counts.finished, f"of {counted(len(project.places), 'sentence')}"),
        "Disputed": (counts.disputed, "to settle"),
        "Kept aside": (counts.kept_aside, "finished, to score the model"),
    }
    for column, (label, (count, detail)) in zip(st.columns(4), figures.items(), strict=False):
        with column:
            figure(label, f"{count:,}", detail)
    _work_table(project)
    heading("Learning curve")
    key = (project.workspace, project.dataset.id, project.revision, model)
    if st.button("Measure the model", help="It is fitted again on all, a half, a quarter… of the finished sentences."):
        st.session_state[_ASKED] = key
    if st.session_state.get(_ASKED) == key:
        with guarded():
            _show_curve(_curves.get(key, lambda progress: learning_curve(project, model, progress)))
    else:
        caption("The model is scored on the random share that is kept aside, which it neither learns from nor marks.")


def _work_table(project: Project) -> None:
    rows = [
        {
            "annotator": work.annotator,
            "finished": work.finished,
            "begun": work.begun,
            "skipped": work.skipped,
            "settled": work.settled,
            "mentions": work.mentions,
            "relations": work.relations,
            "suggestions accepted": work.accepted,
            "median seconds a sentence": work.median_seconds,
            "last active (UTC)": work.last_active[:16].replace("T", " "),
        }
        for work in work_by_annotator(project)
    ]
    if rows:
        note = "The first four count sentences. The others are of finished sentences."
        show_table(Table("annotators", "By annotator", pd.DataFrame(rows), note))


def _show_curve(curve: Curve) -> None:
    rows = [
        {"sentences learned from": size, "mentions F1": scores.mentions.f1, "relations F1": scores.strict.f1}
        for size, scores in curve.points.items()
    ]
    if not rows:
        caption("The finished sentences have no mention to learn from.")
        return
    frame, marked = pd.DataFrame(rows), next(iter(curve.points.values())).strict.marked
    note = f"On {counted(curve.scored_on, 'sentence')} kept aside, with {counted(marked, 'relation')}. "
    note += "A relation is right if its label and both mentions' edges and types are."
    if marked < _FEW_RELATIONS:
        note += " On so few, chance moves a score by ten points or more."
    colours = alt.Scale(range=[theme.ROLE_COLOURS["modifier"], theme.ROLE_COLOURS["relation"]])
    chart = alt.Chart(frame.melt("sentences learned from", var_name="score", value_name="F1"), height=230)
    lines = chart.mark_line(point=True).encode(
        alt.X("sentences learned from:Q"),
        alt.Y("F1:Q", scale=alt.Scale(domain=[0, 100])),
        alt.Color("score:N", scale=colours, title=None),
    )
    left, right = st.columns(2, gap="large")
    left.altair_chart(lines)
    with right:
        show_table(Table("learning-curve", "End to end", frame, note))


def agreement(project: Project) -> None:
    found = agreements(project)
    if not found:
        caption(
            "Agreement needs two annotators on the same sentences. On the Mark tab, the second types their own name "
            "and takes the queue “Second opinion”."
        )
        return
    pairs = [
        {
            "annotator": first,
            "with": second,
            "both finished": between.sentences,
            "spans F1": between.spans.f1,
            "typed mentions F1": between.mentions.f1,
            "relations F1": between.relations.f1,
            "kappa on shared pairs": between.kappa,
        }
        for (first, second), between in found.items()
    ]
    note = (
        "Each F1 takes one annotator as right, and is the same either way. Cohen's kappa is on the link, or none, "
        "between every two mentions that both marked. A blank is undefined. Settling changes no figure."
    )
    show_table(Table("agreement", "Agreement", pd.DataFrame(pairs), note, decimals=2))
    details = [
        {"annotator": first, "with": second, kind: name, "first has": o.first, "second has": o.second, "F1": o.f1}
        for (first, second), between in found.items()
        for (kind, name), o in sorted(between.by_name.items())
    ]
    order = ["annotator", "with", "mention", "relation", "first has", "second has", "F1"]
    show_table(Table("agreement-by-type", "By type and relation", pd.DataFrame(details, columns=order)))
