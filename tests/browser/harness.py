"""Start the app and drive it in Chromium. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from relsim_core.models.neighbours.weights import Weights
from relsim_core.ui.access import SECRET_FILE, cookie_name
from relsim_core.workspace.store import Workspace

SECRET = "the-secret-of-every-test-workspace"
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Server:
    """`relsim app` on a workspace whose secret is `SECRET`, so that any `new_tab` gets in."""

    def __init__(self, home, *arguments, env=None):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "relsim_core.cli", "app", *map(str, arguments)]
        self.command += ["--port", str(self.port), "--no-browser"]
        self.env = {**os.environ, "RELSIM_HOME": str(home), **(env or {})}
        self.home, self.workspace = home, Workspace(Path(home) / "data")
        secret = self.workspace.folder() / SECRET_FILE
        secret.touch(0o600)
        secret.write_text(SECRET)

    def start(self):
        self.process = subprocess.Popen(self.command, env=self.env, stdout=subprocess.PIPE, text=True)
        self.link = self.process.stdout.readline().strip()
        if not self.link:
            self.kill()
            raise RuntimeError("the app did not start")
        return self

    def restart(self):
        self.kill()
        self.start()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    __enter__ = start

    def __exit__(self, *error):
        self.kill()


@contextmanager
def chromium():
    path = os.environ.get("RELSIM_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


def new_tab(browser, theme="light"):
    """A tab that has opened the app's link before."""
    page = browser.new_page(viewport={"width": 1366, "height": 768}, color_scheme=theme)
    page.context.add_cookies([{"name": cookie_name(SECRET), "value": SECRET, "url": "http://127.0.0.1"}])
    page.set_default_timeout(PATIENCE_MS)
    return page


def settle(page):
    """Wait until the page's script has run to its end, and check that it raised nothing."""
    page.locator('[data-testid="stMain"] [data-testid="stElementContainer"]').first.wait_for(state="attached")
    for _ in range(2):  # one run may start another
        page.wait_for_timeout(200)
        page.locator('[data-test-script-state="notRunning"]').wait_for(state="attached")
    expect(page.locator('[data-testid="stSkeleton"]')).to_have_count(0)
    problems = page.locator('[data-testid="stException"], .relsim-fault')
    assert problems.count() == 0, problems.first.inner_text()


def visit(page, url):
    page.goto(url)
    settle(page)


def choose(page, label, option):
    """Pick from a select box."""
    box = page.get_by_role("combobox", name=label)
    # A list that opens while its box is still being scrolled to can land outside the window.
    box.evaluate("box => box.scrollIntoView({block: 'center', behavior: 'instant'})")
    page.wait_for_timeout(100)
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def drag(page, slider, shares):
    """Hold a Tune slider's thumb, yield at each share of its length, and let go after the last."""
    box = page.get_by_role("slider", name=slider).bounding_box()

    def move_to(share):
        page.mouse.move(box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2)

    move_to(float(page.get_by_role("slider", name=slider).input_value()))
    page.mouse.down()
    for share in shares:
        move_to(share)
        yield share
    page.mouse.up()


def slider_weights(page):
    return Weights(*(float(slider.input_value()) for slider in page.locator(".relsim-tuner input").all()))
