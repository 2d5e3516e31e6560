"""Strike wrong mined terms, and see what that does to the `neighbours` system."""

from dataclasses import replace

import streamlit as st

from relsim_core.annotation.strikes import Strike, plain, restore, strike, strikes
from relsim_core.data.dataset import Example
from relsim_core.mining.evidence import CHANNELS, Channel
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.text import caption, figure, heading, show_sentence
from relsim_core.ui.view import View

_OFFERED = 200
_SLOW = 2000


def terms_tab(view: View) -> None:
    view = view.using("neighbours")
    find, pick = st.columns([1, 3])
    wanted = find.text_input("Find an example", placeholder="any text").strip().casefold()
    task = view.task
    matching = [e for e in (*task.test, *task.train, *task.unlabelled) if wanted in e.text.casefold()][:_OFFERED]
    if not matching:
        caption("No example has that text." if wanted else "There is no marked example yet.")
        return
    example = pick.selectbox("Example", matching, format_func=lambda e: f"{e.id}: {e.text}")
    show_sentence(example)
    with progress_bar() as progress:
        evidence = plain(view.source).evidence([example.pair], progress)
    current = strikes()
    for column, channel in zip(st.columns(len(CHANNELS)), CHANNELS, strict=True):
        with column:
            _terms(channel, channel.key(example.pair), evidence.vector(channel, example.pair), current)
    caption(f"Tick a term to strike it for that noun or pair, on every page. Counts are {view.source.unit}.")
    if not current:
        return
    effect, listing = st.columns([3, 2], gap="large")
    with listing:
        _listing(current)
    with effect:
        if len(task.labels) > 1 and (len(task.train) <= _SLOW or st.toggle("Show the effect, which takes a refit")):
            _effect(view, example)


def _terms(channel: Channel, key: str, vector: dict[str, float], current: tuple[Strike, ...]) -> None:
    heading(channel.title.capitalize(), key.replace("\t", ", "))
    terms = list(vector)
    struck = [Strike(channel.kind, key, term) in current for term in terms]
    # Edits are relative to the data shown, so each state of the strikes gets an editor of its own.
    editor = f"terms-{channel.name}-{hash((key, *terms, *struck))}"

    def store() -> None:
        for row, edit in st.session_state[editor]["edited_rows"].items():
            (strike if edit["strike"] else restore)(channel.kind, key, terms[row])

    st.data_editor(
        {"strike": struck, "term": terms, "count": list(vector.values())},
        key=editor,
        on_change=store,
        disabled=["term", "count"],
        hide_index=True,
        height=245,
        row_height=26,
        column_config={
            "strike": st.column_config.CheckboxColumn(" ", width=36, help="Strike this term"),
            "term": st.column_config.TextColumn(width=96),
            "count": st.column_config.NumberColumn(format="%.0f", width=50),
        },
    )


def _listing(current: tuple[Strike, ...]) -> None:
    heading(f"Struck terms: {len(current):,}")
    with st.container(height=130, border=False):
        for struck in current:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Restore", key=f"restore-{struck}", on_click=restore, args=struck)
                nouns = struck.key.replace("\t", ", ")
                caption(f"{struck.term}, from the {struck.kind} of {nouns}")


def _effect(view: View, example: Example) -> None:
    """Both sides use the same weights, so the difference is the strikes' alone."""
    after = view.run()
    mined = View(view.data, replace(view.recipe, source=plain(view.source)))
    runs = (mined.run(setting=view.neighbours().setting_), after)
    task = view.task
    target = task.train.index(example) if example in task.train else example
    explanations = [run.system.explain(target) for run in runs]
    before, now = (view.outcome(run=run) for run in runs)
    left, right = st.columns(2)
    with left:
        figure(f"{now.metric.title}, {now.method}", f"{before.score:.1f} → {now.score:.1f}", "as mined → with strikes")
    with right:
        heading(f"This example, labelled {example.label}" if example.label else "This example")
        for title, why in zip(("As mined", "With strikes"), explanations, strict=True):
            caption(f"{title}: {why.label}, {why.confidence:.1%} sure")
