import re
import shlex

import pytest
import typer
from typer.testing import CliRunner

from relsim_core import cli
from relsim_core.paths import APP_ROOT

DOCS = [APP_ROOT / "README.md", APP_ROOT / "cache/README.md", *sorted((APP_ROOT / "docs").glob("*.md"))]


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(group, prefix="relsim"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


@pytest.mark.parametrize("path", [path for path in DOCS if blocks(path, "python")], ids=lambda path: path.name)
def test_python_examples_run(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(path, "python")), {})
    assert capsys.readouterr().out


def test_the_console_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line for path in DOCS for block in blocks(path, "console") for line in block.splitlines()]
    assert lines
    for line in lines:
        result = CliRunner().invoke(cli.app, shlex.split(line.removeprefix("$ relsim"), comments=True))
        assert result.exit_code == 0 and result.stdout, (line, result.exception)


def test_every_command_and_option_is_documented():
    reference = (APP_ROOT / "docs/commands.md").read_text("utf-8")
    for name, command in commands(typer.main.get_command(cli.app)):
        assert f"`{name}" in reference
        for option in (parameter for parameter in command.params if parameter.opts[0].startswith("-")):
            assert any(
                f"`{flag}" in reference or f"[{flag}" in reference for flag in option.opts + option.secondary_opts
            ), (name, option.opts)


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
