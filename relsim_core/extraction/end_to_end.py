"""Score extraction from the bare sentences of a dataset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from relsim_core.data.dataset import Dataset
from relsim_core.errors import RelSimError
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.mistakes import KINDS, Mistake, mistakes
from relsim_core.extraction.models import training_sentences
from relsim_core.extraction.records import Sentence
from relsim_core.extraction.scoring import Scores, score_sentences
from relsim_core.extraction.training import cross_annotate, fit_extractor
from relsim_core.models.config import Config
from relsim_core.models.folds import FOLDS
from relsim_core.models.joint import JointSystem
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted


@dataclass(frozen=True, eq=False)
class EndToEnd:
    dataset: str
    system: str
    method: str
    threshold: float
    gold: MarkedSentences
    found: Sequence[Sentence]

    @cached_property
    def scores(self) -> Scores:
        return score_sentences(self.gold, self.found)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return list(mistakes(self.gold, self.found))

    @property
    def mistake_counts(self) -> dict[str, int]:
        counts = Counter(mistake.kind for mistake in self.mistakes)
        return {kind: counts[kind] for kind in KINDS}

    @property
    def caveats(self) -> list[str]:
        said = []
        if self.gold.partly_marked:
            said.append(
                "This data marks only some pairs of a sentence. Any other counts as wrong, so precision is too low."
            )
        if self.gold.across:
            said.append(f"Missed in any case: {counted(self.gold.across, 'relation')} between two sentences.")
        if skipped := sum(bool(sentence.skipped) for sentence in self.found):
            said.append(f"Skipped as too long or crowded: {counted(skipped, 'sentence')}.")
        return said

    def to_dict(self) -> dict[str, Any]:
        strict, untyped, mentions = self.scores
        return {
            "dataset": self.dataset,
            "system": self.system,
            "metric": "micro-f1",
            "method": self.method,
            "score": strict.f1,
            "precision": strict.precision,
            "recall": strict.recall,
            "score_untyped": untyped.f1,
            "mentions_f1": mentions.f1,
            "threshold": self.threshold,
            "sentences": len(self.found),
            "relations": strict.marked,
            "mistakes": self.mistake_counts,
            "caveats": self.caveats,
        }

    def to_text(self) -> str:
        titles = ("strict (spans, types and label)", "untyped (spans and label)", "mentions (span and type)")
        lines = [f"End to end, micro-F1 ({self.method}):"]
        for title, tally in zip(titles, self.scores, strict=True):
            lines.append(f"  {title}: {tally.f1:.2f} (precision {tally.precision:.1f}, recall {tally.recall:.1f})")
        lines.append("Mistakes: " + ", ".join(f"{kind} {count:,}" for kind, count in self.mistake_counts.items()))
        return "\n".join([*lines, *self.caveats])


def evaluate_end_to_end(
    dataset: Dataset, config: Config | None = None, with_dev: bool = False, progress: Progress = silent
) -> EndToEnd:
    """On the test part, else the dev part, else in folds. The data's own sentence boundaries are used."""
    config = config or Config(MOST_ACCURATE)
    training = training_sentences(dataset, with_dev)
    if not training.labels:
        raise RelSimError(f"{dataset.name} has no related pairs in sentences to train on.")
    classifier = None if config == Config(MOST_ACCURATE, config.model) else config.build()
    if not (training.has_real_negatives or config.system == MOST_ACCURATE or isinstance(classifier, JointSystem)):
        raise RelSimError(f"{dataset.name} needs drawn negatives to extract with, which {config.system} cannot use.")
    extractor = fit_extractor(training, config.model, classifier=classifier, progress=progress)
    for part in ["test"] if with_dev else ["test", "dev"]:
        gold = MarkedSentences.of_dataset(dataset, [part])
        if gold.labels:
            method = part
            found = extractor.annotate([sentence.text for sentence in gold.sentences], progress=progress)
            break
    else:
        method = f"{FOLDS}-fold cross-validation"
        gold, found = cross_annotate(extractor, progress)
    kept = [sentence.above(extractor.threshold) for sentence in found]
    return EndToEnd(dataset.name, config.system, method, extractor.threshold, gold, kept)
