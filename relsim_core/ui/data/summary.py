"""A dataset at a glance: its size, first examples, labels, and what is amiss in it."""

from collections import Counter
from html import escape
from itertools import zip_longest
from typing import NamedTuple

import pandas as pd
import streamlit as st

from relsim_core.data.checks import Finding, findings, label_counts
from relsim_core.data.dataset import Dataset
from relsim_core.data.markup import tagged
from relsim_core.data.spreadsheet import table_to_csv
from relsim_core.ui.download import download_button
from relsim_core.ui.text import caption, chip, heading, sentence_html, show_lines
from relsim_core.wording import counted

_PREVIEWED = 6
_ROW_HEIGHT = 28


class Summary(NamedTuple):
    labels: pd.DataFrame
    findings: list[Finding]
    cases: pd.DataFrame


def summarise(dataset: Dataset) -> Summary:
    found = findings(dataset)
    labels = pd.DataFrame(label_counts(dataset), columns=["task", "label", "train", "test"])
    cases = pd.DataFrame(
        [(f.kind, f.task, part, e.id, e.label, tagged(e)) for f in found for part, e in f.cases],
        columns=["finding", "task", "split", "id", "label", "sentence"],
    )
    hidden = ["task"] if len(dataset.tasks) < 2 else []
    return Summary(labels.drop(columns=hidden), found, cases.drop(columns=hidden))


def sizes(dataset: Dataset) -> str:
    counts: Counter[str] = Counter()
    for task in dataset.tasks:
        counts.update({part: len(examples) for part, examples in task.parts.items()})
    parts = ", ".join(f"{count:,} {part}" for part, count in counts.items() if count)
    tasks = f" in {len(dataset.tasks)} tasks" if len(dataset.tasks) > 1 else ""
    return f"{counted(sum(counts.values()), 'example')}{tasks}{': ' if parts else ''}{parts}"


def show_summary(dataset: Dataset, summary: Summary) -> None:
    _findings(dataset, summary)
    examples, labels = st.columns([3, 2], gap="medium")
    with examples:
        _preview(dataset)
    with labels:
        heading(counted(summary.labels["label"].nunique(), "label"))
        top = int(summary.labels["train"].max()) if len(summary.labels) else 0
        bars = st.column_config.ProgressColumn(format="%d", max_value=max(top, 1))
        show_rows(summary.labels, 8, column_config={"train": bars})


def show_rows(table: pd.DataFrame, most: int, column_config: dict | None = None) -> None:
    height = 38 + _ROW_HEIGHT * max(1, min(len(table), most))
    st.dataframe(table, height=height, row_height=_ROW_HEIGHT, hide_index=True, column_config=column_config)


def _preview(dataset: Dataset) -> None:
    firsts = [[(task, e) for e in task.examples[:_PREVIEWED]] for task in dataset.tasks[:_PREVIEWED]]
    shown = [entry for row in zip_longest(*firsts) for entry in row if entry][:_PREVIEWED]
    rows = []
    for task, example in shown:
        label = "unlabelled" if example.label is None else example.label
        label = f"{task.name}: {label}" if len(dataset.tasks) > 1 else label
        rows.append(
            '<div style="max-height: 5.2rem; overflow-y: auto; overflow-wrap: anywhere; margin-top: 0.6rem">'
            f'<span class="relsim-caption">{escape(example.id)}</span> '
            f"{sentence_html(example, 120)} {chip(label)}</div>"
        )
    key = '<mark class="relsim-modifier">modifier</mark> <mark class="relsim-head">head</mark>'
    st.html(
        f'<div class="relsim-preview"><span class="relsim-heading">First examples</span> &ensp; '
        f'<span class="relsim-caption">{key}</span>{"".join(rows)}</div>'
    )


def _findings(dataset: Dataset, summary: Summary) -> None:
    if not summary.findings:
        caption("✓ No duplicates, conflicting labels or train-test overlap.")
        return
    lines = [f"{f.task}: {f.message}" if len(dataset.tasks) > 1 else f.message for f in summary.findings]
    show_lines(lines, "warning")
    if len(summary.cases):
        with st.expander("The examples concerned"):
            show_rows(summary.cases, 10)
            download_button("CSV", lambda: table_to_csv(summary.cases), "findings.csv")
