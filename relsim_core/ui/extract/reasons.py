"""Why the extractor found a relation."""

import numpy as np
import streamlit as st

from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.records import FoundRelation, Sentence
from relsim_core.ui import theme
from relsim_core.ui.pickable import example_row, scrolling, stack
from relsim_core.ui.text import caption, chip, heading_html

_FOR, _AGAINST, _HEIGHT = 5, 3, 330


def show_reasons(extractor: Extractor, sentence: Sentence, relation: FoundRelation) -> None:
    ends = [sentence.mentions[relation.modifier], sentence.mentions[relation.head]]
    statement = f"{sentence.quote(relation.modifier)} · {relation.label} · {sentence.quote(relation.head)}"
    st.html(heading_html(statement))
    of_label = min(relation.confidence / (ends[0].confidence * ends[1].confidence), 1)
    caption(
        f"Confidence {relation.confidence:.2f} = {of_label:.2f} for the label × {ends[0].confidence:.2f} and "
        f"{ends[1].confidence:.2f} for the mentions. The training examples that counted most:"
    )
    explanation = extractor.explain(sentence, relation)
    # Under a low threshold a relation is kept although "no relation" leads.
    pushes = explanation.contributions if explanation.label == relation.label else -explanation.contributions
    order, largest = np.argsort(-pushes, kind="stable"), float(np.abs(pushes).max()) or 1.0

    def row(position: int) -> str:
        example, push = extractor.learned_from[position], pushes[position]
        bar = stack([abs(push)], [theme.RIGHT if push > 0 else theme.WRONG], ["push"], largest)
        return example_row(example, f"{chip(str(example.label))}{bar}<i>{push:+.2f}</i>", None)

    strongest = [*order[pushes[order] > 0][:_FOR], *order[pushes[order] < 0][::-1][:_AGAINST]]
    st.html(scrolling(map(row, strongest), _HEIGHT))
