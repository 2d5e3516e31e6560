import bz2
import gzip
import json
import lzma
import os
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from relsim_core.data.dataset import Pair
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus import CorpusSource, reading, shards
from relsim_core.mining.corpus.saved import keep_upload, save_corpus, saved_corpus
from relsim_core.mining.evidence import CHANNELS
from relsim_core.workspace.store import Workspace

PAIR = Pair("coffee", "guy")
DOCUMENTS = ["We saw the guy", "makes coffee", "At the café, the guy makes coffee.\nIt’s coffee from a guy."]
TEXT = "\n".join(DOCUMENTS)
LINES = "".join(json.dumps({"url": "The guy sells coffee.", "text": text}) + "\n" for text in DOCUMENTS)


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, row_group_size=2)
    return sink.getvalue().to_pybytes()


def paraphrases(*paths):
    return CorpusSource(tuple(map(str, paths))).evidence([PAIR]).vector(CHANNELS[-1], PAIR)


READABLE = {
    "plain.txt": TEXT.encode(),
    "windows.txt": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "notepad.txt": TEXT.encode("utf-16"),
    "stray-nul.txt": b"Title\0\n" + TEXT.encode(),
    "bom.txt": TEXT.replace("\n", "\r").encode("utf-8-sig"),
    "two-members.txt.gz": gzip.compress(TEXT[:40].encode()) + gzip.compress(TEXT[40:].encode()),
    "a.txt.bz2": bz2.compress(TEXT.encode()),
    "a.txt.xz": lzma.compress(TEXT.encode()),
    "a.jsonl.zst": pa.compress(LINES.encode(), "zstd", asbytes=True),
    "a.jsonl.lz4": pa.compress(LINES.encode(), "lz4", asbytes=True),
    "c4-train.00000-of-01024.json.gz": gzip.compress(LINES.encode()),
    "wiki_00": LINES.encode(),
    "gaps.JSONL": ("\n" + LINES.replace('"text"', '"Content"') + '\n{"text": null}').encode("utf-8-sig"),
    "000_00000.parquet": parquet(id=[1, 2, 3, 4], text=[*DOCUMENTS, None]),
}


@pytest.mark.parametrize("name", READABLE)
def test_every_format_gives_the_same_sentences(tmp_path, name):
    (tmp_path / name).write_bytes(READABLE[name])
    assert paraphrases(tmp_path / name) == {"V:make": 1, "RP:from": 1}
    (citation,) = CorpusSource((str(tmp_path / name),)).sentences(CHANNELS[-1], PAIR, "V:make")
    assert citation.text == "At the café, the guy makes coffee."


