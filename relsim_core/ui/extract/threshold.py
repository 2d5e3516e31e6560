"""The threshold slider, with the held-out precision and recall at its thumb."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from relsim_core.extraction.extractor import Extractor
from relsim_core.ui import url_state
from relsim_core.ui.text import asset
from relsim_core.wording import counted

_PERCENTS = range(5, 100)
_FIGURES = (
    ("precision", "Precision", "Of the relations found in held-out sentences, the percentage that is exactly right"),
    ("recall", "Recall", "Of the relations marked in held-out sentences, the percentage that was found"),
    ("kept", "Relations here", "How many relations in your text reach the threshold"),
)
_BOXES = "".join(
    f'<div class="relsim-figure" title="{about}"><span class="relsim-caption">{title}</span>'
    f'<b data-show="{name}"></b></div>'
    for name, title, about in _FIGURES
)
_HTML = f"""
<div class="relsim-threshold">
  <div class="figures">{_BOXES}</div>
  <label title="The lowest confidence at which a relation is kept">Threshold
    <input type="range" min="{_PERCENTS[0]}" max="{_PERCENTS[-1]}" aria-label="Threshold">
    <span data-show="threshold"></span>
  </label>
  <div class="relsim-caption" data-show="basis"></div>
</div>"""
_CSS, _JS = asset("extract/threshold.css"), asset("extract/threshold.js")
_KEY = "extract-threshold"


def threshold_slider(extractor: Extractor, confidences: Sequence[float]) -> float:
    def moved() -> None:
        if percent := st.session_state[_KEY].get("percent"):
            url_state.put(threshold=str(percent))

    linked = url_state.get("threshold")
    percent = int(linked) if linked in map(str, _PERCENTS) else round(100 * extractor.threshold)
    curve, found = extractor.held_out, np.array(confidences)
    basis = "Precision and recall are not known with added term lists, or with very little training data."
    if curve:
        basis = f"Measured on {counted(curve.sentences, 'held-out training sentence')}, not on your text."
    steps = {step: _figures(extractor, found, step / 100) for step in _PERCENTS}
    component = st.components.v2.component("threshold", html=_HTML, css=_CSS, js=_JS, isolate_styles=False)
    component(key=_KEY, data={"percent": percent, "steps": steps, "basis": basis}, on_percent_change=moved)
    return percent / 100


def _figures(extractor: Extractor, confidences: np.ndarray, threshold: float) -> dict[str, str]:
    tally = extractor.held_out.at(threshold) if extractor.held_out else None
    return {
        "threshold": f"{threshold:.2f}",
        "precision": f"{tally.precision:.1f}" if tally and tally.found else "–",
        "recall": f"{tally.recall:.1f}" if tally else "–",
        "kept": f"{np.count_nonzero(confidences >= threshold):,}",
    }
