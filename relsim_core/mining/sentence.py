"""Evidence for each argument and pair as meant in its own sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from relsim_core.data.dataset import Example
from relsim_core.encoder.language_model import DEFAULT_MODEL, load_language_model, model_id
from relsim_core.mining import patterns
from relsim_core.mining.evidence import CHANNELS, KINDS, Evidence, Subject, Vectors, in_sentence, nouns_of, sentence_key
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.senses import mine_examples
from relsim_core.mining.vector_cache import VectorCache, export_vectors, in_chunks, open_cache
from relsim_core.mining.window import Window, window_of
from relsim_core.progress import Progress, silent

VERSION = 2
"""Raise it with any change to window.py, frames.py, senses.py or connecting.py: it names the cache."""


@dataclass(frozen=True)
class SentenceSource:
    """One pass of the model for each example. A bare pair gets the general evidence."""

    model: str = DEFAULT_MODEL

    @property
    def general(self) -> MaskedSource:
        return MaskedSource(self.model)

    @property
    def title(self) -> str:
        return f"{self.model}, in the sentence"

    @property
    def unit(self) -> str:
        return self.general.unit

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        examples = [subject for subject in subjects if in_sentence(subject)]
        meant = self._vectors(examples, progress)
        bare = [subject for subject in subjects if not in_sentence(subject)]
        if not bare:
            return Evidence(**meant, by_sentence=True)
        general = self.general.evidence(bare, progress)
        both = {kind: Vectors.stacked([meant[kind], getattr(general, kind)]) for kind in KINDS}
        return Evidence(**both, by_sentence=True)

    def export(self, subjects: Sequence[Subject], folder: Path, progress: Progress = silent) -> None:
        """Write these examples' vectors as `cache/` holds them. A sentence stands in them only as a hash."""
        for kind, vectors in self._vectors([s for s in subjects if in_sentence(s)], progress).items():
            export_vectors(folder, self._name, kind, vectors)

    def _vectors(self, examples: Sequence[Example], progress: Progress) -> dict[str, Vectors]:
        caches = {kind: open_cache(self._name, kind) for kind in KINDS}
        keys = {kind: _keys(kind, examples) for kind in KINDS}
        lacking = {keys[kind][key] for kind in KINDS for key in caches[kind].missing(list(keys[kind]))}
        if lacking:
            self._mine(list(lacking), caches, progress)
        return {kind: caches[kind].get(list(keys[kind])) for kind in KINDS}

    def _mine(self, examples: list[Example], caches: dict[str, VectorCache], progress: Progress) -> None:
        general = self.general.noun_evidence(nouns_of(examples), progress)
        # Windows of like length need little padding, and a pair beside its reverse shares its pass.
        examples.sort(key=_length_and_words)
        for chunk in in_chunks(examples, "Mining sentences", progress):
            mined = mine_examples(load_language_model(self.model), chunk, *general)
            for kind, rows in mined.items():
                caches[kind].add(Vectors.from_dicts(rows))

    @property
    def _name(self) -> str:
        return f"sentence-{model_id(self.model)}-v{patterns.VERSION}.{VERSION}"


def _keys(kind: str, examples: Sequence[Example]) -> dict[str, Example]:
    return {sentence_key(channel, x): x for channel in CHANNELS if channel.kind == kind for x in examples}


def _length_and_words(example: Example) -> tuple[int, Window, str]:
    window = window_of(example)
    return len(" ".join(window).split()), window, example.key
