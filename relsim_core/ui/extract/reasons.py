"""Why the extractor found a relation."""

from collections.abc import Iterator, Sequence

import numpy as np
import streamlit as st

from relsim_core.data.dataset import Example
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.records import FoundRelation, Sentence
from relsim_core.models.base import Ability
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
        f"{ends[1].confidence:.2f} for the mentions."
    )
    explanation = extractor.explain(sentence, relation)
    if explanation.features is None:
        caption("The training examples that counted most:")
        # Under a low threshold a relation is kept although "no relation" leads.
        pushes = explanation.contributions if explanation.label == relation.label else -explanation.contributions
        rows = _strongest(extractor.learned_from, pushes)
    else:
        caption("The nearest training examples:")
        rows = _nearest(extractor, extractor.example(sentence, relation.modifier, relation.head))
    st.html(scrolling(rows, _HEIGHT))


def _strongest(train: Sequence[Example], pushes: np.ndarray) -> Iterator[str]:
    order, largest = np.argsort(-pushes, kind="stable"), float(np.abs(pushes).max()) or 1.0
    in_favour, against = order[pushes[order] > 0], order[pushes[order] < 0][::-1]
    for position in [*in_favour[:_FOR], *against[:_AGAINST]]:
        example, push = train[position], pushes[position]
        bar = stack([abs(push)], [theme.RIGHT if push > 0 else theme.WRONG], ["push"], largest)
        yield example_row(example, f"{chip(str(example.label))}{bar}<i>{push:+.2f}</i>", None)


def _nearest(extractor: Extractor, example: Example) -> Iterator[str]:
    if not (extractor.classifier and extractor.classifier.can(Ability.EMBED)):
        return
    nearest = extractor.classifier.nearest([example])
    for position, similarity in zip(nearest.positions[0], nearest.similarities[0], strict=True):
        near = extractor.learned_from[position]
        if similarity > 0:
            yield example_row(near, f"{chip(str(near.label))}<i>{similarity:.2f}</i>", None)
