"""Switch MaxEnt's feature groups on and off, and see each class's F1 change."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from relsim_core.evaluation.significance import compare
from relsim_core.evaluation.tables import Table, p_text
from relsim_core.models.maxent.features import GROUPS, PAPER_GROUPS
from relsim_core.models.maxent.system import MaxEnt
from relsim_core.papers.jamison import basis_of, by_class
from relsim_core.papers.jamison_trials import EXPERIMENT_1, EXPERIMENT_2, Trial, run_trial
from relsim_core.ui import url_state
from relsim_core.ui.charts import bar_chart, chart_downloads
from relsim_core.ui.pickable import bars, legend
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import figure, heading, notice
from relsim_core.ui.theme import RIGHT, WRONG
from relsim_core.ui.view import View

_BASELINES = {
    "All six groups": tuple(GROUPS),
    "Jamison's five groups": PAPER_GROUPS,
    "Experiment 1, no clusters": EXPERIMENT_1["no ID"],
    "Experiment 1, with clusters": EXPERIMENT_1["with ID"],
    "Experiment 2, words alone": EXPERIMENT_2["IBW"],
    "Experiment 2, words and tags": EXPERIMENT_2["+POS"],
}
_FIRST_BASELINE = "Experiment 1, no clusters"


def compare_groups(view: View) -> None:
    groups = _switches()
    if not groups:
        notice("Switch on at least one group.")
        return
    left, middle, right = st.columns([2, 1.5, 2.5], vertical_alignment="center")
    with left:
        baseline = url_state.choice("Compare with", list(_BASELINES), "against", _FIRST_BASELINE)
    before, after = _trial(view, _BASELINES[baseline]), _trial(view, groups)
    comparison = compare([before.scored], [after.scored])
    with middle:
        figure(after.scored.metric.title, f"{after.scored.score:.2f}", f"against {before.scored.score:.2f}")
    with right:
        low, high = comparison.interval
        detail = f"95% interval {low:+.2f} to {high:+.2f}, {p_text(comparison.p)}"
        figure("Change", f"{comparison.difference:+.2f}", detail)
    old, new = by_class(before.scored)["f1"], by_class(after.scored)["f1"]
    change = dict(zip(new.index, new.to_numpy() - old.to_numpy(), strict=True))
    left, right = st.columns(2, gap="medium")
    with left:
        columns = {"Class": new.index, "Compared with": old.to_numpy(), "Switched on": new.to_numpy()}
        show_table(Table("feature-groups", "F1 by class", pd.DataFrame(columns), basis_of(after), 2), max_rows=11)
    with right:
        _changes(change)


def _changes(change: dict[str, float]) -> None:
    def colour(name: str) -> str:
        return RIGHT if change[name] >= 0 else WRONG

    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Change in F1")
        chart_downloads("feature-groups", lambda: bar_chart(change, "Change in F1", colour))
    st.html(legend((RIGHT, WRONG), ("better", "worse")) + bars(change, colour, "+.2f"))


def _switches() -> list[str]:
    chosen = url_state.get("groups", ",".join(EXPERIMENT_1["with ID"])).split(",")

    def store() -> None:
        url_state.put(groups=",".join(group for group in GROUPS if st.session_state[f"group-{group}"]) or "none")

    with st.container(horizontal=True):
        for group, about in GROUPS.items():
            st.session_state[f"group-{group}"] = group in chosen
            st.toggle(group, key=f"group-{group}", help=about, on_change=store)
    return [group for group in GROUPS if group in chosen]


def _trial(view: View, groups: Sequence[str]) -> Trial:
    return view.using(MaxEnt.name).derived(
        ("feature groups", view.task.name, frozenset(groups)),
        lambda progress: run_trial(view.task, groups, view.config.metric, progress),
    )
