"""Extract from any amount of text into a file. Finished work goes to a journal, from which a stopped run resumes."""

import hashlib
import io
import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from cachetools import LRUCache, cached
from filelock import FileLock, Timeout

from relsim_core.caching import digest
from relsim_core.errors import RelSimError
from relsim_core.extraction.extractor import Extractor, bundles
from relsim_core.extraction.facts import TABLE_SUFFIXES, fact_table, table_bytes
from relsim_core.extraction.models import extractor_bytes, read_extractor
from relsim_core.extraction.records import Extraction, Sentence
from relsim_core.extraction.texts import Text, read_texts
from relsim_core.mining.corpus.scheduling import map_on_cluster
from relsim_core.mining.corpus.shards import find_shards
from relsim_core.progress import Progress, silent
from relsim_core.storage import atomic_write, write_whole

SUFFIXES = (".jsonl", *TABLE_SUFFIXES)
_STAGE = "Finding relations in documents"
_SKIPS_NAMED = 20


@dataclass
class Summary:
    documents: int = 0
    sentences: int = 0
    relations: int = 0
    facts: int | None = None
    """If a table was written."""
    resumed: int = 0
    """Documents that an earlier run had finished."""
    skipped: int = 0
    first_skipped: list[str] = field(default_factory=list)

    def count(self, extraction: Extraction) -> Extraction:
        self.documents += 1
        self.sentences += len(extraction.sentences)
        for sentence in extraction.sentences:
            self.relations += len(sentence.relations)
            if sentence.skipped:
                self.skipped += 1
                if self.skipped <= _SKIPS_NAMED:
                    self.first_skipped.append(sentence.why_skipped())
        return extraction


def check_suffix(out: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        raise RelSimError(
            f"Cannot tell what to write to {out.name}. End it in .jsonl for a line for each document, "
            "or in .csv, .tsv or .xlsx for a table of facts."
        )


def extract_files(
    extractor: Extractor,
    files: Sequence[str | Path],
    out: str | Path,
    threshold: float | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """`files` are files, folders or globs. `out` appears, whole, only when all is done."""
    out = Path(out)
    check_suffix(out)
    shards = find_shards(tuple(map(str, files)))
    paths = [shard.path for shard in shards]
    if str(out.resolve()) in paths:
        raise RelSimError(f"{out} is part of the input, and would be overwritten. Give the output another name.")
    # Reading all once takes a thousandth of the time, and finds a damaged file before hours are spent.
    progress("Counting documents", 0, 1)
    total = sum(1 for _ in read_texts(paths))
    packed = extractor_bytes(extractor)
    name = hashlib.sha256(packed).hexdigest()
    journal = out.with_name(f".{out.name}.journal")
    lock = FileLock(out.with_name(f".{out.name}.lock"), timeout=0)
    try:
        with lock:
            finished_jobs, done = _resume(journal, digest(name, shards))
            summary = Summary(resumed=done)
            jobs = islice(bundles(read_texts(paths), lambda text: len(text.text)), finished_jobs, None)
            if scheduler:
                results = map_on_cluster(_run_job, packed, ((name, version("relsim"), job) for job in jobs), scheduler)
            else:
                results = map(extractor.extract, jobs)
            progress(_STAGE, done, total)
            with journal.open("a", encoding="ascii") as file:
                for extractions in results:
                    print(json.dumps(extractions), file=file, flush=True)
                    done += len(extractions)
                    progress(_STAGE, done, total)
            cut = extractor.threshold if threshold is None else threshold
            found = (summary.count(extraction.above(cut)) for extraction in _journaled(journal))
            summary.facts = _write(found, out, extractor.training.symmetric)
            journal.unlink()
    except Timeout as error:
        raise RelSimError(f"Another run is writing {out}. Wait for it, or name another file.") from error
    Path(lock.lock_file).unlink(missing_ok=True)
    return summary


def json_line(extraction: Extraction) -> bytes:
    # Half a surrogate pair in the text goes out as the escape that it came in as.
    return json.dumps(extraction.to_dict(), ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _write(extractions: Iterable[Extraction], out: Path, symmetric: frozenset[str]) -> int | None:
    """Returns the number of facts, for a table."""
    if out.suffix.lower() in TABLE_SUFFIXES:
        table = fact_table((sentence for each in extractions for sentence in each.sentences), symmetric)
        write_whole(out, table_bytes(table, out.suffix.lower()))
        return len(table)
    with atomic_write(out) as scratch, scratch.open("wb") as file:
        file.writelines(map(json_line, extractions))
    return None


def _resume(journal: Path, run: str) -> tuple[int, int]:
    """Cut the journal to the whole lines of this same run, and count their jobs and documents.

    Its first line names the run, and each other is one job's results.
    """
    header, jobs, documents = f"{run}\n".encode(), 0, 0
    with journal.open("a+b") as file:
        file.seek(0)
        if file.readline() != header:
            file.truncate(0)
            file.write(header)
            return 0, 0
        whole = file.tell()
        for line in file:
            try:
                count = len(json.loads(line))
            except ValueError:
                break
            if line.endswith(b"\n"):
                jobs, documents, whole = jobs + 1, documents + count, whole + len(line)
        file.truncate(whole)
    return jobs, documents


def _journaled(journal: Path) -> Iterator[Extraction]:
    with journal.open("rb") as file:
        for line in islice(file, 1, None):
            for id, text, sentences in json.loads(line):
                yield Extraction(id, text, tuple(map(Sentence.from_json, sentences)))


@cached(LRUCache(1), key=lambda name, packed: name, lock=threading.Lock())
def _unpacked(name: str, packed: bytes) -> Extractor:
    return read_extractor(io.BytesIO(packed))


def _run_job(packed: bytes, job: tuple[str, str, list[Text]]) -> list[Extraction]:
    name, release, texts = job
    if release != version("relsim"):
        raise RelSimError(f"A worker runs another release of RelSim than {release}. Install the same on all.")
    return _unpacked(name, packed).extract(texts)
