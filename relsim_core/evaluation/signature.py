"""What a score follows from, in one line, and the command that gives it again."""

import json
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import TYPE_CHECKING

from relsim_core.caching import digest
from relsim_core.data.dataset import Dataset
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError

if TYPE_CHECKING:
    from relsim_core.evaluation.summary import Evaluation
    from relsim_core.models.config import Config

VERSION, NONE = version("relsim"), "none"


@dataclass(frozen=True)
class DataChoice:
    """`DATA`, and the options that load it."""

    data: str
    test: str | None = None
    task: str | None = None
    skip_bad: bool = False
    unlinked: str | None = None
    symmetric: Sequence[str] = ()

    def arguments(self) -> list[str]:
        options = [("--test", self.test), ("--task", self.task), ("--unlinked", self.unlinked)]
        options += [("--symmetric", relation) for relation in self.symmetric]
        words = [self.data, *(word for option, value in options if value for word in (option, value))]
        return [*words, "--skip-bad"] if self.skip_bad else words


@dataclass(frozen=True)
class Circumstances:
    """What the data and the system do not tell of a score."""

    data: DataChoice | None = None
    """None for a dataset that was made in Python."""
    corrections: int = 0
    """How many labels the user changed or added."""
    corrections_digest: str = ""
    guided_by_test: bool = False
    """Whether settings were picked with an eye on test examples."""


@dataclass(frozen=True)
class Signature:
    """After each `@` stands a digest of the content."""

    version: str
    data: str
    split: str
    metric: str
    config: str
    corrections: str = NONE
    strikes: str = NONE
    guided_by_test: bool = False

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        metrics: Iterable[Metric],
        split: str,
        config: "str | Sequence[Config]",
        circumstances: Circumstances,
    ) -> "Signature":
        """`config` is each task's, or else a name for whatever made the predictions."""
        corrections = f"{circumstances.corrections}@{circumstances.corrections_digest[:8]}"
        strikes = [] if isinstance(config, str) else _strikes(config[0])
        return cls(
            VERSION,
            f"{dataset.name}@{short_digest([task.fingerprint for task in dataset.tasks])}",
            split,
            " and ".join(dict.fromkeys(metric.description for metric in metrics)),
            config if isinstance(config, str) else _describe(config),
            corrections if circumstances.corrections else NONE,
            f"{len(strikes)}@{short_digest(strikes)}" if strikes else NONE,
            circumstances.guided_by_test,
        )

    @property
    def is_corrected(self) -> bool:
        """Whether a command needs `--corrected`."""
        return (self.corrections, self.strikes) != (NONE, NONE)

    @property
    def parts(self) -> dict[str, str]:
        names = ("data", "split", "metric", "config", "corrections", "strikes")
        guided = "yes" if self.guided_by_test else "no"
        return {"relsim": self.version, **{name: getattr(self, name) for name in names}, "guided-by-test": guided}

    @property
    def text(self) -> str:
        """One line, whatever the names in it."""
        return " ".join("|".join(f"{name}:{value}" for name, value in self.parts.items()).splitlines())

    def changes(self, later: "Signature") -> list[str]:
        pairs = zip(self.parts.items(), later.parts.values(), strict=True)
        return [f"{name} went from {old} to {new}" for (name, old), new in pairs if old != new]

    @property
    def warning(self) -> str:
        """Empty for a score that may stand beside others' on the same data."""
        reasons = {
            "test examples guided the settings": self.guided_by_test,
            "labels were corrected or added": self.corrections != NONE,
            "mined terms were struck": self.strikes != NONE,
        }
        found = [reason for reason, holds in reasons.items() if holds]
        return f"Not the benchmark's score: {' and '.join(found)}." if found else ""


def short_digest(*parts: object) -> str:
    return digest(*parts)[:8]


def sign(evaluation: "Evaluation", circumstances: Circumstances | None = None) -> Signature:
    split = evaluation.method
    if any(run.protocol.with_dev for run in evaluation.runs):
        split += ", dev in training"
    # A user's classifier may print its parameters with an address, so it goes by its answers.
    answers = [outcome.predicted for outcome in evaluation.outcomes]
    config = list(configs_of(evaluation).values()) or f"{evaluation.name}@{short_digest(answers)}"
    metrics = [outcome.metric for outcome in evaluation.outcomes]
    return Signature.of(evaluation.dataset, metrics, split, config, circumstances or Circumstances())


def configs_of(evaluation: "Evaluation") -> "dict[str, Config]":
    """By task. Empty for a user's own classifier or source of evidence, which no options stand for."""
    configs = {run.task.name: config for run in evaluation.runs if (config := run.system.config)}
    try:
        for config in configs.values():
            config.to_dict()
    except RelSimError:
        return {}
    return configs if len(configs) == len(evaluation.runs) else {}


def evaluate_command(evaluation: "Evaluation", signature: Signature, data: DataChoice | None) -> str:
    """Empty where no options of `relsim evaluate` can say it, as when each task has its own weights."""
    configs = {replace(config, metric=None) for config in configs_of(evaluation).values()}
    if len(configs) != 1 or not data:
        return ""
    words = ["relsim", "evaluate", *data.arguments(), *configs.pop().arguments()]
    words += metric_arguments(outcome.metric for outcome in evaluation.outcomes)
    split, with_dev = evaluation.runs[0].protocol.split, any(run.protocol.with_dev for run in evaluation.runs)
    words += protocol_arguments(split, with_dev, signature.is_corrected)
    return shlex.join([*words, "--guided-by-test"] if signature.guided_by_test else words)


def protocol_arguments(split: str, with_dev: bool, corrected: bool) -> list[str]:
    words = [] if split == "random" else ["--split", split]
    return words + [flag for flag, is_set in (("--with-dev", with_dev), ("--corrected", corrected)) if is_set]


def metric_arguments(metrics: Iterable[Metric]) -> list[str]:
    """None where the tasks differ, which they do only if each has its default."""
    metric, *others = set(metrics)
    return [] if others else ["--metric", metric.name, f"--negative={metric.negative or ''}"]


def _strikes(config: "Config") -> list[object]:
    source = config.to_dict()["source"]
    return source["strikes"] if source else []


def _describe(configs: "Sequence[Config]") -> str:
    stored = configs[0].to_dict()
    words = [stored["system"]]
    if stored["model"] != DEFAULT_MODEL:
        words.append(f"model={stored['model']}")
    if source := stored["source"]:
        corpus = f"@{short_digest(source['corpus'], source['more_patterns'])}" if source["corpus"] else ""
        words.append(f"source={source['name']}{corpus}")
    options = [config.to_dict()["options"] for config in configs]
    for name in sorted({name for given in options for name in given}):
        values = [given.get(name) for given in options]
        if any(value != values[0] for value in values):
            words.append(f"{name}=by-task@{short_digest(values)}")
        else:
            words.append(f"{name}={values[0] if isinstance(values[0], str) else json.dumps(values[0])}")
    return " ".join(words)
