import re
import shlex

import pytest

from relsim_core import cli
from relsim_core.paths import APP_ROOT
from tests.running import command

DOCS = [APP_ROOT / "README.md", APP_ROOT / "cache/README.md", *sorted((APP_ROOT / "docs").glob("*.md"))]


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(members, prefix="relsim"):
    for name, member in members.items():
        if hasattr(member, "commands"):
            yield from commands(member.commands, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", member


@pytest.fixture
def in_new_folder(tmp_path, tmp_path_factory, home, monkeypatch):
    """With a cache that all the examples share, so that the language model reads each sample once."""
    shared = tmp_path_factory.getbasetemp() / "docs-cache"
    shared.mkdir(exist_ok=True)
    home.mkdir()
    (home / "cache").symlink_to(shared)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("path", [path for path in DOCS if blocks(path, "python")], ids=lambda path: path.name)
def test_python_examples_run(path, in_new_folder, capsys):
    exec("\n".join(blocks(path, "python")), {})
    assert capsys.readouterr().out


def test_the_console_examples_run(in_new_folder):
    lines = [line for path in DOCS for block in blocks(path, "console") for line in block.splitlines()]
    assert lines
    for line in lines:
        assert command(*shlex.split(line.removeprefix("$ relsim"), comments=True)), line


def test_every_command_and_option_is_documented():
    reference = (APP_ROOT / "docs/commands.md").read_text("utf-8")
    for name, member in commands({name: cli.load_command(name) for name in cli.COMMANDS}):
        assert f"`{name}" in reference
        for option in (parameter for parameter in member.params if parameter.opts[0].startswith("-")):
            assert any(
                f"`{flag}" in reference or f"[{flag}" in reference for flag in option.opts + option.secondary_opts
            ), (name, option.opts)


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
