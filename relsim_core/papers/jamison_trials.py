"""MaxEnt with a choice of feature groups, and what its clusters hold and predict. Both are kept on disk."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from relsim_core.caching import digest, json_cache
from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric, relation_of
from relsim_core.evaluation.protocol import prepared, scored_part
from relsim_core.evaluation.runs import Outcome, Run
from relsim_core.evaluation.scorers import Scored
from relsim_core.grammar.parses import grammar_digest
from relsim_core.grammar.tree import cluster_name
from relsim_core.models.maxent.features import AND, GROUPS, REVERSED, cluster_feature, parse_examples
from relsim_core.models.maxent.system import VERSION, MaxEnt
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

STRONG_WEIGHT = 0.25
"""The paper's line for a feature that matters."""
FREQUENT_WORD = 3
"""The paper lists a cluster's words that occur at least this often."""
EXPERIMENT_1 = {
    "no ID": ("surrounding", "open-class", "tags"),
    "with ID": ("surrounding", "open-class", "tags", "clusters"),
}
EXPERIMENT_2 = {"IBW": ("between",), "+POS": ("between", "tags"), "+ID": ("between", "tags", "clusters")}
_trials = json_cache("maxent-trials", 100 << 20)


@dataclass(frozen=True, eq=False)
class Trial:
    scored: Scored
    method: str
    strong_features: dict[str, dict[str, int]]
    """By group and relation: how many have a weight above `STRONG_WEIGHT`, in either direction."""
    cluster_weights: dict[str, dict[str, float]]
    """By cluster feature and relation: the weight of that cluster alone, in its stronger direction."""


@dataclass(frozen=True, eq=False)
class Cluster:
    name: str
    tag: str
    words: dict[str, int]
    """Counts in the training sentences, the most frequent first."""
    relations: dict[str, int]
    """Training examples that have it between their nominals."""
    weights: dict[str, float]
    """By relation, in the first experiment's model. Empty where the model has no such feature."""

    @property
    def examples(self) -> int:
        return sum(self.relations.values())

    @property
    def predicts(self) -> str:
        return max(self.weights, key=self.weights.__getitem__, default="")

    @property
    def frequent_words(self) -> list[str]:
        return [word for word, count in self.words.items() if count >= FREQUENT_WORD]


def run_trial(task: Task, groups: Collection[str], metric: Metric | None = None, progress: Progress = silent) -> Trial:
    """Scored on the test part or, without one, by cross-validation."""
    task = prepared(task)
    system = MaxEnt(tuple(group for group in GROUPS if group in groups), metric=metric or task.metric)

    def fit() -> dict[str, Any]:
        outcome = Run(task, system.fit(task.train, progress=progress)).outcome(progress=progress)
        return {"predicted": outcome.predicted, "method": outcome.method, **_weights(system)}

    found = _stored(task, (system.get_params(), task.split), fit)
    part, examples = scored_part(task)
    predictions = Predictions.of_labels(found["predicted"])
    scored = Outcome.of(examples, predictions, metric or task.metric, part, found["method"], task.symmetric)
    return Trial(scored, found["method"], found["strong"], found["clusters"])


def describe_clusters(task: Task, progress: Progress = silent) -> list[Cluster]:
    """Every cluster that occurs in the training sentences, by tag and number."""

    def tally() -> list:
        words: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
        relations: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
        for parsed in parse_examples([example for example in task.train if example.has_sentence], progress):
            clusters = list(zip(parsed.tree.tags, parsed.tree.clusters, strict=True))
            for cluster, word in zip(clusters, parsed.tree.words, strict=True):
                words[cluster][word.lower()] += 1
            for cluster in {clusters[i] for i in parsed.between}:
                relations[cluster][relation_of(str(parsed.example.label))] += 1
        return [[*key, dict(words[key].most_common()), relations[key]] for key in sorted(words)]

    weights = run_trial(task, EXPERIMENT_1["with ID"], progress=progress).cluster_weights
    return [
        Cluster(cluster_name(tag, number), tag, words, relations, weights.get(cluster_feature(tag, number), {}))
        for tag, number, words, relations in _stored(task, "clusters", tally)
    ]


def _weights(system: MaxEnt) -> dict[str, dict]:
    directions = defaultdict(list)
    for column, label in enumerate(system.labels_):
        directions[relation_of(label)].append(column)
    weights = {relation: system.model_.weights[:, both].max(axis=1) for relation, both in directions.items()}
    group_of = system.matrix_.groups[system.model_.columns]
    strong = {
        group: {relation: int((row[group_of == i] > STRONG_WEIGHT).sum()) for relation, row in weights.items()}
        for i, group in enumerate(GROUPS)
    }
    clusters: dict[str, dict[str, float]] = defaultdict(dict)
    for i, name in enumerate(system.feature_names_.tolist()):
        if name.startswith("clusters: ") and AND not in name:
            best = clusters[name.removeprefix("clusters: ").removeprefix(REVERSED)]
            for relation, row in weights.items():
                best[relation] = max(float(row[i]), best.get(relation, float(row[i])))
    return {"strong": strong, "clusters": dict(clusters)}


def _stored(task: Task, settings: object, build: Callable[[], Any]) -> Any:
    return _trials.get(f"{digest(VERSION, grammar_digest(), task.fingerprint, settings)}.json", build)
