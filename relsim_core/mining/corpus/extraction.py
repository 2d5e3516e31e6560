"""From candidate sentences to findings: tag, chunk, match."""

from collections.abc import Iterable, Iterator, Mapping

from relsim_core.mining.corpus.hearst import list_mates
from relsim_core.mining.corpus.paraphrases import paraphrases
from relsim_core.mining.corpus.queries import PARAPHRASE, FoundTerm, Query
from relsim_core.mining.corpus.sentences import words_of
from relsim_core.text.chunks import Parse
from relsim_core.text.tags import shipped_tagger


def extract(candidates: Mapping[str, Iterable[Query]]) -> Iterator[tuple[Query, str, list[FoundTerm]]]:
    """What each sentence says in answer to each of its queries. A sentence counts once for a term."""
    for sentence, queries in candidates.items():
        tokens = words_of(sentence)
        parse = Parse(tokens, shipped_tagger().tag([[token.word for token in tokens]])[0])
        for query in queries:
            match = paraphrases if query.pattern == PARAPHRASE else list_mates
            if findings := {(finding.kind, finding.term): finding for finding in match(parse, query)}:
                yield query, sentence, list(findings.values())
