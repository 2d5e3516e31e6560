"""Keep a page working when something fails: a message in place of a traceback, and no dead clicks."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.ui.text import notice

_FAILED = "failed-callback"

fragment = st.fragment(run_every=60)
"""A part of a page that redraws alone. The timer brings in other tabs' work."""


@st.fragment(run_every="1d")
def rerun_on_reconnection() -> None:
    """The browser reruns a page when it reconnects only if the page has a timer.

    After a restart or a laptop's sleep, the server would otherwise know none of the widgets on screen.
    """


@contextmanager
def guarded() -> Iterator[None]:
    """Show what went wrong inside, or in a `callback` before, and go on with the rest of the page."""
    if _FAILED in st.session_state:
        _show(st.session_state.pop(_FAILED))
    try:
        yield
    except Exception as error:
        _show(error)


def callback(action: Callable[[], object]) -> Callable[[], None]:
    """For a widget's callback that writes. It runs before the page does, outside any `guarded`."""

    def run() -> None:
        try:
            action()
        except Exception as error:
            st.session_state[_FAILED] = error

    return run


def _show(error: Exception) -> None:
    if isinstance(error, RelSimError | OSError):
        notice(str(error), "error")
    else:
        logging.getLogger("relsim").error("A page failed", exc_info=error)
        notice(f"RelSim hit a fault of its own ({error!r}). The terminal has the details.", "fault")
