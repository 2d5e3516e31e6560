"""Opening a page never sets the language model to a long job. The page stops and asks."""

import streamlit as st

from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.ui import url_state
from relsim_core.ui.text import notice

MINING, READING = "mine", "read"
UNASKED_UP_TO = 500
"""Nouns, pairs or sentences: a few minutes on a laptop's processor."""
_STAGES = {
    "Mining nouns": (MINING, "nouns"),
    "Mining pairs": (MINING, "pairs"),
    "Mining sentences": (MINING, "sentences"),
    "Reading sentences": (READING, "examples"),
}
_ALLOWED = "allowed-long-jobs"


def allow(*kinds: str) -> None:
    """For the open data, until this tab is reloaded. A button that starts such a job has asked already."""
    st.session_state.setdefault(_ALLOWED, set()).update((url_state.get("data"), kind) for kind in kinds)


def ask_before(stage: str, total: int) -> None:
    """Takes each report of progress. A stage reports before it starts, and counts only what is not cached."""
    if stage not in _STAGES or total <= UNASKED_UP_TO:
        return
    kind, things = _STAGES[stage]
    if (url_state.get("data"), kind) in st.session_state.get(_ALLOWED, ()):
        return
    notice(
        f"For this, the language model must first {kind} {total:,} new {things}, which takes minutes for each thousand "
        "on a laptop. It does so once. You can leave at any time, and it goes on from there when you return."
    )
    with st.container(horizontal=True):
        st.button(f"{kind.capitalize()} them", type="primary", on_click=allow, args=(kind,))
        if kind == MINING and url_state.get("system") != MOST_ACCURATE:
            about = "It reads each example once, which is several times quicker than mining, and is more accurate."
            st.button(f"Use {MOST_ACCURATE}", help=about, on_click=url_state.put, kwargs={"system": MOST_ACCURATE})
    url_state.write_url()
    st.stop()
