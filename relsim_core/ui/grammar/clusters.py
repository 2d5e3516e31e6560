"""Each cluster's words and the relations that it predicts: Jamison's Tables 5 to 8, for any data."""

from html import escape
from itertools import islice

import streamlit as st

from relsim_core.data.metric import relation_of
from relsim_core.models.maxent.system import MaxEnt
from relsim_core.papers.jamison import strongest_first
from relsim_core.papers.jamison_trials import Cluster, describe_clusters
from relsim_core.ui import url_state
from relsim_core.ui.paging import paged
from relsim_core.ui.pickable import attributes, bars, pickable, scrolling
from relsim_core.ui.text import caption, chip, heading, notice
from relsim_core.ui.theme import ROLE_COLOURS
from relsim_core.ui.view import View

_ANY_RELATION, _ANY_TAG = "any relation", "any tag"
_WEIGHT = "λ is MaxEnt's weight for the cluster between the nominals, in Jamison's first experiment."
_WORDS_IN_LIST, _WORDS_A_PAGE = 12, 200


def _clusters(view: View) -> dict[str, Cluster]:
    return view.using(MaxEnt.name).derived(
        ("clusters", view.task.name),
        lambda progress: {cluster.name: cluster for cluster in describe_clusters(view.task, progress)},
    )


def browse_clusters(view: View) -> None:
    clusters = list(_clusters(view).values())
    if not clusters:
        notice("Clusters come from sentences, and the training examples have none.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        quiet = {**url_state.UNLABELLED, "then": lambda: url_state.put(cluster=None)}
        relations = [_ANY_RELATION, *sorted(set(map(relation_of, view.task.labels)))]
        relation = url_state.choice("Relation", relations, "predicts", **quiet)
        tag = url_state.choice("Tag", [_ANY_TAG, *sorted({c.tag for c in clusters})], "pos", **quiet)
        word = url_state.text("Word", "word", placeholder="Clusters that hold this word", **quiet).strip().lower()
    clusters = [c for c in clusters if tag in (_ANY_TAG, c.tag) and (not word or word in c.words)]
    if relation == _ANY_RELATION:
        clusters.sort(key=lambda cluster: -cluster.weights.get(cluster.predicts, -1))
    else:
        clusters = strongest_first(clusters, relation)
    if not clusters:
        notice("No cluster matches.")
        return
    names = [cluster.name for cluster in clusters]
    chosen = url_state.get("cluster") if url_state.get("cluster") in names else names[0]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        heading(f"Clusters, the most predictive first ({len(clusters):,})", _WEIGHT)
        rows = (_row(c, c.predicts if relation == _ANY_RELATION else relation, c.name == chosen) for c in clusters)
        pickable(scrolling(rows, 480), "clusters", lambda picked: url_state.put(cluster=picked))
    with right:
        _words(clusters[names.index(chosen)])
        _relations(clusters[names.index(chosen)])


def show_cluster(view: View, name: str) -> None:
    cluster = _clusters(view).get(name)
    if cluster is None:
        caption(f"No training sentence has {name}.")
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _words(cluster)
    with right:
        _relations(cluster)


def _row(cluster: Cluster, relation: str, selected: bool) -> str:
    words = ", ".join(islice(cluster.words, _WORDS_IN_LIST))
    weight = chip(f"{relation} λ {cluster.weights[relation]:+.2f}", tooltip=_WEIGHT) if relation else ""
    return (
        f'<div class="relsim-row"{attributes(cluster.name, selected)}><b>{escape(cluster.name)}</b> {weight}'
        f'<div class="relsim-caption">{escape(words)}</div></div>'
    )


def _words(cluster: Cluster) -> None:
    heading(f"{cluster.name}: its words in training ({len(cluster.words):,})", "The most frequent first.")
    words = paged(list(cluster.words.items()), f"words-{cluster.name}", _WORDS_A_PAGE)
    st.html(scrolling((chip(word, tooltip=f"{count:,} times") for word, count in words), 260))


def _relations(cluster: Cluster) -> None:
    if not cluster.weights:
        caption(f"{cluster.name} stands between the nominals too seldom to be a feature.")
        return
    heading(f"What it predicts (λ), from {cluster.examples:,} examples", _WEIGHT)
    strongest = sorted(cluster.weights.items(), key=lambda item: -item[1])
    shown = {
        f"{relation} · {cluster.relations.get(relation, 0) / cluster.examples:.0%} of them": weight
        for relation, weight in strongest
        if weight > 0
    }
    st.html(bars(shown, ROLE_COLOURS["relation"], "+.2f"))
