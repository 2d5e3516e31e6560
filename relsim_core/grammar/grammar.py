"""A latent-variable PCFG, and its file."""

import json
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from relsim_core.errors import RelSimError
from relsim_core.grammar.binarise import Inventory
from relsim_core.grammar.lanes import padded
from relsim_core.grammar.lexicon import Lexicon, Vocabulary
from relsim_core.grammar.rules import Rules
from relsim_core.grammar.spelling import TagGuesser
from relsim_core.storage import atomic_write

FORMAT_VERSION = 1
_SMALLEST_RULE = 1e-8
_SMALLEST_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class Grammar:
    inventory: Inventory
    rules: Rules
    lexicon: Lexicon
    frequency: np.ndarray
    """Shape (symbols, states): each state's expected count in the treebank, padded to whole lanes."""
    ancestors: np.ndarray
    """Shape (cycles + 1, symbols, states): the state that each descends from, after each cycle."""
    origin: str = ""
    """A digest of the trees and settings that it was trained with."""

    @property
    def cycles(self) -> int:
        return len(self.ancestors) - 1

    @property
    def in_use(self) -> np.ndarray:
        """Shape (symbols, states): False for the padding."""
        return np.arange(self.frequency.shape[1]) < self.rules.sizes[:, None]

    def projection(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For state x of symbol s joining `target[s, x]`: a 0/1 array of shape (symbols, states, new states),
        and each state's share of the one that it joins."""
        member = (target[..., None] == np.arange(padded(target.max() + 1))) & self.in_use[..., None]
        frequency = (self.frequency + 1e-9) * self.in_use
        pooled = np.take_along_axis(np.einsum("sx,sxy->sy", frequency, member), target, axis=1)
        return member.astype(np.float32), frequency / pooled

    def rounded(self) -> "Grammar":
        """At the precision of the file, so that training resumed from one goes on unchanged."""
        rules = Rules.zeros(self.rules.symbols, self.rules.sizes)
        rules.weights[:] = _widen(_narrow(self.rules.weights, _SMALLEST_RULE))
        guesser = replace(self.lexicon.guesser, weights=_widen(_narrow(self.lexicon.guesser.weights)))
        states = _widen(_narrow(self.lexicon.states, _SMALLEST_SHARE))
        return replace(self, rules=rules, lexicon=replace(self.lexicon, states=states, guesser=guesser))

    def save(self, path: Path) -> None:
        lexicon, vocabulary = self.lexicon, self.lexicon.vocabulary
        header = {
            "version": FORMAT_VERSION,
            "origin": self.origin,
            "symbols": self.inventory.symbols,
            "tag_count": self.inventory.tag_count,
            "chains": self.inventory.chains,
            "words": vocabulary.words,
            "clues": lexicon.guesser.clues,
            "tying": lexicon.tying,
            "smoothing": lexicon.smoothing,
        }
        with atomic_write(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(
                file,
                header=np.frombuffer(json.dumps(header).encode(), np.uint8),
                rules=self.rules.symbols,
                sizes=self.rules.sizes,
                weights=_narrow(self.rules.weights),
                frequency=self.frequency,
                ancestors=self.ancestors,
                entry_tags=vocabulary.tags,
                entry_counts=vocabulary.counts,
                entry_states=_narrow(lexicon.states),
                clue_weights=_narrow(lexicon.guesser.weights),
            )

    @classmethod
    def load(cls, path: Path) -> "Grammar":
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                header = json.loads(stored["header"].tobytes())
                if header["version"] > FORMAT_VERSION:
                    raise RelSimError(f"{path} was written by a newer RelSim. Upgrade RelSim to use it.")
                rules = Rules.zeros(stored["rules"], stored["sizes"])
                rules.weights[:] = _widen(stored["weights"])
                lexicon = Lexicon(
                    Vocabulary(header["words"], stored["entry_tags"], stored["entry_counts"]),
                    TagGuesser(header["clues"], _widen(stored["clue_weights"])),
                    _widen(stored["entry_states"]),
                    header["tying"],
                    header["smoothing"],
                )
                inventory = Inventory(tuple(header["symbols"]), header["tag_count"], tuple(header["chains"]))
                return cls(inventory, rules, lexicon, stored["frequency"], stored["ancestors"], header["origin"])
        except (ValueError, KeyError, IndexError, zipfile.BadZipFile, zlib.error) as error:
            raise RelSimError(f"{path} is not a whole grammar file. Make one with `relsim grammar train`.") from error


def _narrow(values: np.ndarray, smallest: float = 0) -> np.ndarray:
    """The bits of bfloat16, rounded to four bits of mantissa: errors of at most 3% cost no accuracy."""
    bits = np.where(np.abs(values) < smallest, 0, values).astype(np.float32).view(np.uint32)
    return ((bits + (1 << 18)) >> 19 << 3).astype(np.uint16)


def _widen(bits: np.ndarray) -> np.ndarray:
    return (bits.astype(np.uint32) << 16).view(np.float32)
