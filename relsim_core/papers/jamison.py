"""Jamison's two experiments and the paper's Tables 3 to 10, on any task."""

from collections.abc import Mapping, Sequence

import pandas as pd

from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric, relation_of
from relsim_core.evaluation.scorers import Scored
from relsim_core.evaluation.significance import compare
from relsim_core.evaluation.tables import Table
from relsim_core.models.maxent.features import GROUPS, PAPER_GROUPS
from relsim_core.papers import jamison_published as published
from relsim_core.papers.jamison_trials import (
    EXPERIMENT_1,
    EXPERIMENT_2,
    FREQUENT_WORD,
    STRONG_WEIGHT,
    Cluster,
    Trial,
    describe_clusters,
    run_trial,
)
from relsim_core.progress import Progress, silent

AVERAGE = "Macro-average"
_MEASURES = {"P": "precision", "R": "recall", "F1": "f1"}
_CONDITIONS = {
    **EXPERIMENT_1,
    **EXPERIMENT_2,
    "four": tuple(group for group in PAPER_GROUPS if group != "clusters"),
    "five": PAPER_GROUPS,
    "ours": tuple(GROUPS),
}
_STEPS = (
    ("Experiment 1: add clusters", "no ID", "with ID"),
    ("Experiment 2: add tags to IBW", "IBW", "+POS"),
    ("Experiment 2: add clusters to those", "+POS", "+ID"),
    ("Experiment 2: add both to IBW", "IBW", "+ID"),
    ("Add clusters to the paper's other four groups", "four", "five"),
    ("Add our nominals group to the paper's five", "five", "ours"),
)
_WORDS_SHOWN = 40
_PREFIX = "paper-b"
"""Of the tables' names, which users' scripts know as files and JSON keys."""


def jamison_tables(
    task: Task, progress: Progress = silent, with_published: bool = False, metric: Metric | None = None
) -> list[Table]:
    """`with_published` puts the paper's figures, which are for SemEval-2010, beside ours."""
    trials = {}
    for done, (name, groups) in enumerate(_CONDITIONS.items()):

        def report(stage: str, part: int, parts: int, done: int = done) -> None:
            if "MaxEnt" in stage:
                stage, part, parts = "Fitting Jamison's experiments", done, len(_CONDITIONS)
            progress(stage, part, parts)

        trials[name] = run_trial(task, groups, metric, report)
    results = {name: by_class(trial.scored) for name, trial in trials.items()}
    basis = basis_of(trials["IBW"])
    clusters = describe_clusters(task, progress)
    return [
        _significance(trials, basis, with_published),
        _table_3(results, basis, with_published),
        _table_4(trials, with_published),
        *(_semeval_cluster_tables(clusters) if with_published else [_best_clusters(task, clusters)]),
        _table_9(results, basis, with_published),
        _table_10(results, with_published),
    ]


def by_class(scored: Scored) -> pd.DataFrame:
    """Precision, recall and F1: a row for each relation, the negative one last, then their average without it."""
    relations = scored.by_relation()
    order = sorted(relations, key=lambda relation: relation == scored.metric.negative)
    rows = [*map(relations.__getitem__, order), scored.summary()]
    return pd.DataFrame(rows, [*order, AVERAGE])[list(_MEASURES.values())]


def basis_of(trial: Trial) -> str:
    negative = trial.scored.metric.negative
    basis = f"On the {trial.method} part." if trial.method in ("test", "dev") else f"By {trial.method}."
    return f"{basis} The average leaves out {negative}." if negative else basis


def _table(number: int, title: str, columns: Mapping[str, object], note: str) -> Table:
    return Table(f"{_PREFIX}-table-{number}", f"Jamison, Table {number}: {title}", pd.DataFrame(columns), note, 2)


def _significance(trials: Mapping[str, Trial], basis: str, with_published: bool) -> Table:
    theirs = dict(zip(EXPERIMENT_1, published.TABLE_3[AVERAGE]["F1"], strict=True))
    theirs |= dict(zip(EXPERIMENT_2, published.TABLE_9[AVERAGE], strict=True))
    rows = []
    for step, first, second in _STEPS:
        before, after = trials[first].scored, trials[second].scored
        comparison = compare([before], [after])
        row = {"Step": step, "Before": before.score, "After": after.score, "Δ": comparison.difference}
        row |= {"Low": comparison.interval[0], "High": comparison.interval[1], "p": comparison.p}
        if with_published and first in theirs:
            row |= {"Paper before": theirs[first], "Paper after": theirs[second]}
            row["Paper Δ"] = theirs[second] - theirs[first]
        rows.append(row)
    title = f"Jamison: what each group adds to {before.metric.title}"
    note = f"{basis} Low and high bound a 95% interval of Δ. p is two-sided, by {comparison.test}."
    note += " IBW is the in-between words."
    return Table(f"{_PREFIX}-significance", title, pd.DataFrame(rows), note, 2)


