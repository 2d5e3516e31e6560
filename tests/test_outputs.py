"""No command writes over what it reads."""

import os
import stat
from pathlib import Path

import pytest

from relsim_core.errors import RelSimError
from relsim_core.storage import write_whole
from tests.running import invoke

TABLE = "modifier,head,label\nhoney,bee,made\nwine,bottle,held\n"
TREE = "(S (NP (NNS bees)) (VP (VBP hum)))\n"
FILES = {
    "doc.txt": "Mills make flour.",
    "doc.ann": "T1\tX 0 5\tMills\nT2\tX 11 16\tflour\nR1\tmakes Arg1:T1 Arg2:T2\n",
    "pairs.csv": TABLE,
    "folder/train.csv": TABLE,
    "text.txt": "Bees make honey.\n",
    "trees.mrg": TREE,
    "dev.mrg": TREE,
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.csv").symlink_to("pairs.csv")
    (tmp_path / "twin.csv").hardlink_to(tmp_path / "pairs.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def refusal(command):
    with pytest.raises(RelSimError) as raised:
        invoke(*command.split())
    return str(raised.value)


@pytest.mark.parametrize(
    "command",
    [
        "convert doc.ann doc.txt",
        "convert pairs.csv link.csv",
        "convert pairs.csv twin.csv",
        "convert folder folder/train.csv",
        "convert sample pairs.csv --test pairs.csv",
        "export pairs.csv pairs.csv",
        "evaluate sample --corpus text.txt --predictions text.txt",
        "evaluate sample --corpus te*.txt --predictions text.txt",
        "predict sample pairs.csv --corpus text.txt --out text.txt",
        "predict sample pairs.csv --out pairs.csv",
        "tagger trees.mrg --out trees.mrg",
        "tagger trees.mrg --dev dev.mrg --out dev.mrg",
        "grammar train trees.mrg --out trees.mrg --replace",
        "grammar export-parses pairs.csv --out pairs.csv",
    ],
)
def test_an_input_is_never_overwritten(files, command):
    assert "part of the input" in refusal(command)
    assert {name: (files / name).read_text() for name in FILES} == FILES


def test_nothing_in_the_workspace_is_overwritten(home):
    stored = home / "data" / "settings" / "mine.json"
    stored.parent.mkdir(parents=True)
    stored.write_text("{}")
    assert "part of the input" in refusal(f"convert sample {stored}")


@pytest.mark.parametrize(
    "command", ["convert sample folder --to csv", "evaluate sample --predictions folder", "tagger dev.mrg --out folder"]
)
def test_a_folder_as_the_output_is_named(files, command):
    assert "folder is a folder" in refusal(command)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions_and_links(files, mode):
    (files / "pairs.csv").chmod(mode)
    write_whole(files / "link.csv", b"new")
    assert (files / "pairs.csv").read_bytes() == b"new"
    assert stat.S_IMODE((files / "pairs.csv").stat().st_mode) == mode


def test_a_windows_pipe_gets_every_character(relsim, files, monkeypatch):
    monkeypatch.setitem(os.environ, "PYTHONIOENCODING", "cp1252")
    (files / "answers.txt").write_text("1\tΔ-link\n2\tother\n", "utf-8")
    assert "Δ-link" in relsim("score", "answers.txt", "answers.txt").stdout


def test_a_file_that_windows_holds_open_is_named_and_left_whole(files, monkeypatch):
    def refuse(scratch, target):
        raise PermissionError(13, "Access is denied", str(scratch))

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError, match=r"pairs\.csv\. Close it"):
        write_whole(files / "pairs.csv", b"new")
    assert (files / "pairs.csv").read_text() == TABLE and not list(files.glob(".*.partial"))
