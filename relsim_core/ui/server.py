"""The app's server: start it, guard it, and give its link."""

import functools
import ipaddress
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from streamlit.web.cli import main as streamlit
from streamlit.web.server.server_util import get_url

from relsim_core.errors import RelSimError
from relsim_core.paths import APP_ROOT
from relsim_core.ui import access, delivery
from relsim_core.ui.frame import import_pages
from relsim_core.ui.turns import TakeTurns
from relsim_core.workspace.store import Workspace

DATA_VARIABLE, MODEL_VARIABLE = "RELSIM_APP_DATA", "RELSIM_APP_MODEL"
ROUTES = [delivery.ROUTE]
_LOOPBACK = "127.0.0.1"


def serve(data: str, model: str | None, host: str | None, port: int | None, open_browser: bool) -> None:
    os.environ.update({DATA_VARIABLE: data, MODEL_VARIABLE: model or ""})
    # As a flag, so that no setting of the user's for other Streamlit apps can open this one to the network.
    flags = [f"--server.address={host or _LOOPBACK}"]
    if host:
        _check_host(host)
        # Colleagues and proxies use names that we cannot know. The link guards the app under any of them.
        flags.append("--server.allowedHosts=*")
    if port:
        flags.append(f"--server.port={port}")
    if not open_browser:
        flags.append("--server.headless=true")
    streamlit(["run", str(APP_ROOT / "app.py"), *flags])


def _check_host(host: str) -> None:
    try:
        socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise RelSimError(f"Cannot listen on {host!r}. Give one of this machine's addresses, or 0.0.0.0.") from error


@functools.cache
def _secret() -> str:
    return access.workspace_secret(Workspace.default())


def middleware() -> list[Middleware]:
    return [Middleware(access.RequireLink, _secret()), Middleware(TakeTurns)]


@asynccontextmanager
async def start(app: object) -> AsyncIterator[None]:
    """Print the link, alone on standard output, and open the app."""
    threading.Thread(target=import_pages, daemon=True).start()
    address = get_url(_link_host(st.get_option("server.address") or _LOOPBACK))
    print("RelSim is running. Whoever has this link can read and change your data. Ctrl+C stops it.", file=sys.stderr)
    print(f"{address}/?token={_secret()}", flush=True)
    if not st.get_option("server.headless"):
        # In a thread, as a text browser would not return until it is closed.
        threading.Thread(target=webbrowser.open, args=(f"{address}/?token={access.new_ticket()}",), daemon=True).start()
    yield


def _link_host(host: str) -> str:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host
    if address.is_unspecified:
        return _LOOPBACK
    return f"[{host}]" if address.version == 6 else host
