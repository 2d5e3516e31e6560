"""A message in place of a traceback."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.ui.text import notice

_FAILED = "failed-callback"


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
