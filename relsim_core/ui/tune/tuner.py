"""The five linked sliders, the heat map and the curve: one component, which redraws itself during a drag."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import streamlit as st

from relsim_core.evaluation.tables import number
from relsim_core.models.neighbours.weights import Weights
from relsim_core.ui.text import asset
from relsim_core.ui.theme import NEUTRAL, ROLE_COLOURS
from relsim_core.ui.triangle import triangle
from relsim_core.ui.tune.figures import ABOUT_ESTIMATE, ABOUT_TUNING_FIGURE

_SLIDERS = (
    ("mod", ROLE_COLOURS["modifier"], "The weight of the modifiers' similarity"),
    ("head", ROLE_COLOURS["head"], "The weight of the heads' similarity"),
    ("rel", ROLE_COLOURS["relation"], "The weight of the paraphrases' similarity"),
    ("hyp", NEUTRAL, "Within a noun's similarity, the weight of its hypernyms"),
    ("coh", NEUTRAL, "Within a noun's similarity, the weight of its co-hyponyms"),
)
_LABELS = "".join(
    f'<label title="{about}">w_{name}<input type="range" name="{name}" min="0" max="1" step="0.1" '
    f'aria-label="w_{name}" style="--colour:{colour}"><span data-show="{name}"></span></label>'
    for name, colour, about in _SLIDERS
)
_HTML = f"""
<div class="relsim-tuner">
  <div>
    <div class="scores">
      <div class="relsim-figure" title="{ABOUT_TUNING_FIGURE}">
        <span class="relsim-caption">Tuning figure</span><b data-show="held-out"></b>
        <span class="relsim-caption" data-show="gain"></span>
      </div>
      <div class="relsim-figure" title="{ABOUT_ESTIMATE}">
        <span class="relsim-caption">Honest estimate</span><b data-show="estimate"></b>
        <span class="relsim-caption" data-show="method"></span>
      </div>
      <div class="relsim-figure part">
        <span class="relsim-caption" data-show="part"></span><b data-show="part-score"></b>
      </div>
    </div>
    {_LABELS}
  </div>
  <div class="map">
    <div class="relsim-caption">
      Leave-one-out <span data-show="metric"></span> at w_hyp = <span data-show="at-hyp"></span>. Click a cell.
    </div>
    <div class="scale relsim-caption"><span data-show="low"></span><i></i><span data-show="high"></span></div>
    {triangle(lambda mod, head: "")}
  </div>
  <div>
    <div class="relsim-caption">Leave-one-out over w_hyp</div>
    <svg class="curve" viewBox="0 0 236 272">
      <path d="M26 20V230H230"/><polyline/>
      <text x="22" y="24" text-anchor="end" data-show="top"></text>
      <text x="22" y="234" text-anchor="end" data-show="bottom"></text>
      <text x="31" y="246">0</text><text x="221" y="246">1</text>
      <text x="26" y="263">co-hyponyms</text><text x="232" y="263" text-anchor="end">hypernyms</text>
    </svg>
  </div>
</div>"""
_CSS, _JS = asset("tune/tuner.css"), asset("tune/tuner.js")


class GridScores(NamedTuple):
    metric: str
    tuning: np.ndarray
    """Leave-one-out, at every point of the grid."""
    pinned: float
    estimate: tuple[str, str]
    """The honest estimate and its method. It is the same wherever the sliders stand."""
    part: tuple[str, np.ndarray] | None
    """`dev` or `test`, and its score at every point."""


def tuner(key: str, weights: Weights, scores: GridScores, on_move: Callable[[Weights], None]) -> None:
    def moved() -> None:
        move = st.session_state[key].get("move")
        if move:
            on_move(Weights.from_tenths(move["mod"], move["head"], move["hyp"]))

    last_move = st.session_state.get(key, {}).get("move") or {}
    data = {
        "weights": dict(zip(("mod", "head", "hyp"), weights.tenths, strict=True)),
        "received": last_move.get("sent", 0),
        "metric": scores.metric,
        "heldOut": _as_shown(scores.tuning),
        "pinned": float(number(scores.pinned)),
        "estimate": scores.estimate,
        "part": scores.part and {"name": scores.part[0].capitalize(), "scores": _as_shown(scores.part[1])},
    }
    component = st.components.v2.component("tuner", html=_HTML, css=_CSS, js=_JS, isolate_styles=False)
    component(key=key, data=data, on_move_change=moved)


def _as_shown(scores: np.ndarray) -> list[float]:
    # Rounded here, as JavaScript rounds halves the other way.
    return [float(number(score)) for score in scores.tolist()]
