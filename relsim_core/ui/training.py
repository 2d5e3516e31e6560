"""A system that trains for minutes: the page asks first, and then shows the curve until it is done."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import pandas as pd
import streamlit as st

from relsim_core.models.background import BackgroundTraining
from relsim_core.models.base import System
from relsim_core.models.finetuned.system import Finetuned
from relsim_core.models.learning_curve import Point
from relsim_core.paths import cache_path
from relsim_core.progress import Progress
from relsim_core.ui import theme, url_state
from relsim_core.ui.shared import Countdown
from relsim_core.ui.text import caption, figure, heading, notice

T = TypeVar("T")
_KEPT = 3
_trainings: dict[str, BackgroundTraining] = {}
_lock = threading.Lock()


def trained(name: str, system: str, uses_corrections: bool, work: Callable[[Progress], T]) -> T:
    """The result of `work`, or else the page ends here. `name` stands for the data and the config, in any process.

    That training was asked for is kept on disk, so after a restart it goes on, or is read back, with no question.
    """
    training = _trainings.get(name) or (_start(name, work) if _asked_for(name).exists() else None)
    # A finished training is read back in a moment, and then no panel need flash by.
    is_running = training and training.is_running(wait_seconds=0.5)
    if not training or training.result is None:
        if training and is_running:
            _watch(name, system, training)
        else:
            _ask(name, system, uses_corrections, work)
        url_state.write_url()
        st.stop()
    return training.result


def show_training(system: System) -> None:
    """How a trained system came by its settings."""
    settings = system.chosen_settings()
    held_out = settings["held_out"]
    figures = {
        "The network": ("network", f"after {settings['epochs']:g} epochs"),
        "kernel": ("kernel", "with nothing fine-tuned"),
        "maxent": ("maxent", "on words and grammar"),
        "Together": ("together", system.settings_summary),
    }
    figures = {label: about for label, about in figures.items() if about[0] in held_out}
    for column, (label, (member, detail)) in zip(st.columns(len(figures)), figures.items(), strict=True):
        with column:
            about = f"On the {held_out['examples']:,} {held_out['part']} examples, which chose the settings too."
            figure(label, f"{held_out[member]:.1f}", detail, about)
    _show_curve(cast(Finetuned, system).curve_)


def _asked_for(name: str) -> Path:
    return cache_path("trainings") / name


def _ask(name: str, system: str, uses_corrections: bool, work: Callable[[Progress], Any]) -> None:
    def start() -> None:
        with suppress(OSError):
            _asked_for(name).touch()
        _start(name, work)

    training = _trainings.get(name)
    if training and training.error:
        st.button("Try again", key=f"train-{name}", on_click=start)
        raise training.error
    if training:
        notice(f"Training of {system} is stopped. It goes on from its last checkpoint.")
    else:
        labels = "your corrected labels" if uses_corrections else "this data"
        notice(
            f"{system} has yet to be trained on {labels}. That takes minutes on a laptop, and runs in the background: "
            "you can use other pages and systems meanwhile."
        )
    with st.container(horizontal=True):
        st.button("Resume" if training else f"Train {system}", key=f"train-{name}", type="primary", on_click=start)
        if uses_corrections:
            st.button("Use the original labels", on_click=url_state.put, kwargs={"labels": "original"})
    if training:
        _show_curve(training.curve)


def _show_curve(curve: Sequence[Point]) -> None:
    if not curve:
        return
    points = pd.DataFrame(curve)
    for column, name, colour in zip(st.columns(2), ("loss", "score"), (theme.WRONG, theme.RIGHT), strict=True):
        # Left alone, the axes of a single point show six decimals.
        number = {"type": "quantitative", "axis": {"format": ".3~g"}}
        encoding = {
            "x": {"field": "epoch", "title": "Epoch", **number},
            "y": {"field": name, "title": f"Held-out {name}", "scale": {"zero": False}, **number},
        }
        mark = {"type": "line", "color": colour, "point": {"color": colour}, "tooltip": True}
        column.vega_lite_chart(points, {"mark": mark, "encoding": encoding, "height": 240})
    caption("One network alone, on examples that it does not train on.")


def _start(name: str, work: Callable[[Progress], Any]) -> BackgroundTraining:
    with _lock:
        if name not in _trainings or not _trainings[name].is_running():
            _trainings.pop(name, None)
            for old in [key for key, each in _trainings.items() if not each.is_running()][:-_KEPT]:
                del _trainings[old]
            _trainings[name] = BackgroundTraining(work)
        return _trainings[name]


@st.fragment(run_every=1)
def _watch(name: str, system: str, training: BackgroundTraining) -> None:
    def stop() -> None:
        training.stop()
        with suppress(OSError):
            _asked_for(name).unlink()

    if not training.is_running():
        st.rerun()
    stage, done, total = training.report
    heading(f"Training {system}")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        countdown = st.session_state.setdefault(f"countdown-{name}", Countdown())
        st.progress(min(1.0, done / max(total, 1)), countdown.text(stage, done, total))
        st.button("Stop", key=f"stop-{name}", on_click=stop)
    _show_curve(training.curve)