def _table_3(results: Mapping[str, pd.DataFrame], basis: str, with_published: bool) -> Table:
    classes = list(results["no ID"].index)
    columns: dict[str, object] = {"Class": classes}
    for short, measure in _MEASURES.items():
        without, with_ids = (results[name][measure].to_numpy() for name in EXPERIMENT_1)
        columns |= {f"{short} no ID": without, f"{short} ID": with_ids, f"{short} Δ": with_ids - without}
    for short in _MEASURES if with_published else ():
        for i, name in enumerate(("no ID", "ID")):
            columns[f"Paper {short} {name}"] = [published.TABLE_3[row][short][i] for row in classes]
    return _table(3, "surrounding words, open-class words and tags, without and with cluster IDs", columns, basis)


def _table_4(trials: Mapping[str, Trial], with_published: bool) -> Table:
    without, with_ids = (trials[name].strong_features for name in EXPERIMENT_1)
    counts = {"POS alone": without["tags"], "POS with IDs": with_ids["tags"], "IDs": with_ids["clusters"]}
    classes = list(published.TABLE_4 if with_published else without["tags"])
    columns: dict[str, object] = {"Class": classes}
    columns |= {name: [found[row] for row in classes] for name, found in counts.items()}
    for i, name in enumerate(counts if with_published else ()):
        columns[f"Paper {name}"] = [published.TABLE_4[row][i] for row in classes]
    note = "Weights depend on the learner's prior, so compare columns within one learner only."
    return _table(4, f"tag and cluster features with λ above {STRONG_WEIGHT}", columns, note)


def _table_9(results: Mapping[str, pd.DataFrame], basis: str, with_published: bool) -> Table:
    classes = list(results["IBW"].index)
    words, tags, ids = (results[name]["f1"].to_numpy() for name in EXPERIMENT_2)
    columns = {"Class": classes, "IBW": words, "+POS": tags, "+POS Δ": tags - words, "+ID": ids, "+ID Δ": ids - words}
    for i, name in enumerate(EXPERIMENT_2 if with_published else ()):
        columns[f"Paper {name}"] = [published.TABLE_9[row][i] for row in classes]
    return _table(9, "F1 of in-between words, plus tags, plus cluster IDs", columns, f"{basis} Δ is from IBW.")


def _table_10(results: Mapping[str, pd.DataFrame], with_published: bool) -> Table:
    words, tags, ids = (results[name].iloc[-1][["precision", "recall"]].to_numpy() for name in EXPERIMENT_2)
    measures = list(published.TABLE_10)
    columns = {
        "Measure": measures,
        "IBW": words,
        "+POS": tags,
        "+POS Δ": tags - words,
        "+ID": ids,
        "+ID Δ": ids - words,
    }
    for i, name in enumerate(EXPERIMENT_2 if with_published else ()):
        columns[f"Paper {name}"] = [published.TABLE_10[row][i] for row in measures]
    note = "Δ is from IBW. Under an F1 metric, maxent shuns the negative label, trading precision for recall."
    return _table(10, "macro-averaged precision and recall of the same three", columns, note)


def strongest_first(clusters: Sequence[Cluster], relation: str) -> list[Cluster]:
    weighted = (cluster for cluster in clusters if relation in cluster.weights)
    return sorted(weighted, key=lambda cluster: -cluster.weights[relation])


def _cluster_table(number: str, title: str, chosen: Sequence[tuple[str, Cluster]], note: str = "") -> Table:
    rows = [
        (relation, cluster.name, cluster.weights[relation], ", ".join(cluster.frequent_words[:_WORDS_SHOWN]))
        for relation, cluster in chosen
    ]
    note = f"Up to {_WORDS_SHOWN} words, each seen {FREQUENT_WORD} or more times in training. {note}".strip()
    frame = pd.DataFrame(rows, columns=["Relation", "Cluster", "λ", "Words"])
    return Table(f"{_PREFIX}-table-{number.replace(' ', '-')}", f"Jamison, Table {number}: {title}", frame, note, 2)


def _semeval_cluster_tables(clusters: Sequence[Cluster]) -> list[Table]:
    """Another grammar numbers its clusters otherwise, so each table takes our strongest of the same tag."""
    clusters = [cluster for cluster in clusters if cluster.frequent_words]
    tables = {}
    for number, (relation, theirs) in published.CLUSTER_TABLES.items():
        tag = theirs.split("-")[0]
        best = strongest_first([cluster for cluster in clusters if cluster.tag == tag], relation)[:2]
        title, note = f"the {tag} clusters that most predict {relation}", f"The paper lists its own {theirs}."
        tables[number] = _cluster_table(str(number), title, [(relation, cluster) for cluster in best], note)
    relation = "Instrument-Agency"
    verbs = strongest_first([cluster for cluster in clusters if cluster.tag in ("VBD", "VBZ")], relation)
    title = f"the VBD and VBZ clusters that most and least predict {relation}"
    tables[7] = _cluster_table("7", title, [(relation, cluster) for cluster in verbs[:3] + verbs[-3:]])
    return [tables[number] for number in sorted(tables)]


def _best_clusters(task: Task, clusters: Sequence[Cluster]) -> Table:
    clusters = [cluster for cluster in clusters if cluster.frequent_words]
    relations = sorted(set(map(relation_of, task.labels)))
    chosen = [(relation, cluster) for relation in relations for cluster in strongest_first(clusters, relation)[:2]]
    return _cluster_table("5 to 8", "the clusters that most predict each relation", chosen)
