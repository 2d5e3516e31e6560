"""The work on one shard, the same in a thread, a process or a Dask worker."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from relsim_core.errors import RelSimError
from relsim_core.mining.corpus.extraction import extract
from relsim_core.mining.corpus.queries import SENTENCES_PER_QUERY, Answers, Query, has_wording
from relsim_core.mining.corpus.reading import read_blocks
from relsim_core.mining.corpus.scanning import Scanner
from relsim_core.mining.corpus.sentences import sentence_bounds, sentence_text
from relsim_core.mining.corpus.shards import Shard
from relsim_core.mining.corpus.store import digest, method

_scanner = lru_cache(maxsize=1)(Scanner)


class MiningJob(NamedTuple):
    shards: Sequence[Shard]
    queries: tuple[Query, ...]
    method: str


def run_job(job: MiningJob) -> list[Answers | str]:
    """For each shard, its answers or else why it cannot be read."""
    if job.method != method():
        raise RelSimError("A worker runs another release of RelSim. Install the same one on every machine.")
    scanner = _scanner(job.queries)
    results: list[Answers | str] = []
    for shard in job.shards:
        try:
            results.append(_mine(shard, scanner))
        except RelSimError as error:
            results.append(str(error))
    return results


def _mine(shard: Shard, scanner: Scanner) -> Answers:
    """Keep the sentences with the smallest digests: a fair sample, and the same however text is sharded."""
    answers: Answers = defaultdict(dict)
    cutoffs: dict[Query, int] = {}
    for block in read_blocks(shard.path):
        candidates: dict[str, set[Query]] = defaultdict(set)
        start = end = key = 0
        sentence = ""
        for first, second, query in scanner.scan(block):
            if not start <= second < end:
                if (bounds := sentence_bounds(block, second)) is None:
                    continue
                start, end = bounds
                sentence = sentence_text(block[start:end])
                key = digest(sentence)
            wanted = key <= cutoffs.get(query, key) and key not in answers.get(query, ())
            if first >= start and wanted and has_wording(sentence, query):
                candidates[sentence].add(query)
        for query, sentence, findings in extract(candidates):
            answers[query][digest(sentence)] = (sentence, findings)
        for query, found in answers.items():
            if len(found) > SENTENCES_PER_QUERY:
                answers[query] = dict(sorted(found.items())[:SENTENCES_PER_QUERY])
                cutoffs[query] = max(answers[query])
    if Path(shard.path).stat().st_size != shard.size:
        raise RelSimError("its size changed while it was read, or differs on a worker")
    return dict(answers)
