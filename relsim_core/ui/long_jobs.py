"""Opening a page never sets the language model to a long job. The page stops and asks."""

import streamlit as st
from streamlit.runtime.scriptrunner import StopException

from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.ui import url_state
from relsim_core.ui.text import notice

MINING, READING = "mine", "read"
UNASKED_UP_TO = 500
"""Nouns, pairs or sentences at a time: a few minutes on a laptop's processor."""
_UNASKED_IN_ALL = 3 * UNASKED_UP_TO
"""For data that comes in many small tasks."""
_STAGES = {
    "Mining nouns": (MINING, "nouns"),
    "Mining pairs": (MINING, "pairs"),
    "Mining sentences": (MINING, "sentences"),
    "Reading sentences": (READING, "examples"),
}
_ALLOWED, _BEGUN = "allowed-long-jobs", "jobs-begun-unasked"


def allow(*kinds: str) -> None:
    """For the open data, until this tab is reloaded. A button that starts such a job has asked already."""
    st.session_state.setdefault(_ALLOWED, set()).update((url_state.get("data"), kind) for kind in kinds)


def ask_before(stage: str, total: int) -> None:
    """Takes each report of progress. A stage reports before it starts, and counts only what is not cached."""
    if stage not in _STAGES:
        return
    kind, things = _STAGES[stage]
    data = url_state.get("data")
    if (data, kind) in st.session_state.get(_ALLOWED, ()):
        return
    begun = st.session_state.setdefault(f"{_BEGUN}-{data}", {})
    others = sum(size for job, size in begun.items() if job != (stage, total))
    if total <= UNASKED_UP_TO and total + others <= _UNASKED_IN_ALL:
        begun[stage, total] = total
        return
    notice(
        f"The language model must first {kind} this data, starting with {total:,} new {things}. On a laptop, thousands "
        "of examples can take an hour. It is done once: if you leave, it later goes on from where it was."
    )
    with st.container(horizontal=True):
        st.button(f"{kind.capitalize()} it", type="primary", on_click=allow, args=(kind,))
        if kind == MINING and url_state.get("system") != MOST_ACCURATE:
            about = "It reads each example once, which is several times quicker than mining, and is more accurate."
            st.button(f"Use {MOST_ACCURATE}", help=about, on_click=url_state.put, kwargs={"system": MOST_ACCURATE})
    url_state.write_url()
    # After `st.stop()` nothing more is drawn, so a progress bar could not clear itself away.
    raise StopException
