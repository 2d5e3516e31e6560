"""Everything mined about one pair, as in paper A's Tables 1 and 2."""

from typing import Any

from relsim_core.data.dataset import Example
from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import CHANNELS, Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.progress import Progress, silent


def inspect(modifier: str, head: str, source: Source | None = None, progress: Progress = silent) -> dict[str, Any]:
    """Counts by term, the most frequent first. Each nominal is reduced to its head noun."""
    if not modifier.strip() or not head.strip():
        raise RelSimError("Give two nouns, such as: coffee guy.")
    source, pair = source or MaskedSource(), Example.from_pair(modifier, head).pair
    evidence = source.evidence([pair], progress)
    *of_nouns, of_pair = CHANNELS
    report: dict[str, Any] = {role: {"noun": noun} for role, noun in pair._asdict().items()}
    for channel in of_nouns:
        report[channel.role][channel.kind] = evidence.vector(channel, pair)
    return {**report, "paraphrases": evidence.vector(of_pair, pair), "source": source.title, "unit": source.unit}
