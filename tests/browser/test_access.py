"""Only the link opens the app."""

import os
import socket
import subprocess
import sys
import time

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from relsim_core.paths import APP_ROOT
from relsim_core.ui.access import SECRET_FILE, cookie_name, workspace_secret
from relsim_core.workspace.store import Workspace
from tests.browser.harness import SECRET, Server, settle, visit

COOKIE = {"Cookie": f"{cookie_name(SECRET)}={SECRET}"}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def socket_opens(port, headers, host="127.0.0.1"):
    with socket.create_connection(("127.0.0.1", port)) as line:
        try:
            with connect(f"ws://{host}:{port}/_stcore/stream", sock=line, additional_headers=headers):
                return True
        except InvalidStatus:
            return False


def test_the_link_lets_a_browser_in_and_nothing_else_does(browser, server):
    for method, path in (
        ("GET", ""),
        ("GET", "Data?token="),
        ("GET", "?token=wröng"),
        ("GET", "media/0.csv"),
        ("GET", "relsim-download/0"),
        ("PUT", "_stcore/upload_file/0/0"),
    ):
        reply = requests.request(method, f"{server.url}/{path}")
        assert reply.status_code == 403 and "relsim app" in reply.text and SECRET not in reply.text, path
    assert socket_opens(server.port, COOKIE)
    assert not socket_opens(server.port, {})
    assert not socket_opens(server.port, {"Cookie": f"{cookie_name(SECRET)}=wrong"})
    assert not socket_opens(server.port, {**COOKIE, "Origin": "http://127.0.0.1:1"})
    assert not socket_opens(server.port, COOKIE, host="lab.example")

    page = browser.new_page()
    assert page.goto(f"{server.url}/Tune").status == 403
    page.goto(server.link.replace("/?", "/Tune?data=sample-multiway&"))
    settle(page)
    assert page.url == f"{server.url}/Tune?data=sample-multiway"
    assert SECRET not in page.evaluate("document.cookie")
    visit(page, f"{server.url}/Explore")
    page.close()


def test_with_a_host_the_same_link_works_under_any_name(home):
    with Server(home, "--host", "127.0.0.1") as server:
        assert server.link == f"{server.url}/?token={SECRET}"
        assert socket_opens(server.port, COOKIE, host="lab.example")
        assert not socket_opens(server.port, {}, host="lab.example")
        assert requests.get(f"{server.url}/_stcore/health").text == "ok"
        assert requests.get(server.url).status_code == 403
        proxied = requests.get(server.link, headers={"X-Forwarded-Proto": "https"}, allow_redirects=False)
        assert proxied.headers["Location"] == "./" and "Secure" in proxied.headers["Set-Cookie"]


def test_streamlit_run_is_guarded_and_opens_a_browser_without_showing_the_secret(home, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o700)
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port=0", "--server.headless=false"]
    env = {**os.environ, "BROWSER": str(browser), "HOME": str(tmp_path)}
    with subprocess.Popen(command, cwd=APP_ROOT, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            address, _, secret = process.stdout.readline().strip().partition("?token=")
            assert secret == (home / "data" / SECRET_FILE).read_text()
            assert requests.get(address).status_code == 403
            assert requests.get(f"{address}?token={secret}").ok
            deadline = time.monotonic() + 30
            while not opened.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            link = opened.read_text().strip()
            assert secret not in link
            assert [requests.get(link).status_code for _ in range(2)] == [200, 403]
        finally:
            process.kill()


def test_the_secret_is_private_and_is_replaced_once_it_was_not(tmp_path):
    workspace = Workspace(tmp_path)
    first = workspace_secret(workspace)
    assert workspace_secret(workspace) == first != workspace_secret(Workspace(tmp_path / "other"))
    assert workspace.path(SECRET_FILE).stat().st_mode & 0o777 == 0o600
    workspace.path(SECRET_FILE).chmod(0o644)
    assert workspace_secret(workspace) != first
    assert workspace.path(SECRET_FILE).stat().st_mode & 0o777 == 0o600
