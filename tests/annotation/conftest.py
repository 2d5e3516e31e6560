import pytest

from relsim_core.workspace.store import Workspace
from tests.annotation.tasks import keep_toy


@pytest.fixture
def workspace(home):
    return Workspace.default()


@pytest.fixture
def toy(workspace):
    return keep_toy(workspace)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Work in a folder of the test's own."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"