LONG = "".join(f"Guy number {n} makes coffee.\n" for n in range(20_000)).encode()
UNREADABLE = {
    "cut.txt.gz": (gzip.compress(LONG)[:-500], "ended before"),
    "garbled.txt.gz": (gzip.compress(LONG)[:3000] + bytes(range(256)) * 200, ""),
    "cut.txt.xz": (lzma.compress(LONG, preset=0)[:-50], "ended before"),
    "cut.txt.zst": (pa.compress(LONG, "zstd", asbytes=True)[:-50], "Truncated"),
    "empty.txt.gz": (b"", "not compressed"),
    "error-page.json.gz": (b"<html>404</html>", "not compressed"),
    "cut.jsonl": (LINES.encode()[:-9], "line 3"),
    "array.json": (b'[{"text": "a"}]', "JSON Lines"),
    "fields.jsonl": (b'{"prose": "a"}', "prose"),
    "tokens.jsonl": (b'{"text": ["a"]}', "not a string"),
    "cut.parquet": (parquet(text=DOCUMENTS)[:-20], "Parquet"),
    "fields.parquet": (parquet(prose=DOCUMENTS), "prose"),
    "paper.pdf": (b"%PDF-1.7 the guy makes coffee", "not plain text"),
    "program": (bytes(range(128)) * 4, "not plain text"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_shard_is_named_every_time(tmp_path, name):
    content, cause = UNREADABLE[name]
    (tmp_path / name).write_bytes(content)
    for _ in range(2):
        with pytest.raises(RelSimError, match=f"{name}: .*{cause}"):
            paraphrases(tmp_path / name)


def test_an_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        archive.writestr("a.txt", TEXT)
    with pytest.raises(RelSimError, match="unpack"):
        paraphrases(tmp_path / "texts.zip")


def test_folders_and_globs(tmp_path):
    folder = tmp_path / "texts [2020]"
    (folder / "deep").mkdir(parents=True)
    (folder / "a.txt").write_text("The guy makes coffee.")
    (folder / "empty.txt").write_text("")
    (folder / "deep" / "b.md").write_text("The guy sells coffee.")
    (folder / "deep" / "loop").symlink_to(folder)
    for ignored in ("README.md", ".notes.txt", "dataset_info.json", "cover.png"):
        (folder / ignored).write_text("The guy spills coffee.")
    assert paraphrases(folder) == paraphrases(folder, folder / "a.txt") == {"V:make": 1, "V:sell": 1}
    assert paraphrases(tmp_path / "texts*" / "*.txt") == {"V:make": 1}
    assert paraphrases(folder / "README.md") == {"V:spill": 1}


def test_paths_that_name_no_text(tmp_path):
    (tmp_path / "bare").mkdir()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "dangling.txt").symlink_to(tmp_path / "gone.txt")
    causes = {"bare": "no text files", "*.gz": "No corpus file", "pipe": "pipe", "dangling.txt": "gone.txt"}
    for name, cause in causes.items():
        with pytest.raises(RelSimError, match=cause):
            paraphrases(tmp_path / name)
    with pytest.raises(RelSimError, match="empty"):
        paraphrases("")


@pytest.mark.parametrize("separator", ["\n", " "])
def test_no_sentence_is_lost_between_blocks(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(reading, "BLOCK", 200)
    (tmp_path / "a.txt").write_text(separator.join(f"In {n}, the guy made coffee." for n in range(300)))
    assert paraphrases(tmp_path / "a.txt") == {"V:make": 300}


def test_a_character_across_the_encoding_sample(tmp_path):
    for shift in range(3):
        path = tmp_path / f"{shift}.txt"
        path.write_bytes(("x" * shift + "It is €€€.\n" * 5000 + TEXT).encode())
        assert "café".encode() in b"".join(reading.read_blocks(str(path)))


def test_the_saved_corpus(tmp_path, monkeypatch, home):
    workspace = Workspace.default()
    assert saved_corpus(workspace) is None
    monkeypatch.chdir(tmp_path)
    save_corpus(workspace, CorpusSource(("texts/*.txt",), more_patterns=True, workers=2))
    assert saved_corpus(workspace) == CorpusSource((str(tmp_path / "texts/*.txt"),), more_patterns=True)
    assert saved_corpus(workspace).workers == 2
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "a.txt").write_text(TEXT)
    one_file = saved_corpus(workspace)
    assert one_file == saved_corpus(workspace)
    (tmp_path / "texts" / "b.txt").write_text(TEXT)
    assert one_file != saved_corpus(workspace)
    save_corpus(workspace, None)
    assert saved_corpus(workspace) is None

    (home / "data" / "corpus.json").write_text('{"version": 2}')
    for action in (lambda: saved_corpus(workspace), lambda: save_corpus(workspace, CorpusSource(("a",)))):
        with pytest.raises(RelSimError, match="newer"):
            action()
    (home / "data" / "corpus.json").write_text("{")
    with pytest.raises(RelSimError, match="damaged"):
        saved_corpus(workspace)


def test_uploads_stay_in_the_workspace_and_never_replace_each_other(home):
    workspace = Workspace.default()
    first, second = (
        Path(keep_upload(workspace, "../../a.txt", b"one")),
        Path(keep_upload(workspace, "../../a.txt", b"two")),
    )
    assert (first.read_bytes(), second.read_bytes()) == (b"one", b"two")
    assert first.resolve().is_relative_to(home / "data" / "corpus-files")


def test_a_reused_listing_still_sees_a_new_file(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_SLOW_LISTING_SECONDS", 0)
    monkeypatch.setattr(shards, "_LISTING_LIFETIMES", 1e9)
    for number in range(101):
        (tmp_path / f"{number}.txt").touch()
    os.utime(tmp_path, (0, 0))
    source = CorpusSource((str(tmp_path),))
    assert source.shards() is source.shards()
    (tmp_path / "new.txt").touch()
    assert len(source.shards()) == 102
