"""Make all of a long list reachable."""

import math
from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

from relsim_core.ui.text import caption

T = TypeVar("T")


def paged(items: Sequence[T], key: str, size: int = 50) -> Sequence[T]:
    """The open page of `items`. If there are several, this draws "51-100 of 868" and the page numbers.

    The page is remembered under `key`, also when the list shrinks. Another key starts at the first.
    """
    pages, key = math.ceil(len(items) / size), f"page-of-{key}"
    if pages <= 1:
        return items
    if st.session_state.get(key, 1) > pages:
        st.session_state[key] = pages
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        start = (st.pagination(pages, max_visible_pages=5, width=310, key=key) - 1) * size
        shown = items[start : start + size]
        caption(f"{start + 1:,}–{start + len(shown):,} of {len(items):,}")
    return shown
