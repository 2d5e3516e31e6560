import json

import pytest

from relsim_core.encoder import context
from tests import plain, running


@pytest.fixture
def quick_encoder(monkeypatch):
    monkeypatch.setattr(context, "encode", plain.word_hash_encoder)


@pytest.fixture
def command():
    """Run a command in this process. It gives the output, parsed if that is JSON."""

    def run(*arguments):
        printed = running.command(*arguments)
        return json.loads(printed) if "--json" in arguments else printed

    return run
