"""What the extractors of paraphrases know about English verbs."""

from functools import lru_cache

import lemminflect

from relsim_core.text.word_classes import MODALS

BE = frozenset({"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m"})
GET = frozenset({"get", "gets", "got", "gotten", "getting"})
AUXILIARIES = BE | GET | MODALS | {"have", "has", "had", "having", "do", "does", "did", "'ve", "'d", "'ll"}
NEGATIONS = frozenset({"not", "n't", "never", "no", "neither"})


@lru_cache(maxsize=1 << 14)
def verb_lemma(word: str, tag: str) -> str:
    if word in BE:
        return "be"
    lemmas = lemminflect.getLemma(word, "VERB") or (word,)
    # "found" and "saw" are past forms, or verbs of their own.
    if tag in {"VB", "VBP"} and word in lemmas:
        return word
    return next((lemma for lemma in lemmas if lemma != word), word)
