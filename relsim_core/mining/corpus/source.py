"""The corpus as a source of evidence."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from relsim_core.data.dataset import Pair
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus.queries import Citation, Query, noun_query, pair_queries
from relsim_core.mining.corpus.shards import Shard, find_shards
from relsim_core.mining.corpus.store import Counts, Store, open_store
from relsim_core.mining.evidence import Channel, Evidence, Subject, Vectors, pair_key, pairs_of
from relsim_core.progress import Progress, silent
from relsim_core.wording import some

_FAULTS_LISTED = 10


@dataclass(frozen=True)
class CorpusSource:
    """Counts from text files, mined as in sections 2.2 and 2.3 of Nakov and Kozareva (2011)."""

    paths: tuple[str, ...]
    """Files, folders or globs."""
    more_patterns: bool = False
    """Read hypernyms and co-hyponyms from further Hearst patterns too."""
    scheduler: str | None = field(default=None, compare=False)
    """The address of a Dask scheduler whose workers see the same paths."""
    workers: int | None = field(default=None, compare=False)
    """Local processes; by default as many as pay off."""
    stamp: int = field(default=0, repr=False)
    """Set by `stamped`, and read by nothing but comparisons."""

    def __post_init__(self) -> None:
        paths = [self.paths] if isinstance(self.paths, str | Path) else self.paths
        object.__setattr__(self, "paths", tuple(map(str, paths)))
        if self.workers is not None and self.workers < 1:
            raise RelSimError(f"Mining needs at least one worker, not {self.workers}.")

    @property
    def title(self) -> str:
        names = some((Path(path).name or path for path in self.paths), 2)
        return f"corpus {names}" + (", more patterns" if self.more_patterns else "")

    @property
    def unit(self) -> str:
        return "distinct sentences"

    def shards(self) -> tuple[Shard, ...]:
        """The files that the paths name now."""
        return find_shards(self.paths)

    def stamped(self) -> "CorpusSource":
        """A copy that equals no copy made before a file came, went or changed: a key for callers' caches."""
        try:
            return replace(self, stamp=hash(self.shards()))
        except RelSimError:
            return replace(self, stamp=0)  # `evidence` names the fault, if this source is ever used.

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        """Vectors for these pairs and their nouns. Text is read once, for whatever is not cached."""
        pairs = pairs_of(subjects)
        with open_store(self.shards()) as store:
            counts = self._counts(store, self._queries(pairs), progress)
        nouns = {noun: counts[noun_query(noun, self.more_patterns)] for pair in pairs for noun in pair}
        paraphrases = {
            pair_key(pair): {
                prefix + term: count
                for prefix, query in pair_queries(pair).items()
                for term, count in counts[query].get("paraphrases", {}).items()
            }
            for pair in pairs
        }
        return Evidence(
            Vectors.from_dicts({noun: found.get("hypernyms", {}) for noun, found in nouns.items()}),
            Vectors.from_dicts({noun: found.get("cohyponyms", {}) for noun, found in nouns.items()}),
            Vectors.from_dicts(paraphrases),
        )

    def sentences(self, channel: Channel, pair: Pair, term: str) -> list[Citation]:
        """The sentences behind one term, as many as its count, the shortest first."""
        roles: tuple[str, ...]
        if channel.role == "relation":
            prefix = "R" if term.startswith("R") else ""
            query, term = pair_queries(pair)[prefix], term.removeprefix(prefix)
            roles = ("modifier", "head") if prefix else ("head", "modifier")
        else:
            query, roles = noun_query(channel.key(pair), self.more_patterns), (channel.role,)
        with open_store(self.shards()) as store:
            self._counts(store, [query], silent)
            citations = [
                Citation(text, file, tuple(zip(roles, finding.nouns, strict=True)), finding.words)
                for text, file, findings in store.sentences(query)
                for finding in findings
                if (finding.kind, finding.term) == (channel.kind, term)
            ]
        return sorted(citations, key=lambda citation: (len(citation.text), citation.text))

    def _queries(self, pairs: Sequence[Pair]) -> list[Query]:
        nouns = {noun_query(noun, self.more_patterns) for pair in pairs for noun in pair}
        return sorted(nouns.union(*(pair_queries(pair).values() for pair in pairs)))

    def _counts(self, store: Store, queries: Sequence[Query], progress: Progress) -> dict[Query, Counts]:
        counts = store.merged(queries)
        if missing := [query for query in queries if query not in counts]:
            self._mine(store, missing, progress)
            counts |= store.merge(missing)
        return counts

    def _mine(self, store: Store, queries: Sequence[Query], progress: Progress) -> None:
        """Cache every readable shard before naming the others, so that a repair costs only itself."""
        if not (unanswered := store.unanswered(queries)):
            return
        # The miner loads nltk and compiled code, which cached counts and the other sources do without.
        from relsim_core.mining.corpus.scheduling import plan_jobs, run_jobs

        jobs = plan_jobs(unanswered)
        stage = "Mining the corpus" + (" on the cluster" if self.scheduler else "")
        done, total = 0, sum(len(job.shards) for job in jobs)
        faults = []
        progress(stage, done, total)
        with closing(run_jobs(jobs, self.scheduler, self.workers)) as finished:
            for job, results in finished:
                outcomes = dict(zip(job.shards, results, strict=True))
                store.add(job.queries, {s: found for s, found in outcomes.items() if not isinstance(found, str)})
                faults += [f"{s.path}: {why}" for s, why in outcomes.items() if isinstance(why, str)]
                done += len(job.shards)
                progress(stage, done, total)
        if faults:
            listed = "".join(f"\n  {fault}" for fault in sorted(faults)[:_FAULTS_LISTED])
            raise RelSimError(
                f"Cannot read {len(faults)} of the corpus's files. Repair them, or leave them out with a "
                f"glob such as folder/*.txt; the others are cached.{listed}"
            )
