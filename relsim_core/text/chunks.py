"""Shallow parsing: a tagged sentence as a row of noun phrases, verb groups and single words."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import lemminflect
from nltk import RegexpParser, Tree

from relsim_core.text.tokens import Span, Token
from relsim_core.text.word_classes import FUNCTION_WORDS, PREPOSITIONS

_CHUNKER = RegexpParser(
    r"""
    CHUNK: {<PDT>?<DT|PRP\$>?(<JJ|CD|MOD>*<NN>+<POS>)*<JJ|CD|MOD>*<NN>+}  # noun phrase
           {<MD|VB|RB|TO>*<VB>}                                           # verb group
    """
)
_QUOTES = frozenset({"``", "''"})
_BEFORE_MODIFIER = frozenset({"DT", "PRP$", "POS", "MOD"})
FINITE = frozenset({"VBZ", "VBP", "VBD", "MD"})


class Chunk(NamedTuple):
    label: str
    """`NP`, `VP`, or the tag of a word that stands alone."""
    start: int
    end: int
    word: str
    """The last word, in lower case: the head of a phrase."""
    tag: str


EDGE = Chunk("EDGE", -1, -1, "", "")


def _repaired(words: list[str], tags: list[str]) -> list[str]:
    """Undo the taggings that most often hide a noun phrase's end."""
    for i, word in enumerate(words[1:], 1):
        if word in {"today", "tomorrow", "tonight", "yesterday"} and tags[i - 1].startswith("NN"):
            tags[i] = "RB"
        elif word == "of" and words[max(0, i - 2) : i] in (["a", "kind"], ["a", "sort"]):
            tags[i - 1 : i + 1] = ["NN", "IN"]
    if words[-1:] == ["."] and not any(tag.startswith(("VB", "MD")) for tag in tags):
        # A full sentence has a verb: "Heat melts ice" is no compound.
        for i in range(1, len(words) - 2):
            verb = {("NN", "NNS"): "VBZ", ("NNS", "NN"): "VBP"}.get((tags[i - 1], tags[i]))
            classes = lemminflect.getAllLemmas(words[i])
            if verb and tags[i + 1].startswith(("DT", "JJ", "NN")) and (not classes or "VERB" in classes):
                tags[i] = verb
                break
    return tags


class Parse:
    def __init__(self, tokens: Sequence[Token], tags: Sequence[str]) -> None:
        kept = [i for i, token in enumerate(tokens) if token.word not in _QUOTES]
        self._tokens = [tokens[i] for i in kept]
        self.words = [token.word.lower() for token in self._tokens]
        self.tags = _repaired(self.words, [tags[i] for i in kept])

    def span(self, start: int, end: int) -> Span:
        """The characters of these tokens."""
        return self._tokens[start].start, self._tokens[end - 1].end

    def head_span(self, chunk: Chunk) -> Span:
        return self.span(chunk.end - 1, chunk.end)

    def heads(self, forms: frozenset[str]) -> list[int]:
        """Tokens that are one of these forms, used as a noun that no other noun follows."""
        tags = [*self.tags, ""]
        return [
            i
            for i, word in enumerate(self.words)
            if word in forms
            and tags[i].startswith("NN")
            and not tags[i + 1].startswith(("NN", "POS"))
            and not self.is_name(i)
        ]

    def is_name(self, i: int) -> bool:
        """A common noun in a name or title, as in `the White House`, is not that noun."""
        spelled = self._tokens[i].word
        return i > 0 and spelled.istitle() and bool(lemminflect.getAllLemmas(self.words[i], "NOUN"))

    @cached_property
    def chunks(self) -> list[Chunk]:
        chunks, start = [], 0
        classes = self._classes()
        for node in _CHUNKER.parse(list(zip(self.words, classes, strict=True))):
            end = start + (len(node) if isinstance(node, Tree) else 1)
            label = {"NN": "NP", "VB": "VP"}.get(classes[end - 1], classes[end - 1])
            chunks.append(Chunk(label, start, end, self.words[end - 1], self.tags[end - 1]))
            start = end
        return chunks

    def at(self, index: int) -> Chunk:
        return self.chunks[index] if 0 <= index < len(self.chunks) else EDGE

    def phrase_headed_by(self, token: int) -> int | None:
        """The index of the complete noun phrase that ends with this token."""
        index = next(i for i, chunk in enumerate(self.chunks) if chunk.end > token)
        return index if self.chunks[index].end == token + 1 and self.is_complete(index) else None

    def is_complete(self, index: int) -> bool:
        """False where the phrase may go on: `water soluble salts`, `word processing`, a cut snippet."""
        after = self.at(index + 1)
        gerund = after.tag == "VBG" and after.end - after.start == 1 and self.at(index).tag == "NN"
        goes_on = (after.label == "NP" and self.is_bare(index + 1)) or (
            gerund and self.at(index + 2).word in {",", ".", ")", "and", "or", ""}
        )
        hanging = after.word == "-" and self._tokens[after.start].start == self._tokens[after.start - 1].end
        cut = hanging or after.word.startswith(("..", "…", "/"))
        return self.at(index).label == "NP" and not goes_on and not cut

    def is_finite(self, index: int) -> bool:
        chunk = self.at(index)
        return chunk.label in {"VP", "MD"} and not FINITE.isdisjoint(self.tags[chunk.start : chunk.end])

    def is_preposition(self, index: int) -> bool:
        chunk = self.at(index)
        return chunk.label not in {"NP", "VP"} and (chunk.word in PREPOSITIONS or chunk.word == "than")

    def is_bare(self, index: int) -> bool:
        """A noun phrase with no determiner."""
        return self.tags[self.chunks[index].start] not in {"DT", "PRP$", "PDT"}

    def may_share_head(self, left: int, right: int) -> bool:
        """In `oil and gas prices`, oil is no head."""
        first, last = self.at(left), self.at(right)
        compound = last.end - last.start > 1 and self.tags[last.start] == "NN"
        plain = first.end - first.start == 1 or not self.tags[first.end - 2].startswith("NN")
        return compound and plain and first.tag == "NN"

    def _classes(self) -> list[str]:
        """Coarse tags, with `MOD` for whatever acts as an adjective before a noun."""
        classes = [tag[:2] if tag[:2] in {"NN", "VB", "JJ", "RB"} else tag for tag in self.tags]
        tags = ["", *self.tags]
        for i in range(len(classes) - 2, -1, -1):
            before, tag, after = tags[i], self.tags[i], classes[i + 1]
            if after not in {"NN", "JJ", "MOD"}:
                continue
            in_phrase = before in _BEFORE_MODIFIER or before.startswith("JJ")
            if tag in {"VBG", "VBN"}:
                modifies = in_phrase or (tag == "VBN" and before in {"IN", ""})
            elif tag in {",", "CC"}:
                modifies = before.startswith("JJ") and after != "NN" and self.words[i + 1] not in FUNCTION_WORDS
            else:
                modifies = classes[i] == "RB" and after != "NN" and (in_phrase or before == "IN")
            if modifies:
                classes[i] = "MOD"
        return classes
