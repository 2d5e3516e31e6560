"""The mention finder that matches lists of terms."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from relsim_core.data.decoding import decode
from relsim_core.errors import RelSimError
from relsim_core.extraction.records import FoundMention
from relsim_core.text.lemmas import noun_lemma
from relsim_core.text.word_classes import FUNCTION_WORDS

# Hyphens and apostrophes count as spaces. Any other mark is a part of the term, so that none runs over a comma.
_PART = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|[^\s_'’\-‐‑–]")
_HEADERS = {"term", "terms", "name", "names"}

Key = tuple[str, ...]


@dataclass(frozen=True)
class TermLists:
    """A term matches in any letter case, singular or plural, and as a part of a hyphenated word."""

    lists: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each type with its terms. A term in several lists has the type of the first."""

    @classmethod
    def of(cls, lists: Mapping[str, Iterable[str]]) -> "TermLists":
        return cls(tuple((name, tuple(sorted(set(terms)))) for name, terms in lists.items()))

    @classmethod
    def read(cls, files: Iterable[tuple[str, str, bytes]]) -> "TermLists":
        """From each file's type, name and content. Several files may have one type."""
        lists: dict[str, list[str]] = {}
        for type, name, content in files:
            lists.setdefault(type, []).extend(read_terms(content, name))
        return cls.of(lists)

    def __bool__(self) -> bool:
        return bool(self.lists)

    @property
    def types(self) -> list[str]:
        return [name for name, _ in self.lists]

    def named_as(self, types: Iterable[str]) -> "TermLists":
        """Under the names that a dataset has for the types: the list `drugs` is of the type `Drug`."""
        known = {term_key(name): name for name in types}
        for name, _ in self.lists:
            if term_key(name) not in known:
                choices = ", ".join(sorted(known.values()))
                raise RelSimError(f"The model knows no mention type {name!r}. Name each term list one of: {choices}.")
        return TermLists(tuple((known[term_key(name)], terms) for name, terms in self.lists))

    def type_of(self, term: str) -> str | None:
        return self._types.get(term_key(term))

    def find(self, text: str) -> list[FoundMention]:
        """From left to right, the longest term at each place."""
        if not self.lists:
            return []
        parts, key = list(_PART.finditer(text)), term_key(text)
        found, first = [], 0
        while first < len(key):
            end, longest = first + 1, None
            while end <= len(key) and key[first:end] in self._prefixes:
                if key[first:end] in self._types:
                    longest = end
                end += 1
            # A list's ALL or AS is an acronym.
            if longest == first + 1 and key[first] in FUNCTION_WORDS and not parts[first][0].isupper():
                longest = None
            if longest:
                found.append(
                    FoundMention(parts[first].start(), parts[longest - 1].end(), self._types[key[first:longest]])
                )
            first = longest or first + 1
        return found

    @cached_property
    def _types(self) -> dict[Key, str]:
        return {term_key(term): name for name, terms in reversed(self.lists) for term in terms}

    @cached_property
    def _prefixes(self) -> set[Key]:
        return {key[:length] for key in self._types for length in range(1, len(key) + 1)}


def term_key(text: str) -> Key:
    """What the spellings of one term share: `Beta-Blockers` and `beta blocker` give `("beta", "blocker")`."""
    return tuple(map(_lemma, _PART.findall(text)))


@lru_cache(maxsize=1 << 16)
def _lemma(word: str) -> str:
    folded = unicodedata.normalize("NFKC", word).casefold()
    # AIDS is no plural of aid.
    return folded if word.isupper() and len(word) <= 4 else noun_lemma(folded)


def read_terms(content: bytes, name: str) -> list[str]:
    """A term a line; of a table, the first column. A header, empty lines and `# comments` are passed over."""
    lines = [line for line in decode(content, name).splitlines() if not line.startswith("# ")]
    if Path(name).suffix.lower() == ".csv":
        separator = ";" if all(";" in line for line in lines if line.strip()) else ","
        cells = [row[0] for row in csv.reader(lines, delimiter=separator) if row]
    else:
        cells = [line.partition("\t")[0] for line in lines]
    terms = [cell.strip() for cell in cells if re.search(r"\w", cell)]
    if terms and terms[0].casefold() in _HEADERS:
        del terms[0]
    if not terms:
        raise RelSimError(f"{name} holds no terms. Write one on each line.")
    return terms
