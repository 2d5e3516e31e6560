"""For data with mentions: what unlinked pairs are, and which relations hold in either order."""

from typing import NamedTuple

import streamlit as st

from relsim_core.data.dataset import Dataset

_UNLINKED = {"negative": "Not related", "unlabelled": "Still to label", "skip": "Left out"}


class Pairing(NamedTuple):
    unlinked: str
    symmetric: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> "Pairing":
        return cls(dataset.schema.unlinked, tuple(sorted(dataset.schema.symmetric)))


def has_mentions(dataset: Dataset) -> bool:
    return any(not document.single_pair for document in dataset.documents)


def choose_pairing(dataset: Dataset, key: str) -> Pairing:
    present = Pairing.of(dataset)
    unlinked = st.selectbox(
        "Unlinked pairs are",
        list(_UNLINKED),
        list(_UNLINKED).index(present.unlinked),
        lambda name: _UNLINKED[name],
        key=f"unlinked-{key}",
        width=180,
        help="Two mentions of one sentence with no relation between them. In a document whose relations nobody "
        "has marked, they are never taken as not related.",
    )
    labels = {relation.label for document in dataset.documents for relation in document.relations if relation.label}
    names = sorted((labels | {relation.name for relation in dataset.schema.relations}) - {dataset.schema.negative})
    symmetric = st.multiselect(
        "Symmetric relations",
        names,
        present.symmetric,
        key=f"symmetric-{key}",
        width=320,
        placeholder="None",
        help="They hold in either order, so the reverse of such a pair is no negative.",
    )
    return Pairing(unlinked, tuple(sorted(symmetric)))
