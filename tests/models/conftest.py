import json

import pytest
from typer.testing import CliRunner

from relsim_core import cli
from relsim_core.encoder import context
from tests import plain


@pytest.fixture
def quick_encoder(monkeypatch):
    monkeypatch.setattr(context, "encode", plain.word_hash_encoder)


@pytest.fixture
def command():
    """Run a command in this process. It gives the output, parsed if that is JSON."""

    def run(*arguments):
        result = CliRunner().invoke(cli.app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run
