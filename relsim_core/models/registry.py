"""The systems by name. A new one needs its own package and one entry here."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from relsim_core.errors import RelSimError

if TYPE_CHECKING:
    from relsim_core.data.dataset import Task
    from relsim_core.models.base import System


class Entry(NamedTuple):
    path: str
    """Its class, within `relsim_core.models`. A command imports only the system that it uses."""
    about: str


SYSTEMS = {
    "neighbours": Entry(
        "neighbours.system:Neighbours",
        "Nakov & Kozareva: nearest neighbours by mined hypernyms, co-hyponyms and paraphrases.",
    ),
    "kernel": Entry(
        "kernel.system:Kernel",
        "Kernel ridge regression on the sentence, read by a frozen language model.",
    ),
    "maxent": Entry(
        "maxent.system:MaxEnt", "Jamison: MaxEnt on words, tags and grammar clusters. Needs no language model."
    ),
    "finetuned": Entry(
        "finetuned.system:Finetuned",
        "The language model fine-tuned on your data, averaged with kernel. The most accurate; it trains for minutes.",
    ),
}
DEFAULT_SYSTEM = "neighbours"
MOST_ACCURATE = "kernel"
"""Of those that need no fine-tuning."""


def default_system(tasks: Iterable["Task"]) -> str:
    """Where a sentence has many pairs, the one that reads it once: mining each pair would take far longer."""
    return MOST_ACCURATE if any(task.negative for task in tasks) else DEFAULT_SYSTEM


def system_class(name: str) -> type["System"]:
    if name not in SYSTEMS:
        raise RelSimError(f"Unknown system {name!r}. Choose from: {', '.join(SYSTEMS)}.")
    return resolve_name(f"{__package__}.{SYSTEMS[name].path}")
