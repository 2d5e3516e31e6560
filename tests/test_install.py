"""Installs on other platforms, outside the checkout, and where nothing can be written."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from relsim_core import evaluate, extras, load_dataset
from relsim_core.paths import APP_ROOT
from tests.browser.harness import Server, chromium, new_tab, visit

PIP = [sys.executable, "-m", "pip", "--quiet"]
NO_BUILD_TOOLS = ["--no-deps", "--no-build-isolation"]
# Root may write anywhere, unless it gives that up.
BOUND_BY_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override,-fowner"] if os.geteuid() == 0 else []


@pytest.fixture
def make_read_only():
    folders = []

    def change(folder):
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        folders.append(folder)
        assert subprocess.run([*BOUND_BY_PERMISSIONS, "touch", folder / "new"], capture_output=True).returncode

    yield change
    for folder in folders:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def test_an_installed_wheel_runs_the_app_where_nothing_can_be_written(tmp_path, home, monkeypatch, make_read_only):
    target = tmp_path / "installed"
    subprocess.run([*PIP, "wheel", *NO_BUILD_TOOLS, "-w", tmp_path, APP_ROOT], check=True)
    subprocess.run([*PIP, "install", *NO_BUILD_TOOLS, "--target", target, *tmp_path.glob("*.whl")], check=True)
    monkeypatch.chdir(tmp_path)
    environment = {"PYTHONPATH": str(target), "HOME": str(home), "XDG_CACHE_HOME": str(home), "HF_HUB_OFFLINE": "1"}
    where = [sys.executable, "-c", "from relsim_core.paths import APP_ROOT; print(APP_ROOT)"]
    assert subprocess.check_output(where, env=os.environ | environment, text=True).startswith(str(target))

    server = Server(home, env=environment)
    server.command = [*BOUND_BY_PERMISSIONS, target / "bin/relsim", *server.command[server.command.index("app") :]]
    make_read_only(home)
    make_read_only(target)
    with server, chromium() as browser:
        page = new_tab(browser)
        visit(page, f"{server.url}/Tune")
        assert float(page.locator('[data-show="held-out"]').inner_text()) > 50
        assert page.get_by_role("button", name="Deploy").count() == 0, "the bundled config was not read"


def test_a_git_url_installs_the_app_and_the_shipped_cache(tmp_path):
    options = [*NO_BUILD_TOOLS, "--no-compile", "--target", tmp_path / "installed"]
    subprocess.run([*PIP, "install", *options, f"git+{APP_ROOT.as_uri()}"], check=True)
    committed = ["git", "ls-tree", "-r", "--name-only", "HEAD", "app.py", "pages", ".streamlit", "cache"]
    names = subprocess.check_output(committed, cwd=APP_ROOT, text=True).splitlines()
    assert len(names) > 10 and (tmp_path / "installed/bin/relsim").is_file()
    assert [name for name in names if not (tmp_path / "installed/relsim_core/bundled" / name).is_file()] == []


SCORE_SHIPPED_DATA = """
import json, relsim_core as relsim
from relsim_core.cli import app
from relsim_core.workspace.loading import available_datasets

sample = relsim.load_dataset("sample")
score = relsim.evaluate(sample).score
assert relsim.MaxEnt().fit(sample.tasks[0].train).predict(sample.tasks[0].test).size
print(json.dumps([score, available_datasets(relsim.Workspace.default())]))
app(["evaluate", "sample", "--json"])
"""


def test_shipped_data_is_scored_in_a_read_only_workspace_of_0_2_0(home, make_read_only):
    shutil.copytree(APP_ROOT / "tests/annotation/workspace-v1/data", home / "data")
    stored = {path.stem for path in home.glob("data/datasets/*.json")}
    make_read_only(home)
    printed = subprocess.check_output([*BOUND_BY_PERMISSIONS, sys.executable, "-c", SCORE_SHIPPED_DATA], text=True)
    (score, datasets), report = map(json.loads, printed.split("\n", 1))
    assert stored and stored <= set(datasets)
    assert score == report["score"] == evaluate(load_dataset("sample")).score


@pytest.mark.parametrize(
    ("system", "machine", "gets_torch"),
    [("linux", "x86_64", True), ("win32", "AMD64", True), ("darwin", "arm64", True), ("darwin", "x86_64", False)],
)
def test_the_extra_asks_for_torch_only_where_it_has_wheels(system, machine, gets_torch):
    project = tomllib.loads((APP_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (torch,) = (Requirement(line) for line in project["optional-dependencies"]["lm"] if line.startswith("torch"))
    assert torch.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == gets_torch


@pytest.mark.parametrize(
    ("system", "machine", "said", "unsaid"),
    [
        ("Linux", "x86_64", "whl/cpu", "Intel"),
        ("Windows", "AMD64", "pip install torch", "whl/cpu"),
        ("Darwin", "arm64", "pip install torch", "Intel"),
        ("Darwin", "x86_64", "Intel Macs", "pip install"),
    ],
)
def test_the_advice_suits_the_platform(system, machine, said, unsaid, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    assert said in extras.language_model_advice() and unsaid not in extras.language_model_advice()
