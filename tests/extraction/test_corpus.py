import gzip
import json
import os
import signal
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import LocalCluster
from filelock import FileLock
from typer.testing import CliRunner

from relsim_core.cli import app
from relsim_core.errors import RelSimError
from relsim_core.extraction import extractor as extracting
from relsim_core.extraction.corpus import extract_files
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.texts import read_texts
from relsim_core.mining.corpus import scheduling
from tests.extraction.tiny import SAMPLE, sample_texts

TEXTS = ["Aspirin can cause tinnitus.", "Gout, said Renée.\r\nIt hurts; a lot."]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Of about a dozen jobs."""
    monkeypatch.setattr(extracting, "_BUNDLE_CHARACTERS", 500)
    (tmp_path / "notes.txt").write_text("\n".join(sample_texts("train")))
    return [tmp_path / "notes.txt"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet", "a.csv", "a.tsv", "semicolons.csv"])
def test_records_keep_their_ids_and_text(tmp_path, name):
    table, path = pd.DataFrame({"PMID": ["x1", "x2"], "Abstract": TEXTS}), tmp_path / name
    if "jsonl" in name:
        table.to_json(path, orient="records", lines=True)
    elif "parquet" in name:
        pq.write_table(pa.Table.from_pandas(table), path)
    else:
        separator = {"a.csv": ",", "a.tsv": "\t"}.get(name, ";")
        path.write_bytes(f"My export\n\n{table.to_csv(index=False, sep=separator)}\n".encode("cp1252"))
    assert list(read_texts([str(path)])) == list(zip(["x1", "x2"], TEXTS, strict=True))


def test_a_paragraph_of_plain_text_is_a_document_named_by_its_line(tmp_path):
    wrapped = "This sentence was typed on a page of the usual width, and it runs on to the\r\nnext line. It ends."
    for folder in "ab":
        (tmp_path / folder).mkdir()
    (tmp_path / "a/x.txt").write_bytes(f"A title\r\n\r\n{wrapped}\r\nLast one.\r\n".encode())
    (tmp_path / "b/x.txt.gz").write_bytes(gzip.compress(b"\nOne. Two."))
    assert list(read_texts([str(tmp_path / "a/x.txt"), str(tmp_path / "b/x.txt.gz")])) == [
        ("a/x.txt:1", "A title"),
        ("a/x.txt:3", wrapped),
        ("a/x.txt:5", "Last one."),
        ("b/x.txt.gz:2", "One. Two."),
    ]


def test_the_command_writes_offsets_into_the_unchanged_text(model_file, tmp_path):
    text = "  😀 \ud83d It rained.\r\n\r\nIn high doses  aspirin can cause tinnitus. " + "And so " * 400
    records = [{"id": 7, "text": text}, {"text": None}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    result = run("extract", model_file, tmp_path / "in.jsonl", "--out", tmp_path / "out.jsonl", "--json")
    first, second = lines_of(tmp_path / "out.jsonl")
    assert (first["id"], first["text"]) == (7, text)
    assert second == {"id": "in.jsonl:2", "text": "", "mentions": [], "relations": []}
    (relation,) = first["relations"]
    ends = [first["mentions"][relation[role]] for role in ("modifier", "head")]
    assert [(text[m["start"] : m["end"]], m["type"]) for m in ends] == [("aspirin", "Drug"), ("tinnitus", "Condition")]
    assert relation["label"] == "causes" and 0 < relation["confidence"] <= 1
    assert first["skipped"][0]["start"] == text.index("And so")
    assert "Skipped a sentence of 7" in result.stderr and json.loads(result.stdout)["skipped"] == 1
    assert {path.name for path in tmp_path.iterdir()} - {"home"} == {"in.jsonl", "out.jsonl"}


@pytest.mark.parametrize(
    ("name", "read"), [("facts.csv", pd.read_csv), ("facts.xlsx", partial(pd.read_excel, engine="calamine"))]
)
def test_the_table_of_facts_with_a_term_list(model_file, tmp_path, name, read):
    (tmp_path / "in.txt").write_text("=Zorbex can cause tinnitus.\nIn high doses zorbex can cause tinnitus.")
    (tmp_path / "drugs.txt").write_text("zorbex")
    run("extract", model_file, tmp_path / "in.txt", "--out", tmp_path / name, "--terms", tmp_path / "drugs.txt")
    (row,) = read(tmp_path / name).to_dict("records")
    assert (row["modifier"], row["label"], row["head"], row["count"]) == ("Zorbex", "causes", "tinnitus", 2)
    assert sorted(row["documents"].split()) == ["in.txt:1", "in.txt:2"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.jsonl", "--out", "in.jsonl"], "part of the input"),
        (["in.jsonl", "--out", "out.json"], "End it in .jsonl"),
        (["gone.txt", "--out", "out.csv"], "gone.txt"),
        (["bad.jsonl", "--out", "out.csv"], "bad.jsonl: line 2"),
        (["in.jsonl", "--out", "out.csv", "--terms", "Drug=gone.txt"], "no term list gone.txt"),
        (["in.jsonl", "--out", "out.csv", "--terms", "Gene=in.jsonl"], "no mention type 'Gene'"),
        (["in.jsonl", "--out", "out.csv", "--finder", "terms"], "needs a term list"),
        (["in.jsonl", "--out", "out.csv", "--finder", "verbs"], "Unknown mention finder"),
        (["in.jsonl", "--out", "busy.csv"], "Another run"),
    ],
)
def test_bad_input_is_named(model_file, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.jsonl").write_text('{"text": "Gout."}\n')
    (tmp_path / "bad.jsonl").write_text('{"text": "Gout."}\n{"te')
    with FileLock(tmp_path / ".busy.csv.lock"), pytest.raises(RelSimError, match=cause):
        run("extract", model_file, *arguments)
    assert not (tmp_path / "out.csv").exists()


def test_train_and_evaluate_with_mentions(tiny, tmp_path):
    trained = run("train", SAMPLE, "--out", tmp_path / "m.relsim", "--model", tiny)
    assert "held-out sentences" in trained.stdout
    report = json.loads(run("evaluate", SAMPLE, "--find-mentions", "--model", tiny, "--json").stdout)
    assert 0 < report["score"] <= report["score_untyped"] and report["mentions_f1"] > 0


def test_a_stopped_run_resumes_unless_its_input_has_changed(extractor, corpus, tmp_path, monkeypatch):
    whole = extract_files(extractor, corpus, tmp_path / "whole.jsonl")
    out, journal = tmp_path / "out.jsonl", tmp_path / ".out.jsonl.journal"

    def interrupted():
        def stop(stage, done, total):
            if done > 10:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            extract_files(extractor, corpus, out, progress=stop)

    interrupted()
    assert not out.exists()
    journal.write_bytes(journal.read_bytes()[:-20])  # as a kill in the middle of a write leaves it
    read, extract = [], Extractor.extract
    monkeypatch.setattr(Extractor, "extract", lambda self, texts: read.extend(texts) or extract(self, texts))
    resumed = extract_files(extractor, corpus, out)
    assert 0 < resumed.resumed == whole.documents - len(read)
    assert out.read_bytes() == (tmp_path / "whole.jsonl").read_bytes() and not journal.exists()
    interrupted()
    corpus[0].write_text("Other text.")
    assert extract_files(extractor, corpus, out).resumed == 0


def test_a_cluster_agrees_with_one_process_even_if_a_worker_is_killed(extractor, corpus, tmp_path, monkeypatch):
    assert extract_files(extractor, corpus, tmp_path / "one.jsonl").relations > 30
    monkeypatch.setattr(scheduling, "_JOBS_IN_FLIGHT", 3)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        killed = []

        def kill_a_worker(stage, done, total):
            if done > 5 and not killed:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)

        extract_files(extractor, corpus, tmp_path / "two.jsonl", None, cluster.scheduler_address, kill_a_worker)
    assert killed and lines_of(tmp_path / "two.jsonl") == lines_of(tmp_path / "one.jsonl")
