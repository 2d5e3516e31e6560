"""The mention finder for data that marks only some of its mentions: every noun phrase is one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from relsim_core.extraction.records import FoundMention, Sentence
from relsim_core.text.chunks import Parse
from relsim_core.text.tags import shipped_tagger
from relsim_core.text.tokens import Span, tokenize

_BEFORE_PHRASE = {"DT", "PDT", "PRP$", "POS", "CD"}
_PHRASES_FROM = 0.25


@dataclass(frozen=True)
class NounFinder:
    whole_phrases: bool
    """`old bark chips` as one mention. Otherwise each noun is one, as in SemEval: `bark` and `chips`."""

    @classmethod
    def like(cls, sentences: Sequence[Sentence]) -> "NounFinder":
        """Marking as much as these sentences' mentions do."""
        several_words = [" " in s.quote(i) for s in sentences for i in range(len(s.mentions))]
        return cls(bool(np.mean(several_words) >= _PHRASES_FROM))

    def find(self, text: str) -> list[FoundMention]:
        tokens = tokenize(text)
        (tags,) = shipped_tagger().tag([[token.word for token in tokens]])
        parse = Parse(tokens, tags)
        spans = (parse.span(*run) for run in (_phrases if self.whole_phrases else _nouns)(parse))
        return [FoundMention(start, end) for start, end in spans if any(map(str.isalpha, text[start:end]))]


def _phrases(parse: Parse) -> Iterator[Span]:
    """Less determiners and numbers. A possessor is a phrase of its own."""
    for chunk in parse.chunks:
        if chunk.label == "NP":
            for outside, run in groupby(range(chunk.start, chunk.end), lambda i: parse.tags[i] in _BEFORE_PHRASE):
                words = list(run)
                if not outside and parse.tags[words[-1]].startswith("NN"):
                    yield words[0], words[-1] + 1


def _nouns(parse: Parse) -> Iterator[Span]:
    """The words of a name stay together."""
    for is_name, run in groupby(range(len(parse.tags)), lambda i: parse.tags[i].startswith("NNP")):
        words = list(run)
        if is_name:
            yield words[0], words[-1] + 1
        else:
            yield from ((i, i + 1) for i in words if parse.tags[i].startswith("NN"))
