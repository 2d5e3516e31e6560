import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty workspace for each test."""
    monkeypatch.setenv("RELSIM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("RELSIM_TEST_DATA")
    if not folder:
        pytest.skip("set RELSIM_TEST_DATA to the folder of public data (docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture
def relsim():
    """Run the command in a process of its own. `running.command` is far cheaper."""

    def run(*arguments, check=True):
        command = [sys.executable, "-m", "relsim_core.cli", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True)
        assert "Traceback" not in result.stderr, result.stderr
        assert not check or result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def without_lm(tmp_path_factory):
    """An environment in which torch and transformers cannot be imported."""
    folder = tmp_path_factory.mktemp("blocked")
    (folder / "sitecustomize.py").write_text(
        "from importlib.machinery import PathFinder\n"
        "find = PathFinder.find_spec\n"
        "PathFinder.find_spec = lambda name, *rest: None if name in ('torch', 'transformers') else find(name, *rest)\n"
    )
    return {"PYTHONPATH": str(folder)}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report
