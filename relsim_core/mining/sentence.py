"""Evidence for each argument and pair as meant in its own sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.mining.evidence import Evidence, Subject
from relsim_core.mining.masked import MaskedSource
from relsim_core.progress import Progress, silent


@dataclass(frozen=True)
class SentenceSource:
    model: str = DEFAULT_MODEL

    @property
    def general(self) -> MaskedSource:
        return MaskedSource(self.model)

    @property
    def title(self) -> str:
        return f"{self.model}, in the sentence"

    @property
    def unit(self) -> str:
        return "expected count per 1,000 completions"

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        return MaskedSource(self.model).evidence(subjects, progress)
