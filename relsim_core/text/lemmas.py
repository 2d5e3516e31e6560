"""Reduce a nominal to the lemma of its head noun, and inflect that lemma."""

import re
import unicodedata
from functools import cache, lru_cache

import lemminflect
import simplemma

_WORD = re.compile(r"[^\W_]+(?:['’.&-][^\W_]+)*")
_POSSESSIVE = re.compile(r"['’]s$")
_POSTMODIFIER_OPENERS = frozenset({"of", "for", "in", "on", "at", "with", "from", "that", "which", "who"})
# Where lemminflect lists a rarer reading first.
_LEMMAS = {"leaves": "leaf", "calories": "calorie", "billions": "billion", "chili": "chili"}
# For a plural in neither dictionary; the first ending that fits counts.
_SINGULAR_ENDINGS = {
    "ies": "y",
    "oses": "osis",
    "yses": "ysis",
    "viruses": "virus",
    "sses": "ss",
    "shes": "sh",
    "ches": "ch",
    "xes": "x",
    "s": "",
}


@lru_cache(maxsize=1 << 18)
def head_noun(nominal: str) -> str:
    """`Bark chips` gives `chip`, and `bottles of wine` gives `bottle`."""
    words = _WORD.findall(unicodedata.normalize("NFC", nominal).lower())
    if not words:
        return " ".join(nominal.split())
    end = next((i for i, word in enumerate(words) if i and word in _POSTMODIFIER_OPENERS), len(words))
    return noun_lemma(_POSSESSIVE.sub("", words[end - 1]))


@lru_cache(maxsize=1 << 18)
def noun_lemma(word: str) -> str:
    """The singular of a lower-case noun."""
    stem, hyphen, last = word.rpartition("-")
    lemmas = lemminflect.getAllLemmas(last, "NOUN").get("NOUN")
    if lemmas:
        return stem + hyphen + _LEMMAS.get(last, lemmas[0])
    if len(last) > 3 and last.isalpha() and last.endswith("s") and not last.endswith(("ss", "us", "is")):
        return stem + hyphen + _rare_singular(last)
    return word


def _rare_singular(word: str) -> str:
    """simplemma knows far more words than lemminflect, such as `kinases` and `ascites`, but no parts of speech."""
    if simplemma.is_known(word, lang="en"):
        return simplemma.lemmatize(word, lang="en").lower()
    ending = next(ending for ending in _SINGULAR_ENDINGS if word.endswith(ending))
    return word.removesuffix(ending) + _SINGULAR_ENDINGS[ending]


@cache
def plural(lemma: str) -> str:
    stem, hyphen, last = lemma.rpartition("-")
    forms = lemminflect.getInflection(last, "NNS") if last.isalpha() else ()
    return stem + hyphen + forms[0] if forms else lemma
