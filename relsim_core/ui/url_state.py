"""What this tab is looking at. It holds across pages, and stands in the URL so that a reload or link restores it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

_STATE = "url-state"
UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}


def _state() -> dict[str, str]:
    return st.session_state.setdefault(_STATE, {})


def read_url() -> None:
    """Take in the URL after a link, a reload, a reconnection or Back. At other times it may lag behind the state."""
    run = get_script_run_ctx()
    if _STATE not in st.session_state or (run and run.is_history_navigation):
        st.session_state[_STATE] = st.query_params.to_dict()


def write_url() -> None:
    if st.query_params.to_dict() != _state():
        st.query_params.from_dict(_state())


def get(name: str, default: str = "") -> str:
    return _state().get(name, default)


def put(**values: str | None) -> None:
    """None forgets a value."""
    for name, value in values.items():
        if value is None:
            _state().pop(name, None)
        else:
            _state()[name] = value


def everything() -> dict[str, str]:
    return dict(_state())


def replace_all(values: dict[str, str]) -> None:
    st.session_state[_STATE] = values


def _bind(name: str, value: object, encode: Callable[[Any], str | None], then: Callable[[], None] | None) -> dict:
    """The arguments that make a widget show `value`, and keep a new one under `name` before it calls `then`."""
    key = f"bound-{name}"
    st.session_state[key] = value

    def store() -> None:
        put(**{name: encode(st.session_state[key])})
        if then:
            then()

    return {"key": key, "on_change": store}


def choice(
    label: str,
    options: Sequence[str],
    name: str,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    then: Callable[[], None] | None = None,
    or_blank: bool = False,
    **arguments: Any,
) -> str:
    """One of `options`, kept under `name`. Users' text is literal only in a select box.

    Where the URL asks for something else, the box shows the default or, with `or_blank`, nothing.
    """
    default = options[0] if default is None else default
    value = next(option for option in (get(name), default, options[0]) if option in options)
    shown = None if or_blank and get(name, value) != value else value
    widget(label, options, **_bind(name, shown, lambda new: None if new == default else new, then), **arguments)
    return value


def switch(
    label: str, options: Sequence[str], name: str, then: Callable[[], None] | None = None, **arguments: Any
) -> str:
    """A row of buttons, for `options` in our own words."""
    return choice(label, options, name, None, st.segmented_control, then, required=True, **UNLABELLED, **arguments)


def several(label: str, options: Sequence[str], name: str, **arguments: Any) -> list[str]:
    """Any of `options`, which must be our own words."""
    values = [option for option in options if option in get(name).split(",")]
    st.pills(
        label,
        options,
        selection_mode="multi",
        **_bind(name, values, lambda new: ",".join(new) or None, None),
        **arguments,
    )
    return values


def toggle(label: str, name: str, **arguments: Any) -> bool:
    st.toggle(label, **_bind(name, bool(get(name)), lambda on: "1" if on else None, None), **arguments)
    return bool(get(name))


def text(label: str, name: str, then: Callable[[], None] | None = None, **arguments: Any) -> str:
    st.text_input(label, **_bind(name, get(name), lambda new: new or None, then), **arguments)
    return get(name)


def tabs(titles: Sequence[str], name: str) -> tuple[str, DeltaGenerator]:
    """The open tab and its container, so that the others cost nothing."""
    title = get(name) if get(name) in titles else titles[0]
    containers = st.tabs(titles, **_bind(name, title, lambda new: None if new == titles[0] else new, None))
    return title, containers[list(titles).index(title)]
