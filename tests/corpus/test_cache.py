import gzip
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import pytest

from relsim_core.data.dataset import Pair
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus import CorpusSource, extraction, mapping, reading
from relsim_core.mining.corpus.mapping import MiningJob, run_job
from relsim_core.mining.corpus.queries import HEARST, PARAPHRASE, SUCH_AS, Query
from relsim_core.mining.corpus.sentences import sentence_bounds, sentence_text
from relsim_core.mining.corpus.store import method
from relsim_core.mining.coverage import NotMined, cached_evidence
from relsim_core.mining.evidence import CHANNELS

REL = CHANNELS[-1]
COFFEE, HONEY = Pair("coffee", "guy"), Pair("honey", "bee")


@pytest.fixture
def reads(monkeypatch):
    """The names of the files read so far."""
    names, read_blocks = [], reading.read_blocks
    monkeypatch.setattr(mapping, "read_blocks", lambda path: names.append(Path(path).name) or read_blocks(path))
    return names


def test_asking_again_reads_nothing(corpus, reads):
    source = corpus("The guy makes coffee. Bees make honey.")
    with pytest.raises(NotMined):
        cached_evidence(source, [COFFEE])
    source.evidence([COFFEE, HONEY])
    cached_evidence(source, [HONEY])
    assert source.evidence([Pair("guy", "coffee")]).paraphrases["guy\tcoffee"] == {"RV:make": 1}
    assert len(source.sentences(REL, HONEY, "V:make")) == 1
    assert reads == ["text-0.txt"]


def test_new_nouns_tag_only_their_own_sentences(corpus, monkeypatch):
    source = corpus("The guy makes coffee. Bees make honey. Nothing happens here.")
    source.evidence([COFFEE])
    tagged, extract = [], extraction.extract
    monkeypatch.setattr(mapping, "extract", lambda found: tagged.extend(found) or extract(found))
    evidence = source.evidence([COFFEE, HONEY])
    assert evidence.vector(REL, COFFEE) == evidence.vector(REL, HONEY) == {"V:make": 1}
    assert tagged == ["Bees make honey."]


def test_a_new_or_changed_shard_costs_only_itself(corpus, reads):
    both = corpus("The guy makes coffee.", "A guy sells coffee.")
    first = replace(both, paths=both.paths[:1])
    assert first.evidence([COFFEE]).vector(REL, COFFEE) == {"V:make": 1}
    assert both.evidence([COFFEE]).vector(REL, COFFEE) == {"V:make": 1, "V:sell": 1}
    Path(both.paths[1]).write_text("A guy buys some coffee.")
    assert both.evidence([COFFEE]).vector(REL, COFFEE) == {"V:make": 1, "V:buy": 1}
    assert first.evidence([COFFEE]).vector(REL, COFFEE) == {"V:make": 1}
    assert reads == ["text-0.txt", "text-1.txt", "text-1.txt"]


def test_repairing_a_shard_costs_only_itself(corpus, reads):
    source = corpus("The guy makes coffee.", "\0\0\0\1" * 50)
    with pytest.raises(RelSimError, match=r"text-1\.txt"):
        source.evidence([COFFEE])
    Path(source.paths[1]).write_text("A guy makes coffee.")
    assert source.evidence([COFFEE]).vector(REL, COFFEE) == {"V:make": 2}
    assert sorted(reads) == ["text-0.txt", "text-1.txt", "text-1.txt"]


def test_at_most_1000_distinct_sentences_however_sharded(corpus, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK", 5000)
    lines = [f"In {n}, the guy {('made', 'sold', 'bought')[n % 3]} coffee.\n" for n in range(1500)]
    whole = corpus("".join(lines))
    random.Random(0).shuffle(lines)
    overlapping = corpus("".join(lines[:1200]), "".join(lines[900:] * 2))
    counts = whole.evidence([COFFEE]).vector(REL, COFFEE)
    assert counts == overlapping.evidence([COFFEE]).vector(REL, COFFEE)
    assert sum(counts.values()) == 1000
    assert min(counts.values()) > 300
    cited = [citation.text for citation in overlapping.sentences(REL, COFFEE, "V:sell")]
    assert len(set(cited)) == len(cited) == counts["V:sell"]


def test_threads_may_ask_at_once(corpus):
    source = corpus("The guy makes coffee.", "Bees make honey.")
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda pair: source.evidence([pair]).vector(REL, pair), [COFFEE, HONEY] * 6)
    assert list(found) == [{"V:make": 1}] * 12


def test_a_damaged_cache_is_explained(corpus, home):
    source = corpus("The guy makes coffee.")
    source.evidence([COFFEE])
    next((home / "cache" / "corpus").iterdir()).write_text("junk" * 100)
    with pytest.raises(RelSimError, match="delete"):
        source.evidence([COFFEE])


def test_the_scanner_misses_nothing_that_tagging_every_sentence_finds(shared_data, tmp_path):
    with gzip.open(shared_data / "corpus" / "openstax-01.txt.gz") as file:
        block = b"".join(islice(file, 3000, 3700))
    (tmp_path / "slice.txt").write_bytes(block)
    nouns = ["student", "college", "people", "time", "information", "skill", "idea", "job", "food", "friend"]
    queries = [Query(PARAPHRASE, *pair) for pair in product(nouns[:6], repeat=2)]
    queries += [Query(pattern, noun) for pattern in (SUCH_AS, HEARST) for noun in nouns]
    bounds = filter(None, {sentence_bounds(block, offset) for offset in range(0, len(block), 15)})
    plain = extraction.extract({sentence_text(block[start:end]): queries for start, end in bounds})
    shards = CorpusSource((str(tmp_path / "slice.txt"),)).shards()
    (answers,) = run_job(MiningJob(shards, tuple(queries), method()))
    fast = [(query, *found) for query, sentences in answers.items() for found in sentences.values()]
    assert len(fast) > 10
    assert sorted(fast) == sorted(plain)
