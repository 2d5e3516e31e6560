import os
import subprocess
import sys

import pytest

from relsim_core.paths import APP_ROOT
from tests.browser.harness import Server, chromium, new_tab, visit


@pytest.mark.parametrize("kind", ["wheel", "git URL"])
def test_an_installed_copy_runs_outside_the_checkout(kind, tmp_path, home, monkeypatch):
    pip, target = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "installed"
    package = f"git+{APP_ROOT.as_uri()}"
    if kind == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, APP_ROOT], check=True)
        package = next(tmp_path.glob("*.whl"))
    subprocess.run([*pip, "install", "--no-deps", "--no-build-isolation", "--target", target, package], check=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(target))
    monkeypatch.setenv("HF_HOME", os.devnull)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    where = "from relsim_core.paths import APP_ROOT; print(APP_ROOT)"
    assert subprocess.check_output([sys.executable, "-c", where], text=True).startswith(str(target))
    assert "accuracy (test)" in subprocess.check_output([target / "bin/relsim", "evaluate", "sample"], text=True)
    with Server(home) as server, chromium() as browser:
        page = new_tab(browser)
        visit(page, f"{server.url}/Tune")
        assert float(page.locator('[data-show="held-out"]').inner_text()) > 50
        assert page.get_by_role("button", name="Deploy").count() == 0, "the bundled config was not read"
