"""The Grammar page: a sentence's tree, what the clusters hold and predict, and what each feature group adds."""

import streamlit as st

from relsim_core.data.dataset import Example
from relsim_core.data.markup import TAG
from relsim_core.data.typed import parse_typed
from relsim_core.grammar.parses import parse_sentences
from relsim_core.models.maxent.features import Parsed, features, parse_examples
from relsim_core.text.tokens import tokenize
from relsim_core.ui import url_state
from relsim_core.ui.grammar.clusters import browse_clusters, show_cluster
from relsim_core.ui.grammar.groups import compare_groups
from relsim_core.ui.grammar.tree import tree_html
from relsim_core.ui.pickable import pickable
from relsim_core.ui.stepper import step_through
from relsim_core.ui.text import caption, notice, title
from relsim_core.ui.view import View

_MAX_TYPED = 2000
_FIRST_SENTENCE = "The Crayola <e1>box</e1> contained two <e2>pencils</e2>."


def draw(view: View) -> None:
    title("Grammar", view.task.name)
    tab, container = url_state.tabs(("Tree", "Clusters", "Feature groups"), "grammar")
    with container:
        if tab == "Tree":
            _tree(view)
        elif len(view.task.labels) < 2:
            notice("This needs training examples of at least two labels. Label some on the Annotate page.")
        elif tab == "Clusters":
            browse_clusters(view)
        else:
            compare_groups(view)


def _tree(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        hint = "Type any sentence; <e1> and <e2> marks are optional"
        typed = url_state.text("Sentence", "sentence", placeholder=hint, **url_state.UNLABELLED).strip()
        places = [place for place, example in view.task.places.items() if example.has_sentence]
        example = view.task.places[step_through(view.task, places, listed=False)] if places else None
    if len(typed) > _MAX_TYPED:
        notice(f"This page draws up to {_MAX_TYPED:,} characters. For more, use: relsim grammar parse FILE")
        return
    with st.spinner("Parsing. The first new sentence loads the grammar."):
        parsed = parse_examples([example])[0] if example and not typed else _parse_typed(typed or _FIRST_SENTENCE)
    names = parsed.tree.cluster_names
    chosen = url_state.get("cluster")
    if chosen not in names:
        chosen = names[parsed.between[0] if parsed.between else 0]
    pickable(tree_html(parsed, chosen), "tree", lambda picked: url_state.put(cluster=picked))
    about = f"Example {example.id}, {example.label or 'unlabelled'}. " if example and not typed else ""
    about += "VBD-5 is cluster 5 of the tag VBD. Click one for its words."
    if parsed.between:
        about += " MaxEnt uses the green ones, between the nominals."
    caption(about)
    if len(view.task.labels) > 1:
        show_cluster(view, chosen)
    if parsed.modifier:
        with st.expander("This example's features (Jamison's Table 2)"):
            found = features(parsed).items()
            st.text("\n\n".join(f"{group}: {', '.join(dict.fromkeys(names))}" for group, names in found))


def _parse_typed(text: str) -> Parsed:
    if TAG.search(text) and (example := parse_typed(text)):
        return parse_examples([example])[0]
    (tree,) = parse_sentences([[token.word for token in tokenize(text)]])
    return Parsed(Example("", text, (0, 0), (0, 0)), tree, range(0), range(0))
