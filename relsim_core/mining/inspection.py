"""Everything mined about one pair, as in Nakov and Kozareva's Tables 1 and 2."""

from itertools import islice
from typing import Any, NamedTuple, Protocol, runtime_checkable

from relsim_core.data.dataset import Example, Pair
from relsim_core.errors import RelSimError
from relsim_core.mining.combined import CombinedSource
from relsim_core.mining.corpus import Citation
from relsim_core.mining.evidence import CHANNELS, Channel, Source
from relsim_core.mining.locating import located
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sentence import SentenceSource
from relsim_core.mining.struck import plain
from relsim_core.progress import Progress, silent

_LEADING = 8


@runtime_checkable
class Citing(Protocol):
    """A source with so few sentences that a report can hold them all."""

    def citations(self, pair: Pair) -> dict[Channel, dict[str, list[Citation]]]: ...


class Change(NamedTuple):
    """What its sentence did to one kind of a noun's terms."""

    general: dict[str, float]
    """The counts without the sentence."""
    raised: list[str]
    """The leading terms that were not leading without it."""
    lowered: list[str]
    """The reverse."""


def inspect(
    modifier: str, head: str, source: Source | None = None, progress: Progress = silent, *, sentence: str | None = None
) -> dict[str, Any]:
    """Counts by term, the most frequent first, for the nouns as meant in `sentence`, or else in general."""
    if not modifier.strip() or not head.strip():
        raise RelSimError("Give two nouns, such as: coffee guy.")
    example = Example.from_pair(modifier, head) if sentence is None else located(modifier, head, sentence)
    source = source or SentenceSource()
    evidence, unknown = source.evidence([example], progress), unknown_nouns(source, example)
    *of_nouns, of_pair = CHANNELS
    report: dict[str, Any] = {
        role: {"noun": noun, "unknown": noun in unknown} for role, noun in example.pair._asdict().items()
    }
    for channel in of_nouns:
        report[channel.role][channel.kind] = evidence.vector(channel, example)
    changes = sentence_changes(source, example)
    for channel, change in changes.items():
        report[channel.role].setdefault("changes", {})[channel.kind] = change._asdict()
    if isinstance(source, Citing):
        report["sentences"] = {
            channel.name: {term: [citation.text for citation in found] for term, found in cited.items()}
            for channel, cited in source.citations(example.pair).items()
        }
    return report | {
        "paraphrases": evidence.vector(of_pair, example),
        "sentence": example.text if changes else None,
        "source": source_title(source, example),
        "unit": source.unit,
    }


def source_title(source: Source, example: Example) -> str:
    """A bare pair has no sentence to be read in."""
    if isinstance(source, SentenceSource) and not example.has_sentence:
        return source.general.title
    return source.title


def sentence_changes(source: Source, example: Example) -> dict[Channel, Change]:
    """For each channel of the nouns. Empty where no sentence was read."""
    source = plain(source)
    if not isinstance(source, SentenceSource) or not example.has_sentence:
        return {}
    meant = source.evidence([example])
    hypernyms, cohyponyms = source.general.noun_evidence(list(set(example.pair)))
    changes = {}
    for channel in CHANNELS[:-1]:
        general = (hypernyms if channel.kind == "hypernyms" else cohyponyms)[channel.key(example)]
        before, after = (list(islice(counts, _LEADING)) for counts in (general, meant.vector(channel, example)))
        raised, lowered = [term for term in after if term not in before], [term for term in before if term not in after]
        changes[channel] = Change(general, raised, lowered)
    return changes


def language_model_of(source: Source) -> MaskedSource | None:
    """The general evidence that this source builds on, if any."""
    source = plain(source)
    if isinstance(source, SentenceSource):
        return source.general
    if isinstance(source, CombinedSource):
        return language_model_of(source.first)
    return source if isinstance(source, MaskedSource) else None


def unknown_nouns(source: Source, example: Example) -> list[str]:
    model = language_model_of(source)
    return [noun for noun in dict.fromkeys(example.pair) if model and not model.knows(noun)]


def unknown_note(noun: str) -> str:
    return f"The language model has no word for “{noun}” and reads it in fragments, so its terms may be guesses."
