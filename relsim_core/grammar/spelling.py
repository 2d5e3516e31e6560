"""Guess the tags of rare and unknown words from their spelling."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from relsim_core.grammar.tree import Tree, escape_brackets

RARE = 10
"""Words seen at most this often stand in for the unknown ones."""
_ENDINGS = ("", "s", "es", "e", "ed", "ing", "ly", "er")


def shape(word: str) -> str:
    """`McCoy-3` gives `AaA`, `NASA` gives `AA`, and `cats` gives `a`."""
    kinds = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word[:30])
    return re.sub(r"(?<=AA)A+|([^A])\1+", r"\1", kinds)[:3]


def clues(word: str, first: bool, usual_tag: Mapping[str, int]) -> list[str]:
    """The word's form, and the tags of known words that differ from it only in case or ending."""
    lower, form = word.lower(), shape(word)
    case = "a"
    if word[0].isupper():
        case = f"{form[:2]}^" if first else form[:2]
    found = ["bias", f"shape {form}", f"case {case}", f"length {min(len(word), 8)}"]
    found += [f"ends {lower[-n:]}" for n in range(1, min(len(word), 5))]
    found += [f"starts {lower[:n]}" for n in range(1, min(len(word), 4))]
    found += [f"has {mark}" for mark in "-./@" if mark in word]
    found.append(f"case {case} ends {lower[-1]}")
    for name, variant in (("lower", lower), ("title", word.capitalize())):
        if variant != word:
            found.append(f"case {case} {name} {usual_tag.get(variant)}")
    for ending in _ENDINGS:
        if lower.endswith(ending) and len(stem := lower.removesuffix(ending)) > 2:
            found += [
                f"{ending} to {other} {usual_tag[stem + other]}"
                for other in _ENDINGS
                if other != ending and stem + other in usual_tag
            ]
    return found


@dataclass(frozen=True, eq=False)
class TagGuesser:
    """A logistic regression from a word's clues to its tag."""

    clues: Sequence[str]
    weights: np.ndarray
    """Shape (clues, tags)."""

    @classmethod
    def fit(cls, trees: Sequence[Tree], tags: Sequence[str], usual_tag: Mapping[str, int]) -> "TagGuesser":
        counts = Counter(word for tree in trees for word in tree.words)
        limit = max(RARE, min(counts.values()))
        uses = dict.fromkeys(
            (word, i == 0, tags.index(tag))
            for tree in trees
            for i, (word, tag) in enumerate(zip(tree.words, tree.tags, strict=True))
            if counts[word] <= limit
        )
        targets = [tag for _, _, tag in uses]
        seen = sorted(set(targets))
        if len(seen) < 3:
            return cls(["bias"], np.where(np.isin(np.arange(len(tags)), seen), 0, -20)[None].astype(np.float32))
        vectorizer = CountVectorizer(analyzer=list, min_df=3, dtype=np.float32)
        matrix = vectorizer.fit_transform(clues(escape_brackets(w), first, usual_tag) for w, first, _ in uses)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")
            model = LogisticRegression(C=0.7, solver="saga", max_iter=12, fit_intercept=False, random_state=0)
            model.fit(matrix, targets)
        weights = np.zeros((matrix.shape[1], len(tags)), np.float32)
        weights[vectorizer.vocabulary_["bias"]] = -20
        weights[:, seen] = model.coef_.T
        weights[np.abs(weights) < 0.02] = 0  # most are, and zeros take no room in the file
        return cls(vectorizer.get_feature_names_out().tolist(), weights)

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {clue: row for row, clue in enumerate(self.clues)}

    def probabilities(self, found: Sequence[str]) -> np.ndarray:
        scores = self.weights[[self._row_of[clue] for clue in found if clue in self._row_of]].sum(axis=0)
        odds = np.exp(scores - scores.max(), dtype=np.float64)
        return odds / odds.sum()
